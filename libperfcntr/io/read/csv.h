/* SPDX-License-Identifier: MIT */
/* Tables: what the plain kind shares with perfcntr's own and with ROCm's. */
#ifndef READ_CSV_H
#define READ_CSV_H

#include "reader.h"
#include "table.h"

struct csv;

/**
 * struct csv_dialect - What a tool writes besides one column for each counter.
 * @matches: Whether the header is this tool's.
 * @open: Add the columns, mostly with csv_add_column().
 * @define: Optional; as for a source.
 * @next: As for a format; mostly csv_next_row(), then what the other cells say.
 * @free: Optional. Free what the state points to.
 */
struct csv_dialect {
	bool (*matches)(const struct table *table);
	int (*open)(struct csv *csv);
	int (*define)(struct csv *csv, struct perfcntr_catalog *catalog);
	int (*next)(struct csv *csv);
	void (*free)(struct csv *csv);
};

/* A column of the table that is a column of the source. */
struct binding {
	int cell, column;
};

struct csv {
	struct reader reader;
	struct table table;
	const struct csv_dialect *dialect;
	void *state; /* the dialect's */
	struct binding *bindings;
	int *wanted_cells; /* those that the query reads */
	int *wanted_slots; /* their places in a block */
	size_t num_bindings, num_wanted;
	int scope; /* a column of the table, or -1 */
	uint64_t end_ns; /* of the last sample */
};

extern const struct csv_dialect own_dialect, rocm_tables_dialect, rocm_wide_dialect,
	snapshot_dialect, series_dialect, plain_dialect;

/* csv_series.c: the column of names in a table that has one of values, or -1. */
int series_name_column(const struct table *table);

/* Gives the dialect zeroed memory for its state, or NULL. */
static inline void *csv_new_state(struct csv *csv, size_t size)
{
	return csv->state = perfcntr_arena_alloc(&csv->reader.source.arena, 1, size);
}

/* Offers a column of the table under @name. Returns the source's column. */
int csv_add_column(struct csv *csv, int cell, const char *name, enum quantity quantity);

/* Sets the current row's scope, and the values of the columns that were added. */
int csv_take_row(struct csv *csv);

/* Reads a row, and takes it. */
int csv_next_row(struct csv *csv);

/* Sets the sample's length from a cell in nanoseconds, which may be -1. */
int csv_set_duration(struct csv *csv, int cell, int time_column);

/* Then its end, likewise. A sample that does not say follows straight on the last. */
int csv_set_end(struct csv *csv, int cell);

#endif
