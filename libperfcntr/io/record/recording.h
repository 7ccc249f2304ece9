/* SPDX-License-Identifier: MIT */
/* Recordings, or in a build without SQLite, their refusal. */
#ifndef RECORD_RECORDING_H
#define RECORD_RECORDING_H

#include "query/query.h"
#include "write/output.h"

int recording_open(const char *path, struct perfcntr_source **source);

/* Has a query save its samples, with the definitions in force and what it selected. */
int recording_add(struct perfcntr_query *query, struct perfcntr_output *output);

#endif
