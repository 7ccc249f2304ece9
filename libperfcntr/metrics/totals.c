// SPDX-License-Identifier: MIT
/*
 * The one place where samples are added up. Each output keeps its own sums of its inputs, so memory
 * is fixed however the gaps fall. Samples are added in stretches that share a pass and statuses:
 * usually the whole block at once.
 */
#include "base/block.h"
#include "eval.h"
#include "totals.h"

/* Keeps what rounding loses, so that a hundred samples of 0.01 s make 1 s. */
struct sum {
	double value, error;
};

/* An input's values so far, for those that add up only if they are one or do not change. */
struct history {
	double first;
	bool seen, repeated, changed;
};

/* How the time of the samples served one output: in nanoseconds, or 1 for an unknown length. */
struct coverage {
	double measured;
	double missed; /* through a fault or an empty cell */
	double elsewhere; /* in other passes */
	double num_timed, num_untimed; /* samples: measured with a length, and missed without one */
	double undecided; /* in @pass, before that proved to measure this output */
	double unit; /* the share of the first sample, which the sums are divided by */
	uint32_t pass;
	uint8_t status; /* the worst among what was measured */
	uint8_t fault;
	bool several_passes;
	bool has_blanks; /* some of @missed is not through a fault */
	bool incomplete; /* a stored row does not say enough to be added to others */
	bool pending; /* while results are being worked out */
};

struct perfcntr_totals {
	struct perfcntr_program *program;
	struct arena arena;
	bool replayed;
	struct declaration *declarations;
	struct behaviour *behaviours;

	struct extent extent;
	uint64_t row; /* of the last sample */
	uint32_t first_pass, last_pass;
	/* Where each row is replayed by itself: the first pass of this row, and of those before. */
	double row_weight, earlier_weight;
	bool sliced; /* some row has had several samples */
	struct history *histories;
	struct coverage *coverages;
	/* For each output and need; NaN until it is seen. A level's is its mean. */
	struct sum **sums;
	struct perfcntr_block *joined; /* scopes that ran side by side, as one sample */
	unsigned int num_joined;

	/* Room to work in. */
	struct sum *stretch_sums;
	double *inputs, *outputs;
	uint8_t *input_status, *output_status;
	struct total *results;
};

/* Neighbouring samples that are alike. Their sums and statuses are in the room for inputs. */
struct stretch {
	const struct perfcntr_block *block;
	size_t first;
	double weight, count, num_untimed;
	uint32_t pass;
};

static int allocate(struct perfcntr_totals *totals)
{
	const struct perfcntr_program *program = totals->program;
	size_t num_inputs = program->num_inputs, num_outputs = program->num_outputs;
	struct arena *arena = &totals->arena;

	if (!arena_array(arena, totals->declarations, num_inputs) ||
	    !arena_array(arena, totals->histories, num_inputs) ||
	    !arena_array(arena, totals->stretch_sums, num_inputs) ||
	    !arena_array(arena, totals->inputs, num_inputs) ||
	    !arena_array(arena, totals->input_status, num_inputs) ||
	    !arena_array(arena, totals->behaviours, num_outputs) ||
	    !arena_array(arena, totals->coverages, num_outputs) ||
	    !arena_array(arena, totals->sums, num_outputs) ||
	    !arena_array(arena, totals->outputs, num_outputs) ||
	    !arena_array(arena, totals->output_status, num_outputs) ||
	    !arena_array(arena, totals->results, num_outputs))
		return -ENOMEM;
	for (size_t i = 0; i < num_outputs; i++)
		if (!arena_array(arena, totals->sums[i], program->outputs[i].num_needs))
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
	made = perfcntr_alloc(1, sizeof(*made));
	if (!made)
		return -ENOMEM;
	made->program = program;
	made->replayed = ours.replayed;
	err = allocate(made);
	for (size_t i = 0; !err && i < program->num_inputs; i++) {
		made->declarations[i] = program->declarations[i];
		if (ours.levels && ours.levels[i])
			made->declarations[i].quantity = QUANTITY_LEVEL;
	}
	if (err || perfcntr_program_analyse(program, made->declarations, made->behaviours)) {
		perfcntr_totals_free(made);
		return -ENOMEM;
	}
	perfcntr_totals_clear(made);
	*totals = made;
	return 0;
}

void perfcntr_totals_free(struct perfcntr_totals *totals)
{
	if (!totals)
		return;
	perfcntr_block_free(totals->joined);
	perfcntr_arena_free(&totals->arena);
	free(totals);
}

void perfcntr_totals_clear(struct perfcntr_totals *totals)
{
	const struct perfcntr_program *program = totals->program;

	totals->extent = (struct extent){ 0 };
	totals->sliced = false;
	totals->earlier_weight = totals->row_weight = 0;
	totals->num_joined = 0;
	memset(totals->histories, 0, program->num_inputs * sizeof(*totals->histories));
	memset(totals->coverages, 0, program->num_outputs * sizeof(*totals->coverages));
	for (size_t i = 0; i < program->num_outputs; i++)
		for (size_t j = 0; j < program->outputs[i].num_needs; j++)
			totals->sums[i][j] = (struct sum){ NAN, 0 };
}

static bool sums_input(const struct perfcntr_totals *totals, size_t input)
{
	return is_summed(totals->declarations[input].quantity);
}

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

/* A running mean, which leaves a level that never changes exact. */
static double blend(double mean, double weight, double value, double added_weight)
{
	return mean + (value - mean) * (added_weight / (weight + added_weight));
}

static void remember(struct history *history, double value)
{
	if (isnan(value))
		return;
	history->repeated |= history->seen;
	history->changed |= history->seen && value != history->first;
	if (!history->seen)
		history->first = value;
	history->seen = true;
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

		if (!wanted && all_ok(status, length) &&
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

/* The share that an output's inputs have in a stored row; NaN if they differ. */
static double share_in_stretch(const struct perfcntr_totals *totals, const struct output *output,
			       const struct stretch *stretch)
{
	double share = 0;

	if (!(stretch->block->flags[stretch->first] & PERFCNTR_HAS_SHARES))
		return 1;
	for (size_t i = 0; i < output->num_needs; i++) {
		size_t input = output->needs[i];
		double own = share_of(stretch->block, input, stretch->first);

		if (!is_measured(totals->program, input) || !has_value(totals->input_status[input]))
			continue;
		if (share && own != share)
			return NAN;
		share = own;
	}
	return share ? share : 1;
}

/* Another pass's columns and empty cells look alike; it is a gap if the same pass gives values. */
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
		coverage->pass = stretch->pass;
	}
}

static void add_inputs(struct perfcntr_totals *totals, size_t index, double weight,
		       double time_factor, double count_factor)
{
	const struct output *output = &totals->program->outputs[index];

	for (size_t i = 0; i < output->num_needs; i++) {
		size_t input = output->needs[i];
		struct sum *sum = &totals->sums[index][i], added = totals->stretch_sums[input];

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
		       uint8_t status, double share)
{
	struct coverage *coverage = &totals->coverages[index];
	double weight = stretch->weight * share, scale = status == PERFCNTR_SCALED ? share : 1;
	bool same_pass = stretch->pass == coverage->pass;

	if (!coverage->measured) {
		coverage->has_blanks = same_pass && coverage->undecided;
		coverage->missed += same_pass ? coverage->undecided : totals->earlier_weight;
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
	coverage->num_timed += stretch->count - stretch->num_untimed;
	coverage->status = max(coverage->status, status);
	if (status == PERFCNTR_SCALED)
		coverage->elsewhere += stretch->weight - weight;
	else if (status == PERFCNTR_PARTIAL)
		coverage->missed += fmax(stretch->weight - weight, 0);
}

static void add_stretch(struct perfcntr_totals *totals, size_t index, const struct stretch *stretch)
{
	const struct output *output = &totals->program->outputs[index];
	struct coverage *coverage = &totals->coverages[index];
	double share = share_in_stretch(totals, output, stretch);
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
		add_values(totals, index, stretch, status, share);
	else
		add_gap(totals, coverage, stretch,
			has_value(status) ? PERFCNTR_MISSING_INPUT : status);
}

/* Returns how many samples it took. */
static size_t add_alike(struct perfcntr_totals *totals, const struct perfcntr_block *block,
			size_t first, size_t count)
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
		add_stretch(totals, i, &stretch);
	return length;
}

static void add_joined(struct perfcntr_totals *totals)
{
	if (totals->num_joined)
		add_alike(totals, totals->joined, 0, 1);
	totals->num_joined = 0;
}

static void join_value(struct perfcntr_totals *totals, size_t input, double value, uint8_t status)
{
	const struct declaration *declaration = &totals->declarations[input];
	double *joined = &totals->joined->values[input];
	uint8_t *joined_status = &totals->joined->status[input];

	if (!totals->num_joined) {
		*joined = value;
		*joined_status = status;
	} else if (isnan(value) || isnan(*joined)) {
		if (isnan(value) != isnan(*joined))
			*joined_status = declaration->shared ? PERFCNTR_OK : PERFCNTR_PARTIAL;
		*joined = fmax(*joined, value);
	} else if (declaration->shared) {
		*joined = fmax(*joined, value);
	} else {
		*joined_status = max(*joined_status, status);
		if (sums_input(totals, input)) {
			*joined += value;
			return;
		}
		remember(&totals->histories[input], value);
		if (declaration->quantity == QUANTITY_LEVEL)
			*joined = blend(*joined, totals->num_joined, value, 1);
	}
}

/* Threads or compute units add up their counts, but the time that they share counts once. */
static int join(struct perfcntr_totals *totals, const struct perfcntr_block *block, size_t sample)
{
	size_t num_inputs = totals->program->num_inputs;
	struct perfcntr_block *joined;

	if (!totals->joined && perfcntr_block_new(num_inputs, 1, &totals->joined))
		return -ENOMEM;
	joined = totals->joined;
	if (joined->row[0] != block->row[sample])
		add_joined(totals);
	for (size_t i = 0, at = sample; i < num_inputs; i++, at += block->capacity)
		join_value(totals, i, block->values[at], block->status[at]);
	if (!totals->num_joined++ || block->duration_ns[sample] > joined->duration_ns[0])
		joined->duration_ns[0] = block->duration_ns[sample];
	joined->row[0] = block->row[sample];
	return 0;
}

static void count_rows(struct perfcntr_totals *totals, const struct perfcntr_block *block,
		       size_t first, size_t count)
{
	if (count && !totals->extent.num_samples)
		totals->first_pass = block->pass[first];
	for (size_t i = first; i < first + count; i++) {
		bool same_row = totals->extent.num_samples++ && block->row[i] == totals->row &&
				!runs_side_by_side(block->scopes[i].kind);

		totals->extent.num_rows += !same_row;
		totals->sliced |= same_row;
		totals->row = block->row[i];
	}
}

int perfcntr_totals_add(struct perfcntr_totals *totals, const struct perfcntr_block *inputs,
			size_t first, size_t count)
{
	size_t num_inputs = totals->program->num_inputs, length = count;

	if (inputs->num_columns < num_inputs || first > inputs->capacity ||
	    count > inputs->capacity - first)
		return perfcntr_fail(EINVAL, "the block lacks %zu columns or %zu samples from %zu",
				     num_inputs, count, first);
	count_rows(totals, inputs, first, count);
	for (; count; first += length, count -= length) {
		if (runs_side_by_side(inputs->scopes[first].kind)) {
			length = 1;
			if (join(totals, inputs, first))
				return -ENOMEM;
			continue;
		}
		add_joined(totals);
		/* Looking only a little further than last time keeps short stretches cheap. */
		length = add_alike(totals, inputs, first, min(count, 2 * length));
	}
	return 0;
}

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
	double total = totals->sums[index][need].value + totals->sums[index][need].error;

	if (input == totals->program->rows_input && totals->sliced)
		return (double)totals->extent.num_rows;
	/* Scaling a lone stored row back and forth would round it. */
	if (!elsewhere || !sums_input(totals, input) || totals->extent.num_samples == 1)
		return total;
	return total * (coverage->unit * (own + elsewhere) / own);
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
static void evaluate_group(struct perfcntr_totals *totals, size_t first)
{
	struct perfcntr_program *program = totals->program;

	memset(totals->input_status, PERFCNTR_MISSING_INPUT, program->num_inputs);
	for (size_t i = first; i < program->num_outputs; i++)
		if (totals->coverages[i].pending && fit_inputs(totals, i, false))
			fit_inputs(totals, i, true);
	perfcntr_program_eval(program, totals->inputs, NULL, totals->outputs,
			      totals->output_status);
	for (size_t i = first; i < program->num_outputs; i++) {
		struct total *result = &totals->results[i];

		if (totals->coverages[i].pending && fit_inputs(totals, i, false)) {
			result->value = totals->outputs[i];
			result->status = max(result->status, totals->output_status[i]);
			totals->coverages[i].pending = false;
		}
	}
}

static bool input_adds_up(const struct perfcntr_totals *totals, size_t input,
			  const struct behaviour *user)
{
	const struct history *history = &totals->histories[input];
	enum quantity quantity = totals->declarations[input].quantity;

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

		/* A blank of ours may be a result that was withheld, for a time that was measured. */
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

/* All but the value. */
static struct total outline(const struct perfcntr_totals *totals, size_t index)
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
		total.share = coverage->measured / (coverage->measured + elsewhere);
	}
	total.status = max(total.status, totals->program->least_status[index]);
	return total;
}

static void evaluate(struct perfcntr_totals *totals)
{
	size_t num_outputs = totals->program->num_outputs;

	add_joined(totals);
	for (size_t i = 0; i < num_outputs; i++) {
		totals->results[i] = outline(totals, i);
		totals->coverages[i].pending = has_value(totals->results[i].status);
		if (!totals->coverages[i].pending)
			totals->results[i].share = 0;
	}
	for (size_t i = 0; i < num_outputs; i++)
		if (totals->coverages[i].pending)
			evaluate_group(totals, i);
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
		const struct sum *sum = &totals->sums[index][i];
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
