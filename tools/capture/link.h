/* SPDX-License-Identifier: MIT */
/* The core of what a measured program loads: its end of the protocol. Any thread may call it. */
#ifndef CAPTURE_LINK_H
#define CAPTURE_LINK_H

#include "capture/protocol.h"

#define EXPORTED __attribute__((visibility("default")))

/* Prints a line on the program's standard error, the first time that this place is reached. */
#define SAY_ONCE(text)                                                   \
	do {                                                             \
		static bool said;                                        \
		if (!__atomic_exchange_n(&said, true, __ATOMIC_RELAXED)) \
			fputs("perfcntr: " text "\n", stderr);           \
	} while (0)

/* NULL if the program was not started to be measured. */
extern const struct capture_setup *link_setup;

static inline bool link_has_brackets(void)
{
	return link_setup && link_setup->generation;
}

/* Whether anybody still wants marks for this enum capture_scope. */
bool link_wants(u32 scope);

/* The same for marks that flush or wait. With brackets, they are made only if they are the rows. */
bool link_wants_costly(u32 scope);

/* Whether the end of a frame should wait for the GPU. */
bool link_wants_drain(void);

/* Logs an event. Without brackets, it then waits until the counters have been read. */
void link_mark(enum capture_event_type type, u32 scope, u64 track, const char *name, bool settled);

/* Keeps count of a track's open labels. A program may end more than it began. */
static inline void link_count_label(unsigned int *open, enum capture_event_type type)
{
	if (type == CAPTURE_BEGIN)
		++*open;
	else if (*open)
		--*open;
}

/* The queue or context of @track is gone, so its @open labels end here, marked. */
void link_abandon_labels(u64 track, unsigned int open);

/* Copies up to @limit bytes of @name, which may be NULL. One that does not fit is shortened. */
void link_copy_name(char to[CAPTURE_NAME_MAX], const char *name, size_t limit);

/* GL runs on Vulkan here, so each swap is also a present. Only the present ends the frame. */
void link_note_gl_on_vulkan(void);
bool link_swaps_are_presents(void);

/* The program opens an API, or gets ready to draw. Only the first call of each does anything. */
void link_start_work(void);
void link_start_frames(void);

/* Render passes were submitted; and one has ended. @values is NULL if it went unmeasured. */
void link_expect_passes(u32 count);
void link_log_pass(const char *name, u64 submit_ns, const u64 *values, bool stolen);

/* What a front end knows about the submits that the driver makes on this thread. */
struct link_thread {
	u64 track;
	/*
	 * A number that only one Vulkan device ever has; 0 outside its submits. A device keeps its
	 * files open, so for as long as this stays the same, a file's number means the same file.
	 */
	u64 device;
	u32 submits; /* with commands, during the current call */
};

extern __thread struct link_thread link_thread __attribute__((tls_model("initial-exec")));

void link_note_queries(void); /* the driver may write selects of its own */
void link_note_msm(void); /* its calls to msm come through our ioctl() */

/* For brackets. The rest are called between a link_lock() that returned true and link_unlock(). */
bool link_lock(void);
void link_unlock(void);
u32 link_generation(void); /* changes in the child of a fork */
u32 link_take_turn(void); /* for capture_pass() */
bool link_send_buffer(u16 index, int fd);
u32 link_log_submit(const struct capture_event *submit); /* returns a ticket */
bool link_is_done_with(u32 ticket); /* whether the reader has taken that submit's results */

u64 link_now(void);

#endif
