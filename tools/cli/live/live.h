/* SPDX-License-Identifier: MIT */
/* Measuring a device: what to measure, a source that does it, and a command to run meanwhile. */
#ifndef CLI_LIVE_H
#define CLI_LIVE_H

#include <sys/types.h>

#include "pipeline.h"

/* select.c: the device that the options name, and a plan for what they select. */
struct selection {
	struct perfcntr_device *device;
	struct perfcntr_device_info info;
	struct perfcntr_catalog *catalog;
	struct strings outputs; /* the plan's; the names are the catalog's */
	struct perfcntr_plan *plan;
	struct strings columns; /* the plan's inputs, then the time unless it is among them */
};

/* Free it even after a failure. */
int selection_open(const struct options *options, struct selection *selection);

/* Selects anew, from the same catalog. Close the selection's source first. */
int selection_change(const struct options *options, struct selection *selection);
void selection_free(struct selection *selection);

/* source.c: how long to measure, and in what rows. All zero is one row, until a signal comes. */
struct live_opts {
	uint64_t interval_ns, duration_ns, count;
	char **command; /* or NULL */
	bool replay;
	bool share;
};

/* Fills in what a source has to say about a selection: all but its ops and the kind of its rows. */
void live_source_describe(const struct selection *selection, struct source *source);

/*
 * Reserves counters and catches signals; counting and the command begin when the source starts.
 * A failure after that ends the samples early, and is reported by close().
 */
int live_source_open(const struct selection *selection, const struct live_opts *opts,
		     struct source **source);

/* stat.c: shows or records a source as the options say, and closes it. */
int live_deliver(struct source *source, const struct selection *selection,
		 const struct options *options, bool recording);

/* launch.c: one command at a time. From now on SIGINT, SIGTERM and SIGHUP only ask for an end. */
void signals_catch(void);
bool signals_want_end(void);

/* Returns 0, or says why not and returns 127 or 126, as a shell does. */
int command_check(char **argv);

/*
 * Starts a command, under sudo as the invoking user. @settings are NAME=VALUE for its environment,
 * ended by NULL. Returns as command_check(). Signals that it did not get too are passed on.
 * @device, unless NULL, is kept awake until the command has been executed.
 */
int command_start(char **argv, const char *const *settings, struct perfcntr_device *device);
bool command_has_ended(void);
uid_t command_user(void);

/* Returns its exit status, 128 plus the signal that killed it, or 0 if none was started. */
int command_wait(void);

#endif
