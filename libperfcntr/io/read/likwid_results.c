// SPDX-License-Identifier: MIT
#include "likwid_results.h"
#include "likwid.h"

#define MAX_VALUES (16 << 20)

/* A time that is known to no better than this share of itself gets a note. */
#define COARSE_TIME 0.01

static void set_value(struct likwid_results *results, struct reader *reader, size_t thread,
		      int column, double value)
{
	if (reader_wants(reader, column) && column != results->time)
		results->values.at[thread * reader->num_slots + reader->slots[column]] = value;
}

static int load_rows(struct likwid_results *results, struct reader *reader)
{
	struct spool *spool = &reader->spool;
	struct row_columns columns;
	double value;

	while (!spool_read(spool, &columns, sizeof(columns))) {
		if (columns.both == SPOOL_END)
			return 0;
		for (size_t thread = 0; thread < results->result.num_threads; thread++) {
			if (spool_read(spool, &value, sizeof(value)))
				return -1;
			set_value(results, reader, thread, columns.both, value);
			set_value(results, reader, thread, columns.counter, value);
			set_value(results, reader, thread, columns.event, value);
		}
	}
	return -1;
}

static int load_result(struct likwid_results *results, struct reader *reader)
{
	struct result *result = &results->result;
	uint64_t num_values;

	if (spool_read(&reader->spool, result, sizeof(*result)) ||
	    spool_read_text(&reader->spool, &results->region))
		return -1;
	num_values = (uint64_t)result->num_threads * reader->num_slots;
	reader->input->number = result->line;
	if (num_values > MAX_VALUES)
		return input_fail(reader->input, "more than the limit of %d values in a table",
				  MAX_VALUES);
	if (vector_reserve(&results->values, num_values + 1))
		return -1;
	for (size_t i = 0; i < num_values; i++)
		results->values.at[i] = NAN;
	for (size_t i = 0; i < result->num_threads && result->hertz > 0; i++)
		set_value(results, reader, i, results->inverse_clock, 1 / result->hertz);
	results->next_thread = 0;
	results->num_results++;
	return load_rows(results, reader);
}

static void put_time(struct likwid_results *results, struct reader *reader,
		     const struct runtime *runtime)
{
	double seconds = runtime->seconds, error = runtime->step / 2;

	reader_set_seconds(reader, results->time, seconds);
	/* LIKWID prints four decimals or more; a spreadsheet drops only those that are 0. */
	error = fmin(error, 0.5e-4);
	if (seconds > 0 && error > COARSE_TIME * seconds && reader_wants(reader, results->time) &&
	    !results->noted_coarse_time) {
		perfcntr_note("%s gives a runtime of %g s with so few digits that its rates may be "
			      "%.0f%% off",
			      reader->source.name, seconds, 100 * error / seconds);
		results->noted_coarse_time = true;
	}
}

int likwid_results_next(struct likwid_results *results, struct reader *reader)
{
	char name[2 * REGION_MAX];
	const char *region, *thread;
	struct runtime runtime;

	if (spool_at_end(&reader->spool))
		return 0;
	if ((results->next_thread == results->result.num_threads && load_result(results, reader)) ||
	    spool_read(&reader->spool, &runtime, sizeof(runtime)) ||
	    spool_read_text(&reader->spool, &results->thread))
		return -1;
	reader_set_all(reader, &results->values.at[results->next_thread++ * reader->num_slots]);
	put_time(results, reader, &runtime);
	reader->block->row[reader->sample] = results->num_results - 1;
	region = results->region.at;
	thread = results->thread.at;
	if (results->names_regions && *region) {
		snprintf(name, sizeof(name), "%s, %s", region, thread);
		thread = name;
	}
	return reader_set_scope(reader, thread, region) ? -1 : 1;
}

void likwid_results_free(struct likwid_results *results)
{
	free(results->region.at);
	free(results->thread.at);
	free(results->values.at);
}
