// SPDX-License-Identifier: MIT
/* plan: which passes a selection takes, on a device or in an OProfile table. */
#include <jansson.h>
#include <stdlib.h>
#include <string.h>

#include "cli.h"

#define NO_METRIC SIZE_MAX

static const char *events_path;
static bool replay;

/* A plan, and the query whose metrics are its outputs. Events have none. */
struct shown {
	const struct perfcntr_plan *plan;
	const struct perfcntr_query *query;
	/* Each pass's metrics are a list of outputs, which ends with NO_METRIC. */
	size_t *first_metric, *next_metric;
};

static struct perfcntr_planned_counter counter_at(const struct shown *shown, unsigned int pass,
						  size_t index)
{
	struct perfcntr_planned_counter counter = { .size = sizeof(counter) };

	perfcntr_plan_describe_counter(shown->plan, pass, index, &counter);
	return counter;
}

static const char *metric_name(const struct shown *shown, size_t output)
{
	return perfcntr_query_metric(shown->query, output)->name;
}

static void sort_metrics_into_passes(struct shown *shown)
{
	unsigned int num_passes = perfcntr_plan_num_passes(shown->plan);
	size_t count = 0;

	while (shown->query && perfcntr_query_metric(shown->query, count))
		count++;
	shown->first_metric = xcalloc(num_passes, sizeof(*shown->first_metric));
	shown->next_metric = xcalloc(count + 1, sizeof(*shown->next_metric));
	for (unsigned int pass = 0; pass < num_passes; pass++)
		shown->first_metric[pass] = NO_METRIC;
	while (count--) {
		size_t *first = &shown->first_metric[perfcntr_plan_output_pass(shown->plan, count)];

		if (perfcntr_query_metric(shown->query, count)->kind != PERFCNTR_METRIC_COUNTER) {
			shown->next_metric[count] = *first;
			*first = count;
		}
	}
}

static int write_json(const struct shown *shown, unsigned int pass, FILE *file)
{
	json_t *counters = json_array(), *metrics = json_array(), *line;
	int failed = 0;
	char *text;

	for (size_t i = 0; i < perfcntr_plan_num_counters(shown->plan, pass); i++) {
		struct perfcntr_planned_counter counter = counter_at(shown, pass, i);

		failed |= json_array_append_new(counters,
						json_pack("{ss ss si sb}", "name", counter.name,
							  "group", counter.group, "slot",
							  counter.slot, "shared", counter.shared));
	}
	for (size_t i = shown->first_metric[pass]; i != NO_METRIC; i = shown->next_metric[i])
		failed |= json_array_append_new(metrics, json_string(metric_name(shown, i)));
	line = json_pack("{si so so}", "pass", pass, "counters", counters, "metrics", metrics);
	text = failed ? NULL : json_dumps(line, JSON_COMPACT);
	failed = !text;
	if (text)
		fprintf(file, "%s\n", text);
	free(text);
	json_decref(line);
	return failed ? fail("a name in pass %u is not UTF-8, which JSON needs", pass) : 0;
}

static void list_pass(const struct shown *shown, unsigned int pass,
		      struct perfcntr_listing *listing)
{
	for (size_t i = 0; i < perfcntr_plan_num_counters(shown->plan, pass); i++) {
		struct perfcntr_planned_counter counter = counter_at(shown, pass, i);

		perfcntr_listing_integer(listing, pass);
		perfcntr_listing_text(listing, counter.shared ? "shared" : "counter");
		perfcntr_listing_text(listing, counter.group);
		perfcntr_listing_integer(listing, counter.slot);
		perfcntr_listing_text(listing, counter.name);
	}
	for (size_t i = shown->first_metric[pass]; i != NO_METRIC; i = shown->next_metric[i]) {
		perfcntr_listing_integer(listing, pass);
		perfcntr_listing_text(listing, "metric");
		perfcntr_listing_text(listing, NULL);
		perfcntr_listing_text(listing, NULL);
		perfcntr_listing_text(listing, metric_name(shown, i));
	}
}

static int show(struct shown *shown, const struct options *options)
{
	static const char *const keys[] = { "pass", "kind", "group", "slot", "name" };
	unsigned int num_passes = perfcntr_plan_num_passes(shown->plan);
	struct list list;
	int status = open_list(options, keys, ARRAY_SIZE(keys), &list);

	if (status)
		return status;
	sort_metrics_into_passes(shown);
	for (unsigned int pass = 0; !status && pass < num_passes; pass++) {
		if (options->format == PERFCNTR_FORMAT_JSON)
			status = write_json(shown, pass, perfcntr_output_stream(list.output));
		else
			list_pass(shown, pass, list.cells);
	}
	free(shown->first_metric);
	free(shown->next_metric);
	return close_list(&list, status);
}

static int plan_for_device(const struct options *options)
{
	struct perfcntr_query_opts opts = { .size = sizeof(opts),
					    .interval_ns = PERFCNTR_ONE_ROW,
					    .replay = replay };
	struct perfcntr_query_info info = { .size = sizeof(info) };
	struct perfcntr_query *query = NULL;
	struct perfcntr_source *source;
	int status = open_device(options, &source);

	if (!status) {
		opts.selection = selection_of(options);
		status = perfcntr_query_new(source, NULL, &opts, &query) ? fail_library() : 0;
	}
	if (!status) {
		perfcntr_query_describe(query, &info);
		status = show(&(struct shown){ .plan = info.plan, .query = query }, options);
	}
	perfcntr_query_free(query);
	perfcntr_source_close(source);
	return status;
}

static void note_assumptions(const struct perfcntr_events *events, const struct strings *names)
{
	for (size_t i = 0; i < names->count; i++) {
		struct perfcntr_event_info info = { .size = sizeof(info) };
		size_t index;

		if (perfcntr_events_match(events, names->items[i], &index, 1) > 0 &&
		    !perfcntr_events_describe(events, index, &info) && info.slots_assumed) {
			note("the table does not say which counters take %s; assuming %d",
			     info.name, __builtin_popcountll(info.slots));
			return;
		}
	}
}

/* Each of @lists has commas between its names. The caller frees the names, and their array. */
static struct strings split_names(const struct strings *lists)
{
	struct strings names = { 0 };
	size_t room = 1;

	for (size_t i = 0; i < lists->count; i++)
		room += strlen(lists->items[i]) + 1;
	names.items = xcalloc(room, sizeof(*names.items));
	for (size_t i = 0; i < lists->count; i++) {
		const char *rest = lists->items[i];

		do {
			int length = (int)strcspn(rest, ",");

			names.items[names.count++] = xasprintf("%.*s", length, rest);
			rest += length;
		} while (*rest++);
	}
	return names;
}

static int plan_for_events(const struct options *options)
{
	struct perfcntr_events *events = NULL;
	struct perfcntr_plan *plan = NULL;
	struct strings names;
	int status;

	if (!options->counters.count || options->all || options->groups.count ||
	    options->metrics.count || options->exprs.count || options->defs.count ||
	    options->presets.count)
		return fail_usage(
			"with --events, select each event by --counter, and nothing else");
	names = split_names(&options->counters);
	if (perfcntr_events_load(events_path, &events) ||
	    perfcntr_plan_new_for_events(events, names.items, names.count, &plan)) {
		status = fail_library();
	} else {
		for (size_t i = 0; perfcntr_events_file(events, i); i++)
			protect_input(perfcntr_events_file(events, i));
		note_assumptions(events, &names);
		status = show(&(struct shown){ .plan = plan }, options);
	}
	perfcntr_plan_free(plan);
	perfcntr_events_free(events);
	for (size_t i = 0; i < names.count; i++)
		free((char *)names.items[i]);
	free(names.items);
	return status;
}

static int run(const struct options *options)
{
	if (options->format > PERFCNTR_FORMAT_JSON)
		return fail_usage("plan writes a table, csv or json");
	return events_path ? plan_for_events(options) : plan_for_device(options);
}

static const struct option_spec own_options[] = {
	{ "events", "FILE", OPTION_STRING, &events_path, "plan for an OProfile table, not a GPU" },
	{ "replay", NULL, OPTION_FLAG, &replay,
	  "plan as stat --replay does, with every free slot" },
	{ 0 },
};

const struct command plan_command = {
	.name = "plan",
	.synopsis = "[SELECTION] [--events OPROFILE_EVENTS_FILE]",
	.summary = "Show the passes and slots that a selection takes",
	.takes = TAKES_SELECTION | TAKES_DEFINITIONS | TAKES_DEVICE | TAKES_LIST_FORMAT |
		 TAKES_OUTPUT,
	.options = own_options,
	.run = run,
};
