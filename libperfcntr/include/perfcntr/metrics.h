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
};

/**
 * perfcntr_catalog_new() - Make a catalog.
 * @chip: Start with this chip's counters, constants and built-in metrics; NULL for an empty one.
 */
int perfcntr_catalog_new(const struct perfcntr_chip *chip, struct perfcntr_catalog **catalog);

/** perfcntr_catalog_new_for_device() - The same, plus MAX_FREQ where the device knows it. */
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

/** perfcntr_catalog_load_text() - The same from memory; @path is for messages and includes. */
int perfcntr_catalog_load_text(struct perfcntr_catalog *catalog, const char *path, const char *text,
			       size_t length, const struct perfcntr_load_opts *opts);

/** perfcntr_catalog_section() - The sections of the last file read, even if it failed to load. */
const char *perfcntr_catalog_section(const struct perfcntr_catalog *catalog, size_t index);

/** perfcntr_catalog_problem() - "file:line: what" for each broken metric, until it gives NULL. */
const char *perfcntr_catalog_problem(const struct perfcntr_catalog *catalog, size_t index);

/**
 * perfcntr_catalog_define() - Add or replace an entry. What describe() gives, this takes back.
 * @info: Needs a name, and a formula unless it is a counter or a constant. Strings are copied.
 *
 * A constant is replaced only by another constant: a device's facts beat a file's formulas.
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
 *	     counters and PERFCNTR_TIME. A name matches exactly, else as the same counter of the
 *	     chip, else in any case. NAME[i] is an instance of NAME. A defined metric is computed
 *	     from its inputs; if they are absent, a column of its name is used.
 * @allow_missing: An output that needs what is not on offer is PERFCNTR_MISSING_INPUT, and no error.
 */
struct perfcntr_program_opts {
	size_t size;
	const char *const *columns;
	size_t num_columns;
	bool allow_missing;
};

/**
 * perfcntr_program_new() - Compile metrics, counters or columns. It outlives the catalog.
 *
 * Return: 0; -ENOENT for a name that nothing supplies; -ELOOP for a cycle, named in the message; or
 * -E2BIG for formulas that expand too far.
 */
int perfcntr_program_new(const struct perfcntr_catalog *catalog, const char *const *outputs,
			 size_t num_outputs, const struct perfcntr_program_opts *opts,
			 struct perfcntr_program **program);
void perfcntr_program_free(struct perfcntr_program *program);

/* The inputs are the columns that the outputs need, in the order in which they were offered. */
size_t perfcntr_program_num_inputs(const struct perfcntr_program *program);
const char *perfcntr_program_input_name(const struct perfcntr_program *program, size_t input);
size_t perfcntr_program_input_column(const struct perfcntr_program *program, size_t input);
size_t perfcntr_program_num_outputs(const struct perfcntr_program *program);

/** perfcntr_program_needs() - The inputs of one output, rising. Return: how many. */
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
 * @outputs: Receives a column for each output, and the samples' times, losses, rows and passes.
 *
 * Return: 0, or -EINVAL if a block is too small.
 */
int perfcntr_program_eval_block(struct perfcntr_program *program,
				const struct perfcntr_block *inputs, struct perfcntr_block *outputs);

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
 * Each output is computed from the samples that hold all of its inputs, so nothing is stitched
 * from two passes. Time in other passes makes it PERFCNTR_SCALED, and samples that a fault or an
 * empty cell spoiled make it PERFCNTR_PARTIAL. With no such sample, it has their status.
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
 * @shares: NULL, or receives for each output the share of the time, 0 to 1, that it was measured.
 */
void perfcntr_totals_get(struct perfcntr_totals *totals, double *outputs, uint8_t *status,
			 double *shares);
