/* SPDX-License-Identifier: MIT */
/*
 * Between the layer and perfcntr-cli frames. The layer only says where frames end, and waits while
 * the CLI reads the counters. So the program needs no privilege, and every back end works.
 */
#ifndef VKLAYER_PROTOCOL_H
#define VKLAYER_PROTOCOL_H

#include <stddef.h>
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/un.h>

#define FRAMES_LAYER "VK_LAYER_PERFCNTR_frames"
#define FRAMES_SOCKET_ENV "PERFCNTR_FRAMES_SOCKET"

/*
 * One byte each. The CLI speaks first, and answers each end of a frame. A layer that tires of
 * waiting hangs up before it goes on, so an answer that can be sent came in time.
 */
enum frames_message {
	FRAMES_GO_AND_DRAIN = 'D', /* a frame has begun; let the queue empty at its end */
	FRAMES_GO = 'G',
	FRAMES_ENDED_DRAINED = 'd',
	FRAMES_ENDED = 'e',
};

/* An abstract socket, which is reachable whatever files a launcher closes. Returns its length. */
static inline socklen_t frames_address(struct sockaddr_un *address, const char *name)
{
	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	snprintf(address->sun_path + 1, sizeof(address->sun_path) - 1, "%s", name);
	return offsetof(struct sockaddr_un, sun_path) + 1 + strlen(address->sun_path + 1);
}

#endif
