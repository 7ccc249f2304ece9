/* SPDX-License-Identifier: MIT */
/* A verdict, as text for people. */
#ifndef CLI_VERDICT_H
#define CLI_VERDICT_H

#include "cli.h"

#define VERDICT_MAX_ALSO 32

/* Its scope's name, or such as "frame 12"; "" for a phase. To free(). */
char *verdict_scope(const struct perfcntr_verdict *verdict);

/* The names of the other bounds. Returns how many. */
size_t verdict_also(const struct perfcntr_verdict *verdict, const char *names[VERDICT_MAX_ALSO]);

/* Where it is, and its share of the GPU time or clocks of @whole. */
void verdict_print_heading(FILE *file, size_t rank, const struct perfcntr_verdict *verdict,
			   const struct perfcntr_verdict *whole);

/* The limit, the evidence, the doubts and the advice. */
void verdict_print(FILE *file, const struct perfcntr_verdict *verdict);
void verdict_print_missing(FILE *file, const struct perfcntr_verdict *verdict);

#endif
