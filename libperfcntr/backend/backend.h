/* SPDX-License-Identifier: MIT */
/* What a back end supplies. Names, messages, differences and blocks are handled above it. */
#ifndef PERFCNTR_BACKEND_H
#define PERFCNTR_BACKEND_H

#include <pthread.h>

#include "kernel/uapi/perfcntr.h"
#include "registers/tables.h"
#include "base/internal.h"

/* Holds "BACKEND:..." from perfcntr_device_share(); the rest is the back end's own. */
#define PERFCNTR_SHARED_ENV "PERFCNTR_SHARED"
#define PERFCNTR_SHARED_MODULE "module:"

/* A back end embeds this, and fills in all but the lock. */
struct perfcntr_device {
	const struct perfcntr_backend *backend;
	const struct perfcntr_chip *chip;
	char path[256];
	u64 max_freq_hz;
	u32 capabilities;
	bool simulated;
	bool virtual_clock;
	pthread_mutex_t lock; /* for the back end's own use */
	char shared[320];
};

struct perfcntr_stream;

struct perfcntr_counters {
	struct perfcntr_device *device;
	void *claim; /* the back end's */
	struct perfcntr_stream *stream; /* one allocation, or NULL */
	u32 count;
	struct perfcntr_ioc_counter counters[]; /* may repeat; groups index the chip's table */
};

/**
 * struct perfcntr_backend - Each op returns 0, or a negative errno value with the message set.
 * @close: Free the device.
 * @describe_slot: Optional. Fill in used, counter and holders.
 * @claim: Reserve and program, all or nothing. With -EBUSY for a full group, set @failed to the
 *	   index of the counter that did not fit, and the caller writes the message.
 * @release: Undo @claim, and any stream.
 * @read: Read all counters, and repair those that stopped. Also allowed while streaming.
 * @start_stream: Optional, with the next three; without them, a stream is made of calls to @read.
 * @wait_stream: Wait for the watermark, or until @deadline_ns (U64_MAX: never). May give -EINTR.
 * @next_record: Take the oldest record without waiting. Returns 1, or 0 if there is none. The first
 *		 record is the baseline.
 * @stop_stream: Add a last record and stop.
 * @now: Optional. A clock other than CLOCK_BOOTTIME.
 * @sleep_until: Optional. Wait on that clock, or keep the GPU awake while waiting.
 * @share: Optional. Clear close-on-exec, and write NAME=VALUE into the device's @shared.
 * @inject: Optional.
 *
 * Ops on different counters of one device may run at the same time.
 */
struct perfcntr_backend {
	const char *name;
	void (*close)(struct perfcntr_device *device);
	int (*describe_slot)(struct perfcntr_device *device, u32 group, u32 slot,
			     struct perfcntr_slot_info *info);
	int (*claim)(struct perfcntr_counters *counters, u32 *failed);
	void (*release)(struct perfcntr_counters *counters);
	int (*read)(struct perfcntr_counters *counters, struct perfcntr_reading *readings,
		    uint64_t *time_ns);
	int (*start_stream)(struct perfcntr_counters *counters, struct perfcntr_ioc_stream *config);
	int (*wait_stream)(struct perfcntr_counters *counters, u64 deadline_ns);
	int (*next_record)(struct perfcntr_counters *counters, struct perfcntr_reading *readings,
			   uint64_t *time_ns, uint64_t *lost);
	int (*stop_stream)(struct perfcntr_counters *counters);
	u64 (*now)(struct perfcntr_device *device);
	int (*sleep_until)(struct perfcntr_device *device, u64 time_ns);
	int (*share)(struct perfcntr_device *device);
	int (*inject)(struct perfcntr_device *device, const char *fault);
};

int perfcntr_sim_open(const char *spec, struct perfcntr_device **device);
int perfcntr_module_open(const char *path, const struct perfcntr_open_opts *opts,
			 struct perfcntr_device **device);
/* @shared starts with PERFCNTR_SHARED_MODULE. */
int perfcntr_module_open_shared(const char *shared, struct perfcntr_device **device);

/* device.c */
u64 perfcntr_boottime(void);
int perfcntr_sleep_boottime(u64 time_ns);
int perfcntr_counter_index(const struct perfcntr_chip *chip, u32 group, u32 countable); /* or -1 */

/* uapi.c: from the module's structs, which the simulator uses too, to the library's. */
void perfcntr_slot_from_uapi(const struct perfcntr_chip *chip, const struct perfcntr_ioc_slot *slot,
			     struct perfcntr_slot_info *info);
void perfcntr_readings_from_uapi(const struct perfcntr_ioc_value *values, u32 count,
				 struct perfcntr_reading *readings);
int perfcntr_ring_next(struct perfcntr_ioc_ring *ring, u32 count, struct perfcntr_reading *readings,
		       uint64_t *time_ns, uint64_t *lost);

/* perfcntr_reading_delta(), for inner loops. */
static inline enum perfcntr_status perfcntr_delta(const struct perfcntr_reading *from,
						  const struct perfcntr_reading *to,
						  uint64_t *count)
{
	if (from->gaps != to->gaps)
		return to->last_gap ? to->last_gap : PERFCNTR_LOST;
	if (from->status || to->status)
		return from->status ? from->status : to->status;
	if (to->total < from->total)
		return PERFCNTR_RESET;
	*count = to->total - from->total;
	return PERFCNTR_OK;
}

#endif
