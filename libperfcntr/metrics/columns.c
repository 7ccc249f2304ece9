// SPDX-License-Identifier: MIT
#include "columns.h"

/* If @name is BASE[i], gives i and the length of BASE; otherwise 0. */
static size_t split_instance(const char *name, uint32_t *instance)
{
	const char *bracket = strrchr(name, '[');
	unsigned long index;
	char *end;

	if (!bracket || !is_digit(bracket[1]))
		return 0;
	index = strtoul(bracket + 1, &end, 10);
	*instance = (uint32_t)index;
	return index < MAX_INSTANCES && !strcmp(end, "]") ? bracket - name : 0;
}

static int add_instance(struct columns *columns, const char *name)
{
	uint32_t instance;
	size_t length = split_instance(name, &instance);
	struct family family;
	int index;

	if (!length)
		return 0;
	family =
		(struct family){ perfcntr_arena_text(&columns->arena, name, length), instance + 1 };
	if (!family.name)
		return -ENOMEM;
	index = perfcntr_names_find(&columns->by_family, family.name);
	if (index >= 0) {
		columns->families.at[index].width =
			max(columns->families.at[index].width, family.width);
		return 0;
	}
	if (vector_push(&columns->families, family))
		return -ENOMEM;
	return perfcntr_names_set(&columns->by_family, family.name,
				  (int)columns->families.count - 1);
}

static int add_column(struct columns *columns, int index)
{
	const struct perfcntr_catalog *catalog = columns->catalog;
	const char *name = columns->names[index];
	int counter = -1;

	if (catalog->chip && perfcntr_names_find(&catalog->by_name, name) < 0)
		counter = perfcntr_catalog_match_counter(catalog, name);
	if (counter >= 0 &&
	    perfcntr_names_set(&columns->by_counter, catalog->entries.at[counter].name, index))
		return -ENOMEM;
	if (add_instance(columns, name))
		return -ENOMEM;
	return perfcntr_names_set(&columns->by_name, name, index);
}

static int offer_counters(struct columns *columns)
{
	const struct perfcntr_catalog *catalog = columns->catalog;
	const char **names;

	columns->names = arena_array(&columns->arena, names, catalog->counters_end + 2);
	if (!names)
		return -ENOMEM;
	columns->count = 0;
	for (size_t i = 0; i < catalog->counters_end; i++)
		if (catalog->entries.at[i].kind == PERFCNTR_METRIC_COUNTER)
			names[columns->count++] = catalog->entries.at[i].name;
	names[columns->count++] = PERFCNTR_TIME;
	columns->rows = columns->count;
	names[columns->count++] = PERFCNTR_ROWS;
	return 0;
}

int perfcntr_columns_init(struct columns *columns, const struct perfcntr_catalog *catalog,
			  const struct offer *offer)
{
	int err = 0;

	*columns = (struct columns){
		.catalog = catalog,
		.names = offer->names,
		.declarations = offer->declarations,
		.count = offer->count,
		.rows = SIZE_MAX,
	};
	if (!offer->names)
		err = offer_counters(columns);
	if (!err && !arena_array(&columns->arena, columns->summed, columns->count))
		err = -ENOMEM;
	/* Backward, so that the first of two equal names wins. */
	for (size_t i = columns->count; !err && i--;)
		err = add_column(columns, (int)i);
	for (const struct dialect *const *dialect = perfcntr_dialects; !err && *dialect; dialect++)
		(*dialect)->describe(columns);
	return err;
}

struct declaration perfcntr_columns_declaration(const struct columns *columns, size_t column)
{
	if (columns->declarations)
		return columns->declarations[column];
	return (struct declaration){
		.quantity = QUANTITY_COUNT,
		.shared = !strcmp(columns->names[column], PERFCNTR_TIME),
		.counts_rows = column == columns->rows,
	};
}

void perfcntr_columns_free(struct columns *columns)
{
	perfcntr_arena_free(&columns->arena);
	perfcntr_names_free(&columns->by_name);
	perfcntr_names_free(&columns->by_counter);
	perfcntr_names_free(&columns->by_family);
	free(columns->families.at);
}

int perfcntr_columns_match(const struct columns *columns, const char *name)
{
	const struct names *defined = &columns->catalog->by_name;
	int column = perfcntr_names_find(&columns->by_name, name);

	if (column < 0)
		column = perfcntr_names_find(&columns->by_counter, name);
	if (column >= 0)
		return column;
	column = perfcntr_names_find_any_case(&columns->by_name, name);
	/* Two definitions that differ only in case are two things. */
	if (column >= 0 && perfcntr_names_find(defined, name) >= 0 &&
	    perfcntr_names_find(defined, columns->names[column]) >= 0)
		return -1;
	return column;
}

int perfcntr_columns_find(const struct columns *columns, const char *name)
{
	int column = perfcntr_columns_match(columns, name);

	for (const struct dialect *const *dialect = perfcntr_dialects; *dialect; dialect++)
		if (column < 0 && (*dialect)->find)
			column = (*dialect)->find(columns, name);
	return column;
}

int perfcntr_columns_accumulated(const struct columns *columns, const char *name,
				 unsigned int cycles)
{
	int column = -1;

	for (const struct dialect *const *dialect = perfcntr_dialects; *dialect; dialect++)
		if (column < 0 && (*dialect)->accumulated)
			column = (*dialect)->accumulated(columns, name, cycles);
	return column;
}

const struct family *perfcntr_columns_family(const struct columns *columns, const char *name)
{
	int index = perfcntr_names_find_any_case(&columns->by_family, name);

	return index < 0 ? NULL : &columns->families.at[index];
}

int perfcntr_columns_instance(const struct columns *columns, const struct family *family,
			      uint32_t instance)
{
	char name[MAX_NAME_LENGTH + 16];

	snprintf(name, sizeof(name), "%s[%u]", family->name, instance);
	return perfcntr_names_find(&columns->by_name, name);
}
