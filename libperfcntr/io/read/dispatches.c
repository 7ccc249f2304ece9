// SPDX-License-Identifier: MIT
/*
 * Counts are kept in scratch files as they come, so memory does not grow with their number. Each
 * run of counts from one execution is a piece. Once the passes are known, the pieces of each
 * dispatch are linked into a chain.
 *
 * A dispatch is then a row, with a sample for each pass. With several passes, one more sample holds
 * all of its counts, marked as scaled, for the formulas whose counters are in no single pass.
 */
#include <string.h>

#include "dispatches.h"
#include "passes.h"
#include "scratch.h"

#define MAX_SCOPE_BYTES 1023
#define MAX_DISPATCH_BYTES (64 << 20)

struct value {
	double value;
	int64_t column;
};

/* Neighbouring counts of one execution. Its body has its description, its counts and its scope. */
struct piece {
	struct execution execution;
	uint64_t line, body;
	uint64_t previous; /* of the same dispatch, from 1 */
	uint32_t num_described, num_values, body_size;
	uint32_t repeat; /* how many other executions its process has had of the dispatch */
};

struct dispatches {
	struct reader *reader;
	struct names keys;
	struct processes processes;
	struct paged_file pieces, bodies;
	struct paged_file index; /* sparse: for each dispatch and rank, its last piece */
	uint64_t num_pieces;
	unsigned int first_pass[MAX_PASSES + 1]; /* of each group */

	/* The piece that is being written. */
	struct piece piece;
	VECTOR(struct value) values;
	char scope[MAX_SCOPE_BYTES + 1];

	/* The dispatch that is being read, from its last piece to its first. */
	VECTOR(struct piece) chain;
	VECTOR(char) chain_bodies;
	const struct piece *first; /* in the chain */
	uint64_t *seen_in_row; /* for each column */
	uint64_t next_piece, num_rows, end_ns;
	unsigned int next_pass;
};

#define fail_at(all, piece, format, ...)                                               \
	((void)perfcntr_fail(EINVAL, "%s:%llu: " format, process_of(all, piece)->file, \
			     (u64)(piece)->line, __VA_ARGS__),                         \
	 -1)

static struct process *process_of(const struct dispatches *all, const struct piece *piece)
{
	return &all->processes.at[piece->execution.process];
}

/* Pieces are numbered from 1. */
static int load_piece(struct dispatches *all, uint64_t number, struct piece *piece)
{
	return paged_load(&all->pieces, (number - 1) * sizeof(*piece), piece, sizeof(*piece));
}

static int store_piece(struct dispatches *all, uint64_t number, const struct piece *piece)
{
	return paged_store(&all->pieces, (number - 1) * sizeof(*piece), piece, sizeof(*piece));
}

struct dispatches *dispatches_new(struct reader *reader)
{
	struct dispatches *all = perfcntr_alloc(1, sizeof(*all));

	if (all)
		all->reader = reader;
	return all;
}

void dispatches_free(struct dispatches *all)
{
	if (!all)
		return;
	paged_close(&all->pieces);
	paged_close(&all->bodies);
	paged_close(&all->index);
	perfcntr_names_free(&all->keys);
	processes_free(&all->processes);
	free(all->values.at);
	free(all->chain.at);
	free(all->chain_bodies.at);
	free(all);
}

int dispatches_process(struct dispatches *all, const struct input *input, const char *key,
		       int32_t pid, const char *agent)
{
	struct arena *arena = &all->reader->source.arena;
	int number = perfcntr_names_add(&all->keys, key);
	struct process process = { .pid = pid };

	if (number < (int)all->processes.count)
		return max(number, -1);
	if (number == MAX_PROCESSES)
		return input_fail(input, "more than the limit of %d processes", MAX_PROCESSES);
	process.file = arena_string(arena, input->name);
	process.agent = arena_string(arena, agent);
	return !process.file || !process.agent || vector_push(&all->processes, process) ? -1 :
											  number;
}

static int write_piece(struct dispatches *all)
{
	struct piece *piece = &all->piece;
	/* The scope is padded, so that the next body's values are aligned. */
	size_t scope_size = (strlen(all->scope) + 8) / 8 * 8;
	size_t values_size = all->values.count * sizeof(struct value);

	if (!all->num_pieces)
		return 0;
	piece->num_values = all->values.count;
	piece->body_size = values_size + scope_size;
	if (store_piece(all, all->num_pieces, piece) ||
	    paged_store(&all->bodies, piece->body, all->values.at, values_size) ||
	    paged_store(&all->bodies, piece->body + values_size, all->scope, scope_size))
		return -1;
	return 0;
}

static bool is_same_run(const struct execution *a, const struct execution *b)
{
	return a->process == b->process && a->part == b->part && a->begin_ns == b->begin_ns &&
	       a->end_ns == b->end_ns;
}

int dispatches_begin(struct dispatches *all, const struct execution *execution, const char *scope,
		     unsigned long line)
{
	struct piece *piece = &all->piece;

	if (all->num_pieces && execution->id == piece->execution.id &&
	    execution->kernel == piece->execution.kernel &&
	    is_same_run(execution, &piece->execution))
		return 0;
	if (write_piece(all))
		return -1;
	*piece = (struct piece){ *execution, line, .body = piece->body + piece->body_size };
	*(char *)mempcpy(all->scope, scope, strnlen(scope, MAX_SCOPE_BYTES)) = '\0';
	all->values.count = 0;
	all->num_pieces++;
	all->reader->source.shape.timed |= execution->end_ns != 0;
	return 1;
}

static int refuse_size(const struct dispatches *all, const struct piece *piece)
{
	return fail_at(all, piece, "the counts of dispatch %llu are past the limit of %d MiB",
		       (u64)piece->execution.id, MAX_DISPATCH_BYTES >> 20);
}

int dispatches_describe(struct dispatches *all, int column, double value)
{
	all->piece.num_described++;
	return vector_push(&all->values, (struct value){ value, column }) ? -1 : 0;
}

int dispatches_add(struct dispatches *all, int column, double value)
{
	if (all->values.count == MAX_DISPATCH_BYTES / sizeof(struct value))
		return refuse_size(all, &all->piece);
	if (vector_push(&all->values, (struct value){ value, column }))
		return -1;
	return process_counts(process_of(all, &all->piece), column);
}

static uint64_t place_in_index(const struct dispatches *all, const struct piece *piece)
{
	return (piece->execution.id * all->processes.num_ranks + process_of(all, piece)->rank) *
	       sizeof(uint64_t);
}

static int find_repeat(struct dispatches *all, struct piece *piece)
{
	struct piece other = { .previous = piece->previous };

	while (other.previous) {
		if (load_piece(all, other.previous, &other))
			return -1;
		/* With several threads, each pass may number the dispatches in another order. */
		if (other.execution.kernel != piece->execution.kernel)
			return fail_at(
				all, piece,
				"dispatch %llu was another kernel on line %llu of %s; if these "
				"are separate runs, read them one at a time",
				(u64)piece->execution.id, (u64)other.line,
				process_of(all, &other)->file);
		if (is_same_run(&other.execution, &piece->execution)) {
			piece->repeat = other.repeat;
			break;
		}
		if (other.execution.process != piece->execution.process)
			continue;
		piece->repeat = max(piece->repeat, other.repeat + 1);
		/* The parts of one wide row come in order. */
		if (piece->execution.mean_times && other.line == piece->line)
			break;
	}
	return 0;
}

/* @widths has the number of passes in each group of processes. */
static int link_pieces(struct dispatches *all, unsigned int *widths)
{
	unsigned int num_passes = 0;

	for (uint64_t number = 1; number <= all->num_pieces; number++) {
		struct piece piece;
		unsigned int *width;

		if (load_piece(all, number, &piece) ||
		    paged_load(&all->index, place_in_index(all, &piece), &piece.previous,
			       sizeof(number)) ||
		    paged_store(&all->index, place_in_index(all, &piece), &number,
				sizeof(number)) ||
		    find_repeat(all, &piece) ||
		    (piece.previous && store_piece(all, number, &piece)))
			return -1;
		width = &widths[process_of(all, &piece)->group];
		if (piece.repeat < *width)
			continue;
		++*width;
		if (++num_passes > MAX_PASSES)
			return fail_at(all, &piece, "more than the limit of %d passes", MAX_PASSES);
	}
	return 0;
}

int dispatches_finish(struct dispatches *all)
{
	struct perfcntr_source *source = &all->reader->source;
	unsigned int widths[MAX_PASSES] = { 0 };

	if (write_piece(all) || processes_group(&all->processes) || link_pieces(all, widths) ||
	    !arena_array(&source->arena, all->seen_in_row, source->columns.list.count))
		return -1;
	for (unsigned int group = 0; group < MAX_PASSES; group++)
		all->first_pass[group + 1] = all->first_pass[group] + widths[group];
	source->shape.num_passes = all->first_pass[MAX_PASSES];
	source->shape.replayed = source->shape.joins_passes = source->shape.num_passes > 1;
	return 0;
}

static unsigned int pass_of(const struct dispatches *all, const struct piece *piece)
{
	return all->first_pass[process_of(all, piece)->group] + piece->repeat;
}

static const struct value *values_of(const struct dispatches *all, const struct piece *piece)
{
	return (const void *)(all->chain_bodies.at + piece->body);
}

static int refuse_twice(const struct dispatches *all, const struct piece *piece, int64_t column)
{
	const char *name = source_column(&all->reader->source, column);

	return fail_at(all, piece,
		       "dispatch %llu has %s twice. If these are instances, name them %s[0], %s[1] "
		       "and so on; if they are separate runs, split the file",
		       (u64)piece->execution.id, name, name, name);
}

/*
 * A pass may repeat some counters of another. But one with no new counter is a second run of the
 * same pass. That is refused, since only the first run's counts would be used.
 */
static int check_repeats(struct dispatches *all)
{
	bool has_news[MAX_PASSES] = { 0 };

	for (size_t i = all->chain.count; i--;) {
		const struct piece *piece = &all->chain.at[i];
		const struct value *values = values_of(all, piece);

		for (size_t v = piece->num_described; v < piece->num_values; v++) {
			uint64_t *seen = &all->seen_in_row[values[v].column];

			has_news[pass_of(all, piece)] |= *seen != all->num_rows;
			*seen = all->num_rows;
		}
	}
	for (size_t i = all->chain.count; i--;) {
		const struct piece *piece = &all->chain.at[i];

		if (piece->repeat && !has_news[pass_of(all, piece)] &&
		    piece->num_values > piece->num_described)
			return refuse_twice(all, piece,
					    values_of(all, piece)[piece->num_described].column);
	}
	return 0;
}

/* Loads the piece's body. Its offset is then one in chain_bodies, and no longer in the file. */
static int add_to_chain(struct dispatches *all, struct piece piece)
{
	size_t used = all->chain_bodies.count;

	if (used + piece.body_size > MAX_DISPATCH_BYTES)
		return refuse_size(all, &piece);
	if (vector_reserve(&all->chain_bodies, used + piece.body_size) ||
	    paged_load(&all->bodies, piece.body, all->chain_bodies.at + used, piece.body_size))
		return -1;
	all->chain_bodies.count += piece.body_size;
	piece.body = used;
	return vector_push(&all->chain, piece) ? -1 : 0;
}

/* Returns 1, or 0 if there is no other dispatch. */
static int load_dispatch(struct dispatches *all)
{
	struct piece first, piece;
	uint64_t number = 0;

	do {
		if (all->next_piece == all->num_pieces)
			return 0;
		if (load_piece(all, ++all->next_piece, &first))
			return -1;
	} while (first.previous);
	all->chain.count = all->chain_bodies.count = 0;
	all->num_rows++;
	if (paged_load(&all->index, place_in_index(all, &first), &number, sizeof(number)))
		return -1;
	for (; number > all->next_piece; number = piece.previous)
		if (load_piece(all, number, &piece) || add_to_chain(all, piece))
			return -1;
	return add_to_chain(all, first) || check_repeats(all) ? -1 : 1;
}

static void put_time(struct dispatches *all, const struct execution *execution, int time)
{
	if (execution->end_ns)
		reader_set_seconds(all->reader, time,
				   (double)(execution->end_ns - execution->begin_ns) / 1e9);
	if (execution->mean_times)
		reader_mark(all->reader, time, PERFCNTR_SCALED);
}

static void put_description(struct dispatches *all, const struct piece *piece)
{
	const struct value *values = values_of(all, piece);

	for (size_t v = 0; v < piece->num_described; v++)
		reader_set(all->reader, (int)values[v].column, values[v].value);
}

/* Of the first pass that has the dispatch, whatever the order of the lines. */
static const struct piece *first_piece(const struct dispatches *all)
{
	const struct piece *first = all->chain.at;

	for (size_t i = 1; i < all->chain.count; i++)
		if (pass_of(all, &all->chain.at[i]) <= pass_of(all, first))
			first = &all->chain.at[i];
	return first;
}

static int put_pass(struct dispatches *all, unsigned int pass, int time)
{
	struct reader *reader = all->reader;

	/* The time's total is taken from pass 0, and must include the rows that only others have. */
	if (!pass && pass_of(all, all->first))
		put_time(all, &all->first->execution, time);
	for (size_t i = all->chain.count; i--;) {
		const struct piece *piece = &all->chain.at[i];
		const struct value *values = values_of(all, piece);

		if (pass_of(all, piece) != pass)
			continue;
		put_time(all, &piece->execution, time);
		/* A pass may have run the kernel on a grid of another size. */
		put_description(all, piece);
		for (size_t v = piece->num_described; v < piece->num_values; v++) {
			if (reader_has(reader, (int)values[v].column))
				return refuse_twice(all, piece, values[v].column);
			reader_set(reader, (int)values[v].column, values[v].value);
		}
	}
	return 0;
}

/* The chain ends with the first piece, so where passes share a counter, the first's is kept. */
static void put_all_passes(struct dispatches *all, int time)
{
	for (size_t i = 0; i < all->chain.count; i++) {
		const struct piece *piece = &all->chain.at[i];
		const struct value *values = values_of(all, piece);

		put_time(all, &piece->execution, time);
		for (size_t v = piece->num_described; v < piece->num_values; v++) {
			reader_set(all->reader, (int)values[v].column, values[v].value);
			reader_mark(all->reader, (int)values[v].column, PERFCNTR_SCALED);
		}
	}
	reader_mark(all->reader, time, PERFCNTR_SCALED);
}

/* The first execution describes the dispatch, and gives the row its place in time. */
static int put_labels(struct dispatches *all, unsigned int pass)
{
	const struct piece *first = all->first;
	const struct value *values = values_of(all, first);
	struct reader *reader = all->reader;
	struct perfcntr_block *block = reader->block;
	size_t i = reader->sample;

	put_description(all, first);
	if (first->execution.end_ns)
		all->end_ns = first->execution.end_ns;
	block->time_ns[i] = all->end_ns;
	block->duration_ns[i] = first->execution.end_ns - first->execution.begin_ns;
	block->row[i] = all->num_rows - 1;
	block->pass[i] = pass;
	if (reader_set_scope(reader, (const char *)&values[first->num_values], NULL))
		return -1;
	block->scopes[i].pid = process_of(all, first)->pid;
	return 0;
}

static void explain(const struct dispatches *all)
{
	const struct perfcntr_source *source = &all->reader->source;
	const struct processes *processes = &all->processes;

	if (source->shape.replayed)
		perfcntr_note(
			"%s has %u passes; a formula that needs more than one is an estimate, "
			"and is marked as scaled",
			source->name, source->shape.num_passes);
	if (processes->num_ranks > 1)
		perfcntr_note("%s has %u processes, whose dispatches add up%s", source->name,
			      processes->num_ranks,
			      processes->num_groups > 1 ?
				      "; those of two passes are paired by agent, then by pid" :
				      "");
}

int dispatches_next(struct dispatches *all, int time)
{
	struct reader *reader = all->reader;
	const struct run_shape *shape = &reader->source.shape;
	unsigned int pass = all->next_pass;
	int more;

	if (!all->next_piece)
		explain(all);
	more = pass ? 1 : load_dispatch(all);
	if (more <= 0)
		return more;
	if (!pass)
		all->first = first_piece(all);
	if (put_labels(all, pass))
		return -1;
	if (pass == shape->num_passes) {
		put_all_passes(all, time);
		all->next_pass = 0;
		return 1;
	}
	if (shape->replayed) {
		reader->block->flags[reader->sample] = PERFCNTR_CONTINUED;
		all->next_pass++;
	}
	return put_pass(all, pass, time) ? -1 : 1;
}
