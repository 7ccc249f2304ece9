// SPDX-License-Identifier: MIT
/* A recording as a source. */
#include <inttypes.h>
#include <math.h>

#include "record.h"

struct playback {
	struct source source;
	sqlite3 *db;
	sqlite3_stmt *query;
	size_t *columns, num_wanted;
	int64_t position, last_id;
	bool ended; /* one more step would start the query again */
	struct buffer scopes;
};

static struct playback *to_playback(const struct source *source)
{
	return container_of(source, struct playback, source);
}

static int read_failed(const struct playback *playback, int code)
{
	return fail("cannot read %s: %s", playback->source.name,
		    database_error(playback->db, code));
}

static int playback_define(struct source *source, struct perfcntr_catalog *catalog)
{
	struct playback *playback = to_playback(source);
	int code = schema_read_definitions(playback->db, catalog);

	return code ? read_failed(playback, code) : 0;
}

static int playback_start(struct source *source, const size_t *columns, size_t count)
{
	struct playback *playback = to_playback(source);
	sqlite3_str *sql = sqlite3_str_new(playback->db);
	int code;

	playback->columns = xcalloc(count, sizeof(*columns));
	playback->num_wanted = count;
	sqlite3_str_appendall(sql, "SELECT " SAMPLE_FIELDS);
	for (size_t i = 0; i < count; i++) {
		playback->columns[i] = columns[i];
		sqlite3_str_appendf(sql, ", \"%w\"", source->columns[columns[i]]);
	}
	sqlite3_str_appendall(sql, " FROM samples ORDER BY id");
	code = database_prepare(sql, playback->db, &playback->query);
	return code ? read_failed(playback, code) : 0;
}

static bool take_counts(struct playback *playback, struct perfcntr_block *block, size_t i)
{
	const unsigned char *digits = sqlite3_column_text(playback->query, FIELD_STATUS);
	size_t num_digits = sqlite3_column_bytes(playback->query, FIELD_STATUS);

	if (digits && num_digits != playback->source.num_columns)
		return false;
	/* A column's sqlite3_value is unsafe only between threads, and saves a call for each cell. */
	for (size_t c = 0, at = i; c < playback->num_wanted; c++, at += block->capacity) {
		sqlite3_value *cell = sqlite3_column_value(playback->query, NUM_FIELDS + (int)c);
		unsigned int status = digits ? digits[playback->columns[c]] - '0' : PERFCNTR_OK;
		int type = sqlite3_value_type(cell);
		double value = sqlite3_value_double(cell);

		if (status > PERFCNTR_MISSING_INPUT || type == SQLITE_TEXT || type == SQLITE_BLOB ||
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

static bool take_sample(struct playback *playback, struct batch *batch, size_t i)
{
	struct perfcntr_block *block = batch->block;
	sqlite3_stmt *query = playback->query;
	const unsigned char *scope = sqlite3_column_text(query, FIELD_SCOPE);

	put_text(&playback->scopes, scope ? (const char *)scope : "");
	put_char(&playback->scopes, '\0');
	block->pass[i] = sqlite3_column_int(query, FIELD_PASS);
	if (batch->drained)
		batch->drained[i] = sqlite3_column_int(query, FIELD_DRAINED);
	return take_field(query, FIELD_ROW, &block->row[i]) &&
	       take_field(query, FIELD_TIME, &block->time_ns[i]) &&
	       take_field(query, FIELD_DURATION, &block->duration_ns[i]) &&
	       take_field(query, FIELD_LOST, &block->lost[i]) && take_counts(playback, block, i);
}

static int playback_read(struct source *source, struct batch *batch)
{
	struct playback *playback = to_playback(source);
	sqlite3_stmt *query = playback->query;
	const char *scope;
	size_t count = 0;
	int code;

	playback->scopes.length = 0;
	while (count < batch->block->capacity && !playback->ended) {
		int64_t id;

		playback->ended = sqlite3_step(query) != SQLITE_ROW;
		id = playback->ended ? 0 : sqlite3_column_int64(query, FIELD_ID);
		/* Recorders that kept no log could, when killed, leave a page linked twice. */
		if (id <= playback->position)
			continue;
		playback->position = id;
		if (!take_sample(playback, batch, count++)) {
			note("%s: sample %" PRId64 " is damaged", source->name, id);
			return -1;
		}
	}
	code = playback->ended ? sqlite3_reset(query) : SQLITE_OK;
	if (code)
		return -read_failed(playback, code);
	scope = playback->scopes.data;
	for (size_t i = 0; i < count; i++, scope += strlen(scope) + 1)
		batch->scopes[i] = scope;
	batch->block->num_samples = count;
	return (int)count;
}

static double playback_progress(const struct source *source)
{
	const struct playback *playback = to_playback(source);

	return playback->last_id ? (double)playback->position / (double)playback->last_id : 1;
}

static int playback_close(struct source *source)
{
	struct playback *playback = to_playback(source);

	sqlite3_finalize(playback->query);
	sqlite3_close(playback->db);
	schema_free_source(source);
	free(playback->columns);
	free(playback->scopes.data);
	free(playback);
	return 0;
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
	if (application != RECORDING_APPLICATION_ID || version < 1)
		return fail("%s is an SQLite database, but not a perfcntr recording", name);
	if (version > RECORDING_VERSION)
		return fail("%s has format version %" PRId64 ", which is newer than version %d "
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
	bool complete, log_missing;
	int code = wal_open_snapshot(path, &playback->db, &log_missing);

	if (log_missing && (code ? code == SQLITE_CORRUPT : is_torn(playback->db)))
		return fail("%s is not whole without %s-wal, which lay beside it when it was "
			    "recorded; copy both files",
			    path, path);
	if (code)
		return read_failed(playback, code);
	if (check_format(playback))
		return EXIT_FAILURE;
	code = schema_read_source(playback->db, &playback->source, &complete);
	if (!code)
		code = database_integer(playback->db, "SELECT max(id) FROM samples",
					&playback->last_id);
	if (code)
		return read_failed(playback, code);
	if (!complete && log_missing)
		note("%s was cut short, and %s-wal may have held more; reading what it holds", path,
		     path);
	else if (!complete)
		note("%s was cut short, or is still being recorded; reading what it holds", path);
	return 0;
}

int recording_open(const char *path, struct source **source)
{
	static const struct source_ops ops = {
		.define = playback_define,
		.start = playback_start,
		.read = playback_read,
		.progress = playback_progress,
		.close = playback_close,
	};
	struct playback *playback = xcalloc(1, sizeof(*playback));

	playback->source = (struct source){
		.ops = &ops,
		.name = path,
		.timed = true,
		.from_device = true,
	};
	if (load(playback)) {
		playback_close(&playback->source);
		return EXIT_FAILURE;
	}
	*source = &playback->source;
	return 0;
}
