// SPDX-License-Identifier: MIT
/* What a recording says about itself: written once, and read back as a source and a catalog. */
#include <math.h>

#include "record.h"

#define DEFINITION_FIELDS \
	"name, kind, formula, unit, category, description, better, unverified, value, file, line"

static const char *const kinds[] = {
	[PERFCNTR_METRIC_COUNTER] = "counter",
	[PERFCNTR_METRIC_DERIVED] = "derived",
	[PERFCNTR_METRIC_CONSTANT] = "constant",
};

static const char tables[] =
	"CREATE TABLE recording (release TEXT, created TEXT, device TEXT, chip TEXT,\n"
	"  simulated INTEGER, frames INTEGER, replayed INTEGER, merges_rows INTEGER,\n"
	"  num_passes INTEGER, complete INTEGER);"
	"CREATE TABLE counters (position INTEGER PRIMARY KEY, name TEXT, level INTEGER);"
	"CREATE TABLE outputs (position INTEGER PRIMARY KEY, name TEXT);"
	"CREATE TABLE statuses (code TEXT PRIMARY KEY, name TEXT);"
	"CREATE TABLE definitions (position INTEGER PRIMARY KEY, name TEXT, kind TEXT,\n"
	"  formula TEXT, unit TEXT, category TEXT, description TEXT, better TEXT,\n"
	"  unverified INTEGER, value REAL, file TEXT, line INTEGER);";

static int write_lists(sqlite3 *db, const struct source *source, const struct strings *outputs)
{
	int code = SQLITE_OK;

	for (size_t i = 0; i < source->num_columns && !code; i++)
		code = database_run(db, "INSERT INTO counters (name, level) VALUES (%Q, %d)",
				    source->columns[i],
				    source->traits && !is_summed(source->traits[i]));
	for (size_t i = 0; i < outputs->count && !code; i++)
		code = database_run(db, "INSERT INTO outputs (name) VALUES (%Q)",
				    outputs->items[i]);
	for (int i = 0; perfcntr_status_name(i) && !code; i++)
		code = database_run(db, "INSERT INTO statuses VALUES ('%c', %Q)", '0' + i,
				    perfcntr_status_name(i));
	return code;
}

static int write_definition(sqlite3_stmt *insert, const struct perfcntr_metric_info *info)
{
	const char *const texts[] = { info->name,
				      kinds[info->kind],
				      info->formula,
				      info->unit,
				      info->category,
				      info->description,
				      better_name(info->better) };
	int next = 1;

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		sqlite3_bind_text(insert, next++, texts[i], -1, SQLITE_STATIC);
	sqlite3_bind_int(insert, next++, info->unverified);
	sqlite3_bind_double(insert, next++,
			    info->kind == PERFCNTR_METRIC_CONSTANT ? info->value : NAN);
	sqlite3_bind_text(insert, next++, info->file, -1, SQLITE_STATIC);
	sqlite3_bind_int64(insert, next, info->line);
	sqlite3_step(insert);
	return sqlite3_reset(insert);
}

static bool is_column(const struct source *source, const char *name)
{
	for (size_t i = 0; i < source->num_columns; i++)
		if (!strcmp(source->columns[i], name))
			return true;
	return false;
}

static int write_definitions(sqlite3 *db, const struct source *source,
			     const struct perfcntr_catalog *catalog)
{
	sqlite3_stmt *insert;
	int code = sqlite3_prepare_v2(db,
				      "INSERT INTO definitions (" DEFINITION_FIELDS
				      ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
				      -1, &insert, NULL);

	for (size_t i = 0; i < perfcntr_catalog_count(catalog) && !code; i++) {
		struct perfcntr_metric_info info = { .size = sizeof(info) };

		perfcntr_catalog_describe(catalog, i, &info);
		if (info.kind != PERFCNTR_METRIC_COUNTER || is_column(source, info.name))
			code = write_definition(insert, &info);
	}
	sqlite3_finalize(insert);
	return code;
}

static int create_samples(sqlite3 *db, const struct source *source)
{
	sqlite3_str *sql = sqlite3_str_new(db);
	char *text;
	int code;

	sqlite3_str_appendall(sql, "CREATE TABLE samples (id INTEGER PRIMARY KEY, row INTEGER, "
				   "scope TEXT, pass INTEGER,\n  time_ns INTEGER, duration_ns "
				   "INTEGER, lost INTEGER, drained INTEGER, status TEXT");
	for (size_t i = 0; i < source->num_columns; i++)
		sqlite3_str_appendf(sql, ",\n  \"%w\" NUMERIC", source->columns[i]);
	sqlite3_str_appendall(
		sql, ");CREATE VIEW counts AS SELECT sample, row, scope, pass, time_ns, "
		     "duration_ns, counter, value,\n"
		     "  coalesce((SELECT name FROM statuses WHERE code = digit),\n"
		     "    CASE WHEN value IS NULL THEN 'missing_input' ELSE 'ok' END) AS status\n"
		     "FROM (SELECT id AS sample, row, scope, pass, time_ns, duration_ns,\n"
		     "  c.name AS counter, substr(s.status, c.position, 1) AS digit, "
		     "CASE c.position WHEN 0 THEN NULL");
	for (size_t i = 0; i < source->num_columns; i++)
		sqlite3_str_appendf(sql, "\n  WHEN %d THEN s.\"%w\"", (int)i + 1,
				    source->columns[i]);
	sqlite3_str_appendall(sql, "\n  END AS value FROM samples AS s, counters AS c)");
	text = sqlite3_str_finish(sql);
	code = text ? database_run(db, "%s", text) : SQLITE_NOMEM;
	sqlite3_free(text);
	return code;
}

int schema_write(sqlite3 *db, const struct source *source, const struct perfcntr_catalog *catalog,
		 const struct strings *outputs)
{
	int code = database_run(
		db,
		"PRAGMA application_id = %d; PRAGMA user_version = %d; %s"
		"INSERT INTO recording VALUES (%Q, strftime('%%Y-%%m-%%dT%%H:%%M:%%SZ'),"
		" %Q, %Q, %d, %d, %d, %d, %u, 0)",
		RECORDING_APPLICATION_ID, RECORDING_VERSION, tables, perfcntr_version(),
		source->name, source_chip_name(source), source->simulated, source->frames,
		source->replayed, source->merges_rows, source->num_passes ? source->num_passes : 1);

	if (!code)
		code = write_lists(db, source, outputs);
	if (!code)
		code = write_definitions(db, source, catalog);
	return code ? code : create_samples(db, source);
}

static const char *text_at(sqlite3_stmt *query, int column)
{
	const unsigned char *text = sqlite3_column_text(query, column);

	return text ? (const char *)text : "";
}

static int for_each_row(sqlite3 *db, const char *sql, void (*take)(sqlite3_stmt *, void *),
			void *context)
{
	sqlite3_stmt *query;
	int code = sqlite3_prepare_v2(db, sql, -1, &query, NULL);

	if (code)
		return code;
	while (sqlite3_step(query) == SQLITE_ROW)
		take(query, context);
	return sqlite3_finalize(query);
}

struct description {
	struct source *source;
	struct strings columns;
	struct buffer traits;
	bool found, complete;
};

static void take_recording(sqlite3_stmt *query, void *context)
{
	struct description *description = context;
	struct source *source = description->source;

	/* A chip from a later release is no obstacle: its definitions are in the file. */
	if (perfcntr_chip_find(text_at(query, 0), &source->chip))
		source->chip = NULL;
	source->simulated = sqlite3_column_int(query, 1);
	source->frames = sqlite3_column_int(query, 2);
	source->replayed = sqlite3_column_int(query, 3);
	source->merges_rows = sqlite3_column_int(query, 4);
	source->num_passes = sqlite3_column_int(query, 5);
	description->complete = sqlite3_column_int(query, 6);
	description->found = true;
}

static void take_counter(sqlite3_stmt *query, void *context)
{
	struct description *description = context;
	bool level = sqlite3_column_int(query, 1);
	struct column_traits traits = { .kind = level ? COLUMN_RATE : COLUMN_COUNT };

	strings_add(&description->columns, xstrdup(text_at(query, 0)));
	put_bytes(&description->traits, &traits, sizeof(traits));
}

static void take_output(sqlite3_stmt *query, void *outputs)
{
	strings_add(outputs, xstrdup(text_at(query, 0)));
}

int schema_read_source(sqlite3 *db, struct source *source, bool *complete)
{
	struct description description = { .source = source };
	int code =
		for_each_row(db,
			     "SELECT chip, simulated, frames, replayed, merges_rows, num_passes, "
			     "complete FROM recording",
			     take_recording, &description);

	if (!code)
		code = for_each_row(db, "SELECT name, level FROM counters ORDER BY position",
				    take_counter, &description);
	if (!code)
		code = for_each_row(db, "SELECT name FROM outputs ORDER BY position", take_output,
				    &source->outputs);
	source->columns = description.columns.items;
	source->num_columns = description.columns.count;
	source->traits = (struct column_traits *)description.traits.data;
	*complete = description.complete;
	if (!code && !(description.found && is_column(source, PERFCNTR_TIME)))
		return SQLITE_CORRUPT;
	return code;
}

static void free_texts(const char *const *texts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		free((void *)texts[i]);
	free((void *)texts);
}

void schema_free_source(struct source *source)
{
	free_texts(source->columns, source->num_columns);
	free_texts(source->outputs.items, source->outputs.count);
	free(source->traits);
}

static void take_definition(sqlite3_stmt *query, void *catalog)
{
	struct perfcntr_metric_info info = {
		.size = sizeof(info),
		.name = text_at(query, 0),
		.kind = PERFCNTR_METRIC_DERIVED,
		.formula = text_at(query, 2),
		.unit = text_at(query, 3),
		.category = text_at(query, 4),
		.description = text_at(query, 5),
		.unverified = sqlite3_column_int(query, 7),
		.value = sqlite3_column_double(query, 8),
		.file = text_at(query, 9),
		.line = sqlite3_column_int(query, 10),
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(text_at(query, 1), kinds[i]))
			info.kind = i;
	if (info.kind == PERFCNTR_METRIC_DERIVED && !*info.formula)
		info.absent = "it had no formula on the recorded device";
	for (int i = PERFCNTR_BETTER_HIGHER; i <= PERFCNTR_BETTER_LOWER; i++)
		if (!strcmp(text_at(query, 6), better_name(i)))
			info.better = i;
	/* As when it was recorded, a broken formula costs only its own metric. */
	if (perfcntr_catalog_define(catalog, &info))
		note("the recorded definition of %s is left out: %s", info.name,
		     perfcntr_last_error());
}

int schema_read_definitions(sqlite3 *db, struct perfcntr_catalog *catalog)
{
	return for_each_row(db, "SELECT " DEFINITION_FIELDS " FROM definitions ORDER BY position",
			    take_definition, catalog);
}
