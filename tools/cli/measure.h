/* SPDX-License-Identifier: MIT */
/* What stat, record, run and explain share: a query that is read while a command may run. */
#ifndef CLI_MEASURE_H
#define CLI_MEASURE_H

#include "launch.h"

/* Start it zeroed, and end it even after a failure. */
struct measurement {
	struct perfcntr_source *source;
	struct perfcntr_query *query;
	struct perfcntr_output *output;
	const char *shared; /* the setting that hands the device to a command, or NULL */
	int (*write)(struct perfcntr_query *query, struct perfcntr_output *output,
		     enum perfcntr_format format); /* NULL for the rows */
	int command_status; /* of the latest that was waited for, or could not be started */
};

int measurement_plan(struct measurement *m, const struct options *options,
		     struct perfcntr_query_opts *opts, bool share);
int measurement_open_output(struct measurement *m, const struct options *options);

/* How a measurement follows its command. Without one, it needs neither function. */
struct command_hooks {
	bool (*has_ended)(void *context); /* if so, the measurement ends too */
	int (*start)(void *context); /* for each later pass of a replay; returns an exit status */
	void *context;
	int64_t poll_ns; /* how often to ask whether it has ended; 0 for a few times a second */
};

/*
 * Reads the query until it ends, or a signal asks for that. Returns 0 or the library's error.
 * @status is set to an exit status if a later pass of a replay could not be started.
 */
int measurement_read(struct measurement *m, const struct command_hooks *hooks, int *status);

/* Waits for the command, whose status comes before @status. */
int measurement_end(struct measurement *m, int status);

#endif
