/* SPDX-License-Identifier: MIT */
/* What the sinks that write text are built from. */
#ifndef WRITE_WRITER_H
#define WRITE_WRITER_H

#include "output.h"
#include "query/query.h"

/* The first member of each. */
struct writer {
	struct sink sink;
	struct perfcntr_output *output;
	const struct writer_format *format;
	struct buffer out, scratch;
	struct batches *batches; /* once the output has turned out to be long */
};

/* A row on its way to becoming a line of text. */
struct line {
	struct buffer *out, *scratch;
	const struct perfcntr_block *rows;
	size_t index;
	bool first; /* of the whole run */
};

/**
 * struct writer_format - A kind of writer.
 * @size: Of its own state, which starts with a struct writer.
 * @wants_totals: Optional. Whether it shows the query's totals.
 * @add_helpers: Optional. Give the query the sinks that must end before this one.
 * @put_line: For a format whose rows go through writer_lines(). Any thread may call it, for any
 *	      row but the first.
 */
struct writer_format {
	struct sink_ops ops;
	size_t size;
	bool (*wants_totals)(const struct perfcntr_query *query);
	int (*add_helpers)(struct writer *writer, struct perfcntr_query *query);
	void (*put_line)(const struct writer *writer, const struct line *line);
};

extern const struct writer_format table_writer, csv_writer, json_writer, perfetto_writer,
	html_writer;

/* Gives the query a zeroed writer, or returns NULL. */
void *writer_add(struct perfcntr_query *query, struct perfcntr_output *output,
		 const struct writer_format *format);

int writer_lines(struct sink *sink, const struct perfcntr_block *rows);
int writer_row_done(struct writer *writer);
int writer_rows_done(struct writer *writer);
int writer_end(struct sink *sink);
void writer_free(struct sink *sink);
bool writer_always(const struct perfcntr_query *query);

static inline size_t num_metrics(const struct writer *writer)
{
	return writer->sink.query->outputs.count;
}

static inline const struct perfcntr_metric_info *metric_of(const struct writer *writer, size_t m)
{
	return &writer->sink.query->outputs.at[m].info;
}

static inline const struct perfcntr_source *source_of(const struct writer *writer)
{
	return writer->sink.query->source;
}

static inline const struct run_shape *shape_of(const struct writer *writer)
{
	return &writer->sink.query->shape;
}

static inline bool is_undrained(const struct perfcntr_block *rows, size_t i)
{
	return is_marked(rows->scopes[i].kind) && !(rows->flags[i] & PERFCNTR_DRAINED);
}

/* Extends a list such as "A=scaled;B=reset", unless @status is PERFCNTR_OK. */
static inline void put_reason(struct buffer *list, const char *name, uint8_t status)
{
	if (status == PERFCNTR_OK)
		return;
	if (list->count)
		put_char(list, ';');
	put_text(list, name);
	put_char(list, '=');
	put_text(list, perfcntr_status_name(status));
}

void put_title(struct buffer *out, const struct perfcntr_source *source);

/* "20 rows over 2 s" */
void put_extent(struct buffer *out, uint64_t num_rows, uint64_t duration_ns, uint64_t lost);

/* For a table: "partial 75%" and so on, or "" if it is PERFCNTR_OK. */
const char *status_text(char text[NUMBER_MAX], uint8_t status, double share);

const char *unit_symbol(const char *unit);
const char *better_name(enum perfcntr_better better); /* NULL if unknown */

/* details.c: the members of a row's JSON object that have no column of their own in CSV. */
void put_details(const struct writer *writer, struct buffer *out, const struct line *line);

/* Whether there may be any. */
bool has_details(const struct perfcntr_query *query);

/* listing.c: "+1.5%" in a table. */
void listing_change(struct perfcntr_listing *listing, double percent);
int listing_check_format(enum perfcntr_format format);

#endif
