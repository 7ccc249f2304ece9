/* SPDX-License-Identifier: MIT */
/*
 * Turnip calls a query available once any of its counter passes has ended, and gives 0 for the
 * others. So each submit that names a pass is followed by a fence, for which results wait.
 */
#ifndef EXPOSE_PASS_FENCES_H
#define EXPOSE_PASS_FENCES_H

#include <pthread.h>

#include "base/containers.h"
#include "tools/capture/layer_core.h"

struct pass_fences {
	VkDevice device;
	PFN_vkQueueSubmit submit;
	PFN_vkCreateFence create;
	PFN_vkGetFenceStatus get_status;
	PFN_vkDestroyFence destroy;
	pthread_mutex_t lock;
	VECTOR(VkFence) waiting; /* the oldest first */
	u64 num_ended;
	bool failed; /* a submit has no fence */
};

void pass_fences_init(struct pass_fences *fences, const struct layer_object *device);
void pass_fences_release(struct pass_fences *fences);

/* Call it after a submit that names a pass. */
void pass_fences_add(struct pass_fences *fences, VkQueue queue);

/* Whether all passes that have been submitted by now end within that time. */
bool pass_fences_await(struct pass_fences *fences, u64 timeout_ns);

#endif
