/* SPDX-License-Identifier: MIT */
/*
 * What every subcommand shares. A function of the CLI that can fail prints the cause itself and
 * returns an exit status, so 0 means success; those that return a count give -1.
 */
#ifndef CLI_H
#define CLI_H

#include <perfcntr.h>

#include <stdio.h>
#include <stdlib.h>

#define EXIT_USAGE 2
#define ARRAY_SIZE(array) (sizeof(array) / sizeof((array)[0]))
#define NSEC_PER_SEC 1000000000ULL

struct strings {
	const char **items;
	size_t count;
};

enum format {
	FORMAT_TABLE,
	FORMAT_CSV,
	FORMAT_JSON,
	FORMAT_PERFETTO,
	FORMAT_HTML,
};

struct options {
	struct strings groups, counters, metrics, exprs, defs, presets, sets;
	bool all;
	const char *arch;
	const char *device;
	enum format format;
	const char *output;
	bool force;
	uint64_t interval_ns; /* 0 where not given, like the next two */
	uint64_t duration_ns;
	uint64_t count;
	struct strings operands;
	struct strings input_files; /* named by options */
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
};

enum option_type {
	OPTION_FLAG, /* bool */
	OPTION_STRING, /* const char * */
	OPTION_STRINGS, /* struct strings */
	OPTION_TIME, /* uint64_t, in nanoseconds */
	OPTION_COUNT, /* uint64_t */
	OPTION_FORMAT, /* enum format */
};

struct option_spec {
	const char *name;
	const char *argument; /* for --help; "FILE" also keeps -o from overwriting it */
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

/* message.c: one line on stderr, with control characters made harmless. */
void note(const char *format, ...) __attribute__((format(printf, 1, 2)));
#define fail(...) (note(__VA_ARGS__), EXIT_FAILURE)
#define fail_usage(...) (note(__VA_ARGS__), EXIT_USAGE)
#define fail_library() fail("%s", perfcntr_last_error())

/* write/text.c: for a terminal. Control characters become '?', except those in @keep. */
void put_printable(FILE *file, const char *text, const char *keep);

/* clock.c: for pacing the CLI itself. Samples are timed by their device. */
uint64_t monotonic_ns(void);

/* memory.c: these end the program if memory runs out. */
void *xcalloc(size_t count, size_t size) __attribute__((returns_nonnull));
void *xreallocarray(void *memory, size_t count, size_t size) __attribute__((returns_nonnull));
char *xstrdup(const char *text) __attribute__((returns_nonnull));
char *xasprintf(const char *format, ...) __attribute__((format(printf, 1, 2), returns_nonnull));

/* The list borrows @item. Free it with free(list->items). */
void strings_add(struct strings *list, const char *item);

#endif
