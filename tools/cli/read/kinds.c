// SPDX-License-Identifier: MIT
/* What a name says about adding a column up. A doubtful name costs the column its total. */
#include <ctype.h>
#include <string.h>

#include "reader.h"

#define NOT_COUNTS                                                                                 \
	"|rate|ratio|per|percent|percentage|pct|share|fraction|util|utilization|utilisation|usage" \
	"|bw|fps|avg|average|mean|gmean|median|stdev|min|max|hz|khz|mhz|ghz|freq|frequency|temp"   \
	"|temperature|voltage|power|id|timestamp|"

/* Some hardware counters have these words too. */
#define NOT_USERS_COUNTS "|ipc|cpi|occupancy|bandwidth|"

/* BLOCK_EVENT, or ROCm's BLOCK_EVENT_sum. */
static bool is_named_like_hardware(const char *name)
{
	const char *small = strpbrk(name, "abcdefghijklmnopqrstuvwxyz");

	return strchr(name, '_') && (!small || (small > name && !strcmp(small - 1, "_sum")));
}

/* Words end at anything but a letter, and before a capital that follows a small letter. */
static bool has_word_of(const char *name, const char *words)
{
	char word[20] = "|";
	size_t length = 1;

	for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
		if (!isalpha(*c))
			continue;
		if (length < sizeof(word) - sizeof("|"))
			word[length++] = (char)tolower(*c);
		if (isalpha(c[1]) && !(islower(c[0]) && isupper(c[1])))
			continue;
		memcpy(word + length, "|", sizeof("|"));
		length = 1;
		if (strstr(words, word))
			return true;
	}
	return false;
}

enum column_kind kind_among_counts(const char *name, bool has_fractions)
{
	if (strpbrk(name, "%/") || has_word_of(name, NOT_COUNTS) ||
	    (!is_named_like_hardware(name) && has_word_of(name, NOT_USERS_COUNTS)))
		return COLUMN_UNKNOWN;
	return has_fractions ? COLUMN_FRACTIONAL : COLUMN_WHOLE;
}

enum column_kind kind_among_results(const char *name, bool has_fractions)
{
	return is_named_like_hardware(name) && !has_fractions ? kind_among_counts(name, false) :
								COLUMN_UNKNOWN;
}
