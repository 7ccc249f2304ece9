// SPDX-License-Identifier: GPL-2.0 OR MIT
/* What the GPU's thread publishes for perf: counts, the time that they cover, and their gaps. */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/slab.h>

#include "pmu.h"

/* How stale a count can be. */
#define PERF_TICK_NS (2 * NSEC_PER_MSEC)

static atomic64_t gaps_seen;
static bool gap_is_open;

u64 perfcntr_pmu_gaps(void)
{
	return atomic64_read(&gaps_seen);
}

bool perfcntr_pmu_gap_is_open(void)
{
	return READ_ONCE(gap_is_open);
}

static void note_gap(const struct perfcntr_gpu *gpu, const char *cause)
{
	atomic64_inc(&gaps_seen);
	pr_warn_ratelimited("%s: perf counts have a gap: %s\n", gpu->name, cause);
}

static const struct perfcntr_ioc_value *value_of(const struct perfcntr_pmu_counter *counter)
{
	static const struct perfcntr_ioc_value no_claim = { .status = PERFCNTR_IOC_COUNTING };

	return counter->claim ? &counter->claim->core.slots[0]->value : &no_claim;
}

static bool set_is_exact(const struct perfcntr_pmu_set *set)
{
	const struct perfcntr_pmu_counter *counter;

	list_for_each_entry(counter, &set->counters, node)
		if (counter->last.status != PERFCNTR_IOC_COUNTING ||
		    counter->last.gaps != value_of(counter)->gaps)
			return false;
	return true;
}

/* Sets @cause if a gap has begun. */
static void publish_set(struct perfcntr_pmu_set *set, u64 now, u8 *cause)
{
	bool exact = set_is_exact(set), stopped = false;
	struct perfcntr_pmu_counter *counter;

	list_for_each_entry(counter, &set->counters, node) {
		const struct perfcntr_ioc_value *value = value_of(counter);
		bool counting = value->status == PERFCNTR_IOC_COUNTING;

		if (exact)
			atomic64_add(value->total - counter->last.total, &counter->total);
		if (value->gaps != counter->last.gaps)
			*cause = value->last_gap;
		else if (!counting && !counter->gap_logged)
			*cause = value->status;
		counter->gap_logged = !counting;
		counter->last = *value;
		stopped |= !counting;
	}
	if (exact)
		atomic64_add(now - set->published_at, &set->counted_ns);
	else
		atomic_inc(&set->dropped);
	WRITE_ONCE(set->stopped, stopped);
	set->published_at = now;
}

void perfcntr_pmu_publish(struct perfcntr_gpu *gpu, u64 now)
{
	static const char *const causes[] = {
		[PERFCNTR_IOC_PENDING] = "the GPU is too busy to program a counter",
		[PERFCNTR_IOC_ASLEEP] = "the GPU is asleep",
		[PERFCNTR_IOC_RESET] = "the counters were reset",
		[PERFCNTR_IOC_STOLEN] = "something else wrote a select",
	};
	u8 cause = PERFCNTR_IOC_COUNTING;
	struct perfcntr_pmu_set *set;
	bool open = false;

	lockdep_assert_held(&gpu->lock);
	if (list_empty(&gpu->perf_sets))
		return;
	list_for_each_entry(set, &gpu->perf_sets, node) {
		publish_set(set, now, &cause);
		open |= set->stopped;
	}
	if (cause != PERFCNTR_IOC_COUNTING)
		note_gap(gpu, causes[cause]);
	WRITE_ONCE(gap_is_open, open);
}

/* A gap that the core does not know of. If the GPU is gone, it never ends. */
void perfcntr_pmu_interrupt(struct perfcntr_gpu *gpu, const char *cause)
{
	struct perfcntr_pmu_set *set;

	mutex_lock(&gpu->lock);
	list_for_each_entry(set, &gpu->perf_sets, node) {
		atomic_inc(&set->dropped);
		if (gpu->gone)
			WRITE_ONCE(set->stopped, true);
	}
	if (!list_empty(&gpu->perf_sets))
		note_gap(gpu, cause);
	mutex_unlock(&gpu->lock);
}

static struct perfcntr_pmu_set *set_new(struct perfcntr_gpu *gpu)
{
	struct perfcntr_pmu_set *set = kzalloc(sizeof(*set), GFP_KERNEL_ACCOUNT);

	if (!set)
		return NULL;
	kref_get(&gpu->ref);
	set->gpu = gpu;
	set->published_at = perfcntr_now();
	INIT_LIST_HEAD(&set->counters);
	return set;
}

static void join(struct perfcntr_pmu_counter *counter, struct perfcntr_pmu_set *set)
{
	struct perfcntr_gpu *gpu = set->gpu;
	u64 now = perfcntr_now();

	if (list_empty(&set->counters))
		list_add(&set->node, &gpu->perf_sets);
	list_add(&counter->node, &set->counters);
	counter->set = set;
	counter->last = *value_of(counter);
	perfcntr_pmu_publish(gpu, now);
	gpu->core.tick_ns = PERF_TICK_NS;
	gpu->core.next_tick = now;
	perfcntr_gpu_reschedule(gpu);
}

/* Takes over @claim unless it fails. With a NULL @set, the counter begins one. */
struct perfcntr_pmu_counter *perfcntr_pmu_counter_new(struct perfcntr_gpu *gpu,
						      struct perfcntr_pmu_set *set,
						      struct perfcntr_claim *claim)
{
	struct perfcntr_pmu_counter *counter = kzalloc(sizeof(*counter), GFP_KERNEL_ACCOUNT);
	int err;

	if (!counter)
		return ERR_PTR(-ENOMEM);
	counter->claim = claim;
	err = perfcntr_gpu_lock(gpu);
	if (err)
		goto free;
	if (!set)
		set = set_new(gpu);
	if (set)
		join(counter, set);
	perfcntr_gpu_unlock(gpu);
	if (set)
		return counter;
	err = -ENOMEM;
free:
	kfree(counter);
	return ERR_PTR(err);
}

void perfcntr_pmu_counter_free(struct perfcntr_pmu_counter *counter)
{
	struct perfcntr_pmu_set *set = counter->set;
	struct perfcntr_gpu *gpu = set->gpu;
	bool was_last;

	mutex_lock(&gpu->lock);
	list_del(&counter->node);
	was_last = list_empty(&set->counters);
	if (was_last)
		list_del(&set->node);
	if (list_empty(&gpu->perf_sets)) {
		gpu->core.tick_ns = PERFCNTR_TICK_NS;
		WRITE_ONCE(gap_is_open, false);
	}
	mutex_unlock(&gpu->lock);

	if (counter->claim)
		perfcntr_claim_free(counter->claim);
	kfree(counter);
	if (was_last) {
		kfree(set);
		perfcntr_gpu_put(gpu);
	}
}
