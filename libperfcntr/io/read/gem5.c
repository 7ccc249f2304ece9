// SPDX-License-Identifier: MIT
/*
 * gem5's stats.txt. Each dump gives a sample for each compute unit, with the unit's statistics
 * under their short names and all statistics under their full ones.
 */
#include <string.h>

#include "gem5_metrics.h"
#include "name_cache.h"
#include "reader.h"
#include "table.h"

#define BEGIN_BANNER "Begin Simulation Statistics"
#define END_BANNER "End Simulation Statistics"
#define SPACE " \t"
/* gem5's counts outside the compute units. Those inside are what the built-in formulas read. */
#define COUNTS                                                                         \
	"simSeconds|sim_seconds|simTicks|sim_ticks|hostSeconds|host_seconds|numCycles" \
	"|committedInsts|committedOps|" SOMETIMES_RESET
/* Until late 2024, gem5 did not reset these with the other statistics. */
#define SOMETIMES_RESET "simInsts|sim_insts|simOps|sim_ops"

#define MAX_UNITS 4096
#define MAX_VALUES (16 << 20)

struct clock {
	double seconds, ticks, final_tick, frequency, instructions;
};

/* The full name of one unit's statistic. */
struct alias {
	int column, original; /* under the full name, and under the short one */
	int unit;
};

/* What a full name in the file stands for. */
struct statistic {
	int column;
	int unit; /* from 1; 0 if it is outside the units */
	bool is_top_level; /* such as simTicks */
};

/* In the spool, a dump is its values, whose tags are their units, and then its clock. */
struct gem5 {
	struct reader reader;
	struct names units;
	struct name_cache statistics;
	bool camel_case;
	bool may_run_on; /* the counts of SOMETIMES_RESET never fell at a reset */
	int time;
	VECTOR(struct alias) aliases; /* once reading starts, only the wanted ones */
	/* For each dump, whether the next one counts from the same start. */
	VECTOR(bool) superseded;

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
	else if (!strcmp(name, "simInsts") || !strcmp(name, "sim_insts"))
		clock->instructions = value;
}

/*
 * @text ends with the description, and that often with a unit: (Ratio), ((Count/Cycle)). A unit can
 * show a ratio but never a count: gem5 gives (Count) and (Tick) to means, sizes and times too.
 */
static enum quantity quantity_of(const char *name, const char *text)
{
	const char *unit = strrchr(text, ' '), *last = strrchr(name, '.'),
		   *part = strrchr(name, ':');

	last = last ? last + 1 : name;
	if (is_one_of(last, COUNTS) || (part && !strcmp(part, ":samples")))
		return QUANTITY_COUNT;
	if (is_one_of(last, "simFreq|sim_freq|clock"))
		return QUANTITY_SETTING;
	if (is_one_of(last, "finalTick|final_tick"))
		return QUANTITY_OTHER;
	if (unit && unit[1] == '(' && (strchr(unit, '/') || !strcmp(unit, " (Ratio)")))
		return QUANTITY_RATIO;
	return QUANTITY_UNDECLARED;
}

static int learn_name(struct gem5 *gem5, char *name, const char *text, struct statistic *statistic)
{
	struct reader *reader = &gem5->reader;
	char *unit_end = find_unit_end(name), *unit = name;
	int column;

	if (unit_end) {
		*unit_end = '\0';
		name = unit_end + 1;
	}
	*statistic = (struct statistic){ .is_top_level = !unit_end && !strchr(name, '.') };
	column = perfcntr_names_find(&reader->source.columns, name);
	if (column < 0) {
		column = reader_add_column(reader, name, quantity_of(name, text));
		if (column < 0)
			return -1;
		reader->source.declarations.at[column].shared = !unit_end;
		if (statistic->is_top_level &&
		    reader_list_column(reader, &reader->source.fallback, column))
			return -1;
	}
	statistic->column = column;
	if (!unit_end)
		return 0;
	statistic->unit = perfcntr_names_add(&gem5->units, unit) + 1;
	*unit_end = '.';
	if (statistic->unit > MAX_UNITS)
		return input_fail(reader->input, "more than the limit of %d compute units",
				  MAX_UNITS);
	gem5->camel_case |= !strcmp(name, "numInstrExecuted") || !strcmp(name, "completedWfs") ||
			    !strcmp(name, "totalCycles");
	return statistic->unit > 0 ? 0 : -1;
}

static int take_value(struct gem5 *gem5, char *name, size_t length, const char *text)
{
	const struct statistic *statistic = name_cache_find(&gem5->statistics, name, length);
	size_t digits = strcspn(text, SPACE "|");
	struct statistic learned;
	double value;

	if (!digits_parse(text, digits, &value) && !float_parse(text, digits, &value))
		return input_fail(gem5->reader.input,
				  "expected a name and a number, as gem5 writes them");
	if (!statistic) {
		statistic = &learned;
		if (learn_name(gem5, name, text, &learned) ||
		    name_cache_add(&gem5->statistics, name, length, &learned, sizeof(learned)))
			return -1;
	}
	if (statistic->is_top_level)
		note_clock(&gem5->clock, name, value);
	return spool_write_value(&gem5->reader.spool, statistic->column, statistic->unit,
				 isfinite(value) ? value : INFINITY);
}

/* "| 4 10.00% 10.00% | 36 90.00% 100.00%" gives the instances NAME[0] and NAME[1]. */
static int take_buckets(struct gem5 *gem5, const char *name, const char *text)
{
	size_t size = strlen(name) + sizeof("[4294967295]");
	char *instance = perfcntr_alloc(size, 1);
	int failed = instance ? 0 : -1;

	for (unsigned int i = 0; text && !failed; i++, text = strchr(text, '|')) {
		text += 1 + strspn(text + 1, SPACE);
		failed = take_value(gem5, instance, snprintf(instance, size, "%s[%u]", name, i),
				    text);
	}
	free(instance);
	return failed;
}

static int take_line(struct gem5 *gem5, char *line)
{
	size_t length = strcspn(line, SPACE);
	char *rest = line + length + strspn(line + length, SPACE);

	line[length] = '\0';
	if (*rest != '|')
		return take_value(gem5, line, length, rest);
	rest[strcspn(rest, "#")] = '\0';
	return take_buckets(gem5, line, rest);
}

/* Returns 1, or 0 if there is no other dump. */
static int read_dump(struct gem5 *gem5)
{
	struct input *input = gem5->reader.input;
	unsigned long begun = 0;
	int more;

	gem5->clock = (struct clock){ NAN, NAN, NAN, NAN, NAN };
	while ((more = input_next(input)) > 0) {
		char *line = input->line;

		while (*line == ' ' || *line == '\t')
			line++;
		if (is_banner(line, BEGIN_BANNER)) {
			if (begun)
				break;
			begun = input->number;
		} else if (is_banner(line, END_BANNER)) {
			return begun ? 1 :
				       input_fail(
					       input,
					       "the dump that ends here has no line '" BEGIN_BANNER
					       "'");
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

/* Offers each unit's statistics under their full names too, if all fit the limit of names. */
static int add_full_names(struct gem5 *gem5)
{
	struct reader *reader = &gem5->reader;
	struct perfcntr_source *source = &reader->source;
	size_t count = source->columns.list.count, num_short = 0;
	const struct strings *units = &gem5->units.list;

	for (size_t i = 0; i < count; i++)
		num_short += !source->declarations.at[i].shared;
	if (count + num_short * units->count >= MAX_COLUMNS)
		return 0;
	for (int i = 0; i < (int)count; i++) {
		for (int unit = 0; !source->declarations.at[i].shared && unit < (int)units->count;
		     unit++) {
			char name[2 * MAX_NAME_LENGTH];
			int column;

			snprintf(name, sizeof(name), "%s.%s", units->at[unit],
				 source_column(source, i));
			column = reader_add_column(reader, name, QUANTITY_UNDECLARED);
			if (column < 0 ||
			    vector_push(&gem5->aliases, (struct alias){ column, i, unit }))
				return -1;
			source->declarations.at[column].shared = true;
		}
	}
	return 0;
}

static double start_tick(const struct clock *clock)
{
	return clock->final_tick - clock->ticks;
}

static int read_dumps(struct gem5 *gem5)
{
	struct spool *spool = &gem5->reader.spool;
	const struct clock *clock = &gem5->clock;
	struct clock last = { NAN, NAN, NAN, NAN, NAN };
	bool was_reset = false, fell = false;
	int more;

	while ((more = read_dump(gem5)) > 0) {
		/* Where time goes back, another run was joined to the file. */
		bool follows = clock->final_tick >= last.final_tick;

		if (follows && start_tick(clock) == start_tick(&last)) {
			gem5->superseded.at[gem5->superseded.count - 1] = true;
		} else if (follows) {
			was_reset = true;
			fell |= clock->instructions < last.instructions;
		}
		if (vector_push(&gem5->superseded, false) ||
		    spool_write_value(spool, SPOOL_END, 0, 0) ||
		    spool_write(spool, clock, sizeof(*clock)))
			return -1;
		last = *clock;
	}
	gem5->may_run_on = was_reset && !fell;
	return more;
}

static bool may_run_on(const struct gem5 *gem5, size_t column)
{
	return gem5->may_run_on &&
	       is_one_of(source_column(&gem5->reader.source, column), SOMETIMES_RESET);
}

static int gem5_open(struct reader *reader)
{
	struct gem5 *gem5 = (struct gem5 *)reader;

	gem5->time = reader_add_column(reader, PERFCNTR_TIME, QUANTITY_COUNT);
	if (gem5->time < 0)
		return -1;
	input_rewind(reader->input, true);
	if (read_dumps(gem5))
		return -1;
	for (size_t i = 0; i < reader->source.declarations.count; i++)
		if (may_run_on(gem5, i))
			reader->source.declarations.at[i].quantity = QUANTITY_UNDECLARED;
	reader->source.shape.kind =
		gem5->units.list.count ? PERFCNTR_SCOPE_UNIT : PERFCNTR_SCOPE_SIMULATION;
	return add_full_names(gem5);
}

static int gem5_define(struct reader *reader, struct perfcntr_catalog *catalog)
{
	const struct gem5 *gem5 = (struct gem5 *)reader;
	struct declaration *columns = reader->source.declarations.at;

	if (gem5_define_metrics(&reader->source, catalog, gem5->camel_case))
		return -1;
	for (size_t i = 0; i < gem5->aliases.count; i++)
		columns[gem5->aliases.at[i].column].quantity =
			columns[gem5->aliases.at[i].original].quantity;
	return 0;
}

static int gem5_settle(struct reader *reader, struct perfcntr_catalog *catalog)
{
	return gem5_restore_metrics(&reader->source, catalog, ((struct gem5 *)reader)->camel_case);
}

static size_t count_values(const struct gem5 *gem5)
{
	return (gem5->units.list.count + 1) * gem5->reader.num_slots;
}

static void note_running_on(const struct gem5 *gem5)
{
	const struct perfcntr_source *source = &gem5->reader.source;

	for (size_t i = 0; i < source->declarations.count; i++)
		if (reader_wants(&gem5->reader, (int)i) && may_run_on(gem5, i))
			perfcntr_note(
				"in %s, %s may include the dumps before it: older releases of "
				"gem5 never reset it",
				source->name, source_column(source, i));
}

static int gem5_start(struct reader *reader)
{
	struct gem5 *gem5 = (struct gem5 *)reader;
	size_t kept = 0;

	for (size_t i = 0; i < gem5->aliases.count; i++)
		if (reader_wants(reader, gem5->aliases.at[i].column))
			gem5->aliases.at[kept++] = gem5->aliases.at[i];
	gem5->aliases.count = kept;
	note_running_on(gem5);
	if (count_values(gem5) > MAX_VALUES)
		return input_fail(reader->input, "more than the limit of %d values in a dump",
				  MAX_VALUES);
	gem5->values = perfcntr_alloc(count_values(gem5), sizeof(*gem5->values));
	return gem5->values ? 0 : -1;
}

static int load_dump(struct gem5 *gem5)
{
	struct reader *reader = &gem5->reader;
	struct spooled_value record;
	int more;

	for (size_t i = 0; i < count_values(gem5); i++)
		gem5->values[i] = NAN;
	while ((more = spool_read_value(&reader->spool, &record)) > 0) {
		if (reader_wants(reader, record.column))
			gem5->values[record.tag * reader->num_slots +
				     reader->slots[record.column]] = record.value;
		for (size_t i = 0; record.tag && i < gem5->aliases.count; i++) {
			const struct alias *alias = &gem5->aliases.at[i];

			if (alias->original == record.column && alias->unit + 1 == record.tag)
				gem5->values[reader->slots[alias->column]] = record.value;
		}
	}
	return more < 0 ? -1 : spool_read(&reader->spool, &gem5->clock, sizeof(gem5->clock));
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

	if (gem5->dump == gem5->superseded.count)
		return 0;
	if (!gem5->next_unit && load_dump(gem5))
		return -1;
	put_values(gem5, 0);
	if (units->count) {
		if (reader_set_scope(reader, units->at[gem5->next_unit++], NULL))
			return -1;
		put_values(gem5, gem5->next_unit);
	}
	/* The seconds are printed with only six decimals. */
	seconds = gem5->clock.ticks / gem5->clock.frequency;
	reader_set_seconds(reader, gem5->time, isfinite(seconds) ? seconds : gem5->clock.seconds);
	reader->block->row[reader->sample] = gem5->dump;
	if (gem5->superseded.at[gem5->dump])
		reader->block->flags[reader->sample] = PERFCNTR_SUPERSEDED;
	if (gem5->next_unit == units->count) {
		gem5->next_unit = 0;
		gem5->dump++;
	}
	return 1;
}

static void gem5_free(struct reader *reader)
{
	struct gem5 *gem5 = (struct gem5 *)reader;

	perfcntr_names_free(&gem5->units);
	name_cache_free(&gem5->statistics);
	free(gem5->superseded.at);
	free(gem5->aliases.at);
	free(gem5->values);
}

const struct reader_format gem5_format = {
	.size = sizeof(struct gem5),
	.open = gem5_open,
	.define = gem5_define,
	.settle = gem5_settle,
	.start = gem5_start,
	.next = gem5_next,
	.free = gem5_free,
};
