/* SPDX-License-Identifier: MIT */
/*
 * libperfcntr-io: recordings, other tools' files, writers and comparisons. It keeps the rules of
 * <perfcntr.h>, and is apart only because it needs more libraries. A recording is written by a
 * thread of its own. Up to three more parse a long CSV file, and as many format a long file's rows.
 * They take no signals, call nothing of the caller's, and end with their query or source.
 */
#ifndef PERFCNTR_IO_H
#define PERFCNTR_IO_H

#include <stdio.h>

#include <perfcntr.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* Reading. */

/**
 * struct perfcntr_file_opts - How to read a file. Each list is NULL, or ends with NULL.
 * @chip: The Adreno that the counts are from, if the file does not say.
 * @counts: Names or globs of columns that are counts, to be summed.
 * @levels: The same for levels, such as a clock rate, to be averaged over time. Neither list
 *	    overrules what the file or a definition declares.
 * @scope_column: The column whose text names each row's scope.
 * @name_scopes: Without @scope_column, use the format's own names, such as those of kernels.
 * @decimal_mark: '.' or ',', for files in which a number such as 1,234 is ambiguous.
 * @more_paths: Further files or folders of the same ROCm run: its other passes and processes.
 */
struct perfcntr_file_opts {
	size_t size;
	const struct perfcntr_chip *chip;
	const char *const *counts;
	const char *const *levels;
	const char *scope_column;
	bool name_scopes;
	char decimal_mark;
	const char *const *more_paths;
};

/**
 * perfcntr_source_open_file() - Open a recording or a file of results, told apart by content.
 * @path: "-" is standard input. A folder stands for the ROCm results in it.
 *
 * perfcntr_catalog_file() of the source's catalog names every file that it reads.
 */
int perfcntr_source_open_file(const char *path, const struct perfcntr_file_opts *opts,
			      struct perfcntr_source **source);

/** perfcntr_definitions_load() - perfcntr_catalog_load(), for ROCm's YAML and "-" too. */
int perfcntr_definitions_load(struct perfcntr_catalog *catalog, const char *path,
			      const struct perfcntr_load_opts *opts);

/**
 * struct perfcntr_findings - What a file of definitions holds, and what is wrong with it.
 * @num_metrics: How many distinct names are defined without error in at least one section.
 * @errors: "file:line: what", in order.
 *
 * Only perfcntr_definitions_check() makes one, so members may be added.
 */
struct perfcntr_findings {
	size_t num_metrics;
	size_t num_events;
	size_t num_errors;
	const char *const *errors;
};

/**
 * perfcntr_definitions_check() - Check ROCm, LIKWID or OProfile definitions.
 * @opts: Without a section, all are checked.
 *
 * Return: 0, also for a file that is broken or absent.
 */
int perfcntr_definitions_check(const char *path, const struct perfcntr_load_opts *opts,
			       struct perfcntr_findings **findings);
void perfcntr_findings_free(struct perfcntr_findings *findings);

/* Writing. */

struct perfcntr_output;
struct perfcntr_listing;

enum perfcntr_format {
	PERFCNTR_FORMAT_TABLE,
	PERFCNTR_FORMAT_CSV,
	PERFCNTR_FORMAT_JSON,
	PERFCNTR_FORMAT_PERFETTO,
	PERFCNTR_FORMAT_HTML,
	PERFCNTR_FORMAT_RECORDING,
};

/** perfcntr_format_find() - Return: the format named "table", "csv" and so on, or -ENOENT. */
int perfcntr_format_find(const char *name);

/** perfcntr_format_for_path() - The format that a file's extension stands for; else a table. */
enum perfcntr_format perfcntr_format_for_path(const char *path);

/**
 * struct perfcntr_output_opts - How to make a file.
 * @inputs: NULL, or paths that must not be overwritten under any name, ended by NULL.
 * @overwrite: Replace a file that exists. It stays until the new one is complete or, in a live
 *	       run, has its first rows.
 * @regular: Refuse a pipe or a device, as a recording must.
 * @as_user: For a privileged caller: create, replace and remove files with the rights of @uid and
 *	     @gid alone, and of the caller's supplementary groups.
 */
struct perfcntr_output_opts {
	size_t size;
	const char *const *inputs;
	uint32_t uid;
	uint32_t gid;
	bool as_user;
	bool overwrite;
	bool regular;
};

/**
 * perfcntr_output_open() - Begin a file.
 * @path: NULL or "-" for standard output.
 *
 * Return: 0, -EEXIST for a file that is not to be overwritten, or the system's error.
 */
int perfcntr_output_open(const char *path, const struct perfcntr_output_opts *opts,
			 struct perfcntr_output **output);

/**
 * perfcntr_output_close() - End it. Free the query that writes to it first.
 * @complete: Otherwise the new file is removed, unless it holds rows of a measurement.
 *
 * Return: 0, or the error of the first write that failed; -EPIPE if the reader has gone.
 */
int perfcntr_output_close(struct perfcntr_output *output, bool complete);

/** perfcntr_output_stream() - For text of the caller's own. It is stdout if the file is that. */
FILE *perfcntr_output_stream(const struct perfcntr_output *output);

/** perfcntr_put_printable() - Write text with '?' for each control character not in @keep. */
void perfcntr_put_printable(FILE *stream, const char *text, const char *keep);

/** perfcntr_bar_cell() - One character of a bar, in the locale's set: empty up to 0, full from 1. */
const char *perfcntr_bar_cell(double fill);

/** perfcntr_number_text() - A number as tables show it, rounded and grouped. Returns @text. */
#define PERFCNTR_NUMBER_MAX 48
char *perfcntr_number_text(char text[PERFCNTR_NUMBER_MAX], double value);

/**
 * perfcntr_query_write() - Have a query write its rows as they are read. Call it before it starts.
 * @format: A recording keeps the samples, not the rows. Its source must be a device, a program
 *	    or another recording.
 *
 * The output is complete once a read gives 0. A failed write is that read's error.
 */
int perfcntr_query_write(struct perfcntr_query *query, struct perfcntr_output *output,
			 enum perfcntr_format format);

/**
 * perfcntr_query_write_summary() - The same for each metric's total, mean, extremes and percentiles.
 *
 * With perfcntr_query_opts.totals_by_scope they are given for each name of a scope.
 */
int perfcntr_query_write_summary(struct perfcntr_query *query, struct perfcntr_output *output,
				 enum perfcntr_format format);

/**
 * perfcntr_query_write_digest() - The same for a program: a table of its frame times and of the
 * labels and kernels that cost most, and then its rows.
 */
int perfcntr_query_write_digest(struct perfcntr_query *query, struct perfcntr_output *output,
				enum perfcntr_format format);

/**
 * perfcntr_listing_new() - Begin lines of mixed cells, as a table, CSV or JSON.
 * @keys: A name for each cell of a line. They are kept until the end.
 *
 * Give it the cells in order. A failure to write them is reported by perfcntr_listing_end().
 *
 * Return: 0, or -EMEDIUMTYPE for another format.
 */
int perfcntr_listing_new(struct perfcntr_output *output, enum perfcntr_format format,
			 const char *const *keys, size_t num_keys,
			 struct perfcntr_listing **listing);
void perfcntr_listing_text(struct perfcntr_listing *listing, const char *text); /* NULL: absent */
void perfcntr_listing_texts(struct perfcntr_listing *listing, const char *const *texts,
			    size_t count);
void perfcntr_listing_integer(struct perfcntr_listing *listing, uint64_t value);
void perfcntr_listing_hex(struct perfcntr_listing *listing, uint64_t value); /* only in a table */
void perfcntr_listing_number(struct perfcntr_listing *listing, double value); /* NaN: absent */
void perfcntr_listing_named_numbers(struct perfcntr_listing *listing, const char *const *names,
				    const double *values, size_t count); /* in JSON, an object */
void perfcntr_listing_bool(struct perfcntr_listing *listing, bool value);

/** perfcntr_listing_end() - Write what is left, and free it. */
int perfcntr_listing_end(struct perfcntr_listing *listing);

/* Budgets. */

struct perfcntr_budgets;

/**
 * perfcntr_query_add_budgets() - Have a query check limits. Call it before it starts.
 * @texts: Each is [WHAT:]NAME<=LIMIT, or with >=; ended by NULL. WHAT is total, mean or a percentile
 *	   such as p95. Without it, the limit is for every row.
 * @budgets: Belongs to the query.
 *
 * Return: 0, -EINVAL for another text, or -ESRCH for a name that the query does not select.
 */
int perfcntr_query_add_budgets(struct perfcntr_query *query, const char *const *texts,
			       struct perfcntr_budgets **budgets);

/** struct perfcntr_budget_verdict - Of one budget, once a read has given 0. Members may be added. */
struct perfcntr_budget_verdict {
	const char *budget;
	const char *reason;
	double value; /* NaN if there is none */
	bool met; /* false also without a value, or if too many rows were partial or had faults */
};

/** perfcntr_budgets_verdict() - The verdicts, from index 0 until it gives NULL. */
const struct perfcntr_budget_verdict *
perfcntr_budgets_verdict(const struct perfcntr_budgets *budgets, size_t index);

/* Comparing two runs. */

struct perfcntr_diff;

/* What an amount, such as a count of cycles, is divided by so that runs of any length compare. */
enum perfcntr_per {
	PERFCNTR_PER_DEFAULT, /* by the kind of rows: frames per frame, intervals per second */
	PERFCNTR_PER_FRAME,
	PERFCNTR_PER_SECOND,
	PERFCNTR_PER_ROW,
	PERFCNTR_PER_RUN,
};

/** perfcntr_per_name() - "frame", "second", "row" or "run"; otherwise NULL. */
const char *perfcntr_per_name(enum perfcntr_per per);

/**
 * struct perfcntr_threshold - How far a metric may move.
 * @name: NULL for each selected metric that has no threshold of its own.
 * @direction: 1 to watch only rises, -1 only falls; 0 for the worse way, or both if there is none.
 */
struct perfcntr_threshold {
	const char *name;
	double percent;
	int direction;
};

/**
 * struct perfcntr_diff_opts - What to compare.
 * @charts: Keep what PERFCNTR_FORMAT_HTML needs.
 */
struct perfcntr_diff_opts {
	size_t size;
	const struct perfcntr_selection *selection;
	const struct perfcntr_threshold *thresholds;
	size_t num_thresholds;
	enum perfcntr_per per;
	bool charts;
	uint64_t from_ns; /* leave out this much of the start of each run */
};

/**
 * struct perfcntr_change - One metric in both runs. Members may be added.
 * @per: PERFCNTR_PER_DEFAULT for a ratio or a rate, which is not divided.
 * @percent: From @a to @b. NaN if they cannot be compared; infinite if only @a is 0.
 * @status: The worse of the two runs'.
 * @share: The smaller of the two runs' shares, as in struct perfcntr_row.
 * @verdict: "same", "better", "worse", "up" or "down"; NULL if there is no @percent.
 * @reason: Why they cannot be compared, or why the comparison is doubtful; else NULL.
 * @failure: Why it fails a threshold; else NULL.
 */
struct perfcntr_change {
	const char *name;
	const char *unit;
	enum perfcntr_per per;
	enum perfcntr_better better;
	enum perfcntr_status status;
	double a, a_spread;
	double b, b_spread;
	double percent;
	double share;
	const char *verdict;
	const char *reason;
	const char *failure;
};

/**
 * perfcntr_diff_new() - Read two files to their ends, and compare them.
 *
 * Where the runs define a metric differently, both catalogs are given one definition of it.
 *
 * Return: 0, -ESRCH for a threshold that names what is not compared, or as a query of either.
 */
int perfcntr_diff_new(struct perfcntr_source *a, struct perfcntr_source *b,
		      const struct perfcntr_diff_opts *opts, struct perfcntr_diff **diff);
void perfcntr_diff_free(struct perfcntr_diff *diff);

/** perfcntr_diff_change() - The changes, from index 0 until it gives NULL. */
const struct perfcntr_change *perfcntr_diff_change(const struct perfcntr_diff *diff, size_t index);

int perfcntr_diff_write(const struct perfcntr_diff *diff, struct perfcntr_output *output,
			enum perfcntr_format format);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
