/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* What the files of the PMU share. */
#ifndef PERFCNTR_PMU_H
#define PERFCNTR_PMU_H

#include <linux/atomic.h>

#include "internal.h"

#define PERFCNTR_PMU_GROUP_SHIFT 16
#define PERFCNTR_PMU_GAPS BIT_ULL(24)

/*
 * The events that perf schedules together, or a lone one. perf keeps one running time for them, so
 * while any has a gap, none counts. perf's callbacks read the first three members without a lock.
 */
struct perfcntr_pmu_set {
	atomic64_t counted_ns; /* the time that its counts cover */
	atomic_t dropped; /* how many stretches of time they do not */
	bool stopped;

	struct perfcntr_gpu *gpu; /* whose lock guards the rest */
	struct list_head node; /* in the GPU's perf_sets */
	struct list_head counters;
	u64 published_at;
};

struct perfcntr_pmu_counter {
	atomic64_t total;

	/* The GPU's lock guards these. */
	struct perfcntr_pmu_set *set;
	struct list_head node;
	struct perfcntr_claim *claim; /* NULL for the GAPS event */
	struct perfcntr_ioc_value last;
	bool gap_logged;

	/* perf's context lock guards these: where things stood at its latest look. */
	u64 seen_running_ns;
	u64 seen_counted_ns;
	int seen_dropped;
};

/* pmu_counts.c */
struct perfcntr_pmu_counter *perfcntr_pmu_counter_new(struct perfcntr_gpu *gpu,
						      struct perfcntr_pmu_set *set,
						      struct perfcntr_claim *claim);
void perfcntr_pmu_counter_free(struct perfcntr_pmu_counter *counter);
void perfcntr_pmu_interrupt(struct perfcntr_gpu *gpu, const char *cause);
u64 perfcntr_pmu_gaps(void);
bool perfcntr_pmu_gap_is_open(void);

/* pmu_events.c */
struct perfcntr_pmu_events;

struct perfcntr_pmu_events *perfcntr_pmu_events_add(struct kobject *parent,
						    const struct perfcntr_generation *gen);
void perfcntr_pmu_events_remove(struct kobject *parent, struct perfcntr_pmu_events *events);

#endif
