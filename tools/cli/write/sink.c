// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "write.h"

/* Small enough to stay in the cache; but a live batch should cost one system call. */
#define SEND_AT (64 << 10)
#define SEND_LIVE_AT (4 << 20)

struct writer *writer_new(FILE *file, enum format format)
{
	switch (format) {
	case FORMAT_CSV:
		return csv_writer_new(file);
	case FORMAT_JSON:
		return json_writer_new(file);
	case FORMAT_PERFETTO:
		return perfetto_writer_new(file);
	case FORMAT_HTML:
		return html_writer_new(file);
	default:
		return table_writer_new(file);
	}
}

void *sink_new(size_t size, const struct writer *ops, FILE *file)
{
	struct sink *sink = xcalloc(1, size);

	sink->ops = *ops;
	sink->file = file;
	sink->terminal = isatty(fileno(file));
	return sink;
}

int sink_row_done(struct sink *sink)
{
	size_t limit = sink->report->source->live ? SEND_LIVE_AT : SEND_AT;

	return sink->out.length < limit ? 0 : output_send(sink->file, &sink->out);
}

/* A measurement cannot be repeated, so its rows go to their place at once. */
int sink_batch_done(struct sink *sink)
{
	return sink->report->source->live ? sink_end(&sink->ops, NULL) : 0;
}

int sink_end(struct writer *writer, const struct overall *overall)
{
	struct sink *sink = to_sink(writer);

	output_send(sink->file, &sink->out);
	return output_keep();
}

void sink_free(struct writer *writer)
{
	struct sink *sink = to_sink(writer);

	output_spoil();
	free(sink->out.data);
	free(sink);
}

const char *source_chip_name(const struct source *source)
{
	struct perfcntr_chip_info info = { .size = sizeof(info) };

	return source->chip && !perfcntr_chip_describe(source->chip, &info) ? info.name : "";
}

void put_title(struct buffer *out, const struct source *source)
{
	put_terminal_text(out, source->name);
	if (source->chip)
		put_format(out, ": %s%s", source->simulated ? "simulated " : "",
			   source_chip_name(source));
	else if (source->simulated)
		put_text(out, ": simulated");
	if (source->simulated)
		put_text(out, ", not a measurement of a real GPU");
}

void put_extent(struct buffer *out, const struct overall *overall)
{
	char text[NUMBER_MAX];

	put_format(out, "%s row%s", format_readable(text, (double)overall->num_rows),
		   overall->num_rows == 1 ? "" : "s");
	if (overall->duration_ns)
		put_format(out, " over %.6g s", (double)overall->duration_ns / NSEC_PER_SEC);
	if (overall->lost)
		put_format(out, " (%s samples were lost; later ones hold their counts)",
			   format_readable(text, (double)overall->lost));
}

const char *unit_symbol(const char *unit)
{
	return strcmp(unit, "percent") ? unit : "%";
}

const char *better_name(enum perfcntr_better better)
{
	if (better == PERFCNTR_BETTER_UNKNOWN)
		return NULL;
	return better == PERFCNTR_BETTER_HIGHER ? "higher" : "lower";
}
