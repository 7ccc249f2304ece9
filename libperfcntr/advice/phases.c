// SPDX-License-Identifier: MIT
/*
 * Divides a time line into phases, in one pass and fixed memory. Rows are judged in windows that
 * span several frames. A new phase begins once windows have disagreed with the open one for long
 * enough, and its edge is then found row by row. For that, the last window that agreed and those
 * that disagree wait outside the phase.
 */
#include "adviser.h"

/* Just under 100 and 250 ms, so that jitter does not make rows of those lengths fall short. */
#define WINDOW_NS (95 * NSEC_PER_MSEC)
#define MIN_PHASE_NS (240 * NSEC_PER_MSEC)

static bool begins_row(const struct perfcntr_block *samples, size_t i)
{
	return samples->row[i] != samples->row[i - 1] ||
	       !(samples->flags[i - 1] & PERFCNTR_CONTINUED);
}

static enum perfcntr_bound judge_totals(struct perfcntr_adviser *adviser,
					struct perfcntr_totals *totals)
{
	struct figures figures;

	perfcntr_figures_total(adviser, totals, &figures);
	return perfcntr_judge(&figures);
}

static enum perfcntr_bound judge_samples(struct perfcntr_adviser *adviser, size_t first, size_t end)
{
	struct perfcntr_totals *totals = adviser->phases.scratch;

	perfcntr_totals_clear(totals);
	/* This fails only for scopes that ran side by side, which have no phases. */
	perfcntr_totals_add(totals, adviser->waiting, first, end - first);
	return judge_totals(adviser, totals);
}

/* Gives the open phase the samples that wait before @end. */
static int commit(struct perfcntr_adviser *adviser, size_t end)
{
	struct phases *phases = &adviser->phases;
	int err = perfcntr_part_add(adviser, &adviser->open, phases->first, end);

	phases->first = end;
	return err;
}

/*
 * Returns the sample, up to @end, at which the new phase best begins: the start of a row that has
 * the most rows of the old bound before it, and the most of bound @next after it.
 */
static size_t find_edge(struct perfcntr_adviser *adviser, enum perfcntr_bound next, size_t end)
{
	const struct phases *phases = &adviser->phases;
	size_t edge = phases->first;
	long score = 0, best = 0;

	for (size_t first = phases->first, last; first < end; first = last) {
		enum perfcntr_bound bound;

		for (last = first + 1; last < end && !begins_row(adviser->waiting, last);)
			last++;
		bound = judge_samples(adviser, first, last);
		score += (bound == phases->bound) - (bound == next);
		/* In a tie, take the row nearest to where the windows began to disagree. */
		if (score > best || (score == best && last <= phases->agreed)) {
			best = score;
			edge = last;
		}
	}
	return edge;
}

static int begin_phase(struct perfcntr_adviser *adviser)
{
	struct phases *phases = &adviser->phases;
	/* The first window that disagrees may hold the edge, and so be a blend of both sides. */
	size_t pure = phases->second < phases->next ? phases->second : phases->agreed;
	enum perfcntr_bound next = judge_samples(adviser, pure, phases->next);
	int err = 0;

	if (next != phases->bound && phases->settled) {
		err = commit(adviser, find_edge(adviser, next, phases->second));
		if (!err && judge_totals(adviser, adviser->open.totals) != next)
			err = perfcntr_part_close(adviser, &adviser->open);
	}
	phases->bound = next;
	return err;
}

static int end_window(struct perfcntr_adviser *adviser)
{
	struct phases *phases = &adviser->phases;
	enum perfcntr_bound bound = judge_samples(adviser, phases->window, phases->next);
	bool agrees = phases->settled && bound == phases->bound;
	int err = 0;

	if (!agrees && !phases->disagreed_ns)
		phases->second = phases->next;
	phases->disagreed_ns += phases->window_ns;
	if (!agrees && (phases->disagreed_ns >= MIN_PHASE_NS || !phases->settled)) {
		err = begin_phase(adviser);
		agrees = phases->settled = true;
	}
	if (!err && agrees) {
		err = commit(adviser, max(phases->window, phases->first));
		phases->agreed = phases->next;
		phases->disagreed_ns = 0;
	}
	phases->window = phases->next;
	phases->window_ns = 0;
	return err;
}

static void drop_committed(struct perfcntr_adviser *adviser)
{
	struct perfcntr_block *waiting = adviser->waiting;
	struct phases *phases = &adviser->phases;
	size_t gone = phases->first, left = waiting->num_samples - gone;

	/* In pieces that do not overlap. */
	for (size_t to = 0; gone && to < left; to += gone)
		perfcntr_block_copy(waiting, to, waiting, to + gone, min(gone, left - to), NULL);
	waiting->num_samples = left;
	phases->first = 0;
	phases->agreed -= gone;
	phases->second -= min(gone, phases->second);
	phases->window -= gone;
	phases->next -= gone;
}

int perfcntr_phases_advance(struct perfcntr_adviser *adviser)
{
	const struct perfcntr_block *waiting = adviser->waiting;
	struct phases *phases = &adviser->phases;
	int err = 0;

	for (; !err && phases->next < waiting->num_samples; phases->next++) {
		uint64_t duration_ns = waiting->duration_ns[phases->next];

		/* A window ends at the row nearest to its length: after one of 90 ms, not two. */
		if (phases->window_ns && phases->window_ns + duration_ns / 2 >= WINDOW_NS &&
		    begins_row(waiting, phases->next))
			err = end_window(adviser);
		phases->window_ns += duration_ns;
	}
	if (!err)
		drop_committed(adviser);
	return err;
}

int perfcntr_phases_flush(struct perfcntr_adviser *adviser, bool at_end)
{
	struct phases *phases = &adviser->phases;
	int err = phases->next > phases->window ? end_window(adviser) : 0;

	/* What the end of the run cut short is a phase too, once it fills a window. */
	if (!err && at_end && phases->disagreed_ns >= WINDOW_NS)
		err = begin_phase(adviser);
	if (!err)
		err = commit(adviser, phases->next);
	phases->agreed = phases->next;
	phases->disagreed_ns = 0;
	drop_committed(adviser);
	return err;
}
