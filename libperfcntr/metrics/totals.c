// SPDX-License-Identifier: MIT
/*
 * Each output keeps its own sums of its inputs, so memory is fixed however the gaps fall. Samples
 * are added in stretches that share a pass and statuses: usually the whole block at once.
 */
#include "program.h"

/* Keeps what rounding loses, so that a hundred samples of 0.01 s make 1 s. */
struct sum {
	double value, error;
};

/* Weights are nanoseconds, or 1 for a sample of unknown length. */
struct tally {
	struct sum *sums; /* for each need; NaN until it is seen. A level's is its mean. */
	struct {
		double measured;
		double spoiled; /* by a fault or an empty cell */
		double elsewhere; /* in other passes */
		double undecided; /* in @pass, before that proved to measure this output */
		uint32_t pass;
		uint8_t status; /* the worst among what was measured */
		uint8_t fault;
		bool chosen, done; /* while results are being worked out */
	} state;
};

struct perfcntr_totals {
	struct perfcntr_program *program;
	struct arena arena;
	bool replayed;
	bool *levels;
	struct tally *tallies;

	/* Room to work in. */
	struct sum *sums;
	double *inputs, *outputs;
	uint8_t *input_status, *output_status;
};

/* Neighbouring samples that are alike. Their sums and statuses are in the room for inputs. */
struct stretch {
	double weight;
	uint32_t pass;
};

static int allocate(struct perfcntr_totals *totals)
{
	const struct perfcntr_program *program = totals->program;
	struct arena *arena = &totals->arena;

	if (!arena_array(arena, totals->levels, program->num_inputs) ||
	    !arena_array(arena, totals->sums, program->num_inputs) ||
	    !arena_array(arena, totals->inputs, program->num_inputs) ||
	    !arena_array(arena, totals->input_status, program->num_inputs) ||
	    !arena_array(arena, totals->outputs, program->num_outputs) ||
	    !arena_array(arena, totals->output_status, program->num_outputs) ||
	    !arena_array(arena, totals->tallies, program->num_outputs))
		return -ENOMEM;
	for (size_t i = 0; i < program->num_outputs; i++)
		if (!arena_array(arena, totals->tallies[i].sums, program->outputs[i].num_needs))
			return -ENOMEM;
	return 0;
}

int perfcntr_totals_new(struct perfcntr_program *program, const struct perfcntr_totals_opts *opts,
			struct perfcntr_totals **totals)
{
	struct perfcntr_totals_opts ours;
	struct perfcntr_totals *made;
	int err = perfcntr_copy_in(&ours, sizeof(ours), opts);

	if (err)
		return err;
	made = calloc(1, sizeof(*made));
	if (!made)
		return perfcntr_no_memory();
	made->program = program;
	made->replayed = ours.replayed;
	if (allocate(made)) {
		perfcntr_totals_free(made);
		return -ENOMEM;
	}
	if (ours.levels)
		memcpy(made->levels, ours.levels, program->num_inputs * sizeof(*ours.levels));
	perfcntr_totals_clear(made);
	*totals = made;
	return 0;
}

void perfcntr_totals_free(struct perfcntr_totals *totals)
{
	if (!totals)
		return;
	perfcntr_arena_free(&totals->arena);
	free(totals);
}

void perfcntr_totals_clear(struct perfcntr_totals *totals)
{
	for (size_t i = 0; i < totals->program->num_outputs; i++) {
		struct tally *tally = &totals->tallies[i];

		memset(&tally->state, 0, sizeof(tally->state));
		for (size_t j = 0; j < totals->program->outputs[i].num_needs; j++)
			tally->sums[j] = (struct sum){ NAN, 0 };
	}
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

/* A running mean, which leaves a level that never changes exact. */
static double blend(double mean, double weight, double value, double added_weight)
{
	return mean + (value - mean) * (added_weight / (weight + added_weight));
}

/* How many of @count samples are like the first, whose statuses this notes. */
static size_t measure_stretch(struct perfcntr_totals *totals, const struct perfcntr_block *block,
			      size_t first, size_t count)
{
	size_t length = 1;

	while (length < count && block->pass[first + length] == block->pass[first])
		length++;
	for (size_t i = 0; i < totals->program->num_inputs; i++) {
		const double *values = &block->values[i * block->capacity + first];
		const uint8_t *status = &block->status[i * block->capacity + first];
		uint8_t wanted = input_status_of(values[0], status[0]);
		size_t alike = 1;

		if (!wanted && all_ok(status, length) &&
		    totals->program->lanes->all_finite(values, length))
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
	struct stretch stretch = { .pass = block->pass[first] };

	for (size_t j = 0; j < count; j++)
		stretch.weight += weight_of(block, first + j);
	for (size_t i = 0; i < totals->program->num_inputs; i++) {
		const double *values = &block->values[i * block->capacity + first];
		struct sum sum = { values[0], 0 };
		double weight = weight_of(block, first);

		for (size_t j = 1; j < count && !totals->levels[i]; j++)
			add_to(&sum, values[j]);
		for (size_t j = 1; j < count && totals->levels[i]; j++) {
			sum.value =
				blend(sum.value, weight, values[j], weight_of(block, first + j));
			weight += weight_of(block, first + j);
		}
		totals->sums[i] = sum;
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

/* Another pass's columns and empty cells look alike; it is a gap if the same pass gives values. */
static void add_gap(struct perfcntr_totals *totals, struct tally *tally,
		    const struct stretch *stretch, uint8_t status)
{
	bool fault = status != PERFCNTR_MISSING_INPUT,
	     same_pass = stretch->pass == tally->state.pass;

	if (fault)
		tally->state.fault = max(tally->state.fault, status);
	if ((fault && !totals->replayed) || (tally->state.measured && same_pass)) {
		tally->state.spoiled += stretch->weight;
		return;
	}
	tally->state.elsewhere += stretch->weight;
	if (!tally->state.measured) {
		tally->state.undecided = (same_pass ? tally->state.undecided : 0) + stretch->weight;
		tally->state.pass = stretch->pass;
	}
}

static void add_stretch(struct perfcntr_totals *totals, size_t index, const struct stretch *stretch)
{
	const struct output *output = &totals->program->outputs[index];
	struct tally *tally = &totals->tallies[index];
	uint8_t status = status_in_stretch(totals, index);
	bool same_pass = stretch->pass == tally->state.pass;

	if (status > PERFCNTR_PARTIAL) {
		add_gap(totals, tally, stretch, status);
		return;
	}
	if (!tally->state.measured) {
		tally->state.spoiled += same_pass ? tally->state.undecided : 0;
		tally->state.elsewhere -= same_pass ? tally->state.undecided : 0;
		tally->state.pass = stretch->pass;
	} else if (totals->replayed && !same_pass) {
		return;
	}
	for (size_t i = 0; i < output->num_needs; i++) {
		size_t input = output->needs[i];
		struct sum *sum = &tally->sums[i], added = totals->sums[input];

		if (totals->input_status[input] > PERFCNTR_PARTIAL)
			continue;
		if (isnan(sum->value)) {
			*sum = added;
		} else if (totals->levels[input]) {
			sum->value = blend(sum->value, tally->state.measured, added.value,
					   stretch->weight);
		} else {
			add_to(sum, added.value);
			sum->error += added.error;
		}
	}
	tally->state.measured += stretch->weight;
	tally->state.status = max(tally->state.status, status);
}

int perfcntr_totals_add(struct perfcntr_totals *totals, const struct perfcntr_block *inputs,
			size_t first, size_t count)
{
	struct perfcntr_program *program = totals->program;
	size_t length = count;

	if (inputs->num_columns < program->num_inputs || first > inputs->capacity ||
	    count > inputs->capacity - first)
		return perfcntr_fail(EINVAL, "the block lacks %zu columns or %zu samples from %zu",
				     program->num_inputs, count, first);
	for (; count; first += length, count -= length) {
		struct stretch stretch;

		/* Looking only a little further than last time keeps short stretches cheap. */
		length = measure_stretch(totals, inputs, first, min(count, 2 * length));
		stretch = sum_stretch(totals, inputs, first, length);
		if (program->lenient)
			perfcntr_program_eval(program, totals->inputs, totals->input_status,
					      totals->outputs, totals->output_status);
		for (size_t i = 0; i < program->num_outputs; i++)
			add_stretch(totals, i, &stretch);
	}
	return 0;
}

static double time_elsewhere(const struct perfcntr_totals *totals, const struct tally *tally)
{
	return totals->replayed ? 0 : tally->state.elsewhere;
}

static double total_of(const struct perfcntr_totals *totals, size_t index, size_t need)
{
	const struct tally *tally = &totals->tallies[index];
	double own = tally->state.measured + tally->state.spoiled;
	double elsewhere = time_elsewhere(totals, tally);
	double total = tally->sums[need].value + tally->sums[need].error;

	if (!elsewhere || totals->levels[totals->program->outputs[index].needs[need]])
		return total;
	return total * ((own + elsewhere) / own);
}

/* Whether an output's totals agree with those that are set already; with @set, sets them too. */
static bool fit_inputs(struct perfcntr_totals *totals, size_t index, bool set)
{
	const struct output *output = &totals->program->outputs[index];

	for (size_t i = 0; i < output->num_needs; i++) {
		double total = total_of(totals, index, i),
		       *input = &totals->inputs[output->needs[i]];
		uint8_t *status = &totals->input_status[output->needs[i]];

		if (*status == PERFCNTR_OK && *input != total && !(isnan(*input) && isnan(total)))
			return false;
		if (set) {
			*input = total;
			*status = PERFCNTR_OK;
		}
	}
	return true;
}

/* Evaluates together the outputs from @first on that agree on their inputs: usually a whole pass. */
static void evaluate_group(struct perfcntr_totals *totals, size_t first, double *outputs,
			   uint8_t *status)
{
	struct perfcntr_program *program = totals->program;

	memset(totals->input_status, PERFCNTR_MISSING_INPUT, program->num_inputs);
	for (size_t i = first; i < program->num_outputs; i++) {
		if (!totals->tallies[i].state.done && fit_inputs(totals, i, false)) {
			fit_inputs(totals, i, true);
			totals->tallies[i].state.chosen = true;
		}
	}
	perfcntr_program_eval(program, totals->inputs, NULL, totals->outputs,
			      totals->output_status);
	for (size_t i = first; i < program->num_outputs; i++) {
		struct tally *tally = &totals->tallies[i];

		if (tally->state.chosen) {
			outputs[i] = totals->outputs[i];
			status[i] = max(status[i], totals->output_status[i]);
			tally->state.chosen = false;
			tally->state.done = true;
		}
	}
}

static uint8_t status_of(const struct perfcntr_totals *totals, const struct tally *tally)
{
	if (!tally->state.measured)
		return tally->state.fault ? tally->state.fault : PERFCNTR_MISSING_INPUT;
	if (tally->state.spoiled)
		return PERFCNTR_PARTIAL;
	return max(tally->state.status,
		   time_elsewhere(totals, tally) ? PERFCNTR_SCALED : PERFCNTR_OK);
}

void perfcntr_totals_get(struct perfcntr_totals *totals, double *outputs, uint8_t *status,
			 double *shares)
{
	const struct perfcntr_program *program = totals->program;

	for (size_t i = 0; i < program->num_outputs; i++) {
		struct tally *tally = &totals->tallies[i];
		double all = tally->state.measured + tally->state.spoiled +
			     time_elsewhere(totals, tally);

		outputs[i] = NAN;
		status[i] = max(status_of(totals, tally), program->least_status[i]);
		tally->state.done = status[i] > PERFCNTR_PARTIAL;
		if (shares)
			shares[i] = tally->state.done ? 0 : tally->state.measured / all;
	}
	for (size_t i = 0; i < program->num_outputs; i++)
		if (!totals->tallies[i].state.done)
			evaluate_group(totals, i, outputs, status);
}
