// SPDX-License-Identifier: MIT
/* From the sums to each output's total, with its status and the share of the run behind it. */
#include "totals_state.h"

/* A group runs the whole program, and scattered gaps can make as many groups as outputs. */
#define MAX_GROUPS 16

static double time_elsewhere(const struct perfcntr_totals *totals, const struct coverage *coverage)
{
	return totals->replayed ? 0 : coverage->elsewhere;
}

static double total_of(const struct perfcntr_totals *totals, size_t index, size_t need)
{
	const struct coverage *coverage = &totals->coverages[index];
	size_t input = totals->program->outputs[index].needs[need];
	double own = coverage->measured + coverage->missed;
	double elsewhere = time_elsewhere(totals, coverage);
	const struct sum *sum = &sums_of(totals, index)[need];
	double total = sum->value + sum->error;

	if (input == totals->program->rows_input && totals->sliced)
		return (double)totals->extent.num_rows;
	/* Scaling a lone stored row back and forth would round it. */
	if (!elsewhere || !sums_input(totals, input) || totals->extent.num_samples == 1)
		return total;
	return total * (coverage->unit * (own + elsewhere) / own);
}

/* Whether an output's totals of its inputs equal those that are set for evaluation, if any are. */
static bool inputs_agree(const struct perfcntr_totals *totals, size_t index)
{
	const struct output *output = &totals->program->outputs[index];

	for (size_t i = 0; i < output->num_needs; i++) {
		double total = total_of(totals, index, i), set = totals->inputs[output->needs[i]];

		if (totals->input_status[output->needs[i]] == PERFCNTR_OK && set != total &&
		    !(isnan(set) && isnan(total)))
			return false;
	}
	return true;
}

static void set_inputs(struct perfcntr_totals *totals, size_t index)
{
	const struct output *output = &totals->program->outputs[index];

	for (size_t i = 0; i < output->num_needs; i++) {
		totals->inputs[output->needs[i]] = total_of(totals, index, i);
		totals->input_status[output->needs[i]] = PERFCNTR_OK;
	}
}

static void set_result(struct perfcntr_totals *totals, size_t index, double value, uint8_t status)
{
	totals->results[index].value = value;
	totals->results[index].status = max(totals->results[index].status, status);
	totals->coverages[index].pending = false;
}

/* Evaluates together the outputs from @first on that agree on their inputs: usually a pass. */
static void evaluate_group(struct perfcntr_totals *totals, size_t first)
{
	struct perfcntr_program *program = totals->program;

	memset(totals->input_status, PERFCNTR_MISSING_INPUT, program->num_inputs);
	for (size_t i = first; i < program->num_outputs; i++)
		if (totals->coverages[i].pending && inputs_agree(totals, i))
			set_inputs(totals, i);
	perfcntr_program_eval(program, totals->inputs, NULL, totals->outputs,
			      totals->output_status);
	for (size_t i = first; i < program->num_outputs; i++)
		if (totals->coverages[i].pending && inputs_agree(totals, i))
			set_result(totals, i, totals->outputs[i], totals->output_status[i]);
}

static void evaluate_alone(struct perfcntr_totals *totals, size_t index)
{
	uint8_t status;
	double value;

	set_inputs(totals, index);
	status = perfcntr_walk_output(totals->program, index,
				      (struct cells){ totals->inputs, NULL, 1 }, &value);
	set_result(totals, index, value, status);
}

static bool input_adds_up(const struct perfcntr_totals *totals, size_t input,
			  const struct behaviour *user)
{
	const struct history *history = &totals->histories[input];
	enum quantity quantity = totals->declarations[input].quantity;

	/* The counts of a scope that has no saved result may have been part of the total. */
	if (history->lacks_scopes && totals->declarations[input].definition)
		return false;
	if (quantity == QUANTITY_UNDECLARED || quantity == QUANTITY_OTHER)
		return !history->repeated || (totals->replayed && totals->extent.num_rows == 1);
	return !history->changed || (is_averaged(quantity) && !user->needs_steady_levels);
}

static bool adds_up(const struct perfcntr_totals *totals, size_t index)
{
	const struct output *output = &totals->program->outputs[index];
	const struct behaviour *behaviour = &totals->behaviours[index];

	if (totals->extent.num_rows > 1 &&
	    (!behaviour->has_total || totals->coverages[index].incomplete))
		return false;
	for (size_t i = 0; i < output->num_needs; i++) {
		size_t input = output->needs[i];

		/* In our own files an empty cell may be a withheld result, and not a gap. */
		if ((totals->declarations[input].from_perfcntr &&
		     totals->coverages[index].has_blanks) ||
		    !input_adds_up(totals, input, behaviour))
			return false;
	}
	return true;
}

/* A submit that went unmeasured has no length either, and is taken to be an average one. */
static double time_missed(const struct coverage *coverage)
{
	if (!coverage->num_timed)
		return coverage->missed;
	return coverage->missed +
	       coverage->num_untimed * (coverage->measured / coverage->num_timed - 1);
}

/* An output's total, except for its value. */
static struct total describe_total(const struct perfcntr_totals *totals, size_t index)
{
	const struct coverage *coverage = &totals->coverages[index];
	double elsewhere = time_elsewhere(totals, coverage);
	struct total total = {
		.value = NAN,
		.pass = coverage->several_passes ? SEVERAL_PASSES : coverage->pass,
		.status = PERFCNTR_MISSING_INPUT,
	};

	if (!coverage->measured) {
		total.status = coverage->fault ? coverage->fault : PERFCNTR_MISSING_INPUT;
	} else if (!adds_up(totals, index)) {
		total.withheld = true;
	} else if (coverage->missed) {
		total.status = PERFCNTR_PARTIAL;
		total.share = coverage->measured / (coverage->measured + time_missed(coverage));
	} else {
		total.status = max(coverage->status, elsewhere ? PERFCNTR_SCALED : PERFCNTR_OK);
		total.share = coverage->counted / (coverage->measured + elsewhere);
	}
	total.status = max(total.status, totals->program->least_status[index]);
	return total;
}

static void evaluate(struct perfcntr_totals *totals)
{
	size_t num_outputs = totals->program->num_outputs;

	perfcntr_totals_add_joined(totals);
	for (size_t i = 0; i < num_outputs; i++) {
		totals->results[i] = describe_total(totals, i);
		totals->coverages[i].pending = has_value(totals->results[i].status);
		if (!totals->coverages[i].pending)
			totals->results[i].share = 0;
	}
	for (size_t i = 0, groups = 0; i < num_outputs; i++) {
		if (!totals->coverages[i].pending)
			continue;
		if (groups++ < MAX_GROUPS)
			evaluate_group(totals, i);
		else
			evaluate_alone(totals, i);
	}
}

const struct total *perfcntr_totals_evaluate(struct perfcntr_totals *totals, struct extent *extent)
{
	evaluate(totals);
	*extent = totals->extent;
	for (size_t i = 0; totals->replayed && i < totals->program->num_outputs; i++)
		if (totals->results[i].share && extent->duration_ns)
			totals->results[i].share =
				totals->coverages[i].measured / (double)extent->duration_ns;
	return totals->results;
}

void perfcntr_totals_get(struct perfcntr_totals *totals, double *outputs, uint8_t *status,
			 double *shares)
{
	evaluate(totals);
	for (size_t i = 0; i < totals->program->num_outputs; i++) {
		outputs[i] = totals->results[i].value;
		status[i] = totals->results[i].status;
		if (shares)
			shares[i] = totals->results[i].share;
	}
}

struct subtotal perfcntr_totals_subtotal(const struct perfcntr_totals *totals, size_t index,
					 double *inputs)
{
	const struct perfcntr_program *program = totals->program;
	const struct output *output = &program->outputs[index];
	const struct coverage *coverage = &totals->coverages[index];
	bool measured = coverage->measured;
	bool irregular =
		totals->replayed || totals->joined ||
		(program->nodes[output->node].lenient && coverage->status >= PERFCNTR_PARTIAL);

	for (size_t i = 0; i < output->num_needs; i++) {
		const struct sum *sum = &sums_of(totals, index)[i];
		size_t input = output->needs[i];
		double unit = sums_input(totals, input) ? coverage->unit : 1;

		inputs[i] = measured ? (sum->value + sum->error) * unit : 0;
		irregular |= input == program->rows_input && totals->sliced;
	}
	return (struct subtotal){
		.measured = irregular ? NAN : coverage->measured,
		.missed = coverage->missed,
		.elsewhere = measured ? coverage->elsewhere : 0,
		.unassigned = measured ? 0 : coverage->elsewhere,
		.status = max(coverage->status, program->least_status[index]),
		.fault = coverage->fault,
	};
}
