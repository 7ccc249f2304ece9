// SPDX-License-Identifier: MIT
/* What top measures, and the history of each line. */
#include <errno.h>

#include "top.h"

#define DEFAULT_INTERVAL_NS 250000000
#define BLOCK_SAMPLES 64

static void list_tabs(struct view *view)
{
	const struct options *options = view->options;
	const struct perfcntr_chip *chip = view->selection.info.chip;
	struct perfcntr_group_info group = { .size = sizeof(group) };
	const struct perfcntr_preset *preset;

	/* With no selection, the first preset is the first tab already. */
	if (options->all || options->groups.count || options->counters.count ||
	    options->metrics.count || options->exprs.count || options->defs.count ||
	    options->presets.count)
		strings_add(&view->tabs, "selection");
	view->first_preset = view->tabs.count;
	for (unsigned int i = 0; (preset = perfcntr_chip_preset_at(chip, i)); i++)
		strings_add(&view->tabs, preset->name);
	view->first_group = view->tabs.count;
	for (unsigned int i = 0; !perfcntr_chip_describe_group(chip, i, &group); i++)
		strings_add(&view->tabs, group.name);
}

static void stop(struct view *view)
{
	perfcntr_session_free(view->session);
	perfcntr_totals_free(view->totals);
	perfcntr_block_free(view->block);
	free(view->lines);
	free(view->values);
	free(view->status);
	free(view->error);
	*view = (struct view){
		.selection = view->selection,
		.options = view->options,
		.tabs = view->tabs,
		.first_preset = view->first_preset,
		.first_group = view->first_group,
		.tab = view->tab,
	};
}

static void stop_with_error(struct view *view)
{
	char *error = xstrdup(perfcntr_last_error());

	stop(view);
	view->error = error;
}

static int start(struct view *view)
{
	const struct selection *selection = &view->selection;
	struct perfcntr_program *program = perfcntr_plan_program(selection->plan);
	uint64_t least_ns = perfcntr_plan_min_interval(selection->plan);
	struct perfcntr_session_opts opts = { .size = sizeof(opts) };

	view->interval_ns =
		view->options->interval_ns ? view->options->interval_ns : DEFAULT_INTERVAL_NS;
	if (view->interval_ns < least_ns)
		view->interval_ns = least_ns;
	opts.interval_ns = view->interval_ns;

	view->num_lines = selection->outputs.count;
	view->lines = xcalloc(view->num_lines, sizeof(*view->lines));
	view->values = xcalloc(view->num_lines, sizeof(*view->values));
	view->status = xcalloc(view->num_lines, sizeof(*view->status));
	for (size_t i = 0; i < view->num_lines; i++) {
		int entry = perfcntr_catalog_find(selection->catalog, selection->outputs.items[i]);

		view->lines[i].info.size = sizeof(view->lines[i].info);
		perfcntr_catalog_describe(selection->catalog, entry, &view->lines[i].info);
	}
	return perfcntr_block_new(perfcntr_program_num_inputs(program), BLOCK_SAMPLES,
				  &view->block) ||
	       perfcntr_totals_new(program, NULL, &view->totals) ||
	       perfcntr_session_new(selection->plan, &opts, &view->session) ||
	       perfcntr_session_start(view->session);
}

int view_open(struct view *view, const struct options *options)
{
	int status;

	*view = (struct view){ .options = options };
	status = selection_open(options, &view->selection);
	if (status)
		return status;
	list_tabs(view);
	return start(view) ? fail_library() : 0;
}

void view_switch(struct view *view, size_t tab)
{
	const struct strings name = { &view->tabs.items[tab], 1 };
	struct options options = { 0 };

	if (tab < view->first_preset)
		options = *view->options;
	else if (tab < view->first_group)
		options.presets = name;
	else
		options.groups = name;
	stop(view);
	view->tab = tab;
	if (selection_change(&options, &view->selection) || start(view))
		stop_with_error(view);
}

static void finish_row(struct view *view)
{
	perfcntr_totals_get(view->totals, view->values, view->status, NULL);
	perfcntr_totals_clear(view->totals);
	view->row_open = false;
	if (view->paused)
		return;
	for (size_t i = 0; i < view->num_lines; i++) {
		view->lines[i].history[view->num_rows % TOP_HISTORY] = view->values[i];
		view->lines[i].status = view->status[i];
	}
	view->num_rows++;
}

bool view_update(struct view *view, int64_t timeout_ns)
{
	uint64_t rows = view->num_rows;
	int count =
		view->session ? perfcntr_session_read(view->session, view->block, timeout_ns) : 0;

	for (int i = 0; i < count; i++) {
		if (view->row_open && view->block->row[i] != view->open_row)
			finish_row(view);
		view->row_open = true;
		view->open_row = view->block->row[i];
		if (perfcntr_totals_add(view->totals, view->block, i, 1))
			count = -ENOMEM;
		else if (perfcntr_plan_num_passes(view->selection.plan) == 1)
			finish_row(view);
	}
	if (count >= 0 || count == -EAGAIN || count == -EINTR)
		return view->num_rows != rows;
	stop_with_error(view);
	return true;
}

void view_free(struct view *view)
{
	stop(view);
	free(view->tabs.items);
	selection_free(&view->selection);
}
