// SPDX-License-Identifier: MIT
/*
 * A Perfetto trace. A GPU counter's value covers the time since its previous sample, so a sample
 * is stamped with the end of its row, and each stretch without data is closed by a NaN.
 */
#include <inttypes.h>

#include "capture/scopes.h"
#include "packets.h"

/* Arbitrary, so that a trace can be joined to one that Perfetto recorded. */
#define FIRST_UUID 0x70657266636e7400

#define MAX_LANES 4096
#define KNOWN_TRACKS 256
/* Less than a tick of the GPU's timer, from both ends. */
#define MAX_INSET_NS 25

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
	struct writer writer;
	struct lane lanes[MAX_LANES];
	size_t num_lanes;
	uint64_t start_ns, end_ns;
	struct buffer text, detail;
	/* Of spans. One that is forgotten is described again. */
	uint64_t known_tracks[KNOWN_TRACKS];
};

static const char *name_in_lane(struct perfetto *trace, const char *name, size_t lane)
{
	trace->text.count = 0;
	put_text(&trace->text, name);
	if (lane)
		put_format(&trace->text, " #%zu", lane + 1);
	return buffer_string(&trace->text, &trace->writer.out);
}

static uint64_t first_id(const struct perfetto *trace, size_t lane)
{
	return lane * num_metrics(&trace->writer) + 1;
}

/* Sample @i of @block; without one, the end of a stretch that has no data. */
static void put_sample(struct perfetto *trace, size_t lane, uint64_t time_ns,
		       const struct perfcntr_block *block, size_t i)
{
	packet_sample(&trace->writer.out, time_ns, trace->writer.sink.query, first_id(trace, lane),
		      block, i);
}

static uint64_t track_uuid(struct perfetto *trace, size_t lane, enum track track, uint64_t time_ns)
{
	const char *rows = shape_of(&trace->writer)->kind == PERFCNTR_SCOPE_FRAME ? "GPU frames" :
										    "GPU ranges";
	const char *name = track == TRACK_ROWS ? rows : "GPU counter status";
	uint64_t uuid = FIRST_UUID + 1 + lane * TRACKS_PER_LANE + track;

	if (!trace->lanes[lane].described[track])
		packet_track(&trace->writer.out, time_ns, uuid, name_in_lane(trace, name, lane));
	trace->lanes[lane].described[track] = true;
	return uuid;
}

static void end_status(struct perfetto *trace, size_t index)
{
	struct lane *lane = &trace->lanes[index];

	if (lane->flagged)
		packet_slice_end(&trace->writer.out, lane->end_ns,
				 track_uuid(trace, index, TRACK_STATUS, 0));
	lane->flagged = false;
}

static void begin_status(struct perfetto *trace, size_t index, uint64_t start_ns, uint64_t lost)
{
	uint64_t uuid = track_uuid(trace, index, TRACK_STATUS, start_ns);
	const struct perfcntr_query *query = trace->writer.sink.query;
	struct buffer *name = &trace->text, *detail = &trace->detail;
	struct lane *lane = &trace->lanes[index];

	name->count = detail->count = 0;
	if (lost)
		put_format(name, "%" PRIu64 " samples lost", lost);
	for (int status = PERFCNTR_SCALED; status < NUM_STATUSES; status++)
		if (memchr(lane->status, status, query->outputs.count))
			put_format(name, "%s%s", name->count ? ", " : "",
				   perfcntr_status_name(status));
	for (size_t m = 0; m < query->outputs.count; m++)
		put_reason(detail, query->outputs.at[m].info.name, lane->status[m]);
	packet_slice_begin(&trace->writer.out, start_ns, uuid,
			   buffer_string(name, &trace->writer.out),
			   buffer_string(detail, &trace->writer.out));
	lane->flagged = true;
}

/* A counter track has no place for a status, so each run of like rows is a slice beside it. */
static void put_status(struct perfetto *trace, size_t index, const struct perfcntr_block *block,
		       size_t i, uint64_t start_ns)
{
	struct lane *lane = &trace->lanes[index];
	bool changed = block->lost[i] || lane->had_losses || start_ns != lane->end_ns;
	bool flagged = block->lost[i];

	for (size_t m = 0, at = i; m < num_metrics(&trace->writer); m++, at += block->capacity) {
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

static void put_range(struct perfetto *trace, size_t lane, const struct perfcntr_block *rows,
		      size_t i, uint64_t start_ns)
{
	uint64_t uuid = track_uuid(trace, lane, TRACK_ROWS, start_ns);
	char numbered[NUMBER_MAX];

	snprintf(numbered, sizeof(numbered), "%s %" PRIu64,
		 perfcntr_scope_kind_name(rows->scopes[i].kind), rows->row[i]);
	packet_slice_begin(&trace->writer.out, start_ns, uuid,
			   *rows->scopes[i].name ? rows->scopes[i].name : numbered,
			   is_undrained(rows, i) ? "not drained" : "");
	packet_slice_end(&trace->writer.out, rows->time_ns[i], uuid);
}

static int put_row(struct perfetto *trace, const struct perfcntr_block *rows, size_t i)
{
	const struct perfcntr_query *query = trace->writer.sink.query;
	uint64_t end_ns = rows->time_ns[i], start_ns = sample_start_ns(rows, i);
	size_t index = 0;
	bool fresh;

	while (index < trace->num_lanes && trace->lanes[index].end_ns > start_ns)
		index++;
	if (index == MAX_LANES)
		return perfcntr_fail(
			E2BIG, "%s: a trace cannot show more than %d rows that overlap in time",
			query->source->name, MAX_LANES);
	if (!trace->num_lanes || start_ns < trace->start_ns)
		trace->start_ns = start_ns;
	if (end_ns > trace->end_ns)
		trace->end_ns = end_ns;
	fresh = index == trace->num_lanes;
	if (fresh) {
		trace->lanes[trace->num_lanes++].status = perfcntr_alloc(query->outputs.count, 1);
		if (!trace->lanes[index].status)
			return -ENOMEM;
		packet_counters(&trace->writer.out, start_ns, query, first_id(trace, index),
				name_in_lane(trace, "", index));
	}
	if (fresh || start_ns > trace->lanes[index].end_ns)
		put_sample(trace, index, start_ns, NULL, 0);
	put_status(trace, index, rows, i, start_ns);
	if (is_marked(query->shape.kind) || (*rows->scopes[i].name && !query->source->is_program))
		put_range(trace, index, rows, i, start_ns);
	put_sample(trace, index, end_ns, rows, i);
	trace->lanes[index].end_ns = end_ns;
	return writer_row_done(&trace->writer);
}

/* Each process has a track by the wall clock, and one on the GPU for each queue or context. */
static uint64_t span_track(struct perfetto *trace, const struct span *span, bool on_gpu)
{
	uint64_t process = hash_mix(FIRST_UUID, span->scope.pid);
	uint64_t uuid = hash_mix(hash_mix(process, on_gpu), span->track);
	struct buffer *out = &trace->writer.out;

	if (trace->known_tracks[uuid % KNOWN_TRACKS] != uuid) {
		packet_process(out, span->start_ns, process, span->scope.pid, span->process);
		packet_child_track(out, span->start_ns, uuid, process,
				   on_gpu ? "GPU work" : "Frames");
	}
	trace->known_tracks[uuid % KNOWN_TRACKS] = uuid;
	return uuid;
}

/*
 * A span comes before the one around it, and Perfetto nests slices that begin together in the order
 * of their packets. So each level begins a nanosecond later, and ends one earlier.
 */
static int perfetto_span(struct sink *sink, const struct span *span)
{
	struct perfetto *trace = container_of(sink, struct perfetto, writer.sink);
	bool is_frame = span->scope.kind == PERFCNTR_SCOPE_FRAME;
	bool on_gpu = !is_frame && span->scope.kind != PERFCNTR_SCOPE_PROCESS;
	uint64_t inset_ns = is_frame ? 1 : min(span->depth, MAX_INSET_NS);
	uint64_t end_ns = max(span->end_ns, span->start_ns + 2ULL * MAX_INSET_NS + 1);
	uint64_t uuid = span_track(trace, span, on_gpu);

	packet_slice_begin(&trace->writer.out, span->start_ns + inset_ns, uuid, span->scope.name,
			   span->status ? perfcntr_status_name(span->status) : "");
	packet_slice_end(&trace->writer.out, end_ns - inset_ns, uuid);
	return writer_row_done(&trace->writer);
}

static int perfetto_begin(struct sink *sink)
{
	const struct writer *writer = container_of(sink, struct writer, sink);

	if (writer->output->terminal)
		return perfcntr_fail(EMEDIUMTYPE, "a Perfetto trace is binary, and needs a file");
	if (!shape_of(writer)->timed)
		return perfcntr_fail(EINVAL, "%s has no timestamps, which a Perfetto trace needs",
				     source_of(writer)->name);
	return 0;
}

static int perfetto_rows(struct sink *sink, const struct perfcntr_block *rows)
{
	struct perfetto *trace = container_of(sink, struct perfetto, writer.sink);
	int err = 0;

	for (size_t i = 0; i < rows->num_samples && !err; i++)
		err = put_row(trace, rows, i);
	return err ? err : writer_rows_done(&trace->writer);
}

static int perfetto_end(struct sink *sink)
{
	struct perfetto *trace = container_of(sink, struct perfetto, writer.sink);
	struct buffer *out = &trace->writer.out;

	for (size_t lane = 0; lane < trace->num_lanes; lane++) {
		end_status(trace, lane);
		/* Perfetto draws 0 after a counter's last sample. */
		if (trace->lanes[lane].end_ns < trace->end_ns)
			put_sample(trace, lane, trace->end_ns, NULL, 0);
	}
	if (source_of(&trace->writer)->simulated) {
		trace->text.count = 0;
		put_title(&trace->text, source_of(&trace->writer));
		packet_track(out, trace->start_ns, FIRST_UUID, "GPU is simulated");
		packet_slice_begin(out, trace->start_ns, FIRST_UUID,
				   buffer_string(&trace->text, &trace->writer.out), "");
		packet_slice_end(out, trace->end_ns, FIRST_UUID);
	}
	return writer_end(sink);
}

static void perfetto_free(struct sink *sink)
{
	struct perfetto *trace = container_of(sink, struct perfetto, writer.sink);

	for (size_t lane = 0; lane < trace->num_lanes; lane++)
		free(trace->lanes[lane].status);
	free(trace->text.at);
	free(trace->detail.at);
	writer_free(sink);
}

const struct writer_format perfetto_writer = {
	.ops = { .begin = perfetto_begin,
		 .rows = perfetto_rows,
		 .span = perfetto_span,
		 .end = perfetto_end,
		 .free = perfetto_free },
	.size = sizeof(struct perfetto),
};
