// SPDX-License-Identifier: MIT
/* What top measures, and the history of each line. */
#include <errno.h>

#include "top.h"

#define DEFAULT_INTERVAL_NS 250000000
#define MAX_ROWS_AT_ONCE 1024
#define PROCESSES_INTERVAL_NS NSEC_PER_SEC

static void list_tabs(struct view *view)
{
	struct perfcntr_chip_info chip = { .size = sizeof(chip) };
	struct perfcntr_group_info group = { .size = sizeof(group) };
	unsigned int num_presets = 0;

	perfcntr_chip_describe(view->device.chip, &chip);
	while (perfcntr_chip_preset_at(view->device.chip, num_presets))
		num_presets++;
	view->tabs = xcalloc(1 + num_presets + chip.num_groups, sizeof(*view->tabs));
	/* With no selection, the first preset is the first tab already. */
	if (has_selection(view->options))
		view->tabs[view->num_tabs++] = "selection";
	view->first_preset = view->num_tabs;
	for (unsigned int i = 0; i < num_presets; i++)
		view->tabs[view->num_tabs++] = perfcntr_chip_preset_at(view->device.chip, i)->name;
	view->first_group = view->num_tabs;
	for (unsigned int i = 0; i < chip.num_groups; i++)
		if (!perfcntr_chip_describe_group(view->device.chip, i, &group))
			view->tabs[view->num_tabs++] = group.name;
}

static void stop(struct view *view)
{
	perfcntr_query_free(view->query);
	free(view->lines);
	free(view->error);
	view->query = NULL;
	view->verdict = NULL;
	view->lines = NULL;
	view->error = NULL;
	view->num_lines = view->num_rows = 0;
	view->paused = false;
}

static void stop_with_error(struct view *view)
{
	char *error = xstrdup(perfcntr_last_error());

	stop(view);
	view->error = error;
}

static int start(struct view *view)
{
	const char *const name[] = { view->tabs[view->tab], NULL };
	const struct perfcntr_selection tab = {
		.size = sizeof(tab),
		.presets = view->tab < view->first_group ? name : NULL,
		.groups = view->tab < view->first_group ? NULL : name,
	};
	const struct perfcntr_query_opts opts = {
		.size = sizeof(opts),
		.selection = view->tab < view->first_preset ? selection_of(view->options) : &tab,
		.interval_ns = view->options->interval_ns ? view->options->interval_ns :
							    DEFAULT_INTERVAL_NS,
		.stretch = true,
	};

	if (perfcntr_query_new(view->source, NULL, &opts, &view->query) ||
	    perfcntr_query_advise(view->query, &view->adviser) || perfcntr_query_start(view->query))
		return -1;
	view->info.size = sizeof(view->info);
	perfcntr_query_describe(view->query, &view->info);
	while (perfcntr_query_metric(view->query, view->num_lines))
		view->num_lines++;
	view->lines = xcalloc(view->num_lines, sizeof(*view->lines));
	for (size_t i = 0; i < view->num_lines; i++)
		view->lines[i].info = *perfcntr_query_metric(view->query, i);
	return 0;
}

int view_open(struct view *view, const struct options *options)
{
	int status;

	*view = (struct view){ .options = options, .device.size = sizeof(view->device) };
	status = open_device(options, &view->source);
	if (status)
		return status;
	perfcntr_device_describe(perfcntr_source_device(view->source), &view->device);
	list_tabs(view);
	/* Without msm, the pane is left out. */
	if (!view->device.simulated)
		perfcntr_processes_new(&view->processes);
	return start(view) ? fail_library() : 0;
}

void view_switch(struct view *view, size_t tab)
{
	stop(view);
	view->tab = tab;
	if (start(view))
		stop_with_error(view);
}

/* Looking through every process is slow beside a row, so it is done less often. */
static void update_processes(struct view *view)
{
	uint64_t now = perfcntr_device_now(perfcntr_source_device(view->source));

	if (!view->processes || view->hide_processes || now < view->processes_due_ns)
		return;
	if (view->processes_due_ns)
		perfcntr_processes_update(view->processes);
	view->processes_due_ns = now + PROCESSES_INTERVAL_NS;
}

static void add_row(struct view *view, const struct perfcntr_row *row)
{
	for (size_t i = 0; i < view->num_lines; i++) {
		view->lines[i].history[view->num_rows % TOP_HISTORY] = row->values[i];
		view->lines[i].status = row->status[i];
	}
	view->num_rows++;
	view->verdict = perfcntr_adviser_row(view->adviser, row);
}

bool view_update(struct view *view, int64_t timeout_ns)
{
	/* All the rows at hand, since drawing is slower than the shortest interval. */
	size_t most = view->device.virtual_clock ? 1 : MAX_ROWS_AT_ONCE;
	uint64_t before = view->num_rows;
	const struct perfcntr_row *row;
	int result = view->query != NULL;

	for (size_t i = 0; i < most && result > 0; i++) {
		result = perfcntr_query_read(view->query, &row, i ? 0 : timeout_ns);
		if (result > 0 && !view->paused)
			add_row(view, row);
	}
	if (result < 0 && result != -EAGAIN && result != -EINTR) {
		stop_with_error(view);
		return true;
	}
	if (view->num_rows == before)
		return false;
	update_processes(view);
	return true;
}

void view_free(struct view *view)
{
	stop(view);
	free(view->tabs);
	perfcntr_processes_free(view->processes);
	perfcntr_source_close(view->source);
}
