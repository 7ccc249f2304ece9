// SPDX-License-Identifier: MIT
/* The public view of the register tables. */
#include "base/text.h"
#include "bus.h"
#include "unknown.h"

#define LIST_MAX 512

const struct perfcntr_chip *perfcntr_chip_at(unsigned int index)
{
	return index < perfcntr_num_chips ? &perfcntr_chips[index] : NULL;
}

static void list_append(char list[LIST_MAX], const char *name)
{
	size_t length = strlen(list);

	snprintf(list + length, LIST_MAX - length, "%s%s", length ? ", " : "", name);
}

int perfcntr_chip_find(const char *name, const struct perfcntr_chip **chip)
{
	char known[LIST_MAX] = "";

	*chip = perfcntr_table_chip_by_name(name);
	if (!*chip)
		*chip = perfcntr_unknown_chip_by_name(name);
	if (*chip)
		return 0;
	for (u32 i = 0; i < perfcntr_num_chips; i++)
		list_append(known, perfcntr_chips[i].name);
	return perfcntr_fail(ENOENT, "unknown chip '%.100s'\nThe chips are %s", name, known);
}

int perfcntr_chip_describe(const struct perfcntr_chip *chip, struct perfcntr_chip_info *info)
{
	const struct perfcntr_chip_info ours = {
		.name = chip->name,
		.generation = chip->gen->name,
		.id = chip->id,
		.num_sp = chip->num_sp,
		.num_groups = chip->gen->num_groups,
		.num_counters = chip->gen->num_counters,
	};

	return perfcntr_copy_out(info, &ours, sizeof(ours));
}

int perfcntr_chip_describe_group(const struct perfcntr_chip *chip, unsigned int group,
				 struct perfcntr_group_info *info)
{
	const struct perfcntr_group_table *table;
	struct perfcntr_group_info ours;

	if (group >= chip->gen->num_groups)
		return perfcntr_fail(EINVAL, "%s has no group number %u", chip->name, group);
	table = &chip->gen->groups[group];
	ours = (struct perfcntr_group_info){
		.name = table->name,
		.num_slots = table->num_slots,
		.reserved = table->reserved,
		.first_counter = table->first_counter,
		.num_counters = table->num_countables,
	};
	return perfcntr_copy_out(info, &ours, sizeof(ours));
}

static void counter_name(const struct perfcntr_group_table *group, const char *countable,
			 char name[PERFCNTR_COUNTER_NAME_MAX])
{
	if (group->twin) {
		name = stpcpy(name, group->name);
		*name++ = '.';
	}
	memcpy(name, countable, strlen(countable) + 1);
}

int perfcntr_chip_describe_counter(const struct perfcntr_chip *chip, unsigned int counter,
				   struct perfcntr_counter_info *info)
{
	const struct perfcntr_group_table *group = chip->gen->groups;
	const struct perfcntr_countable *countable;
	struct perfcntr_counter_info ours = { 0 };

	if (counter >= chip->gen->num_counters)
		return perfcntr_fail(EINVAL, "%s has no counter number %u", chip->name, counter);
	while (counter >= group->first_counter + group->num_countables)
		group++;
	countable = &group->countables[counter - group->first_counter];
	counter_name(group, countable->name, ours.name);
	ours.countable = countable->name;
	ours.group = group - chip->gen->groups;
	ours.id = countable->id;
	return perfcntr_copy_out(info, &ours, sizeof(ours));
}

int perfcntr_chip_find_group(const struct perfcntr_chip *chip, const char *name)
{
	const struct perfcntr_group_table *group = perfcntr_table_group(chip->gen, name);
	struct perfcntr_suggestion suggestion = { .wanted = name };
	char known[LIST_MAX] = "";

	if (group)
		return group - chip->gen->groups;
	for (u32 i = 0; i < chip->gen->num_groups; i++) {
		perfcntr_suggest(&suggestion, chip->gen->groups[i].name);
		list_append(known, chip->gen->groups[i].name);
	}
	perfcntr_bus_hint(&suggestion);
	return perfcntr_fail(ENOENT, "%s has no group '%.100s'%s\nIts groups are %s", chip->name,
			     name, suggestion.hint, known);
}

static int compare_upper(const char *upper_case, const char *any_case)
{
	while (*upper_case && *upper_case == to_upper(*any_case)) {
		upper_case++;
		any_case++;
	}
	return (unsigned char)*upper_case - (unsigned char)to_upper(*any_case);
}

/* A name in upper case and without prefixes, in its two parts. */
struct parsed_name {
	char text[PERFCNTR_COUNTER_NAME_MAX + sizeof("A7XX_PERF_")];
	const char *group; /* NULL if none was given */
	const char *countable;
};

static void parse_name(const char *name, struct parsed_name *parsed)
{
	char *rest = parsed->text, *dot;
	size_t i;

	/* A name cut short is too long to match. */
	for (i = 0; name[i] && i < sizeof(parsed->text) - 1; i++)
		rest[i] = to_upper(name[i]);
	memset(rest + i, 0, sizeof(parsed->text) - i);

	dot = strchr(rest, '.');
	parsed->group = dot ? rest : NULL;
	if (dot) {
		*dot = '\0';
		rest = dot + 1;
	}
	if (rest[0] == 'A' && is_digit(rest[1]) && starts_with(rest + 2, "XX_"))
		rest += strlen("A7XX_");
	if (starts_with(rest, "PERF_"))
		rest += strlen("PERF_");
	parsed->countable = rest;
}

static const char *name_of(const struct perfcntr_generation *gen,
			   const struct perfcntr_counter_ref *ref)
{
	return gen->groups[ref->group].countables[ref->countable].name;
}

static const struct perfcntr_counter_ref *search(const struct perfcntr_generation *gen,
						 const char *countable)
{
	u32 low = 0, high = gen->num_names;

	while (low < high) {
		u32 middle = (low + high) / 2;
		int order = compare_upper(countable, name_of(gen, &gen->by_name[middle]));

		if (!order)
			return &gen->by_name[middle];
		if (order < 0)
			high = middle;
		else
			low = middle + 1;
	}
	return NULL;
}

/* The generation's index of names lacks the bus group. */
static int match_bus_counter(const struct perfcntr_chip *chip, const struct parsed_name *parsed)
{
	const struct perfcntr_group_table *bus = perfcntr_bus_group(chip);

	if (!bus || (parsed->group && strcmp(parsed->group, bus->name) != 0))
		return -ENOENT;
	for (u32 i = 0; i < bus->num_countables; i++)
		if (!strcmp(parsed->countable, bus->countables[i].name))
			return bus->first_counter + i;
	return -ENOENT;
}

int perfcntr_chip_match_counter(const struct perfcntr_chip *chip, const char *name)
{
	const struct perfcntr_group_table *home, *group;
	const struct perfcntr_counter_ref *ref;
	struct parsed_name parsed;

	parse_name(name, &parsed);
	ref = search(chip->gen, parsed.countable);
	if (!ref)
		return match_bus_counter(chip, &parsed);
	home = &chip->gen->groups[ref->group];
	group = parsed.group ? perfcntr_table_group(chip->gen, parsed.group) : home;
	if (!group || group->countables != home->countables)
		return -ENOENT;
	return group->first_counter + ref->countable;
}

static int no_such_counter(const struct perfcntr_chip *chip, const char *name)
{
	const struct perfcntr_generation *gen = chip->gen;
	struct perfcntr_suggestion suggestion = { 0 };
	const struct perfcntr_counter_ref *ref;
	struct parsed_name parsed;

	parse_name(name, &parsed);
	if (parsed.group && perfcntr_chip_find_group(chip, parsed.group) < 0)
		return -ENOENT;
	ref = search(gen, parsed.countable);
	if (ref)
		return perfcntr_fail(ENOENT, "%s has no counter '%s': %s is in group %s",
				     chip->name, name, parsed.countable,
				     gen->groups[ref->group].name);

	suggestion.wanted = parsed.countable;
	for (u32 i = 0; i < gen->num_names; i++)
		perfcntr_suggest(&suggestion, name_of(gen, &gen->by_name[i]));
	if (match_bus_counter(chip, &(struct parsed_name){ .countable = parsed.countable }) < 0)
		perfcntr_bus_hint(&suggestion);
	return perfcntr_fail(ENOENT, "%s has no counter '%.100s'%s", chip->name, name,
			     suggestion.hint);
}

int perfcntr_chip_find_counter(const struct perfcntr_chip *chip, const char *name)
{
	int counter = perfcntr_chip_match_counter(chip, name);

	return counter >= 0 ? counter : no_such_counter(chip, name);
}
