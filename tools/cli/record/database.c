// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdarg.h>

#include "record.h"

#define BUSY_TIMEOUT_MS 10000

int database_open(const char *path, int flags, const char *vfs, sqlite3 **db)
{
	/* SQLite gives names such as ":memory:" and "file:x" a meaning of its own. */
	char *plain = xasprintf("%s%s", *path == '/' ? "" : "./", path);
	int code = sqlite3_open_v2(plain, db, flags | SQLITE_OPEN_NOMUTEX, vfs);

	free(plain);
	if (code)
		return code;
	/* A file from elsewhere is data: none of its SQL runs, and a missing column is an error. */
	sqlite3_db_config(*db, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
	sqlite3_db_config(*db, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
	sqlite3_db_config(*db, SQLITE_DBCONFIG_DQS_DML, 0, NULL);
	return sqlite3_busy_timeout(*db, BUSY_TIMEOUT_MS);
}

int database_run(sqlite3 *db, const char *format, ...)
{
	va_list args;
	char *sql;
	int code;

	va_start(args, format);
	sql = sqlite3_vmprintf(format, args);
	va_end(args);
	code = sql ? sqlite3_exec(db, sql, NULL, NULL, NULL) : SQLITE_NOMEM;
	sqlite3_free(sql);
	return code;
}

int database_prepare(sqlite3_str *sql, sqlite3 *db, sqlite3_stmt **statement)
{
	char *text = sqlite3_str_finish(sql);
	int code = text ? sqlite3_prepare_v2(db, text, -1, statement, NULL) : SQLITE_NOMEM;

	sqlite3_free(text);
	return code;
}

const char *database_error(sqlite3 *db, int code)
{
	if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && sqlite3_system_errno(db))
		return strerror(sqlite3_system_errno(db));
	return sqlite3_errcode(db) == code ? sqlite3_errmsg(db) : sqlite3_errstr(code);
}
