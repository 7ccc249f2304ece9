/* SPDX-License-Identifier: MIT */
/* What a single line of the output of "perf stat" is. */
#ifndef READ_PERF_H
#define READ_PERF_H

#include "cells.h"
#include "number.h"
#include "object.h"

#define MAX_EVENT_BYTES 256
#define PERF_STARTED "# started on " /* what -o writes first */
#define PERF_JSON_VALUE "\"counter-value\""

/* The units of events that are counts. Others may be readings, such as a temperature. */
#define PERF_COUNT_UNITS "|msec|ns|Joules|MiB"

enum perf_line_kind {
	PERF_OTHER,
	PERF_RUN, /* a run's counts begin */
	PERF_COUNT,
	PERF_SHARE, /* the last count's, below its metrics */
	PERF_METRICS, /* a group of metrics begins, whose counts are not printed */
	PERF_ELAPSED,
};

/**
 * struct perf_line - What a line says. Each number is NaN if it does not.
 * @end: With -I, the seconds from the start to the end of the interval.
 * @value: The count, which perf has scaled up to all of the time; or the seconds elapsed.
 * @running_ns: For how long the event was counting.
 * @percent: That as a share of the time.
 */
struct perf_line {
	enum perf_line_kind kind;
	double end, value, running_ns, percent;
	char unit[32], event[MAX_EVENT_BYTES];
	size_t event_length;
};

/* A zeroed one is ready for a file's first line. */
struct perf_parser {
	struct cells cells;
	struct object object;
	struct decimal decimal;
	char delimiter; /* that of -x, once it is known */
	bool has_heading; /* that of intervals as text */
	bool in_block; /* of text, where each line is perf's */

	/* The last timestamp, which each line of an interval repeats. */
	char stamp[32];
	size_t stamp_length;
	double stamp_seconds;
};

/* Leaves the input's line as it is. */
int perf_parse_line(struct perf_parser *parser, const struct input *input, struct perf_line *line);

void perf_parser_free(struct perf_parser *parser);

/* @after_table: an earlier line could be a header, of which -x writes none. */
bool perf_recognises(const struct input *input, bool after_table);

/* What the forms of a line share. Names are cut to fit. */
void perf_set_unit(struct perf_line *line, const char *text, size_t length);
void perf_set_event(struct perf_line *line, const char *text, size_t length);
size_t perf_absence_length(const char *text); /* that of "<not counted>" and its like, or 0 */
int perf_refuse_split(const struct input *input); /* counts for each CPU, thread and so on */

/* perf_json.c. @text is the input's line from its opening brace. */
int perf_parse_json(struct perf_parser *parser, const struct input *input, const char *text,
		    struct perf_line *line);

#endif
