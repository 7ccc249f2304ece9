// SPDX-License-Identifier: MIT
/* The figures that the rules read: computed by today's formulas, from whatever a query has. */
#include "adviser.h"

/* A figure that covers less of a part than this says too little about it. */
#define MIN_COVERAGE 0.75
#define ADVISER_PRESET "overview"
/* For a file that names no chip, this one's preset says which figures to ask for. */
#define TYPICAL_CHIP "a740"
#define VERTEX_STALL "vertex_fetch_stall"

static int define_own_figures(struct perfcntr_catalog *catalog)
{
	struct perfcntr_metric_info info = { .size = sizeof(info), .name = PERFCNTR_GPU_TIME_NS };
	int err = perfcntr_catalog_define(catalog, &info);

	info.kind = PERFCNTR_METRIC_DERIVED;
	for (size_t i = 0; !err && i < NUM_FIGURES; i++) {
		info.name = perfcntr_figure_names[i];
		info.formula = perfcntr_figure_formulas[i];
		if (*info.formula)
			err = perfcntr_catalog_define(catalog, &info);
	}
	return err;
}

/* A recording brings the formulas of its day, which the thresholds were not fitted to. */
static int todays_catalog(const struct perfcntr_source *source, struct perfcntr_catalog **catalog)
{
	const struct perfcntr_catalog *theirs = source->catalog;
	struct names done = { 0 };
	int err = perfcntr_catalog_new(source->chip, catalog);

	if (!err)
		err = define_own_figures(*catalog);
	for (size_t i = 0; !err && i < theirs->entries.count; i++) {
		const struct entry *entry = &theirs->entries.at[i];

		if (entry->kind == PERFCNTR_METRIC_CONSTANT)
			err = perfcntr_catalog_set_constant(*catalog, entry->name, entry->value);
		else if (entry->kind == PERFCNTR_METRIC_DERIVED && entry->by_user)
			err = perfcntr_catalog_import(*catalog, theirs, entry->name, &done);
	}
	perfcntr_names_free(&done);
	return err;
}

/* Adds the names of the counters that @metric needs. */
static int list_counters(const struct perfcntr_catalog *catalog, const char *metric,
			 struct names *counters)
{
	const struct program_spec spec = { .outputs = &metric,
					   .num_outputs = 1,
					   .allow_missing = true };
	struct perfcntr_program *program = NULL;
	int err = perfcntr_program_build(catalog, &spec, &program);

	for (size_t i = 0; err >= 0 && i < program->num_inputs; i++)
		err = perfcntr_names_add(counters, program->input_names[i]);
	perfcntr_program_free(program);
	return err == -ENOMEM ? err : 0;
}

bool perfcntr_source_has_figures(const struct perfcntr_source *source)
{
	for (size_t i = 0; i < NUM_FIGURES; i++) {
		int entry = perfcntr_catalog_match(source->catalog, perfcntr_figure_names[i]);

		if (perfcntr_names_find(&source->columns, perfcntr_figure_names[i]) >= 0 ||
		    (entry >= 0 && source->catalog->entries.at[entry].by_user))
			return true;
	}
	return false;
}

/*
 * Qualcomm's vertex_fetch_stall also counts the time that the fetchers are blocked by later stages.
 * By that formula, an a740 that only fills pixels has 96 to 99%. Only an export's format declares
 * the column without giving its formula.
 */
static bool is_vendors_vertex_stall(const struct perfcntr_source *source, const char *name)
{
	int column = perfcntr_names_find(&source->columns, name);

	return !strcmp(name, VERTEX_STALL) && column >= 0 &&
	       source->declarations.at[column].quantity &&
	       !source->declarations.at[column].definition;
}

/* Naming the chip would add nothing to such a file. */
static bool has_only_results(const struct perfcntr_source *source)
{
	return perfcntr_source_has_figures(source) ||
	       (source->has_vendor_metrics && !perfcntr_source_has_adreno_counters(source));
}

/* Says why a file will get few verdicts or none. */
static void note_obstacles(const struct perfcntr_source *source)
{
	if (!source->chip && !has_only_results(source))
		perfcntr_log(PERFCNTR_HINT_CHIP,
			     "the rules are for an Adreno, and %s does not say which it is from",
			     source->name);
	if (is_vendors_vertex_stall(source, VERTEX_STALL))
		perfcntr_note("%s is not judged: the vendor's also counts waits for later stages",
			      VERTEX_STALL);
}

/* The outputs serve only to judge single rows. The adviser asks for its own columns. */
static int query_file(struct perfcntr_source *source, const struct perfcntr_query_opts *opts,
		      struct perfcntr_query **query)
{
	struct strings wanted = { 0 };
	int err = vector_push(&wanted, PERFCNTR_TIME);

	for (size_t i = 0; !err && i < NUM_FIGURES; i++) {
		int entry = perfcntr_catalog_match(source->catalog, perfcntr_figure_names[i]);

		if (entry < 0 || !*source->catalog->entries.at[entry].absent)
			err = vector_push(&wanted, perfcntr_figure_names[i]);
	}
	if (!err)
		err = perfcntr_query_new_exact(source, &wanted, opts, query);
	if (!err) {
		source->name_each_row = true;
		note_obstacles(source);
	}
	free(wanted.at);
	return err;
}

int perfcntr_query_new_for_advice(struct perfcntr_source *source,
				  const struct perfcntr_query_opts *opts,
				  struct perfcntr_query **query)
{
	return source->device ? perfcntr_query_new(source, ADVISER_PRESET, opts, query) :
				query_file(source, opts, query);
}

/* A device has only what the query measures. A file has all of its columns, whatever is selected. */
static struct offer columns_at_hand(const struct perfcntr_query *query)
{
	const struct perfcntr_program *program = query->program;
	/* No names at all would offer every counter. */
	static const char *const none[] = { NULL };

	if (!query->source->device)
		return query->offer;
	return (struct offer){ program->num_inputs ? program->input_names : none,
			       program->declarations, program->num_inputs };
}

static int place_inputs(struct perfcntr_adviser *adviser, struct perfcntr_query *query)
{
	const struct perfcntr_program *program = adviser->program;
	const struct perfcntr_source *source = query->source;
	int err = arena_array(&adviser->arena, adviser->columns, program->num_inputs) ? 0 : -ENOMEM;

	adviser->clocks_column = NO_INPUT;
	if (!err && source->clocks_column)
		err = perfcntr_query_read_column(
			query, perfcntr_names_find(&source->columns, source->clocks_column),
			&adviser->clocks_column);
	for (size_t i = 0; !err && i < program->num_inputs; i++) {
		if (source->device)
			adviser->columns[i] = program->input_columns[i];
		else
			err = perfcntr_query_read_column(query, program->input_columns[i],
							 &adviser->columns[i]);
	}
	return err;
}

/*
 * A file may store a figure such as gpu_busy. It is computed afresh if the file has its counts too,
 * and is not used at all if it came from another formula than today's.
 */
static int declare_inputs(struct arena *arena, const struct perfcntr_catalog *catalog,
			  const struct perfcntr_query *query, struct declaration **declarations)
{
	const struct offer theirs = columns_at_hand(query);
	struct fingerprint *memos;

	if (!arena_array(arena, *declarations, theirs.count) ||
	    !arena_array(arena, memos, catalog->entries.count))
		return -ENOMEM;
	for (size_t i = 0; i < theirs.count; i++) {
		struct declaration *column = &(*declarations)[i];
		int entry = perfcntr_catalog_match(catalog, theirs.names[i]);

		*column = theirs.declarations[i];
		column->stored = false;
		if (is_vendors_vertex_stall(query->source, theirs.names[i]) ||
		    (column->definition && entry >= 0 &&
		     column->definition !=
			     perfcntr_catalog_fingerprint(catalog, entry, memos).hash))
			column->refusal = "was computed by another formula";
	}
	return 0;
}

static bool in_preset(const struct perfcntr_chip *chip, const char *metric)
{
	const struct perfcntr_preset *preset;

	for (unsigned int i = 0; chip && (preset = perfcntr_chip_preset_at(chip, i)); i++)
		for (size_t j = 0; j < preset->num_members; j++)
			if (!strcmp(preset->name, ADVISER_PRESET) &&
			    !strcmp(preset->members[j], metric))
				return true;
	return false;
}

static int describe_figures(struct perfcntr_adviser *adviser, const struct perfcntr_query *query)
{
	const struct perfcntr_catalog *catalog = query->source->catalog;
	const struct perfcntr_program *program = adviser->program;
	const struct perfcntr_chip *chip = query->source->chip;

	if (!chip && has_only_results(query->source))
		perfcntr_chip_find(TYPICAL_CHIP, &chip);
	if (!arena_array(&adviser->arena, adviser->levels, program->num_inputs) ||
	    !arena_array(&adviser->arena, adviser->sums, program->num_inputs))
		return -ENOMEM;
	for (size_t i = 0; i < program->num_inputs; i++)
		adviser->levels[i] = program->declarations[i].quantity == QUANTITY_RATIO ||
				     program->declarations[i].quantity == QUANTITY_OTHER;
	for (size_t i = 0; i < NUM_FIGURES; i++) {
		int entry = perfcntr_catalog_match(catalog, perfcntr_figure_names[i]);

		/* The back end may have withdrawn it. */
		adviser->absent[i] = entry >= 0 && *catalog->entries.at[entry].absent;
		adviser->lacking[i] = !perfcntr_program_can_compute(program, i) &&
				      !adviser->absent[i] &&
				      in_preset(chip, perfcntr_figure_names[i]);
		for (size_t j = 0; j < program->outputs[i].num_needs; j++)
			adviser->averaged[i] |= adviser->levels[program->outputs[i].needs[j]];
		adviser->outputs[i] = -1;
		for (size_t j = 0; j < query->outputs.count; j++)
			if (!strcmp(query->outputs.at[j].info.name, perfcntr_figure_names[i]))
				adviser->outputs[i] = (int)j;
	}
	return 0;
}

static bool has_counter(const struct perfcntr_query *query, int counter)
{
	const struct offer columns = columns_at_hand(query);

	for (size_t i = 0; i < columns.count; i++)
		if (perfcntr_chip_match_counter(query->source->chip, columns.names[i]) == counter)
			return true;
	return false;
}

/* Lists what to measure next: the lacking figures' counters, or with no chip the figures. */
static int list_missing(struct perfcntr_adviser *adviser, const struct perfcntr_query *query,
			const struct perfcntr_catalog *catalog)
{
	const struct perfcntr_chip *chip = query->source->chip;
	struct names needed = { 0 };
	int err = 0;

	for (size_t i = 0; !err && i < NUM_FIGURES; i++) {
		const char *figure = perfcntr_figure_names[i];

		if (adviser->lacking[i] && chip)
			err = list_counters(catalog, figure, &needed);
		else if (adviser->lacking[i] && !is_vendors_vertex_stall(query->source, figure))
			err = vector_push(&adviser->missing, figure);
	}
	for (size_t i = 0; !err && i < needed.list.count; i++) {
		int counter = perfcntr_chip_match_counter(chip, needed.list.at[i]);
		const char *name;

		if (counter < 0 || has_counter(query, counter))
			continue;
		name = arena_string(&adviser->arena, needed.list.at[i]);
		err = name ? vector_push(&adviser->missing, name) : -ENOMEM;
	}
	perfcntr_names_free(&needed);
	return err;
}

int perfcntr_figures_compile(struct perfcntr_adviser *adviser, struct perfcntr_query *query)
{
	struct program_spec spec = {
		.offer = columns_at_hand(query),
		.outputs = perfcntr_figure_names,
		.num_outputs = NUM_FIGURES,
		.allow_missing = true,
	};
	struct perfcntr_catalog *catalog = NULL;
	struct declaration *declarations = NULL;
	int err = todays_catalog(query->source, &catalog);

	if (!err)
		err = declare_inputs(&adviser->arena, catalog, query, &declarations);
	spec.offer.declarations = declarations;
	if (!err)
		err = perfcntr_program_build(catalog, &spec, &adviser->program);
	if (!err)
		err = place_inputs(adviser, query);
	if (!err)
		err = describe_figures(adviser, query);
	if (!err)
		err = list_missing(adviser, query, catalog);
	perfcntr_catalog_free(catalog);
	return err;
}

void perfcntr_figures_note_undeclared(const struct perfcntr_adviser *adviser)
{
	const struct perfcntr_program *program = adviser->program;

	for (size_t i = 0; i < program->num_inputs; i++) {
		if (program->declarations[i].quantity != QUANTITY_UNDECLARED)
			continue;
		perfcntr_log(PERFCNTR_HINT_DECLARE,
			     "nothing says how %s adds up, so only single rows are judged by it",
			     program->input_names[i]);
		return;
	}
}

int perfcntr_figures_totals_new(const struct perfcntr_adviser *adviser,
				struct perfcntr_totals **totals)
{
	const struct perfcntr_totals_opts opts = {
		.size = sizeof(opts),
		.replayed = adviser->sink.query->shape.replayed,
		.levels = adviser->levels,
	};

	return perfcntr_totals_new(adviser->program, &opts, totals);
}

static void set_figure(struct figures *figures, size_t i, double value, uint8_t status,
		       double share)
{
	bool usable = has_value(status) && (status != PERFCNTR_PARTIAL || share >= MIN_COVERAGE);

	/* Nothing checks the range of a column that another tool computed. */
	if (usable && (value < -PERCENT_TOLERANCE || value > 100 + PERCENT_TOLERANCE)) {
		usable = false;
		status = PERFCNTR_OUT_OF_RANGE;
	}
	figures->values[i] = usable ? value : NAN;
	figures->covered[i] = status == PERFCNTR_PARTIAL ? fmin(share, 1) : 1;
	figures->status[i] = status;
	figures->seen |= 1U << status;
}

static void describe_gaps(struct figures *figures, size_t i, struct subtotal times)
{
	figures->seen |= 1U << times.fault;
	/* A total's share also allows for lost submits, which add nothing to the part's length. */
	if (times.measured > 0)
		figures->covered[i] = times.measured / (times.measured + times.missed);
}

struct extent perfcntr_figures_total(const struct perfcntr_adviser *adviser,
				     struct perfcntr_totals *totals, struct figures *figures)
{
	struct extent extent;
	const struct total *results = perfcntr_totals_evaluate(totals, &extent);

	figures->seen = 0;
	for (size_t i = 0; i < NUM_FIGURES; i++) {
		set_figure(figures, i, results[i].value,
			   adviser->absent[i] ? PERFCNTR_MISSING_INPUT : results[i].status,
			   results[i].share);
		if (figures->status[i] == PERFCNTR_PARTIAL)
			describe_gaps(figures, i,
				      perfcntr_totals_subtotal(totals, i, adviser->sums));
	}
	return extent;
}

void perfcntr_figures_of_row(const struct perfcntr_adviser *adviser, const struct perfcntr_row *row,
			     struct figures *figures)
{
	figures->seen = 0;
	for (size_t i = 0; i < NUM_FIGURES; i++) {
		int output = adviser->outputs[i];

		if (output < 0 || (size_t)output >= row->num_values)
			set_figure(figures, i, NAN, PERFCNTR_MISSING_INPUT, 0);
		else
			set_figure(figures, i, row->values[output], row->status[output],
				   row->shares[output]);
	}
}
