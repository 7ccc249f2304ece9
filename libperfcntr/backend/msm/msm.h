/* SPDX-License-Identifier: MIT */
/*
 * The back end for Linux 7.2 and later. msm allows one stream of fixed counters on a GPU, so a
 * device streams the union of its counter sets, and serves reads and slower streams from that.
 *
 * All but the ops are called with the device's lock held.
 */
#ifndef PERFCNTR_MSM_H
#define PERFCNTR_MSM_H

#include "backend/backend.h"
#include "backend/drm/drm.h"
#include "check.h"
#include "decoder.h"
#include "backend/tally.h"

/* How often msm samples, unless a stream needs more. A read waits this long. */
#define MSM_BASE_PERIOD_NS (2ULL * NSEC_PER_MSEC)
/* msm suspends a GPU that was idle for 66 ms, and reading its clock counts as use. */
#define MSM_KEEP_AWAKE_NS (20ULL * NSEC_PER_MSEC)

/* What msm is asked to sample. A record holds the groups in this order. */
struct msm_layout {
	u64 period_ns;
	u32 counts[PERFCNTR_MAX_GROUPS];
	u32 countables[PERFCNTR_MAX_GROUPS][PERFCNTR_MAX_GROUP_SLOTS];
};

struct msm_sample {
	u64 time_ns;
	u64 lost;
	struct perfcntr_reading readings[];
};

/* The samples of a set's stream that its reader has yet to take. */
struct msm_queue {
	char *samples;
	size_t sample_size;
	u64 head;
	u64 tail;
	u32 capacity; /* there is room for one more, the last */
	u32 watermark;
	u64 period_ns; /* 0 unless it is running */
	u64 due_ns;
	u64 latest_ns;
	u64 lost;
};

struct msm_set {
	struct msm_set *next;
	const struct perfcntr_counters *counters;
	u16 columns[PERFCNTR_IOC_MAX_COUNTERS]; /* where each counter is in a record */
	u64 time_ns; /* of the tally */
	bool has_untrusted; /* the tally's latest record had a value that cannot be trusted */
	struct perfcntr_tally tally;
	struct msm_queue queue;
};

struct msm_device {
	struct perfcntr_device base;
	struct perfcntr_drm drm;
	struct msm_set *sets; /* the newest first */
	int stream; /* -1 while there are no sets */
	struct msm_layout layout;
	u32 room[PERFCNTR_MAX_GROUPS]; /* slots that other programs have not reserved */
	struct perfcntr_decoder decoder;
	struct msm_check check;
	u64 lingers_until; /* a stream that we closed may still be open until then */
	u64 woken_ns;
	u64 silent_since; /* when a record was last seen, or first looked for */
	bool stalled;
	bool overdue; /* the GPU is not getting to the job that checks the selects */
};

/* config.c */
int perfcntr_msm_check_support(struct msm_device *msm);
int perfcntr_msm_update_room(struct msm_device *msm); /* -EBUSY if another stream is open */
void perfcntr_msm_close_stream(struct msm_device *msm);

/*
 * Make the stream serve every set. -EBUSY: another program has the stream, or the slots; if the
 * newest set does not fit, @failed is the index of the counter at fault.
 */
int perfcntr_msm_configure(struct msm_device *msm, u32 *failed);

/*
 * sampler.c: keep the GPU awake, and hand each set the records that have been checked. A record
 * later than @wanted_after_ns is checked at once, and only then may this wait, for a moment.
 */
#define MSM_NO_HURRY U64_MAX
int perfcntr_msm_pump(struct msm_device *msm, u64 wanted_after_ns);
int perfcntr_msm_queue_init(struct msm_set *set, const struct perfcntr_ioc_stream *config);
void perfcntr_msm_queue_push(struct msm_set *set);
const struct msm_sample *perfcntr_msm_queue_pop(struct msm_queue *queue);

#endif
