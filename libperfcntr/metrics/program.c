// SPDX-License-Identifier: MIT
#include "eval.h"

#define MAX_VISITS (1 << 24)

/* What is needed only while a program is built. */
struct builder {
	struct perfcntr_program *program;
	struct arena arena;
	struct columns columns;
	struct graph graph;
	uint32_t *roots;
};

static int add_inputs(struct builder *b, uint32_t *renumbered)
{
	struct perfcntr_program *program = b->program;
	uint32_t *node_of_column;

	if (!arena_array(&b->arena, node_of_column, b->columns.count))
		return -ENOMEM;
	for (uint32_t i = 0; i < b->graph.nodes.count; i++) {
		if (renumbered[i] && b->graph.nodes.at[i].op == OP_INPUT) {
			node_of_column[b->graph.nodes.at[i].a] = i;
			program->num_inputs++;
		}
	}
	if (!arena_array(&program->arena, program->input_names, program->num_inputs) ||
	    !arena_array(&program->arena, program->input_columns, program->num_inputs) ||
	    !arena_array(&program->arena, program->declarations, program->num_inputs))
		return -ENOMEM;
	for (size_t column = 0; column < b->columns.count; column++) {
		const char *name = b->columns.names[column];
		size_t input = program->num_nodes;

		if (!node_of_column[column])
			continue;
		renumbered[node_of_column[column]] = program->num_nodes++;
		program->nodes[input] = b->graph.nodes.at[node_of_column[column]];
		program->input_columns[input] = column;
		program->declarations[input] = perfcntr_columns_declaration(&b->columns, column);
		if (program->declarations[input].counts_rows)
			program->rows_input = input;
		else if (!strcmp(name, PERFCNTR_TIME))
			program->time_input = input;
		program->input_names[input] =
			perfcntr_arena_text(&program->arena, name, strlen(name));
		if (!program->input_names[input])
			return -ENOMEM;
	}
	return 0;
}

/* Copies the nodes that the outputs depend on. */
static int add_nodes(struct builder *b)
{
	struct perfcntr_program *program = b->program;
	const struct node *nodes = b->graph.nodes.at;
	uint32_t *renumbered; /* at first, 1 for each such node */
	size_t live = 0;

	if (!arena_array(&b->arena, renumbered, b->graph.nodes.count))
		return -ENOMEM;
	for (size_t i = 0; i < program->num_outputs; i++)
		renumbered[b->roots[i]] = 1;
	for (size_t i = b->graph.nodes.count; i--;) {
		live += renumbered[i];
		if (renumbered[i] && has_operands(&nodes[i]))
			renumbered[nodes[i].a] = renumbered[nodes[i].b] = 1;
	}
	if (!arena_array(&program->arena, program->nodes, live) || add_inputs(b, renumbered))
		return -ENOMEM;
	for (size_t i = 0; i < b->graph.nodes.count; i++) {
		struct node node = nodes[i];

		if (node.op == OP_INPUT || !renumbered[i])
			continue;
		if (has_operands(&node)) {
			node.a = renumbered[node.a];
			node.b = renumbered[node.b];
		}
		renumbered[i] = program->num_nodes;
		program->nodes[program->num_nodes++] = node;
	}
	for (size_t i = 0; i < program->num_outputs; i++)
		program->outputs[i].node = renumbered[b->roots[i]];
	return 0;
}

static int describe_outputs(struct perfcntr_program *program)
{
	size_t visits = 0;

	for (size_t i = 0; i < program->num_outputs; i++) {
		struct output *output = &program->outputs[i];
		const struct node *node = &program->nodes[output->node];
		size_t count = perfcntr_program_list_nodes(program, i);

		visits += count;
		if (visits > MAX_VISITS)
			return perfcntr_fail(E2BIG, "the metrics add up to more than %d operations",
					     MAX_VISITS);
		while (output->num_needs < count &&
		       program->node_list[output->num_needs] < program->num_inputs)
			output->num_needs++;
		if (!arena_array(&program->arena, output->needs, output->num_needs))
			return -ENOMEM;
		for (size_t j = 0; j < output->num_needs; j++)
			output->needs[j] = program->node_list[j];
		output->first_need = program->num_needs;
		program->num_needs += output->num_needs;
		program->lenient |= node->lenient;
		program->least_status[i] = node->op == OP_ABSENT ? PERFCNTR_MISSING_INPUT :
					   node->partial	 ? PERFCNTR_PARTIAL :
								   PERFCNTR_OK;
	}
	return 0;
}

static int find_percentages(struct builder *b, const struct program_spec *spec)
{
	const struct perfcntr_catalog *catalog = b->columns.catalog;
	struct perfcntr_program *program = b->program;

	if (!arena_array(&program->arena, program->percentages, program->num_outputs))
		return -ENOMEM;
	for (size_t i = 0; i < program->num_outputs; i++) {
		int index = perfcntr_catalog_match(catalog, spec->outputs[i % spec->num_outputs]);

		if (index >= 0 && !strcmp(catalog->entries.at[index].unit, "percent") &&
		    !strcmp(catalog->entries.at[index].file, PERFCNTR_BUILT_IN)) {
			program->percentages[program->num_percentages++] = i;
			program->outputs[i].is_percentage = true;
		}
	}
	return 0;
}

static int build(struct builder *b, const struct program_spec *spec)
{
	struct perfcntr_program *program = b->program;
	struct arena *arena = &program->arena;
	int err;

	if (!arena_array(&b->arena, b->roots, program->num_outputs) ||
	    !arena_array(arena, program->outputs, program->num_outputs) ||
	    !arena_array(arena, program->least_status, program->num_outputs))
		return -ENOMEM;
	err = perfcntr_compile(&b->columns, spec, &b->graph, b->roots);
	if (!err)
		err = add_nodes(b);
	if (err)
		return err;
	if (!arena_array(arena, program->node_values, program->num_nodes) ||
	    !arena_array(arena, program->node_status, program->num_nodes) ||
	    !arena_array(arena, program->node_list, program->num_nodes) ||
	    !arena_array(arena, program->node_is_listed, program->num_nodes))
		return -ENOMEM;
	err = describe_outputs(program);
	if (!err)
		err = find_percentages(b, spec);
	if (!err)
		err = perfcntr_program_choose_steps(program);
	return err ? err : perfcntr_sample_tape_build(program);
}

int perfcntr_program_build(const struct perfcntr_catalog *catalog, const struct program_spec *spec,
			   struct perfcntr_program **program)
{
	struct builder b = { .program = perfcntr_alloc(1, sizeof(*b.program)) };
	int err;

	if (!b.program)
		return -ENOMEM;
	b.program->num_outputs = spec->num_outputs * (spec->with_recomputed ? 2 : 1);
	b.program->time_input = b.program->rows_input = NO_INPUT;
	b.program->lanes = perfcntr_choose_lanes();
	err = perfcntr_columns_init(&b.columns, catalog, &spec->offer);
	if (!err)
		err = build(&b, spec);
	perfcntr_columns_free(&b.columns);
	perfcntr_graph_free(&b.graph);
	perfcntr_arena_free(&b.arena);
	if (err)
		perfcntr_program_free(b.program);
	else
		*program = b.program;
	return err;
}

int perfcntr_program_new(const struct perfcntr_catalog *catalog, const char *const *outputs,
			 size_t num_outputs, const struct perfcntr_program_opts *opts,
			 struct perfcntr_program **program)
{
	struct program_spec spec = { .outputs = outputs, .num_outputs = num_outputs };
	struct perfcntr_program_opts ours;
	int err = perfcntr_copy_in(&ours, sizeof(ours), opts);

	spec.offer = (struct offer){ .names = ours.columns, .count = ours.num_columns };
	spec.allow_missing = ours.allow_missing;
	return err ? err : perfcntr_program_build(catalog, &spec, program);
}

void perfcntr_program_free(struct perfcntr_program *program)
{
	if (!program)
		return;
	perfcntr_arena_free(&program->arena);
	free(program);
}

size_t perfcntr_program_num_inputs(const struct perfcntr_program *program)
{
	return program->num_inputs;
}

const char *perfcntr_program_input_name(const struct perfcntr_program *program, size_t input)
{
	return program->input_names[input];
}

size_t perfcntr_program_input_column(const struct perfcntr_program *program, size_t input)
{
	return program->input_columns[input];
}

size_t perfcntr_program_num_outputs(const struct perfcntr_program *program)
{
	return program->num_outputs;
}

size_t perfcntr_program_needs(const struct perfcntr_program *program, size_t output,
			      const size_t **inputs)
{
	*inputs = program->outputs[output].needs;
	return program->outputs[output].num_needs;
}

bool perfcntr_program_can_compute(const struct perfcntr_program *program, size_t output)
{
	return program->least_status[output] != PERFCNTR_MISSING_INPUT;
}
