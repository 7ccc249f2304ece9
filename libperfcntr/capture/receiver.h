/* SPDX-License-Identifier: MIT */
/* One run of a program: its processes come and go, and their events become scopes. */
#ifndef PERFCNTR_CAPTURE_RECEIVER_H
#define PERFCNTR_CAPTURE_RECEIVER_H

#include "measure/meter.h"
#include "peer.h"
#include "render_passes.h"
#include "scopes.h"

struct process {
	struct peer peer;
	struct scopes scopes; /* its rules are NULL until it gives rows */
	u32 dropped;
	bool waits_to_lead; /* it uses the GPU, but another process has the rows */
	struct render_passes *passes; /* NULL unless they are the rows */
};

struct receiver {
	struct scope_rules rules;
	u32 uid;
	u64 skip_ns, duration_ns; /* counted from the first event */
	u64 origin_ns;
	int listener; /* -1 outside a run */
	VECTOR(struct process *) processes;
	struct work *work; /* the latest */
	bool has_origin, stopping, noted_blind, noted_deferred;
	u64 num_invalid, num_submits;

	/* Without brackets the whole GPU is read, for one process at a time. */
	struct perfcntr_meter meter;
	struct perfcntr_block *lap;
	struct process *leader;
	u32 turn;
	bool warned;
};

/* Fill in the rules' plan first, with room for all counters in its setup. */
int perfcntr_receiver_open(struct receiver *receiver);

/* Waits a few milliseconds at most, and takes the events that are ready. */
int perfcntr_receiver_step(struct receiver *receiver, u64 timeout_ns);

/* The processes go on unmeasured. Step until none is left, which finishes their rows. */
void perfcntr_receiver_stop(struct receiver *receiver);
void perfcntr_receiver_close(struct receiver *receiver);

#endif
