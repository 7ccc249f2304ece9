// SPDX-License-Identifier: MIT
/* The solver against brute force, and against problems built around a known best answer. */
#include <stdlib.h>

#include "../check.h"
#include "plan/solver.h"

#define MAX_COUNTERS 1024
#define MAX_DEMANDS 1024
#define MAX_NEEDS 4
#define MAX_MODES 64
#define SMALL_DEMANDS 11

static size_t banks[MAX_COUNTERS], needs[MAX_DEMANDS][MAX_NEEDS];
static u64 slots[MAX_COUNTERS * MAX_MODES];
static struct perfcntr_demand demands[MAX_DEMANDS];
static struct perfcntr_problem problem = { .banks = banks, .slots = slots, .demands = demands };
static unsigned int passes[MAX_DEMANDS], seed;

static size_t below(size_t limit)
{
	return (u64)rand_r(&seed) * limit / (RAND_MAX + 1ULL);
}

static void reset(size_t num_banks, size_t num_modes, size_t num_counters)
{
	problem.num_banks = num_banks;
	problem.num_modes = num_modes;
	problem.num_counters = num_counters;
	problem.num_demands = 0;
	memset(banks, 0, sizeof(banks));
	memset(slots, 0, num_counters * num_modes * sizeof(*slots));
}

/* Adds a demand for up to @most counters, rising, from @first to before @end. */
static void add_demand(size_t first, size_t end, size_t most)
{
	size_t *counters = needs[problem.num_demands], count = 0, wanted = 1 + below(most);

	for (size_t counter = first; counter < end; counter++)
		if (below(end - counter) < wanted - count)
			counters[count++] = counter;
	demands[problem.num_demands++] = (struct perfcntr_demand){ counters, count };
}

static bool try_every_seating(const bool *wanted, size_t bank, size_t mode, size_t from, u64 taken)
{
	while (from < problem.num_counters && !(wanted[from] && banks[from] == bank))
		from++;
	if (from == problem.num_counters)
		return true;
	for (u64 left = slots[from * problem.num_modes + mode] & ~taken; left; left &= left - 1)
		if (try_every_seating(wanted, bank, mode, from + 1, taken | (left & -left)))
			return true;
	return false;
}

/* Whether the demands that @assignment puts in @pass fit one. */
static bool fits(const unsigned int *assignment, unsigned int pass)
{
	bool wanted[MAX_COUNTERS] = { 0 };

	for (size_t i = 0; i < problem.num_demands; i++)
		for (size_t j = 0; assignment[i] == pass && j < demands[i].count; j++)
			wanted[demands[i].counters[j]] = true;
	for (size_t bank = 0; bank < problem.num_banks; bank++) {
		size_t mode = 0;

		while (!try_every_seating(wanted, bank, mode, 0, 0))
			if (++mode == problem.num_modes)
				return false;
	}
	return true;
}

/* The fewest passes, over every partition; more than SMALL_DEMANDS if there is none. */
static int brute_force(void)
{
	static int fewest[1 << SMALL_DEMANDS];
	unsigned int all = (1U << problem.num_demands) - 1, member[SMALL_DEMANDS];

	for (unsigned int set = 1; set <= all; set++) {
		for (size_t i = 0; i < problem.num_demands; i++)
			member[i] = set >> i & 1;
		fewest[set] = fits(member, 1) ? 1 : SMALL_DEMANDS + 1;
		for (unsigned int part = (set - 1) & set; part; part = (part - 1) & set)
			fewest[set] = min(fewest[set], fewest[part] + fewest[set ^ part]);
	}
	return fewest[all];
}

static int solve_and_verify(void)
{
	struct perfcntr_misfit misfit;
	int count = perfcntr_solve(&problem, passes, &misfit);

	if (count == -E2BIG) {
		memset(passes, 0, sizeof(passes));
		passes[misfit.demand] = 1;
		assert_false(fits(passes, 1));
		return count;
	}
	for (size_t i = 0; i < problem.num_demands; i++)
		assert_in_range(passes[i], 0, count - 1);
	for (int pass = 0; pass < count; pass++)
		assert_true(fits(passes, pass));
	return count;
}

static void compare_with_brute_force(void (*generate)(void))
{
	unsigned int with_several = 0;

	for (unsigned int round = 1; round <= 200; round++) {
		int best;

		seed = round;
		generate();
		best = brute_force();
		assert_int_equal(solve_and_verify(), best > SMALL_DEMANDS ? -E2BIG : best);
		with_several += best > 2 && best <= SMALL_DEMANDS;
	}
	assert_true(with_several >= 50);
}

/* Banks with some slots reserved or held, and a few counters that share a held slot. */
static void generate_formulas(void)
{
	u64 vacant[2] = { 0 };

	reset(1 + below(2), 1, 10 + below(8));
	for (size_t bank = 0; bank < problem.num_banks; bank++)
		vacant[bank] = (0x1fULL >> below(2)) & ~(1ULL << below(5));
	for (size_t i = 0; i < problem.num_counters; i++) {
		banks[i] = below(problem.num_banks);
		slots[i] = below(8) ? vacant[banks[i]] : 1ULL << (8 + i);
	}
	for (size_t count = 6 + below(SMALL_DEMANDS - 5); count--;)
		add_demand(0, problem.num_counters, 3);
}

static void generate_slot_lists(void)
{
	reset(1, 1, SMALL_DEMANDS);
	for (size_t i = 0; i < problem.num_counters; i++) {
		slots[i] = 1ULL << below(4) | 1ULL << below(4) * below(2);
		add_demand(i, i + 1, 1);
	}
}

static void generate_fixed_groups(void)
{
	reset(1, 12, SMALL_DEMANDS);
	for (size_t i = 0; i < problem.num_counters; i++) {
		for (size_t forms = 1 + below(5); forms--;)
			slots[i * problem.num_modes + below(problem.num_modes)] |= 1ULL << below(6);
		add_demand(i, i + 1, 1);
	}
}

static void formulas_match_brute_force(void **state)
{
	compare_with_brute_force(generate_formulas);
}

static void slot_lists_match_brute_force(void **state)
{
	compare_with_brute_force(generate_slot_lists);
}

static void fixed_groups_match_brute_force(void **state)
{
	compare_with_brute_force(generate_fixed_groups);
}

/* Each problem is @best full passes, taken apart. It cannot be done in fewer. */
static void compare_with_planted(void (*plant)(size_t pass), size_t num_modes, size_t per_pass)
{
	for (unsigned int round = 1; round <= 12; round++) {
		size_t best = 3 * round;
		int found;

		seed = round;
		reset(3, num_modes, best * per_pass);
		for (size_t pass = 0; pass < best; pass++)
			plant(pass);
		for (size_t i = problem.num_demands; i > 1; i--) {
			size_t other = below(i);
			struct perfcntr_demand moved = demands[other];

			demands[other] = demands[i - 1];
			demands[i - 1] = moved;
		}
		found = solve_and_verify();

		assert_in_range(found, best, best + 1 + best / 8);
	}
}

static void plant_formulas(size_t pass)
{
	for (size_t i = 12 * pass; i < 12 * (pass + 1); i++) {
		banks[i] = i % 3;
		slots[i] = 0x1e;
		add_demand(i, i + 1, 1);
		if (i % 3 == 0)
			add_demand(12 * pass, 12 * (pass + 1), MAX_NEEDS);
	}
}

static void plant_slot_lists(size_t pass)
{
	for (size_t i = 6 * pass; i < 6 * (pass + 1); i++) {
		slots[i] = 1ULL << i % 6 | 1ULL << below(6);
		add_demand(i, i + 1, 1);
	}
}

static void plant_fixed_groups(size_t pass)
{
	for (size_t i = 6 * pass; i < 6 * (pass + 1); i++) {
		slots[i * MAX_MODES + pass] = 1ULL << i % 6;
		for (size_t decoys = below(3); decoys--;)
			slots[i * MAX_MODES + below(MAX_MODES)] |= 1ULL << below(6);
		add_demand(i, i + 1, 1);
	}
}

static void many_formulas_stay_near_the_best(void **state)
{
	compare_with_planted(plant_formulas, 1, 12);
}

static void many_slot_lists_stay_near_the_best(void **state)
{
	compare_with_planted(plant_slot_lists, 1, 6);
}

static void many_fixed_groups_stay_near_the_best(void **state)
{
	compare_with_planted(plant_fixed_groups, MAX_MODES, 6);
}

/* Each counter is tied to one of four slots, so the best plan fills every slot of every pass. */
static void passes_are_filled_however_many_there_are(void **state)
{
	enum {
		COUNT = 8000,
		SLOTS = 4
	};
	struct perfcntr_problem large = { 1, 1, COUNT, COUNT, NULL, NULL, NULL };
	static unsigned int solution[COUNT], taken[COUNT];
	static size_t counters[COUNT];
	struct perfcntr_misfit misfit;

	assert_ok(perfcntr_problem_alloc(&large));
	for (size_t i = 0; i < COUNT; i++) {
		counters[i] = i;
		large.slots[i] = 1ULL << (i / (COUNT / SLOTS));
		large.demands[i] = (struct perfcntr_demand){ &counters[i], 1 };
	}
	assert_int_equal(perfcntr_solve(&large, solution, &misfit), COUNT / SLOTS);
	for (size_t i = 0; i < COUNT; i++) {
		assert_false(taken[solution[i]] & large.slots[i]);
		taken[solution[i]] |= large.slots[i];
	}
	perfcntr_problem_release(&large);
}

int main(void)
{
	const struct CMUnitTest tests[] = {
		cmocka_unit_test(formulas_match_brute_force),
		cmocka_unit_test(slot_lists_match_brute_force),
		cmocka_unit_test(fixed_groups_match_brute_force),
		cmocka_unit_test(many_formulas_stay_near_the_best),
		cmocka_unit_test(many_slot_lists_stay_near_the_best),
		cmocka_unit_test(many_fixed_groups_stay_near_the_best),
		cmocka_unit_test(passes_are_filled_however_many_there_are),
	};

	return cmocka_run_group_tests(tests, NULL, NULL);
}
