/* SPDX-License-Identifier: MIT */
/*
 * Between a measured program and the library. The setup travels in the environment, so the program
 * never has to ask for it. Each process that uses the GPU connects to a socket and hands over its
 * log: a ring of events in shared memory, which the library reads at its own pace.
 *
 * With brackets the program never waits. Without them it sends a byte after each event, and stands
 * still until a byte comes back, while the library reads the whole GPU. A program that tires of
 * waiting hangs up before it goes on, so an answer that can be sent came in time.
 *
 * A turn is the stretch for which one counter pass is kept: a frame, a submit, a kernel or an
 * outermost label, whichever makes the rows. The program counts turns, and capture_pass() gives
 * both ends the pass of each.
 *
 * Every struct has the same layout in 32-bit and 64-bit programs.
 */
#ifndef PERFCNTR_CAPTURE_PROTOCOL_H
#define PERFCNTR_CAPTURE_PROTOCOL_H

#include <sys/socket.h>
#include <sys/un.h>

#include "common/env.h"

/* Both ends must have the same. It opens the setup and the log. */
#define CAPTURE_VERSION 3
/* Holds a struct capture_setup, as two hexadecimal digits for each byte. */
#define CAPTURE_ENV "PERFCNTR_CAPTURE"

#define CAPTURE_MAX_COUNTERS 4096 /* in all passes */
#define CAPTURE_MAX_BUFFERS 16
#define CAPTURE_LOG_EVENTS 4096U
#define CAPTURE_MAX_OPEN 256U /* scopes of a process that the library keeps */
#define CAPTURE_NAME_MAX 212
#define CAPTURE_NO_BRACKET UINT32_MAX
/* In a track: it is not a queue, so a submit to any may belong to its scopes. */
#define CAPTURE_ANY_QUEUE 1
/* As a counter's pass: no bracket has it. The driver counts it, and its countable is the chip's index. */
#define CAPTURE_BY_DRIVER UINT16_MAX
#define CAPTURE_EVENT_COUNTS (CAPTURE_NAME_MAX / sizeof(u64))
#define CAPTURE_NO_COUNT (1ULL << 63)

enum capture_scope {
	CAPTURE_FRAMES = 1 << 0,
	CAPTURE_LABELS = 1 << 1,
	CAPTURE_KERNELS = 1 << 2,
	CAPTURE_SUBMITS = 1 << 3,
	CAPTURE_PASSES = 1 << 4, /* render passes and dispatches */
};

struct capture_counter {
	u16 pass;
	u16 select; /* 0 if the kernel programs it, and a bracket must not touch it */
	u16 countable;
	u16 lo;
	u16 pipe; /* an enum perfcntr_pipe */
};

struct capture_setup {
	u32 version;
	u32 generation; /* of the GPU whose submits get brackets; 0 for no brackets */
	u32 scopes; /* the enum capture_scope that are to be marked */
	u32 row_scope; /* the one whose ends begin a new turn */
	u32 drain; /* without brackets: wait for the GPU before a frame's end */
	u32 num_passes;
	u32 num_counters;
	char socket[36];
	char chip[16]; /* with CAPTURE_PASSES */
	struct capture_counter counters[]; /* by pass, then by register */
};

enum capture_event_type {
	CAPTURE_BUFFER, /* the socket has the file of a buffer of brackets */
	CAPTURE_SUBMIT,
	CAPTURE_DEFERRED, /* the driver holds a submit back, so it will come after later marks */
	CAPTURE_START, /* it opens an API; with CAPTURE_FRAMES, its first frame begins */
	CAPTURE_FRAME,
	CAPTURE_BEGIN,
	CAPTURE_END,
	CAPTURE_COUNTS, /* in place of a name, the next values of the render pass that follows */
	CAPTURE_PASS, /* with CAPTURE_SETTLED it was measured, and its values came before it */
	CAPTURE_CANCEL, /* in place of an end: the driver refused the work, so it gets no row */
};

enum capture_event_flag {
	CAPTURE_SETTLED = 1 << 0, /* all earlier work is submitted; without brackets, it is done */
	CAPTURE_HAS_QUERIES = 1 << 1, /* the driver may write selects of its own */
};

struct capture_event {
	u64 time_ns; /* on CLOCK_BOOTTIME */
	u64 track; /* the queue, context or thread on which scopes nest; 0 for a submit if unknown */
	u32 turn; /* of a submit; for a mark, that of the work which follows */
	u32 dropped; /* events so far that found the log full */
	u32 bracket; /* its place in the buffer */
	u32 queue; /* msm's, in which submits run in the order of their fences */
	u32 fence;
	u16 type;
	u16 scope;
	u16 buffer;
	u16 flags;
	char name[CAPTURE_NAME_MAX];
};

/* A render pass's values are the GPU's timer at its two ends, and then the setup's counters. */
#define CAPTURE_PASS_TIMERS 2

struct capture_log {
	u32 version;
	u32 head; /* events written */
	u32 dropped;
	u32 uses_msm; /* its calls to the driver come through us */
	u64 start_ns;
	u64 identity; /* a hash of the command line, the same in each replay */
	char name[64];
	/* Only these two are the library's to write. */
	u32 tail; /* events that it is done with, and with their brackets */
	u32 closed;
	struct capture_event events[CAPTURE_LOG_EVENTS];
	u32 render_passes; /* submitted so far; each should get an event */
	u32 dropped_passes; /* those of them that found the log full */
};

/*
 * Each cycle of turns holds every pass once. Where it starts is as good as random, or a pass could
 * fall in step with the program's work, such as light and heavy frames that alternate.
 */
static inline u32 capture_pass(u32 turn, u32 num_passes)
{
	u64 mixed = (turn / num_passes) * 0x9e3779b97f4a7c15ULL;

	mixed = (mixed ^ mixed >> 29) * 0x9e3779b97f4a7c15ULL;
	return ((u32)(mixed >> 40) + turn % num_passes) % num_passes;
}

/* An abstract socket, which is reachable whatever files a launcher closes. Returns its length. */
static inline socklen_t capture_address(struct sockaddr_un *address,
					const struct capture_setup *setup)
{
	size_t length = strnlen(setup->socket, sizeof(setup->socket));

	*address = (struct sockaddr_un){ .sun_family = AF_UNIX };
	memcpy(address->sun_path + 1, setup->socket, length);
	return offsetof(struct sockaddr_un, sun_path) + 1 + length;
}

/* A message of one byte, with room for one file. */
struct capture_parcel {
	struct msghdr header;
	struct iovec data;
	char byte;
	char control[CMSG_SPACE(sizeof(int))] __attribute__((aligned(sizeof(size_t))));
};

static inline void capture_parcel_init(struct capture_parcel *parcel)
{
	memset(parcel, 0, sizeof(*parcel));
	parcel->data = (struct iovec){ &parcel->byte, 1 };
	parcel->header.msg_iov = &parcel->data;
	parcel->header.msg_iovlen = 1;
	parcel->header.msg_control = parcel->control;
	parcel->header.msg_controllen = sizeof(parcel->control);
}

#endif
