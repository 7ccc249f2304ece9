// SPDX-License-Identifier: MIT
/*
 * gem5's stats.txt. Each dump gives a sample for each compute unit, with the unit's statistics
 * under their short names and all others under their full ones. A dump leaves some names out, so
 * the file is read once for the names and again for the values.
 */
#include <string.h>

#include "read/gem5-definitions.h"
#include "reader.h"
#include "table.h"

#define BEGIN_BANNER "Begin Simulation Statistics"
#define END_BANNER "End Simulation Statistics"
#define SPACE " \t"
#define MAX_UNITS 4096
#define MAX_VALUES (16 << 20)

struct clock {
	double seconds, ticks, final_tick, frequency;
};

struct gem5 {
	struct reader reader;
	struct names units;
	bool camel_case;
	int time;
	bool *superseded; /* for each dump, whether the next one counts from the same start */
	size_t num_dumps;

	/* The dump at hand. Row 0 is for what is outside the units; infinity is gem5's nan. */
	double *values;
	struct clock clock;
	size_t dump, next_unit;
};

static bool is_banner(const char *line, const char *words)
{
	return *line == '-' && !strncasecmp(line + strspn(line, "- "), words, strlen(words));
}

bool gem5_recognises(const char *line)
{
	return is_banner(line, BEGIN_BANNER);
}

/* Returns the dot after a prefix such as system.cpu1.CUs0, or NULL. */
static char *find_unit_end(char *name)
{
	char *unit = strstr(name, ".CUs"), *part = strstr(name, "::");

	if (!unit || (part && part < unit))
		return NULL;
	unit += strlen(".CUs");
	unit += strspn(unit, "0123456789");
	return *unit == '.' ? unit : NULL;
}

static void note_clock(struct clock *clock, const char *name, double value)
{
	if (!strcmp(name, "simSeconds") || !strcmp(name, "sim_seconds"))
		clock->seconds = value;
	else if (!strcmp(name, "simTicks") || !strcmp(name, "sim_ticks"))
		clock->ticks = value;
	else if (!strcmp(name, "finalTick") || !strcmp(name, "final_tick"))
		clock->final_tick = value;
	else if (!strcmp(name, "simFreq") || !strcmp(name, "sim_freq"))
		clock->frequency = value;
}

static bool ends_with(const char *text, const char *end)
{
	return strlen(text) >= strlen(end) && !strcmp(text + strlen(text) - strlen(end), end);
}

/* @text ends with the description, and that often with a unit: (Ratio), ((Count/Cycle)). */
static enum column_kind kind_of_statistic(const char *name, const char *text)
{
	const char *unit = strrchr(text, ' ');

	if (unit && unit[1] == '(' && (strchr(unit, '/') || !strcmp(unit, " (Ratio)")))
		return COLUMN_LEVEL;
	if (is_one_of(name, "simFreq|sim_freq") || ends_with(name, ".clock") ||
	    ends_with(name, "::mean"))
		return COLUMN_LEVEL;
	if (is_one_of(name, "simSeconds|sim_seconds|hostSeconds|host_seconds"))
		return COLUMN_COUNT;
	if (is_one_of(name, "finalTick|final_tick|hostMemory") || ends_with(name, "::bucket_size"))
		return COLUMN_UNKNOWN;
	return kind_among_counts(name, false);
}

static int learn_name(struct gem5 *gem5, const char *unit, const char *name, const char *text,
		      double value)
{
	struct reader *reader = &gem5->reader;
	int column = names_find(&reader->columns, name);

	if (column < 0) {
		column = reader_add_column(reader, name, kind_of_statistic(name, text));
		if (column < 0)
			return -1;
		reader->source.traits[column].shared = !unit;
		if (!unit && !strchr(name, '.'))
			reader_list_column(reader, &reader->source.fallback, column);
	}
	reader_survey(reader, column, value);
	if (unit && names_add(&gem5->units, unit) == MAX_UNITS)
		return input_fail(reader->input, "more than the limit of %d compute units",
				  MAX_UNITS);
	gem5->camel_case |= unit && (!strcmp(name, "numInstrExecuted") ||
				     !strcmp(name, "completedWfs") || !strcmp(name, "totalCycles"));
	return 0;
}

static int take_value(struct gem5 *gem5, const char *unit, const char *name, const char *text)
{
	const struct reader *reader = &gem5->reader;
	double value;
	int column;

	if (!float_parse(text, strcspn(text, SPACE "|"), &value))
		return input_fail(reader->input,
				  "expected a name and a number, as gem5 writes them");
	if (!unit && !strchr(name, '.'))
		note_clock(&gem5->clock, name, value);
	if (!gem5->values)
		return learn_name(gem5, unit, name, text, value);
	column = names_find(&reader->columns, name);
	if (reader_wants(reader, column)) {
		size_t row = unit ? names_find(&gem5->units, unit) + 1 : 0;

		gem5->values[row * reader->num_slots + reader->slots[column]] =
			isfinite(value) ? value : INFINITY;
	}
	return 0;
}

/* "| 4 10.00% 10.00% | 36 90.00% 100.00%" gives the instances NAME[0] and NAME[1]. */
static int take_buckets(struct gem5 *gem5, const char *unit, const char *name, const char *text)
{
	size_t size = strlen(name) + sizeof("[4294967295]");
	char *instance = xcalloc(size, 1);
	int failed = 0;

	for (unsigned int i = 0; text && !failed; i++, text = strchr(text, '|')) {
		text += 1 + strspn(text + 1, SPACE);
		snprintf(instance, size, "%s[%u]", name, i);
		failed = take_value(gem5, unit, instance, text);
	}
	free(instance);
	return failed;
}

static int take_line(struct gem5 *gem5, char *line)
{
	char *rest = line + strcspn(line, SPACE), *name = line, *unit_end;
	const char *unit = NULL;

	if (*rest)
		*rest++ = '\0';
	rest += strspn(rest, SPACE);
	unit_end = find_unit_end(line);
	if (unit_end) {
		*unit_end = '\0';
		unit = line;
		name = unit_end + 1;
	}
	if (*rest != '|')
		return take_value(gem5, unit, name, rest);
	rest[strcspn(rest, "#")] = '\0';
	return take_buckets(gem5, unit, name, rest);
}

/* Returns 1, or 0 if there is no other dump. */
static int read_dump(struct gem5 *gem5)
{
	struct input *input = gem5->reader.input;
	unsigned long begun = 0;
	int more;

	gem5->clock = (struct clock){ NAN, NAN, NAN, NAN };
	while ((more = input_next(input)) > 0) {
		char *line = input->line + strspn(input->line, SPACE);

		if (is_banner(line, BEGIN_BANNER)) {
			if (begun)
				break;
			begun = input->number;
		} else if (begun && is_banner(line, END_BANNER)) {
			return 1;
		} else if (begun && *line && *line != '#' && take_line(gem5, line)) {
			return -1;
		}
	}
	if (more < 0 || !begun)
		return more;
	return input_fail(input,
			  "the dump that begins on line %lu has no end; is the file cut short?",
			  begun);
}

static int gem5_open(struct reader *reader)
{
	struct gem5 *gem5 = (struct gem5 *)reader;
	double last_start = NAN;
	int more;

	gem5->time = reader_add_column(reader, PERFCNTR_TIME, COLUMN_COUNT);
	reader->source.side_by_side = true;
	while ((more = read_dump(gem5)) > 0) {
		double start = gem5->clock.final_tick - gem5->clock.ticks;
		size_t dump = gem5->num_dumps++;

		if (!(dump & (dump - 1)))
			gem5->superseded = xreallocarray(gem5->superseded, 2 * dump, sizeof(bool));
		gem5->superseded[dump] = false;
		if (start == last_start)
			gem5->superseded[dump - 1] = true;
		last_start = start;
	}
	return more;
}

static int gem5_define(struct reader *reader, struct perfcntr_catalog *catalog)
{
	const struct gem5 *gem5 = (const struct gem5 *)reader;
	const struct perfcntr_load_opts opts = {
		.size = sizeof(opts),
		.arch = gem5->camel_case ? "camel_case" : "snake_case",
	};

	if (perfcntr_catalog_load_text(catalog, "gem5.xml", GEM5_DEFINITIONS,
				       strlen(GEM5_DEFINITIONS), &opts))
		return fail_library();
	return 0;
}

static size_t count_values(const struct gem5 *gem5)
{
	return (gem5->units.list.count + 1) * gem5->reader.num_slots;
}

static int gem5_start(struct reader *reader)
{
	struct gem5 *gem5 = (struct gem5 *)reader;

	if (count_values(gem5) > MAX_VALUES)
		return input_fail(reader->input, "more than the limit of %d values in a dump",
				  MAX_VALUES);
	gem5->values = xcalloc(count_values(gem5), sizeof(*gem5->values));
	input_rewind(reader->input, true);
	return 0;
}

static void put_values(struct gem5 *gem5, size_t row)
{
	struct reader *reader = &gem5->reader;

	for (size_t slot = 0; slot < reader->num_slots; slot++) {
		double value = gem5->values[row * reader->num_slots + slot];

		if (!isnan(value))
			reader_put(reader, slot, value,
				   isinf(value) ? PERFCNTR_DIVIDE_BY_ZERO : PERFCNTR_OK);
	}
}

static int gem5_next(struct reader *reader)
{
	struct gem5 *gem5 = (struct gem5 *)reader;
	const struct strings *units = &gem5->units.list;
	double seconds;

	if (!gem5->next_unit) {
		/* A simulation that is still running may have added dumps. */
		if (gem5->dump == gem5->num_dumps)
			return 0;
		for (size_t i = 0; i < count_values(gem5); i++)
			gem5->values[i] = NAN;
		if (read_dump(gem5) <= 0)
			return input_fail(reader->input, "the file has changed");
	}
	put_values(gem5, 0);
	if (units->count) {
		reader_set_scope(reader, units->items[gem5->next_unit++]);
		put_values(gem5, gem5->next_unit);
	}
	/* The seconds are printed with only six decimals. */
	seconds = gem5->clock.ticks / gem5->clock.frequency;
	reader_set_seconds(reader, gem5->time, isfinite(seconds) ? seconds : gem5->clock.seconds);
	reader->batch->block->row[reader->sample] = gem5->dump;
	reader->batch->superseded = gem5->superseded[gem5->dump];
	if (gem5->next_unit == units->count) {
		gem5->next_unit = 0;
		gem5->dump++;
		reader->ends_batch = true;
	}
	return 1;
}

static void gem5_free(struct reader *reader)
{
	struct gem5 *gem5 = (struct gem5 *)reader;

	names_free(&gem5->units);
	free(gem5->superseded);
	free(gem5->values);
}

const struct reader_format gem5_format = {
	.size = sizeof(struct gem5),
	.open = gem5_open,
	.define = gem5_define,
	.start = gem5_start,
	.next = gem5_next,
	.free = gem5_free,
};
