// SPDX-License-Identifier: MIT
/* Most of the time of a CSV or JSON export is spent here. */
#include <endian.h>
#include <math.h>

#include "shortest.h"
#include "buffer.h"

#define E8 100000000U
#define EIGHT_ZEROS 0x3030303030303030ULL
#define MAX_LEADING_ZEROS 5

/* The eight decimal digits of @value, one to a byte, the first in the lowest. */
static inline uint64_t spread_digits(uint32_t value)
{
	uint64_t fours = value / 10000 | (uint64_t)(value % 10000) << 32;
	uint64_t hundreds = (fours * 10486 >> 20) & 0x0000007f0000007f;
	uint64_t pairs = hundreds | (fours - 100 * hundreds) << 16;
	uint64_t tens = (pairs * 103 >> 10) & 0x000f000f000f000f;

	return tens | (pairs - 10 * tens) << 8;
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

static inline char *format_integer(char *text, uint64_t value)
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

static char *format_fraction(char *text, double value)
{
	struct decimal decimal = shortest_decimal(value);
	char *end = format_integer(text + 1, decimal.digits);
	int count = end - text - 1;
	int point = count + decimal.exponent;

	if (point > 0 && point < count) {
		for (int i = 0; i < point; i++)
			text[i] = text[i + 1];
		text[point] = '.';
		return end;
	}
	if (point <= 0 && point >= -MAX_LEADING_ZEROS) {
		store_digits(text, 0, 0);
		text[1] = '.';
		return format_integer(text + 2 - point, decimal.digits);
	}
	text[0] = text[1];
	text[1] = '.';
	end -= count == 1;
	*end++ = 'e';
	*end++ = point > 0 ? '+' : '-';
	return format_head(end, abs(point - 1));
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
	static const double powers[] = { 1, 1e1, 1e2, 1e3, 1e4, 1e5, 1e6 };
	double scaled = fabs(value) * powers[decimals], rounded = floor(scaled + 0.5);
	char *end;

	if (!(scaled >= powers[decimals] && scaled < 0x1p50) || rounded - scaled == 0.5) {
		snprintf(text, NUMBER_MAX, "%.*f", decimals, value);
		return text;
	}
	*text = '-';
	end = format_integer(text + (value < 0), (uint64_t)rounded);
	*end = '\0';
	memmove(end - decimals + 1, end - decimals, decimals + 1);
	end[-decimals] = '.';
	return text;
}

char *perfcntr_number_text(char text[PERFCNTR_NUMBER_MAX], double value)
{
	char digits[NUMBER_MAX], *next = text;
	double size = fabs(value);
	size_t count;

	if (!(size < 0x1p63) || (size < 999.995 && size != floor(size))) {
		if (size >= 1 && size < 1000)
			return format_fixed(text, value, 2);
		snprintf(text, NUMBER_MAX, "%#.3g", value);
		return text;
	}
	if (value < 0)
		*next++ = '-';
	count = format_integer(digits, (uint64_t)round(size)) - digits;
	for (size_t i = 0; i < count; i++) {
		if (i && (count - i) % 3 == 0)
			*next++ = ',';
		*next++ = digits[i];
	}
	*next = '\0';
	return text;
}
