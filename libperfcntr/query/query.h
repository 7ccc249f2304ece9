/* SPDX-License-Identifier: MIT */
/* A query: a selection from a source, compiled, and the rows and totals that its samples make. */
#ifndef PERFCNTR_QUERY_H
#define PERFCNTR_QUERY_H

#include "measure/marks.h"
#include "metrics/totals.h"
#include "source.h"

/* What was not asked for by name is left out if it cannot be had. */
enum need {
	NEED_IMPLIED, /* the source allows it, but nobody selected it */
	NEED_OPTIONAL,
	NEED_REQUIRED,
};

struct query_output {
	struct perfcntr_metric_info info;
	enum need need;
	struct behaviour behaviour;
	uint64_t definition; /* of the formula behind its values; 0 for a count, or if unknown */
	uint32_t pass; /* where rows join passes, as in struct total; set with the first row */
	bool withheld; /* some sum of it had no value, since it does not add up */
};

struct sink;
struct span;

/**
 * struct sink_ops - Each is optional but @free, and each error ends the query.
 * @begin: Called once, before counting starts.
 * @samples: Take samples of the program's inputs. One that is PERFCNTR_SUPERSEDED is the sample in
 *	     progress, which the next call replaces.
 * @rows: Take finished rows.
 * @span: Take a scope of a program that has ended, of whatever kind the rows are.
 * @end: Called once, last, unless something failed.
 */
struct sink_ops {
	int (*begin)(struct sink *sink);
	int (*samples)(struct sink *sink, const struct perfcntr_block *samples);
	int (*rows)(struct sink *sink, const struct perfcntr_block *rows);
	int (*span)(struct sink *sink, const struct span *span);
	int (*end)(struct sink *sink);
	void (*free)(struct sink *sink);
};

struct sink {
	const struct sink_ops *ops;
	struct perfcntr_query *query;
};

struct device_feed {
	struct perfcntr_device_info info;
	struct perfcntr_plan *plan;
	struct perfcntr_session_opts opts;
	struct perfcntr_session *session;
	struct perfcntr_marks *marks; /* in place of a session */
	struct program_feed *program; /* in place of either */
	uint64_t marked_ns; /* the length of the samples that marks have given */
	bool between_runs, stopped;
};

struct window {
	uint64_t origin_ns;
	uint64_t ordinal, end_ns; /* of the last row that was placed */
	uint64_t interval; /* which one the last row kept fell in */
	uint64_t num_rows;
	bool started, inside, ended;
};

/* A label whose row has not come yet, though rows inside it have. */
struct awaited_label {
	char *name;
	int32_t pid;
	uint64_t inner_ns;
};

struct nesting {
	VECTOR(struct awaited_label) awaited;
	uint64_t uncounted_ns; /* of nested labels that no outermost label's row holds */
};

struct perfcntr_query {
	struct perfcntr_source *source;
	struct perfcntr_query_opts opts;
	struct run_shape shape;
	struct arena arena;

	struct offer offer;
	struct fingerprint *fingerprints; /* for each entry that the catalog had */
	size_t num_fingerprints;
	VECTOR(struct query_output) outputs;
	struct perfcntr_program *program; /* for a device, the plan's */
	VECTOR(size_t) extra_columns; /* of the offer; in samples, after the program's inputs */
	size_t rows_column; /* of a file's samples, or NO_INPUT */
	struct device_feed device;
	struct window window;
	struct nesting nesting;
	VECTOR(struct sink *) sinks;

	/* While samples are at hand, their rows count the source's rows from 1, and @numbers has those shown. */
	struct perfcntr_block *samples, *rows;
	uint64_t *numbers;
	uint64_t ordinal;
	struct perfcntr_block *previous; /* the labels of the last sample */
	struct perfcntr_totals *open_row; /* the one whose samples are still coming */
	struct perfcntr_block *open_labels; /* of its last sample; empty if no row is open */

	struct perfcntr_totals *totals;
	struct names scope_names;
	VECTOR(struct perfcntr_totals *) scope_totals;
	struct perfcntr_query_info progress;
	uint64_t num_rows;

	struct perfcntr_block *result; /* of one sample: what @row points into */
	struct perfcntr_row row;
	size_t next_row;
	struct perfcntr_block unread; /* the rows from @next_row on, when a block was last read */
	int timer; /* or -1 */
	bool started, finished, explained;
	int error; /* that ended it */
	const char *message;
	enum perfcntr_hint hint;
};

/*
 * query.c: a query of a file with an output for each of @names, even if the file cannot give it.
 * The selection in @opts only declares columns.
 */
int perfcntr_query_new_exact(struct perfcntr_source *source, const struct strings *names,
			     const struct perfcntr_query_opts *opts, struct perfcntr_query **query);

/* Takes the sink, even on failure. */
int perfcntr_query_add_sink(struct perfcntr_query *query, struct sink *sink);

/* read.c: sets the timer behind perfcntr_query_fd() for when a read is next due. */
void perfcntr_query_wake(struct perfcntr_query *query);

/* Has a file's samples hold a column of the offer, for a sink. @place receives its place in them. */
int perfcntr_query_read_column(struct perfcntr_query *query, size_t column, size_t *place);

/* declare.c: works out what a file's columns are, and makes the query's offer of them. */
int perfcntr_query_declare(struct perfcntr_query *query,
			   const struct perfcntr_selection *selection);

/* select_expand.c: splits a selection at its commas, and expands its globs of counters. */
int perfcntr_query_expand(struct perfcntr_query *query, struct perfcntr_selection *selection);

/* select.c: fills in the outputs' names and needs. */
int perfcntr_query_select(struct perfcntr_query *query, const char *names,
			  const struct perfcntr_selection *selection);
int perfcntr_query_select_exact(struct perfcntr_query *query, const struct strings *names);

/* select_default.c: whether naming a chip could give a file's first columns a meaning. */
bool perfcntr_source_has_adreno_counters(const struct perfcntr_source *source);

/* device.c. Planning may drop outputs. A read fills the query's samples. */
int perfcntr_device_feed_plan(struct perfcntr_query *query);
int perfcntr_device_feed_reserve(struct perfcntr_query *query);
int perfcntr_device_feed_start(struct perfcntr_query *query);
int perfcntr_device_feed_read(struct perfcntr_query *query, int64_t timeout_ns);
int perfcntr_device_feed_peek(struct perfcntr_query *query);
uint64_t perfcntr_device_feed_wait(const struct perfcntr_query *query); /* until a read is due */
void perfcntr_device_feed_release(struct perfcntr_query *query); /* its counters */

/* program.c: what device.c does when the source is a program. */
int perfcntr_program_feed_select(struct perfcntr_query *query);
int perfcntr_program_feed_reserve(struct perfcntr_query *query);
int perfcntr_program_feed_read(struct perfcntr_query *query, int64_t timeout_ns);
uint64_t perfcntr_program_feed_wait(const struct perfcntr_query *query);
void perfcntr_program_feed_stop(struct perfcntr_query *query);
void perfcntr_program_feed_release(struct perfcntr_query *query);
void perfcntr_program_feed_free(struct perfcntr_query *query);

/* window.c: part of a file's time line, or all of it in longer rows. */
int perfcntr_window_check(struct perfcntr_query *query);
int perfcntr_window_apply(struct perfcntr_query *query);
int perfcntr_window_end(const struct perfcntr_query *query);

/* nesting.c: takes each sample, @kept or cut out, and marks the totals that lack a label's work. */
int perfcntr_nesting_add(struct perfcntr_query *query, size_t i, bool kept);
void perfcntr_nesting_mark(const struct perfcntr_query *query, struct perfcntr_block *totals);
void perfcntr_nesting_free(struct nesting *nesting);

/* rows.c: from the samples at hand to rows and totals. */
int perfcntr_rows_prepare(struct perfcntr_query *query);
int perfcntr_rows_number(struct perfcntr_query *query);
int perfcntr_rows_add(struct perfcntr_query *query);
int perfcntr_rows_finish(struct perfcntr_query *query);
void perfcntr_rows_free(struct perfcntr_query *query);

/* As perfcntr_query_totals(), but silent about what has no total. */
const struct perfcntr_row *perfcntr_rows_totals(struct perfcntr_query *query, size_t index);
const struct perfcntr_row *perfcntr_rows_view(struct perfcntr_query *query,
					      const struct perfcntr_block *rows, size_t index);

/* For a sink with totals like the query's: a view, and which output gave a metric's total. */
const struct perfcntr_row *perfcntr_rows_view_totals(struct perfcntr_query *query,
						     struct perfcntr_totals *totals);
size_t perfcntr_rows_total_output(struct perfcntr_query *query, size_t metric);

/* The name of the row that sample @i goes into. */
const char *perfcntr_rows_scope_name(const struct perfcntr_query *query, size_t i);

/* Says, once, why some sums had no value. */
void perfcntr_rows_explain(struct perfcntr_query *query);

/* Whether a device's rows come while it is still measuring, to be passed on at once. */
static inline bool query_is_live(const struct perfcntr_query *query)
{
	return query->source->device && query->opts.interval_ns != PERFCNTR_ONE_ROW;
}

/* Whether the statuses and shares are another tool's, such as perf's, and not from our passes. */
static inline bool is_foreign(const struct perfcntr_query *query)
{
	return !query->source->from_device && !query->shape.joins_passes;
}

static inline bool is_estimate(const struct perfcntr_query *query, uint8_t status)
{
	return status == PERFCNTR_SCALED && is_foreign(query);
}

static inline bool is_marked(enum perfcntr_scope_kind kind)
{
	return kind == PERFCNTR_SCOPE_FRAME || kind == PERFCNTR_SCOPE_RANGE;
}

/* Whether the rows are a program's, now or when they were saved. */
static inline bool has_program_rows(const struct perfcntr_query *query)
{
	enum perfcntr_scope_kind kind = query->shape.kind;

	return query->source->from_device &&
	       (kind == PERFCNTR_SCOPE_FRAME || kind == PERFCNTR_SCOPE_KERNEL ||
		(kind >= PERFCNTR_SCOPE_PROCESS && kind <= PERFCNTR_SCOPE_PASS));
}

#endif
