// SPDX-License-Identifier: MIT
/* Reads one of the two runs, and keeps each metric's total and the statistics of its rows. */
#include "diff.h"

struct side_sink {
	struct sink sink;
	struct side *side;
	uint64_t earlier_ns, last_ns;
};

/* A scaled value stands for its whole row, and any other for its share. */
static double seconds_behind(uint64_t duration_ns, uint8_t status, double share)
{
	return (double)duration_ns / NSEC_PER_SEC * (status == PERFCNTR_SCALED ? 1 : share);
}

bool is_of_another_group(const struct perfcntr_query *query, const struct perfcntr_block *rows,
			 size_t output, size_t i)
{
	const struct output *formula = &query->program->outputs[output];
	const struct perfcntr_source *source = query->source;

	/* Longer rows have numbers of their own, and mix the groups. */
	if (!source->row_groups.count || query->opts.interval_ns ||
	    rows->status[output * rows->capacity + i] != PERFCNTR_MISSING_INPUT)
		return false;
	for (size_t n = 0; n < formula->num_needs; n++) {
		uint64_t groups = query->program->declarations[formula->needs[n]].groups;

		if (groups && !(groups & group_bit(source->row_groups.at[rows->row[i]])))
			return true;
	}
	return false;
}

/* Passes that take turns by frame or submit leave each other's values empty. */
static bool is_of_another_pass(const struct perfcntr_query *query, uint8_t status)
{
	return status == PERFCNTR_MISSING_INPUT && query->source->from_device &&
	       !query->shape.joins_passes && query->shape.kind != PERFCNTR_SCOPE_INTERVAL;
}

static void add_value(struct side *side, const struct perfcntr_block *rows, size_t m, size_t i)
{
	double weight = (double)max(rows->duration_ns[i], 1), share = share_of(rows, m, i);
	struct figure *figure = &side->figures[m];
	uint8_t status = rows->status[m * rows->capacity + i];
	double value = rows->values[m * rows->capacity + i], seconds;

	if (!has_value(status)) {
		bool elsewhere = is_of_another_group(side->query, rows, m, i);

		figure->fault = max(figure->fault, status);
		figure->num_elsewhere += elsewhere;
		figure->num_other_pass += is_of_another_pass(side->query, status);
		figure->num_lacking += runs_side_by_side(rows->scopes[i].kind) && !elsewhere &&
				       status != PERFCNTR_DIVIDE_BY_ZERO;
		return;
	}
	figure->status = max(figure->status, status);
	moments_add(&figure->rows, value);
	figure->weight += weight;
	if (is_estimate(side->query, status))
		figure->estimated += weight * (1 - share);
	else if (status == PERFCNTR_PARTIAL && share < 1)
		figure->omitted += weight * (1 - share);
	else if (status == PERFCNTR_PARTIAL && !side->source->from_device)
		figure->num_lacking++;
	seconds = seconds_behind(rows->duration_ns[i], status, share);
	if (!seconds)
		return;
	moments_add(&figure->rates, value / seconds);
	figure->timed_sum += value;
	figure->seconds += seconds;
}

/* perf appends a row for each run. Our own runs, joined in one file, each count from row 0. */
static bool starts_run(const struct perfcntr_query *query, uint64_t row)
{
	if (query->shape.kind != PERFCNTR_SCOPE_COMMAND && !has_program_rows(query))
		return false;
	return !query->source->from_device || !row;
}

static int side_rows(struct sink *sink, const struct perfcntr_block *rows)
{
	struct side_sink *own = container_of(sink, struct side_sink, sink);
	struct side *side = own->side;

	for (size_t i = 0; i < rows->num_samples; i++) {
		side->num_runs += starts_run(sink->query, rows->row[i]);
		if (rows->flags[i] & PERFCNTR_SUPERSEDED)
			continue;
		side->num_rows++;
		for (size_t m = 0; m < sink->query->outputs.count; m++)
			add_value(side, rows, m, i);
		if (!rows->duration_ns[i])
			continue;
		own->earlier_ns += own->last_ns;
		own->last_ns = rows->duration_ns[i];
		side->row_ns = side->num_timed_rows ?
				       (double)own->earlier_ns / (double)side->num_timed_rows :
				       (double)own->last_ns;
		side->num_timed_rows++;
	}
	return 0;
}

static void side_sink_free(struct sink *sink)
{
	free(sink);
}

/* What has no total is described by its rows. */
static void take_rows(const struct side *side, struct figure *figure)
{
	uint64_t num_own = side->num_rows - figure->num_other_pass;

	if (!figure->rows.count) {
		figure->status = figure->fault;
		return;
	}
	if (figure->rows.count < num_own)
		figure->status = PERFCNTR_PARTIAL;
	else if (figure->num_other_pass)
		figure->status = max(figure->status, PERFCNTR_SCALED);
	figure->share = (double)figure->rows.count /
			(double)(figure->status == PERFCNTR_PARTIAL ? num_own : side->num_rows);
	figure->share *=
		1 - (figure->status == PERFCNTR_PARTIAL ? figure->omitted : figure->estimated) /
			    figure->weight;
}

static void take_totals(struct side *side)
{
	const struct perfcntr_row *totals = perfcntr_rows_totals(side->query, 0);

	side->duration_ns = totals->duration_ns;
	for (size_t m = 0; m < totals->num_values; m++) {
		struct figure *figure = &side->figures[m];

		figure->output = &side->query->outputs.at[m];
		figure->computable = perfcntr_program_can_compute(side->query->program, m);
		figure->total = totals->values[m];
		figure->per_run = figure->total / (double)max(side->num_runs, 1);
		if (figure->output->withheld) {
			take_rows(side, figure);
			continue;
		}
		figure->status = totals->status[m];
		figure->share = totals->shares[m];
		/*
		 * A rate from the total is the same at any interval. But the total includes rows of
		 * unknown length, so it serves only if there are none.
		 */
		if (side->num_timed_rows == side->num_rows) {
			figure->timed_sum = figure->total;
			figure->seconds =
				seconds_behind(side->duration_ns, figure->status, figure->share);
		}
	}
}

int side_measure(struct side *side)
{
	static const struct sink_ops ops = { .rows = side_rows, .free = side_sink_free };
	struct side_sink *sink;
	int result;

	side->figures = perfcntr_alloc(side->query->outputs.count, sizeof(*side->figures));
	sink = side->figures ? perfcntr_alloc(1, sizeof(*sink)) : NULL;
	if (!sink)
		return -ENOMEM;
	*sink = (struct side_sink){ .sink.ops = &ops, .side = side };
	result = perfcntr_query_add_sink(side->query, &sink->sink);
	if (result)
		return result;
	while ((result = perfcntr_query_read_block(side->query, NULL, -1)) > 0)
		continue;
	if (result)
		return result;
	if (!side->num_rows)
		return perfcntr_fail(ENODATA, "%s has no rows to compare", side->source->name);
	take_totals(side);
	return 0;
}

void side_free(struct side *side)
{
	perfcntr_query_free(side->query);
	free(side->figures);
}

/* An amount is averaged over the rows that have it, so that a gap does not look like a gain. */
double figure_value(const struct figure *figure, enum perfcntr_per per)
{
	if (!has_value(figure->status))
		return NAN;
	if (per == PERFCNTR_PER_SECOND)
		return figure->seconds ? figure->timed_sum / figure->seconds : NAN;
	if (per == PERFCNTR_PER_FRAME || per == PERFCNTR_PER_ROW)
		return figure->rows.count ? figure->rows.mean : NAN;
	return per == PERFCNTR_PER_RUN ? figure->per_run : figure->total;
}

double figure_spread(const struct figure *figure, enum perfcntr_per per)
{
	if (per == PERFCNTR_PER_RUN)
		return NAN;
	return moments_deviation(per == PERFCNTR_PER_SECOND ? &figure->rates : &figure->rows);
}
