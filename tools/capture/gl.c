// SPDX-License-Identifier: MIT
/* The front end for GL and GLES, through GLX or EGL: swaps end frames, and debug groups are labels. */
#include "gl_context.h"
#include "gl_settle.h"
#include "hooks.h"
#include "symbols.h"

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
static u64 track_of(const struct gl_context *context)
{
	return (context ? (uintptr_t)context : (uintptr_t)&gl_thread) | CAPTURE_ANY_QUEUE;
}

static void mark_group(enum capture_event_type type, const char *name)
{
	struct gl_context *context = gl_thread.context;

	if (context)
		link_count_label(&context->open_groups, type);
	link_mark(type, CAPTURE_LABELS, track_of(context), name,
		  link_has_brackets() ? gl_submit() : gl_finish());
}

void gl_context_is_current(void)
{
	link_start_frames();
}

void gl_context_is_gone(const struct gl_context *context)
{
	link_abandon_labels(track_of(context), context->open_groups);
}

static u32 after_swap(u32 swapped, void *egl_display, void *surface)
{
	if (swapped && gl_thread.depth == 1)
		end_frame(egl_display, surface);
	gl_thread.depth--;
	return swapped;
}

static u32 egl_swap(u32 (*next)(void *, void *), void *display, void *surface)
{
	gl_thread.depth++;
	return after_swap(next(display, surface), display, surface);
}

static u32 egl_swap_areas(u32 (*next)(void *, void *, const int *, int), void *display,
			  void *surface, const int *areas, int count)
{
	gl_thread.depth++;
	return after_swap(next(display, surface, areas, count), display, surface);
}

static void glx_swap(void (*next)(void *, size_t), void *display, size_t drawable)
{
	gl_thread.depth++;
	next(display, drawable);
	after_swap(true, NULL, NULL);
}

static void push_group(void (*next)(u32, u32, int, const char *), u32 source, u32 id, int length,
		       const char *text)
{
	char name[CAPTURE_NAME_MAX];

	gl_thread.depth++;
	next(source, id, length, text);
	if (gl_thread.depth == 1 && link_wants_costly(CAPTURE_LABELS)) {
		link_copy_name(name, text, length < 0 ? SIZE_MAX : (size_t)length);
		mark_group(CAPTURE_BEGIN, name);
	}
	gl_thread.depth--;
}

static void pop_group(void (*next)(void))
{
	gl_thread.depth++;
	next();
	if (gl_thread.depth == 1 && link_wants_costly(CAPTURE_LABELS))
		mark_group(CAPTURE_END, NULL);
	gl_thread.depth--;
}

#define SWAP_AREAS(X, name)                                                                       \
	X(u32, name, egl_swap_areas, (void *display, void *surface, const int *areas, int count), \
	  display, surface, areas, count)
#define GROUPS(X, push, pop)                                                                      \
	X(void, push, push_group, (u32 source, u32 id, int length, const char *text), source, id, \
	  length, text)                                                                           \
	X(void, pop, pop_group, (void))

#define FUNCTIONS(X)                                                                           \
	X(u32, eglSwapBuffers, egl_swap, (void *display, void *surface), display, surface)     \
	SWAP_AREAS(X, eglSwapBuffersWithDamageKHR)                                             \
	SWAP_AREAS(X, eglSwapBuffersWithDamageEXT)                                             \
	X(void, glXSwapBuffers, glx_swap, (void *display, size_t drawable), display, drawable) \
	HOOK_CONTEXTS(X)                                                                       \
	GROUPS(X, glPushDebugGroup, glPopDebugGroup)                                           \
	GROUPS(X, glPushDebugGroupKHR, glPopDebugGroupKHR)                                     \
	HOOK_FINDERS(X)

FUNCTIONS(HOOK)

static const struct hook hooks[] = { FUNCTIONS(HOOK_ENTRY){ 0 } };

void *gl_stand_in(const char *name, void *found)
{
	if (!found || !link_setup || (name[0] != 'g' && name[0] != 'e'))
		return found;
	return hook_stand_in(hooks, name, found);
}
