// SPDX-License-Identifier: MIT
#include <math.h>
#include <string.h>

#include "base/containers.h"
#include "number.h"

#define DIGITS "0123456789"
#define MAX_NUMBER_BYTES 400

static bool is_letter(char c)
{
	return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z');
}

static bool is_absent(const char *text)
{
	static const char *const words[] = {
		"",	 "-",	  "--",	 "n/a",	   "na",      "nan",	 "-nan",
		"null",	 "none",  "inf", "-inf",   "#n/a",    "#div/0!", "#value!",
		"#num!", "#ref!", "nil", "\u221e", "-\u221e",
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcasecmp(text, words[i]))
			return true;
	return false;
}

/* The length of the thousands separator at @text, or 0. */
static size_t separator_length(const char *text, char mark)
{
	/* No-break spaces in UTF-8 and Latin-1, and the Swiss apostrophe. */
	static const char *const others[] = { " ", "\u00a0", "\u202f", "\xa0", "'", "\u2019" };

	if (*text == (mark == '.' ? ',' : '.'))
		return 1;
	for (size_t i = 0; i < ARRAY_SIZE(others); i++)
		if (!strncmp(text, others[i], strlen(others[i])))
			return strlen(others[i]);
	return 0;
}

/* Reads @text with @mark before its fraction, and perhaps with its thousands in groups. */
static bool parse_with_mark(const char *text, char mark, double *value)
{
	char plain[MAX_NUMBER_BYTES + 1], *out = plain;
	size_t digits, skip;
	bool may_group;

	if (*text == '-')
		*out++ = '-';
	text += *text == '-' || *text == '+';
	digits = strspn(text, DIGITS);
	may_group = digits >= 1 && digits <= 3 && *text != '0';
	for (;;) {
		out = mempcpy(out, text, digits);
		text += digits;
		skip = may_group ? separator_length(text, mark) : 0;
		if (!skip)
			break;
		text += skip;
		digits = strspn(text, DIGITS);
		if (digits != 3)
			return false;
		if (strpbrk(text, "eE"))
			return false;
	}
	if (*text == mark) {
		*out++ = '.';
		text++;
	} else if (*text && *text != 'e' && *text != 'E') {
		return false;
	}
	out = stpcpy(out, text);
	return float_parse(plain, out - plain, value) && isfinite(*value);
}

static bool parse_hex(const char *text, size_t length, double *value)
{
	if (length < 3 || length > 18 || strncasecmp(text, "0x", 2) != 0 ||
	    strspn(text + 2, DIGITS "abcdefABCDEF") != length - 2)
		return false;
	*value = (double)strtoull(text, NULL, 16);
	return true;
}

enum cell_kind number_parse(const char *text, size_t length, struct decimal *decimal, double *value)
{
	unsigned int known = decimal_known(decimal);
	bool point, comma;
	double other;

	if (known == DECIMAL_POINT ? float_parse(text, length, value) && isfinite(*value) :
				     digits_parse(text, length, value))
		return CELL_NUMBER;
	/* A name is no number, and is mostly longer than the words for an absent one. */
	if (length > MAX_NUMBER_BYTES || (length > strlen("none") && is_letter(*text)))
		return CELL_TEXT;
	point = parse_with_mark(text, '.', value);
	comma = parse_with_mark(text, ',', &other);
	if (!point && !comma) {
		if (parse_hex(text, length, value))
			return CELL_NUMBER;
		return is_absent(text) ? CELL_ABSENT : CELL_TEXT;
	}
	if (point != comma)
		decimal->seen |= point ? DECIMAL_POINT : DECIMAL_COMMA;
	else if (*value != other && known != DECIMAL_POINT && known != DECIMAL_COMMA)
		return CELL_AMBIGUOUS;
	if (!point || (comma && known == DECIMAL_COMMA))
		*value = other;
	return CELL_NUMBER;
}

double number_step(const char *text)
{
	const char *exponent = text + strcspn(text, "eE"), *fraction = exponent;
	double power = *exponent ? (double)strtol(exponent + 1, NULL, 10) : 0;

	while (fraction > text && strchr(DIGITS, fraction[-1]))
		fraction--;
	if (fraction > text && strchr(".,", fraction[-1]))
		power -= (double)(exponent - fraction);
	return pow(10, power);
}
