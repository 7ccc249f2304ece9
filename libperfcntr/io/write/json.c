// SPDX-License-Identifier: MIT
#include "writer.h"

struct json_writer {
	struct writer writer;
	struct buffer device; /* the members that are the same in each row */
	struct buffer keys; /* ,"name": for each metric */
	size_t *key_at; /* where each starts, and the last ends */
};

static int json_begin(struct sink *sink)
{
	struct json_writer *json = container_of(sink, struct json_writer, writer.sink);
	const struct perfcntr_source *source = sink->query->source;
	enum perfcntr_scope_kind kind = sink->query->shape.kind;

	if (source->from_device)
		put_format(&json->device, ",\"chip\":\"%s\",\"simulated\":%s",
			   source_chip_name(source), source->simulated ? "true" : "false");
	if (kind > PERFCNTR_SCOPE_COMMAND)
		put_format(&json->device, ",\"kind\":\"%s\"", perfcntr_scope_kind_name(kind));
	json->key_at = perfcntr_alloc(num_metrics(&json->writer) + 1, sizeof(*json->key_at));
	for (size_t m = 0; json->key_at && m < num_metrics(&json->writer); m++) {
		put_char(&json->keys, ',');
		put_json_string(&json->keys, metric_of(&json->writer, m)->name);
		put_char(&json->keys, ':');
		json->key_at[m + 1] = json->keys.count;
	}
	return !json->key_at || json->device.failed || json->keys.failed ? -ENOMEM : 0;
}

static inline void put_key(const struct json_writer *json, struct buffer *out, size_t metric,
			   bool first)
{
	size_t start = json->key_at[metric] + first;

	put_bytes(out, json->keys.at + start, json->key_at[metric + 1] - start);
}

static void put_bookkeeping(const struct json_writer *json, struct buffer *out,
			    const struct perfcntr_block *rows, size_t i)
{
	const struct run_shape *shape = shape_of(&json->writer);

	put_text(out, "{\"row\":");
	put_integer(out, rows->row[i]);
	put_text(out, ",\"scope\":");
	put_json_string(out, rows->scopes[i].name);
	if (shape->timed) {
		put_text(out, ",\"time_ns\":");
		put_integer(out, rows->time_ns[i]);
		put_text(out, ",\"duration_ns\":");
		put_integer(out, rows->duration_ns[i]);
	}
	put_bytes(out, json->device.at, json->device.count);
	if (rows->lost[i]) {
		put_text(out, ",\"lost\":");
		put_integer(out, rows->lost[i]);
	}
	if (is_marked(shape->kind))
		put_text(out, is_undrained(rows, i) ? ",\"drained\":false" : ",\"drained\":true");
}

/* Returns whether any has a status. */
static bool put_values(const struct json_writer *json, struct buffer *out,
		       const struct perfcntr_block *rows, size_t i)
{
	size_t count = num_metrics(&json->writer);
	bool marked = false;

	for (size_t m = 0, at = i; m < count; m++, at += rows->capacity) {
		put_key(json, out, m, !m);
		put_number(out, has_value(rows->status[at]) ? rows->values[at] : NAN, "null");
		marked |= rows->status[at];
	}
	return marked;
}

static void put_reasons(const struct json_writer *json, struct buffer *out,
			const struct perfcntr_block *rows, size_t i)
{
	size_t start = out->count;

	for (size_t m = 0, at = i; m < num_metrics(&json->writer); m++, at += rows->capacity) {
		if (rows->status[at] == PERFCNTR_OK)
			continue;
		put_key(json, out, m, out->count == start);
		put_char(out, '"');
		put_text(out, perfcntr_status_name(rows->status[at]));
		put_char(out, '"');
	}
}

static void json_put_line(const struct writer *writer, const struct line *line)
{
	const struct json_writer *json = container_of(writer, struct json_writer, writer);
	struct buffer *out = line->out;
	bool marked;

	put_bookkeeping(json, out, line->rows, line->index);
	put_text(out, ",\"values\":{");
	marked = put_values(json, out, line->rows, line->index);
	put_text(out, "},\"status\":{");
	if (marked)
		put_reasons(json, out, line->rows, line->index);
	put_char(out, '}');
	put_details(writer, out, line);
	put_text(out, "}\n");
}

static void json_free(struct sink *sink)
{
	struct json_writer *json = container_of(sink, struct json_writer, writer.sink);

	free(json->device.at);
	free(json->keys.at);
	free(json->key_at);
	writer_free(sink);
}

const struct writer_format json_writer = {
	.ops = { .begin = json_begin, .rows = writer_lines, .end = writer_end, .free = json_free },
	.size = sizeof(struct json_writer),
	.put_line = json_put_line,
};
