/* SPDX-License-Identifier: MIT */
/* One device's queries, from recording to the log. Nothing here waits. The caller serialises. */
#ifndef PASSES_QUERIES_H
#define PASSES_QUERIES_H

#include "tools/capture/link.h"
#include "tools/expose/turnip.h"

#define NO_QUERY UINT32_MAX

/* Says why something goes unmeasured, once for each place. */
#define EXPLAIN(reason) SAY_ONCE("a pass is marked: " reason)

struct queries;

/* With no @turnip the program has performance queries of its own, and all passes are marked. */
struct queries *queries_new(VkDevice device, PFN_vkGetDeviceProcAddr proc,
			    const struct turnip *turnip);
void queries_free(struct queries *queries);

/* A query belongs to one place in a command buffer, until that is recorded again or freed. */
u32 queries_take(struct queries *queries);
void queries_give_back(struct queries *queries, u32 query);

/* These two need no lock, and take NO_QUERY too. */
void queries_begin(const struct queries *queries, VkCommandBuffer commands, u32 query);
void queries_end(const struct queries *queries, VkCommandBuffer commands, u32 query);

/* The pass is about to be submitted. It is not collected before queries_submitted(). */
void queries_expect(struct queries *queries, VkQueue queue, u32 query, const char *name);
void queries_submitted(struct queries *queries, VkQueue queue);

/* Logs the passes that the GPU has finished. */
void queries_collect(struct queries *queries);

#endif
