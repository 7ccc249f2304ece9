// SPDX-License-Identifier: MIT
/*
 * Evaluates one sample. Steps are sorted into runs of one kind, which cost one dispatch, and done
 * two at a time, which halves the time for divisions. Filling wider vectors costs too much.
 */
#include <float.h>

#include "eval.h"
#include "vectors.h"

#define LAST_LEVEL UINT32_MAX

typedef double vector __attribute__((vector_size(16), aligned(8)));
typedef int64_t mask __attribute__((vector_size(16)));

/* Two independent steps of one kind, or the same one twice. */
struct pair {
	vector k;
	const double *operands[MAX_OPERANDS][2];
	union {
		vector results; /* of temporaries */
		size_t outputs[2];
	};
};

#define RUN_KIND(step_kind, writes_outputs) (2 * (step_kind) + (writes_outputs))

struct run {
	struct pair *first, *end;
	unsigned int kind;
	enum op op;
};

struct sample_tape {
	struct run *runs, *end;
	struct pair *pairs;
	double *inputs;
	double *radii; /* of each output, for find_invalid() */
};

/* A step's level is above those of the steps that it reads. */
struct ranked_step {
	const struct fused_step *step;
	uint32_t level, run_kind;
};

static uint64_t run_key(const struct ranked_step *ranked)
{
	uint8_t op = ranked->step->kind == STEP_CALL ? ranked->step->op : 0;

	return (uint64_t)ranked->level << 32 | ranked->run_kind << 8 | op;
}

static int compare_steps(const void *left, const void *right)
{
	const struct ranked_step *a = left, *b = right;

	if (run_key(a) != run_key(b))
		return run_key(a) < run_key(b) ? -1 : 1;
	return a->step < b->step ? -1 : a->step > b->step;
}

/* No step reads an output, so those all go last, which makes for longer runs. */
static void rank_steps(const struct perfcntr_program *program, struct ranked_step *ranked,
		       uint32_t *levels)
{
	for (size_t i = 0; i < program->num_steps; i++) {
		const struct fused_step *step = &program->steps[i];
		bool is_output = step->output != NO_OUTPUT;
		uint32_t *level = &levels[step->node];

		for (int j = 0; !is_output && j < MAX_OPERANDS; j++)
			*level = max(*level, levels[step->operands[j]] + 1);
		ranked[i] = (struct ranked_step){ step, is_output ? LAST_LEVEL : *level,
						  RUN_KIND(step->kind, is_output) };
	}
	qsort(ranked, program->num_steps, sizeof(*ranked), compare_steps);
}

/* @places has, for each node, where its value is. */
static void write_step(const struct fused_step *step, struct pair *pair, int half,
		       const double **places)
{
	pair->k[half] = step->k;
	for (int i = 0; i < MAX_OPERANDS; i++)
		pair->operands[i][half] = places[step->operands[i]];
	if (step->output == NO_OUTPUT)
		places[step->node] = (const double *)&pair->results + half;
	else
		pair->outputs[half] = step->output;
}

static void write_tape(const struct perfcntr_program *program, const struct ranked_step *ranked,
		       const double **places)
{
	struct sample_tape *tape = program->sample_tape;
	struct pair *pair = tape->pairs;

	for (size_t i = 0; i < program->num_nodes; i++)
		places[i] = i < program->num_inputs ? &tape->inputs[i] : &program->nodes[i].number;
	for (size_t i = 0; i < program->num_outputs; i++)
		tape->radii[i] = program->outputs[i].is_percentage ? PERCENT_RADIUS : DBL_MAX;
	tape->end = tape->runs;
	for (size_t i = 0; i < program->num_steps; i++) {
		if (!i || run_key(&ranked[i]) != run_key(&ranked[i - 1]))
			*tape->end++ =
				(struct run){ pair, NULL, ranked[i].run_kind, ranked[i].step->op };
		write_step(ranked[i].step, pair, 0, places);
		i += i + 1 < program->num_steps && run_key(&ranked[i]) == run_key(&ranked[i + 1]);
		write_step(ranked[i].step, pair, 1, places);
		tape->end[-1].end = ++pair;
	}
}

int perfcntr_sample_tape_build(struct perfcntr_program *program)
{
	struct arena *arena = &program->arena, scratch = { 0 };
	struct ranked_step *ranked;
	struct sample_tape *tape;
	const double **places;
	uint32_t *levels;
	int err = -ENOMEM;

	if (arena_array(arena, tape, 1) && arena_array(arena, tape->runs, program->num_steps) &&
	    arena_array(arena, tape->pairs, program->num_steps) &&
	    arena_array(arena, tape->inputs, program->num_inputs) &&
	    arena_array(arena, tape->radii, program->num_outputs) &&
	    arena_array(&scratch, ranked, program->num_steps) &&
	    arena_array(&scratch, levels, program->num_nodes) &&
	    arena_array(&scratch, places, program->num_nodes)) {
		program->sample_tape = tape;
		rank_steps(program, ranked, levels);
		write_tape(program, ranked, places);
		err = 0;
	}
	perfcntr_arena_free(&scratch);
	return err;
}

static inline vector gather(const double *const *from)
{
	return (vector){ *from[0], *from[1] };
}

static vector call_twice(enum op op, vector a, vector b)
{
	return (vector){ perfcntr_calculate(op, a[0], b[0]), perfcntr_calculate(op, a[1], b[1]) };
}

#define K pair->k
#define A gather(pair->operands[0])
#define B gather(pair->operands[1])
#define C gather(pair->operands[2])
#define D gather(pair->operands[3])
#define DIVIDE CAREFUL_DIVIDE

/* Returns true only if every output is finite. */
static bool run_tape(const struct sample_tape *tape, double *outputs)
{
	vector sum = { 0 };

	for (const struct run *run = tape->runs, *last = tape->end; run != last; run++) {
		struct pair *pair = run->first, *end = run->end;

		switch (run->kind) {
#define X(name, pattern, result)                                                    \
	case RUN_KIND(STEP_##name, false):                                          \
		do                                                                  \
			pair->results = result;                                     \
		while (++pair != end);                                              \
		break;                                                              \
	case RUN_KIND(STEP_##name, true):                                           \
		do {                                                                \
			vector values = result;                                     \
			size_t first = pair->outputs[0], second = pair->outputs[1]; \
                                                                                    \
			sum += values;                                              \
			outputs[first] = values[0];                                 \
			outputs[second] = values[1];                                \
		} while (++pair != end);                                            \
		break;
			ARITHMETIC_STEPS(X)
			X(CALL, "", call_twice(run->op, A, B))
#undef X
		default:
			__builtin_unreachable();
		}
	}
	return isfinite(sum[0] + sum[1]);
}

static void settle(const struct output *output, struct cells inputs, double *value, uint8_t *status)
{
	uint8_t worst = *status;

	for (size_t i = 0; i < output->num_needs; i++) {
		uint8_t input = status_in(inputs, output->needs[i]);

		worst = max(worst, input);
	}
	*status = conclude(value, worst);
	if (output->is_percentage)
		check_percentage(value, status);
}

/* For inputs without a status. A branch for each output would often be mispredicted. */
static void settle_invalid(const struct perfcntr_program *program, struct cells inputs,
			   double *outputs, uint8_t *status)
{
	for (size_t first = 0; first < program->num_outputs; first += 64) {
		uint64_t invalid = program->lanes->find_invalid(
			outputs + first, program->sample_tape->radii + first,
			min(program->num_outputs - first, 64));

		for (; invalid; invalid &= invalid - 1) {
			size_t i = first + __builtin_ctzll(invalid);

			if (isfinite(outputs[i]))
				mark_out_of_range(&outputs[i], &status[i]);
			else
				settle(&program->outputs[i], inputs, &outputs[i], &status[i]);
		}
	}
}

void perfcntr_program_eval(struct perfcntr_program *program, const double *inputs,
			   const uint8_t *input_status, double *outputs, uint8_t *output_status)
{
	const struct sample_tape *tape = program->sample_tape;
	const struct cells copy = { tape->inputs, (uint8_t *)input_status, 1 };
	bool marked = input_status && !all_ok(input_status, program->num_inputs), finite;

	if (!program->num_outputs)
		return;
	if (program->num_inputs)
		memcpy(tape->inputs, inputs, program->num_inputs * sizeof(*inputs));
	memcpy(output_status, program->least_status, program->num_outputs);
	finite = run_tape(tape, outputs);
	for (size_t i = 0; marked && i < program->num_outputs; i++)
		settle(&program->outputs[i], copy, &outputs[i], &output_status[i]);
	if (!marked && (!finite || program->num_percentages))
		settle_invalid(program, copy, outputs, output_status);
	if (program->lenient && (marked || !finite))
		perfcntr_drop_missing_terms(program, copy,
					    (struct cells){ outputs, output_status, 1 });
}
