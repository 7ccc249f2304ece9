// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "progress.h"

#define FIRST_DELAY_NS (NSEC_PER_SEC / 2)
#define REFRESH_NS (NSEC_PER_SEC / 10)

void progress_begin(struct progress *progress, const struct source *source)
{
	bool wanted = source->ops->progress && !source->live && isatty(STDERR_FILENO);

	*progress = (struct progress){
		.source = wanted ? source : NULL,
		.due_ns = monotonic_ns() + FIRST_DELAY_NS,
		.shares_terminal = isatty(STDOUT_FILENO),
	};
}

void progress_update(struct progress *progress)
{
	const struct source *source = progress->source;
	double done;

	if (!source || monotonic_ns() < progress->due_ns)
		return;
	progress->due_ns = monotonic_ns() + REFRESH_NS;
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
