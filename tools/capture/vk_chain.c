// SPDX-License-Identifier: MIT
#include <pthread.h>

#include "vk_chain.h"

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct chain_entry *entries;

/* A handle starts with the loader's table, which an instance or device shares with its children. */
static void *key_of(void *handle)
{
	return *(void **)handle;
}

void chain_remember(struct chain_entry *entry, void *handle)
{
	pthread_mutex_lock(&lock);
	entry->key = key_of(handle);
	entry->next = entries;
	entries = entry;
	pthread_mutex_unlock(&lock);
}

void *chain_look_up(void *handle, bool forget)
{
	struct chain_entry **link = &entries, *found;

	pthread_mutex_lock(&lock);
	while ((*link)->key != key_of(handle))
		link = &(*link)->next;
	found = *link;
	if (forget)
		*link = found->next;
	pthread_mutex_unlock(&lock);
	return found;
}

void *chain_find(const void *chain, VkStructureType type)
{
	VkBaseOutStructure *item = (void *)chain;

	while (item && item->sType != type)
		item = item->pNext;
	return item;
}

void *chain_find_link(const void *chain, VkStructureType type)
{
	const VkLayerDeviceCreateInfo *info = chain;

	while (info->sType != type || info->function != VK_LAYER_LINK_INFO)
		info = info->pNext;
	return (void *)info;
}
