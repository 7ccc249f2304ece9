// SPDX-License-Identifier: MIT
#include <math.h>

#include "write.h"

struct json {
	struct sink sink;
	struct buffer device; /* the members that are the same in each row */
	struct buffer keys; /* ,"name": for each metric */
	size_t *key_at; /* where each starts, and the last ends */
};

static int json_begin(struct writer *writer, const struct report *report)
{
	struct json *json = container_of(writer, struct json, sink.ops);

	json->sink.report = report;
	if (report->source->from_device)
		put_format(&json->device, ",\"chip\":\"%s\",\"simulated\":%s",
			   source_chip_name(report->source),
			   report->source->simulated ? "true" : "false");
	json->key_at = xcalloc(report->num_metrics + 1, sizeof(*json->key_at));
	for (size_t m = 0; m < report->num_metrics; m++) {
		put_char(&json->keys, ',');
		put_json_string(&json->keys, report->metrics[m].name);
		put_char(&json->keys, ':');
		json->key_at[m + 1] = json->keys.length;
	}
	return 0;
}

static inline void put_key(struct json *json, size_t metric, bool first)
{
	size_t start = json->key_at[metric] + first;

	put_bytes(&json->sink.out, json->keys.data + start, json->key_at[metric + 1] - start);
}

static void put_bookkeeping(struct json *json, const struct batch *rows, size_t i)
{
	const struct source *source = json->sink.report->source;
	const struct perfcntr_block *block = rows->block;
	struct buffer *out = &json->sink.out;

	put_text(out, "{\"row\":");
	put_integer(out, block->row[i]);
	put_text(out, ",\"scope\":");
	put_json_string(out, rows->scopes[i]);
	if (source->timed) {
		put_text(out, ",\"time_ns\":");
		put_integer(out, block->time_ns[i]);
		put_text(out, ",\"duration_ns\":");
		put_integer(out, block->duration_ns[i]);
	}
	put_bytes(out, json->device.data, json->device.length);
	if (block->lost[i]) {
		put_text(out, ",\"lost\":");
		put_integer(out, block->lost[i]);
	}
	if (source->frames)
		put_text(out, rows->drained[i] ? ",\"drained\":true" : ",\"drained\":false");
}

/* Returns a bit for each status that the row holds. */
static unsigned int put_values(struct json *json, const struct perfcntr_block *block, size_t i)
{
	struct buffer *out = &json->sink.out;
	unsigned int seen = 0;

	for (size_t m = 0, at = i; m < json->sink.report->num_metrics; m++, at += block->capacity) {
		put_key(json, m, !m);
		put_number(out, has_value(block->status[at]) ? block->values[at] : NAN, "null");
		seen |= 1U << block->status[at];
	}
	return seen;
}

static void put_reasons(struct json *json, const struct perfcntr_block *block, size_t i)
{
	struct buffer *out = &json->sink.out;
	size_t start = out->length;

	for (size_t m = 0, at = i; m < json->sink.report->num_metrics; m++, at += block->capacity) {
		if (block->status[at] == PERFCNTR_OK)
			continue;
		put_key(json, m, out->length == start);
		put_char(out, '"');
		put_text(out, perfcntr_status_name(block->status[at]));
		put_char(out, '"');
	}
}

static void put_shares(struct json *json, const struct perfcntr_block *block, size_t i,
		       const double *shares)
{
	struct buffer *out = &json->sink.out;
	size_t start = out->length;

	for (size_t m = 0, at = i; m < json->sink.report->num_metrics; m++, at += block->capacity) {
		if (block->status[at] != PERFCNTR_SCALED)
			continue;
		put_key(json, m, out->length == start);
		put_number(out, shares[at], "null");
	}
}

static int json_write(struct writer *writer, const struct batch *rows, const double *shares)
{
	struct json *json = container_of(writer, struct json, sink.ops);
	struct buffer *out = &json->sink.out;
	int status = 0;

	for (size_t i = 0; i < rows->block->num_samples && !status; i++) {
		unsigned int seen;

		put_bookkeeping(json, rows, i);
		put_text(out, ",\"values\":{");
		seen = put_values(json, rows->block, i);
		put_text(out, "},\"status\":{");
		if (seen != 1U << PERFCNTR_OK)
			put_reasons(json, rows->block, i);
		if (shares && seen & 1U << PERFCNTR_SCALED) {
			put_text(out, "},\"shares\":{");
			put_shares(json, rows->block, i, shares);
		}
		put_text(out, "}}\n");
		status = sink_row_done(&json->sink);
	}
	return status ? status : sink_batch_done(&json->sink);
}

static void json_free(struct writer *writer)
{
	struct json *json = container_of(writer, struct json, sink.ops);

	free(json->device.data);
	free(json->keys.data);
	free(json->key_at);
	sink_free(writer);
}

struct writer *json_writer_new(FILE *file)
{
	static const struct writer ops = {
		.begin = json_begin,
		.write = json_write,
		.end = sink_end,
		.free = json_free,
	};

	return sink_new(sizeof(struct json), &ops, file);
}
