// SPDX-License-Identifier: MIT
#include "writer.h"

struct csv_writer {
	struct writer writer;
	struct buffer device; /* the cells that are the same in each row */
	bool has_details;
};

static bool is_bookkeeping(const char *name)
{
	static const char *const names[] = { "row",    "scope",	 "time_ns",   "duration_ns",
					     "lost",   "chip",	 "simulated", "drained",
					     "status", "details" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	return false;
}

static int csv_begin(struct sink *sink)
{
	struct csv_writer *csv = container_of(sink, struct csv_writer, writer.sink);
	const struct perfcntr_source *source = sink->query->source;
	struct writer *writer = &csv->writer;
	struct buffer *out = &writer->out;

	csv->has_details = has_details(sink->query);
	put_format(&csv->device, ",%s,%s", source_chip_name(source),
		   source->simulated ? "true" : "false");
	out->failed |= csv->device.failed;
	put_format(out, "row,scope%s%s%s", shape_of(writer)->timed ? ",time_ns,duration_ns" : "",
		   source->from_device ? ",lost,chip,simulated" : "",
		   is_marked(shape_of(writer)->kind) ? ",drained" : "");
	for (size_t m = 0; m < num_metrics(writer); m++) {
		put_text(out, is_bookkeeping(metric_of(writer, m)->name) ? ",'" : ",");
		put_csv_text(out, metric_of(writer, m)->name, writer->output->terminal);
	}
	put_text(out, csv->has_details ? ",status,details\n" : ",status\n");
	return 0;
}

static void put_bookkeeping(const struct csv_writer *csv, struct buffer *out,
			    const struct perfcntr_block *rows, size_t i)
{
	const struct writer *writer = &csv->writer;

	put_integer(out, rows->row[i]);
	put_char(out, ',');
	if (*rows->scopes[i].name)
		put_csv_text(out, rows->scopes[i].name, writer->output->terminal);
	if (shape_of(writer)->timed) {
		put_char(out, ',');
		put_integer(out, rows->time_ns[i]);
		put_char(out, ',');
		put_integer(out, rows->duration_ns[i]);
	}
	if (source_of(writer)->from_device) {
		put_char(out, ',');
		put_integer(out, rows->lost[i]);
		put_bytes(out, csv->device.at, csv->device.count);
	}
	if (is_marked(shape_of(writer)->kind))
		put_text(out, is_undrained(rows, i) ? ",false" : ",true");
}

static void put_values(const struct writer *writer, const struct line *line)
{
	struct buffer *out = line->out, *reasons = line->scratch;
	const double *values = line->rows->values + line->index;
	const uint8_t *status = line->rows->status + line->index;
	size_t count = num_metrics(writer), stride = line->rows->capacity;
	char *next = buffer_reserve(out, count * (NUMBER_MAX + 1) + 1);

	if (!next)
		return;
	reasons->count = 0;
	for (size_t m = 0, at = 0; m < count; m++, at += stride) {
		*next++ = ',';
		if (has_value(status[at]))
			next = format_number(next, values[at]);
		if (status[at])
			put_reason(reasons, metric_of(writer, m)->name, status[at]);
	}
	*next++ = ',';
	buffer_advance(out, next);
	if (reasons->count)
		put_csv_text(out, buffer_string(reasons, out), writer->output->terminal);
}

/* Readers of CSV, ours too, drop the blanks around a cell. */
static bool is_padded(const char *text)
{
	return *text && (strchr(" \t", *text) || strchr(" \t", text[strlen(text) - 1]));
}

static void put_details_cell(const struct writer *writer, const struct line *line)
{
	struct buffer *out = line->out, *object = line->scratch;
	const char *scope = line->rows->scopes[line->index].name;

	put_char(out, ',');
	object->count = 0;
	put_char(object, '{');
	if (is_padded(scope))
		put_json_text(object, "scope", scope);
	put_details(writer, object, line);
	if (object->count == 1)
		return;
	put_char(object, '}');
	put_csv_text(out, buffer_string(object, out), writer->output->terminal);
}

static void csv_put_line(const struct writer *writer, const struct line *line)
{
	const struct csv_writer *csv = container_of(writer, struct csv_writer, writer);

	put_bookkeeping(csv, line->out, line->rows, line->index);
	put_values(writer, line);
	if (csv->has_details)
		put_details_cell(writer, line);
	put_char(line->out, '\n');
}

static void csv_writer_free(struct sink *sink)
{
	struct csv_writer *csv = container_of(sink, struct csv_writer, writer.sink);

	free(csv->device.at);
	writer_free(sink);
}

const struct writer_format csv_writer = {
	.ops = { .begin = csv_begin,
		 .rows = writer_lines,
		 .end = writer_end,
		 .free = csv_writer_free },
	.size = sizeof(struct csv_writer),
	.put_line = csv_put_line,
};
