/* SPDX-License-Identifier: MIT */
#ifndef CLI_DEFINITIONS_H
#define CLI_DEFINITIONS_H

#include "../pipeline.h"

#define MAX_DEFINITIONS_SIZE (16 << 20)

struct text {
	char *bytes; /* ended by a NUL */
	size_t length;
};

/*
 * Each returns NULL or an error message to free, as check lists errors and does not print them.
 * definitions_read() gives a file, or standard input for "-", in a form that the library loads.
 */
char *definitions_read(const char *path, struct text *text);
char *yaml_to_xml(const char *path, struct text *text);

#endif
