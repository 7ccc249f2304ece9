// SPDX-License-Identifier: MIT
/*
 * A Perfetto trace. A GPU counter's value covers the time since its previous sample, so a sample
 * is stamped with the end of its row, and each stretch without data is closed by a NaN.
 */
#include <inttypes.h>

#include "packets.h"

/* Arbitrary, so that a trace can be joined to one that Perfetto recorded. */
#define FIRST_UUID 0x70657266636e7400

#define MAX_LANES 4096
#define NUM_STATUSES (PERFCNTR_OUT_OF_RANGE + 1)

enum track {
	TRACK_ROWS,
	TRACK_STATUS,
	TRACKS_PER_LANE
};

/* Rows that overlap in time, such as concurrent dispatches, each need a set of tracks. */
struct lane {
	uint64_t end_ns;
	bool described[TRACKS_PER_LANE];
	bool flagged; /* a status slice is open */
	bool had_losses;
	uint8_t *status;
};

struct perfetto {
	struct sink sink;
	struct lane lanes[MAX_LANES];
	size_t num_lanes;
	uint64_t start_ns, end_ns;
	struct buffer text, detail;
};

static const char *name_in_lane(struct perfetto *trace, const char *name, size_t lane)
{
	trace->text.length = 0;
	put_text(&trace->text, name);
	if (lane)
		put_format(&trace->text, " #%zu", lane + 1);
	return buffer_string(&trace->text);
}

static uint64_t first_id(const struct perfetto *trace, size_t lane)
{
	return lane * trace->sink.report->num_metrics + 1;
}

/* Sample @i of @block; without one, the end of a stretch that has no data. */
static void put_sample(struct perfetto *trace, size_t lane, uint64_t time_ns,
		       const struct perfcntr_block *block, size_t i)
{
	packet_sample(&trace->sink.out, time_ns, trace->sink.report, first_id(trace, lane), block,
		      i);
}

static uint64_t track_uuid(struct perfetto *trace, size_t lane, enum track track, uint64_t time_ns)
{
	const char *rows = trace->sink.report->source->frames ? "GPU frames" : "GPU ranges";
	const char *name = track == TRACK_ROWS ? rows : "GPU counter status";
	uint64_t uuid = FIRST_UUID + 1 + lane * TRACKS_PER_LANE + track;

	if (!trace->lanes[lane].described[track])
		packet_track(&trace->sink.out, time_ns, uuid, name_in_lane(trace, name, lane));
	trace->lanes[lane].described[track] = true;
	return uuid;
}

static void end_status(struct perfetto *trace, size_t index)
{
	struct lane *lane = &trace->lanes[index];

	if (lane->flagged)
		packet_slice_end(&trace->sink.out, lane->end_ns,
				 track_uuid(trace, index, TRACK_STATUS, 0));
	lane->flagged = false;
}

static void begin_status(struct perfetto *trace, size_t index, uint64_t start_ns, uint64_t lost)
{
	uint64_t uuid = track_uuid(trace, index, TRACK_STATUS, start_ns);
	const struct report *report = trace->sink.report;
	struct buffer *name = &trace->text, *detail = &trace->detail;
	struct lane *lane = &trace->lanes[index];

	name->length = detail->length = 0;
	if (lost)
		put_format(name, "%" PRIu64 " samples lost", lost);
	for (int status = PERFCNTR_SCALED; status < NUM_STATUSES; status++)
		if (memchr(lane->status, status, report->num_metrics))
			put_format(name, "%s%s", name->length ? ", " : "",
				   perfcntr_status_name(status));
	for (size_t m = 0; m < report->num_metrics; m++)
		put_reason(detail, report->metrics[m].name, lane->status[m]);
	packet_slice_begin(&trace->sink.out, start_ns, uuid, buffer_string(name),
			   buffer_string(detail));
	lane->flagged = true;
}

/* A counter track has no place for a status, so each run of like rows is a slice beside it. */
static void put_status(struct perfetto *trace, size_t index, const struct perfcntr_block *block,
		       size_t i, uint64_t start_ns)
{
	struct lane *lane = &trace->lanes[index];
	bool changed = block->lost[i] || lane->had_losses || start_ns != lane->end_ns;
	bool flagged = block->lost[i];

	for (size_t m = 0, at = i; m < trace->sink.report->num_metrics;
	     m++, at += block->capacity) {
		changed |= lane->status[m] != block->status[at];
		flagged |= block->status[at] != PERFCNTR_OK;
		lane->status[m] = block->status[at];
	}
	lane->had_losses = block->lost[i];
	if (changed)
		end_status(trace, index);
	if (changed && flagged)
		begin_status(trace, index, start_ns, block->lost[i]);
}

static void put_range(struct perfetto *trace, size_t lane, const struct batch *rows, size_t i,
		      uint64_t start_ns)
{
	uint64_t uuid = track_uuid(trace, lane, TRACK_ROWS, start_ns);
	bool frames = trace->sink.report->source->frames;
	char frame[NUMBER_MAX];

	snprintf(frame, sizeof(frame), "frame %" PRIu64, rows->block->row[i]);
	packet_slice_begin(&trace->sink.out, start_ns, uuid,
			   *rows->scopes[i] ? rows->scopes[i] : frame,
			   frames && !rows->drained[i] ? "not drained" : "");
	packet_slice_end(&trace->sink.out, rows->block->time_ns[i], uuid);
}

static int put_row(struct perfetto *trace, const struct batch *rows, size_t i)
{
	const struct report *report = trace->sink.report;
	uint64_t end_ns = rows->block->time_ns[i], start_ns = row_start_ns(rows->block, i);
	size_t index = 0;
	bool fresh;

	while (index < trace->num_lanes && trace->lanes[index].end_ns > start_ns)
		index++;
	if (index == MAX_LANES)
		return fail("%s: a trace cannot show more than %d rows that overlap in time",
			    report->source->name, MAX_LANES);
	if (!trace->num_lanes || start_ns < trace->start_ns)
		trace->start_ns = start_ns;
	if (end_ns > trace->end_ns)
		trace->end_ns = end_ns;
	fresh = index == trace->num_lanes;
	if (fresh) {
		trace->lanes[trace->num_lanes++].status = xcalloc(report->num_metrics, 1);
		packet_counters(&trace->sink.out, start_ns, report, first_id(trace, index),
				name_in_lane(trace, "", index));
	}
	if (fresh || start_ns > trace->lanes[index].end_ns)
		put_sample(trace, index, start_ns, NULL, 0);
	put_status(trace, index, rows->block, i, start_ns);
	if (report->source->frames || *rows->scopes[i])
		put_range(trace, index, rows, i, start_ns);
	put_sample(trace, index, end_ns, rows->block, i);
	trace->lanes[index].end_ns = end_ns;
	return sink_row_done(&trace->sink);
}

static int perfetto_begin(struct writer *writer, const struct report *report)
{
	struct sink *sink = to_sink(writer);

	sink->report = report;
	if (sink->terminal)
		return fail_usage("a Perfetto trace is binary: give -o FILE");
	if (!report->source->timed)
		return fail("%s has no timestamps, which a Perfetto trace needs",
			    report->source->name);
	return 0;
}

static int perfetto_write(struct writer *writer, const struct batch *rows, const double *shares)
{
	struct perfetto *trace = container_of(writer, struct perfetto, sink.ops);
	int status = 0;

	for (size_t i = 0; i < rows->block->num_samples && !status; i++)
		status = put_row(trace, rows, i);
	return status ? status : sink_batch_done(&trace->sink);
}

static int perfetto_end(struct writer *writer, const struct overall *overall)
{
	struct perfetto *trace = container_of(writer, struct perfetto, sink.ops);
	struct buffer *out = &trace->sink.out;

	for (size_t lane = 0; lane < trace->num_lanes; lane++) {
		end_status(trace, lane);
		/* Perfetto draws 0 after a counter's last sample. */
		if (trace->lanes[lane].end_ns < trace->end_ns)
			put_sample(trace, lane, trace->end_ns, NULL, 0);
	}
	if (trace->sink.report->source->simulated) {
		trace->text.length = 0;
		put_title(&trace->text, trace->sink.report->source);
		packet_track(out, trace->start_ns, FIRST_UUID, "GPU is simulated");
		packet_slice_begin(out, trace->start_ns, FIRST_UUID, buffer_string(&trace->text),
				   "");
		packet_slice_end(out, trace->end_ns, FIRST_UUID);
	}
	return sink_end(writer, overall);
}

static void perfetto_free(struct writer *writer)
{
	struct perfetto *trace = container_of(writer, struct perfetto, sink.ops);

	for (size_t lane = 0; lane < trace->num_lanes; lane++)
		free(trace->lanes[lane].status);
	free(trace->text.data);
	free(trace->detail.data);
	sink_free(writer);
}

struct writer *perfetto_writer_new(FILE *file)
{
	static const struct writer ops = {
		.begin = perfetto_begin,
		.write = perfetto_write,
		.end = perfetto_end,
		.free = perfetto_free,
	};

	return sink_new(sizeof(struct perfetto), &ops, file);
}
