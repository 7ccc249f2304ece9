// SPDX-License-Identifier: MIT
/* This library stands in for no GL function, so it leaves dlsym() alone and can simply call it. */
#include <dlfcn.h>

#include "tools/capture/symbols.h"

void *symbol_next(const char *name)
{
	return dlsym(RTLD_NEXT, name);
}
