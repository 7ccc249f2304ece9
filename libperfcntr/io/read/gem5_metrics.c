// SPDX-License-Identifier: MIT
#include "gem5_metrics.h"
#include "gem5-definitions.h"
#include "metrics/program.h"
#include "table.h"

static int load_definitions(struct perfcntr_catalog *catalog, bool camel_case)
{
	const struct perfcntr_load_opts opts = {
		.size = sizeof(opts),
		.arch = camel_case ? "camel_case" : "snake_case",
	};

	return perfcntr_catalog_load_text(catalog, "gem5.xml", GEM5_DEFINITIONS,
					  strlen(GEM5_DEFINITIONS), &opts);
}

int gem5_define_metrics(struct perfcntr_source *source, struct perfcntr_catalog *catalog,
			bool camel_case)
{
	if (load_definitions(catalog, camel_case))
		return -1;
	for (size_t i = 0; i < catalog->entries.count; i++) {
		const struct formula *formula = &catalog->entries.at[i].formula;

		for (const struct token *token = formula->tokens;
		     token < formula->tokens + formula->count; token++) {
			int column = token->kind == TOKEN_NAME ?
					     perfcntr_names_find(&source->columns, token->name) :
					     -1;

			if (column >= 0 && perfcntr_names_find(&catalog->by_name, token->name) < 0)
				source->declarations.at[column].quantity = QUANTITY_COUNT;
		}
	}
	return 0;
}

static bool can_compute(const struct perfcntr_source *source, const char *name)
{
	const struct program_spec spec = {
		.offer = { .names = source->columns.list.at, .count = source->columns.list.count },
		.outputs = &name,
		.num_outputs = 1,
	};
	struct perfcntr_program *program = NULL;
	bool can = !perfcntr_program_build(source->catalog, &spec, &program);

	perfcntr_program_free(program);
	return can;
}

/*
 * ROCm's files declare as hardware counters what gem5's definitions derive, and would undo that
 * mapping. So a mapped name gets its formula back unless the new one works on this file.
 */
int gem5_restore_metrics(struct perfcntr_source *source, struct perfcntr_catalog *catalog,
			 bool camel_case)
{
	struct perfcntr_catalog *own = NULL;
	int err = perfcntr_catalog_new(NULL, &own);

	if (!err)
		err = load_definitions(own, camel_case);
	for (size_t i = 0; !err && i < own->entries.count; i++) {
		struct perfcntr_metric_info info = { .size = sizeof(info) };
		int known = perfcntr_names_find(&catalog->by_name, own->entries.at[i].name);

		perfcntr_catalog_describe(own, i, &info);
		if (known >= 0 && catalog->entries.at[known].by_user &&
		    is_one_of(info.category, "ROCm|" INPUTS_CATEGORY) &&
		    !can_compute(source, info.name))
			err = perfcntr_catalog_define(catalog, &info);
	}
	perfcntr_catalog_free(own);
	return err;
}
