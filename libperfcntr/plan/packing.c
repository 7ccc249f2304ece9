// SPDX-License-Identifier: MIT
/* Whether counters fit a pass: a bipartite matching of counters to slots. */
#include <stdlib.h>

#include "solver.h"

struct bank_state {
	size_t count; /* of its counters in this pass */
	size_t mode; /* the latest that worked */
};

struct matching {
	u64 masks[PERFCNTR_BANK_SLOTS];
	u8 owners[PERFCNTR_BANK_SLOTS];
	u8 *slots;
	u64 taken;
	u64 tried;
};

int perfcntr_problem_alloc(struct perfcntr_problem *problem)
{
	size_t counters = max(problem->num_counters, 1);

	problem->banks = calloc(counters, sizeof(*problem->banks));
	problem->slots = calloc(counters, problem->num_modes * sizeof(*problem->slots));
	problem->demands = calloc(max(problem->num_demands, 1), sizeof(*problem->demands));
	return problem->banks && problem->slots && problem->demands ? 0 : perfcntr_no_memory();
}

void perfcntr_problem_release(struct perfcntr_problem *problem)
{
	free(problem->banks);
	free(problem->slots);
	free(problem->demands);
}

size_t perfcntr_problem_size(const struct perfcntr_problem *problem)
{
	size_t size = 0;

	for (size_t i = 0; i < problem->num_demands; i++)
		size += problem->demands[i].count;
	return size;
}

u64 perfcntr_reach(const struct perfcntr_problem *problem, size_t counter)
{
	u64 reach = 0;

	for (size_t mode = 0; mode < problem->num_modes; mode++)
		reach |= problem->slots[counter * problem->num_modes + mode];
	return reach;
}

/* Takes a free slot, or one whose owner can move. */
static bool take_slot(struct matching *matching, u8 member)
{
	u64 mask = matching->masks[member];

	while (mask & ~matching->tried) {
		u64 vacant = mask & ~matching->taken;
		u8 slot = 63 - __builtin_clzll(vacant ? vacant : mask & ~matching->tried);

		matching->tried |= 1ULL << slot;
		if (vacant || take_slot(matching, matching->owners[slot])) {
			matching->taken |= 1ULL << slot;
			matching->owners[slot] = member;
			matching->slots[member] = slot;
			return true;
		}
	}
	return false;
}

static bool assign_in_mode(const struct perfcntr_problem *problem, const size_t *counters,
			   size_t count, size_t mode, struct matching *matching)
{
	/* The newest is the likeliest to lack this mode. */
	for (size_t i = count; i--;) {
		matching->masks[i] = problem->slots[counters[i] * problem->num_modes + mode];
		if (!matching->masks[i])
			return false;
	}
	matching->taken = 0;
	for (size_t i = 0; i < count; i++) {
		matching->tried = 0;
		if (!take_slot(matching, i))
			return false;
	}
	return true;
}

bool perfcntr_assign_slots(const struct perfcntr_problem *problem, const size_t *counters,
			   size_t count, size_t *mode, u8 *slots)
{
	struct matching matching;
	size_t next = *mode;

	matching.slots = slots;
	do {
		if (assign_in_mode(problem, counters, count, next, &matching)) {
			*mode = next;
			return true;
		}
		next = next + 1 < problem->num_modes ? next + 1 : 0;
	} while (next != *mode);
	return false;
}

int perfcntr_packing_init(struct perfcntr_packing *packing, const struct perfcntr_problem *problem)
{
	size_t passes = problem->num_demands + 1, banks = problem->num_banks, room;
	u64 *reach = calloc(banks, sizeof(*reach));

	*packing = (struct perfcntr_packing){
		.problem = problem,
		.states = calloc(passes, banks * sizeof(*packing->states)),
		.offsets = calloc(banks + 1, sizeof(*packing->offsets)),
	};
	if (!reach || !packing->states || !packing->offsets) {
		free(reach);
		return perfcntr_no_memory();
	}
	for (size_t i = 0; i < problem->num_counters; i++)
		reach[problem->banks[i]] |= perfcntr_reach(problem, i);
	for (size_t i = 0; i < banks; i++)
		packing->offsets[i + 1] = packing->offsets[i] + __builtin_popcountll(reach[i]);
	free(reach);

	room = max(packing->offsets[banks], 1);
	packing->counters = calloc(passes, room * sizeof(*packing->counters));
	packing->uses = calloc(passes, room * sizeof(*packing->uses));
	return packing->counters && packing->uses ? 0 : perfcntr_no_memory();
}

void perfcntr_packing_release(struct perfcntr_packing *packing)
{
	free(packing->states);
	free(packing->offsets);
	free(packing->counters);
	free(packing->uses);
}

void perfcntr_packing_clear(struct perfcntr_packing *packing, unsigned int num_passes)
{
	memset(packing->states, 0,
	       num_passes * packing->problem->num_banks * sizeof(*packing->states));
}

/* Where a counter is among those of its bank, or would go. */
struct position {
	struct bank_state *state;
	size_t *counters;
	size_t *uses;
	size_t index;
	size_t room;
};

static inline struct position locate(struct perfcntr_packing *packing, unsigned int pass,
				     size_t counter)
{
	size_t banks = packing->problem->num_banks, bank = packing->problem->banks[counter];
	size_t first = pass * packing->offsets[banks] + packing->offsets[bank];
	struct position at = {
		.state = &packing->states[pass * banks + bank],
		.counters = &packing->counters[first],
		.uses = &packing->uses[first],
		.room = packing->offsets[bank + 1] - packing->offsets[bank],
	};

	while (at.index < at.state->count && at.counters[at.index] != counter)
		at.index++;
	packing->work++;
	return at;
}

size_t perfcntr_packing_lacks(struct perfcntr_packing *packing, unsigned int pass, size_t demand)
{
	const struct perfcntr_demand *needs = &packing->problem->demands[demand];
	size_t lacks = 0;

	for (size_t i = 0; i < needs->count; i++) {
		struct position at = locate(packing, pass, needs->counters[i]);

		if (at.index == at.room)
			return SIZE_MAX;
		lacks += at.index == at.state->count;
	}
	return lacks;
}

static bool add_counter(struct perfcntr_packing *packing, unsigned int pass, size_t counter)
{
	struct position at = locate(packing, pass, counter);
	u8 slots[PERFCNTR_BANK_SLOTS];

	if (at.index == at.room)
		return false;
	if (at.index == at.state->count) {
		at.counters[at.index] = counter;
		packing->work += (at.index + packing->problem->num_modes / 2) / 2;
		if (!perfcntr_assign_slots(packing->problem, at.counters, at.index + 1,
					   &at.state->mode, slots))
			return false;
		at.uses[at.state->count++] = 0;
	}
	at.uses[at.index]++;
	return true;
}

static void remove_counters(struct perfcntr_packing *packing, unsigned int pass,
			    const size_t *counters, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		struct position at = locate(packing, pass, counters[i]);

		if (--at.uses[at.index])
			continue;
		at.state->count--;
		at.counters[at.index] = at.counters[at.state->count];
		at.uses[at.index] = at.uses[at.state->count];
	}
}

bool perfcntr_packing_add(struct perfcntr_packing *packing, unsigned int pass, size_t demand)
{
	const struct perfcntr_demand *needs = &packing->problem->demands[demand];

	for (size_t i = 0; i < needs->count; i++) {
		if (!add_counter(packing, pass, needs->counters[i])) {
			packing->full_bank = packing->problem->banks[needs->counters[i]];
			remove_counters(packing, pass, needs->counters, i);
			return false;
		}
	}
	return true;
}

void perfcntr_packing_remove(struct perfcntr_packing *packing, unsigned int pass, size_t demand)
{
	const struct perfcntr_demand *needs = &packing->problem->demands[demand];

	remove_counters(packing, pass, needs->counters, needs->count);
}
