/* SPDX-License-Identifier: MIT */
/* What stat, record and run share: a device's query that is written while a command runs. */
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

/* Waits for the command, whose status comes before @status. */
int measurement_end(struct measurement *m, int status);

#endif
