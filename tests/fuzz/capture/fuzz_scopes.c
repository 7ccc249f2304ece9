// SPDX-License-Identifier: MIT
/* Any order of marks and submits, three bytes each. No scope may hold more than was submitted. */
#include "capture/scopes.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static void require(bool holds)
{
	if (!holds)
		abort();
}

static int check_span(void *context, const struct span *span)
{
	u64 submitted_ns = *(u64 *)context;

	require(span->start_ns <= span->end_ns && span->busy_ns <= submitted_ns);
	require(span->scope.kind != PERFCNTR_SCOPE_PROCESS || span->busy_ns == submitted_ns);
	return 0;
}

static struct perfcntr_plan *make_plan(void)
{
	static const char *const names[] = { "VSC_BUSY_CYCLES", "VSC_WORKING_CYCLES",
					     "VSC_EOT_NUM" };
	struct perfcntr_device *device;
	struct perfcntr_plan *plan;

	require(!perfcntr_device_open("sim:a740", NULL, &device));
	require(!perfcntr_plan_new(device, NULL, names, ARRAY_SIZE(names), NULL, &plan));
	return plan;
}

static void take_event(struct scopes *scopes, struct work *work, const uint8_t *bytes, u64 now)
{
	const struct capture_event event = {
		.time_ns = now,
		.type = bytes[0] % 8 == CAPTURE_COUNTS ? CAPTURE_CANCEL : bytes[0] % 8,
		.flags = bytes[0] >> 3,
		.scope = BIT(bytes[1] % 4),
		.track = bytes[1] >> 2 & 3,
		.turn = bytes[2],
		.name = { (char)bytes[2] },
	};

	if (event.type == CAPTURE_BUFFER)
		perfcntr_scopes_break(scopes);
	if (event.type != CAPTURE_SUBMIT) {
		require(!perfcntr_scopes_mark(scopes, &event, now));
		return;
	}
	perfcntr_work_clear(work, &scopes->rules->plan, event.turn);
	work->weight = work->busy_ns = 1;
	work->start_ns = now;
	work->end_ns = now + 1;
	++*(u64 *)scopes->rules->context;
	require(!perfcntr_scopes_add(scopes, work, event.track));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	static const enum perfcntr_scope_kind kinds[] = { PERFCNTR_SCOPE_PROCESS,
							  PERFCNTR_SCOPE_FRAME,
							  PERFCNTR_SCOPE_LABEL,
							  PERFCNTR_SCOPE_SUBMIT };
	static struct capture_setup setup = { .generation = 7 };
	static struct perfcntr_plan *plan;
	static struct capture_log log;
	u64 submitted_ns = 0;
	struct scope_rules rules = { .on_span = check_span, .context = &submitted_ns };
	struct scopes scopes;
	struct work *work;

	if (!size)
		return 0;
	if (!plan)
		plan = make_plan();
	setup.num_passes = plan->num_passes;
	rules.plan = (struct work_plan){ .plan = plan, .setup = &setup };
	rules.kind = kinds[data[0] % ARRAY_SIZE(kinds)];
	rules.outbox.holding = data[0] & 4;
	work = perfcntr_work_new(&rules.plan);
	require(work && !perfcntr_scopes_init(&scopes, &rules, &log, 1, 0));
	for (size_t i = 1; i + 3 <= size; i += 3)
		take_event(&scopes, work, data + i, i);
	require(!perfcntr_scopes_end(&scopes, size));
	perfcntr_outbox_release(&rules.outbox);
	require(rules.outbox.samples.count >= rules.rows);
	perfcntr_outbox_free(&rules.outbox);
	perfcntr_scopes_free(&scopes);
	free(work);
	return 0;
}
