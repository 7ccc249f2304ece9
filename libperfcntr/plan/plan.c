// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "kernel/uapi/perfcntr.h"
#include "plan.h"

int perfcntr_plan_alloc(size_t num_outputs, struct perfcntr_plan **plan)
{
	struct perfcntr_plan *made;

	if (!num_outputs)
		return perfcntr_fail(EINVAL, "there is nothing to plan");
	made = calloc(1, sizeof(*made));
	if (made)
		made->output_passes = calloc(num_outputs, sizeof(*made->output_passes));
	if (!made || !made->output_passes) {
		free(made);
		return perfcntr_no_memory();
	}
	made->num_outputs = num_outputs;
	*plan = made;
	return 0;
}

static void free_passes(struct perfcntr_pass *passes, unsigned int first, unsigned int end)
{
	for (unsigned int pass = first; pass < end; pass++) {
		for (size_t i = 0; i < passes[pass].count; i++)
			free(passes[pass].counters[i].name);
		free(passes[pass].counters);
	}
	free(passes);
}

void perfcntr_plan_free(struct perfcntr_plan *plan)
{
	if (!plan)
		return;
	for (size_t i = 0; plan->outputs && i < plan->num_outputs; i++)
		free(plan->outputs[i]);
	free(plan->outputs);
	free(plan->output_passes);
	free_passes(plan->passes, 0, plan->num_passes);
	perfcntr_program_free(plan->program);
	free(plan);
}

static int place_bank(const struct perfcntr_request *request, const bool *wanted, size_t bank,
		      struct perfcntr_pass *pass)
{
	const struct perfcntr_problem *problem = &request->problem;
	size_t counters[PERFCNTR_BANK_SLOTS], count = 0, mode = 0;
	u8 slots[PERFCNTR_BANK_SLOTS];
	int err = 0;

	for (size_t i = 0; i < problem->num_counters; i++)
		if (wanted[i] && problem->banks[i] == bank)
			counters[count++] = i;
	if (!count || !perfcntr_seat(problem, counters, count, &mode, slots))
		return 0;
	for (size_t i = 0; i < count && !err; i++) {
		struct perfcntr_placement *placement = &pass->counters[pass->count++];

		placement->input = counters[i];
		placement->mode = mode;
		placement->slot = slots[i];
		err = request->label(request->context, placement);
	}
	return err;
}

static int place_pass(const struct perfcntr_plan *plan, const struct perfcntr_request *request,
		      const unsigned int *solution, unsigned int number, struct perfcntr_pass *pass)
{
	const struct perfcntr_problem *problem = &request->problem;
	bool *wanted = calloc(problem->num_counters + 1, sizeof(*wanted));
	size_t count = 0;
	int err = 0;

	if (!wanted)
		return perfcntr_no_memory();
	for (size_t i = 0; i < problem->num_demands; i++) {
		for (size_t j = 0; solution[i] == number && j < problem->demands[i].count; j++) {
			size_t input = problem->demands[i].counters[j];

			count += !wanted[input];
			wanted[input] = perfcntr_plan_counts(plan, input);
		}
	}
	pass->counters = calloc(count + 1, sizeof(*pass->counters));
	if (!pass->counters)
		err = perfcntr_no_memory();
	for (size_t bank = 0; bank < problem->num_banks && !err; bank++)
		err = place_bank(request, wanted, bank, pass);
	free(wanted);
	return err;
}

static int adopt(struct perfcntr_plan *plan, const struct perfcntr_request *request,
		 const unsigned int *solution, unsigned int count)
{
	unsigned int first = request->first_pass;
	struct perfcntr_pass *passes = calloc(first + count, sizeof(*passes));

	if (!passes)
		return perfcntr_no_memory();
	for (unsigned int i = 0; i < count; i++) {
		int err = place_pass(plan, request, solution, i, &passes[first + i]);

		if (err) {
			free_passes(passes, first, first + count);
			return err;
		}
	}
	for (unsigned int i = 0; i < first; i++)
		passes[i] = plan->passes[i];
	free_passes(plan->passes, first, plan->num_passes);
	plan->passes = passes;
	plan->num_passes = first + count;
	for (size_t i = 0; i < request->problem.num_demands; i++)
		plan->output_passes[request->outputs ? request->outputs[i] : i] =
			first + solution[i];
	return 0;
}

int perfcntr_plan_solve(struct perfcntr_plan *plan, struct perfcntr_request *request)
{
	unsigned int *solution = calloc(plan->num_outputs, sizeof(*solution));
	int result;

	if (!solution)
		return perfcntr_no_memory();
	result = perfcntr_solve(&request->problem, solution, &request->misfit);
	if (result > 0)
		result = adopt(plan, request, solution, result);
	free(solution);
	return result;
}

struct perfcntr_program *perfcntr_plan_program(struct perfcntr_plan *plan)
{
	return plan->program;
}

unsigned int perfcntr_plan_num_passes(const struct perfcntr_plan *plan)
{
	return plan->num_passes;
}

int perfcntr_plan_output_pass(const struct perfcntr_plan *plan, size_t output)
{
	if (output >= plan->num_outputs)
		return perfcntr_fail(EINVAL, "the plan has no output %zu", output);
	return (int)plan->output_passes[output];
}

size_t perfcntr_plan_num_counters(const struct perfcntr_plan *plan, unsigned int pass)
{
	return pass < plan->num_passes ? plan->passes[pass].count : 0;
}

int perfcntr_plan_describe_counter(const struct perfcntr_plan *plan, unsigned int pass,
				   size_t index, struct perfcntr_planned_counter *info)
{
	const struct perfcntr_placement *placement;
	struct perfcntr_planned_counter ours = { 0 };

	if (index >= perfcntr_plan_num_counters(plan, pass))
		return perfcntr_fail(EINVAL, "the plan has no counter %zu in pass %u", index, pass);
	placement = &plan->passes[pass].counters[index];
	ours.name = placement->name;
	ours.group = placement->group;
	ours.input = placement->input;
	ours.slot = placement->slot;
	ours.shared = placement->shared;
	return perfcntr_copy_out(info, &ours, sizeof(ours));
}

uint64_t perfcntr_plan_min_interval(const struct perfcntr_plan *plan)
{
	if (plan->num_passes == 1)
		return PERFCNTR_IOC_MIN_PERIOD_NS;
	return (uint64_t)plan->num_passes * PERFCNTR_MIN_SLICE_NS;
}

int perfcntr_plan_check_pass(const struct perfcntr_plan *plan, unsigned int pass)
{
	if (!plan->device)
		return perfcntr_fail(EINVAL, "a plan for an event table has no device to run on");
	if (pass >= plan->num_passes)
		return perfcntr_fail(EINVAL, "the plan has passes 0 to %u, and no pass %u",
				     plan->num_passes - 1, pass);
	return 0;
}
