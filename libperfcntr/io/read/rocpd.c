// SPDX-License-Identifier: MIT
#include <csv.h>
#include <sys/stat.h>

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
	"[end] AS End_Timestamp FROM counters_collection ORDER BY pid, guid, dispatch_id"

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
	database->checks_left = info.st_size / BYTES_PER_CHECK;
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

/* Returns SQLITE_DONE, SQLITE_EMPTY if there are no rows, or an error. */
static int put_table(const struct database *database, sqlite3_stmt *query, FILE *text)
{
	int width = sqlite3_column_count(query), code;
	struct buffer line = { 0 };
	off_t size = 0;

	for (int i = 0; i < width; i++)
		fprintf(text, "%s%c", sqlite3_column_name(query, i), i + 1 < width ? ',' : '\n');
	while ((code = sqlite3_step(query)) == SQLITE_ROW) {
		line.count = 0;
		for (int i = 0; i < width; i++) {
			put_cell(&line, sqlite3_column_value(query, i));
			put_char(&line, i + 1 < width ? ',' : '\n');
		}
		size += (off_t)line.count;
		if (line.failed || size / MAX_GROWTH > database->size) {
			code = line.failed ? SQLITE_NOMEM : SQLITE_INTERRUPT;
			break;
		}
		fwrite(line.at, 1, line.count, text);
	}
	free(line.at);
	return code == SQLITE_DONE && !size ? SQLITE_EMPTY : code;
}

/* Returns as put_table() does, or -1 with a message. */
static int export(const struct database *database, const char *sql, struct input **input)
{
	FILE *text = scratch_open();
	char *buffer = malloc(INPUT_CHUNK);
	sqlite3_stmt *query = NULL;
	int code;

	if (!text) {
		free(buffer);
		return -1;
	}
	setvbuf(text, buffer, _IOFBF, INPUT_CHUNK);
	code = sqlite3_prepare_v2(database->db, sql, -1, &query, NULL);
	if (!code)
		code = put_table(database, query, text);
	if (code == SQLITE_DONE) {
		*input = input_open_export(text, database->path);
		code = *input ? code : -1;
	}
	sqlite3_finalize(query);
	fclose(text);
	free(buffer);
	return code;
}

int rocpd_export_counters(const char *path, struct input **input)
{
	struct database database = { .path = path };
	int code = open_database(&database) ? export(&database, COUNTERS, input) : 0;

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
