/* SPDX-License-Identifier: MIT */
/*
 * Linux 7.2's msm driver in virtual time, behind system calls that the linker redirects. While the
 * GPU is awake, a counter gains 1000 * (its group's index) + (its id) + 1 every microsecond.
 */
#ifndef FAKE_MSM_H
#define FAKE_MSM_H

#include "../../../registers/tables.h"

#define MS 1000000ULL

struct fake_msm {
	/* For the test to set. */
	u32 chip_id;
	int unsupported; /* the errno of a kernel or GPU without the stream */
	bool unprivileged;
	bool unplugged;
	bool stuck; /* the selects are never written, so no record comes */
	u64 foreign_stream_until;
	u64 close_delay_ns; /* someone else holds a closed stream's file for this long */
	u32 reserved[PERFCNTR_MAX_GROUPS]; /* by other files, for their own queries */
	u32 max_buffer_shift;
	u32 rings;
	u64 backlog_until; /* no job of ours runs before this */
	bool drops_jobs; /* they end without having run */
	bool selects_read_as_zero;

	/* For the test to look at. */
	char node[32]; /* the path to open */
	u64 now;
	u64 period_ns; /* 0 while there is no stream */
	bool awake;
	u32 streams_opened;
	u32 suspends;
	u32 jobs;
	u32 sysprof;
	u32 priority; /* of the latest submit queue */
};

extern struct fake_msm fake;

void fake_reset(u32 chip_id);

/* Time passes outside the library. With @busy, other programs keep the GPU awake. */
void fake_pass(u64 ns, bool busy);

/* Another program writes a select. */
void fake_steal(const char *group, u32 slot, u32 id);

#endif
