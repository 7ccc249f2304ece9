// SPDX-License-Identifier: MIT
/* The ranges of registers that msm, through CP_PROTECT, puts out of programs' reach. */
#include "model.h"

#define PROTECTION_ON BIT(0)
#define LAST_RANGE_IS_ENDLESS BIT(3)

#define A5XX_NO_WRITES BIT(29)
#define A5XX_NO_READS BIT(30)
#define A6XX_NO_READS BIT(31)

#define A8XX_CP_PROTECT_PIPE_15 0x8af

struct range {
	uint32_t first, last;
	bool no_reads, no_writes;
};

static struct range a5xx_range(uint32_t entry)
{
	uint32_t length = BIT(entry >> 24 & 31), first = (entry & 0xfffff) / 4 & ~(length - 1);

	return (struct range){ first, first + length - 1, entry & A5XX_NO_READS,
			       entry & A5XX_NO_WRITES };
}

static struct range a6xx_range(uint32_t entry)
{
	uint32_t first = entry & REGISTER_MASK;

	return (struct range){ first, first + (entry >> 18 & 0x1fff), entry & A6XX_NO_READS,
			       entry != 0 };
}

static bool forbids(struct range range, uint32_t offset, bool write)
{
	return offset >= range.first && offset <= range.last &&
	       (write ? range.no_writes : range.no_reads);
}

static bool is_protected(uint32_t offset, bool write)
{
	const struct layout *layout = model.layout;
	uint32_t control = model.gpu[layout->protect_cntl];
	struct range range = { 0 };

	if (!(control & PROTECTION_ON))
		return false;
	for (uint32_t i = 0; i < layout->protect_entries; i++) {
		uint32_t entry = model.gpu[layout->protect + i];

		if (!entry)
			continue;
		range = model.generation == 5 ? a5xx_range(entry) : a6xx_range(entry);
		if (forbids(range, offset, write))
			return true;
	}
	if (model.generation == 5 || !(control & LAST_RANGE_IS_ENDLESS))
		return false;
	if (model.generation == 8)
		range = a6xx_range(model.gpu[A8XX_CP_PROTECT_PIPE_15]);
	range.last = REGISTER_MASK;
	return forbids(range, offset, write);
}

bool protect_check(uint32_t offset, bool write)
{
	if (!is_protected(offset, write))
		return true;
	report("an indirect buffer %s register %#x, which msm protects", write ? "wrote" : "read",
	       offset);
	return false;
}
