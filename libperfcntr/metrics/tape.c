// SPDX-License-Identifier: MIT
/* Turns a program's graph into steps: fuses operations, and sorts like steps into runs. */
#include "program.h"

#define NO_SLOT UINT32_MAX
#define OUTPUT_USES (1 << 24) /* more than all the nodes can add */
#define LAST_LEVEL UINT32_MAX /* for the steps that no other waits for */

/* A step whose operands are still nodes. */
struct draft {
	uint32_t level, kind, node;
	uint32_t operands[4];
	uint32_t to;
};

struct use {
	uint64_t count;
	uint32_t level, slot;
	bool needed; /* some step takes it as an operand */
};

struct assembler {
	struct perfcntr_program *program;
	const struct node *nodes;
	struct use *uses;
	struct draft *drafts;
	size_t num_drafts;
};

/* The step that would do just this node. */
static enum step_kind kind_of(const struct assembler *as, uint32_t index)
{
	const struct node *node = &as->nodes[index];

	switch (node->op) {
	case OP_PARTIAL:
		return STEP_COPY;
	case OP_ADD:
	case OP_ADD_MEASURED:
		return STEP_ADD;
	case OP_SUB:
		return STEP_SUB;
	case OP_MUL:
		return as->nodes[node->a].op == OP_NUMBER ? STEP_SCALE : STEP_MUL;
	case OP_DIV:
		return STEP_DIV;
	default:
		return STEP_CALL;
	}
}

/* A shared multiple of an input, such as 100*X, is cheaper to repeat than to store. */
static bool can_fuse(const struct assembler *as, uint32_t index, enum step_kind kind)
{
	if (kind_of(as, index) != kind)
		return false;
	return as->uses[index].count == 1 ||
	       (kind == STEP_SCALE && as->nodes[as->nodes[index].b].op == OP_INPUT);
}

/* Makes a node's operands the two from @first on. */
static void fuse(const struct assembler *as, struct draft *draft, int first, uint32_t node)
{
	draft->operands[first] = as->nodes[node].a;
	draft->operands[first + 1] = as->nodes[node].b;
}

/* Finds (A inner B) outer C, and if the outer operation commutes, C outer (A inner B). */
static void fuse_three(const struct assembler *as, struct draft *draft)
{
	static const struct {
		enum step_kind inner, outer, fused;
	} rules[] = {
		{ STEP_ADD, STEP_ADD, STEP_ADD_ADD },	  { STEP_SCALE, STEP_ADD, STEP_SCALE_ADD },
		{ STEP_ADD, STEP_MUL, STEP_ADD_MUL },	  { STEP_ADD, STEP_SCALE, STEP_ADD_MUL },
		{ STEP_DIV, STEP_MUL, STEP_DIV_MUL },	  { STEP_DIV, STEP_SCALE, STEP_DIV_MUL },
		{ STEP_SCALE, STEP_DIV, STEP_SCALE_DIV },
	};
	const struct node *node = &as->nodes[draft->node];

	for (size_t i = 0; i < ARRAY_SIZE(rules); i++) {
		bool left = can_fuse(as, node->a, rules[i].inner);
		bool right = node->op != OP_DIV && can_fuse(as, node->b, rules[i].inner);

		if (draft->kind == rules[i].outer && (left || right)) {
			fuse(as, draft, 0, left ? node->a : node->b);
			draft->operands[2] = draft->operands[3] = left ? node->b : node->a;
			draft->kind = rules[i].fused;
		}
	}
}

static void fuse_divisor(const struct assembler *as, struct draft *draft, uint32_t divisor)
{
	if (can_fuse(as, divisor, STEP_MUL) || can_fuse(as, divisor, STEP_SCALE))
		draft->kind = STEP_SCALE_DIV_MUL;
	else if (can_fuse(as, divisor, STEP_ADD))
		draft->kind = STEP_SCALE_DIV_ADD;
	else
		return;
	fuse(as, draft, 2, divisor);
}

static void choose_step(struct assembler *as, uint32_t index)
{
	const struct node *node = &as->nodes[index];
	struct draft *draft = &as->drafts[as->num_drafts++];

	*draft = (struct draft){
		.kind = kind_of(as, index),
		.node = index,
		.operands = { node->a, node->b, node->a, node->a },
	};
	fuse_three(as, draft);
	if (draft->kind == STEP_SCALE_DIV)
		fuse_divisor(as, draft, node->b);
	for (size_t i = 0; i < ARRAY_SIZE(draft->operands); i++)
		as->uses[draft->operands[i]].needed = true;
}

static void count_uses(struct assembler *as)
{
	const struct perfcntr_program *program = as->program;

	for (size_t i = 0; i < program->num_nodes; i++) {
		as->uses[i].slot = i < program->num_inputs ? program->num_outputs + i : NO_SLOT;
		if (has_operands(&as->nodes[i])) {
			as->uses[as->nodes[i].a].count++;
			as->uses[as->nodes[i].b].count++;
		}
	}
	for (size_t i = 0; i < program->num_outputs; i++)
		as->uses[program->outputs[i].node].count += OUTPUT_USES;
}

/* An output that no step reads is delivered by the step that computes it; any other is copied. */
static void place_output(struct assembler *as, uint32_t index)
{
	uint32_t node = as->program->outputs[index].node;
	struct use *use = &as->uses[node];

	if (use->slot == NO_SLOT && has_operands(&as->nodes[node])) {
		use->slot = index;
		if (!use->needed && use->count < 2 * OUTPUT_USES) {
			use->level = LAST_LEVEL;
			return;
		}
	}
	as->drafts[as->num_drafts++] =
		(struct draft){ LAST_LEVEL, STEP_COPY, node, { node, node, node, node }, index };
}

static void assign_slots(struct assembler *as)
{
	struct perfcntr_program *program = as->program;
	uint32_t next = program->num_outputs + program->num_inputs;
	size_t num_computed = as->num_drafts;

	for (uint32_t i = 0; i < program->num_outputs; i++)
		place_output(as, i);
	for (size_t i = program->num_inputs; i < program->num_nodes; i++) {
		if (!has_operands(&as->nodes[i])) {
			as->uses[i].slot = next++;
			program->num_constants++;
		}
	}
	for (size_t i = num_computed; i--;) {
		struct draft *draft = &as->drafts[i];
		struct use *use = &as->uses[draft->node];

		for (size_t j = 0; j < ARRAY_SIZE(draft->operands); j++)
			use->level = max(use->level, as->uses[draft->operands[j]].level + 1);
		if (use->slot == NO_SLOT)
			use->slot = next++;
		draft->level = use->level;
		draft->to = use->slot;
	}
	program->num_slots = next;
}

static int compare_drafts(const void *left, const void *right)
{
	const struct draft *a = left, *b = right;

	if (a->level != b->level)
		return a->level < b->level ? -1 : 1;
	if (a->kind != b->kind)
		return a->kind < b->kind ? -1 : 1;
	return a->to < b->to ? -1 : a->to > b->to;
}

static bool share_a_run(const struct draft *a, const struct draft *b)
{
	return a->kind == b->kind && a->level == b->level;
}

static void write_step(const struct assembler *as, const struct draft *draft, struct steps *steps,
		       int which)
{
	steps->k[which] = as->nodes[draft->operands[0]].number;
	steps->to[which] = draft->to;
	steps->a[which] = as->uses[draft->operands[0]].slot;
	steps->b[which] = as->uses[draft->operands[1]].slot;
	steps->c[which] = as->uses[draft->operands[2]].slot;
	steps->d[which] = draft->kind == STEP_CALL ? as->nodes[draft->node].op :
						     as->uses[draft->operands[3]].slot;
}

static int write_tape(struct assembler *as)
{
	struct perfcntr_program *program = as->program;
	const struct draft *draft = as->drafts, *end = draft + as->num_drafts;
	struct steps *steps;

	if (!arena_array(&program->arena, steps, as->num_drafts) ||
	    !arena_array(&program->arena, program->runs, as->num_drafts) ||
	    !arena_array(&program->arena, program->slots, program->num_slots))
		return -ENOMEM;
	for (size_t i = program->num_inputs; i < program->num_nodes; i++)
		if (!has_operands(&as->nodes[i]))
			program->slots[as->uses[i].slot] =
				as->nodes[i].op == OP_NUMBER ? as->nodes[i].number : NAN;
	qsort(as->drafts, as->num_drafts, sizeof(*as->drafts), compare_drafts);
	for (; draft < end; draft++) {
		if (draft == as->drafts || !share_a_run(draft - 1, draft))
			program->runs[program->num_runs++] = (struct run){
				.first = steps,
				.kind = draft->kind,
				.delivers = draft->level == LAST_LEVEL,
			};
		write_step(as, draft, steps, 0);
		draft += draft + 1 < end && share_a_run(draft, draft + 1);
		write_step(as, draft, steps, 1);
		program->runs[program->num_runs - 1].end = ++steps;
	}
	return 0;
}

int perfcntr_tape_build(struct perfcntr_program *program)
{
	struct assembler as = { .program = program, .nodes = program->nodes };
	struct arena scratch = { 0 };
	int err = -ENOMEM;

	if (arena_array(&scratch, as.uses, program->num_nodes) &&
	    arena_array(&scratch, as.drafts, program->num_nodes + program->num_outputs)) {
		count_uses(&as);
		for (uint32_t i = program->num_nodes; i--;)
			if (has_operands(&as.nodes[i]) &&
			    (as.uses[i].needed || as.uses[i].count >= OUTPUT_USES))
				choose_step(&as, i);
		assign_slots(&as);
		err = write_tape(&as);
	}
	perfcntr_arena_free(&scratch);
	return err;
}
