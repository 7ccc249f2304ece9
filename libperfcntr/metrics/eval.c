// SPDX-License-Identifier: MIT
/*
 * Evaluation runs the tape on plain doubles, and settles statuses afterwards only where an input
 * had one or a result is not finite. It does not rely on NaN payloads, which CPUs merge differently.
 */
#include "base/block.h"
#include "program.h"

#define MAX_LANES 8
#define MAX_ROW_LENGTH 256
#define ROWS_BUDGET (1 << 17) /* doubles for constants and temporaries, to stay in the cache */

static int count_steps(const struct steps *steps)
{
	return steps->to[0] == steps->to[1] ? 1 : 2;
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
#define TARGET __attribute__((target("avx512f")))
#define NAMED(name) name##_avx512
#include "lanes.h"
#endif

const struct lanes *perfcntr_choose_lanes(void)
{
#ifdef __x86_64__
	const char *limit = getenv("PERFCNTR_VECTOR_BITS");
	long bits = limit ? strtol(limit, NULL, 10) : 512;

	if (bits >= 512 && __builtin_cpu_supports("avx512f"))
		return &lanes_avx512;
	if (bits >= 256 && __builtin_cpu_supports("avx2"))
		return &lanes_avx2;
#endif
	return &lanes_baseline;
}

/* Returns the sum of the results. */
static double run_calls(const struct run *run, const double *slots, double *to)
{
	double sum = 0;

	for (const struct steps *steps = run->first; steps < run->end; steps++)
		for (int i = 0; i < count_steps(steps); i++)
			sum += to[steps->to[i]] = perfcntr_calculate(
				steps->d[i], slots[steps->a[i]], slots[steps->b[i]]);
	return sum;
}

/* One sample is bound by loads and divisions, so both are done two at a time. */
typedef double pair __attribute__((vector_size(16)));

static inline uint64_t both(const uint32_t *slots)
{
	uint64_t packed;

	memcpy(&packed, slots, sizeof(packed));
	return packed;
}

static inline pair gather(const double *slots, uint64_t packed)
{
	return (pair){ slots[(uint32_t)packed], slots[packed >> 32] };
}

static inline void scatter(double *slots, uint64_t packed, pair values)
{
	slots[(uint32_t)packed] = values[0];
	slots[packed >> 32] = values[1];
}

#define K ((pair){ steps->k[0], steps->k[1] })
#define A gather(slots, both(steps->a))
#define B gather(slots, both(steps->b))
#define C gather(slots, both(steps->c))
#define D gather(slots, both(steps->d))

/* Runs the tape on the inputs that are in their slots. Returns false if a result may not be finite. */
static bool run_slots(const struct perfcntr_program *program, double *outputs)
{
	const struct run *run = program->runs, *last = run + program->num_runs;
	double *slots = program->slots;
	pair sum = { 0 };

	for (; run < last; run++) {
		const struct steps *steps = run->first, *end = run->end;
		double *to = run->delivers ? outputs : slots;

		switch (run->kind) {
#define X(name, result)                                       \
	case STEP_##name:                                     \
		do {                                          \
			pair values = result;                 \
                                                              \
			sum += values;                        \
			scatter(to, both(steps->to), values); \
		} while (++steps < end);                      \
		break;
			ARITHMETIC_STEPS(X)
#undef X
		default:
			__builtin_unreachable();
		case STEP_CALL:
			sum += run_calls(run, slots, to);
		}
	}
	return isfinite(sum[0] + sum[1]);
}

/* A sample's inputs, @stride apart. */
struct sample {
	const double *values;
	const uint8_t *status; /* or NULL */
	size_t stride;
};

static uint8_t status_in(const struct sample *sample, size_t input)
{
	size_t at = input * sample->stride;

	return input_status_of(sample->values[at], sample->status ? sample->status[at] : 0);
}

static uint8_t conclude(double *value, uint8_t status)
{
	if (status <= PERFCNTR_PARTIAL && isfinite(*value))
		return status;
	*value = NAN;
	return status <= PERFCNTR_PARTIAL ? PERFCNTR_DIVIDE_BY_ZERO : status;
}

static uint8_t settle(const struct perfcntr_program *program, size_t index,
		      const struct sample *sample, double *value)
{
	const struct output *output = &program->outputs[index];
	uint8_t status = program->least_status[index];

	for (size_t i = 0; i < output->num_needs; i++) {
		uint8_t input = status_in(sample, output->needs[i]);

		status = max(status, input);
	}
	return conclude(value, status);
}

static void walk_node(struct perfcntr_program *program, size_t index)
{
	const struct node *node = &program->nodes[index];
	uint8_t *status = program->node_status;
	double *values = program->node_values;

	if (!has_operands(node)) {
		values[index] = node->number;
	} else if (node->op == OP_ADD_MEASURED &&
		   (status[node->a] == PERFCNTR_MISSING_INPUT) !=
			   (status[node->b] == PERFCNTR_MISSING_INPUT)) {
		uint32_t present = status[node->a] == PERFCNTR_MISSING_INPUT ? node->b : node->a;

		values[index] = values[present];
		status[index] = max(status[present], PERFCNTR_PARTIAL);
	} else {
		values[index] = perfcntr_calculate(node->op, values[node->a], values[node->b]);
		status[index] = max(status[node->a], status[node->b]);
	}
}

/* Where terms may drop out of a sum, the outputs that lack an input are redone node by node. */
static void drop_terms(struct perfcntr_program *program, const struct sample *sample,
		       double *outputs, uint8_t *status, size_t stride)
{
	bool walked = false;

	for (size_t i = 0; i < program->num_outputs; i++) {
		uint32_t node = program->outputs[i].node;

		if (status[i * stride] != PERFCNTR_MISSING_INPUT || !program->nodes[node].lenient)
			continue;
		for (size_t j = 0; !walked && j < program->num_inputs; j++) {
			program->node_values[j] = sample->values[j * sample->stride];
			program->node_status[j] = status_in(sample, j);
		}
		for (size_t j = program->num_inputs; !walked && j < program->num_nodes; j++)
			walk_node(program, j);
		walked = true;
		outputs[i * stride] = program->node_values[node];
		status[i * stride] = conclude(&outputs[i * stride], program->node_status[node]);
	}
}

static inline void check_percentage(double *value, uint8_t *status)
{
	if (fabs(*value - 50) > 50 + PERCENT_TOLERANCE) {
		*value = NAN;
		*status = PERFCNTR_OUT_OF_RANGE;
	}
}

void perfcntr_program_eval(struct perfcntr_program *program, const double *inputs,
			   const uint8_t *input_status, double *outputs, uint8_t *output_status)
{
	size_t num_inputs = program->num_inputs, num_outputs = program->num_outputs;
	bool marked = input_status && !all_ok(input_status, num_inputs), finite;
	struct sample sample = { program->slots + num_outputs, input_status, 1 };

	if (!num_outputs)
		return;
	if (num_inputs)
		memcpy(program->slots + num_outputs, inputs, num_inputs * sizeof(*inputs));
	memcpy(output_status, program->least_status, num_outputs);
	finite = run_slots(program, outputs);
	for (size_t i = 0; (marked || !finite) && i < num_outputs; i++)
		if (marked || !isfinite(outputs[i]))
			output_status[i] = settle(program, i, &sample, &outputs[i]);
	if (program->lenient && (marked || !finite))
		drop_terms(program, &sample, outputs, output_status, 1);
	for (size_t i = 0; i < program->num_percentages; i++)
		check_percentage(&outputs[program->percentages[i]],
				 &output_status[program->percentages[i]]);
}

static int make_rows(struct perfcntr_program *program)
{
	size_t first = program->num_inputs + program->num_outputs,
	       count = program->num_slots - first;
	size_t length = min(ROWS_BUDGET / (count + 1) / MAX_LANES * MAX_LANES, MAX_ROW_LENGTH);
	double *values, **rows;

	length = max(length, MAX_LANES);
	if (!arena_array(&program->arena, rows, program->num_slots) ||
	    !arena_array(&program->arena, values, count * length + MAX_LANES) ||
	    !arena_array(&program->arena, program->marked, program->num_inputs))
		return -ENOMEM;
	values += -((uintptr_t)values / sizeof(*values)) % MAX_LANES;
	for (size_t i = 0; i < count; i++) {
		rows[first + i] = values + i * length;
		for (size_t j = 0; i < program->num_constants && j < length; j++)
			rows[first + i][j] = program->slots[first + i];
	}
	program->rows = rows;
	program->row_length = length;
	return 0;
}

/* The tape works on the blocks' own columns. Returns whether every result is finite. */
static bool run_block(struct perfcntr_program *program, const struct perfcntr_block *inputs,
		      struct perfcntr_block *outputs)
{
	size_t num_outputs = program->num_outputs, first = 0;
	bool finite = true;

	while (inputs->num_samples - first >= MAX_LANES) {
		size_t left = inputs->num_samples - first;
		size_t count = min(left / MAX_LANES * MAX_LANES, program->row_length);

		for (size_t i = 0; i < program->num_inputs; i++)
			program->rows[num_outputs + i] =
				&inputs->values[i * inputs->capacity + first];
		for (size_t i = 0; i < num_outputs; i++)
			program->rows[i] = &outputs->values[i * outputs->capacity + first];
		finite &= program->lanes->run_rows(program, count);
		first += count;
	}
	for (; first < inputs->num_samples; first++) {
		for (size_t i = 0; i < program->num_inputs; i++)
			program->slots[num_outputs + i] =
				inputs->values[i * inputs->capacity + first];
		finite &= run_slots(program, program->slots);
		for (size_t i = 0; i < num_outputs; i++)
			outputs->values[i * outputs->capacity + first] = program->slots[i];
	}
	return finite;
}

static struct sample sample_of(const struct perfcntr_block *block, size_t index)
{
	return (struct sample){ block->values + index, block->status + index, block->capacity };
}

static void settle_column(const struct perfcntr_program *program, size_t index, bool finite,
			  const struct perfcntr_block *inputs, struct perfcntr_block *outputs)
{
	const struct output *output = &program->outputs[index];
	double *values = &outputs->values[index * outputs->capacity];
	uint8_t *status = &outputs->status[index * outputs->capacity];
	size_t count = inputs->num_samples;
	bool marked = false;

	memset(status, program->least_status[index], count);
	for (size_t i = 0; i < output->num_needs; i++)
		marked |= program->marked[output->needs[i]];
	if (!marked && (finite || program->lanes->all_finite(values, count)))
		return;
	for (size_t i = 0; i < count; i++) {
		struct sample sample = sample_of(inputs, i);

		if (marked || !isfinite(values[i]))
			status[i] = settle(program, index, &sample, &values[i]);
	}
}

int perfcntr_program_eval_block(struct perfcntr_program *program,
				const struct perfcntr_block *inputs, struct perfcntr_block *outputs)
{
	size_t count = inputs->num_samples;
	bool finite;

	if (inputs == outputs || inputs->num_columns < program->num_inputs ||
	    outputs->num_columns < program->num_outputs ||
	    count > min(inputs->capacity, outputs->capacity))
		return perfcntr_fail(
			EINVAL,
			"the program needs two blocks, of %zu and %zu columns and %zu samples",
			program->num_inputs, program->num_outputs, count);
	if (!program->rows && make_rows(program))
		return -ENOMEM;

	finite = run_block(program, inputs, outputs);
	for (size_t i = 0; i < program->num_inputs; i++)
		program->marked[i] = !all_ok(&inputs->status[i * inputs->capacity], count);
	for (size_t i = 0; i < program->num_outputs; i++)
		settle_column(program, i, finite, inputs, outputs);
	for (size_t i = 0; program->lenient && i < count; i++) {
		struct sample sample = sample_of(inputs, i);

		drop_terms(program, &sample, outputs->values + i, outputs->status + i,
			   outputs->capacity);
	}
	for (size_t i = 0; i < program->num_percentages; i++) {
		size_t first = program->percentages[i] * outputs->capacity;

		for (size_t at = first; at < first + count; at++)
			check_percentage(&outputs->values[at], &outputs->status[at]);
	}

	outputs->num_samples = count;
	perfcntr_block_copy_labels(outputs, 0, inputs, 0, count);
	return 0;
}
