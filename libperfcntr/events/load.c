// SPDX-License-Identifier: MIT
/* The events file, and the table as a whole. */
#include <sys/stat.h>

#include "table.h"

#define MAX_SLOT 63
#define ASSUMED_SLOTS 0xf

enum tag {
	EVENT,
	COUNTERS,
	UM,
	MINIMUM,
	NAME,
	EXT,
	FILTER,
	NUM_TAGS
};

static const char *const tags[NUM_TAGS] = {
	"event", "counters", "um", "minimum", "name", "ext", "filter",
};

static int parse_slots(const struct perfcntr_table_line *line, char *list, uint64_t *slots)
{
	const char *item;
	uint64_t slot;

	if (!list || !strcmp(list, "cpuid"))
		return 0;
	while ((item = strsep(&list, ","))) {
		if (!perfcntr_table_number(item, 10, MAX_SLOT, &slot))
			return perfcntr_bad_line(
				line, "counters: takes cpuid or numbers up to %d, not '%.40s'",
				MAX_SLOT, item);
		*slots |= 1ULL << slot;
	}
	return 0;
}

static int parse_event(const struct perfcntr_events *table, struct perfcntr_table_line *line,
		       struct perfcntr_event *event)
{
	char *values[NUM_TAGS];
	uint64_t number;
	int err = perfcntr_table_fields(line, tags, NUM_TAGS, values);

	if (err)
		return err;
	if (line->unterminated && *line->rest != ':')
		return perfcntr_bad_line(line, "the file ends in the middle of an event");
	if (!values[EVENT] || !values[NAME])
		return perfcntr_bad_line(line, "an event needs event: and name:");
	if (values[MINIMUM] && !perfcntr_table_number(values[MINIMUM], 10, UINT64_MAX, &number))
		return perfcntr_bad_line(line, "minimum: takes a decimal number");
	if (!perfcntr_table_number(values[EVENT], 16, UINT32_MAX, &number))
		return perfcntr_bad_line(line, "event: takes a hexadecimal number of 32 bits");

	line->rest += *line->rest == ':';
	event->description = line->rest + strspn(line->rest, " \t");
	event->name = values[NAME];
	event->code = number;
	perfcntr_group_from_name(event);
	err = parse_slots(line, values[COUNTERS], &event->slots);
	if (!err && table->masks.count)
		err = perfcntr_masks_attach(table, line, values[UM], event);
	return err;
}

static int parse_line(struct perfcntr_table_reader *reader, struct perfcntr_table_line *line)
{
	struct perfcntr_events *table = reader->table;
	struct perfcntr_event event = { 0 };
	int err = parse_event(table, line, &event);

	if (err)
		return err;
	if (table->events.count == PERFCNTR_MAX_EVENTS)
		return perfcntr_bad_line(line, "a table may have at most %d events",
					 PERFCNTR_MAX_EVENTS);
	return vector_push(&table->events, event);
}

/* Only the CPU knows how many counters it has. Events that offer a choice are the best hint. */
static uint64_t general_slots(const struct perfcntr_events *table)
{
	uint64_t slots = 0;

	for (size_t i = 0; i < table->events.count; i++)
		if (__builtin_popcountll(table->events.at[i].slots) > 1)
			slots |= table->events.at[i].slots;
	return slots ? slots : ASSUMED_SLOTS;
}

static int read_table(struct perfcntr_events *table, const char *folder, const char *path)
{
	struct perfcntr_table_reader reader = { table, folder, "events", parse_line, NULL };
	int err = perfcntr_masks_read(table, folder);

	if (!err)
		err = perfcntr_table_read(&reader, path);
	if (err)
		return err;
	if (!table->events.count)
		return perfcntr_fail(EINVAL, "%s: holds no events", path ? path : folder);
	table->general_slots = general_slots(table);
	err = perfcntr_events_index(table);
	return err ? err : perfcntr_groups_complete(table, folder);
}

static char *folder_of(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? strndup(path, slash - path) : strdup(".");
}

int perfcntr_events_load(const char *path, struct perfcntr_events **events)
{
	struct stat status;
	bool is_folder = !stat(path, &status) && S_ISDIR(status.st_mode);
	char *folder = is_folder ? strdup(path) : folder_of(path);
	struct perfcntr_events *table = calloc(1, sizeof(*table));
	int err = table && folder ? read_table(table, folder, is_folder ? NULL : path) :
				    perfcntr_no_memory();

	free(folder);
	if (err)
		perfcntr_events_free(table);
	else
		*events = table;
	return err;
}

void perfcntr_events_free(struct perfcntr_events *events)
{
	if (!events)
		return;
	for (size_t i = 0; i < events->texts.count; i++)
		free(events->texts.at[i]);
	perfcntr_names_free(&events->files);
	free(events->texts.at);
	free(events->events.at);
	free(events->keys.at);
	free(events->masks.at);
	free(events->entries.at);
	free(events);
}

const char *perfcntr_events_file(const struct perfcntr_events *events, size_t index)
{
	return index < events->files.list.count ? events->files.list.at[index] : NULL;
}
