/* SPDX-License-Identifier: GPL-2.0 OR MIT */
/* All that the shared code takes from the kernel, and the same for userspace. */
#ifndef PERFCNTR_ENV_H
#define PERFCNTR_ENV_H

#ifdef __KERNEL__

#include <asm/barrier.h>
#include <linux/bits.h>
#include <linux/errno.h>
#include <linux/kernel.h>
#include <linux/math64.h>
#include <linux/nospec.h>
#include <linux/string.h>
#include <linux/time64.h>
#include <linux/types.h>

#else

#include <errno.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef uint8_t u8;
typedef uint16_t u16;
typedef uint32_t u32;
typedef unsigned long long u64;
typedef long long s64;

#define U64_MAX (~0ULL)
#define NSEC_PER_USEC 1000L
#define NSEC_PER_MSEC 1000000L
#define NSEC_PER_SEC 1000000000L

#define BIT(n) (1UL << (n))
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define container_of(ptr, type, member) ((type *)(void *)((char *)(ptr)-offsetof(type, member)))
#define min(a, b) ((a) < (b) ? (a) : (b))
#define max(a, b) ((a) > (b) ? (a) : (b))
#define array_index_nospec(index, size) (index)
#define READ_ONCE(var) __atomic_load_n(&(var), __ATOMIC_RELAXED)
#define WRITE_ONCE(var, value) __atomic_store_n(&(var), value, __ATOMIC_RELAXED)
#define smp_load_acquire(ptr) __atomic_load_n(ptr, __ATOMIC_ACQUIRE)
#define smp_store_release(ptr, value) __atomic_store_n(ptr, value, __ATOMIC_RELEASE)

static inline int kstrtou64(const char *text, unsigned int base, u64 *result)
{
	char *end;

	errno = 0;
	*result = strtoull(text, &end, base);
	return *text < '0' || *text > '9' || *end || errno ? -EINVAL : 0;
}

static inline u64 div64_u64(u64 dividend, u64 divisor)
{
	return dividend / divisor;
}

/* The low 64 bits of (a * b) >> shift, for a shift of 1 to 63. */
static inline u64 mul_u64_u64_shr(u64 a, u64 b, unsigned int shift)
{
#ifdef __SIZEOF_INT128__
	return (u64)(((unsigned __int128)a * b) >> shift);
#else
	u64 a_lo = (u32)a, a_hi = a >> 32, b_lo = (u32)b, b_hi = b >> 32;
	u64 first = a_hi * b_lo + (a_lo * b_lo >> 32);
	u64 second = a_lo * b_hi + (u32)first;
	u64 high = a_hi * b_hi + (first >> 32) + (second >> 32);

	return a * b >> shift | high << (64 - shift);
#endif
}

#endif /* __KERNEL__ */
#endif
