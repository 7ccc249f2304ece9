/* SPDX-License-Identifier: MIT */
/* The environment that tells libperfcntr-expose.so what to offer. See docs/debuggers.md. */
#ifndef EXPOSE_SETTINGS_H
#define EXPOSE_SETTINGS_H

/* Presets, metrics and counters, between commas or one to a line; or EXPOSE_EVERYTHING. */
#define EXPOSE_ENV "PERFCNTR_EXPOSE"
#define EXPOSE_EVERYTHING "all"

/*
 * NAME=FORMULA on each line. A unit, a category and a description may follow, after tabs. A name may
 * be in quotes, and an empty formula makes the metric absent.
 */
#define EXPOSE_METRICS_ENV "PERFCNTR_EXPOSE_METRICS"

/* NAME=VALUE on each line. */
#define EXPOSE_CONSTANTS_ENV "PERFCNTR_EXPOSE_CONSTANTS"

/* Opens the description of a doubtful formula, since a debugger has no other place for that. */
#define EXPOSE_UNVERIFIED "Unverified formula. "

#endif
