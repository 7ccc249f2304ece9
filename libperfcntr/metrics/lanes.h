/* SPDX-License-Identifier: MIT */
/*
 * The loops that work on vectors. eval.c includes this once for each instruction set, with LANES
 * doubles in a vector, TARGET as the functions' attribute and NAMED() to tell their names apart.
 */
#define vector NAMED(vector)
#define bits NAMED(bits)

typedef double vector __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
typedef uint64_t bits __attribute__((vector_size(8 * LANES)));

TARGET static inline bool NAMED(is_zero)(bits flags)
{
	uint64_t any = 0;

	for (int i = 0; i < LANES; i++)
		any |= flags[i];
	return !any;
}

TARGET static bool NAMED(all_finite)(const double *values, size_t count)
{
	bits flags = { 0 };

	for (; count >= LANES; count -= LANES, values += LANES)
		flags |= (bits)ZERO_IF_FINITE(*(const vector *)values);
	while (count && isfinite(values[count - 1]))
		count--;
	return !count && NAMED(is_zero)(flags);
}

#define K k
#define A (*(const vector *)&a[i])
#define B (*(const vector *)&b[i])
#define C (*(const vector *)&c[i])
#define D (*(const vector *)&d[i])

/* Sets bits of @all_flags unless every result is finite. */
TARGET static inline void NAMED(run_step)(double *const *rows, enum step_kind kind,
					  const struct steps *steps, int which, size_t count,
					  bits *all_flags)
{
	const double *a = rows[steps->a[which]], *b = rows[steps->b[which]];
	const double *c = rows[steps->c[which]], *d = kind == STEP_CALL ? a : rows[steps->d[which]];
	double *to = rows[steps->to[which]], k = steps->k[which];
	bits flags = { 0 };

	if (to == a) /* an output that other steps read is in its place already */
		return;
	switch (kind) {
		/* clang-format off */
#define X(name, result)                                        \
	case STEP_##name:                                      \
		_Pragma("GCC unroll 4")                        \
		for (size_t i = 0; i < count; i += LANES) {    \
			vector values = result;                \
                                                               \
			flags |= (bits)ZERO_IF_FINITE(values); \
			*(vector *)&to[i] = values;            \
		}                                              \
		break;
		/* clang-format on */
		ARITHMETIC_STEPS(X)
#undef X
	case STEP_CALL:
		for (size_t i = 0; i < count; i++)
			to[i] = perfcntr_calculate(steps->d[which], a[i], b[i]);
		flags |= !NAMED(all_finite)(to, count);
	}
	*all_flags |= flags;
}

/* Runs the tape over rows of @count values, a multiple of LANES. Returns whether all was finite. */
TARGET static bool NAMED(run_rows)(const struct perfcntr_program *program, size_t count)
{
	bits flags = { 0 };

	for (const struct run *run = program->runs; run < program->runs + program->num_runs; run++)
		for (const struct steps *steps = run->first; steps < run->end; steps++)
			for (int i = 0; i < count_steps(steps); i++)
				NAMED(run_step)(program->rows, run->kind, steps, i, count, &flags);
	return NAMED(is_zero)(flags);
}

static const struct lanes NAMED(lanes) = { NAMED(all_finite), NAMED(run_rows) };

#undef K
#undef A
#undef B
#undef C
#undef D
#undef bits
#undef vector
#undef NAMED
#undef TARGET
#undef LANES
