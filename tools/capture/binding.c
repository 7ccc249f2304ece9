// SPDX-License-Identifier: MIT
#include <dlfcn.h>
#include <limits.h>
#include <link.h>

#include "binding.h"
#include "common/env.h"
#include "symbols.h"

/**
 * struct object - The program, or one of its libraries.
 * @index: In the order of loading; -1 if there is no such object.
 * @unloads: The loader's count. While that stays the same, an index means the same object.
 */
struct object {
	int index;
	unsigned long long unloads;
};

struct search {
	uintptr_t address; /* 0 to search by @index */
	int index, visited;
	char *path; /* optional; receives up to PATH_MAX bytes */
	struct object found;
};

static bool holds(const struct dl_phdr_info *info, uintptr_t address)
{
	for (size_t i = 0; i < info->dlpi_phnum; i++)
		if (info->dlpi_phdr[i].p_type == PT_LOAD &&
		    address - info->dlpi_addr - info->dlpi_phdr[i].p_vaddr <
			    info->dlpi_phdr[i].p_memsz)
			return true;
	return false;
}

static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
	struct search *search = data;
	int index = search->visited++;

	search->found.unloads = info->dlpi_subs;
	if (search->address ? !holds(info, search->address) : index != search->index)
		return 0;
	search->found.index = index;
	if (search->path)
		snprintf(search->path, PATH_MAX, "%s", info->dlpi_name);
	return 1;
}

static struct object object_at(const void *address)
{
	struct search search = { .address = (uintptr_t)address, .index = -1, .found.index = -1 };

	dl_iterate_phdr(visit, &search);
	return search.found;
}

/* Our own export, or that of a library in front of us, would lead back here. */
static void *if_behind_us(void *address)
{
	int index = address ? object_at(address).index : -1;

	return index < 0 || index > object_at(if_behind_us).index ? address : NULL;
}

/* Looks in an object and its dependencies. Returns false if there is no such object. */
static bool look_in(int index, const char *name, void **found)
{
	char path[PATH_MAX];
	struct search search = { .index = index, .path = path };
	void *library;

	*found = NULL;
	if (!dl_iterate_phdr(visit, &search))
		return false;
	library = dlopen(path, RTLD_LAZY | RTLD_NOLOAD);
	if (library) {
		*found = if_behind_us(libc_dlsym()(library, name));
		dlclose(library);
	}
	/* The program must not take our misses for its own. */
	dlerror();
	return true;
}

static void *find_in_any_dependency(const char *name)
{
	void *found;

	for (int index = 0; look_in(index, name, &found); index++)
		if (found && object_at(found).index != index)
			return found;
	return NULL;
}

/* A program that probes for a function finds ours, even where it would have found none. */
static void *find_substitute(const char *name)
{
	void *found = if_behind_us(symbol_find_gl(name));

	/* It would have loaded the library. */
	if (!found &&
	    !symbol_of_gl(name[0] == 'e' ? "eglGetProcAddress" : "glXGetProcAddressARB") &&
	    dlopen(name[0] == 'e' ? "libEGL.so.1" : "libGL.so.1", RTLD_LAZY))
		found = if_behind_us(symbol_find_gl(name));
	/* It would have swapped the whole surface. The further arguments do no harm. */
	if (!found && strstr(name, "WithDamage"))
		found = symbol_of_gl("eglSwapBuffers");
	return found;
}

/*
 * As the loader does, this looks among the global libraries and then among the caller's own. After a
 * tail call the caller is not the one that was linked, so then the latest answer is the best.
 */
void *binding_find(void **global, struct binding *latest, const char *name, const void *call_site)
{
	void *found = READ_ONCE(*global);
	struct object caller;

	if (found)
		return found;
	caller = object_at(call_site);
	if (latest->target && latest->caller == caller.index && latest->unloads == caller.unloads)
		return latest->target;
	found = symbol_next(name);
	if (found) {
		WRITE_ONCE(*global, found);
		return found;
	}
	look_in(caller.index, name, &found);
	found = found ?: latest->target ?: find_in_any_dependency(name);
	if (found && found != latest->target)
		symbol_adopt(name, found);
	*latest = (struct binding){ found ?: find_substitute(name), caller.index, caller.unloads };
	return latest->target;
}
