// SPDX-License-Identifier: MIT
#include "base/block.h"
#include "outbox.h"

/* Bounds a replay's memory. A sample's names and times are taken to cost as much as 24 values. */
#define MAX_HELD_VALUES (16 << 20)
#define LABEL_VALUES 24
#define KEY_SIZE (CAPTURE_NAME_MAX + 64)

s64 perfcntr_outbox_count(struct outbox *outbox, const char *name)
{
	int index = perfcntr_names_add(&outbox->names, name);

	if (index < 0 ||
	    ((size_t)index == outbox->occurrences.count && vector_push(&outbox->occurrences, 0)))
		return -ENOMEM;
	return (s64)outbox->occurrences.at[index]++;
}

/* Names the row of the next scope of this name. Returns the length without its occurrence. */
static int make_key(const struct outbox *outbox, u64 process, const char *name, char key[KEY_SIZE])
{
	int length = snprintf(key, KEY_SIZE, "%llx %s", process, name);
	int index = perfcntr_names_find(&outbox->names, key);

	snprintf(key + length, KEY_SIZE - length, " %llu",
		 index < 0 ? 0 : outbox->occurrences.at[index]);
	return length;
}

bool perfcntr_outbox_has_row(const struct outbox *outbox, u64 process, const char *name)
{
	char key[KEY_SIZE];

	make_key(outbox, process, name, key);
	return perfcntr_names_find(&outbox->rows, key) >= 0;
}

int perfcntr_outbox_skip(struct outbox *outbox, u64 process, const char *name)
{
	char key[KEY_SIZE];

	if (!outbox->holding)
		return 0;
	key[make_key(outbox, process, name, key)] = '\0';
	return perfcntr_outbox_count(outbox, key) < 0 ? -ENOMEM : 0;
}

s64 perfcntr_outbox_row(struct outbox *outbox, u64 process, const char *name)
{
	char key[KEY_SIZE];

	if (!outbox->holding)
		return (s64)outbox->num_rows++;
	make_key(outbox, process, name, key);
	if (perfcntr_outbox_skip(outbox, process, name))
		return -ENOMEM;
	return perfcntr_names_add(&outbox->rows, key);
}

static void free_sample(struct sample *sample)
{
	free((char *)sample->scope.name);
	free((char *)sample->scope.parent);
	free((void *)sample->work);
}

int perfcntr_outbox_add(struct outbox *outbox, const struct sample *sample)
{
	size_t num_inputs = sample->work->num_inputs;
	struct sample copy = *sample;

	if (outbox->holding &&
	    outbox->samples.count * (num_inputs + LABEL_VALUES) > MAX_HELD_VALUES)
		return perfcntr_fail(E2BIG, "a replay cannot hold more than %zu samples",
				     outbox->samples.count);
	copy.scope.name = strdup(sample->scope.name);
	copy.scope.parent = strdup(sample->scope.parent);
	copy.work = perfcntr_work_copy(sample->work);
	if (!copy.scope.name || !copy.scope.parent || !copy.work ||
	    vector_push(&outbox->samples, copy)) {
		free_sample(&copy);
		return perfcntr_no_memory();
	}
	return 0;
}

void perfcntr_outbox_next_run(struct outbox *outbox)
{
	for (size_t i = 0; i < outbox->occurrences.count; i++)
		outbox->occurrences.at[i] = 0;
}

static int compare_samples(const void *left, const void *right)
{
	const struct sample *a = left, *b = right;

	if (a->row != b->row)
		return a->row < b->row ? -1 : 1;
	return (a->end_ns > b->end_ns) - (a->end_ns < b->end_ns);
}

void perfcntr_outbox_release(struct outbox *outbox)
{
	struct sample *samples = outbox->samples.at;
	size_t count = outbox->samples.count;

	if (outbox->holding && count)
		qsort(samples, count, sizeof(*samples), compare_samples);
	for (size_t i = 0; outbox->holding && i + 1 < count; i++)
		if (samples[i].row == samples[i + 1].row)
			samples[i].flags |= PERFCNTR_CONTINUED;
	outbox->holding = false;
}

u64 perfcntr_outbox_unmatched(const struct outbox *outbox, u32 num_runs)
{
	const struct sample *samples = outbox->samples.at;
	u64 unmatched = 0;
	u32 runs = 0;

	for (size_t i = 0; i < outbox->samples.count; i++) {
		runs += !runs || samples[i].work->pass != samples[i - 1].work->pass;
		if (i + 1 < outbox->samples.count && samples[i + 1].row == samples[i].row)
			continue;
		unmatched += runs < num_runs;
		runs = 0;
	}
	return unmatched;
}

static struct work_cell cell_of(const struct outbox *outbox, const struct perfcntr_program *program,
				const struct sample *sample, size_t input)
{
	enum perfcntr_scope_kind kind = sample->scope.kind;
	bool by_wall_clock = kind == PERFCNTR_SCOPE_FRAME || kind == PERFCNTR_SCOPE_PROCESS;
	const struct work *work = sample->work;

	if (input == program->time_input)
		return (struct work_cell){ (double)sample->duration_ns / NSEC_PER_SEC,
					   by_wall_clock ? PERFCNTR_OK : work->time_status };
	if (outbox->brackets || input == program->rows_input)
		return perfcntr_work_input(work, program, input);
	return work->cells[input];
}

static int put_sample(const struct outbox *outbox, const struct perfcntr_program *program,
		      const struct sample *sample, struct perfcntr_block *block, size_t i)
{
	block->time_ns[i] = sample->end_ns;
	block->duration_ns[i] = sample->duration_ns;
	block->lost[i] = 0;
	block->row[i] = sample->row;
	block->pass[i] = sample->work->pass;
	block->flags[i] = sample->flags;
	for (size_t input = 0, at = i; input < program->num_inputs;
	     input++, at += block->capacity) {
		struct work_cell cell = cell_of(outbox, program, sample, input);

		block->values[at] = cell.status ? NAN : cell.value;
		block->status[at] = cell.status;
	}
	return perfcntr_block_set_scope(block, i, &sample->scope);
}

int perfcntr_outbox_read(struct outbox *outbox, const struct perfcntr_plan *plan,
			 struct perfcntr_block *block)
{
	for (block->num_samples = 0; outbox_waiting(outbox) && block->num_samples < block->capacity;
	     block->num_samples++) {
		struct sample *sample = &outbox->samples.at[outbox->next];

		if (put_sample(outbox, plan->program, sample, block, block->num_samples))
			return -ENOMEM;
		free_sample(sample);
		outbox->next++;
	}
	if (outbox->next == outbox->samples.count)
		outbox->next = outbox->samples.count = 0;
	return (int)block->num_samples;
}

void perfcntr_outbox_free(struct outbox *outbox)
{
	for (size_t i = outbox->next; i < outbox->samples.count; i++)
		free_sample(&outbox->samples.at[i]);
	free(outbox->samples.at);
	free(outbox->occurrences.at);
	perfcntr_names_free(&outbox->names);
	perfcntr_names_free(&outbox->rows);
}
