// SPDX-License-Identifier: MIT
#include "work.h"

/* The two timers are not read at one instant. A preemption takes many microseconds. */
#define TIMER_SLACK_TICKS 20

static size_t size_of(size_t num_inputs)
{
	return sizeof(struct work) + num_inputs * sizeof(struct work_cell);
}

struct work *perfcntr_work_new(const struct work_plan *plan)
{
	struct work *work = perfcntr_alloc(1, size_of(plan->plan->program->num_inputs));

	if (work)
		work->num_inputs = plan->plan->program->num_inputs;
	return work;
}

static void count_nothing(struct work *work, u32 pass)
{
	size_t num_inputs = work->num_inputs;

	*work = (struct work){ .pass = pass, .num_inputs = num_inputs };
	for (size_t i = 0; i < num_inputs; i++)
		work->cells[i] = (struct work_cell){ 0, PERFCNTR_MISSING_INPUT };
}

void perfcntr_work_clear(struct work *work, const struct work_plan *plan, u32 turn)
{
	const struct capture_setup *setup = plan->setup;
	u32 pass = plan->first_pass + capture_pass(turn, setup->num_passes);
	const struct perfcntr_pass *planned = &plan->plan->passes[pass];
	bool times_only = plan_has_brackets(plan) && !setup->num_counters;

	count_nothing(work, pass);
	for (size_t i = 0; !times_only && i < planned->count; i++)
		work->cells[planned->counters[i].input].status = PERFCNTR_OK;
}

struct work *perfcntr_work_copy(const struct work *work)
{
	struct work *copy = perfcntr_alloc(1, size_of(work->num_inputs));

	return copy ? memcpy(copy, work, size_of(work->num_inputs)) : NULL;
}

/* An input that is missing or marked in either of the two is so in the sum. */
void perfcntr_work_add(struct work *sum, const struct work *work)
{
	if (!sum->weight || work->start_ns < sum->start_ns)
		sum->start_ns = work->start_ns;
	sum->end_ns = max(sum->end_ns, work->end_ns);
	sum->weight += work->weight;
	sum->busy_ns += work->busy_ns;
	sum->time_status = max(sum->time_status, work->time_status);
	sum->invalid |= work->invalid;
	for (size_t i = 0, count = sum->num_inputs; i < count; i++) {
		sum->cells[i].value += work->cells[i].value;
		sum->cells[i].status = max(sum->cells[i].status, work->cells[i].status);
	}
}

void perfcntr_work_invalidate_counts(struct work *work, enum perfcntr_status status)
{
	for (size_t i = 0; i < work->num_inputs; i++)
		work->cells[i].status = max(work->cells[i].status, status);
	work->invalid = true;
}

void perfcntr_work_invalidate(struct work *work, enum perfcntr_status status)
{
	perfcntr_work_invalidate_counts(work, status);
	work->time_status = max(work->time_status, status);
}

/* Only the low halves are used, since an a5xx has no more. They last for 223 s. */
static void read_timers(struct work *work, u32 generation, const struct bracket_timers *timers)
{
	u32 passed = timers[BRACKET_CLOSING].always - timers[BRACKET_OPENING].always;
	u32 own = timers[BRACKET_CLOSING].context - timers[BRACKET_OPENING].context;

	work->start_ticks = timers[BRACKET_OPENING].always;
	work->busy_ns = ticks_to_ns(passed);
	/* msm preempts an a5xx only between submits. */
	if (generation > 5 && passed > (u64)own + TIMER_SLACK_TICKS)
		perfcntr_work_invalidate(work, PERFCNTR_LOST);
}

void perfcntr_work_from_bracket(struct work *work, const struct work_plan *plan, u32 turn,
				const struct bracket_results *results)
{
	const struct capture_setup *setup = plan->setup;
	u32 number = capture_pass(turn, setup->num_passes);
	struct bracket_pass pass = perfcntr_bracket_pass(setup, number);
	const size_t *inputs = plan->inputs + (pass.counters - setup->counters);
	const u64 *before = results->counts, *after = before + pass.count;
	const u32 *selects = (const void *)(after + pass.count);
	bool reset = false, stolen = false;

	count_nothing(work, plan->first_pass + number);
	work->weight = 1;
	for (u32 i = 0; i < pass.count; i++) {
		u64 first = before[i], last = after[i];

		if (last < first)
			reset = true;
		else if (selects[i] != pass.counters[i].countable && pass.counters[i].select)
			stolen = true;
		work->cells[inputs[i]] = (struct work_cell){ (double)(last - first), PERFCNTR_OK };
	}
	if (reset)
		perfcntr_work_invalidate_counts(work, PERFCNTR_RESET);
	if (stolen)
		perfcntr_work_invalidate_counts(work, PERFCNTR_STOLEN);
	read_timers(work, setup->generation, results->timers);
}

struct work_cell perfcntr_work_input(const struct work *work,
				     const struct perfcntr_program *program, size_t input)
{
	if (input == program->rows_input)
		return (struct work_cell){ 1, PERFCNTR_OK };
	if (input == program->time_input)
		return (struct work_cell){ (double)work->busy_ns / NSEC_PER_SEC,
					   work->time_status };
	if (!strcmp(program->input_names[input], PERFCNTR_GPU_TIME_NS))
		return (struct work_cell){ (double)work->busy_ns, work->time_status };
	return work->cells[input];
}

void perfcntr_work_from_sample(struct work *work, const struct perfcntr_block *block)
{
	*work = (struct work){
		.weight = max(block->duration_ns[0], 1),
		.busy_ns = block->duration_ns[0],
		.start_ns = block->time_ns[0] - block->duration_ns[0],
		.end_ns = block->time_ns[0],
		.pass = block->pass[0],
		.num_inputs = work->num_inputs,
	};
	for (size_t i = 0, at = 0; i < work->num_inputs; i++, at += block->capacity) {
		u8 status = block->status[at];

		work->cells[i] = (struct work_cell){ status ? 0 : block->values[at], status };
		work->invalid |= status && status != PERFCNTR_MISSING_INPUT;
	}
}
