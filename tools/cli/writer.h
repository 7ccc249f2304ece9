/* SPDX-License-Identifier: MIT */
/* Where results go. */
#ifndef CLI_WRITER_H
#define CLI_WRITER_H

#include "source.h"

/* What is being written. It outlives the writer. */
struct report {
	const struct source *source;
	const struct perfcntr_metric_info *metrics; /* one for each column of the results */
	size_t num_metrics;
};

/* A result for each metric, over the whole run. */
struct overall {
	const double *values;
	const uint8_t *status;
	const double *shares;
	uint64_t num_rows;
	uint64_t duration_ns;
	uint64_t lost;
};

/**
 * struct writer - A consumer of results. Each op returns an exit status.
 * @begin: Called once, first.
 * @write: Take finished rows. @shares is NULL, or laid out like the block's values and holds the
 *	   share of its row's time that each was measured.
 * @end: Called once, last, unless something failed. @overall is NULL unless @wants_overall.
 * @free: Always called. It does not close the file.
 */
struct writer {
	int (*begin)(struct writer *writer, const struct report *report);
	int (*write)(struct writer *writer, const struct batch *rows, const double *shares);
	int (*end)(struct writer *writer, const struct overall *overall);
	void (*free)(struct writer *writer);
	bool wants_overall;
};

struct writer *table_writer_new(FILE *file);
struct writer *csv_writer_new(FILE *file);
struct writer *json_writer_new(FILE *file);
struct writer *perfetto_writer_new(FILE *file);
struct writer *html_writer_new(FILE *file);

/* Writes total, mean, min, max, p50 and p95 of each metric in place of the rows. */
struct writer *summary_writer_new(FILE *file, enum format format);

/* write/output.c: stdout, or the file that -o names, which only --force overwrites. */
int output_open(const struct options *options, FILE **file);
int output_close(const struct options *options, FILE *file); /* reports a failed write */
struct writer *writer_new(FILE *file, enum format format);

/* write/listing.c: rows of mixed cells as a table, CSV or JSON, for list, plan, check and diff. */
struct listing;

int listing_new(FILE *file, enum format format, const char *const *keys, size_t num_keys,
		struct listing **listing);
void listing_text(struct listing *listing, const char *text); /* NULL: absent */
void listing_integer(struct listing *listing, uint64_t value);
void listing_hex(struct listing *listing, uint64_t value); /* a number in JSON and CSV */
void listing_number(struct listing *listing, double value); /* NaN: absent */
void listing_change(struct listing *listing, double percent); /* "+1.5%" in a table */
void listing_bool(struct listing *listing, bool value);
void listing_texts(struct listing *listing, const char *const *texts, size_t count);
void listing_end(struct listing *listing); /* writes what is left, and frees it */

/* write/batch.c: for those who drive a source. A zeroed batch may be released. */
int batch_alloc(struct batch *batch, size_t num_columns, size_t capacity, bool frames);
void batch_release(struct batch *batch);

/* write/number.c: the shortest text that reads back as @value. Returns its end; adds no NUL. */
#define NUMBER_MAX 48 /* room that it may scribble on */
char *format_number(char *text, double value);

#endif
