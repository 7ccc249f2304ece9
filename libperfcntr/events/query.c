// SPDX-License-Identifier: MIT
/* Describing a table's events, and finding those that a user means. */
#include "table.h"

size_t perfcntr_events_count(const struct perfcntr_events *events)
{
	return events->events.count;
}

int perfcntr_events_describe(const struct perfcntr_events *events, size_t index,
			     struct perfcntr_event_info *info)
{
	const struct perfcntr_event *event;
	struct perfcntr_event_info ours;

	if (index >= events->events.count)
		return perfcntr_fail(EINVAL, "the table has no event number %zu", index);
	event = &events->events.at[index];
	ours = (struct perfcntr_event_info){
		.name = event->name,
		.description = event->description,
		.code = event->code,
		.slots = event->slots ? event->slots : events->general_slots,
		.group = event->group,
		.slots_assumed = !event->slots,
	};
	for (size_t i = 0; i < event->num_masks; i++)
		ours.num_masks += event->masks[i]->num_entries;
	return perfcntr_copy_out(info, &ours, sizeof(ours));
}

static int describe_entry(const struct perfcntr_mask_entry *entry, struct perfcntr_mask_info *info)
{
	const struct perfcntr_mask_info ours = {
		.name = entry->name,
		.description = entry->description,
		.value = entry->value,
	};

	return perfcntr_copy_out(info, &ours, sizeof(ours));
}

int perfcntr_events_describe_mask(const struct perfcntr_events *events, size_t index, size_t entry,
				  struct perfcntr_mask_info *info)
{
	size_t num_masks = index < events->events.count ? events->events.at[index].num_masks : 0;
	size_t rest = entry;

	for (size_t i = 0; i < num_masks; i++) {
		const struct perfcntr_unit_mask *mask = events->events.at[index].masks[i];

		if (rest < mask->num_entries)
			return describe_entry(&events->entries.at[mask->first_entry + rest], info);
		rest -= mask->num_entries;
	}
	return perfcntr_fail(EINVAL, "event number %zu has no mask number %zu", index, entry);
}

static bool has_suffix(const struct perfcntr_event *event)
{
	return event->name[event->bare_length];
}

static int compare_names(const struct perfcntr_event_key *a, const struct perfcntr_event_key *b)
{
	if (a->length != b->length)
		return a->length < b->length ? -1 : 1;
	return strncasecmp(a->name, b->name, a->length);
}

static int compare_keys(const void *left, const void *right)
{
	const struct perfcntr_event_key *a = left, *b = right;
	int order = compare_names(a, b);

	return order ? order : (a->event > b->event) - (a->event < b->event);
}

int perfcntr_events_index(struct perfcntr_events *table)
{
	if (vector_reserve(&table->keys, 2 * table->events.count + 1))
		return -ENOMEM;
	for (size_t i = 0; i < table->events.count; i++) {
		const struct perfcntr_event *event = &table->events.at[i];
		struct perfcntr_event_key key = { event->name, strlen(event->name), i };

		table->keys.at[table->keys.count++] = key;
		key.length = event->bare_length;
		if (has_suffix(event))
			table->keys.at[table->keys.count++] = key;
	}
	qsort(table->keys.at, table->keys.count, sizeof(*table->keys.at), compare_keys);
	return 0;
}

/* The first key that does not sort before @wanted. */
static size_t first_key(const struct perfcntr_events *table,
			const struct perfcntr_event_key *wanted)
{
	size_t low = 0, high = table->keys.count;

	while (low < high) {
		size_t middle = (low + high) / 2;

		if (compare_names(&table->keys.at[middle], wanted) < 0)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct search {
	const char *name;
	size_t *indices;
	size_t room;
	const struct perfcntr_event *first;
};

/* A repeated name means its first event, as in OProfile; in a group, it is a choice of counters. */
static int collect(const struct perfcntr_events *table, struct search *search, bool any_case)
{
	const struct perfcntr_event_key wanted = { search->name, strlen(search->name), 0 };
	const struct perfcntr_event_key *key = table->keys.at + first_key(table, &wanted);
	bool have_plain = false;
	size_t count = 0;

	for (; key < table->keys.at + table->keys.count && !compare_names(key, &wanted); key++) {
		const struct perfcntr_event *event = &table->events.at[key->event];

		if ((!any_case && strncmp(key->name, wanted.name, wanted.length) != 0) ||
		    (have_plain && !has_suffix(event)))
			continue;
		have_plain |= !has_suffix(event);
		if (!count)
			search->first = event;
		if (count < search->room)
			search->indices[count] = key->event;
		count++;
	}
	return count;
}

static int no_such_event(const struct perfcntr_events *table, const char *name)
{
	struct perfcntr_suggestion suggestion = { .wanted = name };
	char bare[sizeof(suggestion.hint)];

	for (size_t i = 0; i < table->events.count; i++) {
		const struct perfcntr_event *event = &table->events.at[i];

		snprintf(bare, sizeof(bare), "%.*s", (int)event->bare_length, event->name);
		perfcntr_suggest(&suggestion, bare);
		if (has_suffix(event))
			perfcntr_suggest(&suggestion, event->name);
	}
	return perfcntr_fail(ENOENT, "the table has no event '%.100s'%s", name, suggestion.hint);
}

/* @rest is what follows NAME: in NAME:count:mask:kernel:user. An empty field is its default. */
static int check_qualifiers(const struct perfcntr_events *table, const struct search *search,
			    char *rest)
{
	const char *count = strsep(&rest, ":"), *mask = strsep(&rest, ":"), *flag;
	uint64_t number;

	if (count && *count && !perfcntr_table_number(count, 10, UINT64_MAX, &number))
		return perfcntr_fail(EINVAL, "%s: '%.40s' is not a count; the form is %s",
				     search->name, count, "NAME:count:mask:kernel:user");
	if (mask && *mask && !perfcntr_masks_allow(table, search->first, mask))
		return perfcntr_fail(EINVAL, "%s has no unit mask '%.80s'", search->name, mask);
	for (int i = 0; (flag = strsep(&rest, ":")); i++)
		if (i == 2 || (*flag && strcmp(flag, "0") != 0 && strcmp(flag, "1") != 0))
			return perfcntr_fail(EINVAL,
					     "%s: the mask may be followed by two flags, %s",
					     search->name, "kernel and user, each 0 or 1");
	return 0;
}

int perfcntr_events_match(const struct perfcntr_events *events, const char *name, size_t *indices,
			  size_t room)
{
	char *copy = strdup(name), *rest = copy;
	struct search search = { .name = strsep(&rest, ":"), .indices = indices, .room = room };
	int count, err;

	if (!copy)
		return perfcntr_no_memory();
	count = collect(events, &search, false);
	if (!count)
		count = collect(events, &search, true);
	err = search.first ? check_qualifiers(events, &search, rest) :
			     no_such_event(events, search.name);
	free(copy);
	return err ? err : count;
}
