// SPDX-License-Identifier: MIT
/* POWER counts one fixed group of events at a time. This finds the group of each event. */
#include "table.h"

#define SUFFIX "_GRP"
#define MAX_GROUP 65535
#define NUM_CONTROLS 3

/* A line of event_mappings: the control registers that select an event's group. */
struct mapping {
	uint64_t code;
	uint64_t controls[NUM_CONTROLS];
	int group; /* of an event that has this code and a suffix; else -1 */
};

struct mapping_reader {
	struct perfcntr_table_reader reader;
	VECTOR(struct mapping) mappings;
};

void perfcntr_group_from_name(struct perfcntr_event *event)
{
	const char *suffix = strrchr(event->name, '_');
	uint64_t group;
	bool grouped = suffix && starts_with(suffix, SUFFIX) &&
		       perfcntr_table_number(suffix + strlen(SUFFIX), 10, MAX_GROUP, &group);

	event->group = grouped ? (int)group : -1;
	event->bare_length = grouped ? (size_t)(suffix - event->name) : strlen(event->name);
}

static int parse_line(struct perfcntr_table_reader *reader, struct perfcntr_table_line *line)
{
	static const char *const tags[1 + NUM_CONTROLS] = { "event", "mmcr0", "mmcr1", "mmcra" };
	struct mapping_reader *state = container_of(reader, struct mapping_reader, reader);
	struct mapping mapping = { .group = -1 };
	char *values[ARRAY_SIZE(tags)];
	int err = perfcntr_table_fields(line, tags, ARRAY_SIZE(tags), values);

	if (err)
		return err;
	for (size_t i = 0; i < ARRAY_SIZE(tags); i++)
		if (!values[i] ||
		    !perfcntr_table_number(values[i], 16, UINT64_MAX,
					   i ? &mapping.controls[i - 1] : &mapping.code))
			return perfcntr_bad_line(line, "%s: needs a hexadecimal number", tags[i]);
	if (state->mappings.count == PERFCNTR_MAX_EVENTS)
		return perfcntr_bad_line(line, "a table may have at most %d events",
					 PERFCNTR_MAX_EVENTS);
	return vector_push(&state->mappings, mapping);
}

static int by_code(const void *a, const void *b)
{
	const struct mapping *left = a, *right = b;

	return (left->code > right->code) - (left->code < right->code);
}

static struct mapping *mapping_of(const struct mapping_reader *state,
				  const struct perfcntr_event *event)
{
	const struct mapping key = { .code = event->code };

	return state->mappings.count ? bsearch(&key, state->mappings.at, state->mappings.count,
					       sizeof(key), by_code) :
				       NULL;
}

/* The group that has the same controls; failing that, the "default" group, 0. */
static int implied_group(const struct mapping_reader *state, const struct perfcntr_event *event)
{
	const struct mapping *own = mapping_of(state, event);

	for (size_t i = 0; own && i < state->mappings.count; i++)
		if (state->mappings.at[i].group >= 0 &&
		    !memcmp(state->mappings.at[i].controls, own->controls, sizeof(own->controls)))
			return state->mappings.at[i].group;
	return 0;
}

/* In a table of groups, an event without a suffix, such as CYCLES, is bound to one all the same. */
int perfcntr_groups_complete(struct perfcntr_events *table, const char *folder)
{
	struct mapping_reader state = {
		.reader = { table, folder, "event_mappings", parse_line, NULL },
	};
	int err = perfcntr_table_read(&state.reader, NULL);
	bool grouped = false;

	if (state.mappings.count)
		qsort(state.mappings.at, state.mappings.count, sizeof(*state.mappings.at), by_code);
	for (size_t i = 0; i < table->events.count; i++) {
		struct mapping *mapping = mapping_of(&state, &table->events.at[i]);

		if (table->events.at[i].group < 0)
			continue;
		grouped = true;
		if (mapping)
			mapping->group = table->events.at[i].group;
	}
	for (size_t i = 0; i < table->events.count && grouped; i++)
		if (table->events.at[i].group < 0)
			table->events.at[i].group = implied_group(&state, &table->events.at[i]);
	free(state.mappings.at);
	return err;
}
