/* SPDX-License-Identifier: MIT */
#ifndef CLI_LIST_H
#define CLI_LIST_H

#include "cli.h"

/* What a subject is listed from. */
struct list_context {
	const struct options *options;
	struct perfcntr_device *device; /* NULL where none is needed */
	const struct perfcntr_chip *chip; /* likewise */
	uint64_t groups; /* a bit for each of the chip's that is wanted */
	const struct strings *group_names; /* from --group */
	struct perfcntr_catalog *catalog; /* for counters and metrics */
	struct perfcntr_events *events; /* from --events */
	struct perfcntr_output *output;
};

/* Both start a listing, and return an exit status. */
int list_open_keys(const struct list_context *context, const char *const *keys, size_t num_keys,
		   struct perfcntr_listing **listing);
#define list_open(context, keys, listing) list_open_keys(context, keys, ARRAY_SIZE(keys), listing)

/* search.c: whether each word is in one of @texts, or is a glob for the first, the name. */
bool search_finds(const struct list_context *context, const char *const *texts, size_t count);

/* For an empty list: fails if there are words. */
int search_fail(const struct list_context *context);

/* The same if none of @count items is wanted. */
int search_check(const struct list_context *context, size_t count,
		 bool (*is_wanted)(const struct list_context *context, size_t index));

/* chip.c */
int list_groups(const struct list_context *context);
int list_slots(const struct list_context *context);
int list_counters(const struct list_context *context);
int list_presets(const struct list_context *context);

int list_devices(const struct list_context *context);
int list_events(const struct list_context *context);
int list_metrics(const struct list_context *context);
int list_processes(const struct list_context *context);

#endif
