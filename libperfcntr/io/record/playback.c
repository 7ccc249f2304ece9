// SPDX-License-Identifier: MIT
/* A recording as a source. */
#include <inttypes.h>
#include <math.h>

#include "record.h"

struct playback {
	struct perfcntr_source source;
	sqlite3 *db;
	sqlite3_stmt *query;
	const size_t *columns;
	size_t num_wanted;
	int64_t position, last_id;
	bool ended; /* one more step would start the query again */
	struct recording_facts facts;
};

static struct playback *to_playback(const struct perfcntr_source *source)
{
	return container_of(source, struct playback, source);
}

static int read_failed(const struct playback *playback, int code)
{
	return perfcntr_fail(EINVAL, "cannot read %s: %s", playback->source.name,
			     database_error(playback->db, code));
}

static int playback_define(struct perfcntr_source *source)
{
	static const char *const side_files[] = { "-wal", "-shm" };
	struct playback *playback = to_playback(source);
	int code = schema_read_definitions(playback->db, &playback->facts, source->catalog);

	for (size_t i = 0; i < ARRAY_SIZE(side_files); i++) {
		const char *path =
			perfcntr_arena_printf(&source->arena, "%s%s", source->name, side_files[i]);

		if (!path || perfcntr_names_add(&source->catalog->files, path) < 0)
			return -ENOMEM;
	}
	return code ? read_failed(playback, code) : 0;
}

static int playback_start(struct perfcntr_source *source, const size_t *columns, size_t count)
{
	struct playback *playback = to_playback(source);
	sqlite3_str *sql = sqlite3_str_new(playback->db);
	int code;

	playback->columns = columns;
	playback->num_wanted = count;
	sqlite3_str_appendall(sql, "SELECT " SAMPLE_FIELDS ", ");
	sqlite3_str_appendall(sql, playback->facts.version == 1 ? "NULL, NULL" : SCOPE_FIELDS);
	for (size_t i = 0; i < count; i++)
		sqlite3_str_appendf(sql, ", \"%w\"", source_column(source, columns[i]));
	sqlite3_str_appendall(sql, " FROM samples ORDER BY id");
	code = database_prepare(sql, playback->db, &playback->query);
	return code ? read_failed(playback, code) : 0;
}

static bool take_counts(struct playback *playback, struct perfcntr_block *block, size_t i)
{
	const unsigned char *digits = sqlite3_column_text(playback->query, FIELD_STATUS);
	size_t num_digits = sqlite3_column_bytes(playback->query, FIELD_STATUS);

	if (digits && num_digits != playback->source.columns.list.count)
		return false;
	/* sqlite3_column_value() saves a call for each cell, and is safe within one thread. */
	for (size_t c = 0, at = i; c < playback->num_wanted; c++, at += block->capacity) {
		sqlite3_value *cell = sqlite3_column_value(playback->query, NUM_FIELDS + (int)c);
		unsigned int status = digits ? digits[playback->columns[c]] - '0' : PERFCNTR_OK;
		int type = sqlite3_value_type(cell);
		double value = sqlite3_value_double(cell);

		if (status >= NUM_STATUSES || type == SQLITE_TEXT || type == SQLITE_BLOB ||
		    !isfinite(value))
			return false;
		if (type == SQLITE_NULL && has_value(status))
			status = PERFCNTR_MISSING_INPUT;
		block->status[at] = status;
		block->values[at] = has_value(status) ? value : NAN;
	}
	return true;
}

static bool take_field(sqlite3_stmt *query, enum sample_field field, uint64_t *value)
{
	bool whole = sqlite3_column_type(query, field) == SQLITE_INTEGER;

	*value = sqlite3_column_int64(query, field);
	return whole && *value <= INT64_MAX;
}

static int take_scope(const struct playback *playback, struct perfcntr_block *block, size_t i)
{
	sqlite3_stmt *query = playback->query;
	const struct perfcntr_scope scope = {
		.kind = playback->source.shape.kind,
		.pid = sqlite3_column_int(query, FIELD_PID),
		.name = (const char *)sqlite3_column_text(query, FIELD_SCOPE),
		.parent = (const char *)sqlite3_column_text(query, FIELD_PARENT),
	};

	return perfcntr_block_set_scope(block, i, &scope);
}

static int take_sample(struct playback *playback, struct perfcntr_block *block, size_t i)
{
	sqlite3_stmt *query = playback->query;

	block->pass[i] = sqlite3_column_int(query, FIELD_PASS);
	block->flags[i] = (playback->facts.merges_rows ? PERFCNTR_CONTINUED : 0) |
			  (sqlite3_column_int(query, FIELD_DRAINED) ? PERFCNTR_DRAINED : 0);
	if (!take_field(query, FIELD_ROW, &block->row[i]) ||
	    !take_field(query, FIELD_TIME, &block->time_ns[i]) ||
	    !take_field(query, FIELD_DURATION, &block->duration_ns[i]) ||
	    !take_field(query, FIELD_LOST, &block->lost[i]) || !take_counts(playback, block, i))
		return perfcntr_fail(EINVAL, "%s: sample %" PRId64 " is damaged",
				     playback->source.name, playback->position);
	return take_scope(playback, block, i);
}

static int playback_read(struct perfcntr_source *source, struct perfcntr_block *block)
{
	struct playback *playback = to_playback(source);
	sqlite3_stmt *query = playback->query;
	size_t count = 0;
	int code;

	while (count < block->capacity && !playback->ended) {
		int64_t id;
		int err;

		playback->ended = sqlite3_step(query) != SQLITE_ROW;
		id = playback->ended ? 0 : sqlite3_column_int64(query, FIELD_ID);
		/* Recorders that kept no log could, when killed, leave a page linked twice. */
		if (id <= playback->position)
			continue;
		playback->position = id;
		err = take_sample(playback, block, count++);
		if (err)
			return err;
	}
	code = playback->ended ? sqlite3_reset(query) : SQLITE_OK;
	return code ? read_failed(playback, code) : (int)count;
}

/* For each sample after ?1: whether it is of the same row, its end, and its length. */
#define REST_OF_ROW                                                             \
	"SELECT next.row IS last.row AND next.scope IS last.scope, "            \
	"next.time_ns, next.duration_ns FROM samples AS last, samples AS next " \
	"WHERE last.id = ?1 AND next.id > ?1 ORDER BY next.id"

static int playback_rest_of_row(struct perfcntr_source *source, struct row_span *span)
{
	struct playback *playback = to_playback(source);
	sqlite3_stmt *query;
	int code = sqlite3_prepare_v2(playback->db, REST_OF_ROW, -1, &query, NULL);

	if (code)
		return read_failed(playback, code);
	sqlite3_bind_int64(query, 1, playback->position);
	while (sqlite3_step(query) == SQLITE_ROW && sqlite3_column_int(query, 0)) {
		span->end_ns = sqlite3_column_int64(query, 1);
		span->duration_ns += sqlite3_column_int64(query, 2);
	}
	code = sqlite3_finalize(query);
	return code ? read_failed(playback, code) : 0;
}

static double playback_progress(const struct perfcntr_source *source)
{
	const struct playback *playback = to_playback(source);

	return playback->last_id ? (double)playback->position / (double)playback->last_id : 1;
}

static void playback_close(struct perfcntr_source *source)
{
	struct playback *playback = to_playback(source);

	sqlite3_finalize(playback->query);
	sqlite3_close(playback->db);
}

static int check_format(struct playback *playback)
{
	const char *name = playback->source.name;
	int64_t application = 0, version = 0;
	int code = database_integer(playback->db, "PRAGMA application_id", &application);

	if (!code)
		code = database_integer(playback->db, "PRAGMA user_version", &version);
	if (code)
		return read_failed(playback, code);
	playback->facts.version = version;
	if (application != RECORDING_APPLICATION_ID || version < 1)
		return perfcntr_fail(
			EINVAL, "%s is an SQLite database, but not a perfcntr recording", name);
	if (version > RECORDING_VERSION)
		return perfcntr_fail(EINVAL,
				     "%s has format version %" PRId64
				     ", which is newer than version %d "
				     "that perfcntr %s reads; upgrade perfcntr",
				     name, version, RECORDING_VERSION, perfcntr_version());
	return 0;
}

/* A file that was parted from its log in the middle of a checkpoint is half old and half new. */
static bool is_torn(sqlite3 *db)
{
	int64_t sound;

	return database_integer(db, "SELECT quick_check = 'ok' FROM pragma_quick_check", &sound) ||
	       !sound;
}

static int load(struct playback *playback)
{
	const char *path = playback->source.name;
	bool log_missing;
	int code = wal_open_snapshot(path, &playback->db, &log_missing);

	if (log_missing && (code ? code == SQLITE_CORRUPT : is_torn(playback->db)))
		return perfcntr_fail(
			EINVAL,
			"%s is not whole without %s-wal, which lay beside it when it was "
			"recorded; copy both files",
			path, path);
	if (code)
		return read_failed(playback, code);
	if (check_format(playback))
		return -EINVAL;
	code = schema_read_source(playback->db, &playback->source, &playback->facts);
	if (!code)
		code = database_integer(playback->db, "SELECT max(id) FROM samples",
					&playback->last_id);
	if (code)
		return read_failed(playback, code);
	if (playback->source.shape.cut_short && log_missing)
		perfcntr_note(
			"%s was cut short, and %s-wal may have held more; reading what it holds",
			path, path);
	else if (playback->source.shape.cut_short)
		perfcntr_note("%s was cut short, or is still being recorded; reading what it holds",
			      path);
	return 0;
}

static const struct source_ops playback_ops = {
	.define = playback_define,
	.start = playback_start,
	.read = playback_read,
	.rest_of_row = playback_rest_of_row,
	.progress = playback_progress,
	.close = playback_close,
};

bool is_recording(const struct perfcntr_source *source)
{
	return source->ops == &playback_ops;
}

int recording_open(const char *path, struct perfcntr_source **source)
{
	struct playback *playback = perfcntr_alloc(1, sizeof(*playback));
	struct perfcntr_source *made;
	int err;

	if (!playback)
		return -ENOMEM;
	made = &playback->source;
	made->ops = &playback_ops;
	made->shape.timed = made->from_device = made->in_order = true;
	made->name = arena_string(&made->arena, path);
	err = made->name ? load(playback) : -ENOMEM;
	if (err)
		perfcntr_source_close(made);
	else
		*source = made;
	return err;
}
