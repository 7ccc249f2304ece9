// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "record.h"

#define BATCH_SAMPLES 256
#define COMMIT_GAP_NS (NSEC_PER_SEC / 4)
#define STATUS_GAP_NS (NSEC_PER_SEC / 10)

struct recorder {
	struct source *source;
	const char *name;
	struct target target;
	sqlite3 *db;
	sqlite3_stmt *insert;
	struct batch batch;
	size_t *columns;
	char *digits; /* one sample's statuses */
	uint64_t samples, lost, elapsed_ns;
	uint64_t saved_samples, saved_elapsed_ns, saved_at_ns;
	bool kept;
	bool terminal;
	uint64_t shown_at_ns;
};

static void clear_status(struct recorder *recorder)
{
	if (recorder->shown_at_ns)
		fputs("\033[K", stderr);
	recorder->shown_at_ns = 0;
}

/* The cursor is left at the start, so that other output overwrites the line. */
static void show_status(struct recorder *recorder)
{
	char samples[NUMBER_MAX];

	if (!recorder->terminal || monotonic_ns() - recorder->shown_at_ns < STATUS_GAP_NS)
		return;
	recorder->shown_at_ns = monotonic_ns();
	fprintf(stderr, "Recording: %.1f s, %s samples, %" PRIu64 " lost\033[K\r",
		(double)recorder->elapsed_ns / NSEC_PER_SEC,
		format_readable(samples, (double)recorder->samples), recorder->lost);
}

static int write_failed(struct recorder *recorder, int code)
{
	const char *cause = database_error(recorder->db, code);

	clear_status(recorder);
	if (!recorder->kept)
		return fail("cannot write to %s: %s", recorder->name, cause);
	return fail("cannot write to %s: %s; it holds at least the first %" PRIu64 " samples",
		    recorder->name, cause, recorder->saved_samples);
}

static int prepare_insert(struct recorder *recorder)
{
	sqlite3_str *sql = sqlite3_str_new(recorder->db);

	sqlite3_str_appendall(sql, "INSERT INTO samples VALUES (?");
	for (size_t i = 1; i < NUM_FIELDS + recorder->source->num_columns; i++)
		sqlite3_str_appendall(sql, ", ?");
	sqlite3_str_appendall(sql, ")");
	return database_prepare(sql, recorder->db, &recorder->insert);
}

static int create(struct recorder *recorder, const struct perfcntr_catalog *catalog,
		  const struct strings *outputs)
{
	const struct target *target = &recorder->target;
	int code = database_open(target->draft ? target->draft : target->path,
				 SQLITE_OPEN_READWRITE, ordered_vfs(), &recorder->db);
	size_t most;

	if (code)
		return write_failed(recorder, code);
	most = sqlite3_limit(recorder->db, SQLITE_LIMIT_COLUMN, -1) - NUM_FIELDS;
	if (recorder->source->num_columns > most)
		return fail("a recording holds up to %zu counters, not %zu; select fewer groups",
			    most - 1, recorder->source->num_columns - 1);
	/* ordered.c needs every page of a commit at once, followed by a sync. */
	code = database_run(recorder->db, "PRAGMA journal_mode = OFF; PRAGMA cache_spill = OFF;"
					  "PRAGMA synchronous = NORMAL; PRAGMA auto_vacuum = NONE;"
					  "PRAGMA page_size = 4096; BEGIN");
	if (!code)
		code = schema_write(recorder->db, recorder->source, catalog, outputs);
	if (!code)
		code = database_run(recorder->db, "COMMIT; BEGIN");
	if (!code)
		code = prepare_insert(recorder);
	return code ? write_failed(recorder, code) : 0;
}

static int start(struct recorder *recorder)
{
	struct source *source = recorder->source;
	size_t *columns = xcalloc(source->num_columns, sizeof(*columns));
	int status =
		batch_alloc(&recorder->batch, source->num_columns, BATCH_SAMPLES, source->frames);

	recorder->digits = xcalloc(source->num_columns, 1);
	for (size_t i = 0; i < source->num_columns; i++)
		columns[i] = i;
	recorder->columns = columns;
	recorder->saved_at_ns = monotonic_ns();
	return status ? status : source->ops->start(source, columns, source->num_columns);
}

static void bind_counts(struct recorder *recorder, size_t i)
{
	const struct perfcntr_block *block = recorder->batch.block;
	sqlite3_stmt *insert = recorder->insert;
	bool plain = true;

	for (size_t c = 0, at = i; c < block->num_columns; c++, at += block->capacity) {
		uint8_t status = block->status[at];
		double value = block->values[at];
		int place = 1 + NUM_FIELDS + (int)c;

		if (!has_value(status))
			sqlite3_bind_null(insert, place);
		else if (fabs(value) < 0x1p63 && (double)(int64_t)value == value)
			sqlite3_bind_int64(insert, place, (int64_t)value);
		else
			sqlite3_bind_double(insert, place, value);
		recorder->digits[c] = (char)('0' + status);
		plain &= status == PERFCNTR_OK || status == PERFCNTR_MISSING_INPUT;
	}
	sqlite3_bind_text(insert, 1 + FIELD_STATUS, plain ? NULL : recorder->digits,
			  (int)block->num_columns, SQLITE_STATIC);
}

static int insert_sample(struct recorder *recorder, size_t i)
{
	const struct batch *batch = &recorder->batch;
	const struct perfcntr_block *block = batch->block;
	sqlite3_stmt *insert = recorder->insert;

	sqlite3_bind_int64(insert, 1 + FIELD_ROW, (int64_t)block->row[i]);
	sqlite3_bind_text(insert, 1 + FIELD_SCOPE, batch->scopes[i], -1, SQLITE_STATIC);
	sqlite3_bind_int64(insert, 1 + FIELD_PASS, block->pass[i]);
	sqlite3_bind_int64(insert, 1 + FIELD_TIME, (int64_t)block->time_ns[i]);
	sqlite3_bind_int64(insert, 1 + FIELD_DURATION, (int64_t)block->duration_ns[i]);
	sqlite3_bind_int64(insert, 1 + FIELD_LOST, (int64_t)block->lost[i]);
	if (batch->drained)
		sqlite3_bind_int(insert, 1 + FIELD_DRAINED, batch->drained[i]);
	bind_counts(recorder, i);
	recorder->samples++;
	recorder->lost += block->lost[i];
	recorder->elapsed_ns += block->duration_ns[i];
	sqlite3_step(insert);
	return sqlite3_reset(insert);
}

static int saved(struct recorder *recorder)
{
	recorder->saved_samples = recorder->samples;
	recorder->saved_elapsed_ns = recorder->elapsed_ns;
	recorder->saved_at_ns = monotonic_ns();
	if (target_keep(&recorder->target))
		return EXIT_FAILURE;
	recorder->kept = true;
	return 0;
}

static int commit_if_due(struct recorder *recorder)
{
	int code;

	if (recorder->kept && recorder->elapsed_ns - recorder->saved_elapsed_ns < COMMIT_GAP_NS &&
	    monotonic_ns() - recorder->saved_at_ns < COMMIT_GAP_NS)
		return 0;
	/* While someone's query holds the file, samples wait in memory and sampling goes on. */
	sqlite3_busy_timeout(recorder->db, 0);
	code = database_run(recorder->db, "COMMIT; BEGIN");
	if (code == SQLITE_BUSY)
		return 0;
	return code ? write_failed(recorder, code) : saved(recorder);
}

static int commit_last(struct recorder *recorder, bool complete)
{
	int code = database_run(recorder->db, "UPDATE recording SET complete = %d", complete);

	sqlite3_busy_timeout(recorder->db, 1000);
	if (!code)
		code = database_run(recorder->db, "COMMIT");
	if (code == SQLITE_BUSY)
		note("waiting for another program to finish reading %s", recorder->name);
	while (code == SQLITE_BUSY)
		code = database_run(recorder->db, "COMMIT");
	return code ? write_failed(recorder, code) : saved(recorder);
}

static int record_all(struct recorder *recorder)
{
	struct source *source = recorder->source;
	char samples[NUMBER_MAX];
	int count;

	while ((count = source->ops->read(source, &recorder->batch)) > 0) {
		for (int i = 0; i < count; i++) {
			int code = insert_sample(recorder, i);

			if (code)
				return write_failed(recorder, code);
		}
		if (commit_if_due(recorder))
			return EXIT_FAILURE;
		show_status(recorder);
	}
	clear_status(recorder);
	if (!recorder->samples)
		return count ? EXIT_FAILURE : fail("nothing was measured, so nothing was recorded");
	if (commit_last(recorder, !count))
		return EXIT_FAILURE;
	note("recorded %s samples over %.3f s to %s, %" PRIu64 " lost%s",
	     format_readable(samples, (double)recorder->samples),
	     (double)recorder->elapsed_ns / NSEC_PER_SEC, recorder->name, recorder->lost,
	     source->simulated ? " (simulated)" : "");
	return count ? EXIT_FAILURE : 0;
}

int recording_write(struct source *source, const struct perfcntr_catalog *catalog,
		    const struct strings *outputs, const struct options *options)
{
	struct recorder recorder = {
		.source = source,
		.name = options->output,
		.terminal = isatty(STDERR_FILENO),
	};
	int fd, status;

	if (!options->output || !strcmp(options->output, "-"))
		return fail_usage("a recording needs a file: give -o FILE");
	if (target_create(options, &recorder.target, &fd))
		return EXIT_FAILURE;
	close(fd);
	status = create(&recorder, catalog, outputs);
	if (!status)
		status = start(&recorder);
	if (!status)
		status = record_all(&recorder);
	sqlite3_finalize(recorder.insert);
	sqlite3_close(recorder.db);
	if (!recorder.kept)
		target_remove(&recorder.target);
	target_free(&recorder.target);
	batch_release(&recorder.batch);
	free(recorder.columns);
	free(recorder.digits);
	return status;
}
