// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "backend/backend.h"
#include "pass_fences.h"

#define POLL_US 100

#define BELOW(name) ((PFN_##name)device->device_proc(device->device, #name))

void pass_fences_init(struct pass_fences *fences, const struct layer_object *device)
{
	*fences = (struct pass_fences){
		.device = device->device,
		.submit = BELOW(vkQueueSubmit),
		.create = BELOW(vkCreateFence),
		.get_status = BELOW(vkGetFenceStatus),
		.destroy = BELOW(vkDestroyFence),
	};
	pthread_mutex_init(&fences->lock, NULL);
}

/* Returns how many have ended so far. The caller has the lock. */
static u64 drop_ended(struct pass_fences *fences)
{
	VkFence *oldest = fences->waiting.at;

	while (fences->waiting.count &&
	       fences->get_status(fences->device, *oldest) != VK_NOT_READY) {
		fences->destroy(fences->device, *oldest, NULL);
		memmove(oldest, oldest + 1, --fences->waiting.count * sizeof(VkFence));
		fences->num_ended++;
	}
	return fences->num_ended;
}

void pass_fences_add(struct pass_fences *fences, VkQueue queue)
{
	const VkFenceCreateInfo info = { .sType = VK_STRUCTURE_TYPE_FENCE_CREATE_INFO };
	VkFence fence;

	pthread_mutex_lock(&fences->lock);
	drop_ended(fences);
	if (vector_reserve(&fences->waiting, fences->waiting.count + 1) ||
	    fences->create(fences->device, &info, NULL, &fence)) {
		fences->failed = true;
	} else if (fences->submit(queue, 0, NULL, fence)) {
		fences->failed = true;
		fences->destroy(fences->device, fence, NULL);
	} else {
		fences->waiting.at[fences->waiting.count++] = fence;
	}
	pthread_mutex_unlock(&fences->lock);
}

/* It polls: a wait with the lock held would stop the thread that the queue may be waiting for. */
bool pass_fences_await(struct pass_fences *fences, u64 timeout_ns)
{
	u64 deadline = perfcntr_boottime() + timeout_ns, wanted;
	bool ended;

	pthread_mutex_lock(&fences->lock);
	wanted = fences->num_ended + fences->waiting.count;
	while (drop_ended(fences) < wanted && perfcntr_boottime() < deadline) {
		pthread_mutex_unlock(&fences->lock);
		usleep(POLL_US);
		pthread_mutex_lock(&fences->lock);
	}
	ended = fences->num_ended >= wanted && !fences->failed;
	pthread_mutex_unlock(&fences->lock);
	return ended;
}

/* The program has waited for its own submits, but our fence may be just behind the last. */
void pass_fences_release(struct pass_fences *fences)
{
	pass_fences_await(fences, NSEC_PER_SEC);
	free(fences->waiting.at);
}
