// SPDX-License-Identifier: MIT
/*
 * The search for few passes: best fit, then the same again in shuffled orders, then for small
 * problems every possibility. It stops at a lower bound or when its work is spent. Work is counted,
 * not timed, so a problem always gives the same plan.
 */
#include <limits.h>
#include <stdlib.h>

#include "solver.h"

#define SHUFFLE_WORK 1000000
#define SHUFFLES_PER_ITEM 20
#define EXHAUSTIVE_WORK 3000000
#define EXHAUSTIVE_ITEMS 40
#define UNPLACED UINT_MAX

/* These keep the time for very large problems linear. */
#define MIN_WINDOW 64 /* passes among which an item seeks its best fit */
#define WINDOW_WORK (1 << 20) /* for all items together, where that allows more */
#define NUM_CLASSES 1024
#define MAX_COVERS_TRIED 64

struct item {
	size_t demand;
	double weight; /* the fewer places its counters have, the more */
	u32 class; /* the same for demands whose counters can take the same slots */
	u32 rank; /* in the next order, before the weight */
	unsigned int pass;
};

struct solver {
	const struct perfcntr_problem *problem;
	struct perfcntr_packing packing;
	struct item *items; /* those that no other covers come first */
	size_t num_items;
	size_t *covered_by; /* for each demand, one with all of its counters: maybe itself */
	u32 *pass_ranks;
	unsigned int *best;
	unsigned int num_best;
	unsigned int bound;
	unsigned int windows[NUM_CLASSES]; /* the first pass that each class still tries */
	u64 random;
};

/* For each counter, a list of the items that have it, from the latest back. */
struct counter_lists {
	size_t *heads; /* links; 0 ends a list */
	struct link {
		size_t demand, next;
	} * links;
	size_t num_links;
};

static u32 next_random(struct solver *solver)
{
	solver->random = solver->random * 6364136223846793005ULL + 1442695040888963407ULL;
	return solver->random >> 32;
}

static int compare_items(const void *left, const void *right)
{
	const struct item *a = left, *b = right;

	if (a->rank != b->rank)
		return a->rank < b->rank ? -1 : 1;
	if (a->weight != b->weight)
		return a->weight > b->weight ? -1 : 1;
	return a->demand < b->demand ? -1 : 1;
}

static struct item make_item(const struct perfcntr_problem *problem, size_t index)
{
	const struct perfcntr_demand *demand = &problem->demands[index];
	struct item item = { .demand = index, .rank = demand->count < 2 };
	u64 hash = 0;

	for (size_t i = 0; i < demand->count; i++) {
		const u64 *masks = &problem->slots[demand->counters[i] * problem->num_modes];
		size_t places = 0;

		hash = hash_mix(hash, problem->banks[demand->counters[i]]);
		for (size_t mode = 0; mode < problem->num_modes; mode++) {
			places += __builtin_popcountll(masks[mode]);
			hash = hash_mix(hash, masks[mode]);
		}
		item.weight += 1.0 / (double)places;
	}
	item.class = hash % NUM_CLASSES;
	return item;
}

static bool covers(const struct perfcntr_demand *outer, const struct perfcntr_demand *inner)
{
	size_t found = 0;

	for (size_t i = 0; i < outer->count && found < inner->count; i++) {
		if (outer->counters[i] > inner->counters[found])
			break;
		found += outer->counters[i] == inner->counters[found];
	}
	return found == inner->count;
}

/* The heaviest listed demand that has all the counters of this one, or else this one. */
static size_t find_cover(const struct perfcntr_problem *problem, const struct counter_lists *lists,
			 size_t demand)
{
	const struct perfcntr_demand *inner = &problem->demands[demand];
	size_t cover = demand, at;

	if (!inner->count)
		return lists->num_links ? lists->links[1].demand : demand;
	at = lists->heads[inner->counters[0]];
	for (int i = 0; at && i < MAX_COVERS_TRIED; i++, at = lists->links[at].next)
		if (covers(&problem->demands[lists->links[at].demand], inner))
			cover = lists->links[at].demand;
	return cover;
}

static void add_to_lists(struct counter_lists *lists, const struct perfcntr_demand *demand,
			 size_t index)
{
	for (size_t i = 0; i < demand->count; i++) {
		size_t *head = &lists->heads[demand->counters[i]];

		lists->links[++lists->num_links] = (struct link){ index, *head };
		*head = lists->num_links;
	}
}

/* Makes an item of each demand that is not part of a larger one, heaviest first. */
static int choose_items(struct solver *solver)
{
	const struct perfcntr_problem *problem = solver->problem;
	struct counter_lists lists = {
		.heads = perfcntr_alloc(problem->num_counters, sizeof(*lists.heads)),
		.links = perfcntr_alloc(perfcntr_problem_size(problem) + 1, sizeof(*lists.links)),
	};
	int err = lists.heads && lists.links ? 0 : -ENOMEM;
	struct item *items = solver->items;

	for (size_t i = 0; i < problem->num_demands; i++)
		items[i] = make_item(problem, i);
	qsort(items, problem->num_demands, sizeof(*items), compare_items);
	for (size_t i = 0; !err && i < problem->num_demands; i++) {
		size_t demand = items[i].demand;

		solver->covered_by[demand] = find_cover(problem, &lists, demand);
		if (solver->covered_by[demand] == demand) {
			add_to_lists(&lists, &problem->demands[demand], demand);
			items[solver->num_items++] = items[i];
		}
	}
	free(lists.heads);
	free(lists.links);
	return err;
}

/* Counters that are confined to a set of slots need their number over its size. */
static int find_bound(struct solver *solver)
{
	const struct perfcntr_problem *problem = solver->problem;
	u64 *reach = calloc(problem->num_counters + 1, sizeof(*reach));

	if (!reach)
		return perfcntr_no_memory();
	for (size_t i = 0; i < problem->num_demands; i++)
		for (size_t j = 0; j < problem->demands[i].count; j++)
			reach[problem->demands[i].counters[j]] =
				perfcntr_reach(problem, problem->demands[i].counters[j]);
	solver->bound = 1;
	for (size_t i = 0; i < problem->num_counters; i++) {
		unsigned int confined = 0, size = __builtin_popcountll(reach[i]);

		for (size_t j = 0; size && j < problem->num_counters; j++) {
			if (problem->banks[j] != problem->banks[i] || !reach[j])
				continue;
			if (j < i && reach[j] == reach[i])
				break; /* this set was counted before */
			confined += !(reach[j] & ~reach[i]);
		}
		if (confined > solver->bound * size)
			solver->bound = (confined + size - 1) / size;
	}
	free(reach);
	return 0;
}

static void keep_if_best(struct solver *solver, unsigned int num_passes)
{
	if (num_passes >= solver->num_best)
		return;
	solver->num_best = num_passes;
	for (size_t i = 0; i < solver->num_items; i++)
		solver->best[solver->items[i].demand] = solver->items[i].pass;
}

/*
 * Adds an item to the pass that already has most of its counters, or else to a new one. It looks in
 * its class's window of passes, and moves that forward while none of them has room.
 */
static unsigned int add_to_best_fit(struct solver *solver, const struct item *item,
				    unsigned int num_passes)
{
	size_t width = max(WINDOW_WORK / solver->num_items, MIN_WINDOW), demand = item->demand;
	unsigned int *window = &solver->windows[item->class];
	struct perfcntr_packing *packing = &solver->packing;
	unsigned int chosen = num_passes;
	size_t least = SIZE_MAX;

	for (unsigned int pass = *window; pass < num_passes && least; pass++) {
		size_t lacks;

		if (pass - *window == width) {
			if (chosen < num_passes)
				break;
			++*window;
		}
		lacks = perfcntr_packing_lacks(packing, pass, demand);
		if (lacks >= least || !perfcntr_packing_add(packing, pass, demand))
			continue;
		if (chosen < num_passes)
			perfcntr_packing_remove(packing, chosen, demand);
		chosen = pass;
		least = lacks;
	}
	if (chosen == num_passes)
		perfcntr_packing_add(packing, chosen, demand);
	return chosen;
}

static void pack_in_order(struct solver *solver)
{
	unsigned int num_passes = 0;

	memset(solver->windows, 0, sizeof(solver->windows));
	qsort(solver->items, solver->num_items, sizeof(*solver->items), compare_items);
	for (size_t i = 0; i < solver->num_items; i++) {
		struct item *item = &solver->items[i];

		item->pass = add_to_best_fit(solver, item, num_passes);
		num_passes += item->pass == num_passes;
	}
	keep_if_best(solver, num_passes);
	perfcntr_packing_clear(&solver->packing, num_passes);
	solver->packing.work += 8 * solver->num_items;
}

/* Items of one pass stay neighbours, so each old pass opens one new pass at most. */
static void shuffle_passes(struct solver *solver)
{
	for (unsigned int pass = 0; pass < solver->num_best; pass++)
		solver->pass_ranks[pass] = next_random(solver);
	for (size_t i = 0; i < solver->num_items; i++)
		solver->items[i].rank = solver->pass_ranks[solver->items[i].pass];
}

/* The unplaced item that the fewest passes can take, or NULL. */
static struct item *most_constrained(struct solver *solver, unsigned int num_passes)
{
	unsigned int fewest = UINT_MAX;
	struct item *chosen = NULL;

	for (size_t i = 0; i < solver->num_items && fewest; i++) {
		struct item *item = &solver->items[i];
		unsigned int choices = 0;

		if (item->pass != UNPLACED)
			continue;
		for (unsigned int pass = 0; pass < num_passes && choices < fewest; pass++) {
			if (perfcntr_packing_add(&solver->packing, pass, item->demand)) {
				perfcntr_packing_remove(&solver->packing, pass, item->demand);
				choices++;
			}
		}
		if (choices < fewest) {
			fewest = choices;
			chosen = item;
		}
	}
	return chosen;
}

static void search(struct solver *solver, unsigned int num_passes)
{
	struct item *item = most_constrained(solver, num_passes);

	if (!item) {
		keep_if_best(solver, num_passes);
		return;
	}
	for (item->pass = 0; item->pass <= num_passes; item->pass++) {
		unsigned int needed = max(num_passes, item->pass + 1);

		if (max(needed, solver->bound) >= solver->num_best ||
		    solver->packing.work > EXHAUSTIVE_WORK)
			break;
		if (perfcntr_packing_add(&solver->packing, item->pass, item->demand)) {
			search(solver, needed);
			perfcntr_packing_remove(&solver->packing, item->pass, item->demand);
		}
	}
	item->pass = UNPLACED;
}

static void improve(struct solver *solver)
{
	size_t shuffles = SHUFFLES_PER_ITEM * solver->num_items;

	solver->packing.work = 0;
	while (solver->num_best > solver->bound && solver->packing.work < SHUFFLE_WORK &&
	       shuffles--) {
		shuffle_passes(solver);
		pack_in_order(solver);
	}
	if (solver->num_best <= solver->bound || solver->num_items > EXHAUSTIVE_ITEMS)
		return;
	for (size_t i = 0; i < solver->num_items; i++) {
		solver->items[i].rank = 0;
		solver->items[i].pass = UNPLACED;
	}
	qsort(solver->items, solver->num_items, sizeof(*solver->items), compare_items);
	search(solver, 0);
}

/* Passes are numbered in the order in which the demands first need them. */
static void finish(struct solver *solver)
{
	size_t count = solver->problem->num_demands;
	u32 *numbers = solver->pass_ranks, used = 0;

	for (size_t i = 0; i < count; i++)
		solver->best[i] = solver->best[solver->covered_by[i]];
	memset(numbers, 0, solver->num_best * sizeof(*numbers));
	for (size_t i = 0; i < count; i++) {
		if (!numbers[solver->best[i]])
			numbers[solver->best[i]] = ++used;
		solver->best[i] = numbers[solver->best[i]] - 1;
	}
}

static int solve(struct solver *solver, struct perfcntr_misfit *misfit)
{
	int err;

	for (size_t i = 0; i < solver->problem->num_demands; i++) {
		if (!perfcntr_packing_add(&solver->packing, 0, i)) {
			*misfit = (struct perfcntr_misfit){ i, solver->packing.full_bank };
			return -E2BIG;
		}
		perfcntr_packing_remove(&solver->packing, 0, i);
	}
	err = find_bound(solver);
	if (!err)
		err = choose_items(solver);
	if (err)
		return err;
	pack_in_order(solver);
	improve(solver);
	finish(solver);
	return (int)max(solver->num_best, 1);
}

int perfcntr_solve(const struct perfcntr_problem *problem, unsigned int *passes,
		   struct perfcntr_misfit *misfit)
{
	size_t room = problem->num_demands + 1;
	struct solver solver = {
		.problem = problem,
		.items = calloc(room, sizeof(*solver.items)),
		.covered_by = calloc(room, sizeof(*solver.covered_by)),
		.pass_ranks = calloc(room, sizeof(*solver.pass_ranks)),
		.best = passes,
		.num_best = UINT_MAX,
	};
	int result = perfcntr_packing_init(&solver.packing, problem);

	if (!solver.items || !solver.covered_by || !solver.pass_ranks)
		result = perfcntr_no_memory();
	if (!result)
		result = solve(&solver, misfit);
	perfcntr_packing_release(&solver.packing);
	free(solver.items);
	free(solver.covered_by);
	free(solver.pass_ranks);
	return result;
}
