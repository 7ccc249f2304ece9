// SPDX-License-Identifier: MIT
/* A chip's groups, slots, counters and presets. */
#include "list.h"

typedef int group_lister(const struct list_context *context, unsigned int group,
			 const struct perfcntr_group_info *info, struct perfcntr_listing *listing);

/* Ends the listing. */
static int each_group(const struct list_context *context, struct perfcntr_listing *listing,
		      group_lister *list)
{
	struct perfcntr_group_info info = { .size = sizeof(info) };
	int status = 0;

	for (unsigned int i = 0; !status && !perfcntr_chip_describe_group(context->chip, i, &info);
	     i++)
		if (context->groups >> i & 1)
			status = list(context, i, &info, listing);
	perfcntr_listing_end(listing);
	return status;
}

static int group_row(const struct list_context *context, unsigned int group,
		     const struct perfcntr_group_info *info, struct perfcntr_listing *listing)
{
	perfcntr_listing_text(listing, info->name);
	perfcntr_listing_integer(listing, info->num_slots);
	perfcntr_listing_integer(listing, __builtin_popcount(info->reserved));
	perfcntr_listing_integer(listing, info->num_counters);
	return 0;
}

int list_groups(const struct list_context *context)
{
	static const char *const keys[] = { "group", "slots", "reserved", "counters" };
	struct perfcntr_listing *listing;
	int status = list_open(context, keys, &listing);

	return status ? status : each_group(context, listing, group_row);
}

static int slot_rows(const struct list_context *context, unsigned int group,
		     const struct perfcntr_group_info *info, struct perfcntr_listing *listing)
{
	for (unsigned int i = 0; i < info->num_slots; i++) {
		struct perfcntr_counter_info counter = { .size = sizeof(counter) };
		struct perfcntr_slot_info slot = { .size = sizeof(slot) };

		if (perfcntr_device_describe_slot(context->device, group, i, &slot))
			return fail_library();
		if (slot.used && slot.counter >= 0)
			perfcntr_chip_describe_counter(context->chip, slot.counter, &counter);
		perfcntr_listing_text(listing, info->name);
		perfcntr_listing_integer(listing, i);
		perfcntr_listing_hex(listing, slot.select);
		perfcntr_listing_hex(listing, slot.lo);
		perfcntr_listing_hex(listing, slot.hi);
		perfcntr_listing_bool(listing, slot.reserved);
		perfcntr_listing_bool(listing, slot.used);
		perfcntr_listing_text(listing, counter.countable);
		perfcntr_listing_text(listing, slot.holders[0] ? slot.holders : NULL);
		perfcntr_listing_bool(listing, slot.unverifiable);
	}
	return 0;
}

int list_slots(const struct list_context *context)
{
	static const char *const keys[] = {
		"group",    "slot", "select",  "lo",	  "hi",
		"reserved", "used", "counter", "holders", "unverifiable"
	};
	struct perfcntr_listing *listing;
	int status = list_open(context, keys, &listing);

	return status ? status : each_group(context, listing, slot_rows);
}

/* A twin's counter is described under its countable's name alone. */
static struct perfcntr_metric_info entry_of(const struct perfcntr_catalog *catalog,
					    const struct perfcntr_counter_info *counter)
{
	return catalog_entry(catalog, perfcntr_catalog_match(catalog, counter->countable));
}

static bool is_wanted_counter(const struct list_context *context, size_t index)
{
	struct perfcntr_counter_info counter = { .size = sizeof(counter) };

	if (perfcntr_chip_describe_counter(context->chip, index, &counter) ||
	    !(context->groups >> counter.group & 1))
		return false;
	const char *const texts[] = { counter.countable, counter.name,
				      entry_of(context->catalog, &counter).description };

	return search_finds(context, texts, ARRAY_SIZE(texts));
}

static void counter_row(const struct perfcntr_chip *chip, const struct perfcntr_catalog *catalog,
			const struct perfcntr_counter_info *counter,
			struct perfcntr_listing *listing)
{
	struct perfcntr_metric_info known = entry_of(catalog, counter);
	struct perfcntr_group_info group = { .size = sizeof(group) };

	perfcntr_chip_describe_group(chip, counter->group, &group);
	perfcntr_listing_text(listing, group.name);
	perfcntr_listing_text(listing, counter->countable);
	perfcntr_listing_integer(listing, counter->id);
	perfcntr_listing_text(listing, known.unit[0] ? known.unit : NULL);
	perfcntr_listing_text(listing, known.description[0] ? known.description : NULL);
}

int list_counters(const struct list_context *context)
{
	static const char *const keys[] = { "group", "name", "id", "unit", "description" };
	struct perfcntr_counter_info counter = { .size = sizeof(counter) };
	struct perfcntr_chip_info chip = { .size = sizeof(chip) };
	struct perfcntr_listing *listing;
	int status;

	perfcntr_chip_describe(context->chip, &chip);
	status = search_check(context, chip.num_counters, is_wanted_counter);
	if (!status)
		status = list_open(context, keys, &listing);
	if (status)
		return status;
	for (unsigned int i = 0; !perfcntr_chip_describe_counter(context->chip, i, &counter); i++)
		if (is_wanted_counter(context, i))
			counter_row(context->chip, context->catalog, &counter, listing);
	perfcntr_listing_end(listing);
	return 0;
}

static void preset_row(const struct perfcntr_preset *preset, struct perfcntr_listing *listing)
{
	perfcntr_listing_text(listing, preset->name);
	perfcntr_listing_text(listing, preset->description);
	perfcntr_listing_texts(listing, preset->members, preset->num_members);
}

static int group_preset_row(const struct list_context *context, unsigned int group,
			    const struct perfcntr_group_info *info,
			    struct perfcntr_listing *listing)
{
	preset_row(perfcntr_chip_group_preset(context->chip, group), listing);
	return 0;
}

int list_presets(const struct list_context *context)
{
	static const char *const keys[] = { "name", "description", "members" };
	const struct perfcntr_preset *preset;
	struct perfcntr_listing *listing;
	int status = list_open(context, keys, &listing);

	if (status)
		return status;
	if (context->group_names->count)
		return each_group(context, listing, group_preset_row);
	for (unsigned int i = 0; (preset = perfcntr_chip_preset_at(context->chip, i)); i++)
		preset_row(preset, listing);
	perfcntr_listing_end(listing);
	return 0;
}
