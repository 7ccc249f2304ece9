/* SPDX-License-Identifier: MIT */
/* What the files that turn a selection into a query's outputs have in common. */
#ifndef QUERY_SELECTOR_H
#define QUERY_SELECTOR_H

#include <fnmatch.h>

#include "query.h"

struct selector {
	struct perfcntr_query *query;
	const struct perfcntr_source *source;
	const struct perfcntr_catalog *catalog;
	struct names chosen;
	struct strings metrics; /* every derived one */
};

/* select.c: each adds outputs to the query, unless it has them already. */
int perfcntr_choose(struct selector *s, const char *name, enum need need);
int perfcntr_choose_each(struct selector *s, const char *const *names, size_t count,
			 enum need need);
int perfcntr_choose_preset(struct selector *s, const char *name);

/* The metrics that @offer has the inputs for. @groups has a bit for each, or is 0 for any. */
int perfcntr_choose_given(struct selector *s, const struct offer *offer, u64 groups,
			  enum need need);

/* select_default.c */
int perfcntr_choose_all(struct selector *s);
int perfcntr_choose_default(struct selector *s);

static inline const struct entry *entry_named(const struct selector *s, const char *name)
{
	int index = perfcntr_catalog_match(s->catalog, name);

	return index < 0 ? NULL : &s->catalog->entries.at[index];
}

static inline int compile_some(const struct selector *s, const struct offer *offer,
			       const char *const *names, size_t count, bool allow_missing,
			       struct perfcntr_program **program)
{
	const struct program_spec spec = {
		.offer = *offer,
		.outputs = names,
		.num_outputs = count,
		.allow_missing = allow_missing,
	};

	return perfcntr_program_build(s->catalog, &spec, program);
}

/* A file's column may have any name, commas and stars included. */
static inline bool is_name(const struct perfcntr_source *source, const char *text)
{
	return perfcntr_names_find_any_case(&source->columns, text) >= 0 ||
	       perfcntr_catalog_match(source->catalog, text) >= 0;
}

static inline bool is_glob(const struct perfcntr_source *source, const char *text)
{
	return strpbrk(text, "*?") && !is_name(source, text);
}

static inline bool glob_matches(const char *glob, const char *name)
{
	return !fnmatch(glob, name, FNM_CASEFOLD);
}

#endif
