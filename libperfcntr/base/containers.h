/* SPDX-License-Identifier: MIT */
/* Containers. Each starts zeroed. Running out of memory sets the library's error message. */
#ifndef PERFCNTR_CONTAINERS_H
#define PERFCNTR_CONTAINERS_H

#include <stdlib.h>

#include "internal.h"

void *perfcntr_alloc(size_t count, size_t size); /* as calloc(), but never of 0 bytes */

/* Memory that is freed all at once. */
struct arena {
	struct arena_page *page;
	size_t used, size;
};

void *perfcntr_arena_alloc(struct arena *arena, size_t count, size_t size); /* zeroed */
char *perfcntr_arena_text(struct arena *arena, const char *text, size_t length);
char *perfcntr_arena_printf(struct arena *arena, const char *format, ...) __printf(2, 3);
void perfcntr_arena_free(struct arena *arena); /* leaves it empty */

#define arena_string(arena, text) perfcntr_arena_text(arena, text, strlen(text))
#define arena_array(arena, pointer, count) \
	((pointer) = perfcntr_arena_alloc(arena, count, sizeof(__typeof__(*(pointer)))))

/* The growing array. Free it with free(v->at). */
#define VECTOR(type)                \
	struct {                    \
		type *at;           \
		size_t count, room; \
	}

bool perfcntr_vector_grow(void *at, size_t *room, size_t wanted, size_t size);

/* Each is 0 or -ENOMEM. vector_reserve() makes room for @wanted items in all. */
#define vector_reserve(v, wanted)                                                      \
	((wanted) <= (v)->room || perfcntr_vector_grow(&(v)->at, &(v)->room, wanted,   \
						       sizeof(__typeof__(*(v)->at))) ? \
		 0 :                                                                   \
		 -ENOMEM)
#define vector_push(v, ...)                            \
	(vector_reserve(v, (v)->count + 1) ? -ENOMEM : \
					     ((v)->at[(v)->count] = __VA_ARGS__, (v)->count++, 0))

struct strings {
	const char **at;
	size_t count, room;
};

/* The hash table. It indexes items that are kept elsewhere, which the caller compares. */
struct hash_table {
	struct hash_slot *slots; /* to free() */
	size_t count, size;
};

int perfcntr_hash_add(struct hash_table *table, uint32_t hash, size_t item);

/* Gives each item that has @hash, then -1. Start with a @step of 0. */
int perfcntr_hash_next(const struct hash_table *table, uint32_t hash, size_t *step);

/* Folds @value into a hash that starts as 0. */
static inline uint64_t hash_mix(uint64_t hash, uint64_t value)
{
	hash = (hash ^ value) * 0x9e3779b97f4a7c15ULL + 1;
	return hash ^ hash >> 32;
}

uint64_t perfcntr_hash_text(const char *text, size_t length); /* the same in any case */

static inline uint64_t hash_name(const char *name)
{
	return perfcntr_hash_text(name, strlen(name));
}

/* Maps names to numbers from 0. A search gives -1 where there is none. */
struct names {
	struct strings list; /* in the order of their arrival */
	VECTOR(int) values;
	struct hash_table table;
	struct arena copies;
};

/* Borrows @name. */
int perfcntr_names_set(struct names *names, const char *name, int value);

/* Finds @name, or adds a copy whose number is its place in the list. Returns that, or -ENOMEM. */
int perfcntr_names_add(struct names *names, const char *name);

int perfcntr_names_find(const struct names *names, const char *name);
int perfcntr_names_find_any_case(const struct names *names, const char *name); /* if only one */
void perfcntr_names_free(struct names *names); /* leaves it empty */

#endif
