// SPDX-License-Identifier: MIT
/*
 * A Perfetto trace. A GPU counter's value covers the time since its previous sample, so a sample
 * is stamped with the end of its row, and each stretch without data is closed by a NaN.
 */
#include <inttypes.h>
#include <math.h>

#include "protobuf.h"

/* Field numbers and enums, from Perfetto's protos/perfetto/trace. */
enum {
	TRACE_PACKET = 1
};
enum {
	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_GPU_COUNTERS = 52,
	PACKET_TRACK = 60,
};
enum {
	COUNTERS_DESCRIPTOR = 1,
	COUNTERS_COUNTER = 2
};
enum {
	COUNTER_ID = 1,
	COUNTER_DOUBLE = 3
};
enum {
	DESCRIPTOR_SPEC = 1
};
enum {
	SPEC_ID = 1,
	SPEC_NAME = 2,
	SPEC_DESCRIPTION = 3,
	SPEC_PEAK = 6,
	SPEC_NUMERATOR = 7,
	SPEC_DENOMINATOR = 8,
	SPEC_SELECTED = 9,
	SPEC_DIRECTION = 11,
};
enum {
	DIRECTION_BACKWARD = 1
};
enum {
	TRACK_UUID = 1,
	TRACK_NAME = 2
};
enum {
	EVENT_ANNOTATION = 4,
	EVENT_TYPE = 9,
	EVENT_TRACK = 11,
	EVENT_NAME = 23
};
enum {
	ANNOTATION_STRING = 6,
	ANNOTATION_NAME = 10
};
enum event_type {
	SLICE_BEGIN = 1,
	SLICE_END = 2
};

/* Arbitrary, so that a trace can be joined to one that Perfetto recorded. */
#define SEQUENCE 0x7063
#define FIRST_UUID 0x70657266636e7400

#define MAX_LANES 4096
#define NUM_STATUSES (PERFCNTR_MISSING_INPUT + 1)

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

struct packet {
	size_t outer, inner;
};

static struct packet packet_open(struct buffer *out, unsigned int field, uint64_t time_ns)
{
	struct packet packet = { .outer = proto_open(out, TRACE_PACKET) };

	proto_integer(out, PACKET_TIMESTAMP, time_ns);
	proto_integer(out, PACKET_SEQUENCE, SEQUENCE);
	packet.inner = proto_open(out, field);
	return packet;
}

static void packet_close(struct buffer *out, struct packet packet)
{
	proto_close(out, packet.inner);
	proto_close(out, packet.outer);
}

static void put_unit(struct buffer *out, unsigned int field, const char *name, size_t length)
{
	static const struct {
		const char *name;
		unsigned int code;
	} units[] = {
		{ "bytes", 7 },	       { "byte", 7 },
		{ "kbytes", 8 },       { "mbytes", 9 },
		{ "gbytes", 10 },      { "hz", 13 },
		{ "khz", 14 },	       { "mhz", 15 },
		{ "ghz", 16 },	       { "ns", 19 },
		{ "us", 20 },	       { "ms", 21 },
		{ "s", 22 },	       { "vertices", 25 },
		{ "vertex", 25 },      { "pixels", 26 },
		{ "pixel", 26 },       { "triangles", 27 },
		{ "w", 29 },	       { "j", 31 },
		{ "percent", 37 },     { "primitives", 38 },
		{ "primitive", 38 },   { "fragments", 39 },
		{ "fragment", 39 },    { "instructions", 40 },
		{ "instruction", 40 },
	};

	for (size_t i = 0; i < ARRAY_SIZE(units); i++) {
		if (!strncasecmp(name, units[i].name, length) && !units[i].name[length]) {
			proto_integer(out, field, units[i].code);
			return;
		}
	}
}

static void put_units(struct buffer *out, const char *unit)
{
	size_t length = strcspn(unit, "/"), start = out->length, middle;

	put_unit(out, SPEC_NUMERATOR, unit, length);
	if (!unit[length])
		return;
	if (out->length == start)
		proto_integer(out, SPEC_NUMERATOR, 0);
	middle = out->length;
	put_unit(out, SPEC_DENOMINATOR, unit + length + 1, strlen(unit + length + 1));
	/* Bytes for bytes/cycle would be wrong. The description has the unit in any case. */
	if (out->length == middle)
		out->length = start;
}

static const char *name_in_lane(struct perfetto *trace, const char *name, size_t lane)
{
	trace->text.length = 0;
	put_text(&trace->text, name);
	if (lane)
		put_format(&trace->text, " #%zu", lane + 1);
	return buffer_string(&trace->text);
}

static const char *describe(struct perfetto *trace, const struct perfcntr_metric_info *metric)
{
	struct buffer *text = &trace->text;

	text->length = 0;
	put_text(text, trace->sink.report->source->simulated ? "[simulated] " : "");
	put_text(text, metric->description);
	if (*metric->unit)
		put_format(text, " [%s]", metric->unit);
	if (*metric->formula)
		put_format(text, " = %s%s", metric->formula,
			   metric->unverified ? " (unverified)" : "");
	return buffer_string(text);
}

static uint64_t counter_id(const struct perfetto *trace, size_t lane, size_t m)
{
	return lane * trace->sink.report->num_metrics + m + 1;
}

static void put_descriptor(struct perfetto *trace, size_t lane, uint64_t time_ns)
{
	const struct report *report = trace->sink.report;
	struct buffer *out = &trace->sink.out;
	struct packet packet = packet_open(out, PACKET_GPU_COUNTERS, time_ns);
	size_t descriptor = proto_open(out, COUNTERS_DESCRIPTOR);

	for (size_t m = 0; m < report->num_metrics; m++) {
		const struct perfcntr_metric_info *metric = &report->metrics[m];
		size_t spec = proto_open(out, DESCRIPTOR_SPEC);

		proto_integer(out, SPEC_ID, counter_id(trace, lane, m));
		proto_string(out, SPEC_NAME, name_in_lane(trace, metric->name, lane));
		proto_string(out, SPEC_DESCRIPTION, describe(trace, metric));
		if (!strcmp(metric->unit, "percent"))
			proto_double(out, SPEC_PEAK, 100);
		put_units(out, metric->unit);
		proto_integer(out, SPEC_SELECTED, true);
		proto_integer(out, SPEC_DIRECTION, DIRECTION_BACKWARD);
		proto_close(out, spec);
	}
	proto_close(out, descriptor);
	packet_close(out, packet);
}

/* Sample @i of @block, or all NaN without one. */
static void put_sample(struct perfetto *trace, size_t lane, uint64_t time_ns,
		       const struct perfcntr_block *block, size_t i)
{
	struct buffer *out = &trace->sink.out;
	struct packet packet = packet_open(out, PACKET_GPU_COUNTERS, time_ns);

	for (size_t m = 0; m < trace->sink.report->num_metrics; m++) {
		size_t counter = proto_open(out, COUNTERS_COUNTER);
		size_t at = block ? m * block->capacity + i : 0;

		proto_integer(out, COUNTER_ID, counter_id(trace, lane, m));
		proto_double(out, COUNTER_DOUBLE,
			     block && has_value(block->status[at]) ? block->values[at] : NAN);
		proto_close(out, counter);
	}
	packet_close(out, packet);
}

static void put_track(struct buffer *out, uint64_t uuid, const char *name, uint64_t time_ns)
{
	struct packet packet = packet_open(out, PACKET_TRACK, time_ns);

	proto_integer(out, TRACK_UUID, uuid);
	proto_string(out, TRACK_NAME, name);
	packet_close(out, packet);
}

static uint64_t track_uuid(struct perfetto *trace, size_t lane, enum track track, uint64_t time_ns)
{
	const char *rows = trace->sink.report->source->frames ? "GPU frames" : "GPU ranges";
	uint64_t uuid = FIRST_UUID + 1 + lane * TRACKS_PER_LANE + track;

	if (!trace->lanes[lane].described[track])
		put_track(&trace->sink.out, uuid,
			  name_in_lane(trace, track == TRACK_ROWS ? rows : "GPU counter status",
				       lane),
			  time_ns);
	trace->lanes[lane].described[track] = true;
	return uuid;
}

static void begin_slice(struct buffer *out, uint64_t uuid, uint64_t time_ns, const char *name,
			const char *detail)
{
	struct packet packet = packet_open(out, PACKET_TRACK_EVENT, time_ns);

	proto_integer(out, EVENT_TYPE, SLICE_BEGIN);
	proto_integer(out, EVENT_TRACK, uuid);
	proto_string(out, EVENT_NAME, name);
	if (*detail) {
		size_t annotation = proto_open(out, EVENT_ANNOTATION);

		proto_string(out, ANNOTATION_NAME, "detail");
		proto_string(out, ANNOTATION_STRING, detail);
		proto_close(out, annotation);
	}
	packet_close(out, packet);
}

static void end_slice(struct buffer *out, uint64_t uuid, uint64_t time_ns)
{
	struct packet packet = packet_open(out, PACKET_TRACK_EVENT, time_ns);

	proto_integer(out, EVENT_TYPE, SLICE_END);
	proto_integer(out, EVENT_TRACK, uuid);
	packet_close(out, packet);
}

static void end_status(struct perfetto *trace, size_t index)
{
	struct lane *lane = &trace->lanes[index];

	if (lane->flagged)
		end_slice(&trace->sink.out, track_uuid(trace, index, TRACK_STATUS, 0),
			  lane->end_ns);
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
	begin_slice(&trace->sink.out, uuid, start_ns, buffer_string(name), buffer_string(detail));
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
	begin_slice(&trace->sink.out, uuid, start_ns, *rows->scopes[i] ? rows->scopes[i] : frame,
		    frames && !rows->drained[i] ? "not drained" : "");
	end_slice(&trace->sink.out, uuid, rows->block->time_ns[i]);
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
		put_descriptor(trace, index, start_ns);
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

	for (size_t lane = 0; lane < trace->num_lanes; lane++)
		end_status(trace, lane);
	if (trace->sink.report->source->simulated) {
		trace->text.length = 0;
		put_title(&trace->text, trace->sink.report->source);
		put_track(out, FIRST_UUID, "GPU is simulated", trace->start_ns);
		begin_slice(out, FIRST_UUID, trace->start_ns, buffer_string(&trace->text), "");
		end_slice(out, FIRST_UUID, trace->end_ns);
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
