/* SPDX-License-Identifier: MIT */
/* Standing in for GL functions, whether a program is linked against them or looks them up. */
#ifndef CAPTURE_HOOKS_H
#define CAPTURE_HOOKS_H

#include "binding.h"
#include "link.h"

/* libGL, libGLESv2, libOpenGL and GetProcAddress each give another address for one function. */
#define HOOK_TARGETS 4

/**
 * struct hook - One function.
 * @exported: Our definition of it, which a program that is linked against it calls.
 * @stand_ins: What a program gets if it looks it up. Each calls the target of the same index.
 * @targets: The addresses that look-ups have found, and then the one behind @exported. They must
 *	stay apart: RenderDoc exports these names too, and calls what it has looked up.
 */
struct hook {
	const char *name;
	void *exported;
	void *stand_ins[HOOK_TARGETS];
	void **targets;
};

#define HOOK_STAND_IN(index, type, name, replacement, parameters, ...)               \
	static type name##_##index parameters                                        \
	{                                                                            \
		return replacement(READ_ONCE(name##_targets[index]), ##__VA_ARGS__); \
	}

/*
 * Defines all that stands in for @name. @replacement gets the real function, and then the arguments:
 *
 *	HOOK(const GLubyte *, glGetString, get_string, (GLenum name), name)
 */
#define HOOK(type, name, replacement, parameters, ...)                                   \
	static void *name##_targets[HOOK_TARGETS + 1];                                   \
	HOOK_STAND_IN(0, type, name, replacement, parameters, ##__VA_ARGS__)             \
	HOOK_STAND_IN(1, type, name, replacement, parameters, ##__VA_ARGS__)             \
	HOOK_STAND_IN(2, type, name, replacement, parameters, ##__VA_ARGS__)             \
	HOOK_STAND_IN(3, type, name, replacement, parameters, ##__VA_ARGS__)             \
	EXPORTED type name parameters;                                                   \
	type name parameters                                                             \
	{                                                                                \
		static __thread struct binding latest;                                   \
		void *next = binding_find(&name##_targets[HOOK_TARGETS], &latest, #name, \
					  __builtin_return_address(0));                  \
                                                                                         \
		return next ? replacement(next, ##__VA_ARGS__) : (type)0;                \
	}

/* Takes the same arguments, and gives its entry in a table that ends with an empty one. */
#define HOOK_ENTRY(type, name, ...) \
	{ #name, name, { name##_0, name##_1, name##_2, name##_3 }, name##_targets },

/* Every table needs these, since programs look most functions up through them. */
#define HOOK_FINDERS(X)                                                          \
	X(void *, eglGetProcAddress, hook_get_address, (const char *name), name) \
	X(void *, glXGetProcAddress, hook_get_address, (const char *name), name) \
	X(void *, glXGetProcAddressARB, hook_get_address, (const char *name), name)

void *hook_get_address(void *(*next)(const char *), const char *name);

/* The stand-in that leads to @found; or @found, if @hooks has no such name. */
void *hook_stand_in(const struct hook *hooks, const char *name, void *found);

/* The first address that a look-up of @name has found; or NULL. */
void *hook_target(const struct hook *hooks, const char *name);

#endif
