// SPDX-License-Identifier: MIT
/* Builds the loops of lanes.h for each instruction set, and chooses among them. */
#include "eval.h"
#include "vectors.h"

/* Statuses are worked on eight at a time. */
#define OCTET 8
typedef uint8_t octet __attribute__((vector_size(OCTET), aligned(1), may_alias));

/* As a mask, row i selects byte i: it moves a value's test to its place in an octet, and back. */
static const uint8_t own_byte[OCTET][OCTET] = {
	{ [0] = 0xff }, { [1] = 0xff }, { [2] = 0xff }, { [3] = 0xff },
	{ [4] = 0xff }, { [5] = 0xff }, { [6] = 0xff }, { [7] = 0xff },
};
static const uint64_t own_bit[OCTET] = { 1, 2, 4, 8, 16, 32, 64, 128 };

enum value_test {
	TEST_NOT_FINITE,
	TEST_OUT_OF_RANGE
};

/* Out of line, so that the other steps need not save their registers. */
static __attribute__((noinline)) bool call_for_each(enum op op, const double *a, const double *b,
						    double *to, size_t count)
{
	double sum = 0;

	for (size_t i = 0; i < count; i++)
		sum += to[i] = perfcntr_calculate(op, a[i], b[i]);
	return isfinite(sum);
}

/* SSE2 and NEON. Elsewhere the compiler splits the vectors. */
#define LANES 2
#define TARGET
#define NAMED(name) name##_baseline
#include "lanes.h"

#ifdef __x86_64__
#define LANES 4
#define TARGET __attribute__((target("avx2")))
#define NAMED(name) name##_avx2
#include "lanes.h"

#define LANES 8
#define TARGET __attribute__((target("avx512f,avx512dq")))
#define NAMED(name) name##_avx512
#include "lanes.h"
#endif

const struct lanes *perfcntr_choose_lanes(void)
{
#ifdef __x86_64__
	const char *limit = getenv("PERFCNTR_VECTOR_BITS");
	long bits = limit ? strtol(limit, NULL, 10) : 512;

	if (bits >= 512 && __builtin_cpu_supports("avx512dq"))
		return &lanes_avx512;
	if (bits >= 256 && __builtin_cpu_supports("avx2"))
		return &lanes_avx2;
#endif
	return &lanes_baseline;
}
