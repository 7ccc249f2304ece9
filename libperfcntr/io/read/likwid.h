/* SPDX-License-Identifier: MIT */
/* What a single line of likwid-perfctr's output is. */
#ifndef READ_LIKWID_H
#define READ_LIKWID_H

#include "cells.h"
#include "number.h"

#define LIKWID_DELIMITERS "|,;\t"
#define LIKWID_PADDING LIKWID_DELIMITERS " \""

#define LIKWID_RUNTIME "Runtime (RDTSC) [s]"
#define REGION_MAX 1024

enum part {
	PART_NONE,
	PART_REGION,
	PART_EVENTS,
	PART_METRICS,
};

/* What the lines outside the tables have said so far. */
struct likwid_notes {
	double hertz;
	double promised_events; /* in the next table */
	char region[REGION_MAX]; /* the next table's, or "" */
};

/* NaN stands for "-" and "nil", which were not measured. */
int likwid_parse_number(const struct input *input, const struct cell *cell, struct decimal *decimal,
			double *value);

/* The table that a line is the heading of, and if any, its delimiter: '|' for a drawn one. */
enum part likwid_heading(const char *line, char *delimiter);

/* Whether a line can be a row of a table that has this delimiter. */
bool likwid_is_row(const char *line, char delimiter);

void likwid_take_note(struct likwid_notes *notes, char *line);

#endif
