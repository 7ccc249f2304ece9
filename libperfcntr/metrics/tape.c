// SPDX-License-Identifier: MIT
/* Turns a program's graph into steps: fuses operations, and sorts like steps into runs. */
#include "program.h"

#define NO_SLOT UINT32_MAX

/* A step whose operands are still nodes. */
struct draft {
	uint32_t level, kind, node;
	uint32_t operands[4];
	uint32_t to;
};

struct use {
	uint32_t count, level, slot;
	bool fused;
};

struct assembler {
	struct perfcntr_program *program;
	const struct node *nodes;
	struct use *uses;
	struct draft *drafts;
	size_t num_drafts;
};

static enum op op_of(const struct node *node)
{
	return node->op == OP_ADD_MEASURED ? OP_ADD : node->op;
}

static bool can_fuse(const struct assembler *as, uint32_t node, enum op op)
{
	return op_of(&as->nodes[node]) == op && as->uses[node].count == 1;
}

/* Makes a node's operands the two from @first on. */
static void fuse(struct assembler *as, struct draft *draft, int first, uint32_t node)
{
	as->uses[node].fused = true;
	draft->operands[first] = as->nodes[node].a;
	draft->operands[first + 1] = as->nodes[node].b;
}

/* Tries (A inner B) op C, and for an operation that commutes, C op (A inner B). */
static bool fuse_three(struct assembler *as, struct draft *draft, enum op inner,
		       enum step_kind kind)
{
	const struct node *node = &as->nodes[draft->node];
	bool left = can_fuse(as, node->a, inner);

	if (!left && (node->op == OP_DIV || !can_fuse(as, node->b, inner)))
		return false;
	fuse(as, draft, 0, left ? node->a : node->b);
	draft->operands[2] = draft->operands[3] = left ? node->b : node->a;
	draft->kind = kind;
	return true;
}

static void choose_division(struct assembler *as, struct draft *draft, uint32_t divisor)
{
	if (!fuse_three(as, draft, OP_MUL, STEP_MUL_DIV)) {
		draft->kind = STEP_DIV;
	} else if (can_fuse(as, divisor, OP_MUL) || can_fuse(as, divisor, OP_ADD)) {
		draft->kind = as->nodes[divisor].op == OP_MUL ? STEP_MUL_DIV_MUL : STEP_MUL_DIV_ADD;
		fuse(as, draft, 2, divisor);
	}
}

static void choose_step(struct assembler *as, uint32_t index)
{
	const struct node *node = &as->nodes[index];
	struct draft *draft = &as->drafts[as->num_drafts++];

	*draft =
		(struct draft){ .node = index, .operands = { node->a, node->b, node->a, node->a } };
	switch (op_of(node)) {
	case OP_ADD:
		if (!fuse_three(as, draft, OP_ADD, STEP_ADD_ADD) &&
		    !fuse_three(as, draft, OP_MUL, STEP_MUL_ADD))
			draft->kind = STEP_ADD;
		break;
	case OP_MUL:
		if (!fuse_three(as, draft, OP_DIV, STEP_DIV_MUL) &&
		    !fuse_three(as, draft, OP_ADD, STEP_ADD_MUL))
			draft->kind = STEP_MUL;
		break;
	case OP_DIV:
		choose_division(as, draft, node->b);
		break;
	case OP_SUB:
		draft->kind = STEP_SUB;
		break;
	default:
		draft->kind = node->op == OP_PARTIAL ? STEP_COPY : STEP_CALL;
	}
}

static void count_uses(struct assembler *as)
{
	const struct perfcntr_program *program = as->program;

	for (size_t i = 0; i < program->num_nodes; i++) {
		as->uses[i].slot = i < program->num_inputs ? i : NO_SLOT;
		if (has_operands(&as->nodes[i])) {
			as->uses[as->nodes[i].a].count++;
			as->uses[as->nodes[i].b].count++;
		}
	}
	for (size_t i = 0; i < program->num_outputs; i++)
		as->uses[program->outputs[i].node].count += 2;
}

/* A step writes straight into its output's slot; any other output is a copy. */
static void assign_slots(struct assembler *as)
{
	struct perfcntr_program *program = as->program;
	size_t num_computed = as->num_drafts;
	uint32_t next = program->num_inputs;

	for (size_t i = 0; i < program->num_outputs; i++, next++) {
		uint32_t node = program->outputs[i].node;

		if (has_operands(&as->nodes[node]) && as->uses[node].slot == NO_SLOT)
			as->uses[node].slot = next;
		else
			as->drafts[as->num_drafts++] = (struct draft){
				UINT32_MAX, STEP_COPY, node, { node, node, node, node }, next
			};
	}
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

static int write_tape(struct assembler *as)
{
	struct perfcntr_program *program = as->program;
	const struct use *uses = as->uses;

	if (!arena_array(&program->arena, program->steps, as->num_drafts) ||
	    !arena_array(&program->arena, program->runs, as->num_drafts) ||
	    !arena_array(&program->arena, program->slots, program->num_slots))
		return -ENOMEM;
	for (size_t i = program->num_inputs; i < program->num_nodes; i++)
		if (!has_operands(&as->nodes[i]))
			program->slots[uses[i].slot] =
				as->nodes[i].op == OP_NUMBER ? as->nodes[i].number : NAN;
	qsort(as->drafts, as->num_drafts, sizeof(*as->drafts), compare_drafts);
	for (size_t i = 0; i < as->num_drafts; i++) {
		const struct draft *draft = &as->drafts[i];
		const uint32_t *from = draft->operands;

		program->steps[i] = (struct step){
			draft->to,
			uses[from[0]].slot,
			uses[from[1]].slot,
			uses[from[2]].slot,
			draft->kind == STEP_CALL ? as->nodes[draft->node].op : uses[from[3]].slot,
		};
		if (!i || draft->kind != draft[-1].kind)
			program->runs[program->num_runs++].kind = draft->kind;
		program->runs[program->num_runs - 1].count++;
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
			if (has_operands(&as.nodes[i]) && !as.uses[i].fused)
				choose_step(&as, i);
		assign_slots(&as);
		err = write_tape(&as);
	}
	perfcntr_arena_free(&scratch);
	return err;
}
