// SPDX-License-Identifier: MIT
#include "backend/backend.h"
#include "meter.h"

static size_t append(const struct snapshot *from, const struct snapshot *to,
		     struct perfcntr_block *block)
{
	size_t sample = block->num_samples++;

	block->time_ns[sample] = max(to->time_ns, from->time_ns);
	block->duration_ns[sample] = block->time_ns[sample] - from->time_ns;
	block->lost[sample] = block->row[sample] = block->pass[sample] = block->flags[sample] = 0;
	return sample;
}

static void put_counts(const struct snapshot *from, const struct snapshot *to, size_t count,
		       const struct perfcntr_pass *pass, struct perfcntr_block *block,
		       size_t sample)
{
	for (size_t i = 0; i < count; i++) {
		size_t cell = (pass ? pass->counters[i].input : i) * block->capacity + sample;
		uint64_t counted = 0;
		enum perfcntr_status status =
			perfcntr_delta(&from->readings[i], &to->readings[i], &counted);

		block->values[cell] = status ? NAN : (double)counted;
		block->status[cell] = status;
	}
}

size_t perfcntr_subtract(const struct snapshot *from, const struct snapshot *to, size_t count,
			 struct perfcntr_block *block)
{
	size_t sample = append(from, to, block);

	put_counts(from, to, count, NULL, block, sample);
	return sample;
}

void perfcntr_blank_inputs(const struct perfcntr_plan *plan, struct perfcntr_block *block,
			   size_t first, size_t count)
{
	const struct perfcntr_program *program = plan->program;

	for (size_t input = 0; input < program->num_inputs; input++) {
		size_t cell = input * block->capacity + first;

		memset(&block->status[cell], PERFCNTR_MISSING_INPUT, count);
		for (size_t i = 0; i < count; i++)
			block->values[cell + i] = NAN;
	}
	if (program->time_input != NO_INPUT)
		perfcntr_block_fill_time(block, program->time_input, first, count);
	if (program->rows_input != NO_INPUT)
		perfcntr_block_fill_ones(block, program->rows_input, first, count);
}

int perfcntr_meter_open(struct perfcntr_meter *meter, const struct perfcntr_plan *plan,
			unsigned int pass)
{
	const struct perfcntr_pass *wanted = &plan->passes[pass];
	const char *names[PERFCNTR_IOC_MAX_COUNTERS];
	int err = 0;

	perfcntr_meter_close(meter);
	meter->plan = plan;
	meter->pass = pass;
	for (size_t i = 0; i < wanted->count; i++)
		names[i] = wanted->counters[i].name;
	if (wanted->count)
		err = perfcntr_counters_new(plan->device, names, wanted->count, &meter->counters);
	meter->reserved = !err;
	return err;
}

void perfcntr_meter_close(struct perfcntr_meter *meter)
{
	perfcntr_counters_free(meter->counters);
	meter->counters = NULL;
	meter->reserved = false;
}

void perfcntr_meter_lose(const struct perfcntr_meter *meter, struct snapshot *snapshot)
{
	snapshot->time_ns = perfcntr_device_now(meter->plan->device);
	for (size_t i = 0; i < perfcntr_meter_count(meter); i++)
		snapshot->readings[i] = (struct perfcntr_reading){ .status = PERFCNTR_LOST };
}

int perfcntr_meter_read(struct perfcntr_meter *meter, struct snapshot *snapshot)
{
	int err = 0;

	if (meter->counters)
		err = perfcntr_counters_read(meter->counters, snapshot->readings,
					     &snapshot->time_ns);
	if (err || !meter->counters)
		perfcntr_meter_lose(meter, snapshot);
	return err;
}

size_t perfcntr_meter_sample(const struct perfcntr_meter *meter, const struct snapshot *from,
			     const struct snapshot *to, struct perfcntr_block *block)
{
	const struct perfcntr_pass *pass = &meter->plan->passes[meter->pass];
	size_t sample = append(from, to, block);

	block->pass[sample] = meter->pass;
	perfcntr_blank_inputs(meter->plan, block, sample, 1);
	put_counts(from, to, pass->count, pass, block, sample);
	return sample;
}

int perfcntr_meter_begin(struct perfcntr_meter *meter, unsigned int pass)
{
	struct snapshot now = { .readings = meter->lap };
	int err = 0;

	if (!meter->reserved || meter->pass != pass)
		err = perfcntr_meter_open(meter, meter->plan, pass);
	if (!err || err == -EBUSY)
		err = perfcntr_meter_read(meter, &now);
	if (err)
		perfcntr_meter_close(meter);
	else
		meter->lap_ns = now.time_ns;
	return err;
}

int perfcntr_meter_lap(struct perfcntr_meter *meter, struct perfcntr_block *block)
{
	struct perfcntr_reading readings[PERFCNTR_IOC_MAX_COUNTERS];
	const struct snapshot start = { meter->lap_ns, meter->lap };
	struct snapshot now = { .readings = readings };
	int err = perfcntr_meter_read(meter, &now);

	if (err)
		return err;
	meter->lap_ns = block->time_ns[perfcntr_meter_sample(meter, &start, &now, block)];
	memcpy(meter->lap, readings, perfcntr_meter_count(meter) * sizeof(*readings));
	return 0;
}

void perfcntr_pass_virtual_time(struct perfcntr_device *device, u64 start_ns, u64 length_ns)
{
	if (device->virtual_clock && perfcntr_device_now(device) == start_ns)
		perfcntr_device_sleep_until(device, start_ns + length_ns);
}
