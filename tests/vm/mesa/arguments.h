/* SPDX-License-Identifier: MIT */
#ifndef MESA_ARGUMENTS_H
#define MESA_ARGUMENTS_H

#include <err.h>
#include <stdint.h>
#include <stdlib.h>

static inline uint32_t parse_count(const char *text)
{
	char *end;
	unsigned long count = strtoul(text, &end, 10);

	if (*end || !count || count > INT32_MAX)
		errx(2, "%s is not a count", text);
	return count;
}

#endif
