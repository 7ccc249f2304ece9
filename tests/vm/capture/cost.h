/* SPDX-License-Identifier: MIT */
/* What a piece of work costs in instructions. It needs root, in a guest that runs with --icount. */
#ifndef COST_H
#define COST_H

#include <stdint.h>

/*
 * Calls @round again and again, and prints what one call costs:
 *
 * cost thread SWITCHES CALLS COST  for this thread, in the program and in the kernel
 * cost guest SWITCHES CALLS COST   for the whole guest, with the kernel's workers and interrupts
 * cost parent COST                 the mean for the parent process, which works in batches
 *
 * The model's interrupt comes in the host's time, so the guest may or may not go idle before it, and
 * timers fire at random. Only calls with equally many task switches can be compared, so there is a
 * line for each number of those. Its cost is the first decile, which leaves out the timers.
 */
void print_cost(void (*round)(void), uint32_t rounds);

#endif
