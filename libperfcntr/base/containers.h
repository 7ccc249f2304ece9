/* SPDX-License-Identifier: MIT */
/* Containers. Each starts zeroed. Running out of memory sets the library's error message. */
#ifndef PERFCNTR_STORE_H
#define PERFCNTR_STORE_H

#include <stdlib.h>

#include "internal.h"

/* Memory that is freed all at once. */
struct arena {
	struct arena_page *page;
	size_t used, size;
};

void *perfcntr_arena_alloc(struct arena *arena, size_t count, size_t size); /* zeroed */
char *perfcntr_arena_text(struct arena *arena, const char *text, size_t length);
char *perfcntr_arena_printf(struct arena *arena, const char *format, ...)
	__attribute__((format(printf, 2, 3)));
void perfcntr_arena_free(struct arena *arena);

#define arena_array(arena, pointer, count) \
	((pointer) = perfcntr_arena_alloc(arena, count, sizeof(__typeof__(*(pointer)))))

#define VECTOR(type)                \
	struct {                    \
		type *at;           \
		size_t count, room; \
	}

bool perfcntr_vector_grow(void *at, size_t *room, size_t size);

/* Is 0 or -ENOMEM. */
#define vector_push(v, ...)                                                             \
	((v)->count < (v)->room || perfcntr_vector_grow(&(v)->at, &(v)->room,           \
							sizeof(__typeof__(*(v)->at))) ? \
		 ((v)->at[(v)->count] = __VA_ARGS__, (v)->count++, 0) :                 \
		 -ENOMEM)

/* Maps borrowed names to numbers from 0. A search gives -1 where there is none. */
struct names {
	struct name_slot *slots;
	size_t count, size;
};

int perfcntr_names_set(struct names *names, const char *name, int value);
int perfcntr_names_find(const struct names *names, const char *name);
int perfcntr_names_find_any_case(const struct names *names, const char *name); /* if only one */
void perfcntr_names_free(struct names *names);

#endif
