// SPDX-License-Identifier: MIT
#include <langinfo.h>
#include <math.h>

#include "buffer.h"

static bool terminal_has_unicode(void)
{
	return !strcmp(nl_langinfo(CODESET), "UTF-8");
}

const char *perfcntr_bar_cell(double fill)
{
	static const char *const eighths[] = { "·", "▏", "▎", "▍", "▌", "▋", "▊", "▉", "█" };
	long level = lround(fmin(fmax(fill, 0), 1) * 8);

	if (terminal_has_unicode())
		return eighths[level];
	return level >= 4 ? "#" : ".";
}
