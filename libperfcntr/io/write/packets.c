// SPDX-License-Identifier: MIT
#include <math.h>

#include "packets.h"
#include "protobuf.h"

/* Field numbers, each after the name of its message, from Perfetto's protos/perfetto/trace. */
enum field {
	TRACE_PACKET = 1,

	PACKET_TIMESTAMP = 8,
	PACKET_SEQUENCE = 10,
	PACKET_TRACK_EVENT = 11,
	PACKET_GPU_COUNTERS = 52,
	PACKET_TRACK = 60,

	COUNTERS_DESCRIPTOR = 1,
	COUNTERS_COUNTER = 2,

	COUNTER_ID = 1,
	COUNTER_DOUBLE = 3,

	DESCRIPTOR_SPEC = 1,

	SPEC_ID = 1,
	SPEC_NAME = 2,
	SPEC_DESCRIPTION = 3,
	SPEC_PEAK = 6,
	SPEC_NUMERATOR = 7,
	SPEC_DENOMINATOR = 8,
	SPEC_SELECTED = 9,
	SPEC_DIRECTION = 11,

	TRACK_UUID = 1,
	TRACK_NAME = 2,
	TRACK_PROCESS = 3,
	TRACK_PARENT = 5,

	PROCESS_PID = 1,
	PROCESS_NAME = 6,

	EVENT_ANNOTATION = 4,
	EVENT_TYPE = 9,
	EVENT_TRACK = 11,
	EVENT_NAME = 23,

	ANNOTATION_STRING = 6,
	ANNOTATION_NAME = 10,
};

#define DIRECTION_BACKWARD 1
#define SLICE_BEGIN 1
#define SLICE_END 2

/* Arbitrary, so that a trace can be joined to one that Perfetto recorded. */
#define SEQUENCE 0x7063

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
	size_t length = strcspn(unit, "/"), start = out->count, middle;

	put_unit(out, SPEC_NUMERATOR, unit, length);
	if (!unit[length])
		return;
	if (out->count == start)
		proto_integer(out, SPEC_NUMERATOR, 0);
	middle = out->count;
	put_unit(out, SPEC_DENOMINATOR, unit + length + 1, strlen(unit + length + 1));
	/* Bytes for bytes/cycle would be wrong. The description has the unit in any case. */
	if (out->count == middle)
		out->count = start;
}

static void put_name(struct buffer *out, const char *name, const char *suffix)
{
	size_t start = proto_open(out, SPEC_NAME);

	put_utf8(out, name);
	put_text(out, suffix);
	proto_close(out, start);
}

static void put_description(struct buffer *out, const struct perfcntr_metric_info *metric,
			    bool simulated)
{
	struct buffer text = { 0 };

	put_format(&text, "%s%s", simulated ? "[simulated] " : "", metric->description);
	if (*metric->unit)
		put_format(&text, " [%s]", metric->unit);
	if (*metric->formula)
		put_format(&text, " = %s%s", metric->formula,
			   metric->unverified ? " (unverified)" : "");
	proto_string(out, SPEC_DESCRIPTION, buffer_string(&text, out));
	free(text.at);
}

void packet_counters(struct buffer *out, uint64_t time_ns, const struct perfcntr_query *query,
		     uint64_t first_id, const char *suffix)
{
	struct packet packet = packet_open(out, PACKET_GPU_COUNTERS, time_ns);
	size_t descriptor = proto_open(out, COUNTERS_DESCRIPTOR);

	for (size_t m = 0; m < query->outputs.count; m++) {
		const struct perfcntr_metric_info *metric = &query->outputs.at[m].info;
		size_t spec = proto_open(out, DESCRIPTOR_SPEC);

		proto_integer(out, SPEC_ID, first_id + m);
		put_name(out, metric->name, suffix);
		put_description(out, metric, query->source->simulated);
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

void packet_sample(struct buffer *out, uint64_t time_ns, const struct perfcntr_query *query,
		   uint64_t first_id, const struct perfcntr_block *block, size_t i)
{
	struct packet packet = packet_open(out, PACKET_GPU_COUNTERS, time_ns);

	for (size_t m = 0; m < query->outputs.count; m++) {
		size_t counter = proto_open(out, COUNTERS_COUNTER);
		size_t at = block ? m * block->capacity + i : 0;

		proto_integer(out, COUNTER_ID, first_id + m);
		proto_double(out, COUNTER_DOUBLE,
			     block && has_value(block->status[at]) ? block->values[at] : NAN);
		proto_close(out, counter);
	}
	packet_close(out, packet);
}

void packet_track(struct buffer *out, uint64_t time_ns, uint64_t uuid, const char *name)
{
	struct packet packet = packet_open(out, PACKET_TRACK, time_ns);

	proto_integer(out, TRACK_UUID, uuid);
	proto_string(out, TRACK_NAME, name);
	packet_close(out, packet);
}

void packet_process(struct buffer *out, uint64_t time_ns, uint64_t uuid, int32_t pid,
		    const char *name)
{
	struct packet packet = packet_open(out, PACKET_TRACK, time_ns);
	size_t process;

	proto_integer(out, TRACK_UUID, uuid);
	process = proto_open(out, TRACK_PROCESS);
	proto_integer(out, PROCESS_PID, pid);
	proto_string(out, PROCESS_NAME, name);
	proto_close(out, process);
	packet_close(out, packet);
}

void packet_child_track(struct buffer *out, uint64_t time_ns, uint64_t uuid, uint64_t parent,
			const char *name)
{
	struct packet packet = packet_open(out, PACKET_TRACK, time_ns);

	proto_integer(out, TRACK_UUID, uuid);
	proto_string(out, TRACK_NAME, name);
	proto_integer(out, TRACK_PARENT, parent);
	packet_close(out, packet);
}

void packet_slice_begin(struct buffer *out, uint64_t time_ns, uint64_t uuid, const char *name,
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

void packet_slice_end(struct buffer *out, uint64_t time_ns, uint64_t uuid)
{
	struct packet packet = packet_open(out, PACKET_TRACK_EVENT, time_ns);

	proto_integer(out, EVENT_TYPE, SLICE_END);
	proto_integer(out, EVENT_TRACK, uuid);
	packet_close(out, packet);
}
