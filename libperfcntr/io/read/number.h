/* SPDX-License-Identifier: MIT */
/* Numbers as people and spreadsheets write them. */
#ifndef READ_NUMBER_H
#define READ_NUMBER_H

#include <stdbool.h>
#include <stddef.h>

enum cell_kind {
	CELL_TEXT,
	CELL_ABSENT, /* empty, "-", "n/a", "nan" and the like */
	CELL_NUMBER,
	CELL_AMBIGUOUS, /* 1,234 or 1.234, while the decimal mark is unknown */
};

enum {
	DECIMAL_POINT = 1 << 0,
	DECIMAL_COMMA = 1 << 1,
};

/* What is known about a file's decimal mark, as DECIMAL_ bits. */
struct decimal {
	unsigned int seen; /* in numbers that can be read in only one way */
	unsigned int stated; /* by the user */
};

/* The mark that numbers are read with, as DECIMAL_ bits. */
static inline unsigned int decimal_known(const struct decimal *decimal)
{
	return decimal->stated ? decimal->stated : decimal->seen;
}

/* @text ends with a NUL, and has no space around it. */
enum cell_kind number_parse(const char *text, size_t length, struct decimal *decimal,
			    double *value);

/* What the last digit of a number stands for: 0.01 for 2.50, and 1e-7 for 1.6e-06. */
double number_step(const char *text);

/* float.cpp: whether all of the text is a number in C's notation. */
bool float_parse(const char *text, size_t length, double *value);

/* Whether all of the text is a whole number of up to 18 digits. */
static inline bool digits_parse(const char *text, size_t length, double *value)
{
	long long sum = 0;

	if (length - 1 >= 18)
		return false;
	for (size_t i = 0; i < length; i++) {
		unsigned int digit = (unsigned char)text[i] - '0';

		if (digit > 9)
			return false;
		sum = sum * 10 + digit;
	}
	*value = (double)sum;
	return true;
}

#endif
