/* SPDX-License-Identifier: MIT */
/* The one path that data takes: source, block of samples, evaluator, writer. */
#ifndef CLI_PIPELINE_H
#define CLI_PIPELINE_H

#include "writer.h"

/* Applies --defs, --set and --expr to a catalog. @arch is the default for --arch, or NULL. */
int definitions_apply(const struct options *options, const char *arch,
		      struct perfcntr_catalog *catalog);

/* Loads one definitions file of any format, YAML included. */
int definitions_load(const char *path, const char *arch, struct perfcntr_catalog *catalog);

struct perfcntr_metric_info catalog_entry(const struct perfcntr_catalog *catalog, size_t index);

/* perfcntr_program_new(), with the source's columns on offer. Returns the library's error. */
int compile_for_source(const struct source *source, const struct perfcntr_catalog *catalog,
		       const struct strings *names, bool allow_missing,
		       struct perfcntr_program **program);

/* Returns the index of the metric that an --expr has defined, or the library's error. */
int catalog_find_expr(const struct perfcntr_catalog *catalog, const char *expr);

/* Returns NULL after printing which presets there are. */
const struct perfcntr_preset *preset_find(const struct perfcntr_chip *chip, const char *name);

/* For each output, whether it is an amount: one that grows with the run, unlike a ratio or rate. */
void find_amounts(const struct source *source, struct perfcntr_program *program, bool *amounts);

/* For each output, whether it stays the same when all of its counts are scaled alike. */
void find_ratios(const struct source *source, struct perfcntr_program *program, bool *ratios);

/* How the results of each of these metrics add up, going by its formula. */
void find_kinds(const struct perfcntr_catalog *catalog, const struct strings *names,
		enum column_kind *kinds);

/* Decides how a file's stored metrics add up, and which must not be computed again. */
int stored_results_settle(const struct options *options, struct source *source,
			  struct perfcntr_catalog *catalog);
bool may_join_passes(const struct source *source, const struct perfcntr_program *program,
		     size_t output);

/*
 * Makes the catalog and chooses the outputs for a file's source, as eval does. Even after a
 * failure, free the catalog and the list, whose names are the catalog's or the source's.
 */
int select_for_file(const struct options *options, struct source *source,
		    struct perfcntr_catalog **catalog, struct strings *outputs);

/*
 * Starts a source, and evaluates @outputs over all of it into @writer. Closes neither. The
 * writer must not look at its report after this returns.
 */
int pipeline_run(struct source *source, const struct perfcntr_catalog *catalog,
		 const struct strings *outputs, struct writer *writer);

#endif
