// SPDX-License-Identifier: MIT
#include <math.h>

#include "pipeline.h"
#include "sum.h"

/* An input, and what its values have shown about adding it up. */
struct addend {
	struct column_traits traits;
	double first; /* NaN until there is a value */
	uint64_t row; /* of the last value */
	bool unfit;
};

int sum_init(struct sum *sum, const struct source *source, struct perfcntr_program *program)
{
	size_t num_inputs = perfcntr_program_num_inputs(program);
	size_t num_outputs = perfcntr_program_num_outputs(program);
	bool *levels = xcalloc(num_inputs, sizeof(*levels));
	const struct perfcntr_totals_opts opts = {
		.size = sizeof(opts),
		.replayed = source->replayed,
		.levels = levels,
	};
	int err;

	*sum = (struct sum){
		.values = xcalloc(num_outputs, sizeof(*sum->values)),
		.shares = xcalloc(num_outputs, sizeof(*sum->shares)),
		.status = xcalloc(num_outputs, sizeof(*sum->status)),
		.program = program,
		.addends = xcalloc(num_inputs, sizeof(*sum->addends)),
		.ratios = xcalloc(num_outputs, sizeof(*sum->ratios)),
		.refused = xcalloc(num_outputs, sizeof(*sum->refused)),
	};
	for (size_t i = 0; i < num_inputs; i++) {
		sum->addends[i].traits = input_traits(source, program, i);
		sum->addends[i].first = NAN;
		levels[i] = !is_summed(sum->addends[i].traits);
	}
	if (source->traits)
		find_ratios(source, program, sum->ratios);
	err = perfcntr_totals_new(program, &opts, &sum->totals);
	free(levels);
	if (!err && source->side_by_side)
		err = perfcntr_block_new(num_inputs, 1, &sum->row);
	return err ? fail_library() : 0;
}

void sum_free(struct sum *sum)
{
	perfcntr_totals_free(sum->totals);
	perfcntr_block_free(sum->row);
	free(sum->values);
	free(sum->shares);
	free(sum->status);
	free(sum->addends);
	free(sum->ratios);
	free(sum->refused);
}

static void watch(struct addend *addend, double value, uint64_t row)
{
	bool first = isnan(addend->first);
	bool repeated = !first && addend->traits.shared && row == addend->row;

	if (isnan(value) || repeated)
		return;
	if (first)
		addend->first = value;
	addend->row = row;
	if (addend->traits.kind == COLUMN_LEVEL)
		addend->unfit |= value != addend->first;
	else if (addend->traits.kind == COLUMN_UNKNOWN || addend->traits.kind == COLUMN_FRACTIONAL)
		addend->unfit |= !first;
	else if (addend->traits.kind == COLUMN_WHOLE)
		addend->unfit |=
			!first && (value != floor(value) || addend->first != floor(addend->first));
}

static int add_samples(struct sum *sum, const struct perfcntr_block *block, size_t first,
		       size_t count)
{
	for (size_t i = first; i < first + count; i++) {
		sum->duration_ns += block->duration_ns[i];
		sum->lost += block->lost[i];
	}
	return perfcntr_totals_add(sum->totals, block, first, count) ? fail_library() : 0;
}

static int end_row(struct sum *sum)
{
	if (!sum->row || !sum->row->num_samples)
		return 0;
	sum->row->num_samples = 0;
	return add_samples(sum, sum->row, 0, 1);
}

/* Threads or compute units add up their counts, but the time that they share counts once. */
static int join_row(struct sum *sum, const struct perfcntr_block *block, size_t sample)
{
	struct perfcntr_block *row = sum->row;

	if (row->row[0] != block->row[sample] && end_row(sum))
		return EXIT_FAILURE;
	for (size_t i = 0, at = sample; i < row->num_columns; i++, at += block->capacity) {
		struct column_traits traits = sum->addends[i].traits;
		double value = block->values[at], *joined = &row->values[i];

		if (!row->num_samples)
			row->status[i] = block->status[at];
		else if (isnan(value) != isnan(*joined))
			row->status[i] = traits.shared ? PERFCNTR_OK : PERFCNTR_PARTIAL;
		if (!row->num_samples || isnan(*joined))
			*joined = value;
		else if (traits.shared || !is_summed(traits))
			*joined = fmax(*joined, value);
		else if (!isnan(value))
			*joined += value;
	}
	if (!row->num_samples || block->duration_ns[sample] > row->duration_ns[0])
		row->duration_ns[0] = block->duration_ns[sample];
	row->row[0] = block->row[sample];
	row->num_samples = 1;
	return 0;
}

int sum_add(struct sum *sum, const struct perfcntr_block *block, size_t first, size_t count)
{
	for (size_t i = 0; i < perfcntr_program_num_inputs(sum->program); i++) {
		struct addend *addend = &sum->addends[i];

		for (size_t j = first; addend->traits.kind != COLUMN_COUNT && j < first + count;
		     j++)
			watch(addend, block->values[i * block->capacity + j], block->row[j]);
	}
	if (!sum->row)
		return add_samples(sum, block, first, count);
	for (size_t j = first; j < first + count; j++)
		if (join_row(sum, block, j))
			return EXIT_FAILURE;
	return 0;
}

static bool needs_unfit_input(const struct sum *sum, size_t output)
{
	const size_t *inputs;

	for (size_t i = perfcntr_program_needs(sum->program, output, &inputs); i--;) {
		const struct addend *addend = &sum->addends[inputs[i]];

		/* Whatever such a column is, the ratio of the sums is that of the means too. */
		if (addend->unfit && !(is_summed(addend->traits) && sum->ratios[output]))
			return true;
	}
	return false;
}

int sum_evaluate(struct sum *sum)
{
	if (end_row(sum))
		return EXIT_FAILURE;
	perfcntr_totals_get(sum->totals, sum->values, sum->status, sum->shares);
	for (size_t i = 0; i < perfcntr_program_num_outputs(sum->program); i++) {
		if (!needs_unfit_input(sum, i))
			continue;
		sum->values[i] = NAN;
		sum->status[i] = PERFCNTR_MISSING_INPUT;
		sum->shares[i] = 0;
		sum->refused[i] = true;
	}
	return 0;
}

void sum_clear(struct sum *sum)
{
	perfcntr_totals_clear(sum->totals);
	sum->duration_ns = 0;
	sum->lost = 0;
	for (size_t i = 0; i < perfcntr_program_num_inputs(sum->program); i++) {
		sum->addends[i].first = NAN;
		sum->addends[i].unfit = false;
	}
}
