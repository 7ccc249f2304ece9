// SPDX-License-Identifier: MIT
/* perfcntr-cli list: chooses the subject, and opens what it needs. */
#include <string.h>

#include "list.h"

#define SUBJECTS "devices|groups|slots|counters|metrics|presets"

static struct strings group_names;
static const char *events_path;

static const struct subject {
	const char *name;
	int (*list)(const struct list_context *context);
} subjects[] = {
	{ "devices", list_devices },   { "groups", list_groups },   { "slots", list_slots },
	{ "counters", list_counters }, { "metrics", list_metrics }, { "presets", list_presets },
};

static int check_options(const struct subject *subject, const struct options *options)
{
	if (events_path && subject->list != list_counters)
		return fail_usage("--events goes with 'list counters'");
	if ((options->defs.count || options->arch || options->sets.count) &&
	    subject->list != list_metrics)
		return fail_usage("--defs, --arch and --set go with 'list metrics'");
	if (group_names.count && subject->list == list_devices)
		return fail_usage("--group does not go with 'list devices'");
	return 0;
}

static int open_device(struct list_context *context)
{
	struct perfcntr_device_info info = { .size = sizeof(info) };

	if (perfcntr_device_open(context->options->device, NULL, &context->device) ||
	    perfcntr_device_describe(context->device, &info))
		return fail_library();
	context->chip = info.chip;
	return 0;
}

/* Metrics need no device if they come from a file, or from the chip that --arch names. */
static int find_chip(struct list_context *context)
{
	const struct options *options = context->options;

	if (options->device)
		return open_device(context);
	if (options->arch && !perfcntr_chip_find(options->arch, &context->chip))
		return 0;
	return options->defs.count && !group_names.count ? 0 : open_device(context);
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

static int write_list(const struct subject *subject, struct list_context *context)
{
	int closed, status = output_open(context->options, &context->file);

	if (status)
		return status;
	status = events_path ? list_events(context) : subject->list(context);
	closed = output_close(context->options, context->file);
	return status ? status : closed;
}

static int list_subject(const struct subject *subject, const struct options *options)
{
	struct list_context context = {
		.options = options,
		.group_names = &group_names,
		.events_path = events_path,
	};
	int status = check_options(subject, options);

	if (!status && subject->list != list_devices && !events_path)
		status = find_chip(&context);
	if (!status && context.chip)
		status = choose_groups(&context);
	if (!status)
		status = write_list(subject, &context);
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
	.synopsis = SUBJECTS " [OPTION]...",
	.summary = "Show what there is to measure",
	.takes = TAKES_DEFINITIONS | TAKES_DEVICE | TAKES_FORMAT | TAKES_OUTPUT,
	.min_operands = 1,
	.max_operands = 1,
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
