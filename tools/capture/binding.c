// SPDX-License-Identifier: MIT
#include <dlfcn.h>

#include "binding.h"
#include "common/env.h"
#include "symbols.h"

/* A library that gives out its exports by name gives out ours, and we would call ourselves. */
static void *unless_ours(void *address)
{
	Dl_info found, ours;

	if (address && dladdr(address, &found) && dladdr(unless_ours, &ours) &&
	    found.dli_fbase == ours.dli_fbase)
		return NULL;
	return address;
}

/* A program that probes for a function finds ours, even where it would have found none. */
static void *find_substitute(const char *name)
{
	void *found = unless_ours(symbol_find_gl(name));

	/* It would have loaded the library. */
	if (!found &&
	    !symbol_of_gl(name[0] == 'e' ? "eglGetProcAddress" : "glXGetProcAddressARB") &&
	    dlopen(name[0] == 'e' ? "libEGL.so.1" : "libGL.so.1", RTLD_LAZY))
		found = unless_ours(symbol_find_gl(name));
	/* It would have swapped the whole surface. The further arguments do no harm. */
	if (!found && strstr(name, "WithDamage"))
		found = symbol_of_gl("eglSwapBuffers");
	return found;
}

void *binding_find(void **target, const char *name)
{
	if (!READ_ONCE(*target))
		WRITE_ONCE(*target, find_substitute(name));
	return READ_ONCE(*target);
}
