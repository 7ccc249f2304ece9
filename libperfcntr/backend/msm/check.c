// SPDX-License-Identifier: MIT
#include <stdlib.h>

#include "backend/backend.h"
#include "check.h"

/* Each job costs the measured program a context switch, so records are checked in batches. */
#define BATCH_NS (50ULL * NSEC_PER_MSEC)
#define FIRST_CAPACITY 64

/* On a8xx msm protects the selects: a job that touched one would fault, and none can be stolen. */
static bool selects_are_open(const struct msm_check *check)
{
	return check->generation < 8;
}

int perfcntr_check_init(struct msm_check *check, struct perfcntr_drm *drm,
			const struct perfcntr_generation *gen, const u32 *counts,
			const u32 (*countables)[PERFCNTR_MAX_GROUP_SLOTS])
{
	*check = (struct msm_check){ .drm = drm, .generation = gen->number };
	for (u32 g = 0; g < gen->num_groups; g++) {
		const struct perfcntr_group_table *group = &gen->groups[g];

		/* msm gives a stream the highest slots. Only a lowest one is ever reserved. */
		for (u32 i = 0; i < counts[g]; i++)
			check->columns[check->num_columns++].select = (struct perfcntr_ioc_write){
				.reg = group->slots[group->num_slots - counts[g] + i].select,
				.value = countables[g][i],
				.pipe = group->pipe,
			};
	}
	return perfcntr_drm_get_param(drm, MSM_PARAM_SUSPENDS, &check->suspends);
}

void perfcntr_check_destroy(struct msm_check *check)
{
	perfcntr_drm_forget(check->drm, &check->job);
	free(check->records);
	check->records = NULL;
}

static size_t record_size(const struct msm_check *check)
{
	return sizeof(struct msm_held) + check->num_columns * sizeof(u64);
}

static struct msm_held *record_at(const struct msm_check *check, u64 number)
{
	return (void *)(check->records + (number - check->first) * record_size(check));
}

static int make_room(struct msm_check *check)
{
	size_t held = check->received - check->taken;
	size_t capacity = max(check->capacity, max(2 * held, FIRST_CAPACITY));
	char *records = realloc(check->records, capacity * record_size(check));

	if (!records)
		return perfcntr_no_memory();
	check->records = records;
	check->capacity = capacity;
	memmove(records, record_at(check, check->taken), held * record_size(check));
	check->first = check->taken;
	return 0;
}

int perfcntr_check_hold(struct msm_check *check, const struct perfcntr_decoded *decoded)
{
	int err = check->received - check->first == check->capacity ? make_room(check) : 0;
	struct msm_held *held;

	if (err)
		return err;
	if (decoded->gap)
		check->last_gap = check->received;
	held = record_at(check, check->received++);
	held->time_ns = decoded->time_ns;
	held->gap = decoded->gap;
	memcpy(held->values, decoded->record->values, check->num_columns * sizeof(u64));
	return 0;
}

const struct msm_held *perfcntr_check_take(struct msm_check *check)
{
	return check->taken < check->judged ? record_at(check, check->taken++) : NULL;
}

enum perfcntr_status perfcntr_check_status(const struct msm_check *check, u32 column)
{
	const struct msm_column *state = &check->columns[column];

	return check->taken <= state->first_trusted ? state->cause : PERFCNTR_OK;
}

static void distrust_all(struct msm_check *check, u64 before, enum perfcntr_status cause)
{
	for (u32 i = 0; i < check->num_columns; i++) {
		if (check->columns[i].first_trusted >= before)
			continue;
		check->columns[i].first_trusted = before;
		check->columns[i].cause = cause;
	}
}

void perfcntr_check_give_up(struct msm_check *check)
{
	if (check->judged < check->received)
		distrust_all(check, check->received, PERFCNTR_LOST);
	check->judged = check->received;
}

static bool job_is_due(const struct msm_check *check, u64 wanted_after_ns, u64 now)
{
	if (check->job.running || check->finished ||
	    check->received <= max(check->judged, check->awaited))
		return false;
	return record_at(check, check->received - 1)->time_ns > wanted_after_ns ||
	       record_at(check, check->judged)->time_ns + BATCH_NS <= now;
}

int perfcntr_check_submit(struct msm_check *check, u64 wanted_after_ns)
{
	struct perfcntr_ioc_write writes[PERFCNTR_MAX_SLOTS], reads[PERFCNTR_MAX_SLOTS];
	struct perfcntr_drm_accesses accesses = {
		.writes = writes,
		.reads = reads,
		.num_reads = check->num_columns,
		.values = check->found,
	};
	u64 now = perfcntr_boottime();

	if (!job_is_due(check, wanted_after_ns, now))
		return 0;
	for (u32 i = 0; i < check->num_columns; i++) {
		reads[i] = check->columns[i].select;
		if (check->columns[i].stolen)
			writes[accesses.num_writes++] = reads[i];
		/* Otherwise both pipes would store their results in one place. */
		if (check->generation == 7 && reads[i].pipe == PERFCNTR_PIPE_NONE)
			reads[i].pipe = PERFCNTR_PIPE_BR;
	}
	check->covered = check->received;
	check->submitted_ns = now;
	return perfcntr_drm_submit_accesses(check->drm, &accesses, &check->job) ?: 1;
}

int perfcntr_check_poll(struct msm_check *check, u64 timeout_ns)
{
	uint64_t before = check->suspends;
	int err;

	if (!check->job.running)
		return 0;
	err = perfcntr_drm_wait(check->drm, &check->job, timeout_ns);
	if (err == -ETIMEDOUT)
		return 0;
	if (!err)
		err = perfcntr_drm_get_param(check->drm, MSM_PARAM_SUSPENDS, &check->suspends);
	check->finished = !err;
	check->result_stale = check->suspends != before;
	return err;
}

static void judge_column(const struct msm_check *check, struct msm_column *column, u32 found)
{
	bool intact = found == column->select.value;

	column->has_read_back |= intact;
	if (column->stolen && (intact || !column->has_read_back)) {
		column->stolen = false;
		column->unverifiable = !intact;
		/* msm may have been in the middle of one more record when the job ran. */
		column->first_trusted = check->received + 1;
	} else if (!intact && (column->has_read_back || !column->unverifiable)) {
		column->stolen = true;
		column->first_trusted = U64_MAX;
		column->cause = PERFCNTR_STOLEN;
	}
}

static void judge_job(struct msm_check *check)
{
	/* msm writes the selects afresh after a suspend, which hides any theft before it. */
	if (check->slept)
		distrust_all(check, check->last_gap, PERFCNTR_ASLEEP);
	check->slept = false;

	/* The last value is the last to be stored. Hang recovery can drop a job half way. */
	if (check->found[check->num_columns - 1] == PERFCNTR_DRM_UNREAD)
		distrust_all(check, check->covered, PERFCNTR_LOST);
	else
		for (u32 i = 0; i < check->num_columns; i++)
			judge_column(check, &check->columns[i], check->found[i]);
	check->judged = max(check->judged, check->covered);
}

void perfcntr_check_judge(struct msm_check *check)
{
	if (!selects_are_open(check))
		check->judged = check->received;
	if (!check->finished)
		return;
	check->finished = false;
	check->jobs_done++;
	if (check->result_stale) {
		/* The job may have run before msm's writes. A new record shows that they are done. */
		check->slept = true;
		check->awaited = check->received;
	} else {
		judge_job(check);
	}
}
