/* SPDX-License-Identifier: MIT */
/* What the two GL extensions share. */
#ifndef EXPOSE_GL_H
#define EXPOSE_GL_H

#include <pthread.h>

#include <GLES2/gl2.h>
#include <GLES2/gl2ext.h>

#include "offer.h"

/* The longest of each, with its terminator. */
#define GL_NAME_SIZE 256
#define GL_DESCRIPTION_SIZE 1024

struct gl_function {
	const char *name;
	void *address;
};

/* gl_amd.c and gl_intel.c. Each ends with a NULL name. */
extern const struct gl_function amd_functions[], intel_functions[];

/* gl_hooks.c: for this thread's next glGetError(). */
void gl_raise(GLenum error);

/* gl_query.c. Every entry point of the extensions opens with this, and so holds one lock. */
#define GL_ENTER(offer)                                                                           \
	const struct debugger_offer *const offer __attribute__((cleanup(gl_leave))) = gl_enter(); \
	if (!(offer))                                                                             \
	return

const struct debugger_offer *gl_enter(void);
void gl_leave(const struct debugger_offer *const *offer);

/* A monitor of AMD's, or a query instance of Intel's. One in the process can be active. */
struct gl_query {
	struct perfcntr_plan *plan;
	unsigned int pass;
	double *values; /* of the pass's outputs, in their order; NULL until it has ended */
	size_t count;
};

/* Each raises GL_INVALID_OPERATION if it cannot be done. */
void gl_query_begin(struct gl_query *query);
void gl_query_end(struct gl_query *query);

bool gl_query_is_active(const struct gl_query *query);

/* Logs the library's latest error, the first time. */
void gl_log_blocked(void);

/* Drops its results, and ends it if it is active. */
void gl_query_reset(struct gl_query *query);

/* Names for objects, from 1. Adding gives 0 after raising an error; finding, NULL. */
struct gl_names {
	VECTOR(void *) objects;
	size_t first_vacant;
};

GLuint gl_names_add(struct gl_names *names, size_t object_size);
void *gl_names_find(const struct gl_names *names, GLuint name);
void gl_names_delete(struct gl_names *names, GLuint name);

#endif
