// SPDX-License-Identifier: MIT
/* From the options to a source, its definitions, and what is selected from it. */
#include <math.h>
#include <string.h>

#include "cli.h"

static size_t entries_before_sets;

static char *assignment_name(const char *assignment)
{
	const char *end = strchr(assignment, '=');

	assignment += strspn(assignment, " \t");
	while (end && end > assignment && strchr(" \t", end[-1]))
		end--;
	return end && end > assignment ? xasprintf("%.*s", (int)(end - assignment), assignment) :
					 NULL;
}

struct perfcntr_metric_info catalog_entry(const struct perfcntr_catalog *catalog, int index)
{
	struct perfcntr_metric_info info = { .size = sizeof(info), .unit = "", .description = "" };

	if (index >= 0)
		perfcntr_catalog_describe(catalog, index, &info);
	return info;
}

static struct perfcntr_metric_info entry_named(const struct perfcntr_catalog *catalog,
					       const char *name)
{
	return catalog_entry(catalog, perfcntr_catalog_match(catalog, name));
}

static int set_constant(struct perfcntr_catalog *catalog, const char *name, const char *text)
{
	char *end;
	double value = strtod(text, &end);
	int index = perfcntr_catalog_match(catalog, name);

	if (end == text || end[strspn(end, " \t")] || !isfinite(value))
		return fail_usage("--set %s takes a number, not '%s'", name, text);
	/* --set num_sp=8 changes NUM_SP, but --set N=1 --set n=2 makes two constants. */
	if (index >= 0 && (size_t)index < entries_before_sets)
		name = catalog_entry(catalog, index).name;
	return perfcntr_catalog_set_constant(catalog, name, value) ? fail_library() : 0;
}

static int define_metric(struct perfcntr_catalog *catalog, const char *name, const char *text)
{
	struct perfcntr_metric_info info = {
		.size = sizeof(info),
		.name = name,
		.formula = text + strspn(text, " \t"),
		.kind = PERFCNTR_METRIC_DERIVED,
	};

	if (perfcntr_catalog_define(catalog, &info))
		return fail_library();
	if (entry_named(catalog, name).kind == PERFCNTR_METRIC_CONSTANT)
		return fail_usage("%s is a constant; change it with --set", name);
	return 0;
}

static int assign_each(const struct strings *assignments, const char *usage,
		       int (*assign)(struct perfcntr_catalog *, const char *, const char *),
		       struct perfcntr_catalog *catalog)
{
	int status = 0;

	for (size_t i = 0; !status && i < assignments->count; i++) {
		const char *assignment = assignments->items[i];
		char *name = assignment_name(assignment);

		status = name ? assign(catalog, name, strchr(assignment, '=') + 1) :
				fail_usage("%s, not '%s'", usage, assignment);
		free(name);
	}
	return status;
}

static int load(struct perfcntr_catalog *catalog, const char *path, const char *section)
{
	const struct perfcntr_load_opts opts = { .size = sizeof(opts), .arch = section };
	const char *problem;
	size_t known = 0;

	while (perfcntr_catalog_problem(catalog, known))
		known++;
	if (perfcntr_definitions_load(catalog, path, &opts))
		return fail_library();
	/* The first is shown, since it may come from this chip, which check does not know of. */
	problem = perfcntr_catalog_problem(catalog, known);
	if (problem)
		note("%s has broken definitions, which are left out; see 'perfcntr-cli check %s'. The first:\n  %.*s",
		     path, path, (int)strcspn(problem, "\n"), problem);
	return 0;
}

int apply_definitions(const struct options *options, const char *section,
		      struct perfcntr_catalog *catalog)
{
	int status = 0;

	for (size_t i = 0; !status && i < options->defs.count; i++)
		status = load(catalog, options->defs.items[i], section);
	entries_before_sets = perfcntr_catalog_count(catalog);
	if (!status)
		status = assign_each(&options->sets, "--set takes NAME=VALUE", set_constant,
				     catalog);
	if (!status)
		status = assign_each(&options->exprs, "--expr takes NAME=FORMULA", define_metric,
				     catalog);
	protect_inputs(catalog);
	return status;
}

/* Close @source even after a failure. It stays NULL if the device cannot be opened. */
int open_device(const struct options *options, struct perfcntr_source **source)
{
	*source = NULL;
	if (perfcntr_source_open(options->device, source))
		return fail_library();
	return apply_definitions(options, options->arch, perfcntr_source_catalog(*source));
}

static int parse_decimal(const char *text, char *mark)
{
	if (text && strcasecmp(text, "point") != 0 && strcasecmp(text, "comma") != 0)
		return fail_usage("--decimal takes point or comma, not '%s'", text);
	if (text)
		*mark = strcasecmp(text, "comma") ? '.' : ',';
	return 0;
}

/* --arch is a chip if there is one of that name, and else a section for --defs. */
int open_files(const struct options *options, const char *path, const char *const *more_paths,
	       struct perfcntr_source **source)
{
	struct perfcntr_file_opts opts = {
		.size = sizeof(opts),
		.counts = options->sums.items,
		.levels = options->means.items,
		.scope_column = options->scope,
		.name_scopes = options->by || options->format == PERFCNTR_FORMAT_PERFETTO ||
			       options->format == PERFCNTR_FORMAT_HTML,
		.more_paths = more_paths,
	};
	const char *section = options->arch;

	*source = NULL;
	if (parse_decimal(options->decimal, &opts.decimal_mark))
		return EXIT_USAGE;
	if (section && !perfcntr_chip_find(section, &opts.chip))
		section = NULL;
	if (section && !options->defs.count && strncmp(section, "gfx", strlen("gfx")) != 0)
		return fail("--arch names a chip, or a section of --defs: %s",
			    perfcntr_last_error());
	if (perfcntr_source_open_file(path, &opts, source))
		return fail_library();
	return apply_definitions(options, section, perfcntr_source_catalog(*source));
}

int open_file(const struct options *options, const char *path, struct perfcntr_source **source)
{
	return open_files(options, path, NULL, source);
}

bool has_selection(const struct options *options)
{
	return options->all || options->groups.count || options->counters.count ||
	       options->metrics.count || options->exprs.count || options->defs.count ||
	       options->presets.count;
}

/* Each --expr selects the metric that it defines. Call this once those have been applied. */
const struct perfcntr_selection *selection_of(const struct options *options)
{
	static struct perfcntr_selection selection;
	size_t count = options->metrics.count;
	const char **metrics;

	if (selection.size)
		return &selection;
	metrics = xcalloc(count + options->exprs.count + 1, sizeof(*metrics));
	for (size_t i = 0; i < count; i++)
		metrics[i] = options->metrics.items[i];
	for (size_t i = 0; i < options->exprs.count; i++)
		metrics[count + i] = assignment_name(options->exprs.items[i]);
	selection = (struct perfcntr_selection){
		.size = sizeof(selection),
		.groups = options->groups.items,
		.counters = options->counters.items,
		.presets = options->presets.items,
		.metrics = metrics,
		.all = options->all,
	};
	return &selection;
}
