/* SPDX-License-Identifier: MIT */
/* What a piece of work costs in instructions. It needs root, in a guest that runs with --icount. */
#ifndef COST_H
#define COST_H

#include <stdint.h>

/*
 * Calls @round again and again, and prints these, each for one call, as "cost NAME NUMBER":
 *
 * thread: for this thread, in the program and in the kernel.
 * guest:  for the whole guest, with the kernel's workers and interrupts.
 * parent: the mean for the parent process. A profiler works in batches, so most rounds have none.
 *
 * The first two are first deciles, which leave out the rounds in which a timer fired. How many do
 * depends on the host: an idle guest's clock jumps ahead while it waits for the model's interrupt.
 */
void print_cost(void (*round)(void), uint32_t rounds);

#endif
