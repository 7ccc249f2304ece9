/* SPDX-License-Identifier: MIT */
/* Where samples come from: a device, a recording, or another tool's results. */
#ifndef CLI_SOURCE_H
#define CLI_SOURCE_H

#include "cli.h"

/* A block and what only the CLI knows about its samples. */
struct batch {
	struct perfcntr_block *block;
	const char **scopes; /* one for each sample; "" at first, and valid until the next read */
	bool *drained; /* one for each sample, if the source has frames */
	bool ends_row; /* a source that merges rows sets it to have the last one written at once */
	bool superseded; /* later samples count the same events again, so totals leave these out */
};

/* What many values of a column come to. Where they come to nothing, a total is absent. */
enum column_kind {
	COLUMN_COUNT, /* their sum */
	COLUMN_WHOLE, /* taken for a count, as long as it has no fractions */
	COLUMN_FRACTIONAL, /* named like a count, but may be a result: summed only within a ratio */
	COLUMN_RATE, /* an amount per second: their mean, weighted by time */
	COLUMN_LEVEL, /* a setting, or a ratio without its counts: its value, if that never changes */
	COLUMN_UNKNOWN, /* nothing, unless there is only one */
};

struct column_traits {
	enum column_kind kind;
	bool shared; /* by the scopes of a row that ran side by side, so that it counts once */
};

struct source;

/**
 * struct source_ops - In the order of their use.
 * @define: Optional. Add the source's own definitions and constants, before the user's.
 * @start: Column i of each block is to be the source's column @columns[i].
 * @read: Replace the batch's samples. Returns how many, 0 at the end, or -1.
 * @progress: Optional. How much has been read, from 0 to 1.
 * @close: Free it. Returns the exit status, which may be that of a command it ran.
 */
struct source_ops {
	int (*define)(struct source *source, struct perfcntr_catalog *catalog);
	int (*start)(struct source *source, const size_t *columns, size_t count);
	int (*read)(struct source *source, struct batch *batch);
	double (*progress)(const struct source *source);
	int (*close)(struct source *source);
};

struct source {
	const struct source_ops *ops;
	const char *name; /* the file or device, for messages and titles */
	const char *const *columns; /* with PERFCNTR_TIME, where durations are known */
	struct column_traits *traits; /* for each column, or NULL if all are counts */
	size_t num_columns;
	struct strings outputs; /* what to report when the user selects nothing; may be empty */
	struct strings fallback; /* what to report if that leaves nothing, and no metric applies */
	const struct perfcntr_chip *chip; /* or NULL */
	const char *arch; /* the ROCm section that the file suggests, or NULL */
	unsigned int num_passes; /* 0 counts as 1 */
	bool timed; /* samples have time_ns and duration_ns */
	bool from_device; /* now, or when it was recorded */
	bool simulated;
	bool live; /* rows are to be shown as they come */
	bool frames; /* each row is a frame */
	bool hides_passes; /* its values are scaled from passes that it does not name */
	bool replayed; /* as in struct perfcntr_totals_opts */
	bool merges_rows; /* neighbours with the same row and scope are parts of one result */
	bool side_by_side; /* neighbours with the same row are threads or units that ran at once */
};

static inline struct column_traits
input_traits(const struct source *source, const struct perfcntr_program *program, size_t input)
{
	if (!source->traits)
		return (struct column_traits){ .kind = COLUMN_COUNT };
	return source->traits[perfcntr_program_input_column(program, input)];
}

static inline bool is_summed(struct column_traits traits)
{
	return traits.kind == COLUMN_COUNT || traits.kind == COLUMN_WHOLE ||
	       traits.kind == COLUMN_FRACTIONAL;
}

/* How to read a file, as the user's options say. Either may be NULL. */
struct read_opts {
	const char *scope; /* the column whose text is each row's scope */
	const char *decimal; /* "point" or "comma" */
};

/* read/: opens anything that eval takes, told by content. "-" is standard input. */
int source_open(const char *path, const struct read_opts *opts, struct source **source);

/* record/: opens a recording. */
int recording_open(const char *path, struct source **source);

/*
 * record/: reads a source that has not been started to its end, into the new recording that -o
 * names. @outputs are what eval will show by default. The source's scopes must be constants.
 */
int recording_write(struct source *source, const struct perfcntr_catalog *catalog,
		    const struct strings *outputs, const struct options *options);

#endif
