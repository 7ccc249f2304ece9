// SPDX-License-Identifier: MIT
/* The power microcontroller of a6xx and later, and its helpers. It agrees to every request. */
#include "model.h"

/* From the GPU's base, as in the register XML. */
#define GMU_GX_SPTPRAC_POWER_CONTROL 0x1a881
#define GMU_BOOT_SLUMBER_OPTION 0x1cbf8
#define GMU_FIRMWARE_VERSION 0x1d3f8
#define GMU_CM3_SYSRESET 0x1f800
#define GMU_CM3_FW_INIT_RESULT 0x1f81c
#define GMU_ALWAYS_ON_COUNTER 0x1f888
#define A8XX_GMU_ALWAYS_ON_COUNTER 0x1f840
#define GMU_SPTPRAC_PWR_CLK_STATUS 0x1f8d0
#define GMU_RPMH_POWER_STATE 0x1f8ec
#define GMU_HFI_CTRL_STATUS 0x1f980
#define GMU_HFI_QTBL_ADDR 0x1f985
#define GMU_GMU2HOST_INTR_CLR 0x1f991
#define GMU_GMU2HOST_INTR_INFO 0x1f992
#define GMU_HOST2GMU_INTR_SET 0x1f994
#define GMU_RSCC_CONTROL_ACK 0x23b08
#define LEGACY_RSCC 0x23400
#define A8XX_RSCC 0x14000
#define A8XX_CX_MISC_SLICE_ENABLE_FINAL 0x27887
#define RSCC_STATUS0_DRV0 4

#define RSCC_ASLEEP (BIT(16) | BIT(30)) /* before a8xx, and on it */
#define FOUR_SLICES 0xf
#define LAST_LEGACY_FIRMWARE 0x20010004
#define SPTPRAC_ON 0x04
#define SPTPRAC_OFF 0x28
#define A6XX_GX_OFF BIT(6)
#define A7XX_GX_OFF BIT(0)
#define STATE_SLUMBER 15

/* Interrupts to the GMU. Each out-of-band request has its own acknowledgement. */
#define HFI_MESSAGE BIT(0)
#define LEGACY_BOOT_SLUMBER BIT(22)
#define LEGACY_REQUESTS (BIT(16) | BIT(17) | LEGACY_BOOT_SLUMBER | BIT(23))
#define PERFCOUNTER_REQUEST BIT(28)
#define PERFCOUNTER_ACK BIT(30)
#define GPU_REQUEST BIT(30)
#define GPU_ACK BIT(31)

/* The host-firmware interface: a table of queues, in dwords. */
enum {
	HFI_COMMAND_QUEUE = 6,
	HFI_RESPONSE_QUEUE = 18
};
enum {
	QUEUE_ADDRESS = 1,
	QUEUE_READ = 10,
	QUEUE_WRITE = 11,
	QUEUE_DWORDS = 1024
};
#define HFI_ACK_HEADER (126 | 4 << 8 | 1 << 16)
#define HFI_SEQUENCE_MASK 0xfff00000
#define HFI_PREPARE_SLUMBER 33

/* a7xx needs a system cache, and the always-on processor's mailbox. In dwords. */
#define LLCC_STATUS0 0xc003
enum {
	QMP_MAGIC = 0,
	QMP_VERSION = 1,
	QMP_REMOTE_LINK_STATE = 3,
	QMP_REMOTE_CHANNEL_STATE = 5,
	QMP_LOCAL_LINK_ACK = 10,
	QMP_LOCAL_CHANNEL_ACK = 12,
	QMP_MAILBOX_SIZE = 13,
	QMP_MAILBOX_OFFSET = 14,
	QMP_MAILBOX = 64,
};
#define QMP_UP 0xffff

/* The header of the boot loader's shared memory, which is left empty. */
enum {
	SMEM_VERSION = 23,
	SMEM_INITIALIZED = 48,
	SMEM_AVAILABLE = 50
};

static uint32_t *gmu;
static bool slumbering = true;

static uint32_t take(uint32_t offset)
{
	return __atomic_exchange_n(&gmu[offset], 0, __ATOMIC_SEQ_CST);
}

static uint32_t *queue_word(const uint32_t *queue, uint32_t index)
{
	return translate(STREAM_GMU, queue[QUEUE_ADDRESS] + 4 * (index % QUEUE_DWORDS));
}

static void answer_messages(void)
{
	uint32_t *commands = translate(STREAM_GMU, gmu[GMU_HFI_QTBL_ADDR]) + HFI_COMMAND_QUEUE;
	uint32_t *responses = commands - HFI_COMMAND_QUEUE + HFI_RESPONSE_QUEUE;
	uint32_t alignment = model.legacy_gmu ? 1 : 4;

	while (commands[QUEUE_READ] != commands[QUEUE_WRITE]) {
		uint32_t header = *queue_word(commands, commands[QUEUE_READ]);
		uint32_t ack[] = { HFI_ACK_HEADER | (header & HFI_SEQUENCE_MASK), header, 0, 0 };
		uint32_t end = commands[QUEUE_READ] + (header >> 8 & 0xff);

		slumbering |= (header & 0xff) == HFI_PREPARE_SLUMBER;
		commands[QUEUE_READ] = (end + alignment - 1) / alignment * alignment % QUEUE_DWORDS;
		for (uint32_t i = 0; i < ARRAY_SIZE(ack); i++)
			*queue_word(responses, responses[QUEUE_WRITE] + i) = ack[i];
		responses[QUEUE_WRITE] = (responses[QUEUE_WRITE] + ARRAY_SIZE(ack)) % QUEUE_DWORDS;
	}
	gmu[GMU_GMU2HOST_INTR_INFO] |= HFI_MESSAGE;
}

static uint32_t acknowledge(uint32_t requests)
{
	if (!model.legacy_gmu)
		return (requests & GPU_REQUEST ? GPU_ACK : 0) |
		       (requests & PERFCOUNTER_REQUEST ? PERFCOUNTER_ACK : 0);
	if (requests & LEGACY_BOOT_SLUMBER)
		gmu[GMU_RPMH_POWER_STATE] = gmu[GMU_BOOT_SLUMBER_OPTION] ? STATE_SLUMBER : 0;
	return (requests & LEGACY_REQUESTS) << 8;
}

static uint32_t *rscc(void)
{
	if (model.generation == 8)
		return &gmu[A8XX_RSCC];
	return model.legacy_gmu ? &gmu[LEGACY_RSCC] : physical(RSCC_BASE);
}

void gmu_react(void)
{
	uint32_t requests = take(GMU_HOST2GMU_INTR_SET);

	if (gmu[GMU_CM3_SYSRESET]) {
		gmu[GMU_RPMH_POWER_STATE] = 0;
		slumbering = false;
	} else {
		gmu[GMU_CM3_FW_INIT_RESULT] =
			gmu[GMU_FIRMWARE_VERSION] <= LAST_LEGACY_FIRMWARE ? 0xbabeface : 0x100;
	}
	gmu[GMU_HFI_CTRL_STATUS] = 1;
	gmu[GMU_RSCC_CONTROL_ACK] = BIT(1);
	gmu[GMU_SPTPRAC_PWR_CLK_STATUS] =
		gmu[GMU_GX_SPTPRAC_POWER_CONTROL] & 1 ? SPTPRAC_ON : SPTPRAC_OFF;
	rscc()[RSCC_STATUS0_DRV0] |= RSCC_ASLEEP;
	physical(QMP_BASE)[QMP_MAILBOX] = 0;

	gmu[GMU_GMU2HOST_INTR_INFO] &= ~take(GMU_GMU2HOST_INTR_CLR);
	gmu[GMU_GMU2HOST_INTR_INFO] |= acknowledge(requests);
	if (requests & HFI_MESSAGE)
		answer_messages();
}

bool gmu_is_awake(void)
{
	return !slumbering && !gmu[GMU_CM3_SYSRESET];
}

void gmu_refresh(void)
{
	split(&gmu[model.generation == 8 ? A8XX_GMU_ALWAYS_ON_COUNTER : GMU_ALWAYS_ON_COUNTER],
	      always_on_ticks());
}

void gmu_init(void)
{
	uint32_t *qmp = physical(QMP_BASE), *smem = physical(SMEM_BASE);

	gmu = physical(GPU_BASE);
	gmu[A8XX_CX_MISC_SLICE_ENABLE_FINAL] = FOUR_SLICES;
	smem[SMEM_VERSION] = 11 << 16;
	smem[SMEM_INITIALIZED] = 1;
	smem[SMEM_AVAILABLE] = 0x10000;
	physical(LLCC_BASE)[LLCC_STATUS0] = 1 << 28; /* one bank */
	qmp[QMP_MAGIC] = 0x4d41494c;
	qmp[QMP_VERSION] = 1;
	qmp[QMP_REMOTE_LINK_STATE] = QMP_UP;
	qmp[QMP_REMOTE_CHANNEL_STATE] = QMP_UP;
	qmp[QMP_LOCAL_LINK_ACK] = QMP_UP;
	qmp[QMP_LOCAL_CHANNEL_ACK] = QMP_UP;
	qmp[QMP_MAILBOX_SIZE] = 0x100;
	qmp[QMP_MAILBOX_OFFSET] = 4 * QMP_MAILBOX;
}

/* Only the status says so, and only until msm next writes to the GMU. */
void gmu_show_collapse(void)
{
	gmu[GMU_SPTPRAC_PWR_CLK_STATUS] |= model.generation == 6 ? A6XX_GX_OFF : A7XX_GX_OFF;
}
