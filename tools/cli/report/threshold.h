/* SPDX-License-Identifier: MIT */
/* diff's --threshold: which changes fail a CI job. */
#ifndef CLI_THRESHOLD_H
#define CLI_THRESHOLD_H

#include "run.h"

struct change {
	const struct figure *figure;
	enum basis basis;
	double a, b, a_spread, b_spread, percent;
	enum perfcntr_better better;
	uint8_t status;
};

struct threshold {
	char *name; /* NULL for every metric */
	char sign; /* '+' or '-' to watch one direction; otherwise the worse one, or both */
	double percent;
};

struct thresholds {
	struct threshold *items;
	size_t count;
	bool watch_undirected; /* a general one watches metrics with no better direction too */
};

int thresholds_parse(const struct strings *texts, struct thresholds *thresholds);
int thresholds_check_names(const struct thresholds *thresholds, const struct strings *compared);
bool thresholds_exceeded(const struct thresholds *thresholds, const struct change *change);
int thresholds_enforce(const struct thresholds *thresholds, const struct change *change);
void thresholds_free(struct thresholds *thresholds); /* even after a failure */

#endif
