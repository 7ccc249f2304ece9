/* SPDX-License-Identifier: MIT */
#ifndef CLI_DEFINITIONS_H
#define CLI_DEFINITIONS_H

#include "../pipeline.h"

/*
 * Each returns NULL or an error message to free, as check lists errors and does not print them.
 * definitions_read() gives a file, or standard input for "-", in a form that the library loads.
 * yaml_to_xml() replaces @text. Free @text even after an error.
 */
char *definitions_read(const char *path, char **text);
char *yaml_to_xml(const char *path, char **text);

#endif
