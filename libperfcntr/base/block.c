// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "block.h"
#include "containers.h"

#define CACHE_LINE 64

struct block {
	struct perfcntr_block public;
	VECTOR(char) names[]; /* for each sample, those of its scope */
};

const char *perfcntr_scope_kind_name(enum perfcntr_scope_kind kind)
{
	static const char *const names[] = {
		[PERFCNTR_SCOPE_ROW] = "row",
		[PERFCNTR_SCOPE_INTERVAL] = "interval",
		[PERFCNTR_SCOPE_COMMAND] = "command",
		[PERFCNTR_SCOPE_FRAME] = "frame",
		[PERFCNTR_SCOPE_RANGE] = "range",
		[PERFCNTR_SCOPE_KERNEL] = "kernel",
		[PERFCNTR_SCOPE_SIMULATION] = "simulation",
		[PERFCNTR_SCOPE_UNIT] = "unit",
		[PERFCNTR_SCOPE_THREAD] = "thread",
		[PERFCNTR_SCOPE_REGION] = "region",
		[PERFCNTR_SCOPE_PROCESS] = "process",
		[PERFCNTR_SCOPE_SUBMIT] = "submit",
		[PERFCNTR_SCOPE_LABEL] = "label",
		[PERFCNTR_SCOPE_PASS] = "pass",
	};

	return (size_t)kind < ARRAY_SIZE(names) ? names[kind] : NULL;
}

int perfcntr_scope_kind_find(const char *name)
{
	for (int kind = 0; perfcntr_scope_kind_name(kind); kind++)
		if (!strcasecmp(name, perfcntr_scope_kind_name(kind)))
			return kind;
	return perfcntr_fail(ENOENT, "'%.80s' is not a kind of scope, as frame or kernel is", name);
}

const char *perfcntr_status_name(enum perfcntr_status status)
{
	static const char *const names[] = {
		[PERFCNTR_OK] = "ok",
		[PERFCNTR_SCALED] = "scaled",
		[PERFCNTR_PARTIAL] = "partial",
		[PERFCNTR_ASLEEP] = "asleep",
		[PERFCNTR_RESET] = "reset",
		[PERFCNTR_STOLEN] = "stolen",
		[PERFCNTR_LOST] = "lost",
		[PERFCNTR_DIVIDE_BY_ZERO] = "divide_by_zero",
		[PERFCNTR_MISSING_INPUT] = "missing_input",
		[PERFCNTR_OUT_OF_RANGE] = "out_of_range",
	};

	return (size_t)status < ARRAY_SIZE(names) ? names[status] : NULL;
}

/* The evaluator's vectors are faster when they do not straddle cache lines. */
static double *new_values(size_t count)
{
	void *values;

	if (count > SIZE_MAX / sizeof(double) ||
	    posix_memalign(&values, CACHE_LINE, count * sizeof(double)))
		return NULL;
	return memset(values, 0, count * sizeof(double));
}

int perfcntr_block_new(size_t num_columns, size_t capacity, struct perfcntr_block **block)
{
	struct perfcntr_block *made;
	struct block *whole;
	size_t cells;

	if (!capacity || capacity > SIZE_MAX / 64 ||
	    __builtin_mul_overflow(max(num_columns, 1), capacity, &cells))
		return perfcntr_fail(EINVAL, "a block cannot hold %zu samples of %zu columns",
				     capacity, num_columns);
	whole = perfcntr_alloc(1, sizeof(*whole) + capacity * sizeof(*whole->names));
	if (!whole)
		return -ENOMEM;
	made = &whole->public;
	*made = (struct perfcntr_block){
		.capacity = capacity,
		.num_columns = num_columns,
		.values = new_values(cells),
		.status = calloc(cells, sizeof(*made->status)),
		.time_ns = calloc(capacity, sizeof(*made->time_ns)),
		.duration_ns = calloc(capacity, sizeof(*made->duration_ns)),
		.lost = calloc(capacity, sizeof(*made->lost)),
		.row = calloc(capacity, sizeof(*made->row)),
		.pass = calloc(capacity, sizeof(*made->pass)),
		.scopes = calloc(capacity, sizeof(*made->scopes)),
		.flags = calloc(capacity, sizeof(*made->flags)),
		.shares = calloc(cells, sizeof(*made->shares)),
	};
	if (!made->values || !made->status || !made->time_ns || !made->duration_ns || !made->lost ||
	    !made->row || !made->pass || !made->scopes || !made->flags || !made->shares) {
		perfcntr_block_free(made);
		return perfcntr_no_memory();
	}
	for (size_t i = 0; i < capacity; i++)
		made->scopes[i].name = made->scopes[i].parent = "";
	*block = made;
	return 0;
}

void perfcntr_block_free(struct perfcntr_block *block)
{
	if (!block)
		return;
	for (size_t i = 0; i < block->capacity; i++)
		free(container_of(block, struct block, public)->names[i].at);
	free(block->values);
	free(block->status);
	free(block->time_ns);
	free(block->duration_ns);
	free(block->lost);
	free(block->row);
	free(block->pass);
	free(block->scopes);
	free(block->flags);
	free(block->shares);
	free(block);
}

int perfcntr_block_set_scope(struct perfcntr_block *block, size_t sample,
			     const struct perfcntr_scope *scope)
{
	struct block *whole = container_of(block, struct block, public);
	const char *name = scope->name ? scope->name : "";
	const char *parent = scope->parent ? scope->parent : "";
	struct perfcntr_scope *ours = &block->scopes[sample];
	size_t size = strlen(name) + strlen(parent) + 2;
	char *end;

	*ours = (struct perfcntr_scope){ scope->kind, scope->pid, "", "" };
	if (!*name && !*parent)
		return 0;
	if (vector_reserve(&whole->names[sample], size))
		return -ENOMEM;
	end = stpcpy(whole->names[sample].at, name) + 1;
	stpcpy(end, parent);
	ours->name = whole->names[sample].at;
	ours->parent = end;
	return 0;
}

void perfcntr_block_copy_labels(struct perfcntr_block *to, size_t to_first,
				const struct perfcntr_block *from, size_t from_first, size_t count)
{
#define COPY(member) \
	memcpy(&to->member[to_first], &from->member[from_first], count * sizeof(*to->member))
	COPY(time_ns);
	COPY(duration_ns);
	COPY(lost);
	COPY(row);
	COPY(pass);
	COPY(scopes);
#undef COPY
	for (size_t i = 0; i < count; i++)
		to->flags[to_first + i] = from->flags[from_first + i] & ~PERFCNTR_HAS_SHARES;
}

void perfcntr_block_copy(struct perfcntr_block *to, size_t to_first,
			 const struct perfcntr_block *from, size_t from_first, size_t count,
			 const size_t *columns)
{
	uint8_t flags = 0;

	perfcntr_block_copy_labels(to, to_first, from, from_first, count);
	for (size_t i = 0; i < count; i++)
		flags |= to->flags[to_first + i] = from->flags[from_first + i];
	for (size_t c = 0; c < to->num_columns; c++) {
		size_t to_cell = c * to->capacity + to_first;
		size_t from_cell = (columns ? columns[c] : c) * from->capacity + from_first;

		block_copy_cells(to, to_cell, from, from_cell, count);
		if (flags & PERFCNTR_HAS_SHARES)
			memcpy(&to->shares[to_cell], &from->shares[from_cell],
			       count * sizeof(*to->shares));
	}
}

struct perfcntr_block perfcntr_block_tail(const struct perfcntr_block *block, size_t first)
{
	struct perfcntr_block tail = *block;

	tail.num_samples -= first;
	tail.values += first;
	tail.status += first;
	tail.shares += first;
	tail.time_ns += first;
	tail.duration_ns += first;
	tail.lost += first;
	tail.row += first;
	tail.pass += first;
	tail.scopes += first;
	tail.flags += first;
	return tail;
}

void perfcntr_block_fill_time(struct perfcntr_block *block, size_t column, size_t first,
			      size_t count)
{
	size_t cell = column * block->capacity + first;

	memset(&block->status[cell], PERFCNTR_OK, count);
	for (size_t i = 0; i < count; i++)
		block->values[cell + i] = (double)block->duration_ns[first + i] / NSEC_PER_SEC;
}

void perfcntr_block_fill_ones(struct perfcntr_block *block, size_t column, size_t first,
			      size_t count)
{
	size_t cell = column * block->capacity + first;

	memset(&block->status[cell], PERFCNTR_OK, count);
	for (size_t i = 0; i < count; i++)
		block->values[cell + i] = 1;
}
