// SPDX-License-Identifier: MIT
#include "write.h"

struct csv {
	struct sink sink;
	struct buffer device; /* the cells that are the same in each row */
	struct buffer text;
};

static bool is_bookkeeping(const char *name)
{
	static const char *const names[] = { "row",  "scope",	  "time_ns", "duration_ns", "lost",
					     "chip", "simulated", "drained", "status" };

	for (size_t i = 0; i < ARRAY_SIZE(names); i++)
		if (!strcmp(name, names[i]))
			return true;
	return false;
}

static int csv_begin(struct writer *writer, const struct report *report)
{
	struct csv *csv = container_of(writer, struct csv, sink.ops);
	const struct source *source = report->source;
	struct buffer *out = &csv->sink.out;

	csv->sink.report = report;
	put_format(&csv->device, ",%s,%s", source_chip_name(source),
		   source->simulated ? "true" : "false");
	put_format(out, "row,scope%s%s%s", source->timed ? ",time_ns,duration_ns" : "",
		   source->from_device ? ",lost,chip,simulated" : "",
		   source->frames ? ",drained" : "");
	for (size_t m = 0; m < report->num_metrics; m++) {
		put_text(out, is_bookkeeping(report->metrics[m].name) ? ",'" : ",");
		put_csv_text(out, report->metrics[m].name, csv->sink.terminal);
	}
	put_text(out, ",status\n");
	return 0;
}

static void put_bookkeeping(struct csv *csv, const struct batch *rows, size_t i)
{
	const struct source *source = csv->sink.report->source;
	const struct perfcntr_block *block = rows->block;
	struct buffer *out = &csv->sink.out;

	put_integer(out, block->row[i]);
	put_char(out, ',');
	put_csv_text(out, rows->scopes[i], csv->sink.terminal);
	if (source->timed) {
		put_char(out, ',');
		put_integer(out, block->time_ns[i]);
		put_char(out, ',');
		put_integer(out, block->duration_ns[i]);
	}
	if (source->from_device) {
		put_char(out, ',');
		put_integer(out, block->lost[i]);
		put_bytes(out, csv->device.data, csv->device.length);
	}
	if (source->frames)
		put_text(out, rows->drained[i] ? ",true" : ",false");
}

static void put_values(struct csv *csv, const struct perfcntr_block *block, size_t i)
{
	const struct report *report = csv->sink.report;
	struct buffer *out = &csv->sink.out, *reasons = &csv->text;
	char *next = buffer_reserve(out, report->num_metrics * (NUMBER_MAX + 1) + 1);

	reasons->length = 0;
	for (size_t m = 0, at = i; m < report->num_metrics; m++, at += block->capacity) {
		uint8_t status = block->status[at];

		*next++ = ',';
		if (has_value(status))
			next = format_number(next, block->values[at]);
		put_reason(reasons, report->metrics[m].name, status);
	}
	*next++ = ',';
	buffer_advance(out, next);
	if (reasons->length)
		put_csv_text(out, buffer_string(reasons), csv->sink.terminal);
	put_char(out, '\n');
}

static int csv_write(struct writer *writer, const struct batch *rows, const double *shares)
{
	struct csv *csv = container_of(writer, struct csv, sink.ops);
	int status = 0;

	for (size_t i = 0; i < rows->block->num_samples && !status; i++) {
		put_bookkeeping(csv, rows, i);
		put_values(csv, rows->block, i);
		status = sink_row_done(&csv->sink);
	}
	return status ? status : sink_batch_done(&csv->sink);
}

static void csv_free(struct writer *writer)
{
	struct csv *csv = container_of(writer, struct csv, sink.ops);

	free(csv->device.data);
	free(csv->text.data);
	sink_free(writer);
}

struct writer *csv_writer_new(FILE *file)
{
	static const struct writer ops = {
		.begin = csv_begin,
		.write = csv_write,
		.end = sink_end,
		.free = csv_free,
	};

	return sink_new(sizeof(struct csv), &ops, file);
}
