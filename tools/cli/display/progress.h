/* SPDX-License-Identifier: MIT */
/* How far a long job has come, as one line on a terminal. */
#ifndef CLI_PROGRESS_H
#define CLI_PROGRESS_H

#include "cli.h"

/* @output is where rows go, which may be the same terminal; NULL if they go nowhere. */
void progress_begin(const struct perfcntr_output *output, enum perfcntr_format format);
void progress_update(const struct perfcntr_query *query);
void progress_clear(void);

uint64_t monotonic_ns(void);

#endif
