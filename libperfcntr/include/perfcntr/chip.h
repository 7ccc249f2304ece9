/* Chips: what each GPU can count. This is static data, and needs no device. */

struct perfcntr_chip;

struct perfcntr_chip_info {
	size_t size;
	const char *name; /* "a630" */
	const char *generation; /* "a6xx" */
	uint32_t id;
	unsigned int num_sp; /* 0 if unknown */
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

/** perfcntr_chip_definitions() - The text of the built-in metrics, in the ROCm XML form. */
const char *perfcntr_chip_definitions(const struct perfcntr_chip *chip);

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
