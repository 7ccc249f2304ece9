/* SPDX-License-Identifier: MIT */
/* Recordings. docs/recordings.md describes the format. Errors here are SQLite's result codes. */
#ifndef CLI_RECORD_H
#define CLI_RECORD_H

#include <sqlite3.h>

#include "write/write.h"

#define RECORDING_APPLICATION_ID 0x50434e54 /* "PCNT" */
#define RECORDING_VERSION 1

/* The columns of the table samples, before those of the counters. */
#define SAMPLE_FIELDS "id, row, scope, pass, time_ns, duration_ns, lost, drained, status"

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
	NUM_FIELDS,
};

/* database.c */
int database_open(const char *path, int flags, const char *vfs, sqlite3 **db);
int database_run(sqlite3 *db, const char *format, ...); /* as for sqlite3_mprintf() */
int database_prepare(sqlite3_str *sql, sqlite3 *db, sqlite3_stmt **statement); /* frees @sql */
const char *database_error(sqlite3 *db, int code);

/* ordered.c: the name of a VFS that keeps a growing database sound without a journal. */
const char *ordered_vfs(void);

/* schema.c: everything but the samples. */
int schema_write(sqlite3 *db, const struct source *source, const struct perfcntr_catalog *catalog,
		 const struct strings *outputs);
int schema_read_source(sqlite3 *db, struct source *source, bool *complete);
void schema_free_source(struct source *source);
int schema_read_definitions(sqlite3 *db, struct perfcntr_catalog *catalog);

#endif
