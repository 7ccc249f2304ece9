/* SPDX-License-Identifier: MIT */
/* Brackets around this process's submits, read in the process itself. One pass at a time. */
#ifndef EXPOSE_OWN_SUBMITS_H
#define EXPOSE_OWN_SUBMITS_H

#include "plan/plan.h"

int own_submits_begin(const struct perfcntr_plan *plan, unsigned int pass);

/* Waits for the submits since then. Gives a value and a status for each output of the plan. */
void own_submits_end(double *values, u8 *status);

#endif
