// SPDX-License-Identifier: MIT
#include <time.h>
#include <unistd.h>

#include "progress.h"

#define FIRST_DELAY_NS (NSEC_PER_SEC / 2)
#define REFRESH_NS (NSEC_PER_SEC / 10)

static uint64_t now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

void progress_begin(struct progress *progress, const struct source *source)
{
	bool wanted = source->ops->progress && !source->live && isatty(STDERR_FILENO);

	*progress = (struct progress){
		.source = wanted ? source : NULL,
		.due_ns = now_ns() + FIRST_DELAY_NS,
		.shares_terminal = isatty(STDOUT_FILENO),
	};
}

void progress_update(struct progress *progress)
{
	const struct source *source = progress->source;
	double done;

	if (!source || now_ns() < progress->due_ns)
		return;
	progress->due_ns = now_ns() + REFRESH_NS;
	done = source->ops->progress(source);
	if (done <= 0)
		return;
	if (progress->shares_terminal)
		fflush(stdout);
	/* The cursor is left at the start, so that an error message overwrites the line. */
	fprintf(stderr, "%3.0f%% read\r", 100 * done);
	progress->visible = true;
}

void progress_make_way(struct progress *progress)
{
	if (progress->shares_terminal)
		progress_end(progress);
}

void progress_end(struct progress *progress)
{
	if (progress->visible)
		fputs("\033[K", stderr);
	progress->visible = false;
}
