/* SPDX-License-Identifier: MIT */
/* Getting the work of this thread's GL context out of the way of a mark. Each returns if it did. */
#ifndef CAPTURE_GL_SETTLE_H
#define CAPTURE_GL_SETTLE_H

#include <stdbool.h>

/* Waits until the GPU has done it. */
bool gl_finish(void);

/* Waits until the kernel has it. Without EGL's native fences that takes gl_finish(). */
bool gl_submit(void);

bool egl_is_pbuffer(void *display, void *surface);

#endif
