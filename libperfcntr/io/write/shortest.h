/* SPDX-License-Identifier: MIT */
#ifndef WRITE_SHORTEST_H
#define WRITE_SHORTEST_H

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* digits * 10^exponent */
struct decimal {
	uint64_t digits;
	int exponent;
};

/* The fewest digits that read back as @value, finite and above zero; zeros may follow them. */
struct decimal shortest_decimal(double value);

#ifdef __cplusplus
}
#endif

#endif
