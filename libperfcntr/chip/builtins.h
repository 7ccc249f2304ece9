/* SPDX-License-Identifier: MIT */
/* The shape of what registers/gen_builtins.py generates. */
#ifndef PERFCNTR_BUILTINS_H
#define PERFCNTR_BUILTINS_H

#include "base/internal.h"

/* It replaces a built-in metric's formula where only a program's own submits are counted. */
struct bracket_formula {
	const char *name, *formula;
	const char *absent_by_pass; /* why a render pass has no such value; or NULL */
};

struct perfcntr_builtins {
	const char *definitions;
	const struct bracket_formula *in_brackets; /* ends with an empty entry */
	const struct perfcntr_preset *groups; /* one for each */
	const struct perfcntr_preset *presets;
	unsigned int num_presets;
};

extern const struct perfcntr_builtins perfcntr_builtins[]; /* by generation number */

/* The chip's metrics, in the ROCm XML form. */
const char *perfcntr_chip_definitions(const struct perfcntr_chip *chip);

#endif
