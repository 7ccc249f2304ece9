/* SPDX-License-Identifier: MIT */
/* What the HTML report keeps of a run, in bounded memory. page/data.js describes its JSON. */
#ifndef REPORT_REPORT_H
#define REPORT_REPORT_H

#include "write/statistics.h"
#include "write/writer.h"

#define NO_SCOPE (-1)

/* Neighbouring rows, which a chart draws as one. */
struct point {
	uint64_t rows, first_row, last_row;
	uint64_t start_ns, end_ns, lost, undrained;
	int scope; /* that all of them have, or NO_SCOPE */
	bool ends_in_instant; /* the last row has no length */
};

/* A series' values in a point. The extremes and statuses keep a spike or a fault in sight. */
struct cell {
	double min, max, sum;
	uint64_t count;
	unsigned int statuses; /* a bit for each */
};

/* The series are the metrics, and then the rows' lengths in milliseconds. */
struct points {
	struct point *at;
	struct cell *cells; /* each point's series together */
	size_t num_series, max_points;
	uint64_t num_rows, rows_per_point;
	bool in_time_order;
};

/*
 * What the page adds up to get the totals of a stretch. For a metric A/B, each point keeps the sum
 * of A, the sum of B, and how much of its time both were measured for.
 */
struct subtotals {
	struct subtotal *at; /* for each point and output of the program */
	double *inputs; /* for each point and output, a value for each input of that output */
	size_t *first_input; /* where each output's inputs start in a point; last, their number */
	struct perfcntr_totals *open; /* of the samples that are in no point yet */
	double *open_inputs;
	uint64_t num_rows; /* that have had a sample, the unfinished one included */
	uint64_t last_end_ns;
	uint32_t first_pass;
	bool several_passes;
	bool unusable; /* rows overlap, repeat or have holes, so a stretch cannot be added up */
};

/* One of the longest rows. Its values are at the same index of scopes.longest_values. */
struct long_row {
	uint64_t number, index, start_ns, duration_ns;
	int scope;
};

struct scopes {
	struct names names;
	VECTOR(struct perfcntr_totals *) totals; /* for each name */
	uint64_t *counts; /* of each name's rows */
	size_t max_names, name_bytes;
	uint64_t unlisted_rows; /* whose names came after the limits */

	struct long_row *longest;
	struct perfcntr_block *longest_values;
	size_t shortest; /* the index in @longest that the next longer row replaces */
};

struct gap {
	uint8_t status; /* PERFCNTR_OK if samples were only dropped: a later one has their counts */
	uint64_t start_ns, end_ns;
	uint64_t first_index, last_index, first_row, last_row;
	uint64_t dropped;
	bool *inputs; /* for each input of the program, whether the gap affects it */
};

struct gaps {
	VECTOR(struct gap) listed;
	uint64_t unlisted;
	struct gap open[NUM_STATUSES];
};

struct report {
	struct sink sink;
	struct arena arena;
	struct perfcntr_adviser *adviser; /* NULL unless the source is an Adreno's */
	struct points points;
	struct subtotals subtotals;
	struct scopes scopes;
	struct gaps gaps;
	struct distribution *distributions; /* for each series */
	struct perfcntr_block *lengths; /* of the rows at hand */
	uint64_t status_counts[NUM_STATUSES]; /* over all rows and metrics */
	uint64_t *indices; /* for each of the query's samples, its row, counted from 0 */
	uint64_t num_sampled_rows, last_number;
	struct buffer last_name;
	bool continued; /* the last sample said that its row may go on */
};

/* report.c: adds a report to a query, which must keep totals. The query owns it. */
int report_attach(struct perfcntr_query *query, struct report **report);

/* Makes room for row @index, counted from 0, and returns its point. */
size_t report_point_of(struct report *report, uint64_t index);
void report_halve(struct report *report);

/* What the page's times count from: the start of the run, even if it was cut. */
uint64_t report_origin_ns(const struct report *report);

/* page.c: between these two, more members may be put in the page's data. */
void page_begin(struct buffer *out, struct report *const *reports, size_t count);
void page_end(struct buffer *out);

/* points.c, subtotals.c, scopes.c, gaps.c and findings.c. @indices is as in struct report. */
int points_begin(struct report *report);
void points_add(struct report *report, const struct perfcntr_block *rows, size_t i, int scope);
void points_halve(struct points *points);
void put_points(struct report *report, struct buffer *out);

int subtotals_begin(struct report *report);
int subtotals_add(struct report *report, const uint64_t *indices);
void subtotals_close_point(struct report *report);
void subtotals_halve(struct report *report);
void put_subtotals(struct report *report, struct buffer *out);

int scopes_begin(struct report *report);
int scopes_add_sample(struct report *report, size_t i);
/* Returns the index of the row's name, or NO_SCOPE. */
int scopes_add_row(struct report *report, const struct perfcntr_block *rows, size_t i);
void put_scopes(struct report *report, struct buffer *out);
void scopes_free(struct scopes *scopes);

int gaps_add(struct report *report, const struct perfcntr_block *samples, const uint64_t *indices);
void put_gaps(struct report *report, struct buffer *out);

void put_findings(struct report *report, struct buffer *out);

static inline size_t num_points(const struct points *points)
{
	return (points->num_rows + points->rows_per_point - 1) / points->rows_per_point;
}

/* In the page's lists, each element is followed by a comma until the list is closed. */
static inline void open_list(struct buffer *out, const char *key)
{
	put_json_key(out, key);
	put_char(out, '[');
}

static inline void put_element(struct buffer *out, double value)
{
	put_number(out, value, "null");
	put_char(out, ',');
}

static inline void close_with(struct buffer *out, const char *bracket)
{
	out->count -= out->count && out->at[out->count - 1] == ',';
	put_text(out, bracket);
}

/* page.c: an element that is a Value, and the members of a Totals or a Place, as in page/data.js. */
void put_value(struct buffer *out, double value, uint8_t status, double share);
void put_totals(struct buffer *out, const struct perfcntr_row *totals);
void put_place(const struct report *report, struct buffer *out, uint64_t start_ns, uint64_t end_ns,
	       uint64_t first_index, uint64_t last_index);

#endif
