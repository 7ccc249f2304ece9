// SPDX-License-Identifier: MIT
/* Prints the nanoseconds that one division takes at best, in vectors of BITS bits. */
#include <math.h>
#include <stdio.h>
#include <time.h>

#ifndef BITS
#define BITS 128
#endif

#define VECTORS 64
#define REPEATS 100
#define ROUNDS 1000

typedef double vector __attribute__((vector_size(BITS / 8)));

static volatile vector dividends[VECTORS], divisors[VECTORS], quotients[VECTORS];

static double now_ns(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	return (double)time.tv_sec * 1e9 + (double)time.tv_nsec;
}

int main(void)
{
	double best = INFINITY;

	for (int i = 0; i < VECTORS; i++) {
		dividends[i] += 1000003 + i;
		divisors[i] += 7919 + i;
	}
	for (int round = 0; round < ROUNDS; round++) {
		double start = now_ns();

		for (int i = 0; i < REPEATS * VECTORS; i++)
			quotients[i % VECTORS] = dividends[i % VECTORS] / divisors[i % VECTORS];
		best = fmin(best, now_ns() - start);
	}
	printf("%.4f\n", best / REPEATS / VECTORS / (BITS / 64.0));
	return 0;
}
