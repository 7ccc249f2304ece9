/* SPDX-License-Identifier: MIT */
/* Where samples come from: a device, a recording, or a file of results. */
#ifndef PERFCNTR_SOURCE_H
#define PERFCNTR_SOURCE_H

#include "base/block.h"
#include "metrics/columns.h"

/* Definitions in this category only rename a file's counts, for other formulas to use. */
#define INPUTS_CATEGORY "inputs"

/* When a row's last sample ends, and how long all of its samples last. */
struct row_span {
	uint64_t end_ns, duration_ns;
};

/**
 * struct source_ops - A file's, in the order of their use. A device has only @close.
 * @define: Add its own definitions, constants and files to its new catalog.
 * @settle: Optional. Adjust the catalog, now that the user has added to it.
 * @start: Column i of each block is to be the source's column @columns[i].
 * @read: Replace the block's samples. Returns how many, or 0 at the end.
 * @rest_of_row: Optional. Add the samples that are still to come of the last row read to @span.
 * @progress: How much has been read, from 0 to 1.
 * @close: Free all but what perfcntr_source_close() does.
 */
struct source_ops {
	int (*define)(struct perfcntr_source *source);
	int (*settle)(struct perfcntr_source *source);
	int (*start)(struct perfcntr_source *source, const size_t *columns, size_t count);
	int (*read)(struct perfcntr_source *source, struct perfcntr_block *block);
	int (*rest_of_row)(struct perfcntr_source *source, struct row_span *span);
	double (*progress)(const struct perfcntr_source *source);
	void (*close)(struct perfcntr_source *source);
};

/* What a run's rows are like. A query starts from its source's, and sinks go by the query's. */
struct run_shape {
	enum perfcntr_scope_kind kind;
	unsigned int num_passes; /* 0 counts as 1 */
	bool joins_passes; /* each row holds all of them */
	bool replayed; /* each pass was a whole run of the same work */
	bool own_work; /* only one program's submits were counted */
	bool cut_short; /* it went on after its last row, for an unknown time */
	bool timed; /* the rows lie on a time line */
	bool unordered; /* but may overlap there, or come in any order */
};

/* Whether a query of such a run can be given a from_ns and a to_ns. */
static inline bool can_cut_by_time(const struct run_shape *shape)
{
	return shape->timed && !shape->replayed && !shape->unordered &&
	       shape->kind != PERFCNTR_SCOPE_PROCESS;
}

/* The first member of one allocation, which perfcntr_source_close() frees. */
struct perfcntr_source {
	const struct source_ops *ops;
	struct arena arena;
	const char *name; /* of the file or device, for messages and titles */
	struct perfcntr_catalog *catalog;
	struct perfcntr_device *device; /* NULL for a file */
	const struct perfcntr_chip *chip; /* or NULL */
	struct run_shape shape;
	bool from_device; /* now, or when it was saved */
	bool in_order; /* its samples are sure to come as they were measured */
	bool has_vendor_metrics; /* Qualcomm's, under their names or ours */
	bool simulated;
	bool started;
	bool name_each_row; /* asks a file whose rows have IDs to name by them those without a scope */
	bool is_program; /* on the device, measured as @capture says */
	struct perfcntr_capture_opts capture;

	struct names columns; /* with PERFCNTR_TIME, where durations are known */
	VECTOR(struct declaration) declarations;
	size_t num_aliases; /* the last columns, which repeat others under our metrics' names */
	const char *clocks_column; /* of the GPU's cycles, where rows have no durations; or NULL */
	VECTOR(uint8_t) row_groups; /* if rows are of LIKWID's groups, that of each row so far */
	struct strings counts, levels; /* the user's patterns for columns that nothing declares */
	struct strings outputs; /* what its run selected; may be empty */
	struct strings fallback; /* what to report if that is empty, and no metric applies */
};

/* Finds a column, or adds it. Returns its number. */
int perfcntr_source_add_column(struct perfcntr_source *source, const char *name,
			       enum quantity quantity);

/* Where two groups share a bit, one's rows only look like gaps in the other. */
static inline uint64_t group_bit(size_t group)
{
	return 1ULL << group % 64;
}

static inline const char *source_column(const struct perfcntr_source *source, size_t column)
{
	return source->columns.list.at[column];
}

/* How many columns come before the aliases. */
static inline size_t num_own_columns(const struct perfcntr_source *source)
{
	return source->columns.list.count - source->num_aliases;
}

static inline const char *source_chip_name(const struct perfcntr_source *source)
{
	struct perfcntr_chip_info info = { .size = sizeof(info) };

	return source->chip && !perfcntr_chip_describe(source->chip, &info) ? info.name : "";
}

#endif
