// SPDX-License-Identifier: MIT
#include "hooks.h"
#include "symbols.h"

void *hook_get_address(void *(*next)(const char *), const char *name)
{
	return gl_stand_in(name, next(name));
}

static const struct hook *find_hook(const struct hook *hook, const char *name)
{
	while (hook->name && strcmp(hook->name, name) != 0)
		hook++;
	return hook->name ? hook : NULL;
}

void *hook_stand_in(const struct hook *hooks, const char *name, void *found)
{
	const struct hook *hook = find_hook(hooks, name);

	if (!hook || found == hook->exported)
		return found;
	for (size_t i = 0; i < HOOK_TARGETS; i++) {
		void *known = NULL;

		if (__atomic_compare_exchange_n(&hook->targets[i], &known, found, false,
						__ATOMIC_RELAXED, __ATOMIC_RELAXED))
			symbol_keep(found);
		if (!known || known == found || hook->stand_ins[i] == found)
			return hook->stand_ins[i];
	}
	SAY_ONCE("too many libraries have one GL function; calls to the latest go unseen");
	return found;
}

void *hook_target(const struct hook *hooks, const char *name)
{
	const struct hook *hook = find_hook(hooks, name);

	return hook ? READ_ONCE(hook->targets[0]) : NULL;
}
