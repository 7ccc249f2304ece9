/* SPDX-License-Identifier: MIT */
/* What any Vulkan layer needs to reach the next one. */
#ifndef CAPTURE_VK_CHAIN_H
#define CAPTURE_VK_CHAIN_H

#include <stdbool.h>

#include <vulkan/vk_layer.h>

/* The first member of a layer's record of an instance or a device. */
struct chain_entry {
	struct chain_entry *next;
	void *key;
};

/* A record is found by its own handle, or by that of any of its children. */
void chain_remember(struct chain_entry *entry, void *handle);
void *chain_look_up(void *handle, bool forget);

/* The first struct of that type in a list of pNext; or NULL. */
void *chain_find(const void *chain, VkStructureType type);

/* The loader's entry for the next layer. Those for instances and devices begin alike. */
void *chain_find_link(const void *chain, VkStructureType type);

#endif
