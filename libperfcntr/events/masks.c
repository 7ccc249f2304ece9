// SPDX-License-Identifier: MIT
/* unit_masks: the qualifiers that an event can take. */
#include "table.h"

#define MAX_MASKS 4096
#define MAX_ENTRIES 64 /* in one mask */
#define EXTRA "extra:"
#define CMASK "cmask="

struct mask_reader {
	struct perfcntr_table_reader reader;
	struct perfcntr_unit_mask *open; /* the mask that takes entries, or NULL */
	struct perfcntr_table_line heading;
	const char *default_text;
};

static const char *const type_names[] = {
	[PERFCNTR_MASK_MANDATORY] = "mandatory",
	[PERFCNTR_MASK_EXCLUSIVE] = "exclusive",
	[PERFCNTR_MASK_BITMASK] = "bitmask",
};

static size_t index_of(const char *word, const char *const *words, size_t count)
{
	size_t i = 0;

	while (i < count && strcmp(word, words[i]) != 0)
		i++;
	return i;
}

static bool is_hex(const char *text)
{
	return !strncasecmp(text, "0x", 2);
}

static const struct perfcntr_mask_entry *entry_named(const struct perfcntr_events *table,
						     const struct perfcntr_unit_mask *mask,
						     const char *name)
{
	for (size_t i = 0; i < mask->num_entries; i++)
		if (!strcasecmp(table->entries.at[mask->first_entry + i].name, name))
			return &table->entries.at[mask->first_entry + i];
	return NULL;
}

static int close_mask(struct perfcntr_table_reader *reader)
{
	struct mask_reader *state = container_of(reader, struct mask_reader, reader);
	struct perfcntr_unit_mask *mask = state->open;
	const struct perfcntr_mask_entry *entry;
	uint64_t value;

	if (!mask)
		return 0;
	state->open = NULL;
	if (!mask->num_entries)
		return perfcntr_bad_line(&state->heading, "mask %s has no entries", mask->name);
	if (mask->type == PERFCNTR_MASK_MANDATORY && mask->num_entries > 1)
		return perfcntr_bad_line(&state->heading, "a mandatory mask takes one entry");
	entry = entry_named(reader->table, mask, state->default_text);
	if (entry)
		value = entry->value;
	else if (!perfcntr_table_number(state->default_text, 0, UINT32_MAX, &value))
		return perfcntr_bad_line(&state->heading, "the default, %s, is not an entry",
					 state->default_text);
	mask->default_value = value;
	return 0;
}

static int parse_heading(struct mask_reader *state, struct perfcntr_table_line *line)
{
	enum {
		NAME,
		TYPE,
		DEFAULT,
		NUM_TAGS
	};
	static const char *const tags[] = { "name", "type", "default" };
	struct perfcntr_events *table = state->reader.table;
	struct perfcntr_unit_mask mask;
	char *values[NUM_TAGS];
	size_t type;
	int err = perfcntr_table_fields(line, tags, NUM_TAGS, values);

	if (err)
		return err;
	if (!values[NAME] || !values[TYPE] || !values[DEFAULT])
		return perfcntr_bad_line(line, "a mask needs name:, type: and default:");
	type = index_of(values[TYPE], type_names, ARRAY_SIZE(type_names));
	if (type == ARRAY_SIZE(type_names))
		return perfcntr_bad_line(line, "type: must be mandatory, exclusive or bitmask");
	if (table->masks.count == MAX_MASKS)
		return perfcntr_bad_line(line, "a table may have at most %d masks", MAX_MASKS);
	mask = (struct perfcntr_unit_mask){
		.name = values[NAME],
		.type = type,
		.first_entry = table->entries.count,
	};
	if (vector_push(&table->masks, mask))
		return -ENOMEM;
	state->open = &table->masks.at[table->masks.count - 1];
	state->heading = *line;
	state->default_text = values[DEFAULT];
	return 0;
}

static int check_extra(const struct perfcntr_table_line *line, char *flags)
{
	static const char *const plain[] = { "", "edge", "inv", "any", "pebs" };
	const char *flag;
	uint64_t value;

	while ((flag = strsep(&flags, ","))) {
		bool cmask = starts_with(flag, CMASK) &&
			     perfcntr_table_number(flag + strlen(CMASK), 16, UINT8_MAX, &value);

		if (!cmask && index_of(flag, plain, ARRAY_SIZE(plain)) == ARRAY_SIZE(plain))
			return perfcntr_bad_line(line, "extra: has the unknown flag '%.40s'", flag);
	}
	return 0;
}

static int parse_entry(struct mask_reader *state, struct perfcntr_table_line *line)
{
	struct perfcntr_events *table = state->reader.table;
	const char *number = perfcntr_table_word(line), *name = NULL;
	struct perfcntr_mask_entry entry;
	uint64_t value;

	if (!state->open)
		return perfcntr_bad_line(line, "an entry comes before any mask's name:");
	if (state->open->num_entries == MAX_ENTRIES)
		return perfcntr_bad_line(line, "a mask may have at most %d entries", MAX_ENTRIES);
	if (!perfcntr_table_number(number, 16, UINT32_MAX, &value))
		return perfcntr_bad_line(line, "'%.40s' is not a 32-bit number", number);
	if (starts_with(line->rest, EXTRA)) {
		int err = check_extra(line, perfcntr_table_word(line) + strlen(EXTRA));

		if (err)
			return err;
		name = perfcntr_table_word(line);
	}
	entry = (struct perfcntr_mask_entry){
		.name = name ? name : "",
		.description = line->rest,
		.value = value,
	};
	state->open->num_entries++;
	return vector_push(&table->entries, entry);
}

static int parse_line(struct perfcntr_table_reader *reader, struct perfcntr_table_line *line)
{
	struct mask_reader *state = container_of(reader, struct mask_reader, reader);
	int err;

	/* Told by the number, not by the leading tab, which editors turn into spaces. */
	if (is_hex(line->rest))
		return parse_entry(state, line);
	err = close_mask(reader);
	return err ? err : parse_heading(state, line);
}

int perfcntr_masks_read(struct perfcntr_events *table, const char *folder)
{
	struct mask_reader state = {
		.reader = { table, folder, "unit_masks", parse_line, close_mask },
	};

	return perfcntr_table_read(&state.reader, NULL);
}

int perfcntr_masks_attach(const struct perfcntr_events *table, struct perfcntr_table_line *line,
			  char *names, struct perfcntr_event *event)
{
	const struct perfcntr_unit_mask *end = table->masks.at + table->masks.count, *mask;
	const char *name;

	while ((name = strsep(&names, ","))) {
		if (event->num_masks == PERFCNTR_MAX_MERGED_MASKS)
			return perfcntr_bad_line(line, "um: may merge at most %d masks",
						 PERFCNTR_MAX_MERGED_MASKS);
		mask = table->masks.at;
		while (mask < end && strcmp(mask->name, name) != 0)
			mask++;
		if (mask == end)
			return perfcntr_bad_line(line, "unit_masks has no mask '%.80s'", name);
		event->masks[event->num_masks++] = mask;
	}
	return 0;
}

/* A merged mask's number is made of one choice from each part, so it is judged like a bitmask. */
bool perfcntr_masks_allow(const struct perfcntr_events *table, const struct perfcntr_event *event,
			  const char *choice)
{
	uint64_t value, bits = 0;
	bool numeric = perfcntr_table_number(choice, 0, UINT32_MAX, &value);

	for (size_t i = 0; i < event->num_masks; i++) {
		const struct perfcntr_unit_mask *mask = event->masks[i];

		if (entry_named(table, mask, choice) || (numeric && value == mask->default_value))
			return true;
		for (size_t j = 0; numeric && j < mask->num_entries; j++) {
			uint32_t entry = table->entries.at[mask->first_entry + j].value;

			if (entry == value)
				return true;
			if (mask->type == PERFCNTR_MASK_BITMASK || event->num_masks > 1)
				bits |= (entry & value) == entry ? entry : 0;
		}
	}
	return numeric && (!event->num_masks || (bits && bits == value));
}
