/* SPDX-License-Identifier: MIT */
/*
 * libperfcntr: Adreno GPU performance counters, and the metrics derived from them.
 *
 * Most programs need three calls: perfcntr_source_open(), perfcntr_query_new() and
 * perfcntr_query_read(). They are under "Sources and queries" below. <perfcntr-io.h> adds files.
 * The manual's glossary explains sample, row, scope, slot and countable. A pass here is a set of
 * counters that fit the slots together, except in PERFCNTR_SCOPE_PASS.
 *
 * Errors. A function that can fail returns a negative errno value and leaves a message for
 * perfcntr_last_error(). Any that allocates can give -ENOMEM. The library never prints, exits or
 * starts a thread.
 *
 * Structs. Those that open with a size may grow: set it to sizeof() and zero the rest, which means
 * defaults. A pointer to options may be NULL.
 *
 * Ownership. What a _new(), _open() or perfcntr_events_load() call makes is the caller's, to be
 * given to its _free() or _close(), which accepts NULL. All else that comes back, such as a string,
 * a stream or a plan's program, belongs to the object that it came from. No argument is kept,
 * except that counters, plans and sources use their device, queries their source, sessions and
 * ranges their plan, and totals their program: free the user first.
 *
 * Threads. Chips and devices may be used from any number of threads. Any other object is for one
 * thread at a time, except that several may read it through const pointers. Different objects are
 * independent, even on one device.
 */
#ifndef PERFCNTR_H
#define PERFCNTR_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

#pragma GCC visibility push(default)

/* The release of this header. For #if, PERFCNTR_VERSION_NUMBER is 10203 in release 1.2.3. */
#define PERFCNTR_VERSION "0.2.0"
#define PERFCNTR_VERSION_NUMBER 200

/** perfcntr_version() - The release of the library that is running, such as "0.2.0". */
const char *perfcntr_version(void);

/** perfcntr_last_error() - Why this thread's latest failing call failed. May span lines. */
const char *perfcntr_last_error(void);

/**
 * enum perfcntr_hint - The option that would fix what a message is about.
 *
 * The library does not know what a caller names its options. For PERFCNTR_HINT_SECTION, say,
 * perfcntr-cli adds "choose with --arch" to the message.
 */
enum perfcntr_hint {
	PERFCNTR_HINT_NONE,
	PERFCNTR_HINT_SECTION, /* perfcntr_load_opts.arch */
	PERFCNTR_HINT_FORMULAS, /* definitions, added to the catalog */
	PERFCNTR_HINT_CHIP, /* perfcntr_file_opts.chip */
	PERFCNTR_HINT_DECIMAL, /* perfcntr_file_opts.decimal_mark */
	PERFCNTR_HINT_DECLARE, /* perfcntr_file_opts.counts or .levels */
	PERFCNTR_HINT_LENGTHS, /* PERFCNTR_TIME among perfcntr_file_opts.counts */
	PERFCNTR_HINT_OVERWRITE, /* perfcntr_output_opts.overwrite */
	PERFCNTR_HINT_SCOPE, /* perfcntr_file_opts.scope_column */
	PERFCNTR_HINT_NUM_SP, /* the constant NUM_SP, set in the catalog */
};

/** perfcntr_last_hint() - The hint that goes with perfcntr_last_error(). */
enum perfcntr_hint perfcntr_last_hint(void);

/**
 * perfcntr_set_log() - Receive the remarks that are not errors, such as a metric that is left out.
 * @log: For the whole process; called on the thread that has a remark. NULL, as at first, drops them.
 */
void perfcntr_set_log(void (*log)(const char *text, enum perfcntr_hint hint));

/**
 * enum perfcntr_status - Whether a value is plainly right, and if not, why.
 * @PERFCNTR_OK: Exact.
 * @PERFCNTR_SCALED: Measured for part of the time, and scaled up to all of it.
 * @PERFCNTR_PARTIAL: Some of what it should cover is left out.
 * @PERFCNTR_ASLEEP: The GPU was powered off.
 * @PERFCNTR_RESET: The counter was cleared.
 * @PERFCNTR_STOLEN: Something else wrote the counter's select.
 * @PERFCNTR_LOST: Counts were not collected.
 * @PERFCNTR_DIVIDE_BY_ZERO: The formula has no finite result.
 * @PERFCNTR_MISSING_INPUT: Something that it needs was not measured.
 * @PERFCNTR_OUT_OF_RANGE: A built-in percentage came out below -1 or above 101, so its formula
 *			   does not fit these counts.
 *
 * Up to @PERFCNTR_PARTIAL there is a value; after it the value is NaN. Arrays hold it in a byte.
 */
enum perfcntr_status {
	PERFCNTR_OK,
	PERFCNTR_SCALED,
	PERFCNTR_PARTIAL,
	PERFCNTR_ASLEEP,
	PERFCNTR_RESET,
	PERFCNTR_STOLEN,
	PERFCNTR_LOST,
	PERFCNTR_DIVIDE_BY_ZERO,
	PERFCNTR_MISSING_INPUT,
	PERFCNTR_OUT_OF_RANGE,
};

/** perfcntr_status_name() - "ok", "scaled", "divide_by_zero" and so on; NULL past the last. */
const char *perfcntr_status_name(enum perfcntr_status status);

/** PERFCNTR_TIME - The input that holds a sample's length in seconds. */
#define PERFCNTR_TIME "time"

/** PERFCNTR_ROWS - The input that is 1 in each row, unless a column has this name. */
#define PERFCNTR_ROWS "rows"

/** PERFCNTR_GPU_TIME_NS - The input of a program's rows that holds the GPU's time for its submits. */
#define PERFCNTR_GPU_TIME_NS "gpu_time_ns"

enum perfcntr_scope_kind {
	PERFCNTR_SCOPE_ROW, /* of a table that does not say what its rows are */
	PERFCNTR_SCOPE_INTERVAL, /* of timed sampling */
	PERFCNTR_SCOPE_COMMAND, /* a command's run from start to end, or a stretch of it */
	PERFCNTR_SCOPE_FRAME,
	PERFCNTR_SCOPE_RANGE, /* any other work between two marks */
	PERFCNTR_SCOPE_KERNEL, /* one dispatch */
	PERFCNTR_SCOPE_SIMULATION, /* a stretch of a simulation, such as one gem5 dump */
	PERFCNTR_SCOPE_UNIT, /* a compute unit; those with one row number ran side by side */
	PERFCNTR_SCOPE_THREAD, /* a hardware thread; likewise */
	PERFCNTR_SCOPE_REGION, /* of a program: the parent of threads */
	PERFCNTR_SCOPE_PROCESS,
	PERFCNTR_SCOPE_SUBMIT,
	PERFCNTR_SCOPE_LABEL, /* a debug label; a nested one is counted in its parent too */
	PERFCNTR_SCOPE_PASS, /* a render pass or a dispatch of Vulkan */
};

/** perfcntr_scope_kind_name() - "row", "interval", "frame" and so on; NULL past the last. */
const char *perfcntr_scope_kind_name(enum perfcntr_scope_kind kind);

/** perfcntr_scope_kind_find() - Return: the kind of that name, or -ENOENT. */
int perfcntr_scope_kind_find(const char *name);

/** struct perfcntr_scope - What a row is about. Strings that come back are never NULL. */
struct perfcntr_scope {
	enum perfcntr_scope_kind kind;
	int32_t pid; /* 0 if unknown */
	const char *name;
	const char *parent; /* the name of the scope around it */
};

enum perfcntr_flag {
	PERFCNTR_CONTINUED = 1 << 0, /* the next sample may be a part of the same row */
	PERFCNTR_DRAINED = 1 << 1, /* the GPU was idle at both ends */
	PERFCNTR_SUPERSEDED = 1 << 2, /* a later row counts the same events again: not for totals */
	PERFCNTR_HAS_SHARES = 1 << 3, /* perfcntr_block.shares is filled in; otherwise all are 1 */
};

/**
 * struct perfcntr_block - Samples by column: what streams, sessions and files deliver.
 * @capacity: Room for this many samples.
 * @num_columns: Values in each sample.
 * @num_samples: Samples filled in.
 * @values: Column c of sample i is at [c * @capacity + i]. Counts are for that sample alone.
 * @status: An enum perfcntr_status for each value.
 * @time_ns: When each sample ended, on CLOCK_BOOTTIME for a device.
 * @duration_ns: How long it lasted; 0 if unknown.
 * @lost: How many samples were dropped before it. It covers their time and their counts too.
 * @row: The reporting interval it belongs to, from 0. Neighbours with the same row are to be
 *	 added up with perfcntr_totals_add().
 * @pass: The pass that measured it. Columns outside that pass are PERFCNTR_MISSING_INPUT.
 * @scopes: What it measured, such as a frame or a named kernel.
 * @flags: Its bits of enum perfcntr_flag.
 * @shares: Laid out like @values, and valid with PERFCNTR_HAS_SHARES. See perfcntr_row.shares.
 *
 * Only perfcntr_block_new() makes one, so members may be added.
 */
struct perfcntr_block {
	size_t capacity;
	size_t num_columns;
	size_t num_samples;
	double *values;
	uint8_t *status;
	uint64_t *time_ns;
	uint64_t *duration_ns;
	uint64_t *lost;
	uint64_t *row;
	uint32_t *pass;
	struct perfcntr_scope *scopes;
	uint8_t *flags;
	double *shares;
};

/** perfcntr_block_new() - Make an empty, zeroed block. */
int perfcntr_block_new(size_t num_columns, size_t capacity, struct perfcntr_block **block);
void perfcntr_block_free(struct perfcntr_block *block);

/* Chips: what each GPU can count. This is static data, and needs no device. */

struct perfcntr_chip;

struct perfcntr_chip_info {
	size_t size;
	const char *name; /* "a630" */
	const char *generation; /* "a6xx" */
	uint32_t id;
	unsigned int num_sp; /* shader processors; 0 if unknown */
	unsigned int num_groups;
	unsigned int num_counters;
};

struct perfcntr_group_info {
	size_t size;
	const char *name;
	unsigned int num_slots; /* reserved ones included */
	uint32_t reserved; /* a bit for each slot that belongs to the kernel driver */
	unsigned int first_counter; /* a group's counters are numbered consecutively */
	unsigned int num_counters;
};

#define PERFCNTR_COUNTER_NAME_MAX 80

struct perfcntr_counter_info {
	size_t size;
	char name[PERFCNTR_COUNTER_NAME_MAX]; /* unique: a twin's is BV_SP.SP_BUSY_CYCLES */
	const char *countable; /* without the group */
	unsigned int group;
	uint32_t id; /* what is written to the select */
};

/** perfcntr_chip_at() - The known chips, from index 0 until it gives NULL. */
const struct perfcntr_chip *perfcntr_chip_at(unsigned int index);

/** perfcntr_chip_find() - Look up a name such as "a630". Return: 0 or -ENOENT. */
int perfcntr_chip_find(const char *name, const struct perfcntr_chip **chip);

/* Return: 0, or -EINVAL for an index out of range. */
int perfcntr_chip_describe(const struct perfcntr_chip *chip, struct perfcntr_chip_info *info);
int perfcntr_chip_describe_group(const struct perfcntr_chip *chip, unsigned int group,
				 struct perfcntr_group_info *info);
int perfcntr_chip_describe_counter(const struct perfcntr_chip *chip, unsigned int counter,
				   struct perfcntr_counter_info *info);

/** perfcntr_chip_find_group() - Return: the index of the group @name, in any case, or -ENOENT. */
int perfcntr_chip_find_group(const struct perfcntr_chip *chip, const char *name);

/**
 * perfcntr_chip_find_counter() - Look up a counter.
 * @name: In any case, with or without A7XX_, A8XX_ and PERF_; GROUP.NAME picks among twins.
 *
 * Return: the counter's index, or -ENOENT with the nearest name in the message.
 */
int perfcntr_chip_find_counter(const struct perfcntr_chip *chip, const char *name);

/** perfcntr_chip_match_counter() - The same, but a miss is quick and leaves no message. */
int perfcntr_chip_match_counter(const struct perfcntr_chip *chip, const char *name);

/** struct perfcntr_preset - Counters and metrics that go well together. */
struct perfcntr_preset {
	const char *name;
	const char *description;
	const char *const *members;
	size_t num_members;
};

/** perfcntr_chip_preset_at() - The chip's presets, from index 0 until it gives NULL. */
const struct perfcntr_preset *perfcntr_chip_preset_at(const struct perfcntr_chip *chip,
						      unsigned int index);

/** perfcntr_chip_group_preset() - A group's most useful counters, best first. They fit one pass. */
const struct perfcntr_preset *perfcntr_chip_group_preset(const struct perfcntr_chip *chip,
							 unsigned int group);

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
	bool unverifiable; /* the module cannot read its select back, so would not see a theft */
};

int perfcntr_device_describe_slot(struct perfcntr_device *device, unsigned int group,
				  unsigned int slot, struct perfcntr_slot_info *info);

/** perfcntr_device_now() - The device's clock in nanoseconds: CLOCK_BOOTTIME, unless virtual. */
uint64_t perfcntr_device_now(struct perfcntr_device *device);

/**
 * perfcntr_device_sleep_until() - Wait on the device's clock.
 *
 * Without PERFCNTR_CAN_READ_NOW, only calls such as this keep an idle GPU awake. A caller who waits
 * elsewhere can make it every 20 ms, with a time of 0.
 *
 * Return: 0 or -EINTR.
 */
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

/* Probing: which GPUs are here, and what stands in the way of each back end. */

struct perfcntr_probe;

enum perfcntr_obstacle {
	PERFCNTR_NEEDS_DRIVER = 1 << 0, /* an Adreno that has no node */
	PERFCNTR_NEEDS_MODULE =
		1 << 1, /* msm has no counter stream, and perfcntr.ko is not loaded */
	PERFCNTR_NEEDS_ATTACH = 1 << 2, /* perfcntr.ko is loaded, and has not taken this GPU */
	PERFCNTR_NEEDS_ACCESS = 1 << 3, /* the node's mode, or a security policy, shuts us out */
	PERFCNTR_NEEDS_PERFMON = 1 << 4, /* CAP_PERFMON */
	PERFCNTR_NEEDS_SYSPROF = 1 << 5, /* CAP_SYS_ADMIN, to stop msm from zeroing the counters */
	PERFCNTR_NEEDS_SWITCH = 1 << 6, /* KGSL's perfcounter file in sysfs is 0 */
	PERFCNTR_NEEDS_TABLES = 1 << 7, /* a chip that the library does not know */
	PERFCNTR_NEEDS_TRACEPOINTS = 1 << 8, /* the kernel lacks them, and perfcntr.ko needs them */
	PERFCNTR_NEEDS_SIGNATURE = 1 << 9, /* the kernel loads only signed modules */
};

/**
 * struct perfcntr_candidate - One way to reach a GPU.
 * @path: For perfcntr_device_open(). A GPU with no node has its folder in sysfs.
 * @backend: "module", "msm" or "kgsl".
 * @driver: What runs the GPU: "msm", "kgsl", "perfcntr-sim" or "none".
 * @chip: NULL if it cannot be told.
 * @chip_id: As the driver gave it; 0 if it cannot be told.
 * @simulated: It belongs to perfcntr-sim.ko.
 * @chosen: It is opened when no device is named.
 * @error: 0 if it opens, else a negative errno value.
 * @message: With @error, why; else "".
 * @obstacles: With @error, an enum perfcntr_obstacle for each cause that is recognised.
 *
 * Only a probe makes one, so members may be added.
 */
struct perfcntr_candidate {
	const char *path;
	const char *backend;
	const char *driver;
	const struct perfcntr_chip *chip;
	uint32_t chip_id;
	bool simulated;
	bool chosen;
	int error;
	const char *message;
	uint32_t obstacles;
};

/**
 * perfcntr_probe_new() - Find the candidates, and try to open each. None stays open.
 * @path: The node of the one GPU to look at, or NULL for all.
 *
 * Return: 0, also if there are none; or, if @path is not a GPU's node, -ENOENT or -ENODEV.
 */
int perfcntr_probe_new(const char *path, struct perfcntr_probe **result);
void perfcntr_probe_free(struct perfcntr_probe *probe);

/** perfcntr_probe_at() - The candidates, from index 0 until it gives NULL. */
const struct perfcntr_candidate *perfcntr_probe_at(const struct perfcntr_probe *probe,
						   unsigned int index);

/* Processes: who has msm's GPU open. This needs no device and no privilege. */

struct perfcntr_processes;

/**
 * struct perfcntr_process - It lasts until the next update. Members may be added.
 * @gpu_ns: What the finished jobs of its open files took, if @has_gpu_time.
 * @busy: The share of the time between the last two updates that its jobs took; or NaN, as when
 *	  the earlier update did not see one of its clients.
 * @has_gpu_time: False before a6xx, where msm does not keep it.
 * @shared: Another process holds one of its files. The time counts for one of them, by a guess.
 */
struct perfcntr_process {
	int32_t pid;
	const char *name;
	uint64_t gpu_ns;
	double busy;
	bool has_gpu_time;
	bool shared;
};

/** perfcntr_processes_new() - Take a first look. Return: 0, or -ENODEV if msm runs no GPU here. */
int perfcntr_processes_new(struct perfcntr_processes **processes);
int perfcntr_processes_update(struct perfcntr_processes *processes);
void perfcntr_processes_free(struct perfcntr_processes *processes);

/** perfcntr_processes_at() - The busiest first, from index 0 until it gives NULL. */
const struct perfcntr_process *perfcntr_processes_at(const struct perfcntr_processes *processes,
						     size_t index);

/** perfcntr_processes_num_hidden() - How many processes the caller may not look into. */
size_t perfcntr_processes_num_hidden(const struct perfcntr_processes *processes);

/* Metrics: a catalog holds definitions; a program is some of them, compiled. */

struct perfcntr_catalog;
struct perfcntr_program;
struct perfcntr_totals;

enum perfcntr_metric_kind {
	PERFCNTR_METRIC_COUNTER, /* measured, and a whole number */
	PERFCNTR_METRIC_DERIVED,
	PERFCNTR_METRIC_CONSTANT,
};

enum perfcntr_better {
	PERFCNTR_BETTER_UNKNOWN,
	PERFCNTR_BETTER_HIGHER,
	PERFCNTR_BETTER_LOWER,
};

/** PERFCNTR_BUILT_IN - The file that a chip's own metrics are said to come from. */
#define PERFCNTR_BUILT_IN "built-in"

/** struct perfcntr_metric_info - A catalog entry. Strings that come back are never NULL. */
struct perfcntr_metric_info {
	size_t size;
	const char *name;
	const char *formula; /* "" for a counter */
	const char *description;
	const char *unit; /* "percent", "Hz", "bytes", "bytes/s", "1/s", "cycles", "" and so on */
	const char *category;
	const char *file; /* where it was defined */
	unsigned int line;
	enum perfcntr_metric_kind kind;
	enum perfcntr_better better;
	bool unverified; /* its source doubts the formula */
	double value; /* of a constant */
	uint8_t uuid[16]; /* from the name alone, so stable across releases and chips */
	const char *basis; /* of a built-in formula: "silicon", "vendor", "mesa" or "names" */
	const char *absent; /* why it has no value on this chip, in place of a formula; mostly "" */
};

/**
 * perfcntr_catalog_new() - Make a catalog.
 * @chip: Start with this chip's counters, constants and built-in metrics; NULL for an empty one.
 */
int perfcntr_catalog_new(const struct perfcntr_chip *chip, struct perfcntr_catalog **catalog);

/**
 * perfcntr_catalog_new_for_device() - The same for a device's chip.
 *
 * It also has MAX_FREQ if the driver gives the top clock rate, and under KGSL the bus metrics.
 */
int perfcntr_catalog_new_for_device(const struct perfcntr_device *device,
				    struct perfcntr_catalog **catalog);
void perfcntr_catalog_free(struct perfcntr_catalog *catalog);

/** perfcntr_catalog_chip() - The chip that it was made with, or NULL. */
const struct perfcntr_chip *perfcntr_catalog_chip(const struct perfcntr_catalog *catalog);

struct perfcntr_load_opts {
	size_t size;
	const char *arch; /* the section of a ROCm file; default the chip's, or the only one */
};

/**
 * perfcntr_catalog_load() - Add a ROCm XML file or a LIKWID group, told apart by content.
 *
 * Definitions replace earlier ones of the same name. A broken formula costs only its own metric,
 * and is listed by perfcntr_catalog_problem().
 *
 * Return: 0; -ENOENT if the file or the section is not there; -ENOEXEC for another kind of text;
 * or an error with file and line if the file as a whole cannot be used.
 */
int perfcntr_catalog_load(struct perfcntr_catalog *catalog, const char *path,
			  const struct perfcntr_load_opts *opts);

/**
 * perfcntr_catalog_load_text() - The same from memory.
 * @path: For messages and includes; may be NULL.
 */
int perfcntr_catalog_load_text(struct perfcntr_catalog *catalog, const char *path, const char *text,
			       size_t length, const struct perfcntr_load_opts *opts);

#define PERFCNTR_TEXT_MAX (16 << 20)

/**
 * perfcntr_text_read() - Read a file as the loaders do, to look at it first or to load it twice.
 * @path: NULL for standard input.
 * @text: Receives a string without a byte order mark, to free(); NULL after an error.
 *
 * Return: 0, -EFBIG past PERFCNTR_TEXT_MAX bytes, -EINVAL if it is not text, or the system's error.
 */
int perfcntr_text_read(const char *path, char **text);

/** perfcntr_catalog_section() - The sections of the last file read, even if it failed to load. */
const char *perfcntr_catalog_section(const struct perfcntr_catalog *catalog, size_t index);

/** perfcntr_catalog_file() - The files that it was read from, includes too, until it gives NULL. */
const char *perfcntr_catalog_file(const struct perfcntr_catalog *catalog, size_t index);

/** perfcntr_catalog_category() - Its metrics' categories as they first appear, until it gives NULL. */
const char *perfcntr_catalog_category(const struct perfcntr_catalog *catalog, size_t index);

/** perfcntr_catalog_problem() - "file:line: what" for each broken metric, until it gives NULL. */
const char *perfcntr_catalog_problem(const struct perfcntr_catalog *catalog, size_t index);

/**
 * perfcntr_catalog_define() - Add or replace an entry.
 * @info: Needs a name, and a formula unless it is a counter or a constant. It may come from
 *	  perfcntr_catalog_describe(), to copy an entry.
 *
 * A constant is replaced only by another constant: a file's formula for NUM_SP, say, does not
 * override the device's own number.
 *
 * Return: 0, or -EINVAL with a caret under the place where the formula is wrong.
 */
int perfcntr_catalog_define(struct perfcntr_catalog *catalog,
			    const struct perfcntr_metric_info *info);
int perfcntr_catalog_set_constant(struct perfcntr_catalog *catalog, const char *name, double value);

size_t perfcntr_catalog_count(const struct perfcntr_catalog *catalog);

/** perfcntr_catalog_find() - Return: an index, or -ENOENT with the nearest name in the message. */
int perfcntr_catalog_find(const struct perfcntr_catalog *catalog, const char *name);

/** perfcntr_catalog_match() - The same with no message, so quick where most names are not there. */
int perfcntr_catalog_match(const struct perfcntr_catalog *catalog, const char *name);

int perfcntr_catalog_describe(const struct perfcntr_catalog *catalog, size_t index,
			      struct perfcntr_metric_info *info);

/**
 * struct perfcntr_program_opts - What a program may read.
 * @columns: The names of the values on offer, such as a file's header. NULL offers the catalog's
 *	     counters, PERFCNTR_TIME and PERFCNTR_ROWS. A name matches exactly, else as the same
 *	     counter of the chip, else in any case. NAME[i] is an instance of NAME. A defined metric
 *	     is computed from its inputs; if they are absent, a column of its name is used.
 * @allow_missing: An output that needs what is not on offer is PERFCNTR_MISSING_INPUT, and no error.
 */
struct perfcntr_program_opts {
	size_t size;
	const char *const *columns;
	size_t num_columns;
	bool allow_missing;
};

/**
 * perfcntr_program_new() - Compile metrics, counters or columns.
 *
 * Return: 0; -ENOENT for a name that nothing supplies; -ELOOP for a cycle, named in the message; or
 * -E2BIG for formulas that expand too far.
 */
int perfcntr_program_new(const struct perfcntr_catalog *catalog, const char *const *outputs,
			 size_t num_outputs, const struct perfcntr_program_opts *opts,
			 struct perfcntr_program **program);
void perfcntr_program_free(struct perfcntr_program *program);

/*
 * The inputs are the columns that the outputs need, in the order in which they were offered. A
 * program does not check the index of an input or an output: keep it below their number.
 */
size_t perfcntr_program_num_inputs(const struct perfcntr_program *program);
const char *perfcntr_program_input_name(const struct perfcntr_program *program, size_t input);
size_t perfcntr_program_input_column(const struct perfcntr_program *program, size_t input);
size_t perfcntr_program_num_outputs(const struct perfcntr_program *program);

/** perfcntr_program_needs() - The inputs of one output, in ascending order. Return: how many. */
size_t perfcntr_program_needs(const struct perfcntr_program *program, size_t output,
			      const size_t **inputs);

/** perfcntr_program_can_compute() - False for an output that @allow_missing let through. */
bool perfcntr_program_can_compute(const struct perfcntr_program *program, size_t output);

/**
 * perfcntr_program_eval() - Evaluate one sample.
 * @input_status: NULL if every input is PERFCNTR_OK.
 */
void perfcntr_program_eval(struct perfcntr_program *program, const double *inputs,
			   const uint8_t *input_status, double *outputs, uint8_t *output_status);

/**
 * perfcntr_program_eval_block() - Evaluate each sample of a block whose columns are the inputs.
 * @outputs: Receives a column for each output, and all that describes the samples. The
 *	     names of their scopes remain those of @inputs.
 *
 * Return: 0, or -EINVAL if a block is too small.
 */
int perfcntr_program_eval_block(struct perfcntr_program *program,
				const struct perfcntr_block *inputs,
				struct perfcntr_block *outputs);

/**
 * struct perfcntr_totals_opts - How samples add up.
 * @replayed: Each pass was a whole run of the same work, not a share of one run: nothing is scaled.
 * @levels: For each input, true if it is a level, such as a clock rate, to average and not to sum.
 */
struct perfcntr_totals_opts {
	size_t size;
	bool replayed;
	const bool *levels;
};

/**
 * perfcntr_totals_new() - Evaluate a program over many samples: a ratio is the ratio of the sums.
 *
 * Each output is computed from the samples that hold all of its inputs, so never from two passes.
 * It is PERFCNTR_SCALED if other passes had some of the time, and PERFCNTR_PARTIAL if some samples
 * were left out for a fault or an empty cell. If all were, it has their status, such as
 * PERFCNTR_RESET.
 *
 * Over several rows, only an amount (A, A-B) or a ratio (A/B, A/time) has a total. Any other
 * formula, such as 1/time, is PERFCNTR_MISSING_INPUT.
 */
int perfcntr_totals_new(struct perfcntr_program *program, const struct perfcntr_totals_opts *opts,
			struct perfcntr_totals **totals);
void perfcntr_totals_free(struct perfcntr_totals *totals);
void perfcntr_totals_clear(struct perfcntr_totals *totals);

/** perfcntr_totals_add() - Add @count samples from @first of a block of the program's inputs. */
int perfcntr_totals_add(struct perfcntr_totals *totals, const struct perfcntr_block *inputs,
			size_t first, size_t count);

/**
 * perfcntr_totals_get() - Evaluate what was added.
 * @shares: NULL, or receives a share of the time for each output, as in struct perfcntr_row.
 */
void perfcntr_totals_get(struct perfcntr_totals *totals, double *outputs, uint8_t *status,
			 double *shares);

/* Event tables: OProfile's description of a CPU's events and of the counters that can take them. */

struct perfcntr_events;

struct perfcntr_event_info {
	size_t size;
	const char *name;
	const char *description;
	uint32_t code;
	uint64_t slots; /* a bit for each counter that can take it */
	int group; /* n of _GRPn: events measured together share it; -1 if there is none */
	bool slots_assumed; /* the table leaves the counters to the CPU, so @slots is an estimate */
	size_t num_masks; /* entries of its unit mask */
};

struct perfcntr_mask_info {
	size_t size;
	const char *name; /* "" if it has only a number */
	const char *description;
	uint32_t value;
};

/**
 * perfcntr_events_load() - Read an events file, its includes and its unit masks.
 * @path: The file, or the folder that holds it.
 *
 * Return: 0, or an error with file and line.
 */
int perfcntr_events_load(const char *path, struct perfcntr_events **events);
void perfcntr_events_free(struct perfcntr_events *events);

/** perfcntr_events_file() - The files that it was read from, until it gives NULL. */
const char *perfcntr_events_file(const struct perfcntr_events *events, size_t index);

size_t perfcntr_events_count(const struct perfcntr_events *events);
int perfcntr_events_describe(const struct perfcntr_events *events, size_t index,
			     struct perfcntr_event_info *info);
int perfcntr_events_describe_mask(const struct perfcntr_events *events, size_t index, size_t entry,
				  struct perfcntr_mask_info *info);

/**
 * perfcntr_events_match() - Find every event that can stand for a name.
 * @name: An event, with OProfile's optional :count:mask:kernel:user. A bare name matches each of
 *	  its _GRPn forms.
 * @indices: Receives the first @room matches.
 *
 * Return: the number of matches; -ENOENT, with the nearest name in the message; or -EINVAL for a
 * count, mask or flag that the event cannot take.
 */
int perfcntr_events_match(const struct perfcntr_events *events, const char *name, size_t *indices,
			  size_t room);

/*
 * Plans: the passes that a set of metrics takes. A session carries them out over time, and ranges
 * over replays of the same work.
 */

struct perfcntr_plan;
struct perfcntr_session;
struct perfcntr_ranges;

/**
 * struct perfcntr_plan_opts - How to plan.
 * @refused: If one output cannot be measured, receives its index. Otherwise it is left alone.
 * @leave_room: If it takes several passes anyway, take more, so that others can measure meanwhile.
 *		Each group keeps room for its most useful counters, up to half of its free slots.
 */
struct perfcntr_plan_opts {
	size_t size;
	size_t *refused;
	bool leave_room;
};

/**
 * perfcntr_plan_new() - Spread metrics and counters over as few passes as can be found.
 * @catalog: NULL for the device's built-in metrics.
 *
 * All inputs of an output share a pass. Slots that others hold now are avoided, or shared where
 * they count what is needed. A plan reserves nothing.
 *
 * Return: 0, -ENOENT for what the device cannot count, -E2BIG for a formula that needs more slots
 * than a group has, or -EBUSY if it needs more than others have left; the message names the group.
 */
int perfcntr_plan_new(struct perfcntr_device *device, const struct perfcntr_catalog *catalog,
		      const char *const *outputs, size_t num_outputs,
		      const struct perfcntr_plan_opts *opts, struct perfcntr_plan **plan);

/**
 * perfcntr_plan_new_for_events() - Plan events of an OProfile table. It can only be described.
 * @names: As for perfcntr_events_match(). They are the plan's outputs and its inputs.
 *
 * Return: 0, -ENOENT for an unknown name, or -E2BIG for an event that no counter takes.
 */
int perfcntr_plan_new_for_events(const struct perfcntr_events *events, const char *const *names,
				 size_t count, struct perfcntr_plan **plan);
void perfcntr_plan_free(struct perfcntr_plan *plan);

/**
 * perfcntr_plan_revise() - Plan again around the slots that are held now.
 * @first_pass: Earlier passes stay as they are. The number of passes may change.
 *
 * Not while the plan has a session, or a pass of its ranges is open.
 *
 * Return: as perfcntr_plan_new(). After an error the plan is unchanged.
 */
int perfcntr_plan_revise(struct perfcntr_plan *plan, unsigned int first_pass);

/** perfcntr_plan_program() - The outputs, compiled; NULL for events. */
struct perfcntr_program *perfcntr_plan_program(struct perfcntr_plan *plan);

/** perfcntr_plan_num_passes() - At least 1. */
unsigned int perfcntr_plan_num_passes(const struct perfcntr_plan *plan);

/** perfcntr_plan_output_pass() - Return: the pass that measures an output, or -EINVAL. */
int perfcntr_plan_output_pass(const struct perfcntr_plan *plan, size_t output);

/** perfcntr_plan_num_counters() - How many counters a pass has; 0 past the last pass. */
size_t perfcntr_plan_num_counters(const struct perfcntr_plan *plan, unsigned int pass);

/** struct perfcntr_planned_counter - A counter's place in a pass. */
struct perfcntr_planned_counter {
	size_t size;
	const char *name; /* for an event, the form that was chosen, such as PM_CYC_GRP3 */
	const char *group; /* for an event, "GRP3" or "" */
	size_t input; /* of the plan's program */
	unsigned int slot; /* what it gets, unless slots change hands first */
	bool shared; /* another user has it selected already */
};

int perfcntr_plan_describe_counter(const struct perfcntr_plan *plan, unsigned int pass,
				   size_t index, struct perfcntr_planned_counter *info);

/** perfcntr_plan_min_interval() - The shortest row that a session can give, in nanoseconds. */
uint64_t perfcntr_plan_min_interval(const struct perfcntr_plan *plan);

/**
 * struct perfcntr_session_opts - How to measure. Without a limit, it runs until it is stopped.
 * @interval_ns: The length of a row, up to an hour. 0 makes the whole run one row.
 * @duration_ns: End after this long.
 * @num_rows: End after this many rows.
 * @one_pass: Measure only @pass, for callers that repeat their work for each.
 */
struct perfcntr_session_opts {
	size_t size;
	uint64_t interval_ns;
	uint64_t duration_ns;
	uint64_t num_rows;
	bool one_pass;
	unsigned int pass;
};

/**
 * perfcntr_session_new() - Prepare to measure a plan, and reserve the counters of its first pass.
 *
 * Return: 0, -ERANGE for an interval outside the limits, or -EBUSY if slots were taken since
 * planning.
 */
int perfcntr_session_new(const struct perfcntr_plan *plan, const struct perfcntr_session_opts *opts,
			 struct perfcntr_session **session);
void perfcntr_session_free(struct perfcntr_session *session);

/** perfcntr_session_start() - Start counting. Once for each session. */
int perfcntr_session_start(struct perfcntr_session *session);

/**
 * perfcntr_session_read() - Replace a block's samples with the next.
 * @block: Its first columns receive the inputs of the plan's program.
 * @timeout_ns: How long to wait; negative for ever.
 *
 * With one pass and an interval, each sample is a row. Otherwise a row is made of short slices, to
 * be added up with perfcntr_totals_add(). Several passes take turns, only while this call runs, and
 * each row holds all of them. The time that it takes to change passes is a slice with no counts,
 * whose pass is perfcntr_plan_num_passes(). A slice whose slots another user took is PERFCNTR_LOST.
 *
 * Return: the number of samples; 0 at the end; -EAGAIN after a timeout; -EINTR; or -ENODEV if the
 * GPU is gone.
 */
int perfcntr_session_read(struct perfcntr_session *session, struct perfcntr_block *block,
			  int64_t timeout_ns);

/** perfcntr_session_stop() - End early. Then read what is left, which completes the row. */
void perfcntr_session_stop(struct perfcntr_session *session);

/**
 * perfcntr_ranges_new() - Make an empty table, to be filled a pass at a time.
 *
 * It has a row for each range, such as a debugger's draw, and a column for each output of the plan.
 * For the rule on threads, a plan and its ranges are one object.
 */
int perfcntr_ranges_new(struct perfcntr_plan *plan, struct perfcntr_ranges **ranges);
void perfcntr_ranges_free(struct perfcntr_ranges *ranges);

/**
 * perfcntr_ranges_begin_pass() - Reserve a pass's counters. Repeating a pass replaces its results.
 *
 * Return: 0, or -EBUSY if slots were taken since planning: perfcntr_plan_revise() from this pass
 * works around them.
 */
int perfcntr_ranges_begin_pass(struct perfcntr_ranges *ranges, unsigned int pass);

/**
 * perfcntr_ranges_end_pass() - Release the counters.
 *
 * Return: 0, or -EINVAL if a range was still open. The pass ends anyway, with that range lost.
 */
int perfcntr_ranges_end_pass(struct perfcntr_ranges *ranges);

/**
 * perfcntr_ranges_begin() - Open a range, inside any that are open. Drain the GPU first.
 * @key: Names the same work in each pass. Within a pass, ranges with one key add up, and one
 *	 inside another with its key is counted once.
 */
int perfcntr_ranges_begin(struct perfcntr_ranges *ranges, uint64_t key);

/** perfcntr_ranges_end() - Close the innermost range, and enter its result. Drain the GPU first. */
int perfcntr_ranges_end(struct perfcntr_ranges *ranges);

/** struct perfcntr_range_info - A row of the table. Rows are in the order first seen. */
struct perfcntr_range_info {
	size_t size;
	uint64_t key;
	uint64_t repeats; /* in the latest pass that had it */
	uint64_t duration_ns; /* of those repeats together */
	unsigned int depth; /* how many ranges were open around it when first seen */
	bool bounded_by_records; /* it begins and ends at the back end's next record, not at once */
};

size_t perfcntr_ranges_count(const struct perfcntr_ranges *ranges);

/** perfcntr_ranges_find() - Return: the row of a key, or -ENOENT. */
int perfcntr_ranges_find(const struct perfcntr_ranges *ranges, uint64_t key);
int perfcntr_ranges_describe(const struct perfcntr_ranges *ranges, size_t row,
			     struct perfcntr_range_info *info);

/**
 * perfcntr_ranges_get() - Fetch a row: a value and an enum perfcntr_status for each output.
 *
 * An output is PERFCNTR_MISSING_INPUT until this range has ended in its pass.
 */
int perfcntr_ranges_get(const struct perfcntr_ranges *ranges, size_t row, double *values,
			uint8_t *status);

/* Sources and queries: from a device or a file, through a selection, to rows and totals. */

struct perfcntr_source;
struct perfcntr_query;

/** perfcntr_source_open() - Open a GPU as a source. All is as for perfcntr_device_open(). */
int perfcntr_source_open(const char *spec, struct perfcntr_source **source);

/** perfcntr_source_new() - The same for a device that is open already. */
int perfcntr_source_new(struct perfcntr_device *device, struct perfcntr_source **source);
void perfcntr_source_close(struct perfcntr_source *source);

/**
 * struct perfcntr_capture_opts - How to measure a program.
 * @device: As for perfcntr_device_open().
 * @kind: What its rows are: processes, frames, submits, labels, kernels or render passes. By
 *	  default the finest that any program has: submits with brackets, and processes without.
 * @uid: The user that it runs as, if that is not the caller's.
 * @whole_gpu: Read the whole GPU at its marks, even where its submits could have brackets.
 * @no_drain: Without brackets, do not wait for the GPU at the end of a frame.
 * @with_times: Add frame_time and gpu_time to what is selected, where the rows have them.
 */
struct perfcntr_capture_opts {
	size_t size;
	const char *device;
	enum perfcntr_scope_kind kind;
	uint32_t uid;
	bool whole_gpu;
	bool no_drain;
	bool with_times;
};

/**
 * perfcntr_source_open_program() - Open a program's work as a source, for one query at a time.
 *
 * Start the query, and then the program, with libperfcntr-capture.so preloaded and with
 * perfcntr_query_setting() in its environment. Read all the while, and stop the query at its end.
 *
 * Return: 0, -EINVAL for another kind of rows, or as perfcntr_device_open().
 */
int perfcntr_source_open_program(const struct perfcntr_capture_opts *opts,
				 struct perfcntr_source **source);

/** perfcntr_source_device() - Its device, or NULL for a file. */
struct perfcntr_device *perfcntr_source_device(const struct perfcntr_source *source);

/** perfcntr_source_catalog() - Its definitions. What is added serves the queries made later. */
struct perfcntr_catalog *perfcntr_source_catalog(const struct perfcntr_source *source);

/**
 * struct perfcntr_selection - What to report. Each list is NULL, or ends with NULL.
 * @groups: Their most useful counters, or all that a file has, and the metrics that those give.
 * @counters: Counters, or a file's columns, which this declares to be counts.
 * @presets: As much of each as the source can give.
 * @metrics: Metrics, counters or columns.
 * @all: Every metric that the source can give; with @groups, every counter of those instead.
 *
 * An item may hold several names with commas between, unless the whole item is a name. Among
 * counters and metrics, a name with * or ? is a glob, and selects what matches and can be had.
 *
 * It is an error if a counter or a metric that is named cannot be had. With nothing selected, a
 * device gives the metrics that were added to its catalog, or else the preset "overview". A file
 * gives what its run selected and every metric that it allows, or else its counts.
 */
struct perfcntr_selection {
	size_t size;
	const char *const *groups;
	const char *const *counters;
	const char *const *presets;
	const char *const *metrics;
	bool all;
};

#define PERFCNTR_ONE_ROW UINT64_MAX

/**
 * struct perfcntr_query_opts - Which rows to make.
 * @selection: More to select.
 * @interval_ns: The length of a row, or PERFCNTR_ONE_ROW. By default a device's rows last a second,
 *		 and a file's stay as they are.
 * @kind: For a device, what its rows are. By default, intervals. PERFCNTR_SCOPE_COMMAND says that
 *	  the run covers one piece of work. Frames and ranges end at perfcntr_query_mark().
 * @duration_ns: For a device, end after this long.
 * @num_rows: For a device, end after this many rows.
 * @from_ns: For a file or a program, leave out the rows before this time, counted from its start.
 * @to_ns: And those after this time, unless it is 0.
 * @by: Unless 0, the kind of rows wanted. It must be the kind that the source has, except that
 *	PERFCNTR_SCOPE_REGION joins the threads of each LIKWID region into one row.
 * @stretch: Lengthen an interval that is too short for the passes, rather than fail.
 * @replay: Measure one pass in each of several runs of the same work, and scale nothing. The result
 *	    is one row, which is as long as the first run.
 * @totals: Keep the totals for perfcntr_query_totals().
 * @totals_by_scope: Keep them for each name of a scope, too.
 */
struct perfcntr_query_opts {
	size_t size;
	const struct perfcntr_selection *selection;
	uint64_t interval_ns;
	uint64_t duration_ns;
	uint64_t num_rows;
	uint64_t from_ns;
	uint64_t to_ns;
	enum perfcntr_scope_kind kind;
	enum perfcntr_scope_kind by;
	bool stretch;
	bool replay;
	bool totals;
	bool totals_by_scope;
};

/**
 * perfcntr_query_new() - Select, plan and compile. Nothing is reserved or read yet.
 * @names: NULL, or presets, metrics and counters with commas between, such as "overview".
 *
 * A device serves any number of queries at once, and a file is read by one.
 *
 * Return: 0; -ENOENT for a name that the source cannot give; -ERANGE for an interval outside the
 * limits; or as perfcntr_plan_new().
 */
int perfcntr_query_new(struct perfcntr_source *source, const char *names,
		       const struct perfcntr_query_opts *opts, struct perfcntr_query **query);
void perfcntr_query_free(struct perfcntr_query *query);

/** perfcntr_query_metric() - What each value of a row is, from index 0 until it gives NULL. */
const struct perfcntr_metric_info *perfcntr_query_metric(const struct perfcntr_query *query,
							 size_t index);

/**
 * struct perfcntr_row - A value for each metric. It lasts until the next call on its query.
 * @number: From 0. Scopes that ran side by side have the same. For totals, how many rows they cover.
 * @start_ns: On CLOCK_BOOTTIME for a device; 0 like @end_ns if there is no time line.
 * @duration_ns: 0 if unknown.
 * @lost: How many samples were dropped. The row covers their time and their counts.
 * @flags: Bits of enum perfcntr_flag.
 * @status: An enum perfcntr_status for each value.
 * @shares: For each value, how much of @duration_ns is behind it. At 0.25, a PERFCNTR_SCALED value
 *	    was measured for a quarter of the row and multiplied by 4, and a PERFCNTR_PARTIAL one
 *	    lacks three quarters. After a replay, the length of its own run over @duration_ns.
 *
 * Only a query makes one, so members may be added.
 */
struct perfcntr_row {
	uint64_t number;
	uint64_t start_ns;
	uint64_t end_ns;
	uint64_t duration_ns;
	uint64_t lost;
	struct perfcntr_scope scope;
	uint32_t flags;
	size_t num_values;
	const double *values;
	const uint8_t *status;
	const double *shares;
};

/**
 * perfcntr_query_read() - Get the next row. The first call starts the query.
 * @timeout_ns: How long to wait for a device; negative for ever. Nothing waits for a mark.
 *
 * Passes take turns only during this call. What was measured before a failure is delivered first.
 *
 * Return: 1; 0 at the end; -EAGAIN if no row came in time; -EINTR; -EINPROGRESS between the runs of
 * a replay; -ENODEV if the GPU is gone; or what is wrong with a file.
 */
int perfcntr_query_read(struct perfcntr_query *query, const struct perfcntr_row **row,
			int64_t timeout_ns);

/**
 * perfcntr_query_read_block() - The same for all the rows at hand, which is faster.
 * @rows: Receives a block that may be empty, and whose first columns are the metrics. May be NULL
 *	  where only totals or sinks are wanted.
 *
 * Return: 1 after any progress, or as perfcntr_query_read().
 */
int perfcntr_query_read_block(struct perfcntr_query *query, const struct perfcntr_block **rows,
			      int64_t timeout_ns);

/**
 * perfcntr_query_fd() - A file for poll(), which the query closes.
 *
 * When it is readable, read with a timeout of 0 until that gives -EAGAIN or the end.
 *
 * Return: the descriptor, or a negative errno value.
 */
int perfcntr_query_fd(struct perfcntr_query *query);

/**
 * perfcntr_query_start() - Reserve and start counting now; in a replay, for the next run too.
 *
 * Return: 0, or -EBUSY if slots were taken since planning. A failure ends the query, so make a new
 * one to try again. The earlier runs of a replay can still be read.
 */
int perfcntr_query_start(struct perfcntr_query *query);

/** perfcntr_query_setting() - NAME=VALUE for a program's environment. It is new for each run. */
int perfcntr_query_setting(const struct perfcntr_query *query, const char **setting);

/**
 * perfcntr_query_stop() - End the run. Then read what is left, which completes the row.
 *
 * Between the runs of a replay, it gives up the passes that remain.
 */
void perfcntr_query_stop(struct perfcntr_query *query);

/**
 * perfcntr_query_mark() - End a frame or range now, and begin the next with the next pass.
 * @scope: Names the one that ends; its kind is the query's. NULL begins anew, and drops both that
 *	   one and those that wait. A read takes in all that wait, and those are still delivered.
 * @flags: PERFCNTR_DRAINED if the caller has waited for the GPU.
 *
 * Return: 0, -ENOBUFS if too many wait to be read, or -ENODEV if the GPU is gone.
 */
int perfcntr_query_mark(struct perfcntr_query *query, const struct perfcntr_scope *scope,
			uint32_t flags);

/**
 * perfcntr_query_totals() - The totals so far.
 * @index: 0 for all rows; from 1, for each name of a scope as first seen.
 *
 * Samples arrive in blocks, so until the end these may include rows that have yet to be read.
 * A metric that has no total is PERFCNTR_MISSING_INPUT.
 *
 * Return: 1, 0 past the last, or -EINVAL if the query keeps no totals or has not started.
 */
int perfcntr_query_totals(struct perfcntr_query *query, size_t index,
			  const struct perfcntr_row **row);

struct perfcntr_query_info {
	size_t size;
	const struct perfcntr_plan *plan; /* whose outputs are the metrics; NULL for a file */
	uint64_t interval_ns;
	uint64_t num_samples; /* read so far, like the next two */
	uint64_t elapsed_ns;
	uint64_t lost;
	double progress; /* through a file, from 0 to 1; 0 if unknown */
	size_t num_processes; /* of a program: those that are being measured now */
};

int perfcntr_query_describe(const struct perfcntr_query *query, struct perfcntr_query_info *info);

/* The adviser: what limits the GPU in each part of a run. Its thresholds are not validated. */

struct perfcntr_adviser;

enum perfcntr_bound {
	PERFCNTR_BOUND_UNCLEAR, /* the counts do not decide */
	PERFCNTR_BOUND_IDLE, /* the GPU is not the limit */
	PERFCNTR_BOUND_VERTEX,
	PERFCNTR_BOUND_ALU,
	PERFCNTR_BOUND_TEXTURE,
	PERFCNTR_BOUND_MEMORY,
	PERFCNTR_BOUND_PIXEL,
};

/** perfcntr_bound_name() - "unclear", "idle", "alu" and so on; NULL past the last. */
const char *perfcntr_bound_name(enum perfcntr_bound bound);

#define PERFCNTR_MAX_EVIDENCE 3

/** struct perfcntr_evidence - A metric's total over the part, in percent. */
struct perfcntr_evidence {
	const char *metric;
	double value;
	double threshold; /* that the rule compared it with; NaN if it is only background */
	enum perfcntr_status status;
};

/**
 * struct perfcntr_verdict - What limits a part. It lasts until the next call on its adviser.
 * @also: A bit for each other bound that a later rule found.
 * @from_ns: From the run's start, even if the query leaves that out; 0 like @to_ns if there is no
 *	     time line. For a name, from its first row to its last.
 * @duration_ns: Of its rows together; 0 if unknown.
 * @gpu_ns: How much of that the GPU was busy for, if @has_gpu_time.
 * @is_phase: It is a stretch of intervals, and not one row or the rows of one name.
 * @can_cut: A query with this @from_ns and @to_ns would hold exactly its rows.
 * @first_row: The number of its first row.
 * @scope: Its name is "" for a phase, a frame, or another row that stands alone.
 * @summary: Such as "Limited by texture reads".
 * @advice: What to try.
 * @preset: The preset to measure next, such as "texture".
 * @doubt: Sentences on what weakens the verdict; mostly "".
 * @evidence: Up to PERFCNTR_MAX_EVIDENCE figures.
 * @missing: Counters that the rules would have used, and that were not measured.
 * @gpu_time_is_partial: @gpu_ns leaves out whatever the GPU did in gaps.
 * @gpu_clocks: What ranks it where a file has the GPU's cycles in place of times; otherwise 0.
 *
 * Only an adviser makes one, so members may be added.
 */
struct perfcntr_verdict {
	enum perfcntr_bound bound;
	uint32_t also;
	uint64_t from_ns;
	uint64_t to_ns;
	uint64_t duration_ns;
	uint64_t gpu_ns;
	bool has_gpu_time;
	bool is_phase;
	bool can_cut;
	bool simulated;
	uint64_t first_row;
	uint64_t num_rows;
	struct perfcntr_scope scope;
	const char *summary;
	const char *advice;
	const char *preset;
	const char *doubt;
	const struct perfcntr_evidence *evidence;
	size_t num_evidence;
	const char *const *missing;
	size_t num_missing;
	bool gpu_time_is_partial;
	uint64_t gpu_clocks;
};

/** perfcntr_query_new_for_advice() - perfcntr_query_new(), selecting all that the rules can use. */
int perfcntr_query_new_for_advice(struct perfcntr_source *source,
				  const struct perfcntr_query_opts *opts,
				  struct perfcntr_query **query);

/**
 * perfcntr_query_advise() - Have any query judge its run. Call before it starts.
 * @adviser: Belongs to the query.
 *
 * A device is judged by the counters that the query measures, and a file by all that it has.
 * The parts are the run's frames, or the names of its scopes, or else the phases of its time line.
 */
int perfcntr_query_advise(struct perfcntr_query *query, struct perfcntr_adviser **adviser);

/** perfcntr_adviser_part() - After the query's end, the parts by GPU time, until it gives NULL. */
const struct perfcntr_verdict *perfcntr_adviser_part(struct perfcntr_adviser *adviser, size_t rank);

/**
 * perfcntr_adviser_whole() - The verdict on all that has been read, as if it were one part.
 *
 * Where rows are processes, the bound and its evidence are those of the one with the most GPU time.
 */
const struct perfcntr_verdict *perfcntr_adviser_whole(struct perfcntr_adviser *adviser);

/** perfcntr_adviser_row() - The verdict on a row of its query, from that row's values alone. */
const struct perfcntr_verdict *perfcntr_adviser_row(struct perfcntr_adviser *adviser,
						    const struct perfcntr_row *row);

#pragma GCC visibility pop

#ifdef __cplusplus
}
#endif

#endif
