// SPDX-License-Identifier: MIT
/*
 * Ranges: a result for each key, a pass at a time. A key that comes again resumes like a stopwatch,
 * so that one subtraction still covers all of its repeats.
 */
#include "meter.h"

struct range {
	struct perfcntr_range_info info;
	struct snapshot from, to; /* in the open pass; without readings until it begins there */
	unsigned int times_open;
	u8 *status; /* follows the values */
	double values[];
};

struct perfcntr_ranges {
	struct perfcntr_plan *plan;
	struct perfcntr_meter meter;
	VECTOR(struct range *) rows, open;
	struct hash_table by_key;
	struct perfcntr_block *inputs, *outputs; /* of one sample */
	bool bounded_by_records;
};

int perfcntr_ranges_new(struct perfcntr_plan *plan, struct perfcntr_ranges **ranges)
{
	struct perfcntr_device_info device = { .size = sizeof(device) };
	int err = perfcntr_plan_check_pass(plan, 0);
	struct perfcntr_ranges *made;

	if (!err)
		err = perfcntr_device_describe(plan->device, &device);
	if (err)
		return err;
	made = perfcntr_alloc(1, sizeof(*made));
	if (!made)
		return -ENOMEM;
	made->plan = plan;
	made->bounded_by_records = !(device.capabilities & PERFCNTR_CAN_READ_NOW);
	if (perfcntr_block_new(plan->program->num_inputs, 1, &made->inputs) ||
	    perfcntr_block_new(plan->num_outputs, 1, &made->outputs)) {
		perfcntr_ranges_free(made);
		return -ENOMEM;
	}
	*ranges = made;
	return 0;
}

void perfcntr_ranges_free(struct perfcntr_ranges *ranges)
{
	if (!ranges)
		return;
	perfcntr_meter_close(&ranges->meter);
	for (size_t i = 0; i < ranges->rows.count; i++) {
		free(ranges->rows.at[i]->from.readings);
		free(ranges->rows.at[i]);
	}
	free(ranges->rows.at);
	free(ranges->open.at);
	free(ranges->by_key.slots);
	perfcntr_block_free(ranges->inputs);
	perfcntr_block_free(ranges->outputs);
	free(ranges);
}

static int row_of(const struct perfcntr_ranges *ranges, u64 key)
{
	size_t step = 0;
	int row;

	while ((row = perfcntr_hash_next(&ranges->by_key, hash_mix(0, key), &step)) >= 0)
		if (ranges->rows.at[row]->info.key == key)
			break;
	return row;
}

static struct range *find_or_add(struct perfcntr_ranges *ranges, u64 key)
{
	size_t outputs = ranges->plan->num_outputs;
	int row = row_of(ranges, key);
	struct range *range;

	if (row >= 0)
		return ranges->rows.at[row];
	range = perfcntr_alloc(1, sizeof(*range) + outputs * (sizeof(double) + 1));
	if (!range || vector_reserve(&ranges->rows, ranges->rows.count + 1) ||
	    perfcntr_hash_add(&ranges->by_key, hash_mix(0, key), ranges->rows.count)) {
		free(range);
		return NULL;
	}
	range->info.key = key;
	range->info.depth = ranges->open.count;
	range->info.bounded_by_records = ranges->bounded_by_records;
	range->status = memset(&range->values[outputs], PERFCNTR_MISSING_INPUT, outputs);
	for (size_t i = 0; i < outputs; i++)
		range->values[i] = NAN;
	return ranges->rows.at[ranges->rows.count++] = range;
}

/* Enters the outputs of the open pass; with NULL, that they are missing. */
static void enter_results(const struct perfcntr_ranges *ranges, struct range *range,
			  const struct perfcntr_block *outputs)
{
	for (size_t i = 0; i < ranges->plan->num_outputs; i++) {
		if (ranges->plan->output_passes[i] == ranges->meter.pass) {
			range->values[i] = outputs ? outputs->values[i] : NAN;
			range->status[i] = outputs ? outputs->status[i] : PERFCNTR_MISSING_INPUT;
		}
	}
}

int perfcntr_ranges_begin_pass(struct perfcntr_ranges *ranges, unsigned int pass)
{
	int err = perfcntr_plan_check_pass(ranges->plan, pass);

	if (err)
		return err;
	if (ranges->meter.reserved)
		return perfcntr_fail(EINVAL, "pass %u has not ended", ranges->meter.pass);
	err = perfcntr_meter_open(&ranges->meter, ranges->plan, pass);
	for (size_t i = 0; !err && i < ranges->rows.count; i++)
		enter_results(ranges, ranges->rows.at[i], NULL);
	return err;
}

/*
 * Opens a range again. Its start becomes now, less what its earlier repeats counted, so the time
 * that it was closed drops out of the next subtraction. A fault in an earlier repeat is kept.
 */
static void resume(struct range *range, const struct snapshot *now, size_t count)
{
	range->from.time_ns += now->time_ns - range->to.time_ns;
	for (size_t i = 0; i < count; i++) {
		struct perfcntr_reading *from = &range->from.readings[i];
		uint64_t counted = 0;
		uint8_t fault = perfcntr_reading_delta(from, &range->to.readings[i], &counted);

		*from = now->readings[i];
		from->total -= min(counted, from->total);
		from->status = fault ? fault : from->status;
	}
}

static int open_range(struct perfcntr_ranges *ranges, struct range *range)
{
	struct perfcntr_reading readings[PERFCNTR_IOC_MAX_COUNTERS];
	size_t count = perfcntr_meter_count(&ranges->meter);
	struct snapshot now = { .readings = readings };
	int err = perfcntr_meter_read(&ranges->meter, &now);

	if (err)
		return err;
	if (range->from.readings) {
		resume(range, &now, count);
		return 0;
	}
	range->from.readings = perfcntr_alloc(2 * count, sizeof(*readings));
	if (!range->from.readings)
		return -ENOMEM;
	range->from.time_ns = now.time_ns;
	memcpy(range->from.readings, readings, count * sizeof(*readings));
	range->to.readings = range->from.readings + count;
	range->info.repeats = 0;
	return 0;
}

int perfcntr_ranges_begin(struct perfcntr_ranges *ranges, uint64_t key)
{
	struct range *range;
	int err;

	if (!ranges->meter.reserved)
		return perfcntr_fail(EINVAL, "a range can begin only inside a pass");
	range = find_or_add(ranges, key);
	if (!range || vector_reserve(&ranges->open, ranges->open.count + 1))
		return -ENOMEM;
	err = range->times_open ? 0 : open_range(ranges, range);
	if (err)
		return err;
	range->times_open++;
	ranges->open.at[ranges->open.count++] = range;
	return 0;
}

static int close_innermost(struct perfcntr_ranges *ranges, bool lost)
{
	struct range *range = ranges->open.at[--ranges->open.count];
	struct perfcntr_program *program = ranges->plan->program;
	struct perfcntr_block *inputs = ranges->inputs, *outputs = ranges->outputs;
	int err = 0;

	if (--range->times_open)
		return 0;
	if (lost)
		perfcntr_meter_lose(&ranges->meter, &range->to);
	else
		err = perfcntr_meter_read(&ranges->meter, &range->to);

	inputs->num_samples = 0;
	perfcntr_meter_sample(&ranges->meter, &range->from, &range->to, inputs);
	range->info.duration_ns = inputs->duration_ns[0];
	range->info.repeats++;
	if (program->rows_input != NO_INPUT)
		inputs->values[program->rows_input] = (double)range->info.repeats;
	perfcntr_program_eval(program, inputs->values, inputs->status, outputs->values,
			      outputs->status);
	enter_results(ranges, range, outputs);
	return err;
}

int perfcntr_ranges_end(struct perfcntr_ranges *ranges)
{
	return ranges->open.count ? close_innermost(ranges, false) :
				    perfcntr_fail(EINVAL, "no range is open");
}

int perfcntr_ranges_end_pass(struct perfcntr_ranges *ranges)
{
	size_t left_open = ranges->open.count;

	if (!ranges->meter.reserved)
		return perfcntr_fail(EINVAL, "no pass is open");
	while (ranges->open.count)
		close_innermost(ranges, true);
	for (size_t i = 0; i < ranges->rows.count; i++) {
		free(ranges->rows.at[i]->from.readings);
		ranges->rows.at[i]->from.readings = NULL;
	}
	perfcntr_meter_close(&ranges->meter);
	if (left_open)
		return perfcntr_fail(EINVAL, "the pass ended inside a range, at depth %zu",
				     left_open);
	return 0;
}

size_t perfcntr_ranges_count(const struct perfcntr_ranges *ranges)
{
	return ranges->rows.count;
}

int perfcntr_ranges_find(const struct perfcntr_ranges *ranges, uint64_t key)
{
	int row = row_of(ranges, key);

	return row >= 0 ? row : perfcntr_fail(ENOENT, "no range has key %llu", (u64)key);
}

static int check_row(const struct perfcntr_ranges *ranges, size_t row)
{
	return row < ranges->rows.count ? 0 :
					  perfcntr_fail(EINVAL, "the table has no row %zu", row);
}

int perfcntr_ranges_describe(const struct perfcntr_ranges *ranges, size_t row,
			     struct perfcntr_range_info *info)
{
	int err = check_row(ranges, row);

	return err ? err : perfcntr_copy_out(info, &ranges->rows.at[row]->info, sizeof(*info));
}

int perfcntr_ranges_get(const struct perfcntr_ranges *ranges, size_t row, double *values,
			uint8_t *status)
{
	size_t outputs = ranges->plan->num_outputs;
	int err = check_row(ranges, row);

	if (err)
		return err;
	memcpy(values, ranges->rows.at[row]->values, outputs * sizeof(*values));
	memcpy(status, ranges->rows.at[row]->status, outputs);
	return 0;
}
