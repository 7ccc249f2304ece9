// SPDX-License-Identifier: MIT
#include "batches.h"
#include "io/threads.h"

/* Small enough to stay in the cache; but a live block should cost one system call. */
#define SEND_AT (64 << 10)
#define SEND_LIVE_AT (4 << 20)

/* A shorter output would be done before a thread had started. */
#define BATCHES_AFTER_VALUES 16384

void *writer_add(struct perfcntr_query *query, struct perfcntr_output *output,
		 const struct writer_format *format)
{
	struct writer *writer = perfcntr_alloc(1, format->size);

	if (!writer)
		return NULL;
	writer->sink.ops = &format->ops;
	writer->output = output;
	writer->format = format;
	query->opts.totals |= format->wants_totals && format->wants_totals(query);
	if (format->add_helpers && format->add_helpers(writer, query)) {
		free(writer);
		return NULL;
	}
	return perfcntr_query_add_sink(query, &writer->sink) ? NULL : writer;
}

bool writer_always(const struct perfcntr_query *query)
{
	return true;
}

int writer_row_done(struct writer *writer)
{
	size_t limit = query_is_live(writer->sink.query) ? SEND_LIVE_AT : SEND_AT;

	return writer->out.count < limit ? 0 : output_send(writer->output, &writer->out);
}

/* A measurement cannot be repeated, so its rows go to their place at once. */
int writer_rows_done(struct writer *writer)
{
	return query_is_live(writer->sink.query) ? writer_end(&writer->sink) : 0;
}

static bool is_long(const struct writer *writer)
{
	const struct perfcntr_query *query = writer->sink.query;

	return !query_is_live(query) &&
	       query->num_rows * num_metrics(writer) >= BATCHES_AFTER_VALUES;
}

int writer_lines(struct sink *sink, const struct perfcntr_block *rows)
{
	struct writer *writer = container_of(sink, struct writer, sink);
	struct line line = { .out = &writer->out, .scratch = &writer->scratch, .rows = rows };
	const struct perfcntr_query *query = sink->query;
	int err = 0;

	if (!writer->batches && is_long(writer) && pool_spare_cpus())
		err = output_send(writer->output, &writer->out) ?:
			      batches_new(writer, &writer->batches);
	if (writer->batches)
		return batches_add(writer->batches, rows);
	for (; !err && line.index < rows->num_samples; line.index++) {
		line.first = !query->num_rows && !line.index;
		writer->format->put_line(writer, &line);
		err = writer_row_done(writer);
	}
	return err ? err : writer_rows_done(writer);
}

int writer_end(struct sink *sink)
{
	struct writer *writer = container_of(sink, struct writer, sink);

	/* The output remembers a failure. */
	if (writer->batches)
		batches_flush(writer->batches);
	output_send(writer->output, &writer->out);
	return output_keep(writer->output);
}

void writer_free(struct sink *sink)
{
	struct writer *writer = container_of(sink, struct writer, sink);

	batches_free(writer->batches);
	free(writer->out.at);
	free(writer->scratch.at);
	free(writer);
}

void put_extent(struct buffer *out, uint64_t num_rows, uint64_t duration_ns, uint64_t lost)
{
	char text[NUMBER_MAX];

	put_format(out, "%s row%s", perfcntr_number_text(text, (double)num_rows),
		   num_rows == 1 ? "" : "s");
	if (duration_ns)
		put_format(out, " over %.6g s", (double)duration_ns / NSEC_PER_SEC);
	if (lost == 1)
		put_text(out, " (1 sample was lost; a later one holds its counts)");
	else if (lost)
		put_format(out, " (%s samples were lost; later ones hold their counts)",
			   perfcntr_number_text(text, (double)lost));
}

void put_title(struct buffer *out, const struct perfcntr_source *source)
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

const char *status_text(char text[NUMBER_MAX], uint8_t status, double share)
{
	if (status != PERFCNTR_PARTIAL || share >= 1)
		return status ? perfcntr_status_name(status) : "";
	snprintf(text, NUMBER_MAX, "%s %.3g%%", perfcntr_status_name(status),
		 floor(1000 * share) / 10);
	return text;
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
