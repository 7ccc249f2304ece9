// SPDX-License-Identifier: MIT
/* Most of the time of a CSV or JSON export is spent here. */
#include <endian.h>
#include <math.h>

#include "shortest.h"
#include "buffer.h"

#define E8 100000000U
#define E16 10000000000000000ULL
#define EIGHT_ZEROS 0x3030303030303030ULL
#define SMALLEST_PLAIN 1e-6 /* below it, a number has an exponent */

typedef signed char chars __attribute__((vector_size(16)));
typedef uint16_t shorts __attribute__((vector_size(16)));
typedef uint64_t words __attribute__((vector_size(16)));

static const uint32_t powers_of_ten[] = { 1, 10, 100, 1000, 10000, 100000, 1000000 };

static inline uint64_t split_fours(uint32_t value)
{
	return value / 10000 | (uint64_t)(value % 10000) << 32;
}

/* The eight decimal digits of each number, one to a byte, the first in the lowest. */
static inline words spread_both(uint32_t first, uint32_t second)
{
	shorts fours = (shorts)(words){ split_fours(first), split_fours(second) };
	shorts hundreds = fours / 100;
	shorts pairs = (shorts)((words)hundreds | (words)(fours - 100 * hundreds) << 16);
	shorts tens = pairs / 10;

	return (words)(tens | (pairs - 10 * tens) << 8);
}

static inline uint64_t spread_digits(uint32_t value)
{
	return spread_both(value, 0)[0];
}

static inline char *store_digits(char *text, uint64_t digits, unsigned int skip)
{
	uint64_t bytes = htole64((digits | EIGHT_ZEROS) >> 8 * skip);

	memcpy(text, &bytes, sizeof(bytes));
	return text + 8 - skip;
}

static inline char *format_head(char *text, uint32_t value)
{
	uint64_t digits = spread_digits(value);

	return store_digits(text, digits, __builtin_ctzll(digits | 1ULL << 56) / 8);
}

char *format_integer(char *text, uint64_t value)
{
	uint64_t high = value / E8;

	if (!high)
		return format_head(text, value);
	if (high < E8)
		text = format_head(text, high);
	else
		text = store_digits(format_head(text, high / E8), spread_digits(high % E8), 0);
	return store_digits(text, spread_digits(value % E8), 0);
}

/* The same number with 17 digits. Most have 15 to 17 already, and which is not predictable. */
static inline struct decimal widen(struct decimal decimal)
{
	unsigned int missing;

	while (decimal.digits < E16 / 100) {
		decimal.digits *= 10;
		decimal.exponent--;
	}
	missing = (decimal.digits < E16) + (decimal.digits < E16 / 10);
	return (struct decimal){ decimal.digits * powers_of_ten[missing],
				 decimal.exponent - (int)missing };
}

/* Of eight spread digits. None is above 9, so the top bit is free to stop the count. */
static inline int trailing_zeros(uint64_t digits)
{
	return (__builtin_clzll(digits << 1 | 1) + 1) >> 3;
}

static inline chars to_characters(words digits)
{
	return (chars)(words){ htole64(digits[0]), htole64(digits[1]) } | '0';
}

/* Stores sixteen digits, with a point after @count of them. */
static inline void store_with_point(char *text, words digits, int count)
{
	static const chars places = { 0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15 };
	chars before = to_characters(digits);
	chars after = to_characters(digits << 8 | (words){ 0, digits[0] } >> 56);
	chars is_before = places < (signed char)count;
	chars merged = (before & is_before) | (after & ~is_before);

	memcpy(text + 1, &before, sizeof(before));
	memcpy(text, &merged, sizeof(merged));
	text[count] = '.';
}

/* The same steps make 12.5, 0.0125 and 1.25e-9, since a branch on the form would often miss. */
static char *format_fraction(char *text, double value)
{
	struct decimal decimal = widen(shortest_decimal(value));
	uint32_t high = decimal.digits / E8;
	words rest = spread_both(high % E8, decimal.digits % E8);
	int count = rest[1] ? 17 - trailing_zeros(rest[1]) : 9 - trailing_zeros(rest[0]);
	int exponent = decimal.exponent + 16;
	bool plain = value >= SMALLEST_PLAIN && value < 0x1p63;
	int shift = plain ? exponent : 0, below_one = shift < 0;

	store_digits(text, 0, 0);
	text[1] = '.';
	text += below_one * (1 - shift);
	*text = (char)('0' + high / E8);
	/* A number below 1 has its point already, so this one goes past the end. */
	store_with_point(text + 1, rest, (int)min((unsigned int)shift, 16));
	text += count + !below_one;
	if (plain)
		return text;
	text -= count == 1;
	*text++ = 'e';
	*text++ = exponent < 0 ? '-' : '+';
	return format_head(text, abs(exponent));
}

char *format_number(char *text, double value)
{
	*text = '-';
	text += value < 0;
	value = fabs(value);
	if (value < 0x1p63 && (double)(int64_t)value == value)
		return format_integer(text, (int64_t)value);
	if (isfinite(value))
		return format_fraction(text, value);
	return mempcpy(text, isnan(value) ? "nan" : "inf", 3);
}

void put_integer(struct buffer *out, uint64_t value)
{
	char *next = buffer_reserve(out, NUMBER_MAX);

	if (next)
		buffer_advance(out, format_integer(next, value));
}

void put_number(struct buffer *out, double value, const char *absent)
{
	char *next = isfinite(value) ? buffer_reserve(out, NUMBER_MAX) : NULL;

	if (next)
		buffer_advance(out, format_number(next, value));
	else
		put_text(out, absent);
}

/* printf() is slow, and needed only where scaling may have rounded the value to a half. */
char *format_fixed(char *text, double value, int decimals)
{
	double scaled = fabs(value) * powers_of_ten[decimals];
	int64_t rounded = scaled < 0x1p50 ? (int64_t)scaled : -1;
	double rest = scaled - (double)rounded;

	if (rounded < 0 || rest == 0.5)
		return text +
		       min(snprintf(text, NUMBER_MAX, "%.*f", decimals, value), NUMBER_MAX - 1);
	rounded += rest > 0.5;
	*text = '-';
	text = format_integer(text + (value < 0), rounded / powers_of_ten[decimals]);
	*text++ = '.';
	return store_digits(text, spread_digits(rounded % powers_of_ten[decimals]), 8 - decimals);
}

/* As "%#.3g", for a size below 1. The shortest digits round as the value does, but for a tie. */
static char *format_small(char *text, double value)
{
	const uint64_t step = E16 / 100;
	struct decimal decimal = widen(shortest_decimal(fabs(value)));
	uint32_t digits = (decimal.digits + step / 2) / step;
	int exponent = decimal.exponent + 16;

	if (decimal.digits % step == step / 2 || digits == 1000 || exponent < -99)
		return text + snprintf(text, NUMBER_MAX, "%#.3g", value);
	*text = '-';
	text += value < 0;
	if (exponent >= -4) {
		store_digits(text, 0, 0);
		text[1] = '.';
		return format_head(text + 1 - exponent, digits);
	}
	format_head(text + 1, digits);
	text[0] = text[1];
	text[1] = '.';
	return store_digits(mempcpy(text + 4, "e-", 2), spread_digits(-exponent), 6);
}

static char *format_grouped(char *text, uint64_t value)
{
	char digits[NUMBER_MAX];
	size_t count = format_integer(digits, value) - digits, done = (count - 1) % 3 + 1;

	memcpy(text, digits, 4);
	for (text += done; done < count; done += 3, text += 4) {
		*text = ',';
		memcpy(text + 1, digits + done, 4);
	}
	return text;
}

char *format_readable(char *text, double value)
{
	double size = fabs(value);
	int64_t whole;

	if (!(size < 0x1p63))
		return text + snprintf(text, NUMBER_MAX, "%#.3g", value);
	whole = (int64_t)size;
	if (size < 999.995 && size != (double)whole)
		return whole ? format_fixed(text, value, 2) : format_small(text, value);
	*text = '-';
	return format_grouped(text + (value < 0), whole + (size - (double)whole >= 0.5));
}

char *perfcntr_number_text(char text[PERFCNTR_NUMBER_MAX], double value)
{
	*format_readable(text, value) = '\0';
	return text;
}
