/* SPDX-License-Identifier: MIT */
/*
 * Remembers what a reader made of each name in its file, such as the column. Tools print their
 * names in the same order again and again, so the cache first tries the name that came after the
 * previous one last time. That takes one comparison and no hash.
 */
#ifndef READ_NAME_CACHE_H
#define READ_NAME_CACHE_H

#include "table.h"

struct cached_name {
	struct cached_name *successor;
	void *meaning;
	size_t length;
	char text[];
};

/* A zeroed one is empty. */
struct name_cache {
	struct cached_name *previous;
	VECTOR(struct cached_name *) names;
	struct hash_table table;
	struct arena arena;
};

const void *name_cache_search(struct name_cache *cache, const char *text, size_t length);

/* Returns the meaning that was added with the name, or NULL. */
static inline const void *name_cache_find(struct name_cache *cache, const char *text, size_t length)
{
	struct cached_name *guess = cache->previous ? cache->previous->successor : NULL;

	if (!guess || guess->length != length || memcmp(guess->text, text, length) != 0)
		return name_cache_search(cache, text, length);
	cache->previous = guess;
	return guess->meaning;
}

/* Keeps a copy of the name and of its @meaning, unless the cache is full. */
int name_cache_add(struct name_cache *cache, const char *text, size_t length, const void *meaning,
		   size_t size);

void name_cache_free(struct name_cache *cache);

/* @column may be -1. */
static inline uint64_t hash_cell(const struct table *table, int column)
{
	return column < 0 ?
		       0 :
		       perfcntr_hash_text(table->row.at[column].text, table->row.at[column].length);
}

#endif
