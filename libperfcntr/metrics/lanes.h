/* SPDX-License-Identifier: MIT */
/*
 * The loops that work on vectors. eval.c includes this once for each instruction set, with LANES
 * doubles in a vector, TARGET as the functions' attribute and NAMED() to tell their names apart.
 */
#define vector NAMED(vector)
#define bits NAMED(bits)

typedef double vector __attribute__((vector_size(8 * LANES), aligned(8), may_alias));
typedef uint64_t bits __attribute__((vector_size(8 * LANES)));

/* x - x has no bit set, unless x is infinite or NaN. */
#define UNLESS_FINITE(x) ((bits)((x) - (x)))

TARGET static inline bool NAMED(is_zero)(bits flags)
{
	uint64_t any = 0;

	for (int i = 0; i < LANES; i++)
		any |= flags[i];
	return !any;
}

/* Returns whether all of them are finite. @to may be NULL. */
TARGET static bool NAMED(copy_finite)(double *to, const double *from, size_t count)
{
	bits flags = { 0 };
	bool finite = true;
	size_t i = 0;

	for (; i + LANES <= count; i += LANES) {
		vector values = *(const vector *)&from[i];

		flags |= UNLESS_FINITE(values);
		if (to)
			*(vector *)&to[i] = values;
	}
	for (; i < count; i++) {
		finite &= isfinite(from[i]);
		if (to)
			to[i] = from[i];
	}
	return finite && NAMED(is_zero)(flags);
}

#define A (*(const vector *)&a[i])
#define B (*(const vector *)&b[i])
#define C (*(const vector *)&c[i])
#define D (*(const vector *)&d[i])

/* Runs the tape over rows of @count values, a multiple of LANES. Returns whether all was finite. */
TARGET static bool NAMED(run_rows)(const struct perfcntr_program *program, size_t count)
{
	const struct step *step = program->steps;
	double *const *rows = program->rows;
	bits flags = { 0 };
	bool finite = true;

	for (const struct run *run = program->runs; run < program->runs + program->num_runs;
	     run++) {
		for (const struct step *end = step + run->count; step < end; step++) {
			const double *a = rows[step->a], *b = rows[step->b], *c = rows[step->c];
			const double *d = run->kind == STEP_CALL ? a : rows[step->d];
			double *to = rows[step->to];

			switch (run->kind) {
#define X(name, result)                                     \
	case STEP_##name:                                   \
		for (size_t i = 0; i < count; i += LANES) { \
			vector values = result;             \
                                                            \
			flags |= UNLESS_FINITE(values);     \
			*(vector *)&to[i] = values;         \
		}                                           \
		break;
				ARITHMETIC_STEPS(X)
#undef X
			default:
				for (size_t i = 0; i < count; i++)
					to[i] = perfcntr_calculate(step->d, a[i], b[i]);
				finite &= NAMED(copy_finite)(NULL, to, count);
			}
		}
	}
	return finite && NAMED(is_zero)(flags);
}

static const struct lanes NAMED(lanes) = { NAMED(copy_finite), NAMED(run_rows) };

#undef A
#undef B
#undef C
#undef D
#undef UNLESS_FINITE
#undef bits
#undef vector
#undef NAMED
#undef TARGET
#undef LANES
