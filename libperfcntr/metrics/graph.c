// SPDX-License-Identifier: MIT
#include "graph.h"

#define MAX_MEDIAN 256

double perfcntr_calculate(enum op op, double a, double b)
{
	static double (*const functions[])(double) = {
		[OP_ABS] = fabs,  [OP_FLOOR] = floor, [OP_CEIL] = ceil, [OP_SQRT] = sqrt,
		[OP_CBRT] = cbrt, [OP_LOG] = log,     [OP_EXP] = exp,	[OP_SIN] = sin,
		[OP_COS] = cos,	  [OP_TAN] = tan,     [OP_ASIN] = asin, [OP_ACOS] = acos,
		[OP_ATAN] = atan,
	};

	if (!isfinite(a) || !isfinite(b))
		return NAN;
	switch (op) {
	case OP_ADD:
	case OP_ADD_MEASURED:
		return a + b;
	case OP_SUB:
		return a - b;
	case OP_MUL:
		return a * b;
	case OP_DIV:
		return a / b;
	case OP_MOD:
		return fmod(a, b);
	case OP_POW:
		return pow(a, b);
	case OP_MIN:
		return b < a ? b : a;
	case OP_MAX:
		return b > a ? b : a;
	case OP_PARTIAL:
		return a;
	default:
		return functions[op](a);
	}
}

static int add_node(struct graph *graph, uint32_t hash, const struct node *node)
{
	if (!graph->nodes.count && vector_push(&graph->nodes, (struct node){ .op = OP_ABSENT }))
		return -ENOMEM;
	if (graph->nodes.count == MAX_NODES)
		return perfcntr_fail(E2BIG, "the formulas expand to more than %d operations",
				     MAX_NODES);
	if (vector_push(&graph->nodes, *node))
		return -ENOMEM;
	return perfcntr_hash_add(&graph->table, hash, graph->nodes.count - 1);
}

static uint32_t intern(struct graph *graph, struct node node)
{
	uint32_t hash =
		hash_mix(hash_mix(node.op, (uint64_t)node.a << 32 | node.b), bits_of(node.number));
	size_t step = 0;
	int at;

	while (!graph->err && (at = perfcntr_hash_next(&graph->table, hash, &step)) >= 0) {
		const struct node *other = &graph->nodes.at[at];

		if (other->op == node.op && other->a == node.a && other->b == node.b &&
		    bits_of(other->number) == bits_of(node.number))
			return at;
	}
	if (!graph->err)
		graph->err = add_node(graph, hash, &node);
	return graph->err ? 0 : graph->nodes.count - 1;
}

uint32_t perfcntr_graph_absent(struct graph *graph, uint32_t why)
{
	return intern(graph, (struct node){ .op = OP_ABSENT, .a = why, .number = NAN });
}

uint32_t perfcntr_graph_input(struct graph *graph, uint32_t column, uint32_t pass)
{
	return intern(graph,
		      (struct node){ .op = OP_INPUT, .a = column, .linear = true, .pass = pass });
}

uint32_t perfcntr_graph_number(struct graph *graph, double number)
{
	return intern(graph, (struct node){ .op = OP_NUMBER, .number = number });
}

static bool has_exact_reciprocal(const struct node *node)
{
	int exponent;

	return node->op == OP_NUMBER && frexp(node->number, &exponent) == 0.5 &&
	       abs(exponent) < 1000;
}

static bool is_linear(enum op op, const struct node *a, const struct node *b)
{
	if (op == OP_ADD || op == OP_SUB)
		return a->linear && b->linear;
	if (op == OP_MUL && a->op == OP_NUMBER)
		return b->linear;
	return (op == OP_MUL || op == OP_DIV) && a->linear && b->op == OP_NUMBER;
}

static uint32_t common_pass(uint32_t a, uint32_t b)
{
	return a && b && a != b ? TWO_PASSES : max(a, b);
}

/* Only rewrites that keep every bit of the result are made. */
uint32_t perfcntr_graph_apply(struct graph *graph, enum op op, uint32_t a, uint32_t b)
{
	struct node left = graph->nodes.at[a], right = graph->nodes.at[b];
	struct node node = {
		.op = op,
		.a = a,
		.b = b,
		.partial = left.partial || right.partial || op == OP_PARTIAL,
		.lenient = left.lenient || right.lenient || op == OP_ADD_MEASURED,
		.linear = is_linear(op, &left, &right),
		.pass = common_pass(left.pass, right.pass),
	};

	if (op == OP_ADD_MEASURED && is_absent(graph, a) != is_absent(graph, b)) {
		uint32_t present = is_absent(graph, a) ? b : a;

		return perfcntr_graph_apply(graph, OP_PARTIAL, present, present);
	}
	if (is_absent(graph, a) || (op == OP_PARTIAL && left.partial))
		return a;
	if (is_absent(graph, b))
		return b;
	if (left.op == OP_NUMBER && right.op == OP_NUMBER && op != OP_PARTIAL)
		return perfcntr_graph_number(graph,
					     perfcntr_calculate(op, left.number, right.number));
	if (op == OP_DIV && has_exact_reciprocal(&right))
		return perfcntr_graph_apply(graph, OP_MUL, a,
					    perfcntr_graph_number(graph, 1 / right.number));
	/* One order for both spellings, with a number first. */
	if ((op == OP_ADD || op == OP_MUL) && left.op != OP_NUMBER &&
	    (a > b || right.op == OP_NUMBER)) {
		node.a = b;
		node.b = a;
	}
	return intern(graph, node);
}

static uint32_t fold(struct graph *graph, enum op op, const uint32_t *args, size_t count)
{
	uint32_t result = args[0];

	for (size_t i = 1; i < count; i++)
		result = perfcntr_graph_apply(graph, op, result, args[i]);
	return result;
}

static uint32_t mean(struct graph *graph, const uint32_t *args, size_t count)
{
	uint32_t sum = fold(graph, OP_ADD, args, count);

	return perfcntr_graph_apply(graph, OP_DIV, sum,
				    perfcntr_graph_number(graph, (double)count));
}

static uint32_t variance(struct graph *graph, uint32_t *args, size_t count)
{
	uint32_t centre = mean(graph, args, count);

	for (size_t i = 0; i < count; i++) {
		uint32_t distance = perfcntr_graph_apply(graph, OP_SUB, args[i], centre);

		args[i] = perfcntr_graph_apply(graph, OP_MUL, distance, distance);
	}
	return mean(graph, args, count);
}

/* The lower median, by a selection sort of min() and max() that stops there. */
static uint32_t median(struct graph *graph, uint32_t *args, size_t count)
{
	size_t middle = (count - 1) / 2;

	if (count > MAX_MEDIAN && !graph->err)
		graph->err = perfcntr_fail(E2BIG, "median() takes at most %d values", MAX_MEDIAN);
	for (size_t i = 0; !graph->err && i <= middle; i++) {
		for (size_t j = i + 1; j < count; j++) {
			uint32_t smaller = perfcntr_graph_apply(graph, OP_MIN, args[i], args[j]);

			args[j] = perfcntr_graph_apply(graph, OP_MAX, args[i], args[j]);
			args[i] = smaller;
		}
	}
	return args[middle];
}

uint32_t perfcntr_graph_call(struct graph *graph, enum op op, uint32_t *args, size_t count)
{
	if (op < OP_ADD)
		return perfcntr_graph_apply(graph, op, args[0], args[0]);
	if (op == OP_MEAN)
		return mean(graph, args, count);
	if (op == OP_VARIANCE)
		return variance(graph, args, count);
	if (op == OP_MEDIAN)
		return median(graph, args, count);
	return fold(graph, op, args, count);
}

void perfcntr_graph_free(struct graph *graph)
{
	free(graph->nodes.at);
	free(graph->table.slots);
}
