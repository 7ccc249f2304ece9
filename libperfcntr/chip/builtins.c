// SPDX-License-Identifier: MIT
#include "builtins.h"
#include "bus.h"

const char *perfcntr_chip_definitions(const struct perfcntr_chip *chip)
{
	return perfcntr_builtins[chip->gen->number].definitions;
}

const struct perfcntr_preset *perfcntr_chip_preset_at(const struct perfcntr_chip *chip,
						      unsigned int index)
{
	const struct perfcntr_builtins *builtins = &perfcntr_builtins[chip->gen->number];

	return index < builtins->num_presets ? &builtins->presets[index] : NULL;
}

const struct perfcntr_preset *perfcntr_chip_group_preset(const struct perfcntr_chip *chip,
							 unsigned int group)
{
	const struct perfcntr_builtins *builtins = &perfcntr_builtins[chip->gen->number];

	if (group >= chip->gen->num_groups)
		return NULL;
	if (&chip->gen->groups[group] == perfcntr_bus_group(chip))
		return perfcntr_bus_preset(chip);
	return &builtins->groups[group];
}
