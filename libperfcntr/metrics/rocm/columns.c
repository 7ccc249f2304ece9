// SPDX-License-Identifier: MIT
/* How ROCm's results name instances, sums of instances and accumulated counts. */
#include "metrics/columns.h"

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

static bool constant_is_one(const struct perfcntr_catalog *catalog, const char *name)
{
	int index = perfcntr_names_find(&catalog->by_name, name);

	return index >= 0 && catalog->entries.at[index].value == 1;
}

static void describe(struct columns *columns)
{
	bool summed = constant_is_one(columns->catalog, "summed_columns");
	bool one_die = constant_is_one(columns->catalog, "XCC_NUM");

	widen_families(columns);
	for (size_t i = 0; summed && i < columns->count; i++)
		columns->summed[i] = !one_die || block_of(columns->names[i], single_blocks) < 0;
}

/*
 * rocprof-compute calls it NAME_ACCUM. rocprof has SQ_ACCUM_PREV and SQ_ACCUM_PREV_HIRES, which
 * integrate the counter before them, and to which a join of several runs adds _1, _2 and so on.
 */
static int find_accumulated(const struct columns *columns, const char *name, unsigned int cycles)
{
	const char *follower = cycles == 1 ? "SQ_ACCUM_PREV_HIRES" : "SQ_ACCUM_PREV", *rest;
	char accumulated[MAX_NAME_LENGTH + 16];
	int column;

	snprintf(accumulated, sizeof(accumulated), "%s_ACCUM%s", name,
		 cycles == 1 ? "" : "_LOW_RES");
	column = perfcntr_columns_match(columns, accumulated);
	if (column >= 0)
		return column;
	column = perfcntr_columns_match(columns, name) + 1;
	if (!column || (size_t)column == columns->count ||
	    !starts_with(columns->names[column], follower))
		return -1;
	rest = columns->names[column] + strlen(follower);
	return rest[strspn(rest, "_0123456789")] ? -1 : column;
}

const struct dialect perfcntr_rocm_dialect = {
	.describe = describe,
	.accumulated = find_accumulated,
};
