// SPDX-License-Identifier: MIT
/* The file that a recording is made in. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <time.h>
#include <unistd.h>

#include "record.h"

#define STILL_IN_LOG "the last samples are still in %s-wal (%s); keep it with %s"

/* Below COMMIT_GAP_NS, so each commit is checkpointed unless they come faster than real time. */
#define CHECKPOINT_GAP_NS (NSEC_PER_SEC / 5)
#define PIECE_SAMPLES 256

static uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (uint64_t)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

static int give_up(struct store *store, const char *cause)
{
	if (!store->output->kept)
		return perfcntr_fail(EIO, "cannot write to %s: %s", store->output->name, cause);
	return perfcntr_fail(EIO, "cannot write to %s: %s; it holds the first %" PRIu64 " sample%s",
			     store->output->name, cause, store->saved_samples,
			     store->saved_samples == 1 ? "" : "s");
}

/* Turns SQLite's result into an errno value. */
static int check(struct store *store, int code)
{
	return code ? give_up(store, database_error(store->db, code)) : 0;
}

static int prepare_insert(struct store *store)
{
	sqlite3_str *sql = sqlite3_str_new(store->db);

	sqlite3_str_appendall(sql, "INSERT OR REPLACE INTO samples VALUES (?");
	for (size_t i = 1; i < NUM_FIELDS + store->num_columns; i++)
		sqlite3_str_appendall(sql, ", ?");
	sqlite3_str_appendall(sql, ")");
	return database_prepare(sql, store->db, &store->insert);
}

static void close_database(struct store *store)
{
	sqlite3_finalize(store->insert);
	sqlite3_close(store->db);
	store->insert = NULL;
	store->db = NULL;
}

int store_create(struct store *store, const struct perfcntr_query *query,
		 const struct strings *columns, struct perfcntr_output *output)
{
	const char *path = output_location(output);
	size_t most;
	int code;

	*store = (struct store){ .output = output, .num_columns = columns->count };
	store->digits = perfcntr_alloc(columns->count, 1);
	if (!store->digits)
		return -ENOMEM;
	wal_discard(path);
	if (check(store, wal_begin(path, &store->db)))
		return -EIO;
	most = sqlite3_limit(store->db, SQLITE_LIMIT_COLUMN, -1) - NUM_FIELDS;
	if (store->num_columns > most)
		return perfcntr_fail(
			E2BIG, "a recording holds up to %zu counters, not %zu; select fewer groups",
			most - 1, store->num_columns - 1);
	code = database_run(store->db, "BEGIN");
	if (!code)
		code = schema_write(store->db, query, columns);
	if (!code)
		code = database_run(store->db, "COMMIT");
	return check(store, code ? code : prepare_insert(store));
}

static void bind_counts(struct store *store, const struct perfcntr_block *block, size_t i)
{
	sqlite3_stmt *insert = store->insert;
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
		store->digits[c] = (char)('0' + status);
		plain &= status == PERFCNTR_OK || status == PERFCNTR_MISSING_INPUT;
	}
	sqlite3_bind_text(insert, 1 + FIELD_STATUS, plain ? NULL : store->digits,
			  (int)block->num_columns, SQLITE_STATIC);
}

static void bind_scope(sqlite3_stmt *insert, const struct perfcntr_scope *scope, uint8_t flags)
{
	sqlite3_bind_text(insert, 1 + FIELD_SCOPE, scope->name, -1, SQLITE_STATIC);
	sqlite3_bind_text(insert, 1 + FIELD_PARENT, scope->parent, -1, SQLITE_STATIC);
	sqlite3_bind_int(insert, 1 + FIELD_PID, scope->pid);
	if (is_marked(scope->kind))
		sqlite3_bind_int(insert, 1 + FIELD_DRAINED, !!(flags & PERFCNTR_DRAINED));
}

/* A sample that is still in progress does not use up its id, so the next one takes its place. */
static int insert_sample(struct store *store, const struct perfcntr_block *block, size_t i)
{
	sqlite3_stmt *insert = store->insert;

	sqlite3_bind_int64(insert, 1 + FIELD_ID, (int64_t)store->samples + 1);
	sqlite3_bind_int64(insert, 1 + FIELD_ROW, (int64_t)block->row[i]);
	sqlite3_bind_int64(insert, 1 + FIELD_PASS, block->pass[i]);
	sqlite3_bind_int64(insert, 1 + FIELD_TIME, (int64_t)block->time_ns[i]);
	sqlite3_bind_int64(insert, 1 + FIELD_DURATION, (int64_t)block->duration_ns[i]);
	sqlite3_bind_int64(insert, 1 + FIELD_LOST, (int64_t)block->lost[i]);
	bind_scope(insert, &block->scopes[i], block->flags[i]);
	bind_counts(store, block, i);
	if (!(block->flags[i] & PERFCNTR_SUPERSEDED)) {
		store->samples++;
		store->lost += block->lost[i];
		store->elapsed_ns += block->duration_ns[i];
	}
	sqlite3_step(insert);
	return sqlite3_reset(insert);
}

/* A disk that filled up during a checkpoint would leave the file useless without its log. */
static int reserve_room(struct store *store)
{
	int64_t pages, page_size;
	int err = 0;

	if (check(store, database_integer(store->db, "PRAGMA page_count", &pages)) ||
	    check(store, database_integer(store->db, "PRAGMA page_size", &page_size)))
		return -EIO;
	if (pages * page_size > store->reserved)
		err = posix_fallocate(fileno(store->output->stream), store->reserved,
				      pages * page_size - store->reserved);
	store->reserved = pages * page_size;
	if (err == ENOSPC || err == EDQUOT || err == EFBIG)
		return give_up(store, strerror(err));
	return 0;
}

/* SQLite finds a log by its file's name, so both files' logs must go before the rename. */
static int replace_old_file(struct store *store)
{
	const char *path = store->output->path;

	if (check(store, wal_finish(store->db)))
		return -EIO;
	close_database(store);
	/* If a kill comes before the rename, the old file must be whole without its log. */
	wal_settle(path);
	wal_discard(path);
	if (output_keep(store->output))
		return -EIO;
	return check(store, wal_begin(path, &store->db)) ? -EIO :
							   check(store, prepare_insert(store));
}

static int commit(struct store *store)
{
	if (reserve_room(store) || check(store, database_run(store->db, "COMMIT")))
		return -EIO;
	store->saved_samples = store->samples;
	store->saved_elapsed_ns = store->elapsed_ns;
	store->saved_at_ns = monotonic_ns();
	return store->output->draft ? replace_old_file(store) : output_keep(store->output);
}

static int checkpoint(struct store *store)
{
	int code = wal_checkpoint(store->db);

	store->checkpointed_at_ns = monotonic_ns();
	return code == SQLITE_BUSY ? 0 : check(store, code);
}

static bool in_transaction(const struct store *store)
{
	return !sqlite3_get_autocommit(store->db);
}

static bool commit_is_due(const struct store *store)
{
	return !store->output->kept || monotonic_ns() - store->saved_at_ns >= COMMIT_GAP_NS ||
	       store->elapsed_ns - store->saved_elapsed_ns >= COMMIT_GAP_NS;
}

int store_commit_if_due(struct store *store)
{
	if (in_transaction(store) && commit_is_due(store) && commit(store))
		return -EIO;
	if (in_transaction(store) || monotonic_ns() - store->checkpointed_at_ns < CHECKPOINT_GAP_NS)
		return 0;
	return checkpoint(store);
}

static int add_some(struct store *store, const struct perfcntr_block *block, size_t first,
		    size_t end)
{
	int code = in_transaction(store) ? SQLITE_OK : database_run(store->db, "BEGIN IMMEDIATE");

	for (size_t i = first; i < end && !code; i++) {
		code = insert_sample(store, block, i);
		if (!code && block->flags[i] & PERFCNTR_CONTINUED && !store->merges_rows) {
			store->merges_rows = true;
			code = database_run(store->db, "UPDATE recording SET merges_rows = 1");
		}
	}
	return check(store, code);
}

/* A backlog is committed in pieces, so that a disk that fills up does not cost all of it. */
int store_add(struct store *store, const struct perfcntr_block *block)
{
	for (size_t i = 0; i < block->num_samples; i += PIECE_SAMPLES)
		if (add_some(store, block, i, min(i + PIECE_SAMPLES, block->num_samples)) ||
		    store_commit_if_due(store))
			return -EIO;
	return 0;
}

/* The file must hold every sample before it says that it does. */
int store_end(struct store *store, bool complete)
{
	if ((in_transaction(store) && commit(store)) || checkpoint(store))
		return -EIO;
	if (!complete)
		return 0;
	return check(store, database_run(store->db, "UPDATE recording SET complete = 1"));
}

/* Even after a failure, what was committed is left as one plain file if that can be done. */
static int finish(struct store *store)
{
	const char *name = store->output->name;
	int code;

	if (in_transaction(store))
		database_run(store->db, "ROLLBACK");
	code = wal_finish(store->db);
	if (wal_has_moved(store->db))
		return perfcntr_fail(
			EIO, "%s was moved, replaced or deleted while it was being recorded", name);
	if (code && code != SQLITE_BUSY)
		return perfcntr_fail(EIO, STILL_IN_LOG, name, database_error(store->db, code),
				     name);
	if (code)
		perfcntr_note(STILL_IN_LOG, name, "another program is reading", name);
	return 0;
}

int store_close(struct store *store)
{
	int err;

	if (!store->output)
		return 0;
	err = store->output->kept && store->db ? finish(store) : 0;
	close_database(store);
	if (!store->output->kept)
		wal_discard(output_location(store->output));
	free(store->digits);
	store->output = NULL;
	return err;
}
