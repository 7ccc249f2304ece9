/* SPDX-License-Identifier: MIT */
/* The parts of gles-client. Any failure ends the program. */
#ifndef GLES_CLIENT_H
#define GLES_CLIENT_H

#include <EGL/egl.h>
#include <GLES2/gl2.h>

/* gles_query.c: @prefix chooses counters by name. */
void query_counters(GLsizei vertices, const char *prefix);
/* Prints the time of a draw in a query of all the counters with that prefix that fit. "-" is none. */
void time_queries(uint32_t queries, const char *prefix);

#endif
