/* SPDX-License-Identifier: MIT */
#ifndef CLI_TOP_H
#define CLI_TOP_H

#include "live/live.h"

#define TOP_HISTORY 256

struct line {
	struct perfcntr_metric_info info;
	double history[TOP_HISTORY]; /* a ring; NaN where there was no value */
	uint8_t status; /* of the latest */
};

/* view.c: one tab's measurement. Tabs are the user's selection, the presets, then the groups. */
struct view {
	struct selection selection;
	const struct options *options;
	struct strings tabs;
	size_t first_preset, first_group, tab;
	char *error; /* why this tab has no lines */

	uint64_t interval_ns;
	struct perfcntr_session *session;
	struct perfcntr_block *block;
	struct perfcntr_totals *totals;
	bool row_open;
	uint64_t open_row;
	double *values;
	uint8_t *status;

	struct line *lines;
	size_t num_lines;
	uint64_t num_rows;
	bool paused;
};

/* Free it even after a failure. */
int view_open(struct view *view, const struct options *options);
void view_switch(struct view *view, size_t tab);

/* Takes in what was measured, waiting up to @timeout_ns for it. Returns whether a row was added. */
bool view_update(struct view *view, int64_t timeout_ns);
void view_free(struct view *view);

/* draw.c */
struct screen {
	size_t selected, scrolled;
	bool help;
};

void draw_init(void);
void draw(const struct view *view, struct screen *screen);

/* keys.c: takes over the terminal until the user quits. */
int top_interact(struct view *view);

#endif
