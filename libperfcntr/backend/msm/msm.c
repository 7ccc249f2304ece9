// SPDX-License-Identifier: MIT
/*
 * The msm back end's ops. They wait by sleeping: a poll() would keep the stream's file open after
 * another thread had closed it, and msm allows only one.
 */
#include <stdlib.h>

#include "backend/node.h"
#include "msm.h"

/* How long a read waits for a GPU that is known to be silent, and for any GPU. */
#define STALLED_WAIT_NS (100ULL * NSEC_PER_MSEC)
#define LONGEST_WAIT_NS (5ULL * NSEC_PER_SEC)
/* Enough to find a theft, undo it, and check a record from after that. */
#define JOBS_TO_RECOVER 5

static struct msm_device *lock(struct perfcntr_device *device)
{
	pthread_mutex_lock(&device->lock);
	return container_of(device, struct msm_device, base);
}

static int unlock(struct msm_device *msm, int result)
{
	pthread_mutex_unlock(&msm->base.lock);
	return result;
}

static int sleep_unlocked(struct msm_device *msm, u64 until_ns)
{
	u64 latest = perfcntr_boottime() + MSM_KEEP_AWAKE_NS;
	int err;

	unlock(msm, 0);
	err = perfcntr_sleep_boottime(min(until_ns, latest));
	lock(&msm->base);
	return err;
}

/* A stream that was closed for a claim that then failed is opened again here. */
static int update(struct msm_device *msm, u64 wanted_after_ns)
{
	u32 failed;
	int err;

	if (!msm->sets)
		return 0;
	err = msm->stream < 0 ? perfcntr_msm_configure(msm, &failed) : 0;
	return err ? err : perfcntr_msm_pump(msm, wanted_after_ns);
}

/* Brings the set up to a record that was taken after this call. Signals do not cut it short. */
static int await_record(struct msm_device *msm, struct msm_set *set)
{
	u64 start = perfcntr_boottime(), stale = max(start, set->time_ns);
	u64 last_job = msm->check.jobs_done + JOBS_TO_RECOVER;

	for (;;) {
		int err = update(msm, stale);
		u64 now = perfcntr_boottime();
		bool fresh = set->time_ns > stale;
		/*
		 * An untrusted reading would spoil the next interval too, as that one's baseline.
		 */
		bool may_recover =
			set->has_untrusted && !msm->overdue && msm->check.jobs_done < last_job;

		if (err)
			return err;
		if (fresh && (msm->stalled ? now - start >= STALLED_WAIT_NS : !may_recover))
			return 0;
		if (now - start >= LONGEST_WAIT_NS)
			return fresh ? 0 :
				       perfcntr_fail(
					       ETIMEDOUT,
					       "the clock of msm's counter stream stands still");
		sleep_unlocked(msm, now + msm->layout.period_ns / 4);
	}
}

static void remove_set(struct msm_device *msm, struct msm_set *set)
{
	struct msm_set **link = &msm->sets;

	while (*link != set)
		link = &(*link)->next;
	*link = set->next;
	free(set->queue.samples);
	free(set);
	if (!msm->sets)
		perfcntr_msm_close_stream(msm);
}

static int add_set(struct msm_device *msm, struct perfcntr_counters *counters, u32 *failed)
{
	struct msm_set *set;
	int err = update(msm, MSM_NO_HURRY);

	if (err)
		return err;
	set = calloc(1, sizeof(*set));
	if (!set)
		return perfcntr_no_memory();
	set->counters = counters;
	perfcntr_tally_init(&set->tally, counters->count);
	set->next = msm->sets;
	msm->sets = set;

	err = perfcntr_msm_configure(msm, failed);
	if (!err)
		err = perfcntr_msm_pump(msm, MSM_NO_HURRY);
	if (err)
		remove_set(msm, set);
	else
		counters->claim = set;
	return err;
}

static int msm_claim(struct perfcntr_counters *counters, u32 *failed)
{
	struct msm_device *msm = lock(counters->device);

	return unlock(msm, add_set(msm, counters, failed));
}

static void msm_release(struct perfcntr_counters *counters)
{
	struct msm_device *msm = lock(counters->device);

	remove_set(msm, counters->claim);
	unlock(msm, 0);
}

static int msm_read(struct perfcntr_counters *counters, struct perfcntr_reading *readings,
		    uint64_t *time_ns)
{
	struct msm_device *msm = lock(counters->device);
	struct msm_set *set = counters->claim;
	int err = await_record(msm, set);

	memcpy(readings, set->tally.readings, counters->count * sizeof(*readings));
	*time_ns = set->time_ns;
	return unlock(msm, err);
}

static int msm_start_stream(struct perfcntr_counters *counters, struct perfcntr_ioc_stream *config)
{
	struct msm_device *msm = lock(counters->device);
	struct msm_set *set = counters->claim;
	int err = perfcntr_msm_queue_init(set, config);
	u32 failed;

	if (!err)
		err = update(msm, MSM_NO_HURRY);
	if (err)
		return unlock(msm, err);

	set->queue.period_ns = config->period_ns;
	err = perfcntr_msm_configure(msm, &failed);
	if (!err)
		err = await_record(msm, set);
	if (err) {
		set->queue.period_ns = 0;
		return unlock(msm, err);
	}
	perfcntr_msm_queue_push(set);
	set->queue.due_ns = set->time_ns + config->period_ns;
	return unlock(msm, 0);
}

/* Return: when the queue should reach its watermark; 0 if it has, or is stopped. */
static u64 ready_at(const struct msm_queue *queue)
{
	u64 queued = queue->head - queue->tail;

	if (!queue->period_ns || queued >= queue->watermark)
		return 0;
	return queue->due_ns + (queue->watermark - queued - 1) * queue->period_ns;
}

static int msm_wait_stream(struct perfcntr_counters *counters, u64 deadline_ns)
{
	struct msm_device *msm = lock(counters->device);
	const struct msm_queue *queue = &((struct msm_set *)counters->claim)->queue;
	int err;

	for (;;) {
		u64 now, ready_ns;

		/* A sample takes the record nearest to its time, which may be early. */
		err = update(msm, ready_at(queue) ? ready_at(queue) - msm->layout.period_ns / 2 :
						    MSM_NO_HURRY);
		now = perfcntr_boottime();
		if (err || !ready_at(queue) || now >= deadline_ns)
			break;
		ready_ns = max(ready_at(queue), now + msm->layout.period_ns / 2);
		err = sleep_unlocked(msm, min(ready_ns, deadline_ns));
		if (err)
			break;
	}
	return unlock(msm, err);
}

static int msm_next_record(struct perfcntr_counters *counters, struct perfcntr_reading *readings,
			   uint64_t *time_ns, uint64_t *lost)
{
	struct msm_device *msm = lock(counters->device);
	struct msm_queue *queue = &((struct msm_set *)counters->claim)->queue;
	int err = queue->period_ns && queue->head == queue->tail ? update(msm, MSM_NO_HURRY) : 0;
	const struct msm_sample *sample = perfcntr_msm_queue_pop(queue);

	if (!sample)
		return unlock(msm, err);
	memcpy(readings, sample->readings, counters->count * sizeof(*readings));
	*time_ns = sample->time_ns;
	*lost = sample->lost;
	return unlock(msm, 1);
}

static int msm_stop_stream(struct perfcntr_counters *counters)
{
	struct msm_device *msm = lock(counters->device);
	struct msm_set *set = counters->claim;
	int err;

	if (!set->queue.period_ns)
		return unlock(msm, 0);
	err = await_record(msm, set);
	set->queue.period_ns = 0;
	if (set->time_ns > set->queue.latest_ns)
		perfcntr_msm_queue_push(set);
	return unlock(msm, err);
}

/* A caller who waits here finds neither a suspended GPU nor a full buffer afterwards. */
static int msm_sleep_until(struct perfcntr_device *device, u64 time_ns)
{
	struct msm_device *msm = lock(device);
	int err;

	do {
		update(msm, MSM_NO_HURRY); /* the next read reports a failure */
		err = sleep_unlocked(msm, time_ns);
	} while (!err && perfcntr_boottime() < time_ns);
	return unlock(msm, err);
}

static bool is_wanted(const struct msm_device *msm, u32 group, u32 countable)
{
	for (const struct msm_set *set = msm->sets; set; set = set->next)
		for (u32 i = 0; i < set->counters->count; i++)
			if (set->counters->counters[i].group == group &&
			    set->counters->counters[i].countable == countable)
				return true;
	return false;
}

/* The stream has a group's highest slots, and programs that count for themselves the lowest. */
static int msm_describe_slot(struct perfcntr_device *device, u32 group, u32 slot,
			     struct perfcntr_slot_info *info)
{
	const struct perfcntr_group_table *table = &device->chip->gen->groups[group];
	u32 above = table->num_slots - 1 - slot - __builtin_popcount(table->reserved >> slot);
	const char *holder = NULL;
	struct msm_device *msm;
	u32 streamed;

	if (table->reserved & BIT(slot))
		return 0;
	msm = lock(device);
	streamed = msm->stream >= 0 ? msm->layout.counts[group] : 0;
	if (perfcntr_msm_update_room(msm)) {
		holder = "another program (msm allows one counter stream at a time)";
	} else if (above < streamed) {
		u32 countable = msm->layout.countables[group][streamed - 1 - above];

		if (is_wanted(msm, group, countable)) {
			holder = "this program";
			info->counter = perfcntr_counter_index(device->chip, group, countable);
		}
	} else if (above >= msm->room[group]) {
		holder = "another program's queries";
	}
	info->used = holder;
	snprintf(info->holders, sizeof(info->holders), "%s", holder ? holder : "");
	return unlock(msm, 0);
}

static void msm_close(struct perfcntr_device *device)
{
	struct msm_device *msm = container_of(device, struct msm_device, base);

	perfcntr_drm_close(&msm->drm);
	free(msm);
}

static const struct perfcntr_backend msm_backend = {
	.name = "msm",
	.close = msm_close,
	.describe_slot = msm_describe_slot,
	.claim = msm_claim,
	.release = msm_release,
	.read = msm_read,
	.start_stream = msm_start_stream,
	.wait_stream = msm_wait_stream,
	.next_record = msm_next_record,
	.stop_stream = msm_stop_stream,
	.sleep_until = msm_sleep_until,
};

int perfcntr_msm_open(const char *path, u32 *chip_id, struct perfcntr_device **device)
{
	struct msm_device *msm = calloc(1, sizeof(*msm));
	int err;

	if (!msm)
		return perfcntr_no_memory();
	msm->stream = -1;
	err = perfcntr_drm_open(&msm->drm, path);
	if (!err) {
		*chip_id = msm->drm.chip_id;
		err = perfcntr_node_set_chip(&msm->base, path, *chip_id);
	}
	if (!err)
		err = perfcntr_msm_check_support(msm);
	if (err) {
		msm_close(&msm->base);
		return err;
	}
	msm->base.backend = &msm_backend;
	msm->base.max_freq_hz = msm->drm.max_freq_hz;
	msm->base.capabilities = PERFCNTR_CAN_STREAM;
	*device = &msm->base;
	return 0;
}
