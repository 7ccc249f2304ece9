/* SPDX-License-Identifier: MIT */
/* Recordings. docs/recordings.md describes the format. Errors here are SQLite's result codes. */
#ifndef RECORD_RECORD_H
#define RECORD_RECORD_H

#include <sqlite3.h>

#include "recording.h"
#include "write/writer.h"

#define RECORDING_APPLICATION_ID 0x50434e54 /* "PCNT" */
#define RECORDING_VERSION 2
#define BUSY_TIMEOUT_MS 10000
#define COMMIT_GAP_NS (NSEC_PER_SEC / 4)

/* The columns of the table samples, before those of the counters. */
#define SAMPLE_FIELDS "id, row, scope, pass, time_ns, duration_ns, lost, drained, status"
#define SCOPE_FIELDS "parent, pid" /* from version 2 */

enum sample_field {
	FIELD_ID,
	FIELD_ROW,
	FIELD_SCOPE,
	FIELD_PASS,
	FIELD_TIME,
	FIELD_DURATION,
	FIELD_LOST,
	FIELD_DRAINED,
	FIELD_STATUS,
	FIELD_PARENT,
	FIELD_PID,
	NUM_FIELDS,
};

/* database.c. Here and in wal.c, close @db even if opening it failed. */
int database_open(const char *path, const char *parameters, sqlite3 **db); /* those of a URI */
int database_run(sqlite3 *db, const char *format, ...); /* as for sqlite3_mprintf() */
int database_prepare(sqlite3_str *sql, sqlite3 *db, sqlite3_stmt **statement); /* frees @sql */
int database_integer(sqlite3 *db, const char *sql, int64_t *value); /* 0 if there is no row */
const char *database_error(sqlite3 *db, int code);

/* wal.c: the write-ahead log beside a recording that is not finished. */
int wal_begin(const char *path, sqlite3 **db);
int wal_checkpoint(sqlite3 *db); /* empties it into the file; SQLITE_BUSY if a query needs it */
int wal_finish(sqlite3 *db); /* the same, and removes it unless another program has it open */
bool wal_has_moved(sqlite3 *db); /* whether the file has left its name, and so its log */
void wal_settle(const char *path); /* empties an earlier recording's log into it, if it can */
void wal_discard(const char *path); /* removes what belongs to an earlier file of that name */

/* Opens a file to be read as it is now, wherever it lies and whatever a recorder adds later. */
int wal_open_snapshot(const char *path, sqlite3 **db, bool *log_missing);

/* store.c: adds samples to a new recording. Unlike the rest, these return an errno value. */
struct store {
	struct perfcntr_output *output; /* closed last, since that drops SQLite's locks */
	off_t reserved;
	sqlite3 *db;
	sqlite3_stmt *insert;
	size_t num_columns;
	char *digits; /* one sample's statuses */
	uint64_t samples, lost, elapsed_ns;
	uint64_t saved_samples, saved_elapsed_ns, saved_at_ns, checkpointed_at_ns;
	bool merges_rows;
};

int store_create(struct store *store, const struct perfcntr_query *query,
		 const struct strings *columns, struct perfcntr_output *output);
int store_add(struct store *store, const struct perfcntr_block *block);
int store_commit_if_due(struct store *store);
int store_end(struct store *store, bool complete);
int store_close(struct store *store); /* even after a failure, and once more */

/* playback.c */
bool is_recording(const struct perfcntr_source *source);

/* schema.c: everything but the samples. */
int schema_write(sqlite3 *db, const struct perfcntr_query *query, const struct strings *columns);

/* What only its reader needs to know of a recording. */
struct recording_facts {
	int64_t version;
	bool merges_rows;
};

int schema_read_source(sqlite3 *db, struct perfcntr_source *source, struct recording_facts *facts);
int schema_read_definitions(sqlite3 *db, const struct recording_facts *facts,
			    struct perfcntr_catalog *catalog);

#endif
