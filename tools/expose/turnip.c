// SPDX-License-Identifier: MIT
#include "capture/slots.h"
#include "turnip.h"

/* Turnip keeps the pass as a bit of one register. */
#define MAX_PASSES 32

static int describe_slot(struct perfcntr_device *device, u32 group, u32 slot,
			 struct perfcntr_slot_info *info)
{
	const struct turnip_group *usable =
		&container_of(device, struct turnip, device)->groups[group];
	u32 rank = slot_rank(&device->chip->gen->groups[group], slot);

	info->counter = -1;
	info->used = rank + usable->num_skipped >= usable->num_slots;
	return 0;
}

static const struct perfcntr_backend planning_backend = {
	.name = "turnip",
	.describe_slot = describe_slot,
};

static int raw_index(const struct turnip *turnip, const char *name)
{
	int counter = perfcntr_chip_match_counter(turnip->device.chip, name);

	return counter < 0 ? -1 : turnip->raw_indices[counter];
}

/* A raw query has no time, so rates cannot be had. */
static bool can_give(struct turnip *turnip, u32 metric)
{
	struct perfcntr_plan *plan = NULL;
	bool can = !offer_plan(&turnip->device, &metric, 1, &plan) && plan->passes[0].count &&
		   !plan_needs(plan, PERFCNTR_TIME) && !plan_needs(plan, PERFCNTR_GPU_TIME_NS);

	for (size_t i = 0; can && i < plan->passes[0].count; i++)
		can = raw_index(turnip, plan->passes[0].counters[i].name) >= 0;
	perfcntr_plan_free(plan);
	return can;
}

static int survey(struct turnip *turnip, const struct debugger_offer *offer)
{
	int err = turnip_survey(turnip, offer->device);
	bool has_slot[PERFCNTR_MAX_GROUPS] = { false };

	turnip->device.backend = &planning_backend;
	for (u32 i = 0; !err && i < offer->metrics.count; i++) {
		int group = offer_group_of(&offer->metrics.at[i]);

		if (group >= 0 && raw_index(turnip, offer->metrics.at[i].name) < 0)
			continue;
		if ((group < 0 || !has_slot[group]) && !can_give(turnip, i))
			continue;
		if (group >= 0)
			has_slot[group] = true;
		err = vector_push(&turnip->metrics, i);
	}
	if (!err && !turnip->metrics.count)
		return perfcntr_fail(ENOENT,
				     "the driver's raw counters give nothing that is selected");
	return err;
}

struct turnip *turnip_new(const struct turnip_driver *driver)
{
	const struct debugger_offer *offer = offer_get();
	struct turnip *turnip = offer ? perfcntr_alloc(1, sizeof(*turnip)) : NULL;

	if (!turnip)
		return NULL;
	turnip->driver = *driver;
	if (survey(turnip, offer)) {
		perfcntr_note("no counters are offered to Vulkan: %s", perfcntr_last_error());
		turnip_free(turnip);
		return NULL;
	}
	if (turnip->metrics.count < offer->metrics.count)
		perfcntr_note(
			"Vulkan is offered %zu of %zu: the rest need a time, or counters that "
			"Turnip cannot select",
			turnip->metrics.count, offer->metrics.count);
	return turnip;
}

static void ask_for(struct turnip_request *request, u32 raw, u32 pass, size_t input)
{
	request->sources[request->raw.count] = (struct turnip_source){ pass, input };
	request->raw.at[request->raw.count++] = raw;
}

/*
 * Pads each of our passes to the group's full size with filler counters. Turnip then cuts its
 * passes where we do, so all inputs of a formula come from one replay.
 */
static void ask_for_group(struct turnip_request *request, const struct turnip *turnip, u32 index)
{
	const char *name = turnip->device.chip->gen->groups[index].name;
	const struct turnip_group *group = &turnip->groups[index];
	size_t start = request->raw.count, needed = start;

	for (u32 pass = 0; pass < request->plan->num_passes; pass++) {
		const struct perfcntr_pass *planned = &request->plan->passes[pass];

		for (u32 i = 0; i < group->num_skipped; i++)
			ask_for(request, group->filler, pass, NO_INPUT);
		for (size_t i = 0; i < planned->count; i++) {
			const struct perfcntr_placement *counter = &planned->counters[i];

			if (strcmp(counter->group, name) != 0)
				continue;
			ask_for(request, raw_index(turnip, counter->name), pass, counter->input);
			needed = request->raw.count;
		}
		while (request->raw.count < start + (size_t)(pass + 1) * group->num_slots)
			ask_for(request, group->filler, pass, NO_INPUT);
	}
	request->raw.count = needed;
}

static int plan_request(struct turnip_request *request, struct turnip *turnip, const u32 *chosen,
			u32 count)
{
	u32 *metrics = perfcntr_alloc(count, sizeof(*metrics));
	int err;

	for (u32 i = 0; metrics && i < count; i++)
		metrics[i] = chosen[i] < turnip->metrics.count ? turnip->metrics.at[chosen[i]] :
								 UINT32_MAX;
	err = metrics ? offer_plan(&turnip->device, metrics, count, &request->plan) : -ENOMEM;
	free(metrics);
	return err;
}

int turnip_request_init(struct turnip_request *request, struct turnip *turnip, u32 family,
			const u32 *chosen, u32 count)
{
	u32 num_groups = turnip->device.chip->gen->num_groups;
	int err = plan_request(request, turnip, chosen, count);
	size_t room = 0;

	if (err)
		return err;
	if (request->plan->num_passes > MAX_PASSES)
		return perfcntr_fail(E2BIG, "it takes %u passes, and Turnip has at most %d",
				     request->plan->num_passes, MAX_PASSES);
	for (u32 group = 0; group < num_groups; group++)
		room += (size_t)request->plan->num_passes * turnip->groups[group].num_slots;
	request->sources = perfcntr_alloc(room, sizeof(*request->sources));
	if (!request->sources || vector_reserve(&request->raw, room) ||
	    perfcntr_block_new(request->plan->program->num_inputs, 1, &request->inputs) ||
	    perfcntr_block_new(count, 1, &request->outputs))
		return -ENOMEM;
	for (u32 group = 0; group < num_groups; group++)
		ask_for_group(request, turnip, group);
	if (turnip_count_passes(turnip, family, request->raw.at, request->raw.count) !=
	    request->plan->num_passes)
		return perfcntr_fail(EPROTO, "the driver would not count in the planned passes");
	return 0;
}

void turnip_request_release(struct turnip_request *request)
{
	perfcntr_plan_free(request->plan);
	perfcntr_block_free(request->inputs);
	perfcntr_block_free(request->outputs);
	free(request->raw.at);
	free(request->sources);
}

static void load_pass(struct turnip_request *request, const VkPerformanceCounterResultKHR *raw,
		      u32 pass)
{
	const struct perfcntr_program *program = request->plan->program;
	struct perfcntr_block *inputs = request->inputs;

	memset(inputs->status, PERFCNTR_MISSING_INPUT, program->num_inputs);
	if (program->rows_input != NO_INPUT) {
		inputs->values[program->rows_input] = 1;
		inputs->status[program->rows_input] = PERFCNTR_OK;
	}
	for (size_t i = 0; i < request->raw.count; i++) {
		size_t input = request->sources[i].input;

		if (request->sources[i].pass != pass || input == NO_INPUT)
			continue;
		inputs->status[input] = PERFCNTR_LOST;
		if (!raw)
			continue;
		inputs->values[input] = (double)raw[i].uint64;
		/* The driver's subtraction has wrapped if the counter was zeroed meanwhile. */
		inputs->status[input] = raw[i].int64 < 0 ? PERFCNTR_RESET : PERFCNTR_OK;
	}
}

void turnip_request_evaluate(struct turnip_request *request,
			     const VkPerformanceCounterResultKHR *raw, void *results)
{
	struct perfcntr_block *inputs = request->inputs, *outputs = request->outputs;
	const struct perfcntr_plan *plan = request->plan;

	for (u32 pass = 0; pass < plan->num_passes; pass++) {
		load_pass(request, raw, pass);
		perfcntr_program_eval(plan->program, inputs->values, inputs->status,
				      outputs->values, outputs->status);
		for (size_t i = 0; i < plan->num_outputs; i++) {
			double value;

			if (plan->output_passes[i] != pass)
				continue;
			value = offer_value(plan->outputs[i], outputs->values[i],
					    outputs->status[i]);
			memcpy((char *)results + i * sizeof(value), &value, sizeof(value));
		}
	}
}
