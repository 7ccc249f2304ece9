// SPDX-License-Identifier: MIT
/* Handing msm's records on to each counter set. */
#include <stdlib.h>

#include "msm.h"

/* A GPU that gives no record for this long after being woken is reported as asleep. */
#define STALL_NS (2ULL * NSEC_PER_SEC)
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

static void deliver(struct msm_device *msm, const struct perfcntr_decoded *decoded)
{
	u64 raw[PERFCNTR_IOC_MAX_COUNTERS];

	for (struct msm_set *set = msm->sets; set; set = set->next) {
		for (u32 i = 0; i < set->tally.count; i++)
			raw[i] = decoded->record->values[set->columns[i]];
		if (decoded->gap)
			perfcntr_tally_stop_all(&set->tally, decoded->gap);
		perfcntr_tally_update(&set->tally, raw);
		advance(msm, set, decoded->time_ns);
	}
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

int perfcntr_msm_pump(struct msm_device *msm)
{
	u64 began = perfcntr_boottime(), now;
	struct perfcntr_decoded decoded;
	int err = 0;

	if (began - msm->woken_ns >= MSM_KEEP_AWAKE_NS / 2)
		err = read_clock(msm);
	if (!err)
		err = perfcntr_decoder_fill(&msm->decoder, msm->stream);
	if (err)
		return err;

	now = perfcntr_boottime();
	while (perfcntr_decoder_next(&msm->decoder, now, &decoded)) {
		deliver(msm, &decoded);
		msm->silent_since = 0;
		msm->stalled = false;
	}
	if (!msm->silent_since)
		msm->silent_since = now;
	else if (began - msm->silent_since >= STALL_NS)
		msm->stalled = true;
	if (msm->stalled)
		deliver_silence(msm, now);
	return 0;
}
