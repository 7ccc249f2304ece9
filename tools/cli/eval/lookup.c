// SPDX-License-Identifier: MIT
/* What choosing outputs for a device and for a file have in common. */
#include <string.h>

#include "pipeline.h"

struct perfcntr_metric_info catalog_entry(const struct perfcntr_catalog *catalog, size_t index)
{
	struct perfcntr_metric_info info = { .size = sizeof(info) };

	perfcntr_catalog_describe(catalog, index, &info);
	return info;
}

int compile_for_source(const struct source *source, const struct perfcntr_catalog *catalog,
		       const struct strings *names, bool allow_missing,
		       struct perfcntr_program **program)
{
	const struct perfcntr_program_opts opts = {
		.size = sizeof(opts),
		.columns = source->columns,
		.num_columns = source->num_columns,
		.allow_missing = allow_missing,
	};

	return perfcntr_program_new(catalog, names->items, names->count, &opts, program);
}

int catalog_find_expr(const struct perfcntr_catalog *catalog, const char *expr)
{
	const char *start = expr + strspn(expr, " \t");
	size_t length = strcspn(start, "=");
	char *name;
	int index;

	while (length && strchr(" \t", start[length - 1]))
		length--;
	name = xasprintf("%.*s", (int)length, start);
	index = perfcntr_catalog_find(catalog, name);
	free(name);
	return index;
}

const struct perfcntr_preset *preset_find(const struct perfcntr_chip *chip, const char *name)
{
	const struct perfcntr_preset *preset;
	char known[256] = "";

	for (unsigned int i = 0; (preset = perfcntr_chip_preset_at(chip, i)); i++) {
		size_t length = strlen(known);

		if (!strcasecmp(preset->name, name))
			return preset;
		snprintf(known + length, sizeof(known) - length, "%s%s", i ? ", " : "",
			 preset->name);
	}
	note("no preset '%s'; there are %s", name, known);
	return NULL;
}
