// SPDX-License-Identifier: MIT
#include <pthread.h>

#include "gl_context.h"

__thread struct gl_thread gl_thread;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gl_context *undestroyed;

static struct gl_context *get_context(void *display, void *handle)
{
	struct gl_context *context;

	pthread_mutex_lock(&lock);
	context = undestroyed;
	while (context && context->handle != handle)
		context = context->next;
	if (!context) {
		context = malloc(sizeof(*context));
		if (context) {
			*context = (struct gl_context){ undestroyed, display, handle, 1, 0 };
			undestroyed = context;
		}
	}
	if (context)
		__atomic_add_fetch(&context->references, 1, __ATOMIC_RELAXED);
	pthread_mutex_unlock(&lock);
	return context;
}

static void put_context(struct gl_context *context)
{
	if (!context || __atomic_sub_fetch(&context->references, 1, __ATOMIC_ACQ_REL))
		return;
	gl_context_is_gone(context);
	free(context);
}

static u32 after_make_current(u32 made, void *display, void *handle)
{
	struct gl_context *previous = gl_thread.context;

	if (made && gl_thread.depth == 1) {
		if (!previous || previous->handle != handle) {
			gl_thread.context = handle ? get_context(display, handle) : NULL;
			put_context(previous);
		}
		if (handle)
			gl_context_is_current();
	}
	gl_thread.depth--;
	return made;
}

/* GLX's drawables are integers of a pointer's size, so this serves both APIs. */
u32 gl_make_current(u32 (*next)(void *, void *, void *, void *), void *display, void *draw,
		    void *read, void *handle)
{
	gl_thread.depth++;
	return after_make_current(next(display, draw, read, handle), display, handle);
}

u32 glx_make_current(u32 (*next)(void *, size_t, void *), void *display, size_t drawable,
		     void *handle)
{
	gl_thread.depth++;
	return after_make_current(next(display, drawable, handle), display, handle);
}

u32 egl_release_thread(u32 (*next)(void))
{
	gl_thread.depth++;
	return after_make_current(next(), NULL, NULL);
}

/* With no @handle, takes any context of @display. */
static struct gl_context *take_context(void *display, void *handle)
{
	struct gl_context **link = &undestroyed, *context;

	pthread_mutex_lock(&lock);
	while (*link && (handle ? (*link)->handle != handle : (*link)->display != display))
		link = &(*link)->next;
	context = *link;
	if (context)
		*link = context->next;
	pthread_mutex_unlock(&lock);
	return context;
}

/* The driver is called last: after that, another thread may be given the same handle. */
u32 egl_destroy_context(u32 (*next)(void *, void *), void *display, void *handle)
{
	if (handle)
		put_context(take_context(display, handle));
	return next(display, handle);
}

void glx_destroy_context(void (*next)(void *, void *), void *display, void *handle)
{
	if (handle)
		put_context(take_context(display, handle));
	next(display, handle);
}

u32 egl_terminate(u32 (*next)(void *), void *display)
{
	struct gl_context *context;

	while ((context = take_context(display, NULL)))
		put_context(context);
	return next(display);
}
