/* SPDX-License-Identifier: MIT */
/*
 * Before a8xx any program can overwrite the selects of msm's stream, as Mesa's queries do, and msm
 * neither notices nor puts them back. So each record is held until a later job has read the selects.
 */
#ifndef PERFCNTR_MSM_CHECK_H
#define PERFCNTR_MSM_CHECK_H

#include "backend/drm/drm.h"
#include "decoder.h"

/* A record that waits for its selects to be checked. */
struct msm_held {
	u64 time_ns;
	enum perfcntr_status gap;
	u64 values[];
};

struct msm_column {
	struct perfcntr_ioc_write select;
	u64 first_trusted; /* the number of the first record that may be trusted again */
	enum perfcntr_status cause;
	bool stolen; /* the next job writes the select before it reads it */
	bool has_read_back;
	bool unverifiable; /* it did not read back even after our own write */
};

struct msm_check {
	struct perfcntr_drm *drm;
	u32 generation;
	u32 num_columns;
	struct msm_column columns[PERFCNTR_MAX_SLOTS];

	/* Records are numbered from the stream's start: first <= taken <= judged <= received. */
	char *records;
	size_t capacity;
	u64 first; /* at the start of @records */
	u64 taken;
	u64 judged;
	u64 received;
	u64 last_gap;

	struct perfcntr_drm_job job;
	u32 found[PERFCNTR_MAX_SLOTS];
	u64 submitted_ns;
	u64 covered; /* records that came before the job */
	u64 awaited; /* a record that must come before the next job */
	u64 jobs_done;
	bool finished; /* the job is done, and has yet to be judged */

	uint64_t suspends; /* msm's count, after the latest job */
	bool result_stale; /* the GPU slept between the last two jobs */
	bool slept; /* since the last judgement */
};

/* @counts and @countables describe the stream, by group. Destroy a check even if this fails. */
int perfcntr_check_init(struct msm_check *check, struct perfcntr_drm *drm,
			const struct perfcntr_generation *gen, const u32 *counts,
			const u32 (*countables)[PERFCNTR_MAX_GROUP_SLOTS]);
void perfcntr_check_destroy(struct msm_check *check);

/*
 * One round is: poll, hold every record that the kernel has by then, judge, and submit. The last
 * starts a job only if records have waited long enough, or one is later than @wanted_after_ns.
 */
int perfcntr_check_poll(struct msm_check *check, u64 timeout_ns);
int perfcntr_check_hold(struct msm_check *check, const struct perfcntr_decoded *decoded);
void perfcntr_check_judge(struct msm_check *check);
int perfcntr_check_submit(struct msm_check *check, u64 wanted_after_ns); /* 1 if it did */

/* Stop waiting: all that is held comes out as lost. */
void perfcntr_check_give_up(struct msm_check *check);

/* Return: the next judged record, or NULL. It lasts until the next perfcntr_check_hold(). */
const struct msm_held *perfcntr_check_take(struct msm_check *check);

/* Return: why a value of the record last taken cannot be trusted, or PERFCNTR_OK. */
enum perfcntr_status perfcntr_check_status(const struct msm_check *check, u32 column);

#endif
