/* SPDX-License-Identifier: MIT */
/*
 * What every subcommand shares. A function of the CLI that can fail prints the cause itself and
 * returns an exit status, so 0 means success; those that return a count give -1.
 */
#ifndef CLI_H
#define CLI_H

#include <perfcntr-io.h>

#include <stdio.h>
#include <stdlib.h>

#define EXIT_USAGE 2
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define NSEC_PER_SEC 1000000000ULL

/* An option's values, ended by NULL. Without any, @items is NULL. */
struct strings {
	const char **items;
	size_t count;
};

struct options {
	struct strings groups, counters, metrics, exprs, defs, presets, sets;
	bool all;
	struct strings sums, means;
	const char *scope, *decimal;
	enum perfcntr_scope_kind by;
	const char *arch;
	const char *device;
	enum perfcntr_format format; /* from --format, or else from the extension of -o */
	const char *output;
	bool force;
	uint64_t interval_ns; /* 0 where not given, like the next two */
	uint64_t duration_ns;
	uint64_t count;
	struct strings operands;
	char **command; /* after "--", or NULL */
};

/* The common options that a subcommand takes. */
enum {
	TAKES_SELECTION = 1 << 0, /* --group --counter --metric --expr --preset --all */
	TAKES_DEFINITIONS = 1 << 1, /* --defs --arch --set */
	TAKES_DEVICE = 1 << 2,
	TAKES_FORMAT = 1 << 3,
	TAKES_OUTPUT = 1 << 4, /* -o --force */
	TAKES_INTERVAL = 1 << 5,
	TAKES_LIMIT = 1 << 6, /* --count --duration */
	TAKES_COMMAND = 1 << 7,
	TAKES_COLUMNS = 1 << 8, /* --sum --mean --decimal */
	TAKES_SCOPES = 1 << 9, /* --scope --by */
	TAKES_LIST_FORMAT = 1 << 10, /* --format, where the result is not rows */
};

enum option_type {
	OPTION_FLAG, /* bool */
	OPTION_STRING, /* const char * */
	OPTION_STRINGS, /* struct strings */
	OPTION_TIME, /* uint64_t, in nanoseconds */
	OPTION_COUNT, /* uint64_t */
	OPTION_FORMAT, /* enum perfcntr_format */
	OPTION_KIND, /* enum perfcntr_scope_kind */
};

struct option_spec {
	const char *name;
	const char *argument; /* for --help */
	enum option_type type;
	void *target;
	const char *help;
};

struct command {
	const char *name;
	const char *synopsis; /* what follows the name */
	const char *summary;
	unsigned int takes;
	size_t min_operands, max_operands;
	const struct option_spec *options; /* its own, ended by a NULL name; or NULL */
	int (*run)(const struct options *options);
};

/* options.c */
int options_parse(const struct command *command, int argc, char **argv, struct options **options);
void options_help(const struct command *command);
bool parse_time(const char *text, uint64_t *ns);
int parse_stretch(const char *from, const char *to, struct perfcntr_query_opts *opts);

/* message.c: one line on stderr, with control characters made harmless. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define fail(...) (note(__VA_ARGS__), EXIT_FAILURE)
#define fail_usage(...) (note(__VA_ARGS__), EXIT_USAGE)

/* The library's message, with the option that would settle it. These return an exit status. */
void note_with_hint(const char *text, enum perfcntr_hint hint);
int fail_with(int err);
#define fail_library() (fail_with(0), EXIT_FAILURE)

/* memory.c: these end the program if memory runs out. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* shell.c: @text as one word of a command that is printed to be pasted. Free the result. */
char *shell_word(const char *text);

/* selection.c: from the options to a source, its definitions and what is selected. */
int open_device(const struct options *options, struct perfcntr_source **source);
int open_files(const struct options *options, const char *path, const char *const *more_paths,
	       struct perfcntr_source **source);
int open_file(const struct options *options, const char *path, struct perfcntr_source **source);
int apply_definitions(const struct options *options, const char *section,
		      struct perfcntr_catalog *catalog);
struct perfcntr_metric_info catalog_entry(const struct perfcntr_catalog *catalog, int index);
bool has_selection(const struct options *options);
const struct perfcntr_selection *selection_of(const struct options *options);

/* budget.c. The check prints each verdict. */
#define BUDGET_OPTION(texts)                                                        \
	{                                                                           \
		"budget", "LIMIT", OPTION_STRINGS, texts,                           \
			"exit with 1 unless it holds, as in 'p95:frame_time<=16.7'" \
	}
int add_budgets(struct perfcntr_query *query, const struct strings *texts,
		struct perfcntr_budgets **budgets);
int check_budgets(const struct perfcntr_budgets *budgets);

/* output.c: where -o sends the results. No file that was read for them is overwritten. */
void protect_input(const char *path);
void protect_inputs(const struct perfcntr_catalog *catalog);
int open_output(const struct options *options, struct perfcntr_output **output);
int close_output(struct perfcntr_output *output, int status); /* which a failure replaces if 0 */

/* The same around a listing, for the commands that write nothing else. */
struct list {
	struct perfcntr_output *output;
	struct perfcntr_listing *cells;
};

int open_list(const struct options *options, const char *const *keys, size_t num_keys,
	      struct list *list);
int close_list(struct list *list, int status);

#endif
