// SPDX-License-Identifier: MIT
/* Handing msm's records on to each counter set. */
#include <stdlib.h>

#include "msm.h"

/* A GPU that gives no record for this long after being woken is reported as asleep. */
#define STALL_NS (2ULL * NSEC_PER_SEC)
/* Records that a job has not checked in this time are reported as lost. */
#define OVERDUE_NS (2ULL * NSEC_PER_SEC)
/* A job on an idle GPU is done within this. */
#define JOB_NS (1ULL * NSEC_PER_MSEC)
#define QUICK_NS (200ULL * NSEC_PER_USEC)
#define CLOCK_TRIES 3

int perfcntr_msm_queue_init(struct msm_set *set, const struct perfcntr_ioc_stream *config)
{
	size_t size =
		sizeof(struct msm_sample) + set->tally.count * sizeof(struct perfcntr_reading);

	free(set->queue.samples);
	set->queue = (struct msm_queue){
		.samples = calloc(config->capacity + 1, size),
		.sample_size = size,
		.capacity = config->capacity,
		.watermark = config->watermark,
		.due_ns = U64_MAX,
	};
	return set->queue.samples ? 0 : perfcntr_no_memory();
}

static struct msm_sample *sample_at(const struct msm_queue *queue, u64 number)
{
	return (void *)(queue->samples + number % (queue->capacity + 1) * queue->sample_size);
}

void perfcntr_msm_queue_push(struct msm_set *set)
{
	struct msm_queue *queue = &set->queue;
	struct msm_sample *sample = sample_at(queue, queue->head++);

	sample->time_ns = set->time_ns;
	sample->lost = queue->lost;
	memcpy(sample->readings, set->tally.readings, set->tally.count * sizeof(*sample->readings));
	queue->latest_ns = set->time_ns;
	queue->lost = 0;
}

const struct msm_sample *perfcntr_msm_queue_pop(struct msm_queue *queue)
{
	return queue->tail == queue->head ? NULL : sample_at(queue, queue->tail++);
}

/* The set's tally now stands for @time_ns. Queue it, if it is the record nearest to a due time. */
static void advance(const struct msm_device *msm, struct msm_set *set, u64 time_ns)
{
	struct msm_queue *queue = &set->queue;
	u64 reach, missed;

	set->time_ns = max(time_ns, set->time_ns + 1);
	reach = set->time_ns + msm->layout.period_ns / 2;
	if (!queue->period_ns || reach < queue->due_ns)
		return;
	missed = (reach - queue->due_ns) / queue->period_ns;
	queue->due_ns += (missed + 1) * queue->period_ns;
	queue->lost += missed;
	if (queue->head - queue->tail < queue->capacity)
		perfcntr_msm_queue_push(set);
	else
		queue->lost++;
}

static void stop_untrusted(const struct msm_device *msm, struct msm_set *set)
{
	set->has_untrusted = false;
	for (u32 i = 0; i < set->tally.count; i++) {
		enum perfcntr_status cause = perfcntr_check_status(&msm->check, set->columns[i]);

		if (cause)
			perfcntr_tally_stop(&set->tally, i, cause);
		set->has_untrusted |= cause != PERFCNTR_OK;
	}
}

static void deliver(struct msm_device *msm, const struct msm_held *record)
{
	u64 raw[PERFCNTR_IOC_MAX_COUNTERS];

	for (struct msm_set *set = msm->sets; set; set = set->next) {
		for (u32 i = 0; i < set->tally.count; i++)
			raw[i] = record->values[set->columns[i]];
		if (record->gap)
			perfcntr_tally_stop_all(&set->tally, record->gap);
		/* A value that cannot be trusted neither ends an interval nor starts one. */
		stop_untrusted(msm, set);
		perfcntr_tally_update(&set->tally, raw);
		stop_untrusted(msm, set);
		advance(msm, set, record->time_ns);
	}
}

static void deliver_judged(struct msm_device *msm)
{
	const struct msm_held *record;

	while ((record = perfcntr_check_take(&msm->check)))
		deliver(msm, record);
}

static void deliver_silence(struct msm_device *msm, u64 now)
{
	perfcntr_decoder_skip_to(&msm->decoder, now);
	for (struct msm_set *set = msm->sets; set; set = set->next) {
		perfcntr_tally_stop_all(&set->tally, PERFCNTR_ASLEEP);
		advance(msm, set, now);
	}
}

/* Wakes the GPU and pairs its clock with ours. A slow answer pairs them badly, so ask again. */
static int read_clock(struct msm_device *msm)
{
	u64 best = U64_MAX;

	for (int i = 0; i < CLOCK_TRIES && best > QUICK_NS; i++) {
		u64 before = perfcntr_boottime();
		uint64_t ticks;
		int err = perfcntr_drm_get_param(&msm->drm, MSM_PARAM_TIMESTAMP, &ticks);

		if (err)
			return err;
		msm->woken_ns = perfcntr_boottime();
		if (msm->woken_ns - before >= best)
			continue;
		best = msm->woken_ns - before;
		msm->decoder.clock_ticks = ticks;
		msm->decoder.clock_ns = before;
	}
	return 0;
}

/* Waits up to @timeout_ns for a job, takes in the kernel's records, and delivers those that it can. */
static int collect(struct msm_device *msm, u64 timeout_ns)
{
	struct perfcntr_decoded decoded;
	int err = perfcntr_check_poll(&msm->check, timeout_ns);
	u64 now;

	if (!err)
		err = perfcntr_decoder_fill(&msm->decoder, msm->stream);
	now = perfcntr_boottime();
	while (!err && perfcntr_decoder_next(&msm->decoder, now, &decoded)) {
		err = perfcntr_check_hold(&msm->check, &decoded);
		msm->silent_since = 0;
		msm->stalled = false;
	}
	if (err)
		return err;
	perfcntr_check_judge(&msm->check);
	deliver_judged(msm);
	return 0;
}

int perfcntr_msm_pump(struct msm_device *msm, u64 wanted_after_ns)
{
	u64 began = perfcntr_boottime(), now;
	int err = 0;

	if (began - msm->woken_ns >= MSM_KEEP_AWAKE_NS / 2)
		err = read_clock(msm);
	if (!err)
		err = collect(msm, 0);
	if (!err)
		err = perfcntr_check_submit(&msm->check, wanted_after_ns);
	if (err > 0)
		err = wanted_after_ns == MSM_NO_HURRY ? 0 : collect(msm, JOB_NS);
	if (err)
		return err;

	now = perfcntr_boottime();
	if (!msm->silent_since)
		msm->silent_since = now;
	else if (began - msm->silent_since >= STALL_NS)
		msm->stalled = true;
	msm->overdue = msm->check.job.running && began >= msm->check.submitted_ns + OVERDUE_NS;
	if (msm->stalled || msm->overdue) {
		perfcntr_check_give_up(&msm->check);
		deliver_judged(msm);
	}
	if (msm->stalled)
		deliver_silence(msm, now);
	return 0;
}
