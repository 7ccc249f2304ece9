/* SPDX-License-Identifier: MIT */
/* The receiving end of the protocol, for one process. Nothing that it sends is trusted. */
#ifndef PERFCNTR_CAPTURE_PEER_H
#define PERFCNTR_CAPTURE_PEER_H

#include "work.h"

struct peer {
	int socket;
	bool hung_up; /* which a process may do long before it ends */
	int32_t pid;
	struct capture_log *log; /* NULL until it arrives */
	unsigned long long log_inode;
	u32 tail;
	u32 calls; /* bytes that wait for an answer */
	u64 gone_ns; /* when it was seen to end; or 0 */
	u64 blocked_ns; /* since when the GPU has not finished the oldest submit; or 0 */
	u64 latest_ns; /* the last reading of CLOCK_BOOTTIME */
	s64 clock_offset_ns; /* from the GPU's timer to CLOCK_BOOTTIME */
	const char *buffers[CAPTURE_MAX_BUFFERS];
	struct bracket_layout layout;
};

/* Names the socket in @setup. Returns it. */
int perfcntr_peer_listen(struct capture_setup *setup);

/* Takes a connection of our own user or of @uid. Returns false if none waits. */
bool perfcntr_peer_accept(int listener, u32 uid, const struct capture_setup *setup,
			  struct peer *peer);

/* Looks for its log, for its calls and for its end. */
void perfcntr_peer_update(struct peer *peer, bool brackets);

/* Asks it to go on unmeasured, and counts it as gone. */
void perfcntr_peer_dismiss(struct peer *peer);

/*
 * Takes the oldest event, and for a submit fills in @work. Returns false if there is none, or if
 * the GPU is still to finish it.
 */
bool perfcntr_peer_next(struct peer *peer, const struct work_plan *plan,
			struct capture_event *event, struct work *work);

/* Without brackets: lets it go on. Returns false if it has not waited for that. */
bool perfcntr_peer_answer(struct peer *peer);

/* Whether it is gone, and has no event left to take. */
bool perfcntr_peer_has_ended(const struct peer *peer, bool brackets);
void perfcntr_peer_close(struct peer *peer);

#endif
