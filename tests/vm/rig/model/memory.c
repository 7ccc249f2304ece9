// SPDX-License-Identifier: MIT
/* Guest RAM, and the ARM SMMUv2 through which the GPU and the GMU reach it. */
#include <inttypes.h>
#include <sys/mman.h>

#include "model.h"

#define SMMU_IDR0 8
#define SMMU_IDR1 9
#define SMMU_IDR2 10
#define SMMU_SMR(n) (0x200 + (n))
#define SMMU_S2CR(n) (0x300 + (n))
#define SMMU_BANK(n) (0x2000 + 0x400 * (n))
#define BANK_TTBR0 8
#define BANK_TTBR1 10
#define SMR_VALID BIT(31)
#define SMR_ID_MASK 0x7fff
#define BANKS 8

#define ENTRY_VALID BIT(0)
#define ENTRY_TABLE BIT(1)
#define ENTRY_ADDRESS_MASK 0xfffffffff000ULL

static uint8_t *ram;
static uint32_t *smmu;

bool memory_init(int ram_fd)
{
	ram = mmap(NULL, RAM_SIZE, PROT_READ | PROT_WRITE, MAP_SHARED, ram_fd, 0);
	if (ram == MAP_FAILED)
		return false;

	smmu = physical(SMMU_BASE);
	/* Stage 1, stream matching, no AArch32 tables, coherent walks, 15-bit stream ids. */
	smmu[SMMU_IDR0] = BIT(30) | BIT(27) | BIT(25) | BIT(14) | 15 << 9 | BANKS;
	/* Eight global pages before the banks. */
	smmu[SMMU_IDR1] = 2 << 28 | BANKS;
	/* 4 KiB pages, and 48-bit addresses throughout. */
	smmu[SMMU_IDR2] = BIT(12) | 0x555;
	return true;
}

uint32_t *physical(uint64_t address)
{
	return address - RAM_BASE < RAM_SIZE ? (uint32_t *)(ram + (address - RAM_BASE)) : NULL;
}

static uint32_t *bank_of(enum stream stream)
{
	for (int i = 0; i < BANKS; i++)
		if ((smmu[SMMU_SMR(i)] & (SMR_VALID | SMR_ID_MASK)) == (SMR_VALID | stream))
			return &smmu[SMMU_BANK(smmu[SMMU_S2CR(i)] % BANKS)];
	return NULL;
}

static uint32_t *walk(uint64_t entry, uint64_t address)
{
	for (int shift = 39;; shift -= 9) {
		const uint32_t *table = physical(entry & ENTRY_ADDRESS_MASK);

		if (!table)
			return NULL;
		entry = join(&table[2 * (address >> shift & 511)]);
		if (!(entry & ENTRY_VALID))
			return NULL;
		if (shift == 12 || !(entry & ENTRY_TABLE))
			return physical((entry & ENTRY_ADDRESS_MASK) + address % (1ULL << shift));
	}
}

uint32_t *translate(enum stream stream, uint64_t address)
{
	static uint32_t scratch[2];
	const uint32_t *bank = bank_of(stream);
	int root = address >> 48 & 1 ? BANK_TTBR1 : BANK_TTBR0;
	uint32_t *word = bank ? walk(join(&bank[root]), address) : NULL;

	if (word)
		return word;
	report("IOMMU fault at %#" PRIx64 " by the %s", address,
	       stream == STREAM_GPU ? "GPU" : "GMU");
	split(scratch, 0);
	return scratch;
}

uint32_t *gpu_memory(uint64_t address, uint64_t index)
{
	return translate(STREAM_GPU, address + 4 * index);
}

void smmu_switch_gpu_table(uint64_t table)
{
	uint32_t *bank = bank_of(STREAM_GPU);

	if (bank)
		split(&bank[BANK_TTBR0], table);
}
