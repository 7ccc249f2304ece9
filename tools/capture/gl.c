// SPDX-License-Identifier: MIT
/* The front end for GL and GLES, through GLX or EGL: swaps end frames, and debug groups are labels. */
#include "gl_settle.h"
#include "link.h"
#include "symbols.h"

/* One GL may be built on another, as ANGLE is. Only the outer call counts. */
static __thread unsigned int depth __attribute__((tls_model("initial-exec")));

/* A window's swap has reached the kernel when it returns, but a pbuffer's does nothing at all. */
static void end_frame(void *egl_display, void *surface)
{
	bool settled;

	if (!link_wants(CAPTURE_FRAMES))
		return;
	if (link_has_brackets())
		settled = !egl_display || !egl_is_pbuffer(egl_display, surface) || gl_submit();
	else
		settled = link_wants_drain() && gl_finish();
	link_mark(CAPTURE_FRAME, CAPTURE_FRAMES, 0, NULL, settled);
}

/* A flush in mid-frame is costly on a tiler, so with brackets only --by label marks groups. */
static void mark_group(enum capture_event_type type, const char *text, int length)
{
	char name[CAPTURE_NAME_MAX + 1];

	if (!link_wants(CAPTURE_LABELS) ||
	    (link_has_brackets() && link_setup->row_scope != CAPTURE_LABELS))
		return;
	snprintf(name, sizeof(name), "%.*s", length < 0 ? CAPTURE_NAME_MAX : length,
		 text ? text : "");
	link_mark(type, CAPTURE_LABELS, (uintptr_t)&depth | CAPTURE_ANY_QUEUE, name,
		  link_has_brackets() ? gl_submit() : gl_finish());
}

static void start_frames(bool has_context)
{
	if (has_context)
		link_start_frames();
}

/* Each function's result, name, parameters and arguments, and what is done after it. */
#define SWAP_WITH_DAMAGE(X, name)                                                 \
	X(u32, name, (void *display, void *surface, const int *areas, int count), \
	  (display, surface, areas, count), if (result) end_frame(display, surface))
#define FINDER(X, name) \
	X(void *, name, (const char *wanted), (wanted), result = gl_stand_in(wanted, result))
#define FUNCTIONS(X)                                                                   \
	X(u32, eglSwapBuffers, (void *display, void *surface), (display, surface),     \
	  if (result) end_frame(display, surface))                                     \
	SWAP_WITH_DAMAGE(X, eglSwapBuffersWithDamageKHR)                               \
	SWAP_WITH_DAMAGE(X, eglSwapBuffersWithDamageEXT)                               \
	X(u32, eglMakeCurrent, (void *display, void *draw, void *read, void *context), \
	  (display, draw, read, context), start_frames(result &&context))              \
	X(int, glXMakeCurrent, (void *display, unsigned long draw, void *context),     \
	  (display, draw, context), start_frames(result &&context))                    \
	X(int, glXMakeContextCurrent,                                                  \
	  (void *display, unsigned long draw, unsigned long read, void *context),      \
	  (display, draw, read, context), start_frames(result &&context))              \
	FINDER(X, eglGetProcAddress)                                                   \
	FINDER(X, glXGetProcAddress)                                                   \
	FINDER(X, glXGetProcAddressARB)

#define GROUPS(X, push, pop)                                                   \
	X(void, push, (u32 source, u32 id, int length, const char *text),      \
	  (source, id, length, text), mark_group(CAPTURE_BEGIN, text, length)) \
	X(void, pop, (void), (), mark_group(CAPTURE_END, NULL, 0))
#define PROCEDURES(X)                                                                         \
	X(void, glXSwapBuffers, (void *display, unsigned long drawable), (display, drawable), \
	  end_frame(NULL, NULL))                                                              \
	GROUPS(X, glPushDebugGroup, glPopDebugGroup)                                          \
	GROUPS(X, glPushDebugGroupKHR, glPopDebugGroupKHR)

static void *linked(void **known, const char *name)
{
	if (!READ_ONCE(*known))
		WRITE_ONCE(*known, symbol_load_gl(name));
	return READ_ONCE(*known);
}

/*
 * Each has two stand-ins, which may lead to different libraries: one for programs that are linked
 * against it, and one for programs that look it up.
 */
#define DEFINE_BOTH(define, type, name, parameters, arguments, after)                           \
	static void *name##_linked, *name##_found;                                              \
	EXPORTED type name parameters;                                                          \
	define(type, name, linked(&name##_linked, #name), parameters, arguments,                \
	       after) static define(type, name##_stand_in, READ_ONCE(name##_found), parameters, \
				    arguments, after)

/* NOLINTBEGIN(bugprone-macro-parentheses): the arguments are statements and lists */
#define DEFINE_FUNCTION(type, name, address, parameters, arguments, after) \
	type name parameters                                               \
	{                                                                  \
		__typeof__(name) *next = address;                          \
		type result;                                               \
                                                                           \
		depth++;                                                   \
		result = next ? next arguments : 0;                        \
		if (depth == 1) {                                          \
			after;                                             \
		}                                                          \
		depth--;                                                   \
		return result;                                             \
	}

#define DEFINE_PROCEDURE(type, name, address, parameters, arguments, after) \
	type name parameters                                                \
	{                                                                   \
		__typeof__(name) *next = address;                           \
                                                                            \
		depth++;                                                    \
		if (next)                                                   \
			next arguments;                                     \
		if (depth == 1)                                             \
			after;                                              \
		depth--;                                                    \
	}
/* NOLINTEND(bugprone-macro-parentheses) */

#define FUNCTION(...) DEFINE_BOTH(DEFINE_FUNCTION, __VA_ARGS__)
#define PROCEDURE(...) DEFINE_BOTH(DEFINE_PROCEDURE, __VA_ARGS__)
#define ENTRY(type, name, ...) { #name, name, name##_stand_in, &name##_found },

FUNCTIONS(FUNCTION)
PROCEDURES(PROCEDURE)

static const struct hook {
	const char *name;
	void *exported, *stand_in;
	void **found;
} hooks[] = { FUNCTIONS(ENTRY) PROCEDURES(ENTRY) };

/* A stand-in leads to one address. If a second library has the function, that is left alone. */
void *gl_stand_in(const char *name, void *found)
{
	if (!found || !link_setup || (name[0] != 'g' && name[0] != 'e'))
		return found;
	for (const struct hook *hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++) {
		void *known = NULL;

		if (strcmp(name, hook->name) != 0 || found == hook->exported ||
		    found == hook->stand_in)
			continue;
		if (__atomic_compare_exchange_n(hook->found, &known, found, false, __ATOMIC_RELAXED,
						__ATOMIC_RELAXED) ||
		    known == found)
			return hook->stand_in;
	}
	return found;
}
