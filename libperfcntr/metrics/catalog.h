/* SPDX-License-Identifier: MIT */
/* The catalog, and the front ends that fill it. */
#ifndef METRICS_CATALOG_H
#define METRICS_CATALOG_H

#include "formula.h"

struct entry {
	const char *name, *text, *description, *unit, *category, *file, *basis, *absent;
	struct formula formula;
	double value;
	unsigned int line;
	uint8_t kind, better;
	bool unverified;
	bool by_user; /* not the chip's or the source's own */
};

struct perfcntr_catalog {
	const struct perfcntr_chip *chip;
	unsigned int num_chip_counters; /* the first entries, in the chip's order */
	size_t counters_end; /* no entry from here on is a counter */
	struct arena arena;
	VECTOR(struct entry) entries;
	struct names by_name;
	VECTOR(const char *) problems;
	struct names broken; /* metrics whose latest definition is broken, with its problem */
	VECTOR(const char *) sections;
	struct names categories, files;
	struct names counts; /* names that are declared to be counts, though they have no entry */
	const char *default_section; /* the one that a source suggests, or NULL */
	bool with_user; /* from now on, definitions are the user's and not the source's */
};

/* The index of the chip's counter that @name stands for, or -1. */
int perfcntr_catalog_match_counter(const struct perfcntr_catalog *catalog, const char *name);

/* The problem of a broken metric, or NULL. */
const char *perfcntr_catalog_broken(const struct perfcntr_catalog *catalog, const char *name);

/* Records the last error as a metric's problem. Returns 0 or -ENOMEM. */
int perfcntr_catalog_reject(struct perfcntr_catalog *catalog, const char *name, const char *file,
			    unsigned int line);

/* Defines a metric from a file; if it is broken, that is its problem and not an error. */
int perfcntr_catalog_offer(struct perfcntr_catalog *catalog, struct perfcntr_metric_info *info);

/* compile.c: rejects the metrics that lead into a cycle. */
int perfcntr_catalog_reject_cycles(struct perfcntr_catalog *catalog);

/* fingerprint.c: a definition, with those that it uses written out. Zero @memos for each entry. */
struct fingerprint {
	uint64_t hash; /* equal for equal formulas, whatever the constants' values; never 0 */
	bool user_constant; /* it uses a constant that the user has set */
	unsigned int round; /* in which it was taken */
};

struct fingerprint perfcntr_catalog_fingerprint(const struct perfcntr_catalog *catalog, int index,
						struct fingerprint *memos);

/* The same for a catalog that changes: memos count only in the @round that made them. */
struct fingerprint perfcntr_catalog_fingerprint_anew(const struct perfcntr_catalog *catalog,
						     int index, struct fingerprint *memos,
						     unsigned int round);

/* Gives @to the definition of @name in @from, with the metrics that it uses. */
int perfcntr_catalog_import(struct perfcntr_catalog *to, const struct perfcntr_catalog *from,
			    const char *name, struct names *done);

/* LIKWID's registers for temperature and voltage hold a reading, and all others a count. */
static inline bool perfcntr_likwid_counts(const char *counter)
{
	return !starts_with(counter, "TMP") && !starts_with(counter, "VTG");
}

/* fit.c: for a catalog that holds only the built-in metrics. Returns 0 or -ENOMEM. */
int perfcntr_catalog_fit_chip(struct perfcntr_catalog *catalog);
void perfcntr_catalog_fit_backend(struct perfcntr_catalog *catalog, const char *backend);

/* The front ends may write to @text, and take memory from @scratch. */
int perfcntr_load_rocm(struct perfcntr_catalog *catalog, const char *path, const char *text,
		       const char *arch, struct arena *scratch);
int perfcntr_load_likwid(struct perfcntr_catalog *catalog, const char *path, char *text,
			 struct arena *scratch);

#endif
