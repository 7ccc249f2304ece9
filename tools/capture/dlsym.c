// SPDX-License-Identifier: MIT
/* Standing in for dlsym(): SDL and most engines open a GL library and look its functions up. */
#include <dlfcn.h>

#include "link.h"
#include "symbols.h"

#ifdef __GLIBC__
/* A hook may well call dlsym() from inside itself, but not this many times for one name. */
#define MAX_ECHOES 16

static const char probe[] = "getpid";
static unsigned int echoes;
static lookup_fn next_dlsym;

/*
 * An overlay or a frame limiter that is preloaded after us may have a dlsym() too. One that takes
 * ours for the C library's would pass each look-up back for ever, so a probe tries it first.
 */
static __attribute__((noinline)) lookup_fn find_next_dlsym(void)
{
	lookup_fn next = symbol_next("dlsym");

	WRITE_ONCE(next_dlsym, next);
	next(RTLD_DEFAULT, probe);
	return READ_ONCE(next_dlsym);
}

/*
 * What RTLD_NEXT and RTLD_DEFAULT find depends on the caller's address, so those must be passed on
 * by a jump: see meson.build.
 */
EXPORTED void *dlsym(void *restrict handle, const char *restrict name)
{
	lookup_fn look_up;

	if (name == probe && __atomic_add_fetch(&echoes, 1, __ATOMIC_RELAXED) == MAX_ECHOES)
		WRITE_ONCE(next_dlsym, libc_dlsym());
	look_up = READ_ONCE(next_dlsym) ?: find_next_dlsym();
	if (handle == RTLD_NEXT || handle == RTLD_DEFAULT || !link_setup)
		return look_up(handle, name);
	return gl_stand_in(name, look_up(handle, name));
}
#endif
