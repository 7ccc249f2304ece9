// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <time.h>
#include <unistd.h>

#include "progress.h"

#define FIRST_DELAY_NS (NSEC_PER_SEC / 2)
#define REFRESH_NS (NSEC_PER_SEC / 10)

static struct {
	bool wanted, recording, visible;
	uint64_t due_ns;
} progress;

uint64_t monotonic_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

void progress_begin(const struct perfcntr_output *output, enum perfcntr_format format)
{
	/* Rows on the terminal show the progress themselves. */
	progress.wanted = isatty(STDERR_FILENO) &&
			  (!output || !isatty(fileno(perfcntr_output_stream(output))));
	progress.recording = format == PERFCNTR_FORMAT_RECORDING;
	progress.due_ns = progress.recording ? 0 : monotonic_ns() + FIRST_DELAY_NS;
}

/* The cursor is left at the start, so that other output overwrites the line. */
void progress_update(const struct perfcntr_query *query)
{
	struct perfcntr_query_info info = { .size = sizeof(info) };
	char samples[PERFCNTR_NUMBER_MAX];

	if (!progress.wanted || monotonic_ns() < progress.due_ns)
		return;
	progress.due_ns = monotonic_ns() + REFRESH_NS;
	perfcntr_query_describe(query, &info);
	if (info.plan && progress.recording)
		fprintf(stderr, "Recording: %.1f s, %s samples, %" PRIu64 " lost\033[K\r",
			(double)info.elapsed_ns / NSEC_PER_SEC,
			perfcntr_number_text(samples, (double)info.num_samples), info.lost);
	else if (info.progress > 0 && info.progress < 1)
		fprintf(stderr, "%3.0f%% read\r", 100 * info.progress);
	else
		progress_clear();
	progress.visible = info.plan ? progress.recording : info.progress > 0 && info.progress < 1;
}

void progress_clear(void)
{
	if (progress.visible)
		fputs("\033[K", stderr);
	progress.visible = false;
}
