/* SPDX-License-Identifier: MIT */
#ifndef CLI_TOP_H
#define CLI_TOP_H

#include "launch.h"

#define TOP_HISTORY 256

struct line {
	struct perfcntr_metric_info info;
	double history[TOP_HISTORY]; /* a ring; NaN where there was no value */
	uint8_t status; /* of the latest */
};

/* top_view.c: one tab's measurement. Tabs are the user's selection, the presets, then the groups. */
struct view {
	struct perfcntr_source *source;
	struct perfcntr_device_info device;
	const struct options *options;
	const char **tabs;
	size_t num_tabs, first_preset, first_group, tab;
	char *error; /* why this tab has no lines */

	struct perfcntr_query *query;
	struct perfcntr_query_info info;
	struct line *lines;
	size_t num_lines;
	uint64_t num_rows;
	bool paused;

	struct perfcntr_adviser *adviser;
	const struct perfcntr_verdict *verdict; /* on the latest row, or NULL */
	struct perfcntr_processes *processes; /* NULL where the driver does not say */
	uint64_t processes_due_ns;
	bool hide_processes;
};

/* Free it even after a failure. */
int view_open(struct view *view, const struct options *options);
void view_switch(struct view *view, size_t tab);

/* Takes in what was measured, waiting up to @timeout_ns for it. Returns whether a row was added. */
bool view_update(struct view *view, int64_t timeout_ns);
void view_free(struct view *view);

/* top_draw.c */
struct screen {
	size_t selected, scrolled;
	bool help;
};

void draw_init(void);
void draw(const struct view *view, struct screen *screen);

/* top_keys.c: takes over the terminal until the user quits. */
int top_interact(struct view *view);

#endif
