/* SPDX-License-Identifier: MIT */
/*
 * The passes and labels in a device's command buffers. Labels may span buffers, so passes are named
 * when they are submitted. Any thread may call these, and all do nothing for NULL.
 */
#ifndef PASSES_COMMANDS_H
#define PASSES_COMMANDS_H

#include "queries.h"

struct commands;

/* Takes over @queries. */
struct commands *commands_new(struct queries *queries);
void commands_free(struct commands *commands);

void commands_add(struct commands *commands, VkCommandPool pool, VkCommandBuffer buffer);

/* Forgets what was recorded; with @freed, the buffers too. */
void commands_reset(struct commands *commands, VkCommandBuffer buffer, bool freed);
void commands_reset_pool(struct commands *commands, VkCommandPool pool, bool freed);

/* @kind is its name where it has no label. @flags are those of dynamic rendering. */
void commands_begin_pass(struct commands *commands, VkCommandBuffer buffer, const char *kind,
			 VkRenderingFlags flags);
void commands_end_pass(struct commands *commands, VkCommandBuffer buffer);

/* NULL ends the innermost label. */
void commands_label(struct commands *commands, VkCommandBuffer buffer, const char *name);
void commands_execute(struct commands *commands, VkCommandBuffer buffer, VkCommandBuffer secondary);

/* For each buffer before the driver gets it, and once afterwards. */
void commands_submit(struct commands *commands, VkQueue queue, VkCommandBuffer buffer);
void commands_submitted(struct commands *commands, VkQueue queue);
void commands_collect(struct commands *commands);

#endif
