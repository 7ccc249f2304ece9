/* SPDX-License-Identifier: MIT */
#ifndef DOCTOR_H
#define DOCTOR_H

#include "../cli.h"

/* remedies.c: for each obstacle, the command that removes it, its price, and the way back. */
void print_remedies(const struct perfcntr_candidate *candidate);

/* self_test.c: prints a line for each check, and returns an exit status. @spec reopens it. */
int self_test(struct perfcntr_device *device, const struct perfcntr_device_info *info,
	      const char *spec);

/* doctor.c: printf() for text from outside, with control characters made harmless. */
void say(const char *format, ...) __attribute__((format(printf, 1, 2)));

#endif
