// SPDX-License-Identifier: MIT
/*
 * A recording grows through SQLite's write-ahead log, FILE-wal, so that a kill tears nothing and
 * no reader holds up a commit. The log is emptied into the file as it goes, because users copy
 * and replace files with no thought for it, and is removed at the end.
 */
#include <limits.h>
#include <unistd.h>

#include "record.h"

#define FINISH_TRIES 40
#define FINISH_PAUSE_MS 50

/* In the file's header. */
#define READ_VERSION_OFFSET 19
#define READ_VERSION_WAL 2

#define FIRST_READ "PRAGMA schema_version"

static int open_for_writing(const char *path, const char *locking, sqlite3 **db)
{
	int code = database_open(path, "mode=rw", db);

	/* With the journal off, the change to WAL is one write, with nothing to roll back. */
	return code ? code :
		      database_run(*db,
				   "PRAGMA locking_mode = %s; PRAGMA journal_mode = OFF;"
				   "PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL;"
				   "PRAGMA wal_autocheckpoint = 0;" FIRST_READ,
				   locking);
}

static void remove_beside(const char *path, const char *suffix)
{
	char name[PATH_MAX];

	if (snprintf(name, sizeof(name), "%s%s", path, suffix) < (int)sizeof(name))
		unlink(name);
}

void wal_discard(const char *path)
{
	remove_beside(path, "-wal");
	remove_beside(path, "-shm");
	remove_beside(path, "-journal");
}

int wal_begin(const char *path, sqlite3 **db)
{
	int code = open_for_writing(path, "NORMAL", db);

	if (!code || sqlite3_extended_errcode(*db) != SQLITE_IOERR_SHMMAP)
		return code;
	/* Without shared mappings, as in some VMs' folders, only one process can use a log. */
	sqlite3_close(*db);
	wal_discard(path);
	return open_for_writing(path, "EXCLUSIVE", db);
}

int wal_checkpoint(sqlite3 *db)
{
	int code;

	sqlite3_busy_timeout(db, 0);
	code = sqlite3_wal_checkpoint_v2(db, NULL, SQLITE_CHECKPOINT_TRUNCATE, NULL, NULL);
	sqlite3_busy_timeout(db, BUSY_TIMEOUT_MS);
	return code;
}

bool wal_has_moved(sqlite3 *db)
{
	int moved = 0;

	sqlite3_file_control(db, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
	return moved;
}

int wal_finish(sqlite3 *db)
{
	int code = SQLITE_BUSY;

	for (int i = 0; i < FINISH_TRIES; i++) {
		code = wal_checkpoint(db);
		/* The log is removed by name, which after a move may be another recording's. */
		if (code ? code != SQLITE_BUSY :
			   wal_has_moved(db) || !database_run(db, "PRAGMA journal_mode = OFF"))
			break;
		sqlite3_sleep(FINISH_PAUSE_MS);
	}
	return code;
}

/* Through SQLite's descriptor: closing one of our own would drop its locks. */
static bool expects_log(sqlite3 *db)
{
	unsigned char version = 0;
	sqlite3_file *file;

	sqlite3_file_control(db, "main", SQLITE_FCNTL_FILE_POINTER, &file);
	file->pMethods->xRead(file, &version, 1, READ_VERSION_OFFSET);
	return version == READ_VERSION_WAL;
}

void wal_settle(const char *path)
{
	sqlite3 *db;

	if (!database_open(path, "mode=rw", &db) && expects_log(db) &&
	    !database_run(db, FIRST_READ))
		wal_checkpoint(db);
	sqlite3_close(db);
}

static int reopen(const char *path, const char *parameters, const char *sql, sqlite3 **db)
{
	int code;

	sqlite3_close(*db);
	code = database_open(path, parameters, db);
	if (code)
		return code;
	sqlite3_db_config(*db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
	return database_run(*db, "%s; BEGIN;" FIRST_READ, sql);
}

int wal_open_snapshot(const char *path, sqlite3 **db, bool *log_missing)
{
	int code = database_open(path, "mode=ro", db);
	bool expected, found;

	*log_missing = false;
	if (code)
		return code;
	expected = expects_log(*db);
	found = !access(sqlite3_filename_wal(sqlite3_db_filename(*db, "main")), F_OK);
	*log_missing = expected && !found;
	/* SQLite would create a missing log, and apply one that an earlier file left behind. */
	if (expected != found)
		return reopen(path, "immutable=1", "", db);

	code = database_run(*db, "BEGIN;" FIRST_READ);
	if (!code || code == SQLITE_BUSY || !found)
		return code;
	/* FILE-shm cannot be opened or made, so no recorder uses it. Index the log in memory. */
	return reopen(path, "mode=ro&vfs=unix-none", "PRAGMA locking_mode = EXCLUSIVE", db);
}
