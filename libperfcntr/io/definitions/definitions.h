/* SPDX-License-Identifier: MIT */
#ifndef DEFINITIONS_H
#define DEFINITIONS_H

#include <perfcntr-io.h>

#include "metrics/catalog.h"

/* Gives a file, or standard input for "-", in a form that the core loads. Free @text in any case. */
int definitions_read(const char *path, char **text);

/* Replaces @text, even after an error. */
int yaml_to_xml(const char *path, char **text);

#endif
