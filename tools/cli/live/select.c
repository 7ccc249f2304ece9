// SPDX-License-Identifier: MIT
/* From the selection options to a plan for a device. */
#include <string.h>

#include "live.h"

#define DEFAULT_PRESET "overview"
#define MAX_NOTES 5

/* What was not asked for by name is left out if it cannot be measured. */
enum need {
	UNWANTED,
	OPTIONAL,
	REQUIRED,
};

struct chooser {
	struct selection *selection;
	unsigned char *needs; /* an enum need for each entry of the catalog */
};

static void choose_entry(struct chooser *chooser, size_t index, enum need need)
{
	if (!chooser->needs[index])
		strings_add(&chooser->selection->outputs,
			    catalog_entry(chooser->selection->catalog, index).name);
	if (chooser->needs[index] < need)
		chooser->needs[index] = need;
}

static int choose(struct chooser *chooser, const char *name, enum need need)
{
	int index = perfcntr_catalog_find(chooser->selection->catalog, name);

	if (index < 0)
		return fail_library();
	choose_entry(chooser, index, need);
	return 0;
}

static int choose_each(struct chooser *chooser, const char *const *names, size_t count,
		       enum need need)
{
	int status = 0;

	for (size_t i = 0; i < count && !status; i++)
		status = choose(chooser, names[i], need);
	return status;
}

static int choose_counter(struct chooser *chooser, int counter)
{
	struct perfcntr_counter_info info = { .size = sizeof(info) };

	if (counter < 0 ||
	    perfcntr_chip_describe_counter(chooser->selection->info.chip, counter, &info))
		return fail_library();
	return choose(chooser, info.name, REQUIRED);
}

static int choose_group(struct chooser *chooser, const char *name, bool all)
{
	const struct perfcntr_chip *chip = chooser->selection->info.chip;
	struct perfcntr_group_info info = { .size = sizeof(info) };
	int group = perfcntr_chip_find_group(chip, name), status = 0;

	if (group < 0)
		return fail_library();
	if (!all) {
		const struct perfcntr_preset *preset = perfcntr_chip_group_preset(chip, group);

		return choose_each(chooser, preset->members, preset->num_members, REQUIRED);
	}
	perfcntr_chip_describe_group(chip, group, &info);
	for (unsigned int i = 0; i < info.num_counters && !status; i++)
		status = choose_counter(chooser, info.first_counter + i);
	return status;
}

static int choose_preset(struct chooser *chooser, const char *name)
{
	const struct perfcntr_preset *preset = preset_find(chooser->selection->info.chip, name);

	return preset ? choose_each(chooser, preset->members, preset->num_members, OPTIONAL) :
			EXIT_FAILURE;
}

static int choose_expr(struct chooser *chooser, const char *expr)
{
	int index = catalog_find_expr(chooser->selection->catalog, expr);

	if (index < 0)
		return fail_library();
	choose_entry(chooser, index, REQUIRED);
	return 0;
}

/* Every metric, or only those that the user's files define. */
static void choose_metrics(struct chooser *chooser, bool builtin)
{
	const struct selection *selection = chooser->selection;

	for (size_t i = 0; i < perfcntr_catalog_count(selection->catalog); i++) {
		struct perfcntr_metric_info info = catalog_entry(selection->catalog, i);

		if (info.kind == PERFCNTR_METRIC_DERIVED &&
		    (builtin || strcmp(info.file, PERFCNTR_BUILT_IN) != 0))
			choose_entry(chooser, i, OPTIONAL);
	}
}

/* The metrics that need the counters chosen so far, and no others. */
static void choose_implied(struct chooser *chooser)
{
	struct selection *selection = chooser->selection;
	struct perfcntr_program_opts opts = { .size = sizeof(opts) };
	struct strings columns = { 0 };

	strings_add(&columns, PERFCNTR_TIME);
	for (size_t i = 0; i < selection->outputs.count; i++)
		strings_add(&columns, selection->outputs.items[i]);
	opts.columns = columns.items;
	opts.num_columns = columns.count;
	opts.allow_missing = true;
	for (size_t i = 0; i < perfcntr_catalog_count(selection->catalog); i++) {
		struct perfcntr_metric_info info = catalog_entry(selection->catalog, i);
		struct perfcntr_program *program;
		size_t inputs;

		if (info.kind != PERFCNTR_METRIC_DERIVED ||
		    perfcntr_program_new(selection->catalog, &info.name, 1, &opts, &program))
			continue;
		inputs = perfcntr_program_num_inputs(program);
		if (perfcntr_program_can_compute(program, 0) && inputs &&
		    perfcntr_program_input_column(program, inputs - 1))
			choose_entry(chooser, i, OPTIONAL);
		perfcntr_program_free(program);
	}
	free(columns.items);
}

static int choose_outputs(struct chooser *chooser, const struct options *options)
{
	const struct selection *selection = chooser->selection;
	int status = 0;

	for (size_t i = 0; i < options->groups.count && !status; i++)
		status = choose_group(chooser, options->groups.items[i], options->all);
	if (options->groups.count && !status)
		choose_implied(chooser);
	for (size_t i = 0; i < options->counters.count && !status; i++)
		status = choose_counter(chooser,
					perfcntr_chip_find_counter(selection->info.chip,
								   options->counters.items[i]));
	for (size_t i = 0; i < options->presets.count && !status; i++)
		status = choose_preset(chooser, options->presets.items[i]);
	if (options->all && !options->groups.count)
		choose_metrics(chooser, true);
	if (!status)
		status = choose_each(chooser, options->metrics.items, options->metrics.count,
				     REQUIRED);
	for (size_t i = 0; i < options->exprs.count && !status; i++)
		status = choose_expr(chooser, options->exprs.items[i]);
	if (status || selection->outputs.count)
		return status;
	if (!options->defs.count)
		return choose_preset(chooser, DEFAULT_PRESET);
	choose_metrics(chooser, false);
	return selection->outputs.count ? 0 : fail("--defs gave no metric to measure");
}

/* Keeps the outputs that can be planned alone. @reasons receives why the others cannot. */
static int sift(const struct chooser *chooser, struct strings *reasons)
{
	struct selection *selection = chooser->selection;
	struct strings *outputs = &selection->outputs;
	size_t kept = 0;

	for (size_t i = 0; i < outputs->count; i++) {
		const char *name = outputs->items[i];
		struct perfcntr_plan *alone = NULL;

		if (!perfcntr_plan_new(selection->device, selection->catalog, &name, 1, NULL,
				       &alone))
			outputs->items[kept++] = name;
		else if (chooser->needs[perfcntr_catalog_find(selection->catalog, name)] ==
			 OPTIONAL)
			strings_add(reasons, xstrdup(perfcntr_last_error()));
		else
			return fail_library();
		perfcntr_plan_free(alone);
	}
	outputs->count = kept;
	return 0;
}

static int plan_outputs(struct selection *selection, size_t *refused)
{
	const struct perfcntr_plan_opts opts = { .size = sizeof(opts), .refused = refused };

	return perfcntr_plan_new(selection->device, selection->catalog, selection->outputs.items,
				 selection->outputs.count, &opts, &selection->plan);
}

static int plan_what_fits(const struct chooser *chooser, struct strings *reasons)
{
	struct selection *selection = chooser->selection;
	size_t refused = SIZE_MAX;
	int status;

	if (!plan_outputs(selection, &refused))
		return 0;
	status = refused == SIZE_MAX ? fail_library() : sift(chooser, reasons);
	if (!status && selection->outputs.count && plan_outputs(selection, NULL))
		return fail_library();
	return status;
}

static int make_plan(const struct chooser *chooser)
{
	struct strings reasons = { 0 };
	int status = plan_what_fits(chooser, &reasons);
	const struct perfcntr_plan *plan = chooser->selection->plan;

	/* A file for other hardware may leave nothing but its run time. */
	if (!status && reasons.count && !(plan && perfcntr_plan_num_counters(plan, 0)))
		status = fail("%s", reasons.items[0]);
	for (size_t i = 0; i < reasons.count; i++) {
		if (!status && i < MAX_NOTES)
			note("left out: %s", reasons.items[i]);
		free((char *)reasons.items[i]);
	}
	if (!status && reasons.count > MAX_NOTES)
		note("left out: %zu more", reasons.count - MAX_NOTES);
	free(reasons.items);
	return status;
}

static void list_columns(struct selection *selection)
{
	const struct perfcntr_program *program = perfcntr_plan_program(selection->plan);
	bool has_time = false;

	for (size_t i = 0; i < perfcntr_program_num_inputs(program); i++) {
		strings_add(&selection->columns, perfcntr_program_input_name(program, i));
		has_time |= !strcmp(selection->columns.items[i], PERFCNTR_TIME);
	}
	if (!has_time)
		strings_add(&selection->columns, PERFCNTR_TIME);
}

static void forget_choice(struct selection *selection)
{
	perfcntr_plan_free(selection->plan);
	free(selection->outputs.items);
	free(selection->columns.items);
	selection->plan = NULL;
	selection->outputs = selection->columns = (struct strings){ 0 };
}

int selection_change(const struct options *options, struct selection *selection)
{
	struct chooser chooser = { selection,
				   xcalloc(perfcntr_catalog_count(selection->catalog), 1) };
	int status;

	forget_choice(selection);
	status = choose_outputs(&chooser, options);
	if (!status)
		status = make_plan(&chooser);
	if (!status)
		list_columns(selection);
	free(chooser.needs);
	return status;
}

int selection_open(const struct options *options, struct selection *selection)
{
	int status;

	*selection = (struct selection){ .info.size = sizeof(selection->info) };
	if (perfcntr_device_open(options->device, NULL, &selection->device) ||
	    perfcntr_device_describe(selection->device, &selection->info) ||
	    perfcntr_catalog_new_for_device(selection->device, &selection->catalog))
		return fail_library();
	/* LIKWID's groups turn cycles into seconds with this. */
	if (options->defs.count && selection->info.max_freq_hz &&
	    perfcntr_catalog_set_constant(selection->catalog, "inverseClock",
					  1.0 / (double)selection->info.max_freq_hz))
		return fail_library();
	status = definitions_apply(options, NULL, selection->catalog);
	return status ? status : selection_change(options, selection);
}

void selection_free(struct selection *selection)
{
	forget_choice(selection);
	perfcntr_catalog_free(selection->catalog);
	perfcntr_device_close(selection->device);
}
