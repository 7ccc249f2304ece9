/* SPDX-License-Identifier: MIT */
#ifndef READ_READ_H
#define READ_READ_H

#include "source.h"

struct read_opts {
	const char *scope; /* the column whose text is each row's scope, or NULL */
	char decimal; /* '.' or ',', or 0 to tell from the numbers */
};

/* source_open(), with what only eval has options for. */
int source_open_with(const char *path, const struct read_opts *opts, struct source **source);

#endif
