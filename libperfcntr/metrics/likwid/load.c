// SPDX-License-Identifier: MIT
/*
 * LIKWID's group files. Their formulas name counters, and PMC0 is a different event in each group,
 * so each formula is rewritten in terms of events.
 */
#include "metrics/catalog.h"

#define MAX_EVENTS 4096
#define OPERATORS "+-*/^(,"

/* An event and its counter, or a metric and its formula. */
struct line {
	const char *name, *value;
	unsigned int number;
};

enum part {
	PART_NONE,
	PART_EVENTS,
	PART_METRICS,
	PART_LONG,
};

struct group {
	struct perfcntr_catalog *catalog;
	struct arena *arena;
	const char *path, *title, *category;
	enum part part; /* that is being read */
	VECTOR(struct line) events, metrics;
	struct names by_counter;
	struct names event_uses, metric_uses; /* how often a name has come up before */
	bool on_chip; /* its events are the chip's countables */
	char *formula;
	size_t length;
};

/* Trims a line, and leaves one space between its fields. */
static void squeeze(char *line)
{
	char *to = line;

	for (const char *from = line; *from; from++) {
		if (!is_space(*from))
			*to++ = *from;
		else if (to > line && from[1] && !is_space(from[1]))
			*to++ = ' ';
	}
	*to = '\0';
}

static int count_use(struct names *uses, const char *name)
{
	return perfcntr_names_set(uses, name, perfcntr_names_find(uses, name) + 1);
}

static int add_event(struct group *group, char *text, unsigned int number)
{
	char *event = strchr(text, ' ');

	if (!event)
		return perfcntr_fail(EINVAL, "%s:%u: expected a counter and an event", group->path,
				     number);
	*event++ = '\0';
	event[strcspn(event, " ")] = '\0';
	if (perfcntr_names_find(&group->by_counter, text) >= 0) {
		perfcntr_set_error("%.80s is used twice, so %.80s is left out", text, event);
		return perfcntr_catalog_reject(group->catalog, "", group->path, number);
	}
	if (group->events.count == MAX_EVENTS)
		return perfcntr_fail(E2BIG, "%s:%u: more than %d events", group->path, number,
				     MAX_EVENTS);
	group->on_chip |= perfcntr_catalog_match_counter(group->catalog, event) >= 0;
	if (vector_push(&group->events, (struct line){ event, text, number }) ||
	    count_use(&group->event_uses, event))
		return -ENOMEM;
	return perfcntr_names_set(&group->by_counter, text, (int)group->events.count - 1);
}

/* "Ratio 100 * PMC1" would otherwise be a metric "Ratio 100 *" that equals PMC1. */
static bool name_holds_part_of_formula(const struct group *group, const struct line *metric)
{
	const char *name = metric->name, *last = strrchr(name, ' ') ? strrchr(name, ' ') + 1 : name;
	bool joined = strchr(OPERATORS, name[strlen(name) - 1]) || strchr("+-", *metric->value);
	bool suspect = joined || strchr(last, '+') || !strcmp(last, "%");

	if (joined && !perfcntr_name_length(last) &&
	    !last[strspn(last, OPERATORS "0123456789.eE)")])
		return true;
	for (size_t i = 0; suspect && i < group->events.count; i++)
		if (strstr(name, group->events.at[i].value))
			return true;
	return false;
}

static int add_metric(struct group *group, char *text, unsigned int number)
{
	char *formula = strrchr(text, ' ');

	if (!formula) {
		perfcntr_set_error("expected a name and a formula");
		return perfcntr_catalog_reject(group->catalog, text, group->path, number);
	}
	*formula++ = '\0';
	return vector_push(&group->metrics, (struct line){ text, formula, number });
}

/* Inside a paragraph a keyword must be the whole line, so a metric may be called "LONG waits". */
static bool is_keyword(const char *text, const char *keyword, bool in_paragraph)
{
	return in_paragraph ? !strcmp(text, keyword) : starts_with(text, keyword);
}

/* LIKWID drops what follows a blank line in a part. Here the part goes on. */
static int read_line(struct group *group, char *text, unsigned int number, bool after_blank)
{
	bool in_paragraph = group->part == PART_LONG || (group->part != PART_NONE && !after_blank);

	if (is_keyword(text, "EVENTSET", in_paragraph))
		group->part = PART_EVENTS;
	else if (is_keyword(text, "METRICS", in_paragraph))
		group->part = PART_METRICS;
	else if (is_keyword(text, "LONG", in_paragraph))
		group->part = PART_LONG;
	else if (starts_with(text, "SHORT "))
		group->title = text + strlen("SHORT ");
	else if (!*text || *text == '#' || !strcmp(text, "REQUIRE_NOHT"))
		return 0;
	else if (group->part == PART_EVENTS)
		return add_event(group, text, number);
	else if (group->part == PART_METRICS)
		return add_metric(group, text, number);
	return 0;
}

static int read_lines(struct group *group, char *text)
{
	bool after_blank = false;
	unsigned int number = 0;
	int err = 0;

	for (char *line; !err && (line = perfcntr_text_line(&text));) {
		squeeze(line);
		err = read_line(group, line, ++number, after_blank);
		after_blank = !*line || (after_blank && *line == '#');
	}
	if (err)
		return err;
	if (!group->events.count)
		return perfcntr_fail(
			ENOEXEC,
			"%s:1: neither ROCm definitions nor a LIKWID group with an EVENTSET",
			group->path);
	if (!group->metrics.count)
		return perfcntr_fail(EINVAL, "%s:%u: the group ends without a metric under METRICS",
				     group->path, number);
	return 0;
}

/* One byte too many is kept, for the parser to refuse. */
static void put(struct group *group, const char *text, size_t length)
{
	length = min(length, MAX_FORMULA_LENGTH + 1 - group->length);
	memcpy(group->formula + group->length, text, length);
	group->length += length;
	group->formula[group->length] = '\0';
}

static void put_text(struct group *group, const char *text)
{
	put(group, text, strlen(text));
}

static int put_countable(struct group *group, const struct line *event)
{
	int counter = perfcntr_chip_find_counter(group->catalog->chip, event->name);

	if (counter < 0)
		return counter;
	if (strchr(event->value, ':'))
		return perfcntr_fail(EINVAL, "%s: an Adreno's counters take no options",
				     event->value);
	put_text(group, group->catalog->entries.at[counter].name);
	return 0;
}

/* As "EVENT|COUNTER", or "EVENT@COUNTER|COUNTER" where the event's name does not tell it apart. */
static int put_event(struct group *group, const struct line *event)
{
	if (group->on_chip)
		return put_countable(group, event);
	if (strpbrk(event->name, "\"|"))
		return perfcntr_fail(EINVAL, "%s is not an event's name", event->name);
	put_text(group, "\"");
	put_text(group, event->name);
	if (strchr(event->value, ':') || perfcntr_names_find(&group->event_uses, event->name)) {
		put_text(group, "@");
		put_text(group, event->value);
	}
	put_text(group, "|");
	put_text(group, event->value);
	put_text(group, "\"");
	return 0;
}

static int put_variable(struct group *group, const char *name)
{
	static const char *const variables[][2] = {
		{ "time", PERFCNTR_TIME },
		{ "inverseClock", "inverseClock" },
		{ "num_sockets", "num_sockets" },
		{ "num_numadomains", "num_numadomains" },
		{ "true", "1" },
		{ "false", "0" },
		{ "NUM_SP", "NUM_SP" },
		{ "MAX_FREQ", "MAX_FREQ" },
	};
	struct perfcntr_suggestion suggestion = { .wanted = name };
	int event = perfcntr_names_find(&group->by_counter, name);

	if (event >= 0)
		return put_event(group, &group->events.at[event]);
	for (size_t i = 0; i < ARRAY_SIZE(variables); i++) {
		if (!strcmp(name, variables[i][0])) {
			put_text(group, variables[i][1]);
			return 0;
		}
		perfcntr_suggest(&suggestion, variables[i][0]);
	}
	return perfcntr_fail(ENOENT, "%s is not a counter of the EVENTSET%s", name,
			     suggestion.hint);
}

static int rewrite(struct group *group, const char *text)
{
	struct formula unused;
	/* Parsed as written first, so that a caret points into the user's own text. */
	int err = perfcntr_formula_parse(text, group->arena, &unused);

	group->length = 0;
	put_text(group, "likwid(");
	while (!err && *text) {
		size_t length = perfcntr_name_length(text);
		char name[MAX_NAME_LENGTH + 1];

		if (length && text[length] != '(') {
			snprintf(name, sizeof(name), "%.*s", (int)length, text);
			err = put_variable(group, name);
		} else {
			length += perfcntr_number_length(text);
			length += !length;
			put(group, text, length);
		}
		text += length;
	}
	put_text(group, ")");
	return err;
}

/* "Clock [MHz]" keeps its name, and has the unit too. */
static const char *unit_of(struct group *group, const char *name)
{
	const char *unit = strrchr(name, '[');

	if (!unit || name[strlen(name) - 1] != ']')
		return "";
	if (!strcmp(unit, "[%]"))
		return "percent";
	return perfcntr_arena_text(group->arena, unit + 1, strlen(unit) - 2);
}

static int define_metric(struct group *group, const struct line *metric)
{
	int repeats = perfcntr_names_find(&group->metric_uses, metric->name) + 1;
	struct perfcntr_metric_info info = {
		.name = repeats ? perfcntr_arena_printf(group->arena, "%s (%d)", metric->name,
							repeats + 1) :
				  metric->name,
		.formula = group->formula,
		.description = group->title,
		.unit = unit_of(group, metric->name),
		.category = group->category,
		.file = group->path,
		.line = metric->number,
		.kind = PERFCNTR_METRIC_DERIVED,
	};
	int err;

	if (!info.name || !info.unit || count_use(&group->metric_uses, metric->name))
		return -ENOMEM;
	if (name_holds_part_of_formula(group, metric))
		err = perfcntr_fail(EINVAL, "a formula cannot hold spaces");
	else
		err = rewrite(group, metric->value);
	if (err && err != -ENOMEM)
		return perfcntr_catalog_reject(group->catalog, info.name, info.file, info.line);
	return err ? err : perfcntr_catalog_offer(group->catalog, &info);
}

/* The group says what the columns are in a table that names only events, or only counters. */
static int declare_events(struct group *group)
{
	for (size_t i = 0; i < group->events.count; i++) {
		const struct line *event = &group->events.at[i];

		if (perfcntr_likwid_counts(event->value) &&
		    (perfcntr_names_add(&group->catalog->counts, event->name) < 0 ||
		     perfcntr_names_add(&group->catalog->counts, event->value) < 0))
			return -ENOMEM;
	}
	return 0;
}

int perfcntr_load_likwid(struct perfcntr_catalog *catalog, const char *path, char *text,
			 struct arena *scratch)
{
	struct group group = { .catalog = catalog, .arena = scratch, .path = path };
	const char *file = strrchr(path, '/') ? strrchr(path, '/') + 1 : path;
	int err = -ENOMEM;

	group.category = perfcntr_arena_text(scratch, file, strcspn(file, "."));
	if (group.category && arena_array(scratch, group.formula, MAX_FORMULA_LENGTH + 2))
		err = read_lines(&group, text);
	if (!err)
		err = declare_events(&group);
	for (size_t i = 0; !err && i < group.metrics.count; i++)
		err = define_metric(&group, &group.metrics.at[i]);
	free(group.events.at);
	free(group.metrics.at);
	perfcntr_names_free(&group.by_counter);
	perfcntr_names_free(&group.event_uses);
	perfcntr_names_free(&group.metric_uses);
	return err;
}
