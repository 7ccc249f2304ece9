/* SPDX-License-Identifier: MIT */
#ifndef CLI_LIST_H
#define CLI_LIST_H

#include "pipeline.h"

/* What a subject is listed from. */
struct list_context {
	const struct options *options;
	struct perfcntr_device *device; /* NULL where none is needed */
	const struct perfcntr_chip *chip; /* likewise */
	uint64_t groups; /* a bit for each of the chip's that is wanted */
	const struct strings *group_names; /* from --group */
	const char *events_path;
	FILE *file;
};

/* Starts a listing whose columns are the array @keys. Returns an exit status. */
#define list_open(context, keys, listing) \
	listing_new((context)->file, (context)->options->format, keys, ARRAY_SIZE(keys), listing)

/* chip.c */
int list_groups(const struct list_context *context);
int list_slots(const struct list_context *context);
int list_counters(const struct list_context *context);
int list_presets(const struct list_context *context);

int list_devices(const struct list_context *context);
int list_events(const struct list_context *context);
int list_metrics(const struct list_context *context);

#endif
