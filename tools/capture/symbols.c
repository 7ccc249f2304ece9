// SPDX-License-Identifier: MIT
#include <dlfcn.h>

#include "link.h"
#include "symbols.h"

#ifdef __GLIBC__
lookup_fn libc_dlsym(void)
{
	/* Before 2.34 it has the version of the first release for its architecture. */
	static const char *const versions[] = { "GLIBC_2.34", "GLIBC_2.17", "GLIBC_2.2.5",
						"GLIBC_2.4", "GLIBC_2.0" };
	static lookup_fn known;
	lookup_fn found = READ_ONCE(known);

	for (size_t i = 0; !found && i < ARRAY_SIZE(versions); i++)
		found = (lookup_fn)dlvsym(RTLD_NEXT, "dlsym", versions[i]);
	WRITE_ONCE(known, found);
	return found;
}
#else
lookup_fn libc_dlsym(void)
{
	return dlsym;
}
#endif

void *symbol_next(const char *name)
{
	/* Here a jump would make the search start from our caller. */
	void *volatile found = libc_dlsym()(RTLD_NEXT, name);

	return found;
}

/* The EGL or GLX that a privately loaded plugin is linked to. It may have any name. */
static void *adopted;

void *symbol_of_gl(const char *name)
{
	static const char *const libraries[] = { "libEGL.so.1", "libGL.so.1", "libGLX.so.0",
						 "libOpenGL.so.0", "libGLESv2.so.2" };
	void *found = symbol_next(name);

	if (!found && READ_ONCE(adopted))
		found = libc_dlsym()(READ_ONCE(adopted), name);
	/* A library that has the function is kept open, since its address is remembered. */
	for (size_t i = 0; !found && i < ARRAY_SIZE(libraries); i++) {
		void *library = dlopen(libraries[i], RTLD_LAZY | RTLD_NOLOAD);

		found = library ? libc_dlsym()(library, name) : NULL;
		if (library && !found)
			dlclose(library);
	}
	/* The program must not take our misses for its own. */
	dlerror();
	return found;
}

void *symbol_find_gl(const char *name)
{
	static const char *const finders[] = { "eglGetProcAddress", "glXGetProcAddressARB" };
	/* GLX makes up a function for any name. */
	size_t num_finders = name[0] == 'e' ? 1 : ARRAY_SIZE(finders);
	/* The system's GL may be loaded too, and know nothing of an adopted library's contexts. */
	void *found = READ_ONCE(adopted) ? NULL : symbol_of_gl(name);

	for (size_t i = 0; !found && i < num_finders; i++) {
		void *(*find)(const char *name) = symbol_of_gl(finders[i]);

		found = find ? find(name) : NULL;
	}
	return found ?: symbol_of_gl(name);
}

void *symbol_keep(void *address)
{
	void *library = NULL;
	Dl_info info;

	if (dladdr(address, &info))
		library = dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD);
	if (!library)
		dlerror();
	return library;
}

void symbol_adopt(const char *name, void *address)
{
	void *library = symbol_keep(address);

	if (name[0] == 'e' || !strncmp(name, "glX", 3))
		WRITE_ONCE(adopted, library);
}
