/* Devices: reserving, reading and streaming raw counters. */

struct perfcntr_device;
struct perfcntr_counters;

struct perfcntr_open_opts {
	size_t size;
	const char *render_node; /* the GPU's DRM node, if it should not be searched for */
};

/**
 * perfcntr_device_open() - Open a GPU.
 * @spec: A node's path, or sim[:CHIP][,seed=N][,clock=virtual][,workload=W][,at=TIME:FAULT]...
 *	  NULL takes the device that a parent shared, else $PERFCNTR_DEVICE, else the real GPU. It
 *	  never falls back to the simulator.
 *
 * Return: 0, -ENODEV if there is no GPU, -EPERM or -EACCES without the privilege, or -EINVAL for a
 * bad @spec. The message says what was tried and what to do.
 */
int perfcntr_device_open(const char *spec, const struct perfcntr_open_opts *opts,
			 struct perfcntr_device **device);
void perfcntr_device_close(struct perfcntr_device *device);

enum perfcntr_capability {
	PERFCNTR_CAN_READ_NOW = 1 << 0, /* otherwise a read waits for the next record */
	PERFCNTR_CAN_SHARE = 1 << 1, /* other processes can measure at the same time */
	PERFCNTR_CAN_STREAM = 1 << 2, /* otherwise samples are taken only while a read waits */
	PERFCNTR_CAN_NAME_HOLDERS = 1 << 3,
};

struct perfcntr_device_info {
	size_t size;
	const struct perfcntr_chip *chip;
	const char *path; /* opens this device again */
	const char *backend; /* "module", "msm", "kgsl" or "sim" */
	uint64_t max_freq_hz; /* 0 if unknown */
	uint32_t capabilities;
	bool simulated;
	bool virtual_clock;
};

int perfcntr_device_describe(const struct perfcntr_device *device,
			     struct perfcntr_device_info *info);

struct perfcntr_slot_info {
	size_t size;
	uint32_t select; /* dword offsets */
	uint32_t lo;
	uint32_t hi;
	bool reserved; /* by the kernel driver */
	bool used;
	int counter; /* what a used slot counts; -1 if the back end cannot tell */
	char holders[256]; /* "name (pid), ...", as far as known */
};

int perfcntr_device_describe_slot(struct perfcntr_device *device, unsigned int group,
				  unsigned int slot, struct perfcntr_slot_info *info);

/** perfcntr_device_now() - The device's clock in nanoseconds: CLOCK_BOOTTIME, unless virtual. */
uint64_t perfcntr_device_now(struct perfcntr_device *device);

/** perfcntr_device_sleep_until() - Wait on the device's clock. Return: 0 or -EINTR. */
int perfcntr_device_sleep_until(struct perfcntr_device *device, uint64_t time_ns);

/**
 * perfcntr_device_share() - Let a program that this process executes use the open device.
 * @setting: Receives NAME=VALUE, to be put in that program's environment.
 *
 * Clears close-on-exec on the device's files, so call it just before executing that program.
 *
 * Return: 0, or -EOPNOTSUPP if the back end's privilege does not travel with a file.
 */
int perfcntr_device_share(struct perfcntr_device *device, const char **setting);

/**
 * perfcntr_device_inject() - Disturb the library's simulator with a fault such as "reset".
 *
 * Return: 0, -EINVAL for an unknown fault, or -EOPNOTSUPP on another back end.
 */
int perfcntr_device_inject(struct perfcntr_device *device, const char *fault);

/**
 * perfcntr_counters_new() - Reserve and program counters by name, all or nothing.
 *
 * Return: 0, -ENOENT for an unknown name, or -EBUSY if a group is full; the message then gives the
 * group, its size and who holds it.
 */
int perfcntr_counters_new(struct perfcntr_device *device, const char *const *names, size_t count,
			  struct perfcntr_counters **counters);
void perfcntr_counters_free(struct perfcntr_counters *counters);

/** struct perfcntr_reading - A running total. Compare two with perfcntr_reading_delta(). */
struct perfcntr_reading {
	uint64_t total; /* never decreases; stands still during a gap */
	uint32_t gaps; /* how often counting was interrupted */
	uint8_t status; /* PERFCNTR_OK while it is counting */
	uint8_t last_gap; /* the cause of the latest interruption */
	uint16_t unused;
};

/**
 * perfcntr_counters_read() - Read every counter, in the order named, with one timestamp.
 *
 * Counters that a reset or a theft stopped are programmed again.
 *
 * Return: 0, or -ENODEV if the GPU is gone.
 */
int perfcntr_counters_read(struct perfcntr_counters *counters, struct perfcntr_reading *readings,
			   uint64_t *time_ns);

/** perfcntr_reading_delta() - Return: PERFCNTR_OK with @count set, or why there is no count. */
enum perfcntr_status perfcntr_reading_delta(const struct perfcntr_reading *from,
					    const struct perfcntr_reading *to, uint64_t *count);

struct perfcntr_stream_opts {
	size_t size;
	uint64_t period_ns; /* 100 us to 1 h; default 10 ms */
	size_t capacity; /* samples kept for a slow reader; default 2 s' worth, within 8 MiB */
	size_t watermark; /* samples that end a wait; default 20 ms' worth */
};

/**
 * perfcntr_counters_start_stream() - Sample the counters periodically. Once for each set.
 *
 * Return: 0, -ERANGE for a period or capacity outside the limits, or -EUSERS for too many streams.
 */
int perfcntr_counters_start_stream(struct perfcntr_counters *counters,
				   const struct perfcntr_stream_opts *opts);

/**
 * perfcntr_counters_read_stream() - Replace a block's samples with the next from the stream.
 * @block: Its first columns receive the counters, in the order named. Each sample is a row.
 * @timeout_ns: How long to wait for the watermark; negative for ever.
 *
 * Return: the number of samples; 0 after a timeout or once a stopped stream is empty; -EINTR; or
 * -ENODEV if the GPU is gone.
 */
int perfcntr_counters_read_stream(struct perfcntr_counters *counters, struct perfcntr_block *block,
				  int64_t timeout_ns);

/** perfcntr_counters_stop_stream() - End it with a last, shorter sample. Then read what is left. */
int perfcntr_counters_stop_stream(struct perfcntr_counters *counters);
