// SPDX-License-Identifier: MIT
/* Which metrics two runs are compared by, and one definition for each. */
#include "diff.h"

static int add_subject(struct perfcntr_diff *diff, const char *name, struct subject subject)
{
	int index = perfcntr_names_find_any_case(&diff->names, name);

	/* Within one run, names that differ only in case are two things. */
	if (index < 0 || (size_t)index >= diff->num_of_first)
		index = perfcntr_names_add(&diff->names, name);
	if (index < 0)
		return index;
	if ((size_t)index == diff->subjects.count)
		return vector_push(&diff->subjects, subject);
	diff->subjects.at[index].selected |= subject.selected;
	return 0;
}

static int add_what_run_shows(struct perfcntr_diff *diff, struct perfcntr_source *source)
{
	const struct perfcntr_query_opts opts = { .size = sizeof(opts),
						  .selection = diff->opts.selection };
	struct perfcntr_query *query = NULL;
	int err = perfcntr_query_new(source, NULL, &opts, &query);

	for (size_t i = 0; !err && i < query->outputs.count; i++)
		err = add_subject(
			diff, query->outputs.at[i].info.name,
			(struct subject){ .selected = query->outputs.at[i].need != NEED_IMPLIED,
					  .named = query->outputs.at[i].need == NEED_REQUIRED });
	perfcntr_query_free(query);
	return err;
}

static bool has_selection(const struct perfcntr_diff *diff)
{
	struct perfcntr_selection s;

	perfcntr_copy_in(&s, sizeof(s), diff->opts.selection);
	return s.all || (s.groups && *s.groups) || (s.counters && *s.counters) ||
	       (s.presets && *s.presets) || (s.metrics && *s.metrics);
}

/* Adds the time of a run or frame, since the same work may take longer with the same counts. */
static int add_time_and_clock(struct perfcntr_diff *diff)
{
	const struct perfcntr_catalog *catalog = diff->sides[0].source->catalog;
	enum perfcntr_per per = diff_default_per(diff);

	if (!has_selection(diff) && (per == PERFCNTR_PER_RUN || per == PERFCNTR_PER_FRAME) &&
	    add_subject(diff, PERFCNTR_TIME, (struct subject){ .selected = true, .added = true }))
		return -ENOMEM;
	/* The GPU's clock is the first metric in Hz. */
	for (size_t i = 0; i < catalog->entries.count && !diff->clock; i++)
		if (catalog->entries.at[i].formula.count &&
		    !strcmp(catalog->entries.at[i].unit, "Hz"))
			diff->clock = catalog->entries.at[i].name;
	return diff->clock ? add_subject(diff, diff->clock, (struct subject){ .hidden = true }) : 0;
}

static int make_queries(struct perfcntr_diff *diff)
{
	const struct perfcntr_query_opts opts = {
		.size = sizeof(opts),
		.selection = diff->opts.selection,
		.from_ns = diff->opts.from_ns,
		.totals = true,
	};

	for (struct side *side = diff->sides; side < diff->sides + 2; side++) {
		struct perfcntr_query *query;
		int err = perfcntr_query_new_exact(side->source, &diff->names.list, &opts, &query);

		if (err)
			return err;
		/* Each change gives its own reason. */
		query->explained = true;
		perfcntr_query_free(side->query);
		side->query = query;
	}
	return 0;
}

/* What is needed to give both catalogs one definition. */
struct donors {
	struct perfcntr_catalog *built_in[2]; /* today's, for each run's chip */
	struct names done[2];
	VECTOR(struct fingerprint) memos;
	unsigned int round;
};

static int impose_definition(struct perfcntr_diff *diff, struct donors *donors, int side,
			     const struct perfcntr_catalog *from, size_t index)
{
	const char *name = diff->names.list.at[index];
	int entry = perfcntr_names_find(&from->by_name, name);
	struct perfcntr_catalog *to = diff->sides[side].source->catalog;
	uint64_t *wanted = &diff->subjects.at[index].definitions[side];

	while (donors->memos.count < from->entries.count)
		if (vector_push(&donors->memos, (struct fingerprint){ 0 }))
			return -ENOMEM;
	*wanted = UINT64_MAX; /* matches no fingerprint, so the metric is not compared */
	if (entry >= 0)
		*wanted = perfcntr_catalog_fingerprint_anew(from, entry, donors->memos.at,
							    ++donors->round)
				  .hash;
	return to == from ? 0 : perfcntr_catalog_import(to, from, name, &donors->done[side]);
}

/* A built-in metric gets each chip's current formula; any other, preferably the second run's. */
static int unify(struct perfcntr_diff *diff, struct donors *donors, size_t index)
{
	const struct query_output *outputs[2];
	bool built_in = true;
	int err = 0, donor;

	for (int side = 0; side < 2; side++) {
		outputs[side] = &diff->sides[side].query->outputs.at[index];
		built_in &= !strcmp(outputs[side]->info.file, PERFCNTR_BUILT_IN);
	}
	donor = outputs[1]->definition ? 1 : 0;
	for (int side = 0; !err && side < 2; side++) {
		if (built_in && !donors->built_in[side])
			err = perfcntr_catalog_new(diff->sides[side].source->chip,
						   &donors->built_in[side]);
		if (!err)
			err = impose_definition(diff, donors, side,
						built_in ? donors->built_in[side] :
							   diff->sides[donor].source->catalog,
						index);
	}
	return err;
}

/* Returns how many differed. */
static int unify_definitions(struct perfcntr_diff *diff)
{
	const struct perfcntr_query *a = diff->sides[0].query, *b = diff->sides[1].query;
	struct donors donors = { 0 };
	int count = 0, err = 0;

	for (size_t i = 0; !err && i < diff->subjects.count; i++) {
		if (a->outputs.at[i].definition != b->outputs.at[i].definition &&
		    perfcntr_program_can_compute(a->program, i) &&
		    perfcntr_program_can_compute(b->program, i)) {
			err = unify(diff, &donors, i);
			count++;
		}
	}
	for (int side = 0; side < 2; side++) {
		perfcntr_catalog_free(donors.built_in[side]);
		perfcntr_names_free(&donors.done[side]);
	}
	free(donors.memos.at);
	return err ? err : count;
}

int diff_choose(struct perfcntr_diff *diff)
{
	int result = add_what_run_shows(diff, diff->sides[0].source);

	diff->num_of_first = diff->subjects.count;
	if (!result)
		result = add_what_run_shows(diff, diff->sides[1].source);
	if (!result)
		result = add_time_and_clock(diff);
	if (!result)
		result = make_queries(diff);
	if (!result)
		result = unify_definitions(diff);
	return result > 0 ? make_queries(diff) : result;
}
