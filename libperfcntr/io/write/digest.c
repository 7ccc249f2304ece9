// SPDX-License-Identifier: MIT
/* One screen about a program's run: its frames, and the labels and kernels that cost most. */
#include "capture/scopes.h"
#include "statistics.h"
#include "writer.h"

#define MAX_PRESENTERS 8
#define MAX_NAMES 10000
#define NAMES_SHOWN 8

enum {
	FRAME_TIME,
	GPU_TIME,
	NUM_TIMES
};

struct presenter {
	int32_t pid;
	char name[64];
	struct distribution *times;
};

struct cost {
	const char *name;
	enum perfcntr_scope_kind kind;
	u64 count, marked, busy_ns;
};

struct digest {
	struct writer writer;
	struct presenter presenters[MAX_PRESENTERS];
	size_t num_presenters;
	struct names names;
	VECTOR(struct cost) costs;
	bool overflowed;
};

static double in_ms(u64 ns)
{
	return (double)ns / NSEC_PER_MSEC;
}

static int add_frame(struct digest *digest, const struct span *span)
{
	struct presenter *presenter = digest->presenters, *end = presenter + digest->num_presenters;

	while (presenter < end && presenter->pid != span->scope.pid)
		presenter++;
	if (presenter == digest->presenters + MAX_PRESENTERS) {
		digest->overflowed = true;
		return 0;
	}
	if (presenter == end) {
		presenter->times = perfcntr_alloc(NUM_TIMES, sizeof(*presenter->times));
		if (!presenter->times)
			return -ENOMEM;
		presenter->pid = span->scope.pid;
		snprintf(presenter->name, sizeof(presenter->name), "%s", span->process);
		digest->num_presenters++;
	}
	if (distribution_add(&presenter->times[FRAME_TIME], in_ms(span->end_ns - span->start_ns),
			     PERFCNTR_OK))
		return -ENOMEM;
	return distribution_add(&presenter->times[GPU_TIME], in_ms(span->busy_ns), span->status);
}

static int add_cost(struct digest *digest, const struct span *span)
{
	int index = perfcntr_names_find(&digest->names, span->scope.name);
	struct cost *cost;

	if (index < 0 && digest->costs.count == MAX_NAMES) {
		digest->overflowed = true;
		return 0;
	}
	if (index < 0) {
		index = perfcntr_names_add(&digest->names, span->scope.name);
		if (index < 0 ||
		    vector_push(&digest->costs, (struct cost){ .name = digest->names.list.at[index],
							       .kind = span->scope.kind }))
			return -ENOMEM;
	}
	cost = &digest->costs.at[index];
	cost->count++;
	cost->marked += !!span->status;
	cost->busy_ns += span->status ? 0 : span->busy_ns;
	return 0;
}

static int digest_span(struct sink *sink, const struct span *span)
{
	struct digest *digest = container_of(sink, struct digest, writer.sink);
	enum perfcntr_scope_kind kind = span->scope.kind;

	if (kind == PERFCNTR_SCOPE_FRAME)
		return add_frame(digest, span);
	return kind == PERFCNTR_SCOPE_LABEL || kind == PERFCNTR_SCOPE_KERNEL ?
		       add_cost(digest, span) :
		       0;
}

static void put_marked(struct buffer *out, double share)
{
	if (share)
		put_format(out, "  (without the %.3g%% that are marked)", 100 * share);
	put_char(out, '\n');
}

static void put_times(struct buffer *out, const char *title, struct distribution *times)
{
	static const double percentiles[] = { 50, 95, 99, 100 };
	double statistics[NUM_STATS];

	distribution_describe(times, statistics);
	put_format(out, "  %-12s", title);
	for (size_t i = 0; times->count && i < ARRAY_SIZE(percentiles); i++)
		put_format(out, " %9.3f", distribution_percentile(times, percentiles[i]));
	put_marked(out, distribution_marked_share(times));
}

static void put_presenter(struct digest *digest, struct presenter *presenter)
{
	struct distribution *frames = &presenter->times[FRAME_TIME];
	struct buffer *out = &digest->writer.out;

	put_terminal_text(out, presenter->name);
	put_format(out, " (%d): %llu frame%s in %.3f s, a frame rate of %.1f fps\n\n",
		   presenter->pid, (u64)frames->count, frames->count == 1 ? "" : "s",
		   (double)frames->sum / 1000,
		   frames->sum ? (double)(1000 * frames->count / frames->sum) : 0);
	put_format(out, "  %-12s %9s %9s %9s %9s\n", "ms", "median", "p95", "p99", "worst");
	put_times(out, "frame time", frames);
	if (shape_of(&digest->writer)->own_work)
		put_times(out, "GPU time", &presenter->times[GPU_TIME]);
	else
		put_format(out, "  %-12s is known only with brackets\n", "GPU time");
	put_char(out, '\n');
}

static int compare_costs(const void *left, const void *right)
{
	const struct cost *a = left, *b = right;

	return (a->busy_ns < b->busy_ns) - (a->busy_ns > b->busy_ns);
}

static void put_costs(struct digest *digest)
{
	struct buffer *out = &digest->writer.out;

	qsort(digest->costs.at, digest->costs.count, sizeof(struct cost), compare_costs);
	put_format(out, "What costs most, in ms %s:\n\n  %11s %9s %9s  %-6s  %s\n",
		   shape_of(&digest->writer)->own_work ? "of GPU time" : "between its marks",
		   "total", "mean", "count", "kind", "name");
	for (size_t i = 0; i < min(digest->costs.count, NAMES_SHOWN); i++) {
		const struct cost *cost = &digest->costs.at[i];
		u64 exact = cost->count - cost->marked;

		if (exact)
			put_format(out, "  %11.3f %9.3f", in_ms(cost->busy_ns),
				   in_ms(cost->busy_ns) / (double)exact);
		else
			put_format(out, "  %11s %9s", "-", "-");
		put_format(out, " %9llu  %-6s  ", cost->count,
			   perfcntr_scope_kind_name(cost->kind));
		put_terminal_text(out, cost->name);
		put_marked(out, (double)cost->marked / (double)cost->count);
	}
	put_char(out, '\n');
}

static int digest_end(struct sink *sink)
{
	struct digest *digest = container_of(sink, struct digest, writer.sink);
	struct buffer *out = &digest->writer.out;

	if (!sink->query->num_rows)
		return 0;
	for (size_t i = 0; i < digest->num_presenters; i++)
		put_presenter(digest, &digest->presenters[i]);
	if (digest->costs.count)
		put_costs(digest);
	if (digest->overflowed)
		put_format(out,
			   "Only the first %d processes with frames and %d names are shown.\n\n",
			   MAX_PRESENTERS, MAX_NAMES);
	put_format(out, "The counts are of %s.\n",
		   shape_of(&digest->writer)->own_work ? "the program's own work" :
							 "the whole GPU, while the program ran");
	return writer_end(sink);
}

static void digest_free(struct sink *sink)
{
	struct digest *digest = container_of(sink, struct digest, writer.sink);

	for (size_t i = 0; i < digest->num_presenters; i++)
		distributions_free(digest->presenters[i].times, NUM_TIMES);
	perfcntr_names_free(&digest->names);
	free(digest->costs.at);
	writer_free(sink);
}

int perfcntr_query_write_digest(struct perfcntr_query *query, struct perfcntr_output *output,
				enum perfcntr_format format)
{
	static const struct writer_format digest_writer = {
		.ops = { .span = digest_span, .end = digest_end, .free = digest_free },
		.size = sizeof(struct digest),
	};

	if (format != PERFCNTR_FORMAT_TABLE || !query->source->is_program)
		return perfcntr_fail(EMEDIUMTYPE, "a digest is a table about a program");
	if (!writer_add(query, output, &digest_writer))
		return perfcntr_last_failure();
	/* The rows wait, to come after it. */
	query->opts.interval_ns = PERFCNTR_ONE_ROW;
	return perfcntr_query_write(query, output, format);
}
