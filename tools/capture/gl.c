// SPDX-License-Identifier: MIT
/* The front end for GL and GLES, through GLX or EGL: swaps end frames, and debug groups are labels. */
#include "gl_settle.h"
#include "hooks.h"
#include "symbols.h"

static __thread struct {
	/* One GL may be built on another, as ANGLE is. Only the outer call counts. */
	unsigned int depth;
	void *context; /* the current one */
} thread __attribute__((tls_model("initial-exec")));

/* A window's swap has reached the kernel when it returns, but a pbuffer's does nothing at all. */
static void end_frame(void *egl_display, void *surface)
{
	bool settled;

	if (!link_wants(CAPTURE_FRAMES) || link_swaps_are_presents())
		return;
	if (link_has_brackets())
		settled = !egl_display || !egl_is_pbuffer(egl_display, surface) || gl_submit();
	else
		settled = link_wants_drain() && gl_finish();
	link_mark(CAPTURE_FRAME, CAPTURE_FRAMES, 0, NULL, settled);
}

/* Groups nest in a context, which may move between threads, or share one with other contexts. */
static void mark_group(enum capture_event_type type, const char *name)
{
	u64 track = (uintptr_t)(thread.context ?: &thread) | CAPTURE_ANY_QUEUE;

	link_mark(type, CAPTURE_LABELS, track, name,
		  link_has_brackets() ? gl_submit() : gl_finish());
}

static u32 after_swap(u32 swapped, void *egl_display, void *surface)
{
	if (swapped && thread.depth == 1)
		end_frame(egl_display, surface);
	thread.depth--;
	return swapped;
}

static u32 after_make_current(u32 made, void *context)
{
	if (made && thread.depth == 1) {
		thread.context = context;
		if (context)
			link_start_frames();
	}
	thread.depth--;
	return made;
}

static u32 egl_swap(u32 (*next)(void *, void *), void *display, void *surface)
{
	thread.depth++;
	return after_swap(next(display, surface), display, surface);
}

static u32 egl_swap_areas(u32 (*next)(void *, void *, const int *, int), void *display,
			  void *surface, const int *areas, int count)
{
	thread.depth++;
	return after_swap(next(display, surface, areas, count), display, surface);
}

static void glx_swap(void (*next)(void *, size_t), void *display, size_t drawable)
{
	thread.depth++;
	next(display, drawable);
	after_swap(true, NULL, NULL);
}

/* GLX's drawables are integers of a pointer's size, so this serves both APIs. */
static u32 make_current(u32 (*next)(void *, void *, void *, void *), void *display, void *draw,
			void *read, void *context)
{
	thread.depth++;
	return after_make_current(next(display, draw, read, context), context);
}

static u32 glx_make_current(u32 (*next)(void *, size_t, void *), void *display, size_t drawable,
			    void *context)
{
	thread.depth++;
	return after_make_current(next(display, drawable, context), context);
}

static void push_group(void (*next)(u32, u32, int, const char *), u32 source, u32 id, int length,
		       const char *text)
{
	char name[CAPTURE_NAME_MAX];

	thread.depth++;
	next(source, id, length, text);
	if (thread.depth == 1 && link_wants_costly(CAPTURE_LABELS)) {
		link_copy_name(name, text, length < 0 ? SIZE_MAX : (size_t)length);
		mark_group(CAPTURE_BEGIN, name);
	}
	thread.depth--;
}

static void pop_group(void (*next)(void))
{
	thread.depth++;
	next();
	if (thread.depth == 1 && link_wants_costly(CAPTURE_LABELS))
		mark_group(CAPTURE_END, NULL);
	thread.depth--;
}

#define SWAP_AREAS(X, name)                                                                       \
	X(u32, name, egl_swap_areas, (void *display, void *surface, const int *areas, int count), \
	  display, surface, areas, count)
#define MAKE_CURRENT(X, name)                                                              \
	X(u32, name, make_current, (void *display, void *draw, void *read, void *context), \
	  display, draw, read, context)
#define GROUPS(X, push, pop)                                                                      \
	X(void, push, push_group, (u32 source, u32 id, int length, const char *text), source, id, \
	  length, text)                                                                           \
	X(void, pop, pop_group, (void))

#define FUNCTIONS(X)                                                                              \
	X(u32, eglSwapBuffers, egl_swap, (void *display, void *surface), display, surface)        \
	SWAP_AREAS(X, eglSwapBuffersWithDamageKHR)                                                \
	SWAP_AREAS(X, eglSwapBuffersWithDamageEXT)                                                \
	X(void, glXSwapBuffers, glx_swap, (void *display, size_t drawable), display, drawable)    \
	MAKE_CURRENT(X, eglMakeCurrent)                                                           \
	MAKE_CURRENT(X, glXMakeContextCurrent)                                                    \
	X(u32, glXMakeCurrent, glx_make_current, (void *display, size_t drawable, void *context), \
	  display, drawable, context)                                                             \
	GROUPS(X, glPushDebugGroup, glPopDebugGroup)                                              \
	GROUPS(X, glPushDebugGroupKHR, glPopDebugGroupKHR)                                        \
	HOOK_FINDERS(X)

FUNCTIONS(HOOK)

static const struct hook hooks[] = { FUNCTIONS(HOOK_ENTRY){ 0 } };

void *gl_stand_in(const char *name, void *found)
{
	if (!found || !link_setup || (name[0] != 'g' && name[0] != 'e'))
		return found;
	return hook_stand_in(hooks, name, found);
}
