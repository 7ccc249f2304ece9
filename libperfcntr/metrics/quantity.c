// SPDX-License-Identifier: MIT
/*
 * A formula's degree is the power by which it grows when every count and the time are multiplied
 * alike: 1 for an amount, 0 for a ratio, -1 for 1/time, and none for A+1.
 */
#include "program.h"

/* The ways of being linear that let results be added up or averaged. */
enum form {
	FORM_OTHER,
	FORM_FIXED, /* numbers and settings */
	FORM_TIME, /* a multiple of the time */
	FORM_SUM, /* adds up: a sum of multiples of counts */
	FORM_MEAN, /* averages over time: a level, or a sum over the time */
};

struct term {
	double degree; /* NaN if it has none */
	enum form form;
	bool has_level; /* a FORM_MEAN with a level in it */
	bool needs_steady_levels;
	bool undeclared;
	bool shared, own; /* it has inputs that parallel scopes share, or that each has alone */
};

const char *perfcntr_quantity_name(enum quantity quantity)
{
	static const char *const names[] = {
		[QUANTITY_UNDECLARED] = "undeclared", [QUANTITY_COUNT] = "count",
		[QUANTITY_AMOUNT] = "amount",	      [QUANTITY_RATE] = "rate",
		[QUANTITY_LEVEL] = "level",	      [QUANTITY_RATIO] = "ratio",
		[QUANTITY_SETTING] = "setting",	      [QUANTITY_OTHER] = "other",
	};

	return (size_t)quantity < ARRAY_SIZE(names) ? names[quantity] : NULL;
}

static struct term input_term(const struct declaration *input, bool is_time)
{
	struct term term = {
		.degree = is_summed(input->quantity),
		.undeclared = input->quantity == QUANTITY_UNDECLARED,
		.shared = input->shared,
		.own = !input->shared && input->quantity != QUANTITY_SETTING,
	};

	if (is_summed(input->quantity))
		term.form = is_time ? FORM_TIME : FORM_SUM;
	else if (is_averaged(input->quantity))
		term.form = FORM_MEAN;
	else if (input->quantity == QUANTITY_SETTING)
		term.form = FORM_FIXED;
	term.has_level = term.form == FORM_MEAN;
	return term;
}

/* Adding 0 leaves a formula's degree as it is. So does max(A,1), which only guards a divisor. */
static bool fits_any_degree(enum op op, const struct node *node)
{
	return node->op == OP_NUMBER &&
	       (!node->number || (op == OP_MAX && node->number > 0 && node->number <= 1));
}

static double degree_of(const struct node *nodes, const struct node *node, double a, double b)
{
	switch (node->op) {
	case OP_PARTIAL:
	case OP_ABS:
		return a;
	case OP_SQRT:
		return a / 2;
	case OP_CBRT:
		return a / 3;
	case OP_MUL:
		return a + b;
	case OP_DIV:
		return a - b;
	case OP_ADD:
	case OP_ADD_MEASURED:
	case OP_SUB:
	case OP_MIN:
	case OP_MAX:
		if (fits_any_degree(node->op, &nodes[node->a]))
			return b;
		return a == b || fits_any_degree(node->op, &nodes[node->b]) ? a : NAN;
	default:
		if (node->op == OP_POW && nodes[node->b].op == OP_NUMBER)
			return a * nodes[node->b].number;
		return a == 0 && b == 0 ? 0 : NAN;
	}
}

static bool adds_up(enum form form)
{
	return form == FORM_TIME || form == FORM_SUM;
}

static enum form form_of_sum(enum form a, enum form b)
{
	if (adds_up(a) && adds_up(b))
		return max(a, b);
	if ((a == FORM_MEAN || a == FORM_FIXED) && (b == FORM_MEAN || b == FORM_FIXED))
		return FORM_MEAN;
	return FORM_OTHER;
}

static enum form form_of(const struct node *nodes, const struct node *node, enum form a,
			 enum form b)
{
	if (node->op == OP_PARTIAL || (a == FORM_FIXED && b == FORM_FIXED))
		return a;
	switch (node->op) {
	case OP_ADD:
	case OP_ADD_MEASURED:
	case OP_SUB:
		if (fits_any_degree(node->op, &nodes[node->a]))
			return b;
		return fits_any_degree(node->op, &nodes[node->b]) ? a : form_of_sum(a, b);
	case OP_MUL:
		if (a == FORM_FIXED || b == FORM_FIXED)
			return a == FORM_FIXED ? b : a;
		return min(a, b) == FORM_TIME && max(a, b) == FORM_MEAN ? FORM_SUM : FORM_OTHER;
	case OP_DIV:
		if (b == FORM_FIXED)
			return a;
		return adds_up(a) && b == FORM_TIME ? FORM_MEAN : FORM_OTHER;
	default:
		return FORM_OTHER;
	}
}

static struct term combine(const struct node *nodes, const struct node *node, const struct term *a,
			   const struct term *b)
{
	bool has_level = a->has_level || b->has_level;
	/* Over the same time, the ratio of two means is the ratio of two sums. */
	bool ratio_of_means = node->op == OP_DIV && a->form == FORM_MEAN && b->form == FORM_MEAN;
	struct term term = {
		.degree = degree_of(nodes, node, a->degree, b->degree),
		.form = form_of(nodes, node, a->form, b->form),
		.undeclared = a->undeclared || b->undeclared,
		.shared = a->shared || b->shared,
		.own = a->own || b->own,
	};

	term.has_level = has_level && term.form == FORM_MEAN;
	term.needs_steady_levels = a->needs_steady_levels || b->needs_steady_levels ||
				   (has_level && term.form == FORM_OTHER && !ratio_of_means);
	return term;
}

static enum quantity quantity_of(const struct term *term)
{
	if (term->undeclared)
		return QUANTITY_UNDECLARED;
	if (term->form == FORM_FIXED)
		return QUANTITY_SETTING;
	if (term->form == FORM_MEAN)
		return QUANTITY_RATE;
	if (adds_up(term->form))
		return QUANTITY_AMOUNT;
	return term->degree == 0 ? QUANTITY_RATIO : QUANTITY_OTHER;
}

int perfcntr_program_analyse(const struct perfcntr_program *program,
			     const struct declaration *inputs, struct behaviour *outputs)
{
	struct term *terms = perfcntr_alloc(program->num_nodes, sizeof(*terms));

	if (!terms)
		return -ENOMEM;
	for (size_t i = 0; i < program->num_nodes; i++) {
		const struct node *node = &program->nodes[i];

		if (i < program->num_inputs)
			terms[i] = input_term(&inputs[i], i == program->time_input);
		else if (has_operands(node))
			terms[i] = combine(program->nodes, node, &terms[node->a], &terms[node->b]);
		else if (node->op == OP_NUMBER)
			terms[i].form = FORM_FIXED;
		else
			terms[i].undeclared = true;
	}
	for (size_t i = 0; i < program->num_outputs; i++) {
		uint32_t node = program->outputs[i].node;
		const struct term *term = &terms[node];

		outputs[i] = (struct behaviour){
			.quantity = node < program->num_inputs ? inputs[node].quantity :
								 quantity_of(term),
			.has_total = term->degree == 0 || term->degree == 1,
			.grows = term->degree == 1 && !term->undeclared,
			.needs_steady_levels = term->needs_steady_levels,
			.shared = term->shared && !term->own,
		};
		/* Such as a thread's cycles less the time that all threads share. */
		if (outputs[i].quantity == QUANTITY_AMOUNT && term->shared && term->own)
			outputs[i].quantity = QUANTITY_OTHER;
	}
	free(terms);
	return 0;
}
