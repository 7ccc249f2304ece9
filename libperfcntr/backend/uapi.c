// SPDX-License-Identifier: MIT
/* From the module's structs, which the simulator uses too, to the library's. */
#include "backend.h"

void perfcntr_slot_from_uapi(const struct perfcntr_chip *chip, const struct perfcntr_ioc_slot *slot,
			     struct perfcntr_slot_info *info)
{
	size_t length = 0;

	info->used = slot->num_holders;
	info->unverifiable = slot->flags & PERFCNTR_IOC_SLOT_UNVERIFIABLE;
	info->counter =
		info->used ? perfcntr_counter_index(chip, slot->group, slot->countable) : -1;
	for (u32 i = 0; i < min(slot->num_holders, PERFCNTR_IOC_MAX_HOLDERS); i++) {
		const struct perfcntr_ioc_holder *holder = &slot->holders[i];

		if (holder->pid && length < sizeof(info->holders))
			length += snprintf(info->holders + length, sizeof(info->holders) - length,
					   "%s%.16s (%d)", length ? ", " : "", holder->comm,
					   holder->pid);
	}
}

static uint8_t status_from_uapi(u8 status)
{
	static const uint8_t statuses[] = {
		[PERFCNTR_IOC_COUNTING] = PERFCNTR_OK,	 [PERFCNTR_IOC_PENDING] = PERFCNTR_LOST,
		[PERFCNTR_IOC_ASLEEP] = PERFCNTR_ASLEEP, [PERFCNTR_IOC_RESET] = PERFCNTR_RESET,
		[PERFCNTR_IOC_STOLEN] = PERFCNTR_STOLEN,
	};

	return status < ARRAY_SIZE(statuses) ? statuses[status] : PERFCNTR_LOST;
}

void perfcntr_readings_from_uapi(const struct perfcntr_ioc_value *values, u32 count,
				 struct perfcntr_reading *readings)
{
	for (u32 i = 0; i < count; i++)
		readings[i] = (struct perfcntr_reading){
			.total = values[i].total,
			.gaps = values[i].gaps,
			.status = status_from_uapi(values[i].status),
			.last_gap = status_from_uapi(values[i].last_gap),
		};
}

int perfcntr_ring_next(struct perfcntr_ioc_ring *ring, u32 count, struct perfcntr_reading *readings,
		       uint64_t *time_ns, uint64_t *lost)
{
	u32 tail = ring->tail;
	size_t offset =
		ring->data_offset + (size_t)(tail & (ring->capacity - 1)) * ring->record_size;
	const struct perfcntr_ioc_record *record = (const void *)((const char *)ring + offset);

	if (smp_load_acquire(&ring->head) == tail)
		return 0;
	*time_ns = record->time_ns;
	*lost = record->lost;
	perfcntr_readings_from_uapi(record->values, count, readings);
	smp_store_release(&ring->tail, tail + 1);
	return 1;
}
