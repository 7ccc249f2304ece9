// SPDX-License-Identifier: MIT
/* Hooks the loads and stores of the guest's modules, and passes those that reach a device on. */
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

#define EXPORT __attribute__((visibility("default")))

/* Version 1 of QEMU's plugin interface, for which Debian ships no header. */
struct qemu_block;
struct qemu_insn;
struct qemu_hwaddr;
enum {
	QEMU_NO_REGISTERS = 0,
	QEMU_LOADS_AND_STORES = 3
};

void qemu_plugin_register_vcpu_tb_trans_cb(uint64_t id, void (*)(uint64_t, struct qemu_block *));
void qemu_plugin_register_vcpu_insn_exec_cb(struct qemu_insn *insn, void (*)(unsigned int, void *),
					    int flags, void *data);
void qemu_plugin_register_vcpu_mem_cb(struct qemu_insn *insn,
				      void (*)(unsigned int, uint32_t, uint64_t, void *), int flags,
				      int kinds, void *data);
size_t qemu_plugin_tb_n_insns(const struct qemu_block *block);
struct qemu_insn *qemu_plugin_tb_get_insn(const struct qemu_block *block, size_t index);
uint64_t qemu_plugin_insn_vaddr(const struct qemu_insn *insn);
const void *qemu_plugin_insn_data(const struct qemu_insn *insn);
struct qemu_hwaddr *qemu_plugin_get_hwaddr(uint32_t info, uint64_t address);
bool qemu_plugin_hwaddr_is_io(const struct qemu_hwaddr *hwaddr);
uint64_t qemu_plugin_hwaddr_phys_addr(const struct qemu_hwaddr *hwaddr);
bool qemu_plugin_mem_is_store(uint32_t info);
EXPORT int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv);

EXPORT int qemu_plugin_version = 1;

struct model model;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/*
 * QEMU gives a load's address only afterwards, which is too late to supply its value. So remember
 * which instructions have loaded a register, by a hash of their address, and refresh before those.
 */
static _Atomic bool register_loaders[1 << 22];

static _Atomic bool *loads_registers(uint64_t pc)
{
	return &register_loaders[pc / 4 % ARRAY_SIZE(register_loaders)];
}

static bool within(const struct board_range *range, uint64_t address)
{
	return address >= range->start && address < range->end;
}

static void refresh(uint64_t pc)
{
	gpu_refresh(within(&model.board->msm, pc));
	gmu_refresh();
}

static void before_load(unsigned int cpu, void *pc)
{
	if (!*loads_registers((uintptr_t)pc))
		return;
	pthread_mutex_lock(&lock);
	refresh((uintptr_t)pc);
	pthread_mutex_unlock(&lock);
}

/* On a8xx only the GMU switches GX. CX may outlast a suspend, since the IOMMU shares it. */
static bool has_power(void)
{
	if (model.generation == 8)
		return model.board->powered[BOARD_CX] && gmu_is_awake();
	return model.board->powered[BOARD_GX];
}

static void dispatch(uint64_t address, bool store, bool by_msm)
{
	uint32_t offset = (address - GPU_BASE) / 4;

	if (address < GPU_BASE + GPU_SIZE) {
		rules_check_access(offset, store, by_msm);
		(store ? gpu_stored : gpu_loaded)(offset, by_msm);
	} else if (address == BOARD_BASE + offsetof(struct board_page, doorbell)) {
		control_run();
	} else if (store) {
		gmu_react();
		gpu_set_power(has_power());
	}
}

static void after_access(unsigned int cpu, uint32_t info, uint64_t virtual, void *data)
{
	const struct qemu_hwaddr *hwaddr = qemu_plugin_get_hwaddr(info, virtual);
	bool store = qemu_plugin_mem_is_store(info);
	uint64_t address, pc = (uintptr_t)data;

	if (!hwaddr || qemu_plugin_hwaddr_is_io(hwaddr))
		return;
	address = qemu_plugin_hwaddr_phys_addr(hwaddr);
	if (address < GPU_BASE || address >= LLCC_BASE)
		return;

	pthread_mutex_lock(&lock);
	dispatch(address, store, within(&model.board->msm, pc));
	/* In case the next load is by an instruction that has not been seen yet. */
	refresh(pc);
	pthread_mutex_unlock(&lock);
	if (!store)
		*loads_registers(pc) = true;
}

/* readl() and writel() are a 32-bit LDR or STR, in one of two families of addressing modes. */
static bool is_word_access(uint32_t opcode)
{
	return (opcode & 0xfe800000) == 0xb8000000;
}

static void translated(uint64_t id, struct qemu_block *block)
{
	for (size_t i = 0; i < qemu_plugin_tb_n_insns(block); i++) {
		struct qemu_insn *insn = qemu_plugin_tb_get_insn(block, i);
		uint64_t pc = qemu_plugin_insn_vaddr(insn);
		void *data =
			(void *)(uintptr_t)pc; /* NOLINT(performance-no-int-to-ptr): a cookie */
		uint32_t opcode;

		memcpy(&opcode, qemu_plugin_insn_data(insn), sizeof(opcode));
		if (!within(&model.board->modules, pc) || !is_word_access(opcode))
			continue;
		if (opcode & BIT(22))
			qemu_plugin_register_vcpu_insn_exec_cb(insn, before_load, QEMU_NO_REGISTERS,
							       data);
		qemu_plugin_register_vcpu_mem_cb(insn, after_access, QEMU_NO_REGISTERS,
						 QEMU_LOADS_AND_STORES, data);
	}
}

/* Returns N from the argument NAME=N, or -1. */
static int argument(int argc, char **argv, const char *name)
{
	size_t length = strlen(name);

	for (int i = 0; i < argc; i++)
		if (!strncmp(argv[i], name, length) && argv[i][length] == '=')
			return (int)strtol(argv[i] + length + 1, NULL, 10);
	return -1;
}

int qemu_plugin_install(uint64_t id, const void *info, int argc, char **argv)
{
	model.generation = argument(argc, argv, "generation");
	model.legacy_gmu = argument(argc, argv, "legacy_gmu") == 1;
	model.qtest_fd = argument(argc, argv, "qtest");
	model.report_fd = argument(argc, argv, "report");
	if (!groups_of(model.generation) || !memory_init(argument(argc, argv, "ram")))
		return -1;

	model.gpu = physical(GPU_BASE);
	model.board = (struct board_page *)physical(BOARD_BASE);
	counters_init();
	gpu_init();
	gmu_init();
	qemu_plugin_register_vcpu_tb_trans_cb(id, translated);
	return 0;
}
