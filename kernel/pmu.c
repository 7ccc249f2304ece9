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

#include "pmu.h"

/* perf prints the running share with two decimals, so a gap takes at least 1 part in 8192 of it. */
#define LEAST_GAP_SHIFT 13

static struct pmu pmu;

/* Events live on one CPU, or perf would add the same count up once for each. */
static unsigned int pmu_cpu = UINT_MAX;
static int hotplug_state;

/* The PMU outlives any GPU, and serves the oldest. Taken before a GPU's lock. */
static DEFINE_MUTEX(served_lock);
static LIST_HEAD(gpus);
static struct perfcntr_gpu *served;
static struct perfcntr_pmu_events *served_events;

static void event_destroy(struct perf_event *event)
{
	perfcntr_pmu_counter_free(event->pmu_private);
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

static struct perfcntr_claim *claim_for(struct perfcntr_gpu *gpu, u64 config)
{
	struct perfcntr_ioc_counter wanted = {
		.group = config >> PERFCNTR_PMU_GROUP_SHIFT,
		.countable = config & (BIT(PERFCNTR_PMU_GROUP_SHIFT) - 1),
	};
	struct perfcntr_claim *claim;
	u32 failed;

	if (config == PERFCNTR_PMU_GAPS)
		return NULL;
	claim = perfcntr_claim_new(gpu, &wanted, 1, false, &failed);
	return IS_ERR(claim) ? ERR_PTR(explain_refusal(gpu, wanted.group, PTR_ERR(claim))) : claim;
}

static int open_counter(struct perfcntr_gpu *gpu, struct perf_event *event)
{
	struct perfcntr_pmu_counter *counter, *leader = event->group_leader->pmu_private;
	struct perfcntr_pmu_set *set = event->group_leader == event ? NULL : leader->set;
	struct perfcntr_claim *claim;

	if (set && set->gpu != gpu)
		return -ENODEV;
	claim = claim_for(gpu, event->attr.config);
	if (IS_ERR(claim))
		return PTR_ERR(claim);
	counter = perfcntr_pmu_counter_new(gpu, set, claim);
	if (IS_ERR(counter)) {
		if (claim)
			perfcntr_claim_free(claim);
		return PTR_ERR(counter);
	}
	event->pmu_private = counter;
	event->destroy = event_destroy;
	return 0;
}

static int event_init(struct perf_event *event)
{
	int err;

	if (event->attr.type != pmu.type)
		return -ENOENT;
	/* perf_event_paranoid does not lift this. */
	if (!perfmon_capable())
		return -EACCES;
	if (is_sampling_event(event) || event->attach_state & PERF_ATTACH_TASK)
		return -EOPNOTSUPP;
	if (event->cpu != READ_ONCE(pmu_cpu) || event->attr.config > PERFCNTR_PMU_GAPS)
		return -EINVAL;
	/* A group reports its leader's running time, in which ours could not show a gap. */
	if (event->group_leader->pmu != &pmu)
		return -EINVAL;

	mutex_lock(&served_lock);
	err = served ? open_counter(served, event) : -ENODEV;
	mutex_unlock(&served_lock);
	return err;
}

static u64 published(const struct perf_event *event)
{
	const struct perfcntr_pmu_counter *counter = event->pmu_private;

	return counter->claim ? atomic64_read(&counter->total) : perfcntr_pmu_gaps();
}

/* Includes the time that perf has yet to add, as it has when it stops the event. */
static u64 time_running(const struct perf_event *event)
{
	u64 now;

	/* A u64, or on later kernels a struct that begins with one. */
	memcpy(&now, &event->ctx->time, sizeof(now));
	return event->total_time_running + now - event->tstamp;
}

/*
 * perf takes a scheduled event to be counting, and a PMU cannot unschedule one. So after a gap, cut
 * the running time since the latest look down to what the counts cover. perf then reports a share
 * under 100%, as for multiplexing, or "not counted" if nothing is left.
 */
static void deduct_gaps(struct perf_event *event)
{
	struct perfcntr_pmu_counter *counter = event->pmu_private;
	const struct perfcntr_pmu_set *set = counter->set;
	u64 elapsed = time_running(event) - counter->seen_running_ns;
	u64 counted = atomic64_read(&set->counted_ns) - counter->seen_counted_ns;
	int dropped = atomic_read(&set->dropped);

	if (dropped != counter->seen_dropped || READ_ONCE(set->stopped))
		event->total_time_running -=
			max(elapsed - min(counted, elapsed), elapsed >> LEAST_GAP_SHIFT);
	counter->seen_running_ns = time_running(event);
	counter->seen_counted_ns += counted;
	counter->seen_dropped = dropped;
}

static void event_read(struct perf_event *event)
{
	u64 total = published(event);

	if (event->hw.state & PERF_HES_STOPPED)
		return;
	local64_add(total - local64_xchg(&event->hw.prev_count, total), &event->count);
	deduct_gaps(event);
}

static void event_start(struct perf_event *event, int flags)
{
	struct perfcntr_pmu_counter *counter = event->pmu_private;
	/* A gap that began before the event did still spoils the counts beside it. */
	bool inherits_gap = !counter->claim && perfcntr_pmu_gap_is_open();

	counter->seen_running_ns = time_running(event);
	counter->seen_counted_ns = atomic64_read(&counter->set->counted_ns);
	counter->seen_dropped = atomic_read(&counter->set->dropped);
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

static void serve_oldest(void)
{
	struct perfcntr_gpu *gpu = list_first_entry_or_null(&gpus, struct perfcntr_gpu, pmu_node);

	lockdep_assert_held(&served_lock);
	if (served || !gpu)
		return;
	served_events = perfcntr_pmu_events_add(&pmu.dev->kobj, gpu->core.gen);
	if (IS_ERR(served_events))
		pr_warn("%s: not available to perf: %pe\n", gpu->name, served_events);
	else
		served = gpu;
}

void perfcntr_pmu_attach(struct perfcntr_gpu *gpu)
{
	mutex_lock(&served_lock);
	list_add_tail(&gpu->pmu_node, &gpus);
	serve_oldest();
	mutex_unlock(&served_lock);
}

/* Open events stay with their GPU, and stop: their config would mean something else on another. */
void perfcntr_pmu_detach(struct perfcntr_gpu *gpu)
{
	mutex_lock(&served_lock);
	list_del(&gpu->pmu_node);
	if (served == gpu) {
		perfcntr_pmu_events_remove(&pmu.dev->kobj, served_events);
		served = NULL;
	}
	serve_oldest();
	mutex_unlock(&served_lock);
	perfcntr_pmu_interrupt(gpu, "the GPU is gone");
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
		perfcntr_pmu_interrupt(served, "their CPU went offline");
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
