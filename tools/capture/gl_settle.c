// SPDX-License-Identifier: MIT
#include <unistd.h>

#include "gl_settle.h"
#include "link.h"
#include "symbols.h"

/* From Khronos's registry. No header is needed for so few. */
#define EGL_EXTENSIONS 0x3055
#define EGL_LARGEST_PBUFFER 0x3058
#define EGL_SYNC_NATIVE_FENCE_ANDROID 0x3144

/* Declares a pointer to the function @name, which is looked up until it is found. */
#define GL_FUNCTION(result, name, ...)                             \
	static void *name##_address;                               \
	if (!READ_ONCE(name##_address))                            \
		WRITE_ONCE(name##_address, symbol_find_gl(#name)); \
	result (*name)(__VA_ARGS__) = READ_ONCE(name##_address)

bool gl_finish(void)
{
	GL_FUNCTION(void, glFinish, void);

	if (glFinish)
		glFinish();
	return glFinish;
}

/* Mesa submits from a thread of its own, and only asking for a fence's file waits for that. */
static bool export_fence(void *display)
{
	GL_FUNCTION(void *, eglCreateSyncKHR, void *, u32, const int *);
	GL_FUNCTION(int, eglDupNativeFenceFDANDROID, void *, void *);
	GL_FUNCTION(u32, eglDestroySyncKHR, void *, void *);
	void *fence;
	int fd;

	if (!eglCreateSyncKHR || !eglDupNativeFenceFDANDROID || !eglDestroySyncKHR)
		return false;
	fence = eglCreateSyncKHR(display, EGL_SYNC_NATIVE_FENCE_ANDROID, NULL);
	if (!fence)
		return false;
	fd = eglDupNativeFenceFDANDROID(display, fence);
	eglDestroySyncKHR(display, fence);
	return fd >= 0 && !close(fd);
}

static bool has_native_fences(void *display)
{
	GL_FUNCTION(const char *, eglQueryString, void *, int);
	const char *extensions = eglQueryString ? eglQueryString(display, EGL_EXTENSIONS) : NULL;

	return extensions && strstr(extensions, "EGL_ANDROID_native_fence_sync");
}

bool gl_submit(void)
{
	/* Not through GLX, which makes up a function for any name. */
	void *(*current_display)(void) = symbol_of_gl("eglGetCurrentDisplay");
	void *display = current_display ? current_display() : NULL;

	return (display && has_native_fences(display) && export_fence(display)) || gl_finish();
}

/* For any other surface, this query leaves the value alone. */
bool egl_is_pbuffer(void *display, void *surface)
{
	GL_FUNCTION(u32, eglQuerySurface, void *, void *, int, int *);
	int largest = -1;

	return eglQuerySurface &&
	       eglQuerySurface(display, surface, EGL_LARGEST_PBUFFER, &largest) && largest != -1;
}
