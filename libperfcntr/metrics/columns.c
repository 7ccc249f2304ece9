// SPDX-License-Identifier: MIT
#include "columns.h"

/* AMD's blocks in which every counter has the same instances, and those with one on each die. */
static const char *const uniform_blocks[] = { "TA_", "TD_", "TCP_", "TCC_", "TCA_", "GL2C_", NULL };
static const char *const single_blocks[] = { "GRBM_", "CPC_", "CPF_", NULL };

static int block_of(const char *name, const char *const *blocks)
{
	for (int i = 0; blocks[i]; i++)
		if (starts_with(name, blocks[i]))
			return i;
	return -1;
}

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

/* A counter's last instances are missing if others of its block have more. */
static void widen_families(struct columns *columns)
{
	uint32_t widths[ARRAY_SIZE(uniform_blocks)] = { 0 };

	for (int round = 0; round < 2; round++) {
		for (size_t i = 0; i < columns->families.count; i++) {
			struct family *family = &columns->families.at[i];
			int block = block_of(family->name, uniform_blocks);

			if (block >= 0)
				family->width = widths[block] = max(family->width, widths[block]);
		}
	}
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
	columns->has_events |= strchr(name, '@') != NULL;
	if (add_instance(columns, name))
		return -ENOMEM;
	return perfcntr_names_set(&columns->by_name, name, index);
}

static int offer_counters(struct columns *columns)
{
	const struct perfcntr_catalog *catalog = columns->catalog;
	const char **names;

	columns->names = arena_array(&columns->arena, names, catalog->entries.count + 1);
	if (!names)
		return -ENOMEM;
	columns->count = 0;
	for (size_t i = 0; i < catalog->entries.count; i++)
		if (catalog->entries.at[i].kind == PERFCNTR_METRIC_COUNTER)
			names[columns->count++] = catalog->entries.at[i].name;
	names[columns->count++] = PERFCNTR_TIME;
	return 0;
}

static bool constant_is_one(const struct perfcntr_catalog *catalog, const char *name)
{
	int index = perfcntr_names_find(&catalog->by_name, name);

	return index >= 0 && catalog->entries.at[index].value == 1;
}

int perfcntr_columns_init(struct columns *columns, const struct perfcntr_catalog *catalog,
			  const char *const *names, size_t count)
{
	int err = 0;

	*columns = (struct columns){
		.catalog = catalog,
		.names = names,
		.count = count,
		.summed = constant_is_one(catalog, "summed_columns"),
		.one_die = constant_is_one(catalog, "XCC_NUM"),
	};
	if (!names)
		err = offer_counters(columns);
	/* Backward, so that the first of two equal names wins. */
	for (size_t i = columns->count; !err && i--;)
		err = add_column(columns, (int)i);
	widen_families(columns);
	return err;
}

void perfcntr_columns_free(struct columns *columns)
{
	perfcntr_arena_free(&columns->arena);
	perfcntr_names_free(&columns->by_name);
	perfcntr_names_free(&columns->by_counter);
	perfcntr_names_free(&columns->by_family);
	free(columns->families.at);
}

static int find_one(const struct columns *columns, const char *name)
{
	const struct names *defined = &columns->catalog->by_name;
	int column = perfcntr_names_find(&columns->by_name, name);

	if (column < 0)
		column = perfcntr_names_find(&columns->by_counter, name);
	if (column >= 0)
		return column;
	column = perfcntr_names_find_any_case(&columns->by_name, name);
	/* ROCm has both LDSBankConflict and LdsBankConflict. */
	if (column >= 0 && perfcntr_names_find(defined, name) >= 0 &&
	    perfcntr_names_find(defined, columns->names[column]) >= 0)
		return -1;
	return column;
}

/* A LIKWID count is "EVENT|COUNTER". The counter will do only where columns do not name events. */
int perfcntr_columns_find(const struct columns *columns, const char *name)
{
	const char *bar = strchr(name, '|');
	int column = find_one(columns, name);
	char event[MAX_NAME_LENGTH + 1];

	if (column >= 0 || !bar)
		return column;
	snprintf(event, sizeof(event), "%.*s", (int)(bar - name), name);
	column = find_one(columns, event);
	return column >= 0 || columns->has_events ? column : find_one(columns, bar + 1);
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

/*
 * rocprof-compute calls it NAME_ACCUM. rocprof has SQ_ACCUM_PREV and SQ_ACCUM_PREV_HIRES, which
 * integrate the counter before them, and to which a join of several runs adds _1, _2 and so on.
 */
int perfcntr_columns_accumulated(const struct columns *columns, const char *name,
				 unsigned int cycles)
{
	const char *follower = cycles == 1 ? "SQ_ACCUM_PREV_HIRES" : "SQ_ACCUM_PREV", *rest;
	char accumulated[MAX_NAME_LENGTH + 16];
	int column;

	snprintf(accumulated, sizeof(accumulated), "%s_ACCUM%s", name,
		 cycles == 1 ? "" : "_LOW_RES");
	column = find_one(columns, accumulated);
	if (column >= 0)
		return column;
	column = find_one(columns, name) + 1;
	if (!column || (size_t)column == columns->count ||
	    !starts_with(columns->names[column], follower))
		return -1;
	rest = columns->names[column] + strlen(follower);
	return rest[strspn(rest, "_0123456789")] ? -1 : column;
}

bool perfcntr_columns_is_sum(const struct columns *columns, const char *name)
{
	return columns->summed && !(columns->one_die && block_of(name, single_blocks) >= 0);
}
