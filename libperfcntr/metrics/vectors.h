/* SPDX-License-Identifier: MIT */
/* What GCC's vector types lack. The includer defines the types `vector` and `mask`. */
#ifndef METRICS_VECTORS_H
#define METRICS_VECTORS_H

#define UNROLLED _Pragma("GCC unroll 8")

/* @a where all bits of @condition are set, and @b where none is. */
#define BLEND(condition, a, b) (((condition) & (a)) | (~(condition) & (b)))

/* As perfcntr_calculate(), min() and max() give NaN unless both operands are finite. */
#define CHOOSE(condition, a, b)                                                       \
	((vector)BLEND((mask)(condition), (mask)(a), (mask)(b)) - ZERO_IF_FINITE(a) - \
	 ZERO_IF_FINITE(b))

/*
 * DISTANCE() is fabs(v - number). ADD_BOTH() is finite only if all three operands are; its value
 * does not matter. NEON has one instruction for each.
 */
#ifdef __aarch64__
#include <arm_neon.h>
#define DISTANCE(v, number) vabdq_f64(v, vdupq_n_f64(number))
#define ADD_BOTH(sum, a, b) vfmaq_f64(sum, a, b)
#else
#define DISTANCE(v, number) ((vector)((mask)((v) - (number)) & INT64_MAX))
#define ADD_BOTH(sum, a, b) ((sum) + ((a) + (b)))
#endif

#endif
