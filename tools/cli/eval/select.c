// SPDX-License-Identifier: MIT
/* From the selection options, or their absence, to what a file can give. */
#include <string.h>

#include "pipeline.h"
#include "read/names.h"

/* Definitions in this category only rename a file's counts, for other formulas to use. */
#define INPUTS_CATEGORY "ROCm inputs"

struct chooser {
	const struct source *source;
	const struct perfcntr_catalog *catalog;
	struct strings *outputs;
	struct names chosen;
	struct strings metrics; /* every derived one */
	struct perfcntr_program *program; /* of those, or NULL until it is needed */
};

/* If not, perfcntr_last_error() says why. */
static bool can_compute(const struct source *source, const struct perfcntr_catalog *catalog,
			const char *name)
{
	struct perfcntr_program *program;

	if (compile_for_source(source, catalog, &(struct strings){ &name, 1 }, false, &program))
		return false;
	perfcntr_program_free(program);
	return true;
}

/* @name must last as long as the catalog or the source. */
static void choose(struct chooser *chooser, const char *name)
{
	if ((size_t)names_add(&chooser->chosen, name) == chooser->outputs->count)
		strings_add(chooser->outputs, name);
}

/* Under the catalog's spelling, so that asking twice gives one column. */
static void choose_named(struct chooser *chooser, const char *name)
{
	int index = perfcntr_catalog_match(chooser->catalog, name);

	choose(chooser, index < 0 ? name : catalog_entry(chooser->catalog, index).name);
}

static int choose_expr(struct chooser *chooser, const char *expr)
{
	int index = catalog_find_expr(chooser->catalog, expr);

	if (index < 0)
		return fail_library();
	choose(chooser, catalog_entry(chooser->catalog, index).name);
	return 0;
}

static int compile_metrics(struct chooser *chooser)
{
	if (chooser->program)
		return 0;
	for (size_t i = 0; i < perfcntr_catalog_count(chooser->catalog); i++) {
		struct perfcntr_metric_info info = catalog_entry(chooser->catalog, i);

		if (info.kind == PERFCNTR_METRIC_DERIVED &&
		    strcmp(info.category, INPUTS_CATEGORY) != 0)
			strings_add(&chooser->metrics, info.name);
	}
	if (chooser->metrics.count &&
	    compile_for_source(chooser->source, chooser->catalog, &chooser->metrics, true,
			       &chooser->program))
		return fail_library();
	return 0;
}

static int group_of(const struct perfcntr_chip *chip, const char *column)
{
	struct perfcntr_counter_info info = { .size = sizeof(info) };
	int counter = perfcntr_chip_match_counter(chip, column);

	return counter < 0 || perfcntr_chip_describe_counter(chip, counter, &info) ?
		       -1 :
		       (int)info.group;
}

/* What has no inputs is a constant by another name. @group is -1 for any. */
static bool applies(const struct chooser *chooser, size_t metric, int group)
{
	const size_t *inputs;
	size_t count = perfcntr_program_needs(chooser->program, metric, &inputs);

	if (!perfcntr_program_can_compute(chooser->program, metric) ||
	    may_join_passes(chooser->source, chooser->program, metric))
		return false;
	for (size_t i = 0; i < count; i++)
		if (group < 0 ||
		    group_of(chooser->source->chip,
			     perfcntr_program_input_name(chooser->program, inputs[i])) == group)
			return true;
	return false;
}

static int choose_metrics(struct chooser *chooser, int group)
{
	int status = compile_metrics(chooser);

	for (size_t i = 0; i < chooser->metrics.count && !status; i++)
		if (applies(chooser, i, group))
			choose(chooser, chooser->metrics.items[i]);
	return status;
}

static int choose_group(struct chooser *chooser, const char *name)
{
	const struct source *source = chooser->source;
	int group = perfcntr_chip_find_group(source->chip, name);
	bool found = false;

	if (group < 0)
		return fail_library();
	for (size_t i = 0; i < source->num_columns; i++) {
		if (group_of(source->chip, source->columns[i]) == group) {
			choose_named(chooser, source->columns[i]);
			found = true;
		}
	}
	return found ? choose_metrics(chooser, group) :
		       fail("%s has no counter of group %s", source->name, name);
}

static int choose_preset(struct chooser *chooser, const char *name)
{
	const struct source *source = chooser->source;
	const struct perfcntr_preset *preset = preset_find(source->chip, name);
	size_t found = 0;

	if (!preset)
		return EXIT_FAILURE;
	for (size_t i = 0; i < preset->num_members; i++) {
		if (can_compute(source, chooser->catalog, preset->members[i])) {
			choose_named(chooser, preset->members[i]);
			found++;
		}
	}
	if (!found)
		return fail("%s lacks the counters of preset %s", source->name, name);
	if (found < preset->num_members)
		note("%s has the counters for %zu of the %zu in preset %s", source->name, found,
		     preset->num_members, name);
	return 0;
}

/* Names the first thing that a file of definitions lacks: mostly it is the wrong file. */
static int explain_no_metric(const struct chooser *chooser)
{
	const struct source *source = chooser->source;

	for (size_t i = chooser->metrics.count; i--;)
		if (!can_compute(source, chooser->catalog, chooser->metrics.items[i]))
			return fail("%s has the inputs of no metric; for example: %s", source->name,
				    perfcntr_last_error());
	return fail("no metric is defined for %s; give --defs or --expr", source->name);
}

static bool has_adreno_counters(const struct source *source)
{
	const struct perfcntr_chip *chip;

	for (unsigned int i = 0; (chip = perfcntr_chip_at(i)); i++)
		for (size_t column = 0; column < source->num_columns && column < 16; column++)
			if (perfcntr_chip_match_counter(chip, source->columns[column]) >= 0)
				return true;
	return false;
}

static int choose_default(struct chooser *chooser, const struct options *options)
{
	const struct source *source = chooser->source;

	for (size_t i = 0; i < source->outputs.count; i++)
		choose_named(chooser, source->outputs.items[i]);
	if (choose_metrics(chooser, -1))
		return EXIT_FAILURE;
	if (chooser->outputs->count)
		return 0;
	if (options->defs.count || !source->fallback.count)
		explain_no_metric(chooser);
	else if (!source->chip && has_adreno_counters(source))
		note("for metrics, name the chip that these counters are from, as in --arch a740");
	for (size_t i = 0; i < source->fallback.count; i++)
		choose(chooser, source->fallback.items[i]);
	return chooser->outputs->count ? 0 : EXIT_FAILURE;
}

static int choose_outputs(struct chooser *chooser, const struct options *options)
{
	int status = 0;

	if ((options->groups.count || options->presets.count) && !chooser->source->chip)
		return fail("--group and --preset need the chip that %s is from, as in --arch a740",
			    chooser->source->name);
	for (size_t i = 0; i < options->groups.count && !status; i++)
		status = choose_group(chooser, options->groups.items[i]);
	for (size_t i = 0; i < options->counters.count; i++)
		choose_named(chooser, options->counters.items[i]);
	for (size_t i = 0; i < options->presets.count && !status; i++)
		status = choose_preset(chooser, options->presets.items[i]);
	if (options->all && !options->groups.count && !status) {
		status = choose_metrics(chooser, -1);
		if (!status && !chooser->outputs->count)
			status = explain_no_metric(chooser);
	}
	for (size_t i = 0; i < options->metrics.count; i++)
		choose_named(chooser, options->metrics.items[i]);
	for (size_t i = 0; i < options->exprs.count && !status; i++)
		status = choose_expr(chooser, options->exprs.items[i]);
	return status || chooser->outputs->count ? status : choose_default(chooser, options);
}

/*
 * ROCm's files declare as hardware counters what gem5's definitions derive, and would undo that
 * mapping. So a mapped name gets its formula back unless the new one works on this source.
 */
static int restore_mapping(struct source *source, struct perfcntr_catalog *catalog)
{
	struct perfcntr_catalog *own;
	int status;

	if (perfcntr_catalog_new(NULL, &own))
		return fail_library();
	status = source->ops->define(source, own);
	for (size_t i = 0; i < perfcntr_catalog_count(own) && !status; i++) {
		struct perfcntr_metric_info info = catalog_entry(own, i);

		if (!strncmp(info.category, "ROCm", strlen("ROCm")) &&
		    !can_compute(source, catalog, info.name) &&
		    perfcntr_catalog_define(catalog, &info))
			status = fail_library();
	}
	perfcntr_catalog_free(own);
	return status;
}

/* --arch is a chip if there is one of that name, and else a section for --defs. */
static int take_chip(struct options *options, struct source *source)
{
	const struct perfcntr_chip *chip;

	if (!options->arch)
		return 0;
	if (perfcntr_chip_find(options->arch, &chip)) {
		if (options->defs.count || !strncmp(options->arch, "gfx", strlen("gfx")))
			return 0;
		return fail("--arch names a chip, or a section of --defs: %s",
			    perfcntr_last_error());
	}
	if (source->chip && source->chip != chip)
		return fail("%s is from another chip than %s; leave out --arch", source->name,
			    options->arch);
	source->chip = chip;
	options->arch = NULL;
	return 0;
}

static int make_catalog(const struct options *options, struct source *source,
			struct perfcntr_catalog **catalog)
{
	struct options rest = *options;
	int status = take_chip(&rest, source);

	if (status)
		return status;
	if (perfcntr_catalog_new(source->chip, catalog))
		return fail_library();
	if (source->ops->define)
		status = source->ops->define(source, *catalog);
	if (!status)
		status = definitions_apply(&rest, source->arch, *catalog);
	if (!status && options->defs.count && source->ops->define && !source->from_device)
		status = restore_mapping(source, *catalog);
	return status ? status : stored_results_settle(options, source, *catalog);
}

int select_for_file(const struct options *options, struct source *source,
		    struct perfcntr_catalog **catalog, struct strings *outputs)
{
	struct chooser chooser = { .source = source, .outputs = outputs };
	int status;

	*catalog = NULL;
	*outputs = (struct strings){ 0 };
	status = make_catalog(options, source, catalog);
	chooser.catalog = *catalog;
	if (!status)
		status = choose_outputs(&chooser, options);
	perfcntr_program_free(chooser.program);
	free(chooser.metrics.items);
	names_free(&chooser.chosen);
	return status;
}
