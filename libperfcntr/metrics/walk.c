// SPDX-License-Identifier: MIT
/*
 * Evaluates node by node, with a status for each. That is slower than running the steps, but can
 * do one output alone, and can drop a term that was not measured from a sum.
 */
#include "eval.h"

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

static int compare_nodes(const void *a, const void *b)
{
	return (*(const uint32_t *)a > *(const uint32_t *)b) -
	       (*(const uint32_t *)a < *(const uint32_t *)b);
}

size_t perfcntr_program_list_nodes(struct perfcntr_program *program, size_t output)
{
	uint32_t *list = program->node_list;
	bool *listed = program->node_is_listed;
	size_t count = 1;

	list[0] = program->outputs[output].node;
	for (size_t i = 0; i < count; i++) {
		const struct node *node = &program->nodes[list[i]];

		for (int side = 0; side < 2 && has_operands(node); side++) {
			uint32_t operand = side ? node->b : node->a;

			if (!listed[operand])
				list[count++] = operand;
			listed[operand] = true;
		}
	}
	for (size_t i = 0; i < count; i++)
		listed[list[i]] = false;
	qsort(list, count, sizeof(*list), compare_nodes);
	return count;
}

static void visit(struct perfcntr_program *program, struct cells inputs, size_t index)
{
	if (index < program->num_inputs) {
		program->node_values[index] = inputs.values[index * inputs.stride];
		program->node_status[index] = status_in(inputs, index);
	} else {
		walk_node(program, index);
	}
}

static uint8_t take_result(const struct perfcntr_program *program, size_t index, double *value)
{
	const struct output *output = &program->outputs[index];
	uint8_t status = max(program->node_status[output->node], program->least_status[index]);

	*value = program->node_values[output->node];
	status = conclude(value, status);
	if (output->is_percentage)
		check_percentage(value, &status);
	return status;
}

uint8_t perfcntr_walk_output(struct perfcntr_program *program, size_t output, struct cells inputs,
			     double *value)
{
	size_t count = perfcntr_program_list_nodes(program, output);

	for (size_t i = 0; i < count; i++)
		visit(program, inputs, program->node_list[i]);
	return take_result(program, output, value);
}

void perfcntr_drop_missing_terms(struct perfcntr_program *program, struct cells inputs,
				 struct cells outputs)
{
	size_t visited = 0;

	for (size_t i = 0, at = 0; i < program->num_outputs; i++, at += outputs.stride) {
		uint32_t node = program->outputs[i].node;

		if (outputs.status[at] != PERFCNTR_MISSING_INPUT || !program->nodes[node].lenient)
			continue;
		while (visited <= node)
			visit(program, inputs, visited++);
		outputs.status[at] = take_result(program, i, &outputs.values[at]);
	}
}
