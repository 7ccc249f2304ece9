/* SPDX-License-Identifier: MIT */
/* Following GL contexts: which is current on each thread, and when one is gone. */
#ifndef CAPTURE_GL_CONTEXT_H
#define CAPTURE_GL_CONTEXT_H

#include "common/env.h"

/* A context that has been current. Drivers reuse handles, so this record is its identity. */
struct gl_context {
	struct gl_context *next;
	void *display, *handle;
	unsigned int references; /* one until it is destroyed, and one while it is current */
	unsigned int open_groups;
};

struct gl_thread {
	/* One GL may be built on another, as ANGLE is. Only the outer call counts. */
	unsigned int depth;
	struct gl_context *context; /* the current one; or NULL */
};

extern __thread struct gl_thread gl_thread __attribute__((tls_model("initial-exec")));

/* Each library defines these two. A context is gone once it is destroyed and no longer current. */
void gl_context_is_current(void);
void gl_context_is_gone(const struct gl_context *context);

u32 gl_make_current(u32 (*next)(void *, void *, void *, void *), void *display, void *draw,
		    void *read, void *handle);
u32 glx_make_current(u32 (*next)(void *, size_t, void *), void *display, size_t drawable,
		     void *handle);
u32 egl_release_thread(u32 (*next)(void));
u32 egl_destroy_context(u32 (*next)(void *, void *), void *display, void *handle);
void glx_destroy_context(void (*next)(void *, void *), void *display, void *handle);
u32 egl_terminate(u32 (*next)(void *), void *display);

#define HOOK_MAKE_CURRENT(X, name)                                                           \
	X(u32, name, gl_make_current, (void *display, void *draw, void *read, void *handle), \
	  display, draw, read, handle)

/* For a library's table of hooks. */
#define HOOK_CONTEXTS(X)                                                                         \
	HOOK_MAKE_CURRENT(X, eglMakeCurrent)                                                     \
	HOOK_MAKE_CURRENT(X, glXMakeContextCurrent)                                              \
	X(u32, glXMakeCurrent, glx_make_current, (void *display, size_t drawable, void *handle), \
	  display, drawable, handle)                                                             \
	X(u32, eglReleaseThread, egl_release_thread, (void))                                     \
	X(u32, eglDestroyContext, egl_destroy_context, (void *display, void *handle), display,   \
	  handle)                                                                                \
	X(void, glXDestroyContext, glx_destroy_context, (void *display, void *handle), display,  \
	  handle)                                                                                \
	X(u32, eglTerminate, egl_terminate, (void *display), display)

#endif
