/* SPDX-License-Identifier: MIT */
#ifndef PERFCNTR_PROBE_H
#define PERFCNTR_PROBE_H

#include "backend/node.h"

/* probe.c: opens the GPU at @path, or with NULL the best one, with the back end that can serve it. */
int perfcntr_open_node(const char *path, const struct perfcntr_open_opts *opts,
		       struct perfcntr_device **device);

/* obstacles.c: the causes of a candidate's error. */
u32 perfcntr_obstacles(enum perfcntr_node_kind kind, const struct perfcntr_candidate *candidate);

#endif
