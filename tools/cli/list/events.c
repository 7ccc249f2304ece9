// SPDX-License-Identifier: MIT
/* The events of an OProfile table. */
#include <inttypes.h>
#include <strings.h>

#include "list.h"

#define MAX_SLOTS 64

struct group_name {
	char text[sizeof("GRP-2147483648")];
};

static struct perfcntr_event_info event_at(const struct perfcntr_events *events, size_t index)
{
	struct perfcntr_event_info info = { .size = sizeof(info) };

	perfcntr_events_describe(events, index, &info);
	return info;
}

static struct group_name group_of(const struct perfcntr_event_info *event)
{
	struct group_name name = { "" };

	if (event->group >= 0)
		snprintf(name.text, sizeof(name.text), "GRP%d", event->group);
	return name;
}

static bool in_group(const struct perfcntr_events *events, size_t index, const char *group)
{
	struct perfcntr_event_info event = event_at(events, index);
	struct group_name name = group_of(&event);

	return !strcasecmp(name.text, group);
}

static int check_group(const struct perfcntr_events *events, const char *group)
{
	for (size_t i = 0; i < perfcntr_events_count(events); i++)
		if (in_group(events, i, group))
			return 0;
	return fail("the table has no group '%s'; groups are named like GRP1", group);
}

static bool is_wanted_event(const struct list_context *context, size_t index)
{
	const struct strings *groups = context->group_names;
	struct perfcntr_event_info event = event_at(context->events, index);
	const char *const texts[] = { event.name, event.description };
	bool wanted = !groups->count;

	for (size_t i = 0; i < groups->count; i++)
		wanted |= in_group(context->events, index, groups->items[i]);
	return wanted && search_finds(context, texts, ARRAY_SIZE(texts));
}

static void slots_cell(struct perfcntr_listing *listing, const struct perfcntr_event_info *event)
{
	char text[MAX_SLOTS * sizeof("63,")] = "any", *end = text;

	for (int slot = 0; slot < MAX_SLOTS && !event->slots_assumed; slot++)
		if (event->slots >> slot & 1)
			end += sprintf(end, "%s%d", end == text ? "" : ",", slot);
	perfcntr_listing_text(listing, text);
}

static void masks_cell(struct perfcntr_listing *listing, const struct perfcntr_events *events,
		       size_t index, size_t count)
{
	char **masks = xcalloc(count + 1, sizeof(*masks));

	for (size_t i = 0; i < count; i++) {
		struct perfcntr_mask_info mask = { .size = sizeof(mask) };

		perfcntr_events_describe_mask(events, index, i, &mask);
		masks[i] = mask.name[0] ? xstrdup(mask.name) : xasprintf("%#" PRIx32, mask.value);
	}
	perfcntr_listing_texts(listing, (const char *const *)masks, count);
	for (size_t i = 0; i < count; i++)
		free(masks[i]);
	free(masks);
}

static void event_row(struct perfcntr_listing *listing, const struct perfcntr_events *events,
		      size_t index, bool with_masks)
{
	struct perfcntr_event_info event = event_at(events, index);
	struct group_name group = group_of(&event);

	perfcntr_listing_text(listing, group.text);
	perfcntr_listing_text(listing, event.name);
	perfcntr_listing_hex(listing, event.code);
	slots_cell(listing, &event);
	perfcntr_listing_text(listing, event.description);
	if (with_masks)
		masks_cell(listing, events, index, event.num_masks);
}

int list_events(const struct list_context *context)
{
	static const char *const keys[] = {
		"group", "name", "id", "slots", "description", "masks"
	};
	const struct perfcntr_events *events = context->events;
	const struct strings *groups = context->group_names;
	/* Two columns of long text would not line up on any terminal. */
	bool with_masks = context->options->format != PERFCNTR_FORMAT_TABLE;
	struct perfcntr_listing *listing;
	int status = 0;

	for (size_t i = 0; i < groups->count && !status; i++)
		status = check_group(events, groups->items[i]);
	if (!status)
		status = search_check(context, perfcntr_events_count(events), is_wanted_event);
	if (!status)
		status = list_open_keys(context, keys, ARRAY_SIZE(keys) - !with_masks, &listing);
	if (status)
		return status;
	for (size_t i = 0; i < perfcntr_events_count(events); i++)
		if (is_wanted_event(context, i))
			event_row(listing, events, i, with_masks);
	perfcntr_listing_end(listing);
	return 0;
}
