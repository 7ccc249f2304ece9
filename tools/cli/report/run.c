// SPDX-License-Identifier: MIT
#include <math.h>

#include "pipeline.h"
#include "run.h"

static int run_begin(struct writer *writer, const struct report *report)
{
	struct run *run = container_of(writer, struct run, writer);

	for (size_t m = 0; m < report->num_metrics; m++) {
		run->figures[m].name = xstrdup(report->metrics[m].name);
		run->figures[m].unit = xstrdup(report->metrics[m].unit);
		run->figures[m].better = report->metrics[m].better;
	}
	return 0;
}

static int run_write(struct writer *writer, const struct batch *rows, const double *shares)
{
	struct run *run = container_of(writer, struct run, writer);
	const struct perfcntr_block *block = rows->block;

	for (size_t m = 0; m < run->num_figures && !rows->superseded; m++) {
		struct figure *figure = &run->figures[m];

		for (size_t i = 0, at = m * block->capacity; i < block->num_samples; i++, at++) {
			double seconds = (double)block->duration_ns[i] / NSEC_PER_SEC;

			if (!has_value(block->status[at])) {
				figure->status = PERFCNTR_PARTIAL;
				continue;
			}
			if (block->status[at] > figure->status)
				figure->status = block->status[at];
			moments_add(&figure->rows, block->values[at]);
			if (!seconds)
				continue;
			moments_add(&figure->rates, block->values[at] / seconds);
			figure->timed_sum += block->values[at];
			figure->seconds += seconds;
		}
	}
	return 0;
}

static int run_end(struct writer *writer, const struct overall *overall)
{
	struct run *run = container_of(writer, struct run, writer);

	for (size_t m = 0; m < run->num_figures; m++) {
		struct figure *figure = &run->figures[m];

		figure->total = overall->values[m];
		/* Threads share their seconds. */
		if (run->source->side_by_side) {
			figure->timed_sum = figure->total;
			figure->seconds =
				overall->shares[m] * (double)overall->duration_ns / NSEC_PER_SEC;
		}
		if (overall->status[m] == PERFCNTR_MISSING_INPUT && figure->rows.count)
			figure->averaged = true;
		else
			figure->status = overall->status[m];
	}
	run->num_rows = overall->num_rows;
	run->duration_ns = overall->duration_ns;
	return 0;
}

bool run_can_compute(const struct run *run, const char *name)
{
	struct perfcntr_program *program;

	if (compile_for_source(run->source, run->catalog, &(struct strings){ &name, 1 }, false,
			       &program))
		return false;
	perfcntr_program_free(program);
	return true;
}

static void classify_by_input(struct run *run, const struct perfcntr_program *program, size_t m)
{
	struct figure *figure = &run->figures[m];
	const size_t *inputs;
	size_t count = perfcntr_program_needs(program, m, &inputs);

	for (size_t i = 0; i < count; i++) {
		enum column_kind kind = input_traits(run->source, program, inputs[i]).kind;

		figure->averaged |=
			kind == COLUMN_UNKNOWN || (kind == COLUMN_FRACTIONAL && figure->amount);
	}
	figure->duration =
		count == 1 && !strcmp(perfcntr_program_input_name(program, *inputs), PERFCNTR_TIME);
}

static int classify(struct run *run, const struct strings *names)
{
	struct perfcntr_program *program;
	bool *amounts;

	if (compile_for_source(run->source, run->catalog, names, false, &program))
		return fail("%s: %s", run->source->name, perfcntr_last_error());
	amounts = xcalloc(names->count, sizeof(*amounts));
	find_amounts(run->source, program, amounts);
	for (size_t m = 0; m < names->count; m++) {
		run->figures[m].amount = amounts[m];
		classify_by_input(run, program, m);
	}
	free(amounts);
	perfcntr_program_free(program);
	return 0;
}

int run_open(struct run *run, const char *path, const struct read_opts *read_opts,
	     const struct options *options)
{
	int status = source_open(path, read_opts, &run->source);

	run->writer = (struct writer){
		.begin = run_begin,
		.write = run_write,
		.end = run_end,
		.wants_overall = true,
	};
	return status ? status :
			select_for_file(options, run->source, &run->catalog, &run->outputs);
}

int run_measure(struct run *run, const struct strings *names)
{
	int status;

	run->figures = xcalloc(names->count, sizeof(*run->figures));
	run->num_figures = names->count;
	status = classify(run, names);
	if (!status)
		status = pipeline_run(run->source, run->catalog, names, &run->writer);
	if (!status && !run->num_rows)
		return fail("%s has no rows to compare", run->source->name);
	return status;
}

int run_close(struct run *run)
{
	for (size_t m = 0; m < run->num_figures; m++) {
		free(run->figures[m].name);
		free(run->figures[m].unit);
	}
	free(run->figures);
	free(run->outputs.items);
	perfcntr_catalog_free(run->catalog);
	return run->source ? run->source->ops->close(run->source) : 0;
}

/* An amount is averaged over the rows that have it, so that a gap does not look like a gain. */
double figure_value(const struct figure *figure, enum basis basis)
{
	if (!has_value(figure->status))
		return NAN;
	if (figure->averaged)
		return figure->rows.mean;
	if (!figure->amount || basis == PER_RUN)
		return figure->total;
	if (basis == PER_SECOND)
		return figure->seconds ? figure->timed_sum / figure->seconds : NAN;
	return figure->rows.count ? figure->rows.mean : NAN;
}

double figure_spread(const struct figure *figure, enum basis basis)
{
	if (figure->amount && basis == PER_RUN)
		return NAN;
	return moments_deviation(figure->amount && basis == PER_SECOND ? &figure->rates :
									 &figure->rows);
}
