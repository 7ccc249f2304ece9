// SPDX-License-Identifier: MIT
#include <errno.h>
#include <getopt.h>
#include <string.h>

#include "cli.h"

#define MAX_OPTIONS 32
#define FIRST_LONG_OPTION 256

static struct options parsed;
static bool has_format;
static size_t num_words;

static const struct {
	unsigned int taken_with;
	struct option_spec spec;
} common[] = {
	{ TAKES_SELECTION,
	  { "group", "G", OPTION_STRINGS, &parsed.groups,
	    "a group's most useful counters, and the metrics they give" } },
	{ TAKES_SELECTION,
	  { "counter", "NAME", OPTION_STRINGS, &parsed.counters,
	    "counters, with commas or as a glob" } },
	{ TAKES_SELECTION,
	  { "metric", "NAME", OPTION_STRINGS, &parsed.metrics, "metrics, likewise" } },
	{ TAKES_SELECTION,
	  { "expr", "NAME=FORMULA", OPTION_STRINGS, &parsed.exprs, "a metric of your own" } },
	{ TAKES_SELECTION,
	  { "preset", "P", OPTION_STRINGS, &parsed.presets,
	    "overview, or another of 'list presets'" } },
	{ TAKES_SELECTION,
	  { "all", NULL, OPTION_FLAG, &parsed.all,
	    "every metric; with --group, every counter of the group" } },
	{ TAKES_DEFINITIONS,
	  { "defs", "FILE", OPTION_STRINGS, &parsed.defs,
	    "metrics from ROCm XML or YAML, or a LIKWID group" } },
	{ TAKES_DEFINITIONS,
	  { "arch", "SECTION", OPTION_STRING, &parsed.arch, "the section of a ROCm file to use" } },
	{ TAKES_DEFINITIONS,
	  { "set", "NAME=VALUE", OPTION_STRINGS, &parsed.sets, "a constant for formulas" } },
	{ TAKES_COLUMNS,
	  { "sum", "GLOB", OPTION_STRINGS, &parsed.sums,
	    "these columns are counts, which add up" } },
	{ TAKES_COLUMNS,
	  { "mean", "GLOB", OPTION_STRINGS, &parsed.means,
	    "these are levels, averaged over time" } },
	{ TAKES_COLUMNS,
	  { "decimal", "MARK", OPTION_STRING, &parsed.decimal,
	    "point or comma, where 1,234 is ambiguous" } },
	{ TAKES_SCOPES,
	  { "scope", "COLUMN", OPTION_STRING, &parsed.scope,
	    "name rows by a column, such as Kernel_Name" } },
	{ TAKES_SCOPES,
	  { "by", "KIND", OPTION_KIND, &parsed.by,
	    "name rows by kernel, thread, region, unit or frame" } },
	{ TAKES_DEVICE,
	  { "device", "D", OPTION_STRING, &parsed.device,
	    "a node's path, or sim[:CHIP][,seed=N][,clock=virtual]" } },
	{ TAKES_INTERVAL,
	  { "interval", "T", OPTION_TIME, &parsed.interval_ns,
	    "a row for every T, such as 100us, 20ms or 2s" } },
	{ TAKES_LIMIT, { "count", "N", OPTION_COUNT, &parsed.count, "stop after N rows" } },
	{ TAKES_LIMIT, { "duration", "T", OPTION_TIME, &parsed.duration_ns, "stop after T" } },
	{ TAKES_FORMAT,
	  { "format", "F", OPTION_FORMAT, &parsed.format,
	    "table, csv, json, perfetto, html or recording" } },
	{ TAKES_LIST_FORMAT,
	  { "format", "F", OPTION_FORMAT, &parsed.format, "table, csv or json" } },
	{ TAKES_OUTPUT,
	  { "output", "FILE", OPTION_STRING, &parsed.output,
	    "write to FILE (-o); its extension is the default for --format" } },
	{ TAKES_OUTPUT, { "force", NULL, OPTION_FLAG, &parsed.force, "overwrite FILE" } },
};

static size_t gather(const struct command *command, const struct option_spec **specs)
{
	size_t count = 0;

	for (size_t i = 0; i < ARRAY_SIZE(common); i++)
		if (command->takes & common[i].taken_with)
			specs[count++] = &common[i].spec;
	for (const struct option_spec *spec = command->options; spec && spec->name; spec++)
		specs[count++] = spec;
	return count;
}

void options_help(const struct command *command)
{
	const struct option_spec *specs[MAX_OPTIONS];
	size_t count = gather(command, specs);

	printf("Usage: perfcntr-cli %s %s\n%s.\n\n", command->name, command->synopsis,
	       command->summary);
	for (size_t i = 0; i < count; i++) {
		const char *argument = specs[i]->argument ? specs[i]->argument : "";

		printf("  --%s %-*s %s\n", specs[i]->name, 18 - (int)strlen(specs[i]->name),
		       argument, specs[i]->help);
	}
	printf("  --%-19s %s\n  --%-19s %s\n", "help", "show this", "version", "show the release");
}

bool parse_time(const char *text, uint64_t *ns)
{
	static const struct {
		const char *suffix;
		double ns;
	} units[] = { { "ns", 1 },  { "us", 1e3 }, { "µs", 1e3 },   { "ms", 1e6 },
		      { "s", 1e9 }, { "m", 60e9 }, { "min", 60e9 }, { "h", 3600e9 } };
	char *suffix;
	double number = strtod(text, &suffix);

	for (size_t i = 0; suffix != text && i < ARRAY_SIZE(units); i++) {
		double scaled = number * units[i].ns;

		if (!strcmp(suffix, units[i].suffix) && scaled >= 0 && scaled < 4e18) {
			*ns = (uint64_t)(scaled + 0.5);
			return true;
		}
	}
	return false;
}

static int parse_bound(const char *option, const char *text, uint64_t *ns)
{
	if (!text || parse_time(strcmp(text, "0") ? text : "0s", ns))
		return 0;
	return fail_usage("--%s takes a time such as 20ms or 2s, not '%s'", option, text);
}

int parse_stretch(const char *from, const char *to, struct perfcntr_query_opts *opts)
{
	if (parse_bound("from", from, &opts->from_ns) || parse_bound("to", to, &opts->to_ns))
		return EXIT_USAGE;
	if (to && opts->from_ns >= opts->to_ns)
		return fail_usage("--to must be later than --from");
	return 0;
}

static int store_count(const struct option_spec *spec, const char *text)
{
	uint64_t *count = spec->target;
	char *end;

	errno = 0;
	*count = strtoull(text, &end, 10);
	if (*text < '0' || *text > '9' || *end || errno || !*count)
		return fail_usage("--%s takes a whole number from 1, not '%s'", spec->name, text);
	return 0;
}

static int store_format(const struct option_spec *spec, const char *text)
{
	int format = perfcntr_format_find(text);

	if (format < 0)
		return fail_usage("--format takes %s, not '%s'", spec->help, text);
	*(enum perfcntr_format *)spec->target = format;
	has_format = true;
	return 0;
}

static int store_kind(const struct option_spec *spec, const char *text)
{
	int kind = perfcntr_scope_kind_find(text);

	if (kind <= 0)
		return fail_usage("--by takes a kind of scope, such as kernel or frame, not '%s'",
				  text);
	*(enum perfcntr_scope_kind *)spec->target = kind;
	return 0;
}

/* No list is longer than the command line. */
static void strings_add(struct strings *list, const char *item)
{
	if (!list->items)
		list->items = xcalloc(num_words + 1, sizeof(*list->items));
	list->items[list->count++] = item;
}

static int store(const struct option_spec *spec, const char *text)
{
	switch (spec->type) {
	case OPTION_FLAG:
		*(bool *)spec->target = true;
		break;
	case OPTION_STRING:
		*(const char **)spec->target = text;
		break;
	case OPTION_STRINGS:
		strings_add(spec->target, text);
		break;
	case OPTION_TIME:
		if (!parse_time(text, spec->target) || !*(uint64_t *)spec->target)
			return fail_usage("--%s takes a time such as 100us, 20ms or 2s, not '%s'",
					  spec->name, text);
		break;
	case OPTION_COUNT:
		return store_count(spec, text);
	case OPTION_FORMAT:
		return store_format(spec, text);
	case OPTION_KIND:
		return store_kind(spec, text);
	}
	return 0;
}

static int read_options(const struct command *command, int argc, char **argv)
{
	const struct option_spec *specs[MAX_OPTIONS];
	struct option longs[MAX_OPTIONS + 1] = { 0 };
	size_t count = gather(command, specs);
	/* "-" returns operands in place, so that only "--" ends the loop early. */
	const char *shorts = command->takes & TAKES_OUTPUT ? "-:o:" : "-:";
	int status = 0;

	for (size_t i = 0; i < count; i++)
		longs[i] = (struct option){ specs[i]->name, specs[i]->type != OPTION_FLAG, NULL,
					    FIRST_LONG_OPTION + (int)i };
	while (!status) {
		const char *word = argv[optind];
		int found = getopt_long(argc, argv, shorts, longs, NULL);

		if (found == -1)
			break;
		if (found == 1)
			strings_add(&parsed.operands, optarg);
		else if (found == 'o')
			parsed.output = optarg;
		else if (found == ':')
			status = fail_usage("%s needs a value", word);
		else if (found == '?')
			status = fail_usage("%s has no option %s; see 'perfcntr-cli %s --help'",
					    command->name, word, command->name);
		else
			status = store(specs[found - FIRST_LONG_OPTION], optarg);
	}
	return status;
}

int options_parse(const struct command *command, int argc, char **argv, struct options **options)
{
	int status;

	num_words = argc;
	status = read_options(command, argc, argv);
	if (status)
		return status;
	if (command->takes & TAKES_COMMAND)
		parsed.command = optind < argc ? argv + optind : NULL;
	else
		while (optind < argc)
			strings_add(&parsed.operands, argv[optind++]);

	if (parsed.operands.count > command->max_operands)
		return fail_usage("unexpected '%s'%s; see 'perfcntr-cli --help'",
				  parsed.operands.items[command->max_operands],
				  command->takes & TAKES_COMMAND ? " (a command goes after --)" :
								   "");
	if (parsed.operands.count < command->min_operands)
		return fail_usage("usage: perfcntr-cli %s %s", command->name, command->synopsis);
	if (parsed.count && parsed.duration_ns)
		return fail_usage("give --count or --duration, not both");
	if (!has_format && parsed.output)
		parsed.format = perfcntr_format_for_path(parsed.output);
	*options = &parsed;
	return 0;
}
