// SPDX-License-Identifier: MIT
/* perfcntr-cli list: chooses the subject, and opens what it needs. */
#include <string.h>

#include "list.h"

#define SUBJECTS "devices|groups|slots|counters|metrics|presets|processes"

static struct strings group_names;
static const char *events_path;

static const struct subject {
	const char *name;
	int (*list)(const struct list_context *context);
} subjects[] = {
	{ "devices", list_devices },	 { "groups", list_groups },   { "slots", list_slots },
	{ "counters", list_counters },	 { "metrics", list_metrics }, { "presets", list_presets },
	{ "processes", list_processes },
};

static bool is_of_chip(const struct subject *subject)
{
	return subject->list != list_devices && subject->list != list_processes;
}

static int check_options(const struct subject *subject, const struct options *options)
{
	if (events_path && subject->list != list_counters)
		return fail_usage("--events goes with 'list counters'");
	if ((options->defs.count || options->sets.count) && subject->list != list_metrics)
		return fail_usage("--defs and --set go with 'list metrics'");
	if (options->arch && (events_path || !is_of_chip(subject) || subject->list == list_slots))
		return fail_usage("--arch goes with a chip's groups, counters, metrics or presets");
	if (group_names.count && !is_of_chip(subject))
		return fail_usage("--group does not go with 'list %s'", subject->name);
	if (options->device && subject->list == list_processes)
		return fail_usage("--device does not go with 'list processes'");
	if (options->operands.count > 1 && subject->list != list_metrics &&
	    subject->list != list_counters)
		return fail_usage("unexpected '%s'; only metrics and counters can be searched",
				  options->operands.items[1]);
	return 0;
}

static int open_for_list(struct list_context *context)
{
	struct perfcntr_device_info info = { .size = sizeof(info) };

	if (perfcntr_device_open(context->options->device, NULL, &context->device) ||
	    perfcntr_device_describe(context->device, &info))
		return fail_library();
	context->chip = info.chip;
	return 0;
}

/* No device is needed for the chip that --arch names, or for a file's metrics. */
static int find_chip(struct list_context *context)
{
	const struct options *options = context->options;

	if (options->device)
		return open_for_list(context);
	if (options->arch && !perfcntr_chip_find(options->arch, &context->chip))
		return 0;
	/* With --defs, --arch may name a section of the file. */
	if (options->arch && !options->defs.count)
		return fail_library();
	return options->defs.count && !group_names.count ? 0 : open_for_list(context);
}

static int choose_groups(struct list_context *context)
{
	context->groups = group_names.count ? 0 : UINT64_MAX;
	for (size_t i = 0; i < group_names.count; i++) {
		int group = perfcntr_chip_find_group(context->chip, group_names.items[i]);

		if (group < 0)
			return fail_library();
		context->groups |= 1ULL << group;
	}
	return 0;
}

static int load_catalog(struct list_context *context)
{
	struct perfcntr_catalog **catalog = &context->catalog;

	if (context->device ? perfcntr_catalog_new_for_device(context->device, catalog) :
			      perfcntr_catalog_new(context->chip, catalog))
		return fail_library();
	/* Its value does not matter here, but a metric that lacks it would read no group. */
	if (context->chip && perfcntr_catalog_set_constant(*catalog, "MAX_FREQ", 1))
		return fail_library();
	return apply_definitions(context->options, context->options->arch, *catalog);
}

static int load_events(struct list_context *context)
{
	if (perfcntr_events_load(events_path, &context->events))
		return fail_library();
	for (size_t i = 0; perfcntr_events_file(context->events, i); i++)
		protect_input(perfcntr_events_file(context->events, i));
	return 0;
}

static int load(const struct subject *subject, struct list_context *context)
{
	int status;

	if (events_path)
		return load_events(context);
	if (!is_of_chip(subject))
		return 0;
	status = find_chip(context);
	if (!status && context->chip)
		status = choose_groups(context);
	return status ? status : load_catalog(context);
}

int list_open_keys(const struct list_context *context, const char *const *keys, size_t num_keys,
		   struct perfcntr_listing **listing)
{
	int err = perfcntr_listing_new(context->output, context->options->format, keys, num_keys,
				       listing);

	return err ? fail_with(err) : 0;
}

static int list_subject(const struct subject *subject, const struct options *options)
{
	struct list_context context = { .options = options, .group_names = &group_names };
	int status = check_options(subject, options);

	if (!status)
		status = load(subject, &context);
	if (!status)
		status = open_output(options, &context.output);
	if (!status)
		status = close_output(context.output,
				      (events_path ? list_events : subject->list)(&context));
	perfcntr_events_free(context.events);
	perfcntr_catalog_free(context.catalog);
	perfcntr_device_close(context.device);
	return status;
}

static int run(const struct options *options)
{
	const char *name = options->operands.items[0];

	for (size_t i = 0; i < ARRAY_SIZE(subjects); i++)
		if (!strcmp(name, subjects[i].name))
			return list_subject(&subjects[i], options);
	return fail_usage("cannot list '%s'; choose from " SUBJECTS, name);
}

const struct command list_command = {
	.name = "list",
	.synopsis = SUBJECTS " [WORD]... [OPTION]...",
	.summary = "Show what there is to measure; WORD searches metrics and counters",
	.takes = TAKES_DEFINITIONS | TAKES_DEVICE | TAKES_LIST_FORMAT | TAKES_OUTPUT,
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.options =
		(const struct option_spec[]){
			{ "group", "G", OPTION_STRINGS, &group_names,
			  "only what concerns group G" },
			{ "events", "FILE", OPTION_STRING, &events_path,
			  "counters from an OProfile events file, not from a GPU" },
			{ 0 },
		},
	.run = run,
};
