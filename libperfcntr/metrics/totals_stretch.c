// SPDX-License-Identifier: MIT
/* Adds samples in stretches that share a pass and statuses: usually a whole block at once. */
#include "totals_state.h"

/* Neighbouring samples with one pass and the same statuses; see @stretch_sums and @input_status. */
struct stretch {
	const struct perfcntr_block *block;
	size_t first;
	double weight, count, num_untimed;
	uint32_t pass;
};

/* The time and the rows describe a sample. The other inputs were measured in it. */
static bool is_measured(const struct perfcntr_program *program, size_t input)
{
	return input != program->time_input && input != program->rows_input;
}

static double weight_of(const struct perfcntr_block *block, size_t sample)
{
	return block->duration_ns[sample] ? (double)block->duration_ns[sample] : 1;
}

/* Knuth's two-sum. */
static inline void add_to(struct sum *sum, double value)
{
	double total = sum->value + value, taken = total - sum->value;

	sum->error += (sum->value - (total - taken)) + (value - taken);
	sum->value = total;
}

/* How many of @count samples are like the first, whose statuses this notes. */
static size_t measure_stretch(struct perfcntr_totals *totals, const struct perfcntr_block *block,
			      size_t first, size_t count)
{
	size_t length = 1;

	while (length < count && block->pass[first + length] == block->pass[first] &&
	       !((block->flags[first] | block->flags[first + length]) & PERFCNTR_HAS_SHARES) &&
	       !runs_side_by_side(block->scopes[first + length].kind))
		length++;
	for (size_t i = 0; i < totals->program->num_inputs; i++) {
		const double *values = &block->values[i * block->capacity + first];
		const uint8_t *status = &block->status[i * block->capacity + first];
		uint8_t wanted = input_status_of(values[0], status[0]);
		size_t alike = 1;

		if (length > 1 && !wanted && all_ok(status, length) &&
		    totals->program->lanes->surely_finite(values, length))
			alike = length;
		while (alike < length && input_status_of(values[alike], status[alike]) == wanted)
			alike++;
		totals->input_status[i] = wanted;
		length = alike;
	}
	return length;
}

static struct stretch sum_stretch(struct perfcntr_totals *totals,
				  const struct perfcntr_block *block, size_t first, size_t count)
{
	struct stretch stretch = { .block = block, .first = first, .pass = block->pass[first] };

	for (size_t j = 0; j < count; j++) {
		stretch.weight += weight_of(block, first + j);
		stretch.num_untimed += !block->duration_ns[first + j];
	}
	stretch.count = (double)count;
	for (size_t i = 0; i < totals->program->num_inputs; i++) {
		const double *values = &block->values[i * block->capacity + first];
		struct sum sum = { values[0], 0 };
		double weight = weight_of(block, first);
		bool summed = sums_input(totals, i);

		for (size_t j = 1; j < count && summed; j++)
			add_to(&sum, values[j]);
		for (size_t j = 1; j < count && !summed; j++) {
			sum.value =
				blend(sum.value, weight, values[j], weight_of(block, first + j));
			weight += weight_of(block, first + j);
		}
		for (size_t j = 0; j < count && !summed && has_value(totals->input_status[i]); j++)
			remember(&totals->histories[i], values[j]);
		totals->stretch_sums[i] = sum;
		totals->inputs[i] = sum.value;
	}
	return stretch;
}

static uint8_t status_in_stretch(const struct perfcntr_totals *totals, size_t index)
{
	const struct perfcntr_program *program = totals->program;
	const struct output *output = &program->outputs[index];
	uint8_t status = PERFCNTR_OK;

	for (size_t i = 0; i < output->num_needs; i++)
		status = max(status, totals->input_status[output->needs[i]]);
	if (status != PERFCNTR_MISSING_INPUT || !program->nodes[output->node].lenient)
		return status;
	status = totals->output_status[index];
	return status == PERFCNTR_DIVIDE_BY_ZERO ? PERFCNTR_PARTIAL : status;
}

/*
 * The share that an output's inputs have in a stored row; NaN if it is not known. What was scaled
 * outside any pass of ours is another tool's estimate, with a share of its own. It is added as it
 * stands, and @counted gets the least such share.
 */
static double share_in_stretch(const struct perfcntr_totals *totals, const struct output *output,
			       const struct stretch *stretch, double *counted)
{
	double share = 0;

	*counted = 1;
	if (!(stretch->block->flags[stretch->first] & PERFCNTR_HAS_SHARES))
		return 1;
	for (size_t i = 0; i < output->num_needs; i++) {
		size_t input = output->needs[i];
		double own = share_of(stretch->block, input, stretch->first);

		if (!is_measured(totals->program, input) || !has_value(totals->input_status[input]))
			continue;
		if (totals->input_status[input] == PERFCNTR_SCALED &&
		    !totals->declarations[input].pass) {
			*counted = fmin(*counted, own);
			own = 1;
		}
		/* A device's counters have their gaps together. Another tool's need not. */
		if (share && (own != share || (totals->foreign && own < 1)))
			return NAN;
		share = own;
	}
	return share ? share : 1;
}

/* An empty cell is a gap if its pass gives values at other times, and otherwise another pass's. */
static void add_gap(const struct perfcntr_totals *totals, struct coverage *coverage,
		    const struct stretch *stretch, uint8_t status)
{
	bool fault = status != PERFCNTR_MISSING_INPUT, same_pass = stretch->pass == coverage->pass;

	if (fault)
		coverage->fault = max(coverage->fault, status);
	if ((fault && !totals->replayed) || (coverage->measured && same_pass)) {
		coverage->missed += stretch->weight;
		coverage->num_untimed += stretch->num_untimed;
		coverage->has_blanks |= !fault;
		return;
	}
	coverage->elsewhere += stretch->weight;
	if (!coverage->measured) {
		coverage->undecided = (same_pass ? coverage->undecided : 0) + stretch->weight;
		coverage->undecided_untimed =
			(same_pass ? coverage->undecided_untimed : 0) + stretch->num_untimed;
		coverage->pass = stretch->pass;
	}
}

static void add_inputs(struct perfcntr_totals *totals, size_t index, double weight,
		       double time_factor, double count_factor)
{
	const struct output *output = &totals->program->outputs[index];

	for (size_t i = 0; i < output->num_needs; i++) {
		size_t input = output->needs[i];
		struct sum *sum = &sums_of(totals, index)[i], added = totals->stretch_sums[input];

		if (!has_value(totals->input_status[input]))
			continue;
		if (sums_input(totals, input))
			added.value *=
				input == totals->program->time_input ? time_factor : count_factor;
		if (isnan(sum->value)) {
			*sum = added;
		} else if (sums_input(totals, input)) {
			add_to(sum, added.value);
			sum->error += added.error;
		} else {
			sum->value = blend(sum->value, totals->coverages[index].measured,
					   added.value, weight);
		}
	}
}

/* A stored row that was scaled up is scaled back, so that it adds up as its samples did. */
static void add_values(struct perfcntr_totals *totals, size_t index, const struct stretch *stretch,
		       uint8_t status, double share, double counted)
{
	struct coverage *coverage = &totals->coverages[index];
	double weight = stretch->weight * share, scale = status == PERFCNTR_SCALED ? share : 1;
	bool same_pass = stretch->pass == coverage->pass;

	if (!coverage->measured) {
		coverage->has_blanks = same_pass && coverage->undecided;
		coverage->missed += same_pass ? coverage->undecided : totals->earlier_weight;
		coverage->num_untimed += same_pass ? coverage->undecided_untimed : 0;
		coverage->elsewhere -= same_pass ? coverage->undecided : 0;
		coverage->pass = stretch->pass;
		coverage->unit = scale;
	} else if (!same_pass) {
		if (totals->replayed)
			return;
		coverage->several_passes = true;
	}
	add_inputs(totals, index, weight, share / coverage->unit, scale / coverage->unit);
	coverage->measured += weight;
	coverage->counted += weight * counted;
	coverage->num_timed += stretch->count - stretch->num_untimed;
	coverage->status = max(coverage->status, status);
	if (status == PERFCNTR_SCALED)
		coverage->elsewhere += stretch->weight - weight;
	else if (status == PERFCNTR_PARTIAL)
		coverage->missed += fmax(stretch->weight - weight, 0);
}

static void add_to_output(struct perfcntr_totals *totals, size_t index,
			  const struct stretch *stretch)
{
	const struct output *output = &totals->program->outputs[index];
	struct coverage *coverage = &totals->coverages[index];
	double counted, share = share_in_stretch(totals, output, stretch, &counted);
	uint8_t status = status_in_stretch(totals, index);
	bool joins_passes = totals->program->nodes[output->node].pass;

	/*
	 * A stored row does not say how a gap fell among its passes, nor which stretch two inputs
	 * have in common, nor what the counts were behind a result that failed.
	 */
	if ((joins_passes && status >= PERFCNTR_PARTIAL) || isnan(share) ||
	    status == PERFCNTR_DIVIDE_BY_ZERO || status == PERFCNTR_OUT_OF_RANGE)
		coverage->incomplete = true;
	if (has_value(status) && !isnan(share))
		add_values(totals, index, stretch, status, share, counted);
	else
		add_gap(totals, coverage, stretch,
			has_value(status) ? PERFCNTR_MISSING_INPUT : status);
}

size_t perfcntr_totals_add_stretch(struct perfcntr_totals *totals,
				   const struct perfcntr_block *block, size_t first, size_t count)
{
	struct perfcntr_program *program = totals->program;
	size_t length = measure_stretch(totals, block, first, count);
	const struct stretch stretch = sum_stretch(totals, block, first, length);

	for (size_t i = first; i < first + length; i++) {
		if (!totals->replayed || stretch.pass == totals->first_pass)
			totals->extent.duration_ns += block->duration_ns[i];
		totals->extent.lost += block->lost[i];
	}
	if (totals->replayed && stretch.pass == totals->first_pass) {
		if (totals->last_pass != stretch.pass) {
			totals->earlier_weight += totals->row_weight;
			totals->row_weight = 0;
		}
		totals->row_weight += stretch.weight;
	}
	totals->last_pass = stretch.pass;
	if (program->lenient)
		perfcntr_program_eval(program, totals->inputs, totals->input_status,
				      totals->outputs, totals->output_status);
	for (size_t i = 0; i < program->num_outputs; i++)
		add_to_output(totals, i, &stretch);
	return length;
}
