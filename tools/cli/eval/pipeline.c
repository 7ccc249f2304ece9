// SPDX-License-Identifier: MIT
#include <string.h>

#include "pipeline.h"
#include "progress.h"
#include "sum.h"

/* A batch holds about this many values, so that it stays in the cache however wide it is. */
#define BATCH_CELLS 65536
#define MIN_BATCH_SAMPLES 16
#define MAX_BATCH_SAMPLES 256

/* The row whose samples are still coming. */
struct open_row {
	struct sum sum;
	bool started;
	bool drained;
	uint64_t number, time_ns;
	char *scope;
	size_t scope_room;
};

struct pipeline {
	struct source *source;
	struct writer *writer;
	struct perfcntr_program *program;
	struct perfcntr_metric_info *metrics;
	size_t num_outputs;
	size_t *columns;
	struct batch samples, rows;
	double *shares; /* of the rows, if they are merged */
	struct open_row row;
	struct sum overall;
	uint64_t num_rows;
	struct progress progress;
};

/* A column that the catalog does not know is described as a counter. */
static void describe(const struct perfcntr_catalog *catalog, const char *name,
		     struct perfcntr_metric_info *info)
{
	int index = perfcntr_catalog_match(catalog, name);

	*info = (struct perfcntr_metric_info){
		.size = sizeof(*info),
		.name = name,
		.formula = "",
		.description = "",
		.unit = strcmp(name, PERFCNTR_TIME) ? "" : "s",
		.category = "",
		.file = "",
		.kind = PERFCNTR_METRIC_COUNTER,
	};
	if (index >= 0)
		perfcntr_catalog_describe(catalog, index, info);
}

static int refuse_joined_passes(const struct pipeline *pipeline, const struct strings *outputs)
{
	for (size_t i = 0; i < outputs->count; i++)
		if (may_join_passes(pipeline->source, pipeline->program, i))
			return fail(
				"%s does not say which pass measured what, so %s might join two; "
				"ask for it in the run, or use record",
				pipeline->source->name, outputs->items[i]);
	return 0;
}

static int compile(struct pipeline *pipeline, const struct perfcntr_catalog *catalog,
		   const struct strings *outputs)
{
	const struct source *source = pipeline->source;
	size_t num_inputs;

	if (compile_for_source(source, catalog, outputs, false, &pipeline->program))
		return fail("%s: %s", source->name, perfcntr_last_error());

	num_inputs = perfcntr_program_num_inputs(pipeline->program);
	pipeline->columns = xcalloc(num_inputs, sizeof(*pipeline->columns));
	for (size_t i = 0; i < num_inputs; i++)
		pipeline->columns[i] = perfcntr_program_input_column(pipeline->program, i);
	pipeline->metrics = xcalloc(outputs->count, sizeof(*pipeline->metrics));
	for (size_t i = 0; i < outputs->count; i++)
		describe(catalog, outputs->items[i], &pipeline->metrics[i]);
	return refuse_joined_passes(pipeline, outputs);
}

static int prepare(struct pipeline *pipeline)
{
	struct source *source = pipeline->source;
	size_t num_inputs = perfcntr_program_num_inputs(pipeline->program);
	size_t capacity = BATCH_CELLS / (num_inputs + pipeline->num_outputs + 1);

	if (capacity < MIN_BATCH_SAMPLES)
		capacity = MIN_BATCH_SAMPLES;
	if (capacity > MAX_BATCH_SAMPLES)
		capacity = MAX_BATCH_SAMPLES;
	if (batch_alloc(&pipeline->samples, num_inputs, capacity, source->frames) ||
	    batch_alloc(&pipeline->rows, pipeline->num_outputs, capacity, source->frames))
		return EXIT_FAILURE;
	if (source->merges_rows) {
		pipeline->shares = xcalloc(pipeline->num_outputs * capacity, sizeof(double));
		if (sum_init(&pipeline->row.sum, source, pipeline->program))
			return EXIT_FAILURE;
	}
	return source->ops->start(source, pipeline->columns, num_inputs);
}

static int write_rows(struct pipeline *pipeline, const struct batch *rows)
{
	int status;

	if (!rows->block->num_samples)
		return 0;
	progress_make_way(&pipeline->progress);
	status = pipeline->writer->write(pipeline->writer, rows, pipeline->shares);
	pipeline->num_rows += rows->block->num_samples;
	rows->block->num_samples = 0;
	return status;
}

static int evaluate_each(struct pipeline *pipeline)
{
	struct batch rows = pipeline->samples;

	rows.block = pipeline->rows.block;
	if (perfcntr_program_eval_block(pipeline->program, pipeline->samples.block, rows.block))
		return fail_library();
	return write_rows(pipeline, &rows);
}

/* Moves the open row's result to the rows that wait for the writer. */
static int finish_row(struct pipeline *pipeline, const char *scope)
{
	struct perfcntr_block *block = pipeline->rows.block;
	struct open_row *row = &pipeline->row;
	struct sum *sum = &row->sum;
	size_t i = block->num_samples++;

	if (sum_evaluate(sum))
		return EXIT_FAILURE;
	for (size_t column = 0; column < pipeline->num_outputs; column++) {
		size_t cell = column * block->capacity + i;

		block->values[cell] = sum->values[column];
		block->status[cell] = sum->status[column];
		pipeline->shares[cell] = sum->shares[column];
	}
	block->row[i] = row->number;
	block->time_ns[i] = row->time_ns;
	block->duration_ns[i] = sum->duration_ns;
	block->lost[i] = sum->lost;
	pipeline->rows.scopes[i] = scope;
	if (pipeline->rows.drained)
		pipeline->rows.drained[i] = row->drained;

	sum_clear(sum);
	row->started = false;
	return block->num_samples == block->capacity ? write_rows(pipeline, &pipeline->rows) : 0;
}

static int extend_row(struct open_row *row, const struct batch *samples, size_t first, size_t count)
{
	if (!row->started)
		row->drained = true;
	for (size_t i = first; samples->drained && i < first + count; i++)
		row->drained &= samples->drained[i];
	row->started = true;
	row->number = samples->block->row[first];
	row->time_ns = samples->block->time_ns[first + count - 1];
	return sum_add(&row->sum, samples->block, first, count);
}

/* The source's text lasts only until its next read, and the open row may outlive that. */
static void keep_scope(struct open_row *row, const char *scope)
{
	size_t size = strlen(scope) + 1;

	if (size > row->scope_room) {
		row->scope = xreallocarray(row->scope, size, 1);
		row->scope_room = size;
	}
	memcpy(row->scope, scope, size);
}

static bool is_part_of(const struct batch *samples, size_t i, uint64_t row, const char *scope)
{
	return samples->block->row[i] == row && !strcmp(samples->scopes[i], scope);
}

static int evaluate_merged(struct pipeline *pipeline)
{
	const struct batch *samples = &pipeline->samples;
	size_t count = samples->block->num_samples;
	struct open_row *row = &pipeline->row;
	int status = 0;

	if (row->started && !is_part_of(samples, 0, row->number, row->scope))
		status = finish_row(pipeline, row->scope);
	for (size_t first = 0, end = 1; !status && first < count; first = end++) {
		const char *scope = samples->scopes[first];

		while (end < count && is_part_of(samples, end, samples->block->row[first], scope))
			end++;
		status = extend_row(row, samples, first, end - first);
		if (!status && (end < count || samples->ends_row))
			status = finish_row(pipeline, scope);
	}
	if (!status)
		status = write_rows(pipeline, &pipeline->rows);
	keep_scope(row, samples->scopes[count - 1]);
	return status;
}

static int evaluate_all(struct pipeline *pipeline)
{
	struct source *source = pipeline->source;
	struct batch *samples = &pipeline->samples;

	for (;;) {
		int count, status;

		samples->ends_row = samples->superseded = false;
		count = source->ops->read(source, samples);
		if (count <= 0)
			return count ? EXIT_FAILURE : 0;
		samples->block->num_samples = count;
		if (pipeline->overall.totals && !samples->superseded &&
		    sum_add(&pipeline->overall, samples->block, 0, count))
			return EXIT_FAILURE;
		status = source->merges_rows ? evaluate_merged(pipeline) : evaluate_each(pipeline);
		if (status)
			return status;
		progress_update(&pipeline->progress);
	}
}

static void explain_absent_sums(const struct pipeline *pipeline)
{
	const bool *in_rows = pipeline->row.sum.refused, *overall = pipeline->overall.refused;
	size_t count = 0, first = 0;

	for (size_t i = pipeline->num_outputs; i--;) {
		if ((in_rows && in_rows[i]) || (overall && overall[i])) {
			first = i;
			count++;
		}
	}
	if (count)
		note("%s lacks the counts behind %s%s, so its rows cannot be added up. Give formulas "
		     "with --defs, or name a column that is a count with --counter",
		     pipeline->source->name, pipeline->metrics[first].name,
		     count > 1 ? " and others" : "");
}

static int finish(struct pipeline *pipeline)
{
	struct writer *writer = pipeline->writer;
	struct sum *sum = &pipeline->overall;
	int status = pipeline->row.started ? finish_row(pipeline, pipeline->row.scope) : 0;

	if (!status)
		status = write_rows(pipeline, &pipeline->rows);
	if (!status && sum->totals)
		status = sum_evaluate(sum);
	if (status)
		return status;
	explain_absent_sums(pipeline);
	if (!sum->totals)
		return writer->end(writer, NULL);
	return writer->end(writer, &(struct overall){
					   .values = sum->values,
					   .status = sum->status,
					   .shares = sum->shares,
					   .num_rows = pipeline->num_rows,
					   .duration_ns = sum->duration_ns,
					   .lost = sum->lost,
				   });
}

static void pipeline_free(struct pipeline *pipeline)
{
	sum_free(&pipeline->overall);
	sum_free(&pipeline->row.sum);
	free(pipeline->row.scope);
	free(pipeline->shares);
	batch_release(&pipeline->rows);
	batch_release(&pipeline->samples);
	free(pipeline->columns);
	free(pipeline->metrics);
	perfcntr_program_free(pipeline->program);
}

int pipeline_run(struct source *source, const struct perfcntr_catalog *catalog,
		 const struct strings *outputs, struct writer *writer)
{
	struct pipeline pipeline = {
		.source = source,
		.writer = writer,
		.num_outputs = outputs->count,
	};
	int status = compile(&pipeline, catalog, outputs);
	const struct report report = { source, pipeline.metrics, outputs->count };

	if (!status)
		status = prepare(&pipeline);
	if (!status)
		status = writer->begin(writer, &report);
	if (!status && writer->wants_overall)
		status = sum_init(&pipeline.overall, source, pipeline.program);
	progress_begin(&pipeline.progress, source);
	if (!status)
		status = evaluate_all(&pipeline);
	progress_end(&pipeline.progress);
	if (!status)
		status = finish(&pipeline);
	pipeline_free(&pipeline);
	return status;
}
