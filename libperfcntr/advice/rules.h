/* SPDX-License-Identifier: MIT */
/* The shape of what registers/gen_limits.py generates. A figure is a metric that the rules read. */
#ifndef ADVICE_RULES_H
#define ADVICE_RULES_H

#include "base/internal.h"

#define NUM_FIGURES 19
#define NUM_BOUNDS (PERFCNTR_BOUND_PIXEL + 1)

struct level {
	uint8_t figure;
	double at_least;
};

/*
 * One entry of a rule, such as "not alus_full". Its levels are in order of preference: the first
 * whose figure has a value decides it. If none has, it is neither true nor false.
 */
struct condition {
	const struct level *levels;
	size_t num_levels;
	bool negated;
};

struct rule {
	enum perfcntr_bound bound;
	const struct condition *when, *unless;
	size_t num_when, num_unless;
};

struct bound_text {
	const char *name, *summary, *advice, *preset;
	const uint8_t *beside; /* figures to show as background, where the evidence has room */
	size_t num_beside;
};

extern const char *const perfcntr_figure_names[];
extern const char *const perfcntr_figure_formulas[]; /* "" for a built-in metric */
extern const struct rule perfcntr_rules[];
extern const size_t perfcntr_num_rules;
extern const struct condition perfcntr_gpu_is_busy;
extern const struct bound_text perfcntr_bound_texts[];

#endif
