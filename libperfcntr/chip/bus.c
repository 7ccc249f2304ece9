// SPDX-License-Identifier: MIT
/* Ids and bus widths are from KGSL; registers and VBIF's names from Mesa's XML files. */
#include <pthread.h>
#include <stdlib.h>

#include "chip/bus-definitions.h"
#include "bus.h"

#define KGSL_GROUP_BUS 0xd
#define A630 0x06030000
#define A702 0x07000200
#define A704 0x07000400

static const struct perfcntr_countable vbif_countables[] = {
	{ "VBIF_AXI_READ_DATA_BEATS_TOTAL", 63 },
	{ "VBIF_AXI_WRITE_DATA_BEATS_TOTAL", 84 },
	{ "VBIF_AXI_DATA_BEATS_TOTAL", 85 },
};

/* KGSL itself keeps these four selected, to scale the bus. Before a8xx that leaves no slot. */
static const struct perfcntr_countable gbif_countables[] = {
	{ "GBIF_AXI0_READ_DATA_TOTAL_BEATS", 34 },
	{ "GBIF_AXI1_READ_DATA_TOTAL_BEATS", 35 },
	{ "GBIF_AXI0_WRITE_DATA_TOTAL_BEATS", 46 },
	{ "GBIF_AXI1_WRITE_DATA_TOTAL_BEATS", 47 },
};

/* A chip, with all that it points to. */
struct bus_chip {
	struct perfcntr_chip chip;
	const struct perfcntr_chip *plain;
	struct bus_chip *next;
	struct perfcntr_generation gen;
	struct perfcntr_slot_regs slots[8];
	struct perfcntr_preset preset;
	const char *members[ARRAY_SIZE(gbif_countables)];
	struct perfcntr_group_table groups[];
};

static bool has_gbif(const struct perfcntr_chip *chip)
{
	return chip->gen->number >= 6 && chip->id != A630;
}

/* Only for listings: KGSL does the reading and writing. A GBIF select holds four slots' ids. */
static struct perfcntr_slot_regs slot_registers(const struct perfcntr_chip *chip, u32 slot)
{
	struct perfcntr_slot_regs regs = { .select = 0x3cc2 + slot / 4 };

	if (!has_gbif(chip)) {
		regs.select = 0x30d0 + slot;
		regs.lo = 0x30d8 + slot;
		regs.hi = 0x30e0 + slot;
	} else if (chip->gen->number < 8) {
		regs.lo = 0x3cc4 + slot;
		regs.hi = 0x3cc8 + slot;
	} else {
		regs.lo = 0x3cc6 + 2 * slot;
		regs.hi = regs.lo + 1;
	}
	return regs;
}

static void append_group(struct bus_chip *made)
{
	struct perfcntr_generation *gen = &made->gen;
	struct perfcntr_group_table *group = &made->groups[gen->num_groups++];
	bool gbif = has_gbif(made->plain);

	*group = (struct perfcntr_group_table){
		.name = gbif ? "GBIF" : "VBIF",
		.slots = made->slots,
		.num_slots = gen->number < 8 ? 4 : 8,
		.countables = gbif ? gbif_countables : vbif_countables,
		.num_countables = gbif ? ARRAY_SIZE(gbif_countables) : ARRAY_SIZE(vbif_countables),
		.first_slot = gen->num_slots,
		.first_counter = gen->num_counters,
		.kgsl_id = KGSL_GROUP_BUS,
	};
	gen->num_slots += group->num_slots;
	gen->num_counters += group->num_countables;
	for (u32 i = 0; i < group->num_slots; i++)
		made->slots[i] = slot_registers(made->plain, i);
	for (u32 i = 0; i < group->num_countables; i++)
		made->members[i] = group->countables[i].name;
	made->preset = (struct perfcntr_preset){
		.name = group->name,
		.description = "The traffic on the system bus",
		.members = made->members,
		.num_members = group->num_countables,
	};
}

static struct bus_chip *make_chip(const struct perfcntr_chip *plain)
{
	size_t size = plain->gen->num_groups * sizeof(*plain->gen->groups);
	struct bus_chip *made = calloc(1, sizeof(*made) + size + sizeof(*made->groups));

	if (!made)
		return NULL;
	made->plain = plain;
	made->chip = *plain;
	made->chip.gen = &made->gen;
	made->gen = *plain->gen;
	made->gen.groups = memcpy(made->groups, plain->gen->groups, size);
	append_group(made);
	return made;
}

/* Callers keep a chip after closing its device, so each is made once and never freed. */
const struct perfcntr_chip *perfcntr_chip_with_bus(const struct perfcntr_chip *chip)
{
	static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
	static struct bus_chip *chips;
	struct bus_chip **link = &chips, *found;

	pthread_mutex_lock(&lock);
	while (*link && (*link)->plain != chip)
		link = &(*link)->next;
	if (!*link)
		*link = make_chip(chip);
	found = *link;
	pthread_mutex_unlock(&lock);
	return found ? &found->chip : NULL;
}

const struct perfcntr_group_table *perfcntr_bus_group(const struct perfcntr_chip *chip)
{
	const struct perfcntr_group_table *last = &chip->gen->groups[chip->gen->num_groups - 1];

	return last->kgsl_id == KGSL_GROUP_BUS ? last : NULL;
}

const struct perfcntr_preset *perfcntr_bus_preset(const struct perfcntr_chip *chip)
{
	return &container_of(chip, struct bus_chip, chip)->preset;
}

const char *perfcntr_bus_definitions(const struct perfcntr_chip *chip)
{
	return has_gbif(chip) ? BUS_DEFINITIONS : NULL;
}

u32 perfcntr_bus_beat_bytes(const struct perfcntr_chip *chip)
{
	/* The a704 is close to the a702, but no source gives its width. */
	if (!chip->id || chip->id == A704)
		return 0;
	return chip->id == A702 ? 16 : 32;
}

static bool is_among(const struct perfcntr_countable *countables, size_t count, const char *name)
{
	while (count && strcasecmp(countables[count - 1].name, name) != 0)
		count--;
	return count;
}

void perfcntr_bus_hint(struct perfcntr_suggestion *suggestion)
{
	const char *name = suggestion->wanted;
	char attribute[64];

	snprintf(attribute, sizeof(attribute), "<metric name=\"%s\"", name);
	if (!strcasecmp(name, "GBIF") || strcasestr(BUS_DEFINITIONS, attribute) ||
	    is_among(gbif_countables, ARRAY_SIZE(gbif_countables), name))
		strcpy(suggestion->hint,
		       "; only KGSL offers the bus group GBIF, which a5xx and the a630 lack");
	else if (!strcasecmp(name, "VBIF") ||
		 is_among(vbif_countables, ARRAY_SIZE(vbif_countables), name))
		strcpy(suggestion->hint,
		       "; only KGSL offers the bus group VBIF, on a5xx and the a630");
}
