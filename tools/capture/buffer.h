/* SPDX-License-Identifier: MIT */
/* A buffer of brackets for each msm file that the program submits on. Hold the link's lock. */
#ifndef CAPTURE_BUFFER_H
#define CAPTURE_BUFFER_H

#include "backend/drm/drm_abi.h"
#include "capture/bracket.h"

struct buffer;

struct bracket {
	struct buffer *buffer;
	u32 index;
	u16 buffer_index;
	bool vm_bind; /* commands go by their address, and the buffer is not listed */
	struct msm_submit_bo entry;
	struct msm_submit_cmd commands[BRACKET_SIDES];
};

/* The C library's, or the next in line. */
int next_ioctl(int fd, unsigned long request, void *argument);

/* These three need no lock. */
bool is_msm(int fd);
bool knows_msm(void); /* whether is_msm() has ever been true */
void buffer_hide_addresses(struct msm_param *reply);

/* For a caller whose setup changes. Give the same @widest each time, which holds any pass. */
void buffer_change_setup(struct bracket_layout widest);

/* Gets a bracket ready. False if there is none to be had without waiting. */
bool bracket_take(int fd, u32 pass, struct bracket *bracket);

/* One of these follows. The bracket is free again once the GPU and the log's reader are done. */
void bracket_submitted(const struct bracket *bracket, u32 ticket);
void bracket_return(const struct bracket *bracket);

#endif
