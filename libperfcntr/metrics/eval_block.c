// SPDX-License-Identifier: MIT
/*
 * Evaluates a block. Each step runs over a row: one node's values for a few hundred samples. Steps
 * keep the order of the formulas and reuse their rows, so that most operands are in the cache.
 */
#include "base/block.h"
#include "eval.h"

#define MAX_ROW_LENGTH 256
#define ROWS_BUDGET (1 << 17) /* doubles for constants and temporaries, to stay in the cache */
#define NO_ROW UINT32_MAX
#define DOUBLES_PER_LINE 8

struct block_tape {
	struct fused_step *steps; /* with rows in place of nodes */
	double **rows; /* the inputs' columns, then the constants, then the temporaries */
	size_t num_rows, row_length;
	bool *marked; /* for each input, whether any sample has a status */
	bool any_marked;
	struct cells inputs, outputs; /* of one sample, for blocks too short for a row */
};

struct node_place {
	uint32_t row;
	const struct fused_step *last_reader; /* of a temporary */
};

static void place_leaves(const struct perfcntr_program *program, struct block_tape *tape,
			 struct node_place *places)
{
	tape->num_rows = program->num_inputs;
	for (uint32_t i = 0; i < program->num_nodes; i++)
		places[i].row = i < program->num_inputs ? i : NO_ROW;
	for (size_t i = 0; i < program->num_steps; i++) {
		for (int j = 0; j < MAX_OPERANDS; j++) {
			uint32_t node = program->steps[i].operands[j];

			if (has_operands(&program->nodes[node]))
				places[node].last_reader = &program->steps[i];
			else if (places[node].row == NO_ROW)
				places[node].row = tape->num_rows++;
		}
	}
}

/* A temporary's row is free again after its last reader. */
static void write_steps(const struct perfcntr_program *program, struct block_tape *tape,
			struct node_place *places, uint32_t *free_rows)
{
	size_t num_free = 0;

	for (size_t i = 0; i < program->num_steps; i++) {
		struct fused_step *step = &tape->steps[i];

		*step = program->steps[i];
		if (step->output == NO_OUTPUT) {
			places[step->node].row =
				num_free ? free_rows[--num_free] : tape->num_rows++;
			step->node = places[step->node].row;
		}
		for (int j = 0; j < MAX_OPERANDS; j++) {
			struct node_place *operand = &places[step->operands[j]];

			step->operands[j] = operand->row;
			if (operand->last_reader == &program->steps[i]) {
				free_rows[num_free++] = operand->row;
				operand->last_reader = NULL;
			}
		}
	}
}

static int make_rows(struct perfcntr_program *program, struct block_tape *tape,
		     const struct node_place *places)
{
	size_t first = program->num_inputs, count = tape->num_rows - first;
	size_t length = min(ROWS_BUDGET / (count + 1) / ROW_UNIT * ROW_UNIT, MAX_ROW_LENGTH);
	double *values;

	tape->row_length = length = max(length, ROW_UNIT);
	if (!arena_array(&program->arena, tape->rows, tape->num_rows) ||
	    !arena_array(&program->arena, values, count * length + DOUBLES_PER_LINE))
		return -ENOMEM;
	values += -((uintptr_t)values / sizeof(*values)) % DOUBLES_PER_LINE;
	for (size_t i = 0; i < count; i++)
		tape->rows[first + i] = values + i * length;
	for (size_t i = first; i < program->num_nodes; i++)
		if (!has_operands(&program->nodes[i]) && places[i].row != NO_ROW)
			for (size_t j = 0; j < length; j++)
				tape->rows[places[i].row][j] = program->nodes[i].number;
	return 0;
}

static bool allocate_cells(struct arena *arena, struct cells *cells, size_t count)
{
	cells->stride = 1;
	return arena_array(arena, cells->values, count) && arena_array(arena, cells->status, count);
}

static int build_tape(struct perfcntr_program *program)
{
	struct arena *arena = &program->arena, scratch = { 0 };
	struct node_place *places;
	struct block_tape *tape;
	uint32_t *free_rows;
	int err = -ENOMEM;

	if (arena_array(arena, tape, 1) && arena_array(arena, tape->steps, program->num_steps) &&
	    arena_array(arena, tape->marked, program->num_inputs) &&
	    allocate_cells(arena, &tape->inputs, program->num_inputs) &&
	    allocate_cells(arena, &tape->outputs, program->num_outputs) &&
	    arena_array(&scratch, places, program->num_nodes) &&
	    arena_array(&scratch, free_rows, program->num_steps)) {
		place_leaves(program, tape, places);
		write_steps(program, tape, places, free_rows);
		err = make_rows(program, tape, places);
	}
	if (!err)
		program->block_tape = tape;
	perfcntr_arena_free(&scratch);
	return err;
}

static struct cells sample_of(const struct perfcntr_block *block, size_t index)
{
	return (struct cells){ block->values + index, block->status + index, block->capacity };
}

/* Runs a step that writes an output, and gives its results their statuses. */
static void run_output(const struct perfcntr_program *program, const struct fused_step *step,
		       const struct cells *inputs, const struct cells *outputs, size_t count)
{
	const struct output *output = &program->outputs[step->output];
	const struct block_tape *tape = program->block_tape;
	const struct lanes *lanes = program->lanes;
	double *values = &outputs->values[step->output * outputs->stride];
	uint8_t *status = &outputs->status[step->output * outputs->stride];
	bool finite = lanes->run_step(step, tape->rows, values, count), marked = false;

	memset(status, program->least_status[step->output], count);
	for (size_t i = 0; (!finite || tape->any_marked) && i < output->num_needs; i++) {
		size_t at = output->needs[i] * inputs->stride;

		if (!finite || tape->marked[output->needs[i]]) {
			lanes->merge_status(status, &inputs->values[at], &inputs->status[at],
					    count);
			marked = true;
		}
	}
	if (!finite || marked)
		lanes->conclude(values, status, count);
	if (output->is_percentage)
		lanes->check_percentages(values, status, count);
}

/* Evaluates @count samples, from those given on. */
static void run_rows(const struct perfcntr_program *program, struct cells inputs,
		     struct cells outputs, size_t count)
{
	const struct block_tape *tape = program->block_tape;

	for (size_t i = 0; i < program->num_inputs; i++)
		tape->rows[i] = &inputs.values[i * inputs.stride];
	for (size_t i = 0; i < program->num_steps; i++) {
		const struct fused_step *step = &tape->steps[i];

		if (step->output == NO_OUTPUT)
			program->lanes->run_step(step, tape->rows, tape->rows[step->node], count);
		else
			run_output(program, step, &inputs, &outputs, count);
	}
}

static void run_by_rows(struct perfcntr_program *program, const struct perfcntr_block *inputs,
			struct perfcntr_block *outputs)
{
	struct block_tape *tape = program->block_tape;
	size_t total = inputs->num_samples;

	tape->any_marked = false;
	for (size_t i = 0; i < program->num_inputs; i++) {
		tape->marked[i] = !all_ok(&inputs->status[i * inputs->capacity], total);
		tape->any_marked |= tape->marked[i];
	}
	for (size_t first = 0, count; first < total; first += count) {
		/* The last row may overlap the one before it. */
		first = min(first, total - ROW_UNIT);
		count = min((total - first) / ROW_UNIT * ROW_UNIT, tape->row_length);
		run_rows(program, sample_of(inputs, first), sample_of(outputs, first), count);
	}
	for (size_t i = 0; program->lenient && i < total; i++)
		perfcntr_drop_missing_terms(program, sample_of(inputs, i), sample_of(outputs, i));
}

static void copy_cells(struct cells to, struct cells from, size_t count)
{
	for (size_t i = 0; i < count; i++) {
		to.values[i * to.stride] = from.values[i * from.stride];
		to.status[i * to.stride] = from.status[i * from.stride];
	}
}

static void run_by_samples(struct perfcntr_program *program, const struct perfcntr_block *inputs,
			   struct perfcntr_block *outputs)
{
	const struct block_tape *tape = program->block_tape;

	for (size_t i = 0; i < inputs->num_samples; i++) {
		copy_cells(tape->inputs, sample_of(inputs, i), program->num_inputs);
		perfcntr_program_eval(program, tape->inputs.values, tape->inputs.status,
				      tape->outputs.values, tape->outputs.status);
		copy_cells(sample_of(outputs, i), tape->outputs, program->num_outputs);
	}
}

int perfcntr_program_eval_block(struct perfcntr_program *program,
				const struct perfcntr_block *inputs, struct perfcntr_block *outputs)
{
	size_t count = inputs->num_samples;

	if (inputs == outputs || inputs->num_columns < program->num_inputs ||
	    outputs->num_columns < program->num_outputs ||
	    count > min(inputs->capacity, outputs->capacity))
		return perfcntr_fail(
			EINVAL,
			"the program needs two blocks, of %zu and %zu columns and %zu samples",
			program->num_inputs, program->num_outputs, count);
	if (!program->block_tape && build_tape(program))
		return -ENOMEM;
	if (count >= ROW_UNIT)
		run_by_rows(program, inputs, outputs);
	else
		run_by_samples(program, inputs, outputs);
	outputs->num_samples = count;
	perfcntr_block_copy_labels(outputs, 0, inputs, 0, count);
	return 0;
}
