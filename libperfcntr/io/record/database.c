// SPDX-License-Identifier: MIT
#include <stdarg.h>

#include "record.h"

int database_open(const char *path, const char *parameters, sqlite3 **db)
{
	struct buffer uri = { 0 };
	const char *name;
	int code;

	/* Escaped and with a folder, no name means anything to SQLite, not even ":memory:". */
	put_text(&uri, *path == '/' ? "file:" : "file:./");
	for (; *path; path++)
		put_format(&uri, "%%%02x", (unsigned char)*path);
	put_format(&uri, "?%s", parameters);
	name = buffer_string(&uri, &uri);
	*db = NULL;
	code = uri.failed ?
		       SQLITE_NOMEM :
		       sqlite3_open_v2(
			       name, db,
			       SQLITE_OPEN_READWRITE | SQLITE_OPEN_URI | SQLITE_OPEN_NOMUTEX, NULL);
	free(uri.at);
	if (code)
		return code;
	/* A file from elsewhere is data: its views do not run, and a missing column is an error. */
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

int database_integer(sqlite3 *db, const char *sql, int64_t *value)
{
	sqlite3_stmt *query;
	int code = sqlite3_prepare_v2(db, sql, -1, &query, NULL);

	if (code)
		return code;
	*value = sqlite3_step(query) == SQLITE_ROW ? sqlite3_column_int64(query, 0) : 0;
	return sqlite3_finalize(query);
}

const char *database_error(sqlite3 *db, int code)
{
	if ((code == SQLITE_IOERR || code == SQLITE_CANTOPEN) && sqlite3_system_errno(db))
		return strerror(sqlite3_system_errno(db));
	return sqlite3_errcode(db) == code ? sqlite3_errmsg(db) : sqlite3_errstr(code);
}
