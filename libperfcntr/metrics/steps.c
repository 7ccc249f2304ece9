// SPDX-License-Identifier: MIT
/* Covers a program's graph with steps, by matching the patterns of steps.h. */
#include "program.h"
#include "steps.h"

struct use {
	uint32_t count; /* by other nodes and as an output */
	uint32_t output; /* one that it is, or NO_OUTPUT */
	bool is_read; /* by a step */
};

struct matcher {
	const struct node *nodes;
	struct use *uses;
	struct fused_step step;
};

static char symbol_of(enum op op)
{
	static const char symbols[OP_MEAN] = {
		[OP_PARTIAL] = '=', [OP_ADD] = '+', [OP_ADD_MEASURED] = '+', [OP_SUB] = '-',
		[OP_MUL] = '*',	    [OP_DIV] = '/', [OP_MIN] = '<',	     [OP_MAX] = '>',
	};

	return symbols[op];
}

/* A shared multiple of an input, such as 100*X, is cheaper to repeat than to store. */
static bool can_fuse(const struct matcher *m, uint32_t index)
{
	const struct node *node = &m->nodes[index];

	return index == m->step.node || m->uses[index].count == 1 ||
	       (node->op == OP_MUL && m->nodes[node->a].op == OP_NUMBER &&
		m->nodes[node->b].op == OP_INPUT);
}

/* Returns the rest of @pattern if its first term fits the node, and otherwise NULL. */
static const char *match(struct matcher *m, const char *pattern, uint32_t index)
{
	const struct node *node = &m->nodes[index];
	const char *rest;

	if (!pattern)
		return NULL;
	if (*pattern == 'K') {
		m->step.k = node->number;
		return node->op == OP_NUMBER ? pattern + 1 : NULL;
	}
	if (*pattern >= 'A' && *pattern <= 'D') {
		m->step.operands[*pattern - 'A'] = index;
		return pattern + 1;
	}
	if (*pattern != symbol_of(node->op) || !can_fuse(m, index))
		return NULL;
	if (*pattern == '=')
		return match(m, pattern + 1, node->a);
	rest = match(m, match(m, pattern + 1, node->a), node->b);
	if (!rest && (*pattern == '+' || *pattern == '*'))
		rest = match(m, match(m, pattern + 1, node->b), node->a);
	return rest;
}

static struct fused_step choose_step(struct matcher *m, uint32_t index)
{
	static const char *const patterns[] = {
#define X(name, pattern, result) pattern,
		ARITHMETIC_STEPS(X)
#undef X
	};
	const struct node *node = &m->nodes[index];
	struct fused_step *step = &m->step;
	const char *loaded = "AB";

	*step = (struct fused_step){ .op = node->op, .node = index };
	step->output = m->uses[index].is_read ? NO_OUTPUT : m->uses[index].output;
	while (step->kind < STEP_CALL && !match(m, patterns[step->kind], index))
		step->kind++;
	if (step->kind < STEP_CALL) {
		loaded = patterns[step->kind];
	} else {
		step->operands[0] = node->a;
		step->operands[1] = node->b;
	}
	for (int i = 0; i < MAX_OPERANDS; i++) {
		if (!strchr(loaded, 'A' + i))
			step->operands[i] = step->operands[*strpbrk(loaded, "AB") - 'A'];
		m->uses[step->operands[i]].is_read = true;
	}
	return *step;
}

static void count_uses(const struct perfcntr_program *program, struct use *uses)
{
	for (size_t i = 0; i < program->num_nodes; i++) {
		uses[i].output = NO_OUTPUT;
		if (has_operands(&program->nodes[i])) {
			uses[program->nodes[i].a].count++;
			uses[program->nodes[i].b].count++;
		}
	}
	for (uint32_t i = 0; i < program->num_outputs; i++) {
		struct use *use = &uses[program->outputs[i].node];

		use->count++;
		use->is_read = use->output != NO_OUTPUT; /* two outputs each take a copy */
		use->output = i;
	}
}

/* An output that is a leaf or a temporary is copied. */
static void add_copies(struct perfcntr_program *program, const struct use *uses)
{
	for (uint32_t i = 0; i < program->num_outputs; i++) {
		uint32_t node = program->outputs[i].node;

		if (uses[node].is_read || !has_operands(&program->nodes[node]))
			program->steps[program->num_steps++] = (struct fused_step){
				.kind = STEP_COPY,
				.node = node,
				.output = i,
				.operands = { node, node, node, node },
			};
	}
}

int perfcntr_program_choose_steps(struct perfcntr_program *program)
{
	struct matcher m = { .nodes = program->nodes };

	if (!arena_array(&program->arena, program->steps,
			 program->num_nodes + program->num_outputs))
		return -ENOMEM;
	m.uses = perfcntr_alloc(program->num_nodes, sizeof(*m.uses));
	if (!m.uses)
		return -ENOMEM;
	count_uses(program, m.uses);
	/* Backward, since a node needs a step only if no later step has taken it in. */
	program->steps += program->num_nodes;
	for (uint32_t i = program->num_nodes; i--;) {
		if (has_operands(&m.nodes[i]) &&
		    (m.uses[i].is_read || m.uses[i].output != NO_OUTPUT)) {
			*--program->steps = choose_step(&m, i);
			program->num_steps++;
		}
	}
	add_copies(program, m.uses);
	free(m.uses);
	return 0;
}
