// SPDX-License-Identifier: MIT
/* A source, written into a recording. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "record.h"

#define BATCH_SAMPLES 256
#define COMMIT_GAP_NS (NSEC_PER_SEC / 4)
#define STATUS_GAP_NS (NSEC_PER_SEC / 10)

/* Commits come faster than this only on a virtual clock, which is not worth waiting for a disk. */
#define CHECKPOINT_GAP_NS (NSEC_PER_SEC / 10)

struct recorder {
	struct source *source;
	const char *name;
	struct target target;
	int fd; /* closed last, since that drops SQLite's locks */
	off_t reserved;
	sqlite3 *db;
	sqlite3_stmt *insert;
	struct batch batch;
	size_t *columns;
	char *digits; /* one sample's statuses */
	uint64_t samples, lost, elapsed_ns;
	uint64_t saved_samples, saved_elapsed_ns, saved_at_ns, checkpointed_at_ns;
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

static int give_up(struct recorder *recorder, const char *cause)
{
	clear_status(recorder);
	if (!recorder->kept)
		return fail("cannot write to %s: %s", recorder->name, cause);
	return fail("cannot write to %s: %s; it holds the first %" PRIu64 " samples",
		    recorder->name, cause, recorder->saved_samples);
}

/* Turns SQLite's result into an exit status. */
static int check(struct recorder *recorder, int code)
{
	return code ? give_up(recorder, database_error(recorder->db, code)) : 0;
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

static void close_database(struct recorder *recorder)
{
	sqlite3_finalize(recorder->insert);
	sqlite3_close(recorder->db);
	recorder->insert = NULL;
	recorder->db = NULL;
}

static int create(struct recorder *recorder, const struct perfcntr_catalog *catalog,
		  const struct strings *outputs)
{
	const char *path = target_location(&recorder->target);
	size_t most;
	int code;

	wal_discard(path);
	if (check(recorder, wal_begin(path, &recorder->db)))
		return EXIT_FAILURE;
	most = sqlite3_limit(recorder->db, SQLITE_LIMIT_COLUMN, -1) - NUM_FIELDS;
	if (recorder->source->num_columns > most)
		return fail("a recording holds up to %zu counters, not %zu; select fewer groups",
			    most - 1, recorder->source->num_columns - 1);
	code = database_run(recorder->db, "BEGIN");
	if (!code)
		code = schema_write(recorder->db, recorder->source, catalog, outputs);
	if (!code)
		code = database_run(recorder->db, "COMMIT");
	return check(recorder, code ? code : prepare_insert(recorder));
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

static int begin(struct recorder *recorder)
{
	bool begun = !sqlite3_get_autocommit(recorder->db);

	return begun ? SQLITE_OK : database_run(recorder->db, "BEGIN IMMEDIATE");
}

static int insert_batch(struct recorder *recorder, int count)
{
	int code = begin(recorder);

	for (int i = 0; i < count && !code; i++)
		code = insert_sample(recorder, i);
	return check(recorder, code);
}

/* A disk that filled up during a checkpoint would leave the file useless without its log. */
static int reserve_room(struct recorder *recorder)
{
	int64_t pages, page_size;
	int err = 0;

	if (check(recorder, database_integer(recorder->db, "PRAGMA page_count", &pages)) ||
	    check(recorder, database_integer(recorder->db, "PRAGMA page_size", &page_size)))
		return EXIT_FAILURE;
	if (pages * page_size > recorder->reserved)
		err = posix_fallocate(recorder->fd, recorder->reserved,
				      pages * page_size - recorder->reserved);
	recorder->reserved = pages * page_size;
	return err == ENOSPC || err == EDQUOT || err == EFBIG ? give_up(recorder, strerror(err)) :
								0;
}

/* A log is found by its file's name, so neither the draft's nor the old file's may be left. */
static int replace_old_file(struct recorder *recorder)
{
	const char *path = recorder->target.path;

	if (check(recorder, wal_finish(recorder->db)))
		return EXIT_FAILURE;
	close_database(recorder);
	wal_discard(path);
	if (target_keep(&recorder->target))
		return EXIT_FAILURE;
	recorder->kept = true;
	return check(recorder, wal_begin(path, &recorder->db)) ||
	       check(recorder, prepare_insert(recorder));
}

static int commit(struct recorder *recorder)
{
	if (reserve_room(recorder) || check(recorder, database_run(recorder->db, "COMMIT")))
		return EXIT_FAILURE;
	recorder->saved_samples = recorder->samples;
	recorder->saved_elapsed_ns = recorder->elapsed_ns;
	recorder->saved_at_ns = monotonic_ns();
	if (recorder->target.draft)
		return replace_old_file(recorder);
	recorder->kept = true;
	return 0;
}

static int checkpoint(struct recorder *recorder)
{
	int code = wal_checkpoint(recorder->db);

	recorder->checkpointed_at_ns = monotonic_ns();
	return code == SQLITE_BUSY ? 0 : check(recorder, code);
}

static int commit_if_due(struct recorder *recorder)
{
	uint64_t now_ns = monotonic_ns();

	if (recorder->kept && recorder->elapsed_ns - recorder->saved_elapsed_ns < COMMIT_GAP_NS &&
	    now_ns - recorder->saved_at_ns < COMMIT_GAP_NS)
		return 0;
	if (commit(recorder))
		return EXIT_FAILURE;
	return now_ns - recorder->checkpointed_at_ns < CHECKPOINT_GAP_NS ? 0 : checkpoint(recorder);
}

/* The file must hold every sample before it says that it does. */
static int commit_last(struct recorder *recorder, bool complete)
{
	return check(recorder, begin(recorder)) || commit(recorder) || checkpoint(recorder) ||
	       check(recorder,
		     database_run(recorder->db, "UPDATE recording SET complete = %d", complete));
}

static int record_all(struct recorder *recorder)
{
	struct source *source = recorder->source;
	char samples[NUMBER_MAX];
	int count;

	while ((count = source->ops->read(source, &recorder->batch)) > 0) {
		if (insert_batch(recorder, count) || commit_if_due(recorder))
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

/* Even after a failure, what was committed is left as one plain file if that can be done. */
static int finish(struct recorder *recorder)
{
	const char *name = recorder->name;
	int code;

	if (!sqlite3_get_autocommit(recorder->db))
		database_run(recorder->db, "ROLLBACK");
	code = wal_finish(recorder->db);
	if (wal_has_moved(recorder->db))
		return fail("%s was moved, replaced or deleted while it was being recorded", name);
	if (code)
		note("the last samples are still in %s-wal (%s); keep it with %s", name,
		     code == SQLITE_BUSY ? "another program is reading" :
					   database_error(recorder->db, code),
		     name);
	return code && code != SQLITE_BUSY ? EXIT_FAILURE : 0;
}

int recording_write(struct source *source, const struct perfcntr_catalog *catalog,
		    const struct strings *outputs, const struct options *options)
{
	struct recorder recorder = {
		.source = source,
		.name = options->output,
		.terminal = isatty(STDERR_FILENO),
	};
	int status;

	if (!options->output || !strcmp(options->output, "-"))
		return fail_usage("a recording needs a file: give -o FILE");
	if (target_create(options, &recorder.target, &recorder.fd))
		return EXIT_FAILURE;
	status = create(&recorder, catalog, outputs);
	if (!status)
		status = start(&recorder);
	if (!status)
		status = record_all(&recorder);
	if (recorder.kept && recorder.db && finish(&recorder))
		status = EXIT_FAILURE;
	close_database(&recorder);
	close(recorder.fd);
	if (!recorder.kept) {
		target_remove(&recorder.target);
		wal_discard(target_location(&recorder.target));
	}
	target_free(&recorder.target);
	batch_release(&recorder.batch);
	free(recorder.columns);
	free(recorder.digits);
	return status;
}
