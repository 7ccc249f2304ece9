/* SPDX-License-Identifier: MIT */
/* In the process's CPU time, which a busy host disturbs less than the wall clock. */
#ifndef MESA_STOPWATCH_H
#define MESA_STOPWATCH_H

#include <stdint.h>
#include <stdio.h>
#include <time.h>

static inline double now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
	return (double)now.tv_sec * 1e9 + (double)now.tv_nsec;
}

static inline void print_time_of_each(double start_ns, uint32_t rounds)
{
	printf("ns %.0f\n", (now_ns() - start_ns) / rounds);
}

#endif
