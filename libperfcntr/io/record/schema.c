// SPDX-License-Identifier: MIT
/* What a recording says about itself: written once, and read back as a source and a catalog. */
#include <math.h>

#include "record.h"

#define DEFINITION_FIELDS \
	"name, kind, formula, unit, category, description, better, unverified, value, file, line"
#define LATER_DEFINITION_FIELDS "basis, absent" /* from version 2 */

static const char *const kinds[] = {
	[PERFCNTR_METRIC_COUNTER] = "counter",
	[PERFCNTR_METRIC_DERIVED] = "derived",
	[PERFCNTR_METRIC_CONSTANT] = "constant",
};

static const char tables[] =
	"CREATE TABLE recording (release TEXT, created TEXT, device TEXT, chip TEXT,\n"
	"  simulated INTEGER, frames INTEGER, replayed INTEGER, merges_rows INTEGER,\n"
	"  num_passes INTEGER, complete INTEGER, kind TEXT, own_work INTEGER);"
	"CREATE TABLE counters (position INTEGER PRIMARY KEY, name TEXT, level INTEGER);"
	"CREATE TABLE outputs (position INTEGER PRIMARY KEY, name TEXT);"
	"CREATE TABLE statuses (code TEXT PRIMARY KEY, name TEXT);"
	"CREATE TABLE definitions (position INTEGER PRIMARY KEY, name TEXT, kind TEXT,\n"
	"  formula TEXT, unit TEXT, category TEXT, description TEXT, better TEXT,\n"
	"  unverified INTEGER, value REAL, file TEXT, line INTEGER, basis TEXT, absent TEXT);";

static int write_lists(sqlite3 *db, const struct perfcntr_query *query,
		       const struct strings *columns)
{
	const struct perfcntr_source *source = query->source;
	int code = SQLITE_OK;

	for (size_t i = 0; i < columns->count && !code; i++) {
		int column = perfcntr_names_find(&source->columns, columns->at[i]);

		code = database_run(
			db, "INSERT INTO counters (name, level) VALUES (%Q, %d)", columns->at[i],
			column >= 0 && !is_summed(source->declarations.at[column].quantity));
	}
	for (size_t i = 0; i < query->outputs.count && !code; i++)
		if (query->outputs.at[i].need != NEED_IMPLIED)
			code = database_run(db, "INSERT INTO outputs (name) VALUES (%Q)",
					    query->outputs.at[i].info.name);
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
	sqlite3_bind_int64(insert, next++, info->line);
	sqlite3_bind_text(insert, next++, info->basis, -1, SQLITE_STATIC);
	sqlite3_bind_text(insert, next, info->absent, -1, SQLITE_STATIC);
	sqlite3_step(insert);
	return sqlite3_reset(insert);
}

static bool is_column(const struct strings *columns, const char *name)
{
	for (size_t i = 0; i < columns->count; i++)
		if (!strcmp(columns->at[i], name))
			return true;
	return false;
}

static int write_definitions(sqlite3 *db, const struct strings *columns,
			     const struct perfcntr_catalog *catalog)
{
	sqlite3_stmt *insert;
	int code = sqlite3_prepare_v2(db,
				      "INSERT INTO definitions (" DEFINITION_FIELDS
				      ", " LATER_DEFINITION_FIELDS
				      ") VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
				      -1, &insert, NULL);

	for (size_t i = 0; i < perfcntr_catalog_count(catalog) && !code; i++) {
		struct perfcntr_metric_info info = { .size = sizeof(info) };

		perfcntr_catalog_describe(catalog, i, &info);
		if (info.kind != PERFCNTR_METRIC_COUNTER || is_column(columns, info.name))
			code = write_definition(insert, &info);
	}
	sqlite3_finalize(insert);
	return code;
}

static int create_samples(sqlite3 *db, const struct strings *columns)
{
	sqlite3_str *sql = sqlite3_str_new(db);
	char *text;
	int code;

	sqlite3_str_appendall(
		sql,
		"CREATE TABLE samples (id INTEGER PRIMARY KEY, row INTEGER, "
		"scope TEXT, pass INTEGER,\n  time_ns INTEGER, duration_ns "
		"INTEGER, lost INTEGER, drained INTEGER, status TEXT,\n  parent TEXT, pid INTEGER");
	for (size_t i = 0; i < columns->count; i++)
		sqlite3_str_appendf(sql, ",\n  \"%w\" NUMERIC", columns->at[i]);
	sqlite3_str_appendall(
		sql, ");CREATE VIEW counts AS SELECT sample, row, scope, pass, time_ns, "
		     "duration_ns, counter, value,\n"
		     "  coalesce((SELECT name FROM statuses WHERE code = digit),\n"
		     "    CASE WHEN value IS NULL THEN 'missing_input' ELSE 'ok' END) AS status\n"
		     "FROM (SELECT id AS sample, row, scope, pass, time_ns, duration_ns,\n"
		     "  c.name AS counter, substr(s.status, c.position, 1) AS digit, "
		     "CASE c.position WHEN 0 THEN NULL");
	for (size_t i = 0; i < columns->count; i++)
		sqlite3_str_appendf(sql, "\n  WHEN %d THEN s.\"%w\"", (int)i + 1, columns->at[i]);
	sqlite3_str_appendall(sql, "\n  END AS value FROM samples AS s, counters AS c)");
	text = sqlite3_str_finish(sql);
	code = text ? database_run(db, "%s", text) : SQLITE_NOMEM;
	sqlite3_free(text);
	return code;
}

int schema_write(sqlite3 *db, const struct perfcntr_query *query, const struct strings *columns)
{
	const struct perfcntr_source *source = query->source;
	const struct run_shape *shape = &query->shape;
	int code = database_run(
		db,
		"PRAGMA application_id = %d; PRAGMA user_version = %d; %s"
		"INSERT INTO recording VALUES (%Q, strftime('%%Y-%%m-%%dT%%H:%%M:%%SZ'),"
		" %Q, %Q, %d, %d, %d, 0, %u, 0, %Q, %d)",
		RECORDING_APPLICATION_ID, RECORDING_VERSION, tables, perfcntr_version(),
		source->name, source_chip_name(source), source->simulated,
		shape->kind == PERFCNTR_SCOPE_FRAME, shape->replayed, max(shape->num_passes, 1),
		perfcntr_scope_kind_name(shape->kind), shape->own_work);

	if (!code)
		code = write_lists(db, query, columns);
	if (!code)
		code = write_definitions(db, columns, source->catalog);
	return code ? code : create_samples(db, columns);
}

static const char *text_at(sqlite3_stmt *query, int column)
{
	const unsigned char *text = sqlite3_column_text(query, column);

	return text ? (const char *)text : "";
}

static int for_each_row(sqlite3 *db, const char *sql, int (*take)(sqlite3_stmt *, void *),
			void *context)
{
	sqlite3_stmt *query;
	int code = sqlite3_prepare_v2(db, sql, -1, &query, NULL), finished;

	if (code)
		return code;
	while (!code && sqlite3_step(query) == SQLITE_ROW)
		code = take(query, context);
	finished = sqlite3_finalize(query);
	return code ? code : finished;
}

struct description {
	struct perfcntr_source *source;
	struct recording_facts *facts;
	bool found;
};

static int take_recording(sqlite3_stmt *query, void *context)
{
	struct description *description = context;
	struct perfcntr_source *source = description->source;
	struct recording_facts *facts = description->facts;
	int kind = perfcntr_scope_kind_find(text_at(query, 7));
	struct run_shape *shape = &source->shape;

	/* A chip from a later release is no obstacle: its definitions are in the file. */
	if (perfcntr_chip_find(text_at(query, 0), &source->chip))
		source->chip = NULL;
	source->simulated = sqlite3_column_int(query, 1);
	shape->replayed = sqlite3_column_int(query, 3);
	shape->own_work = sqlite3_column_int(query, 8);
	facts->merges_rows = sqlite3_column_int(query, 4);
	shape->num_passes = sqlite3_column_int(query, 5);
	shape->cut_short = !sqlite3_column_int(query, 6);
	shape->joins_passes = facts->merges_rows && shape->num_passes > 1;
	/* Version 1 has only the flags. */
	if (sqlite3_column_int(query, 2))
		kind = PERFCNTR_SCOPE_FRAME;
	else if (kind < 0)
		kind = shape->replayed ? PERFCNTR_SCOPE_COMMAND : PERFCNTR_SCOPE_INTERVAL;
	shape->kind = kind;
	description->found = true;
	return SQLITE_OK;
}

static int take_counter(sqlite3_stmt *query, void *context)
{
	struct perfcntr_source *source = context;
	size_t count = source->columns.list.count;
	int column = perfcntr_source_add_column(source, text_at(query, 0),
						sqlite3_column_int(query, 1) ? QUANTITY_LEVEL :
									       QUANTITY_COUNT);

	if (column < 0)
		return SQLITE_NOMEM;
	return (size_t)column == count ? SQLITE_OK : SQLITE_CORRUPT;
}

static int take_output(sqlite3_stmt *query, void *context)
{
	struct perfcntr_source *source = context;
	const char *name = arena_string(&source->arena, text_at(query, 0));

	return !name || vector_push(&source->outputs, name) ? SQLITE_NOMEM : SQLITE_OK;
}

#define RECORDING_FIELDS "chip, simulated, frames, replayed, merges_rows, num_passes, complete"

int schema_read_source(sqlite3 *db, struct perfcntr_source *source, struct recording_facts *facts)
{
	struct description description = { .source = source, .facts = facts };
	int code = for_each_row(
		db,
		facts->version == 1 ? "SELECT " RECORDING_FIELDS ", NULL, 0 FROM recording" :
				      "SELECT " RECORDING_FIELDS ", kind, own_work FROM recording",
		take_recording, &description);

	if (!code)
		code = for_each_row(db, "SELECT name, level FROM counters ORDER BY position",
				    take_counter, source);
	if (!code)
		code = for_each_row(db, "SELECT name FROM outputs ORDER BY position", take_output,
				    source);
	if (!code &&
	    (!description.found || perfcntr_names_find(&source->columns, PERFCNTR_TIME) < 0))
		return SQLITE_CORRUPT;
	return code;
}

static int take_definition(sqlite3_stmt *query, void *context)
{
	struct perfcntr_catalog *catalog = context;
	int known = perfcntr_names_find(&catalog->by_name, text_at(query, 0));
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
		.basis = text_at(query, 11),
		.absent = text_at(query, 12),
	};

	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++)
		if (!strcmp(text_at(query, 1), kinds[i]))
			info.kind = i;
	for (int i = PERFCNTR_BETTER_HIGHER; i <= PERFCNTR_BETTER_LOWER; i++)
		if (!strcmp(text_at(query, 6), better_name(i)))
			info.better = i;
	/* Which way is better is a judgement, not a fact of the run, so today's holds. */
	if (known >= 0 && !strcmp(info.file, PERFCNTR_BUILT_IN))
		info.better = catalog->entries.at[known].better;
	/* As when it was recorded, a broken formula costs only its own metric. */
	if (perfcntr_catalog_define(catalog, &info))
		perfcntr_note("the recorded definition of %s is left out: %s", info.name,
			      perfcntr_last_error());
	return SQLITE_OK;
}

int schema_read_definitions(sqlite3 *db, const struct recording_facts *facts,
			    struct perfcntr_catalog *catalog)
{
	return for_each_row(db,
			    facts->version == 1 ?
				    "SELECT " DEFINITION_FIELDS
				    ", NULL, NULL FROM definitions ORDER BY position" :
				    "SELECT " DEFINITION_FIELDS ", " LATER_DEFINITION_FIELDS
				    " FROM definitions ORDER BY position",
			    take_definition, catalog);
}
