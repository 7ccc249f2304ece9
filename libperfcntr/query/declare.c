// SPDX-License-Identifier: MIT
/*
 * What a file's columns are. The file's own word comes first, then the definitions', then the
 * user's. Neither a column's name nor its values decide anything.
 */
#include <fnmatch.h>

#include "query.h"

/* A formula may need these although the file lacks them. */
static const char *const device_constants[] = { "MAX_FREQ", "NUM_SP" };

struct declarer {
	struct perfcntr_query *query;
	const struct perfcntr_source *source;
	struct declaration *columns;
	size_t count;
	struct strings metrics; /* the defined ones that have a column */
	VECTOR(size_t) metric_columns;
};

/* NAME[3] is what NAME is. */
static bool is_known_count(const struct perfcntr_catalog *catalog, const char *column)
{
	char name[MAX_NAME_LENGTH + 1];
	int index;

	snprintf(name, sizeof(name), "%s", column);
	if (strchr(name, '[') && is_digit(strrchr(name, '[')[1]))
		*strrchr(name, '[') = '\0';
	index = perfcntr_catalog_match(catalog, name);
	return (index >= 0 && catalog->entries.at[index].kind == PERFCNTR_METRIC_COUNTER) ||
	       perfcntr_names_find_any_case(&catalog->counts, name) >= 0;
}

/* A result that perfcntr saved stays as it is, unless the user asks for another. */
static void settle_stored(struct declarer *d, struct declaration *column, int index)
{
	const struct perfcntr_catalog *catalog = d->source->catalog;
	struct fingerprint print =
		perfcntr_catalog_fingerprint(catalog, index, d->query->fingerprints);

	column->recomputable = column->definition == print.hash;
	column->stored =
		column->recomputable ? !print.user_constant : !catalog->entries.at[index].by_user;
	if (!column->stored && !column->recomputable && column->definition)
		column->refusal = "was computed by another formula";
}

static int note_metric(struct declarer *d, size_t i)
{
	const struct perfcntr_catalog *catalog = d->source->catalog;
	const char *name = source_column(d->source, i);
	int index = perfcntr_catalog_match(catalog, name);
	struct declaration *column = &d->columns[i];

	if (index < 0 || catalog->entries.at[index].kind != PERFCNTR_METRIC_DERIVED)
		return 0;
	if (column->from_perfcntr)
		settle_stored(d, column, index);
	if (column->stored || column->quantity)
		return 0;
	return vector_push(&d->metrics, catalog->entries.at[index].name) ||
			       vector_push(&d->metric_columns, i) ?
		       -ENOMEM :
		       0;
}

/* Compiles against every counter that there is, whatever the file has. */
static int compile_from_counters(const struct declarer *d, struct arena *scratch,
				 struct perfcntr_program **program)
{
	const struct perfcntr_catalog *catalog = d->source->catalog;
	size_t room = catalog->entries.count + ARRAY_SIZE(device_constants) + 1, count = 0;
	struct declaration *declarations;
	const char **names;

	if (!arena_array(scratch, names, room) || !arena_array(scratch, declarations, room))
		return -ENOMEM;
	for (size_t i = 0; i < catalog->entries.count; i++)
		if (catalog->entries.at[i].kind == PERFCNTR_METRIC_COUNTER)
			names[count++] = catalog->entries.at[i].name;
	names[count++] = PERFCNTR_TIME;
	for (size_t i = 0; i < count; i++)
		declarations[i].quantity = QUANTITY_COUNT;
	for (size_t i = 0; i < ARRAY_SIZE(device_constants); i++) {
		declarations[count].quantity = QUANTITY_SETTING;
		names[count++] = device_constants[i];
	}
	return perfcntr_program_build(catalog,
				      &(struct program_spec){
					      .offer = { names, declarations, count },
					      .outputs = d->metrics.at,
					      .num_outputs = d->metrics.count,
					      .allow_missing = true,
				      },
				      program);
}

/* A metric's results without its counts are what its formula makes them. */
static int declare_by_formulas(struct declarer *d)
{
	struct perfcntr_program *program = NULL;
	struct behaviour *behaviours = NULL;
	struct arena scratch = { 0 };
	int err = compile_from_counters(d, &scratch, &program);

	if (!err)
		err = arena_array(&scratch, behaviours, d->metrics.count) ?
			      perfcntr_program_analyse(program, program->declarations, behaviours) :
			      -ENOMEM;
	for (size_t i = 0; !err && i < d->metrics.count; i++)
		d->columns[d->metric_columns.at[i]].quantity = behaviours[i].quantity;
	perfcntr_program_free(program);
	perfcntr_arena_free(&scratch);
	/* Formulas that are too large only leave their columns undeclared. */
	return err == -ENOMEM ? err : 0;
}

static bool matches(const char *pattern, const char *name, bool as_glob)
{
	return as_glob ? !fnmatch(pattern, name, FNM_CASEFOLD) : !strcasecmp(pattern, name);
}

static void declare_matches(struct declarer *d, const struct strings *patterns, bool as_globs,
			    enum quantity quantity)
{
	for (size_t p = 0; p < patterns->count; p++) {
		bool found = false;

		for (size_t i = 0; i < d->count; i++) {
			const char *name = source_column(d->source, i);

			if (matches(patterns->at[p], name, as_globs) && !d->columns[i].quantity)
				d->columns[i].quantity = quantity;
			found |= matches(patterns->at[p], name, true) ||
				 matches(patterns->at[p], name, false);
		}
		if (!found && as_globs)
			perfcntr_note("%s has no column like %s", d->source->name, patterns->at[p]);
	}
}

/* Selecting a metric as if it were a counter does not make it one. */
static void declare_counters(struct declarer *d, const char *const *names)
{
	for (; names && *names; names++) {
		int column = perfcntr_names_find_any_case(&d->source->columns, *names);
		int index = perfcntr_catalog_match(d->source->catalog, *names);

		if (column >= 0 && !d->columns[column].quantity &&
		    (index < 0 ||
		     d->source->catalog->entries.at[index].kind != PERFCNTR_METRIC_DERIVED))
			d->columns[column].quantity = QUANTITY_COUNT;
	}
}

static int declare_all(struct declarer *d, const struct perfcntr_selection *selection)
{
	const struct perfcntr_source *source = d->source;
	bool has_time_line = source->shape.timed && !runs_side_by_side(source->shape.kind);
	int err = 0;

	for (size_t i = 0; !err && i < d->count; i++) {
		const char *name = source_column(source, i);
		struct declaration *column = &d->columns[i];

		/* Before any formula: in another case, a count's name may be a metric's. */
		if (!column->quantity && perfcntr_names_find(&source->catalog->by_name, name) < 0 &&
		    is_known_count(source->catalog, name))
			column->quantity = QUANTITY_COUNT;
		err = note_metric(d, i);
	}
	if (!err && d->metrics.count)
		err = declare_by_formulas(d);
	for (size_t i = 0; i < d->count; i++) {
		struct declaration *column = &d->columns[i];

		if (!column->quantity && is_known_count(source->catalog, source_column(source, i)))
			column->quantity = QUANTITY_COUNT;
		/* A rate's mean is right only when weighted by the lengths of rows in sequence. */
		if (column->quantity == QUANTITY_RATE && !has_time_line)
			column->quantity = QUANTITY_OTHER;
	}
	/* A name beats a pattern, and among patterns a level beats a count. */
	declare_matches(d, &source->levels, false, QUANTITY_LEVEL);
	declare_matches(d, &source->counts, false, QUANTITY_COUNT);
	declare_matches(d, &source->levels, true, QUANTITY_LEVEL);
	declare_matches(d, &source->counts, true, QUANTITY_COUNT);
	declare_counters(d, selection->counters);
	return err;
}

int perfcntr_query_declare(struct perfcntr_query *query, const struct perfcntr_selection *selection)
{
	const struct perfcntr_source *source = query->source;
	struct declarer d = { .query = query,
			      .source = source,
			      .count = source->columns.list.count };
	const char **names;
	int err;

	if (!arena_array(&query->arena, names, d.count + 1) ||
	    !arena_array(&query->arena, d.columns, d.count + 1))
		return -ENOMEM;
	memcpy(names, source->columns.list.at, d.count * sizeof(*names));
	memcpy(d.columns, source->declarations.at, d.count * sizeof(*d.columns));
	err = declare_all(&d, selection);
	free(d.metrics.at);
	free(d.metric_columns.at);

	if (perfcntr_names_find_any_case(&source->columns, PERFCNTR_ROWS) < 0) {
		names[d.count] = PERFCNTR_ROWS;
		d.columns[d.count++] =
			(struct declaration){ .quantity = QUANTITY_COUNT, .counts_rows = true };
	}
	query->offer = (struct offer){ names, d.columns, d.count };
	return err;
}
