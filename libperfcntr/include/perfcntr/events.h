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
