// SPDX-License-Identifier: MIT
#include <stdarg.h>

#include "containers.h"
#include "text.h"

#define ARENA_PAGE 32768

struct arena_page {
	struct arena_page *previous;
	_Alignas(8) char bytes[];
};

struct name_slot {
	const char *name;
	uint32_t hash;
	int value;
};

static void *no_memory(void)
{
	(void)perfcntr_no_memory();
	return NULL;
}

void *perfcntr_arena_alloc(struct arena *arena, size_t count, size_t size)
{
	if (__builtin_mul_overflow(count, size, &size) || size > SIZE_MAX / 2)
		return no_memory();
	size = (size + 7) & ~(size_t)7;
	if (!arena->page || size > arena->size - arena->used) {
		struct arena_page *page = calloc(1, sizeof(*page) + max(size, ARENA_PAGE));

		if (!page)
			return no_memory();
		page->previous = arena->page;
		*arena = (struct arena){ .page = page, .size = max(size, ARENA_PAGE) };
	}
	arena->used += size;
	return arena->page->bytes + arena->used - size;
}

char *perfcntr_arena_text(struct arena *arena, const char *text, size_t length)
{
	char *copy = perfcntr_arena_alloc(arena, length + 1, 1);

	return copy ? memcpy(copy, text, length) : NULL;
}

char *perfcntr_arena_printf(struct arena *arena, const char *format, ...)
{
	va_list args;
	size_t size;
	char *text;

	va_start(args, format);
	size = (size_t)vsnprintf(NULL, 0, format, args) + 1;
	va_end(args);
	if (!arena_array(arena, text, size))
		return NULL;
	va_start(args, format);
	vsnprintf(text, size, format, args);
	va_end(args);
	return text;
}

void perfcntr_arena_free(struct arena *arena)
{
	while (arena->page) {
		struct arena_page *page = arena->page;

		arena->page = page->previous;
		free(page);
	}
}

bool perfcntr_vector_grow(void *at, size_t *room, size_t size)
{
	size_t wanted = max(*room * 2, 16);
	void *items;

	memcpy(&items, at, sizeof(items));
	items = wanted < SIZE_MAX / size ? realloc(items, wanted * size) : NULL;
	if (!items)
		return no_memory();
	memcpy(at, &items, sizeof(items));
	*room = wanted;
	return true;
}

/* FNV-1a. Names that differ only in case share a chain, so one table serves both searches. */
static uint32_t hash_name(const char *name)
{
	uint32_t hash = 2166136261U;

	while (*name)
		hash = (hash ^ (unsigned char)to_upper(*name++)) * 16777619U;
	return hash ^ hash >> 15;
}

static bool same_in_any_case(const char *a, const char *b)
{
	for (; to_upper(*a) == to_upper(*b); a++, b++)
		if (!*a)
			return true;
	return false;
}

/* The slot that holds @name, or the free one that would. */
static struct name_slot *probe(const struct names *names, const char *name, uint32_t hash)
{
	for (size_t i = hash;; i++) {
		struct name_slot *slot = &names->slots[i & (names->size - 1)];

		if (!slot->name || (slot->hash == hash && !strcmp(slot->name, name)))
			return slot;
	}
}

static int grow_names(struct names *names)
{
	struct names larger = { .count = names->count, .size = max(names->size * 4, 64) };

	larger.slots = calloc(larger.size, sizeof(*larger.slots));
	if (!larger.slots)
		return perfcntr_no_memory();
	for (size_t i = 0; i < names->size; i++) {
		const struct name_slot *slot = &names->slots[i];

		if (slot->name)
			*probe(&larger, slot->name, slot->hash) = *slot;
	}
	free(names->slots);
	*names = larger;
	return 0;
}

int perfcntr_names_set(struct names *names, const char *name, int value)
{
	uint32_t hash = hash_name(name);
	struct name_slot *slot;

	if (names->count * 2 >= names->size && grow_names(names))
		return -ENOMEM;
	slot = probe(names, name, hash);
	names->count += !slot->name;
	*slot = (struct name_slot){ name, hash, value };
	return 0;
}

int perfcntr_names_find(const struct names *names, const char *name)
{
	const struct name_slot *slot = names->size ? probe(names, name, hash_name(name)) : NULL;

	return slot && slot->name ? slot->value : -1;
}

int perfcntr_names_find_any_case(const struct names *names, const char *name)
{
	uint32_t hash = hash_name(name);
	int found = -1, matches = 0;

	for (size_t i = hash; names->size; i++) {
		const struct name_slot *slot = &names->slots[i & (names->size - 1)];

		if (!slot->name)
			break;
		if (slot->hash != hash || !same_in_any_case(slot->name, name))
			continue;
		if (!strcmp(slot->name, name))
			return slot->value;
		found = slot->value;
		matches++;
	}
	return matches == 1 ? found : -1;
}

void perfcntr_names_free(struct names *names)
{
	free(names->slots);
}
