/* SPDX-License-Identifier: MIT */
/* An OProfile event table, and the reader of the files that make it up. */
#ifndef PERFCNTR_EVENTS_TABLE_H
#define PERFCNTR_EVENTS_TABLE_H

#include "base/containers.h"
#include "base/text.h"

#define PERFCNTR_MAX_EVENTS 32768
#define PERFCNTR_MAX_MERGED_MASKS 8

enum perfcntr_mask_type {
	PERFCNTR_MASK_MANDATORY,
	PERFCNTR_MASK_EXCLUSIVE,
	PERFCNTR_MASK_BITMASK,
};

struct perfcntr_mask_entry {
	const char *name; /* "" if it has none */
	const char *description;
	uint32_t value;
};

struct perfcntr_unit_mask {
	const char *name;
	enum perfcntr_mask_type type;
	uint32_t default_value;
	size_t first_entry;
	size_t num_entries;
};

struct perfcntr_event {
	const char *name;
	const char *description;
	size_t bare_length; /* of the name without _GRPn */
	uint32_t code;
	uint64_t slots; /* 0 where the table leaves it to the CPU */
	int group;
	const struct perfcntr_unit_mask *masks[PERFCNTR_MAX_MERGED_MASKS];
	size_t num_masks;
};

/* An event can be asked for by its name, and by that without _GRPn. */
struct perfcntr_event_key {
	const char *name;
	size_t length, event;
};

struct perfcntr_events {
	VECTOR(char *) texts; /* the files, which every string points into */
	VECTOR(struct perfcntr_event) events;
	VECTOR(struct perfcntr_unit_mask) masks;
	VECTOR(struct perfcntr_mask_entry) entries;
	VECTOR(struct perfcntr_event_key) keys; /* by name in any case, then by event */
	struct names files;
	size_t bytes_read;
	uint64_t general_slots; /* for events that list none */
};

/* A line that is not blank, a comment or an include, without the space around it. */
struct perfcntr_table_line {
	const char *path;
	unsigned int number;
	char *rest;
	bool unterminated;
};

#define perfcntr_bad_line(line, format, ...) \
	perfcntr_fail(EINVAL, "%s:%u: " format, (line)->path, (line)->number, ##__VA_ARGS__)

/* Reads one kind of file. Embed it in the parser's state. */
struct perfcntr_table_reader {
	struct perfcntr_events *table;
	const char *folder; /* of the CPU; includes start two levels above */
	const char *kind; /* the file's name in each folder */
	int (*parse)(struct perfcntr_table_reader *reader, struct perfcntr_table_line *line);
	int (*end_of_file)(struct perfcntr_table_reader *reader); /* optional */
};

/* reader.c. A NULL @path stands for the folder's own file, which need not exist. */
int perfcntr_table_read(struct perfcntr_table_reader *reader, const char *path);

/* Cuts off the next word; NULL at the end. */
char *perfcntr_table_word(struct perfcntr_table_line *line);

/* Cuts tag:value words, up to the end or a word that starts with a colon. Absent ones are NULL. */
int perfcntr_table_fields(struct perfcntr_table_line *line, const char *const *tags, size_t count,
			  char **values);

/* All of @text must be a number up to @limit. Base 0 goes by the prefix. */
bool perfcntr_table_number(const char *text, int base, uint64_t limit, uint64_t *number);

/* masks.c */
int perfcntr_masks_read(struct perfcntr_events *table, const char *folder);
int perfcntr_masks_attach(const struct perfcntr_events *table, struct perfcntr_table_line *line,
			  char *names, struct perfcntr_event *event);
bool perfcntr_masks_allow(const struct perfcntr_events *table, const struct perfcntr_event *event,
			  const char *choice);

/* query.c: makes the keys, once all events are read. */
int perfcntr_events_index(struct perfcntr_events *table);

/* groups.c */
void perfcntr_group_from_name(struct perfcntr_event *event);
int perfcntr_groups_complete(struct perfcntr_events *table, const char *folder);

#endif
