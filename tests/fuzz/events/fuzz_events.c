// SPDX-License-Identifier: MIT
/* The input is a name to look up and then the files of a table, with a form feed between each. */
#include <perfcntr.h>

#include <assert.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))

int LLVMFuzzerInitialize(int *argc, char ***argv);
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

static char root[] = "/tmp/fuzz_events.XXXXXX";
static const char *const folders[] = { "", "a", "a/c", "a/d" };
static const char *const files[] = { "a/c/events", "a/c/unit_masks", "a/c/event_mappings",
				     "a/d/events", "a/d/unit_masks" };

static const char *path_of(const char *name)
{
	static char path[PATH_MAX];

	snprintf(path, sizeof(path), "%s/%s", root, name);
	return path;
}

static void clean_up(void)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++)
		unlink(path_of(files[i]));
	for (size_t i = ARRAY_SIZE(folders); i--;)
		rmdir(path_of(folders[i]));
}

int LLVMFuzzerInitialize(int *argc, char ***argv)
{
	if (!mkdtemp(root) || atexit(clean_up))
		abort();
	for (size_t i = 1; i < ARRAY_SIZE(folders); i++)
		mkdir(path_of(folders[i]), 0700);
	return 0;
}

static size_t part_length(const uint8_t *data, const uint8_t *end)
{
	const uint8_t *separator = memchr(data, '\f', end - data);

	return (separator ? separator : end) - data;
}

static void write_files(const uint8_t *data, const uint8_t *end)
{
	for (size_t i = 0; i < ARRAY_SIZE(files); i++) {
		size_t length;
		FILE *file;

		unlink(path_of(files[i]));
		if (data == end)
			continue;
		length = part_length(++data, end);
		file = fopen(path_of(files[i]), "w");
		if (!file || fwrite(data, 1, length, file) != length || fclose(file))
			abort();
		data += length;
	}
}

static void check_event(const struct perfcntr_events *events, size_t index)
{
	struct perfcntr_event_info event = { .size = sizeof(event) };
	struct perfcntr_mask_info mask = { .size = sizeof(mask) };
	size_t entries = 0;
	int matches;

	perfcntr_events_describe(events, index, &event);
	while (!perfcntr_events_describe_mask(events, index, entries, &mask))
		entries++;
	matches = perfcntr_events_match(events, event.name, NULL, 0);
	assert(event.slots && entries == event.num_masks);
	assert(matches > 0 || strchr(event.name, ':'));
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	size_t length = part_length(data, data + size), first;
	char *name = strndup((const char *)data, length);
	struct perfcntr_events *events;

	write_files(data + length, data + size);
	if (name && !perfcntr_events_load(path_of(files[0]), &events)) {
		for (size_t i = 0; i < perfcntr_events_count(events); i++)
			check_event(events, i);
		perfcntr_events_match(events, name, &first, 1);
		perfcntr_events_free(events);
	}
	free(name);
	return 0;
}
