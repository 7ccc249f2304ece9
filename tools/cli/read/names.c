// SPDX-License-Identifier: MIT
#include <jansson.h>

#include "names.h"

int names_find(const struct names *names, const char *name)
{
	const json_t *number = json_object_get(names->index, name);

	return number ? (int)json_integer_value(number) : -1;
}

int names_add(struct names *names, const char *name)
{
	int number = names_find(names, name);

	if (number >= 0)
		return number;
	if (!names->index)
		names->index = json_object();
	number = (int)names->list.count;
	if (json_object_set_new_nocheck(names->index, name, json_integer(number)))
		exit(fail("out of memory"));
	strings_add(&names->list, xstrdup(name));
	return number;
}

void names_free(struct names *names)
{
	for (size_t i = 0; i < names->list.count; i++)
		free((char *)names->list.items[i]);
	free(names->list.items);
	json_decref(names->index);
	*names = (struct names){ 0 };
}
