/* SPDX-License-Identifier: MIT */
/* Part of a timed source, or all of it in longer rows. */
#ifndef CLI_WINDOW_H
#define CLI_WINDOW_H

#include "source.h"

/* Times count from the start of the first sample. */
struct window_opts {
	uint64_t from_ns, to_ns;
	uint64_t interval_ns; /* 0 keeps the rows as they are */
};

/* Replaces @source with one that owns it. On failure it stays as it is. */
int window_open(const struct window_opts *opts, struct source **source);

#endif
