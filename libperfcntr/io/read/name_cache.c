// SPDX-License-Identifier: MIT
#include "name_cache.h"

#define MAX_NAMES 100000

static void follow(struct name_cache *cache, struct cached_name *name)
{
	if (cache->previous)
		cache->previous->successor = name;
	cache->previous = name;
}

const void *name_cache_search(struct name_cache *cache, const char *text, size_t length)
{
	uint32_t hash = perfcntr_hash_text(text, length);
	size_t step = 0;
	int at;

	while ((at = perfcntr_hash_next(&cache->table, hash, &step)) >= 0) {
		struct cached_name *name = cache->names.at[at];

		if (name->length == length && !memcmp(name->text, text, length)) {
			follow(cache, name);
			return name->meaning;
		}
	}
	return NULL;
}

int name_cache_add(struct name_cache *cache, const char *text, size_t length, const void *meaning,
		   size_t size)
{
	struct cached_name *name;

	if (cache->names.count == MAX_NAMES)
		return 0;
	name = perfcntr_arena_alloc(&cache->arena, 1, sizeof(*name) + length);
	if (name)
		name->meaning = perfcntr_arena_alloc(&cache->arena, 1, size);
	if (!name || !name->meaning || vector_push(&cache->names, name) ||
	    perfcntr_hash_add(&cache->table, perfcntr_hash_text(text, length),
			      cache->names.count - 1))
		return -1;
	name->length = length;
	memcpy(name->text, text, length);
	memcpy(name->meaning, meaning, size);
	follow(cache, name);
	return 0;
}

void name_cache_free(struct name_cache *cache)
{
	free(cache->names.at);
	free(cache->table.slots);
	perfcntr_arena_free(&cache->arena);
}
