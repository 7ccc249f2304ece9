// SPDX-License-Identifier: MIT
/* The sink: each sample goes to its phase, its row or its name, and the parts are ranked. */
#include "adviser.h"

/* Room for the windows that wait at the shortest interval, and for rows of many slices. */
#define MAX_WAITING 20000
/* At twice this many parts, the half with the least GPU time is dropped. */
#define MIN_KEPT_PARTS 10000
#define MAX_NAMES 10000

static struct perfcntr_adviser *adviser_of(struct sink *sink)
{
	return (struct perfcntr_adviser *)sink;
}

int perfcntr_part_add(struct perfcntr_adviser *adviser, struct open_part *part, size_t first,
		      size_t end)
{
	const struct perfcntr_block *waiting = adviser->waiting;

	if (first == end)
		return 0;
	if (!part->has_samples) {
		part->from_ns = UINT64_MAX;
		part->to_ns = 0;
		part->first_row = waiting->row[first];
		part->scope.kind = waiting->scopes[first].kind;
		part->scope.pid = waiting->scopes[first].pid;
		part->has_samples = true;
	}
	for (size_t i = first; i < end; i++) {
		part->from_ns = min(part->from_ns, sample_start_ns(waiting, i));
		part->to_ns = max(part->to_ns, waiting->time_ns[i]);
	}
	return perfcntr_totals_add(part->totals, waiting, first, end - first);
}

static struct part sum_up(struct perfcntr_adviser *adviser, const struct open_part *open)
{
	struct part part = {
		.from_ns = open->from_ns,
		.to_ns = open->to_ns,
		.first_row = open->first_row,
		.scope = open->scope,
	};
	struct extent extent = perfcntr_figures_total(adviser, open->totals, &part.figures);

	if (adviser->clocks_column == NO_INPUT)
		part.duration_ns = extent.duration_ns;
	else
		part.gpu_clocks = extent.duration_ns;
	part.num_rows = extent.num_rows;
	perfcntr_part_set_gpu_time(&part);
	return part;
}

static int compare_parts(const void *first, const void *second)
{
	const struct part *a = first, *b = second;

	if (a->gpu_ns != b->gpu_ns)
		return a->gpu_ns > b->gpu_ns ? -1 : 1;
	if (a->gpu_clocks != b->gpu_clocks)
		return a->gpu_clocks > b->gpu_clocks ? -1 : 1;
	if (a->duration_ns != b->duration_ns)
		return a->duration_ns > b->duration_ns ? -1 : 1;
	return (a->order > b->order) - (a->order < b->order);
}

/*
 * Sorts by GPU time. After any parts were dropped, a part beyond the first MIN_KEPT_PARTS may rank
 * below a dropped one, so @drop cuts the list there.
 */
static void rank(struct perfcntr_adviser *adviser, bool drop)
{
	if (adviser->parts.count)
		qsort(adviser->parts.at, adviser->parts.count, sizeof(struct part), compare_parts);
	if (drop)
		adviser->parts.count = MIN_KEPT_PARTS;
}

int perfcntr_part_close(struct perfcntr_adviser *adviser, struct open_part *open)
{
	struct part part;

	if (!open->has_samples)
		return 0;
	part = sum_up(adviser, open);
	part.order = adviser->num_parts++;
	perfcntr_totals_clear(open->totals);
	open->has_samples = false;
	if (adviser->parts.count == 2 * (size_t)MIN_KEPT_PARTS)
		rank(adviser, true);
	return vector_push(&adviser->parts, part);
}

static int part_init(struct perfcntr_adviser *adviser, struct open_part *part)
{
	*part = (struct open_part){ .scope = { .name = "", .parent = "" } };
	return perfcntr_totals_new_like(adviser->phases.scratch, &part->totals);
}

/*
 * Processes of one name stay apart. They may run at once, and then the sum of their lifetimes would
 * make a busy GPU look idle. A replay's runs have a process each, and belong together.
 */
static bool is_own_part(const struct perfcntr_adviser *adviser, const struct perfcntr_scope *scope)
{
	return scope->kind == PERFCNTR_SCOPE_PROCESS && !adviser->sink.query->shape.replayed;
}

static int add_by_name(struct perfcntr_adviser *adviser, size_t i)
{
	const struct perfcntr_scope *scope = &adviser->waiting->scopes[i];
	const char *key = scope->name;
	struct open_part part;
	char process[128];
	int index;

	if (is_own_part(adviser, scope)) {
		snprintf(process, sizeof(process), "%d %s", scope->pid, scope->name);
		key = process;
	}
	index = perfcntr_names_find(&adviser->names, key);
	if (!*scope->name)
		return perfcntr_part_add(adviser, &adviser->nameless, i, i + 1);
	if (index < 0 && adviser->named.count == MAX_NAMES) {
		adviser->too_many_names = true;
		return 0;
	}
	if (index < 0) {
		index = perfcntr_names_add(&adviser->names, key);
		if (index < 0 || part_init(adviser, &part))
			return -ENOMEM;
		part.scope.name = arena_string(&adviser->arena, scope->name);
		part.scope.parent = arena_string(&adviser->arena, scope->parent);
		if (!part.scope.name || !part.scope.parent || vector_push(&adviser->named, part)) {
			perfcntr_totals_free(part.totals);
			return -ENOMEM;
		}
	}
	return perfcntr_part_add(adviser, &adviser->named.at[index], i, i + 1);
}

static int add_by_row(struct perfcntr_adviser *adviser, size_t i)
{
	const struct perfcntr_block *waiting = adviser->waiting;
	int err = 0;

	if (!adviser->continued || waiting->row[i] != adviser->last_row)
		err = perfcntr_part_close(adviser, &adviser->open);
	adviser->continued = waiting->flags[i] & PERFCNTR_CONTINUED;
	adviser->last_row = waiting->row[i];
	return err ? err : perfcntr_part_add(adviser, &adviser->open, i, i + 1);
}

static enum division choose_division(const struct run_shape *shape,
				     const struct perfcntr_scope *first)
{
	if (shape->kind == PERFCNTR_SCOPE_FRAME)
		return INTO_ROWS;
	if (runs_side_by_side(first->kind))
		return BY_NAME;
	if (shape->timed && !shape->replayed && shape->kind <= PERFCNTR_SCOPE_COMMAND)
		return INTO_PHASES;
	return INTO_ROWS;
}

/* A nested label is a part of its own, but its parent brings the same work to the whole. */
static int add_to_whole(struct perfcntr_adviser *adviser, size_t first)
{
	const struct perfcntr_block *waiting = adviser->waiting;
	int err = 0;

	for (size_t end; !err && first < waiting->num_samples; first = end + 1) {
		end = next_counted_elsewhere(waiting, first);
		err = perfcntr_part_add(adviser, &adviser->whole, first, end);
	}
	return err;
}

/* The first name may come after rows without one, which then become a single part. */
static int look_for_names(struct perfcntr_adviser *adviser, size_t first)
{
	const struct perfcntr_block *waiting = adviser->waiting;
	size_t end = first;

	if (adviser->division == BY_NAME || adviser->sink.query->shape.kind == PERFCNTR_SCOPE_FRAME)
		return 0;
	while (end < waiting->num_samples && !*waiting->scopes[end].name)
		end++;
	if (end == waiting->num_samples)
		return perfcntr_part_add(adviser, &adviser->nameless, first, end);
	adviser->division = BY_NAME;
	adviser->phases = (struct phases){ .scratch = adviser->phases.scratch };
	adviser->open.has_samples = false;
	adviser->num_parts = adviser->parts.count = 0;
	return 0;
}

/* Rows come as they end, so an outer label or a longer process may move the run's start back. */
static void follow_time_line(struct perfcntr_adviser *adviser, size_t first)
{
	const struct window *window = &adviser->sink.query->window;
	const struct perfcntr_block *waiting = adviser->waiting;

	/* The window has seen the rows that it left out too. */
	if (window->started)
		adviser->origin_ns = min(adviser->origin_ns, window->origin_ns);
	for (size_t i = first; i < waiting->num_samples; i++) {
		uint64_t middle_ns = waiting->time_ns[i] - waiting->duration_ns[i] / 2;

		adviser->rows_overlap |= middle_ns < adviser->latest_ns;
		adviser->origin_ns = min(adviser->origin_ns, sample_start_ns(waiting, i));
		adviser->latest_ns = max(adviser->latest_ns, waiting->time_ns[i]);
	}
}

/* Totals weigh rows by their durations, so where a file has only clocks, those stand in. */
static void weigh_by_clocks(struct perfcntr_adviser *adviser, size_t fresh,
			    const struct perfcntr_block *samples, size_t first)
{
	struct perfcntr_block *waiting = adviser->waiting;
	const double *clocks = &samples->values[adviser->clocks_column * samples->capacity + first];

	for (size_t i = fresh; i < waiting->num_samples; i++, clocks++)
		waiting->duration_ns[i] = isnan(*clocks) ? 0 : (uint64_t)*clocks;
}

static int take(struct perfcntr_adviser *adviser, const struct perfcntr_block *samples,
		size_t first, size_t count)
{
	const struct perfcntr_query *query = adviser->sink.query;
	struct perfcntr_block *waiting = adviser->waiting;
	size_t fresh;
	int err = 0;

	if (!adviser->begun) {
		adviser->begun = true;
		adviser->division = choose_division(&query->shape, &samples->scopes[first]);
		adviser->origin_ns = UINT64_MAX;
	}
	if (waiting->num_samples + count > waiting->capacity)
		err = perfcntr_phases_flush(adviser, false);
	if (err)
		return err;
	perfcntr_block_copy(waiting, waiting->num_samples, samples, first, count, adviser->columns);
	fresh = waiting->num_samples;
	waiting->num_samples += count;
	follow_time_line(adviser, fresh);
	if (adviser->clocks_column != NO_INPUT)
		weigh_by_clocks(adviser, fresh, samples, first);
	err = add_to_whole(adviser, fresh);
	if (!err)
		err = look_for_names(adviser, fresh);
	if (adviser->division == INTO_PHASES)
		return err ? err : perfcntr_phases_advance(adviser);
	for (size_t i = fresh; !err && i < waiting->num_samples; i++)
		err = adviser->division == BY_NAME ? add_by_name(adviser, i) :
						     add_by_row(adviser, i);
	waiting->num_samples = 0;
	return err;
}

static int adviser_samples(struct sink *sink, const struct perfcntr_block *samples)
{
	size_t count = samples->num_samples;
	int err = 0;

	for (size_t first = 0, end; !err && first < count; first = end + 1) {
		for (end = first; end < count && !(samples->flags[end] & PERFCNTR_SUPERSEDED);)
			end++;
		if (end > first)
			err = take(adviser_of(sink), samples, first, end - first);
	}
	return err;
}

static int adviser_end(struct sink *sink)
{
	struct perfcntr_adviser *adviser = adviser_of(sink);
	int err = perfcntr_phases_flush(adviser, true);

	if (!err)
		err = perfcntr_part_close(adviser, &adviser->open);
	for (size_t i = 0; !err && i < adviser->named.count; i++)
		err = perfcntr_part_close(adviser, &adviser->named.at[i]);
	if (!err && adviser->division == BY_NAME) {
		adviser->nameless.scope.name = adviser->named.count ? "(no name)" : "";
		err = perfcntr_part_close(adviser, &adviser->nameless);
	}
	rank(adviser, adviser->num_parts > adviser->parts.count);
	if (adviser->num_parts > adviser->parts.count)
		perfcntr_note("only the %zu with the most GPU time are explained, of %llu",
			      adviser->parts.count, (u64)adviser->num_parts);
	if (adviser->too_many_names)
		perfcntr_note("only the first %d names are explained", MAX_NAMES);
	if (adviser->num_parts < sink->query->num_rows)
		perfcntr_figures_note_undeclared(adviser);
	adviser->ended = !err;
	return err;
}

static void adviser_free(struct sink *sink)
{
	struct perfcntr_adviser *adviser = adviser_of(sink);

	for (size_t i = 0; i < adviser->named.count; i++)
		perfcntr_totals_free(adviser->named.at[i].totals);
	perfcntr_totals_free(adviser->whole.totals);
	perfcntr_totals_free(adviser->open.totals);
	perfcntr_totals_free(adviser->nameless.totals);
	perfcntr_totals_free(adviser->phases.scratch);
	perfcntr_block_free(adviser->waiting);
	perfcntr_program_free(adviser->program);
	perfcntr_names_free(&adviser->names);
	free(adviser->named.at);
	free(adviser->parts.at);
	free(adviser->missing.at);
	perfcntr_arena_free(&adviser->arena);
	free(adviser);
}

static const struct sink_ops adviser_ops = {
	.samples = adviser_samples,
	.end = adviser_end,
	.free = adviser_free,
};

int perfcntr_query_advise(struct perfcntr_query *query, struct perfcntr_adviser **adviser)
{
	struct perfcntr_adviser *made = perfcntr_alloc(1, sizeof(*made));
	int err;

	if (!made)
		return -ENOMEM;
	made->sink = (struct sink){ &adviser_ops, query };
	err = perfcntr_figures_compile(made, query);
	if (!err && (perfcntr_figures_totals_new(made, &made->phases.scratch) ||
		     part_init(made, &made->whole) || part_init(made, &made->open) ||
		     part_init(made, &made->nameless) ||
		     perfcntr_block_new(made->program->num_inputs, MAX_WAITING, &made->waiting)))
		err = -ENOMEM;
	if (err) {
		adviser_free(&made->sink);
		return err;
	}
	err = perfcntr_query_add_sink(query, &made->sink);
	if (!err)
		*adviser = made;
	return err;
}

const struct perfcntr_verdict *perfcntr_adviser_part(struct perfcntr_adviser *adviser, size_t rank)
{
	if (!adviser->ended || rank >= adviser->parts.count)
		return NULL;
	return perfcntr_verdict_of(adviser, &adviser->parts.at[rank]);
}

const struct perfcntr_verdict *perfcntr_adviser_whole(struct perfcntr_adviser *adviser)
{
	struct part part = sum_up(adviser, &adviser->whole);
	/* A launcher that waits beside a game must not halve the game's share of the time. */
	bool by_busiest = adviser->ended && adviser->parts.count > 1 &&
			  adviser->sink.query->shape.kind == PERFCNTR_SCOPE_PROCESS;

	/* Without an outer label's row, the whole lacks work that the parts have. */
	if (adviser->sink.query->nesting.uncounted_ns) {
		part.gpu_ns = 0;
		part.has_gpu_time = part.gpu_time_is_partial = false;
	}
	if (by_busiest)
		part.figures = adviser->parts.at[0].figures;
	perfcntr_verdict_of(adviser, &part);
	if (by_busiest)
		perfcntr_add_doubt(adviser, "This is for the process with the most GPU time.");
	return &adviser->verdict;
}

const struct perfcntr_verdict *perfcntr_adviser_row(struct perfcntr_adviser *adviser,
						    const struct perfcntr_row *row)
{
	struct part part = {
		.from_ns = row->start_ns,
		.to_ns = row->end_ns,
		.duration_ns = row->duration_ns,
		.first_row = row->number,
		.num_rows = 1,
		.scope = row->scope,
	};

	perfcntr_figures_of_row(adviser, row, &part.figures);
	perfcntr_part_set_gpu_time(&part);
	return perfcntr_verdict_of(adviser, &part);
}
