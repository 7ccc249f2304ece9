/* SPDX-License-Identifier: MIT */
/* Filling blocks, and moving samples between them. */
#ifndef PERFCNTR_BLOCK_H
#define PERFCNTR_BLOCK_H

#include "internal.h"

/* Copies the scope's names into the block. NULL stands for "". Returns 0 or -ENOMEM. */
int perfcntr_block_set_scope(struct perfcntr_block *block, size_t sample,
			     const struct perfcntr_scope *scope);

/* Copies what describes @count samples: all but their values. The scopes' names are borrowed. */
void perfcntr_block_copy_labels(struct perfcntr_block *to, size_t to_first,
				const struct perfcntr_block *from, size_t from_first, size_t count);

/* Copies @count values and their statuses. @to_cell and @from_cell index the blocks' values. */
static inline void block_copy_cells(struct perfcntr_block *to, size_t to_cell,
				    const struct perfcntr_block *from, size_t from_cell,
				    size_t count)
{
	memcpy(&to->values[to_cell], &from->values[from_cell], count * sizeof(*to->values));
	memcpy(&to->status[to_cell], &from->status[from_cell], count);
}

/*
 * Copies @count whole samples. Column i comes from column @columns[i], or from column i if @columns
 * is NULL. The scopes' names are borrowed.
 */
void perfcntr_block_copy(struct perfcntr_block *to, size_t to_first,
			 const struct perfcntr_block *from, size_t from_first, size_t count,
			 const size_t *columns);

/* The samples from @first on, in the memory of @block. */
struct perfcntr_block perfcntr_block_tail(const struct perfcntr_block *block, size_t first);

/* Sets a column of @count samples to their lengths in seconds, or to 1. */
void perfcntr_block_fill_time(struct perfcntr_block *block, size_t column, size_t first,
			      size_t count);
void perfcntr_block_fill_ones(struct perfcntr_block *block, size_t column, size_t first,
			      size_t count);

static inline double share_of(const struct perfcntr_block *block, size_t column, size_t sample)
{
	return block->flags[sample] & PERFCNTR_HAS_SHARES ?
		       block->shares[column * block->capacity + sample] :
		       1;
}

static inline uint64_t sample_start_ns(const struct perfcntr_block *block, size_t sample)
{
	return block->time_ns[sample] - min(block->duration_ns[sample], block->time_ns[sample]);
}

/* Whether another row counts the same events too, so that totals must leave this sample out. */
static inline bool is_counted_elsewhere(const struct perfcntr_block *block, size_t sample)
{
	return block->flags[sample] & PERFCNTR_SUPERSEDED ||
	       (block->scopes[sample].kind == PERFCNTR_SCOPE_LABEL &&
		*block->scopes[sample].parent);
}

/* The first such sample from @first on, or else the end of the block. */
static inline size_t next_counted_elsewhere(const struct perfcntr_block *block, size_t first)
{
	while (first < block->num_samples && !is_counted_elsewhere(block, first))
		first++;
	return first;
}

static inline bool runs_side_by_side(enum perfcntr_scope_kind kind)
{
	return kind == PERFCNTR_SCOPE_UNIT || kind == PERFCNTR_SCOPE_THREAD;
}

#endif
