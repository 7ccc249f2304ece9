// SPDX-License-Identifier: MIT
/* Files that hold results beside counts: how those add up, and what may be computed again. */
#include <string.h>

#include "pipeline.h"

/* The metrics that have a column, and those columns. */
struct stored {
	struct strings names;
	size_t *columns;
};

static void find_stored(struct source *source, const struct perfcntr_catalog *catalog,
			struct stored *stored)
{
	stored->columns = xcalloc(source->num_columns, sizeof(*stored->columns));
	for (size_t i = 0; i < source->num_columns; i++) {
		int index = perfcntr_catalog_match(catalog, source->columns[i]);
		struct perfcntr_metric_info info;

		if (index < 0)
			continue;
		info = catalog_entry(catalog, index);
		if (info.kind == PERFCNTR_METRIC_COUNTER)
			source->traits[i].kind = COLUMN_COUNT;
		if (info.kind != PERFCNTR_METRIC_DERIVED)
			continue;
		/* In another case it may be the metric's input, as in hits=2*HITS. */
		if (!strcmp(info.name, source->columns[i]) ||
		    source->traits[i].kind == COLUMN_FRACTIONAL)
			source->traits[i].kind = COLUMN_UNKNOWN;
		if (source->traits[i].kind != COLUMN_UNKNOWN)
			continue;
		stored->columns[stored->names.count] = i;
		strings_add(&stored->names, info.name);
	}
}

static void ask_formulas(struct source *source, const struct perfcntr_catalog *catalog,
			 const struct stored *stored)
{
	enum column_kind *kinds = xcalloc(stored->names.count, sizeof(*kinds));

	find_kinds(catalog, &stored->names, kinds);
	/* A rate's mean is right only when weighted by each row's length. */
	for (size_t i = 0; i < stored->names.count; i++)
		if (kinds[i] != COLUMN_UNKNOWN && (kinds[i] != COLUMN_RATE || source->timed))
			source->traits[stored->columns[i]].kind = kinds[i];
	free(kinds);
}

/* What the user calls a counter is a count, unless the file or a formula says otherwise. */
static void trust_counter(struct source *source, const char *name)
{
	for (size_t i = 0; i < source->num_columns; i++) {
		enum column_kind *kind = &source->traits[i].kind;

		if (!strcasecmp(source->columns[i], name) && *kind != COLUMN_RATE &&
		    *kind != COLUMN_LEVEL)
			*kind = COLUMN_COUNT;
	}
}

/* The run took each from one pass. Computing it again might join two. */
static int keep_as_stored(struct perfcntr_catalog *catalog, const char *name)
{
	struct perfcntr_metric_info info =
		catalog_entry(catalog, perfcntr_catalog_match(catalog, name));

	if (strcmp(info.file, PERFCNTR_BUILT_IN) != 0)
		return 0;
	info.kind = PERFCNTR_METRIC_COUNTER;
	info.formula = "";
	return perfcntr_catalog_define(catalog, &info) ? fail_library() : 0;
}

int stored_results_settle(const struct options *options, struct source *source,
			  struct perfcntr_catalog *catalog)
{
	struct stored stored = { 0 };
	int status = 0;

	if (!source->traits)
		return 0;
	find_stored(source, catalog, &stored);
	for (size_t i = 0; i < options->counters.count; i++)
		trust_counter(source, options->counters.items[i]);
	if (stored.names.count)
		ask_formulas(source, catalog, &stored);
	for (size_t i = 0; source->hides_passes && i < stored.names.count && !status; i++)
		status = keep_as_stored(catalog, source->columns[stored.columns[i]]);
	free(stored.names.items);
	free(stored.columns);
	return status;
}

bool may_join_passes(const struct source *source, const struct perfcntr_program *program,
		     size_t output)
{
	const size_t *inputs;
	size_t count = perfcntr_program_needs(program, output, &inputs), measured = 0;

	for (size_t i = 0; i < count; i++)
		measured +=
			strcmp(perfcntr_program_input_name(program, inputs[i]), PERFCNTR_TIME) != 0;
	return source->hides_passes && measured > 1;
}
