// SPDX-License-Identifier: GPL-2.0 OR MIT
#include "tables.h"

const struct perfcntr_chip *perfcntr_table_chip_by_name(const char *name)
{
	const struct perfcntr_chip_alias *alias;

	for (u32 i = 0; i < perfcntr_num_chips; i++)
		if (!strcasecmp(perfcntr_chips[i].name, name))
			return &perfcntr_chips[i];
	for (alias = perfcntr_chip_aliases; alias->name; alias++)
		if (!strcasecmp(alias->name, name))
			return alias->chip;
	return NULL;
}

const struct perfcntr_chip *perfcntr_table_chip_by_id(u32 chip_id)
{
	const struct perfcntr_chip_alias *alias;

	for (u32 i = 0; i < perfcntr_num_chips; i++)
		if (perfcntr_chips[i].id == (chip_id & ~perfcntr_chips[i].gen->revision_mask))
			return &perfcntr_chips[i];
	for (alias = perfcntr_chip_aliases; alias->name; alias++)
		if (alias->id == (chip_id & ~alias->chip->gen->revision_mask))
			return alias->chip;
	return NULL;
}

const struct perfcntr_group_table *perfcntr_table_group(const struct perfcntr_generation *gen,
							const char *name)
{
	for (u32 i = 0; i < gen->num_groups; i++)
		if (!strcasecmp(gen->groups[i].name, name))
			return &gen->groups[i];
	return NULL;
}

const struct perfcntr_countable *perfcntr_table_countable(const struct perfcntr_group_table *group,
							  u32 id)
{
	/* Ids rise and seldom skip, so an id sits at its own index or a little below. */
	u32 index = min(id, group->num_countables - 1);

	while (index && group->countables[index].id > id)
		index--;
	return group->countables[index].id == id ? &group->countables[index] : NULL;
}
