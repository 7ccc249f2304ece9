// SPDX-License-Identifier: MIT
/* The file that a recording is made in. */
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "record.h"

/* Less than COMMIT_GAP_NS, so only a virtual clock or a slow disk skips a checkpoint. */
#define CHECKPOINT_GAP_NS (NSEC_PER_SEC / 5)

static int give_up(struct store *store, const char *cause)
{
	if (!store->kept)
		return fail("cannot write to %s: %s", store->name, cause);
	return fail("cannot write to %s: %s; it holds the first %" PRIu64 " samples", store->name,
		    cause, store->saved_samples);
}

/* Turns SQLite's result into an exit status. */
static int check(struct store *store, int code)
{
	return code ? give_up(store, database_error(store->db, code)) : 0;
}

static int prepare_insert(struct store *store)
{
	sqlite3_str *sql = sqlite3_str_new(store->db);

	sqlite3_str_appendall(sql, "INSERT INTO samples VALUES (?");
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

int store_create(struct store *store, const struct source *source,
		 const struct perfcntr_catalog *catalog, const struct strings *outputs,
		 const struct options *options)
{
	const char *path;
	size_t most;
	int code;

	*store = (struct store){ .name = options->output, .num_columns = source->num_columns };
	if (target_create(options, &store->target, &store->fd))
		return EXIT_FAILURE;
	store->digits = xcalloc(source->num_columns, 1);
	path = target_location(&store->target);
	wal_discard(path);
	if (check(store, wal_begin(path, &store->db)))
		return EXIT_FAILURE;
	most = sqlite3_limit(store->db, SQLITE_LIMIT_COLUMN, -1) - NUM_FIELDS;
	if (store->num_columns > most)
		return fail("a recording holds up to %zu counters, not %zu; select fewer groups",
			    most - 1, store->num_columns - 1);
	code = database_run(store->db, "BEGIN");
	if (!code)
		code = schema_write(store->db, source, catalog, outputs);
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

static int insert_sample(struct store *store, const struct batch *batch, size_t i)
{
	const struct perfcntr_block *block = batch->block;
	sqlite3_stmt *insert = store->insert;

	sqlite3_bind_int64(insert, 1 + FIELD_ROW, (int64_t)block->row[i]);
	sqlite3_bind_text(insert, 1 + FIELD_SCOPE, batch->scopes[i], -1, SQLITE_STATIC);
	sqlite3_bind_int64(insert, 1 + FIELD_PASS, block->pass[i]);
	sqlite3_bind_int64(insert, 1 + FIELD_TIME, (int64_t)block->time_ns[i]);
	sqlite3_bind_int64(insert, 1 + FIELD_DURATION, (int64_t)block->duration_ns[i]);
	sqlite3_bind_int64(insert, 1 + FIELD_LOST, (int64_t)block->lost[i]);
	if (batch->drained)
		sqlite3_bind_int(insert, 1 + FIELD_DRAINED, batch->drained[i]);
	bind_counts(store, block, i);
	store->samples++;
	store->lost += block->lost[i];
	store->elapsed_ns += block->duration_ns[i];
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
		return EXIT_FAILURE;
	if (pages * page_size > store->reserved)
		err = posix_fallocate(store->fd, store->reserved,
				      pages * page_size - store->reserved);
	store->reserved = pages * page_size;
	if (err == ENOSPC || err == EDQUOT || err == EFBIG)
		return give_up(store, strerror(err));
	return 0;
}

/* A log is found by its file's name, so neither the draft's nor the old file's may be left. */
static int replace_old_file(struct store *store)
{
	const char *path = store->target.path;

	if (check(store, wal_finish(store->db)))
		return EXIT_FAILURE;
	close_database(store);
	wal_discard(path);
	if (target_keep(&store->target))
		return EXIT_FAILURE;
	store->kept = true;
	return check(store, wal_begin(path, &store->db)) || check(store, prepare_insert(store));
}

static int commit(struct store *store)
{
	if (reserve_room(store) || check(store, database_run(store->db, "COMMIT")))
		return EXIT_FAILURE;
	store->saved_samples = store->samples;
	store->saved_elapsed_ns = store->elapsed_ns;
	store->saved_at_ns = monotonic_ns();
	if (store->target.draft)
		return replace_old_file(store);
	store->kept = true;
	return 0;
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
	return !store->kept || monotonic_ns() - store->saved_at_ns >= COMMIT_GAP_NS ||
	       store->elapsed_ns - store->saved_elapsed_ns >= COMMIT_GAP_NS;
}

int store_commit_if_due(struct store *store)
{
	if (in_transaction(store) && commit_is_due(store) && commit(store))
		return EXIT_FAILURE;
	if (in_transaction(store) || monotonic_ns() - store->checkpointed_at_ns < CHECKPOINT_GAP_NS)
		return 0;
	return checkpoint(store);
}

int store_add(struct store *store, const struct batch *batch)
{
	int code = in_transaction(store) ? SQLITE_OK : database_run(store->db, "BEGIN IMMEDIATE");

	for (size_t i = 0; i < batch->block->num_samples && !code; i++)
		code = insert_sample(store, batch, i);
	return check(store, code);
}

/* The file must hold every sample before it says that it does. */
int store_end(struct store *store, bool complete)
{
	return (in_transaction(store) && commit(store)) || checkpoint(store) ||
	       check(store,
		     database_run(store->db, "UPDATE recording SET complete = %d", complete));
}

/* Even after a failure, what was committed is left as one plain file if that can be done. */
static int finish(struct store *store)
{
	const char *name = store->name;
	int code;

	if (in_transaction(store))
		database_run(store->db, "ROLLBACK");
	code = wal_finish(store->db);
	if (wal_has_moved(store->db))
		return fail("%s was moved, replaced or deleted while it was being recorded", name);
	if (code)
		note("the last samples are still in %s-wal (%s); keep it with %s", name,
		     code == SQLITE_BUSY ? "another program is reading" :
					   database_error(store->db, code),
		     name);
	return code && code != SQLITE_BUSY ? EXIT_FAILURE : 0;
}

int store_close(struct store *store)
{
	int status = store->kept && store->db ? finish(store) : 0;

	if (!store->target.path)
		return 0;
	close_database(store);
	close(store->fd);
	if (!store->kept) {
		target_remove(&store->target);
		wal_discard(target_location(&store->target));
	}
	target_free(&store->target);
	free(store->digits);
	return status;
}
