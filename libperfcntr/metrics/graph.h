/* SPDX-License-Identifier: MIT */
/* Formulas with their names resolved: a graph in which equal subexpressions are one node. */
#ifndef METRICS_GRAPH_H
#define METRICS_GRAPH_H

#include "formula.h"

#define MAX_NODES (1 << 20)
#define TWO_PASSES UINT32_MAX

/* Operands come before their users. Node 0 is absent, and is what a graph with an error gives. */
struct node {
	uint8_t op;
	bool partial; /* it depends on an OP_PARTIAL */
	bool lenient; /* it depends on an OP_ADD_MEASURED */
	bool linear; /* it is a sum of multiples of inputs */
	uint32_t a, b; /* operands; @a is also an input's column, or why a node is absent */
	uint32_t pass; /* of its inputs, as in struct declaration; or TWO_PASSES */
	double number;
};

struct graph {
	VECTOR(struct node) nodes;
	struct hash_table table;
	int err;
};

uint32_t perfcntr_graph_absent(struct graph *graph, uint32_t why);
uint32_t perfcntr_graph_input(struct graph *graph, uint32_t column, uint32_t pass);
uint32_t perfcntr_graph_number(struct graph *graph, double number);
uint32_t perfcntr_graph_apply(struct graph *graph, enum op op, uint32_t a, uint32_t b);

/* Applies a function to its arguments, which it may overwrite. */
uint32_t perfcntr_graph_call(struct graph *graph, enum op op, uint32_t *args, size_t count);
void perfcntr_graph_free(struct graph *graph);

static inline bool has_operands(const struct node *node)
{
	return node->op > OP_INPUT;
}

static inline bool is_absent(const struct graph *graph, uint32_t node)
{
	return graph->nodes.at[node].op == OP_ABSENT;
}

#endif
