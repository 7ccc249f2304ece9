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

static void put_cell(FILE *text, sqlite3_stmt *query, int i)
{
	int type = sqlite3_column_type(query, i);
	const char *cell;

	/* SQLite's own text has only 15 digits. */
	if (type == SQLITE_FLOAT) {
		char number[NUMBER_MAX];

		fwrite(number, 1, format_number(number, sqlite3_column_double(query, i)) - number,
		       text);
		return;
	}
	cell = (const char *)sqlite3_column_text(query, i);
	if (cell && strpbrk(cell, ",\"\r\n"))
		csv_fwrite(text, cell, strlen(cell));
	else if (cell)
		fputs(cell, text);
}

/* Returns SQLITE_DONE, SQLITE_EMPTY if there are no rows, or an error. */
static int put_table(const struct database *database, sqlite3_stmt *query, FILE *text)
{
	int width = sqlite3_column_count(query), code;
	uint64_t num_rows = 0;

	for (int i = 0; i < width; i++)
		fprintf(text, "%s%c", sqlite3_column_name(query, i), i + 1 < width ? ',' : '\n');
	while ((code = sqlite3_step(query)) == SQLITE_ROW) {
		for (int i = 0; i < width; i++) {
			put_cell(text, query, i);
			putc(i + 1 < width ? ',' : '\n', text);
		}
		if (++num_rows % 64 == 0 && ftello(text) / MAX_GROWTH > database->size)
			return SQLITE_INTERRUPT;
	}
	return code == SQLITE_DONE && !num_rows ? SQLITE_EMPTY : code;
}

/* Returns as put_table() does, or -1 with a message. */
static int export(const struct database *database, const char *sql, struct input **input)
{
	FILE *text = scratch_open();
	sqlite3_stmt *query = NULL;
	int code;

	if (!text)
		return -1;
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
