// SPDX-License-Identifier: MIT
/* Planning for a device: a group is a bank, and each output demands its inputs. */
#include <stdlib.h>

#include "registers/tables.h"
#include "plan.h"

/* A group's slots as they are now. */
struct survey {
	struct perfcntr_group_info group; /* its size is 0 until it has been surveyed */
	u64 vacant;
	int counters[PERFCNTR_MAX_GROUP_SLOTS]; /* what another user counts there, or -1 */
	char holders[256];
};

struct planner {
	struct perfcntr_plan *plan;
	const struct perfcntr_chip *chip;
	struct perfcntr_request request;
	struct survey surveys[PERFCNTR_MAX_GROUPS];
	size_t outputs[];
};

static const struct perfcntr_chip *chip_of(const struct perfcntr_device *device)
{
	struct perfcntr_device_info info = { .size = sizeof(info) };

	perfcntr_device_describe(device, &info);
	return info.chip;
}

static int survey_group(struct planner *planner, unsigned int group)
{
	struct survey *survey = &planner->surveys[group];

	if (survey->group.size)
		return 0;
	survey->group.size = sizeof(survey->group);
	perfcntr_chip_describe_group(planner->chip, group, &survey->group);
	for (unsigned int i = 0; i < survey->group.num_slots; i++) {
		struct perfcntr_slot_info slot = { .size = sizeof(slot) };
		int err = perfcntr_device_describe_slot(planner->plan->device, group, i, &slot);

		if (err)
			return err;
		survey->counters[i] = slot.used && !slot.reserved ? slot.counter : -1;
		if (!slot.used && !slot.reserved)
			survey->vacant |= 1ULL << i;
		else if (!slot.reserved)
			perfcntr_merge_list(survey->holders, sizeof(survey->holders), slot.holders);
	}
	return 0;
}

static int describe_input(struct planner *planner, size_t input)
{
	struct perfcntr_problem *problem = &planner->request.problem;
	struct perfcntr_counter_info info = { .size = sizeof(info) };
	const char *name = perfcntr_program_input_name(planner->plan->program, input);
	const struct survey *survey;
	int counter, err;

	/*
	 * The last bank is for inputs of no group. The time and the rows get more slots there than
	 * they need. A counter that the chip lacks gets none, so its output is refused.
	 */
	problem->banks[input] = problem->num_banks - 1;
	if (!perfcntr_plan_counts(planner->plan, input)) {
		problem->slots[input] = 7;
		return 0;
	}
	counter = perfcntr_chip_match_counter(planner->chip, name);
	if (counter < 0)
		return 0;
	perfcntr_chip_describe_counter(planner->chip, counter, &info);
	err = survey_group(planner, info.group);
	if (err)
		return err;
	survey = &planner->surveys[info.group];
	problem->banks[input] = info.group;
	problem->slots[input] = survey->vacant;
	for (unsigned int slot = 0; slot < survey->group.num_slots; slot++)
		if (survey->counters[slot] == counter)
			problem->slots[input] = 1ULL << slot;
	return 0;
}

static int label(const void *context, struct perfcntr_placement *placement)
{
	const struct planner *planner = context;
	const struct survey *survey =
		&planner->surveys[planner->request.problem.banks[placement->input]];

	snprintf(placement->group, sizeof(placement->group), "%s", survey->group.name);
	placement->shared = !(survey->vacant >> placement->slot & 1);
	placement->name =
		strdup(perfcntr_program_input_name(planner->plan->program, placement->input));
	return placement->name ? 0 : perfcntr_no_memory();
}

static int refuse_unknown(const struct planner *planner, const char *output,
			  const struct perfcntr_demand *demand)
{
	for (size_t i = 0; i < demand->count; i++) {
		size_t input = demand->counters[i];
		const char *name = perfcntr_program_input_name(planner->plan->program, input);

		if (perfcntr_plan_counts(planner->plan, input) &&
		    perfcntr_chip_find_counter(planner->chip, name) < 0)
			break;
	}
	return perfcntr_fail(ENOENT, "cannot measure %s: %s", output, perfcntr_last_error());
}

static unsigned int count_in_bank(const struct perfcntr_problem *problem,
				  const struct perfcntr_demand *demand, size_t bank)
{
	unsigned int count = 0;

	for (size_t i = 0; i < demand->count; i++)
		count += problem->banks[demand->counters[i]] == bank;
	return count;
}

static int refuse(const struct planner *planner, const char *output)
{
	const struct perfcntr_problem *problem = &planner->request.problem;
	const struct perfcntr_misfit *misfit = &planner->request.misfit;
	const struct perfcntr_demand *demand = &problem->demands[misfit->demand];
	const struct survey *survey;
	unsigned int needed, usable, vacant;

	if (misfit->bank == problem->num_banks - 1)
		return refuse_unknown(planner, output, demand);
	survey = &planner->surveys[misfit->bank];
	usable = survey->group.num_slots - __builtin_popcount(survey->group.reserved);
	vacant = __builtin_popcountll(survey->vacant);
	needed = count_in_bank(problem, demand, misfit->bank);
	if (needed > usable)
		return perfcntr_fail(
			E2BIG,
			"%s needs %u counters at once from group %s, which has %u usable slots",
			output, needed, survey->group.name, usable);
	return perfcntr_fail(
		EBUSY,
		"group %s is %s for %s, which needs %u of its %u usable slots: %u held by %s",
		survey->group.name, vacant ? "too full" : "full", output, needed, usable,
		usable - vacant, survey->holders[0] ? survey->holders : "others");
}

/* Gives up a group's lowest slots, but none that a formula needs to fit at all. */
static void leave_room(struct planner *planner, unsigned int group)
{
	struct perfcntr_problem *problem = &planner->request.problem;
	u64 vacant = planner->surveys[group].vacant, kept = vacant;
	size_t count = __builtin_popcountll(vacant), room;

	if (!count)
		return;
	room = min(perfcntr_chip_group_preset(planner->chip, group)->num_members, count / 2);
	for (size_t i = 0; i < problem->num_demands; i++) {
		size_t needed = count_in_bank(problem, &problem->demands[i], group);

		room = min(room, count - min(needed, count));
	}
	while (room--)
		kept &= kept - 1;
	for (size_t i = 0; i < problem->num_counters; i++)
		if (problem->banks[i] == group && problem->slots[i] == vacant)
			problem->slots[i] = kept;
}

static int plan_outputs(struct planner *planner, size_t *refused)
{
	struct perfcntr_problem *problem = &planner->request.problem;
	struct perfcntr_plan *plan = planner->plan;
	int err = perfcntr_problem_alloc(problem);
	size_t output;

	for (size_t i = 0; i < problem->num_counters && !err; i++)
		err = describe_input(planner, i);
	if (err)
		return err;
	for (size_t i = 0; i < problem->num_demands; i++)
		problem->demands[i].count = perfcntr_program_needs(
			plan->program, planner->outputs[i], &problem->demands[i].counters);
	err = perfcntr_plan_solve(plan, &planner->request);
	if (!err && plan->leaves_room && plan->num_passes > 1) {
		for (unsigned int group = 0; group < problem->num_banks - 1; group++)
			leave_room(planner, group);
		err = perfcntr_plan_solve(plan, &planner->request);
	}
	if (err != -E2BIG)
		return err;
	output = planner->outputs[planner->request.misfit.demand];
	if (refused)
		*refused = output;
	return refuse(planner, plan->outputs[output]);
}

static int plan_from(struct perfcntr_plan *plan, unsigned int first_pass, size_t *refused)
{
	struct planner *planner = calloc(1, sizeof(*planner) + plan->num_outputs * sizeof(size_t));
	struct perfcntr_problem *problem;
	int err;

	if (!planner)
		return perfcntr_no_memory();
	planner->plan = plan;
	planner->chip = chip_of(plan->device);
	planner->request = (struct perfcntr_request){ .outputs = planner->outputs,
						      .first_pass = first_pass,
						      .label = label,
						      .context = planner };
	problem = &planner->request.problem;
	problem->num_banks = planner->chip->gen->num_groups + 1;
	problem->num_modes = 1;
	problem->num_counters = perfcntr_program_num_inputs(plan->program);
	for (size_t i = 0; i < plan->num_outputs; i++)
		if (plan->output_passes[i] >= first_pass)
			planner->outputs[problem->num_demands++] = i;
	err = plan_outputs(planner, refused);
	perfcntr_problem_release(problem);
	free(planner);
	return err;
}

/* Finds the output that does not compile, and leaves its message. */
static void blame(const struct perfcntr_catalog *catalog, const char *const *outputs, size_t count,
		  size_t *refused)
{
	for (size_t i = 0; i < count; i++) {
		struct perfcntr_program *program;

		if (perfcntr_program_new(catalog, &outputs[i], 1, NULL, &program)) {
			*refused = i;
			return;
		}
		perfcntr_program_free(program);
	}
}

static int compile(struct perfcntr_plan *plan, const struct perfcntr_catalog *catalog,
		   const char *const *outputs, size_t *refused)
{
	int err = perfcntr_program_new(catalog, outputs, plan->num_outputs, NULL, &plan->program);

	if (err && err != -ENOMEM && refused)
		blame(catalog, outputs, plan->num_outputs, refused);
	if (err)
		return err;
	plan->outputs = calloc(plan->num_outputs, sizeof(*plan->outputs));
	if (!plan->outputs)
		return perfcntr_no_memory();
	for (size_t i = 0; i < plan->num_outputs; i++) {
		plan->outputs[i] = strdup(outputs[i]);
		if (!plan->outputs[i])
			return perfcntr_no_memory();
	}
	return 0;
}

int perfcntr_plan_new(struct perfcntr_device *device, const struct perfcntr_catalog *catalog,
		      const char *const *outputs, size_t num_outputs,
		      const struct perfcntr_plan_opts *opts, struct perfcntr_plan **plan)
{
	struct perfcntr_catalog *builtin = NULL;
	struct perfcntr_plan *made = NULL;
	struct perfcntr_plan_opts ours;
	int err = perfcntr_copy_in(&ours, sizeof(ours), opts);

	if (!err && !catalog)
		err = perfcntr_catalog_new_for_device(device, &builtin);
	if (!err)
		err = perfcntr_plan_alloc(num_outputs, &made);
	if (!err) {
		made->device = device;
		made->leaves_room = ours.leave_room;
		err = compile(made, catalog ? catalog : builtin, outputs, ours.refused);
	}
	if (!err)
		err = plan_from(made, 0, ours.refused);
	perfcntr_catalog_free(builtin);
	if (err)
		perfcntr_plan_free(made);
	else
		*plan = made;
	return err;
}

int perfcntr_plan_revise(struct perfcntr_plan *plan, unsigned int first_pass)
{
	int err = perfcntr_plan_check_pass(plan, first_pass);

	return err ? err : plan_from(plan, first_pass, NULL);
}
