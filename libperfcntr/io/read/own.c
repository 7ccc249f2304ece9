// SPDX-License-Identifier: MIT
/* Reads back what write/details.c says. */
#include "own.h"
#include "registers/tables.h"

enum {
	SHARES,
	PARENT,
	PID,
	PASS,
	SUPERSEDED,
	RUN,
	NUM_DETAILS
};

static const struct key detail_keys[NUM_DETAILS] = {
	[SHARES] = KEY("shares"), [PARENT] = KEY("parent"),	    [PID] = KEY("pid"),
	[PASS] = KEY("pass"),	  [SUPERSEDED] = KEY("superseded"), [RUN] = KEY("run"),
};

int own_set_device(struct reader *reader, struct own *own, const char *chip, bool simulated)
{
	struct perfcntr_source *source = &reader->source;

	source->from_device = true;
	source->simulated = simulated;
	if (perfcntr_chip_find(chip, &source->chip))
		source->chip = NULL;
	own->chip = arena_string(&source->arena, chip);
	return own->chip ? 0 : -1;
}

int own_check_device(const struct reader *reader, const struct own *own, const char *chip,
		     bool simulated)
{
	if (simulated != reader->source.simulated)
		return input_fail(reader->input,
				  "simulated and measured rows are mixed; split the file");
	if (own->chip && strcasecmp(chip, own->chip) != 0)
		return input_fail(reader->input, "rows of two chips are mixed; split the file");
	return 0;
}

int own_status(const struct reader *reader, const char *name, size_t length)
{
	const char *known;

	for (int status = 0; (known = perfcntr_status_name(status)); status++)
		if (strlen(known) == length && !strncasecmp(known, name, length))
			return status;
	return input_fail(reader->input, "'%.*s' is not a status that this release knows",
			  (int)min(length, 40), name);
}

static const char *text_of(const json_t *object, const char *key)
{
	const char *text = json_string_value(json_object_get(object, key));

	return text ? text : "";
}

static bool is_set(const json_t *object, const char *key)
{
	return json_is_true(json_object_get(object, key));
}

/* 0 unless it fits. */
static uint32_t small_number(double value)
{
	return value >= 0 && value < INT32_MAX ? (uint32_t)value : 0;
}

static uint32_t number_of(const json_t *object, const char *key)
{
	return small_number(json_number_value(json_object_get(object, key)));
}

static int column_named(const struct reader *reader, const char *name)
{
	return perfcntr_names_find_any_case(&reader->source.columns, name);
}

void own_survey(struct own *own)
{
	const struct member *run;

	own->num_surveyed++;
	object_pick(&own->details, &detail_keys[RUN], 1, &run);
	if (run && !own->run)
		own->run = json_incref(json_object_get(object_tree(&own->details), "run"));
}

bool own_declares(const struct own *own, const char *name)
{
	const char *known;
	json_t *declared;

	json_object_foreach(json_object_get(own->run, "columns"), known, declared)
		if (!strcasecmp(known, name))
			return true;
	return false;
}

/* A word that only a later release knows leaves the column undeclared. */
static enum quantity quantity_named(const char *name)
{
	for (int quantity = 0; perfcntr_quantity_name(quantity); quantity++)
		if (!strcmp(name, perfcntr_quantity_name(quantity)))
			return quantity;
	return QUANTITY_UNDECLARED;
}

static bool needs_several_passes(const struct perfcntr_source *source)
{
	unsigned int wanted[PERFCNTR_MAX_GROUPS] = { 0 };

	for (size_t i = 0; source->chip && i < source->columns.list.count; i++) {
		int index = perfcntr_chip_match_counter(source->chip, source_column(source, i));
		struct perfcntr_counter_info counter = { .size = sizeof(counter) };
		struct perfcntr_group_info group = { .size = sizeof(group) };

		if (index < 0)
			continue;
		perfcntr_chip_describe_counter(source->chip, index, &counter);
		perfcntr_chip_describe_group(source->chip, counter.group, &group);
		if (++wanted[counter.group] > group.num_slots - __builtin_popcount(group.reserved))
			return true;
	}
	return false;
}

/*
 * Release 0.1.0 wrote a replay as a plain row, with one run's counts and the time of all runs. It is
 * the only way that more counters than slots can be in one row with none of them scaled.
 */
static void notice_old_replay(struct perfcntr_source *source, struct own *own)
{
	if (own->run || own->has_scaled || own->num_surveyed != 1 ||
	    source->shape.kind != PERFCNTR_SCOPE_INTERVAL || !needs_several_passes(source))
		return;
	perfcntr_note("%s is a replay from release 0.1.0, which does not give one run's time",
		      source->name);
	own->hides_times = source->shape.joins_passes = true;
	source->shape.kind = PERFCNTR_SCOPE_COMMAND;
	source->shape.timed = false;
}

static void declare_shape(struct perfcntr_source *source, const struct own *own, bool has_frames)
{
	struct run_shape *shape = &source->shape;
	int kind = perfcntr_scope_kind_find(text_of(own->run, "kind"));

	if (kind < 0 && has_frames)
		kind = PERFCNTR_SCOPE_FRAME;
	else if (kind < 0)
		kind = source->from_device ? PERFCNTR_SCOPE_INTERVAL : PERFCNTR_SCOPE_ROW;
	shape->kind = kind;
	shape->num_passes = number_of(own->run, "passes");
	shape->replayed = is_set(own->run, "replayed");
	shape->own_work = is_set(own->run, "own_work");
	shape->cut_short = is_set(own->run, "cut_short");
	shape->joins_passes = shape->num_passes > 1 || (!own->run && own->has_scaled);
}

int own_declare(struct reader *reader, struct own *own, bool has_durations, bool has_frames)
{
	struct perfcntr_source *source = &reader->source;
	struct declaration *columns = source->declarations.at;
	int time = perfcntr_names_find(&source->columns, PERFCNTR_TIME);
	const char *name;
	json_t *declared;

	declare_shape(source, own, has_frames);
	notice_old_replay(source, own);
	for (int i = 0; i < (int)source->declarations.count; i++) {
		columns[i].from_perfcntr = true;
		if (source->shape.joins_passes && i != time)
			columns[i].pass = FIRST_UNKNOWN_PASS + i;
	}
	json_object_foreach(json_object_get(own->run, "columns"), name, declared) {
		int i = column_named(reader, name);

		/* The user may have deleted the column. */
		if (i < 0 || i == time)
			continue;
		columns[i].quantity = quantity_named(text_of(declared, "is"));
		columns[i].shared = is_set(declared, "shared");
		if (source->shape.joins_passes && json_object_get(declared, "pass"))
			columns[i].pass = number_of(declared, "pass") + 1;
	}
	own->time = -1;
	if (!has_durations || own->hides_times || time >= 0)
		return 0;
	own->time = reader_add_column(reader, PERFCNTR_TIME, QUANTITY_COUNT);
	return min(own->time, 0);
}

/* A built-in metric that has not changed since keeps its description. */
static int define_metric(struct perfcntr_catalog *catalog, const char *name, const json_t *declared,
			 const char *category)
{
	int known = perfcntr_names_find(&catalog->by_name, name);
	const char *better = text_of(declared, "better");
	struct perfcntr_metric_info info = {
		.size = sizeof(info),
		.name = name,
		.kind = PERFCNTR_METRIC_DERIVED,
		.formula = text_of(declared, "formula"),
		.unit = text_of(declared, "unit"),
		.category = category,
		.file = is_set(declared, "built_in") ? PERFCNTR_BUILT_IN : "",
	};

	if (!*info.formula ||
	    (known >= 0 && !strcmp(catalog->entries.at[known].text, info.formula)))
		return 0;
	if (*better)
		info.better =
			strcmp(better, "lower") ? PERFCNTR_BETTER_HIGHER : PERFCNTR_BETTER_LOWER;
	return perfcntr_catalog_define(catalog, &info);
}

static int note_definitions(struct reader *reader, const struct own *own,
			    const struct perfcntr_catalog *catalog)
{
	struct fingerprint *memos = perfcntr_alloc(catalog->entries.count, sizeof(*memos));
	const char *name;
	json_t *declared;

	if (!memos)
		return -1;
	json_object_foreach(json_object_get(own->run, "columns"), name, declared) {
		int column = column_named(reader, name);
		int entry = perfcntr_names_find(&catalog->by_name, name);

		if (column >= 0 && entry >= 0 && *text_of(declared, "formula"))
			reader->source.declarations.at[column].definition =
				perfcntr_catalog_fingerprint(catalog, entry, memos).hash;
	}
	free(memos);
	return 0;
}

static int define_all(const struct own *own, struct perfcntr_catalog *catalog)
{
	const char *name;
	json_t *value;

	json_object_foreach(json_object_get(own->run, "constants"), name, value)
		if (json_is_number(value) &&
		    perfcntr_catalog_set_constant(catalog, name, json_number_value(value)))
			return -1;
	json_object_foreach(json_object_get(own->run, "uses"), name, value)
		if (define_metric(catalog, name, value, INPUTS_CATEGORY))
			return -1;
	json_object_foreach(json_object_get(own->run, "columns"), name, value)
		if (define_metric(catalog, name, value, ""))
			return -1;
	return 0;
}

int own_define(struct reader *reader, const struct own *own, struct perfcntr_catalog *catalog)
{
	if (!define_all(own, catalog))
		return note_definitions(reader, own, catalog);
	perfcntr_set_error("%s: %s", reader->source.name, perfcntr_last_error());
	return -1;
}

static int read_shares(struct reader *reader, const struct member *shares)
{
	for_each_inner(member, shares) {
		double share = member_number(member);

		if (!(share > 0))
			return input_fail(reader->input, "the share of %s is not a number above 0",
					  member->key);
		reader_set_share(reader, column_named(reader, member->key), share);
	}
	return 0;
}

int own_describe_sample(struct reader *reader, struct own *own, const char *scope, bool drained)
{
	struct perfcntr_block *block = reader->block;
	const struct member *found[NUM_DETAILS];
	size_t i = reader->sample;

	object_pick(&own->details, detail_keys, NUM_DETAILS, found);
	if (found[RUN] && !json_equal(json_object_get(object_tree(&own->details), "run"), own->run))
		return input_fail(reader->input,
				  "this row describes the run, but the first rows describe another "
				  "or none; split runs that were joined, and sort rows by number");
	if (reader_set_scope(reader, scope, member_text(found[PARENT])))
		return -1;
	block->scopes[i].pid = (int32_t)small_number(member_number(found[PID]));
	block->pass[i] = small_number(member_number(found[PASS]));
	block->flags[i] = (drained ? PERFCNTR_DRAINED : 0) |
			  (member_is(found[SUPERSEDED], JSON_TRUE) ? PERFCNTR_SUPERSEDED : 0);
	return found[SHARES] ? read_shares(reader, found[SHARES]) : 0;
}

void own_release(struct own *own)
{
	object_free(&own->details);
	json_decref(own->run);
}
