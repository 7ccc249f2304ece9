// SPDX-License-Identifier: MIT
/*
 * In a lenient sum, OP_ADD_MEASURED, a term that was not measured drops out and leaves the result
 * partial. Steps cannot do that, so such outputs are redone node by node.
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

static void walk_graph(struct perfcntr_program *program, struct cells inputs)
{
	for (size_t i = 0; i < program->num_inputs; i++) {
		program->node_values[i] = inputs.values[i * inputs.stride];
		program->node_status[i] = status_in(inputs, i);
	}
	for (size_t i = program->num_inputs; i < program->num_nodes; i++)
		walk_node(program, i);
}

void perfcntr_drop_missing_terms(struct perfcntr_program *program, struct cells inputs,
				 struct cells outputs)
{
	bool walked = false;

	for (size_t i = 0, at = 0; i < program->num_outputs; i++, at += outputs.stride) {
		uint32_t node = program->outputs[i].node;

		if (outputs.status[at] != PERFCNTR_MISSING_INPUT || !program->nodes[node].lenient)
			continue;
		if (!walked)
			walk_graph(program, inputs);
		walked = true;
		outputs.values[at] = program->node_values[node];
		outputs.status[at] = conclude(&outputs.values[at], program->node_status[node]);
		if (program->outputs[i].is_percentage)
			check_percentage(&outputs.values[at], &outputs.status[at]);
	}
}
