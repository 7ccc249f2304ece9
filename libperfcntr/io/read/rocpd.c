// SPDX-License-Identifier: MIT
#include <csv.h>
#include <sys/stat.h>

#include "name_cache.h"
#include "record/record.h"
#include "rocpd.h"

/* The view is the file's own SQL, and might never end. These bound it by the file's size. */
#define STEPS_PER_CHECK 1000
#define BYTES_PER_CHECK 4
#define MAX_GROWTH 1000

#define IS_ROCPD \
	"SELECT count(*) FROM sqlite_master WHERE name IN ('counters_collection', 'rocpd_metadata')"

/* The view has added up each counter's instances, as rocprofv3 does for its CSV. */
#define COUNTERS                                                                                  \
	"SELECT dispatch_id, guid, pid AS Process_Id, tid AS Thread_Id, queue_id, kernel_id, "    \
	"'Agent ' || coalesce(agent_log_index, agent_abs_index) AS Agent_Id, kernel_name, "       \
	"grid_size, workgroup_size, lds_block_size, scratch_size, vgpr_count, accum_vgpr_count, " \
	"sgpr_count, counter_name, value AS Counter_Value, start AS Start_Timestamp, "            \
	"[end] AS End_Timestamp FROM counters_collection"
#define IN_ORDER " ORDER BY pid, guid, dispatch_id"

enum {
	COLUMN_DISPATCH,
	COLUMN_GUID,
	COLUMN_PID
};

#define PROPERTY(name) ", json_extract(extdata, '$." name "') AS " name
/* clang-format off */
#define AGENTS \
	"SELECT logical_index AS Logical_Node_Id, absolute_index AS Node_Id, name" \
	PROPERTY("cu_count") PROPERTY("simd_count") PROPERTY("simd_per_cu") PROPERTY("num_xcc") \
	PROPERTY("num_shader_banks") PROPERTY("wave_front_size") PROPERTY("array_count") \
	PROPERTY("simd_arrays_per_engine") PROPERTY("cu_per_simd_array") \
	PROPERTY("max_waves_per_simd") PROPERTY("max_waves_per_cu") PROPERTY("lds_size_in_kb") \
	PROPERTY("max_engine_clk_fcompute") \
	" FROM rocpd_info_agent WHERE type = 'GPU'"
/* clang-format on */

struct database {
	const char *path;
	sqlite3 *db;
	off_t size, checks_left;

	/* While the counters are read unsorted: the last row's. */
	bool checks_order;
	uint64_t process;
	int64_t dispatch;
};

static int is_out_of_steps(void *data)
{
	struct database *database = data;

	return database->checks_left-- < 0;
}

static bool open_database(struct database *database)
{
	struct stat info;
	bool log_missing;
	int64_t found = 0;

	if (stat(database->path, &info) ||
	    wal_open_snapshot(database->path, &database->db, &log_missing) ||
	    database_integer(database->db, IS_ROCPD, &found) || !found)
		return false;
	database->size = info.st_size;
	sqlite3_db_config(database->db, SQLITE_DBCONFIG_ENABLE_VIEW, 1, NULL);
	sqlite3_progress_handler(database->db, STEPS_PER_CHECK, is_out_of_steps, database);
	return true;
}

static void put_text_cell(struct buffer *line, const char *text, size_t length)
{
	size_t room = 2 * length + 2;
	char *next;

	if (strcspn(text, ",\"\r\n") == length) {
		put_bytes(line, text, length);
		return;
	}
	next = buffer_reserve(line, room);
	if (next)
		buffer_advance(line, next + csv_write(next, room, text, length));
}

static void put_cell(struct buffer *line, sqlite3_value *cell)
{
	int type = sqlite3_value_type(cell);
	const char *text;

	/* SQLite's own text is slow to make, and has only 15 digits of a float. */
	if (type == SQLITE_FLOAT) {
		put_number(line, sqlite3_value_double(cell), "");
	} else if (type == SQLITE_INTEGER && sqlite3_value_int64(cell) >= 0) {
		put_integer(line, sqlite3_value_int64(cell));
	} else {
		text = (const char *)sqlite3_value_text(cell);
		if (text)
			put_text_cell(line, text, strlen(text));
	}
}

static void put_row(struct buffer *lines, sqlite3_stmt *query)
{
	int width = sqlite3_column_count(query);

	for (int i = 0; i < width; i++) {
		put_cell(lines, sqlite3_column_value(query, i));
		put_char(lines, i + 1 < width ? ',' : '\n');
	}
}

/* Returns how many bytes there were. A failure shows when the file is opened for reading. */
static off_t flush(struct buffer *lines, FILE *text)
{
	size_t count = lines->count;

	if (count)
		fwrite(lines->at, 1, count, text);
	lines->count = 0;
	return (off_t)count;
}

/* Whether the rows so far are of one process, and their dispatches never go back. */
static bool is_in_order(struct database *database, sqlite3_stmt *query, bool first)
{
	const char *guid = (const char *)sqlite3_column_text(query, COLUMN_GUID);
	uint64_t process =
		hash_mix(guid ? hash_name(guid) : 0, sqlite3_column_int64(query, COLUMN_PID));
	int64_t dispatch = sqlite3_column_int64(query, COLUMN_DISPATCH);
	bool follows = process == database->process && dispatch >= database->dispatch;

	database->process = process;
	database->dispatch = dispatch;
	return first || follows;
}

/* Returns SQLITE_DONE, SQLITE_EMPTY for no rows, SQLITE_ABORT if out of order, or an error. */
static int put_table(struct database *database, sqlite3_stmt *query, FILE *text)
{
	int width = sqlite3_column_count(query), code;
	struct buffer lines = { 0 };
	off_t size = 0;

	for (int i = 0; i < width; i++)
		fprintf(text, "%s%c", sqlite3_column_name(query, i), i + 1 < width ? ',' : '\n');
	for (bool first = true; (code = sqlite3_step(query)) == SQLITE_ROW; first = false) {
		put_row(&lines, query);
		if (database->checks_order && !is_in_order(database, query, first))
			code = SQLITE_ABORT;
		else if (lines.failed)
			code = SQLITE_NOMEM;
		else if (size / MAX_GROWTH > database->size)
			code = SQLITE_INTERRUPT;
		if (code != SQLITE_ROW)
			break;
		if (lines.count >= INPUT_CHUNK)
			size += flush(&lines, text);
	}
	size += flush(&lines, text);
	free(lines.at);
	return code == SQLITE_DONE && !size ? SQLITE_EMPTY : code;
}

/* Returns as put_table() does, or -1 with a message. */
static int export(struct database *database, const char *sql, struct input **input)
{
	FILE *text = scratch_open();
	sqlite3_stmt *query = NULL;
	int code;

	if (!text)
		return -1;
	database->checks_left = database->size / BYTES_PER_CHECK;
	code = sqlite3_prepare_v2(database->db, sql, -1, &query, NULL);
	if (!code)
		code = put_table(database, query, text);
	if (code == SQLITE_DONE) {
		*input = input_open_export(text, database->path);
		code = *input ? code : -1;
	}
	sqlite3_finalize(query);
	fclose(text);
	return code;
}

/* Sorting takes a third of the time, and the view of one process mostly needs none. */
static int export_counters(struct database *database, struct input **input)
{
	int code;

	database->checks_order = true;
	code = export(database, COUNTERS, input);
	database->checks_order = false;
	return code == SQLITE_ABORT ? export(database, COUNTERS IN_ORDER, input) : code;
}

int rocpd_export_counters(const char *path, struct input **input)
{
	struct database database = { .path = path };
	int code = open_database(&database) ? export_counters(&database, input) : 0;

	if (code == SQLITE_EMPTY)
		(void)perfcntr_fail(EINVAL,
				    "%s is a rocpd database with no counters; collect some with "
				    "rocprofv3 --pmc",
				    path);
	else if (code > 0 && code != SQLITE_DONE)
		(void)perfcntr_fail(
			EINVAL,
			"cannot read the view counters_collection of the rocpd database "
			"%s: %s; rocprofv3 --output-format csv writes what can be read",
			path,
			code == SQLITE_INTERRUPT ? "it is far larger than its file" :
						   database_error(database.db, code));
	sqlite3_close(database.db);
	return code == SQLITE_DONE ? 1 : -(code != 0);
}

int rocpd_export_agents(const char *path, struct input **input)
{
	struct database database = { .path = path };
	int code = open_database(&database) ? export(&database, AGENTS, input) : 0;

	sqlite3_close(database.db);
	return code < 0 ? -1 : code == SQLITE_DONE;
}
