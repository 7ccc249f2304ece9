// SPDX-License-Identifier: MIT
/* Ranges: a pass adds up counts for each key, and at its end turns them into results. */
#include <math.h>
#include <stdlib.h>

#include "kernel/uapi/perfcntr.h"
#include "plan/plan.h"

/* What a range has counted in the open pass. */
struct tally {
	u64 repeats;
	u64 duration_ns;
	struct {
		u64 count;
		u8 status;
	} counters[];
};

struct range {
	struct perfcntr_range_info info;
	struct tally *tally;
	unsigned int times_open;
	u8 *status; /* follows the values */
	double values[];
};

struct opening {
	struct opening *outer;
	struct range *range;
	uint64_t time_ns;
	struct perfcntr_reading readings[];
};

struct perfcntr_ranges {
	struct perfcntr_plan *plan;
	struct perfcntr_meter meter;
	unsigned int pass;
	unsigned int depth;
	struct opening *innermost;
	struct range **rows;
	size_t count, room;
	u32 *index; /* open addressing, twice @room long: a row plus 1, or 0 */
	double *scratch; /* the program's inputs, then its outputs */
	u8 *scratch_status;
	bool bounded_by_records;
};

int perfcntr_ranges_new(struct perfcntr_plan *plan, struct perfcntr_ranges **ranges)
{
	struct perfcntr_device_info device = { .size = sizeof(device) };
	int err = perfcntr_plan_check_pass(plan, 0);
	struct perfcntr_ranges *made;
	size_t cells;

	if (!err)
		err = perfcntr_device_describe(plan->device, &device);
	if (err)
		return err;
	made = calloc(1, sizeof(*made));
	if (!made)
		return perfcntr_no_memory();
	cells = perfcntr_program_num_inputs(plan->program) + plan->num_outputs;
	made->plan = plan;
	made->bounded_by_records = !(device.capabilities & PERFCNTR_CAN_READ_NOW);
	made->scratch = calloc(cells, sizeof(*made->scratch));
	made->scratch_status = calloc(cells, sizeof(*made->scratch_status));
	if (!made->scratch || !made->scratch_status) {
		perfcntr_ranges_free(made);
		return perfcntr_no_memory();
	}
	*ranges = made;
	return 0;
}

static void pop(struct perfcntr_ranges *ranges)
{
	struct opening *opening = ranges->innermost;

	opening->range->times_open--;
	ranges->innermost = opening->outer;
	ranges->depth--;
	free(opening);
}

void perfcntr_ranges_free(struct perfcntr_ranges *ranges)
{
	if (!ranges)
		return;
	perfcntr_meter_close(&ranges->meter);
	while (ranges->innermost)
		pop(ranges);
	for (size_t i = 0; i < ranges->count; i++) {
		free(ranges->rows[i]->tally);
		free(ranges->rows[i]);
	}
	free(ranges->rows);
	free(ranges->index);
	free(ranges->scratch);
	free(ranges->scratch_status);
	free(ranges);
}

static u32 *index_entry(const struct perfcntr_ranges *ranges, u64 key)
{
	size_t mask = 2 * ranges->room - 1;
	size_t at = ((key ^ key >> 32) * 0x9e3779b97f4a7c15ULL) >> 32 & mask;

	while (ranges->index[at] && ranges->rows[ranges->index[at] - 1]->info.key != key)
		at = (at + 1) & mask;
	return &ranges->index[at];
}

static int grow(struct perfcntr_ranges *ranges)
{
	size_t room = max(2 * ranges->room, 64);
	struct range **rows = realloc(ranges->rows, room * sizeof(struct range *));
	u32 *index = calloc(2 * room, sizeof(*index));

	if (rows)
		ranges->rows = rows;
	if (!rows || !index) {
		free(index);
		return perfcntr_no_memory();
	}
	free(ranges->index);
	ranges->index = index;
	ranges->room = room;
	for (size_t i = 0; i < ranges->count; i++)
		*index_entry(ranges, rows[i]->info.key) = i + 1;
	return 0;
}

static struct range *find_or_add(struct perfcntr_ranges *ranges, u64 key)
{
	size_t outputs = ranges->plan->num_outputs;
	struct range *range;
	u32 *entry;

	if (ranges->count == ranges->room && grow(ranges))
		return NULL;
	entry = index_entry(ranges, key);
	if (*entry)
		return ranges->rows[*entry - 1];
	range = calloc(1, sizeof(*range) + outputs * (sizeof(double) + 1));
	if (!range)
		return NULL;
	range->info.key = key;
	range->info.depth = ranges->depth;
	range->info.bounded_by_records = ranges->bounded_by_records;
	range->status = memset(&range->values[outputs], PERFCNTR_MISSING_INPUT, outputs);
	for (size_t i = 0; i < outputs; i++)
		range->values[i] = NAN;
	ranges->rows[ranges->count++] = range;
	*entry = ranges->count;
	return range;
}

int perfcntr_ranges_begin_pass(struct perfcntr_ranges *ranges, unsigned int pass)
{
	int err = perfcntr_plan_check_pass(ranges->plan, pass);

	if (err)
		return err;
	if (ranges->meter.pass)
		return perfcntr_fail(EINVAL, "pass %u has not ended", ranges->pass);
	ranges->pass = pass;
	return perfcntr_meter_open(&ranges->meter, ranges->plan, pass);
}

int perfcntr_ranges_begin(struct perfcntr_ranges *ranges, uint64_t key)
{
	struct opening *opening;
	struct range *range;
	size_t count;
	int err;

	if (!ranges->meter.pass)
		return perfcntr_fail(EINVAL, "a range can begin only inside a pass");
	count = ranges->meter.pass->count;
	range = find_or_add(ranges, key);
	if (range && !range->tally)
		range->tally =
			calloc(1, sizeof(*range->tally) + count * sizeof(*range->tally->counters));
	if (!range || !range->tally)
		return perfcntr_no_memory();
	opening = malloc(sizeof(*opening) + count * sizeof(*opening->readings));
	if (!opening)
		return perfcntr_no_memory();
	err = perfcntr_meter_read(&ranges->meter, opening->readings, &opening->time_ns);
	if (err) {
		free(opening);
		return err;
	}
	opening->outer = ranges->innermost;
	opening->range = range;
	range->times_open++;
	ranges->innermost = opening;
	ranges->depth++;
	return 0;
}

/* Closes the innermost range. Without @readings, what it counted is lost. */
static void close_range(struct perfcntr_ranges *ranges, const struct perfcntr_reading *readings,
			u64 time_ns)
{
	const struct opening *opening = ranges->innermost;
	struct tally *tally = opening->range->tally;

	if (opening->range->times_open == 1) {
		tally->repeats++;
		tally->duration_ns += time_ns - opening->time_ns;
		for (size_t i = 0; i < ranges->meter.pass->count; i++) {
			enum perfcntr_status status = PERFCNTR_LOST;
			uint64_t count;

			if (readings)
				status = perfcntr_reading_delta(&opening->readings[i], &readings[i],
								&count);
			if (status == PERFCNTR_OK)
				tally->counters[i].count += count;
			else
				tally->counters[i].status = status;
		}
	}
	pop(ranges);
}

static void lose_range(struct perfcntr_ranges *ranges)
{
	close_range(ranges, NULL, perfcntr_device_now(ranges->plan->device));
}

int perfcntr_ranges_end(struct perfcntr_ranges *ranges)
{
	struct perfcntr_reading readings[PERFCNTR_IOC_MAX_COUNTERS];
	uint64_t time_ns;
	int err;

	if (!ranges->innermost)
		return perfcntr_fail(EINVAL, "no range is open");
	err = perfcntr_meter_read(&ranges->meter, readings, &time_ns);
	if (err)
		lose_range(ranges);
	else
		close_range(ranges, readings, time_ns);
	return err;
}

static void load_inputs(struct perfcntr_ranges *ranges, const struct tally *tally)
{
	const struct perfcntr_pass *pass = ranges->meter.pass;
	size_t time = ranges->plan->time_input;

	for (size_t i = 0; i < pass->count; i++) {
		size_t input = pass->counters[i].input;
		u8 status = tally->counters[i].status;

		ranges->scratch[input] = status ? NAN : (double)tally->counters[i].count;
		ranges->scratch_status[input] = status;
	}
	if (time != PERFCNTR_NO_INPUT)
		ranges->scratch[time] = (double)tally->duration_ns / NSEC_PER_SEC;
}

/* Inputs of other passes are stale, but only this pass's outputs are taken. */
static void enter_results(struct perfcntr_ranges *ranges, struct range *range)
{
	struct perfcntr_plan *plan = ranges->plan;
	size_t num_inputs = perfcntr_program_num_inputs(plan->program);
	const struct tally *tally = range->tally;
	double *values = &ranges->scratch[num_inputs];
	u8 *status = &ranges->scratch_status[num_inputs];
	bool seen = tally && tally->repeats;

	if (seen) {
		load_inputs(ranges, tally);
		perfcntr_program_eval(plan->program, ranges->scratch, ranges->scratch_status,
				      values, status);
		range->info.duration_ns = tally->duration_ns;
		range->info.repeats = tally->repeats;
	}
	for (size_t i = 0; i < plan->num_outputs; i++) {
		if (plan->output_passes[i] == ranges->pass) {
			range->values[i] = seen ? values[i] : NAN;
			range->status[i] = seen ? status[i] : PERFCNTR_MISSING_INPUT;
		}
	}
	free(range->tally);
	range->tally = NULL;
}

int perfcntr_ranges_end_pass(struct perfcntr_ranges *ranges)
{
	unsigned int left_open = ranges->depth;

	if (!ranges->meter.pass)
		return perfcntr_fail(EINVAL, "no pass is open");
	while (ranges->innermost)
		lose_range(ranges);
	for (size_t i = 0; i < ranges->count; i++)
		enter_results(ranges, ranges->rows[i]);
	perfcntr_meter_close(&ranges->meter);
	if (left_open)
		return perfcntr_fail(EINVAL, "the pass ended inside a range, at depth %u",
				     left_open);
	return 0;
}

size_t perfcntr_ranges_count(const struct perfcntr_ranges *ranges)
{
	return ranges->count;
}

int perfcntr_ranges_find(const struct perfcntr_ranges *ranges, uint64_t key)
{
	u32 entry = ranges->room ? *index_entry(ranges, key) : 0;

	return entry ? (int)entry - 1 : perfcntr_fail(ENOENT, "no range has key %llu", (u64)key);
}

static int check_row(const struct perfcntr_ranges *ranges, size_t row)
{
	return row < ranges->count ? 0 : perfcntr_fail(EINVAL, "the table has no row %zu", row);
}

int perfcntr_ranges_describe(const struct perfcntr_ranges *ranges, size_t row,
			     struct perfcntr_range_info *info)
{
	int err = check_row(ranges, row);

	return err ? err : perfcntr_copy_out(info, &ranges->rows[row]->info, sizeof(*info));
}

int perfcntr_ranges_get(const struct perfcntr_ranges *ranges, size_t row, double *values,
			uint8_t *status)
{
	size_t outputs = ranges->plan->num_outputs;
	int err = check_row(ranges, row);

	if (err)
		return err;
	memcpy(values, ranges->rows[row]->values, outputs * sizeof(*values));
	memcpy(status, ranges->rows[row]->status, outputs);
	return 0;
}
