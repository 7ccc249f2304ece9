// SPDX-License-Identifier: MIT
/* explain: the adviser's verdicts on a file or on a few seconds of a GPU. */
#include <string.h>

#include "display/progress.h"
#include "display/verdict.h"
#include "measure.h"

#define LIVE_INTERVAL_NS 10000000
#define LIVE_DURATION_NS (4 * NSEC_PER_SEC)
#define DEFAULT_SHOWN 10

static const char *from, *to;
static struct strings exprs;
static uint64_t duration_ns, top;

static const char *path_of(const struct options *options)
{
	return options->operands.count ? options->operands.items[0] : NULL;
}

static int check_options(const struct options *options)
{
	if (options->format > PERFCNTR_FORMAT_JSON)
		return fail_usage("explain is written as a table, csv or json");
	if (path_of(options) && (options->device || duration_ns))
		return fail_usage("--device and --duration are for a GPU, not a file");
	if (!path_of(options) && (from || to || options->scope || options->by ||
				  options->sums.count || options->means.count || options->decimal))
		return fail_usage(
			"--from, --to, --scope, --by, --sum, --mean and --decimal need a file");
	return 0;
}

static void put_word(FILE *line, const char *text)
{
	char *word = shell_word(text);

	fprintf(line, " %s", word);
	free(word);
}

static void put_option(FILE *line, const char *option, const char *value)
{
	if (!value)
		return;
	put_word(line, option);
	put_word(line, value);
}

static void put_options(FILE *line, const char *option, const struct strings *values)
{
	for (size_t i = 0; i < values->count; i++)
		put_option(line, option, values->items[i]);
}

/* Rounding is harmless, since a row goes where its middle is. */
static void put_time(FILE *line, const char *option, uint64_t ns)
{
	fprintf(line, " %s %.11gs", option, (double)ns / 1e9);
}

static void put_definitions(FILE *line, const struct options *options)
{
	put_option(line, "--arch", options->arch);
	put_options(line, "--defs", &options->defs);
	put_options(line, "--set", &options->sets);
	put_options(line, "--expr", &options->exprs);
}

static void put_eval(FILE *line, const struct options *options,
		     const struct perfcntr_verdict *verdict)
{
	const char *path = path_of(options);
	char *safe_path = xasprintf("%s%s", path[0] == '-' && path[1] ? "./" : "", path);
	bool is_stretch = !*verdict->scope.name && verdict->to_ns;
	bool is_group = *verdict->scope.name && (options->scope || options->by ||
						 verdict->scope.kind != PERFCNTR_SCOPE_ROW);

	put_option(line, "eval", safe_path);
	free(safe_path);
	put_definitions(line, options);
	put_options(line, "--sum", &options->sums);
	put_options(line, "--mean", &options->means);
	put_option(line, "--decimal", options->decimal);
	put_option(line, "--scope", options->scope);
	put_option(line, "--by", options->by ? perfcntr_scope_kind_name(options->by) : NULL);
	if (is_group && !options->scope && !options->by)
		put_option(line, "--by", perfcntr_scope_kind_name(verdict->scope.kind));
	/* Otherwise --expr would select only what it defines. */
	if (options->exprs.count)
		put_word(line, "--all");
	if (is_stretch && verdict->can_cut) {
		put_time(line, "--from", verdict->from_ns);
		put_time(line, "--to", verdict->to_ns);
	} else {
		put_option(line, "--from", from);
		put_option(line, "--to", to);
	}
	if (is_group || (is_stretch && verdict->can_cut))
		put_word(line, "--summary");
}

static char *closer_look(const struct options *options, const struct perfcntr_verdict *verdict)
{
	char *text = NULL;
	size_t size;
	FILE *line = open_memstream(&text, &size);

	if (!line)
		return xstrdup("");
	fputs("perfcntr-cli", line);
	if (path_of(options)) {
		put_eval(line, options, verdict);
	} else {
		put_word(line, "top");
		put_option(line, "--device", options->device);
		put_definitions(line, options);
		put_option(line, "--preset", verdict->preset);
	}
	fclose(line);
	return text;
}

static void list_verdict(struct perfcntr_listing *cells, const struct perfcntr_verdict *verdict,
			 const char *command)
{
	const char *metrics[PERFCNTR_MAX_EVIDENCE], *also[VERDICT_MAX_ALSO];
	double values[PERFCNTR_MAX_EVIDENCE];
	char *scope = verdict_scope(verdict);

	for (size_t i = 0; i < verdict->num_evidence; i++) {
		metrics[i] = verdict->evidence[i].metric;
		values[i] = verdict->evidence[i].value;
	}
	if (verdict->to_ns) {
		perfcntr_listing_integer(cells, verdict->from_ns);
		perfcntr_listing_integer(cells, verdict->to_ns);
	} else {
		perfcntr_listing_text(cells, NULL);
		perfcntr_listing_text(cells, NULL);
	}
	perfcntr_listing_text(cells, scope);
	if (verdict->has_gpu_time)
		perfcntr_listing_integer(cells, verdict->gpu_ns);
	else
		perfcntr_listing_text(cells, NULL);
	perfcntr_listing_text(cells, perfcntr_bound_name(verdict->bound));
	perfcntr_listing_texts(cells, also, verdict_also(verdict, also));
	perfcntr_listing_named_numbers(cells, metrics, values, verdict->num_evidence);
	perfcntr_listing_text(cells, verdict->advice);
	perfcntr_listing_text(cells, *verdict->doubt ? verdict->doubt : NULL);
	perfcntr_listing_texts(cells, verdict->missing, verdict->num_missing);
	perfcntr_listing_text(cells, verdict->preset);
	perfcntr_listing_text(cells, command);
	perfcntr_listing_bool(cells, verdict->simulated);
	free(scope);
}

static int list_verdicts(const struct options *options, struct perfcntr_adviser *adviser,
			 struct perfcntr_output *output)
{
	static const char *const keys[] = { "from_ns", "to_ns",	   "scope",    "gpu_ns", "bound",
					    "also",    "evidence", "advice",   "doubt",	 "missing",
					    "preset",  "command",  "simulated" };
	const struct perfcntr_verdict *verdict;
	struct perfcntr_listing *cells;
	int err = perfcntr_listing_new(output, options->format, keys, ARRAY_SIZE(keys), &cells);

	if (err)
		return fail_with(err);
	for (size_t i = 0; (!top || i < top) && (verdict = perfcntr_adviser_part(adviser, i));
	     i++) {
		char *command = closer_look(options, verdict);

		list_verdict(cells, verdict, command);
		free(command);
	}
	perfcntr_listing_end(cells);
	return 0;
}

static void print_verdicts(const struct options *options, struct perfcntr_adviser *adviser,
			   FILE *file)
{
	const struct perfcntr_verdict *verdict;
	const struct perfcntr_verdict whole = *perfcntr_adviser_whole(adviser);
	size_t shown = top ? top : DEFAULT_SHOWN, count = 0, lacking = SIZE_MAX;
	bool has_evidence = false;

	for (; (verdict = perfcntr_adviser_part(adviser, count)); count++) {
		char *command;

		if (count >= shown)
			continue;
		if (!count && verdict->simulated)
			fputs("SIMULATED, not a real GPU\n\n", file);
		if (verdict->num_missing)
			lacking = count;
		has_evidence |= verdict->num_evidence > 0;
		verdict_print_heading(file, count + 1, verdict, &whole);
		verdict_print(file, verdict);
		command = closer_look(options, verdict);
		fputs("   Look closer: ", file);
		perfcntr_put_printable(file, command, "");
		fputs("\n\n", file);
		free(command);
	}
	if (count > shown)
		fprintf(file, "And %zu more; give --top N to see them.\n", count - shown);
	if (lacking != SIZE_MAX)
		verdict_print_missing(file, perfcntr_adviser_part(adviser, lacking));
	if (path_of(options) && lacking != SIZE_MAX && !has_evidence)
		fputs("If the file has them under other names, give --expr 'NAME=\"COLUMN\"'.\n",
		      file);
	fputs("The thresholds are fitted to a few published runs, and not validated.\n", file);
}

static int read_to_end(struct perfcntr_source *source, struct perfcntr_query *query)
{
	static const struct command_hooks no_command;
	struct measurement m = { .source = source, .query = query };
	int status = 0, result;

	if (perfcntr_source_device(source))
		signals_catch();
	progress_begin(NULL, PERFCNTR_FORMAT_TABLE);
	result = measurement_read(&m, &no_command, &status);
	progress_clear();
	return result ? fail_with(result) : status;
}

static int write_verdicts(const struct options *options, struct perfcntr_adviser *adviser,
			  struct perfcntr_output *output)
{
	if (!perfcntr_adviser_part(adviser, 0))
		return fail("there are no rows to explain");
	if (options->format != PERFCNTR_FORMAT_TABLE)
		return list_verdicts(options, adviser, output);
	print_verdicts(options, adviser, perfcntr_output_stream(output));
	return 0;
}

static int explain(const struct options *options)
{
	struct perfcntr_query_opts opts = { .size = sizeof(opts), .by = options->by };
	struct perfcntr_adviser *adviser = NULL;
	struct perfcntr_source *source = NULL;
	struct perfcntr_output *output = NULL;
	struct perfcntr_query *query = NULL;
	const char *path = path_of(options);
	int status = check_options(options);

	if (!path) {
		opts.interval_ns = LIVE_INTERVAL_NS;
		opts.duration_ns = duration_ns ? duration_ns : LIVE_DURATION_NS;
		opts.stretch = true;
	}
	if (!status)
		status = parse_stretch(from, to, &opts);
	if (!status)
		status = path ? open_file(options, path, &source) : open_device(options, &source);
	if (!status && (perfcntr_query_new_for_advice(source, &opts, &query) ||
			perfcntr_query_advise(query, &adviser)))
		status = fail_library();
	if (!status)
		status = open_output(options, &output);
	if (!status)
		status = read_to_end(source, query);
	if (!status)
		status = write_verdicts(options, adviser, output);
	perfcntr_query_free(query);
	perfcntr_source_close(source);
	return close_output(output, status);
}

/* The adviser makes its own selection, so of those options it takes only --expr. */
static int run_explain(const struct options *options)
{
	static struct options with_exprs;

	with_exprs = *options;
	with_exprs.exprs = exprs;
	return explain(&with_exprs);
}

static const struct option_spec own_options[] = {
	{ "from", "T", OPTION_STRING, &from, "leave out what is before T, counted from the start" },
	{ "to", "T", OPTION_STRING, &to, "leave out what is after T" },
	{ "duration", "T", OPTION_TIME, &duration_ns,
	  "without FILE, measure for T; by default 4s" },
	{ "expr", "NAME=FORMULA", OPTION_STRINGS, &exprs,
	  "supply a metric or a counter from other columns" },
	{ "top", "N", OPTION_COUNT, &top, "only the N with the most GPU time; a table shows 10" },
	{ 0 },
};

const struct command explain_command = {
	.name = "explain",
	.synopsis = "FILE [--from T] [--to T] | [--device D] [--duration T]",
	.summary = "Say what limits the GPU in each phase, frame or kernel, and what to try",
	.takes = TAKES_DEFINITIONS | TAKES_COLUMNS | TAKES_SCOPES | TAKES_DEVICE |
		 TAKES_LIST_FORMAT | TAKES_OUTPUT,
	.max_operands = 1,
	.options = own_options,
	.run = run_explain,
};
