// SPDX-License-Identifier: MIT
#include "qualcomm-names.h"
#include "qualcomm.h"

/* Where the file's chip is unknown, this one's metrics give the units and descriptions. */
#define DESCRIBING_CHIP "a740"

static const struct vendor_metric {
	const char *theirs, *ours;
	enum quantity quantity;
} metrics[] = { QUALCOMM_NAMES };

/* The tools differ in case and spaces, and Snapdragon Profiler may add a number in brackets. */
static bool is_spelling_of(const char *name, const char *known)
{
	for (;; name++, known++) {
		name += strspn(name, " ");
		known += strspn(known, " ");
		if (!*known)
			return !*name || (*name == '[' &&
					  !strcmp(name + 1 + strspn(name + 1, "0123456789"), "]"));
		if (to_upper(*name) != to_upper(*known))
			return false;
	}
}

static const struct vendor_metric *find_metric(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(metrics); i++)
		if (is_spelling_of(name, metrics[i].theirs))
			return &metrics[i];
	return NULL;
}

bool qualcomm_knows(const char *name)
{
	return find_metric(name);
}

bool qualcomm_is_clocks(const char *name)
{
	return is_spelling_of(name, "Clocks");
}

const char *qualcomm_our_name(const char *name, enum quantity *quantity)
{
	const struct vendor_metric *metric = find_metric(name);

	if (!metric || !*metric->ours)
		return NULL;
	*quantity = metric->quantity;
	return metric->ours;
}

static int look_up(struct reader *reader, struct names *spellings, const char *name)
{
	int column = perfcntr_names_find(spellings, name);
	const struct vendor_metric *metric = column < 0 ? find_metric(name) : NULL;
	bool is_ours;

	if (column >= 0)
		return column;
	name = arena_string(&reader->source.arena, name);
	if (!name)
		return -1;
	reader->source.has_vendor_metrics |= !!metric;
	/* Two spellings in one file are two series. */
	is_ours = metric && *metric->ours &&
		  perfcntr_names_find(&reader->source.columns, metric->ours) < 0;
	column = reader_show_column(reader, is_ours ? metric->ours : name,
				    metric ? metric->quantity : QUANTITY_UNDECLARED);
	return column < 0 || perfcntr_names_set(spellings, name, column) ? -1 : column;
}

int qualcomm_column(struct reader *reader, struct spellings *spellings, const char *name)
{
	size_t length = strlen(name);
	const int *known = name_cache_find(&spellings->cache, name, length);
	int column = known ? *known : look_up(reader, &spellings->names, name);

	if (!known && column >= 0 &&
	    name_cache_add(&spellings->cache, name, length, &column, sizeof(column)))
		return -1;
	return column;
}

void spellings_free(struct spellings *spellings)
{
	perfcntr_names_free(&spellings->names);
	name_cache_free(&spellings->cache);
}

static int describe(struct perfcntr_catalog *catalog, const struct perfcntr_catalog *built_in,
		    const char *name)
{
	struct perfcntr_metric_info info = { .size = sizeof(info) };
	int index = perfcntr_names_find(&built_in->by_name, name);

	if (index < 0 || perfcntr_names_find(&catalog->by_name, name) >= 0)
		return 0;
	perfcntr_catalog_describe(built_in, index, &info);
	return perfcntr_catalog_define(catalog, &(struct perfcntr_metric_info){
							.size = sizeof(info),
							.name = name,
							.kind = PERFCNTR_METRIC_COUNTER,
							.description = info.description,
							.unit = info.unit,
							.category = info.category,
							.better = info.better,
						});
}

int qualcomm_define(struct reader *reader, const struct spellings *spellings,
		    struct perfcntr_catalog *catalog)
{
	const struct names *names = &spellings->names;
	struct perfcntr_catalog *built_in = NULL;
	const struct perfcntr_chip *chip;
	int err = perfcntr_chip_find(DESCRIBING_CHIP, &chip);

	if (!err)
		err = perfcntr_catalog_new(chip, &built_in);
	for (size_t i = 0; !err && i < names->list.count; i++) {
		const struct perfcntr_metric_info alias = {
			.size = sizeof(alias),
			.name = names->list.at[i],
			.kind = PERFCNTR_METRIC_DERIVED,
			.formula = source_column(&reader->source, names->values.at[i]),
			.category = INPUTS_CATEGORY,
		};

		if (strcmp(alias.name, alias.formula) != 0)
			err = describe(catalog, built_in, alias.formula) ||
			      perfcntr_catalog_define(catalog, &alias);
	}
	perfcntr_catalog_free(built_in);
	/* With a chip, only columns named like its metrics would be shown. List the rest too. */
	for (size_t i = 0; !err && reader->source.chip && i < names->list.count; i++)
		if (qualcomm_knows(names->list.at[i]))
			err = reader_list_column(reader, &reader->source.outputs,
						 names->values.at[i]);
	return err ? -1 : 0;
}
