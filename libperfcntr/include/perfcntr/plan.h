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
 */
struct perfcntr_plan_opts {
	size_t size;
	size_t *refused;
};

/**
 * perfcntr_plan_new() - Spread metrics and counters over as few passes as can be found.
 * @catalog: NULL for the device's built-in metrics. The plan outlives it.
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

/** perfcntr_plan_program() - The outputs, compiled. It belongs to the plan; NULL for events. */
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
 * perfcntr_ranges_new() - Make an empty table of range by output, to be filled a pass at a time.
 *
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
 * perfcntr_ranges_end_pass() - Release the counters, and enter the pass's results in the table.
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

/** perfcntr_ranges_end() - Close the innermost open range. Drain the GPU first. */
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
 * An output is PERFCNTR_MISSING_INPUT until its pass has ended with this range in it.
 */
int perfcntr_ranges_get(const struct perfcntr_ranges *ranges, size_t row, double *values,
			uint8_t *status);
