/* SPDX-License-Identifier: MIT */
/* Distinct names, numbered in the order of their arrival. A zeroed one is empty. */
#ifndef READ_NAMES_H
#define READ_NAMES_H

#include "cli.h"

struct names {
	struct strings list; /* copies */
	struct json_t *index;
};

/* Both return the name's number; names_find() gives -1 if it has none. */
int names_add(struct names *names, const char *name);
int names_find(const struct names *names, const char *name);
void names_free(struct names *names);

#endif
