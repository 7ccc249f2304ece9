// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "display/top.h"

static int run_top(const struct options *options)
{
#if HAVE_NCURSES
	struct view view;
	int status;

	if (!isatty(STDIN_FILENO) || !isatty(STDOUT_FILENO))
		return fail("top needs a terminal; for a pipe or file, use stat --interval");
	status = view_open(&view, options);
	if (!status)
		status = top_interact(&view);
	view_free(&view);
	return status;
#else
	return fail("this build has no ncurses, which top needs; use stat --interval");
#endif
}

const struct command top_command = {
	.name = "top",
	.synopsis = "[SELECTION] [--interval T]",
	.summary = "Watch the GPU live",
	.takes = TAKES_SELECTION | TAKES_DEFINITIONS | TAKES_DEVICE | TAKES_INTERVAL,
	.run = run_top,
};
