/* SPDX-License-Identifier: MIT */
/* The metrics and counters that a debugger is offered, whichever API it asks through. */
#ifndef EXPOSE_OFFER_H
#define EXPOSE_OFFER_H

#include "base/containers.h"
#include "plan/plan.h"

struct debugger_offer {
	struct perfcntr_device *device;
	struct perfcntr_catalog *catalog;
	VECTOR(struct perfcntr_metric_info) metrics; /* those of a category are neighbours */
	VECTOR(size_t) categories; /* the first metric of each, and then the end */
	bool selected; /* it is not everything */
	bool own_work; /* GL is measured by brackets */
};

/* False unless this process was started to be offered anything. It opens nothing. */
bool offer_is_wanted(void);

/* The first call opens the GPU. NULL if there is nothing to offer, which has been logged. */
const struct debugger_offer *offer_get(void);

/* Plans @count of its metrics, by index, for the slots of @device. */
int offer_plan(struct perfcntr_device *device, const u32 *metrics, size_t count,
	       struct perfcntr_plan **plan);

/* The extensions have no status. Returns NaN for all but an exact value, and logs each cause once. */
double offer_value(const char *name, double value, enum perfcntr_status status);

/*
 * The group of a counter that any of its slots can select; -1 for anything else. If one counter of a
 * group can be planned, all can, and a plan for each of 1,500 would make a debugger slow to start.
 */
int offer_group_of(const struct perfcntr_metric_info *metric);

bool plan_needs(const struct perfcntr_plan *plan, const char *input);

#endif
