// SPDX-License-Identifier: MIT
/* The GPU's register window: power, status, interrupts, and what a load or a store sets off. */
#include <stdio.h>
#include <string.h>
#include <sys/socket.h>
#include <time.h>

#include "model.h"

#define RBBM_SW_RESET_CMD 0x43
#define VBIF_XIN_HALT_CTRL1 0x3081
#define A5XX_GPMU_SP_PWR_CLK_STATUS 0xa88b
#define A5XX_GPMU_RBCCU_PWR_CLK_STATUS 0xa88d
#define A5XX_GPMU_GENERAL_0 0xa8e0
#define A6XX_RBBM_GBIF_HALT_ACK 0x17
#define A6XX_GBIF_HALT_ACK 0x3c46
#define A8XX_RBBM_GBIF_HALT_ACK 0xb
#define A8XX_RBBM_CGC_P2S_STATUS 0x9f
#define A8XX_RBBM_PERFCTR_FLUSH_HOST_STATUS 0x1a1
#define A8XX_RBBM_PERFCTR_FLUSH_HOST_CMD 0x44c

#define STATUS_BUSY (BIT(23) | BIT(22) | BIT(18))

#define GICD_ISPENDR 0x8000200
#define GPU_IRQ (32 + 200)

static const struct layout a5xx_layout = {
	.perfctr_cntl = 0x464,
	.always_on = 0x4d2,
	.status = 0x4f5,
	.int_status = 0x4e1,
	.int_clear = 0x37,
	.protect_cntl = 0x8a0,
	.protect = 0x880,
	.protect_entries = 32,
};

/* And a7xx. */
static const struct layout a6xx_layout = {
	.perfctr_cntl = 0x500,
	.always_on = 0x980,
	.status = 0x210,
	.int_status = 0x201,
	.int_clear = 0x37,
	.protect_cntl = 0x84f,
	.protect = 0x850,
	.protect_entries = 48,
	.zero_counters = 0x50e,
	.aperture = 0xa00,
};

static const struct layout a8xx_layout = {
	.perfctr_cntl = 0x460,
	.always_on = 0x8e7,
	.status = 0x12,
	.int_status = 0x6a,
	.int_clear = 0x61,
	.protect_cntl = 0x84e,
	.protect = 0x850,
	.protect_entries = 64,
	.zero_counters = 0x449,
	.aperture = 0x81c,
};

uint64_t host_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* 19.2 MHz */
uint64_t always_on_ticks(void)
{
	return host_ns() * 12 / 625;
}

enum pipe gpu_aperture(void)
{
	return model.generation < 7 ? PIPE_NONE :
				      model.gpu[model.layout->aperture] >> 12 & PIPE_BOTH;
}

/* Whatever msm polls for, such as a halted bus or a running power controller, is always so. */
static void reset(void)
{
	memset(model.gpu, 0, GPU_SIZE);
	model.gpu[VBIF_XIN_HALT_CTRL1] = 0xf;
	if (model.generation == 5) {
		model.gpu[A5XX_GPMU_SP_PWR_CLK_STATUS] = BIT(20);
		model.gpu[A5XX_GPMU_RBCCU_PWR_CLK_STATUS] = BIT(20);
		model.gpu[A5XX_GPMU_GENERAL_0] = 0xbabeface;
	} else if (model.generation == 8) {
		model.gpu[A6XX_GBIF_HALT_ACK] = 3;
		model.gpu[A8XX_RBBM_GBIF_HALT_ACK] = 1;
		model.gpu[A8XX_RBBM_CGC_P2S_STATUS] = 1;
		model.gpu[A8XX_RBBM_PERFCTR_FLUSH_HOST_STATUS] = 1;
	} else {
		model.gpu[A6XX_GBIF_HALT_ACK] = 3;
		model.gpu[A6XX_RBBM_GBIF_HALT_ACK] = 1;
	}
	model.hung = false;
	model.resets++;
	counters_reset();
	rules_note_reset();
}

void gpu_init(void)
{
	static const struct layout *const layouts[] = {
		[5] = &a5xx_layout, [6] = &a6xx_layout, [7] = &a6xx_layout, [8] = &a8xx_layout
	};

	model.layout = layouts[model.generation];
	reset();
	model.resets = 0;
}

void gpu_set_power(bool on)
{
	if (model.powered && !on)
		reset();
	model.powered = on;
}

void gpu_refresh(bool for_msm)
{
	split(&model.gpu[model.layout->always_on], always_on_ticks());
	if (model.generation < 8)
		counters_show();
	if (!for_msm)
		model.gpu[model.layout->status] = model.busy || model.hung ? STATUS_BUSY : 0;
}

void gpu_loaded(uint32_t offset, bool by_msm)
{
	const struct slot *slot = slot_by_counter(offset);

	model.reads += !by_msm;
	if (slot)
		counters_latch(slot);
	/* msm polls for idle only when it has no work queued, so the pretence would fail it. */
	if (by_msm && offset == model.layout->status && !model.hung)
		model.gpu[offset] = 0;
}

void gpu_stored(uint32_t offset, bool by_msm)
{
	uint32_t value = model.gpu[offset];

	model.writes += !by_msm;
	if (slot_by_select(offset)) {
		model.cpu_selects += !by_msm;
		counters_select(offset, gpu_aperture(), value);
	} else if (offset == model.layout->perfctr_cntl) {
		counters_set_enabled(value & 1);
	} else if (offset == model.layout->aperture && model.generation >= 7) {
		counters_aperture_moved();
	} else if (offset == A8XX_RBBM_PERFCTR_FLUSH_HOST_CMD && model.generation == 8) {
		counters_show();
	} else if (offset == model.layout->int_clear) {
		model.gpu[model.layout->int_status] &= ~value;
	} else if (offset == RBBM_SW_RESET_CMD && value && model.generation == 5) {
		reset();
	} else {
		ring_stored(offset);
	}
}

/* A plugin cannot raise an interrupt, but QEMU's test protocol can write to the controller. */
void gpu_interrupt(uint32_t cause)
{
	char replies[256];

	model.gpu[model.layout->int_status] |= cause;
	recv(model.qtest_fd, replies, sizeof(replies), MSG_DONTWAIT);
	dprintf(model.qtest_fd, "writel %#x %#x\n", GICD_ISPENDR + GPU_IRQ / 32 * 4,
		BIT(GPU_IRQ % 32));
}
