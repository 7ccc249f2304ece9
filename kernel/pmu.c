// SPDX-License-Identifier: GPL-2.0 OR MIT
/*
 * The "adreno" PMU. An event is a claim of one counter, made when the event is created. perf calls
 * in with interrupts off, so it reads what the GPU's thread last published.
 */
#define pr_fmt(fmt) KBUILD_MODNAME ": " fmt

#include <linux/capability.h>
#include <linux/cpuhotplug.h>
#include <linux/module.h>
#include <linux/perf_event.h>
#include <linux/slab.h>

#include "internal.h"

/* How stale a count can be. */
#define PERF_TICK_NS (2 * NSEC_PER_MSEC)

struct pmu_counter {
	struct list_head node; /* in the GPU's perf_events */
	struct perfcntr_claim *claim;
	atomic64_t total;
	u32 gaps;
	bool stopped;
};

static struct pmu pmu;

/* Events live on one CPU, or perf would add the same count up once for each. */
static unsigned int pmu_cpu = UINT_MAX;
static int hotplug_state;

/* The PMU outlives any GPU, and serves the first to arrive. Taken before a GPU's lock. */
static DEFINE_MUTEX(served_lock);
static struct perfcntr_gpu *served;
static struct perfcntr_pmu_events *served_events;

static atomic64_t gaps_seen;
static bool gap_is_open;

static void note_gap(const struct perfcntr_gpu *gpu, const char *cause)
{
	atomic64_inc(&gaps_seen);
	pr_warn_ratelimited("%s: perf counts have a gap: %s\n", gpu->name, cause);
}

static void note_gap_if_counting(struct perfcntr_gpu *gpu, const char *cause)
{
	mutex_lock(&gpu->lock);
	if (!list_empty(&gpu->perf_events))
		note_gap(gpu, cause);
	mutex_unlock(&gpu->lock);
}

void perfcntr_pmu_publish(struct perfcntr_gpu *gpu)
{
	static const char *const causes[] = {
		[PERFCNTR_IOC_PENDING] = "the GPU is too busy to program a counter",
		[PERFCNTR_IOC_ASLEEP] = "the GPU is asleep",
		[PERFCNTR_IOC_RESET] = "the counters were reset",
		[PERFCNTR_IOC_STOLEN] = "something else wrote a select",
	};
	const char *cause = NULL;
	struct pmu_counter *counter;
	bool open = false;

	if (list_empty(&gpu->perf_events))
		return;
	list_for_each_entry(counter, &gpu->perf_events, node) {
		const struct perfcntr_ioc_value *value = &counter->claim->core.slots[0]->value;
		bool stopped = value->status != PERFCNTR_IOC_COUNTING;

		if (value->gaps != counter->gaps)
			cause = causes[value->last_gap];
		else if (stopped && !counter->stopped)
			cause = causes[value->status];
		counter->gaps = value->gaps;
		counter->stopped = stopped;
		open |= stopped;
		atomic64_set(&counter->total, value->total);
	}
	if (cause)
		note_gap(gpu, cause);
	WRITE_ONCE(gap_is_open, open);
}

static void event_destroy(struct perf_event *event)
{
	struct pmu_counter *counter = event->pmu_private;
	struct perfcntr_gpu *gpu = counter->claim->gpu;

	mutex_lock(&gpu->lock);
	list_del(&counter->node);
	if (list_empty(&gpu->perf_events)) {
		gpu->core.tick_ns = PERFCNTR_TICK_NS;
		WRITE_ONCE(gap_is_open, false);
	}
	mutex_unlock(&gpu->lock);
	perfcntr_claim_free(counter->claim);
	kfree(counter);
}

static int explain_refusal(const struct perfcntr_gpu *gpu, u32 group, int err)
{
	if (err == -EBUSY)
		pr_info_ratelimited(
			"perf event refused: group %s is full; see 'perfcntr-cli list slots'\n",
			gpu->core.gen->groups[group].name);
	if (err == -ENOLINK)
		pr_info_ratelimited(
			"perf event refused: without SYSPROF, context switches would zero it; hold that with 'perfcntr-cli stat -- perf stat ...'\n");
	/* To perf, ENOENT means "ask another PMU". */
	return err == -ENOENT ? -EINVAL : err;
}

static int open_counter(struct perfcntr_gpu *gpu, struct perf_event *event)
{
	struct perfcntr_ioc_counter wanted = {
		.group = event->attr.config >> PERFCNTR_PMU_GROUP_SHIFT,
		.countable = event->attr.config & (BIT(PERFCNTR_PMU_GROUP_SHIFT) - 1),
	};
	struct perfcntr_claim *claim;
	struct pmu_counter *counter;
	u32 failed;

	claim = perfcntr_claim_new(gpu, &wanted, 1, false, &failed);
	if (IS_ERR(claim))
		return explain_refusal(gpu, wanted.group, PTR_ERR(claim));
	counter = kzalloc(sizeof(*counter), GFP_KERNEL_ACCOUNT);
	if (!counter) {
		perfcntr_claim_free(claim);
		return -ENOMEM;
	}
	counter->claim = claim;

	mutex_lock(&gpu->lock);
	counter->gaps = claim->core.slots[0]->value.gaps;
	list_add(&counter->node, &gpu->perf_events);
	perfcntr_pmu_publish(gpu);
	gpu->core.tick_ns = PERF_TICK_NS;
	gpu->core.next_tick = perfcntr_now();
	if (!gpu->gone)
		perfcntr_gpu_reschedule(gpu);
	mutex_unlock(&gpu->lock);

	event->pmu_private = counter;
	event->destroy = event_destroy;
	return 0;
}

static int event_init(struct perf_event *event)
{
	int err = 0;

	if (event->attr.type != pmu.type)
		return -ENOENT;
	/* perf_event_paranoid does not lift this. */
	if (!perfmon_capable())
		return -EACCES;
	if (is_sampling_event(event) || event->attach_state & PERF_ATTACH_TASK)
		return -EOPNOTSUPP;
	if (event->cpu != READ_ONCE(pmu_cpu) || event->attr.config > PERFCNTR_PMU_GAPS)
		return -EINVAL;

	mutex_lock(&served_lock);
	if (!served)
		err = -ENODEV;
	else if (event->attr.config != PERFCNTR_PMU_GAPS)
		err = open_counter(served, event);
	mutex_unlock(&served_lock);
	return err;
}

static u64 published(const struct perf_event *event)
{
	const struct pmu_counter *counter = event->pmu_private;

	return atomic64_read(counter ? &counter->total : &gaps_seen);
}

static void event_read(struct perf_event *event)
{
	u64 total = published(event);

	if (!(event->hw.state & PERF_HES_STOPPED))
		local64_add(total - local64_xchg(&event->hw.prev_count, total), &event->count);
}

static void event_start(struct perf_event *event, int flags)
{
	/* A gap that began before the event did still spoils the counts beside it. */
	bool inherits_gap = !event->pmu_private && READ_ONCE(gap_is_open);

	local64_set(&event->hw.prev_count, published(event) - inherits_gap);
	event->hw.state = 0;
}

static void event_stop(struct perf_event *event, int flags)
{
	event_read(event);
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
}

static int event_add(struct perf_event *event, int flags)
{
	event->hw.state = PERF_HES_STOPPED | PERF_HES_UPTODATE;
	if (flags & PERF_EF_START)
		event_start(event, flags);
	return 0;
}

static ssize_t cpumask_show(struct device *dev, struct device_attribute *attr, char *buffer)
{
	return sysfs_emit(buffer, "%u\n", READ_ONCE(pmu_cpu));
}
static DEVICE_ATTR_RO(cpumask);

PMU_FORMAT_ATTR(countable, "config:0-15");
PMU_FORMAT_ATTR(group, "config:16-23");
PMU_FORMAT_ATTR(gap, "config:24");

static struct attribute *cpumask_attrs[] = { &dev_attr_cpumask.attr, NULL };
static struct attribute *format_attrs[] = { &format_attr_countable.attr, &format_attr_group.attr,
					    &format_attr_gap.attr, NULL };
static const struct attribute_group cpumask_group = { .attrs = cpumask_attrs };
static const struct attribute_group format_group = { .name = "format", .attrs = format_attrs };
static const struct attribute_group *attr_groups[] = { &cpumask_group, &format_group, NULL };

static struct pmu pmu = {
	.module = THIS_MODULE,
	.attr_groups = attr_groups,
	.task_ctx_nr = perf_invalid_context,
	.capabilities = PERF_PMU_CAP_NO_INTERRUPT | PERF_PMU_CAP_NO_EXCLUDE,
	.event_init = event_init,
	.add = event_add,
	.del = event_stop,
	.start = event_start,
	.stop = event_stop,
	.read = event_read,
};

void perfcntr_pmu_attach(struct perfcntr_gpu *gpu)
{
	mutex_lock(&served_lock);
	if (!served) {
		served_events = perfcntr_pmu_events_add(&pmu.dev->kobj, gpu->core.gen);
		if (IS_ERR(served_events))
			pr_warn("%s: not available to perf: %pe\n", gpu->name, served_events);
		else
			served = gpu;
	}
	mutex_unlock(&served_lock);
}

void perfcntr_pmu_detach(struct perfcntr_gpu *gpu)
{
	mutex_lock(&served_lock);
	if (served == gpu) {
		perfcntr_pmu_events_remove(&pmu.dev->kobj, served_events);
		served = NULL;
	}
	mutex_unlock(&served_lock);
	note_gap_if_counting(gpu, "the GPU is gone");
}

static int on_cpu_online(unsigned int cpu)
{
	if (pmu_cpu == UINT_MAX)
		WRITE_ONCE(pmu_cpu, cpu);
	return 0;
}

/* Left where they are, the events would stop for good. While they move, they miss counts. */
static int on_cpu_offline(unsigned int cpu)
{
	unsigned int target = cpumask_any_but(cpu_online_mask, cpu);

	if (cpu != pmu_cpu || target >= nr_cpu_ids)
		return 0;
	WRITE_ONCE(pmu_cpu, target);
	perf_pmu_migrate_context(&pmu, cpu, target);

	mutex_lock(&served_lock);
	if (served)
		note_gap_if_counting(served, "their CPU went offline");
	mutex_unlock(&served_lock);
	return 0;
}

int perfcntr_pmu_init(void)
{
	int err = perf_pmu_register(&pmu, "adreno", -1);

	if (err)
		return err;
	hotplug_state = cpuhp_setup_state(CPUHP_AP_ONLINE_DYN, "perf/adreno:online", on_cpu_online,
					  on_cpu_offline);
	if (hotplug_state >= 0)
		return 0;
	perf_pmu_unregister(&pmu);
	return hotplug_state;
}

void perfcntr_pmu_exit(void)
{
	cpuhp_remove_state_nocalls(hotplug_state);
	perf_pmu_unregister(&pmu);
}
