// SPDX-License-Identifier: MIT
/* The words after the subject, which narrow a list. */
#include <fnmatch.h>
#include <stdlib.h>
#include <string.h>

#include "list.h"

static bool has_word(const char *word, const char *const *texts, size_t count)
{
	for (size_t i = 0; i < count; i++)
		if (strcasestr(texts[i], word))
			return true;
	return !fnmatch(word, texts[0], FNM_CASEFOLD);
}

/* An argument may hold several words, as the report's filter may. */
static bool has_words(const char *words, const char *const *texts, size_t count)
{
	char *copy = xstrdup(words), *rest = copy, *word;
	bool found = true;

	while (found && (word = strsep(&rest, " ")))
		found = has_word(word, texts, count);
	free(copy);
	return found;
}

bool search_finds(const struct list_context *context, const char *const *texts, size_t count)
{
	const struct strings *operands = &context->options->operands;

	for (size_t i = 1; i < operands->count; i++)
		if (!has_words(operands->items[i], texts, count))
			return false;
	return true;
}

int search_fail(const struct list_context *context)
{
	const struct strings *operands = &context->options->operands;

	if (operands->count == 1)
		return 0;
	return fail("none of the %s matches '%s'%s", operands->items[0], operands->items[1],
		    operands->count > 2 ? " and the other words" : "");
}

int search_check(const struct list_context *context, size_t count,
		 bool (*is_wanted)(const struct list_context *context, size_t index))
{
	for (size_t i = 0; i < count; i++)
		if (is_wanted(context, i))
			return 0;
	return search_fail(context);
}
