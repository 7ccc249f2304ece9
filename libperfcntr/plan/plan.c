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

/* A counter that a pass must measure. */
struct need {
	size_t pass, bank, counter;
};

static int compare_needs(const void *left, const void *right)
{
	const struct need *a = left, *b = right;

	if (a->pass != b->pass)
		return a->pass < b->pass ? -1 : 1;
	if (a->bank != b->bank)
		return a->bank < b->bank ? -1 : 1;
	return a->counter < b->counter ? -1 : a->counter > b->counter;
}

/* Gives each need once, sorted. Returns NULL if memory runs out. */
static struct need *list_needs(const struct perfcntr_plan *plan,
			       const struct perfcntr_problem *problem, const unsigned int *solution,
			       size_t *count)
{
	size_t total = perfcntr_problem_size(problem);
	struct need *needs = perfcntr_alloc(total, sizeof(*needs));

	if (!needs)
		return NULL;
	total = 0;
	for (size_t i = 0; i < problem->num_demands; i++) {
		for (size_t j = 0; j < problem->demands[i].count; j++) {
			size_t counter = problem->demands[i].counters[j];

			if (perfcntr_plan_counts(plan, counter))
				needs[total++] = (struct need){ solution[i],
								problem->banks[counter], counter };
		}
	}
	qsort(needs, total, sizeof(*needs), compare_needs);
	*count = 0;
	for (size_t i = 0; i < total; i++)
		if (!*count || compare_needs(&needs[i], &needs[*count - 1]))
			needs[(*count)++] = needs[i];
	return needs;
}

static int place_bank(const struct perfcntr_request *request, const size_t *counters, size_t count,
		      struct perfcntr_pass *pass)
{
	u8 slots[PERFCNTR_BANK_SLOTS];
	size_t mode = 0;
	int err = 0;

	if (!perfcntr_assign_slots(&request->problem, counters, count, &mode, slots))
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

static int place_pass(const struct perfcntr_request *request, const struct need *needs,
		      size_t count, struct perfcntr_pass *pass)
{
	size_t counters[PERFCNTR_BANK_SLOTS], in_bank = 0;
	int err = 0;

	pass->counters = perfcntr_alloc(count, sizeof(*pass->counters));
	if (!pass->counters)
		return -ENOMEM;
	for (size_t i = 0; i < count && !err; i++) {
		counters[in_bank++] = needs[i].counter;
		if (i + 1 == count || needs[i + 1].bank != needs[i].bank) {
			err = place_bank(request, counters, in_bank, pass);
			in_bank = 0;
		}
	}
	return err;
}

static int place_passes(const struct perfcntr_plan *plan, const struct perfcntr_request *request,
			const unsigned int *solution, struct perfcntr_pass *passes,
			unsigned int num_passes)
{
	size_t count = 0, end = 0;
	struct need *needs = list_needs(plan, &request->problem, solution, &count);
	int err = needs ? 0 : -ENOMEM;

	for (unsigned int pass = 0; pass < num_passes && !err; pass++) {
		size_t first = end;

		while (end < count && needs[end].pass == pass)
			end++;
		err = place_pass(request, needs + first, end - first, &passes[pass]);
	}
	free(needs);
	return err;
}

/* Replaces the plan's passes, from the request's first on, by the @count of a solution. */
static int adopt(struct perfcntr_plan *plan, const struct perfcntr_request *request,
		 const unsigned int *solution, unsigned int count)
{
	unsigned int first = request->first_pass;
	struct perfcntr_pass *passes = perfcntr_alloc(first + count, sizeof(*passes));
	int err;

	if (!passes)
		return -ENOMEM;
	err = place_passes(plan, request, solution, passes + first, count);
	if (err) {
		free_passes(passes, first, first + count);
		return err;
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
