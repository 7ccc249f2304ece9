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
 * @path: The one node to look at, or NULL for all.
 *
 * Return: 0, also if there are none; or, if @path is not a GPU's node, -ENOENT or -ENODEV.
 */
int perfcntr_probe_new(const char *path, struct perfcntr_probe **result);
void perfcntr_probe_free(struct perfcntr_probe *probe);

/** perfcntr_probe_at() - The candidates, from index 0 until it gives NULL. */
const struct perfcntr_candidate *perfcntr_probe_at(const struct perfcntr_probe *probe,
						   unsigned int index);
