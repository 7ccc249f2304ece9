/* SPDX-License-Identifier: MIT */
/* Between the two halves of the fake: the stream, and the jobs that reach its selects. */
#ifndef FAKE_JOBS_H
#define FAKE_JOBS_H

#include "fake_msm.h"

/* fake_msm.c */
void fake_use_gpu(void);
u32 fake_read_select(u32 offset, u32 pipe);
void fake_write_select(u32 offset, u32 pipe, u32 id);

/* fake_jobs.c */
void fake_jobs_reset(void);
void fake_jobs_run(void); /* the one that is waiting, if the GPU is free */
int fake_jobs_ioctl(unsigned long request, void *arg);

#endif
