// SPDX-License-Identifier: MIT
/*
 * What page/totals.js needs for the totals of any stretch of points: each point's subtotals, and
 * the compiled formulas. The library has already chosen which samples count; the page only adds.
 */
#include <math.h>

#include "report.h"

static const struct perfcntr_program *program_of(const struct report *report)
{
	return report->sink.query->program;
}

static struct subtotal *subtotal_at(struct report *report, size_t point, size_t output)
{
	return &report->subtotals.at[point * program_of(report)->num_outputs + output];
}

static double *inputs_at(struct report *report, size_t point, size_t output)
{
	const size_t *first = report->subtotals.first_input;

	return &report->subtotals
			.inputs[point * first[program_of(report)->num_outputs] + first[output]];
}

int subtotals_begin(struct report *report)
{
	struct perfcntr_program *program = report->sink.query->program;
	struct subtotals *subtotals = &report->subtotals;
	size_t num_outputs = program->num_outputs, max_points = report->points.max_points;
	struct arena *arena = &report->arena;

	if (!arena_array(arena, subtotals->first_input, num_outputs + 1))
		return -ENOMEM;
	for (size_t i = 0; i < num_outputs; i++)
		subtotals->first_input[i + 1] =
			subtotals->first_input[i] + program->outputs[i].num_needs;
	if (!arena_array(arena, subtotals->at, max_points * num_outputs) ||
	    !arena_array(arena, subtotals->inputs,
			 max_points * subtotals->first_input[num_outputs]) ||
	    !arena_array(arena, subtotals->open_inputs, program->num_inputs))
		return -ENOMEM;
	subtotals->unusable = report->sink.query->shape.replayed;
	return perfcntr_totals_new(program, NULL, &subtotals->open);
}

static void join(struct report *report, size_t point, size_t output, const struct subtotal *from,
		 const double *from_inputs)
{
	const struct perfcntr_program *program = program_of(report);
	const struct output *needs = &program->outputs[output];
	struct subtotal *to = subtotal_at(report, point, output);
	double *inputs = inputs_at(report, point, output);

	to->measured += from->measured;
	to->missed += from->missed;
	to->elsewhere += from->elsewhere;
	to->unassigned += from->unassigned;
	to->status = max(to->status, from->status);
	to->fault = max(to->fault, from->fault);
	for (size_t i = 0; from->measured && i < needs->num_needs; i++)
		inputs[i] += is_summed(program->declarations[needs->needs[i]].quantity) ?
				     from_inputs[i] :
				     (from_inputs[i] - inputs[i]) * (from->measured / to->measured);
}

void subtotals_halve(struct report *report)
{
	const struct perfcntr_program *program = program_of(report);

	for (size_t p = 1; p < report->points.max_points; p++) {
		for (size_t i = 0; i < program->num_outputs; i++) {
			double *inputs = inputs_at(report, p, i);

			join(report, p / 2, i, subtotal_at(report, p, i), inputs);
			*subtotal_at(report, p, i) = (struct subtotal){ 0 };
			memset(inputs, 0, program->outputs[i].num_needs * sizeof(*inputs));
		}
	}
}

void subtotals_close_point(struct report *report)
{
	struct subtotals *subtotals = &report->subtotals;
	size_t point;

	if (!subtotals->num_rows)
		return;
	point = report_point_of(report, subtotals->num_rows - 1);
	for (size_t i = 0; i < program_of(report)->num_outputs; i++) {
		const struct subtotal part =
			perfcntr_totals_subtotal(subtotals->open, i, subtotals->open_inputs);

		join(report, point, i, &part, subtotals->open_inputs);
	}
	perfcntr_totals_clear(subtotals->open);
}

/*
 * Notes what rules out the totals of a stretch. One such thing is a hole between a row's samples:
 * the page takes a row to start at its end less its length, and would cut at the wrong time.
 */
static void check_sample(struct subtotals *subtotals, const struct perfcntr_block *samples,
			 size_t i, uint64_t index)
{
	if (!subtotals->num_rows)
		subtotals->first_pass = samples->pass[i];
	subtotals->several_passes |= samples->pass[i] != subtotals->first_pass;
	subtotals->unusable |= runs_side_by_side(samples->scopes[i].kind) ||
			       samples->flags[i] & PERFCNTR_SUPERSEDED ||
			       (index < subtotals->num_rows &&
				sample_start_ns(samples, i) != subtotals->last_end_ns);
	subtotals->last_end_ns = samples->time_ns[i];
	subtotals->num_rows = index + 1;
}

int subtotals_add(struct report *report, const uint64_t *indices)
{
	const struct perfcntr_block *samples = report->sink.query->samples;
	struct subtotals *subtotals = &report->subtotals;
	size_t count = samples->num_samples;
	int err = 0;

	for (size_t first = 0, end; !err && !subtotals->unusable && first < count; first = end) {
		uint64_t step, next_point;

		if (indices[first] == subtotals->num_rows &&
		    indices[first] % report->points.rows_per_point == 0)
			subtotals_close_point(report);
		report_point_of(report, indices[first]);
		step = report->points.rows_per_point;
		next_point = (indices[first] / step + 1) * step;
		for (end = first; end < count && indices[end] < next_point; end++)
			check_sample(subtotals, samples, end, indices[end]);
		err = perfcntr_totals_add(subtotals->open, samples, first, end - first);
	}
	return err;
}

/* The columns that follow these are the output's inputs. */
enum column {
	MEASURED,
	MISSED,
	ELSEWHERE,
	STATUS,
	FAULT,
	FIRST_INPUT,
};

static double value_at(struct report *report, size_t point, size_t output, size_t column)
{
	const struct subtotal *part = subtotal_at(report, point, output);
	bool several_passes = report->subtotals.several_passes;

	switch (column) {
	case MEASURED:
		return part->measured;
	case MISSED:
		return part->missed + (several_passes ? 0 : part->unassigned);
	case ELSEWHERE:
		return part->elsewhere + (several_passes ? part->unassigned : 0);
	case STATUS:
		return part->status;
	case FAULT:
		return part->fault;
	default:
		return inputs_at(report, point, output)[column - FIRST_INPUT];
	}
}

/* Metrics share most columns, so each is kept once in @columns, and only its index is put. */
static void put_column(struct report *report, size_t output, size_t column, struct names *columns,
		       struct buffer *out)
{
	struct buffer text = { 0 };
	int number;

	for (size_t p = 0; p < num_points(&report->points); p++)
		put_element(&text, value_at(report, p, output, column));
	number = perfcntr_names_add(columns, buffer_string(&text, out));
	out->failed |= number < 0;
	put_element(out, number);
	free(text.at);
}

static bool is_percentage(const struct perfcntr_program *program, size_t output)
{
	for (size_t i = 0; i < program->num_percentages; i++)
		if (program->percentages[i] == output)
			return true;
	return false;
}

static void put_recipe(struct report *report, size_t index, struct names *columns,
		       struct buffer *out)
{
	const struct perfcntr_program *program = program_of(report);
	const struct output *output = &program->outputs[index];

	put_char(out, '{');
	put_json_number(out, "node", output->node);
	if (is_percentage(program, index))
		put_format(out, ",\"limits\":[%d,%d]", -PERCENT_TOLERANCE, 100 + PERCENT_TOLERANCE);
	open_list(out, "needs");
	for (size_t i = 0; i < output->num_needs; i++)
		put_element(out, (double)output->needs[i]);
	close_with(out, "]");
	open_list(out, "columns");
	for (size_t column = 0; column < FIRST_INPUT + output->num_needs; column++)
		put_column(report, index, column, columns, out);
	close_with(out, "]},");
}

static void put_graph(const struct perfcntr_program *program, struct buffer *out)
{
	static const char *const names[] = {
		[OP_PARTIAL] = "same", [OP_ABS] = "abs",   [OP_FLOOR] = "floor",
		[OP_CEIL] = "ceil",    [OP_SQRT] = "sqrt", [OP_CBRT] = "cbrt",
		[OP_LOG] = "log",      [OP_EXP] = "exp",   [OP_SIN] = "sin",
		[OP_COS] = "cos",      [OP_TAN] = "tan",   [OP_ASIN] = "asin",
		[OP_ACOS] = "acos",    [OP_ATAN] = "atan", [OP_ADD] = "+",
		[OP_SUB] = "-",	       [OP_MUL] = "*",	   [OP_ADD_MEASURED] = "+",
		[OP_DIV] = "/",	       [OP_MOD] = "%",	   [OP_POW] = "pow",
		[OP_MIN] = "min",      [OP_MAX] = "max",
	};

	open_list(out, "nodes");
	for (size_t i = 0; i < program->num_nodes; i++) {
		const struct node *node = &program->nodes[i];

		if (i < program->num_inputs)
			put_text(out, is_summed(program->declarations[i].quantity) ? "\"sum\"," :
										     "\"mean\",");
		else if (has_operands(node))
			put_format(out, "[\"%s\",%u,%u],", names[node->op], node->a, node->b);
		else
			put_element(out, node->op == OP_NUMBER ? node->number : NAN);
	}
	close_with(out, "]\n");
}

void put_subtotals(struct report *report, struct buffer *out)
{
	/* Each takes some 20 bytes of the page. */
	static const size_t max_nodes = 50000;
	struct perfcntr_query *query = report->sink.query;
	struct names columns = { 0 };

	if (report->subtotals.unusable || report->subtotals.num_rows != report->points.num_rows ||
	    query->program->num_nodes > max_nodes)
		return;
	put_json_key(out, "subtotals");
	put_char(out, '{');
	put_graph(query->program, out);
	open_list(out, "recipes");
	for (size_t m = 0; m < query->outputs.count; m++)
		put_recipe(report, perfcntr_rows_total_output(query, m), &columns, out);
	close_with(out, "]\n");
	open_list(out, "columns");
	for (size_t i = 0; i < columns.list.count; i++) {
		put_char(out, '[');
		put_text(out, columns.list.at[i]);
		close_with(out, "]\n,");
	}
	close_with(out, "]}");
	perfcntr_names_free(&columns);
}
