// SPDX-License-Identifier: MIT
#include <pthread.h>

#include "unknown.h"

#define FIRST_GENERATION 5

static struct perfcntr_chip stand_ins[] = {
	{ .name = "unknown-a5xx" },
	{ .name = "unknown-a6xx" },
	{ .name = "unknown-a7xx" },
	{ .name = "unknown-a8xx" },
};

/* Each gets every group of its generation. The driver tells which of them the chip lacks. */
static void find_generations(void)
{
	for (u32 i = 0; i < perfcntr_num_chips; i++) {
		const struct perfcntr_generation *gen = perfcntr_chips[i].gen;
		u32 index = gen->number - FIRST_GENERATION;

		if (index < ARRAY_SIZE(stand_ins) &&
		    (!stand_ins[index].gen || stand_ins[index].gen->num_groups < gen->num_groups))
			stand_ins[index].gen = gen;
	}
}

static const struct perfcntr_chip *stand_in(u32 generation)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	pthread_once(&once, find_generations);
	return &stand_ins[generation - FIRST_GENERATION];
}

const struct perfcntr_chip *perfcntr_chip_or_unknown(u32 chip_id)
{
	const struct perfcntr_chip *chip = perfcntr_table_chip_by_id(chip_id);

	if (chip)
		return chip;
	switch (chip_id >> 24) {
	case 0x05:
		return stand_in(5);
	case 0x06:
		return stand_in(6);
	case 0x07: /* the a70x are a6xx inside */
		return stand_in(chip_id >> 16 == 0x0700 ? 6 : 7);
	case 0x43:
		return stand_in(7);
	case 0x44:
		return stand_in(8);
	default:
		return NULL;
	}
}

const struct perfcntr_chip *perfcntr_unknown_chip_by_name(const char *name)
{
	for (u32 i = 0; i < ARRAY_SIZE(stand_ins); i++)
		if (!strcasecmp(stand_ins[i].name, name))
			return stand_in(FIRST_GENERATION + i);
	return NULL;
}
