// SPDX-License-Identifier: MIT
/* What a name says about adding a column up. A doubt costs a total, and never gives a wrong one. */
#include <ctype.h>
#include <string.h>

#include "reader.h"
#include "table.h"

#define NOT_COUNTS                                                                              \
	"rate|ratio|per|percent|percentage|pct|share|fraction|util|utilization|utilisation|ipc" \
	"|cpi|occupancy|usage|bw|bandwidth|fps|avg|average|mean|gmean|median|stdev|min|max|hz"  \
	"|khz|mhz|ghz|freq|frequency|temp|temperature|voltage|power|id|timestamp"

/* Words end at anything but a letter, and before a capital that follows a small letter. */
static bool has_word_of(const char *name, const char *words)
{
	char word[16];
	size_t length = 0;

	for (const unsigned char *c = (const unsigned char *)name; *c; c++) {
		if (!isalpha(*c))
			continue;
		if (length < sizeof(word) - 1)
			word[length++] = (char)*c;
		if (isalpha(c[1]) && !(islower(c[0]) && isupper(c[1])))
			continue;
		word[length] = '\0';
		length = 0;
		if (is_one_of(word, words))
			return true;
	}
	return false;
}

enum column_kind kind_among_counts(const char *name, bool has_fractions)
{
	return has_fractions || strpbrk(name, "%/") || has_word_of(name, NOT_COUNTS) ?
		       COLUMN_UNKNOWN :
		       COLUMN_WHOLE;
}

enum column_kind kind_among_results(const char *name, bool has_fractions)
{
	const char *small = strpbrk(name, "abcdefghijklmnopqrstuvwxyz");

	if (!strchr(name, '_') || (small && (small == name || strcmp(small - 1, "_sum") != 0)))
		return COLUMN_UNKNOWN;
	return kind_among_counts(name, has_fractions);
}
