/* SPDX-License-Identifier: MIT */
/* Offered metrics in terms of Turnip's raw counters, which it has with TU_DEBUG=perfcraw. */
#ifndef EXPOSE_TURNIP_H
#define EXPOSE_TURNIP_H

#include "backend/backend.h"
#include "offer.h"
#include "tools/capture/layer_core.h"

/* The driver's own, below the layer. */
struct turnip_driver {
	VkPhysicalDevice gpu;
	PFN_vkGetPhysicalDeviceProperties get_properties;
	PFN_vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR list_counters;
	PFN_vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR count_passes;
};

/* All but the GPU. Call it while the layer's instance is being made. */
struct turnip_driver turnip_driver_below(const struct layer_object *instance);

struct turnip {
	struct perfcntr_device device; /* for the planner: its free slots are those of the driver */
	struct turnip_driver driver;
	int *raw_indices; /* the driver's number for each counter of the chip, or -1 */
	struct turnip_group {
		u32 num_slots; /* 0 if it cannot be used */
		u32 num_skipped; /* the first are not ours to use */
		u32 filler; /* the driver's number of a counter that is safe in any of them */
	} groups[PERFCNTR_MAX_GROUPS];
	VECTOR(u32) metrics; /* the offered ones that it can give */
};

/* NULL if this GPU's driver has no raw counters that can be trusted. */
struct turnip *turnip_new(const struct turnip_driver *driver);
void turnip_free(struct turnip *turnip);

/* Fills in the chip, the raw indices and the groups, given the driver. It needs no offer. */
int turnip_survey(struct turnip *turnip, const struct perfcntr_device *device);
u32 turnip_count_passes(const struct turnip *turnip, u32 family, const u32 *raw, u32 count);

/* Some metrics, and the raw counters to ask the driver for. */
struct turnip_request {
	struct perfcntr_plan *plan;
	VECTOR(u32) raw;
	struct turnip_source {
		u32 pass;
		size_t input; /* of the plan's program; NO_INPUT for a filler */
	} * sources; /* of each raw counter */
	struct perfcntr_block *inputs, *outputs;
};

/* @chosen index the turnip's metrics. Release the request even after a failure. */
int turnip_request_init(struct turnip_request *request, struct turnip *turnip, u32 family,
			const u32 *chosen, u32 count);
void turnip_request_release(struct turnip_request *request);

/*
 * From one query's raw results, or NULL if they cannot be trusted, to a double for each metric. For
 * one thread at a time.
 */
void turnip_request_evaluate(struct turnip_request *request,
			     const VkPerformanceCounterResultKHR *raw, void *results);

#endif
