// SPDX-License-Identifier: MIT
#include <math.h>

#include "threshold.h"

/* In percent: a smaller change is not called better or worse. */
#define NOTABLE_CHANGE 1.0

struct diff {
	const struct options *options;
	struct run a, b;
	struct strings names;
	size_t num_shown; /* the clock may follow them, only to be compared */
	const char *clock;
	enum basis basis;
	struct thresholds thresholds;
};

static const char *const basis_names[NUM_BASES] = { "frame", "second", "row", "run" };
static const char *per;
static struct read_opts read_opts;
static struct strings threshold_texts;

static int parse_own_options(struct diff *diff)
{
	while (per && diff->basis < NUM_BASES && strcmp(per, basis_names[diff->basis]) != 0)
		diff->basis++;
	if (diff->basis == NUM_BASES)
		return fail_usage("--per takes frame, second, row or run, not '%s'", per);
	return thresholds_parse(&threshold_texts, &diff->thresholds);
}

static bool has_name(const struct strings *list, const char *name)
{
	for (size_t i = 0; i < list->count; i++)
		if (!strcmp(list->items[i], name))
			return true;
	return false;
}

static void take_names(struct diff *diff, const struct run *from, const struct run *other)
{
	struct buffer left_out = { 0 };

	for (size_t i = 0; i < from->outputs.count; i++) {
		const char *name = from->outputs.items[i];

		if (has_name(&diff->names, name))
			continue;
		if (has_name(&other->outputs, name) || run_can_compute(other, name))
			strings_add(&diff->names, name);
		else
			put_format(&left_out, "%s%s", left_out.length ? ", " : "", name);
	}
	if (left_out.length)
		note("only in %s, so not compared: %s", from->source->name,
		     buffer_string(&left_out));
	free(left_out.data);
}

/* The GPU's clock is the first metric in Hz that both can give. */
static void find_clock(struct diff *diff)
{
	for (size_t i = 0; i < perfcntr_catalog_count(diff->a.catalog) && !diff->clock; i++) {
		struct perfcntr_metric_info info = { .size = sizeof(info) };

		perfcntr_catalog_describe(diff->a.catalog, i, &info);
		if (info.kind == PERFCNTR_METRIC_DERIVED && !strcmp(info.unit, "Hz") &&
		    run_can_compute(&diff->a, info.name) && run_can_compute(&diff->b, info.name))
			diff->clock = info.name;
	}
	if (diff->clock && !has_name(&diff->names, diff->clock))
		strings_add(&diff->names, diff->clock);
}

static int choose_names(struct diff *diff)
{
	take_names(diff, &diff->a, &diff->b);
	take_names(diff, &diff->b, &diff->a);
	diff->num_shown = diff->names.count;
	if (!diff->num_shown)
		return fail("%s and %s have no metric in common", diff->a.source->name,
			    diff->b.source->name);
	if (thresholds_check_names(&diff->thresholds, &diff->names))
		return EXIT_USAGE;
	find_clock(diff);
	return 0;
}

static int choose_basis(struct diff *diff)
{
	bool frames = diff->a.source->frames && diff->b.source->frames;
	bool timed = diff->a.duration_ns && diff->b.duration_ns;

	if (!per)
		diff->basis = frames ? PER_FRAME : timed ? PER_SECOND : PER_ROW;
	if ((diff->basis == PER_FRAME && !frames) || (diff->basis == PER_SECOND && !timed))
		return fail("--per %s needs %s in both inputs", per,
			    diff->basis == PER_FRAME ? "frames" : "durations");
	return 0;
}

static double percent_change(double a, double b)
{
	return a == b ? 0 : 100 * (b - a) / fabs(a);
}

static double max_frequency(const struct run *run)
{
	struct perfcntr_metric_info info = { .size = sizeof(info) };
	int index = perfcntr_catalog_find(run->catalog, "MAX_FREQ");

	if (index < 0 || perfcntr_catalog_describe(run->catalog, index, &info))
		return NAN;
	return info.kind == PERFCNTR_METRIC_CONSTANT ? info.value : NAN;
}

static void compare_clocks(const char *what, double a, double b)
{
	if (fabs(percent_change(a, b)) >= NOTABLE_CHANGE)
		note("the %s differs: %.0f MHz, then %.0f MHz", what, a / 1e6, b / 1e6);
}

static void note_conditions(const struct diff *diff)
{
	const struct source *a = diff->a.source, *b = diff->b.source;

	if (a->chip && b->chip && a->chip != b->chip)
		note("the chip differs: %s, then %s", source_chip_name(a), source_chip_name(b));
	if (a->simulated != b->simulated)
		note("only %s is simulated", a->simulated ? a->name : b->name);
	compare_clocks("highest GPU clock", max_frequency(&diff->a), max_frequency(&diff->b));
	for (size_t m = 0; m < diff->names.count && diff->clock; m++)
		if (!strcmp(diff->names.items[m], diff->clock))
			compare_clocks("GPU clock", diff->a.figures[m].total,
				       diff->b.figures[m].total);
}

static struct change change_of(const struct diff *diff, size_t m)
{
	const struct figure *a = &diff->a.figures[m], *b = &diff->b.figures[m];
	bool by_row = a->averaged || (a->duration && diff->basis == PER_SECOND);
	enum basis basis = by_row ? PER_ROW : diff->basis;
	struct change change = {
		.figure = a,
		.basis = basis,
		.a = figure_value(a, basis),
		.b = figure_value(b, basis),
		.a_spread = figure_spread(a, basis),
		.b_spread = figure_spread(b, basis),
		.better = a->better ? a->better : b->better,
		.status = a->status > b->status ? a->status : b->status,
	};

	change.percent = percent_change(change.a, change.b);
	return change;
}

/* One input may have a metric's counters, and the other only a column of its results. */
static void compare_like_with_like(struct diff *diff)
{
	for (size_t m = 0; m < diff->names.count; m++) {
		struct figure *a = &diff->a.figures[m], *b = &diff->b.figures[m];

		a->averaged = b->averaged = a->averaged || b->averaged;
		a->amount = b->amount = a->averaged || (a->amount && b->amount);
	}
}

static const char *verdict(const struct change *change)
{
	if (isnan(change->percent))
		return NULL;
	if (fabs(change->percent) < NOTABLE_CHANGE)
		return "same";
	if (!change->better)
		return change->percent > 0 ? "up" : "down";
	return (change->percent > 0) == (change->better == PERFCNTR_BETTER_HIGHER) ? "better" :
										     "worse";
}

static void list_change(const struct diff *diff, struct listing *listing, size_t m)
{
	const struct change change = change_of(diff, m);
	const char *unit = change.figure->unit;
	bool table = diff->options->format == FORMAT_TABLE;

	listing_text(listing, change.figure->name);
	listing_text(listing, table ? unit_symbol(unit) : unit);
	listing_text(listing, change.figure->amount ? basis_names[change.basis] : NULL);
	listing_number(listing, change.a);
	listing_number(listing, change.a_spread);
	listing_number(listing, change.b);
	listing_number(listing, change.b_spread);
	listing_change(listing, change.percent);
	listing_text(listing, better_name(change.better));
	listing_text(listing, verdict(&change));
	listing_text(listing, change.status || !table ? perfcntr_status_name(change.status) : NULL);
	if (table)
		return;
	listing_bool(listing, thresholds_exceeded(&diff->thresholds, &change));
	listing_bool(listing, diff->a.source->simulated || diff->b.source->simulated);
}

static void put_run(struct buffer *out, const char *label, const struct run *run)
{
	put_text(out, label);
	put_title(out, run->source);
	put_text(out, "; ");
	put_extent(out,
		   &(struct overall){ .num_rows = run->num_rows, .duration_ns = run->duration_ns });
	put_char(out, '\n');
}

static int print_changes(const struct diff *diff, FILE *file)
{
	static const char *const keys[] = { "name",	"unit",	   "per",      "a",
					    "a_spread", "b",	   "b_spread", "change_percent",
					    "better",	"verdict", "status",   "exceeded",
					    "simulated" };
	static const char *const headings[] = { "metric", "unit",    "per",   "A",
						"±",	  "B",	     "±",     "change",
						"better", "verdict", "status" };
	bool table = diff->options->format == FORMAT_TABLE;
	struct buffer heading = { 0 };
	struct listing *listing;
	int status;

	if (table) {
		put_run(&heading, "A  ", &diff->a);
		put_run(&heading, "B  ", &diff->b);
		put_char(&heading, '\n');
		output_send(file, &heading);
		free(heading.data);
	}
	status = listing_new(file, diff->options->format, table ? headings : keys,
			     table ? ARRAY_SIZE(headings) : ARRAY_SIZE(keys), &listing);
	if (status)
		return status;
	for (size_t m = 0; m < diff->num_shown; m++)
		list_change(diff, listing, m);
	listing_end(listing);
	return 0;
}

static int check_thresholds(const struct diff *diff)
{
	int status = 0;

	for (size_t m = 0; m < diff->num_shown; m++) {
		const struct change change = change_of(diff, m);

		status |= thresholds_enforce(&diff->thresholds, &change);
	}
	return status;
}

/* Raw counters have no direction, and mostly only get in the way of a general threshold. */
static bool should_watch_undirected(const struct diff *diff)
{
	const struct options *options = diff->options;

	if (options->metrics.count || options->exprs.count || options->counters.count)
		return true;
	for (size_t m = 0; m < diff->num_shown; m++)
		if (change_of(diff, m).better)
			return false;
	return true;
}

static int compare(struct diff *diff, FILE *file)
{
	const struct options *options = diff->options;
	int status = run_open(&diff->a, options->operands.items[0], &read_opts, options);

	if (!status)
		status = run_open(&diff->b, options->operands.items[1], &read_opts, options);
	if (!status)
		status = choose_names(diff);
	if (!status)
		status = run_measure(&diff->a, &diff->names);
	if (!status)
		status = run_measure(&diff->b, &diff->names);
	if (!status)
		status = choose_basis(diff);
	if (status)
		return status;
	compare_like_with_like(diff);
	diff->thresholds.watch_undirected = should_watch_undirected(diff);
	status = print_changes(diff, file);
	if (status)
		return status;
	note_conditions(diff);
	return check_thresholds(diff);
}

static int diff_run(const struct options *options)
{
	struct diff diff = { .options = options };
	int status = parse_own_options(&diff);
	FILE *file;

	if (!status)
		status = output_open(options, &file);
	if (!status) {
		status = compare(&diff, file);
		if (output_close(options, file) && !status)
			status = EXIT_FAILURE;
	}
	if ((run_close(&diff.a) | run_close(&diff.b)) && !status)
		status = EXIT_FAILURE;
	free(diff.names.items);
	thresholds_free(&diff.thresholds);
	return status;
}

static const struct option_spec diff_options[] = {
	{ "threshold", "[NAME=]P%", OPTION_STRINGS, &threshold_texts,
	  "exit with 1 if a metric gets worse by more than P%" },
	{ "per", "BASIS", OPTION_STRING, &per, "compare amounts per frame, second, row or run" },
	{ "decimal", "MARK", OPTION_STRING, &read_opts.decimal,
	  "point or comma, where 1,234 is ambiguous" },
	{ 0 },
};

const struct command diff_command = {
	.name = "diff",
	.synopsis = "A B [SELECTION] [--threshold [NAME=]P%]...",
	.summary = "Show how each metric changed from one run to another",
	.takes = TAKES_SELECTION | TAKES_DEFINITIONS | TAKES_FORMAT | TAKES_OUTPUT,
	.min_operands = 2,
	.max_operands = 2,
	.options = diff_options,
	.run = diff_run,
};
