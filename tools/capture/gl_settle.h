/* SPDX-License-Identifier: MIT */
/* Flushing this thread's GL context before a mark. Each function returns whether it succeeded. */
#ifndef CAPTURE_GL_SETTLE_H
#define CAPTURE_GL_SETTLE_H

#include <stdbool.h>

/* Waits until the GPU has done it. */
bool gl_finish(void);

/* Waits until the kernel has it. Without EGL's native fences that takes gl_finish(). */
bool gl_submit(void);

bool egl_is_pbuffer(void *display, void *surface);

#endif
