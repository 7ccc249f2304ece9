// SPDX-License-Identifier: MIT
#include <stdarg.h>

#include "containers.h"
#include "text.h"
#include "word.h"

/* Pages double, so that a small arena stays small. */
#define FIRST_PAGE 512
#define LARGEST_PAGE 32768

struct arena_page {
	struct arena_page *previous;
	_Alignas(8) char bytes[];
};

struct hash_slot {
	uint32_t hash;
	uint32_t item_plus_one; /* 0 in a free slot */
};

static void *no_memory(void)
{
	(void)perfcntr_no_memory();
	return NULL;
}

void *perfcntr_alloc(size_t count, size_t size)
{
	void *memory = calloc(max(count, 1), size);

	return memory ? memory : no_memory();
}

void *perfcntr_arena_alloc(struct arena *arena, size_t count, size_t size)
{
	if (__builtin_mul_overflow(count, size, &size) || size > SIZE_MAX / 2)
		return no_memory();
	size = (size + 7) & ~(size_t)7;
	if (!arena->page || size > arena->size - arena->used) {
		size_t usual = min(max(2 * arena->size, FIRST_PAGE), LARGEST_PAGE);
		struct arena_page *page = calloc(1, sizeof(*page) + max(size, usual));

		if (!page)
			return no_memory();
		page->previous = arena->page;
		*arena = (struct arena){ .page = page, .size = max(size, usual) };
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
	*arena = (struct arena){ 0 };
}

bool perfcntr_vector_grow(void *at, size_t *room, size_t wanted, size_t size)
{
	void *items;

	wanted = max(max(*room * 2, 16), wanted);
	memcpy(&items, at, sizeof(items));
	items = wanted < SIZE_MAX / 2 / size ? realloc(items, wanted * size) : NULL;
	if (!items)
		return no_memory();
	memcpy(at, &items, sizeof(items));
	*room = wanted;
	return true;
}

static void place(struct hash_table *table, struct hash_slot slot)
{
	size_t i = slot.hash;

	while (table->slots[i & (table->size - 1)].item_plus_one)
		i++;
	table->slots[i & (table->size - 1)] = slot;
	table->count++;
}

static int grow_table(struct hash_table *table)
{
	struct hash_table larger = { .size = max(table->size * 4, 64) };

	larger.slots = perfcntr_alloc(larger.size, sizeof(*larger.slots));
	if (!larger.slots)
		return -ENOMEM;
	for (size_t i = 0; i < table->size; i++)
		if (table->slots[i].item_plus_one)
			place(&larger, table->slots[i]);
	free(table->slots);
	*table = larger;
	return 0;
}

int perfcntr_hash_add(struct hash_table *table, uint32_t hash, size_t item)
{
	if (table->count * 2 >= table->size && grow_table(table))
		return -ENOMEM;
	place(table, (struct hash_slot){ hash, item + 1 });
	return 0;
}

int perfcntr_hash_next(const struct hash_table *table, uint32_t hash, size_t *step)
{
	while (table->size) {
		const struct hash_slot *slot =
			&table->slots[(hash + (*step)++) & (table->size - 1)];

		if (!slot->item_plus_one || slot->hash == hash)
			return (int)slot->item_plus_one - 1;
	}
	return -1;
}

/* Each sum sets a byte's top bit if its low seven bits are at least 'a', or are past 'z'. */
static uint64_t in_upper_case(uint64_t word)
{
	uint64_t low = word & 0x7f * EACH_BYTE;
	uint64_t from_a = low + (0x80 - 'a') * EACH_BYTE, past_z = low + (0x7f - 'z') * EACH_BYTE;

	return word ^ (from_a & ~past_z & ~word & 0x80 * EACH_BYTE) >> 2;
}

/* Names that differ only in case share a hash, so one table serves both searches. */
uint64_t perfcntr_hash_text(const char *text, size_t length)
{
	uint64_t hash = hash_mix(0, length), word;

	for (; length >= sizeof(word); text += sizeof(word), length -= sizeof(word))
		hash = hash_mix(hash, in_upper_case(word_at(text)));
	for (word = 0; length--;)
		word = word << 8 | (unsigned char)text[length];
	return hash_mix(hash, in_upper_case(word));
}

static bool same_in_any_case(const char *a, const char *b)
{
	for (; to_upper(*a) == to_upper(*b); a++, b++)
		if (!*a)
			return true;
	return false;
}

static int place_of(const struct names *names, const char *name, uint32_t hash)
{
	size_t step = 0;
	int at;

	while ((at = perfcntr_hash_next(&names->table, hash, &step)) >= 0)
		if (!strcmp(names->list.at[at], name))
			break;
	return at;
}

int perfcntr_names_set(struct names *names, const char *name, int value)
{
	uint32_t hash = hash_name(name);
	int at = place_of(names, name, hash);
	size_t count = names->list.count;

	if (at < 0) {
		if (vector_reserve(&names->list, count + 1) ||
		    vector_reserve(&names->values, count + 1) ||
		    perfcntr_hash_add(&names->table, hash, count))
			return -ENOMEM;
		at = (int)names->list.count++;
	}
	names->list.at[at] = name;
	names->values.at[at] = value;
	return 0;
}

int perfcntr_names_add(struct names *names, const char *name)
{
	int number = perfcntr_names_find(names, name);

	if (number >= 0)
		return number;
	number = (int)names->list.count;
	name = arena_string(&names->copies, name);
	return !name || perfcntr_names_set(names, name, number) ? -ENOMEM : number;
}

int perfcntr_names_find(const struct names *names, const char *name)
{
	int at = place_of(names, name, hash_name(name));

	return at < 0 ? -1 : names->values.at[at];
}

int perfcntr_names_find_any_case(const struct names *names, const char *name)
{
	uint32_t hash = hash_name(name);
	int found = -1, matches = 0, at;
	size_t step = 0;

	while ((at = perfcntr_hash_next(&names->table, hash, &step)) >= 0) {
		if (!strcmp(names->list.at[at], name))
			return names->values.at[at];
		if (same_in_any_case(names->list.at[at], name)) {
			found = names->values.at[at];
			matches++;
		}
	}
	return matches == 1 ? found : -1;
}

void perfcntr_names_free(struct names *names)
{
	free(names->list.at);
	free(names->values.at);
	free(names->table.slots);
	perfcntr_arena_free(&names->copies);
	*names = (struct names){ 0 };
}
