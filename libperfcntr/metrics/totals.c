// SPDX-License-Identifier: MIT
/* Makes totals, and takes samples in: counts their rows, and joins scopes that ran side by side. */
#include "totals_state.h"

static int allocate_sums(struct perfcntr_totals *totals)
{
	const struct perfcntr_program *program = totals->program;

	totals->histories = perfcntr_alloc(program->num_inputs, sizeof(*totals->histories));
	totals->coverages = perfcntr_alloc(program->num_outputs, sizeof(*totals->coverages));
	totals->sums = perfcntr_alloc(program->num_needs, sizeof(*totals->sums));
	if (!totals->histories || !totals->coverages || !totals->sums)
		return -ENOMEM;
	perfcntr_totals_clear(totals);
	return 0;
}

static int allocate_shared(struct perfcntr_totals *totals)
{
	size_t num_inputs = totals->program->num_inputs, num_outputs = totals->program->num_outputs;
	struct arena *arena = &totals->shared;

	if (!arena_array(arena, totals->declarations, num_inputs) ||
	    !arena_array(arena, totals->stretch_sums, num_inputs) ||
	    !arena_array(arena, totals->inputs, num_inputs) ||
	    !arena_array(arena, totals->input_status, num_inputs) ||
	    !arena_array(arena, totals->behaviours, num_outputs) ||
	    !arena_array(arena, totals->outputs, num_outputs) ||
	    !arena_array(arena, totals->output_status, num_outputs) ||
	    !arena_array(arena, totals->results, num_outputs))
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
	err = allocate_shared(made);
	for (size_t i = 0; !err && i < program->num_inputs; i++) {
		made->declarations[i] = program->declarations[i];
		if (ours.levels && ours.levels[i])
			made->declarations[i].quantity = QUANTITY_LEVEL;
	}
	if (err || allocate_sums(made) ||
	    perfcntr_program_analyse(program, made->declarations, made->behaviours)) {
		perfcntr_totals_free(made);
		return -ENOMEM;
	}
	*totals = made;
	return 0;
}

int perfcntr_totals_new_like(const struct perfcntr_totals *model, struct perfcntr_totals **totals)
{
	struct perfcntr_totals *made = perfcntr_alloc(1, sizeof(*made));

	if (!made)
		return -ENOMEM;
	*made = *model;
	made->shared = (struct arena){ 0 };
	made->joined = NULL;
	if (allocate_sums(made)) {
		perfcntr_totals_free(made);
		return -ENOMEM;
	}
	*totals = made;
	return 0;
}

void perfcntr_totals_free(struct perfcntr_totals *totals)
{
	if (!totals)
		return;
	perfcntr_block_free(totals->joined);
	perfcntr_arena_free(&totals->shared);
	free(totals->histories);
	free(totals->coverages);
	free(totals->sums);
	free(totals);
}

void perfcntr_totals_set_foreign(struct perfcntr_totals *totals)
{
	totals->foreign = true;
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
	for (size_t i = 0; i < program->num_needs; i++)
		totals->sums[i] = (struct sum){ NAN, 0 };
}

void perfcntr_totals_add_joined(struct perfcntr_totals *totals)
{
	if (totals->num_joined)
		perfcntr_totals_add_stretch(totals, totals->joined, 0, 1);
	totals->num_joined = 0;
}

static void join_value(struct perfcntr_totals *totals, size_t input, double value, uint8_t status)
{
	const struct declaration *declaration = &totals->declarations[input];
	double *joined = &totals->joined->values[input];
	uint8_t *joined_status = &totals->joined->status[input];

	totals->histories[input].lacks_scopes |=
		totals->num_joined && isnan(value) != isnan(*joined) && !declaration->shared;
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
		perfcntr_totals_add_joined(totals);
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
		perfcntr_totals_add_joined(totals);
		/* Looking only a little further than last time keeps short stretches cheap. */
		length = perfcntr_totals_add_stretch(totals, inputs, first, min(count, 2 * length));
	}
	return 0;
}
