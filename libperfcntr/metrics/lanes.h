/* SPDX-License-Identifier: MIT */
/*
 * The loops over rows. lanes.c includes this once for each instruction set, with LANES doubles in a
 * vector, TARGET as the functions' attribute and NAMED() to tell their names apart.
 */
#define vector NAMED(vector)
#define mask NAMED(mask)

typedef double vector __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
typedef int64_t mask __attribute__((vector_size(8 * LANES), aligned(1), may_alias));

#define AT(values) (*(vector *)(values))
#define INLINE TARGET static inline __attribute__((always_inline))

INLINE uint64_t NAMED(or_lanes)(mask bits)
{
	uint64_t all = 0;

	UNROLLED
	for (int i = 0; i < LANES; i++)
		all |= bits[i];
	return all;
}

INLINE bool NAMED(is_finite)(vector values)
{
	return !NAMED(or_lanes)((mask)(ZERO_IF_FINITE(values) != 0));
}

TARGET static bool NAMED(surely_finite)(const double *values, size_t count)
{
	const double *end = values + count / ROW_UNIT * ROW_UNIT;
	vector sum = { 0 };

	for (; values < end; values += ROW_UNIT) {
		vector part = AT(values);

		UNROLLED
		for (int i = LANES; i < ROW_UNIT; i += LANES)
			part += AT(values + i);
		sum += part;
	}
	for (size_t i = 0; i < count % ROW_UNIT; i++)
		if (!isfinite(values[i]))
			return false;
	return NAMED(is_finite)(sum);
}

TARGET static uint64_t NAMED(find_invalid)(const double *values, const double *radii, size_t count)
{
	uint64_t invalid = 0;
	mask bits = { 0 };
	size_t i = 0;

	for (; i + OCTET <= count; i += OCTET) {
		mask found = { 0 };

		UNROLLED
		for (int j = 0; j < OCTET; j += LANES)
			found |= *(const mask *)&own_bit[j] &
				 ~(DISTANCE(AT(values + i + j), PERCENT_CENTRE) <=
				   AT(radii + i + j));
		bits |= found << i;
	}
	for (; i < count; i++)
		invalid |= (uint64_t) !(fabs(values[i] - PERCENT_CENTRE) <= radii[i]) << i;
	return invalid | NAMED(or_lanes)(bits);
}

INLINE mask NAMED(is_out_of_range)(const double *values)
{
	return (mask)(DISTANCE(AT(values), PERCENT_CENTRE) > PERCENT_RADIUS);
}

INLINE mask NAMED(test)(const double *values, enum value_test test)
{
	return test == TEST_NOT_FINITE ? (mask)(ZERO_IF_FINITE(AT(values)) != 0) :
					 NAMED(is_out_of_range)(values);
}

/* A byte for each of eight values, with all bits set if it passes the test. */
INLINE octet NAMED(test_octet)(const double *values, enum value_test test)
{
#if LANES == OCTET
	return __builtin_convertvector(NAMED(test)(values, test), octet);
#else
	mask bytes = { 0 };

	UNROLLED
	for (int i = 0; i < OCTET; i += LANES)
		bytes |= *(const mask *)own_byte[i] & NAMED(test)(values + i, test);
	return (octet)NAMED(or_lanes)(bytes);
#endif
}

INLINE void NAMED(set_nan)(double *values, mask where)
{
	AT(values) = (vector)BLEND(where, (mask)(NAN - (vector){ 0 }), (mask)AT(values));
}

TARGET static void NAMED(merge_status)(uint8_t *status, const double *input,
				       const uint8_t *input_status, size_t count)
{
	if (all_ok(input_status, count) && NAMED(surely_finite)(input, count))
		return;
	for (size_t i = 0; i < count; i += OCTET) {
		octet old = *(octet *)&status[i], own = *(const octet *)&input_status[i];
		octet missing = (octet)(own >= NUM_STATUSES) |
				((octet)(own <= PERFCNTR_PARTIAL) &
				 NAMED(test_octet)(input + i, TEST_NOT_FINITE));

		own = BLEND(missing, PERFCNTR_MISSING_INPUT, own);
		*(octet *)&status[i] = BLEND((octet)(own > old), own, old);
	}
}

TARGET static void NAMED(conclude)(double *values, uint8_t *status, size_t count)
{
	for (size_t i = 0; i < count; i += OCTET) {
		octet old = *(octet *)&status[i], no_value = (octet)(old > PERFCNTR_PARTIAL);
		octet failed = NAMED(test_octet)(values + i, TEST_NOT_FINITE);
		int64_t bytes = (int64_t)(no_value | failed);

		*(octet *)&status[i] = BLEND(failed & ~no_value, PERFCNTR_DIVIDE_BY_ZERO, old);
		UNROLLED
		for (int j = 0; j < OCTET; j += LANES)
			NAMED(set_nan)(values + i + j, (*(const mask *)own_byte[j] & bytes) != 0);
	}
}

TARGET static void NAMED(check_percentages)(double *values, uint8_t *status, size_t count)
{
	const double *end = values + count;
	mask any = { 0 };

	for (const double *at = values; at < end; at += ROW_UNIT) {
		UNROLLED
		for (int i = 0; i < ROW_UNIT; i += LANES)
			any |= NAMED(is_out_of_range)(at + i);
	}
	if (!NAMED(or_lanes)(any))
		return;
	for (; values < end; values += OCTET, status += OCTET) {
		octet outside = NAMED(test_octet)(values, TEST_OUT_OF_RANGE);

		UNROLLED
		for (int i = 0; i < OCTET; i += LANES)
			NAMED(set_nan)(values + i, NAMED(is_out_of_range)(values + i));
		*(octet *)status = BLEND(outside, PERFCNTR_OUT_OF_RANGE, *(octet *)status);
	}
}

/* It is cheaper to notice an infinite divisor in @sum than to allow for one. */
INLINE vector NAMED(divide)(vector a, vector b, vector *sum, bool carefully)
{
	if (carefully)
		return CAREFUL_DIVIDE(a, b);
	*sum = ADD_BOTH(*sum, a / b, b);
	return a / b;
}

#define K k
#define A AT(a + i)
#define B AT(b + i)
#define C AT(c + i)
#define D AT(d + i)
#define DIVIDE(a, b) NAMED(divide)(a, b, sum, carefully)

/* Unless it works @carefully, the results hold only if it returns true. */
INLINE bool NAMED(run_loop)(const struct fused_step *step, double *const *rows, double *to,
			    size_t count, bool carefully)
{
	const double *a = rows[step->operands[0]], *b = rows[step->operands[1]];
	const double *c = rows[step->operands[2]], *d = rows[step->operands[3]];
	const double *end = to + count, k = step->k;
	vector sums[2] = { 0 }, values[ROW_UNIT / LANES];

	switch (step->kind) {
#define X(name, pattern, result)                                                    \
	case STEP_##name:                                                           \
		do {                                                                \
			UNROLLED                                                    \
			for (int i = 0; i < ROW_UNIT; i += LANES) {                 \
				vector *sum = &sums[i / LANES % 2];                 \
                                                                                    \
				values[i / LANES] = result;                         \
				if (*(pattern) != '/')                              \
					*sum += values[i / LANES];                  \
			}                                                           \
			UNROLLED                                                    \
			for (int i = 0; i < ROW_UNIT; i += LANES)                   \
				AT(to + i) = values[i / LANES];                     \
			a += ROW_UNIT, b += ROW_UNIT, c += ROW_UNIT, d += ROW_UNIT; \
		} while ((to += ROW_UNIT) < end);                                   \
		return !carefully && NAMED(is_finite)(sums[0] + sums[1]);
		ARITHMETIC_STEPS(X)
#undef X
	default:
		__builtin_unreachable();
	}
}

TARGET static bool NAMED(run_step)(const struct fused_step *step, double *const *rows, double *to,
				   size_t count)
{
	if (step->kind != STEP_CALL)
		return NAMED(run_loop)(step, rows, to, count, false) ||
		       NAMED(run_loop)(step, rows, to, count, true);
	return call_for_each(step->op, rows[step->operands[0]], rows[step->operands[1]], to, count);
}

static const struct lanes NAMED(lanes) = {
	.run_step = NAMED(run_step),
	.merge_status = NAMED(merge_status),
	.conclude = NAMED(conclude),
	.check_percentages = NAMED(check_percentages),
	.surely_finite = NAMED(surely_finite),
	.find_invalid = NAMED(find_invalid),
};

#undef K
#undef A
#undef B
#undef C
#undef D
#undef DIVIDE
#undef mask
#undef vector
#undef NAMED
#undef TARGET
#undef LANES
