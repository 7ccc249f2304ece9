// SPDX-License-Identifier: MIT
/* Splits a selection's lists at their commas, and replaces globs of counters by their names. */
#include "selector.h"

static bool may_be_counter(const struct perfcntr_source *source, const char *name)
{
	int entry = perfcntr_names_find(&source->catalog->by_name, name);

	return strcasecmp(name, PERFCNTR_TIME) != 0 &&
	       (entry < 0 || source->catalog->entries.at[entry].kind == PERFCNTR_METRIC_COUNTER);
}

static int add_counters_like(const struct perfcntr_source *source, const char *glob,
			     struct strings *names)
{
	const struct perfcntr_catalog *catalog = source->catalog;
	size_t count = source->device ? catalog->num_chip_counters : num_own_columns(source);
	size_t before = names->count;

	for (size_t i = 0; i < count; i++) {
		const char *name =
			source->device ? catalog->entries.at[i].name : source_column(source, i);

		if (glob_matches(glob, name) && may_be_counter(source, name) &&
		    vector_push(names, name))
			return -ENOMEM;
	}
	if (names->count == before)
		return perfcntr_fail(ENOENT, "%s has no counter like %s", source->name, glob);
	return 0;
}

static int add_item(struct perfcntr_query *query, const char *item, bool counters,
		    struct strings *names)
{
	char *rest = arena_string(&query->arena, item);
	int err = rest ? 0 : -ENOMEM;

	if (is_name(query->source, item))
		return vector_push(names, item);
	for (char *name; !err && (name = strsep(&rest, ","));) {
		name += strspn(name, " ");
		if (!*name)
			err = perfcntr_fail(ENOENT, "'%s' holds an empty name", item);
		else if (counters && is_glob(query->source, name))
			err = add_counters_like(query->source, name, names);
		else
			err = vector_push(names, name);
	}
	return err;
}

static int expand_list(struct perfcntr_query *query, const char *const **list, bool counters)
{
	struct strings names = { 0 };
	const char **kept = NULL;
	int err = 0;

	for (size_t i = 0; !err && *list && (*list)[i]; i++)
		err = add_item(query, (*list)[i], counters, &names);
	if (!err && !arena_array(&query->arena, kept, names.count + 1))
		err = -ENOMEM;
	if (!err && names.count)
		*list = memcpy(kept, names.at, names.count * sizeof(*kept));
	free(names.at);
	return err;
}

int perfcntr_query_expand(struct perfcntr_query *query, struct perfcntr_selection *selection)
{
	int err = expand_list(query, &selection->counters, true);

	if (!err)
		err = expand_list(query, &selection->metrics, false);
	if (!err)
		err = expand_list(query, &selection->groups, false);
	return err ? err : expand_list(query, &selection->presets, false);
}
