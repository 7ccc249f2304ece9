// SPDX-License-Identifier: MIT
/*
 * The stretches in which counts are missing. They are found from samples, because a sample says why
 * (reset, say) where its row only says partial.
 */
#include "report.h"

#define MAX_GAPS 500

static bool is_fault(uint8_t status)
{
	return status >= PERFCNTR_ASLEEP && status <= PERFCNTR_LOST;
}

static int close_gap(struct report *report, struct gap *gap)
{
	struct gaps *gaps = &report->gaps;

	if (gaps->listed.count == MAX_GAPS) {
		gaps->unlisted++;
		return 0;
	}
	if (vector_push(&gaps->listed, *gap))
		return -ENOMEM;
	gap->inputs = NULL;
	return 0;
}

/* A counter shows its fault only in its own pass, so a gap goes on while each row has it. */
static struct gap *extend_gap(struct report *report, uint8_t status,
			      const struct perfcntr_block *samples, size_t i, uint64_t index)
{
	struct gap *gap = &report->gaps.open[status];

	if (!gap->inputs || index > gap->last_index + 1) {
		if (gap->inputs && close_gap(report, gap))
			return NULL;
		*gap = (struct gap){
			.status = status,
			.start_ns = sample_start_ns(samples, i),
			.first_index = index,
			.first_row = samples->row[i],
			.inputs = gap->inputs,
		};
		if (!gap->inputs && !arena_array(&report->arena, gap->inputs, samples->num_columns))
			return NULL;
		memset(gap->inputs, 0, samples->num_columns * sizeof(*gap->inputs));
	}
	gap->end_ns = samples->time_ns[i];
	gap->last_index = index;
	gap->last_row = samples->row[i];
	return gap;
}

/* A fault often costs samples too, and that is still one gap. */
static int add_sample(struct report *report, const struct perfcntr_block *samples, size_t i,
		      uint64_t index)
{
	struct gap *gap = NULL;

	for (size_t input = 0; input < report->sink.query->program->num_inputs; input++) {
		uint8_t status = samples->status[input * samples->capacity + i];

		if (!is_fault(status))
			continue;
		gap = extend_gap(report, status, samples, i, index);
		if (!gap)
			return -ENOMEM;
		gap->inputs[input] = true;
	}
	if (!samples->lost[i])
		return 0;
	if (!gap)
		gap = extend_gap(report, PERFCNTR_OK, samples, i, index);
	if (!gap)
		return -ENOMEM;
	gap->dropped += samples->lost[i];
	return 0;
}

int gaps_add(struct report *report, const struct perfcntr_block *samples, const uint64_t *indices)
{
	int err = 0;

	for (size_t i = 0; !err && i < samples->num_samples; i++)
		err = add_sample(report, samples, i, indices[i]);
	return err;
}

static bool is_hit(const struct gap *gap, const struct output *output)
{
	for (size_t i = 0; i < output->num_needs; i++)
		if (gap->inputs[output->needs[i]])
			return true;
	return false;
}

static void put_gap(struct report *report, const struct gap *gap, struct buffer *out)
{
	const struct perfcntr_query *query = report->sink.query;

	put_char(out, '{');
	put_json_number(out, "status", gap->status);
	put_json_number(out, "dropped", (double)gap->dropped);
	put_json_number(out, "firstRow", (double)gap->first_row);
	put_json_number(out, "lastRow", (double)gap->last_row);
	put_place(report, out, gap->start_ns, gap->end_ns, gap->first_index, gap->last_index);
	put_json_key(out, "hit");
	put_char(out, '"');
	for (size_t m = 0; m < query->outputs.count; m++)
		put_char(out, is_hit(gap, &query->program->outputs[m]) ? '1' : '0');
	put_text(out, "\"},");
}

void put_gaps(struct report *report, struct buffer *out)
{
	struct gaps *gaps = &report->gaps;

	for (size_t status = 0; status < NUM_STATUSES; status++)
		if (gaps->open[status].inputs && close_gap(report, &gaps->open[status]))
			out->failed = true;
	memset(gaps->open, 0, sizeof(gaps->open));
	put_json_number(out, "unlistedGaps", (double)gaps->unlisted);
	open_list(out, "gaps");
	for (size_t i = 0; i < gaps->listed.count; i++)
		put_gap(report, &gaps->listed.at[i], out);
	close_with(out, "]\n");
}
