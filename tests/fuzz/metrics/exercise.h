/* SPDX-License-Identifier: MIT */
#ifndef FUZZ_EXERCISE_H
#define FUZZ_EXERCISE_H

#include <perfcntr.h>

#include <stdlib.h>
#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Copies a catalog as a recording does, and aborts unless both give the same sound results. */
void exercise_catalog(const struct perfcntr_catalog *catalog);

/* The same for a definitions file, which is @prefix and then @data. */
void exercise_file(const char *prefix, const uint8_t *data, size_t size);

#endif
