// SPDX-License-Identifier: MIT
/* From a selection, or its absence, to a query's outputs: for a device and a file alike. */
#include <fnmatch.h>

#include "query.h"

#define DEFAULT_PRESET "overview"

struct selector {
	struct perfcntr_query *query;
	const struct perfcntr_source *source;
	const struct perfcntr_catalog *catalog;
	struct names chosen;
	struct strings metrics; /* every derived one */
};

static const struct entry *entry_named(const struct selector *s, const char *name)
{
	int index = perfcntr_catalog_match(s->catalog, name);

	return index < 0 ? NULL : &s->catalog->entries.at[index];
}

/* As the catalog spells it, so that asking twice gives one column; unless the file declares it. */
static const char *spelling_of(const struct selector *s, const char *name)
{
	const struct entry *entry = entry_named(s, name);
	int column = perfcntr_names_find(&s->source->columns, name);

	if (!entry || (entry->kind == PERFCNTR_METRIC_DERIVED && column >= 0 &&
		       s->query->offer.declarations[column].quantity == QUANTITY_COUNT))
		return name;
	return entry->name;
}

static int choose(struct selector *s, const char *name, enum need need)
{
	struct perfcntr_query *query = s->query;
	int output = perfcntr_names_add(&s->chosen, spelling_of(s, name));

	if (output < 0)
		return output;
	if ((size_t)output == query->outputs.count) {
		name = arena_string(&query->arena, s->chosen.list.at[output]);
		if (!name ||
		    vector_push(&query->outputs, (struct query_output){ .info.name = name }))
			return -ENOMEM;
	}
	query->outputs.at[output].need = max(query->outputs.at[output].need, need);
	return 0;
}

static int choose_each(struct selector *s, const char *const *names, size_t count, enum need need)
{
	int err = 0;

	for (size_t i = 0; i < count && !err; i++)
		err = choose(s, names[i], need);
	return err;
}

static int compile(const struct selector *s, const struct offer *offer, const char *const *names,
		   size_t count, bool allow_missing, struct perfcntr_program **program)
{
	const struct program_spec spec = {
		.offer = *offer,
		.outputs = names,
		.num_outputs = count,
		.allow_missing = allow_missing,
	};

	return perfcntr_program_build(s->catalog, &spec, program);
}

static int group_of(const struct perfcntr_chip *chip, const char *column)
{
	struct perfcntr_counter_info info = { .size = sizeof(info) };
	int counter = perfcntr_chip_match_counter(chip, column);

	return counter < 0 || perfcntr_chip_describe_counter(chip, counter, &info) ?
		       -1 :
		       (int)info.group;
}

/* What reads no column is a constant by another name. @groups has a bit for each, or is 0 for any. */
static bool applies(const struct selector *s, const struct perfcntr_program *program, size_t index,
		    u64 groups)
{
	const struct output *output = &program->outputs[index];

	if (!perfcntr_program_can_compute(program, index))
		return false;
	for (size_t i = 0; i < output->num_needs; i++) {
		int group =
			groups ? group_of(s->source->chip, program->input_names[output->needs[i]]) :
				 -1;

		if (!groups || (group >= 0 && groups >> group & 1))
			return true;
	}
	return false;
}

/* The metrics that the columns on offer give. */
static int choose_given(struct selector *s, const struct offer *offer, u64 groups, enum need need)
{
	struct perfcntr_program *program = NULL;
	int err = compile(s, offer, s->metrics.at, s->metrics.count, true, &program);

	for (size_t i = 0; !err && i < s->metrics.count; i++)
		if (applies(s, program, i, groups))
			err = choose(s, s->metrics.at[i], need);
	perfcntr_program_free(program);
	return err;
}

/* A file's column may have any name, commas and stars included. */
static bool is_name(const struct perfcntr_source *source, const char *text)
{
	return perfcntr_names_find_any_case(&source->columns, text) >= 0 ||
	       perfcntr_catalog_match(source->catalog, text) >= 0;
}

static bool is_glob(const struct perfcntr_source *source, const char *text)
{
	return strpbrk(text, "*?") && !is_name(source, text);
}

static bool matches(const char *glob, const char *name)
{
	return !fnmatch(glob, name, FNM_CASEFOLD);
}

static int choose_metrics_like(struct selector *s, const char *glob)
{
	const struct perfcntr_source *source = s->source;
	struct perfcntr_program *program = NULL;
	struct strings names = { 0 };
	size_t found = 0;
	int err = 0;

	for (size_t i = 0; !err && i < s->metrics.count; i++)
		if (matches(glob, s->metrics.at[i]))
			err = vector_push(&names, s->metrics.at[i]);
	if (!err && names.count)
		err = compile(s, &s->query->offer, names.at, names.count, true, &program);
	for (size_t i = 0; !err && i < names.count; i++) {
		if (perfcntr_program_can_compute(program, i)) {
			err = choose(s, names.at[i], NEED_OPTIONAL);
			found++;
		}
	}
	/* Another tool's results are columns that nothing defines. */
	for (size_t i = 0; !err && !names.count && i < source->columns.list.count; i++) {
		if (matches(glob, source_column(source, i))) {
			err = choose(s, source_column(source, i), NEED_OPTIONAL);
			found++;
		}
	}
	perfcntr_program_free(program);
	free(names.at);
	return err || found ?
		       err :
		       perfcntr_fail(ENOENT, "%s gives no metric like %s", source->name, glob);
}

/* A device has nothing that its catalog lacks, so there the nearest name can be given at once. */
static int choose_metric(struct selector *s, const char *name)
{
	bool built_in = !strcmp(name, PERFCNTR_TIME) || !strcmp(name, PERFCNTR_ROWS);
	int err;

	if (is_glob(s->source, name))
		return choose_metrics_like(s, name);
	err = s->source->device && !built_in ? perfcntr_catalog_find(s->catalog, name) : 0;
	return err < 0 ? err : choose(s, name, NEED_REQUIRED);
}

static int choose_counter(struct selector *s, const char *name)
{
	int err = s->source->device ? perfcntr_chip_find_counter(s->source->chip, name) : 0;

	return err < 0 ? err : choose(s, name, NEED_REQUIRED);
}

static int choose_group_counters(struct selector *s, int group, bool all)
{
	const struct perfcntr_source *source = s->source;
	struct perfcntr_group_info info = { .size = sizeof(info) };
	const struct perfcntr_preset *useful = perfcntr_chip_group_preset(source->chip, group);
	bool found = source->device;
	int err = perfcntr_chip_describe_group(source->chip, group, &info);

	if (source->device && !all)
		return choose_each(s, useful->members, useful->num_members, NEED_REQUIRED);
	for (unsigned int i = 0; source->device && !err && i < info.num_counters; i++)
		err = choose(s, s->catalog->entries.at[info.first_counter + i].name, NEED_REQUIRED);
	for (size_t i = 0; !err && i < source->columns.list.count; i++) {
		if (group_of(source->chip, source_column(source, i)) == group) {
			err = choose(s, source_column(source, i), NEED_REQUIRED);
			found = true;
		}
	}
	if (!err && !found)
		return perfcntr_fail(ENOENT, "%s has no counter of group %s", source->name,
				     info.name);
	return err;
}

/* With the groups' counters come the metrics that need nothing more to be measured. */
static int choose_groups(struct selector *s, const char *const *names, bool all)
{
	struct strings measured = { 0 };
	u64 groups = 0;
	int err = 0;

	for (; !err && *names; names++) {
		int group = perfcntr_chip_find_group(s->source->chip, *names);

		err = group < 0 ? group : choose_group_counters(s, group, all);
		groups |= err ? 0 : 1ULL << group;
	}
	if (err || !s->source->device)
		return err ? err : choose_given(s, &s->query->offer, groups, NEED_OPTIONAL);

	err = vector_push(&measured, PERFCNTR_TIME);
	for (size_t i = 0; !err && i < s->chosen.list.count; i++)
		err = vector_push(&measured, s->chosen.list.at[i]);
	if (!err)
		err = choose_given(s,
				   &(struct offer){ .names = measured.at, .count = measured.count },
				   groups, NEED_OPTIONAL);
	free(measured.at);
	return err;
}

static const struct perfcntr_preset *preset_named(const struct selector *s, const char *name)
{
	const struct perfcntr_preset *preset = NULL;

	for (unsigned int i = 0;
	     s->source->chip && (preset = perfcntr_chip_preset_at(s->source->chip, i)); i++)
		if (!strcasecmp(preset->name, name))
			break;
	return preset;
}

static int refuse_preset(const struct selector *s, const char *name)
{
	const struct perfcntr_preset *preset;

	perfcntr_set_error("no preset '%s'; there are", name);
	for (unsigned int i = 0; (preset = perfcntr_chip_preset_at(s->source->chip, i)); i++)
		perfcntr_set_error("%s%s %s", perfcntr_last_error(), i ? "," : "", preset->name);
	return perfcntr_fail(ENOENT, "%s", perfcntr_last_error());
}

static int choose_preset(struct selector *s, const char *name)
{
	const struct perfcntr_preset *preset = preset_named(s, name);
	struct perfcntr_program *program = NULL;
	size_t found = 0;
	int err;

	if (!preset)
		return refuse_preset(s, name);
	/* Planning finds out what a device cannot give. */
	if (s->source->device)
		return choose_each(s, preset->members, preset->num_members, NEED_OPTIONAL);
	err = compile(s, &s->query->offer, preset->members, preset->num_members, true, &program);
	for (size_t i = 0; !err && i < preset->num_members; i++) {
		if (perfcntr_program_can_compute(program, i)) {
			err = choose(s, preset->members[i], NEED_OPTIONAL);
			found++;
		}
	}
	perfcntr_program_free(program);
	if (!err && !found)
		return perfcntr_fail(ENOENT, "%s lacks the counters of preset %s", s->source->name,
				     name);
	if (!err && found < preset->num_members)
		perfcntr_note("%s has the counters for %zu of the %zu in preset %s",
			      s->source->name, found, preset->num_members, name);
	return err;
}

/* Names the first thing that a file of definitions lacks: mostly it is the wrong file. */
static int refuse_no_metric(const struct selector *s)
{
	struct perfcntr_program *program = NULL;

	for (size_t i = s->metrics.count; i--; program = NULL) {
		if (compile(s, &s->query->offer, &s->metrics.at[i], 1, false, &program))
			return perfcntr_fail(ENOENT,
					     "%s has the inputs of no metric; for example: %s",
					     s->source->name, perfcntr_last_error());
		perfcntr_program_free(program);
	}
	return perfcntr_fail_hint(ENOENT, PERFCNTR_HINT_FORMULAS, "no metric is defined for %s",
				  s->source->name);
}

static int choose_all(struct selector *s)
{
	int err;

	if (s->source->device)
		return choose_each(s, s->metrics.at, s->metrics.count, NEED_OPTIONAL);
	err = choose_given(s, &s->query->offer, 0, NEED_OPTIONAL);
	return err || s->chosen.list.count ? err : refuse_no_metric(s);
}

static bool has_adreno_counters(const struct perfcntr_source *source)
{
	const struct perfcntr_chip *chip;

	for (unsigned int i = 0; (chip = perfcntr_chip_at(i)); i++)
		for (size_t column = 0; column < min(source->columns.list.count, 16); column++)
			if (perfcntr_chip_match_counter(chip, source_column(source, column)) >= 0)
				return true;
	return false;
}

static bool has_user_metrics(const struct perfcntr_catalog *catalog)
{
	for (size_t i = 0; i < catalog->entries.count; i++)
		if (catalog->entries.at[i].by_user &&
		    catalog->entries.at[i].kind != PERFCNTR_METRIC_CONSTANT)
			return true;
	return perfcntr_catalog_problem(catalog, 0);
}

static int choose_default_for_device(struct selector *s)
{
	int err = 0;

	if (!has_user_metrics(s->catalog))
		return choose_preset(s, DEFAULT_PRESET);
	for (size_t i = 0; !err && i < s->metrics.count; i++) {
		const struct entry *entry = entry_named(s, s->metrics.at[i]);

		if (!entry || entry->by_user)
			err = choose(s, s->metrics.at[i], NEED_OPTIONAL);
	}
	if (!err && !s->chosen.list.count)
		return perfcntr_fail(ENOENT, "the definitions gave no metric to measure");
	return err;
}

static int choose_default_for_file(struct selector *s)
{
	const struct perfcntr_source *source = s->source;
	int err = choose_each(s, source->outputs.at, source->outputs.count, NEED_OPTIONAL);

	if (!err)
		err = choose_given(s, &s->query->offer, 0,
				   source->outputs.count ? NEED_IMPLIED : NEED_OPTIONAL);
	if (err || s->chosen.list.count)
		return err;
	if (!source->fallback.count)
		return refuse_no_metric(s);
	if (has_user_metrics(s->catalog) && refuse_no_metric(s))
		perfcntr_log(perfcntr_last_hint(), "%s", perfcntr_last_error());
	else if (!source->chip && has_adreno_counters(source))
		perfcntr_log(PERFCNTR_HINT_CHIP,
			     "metrics need the chip that these counters are from");
	return choose_each(s, source->fallback.at, source->fallback.count, NEED_OPTIONAL);
}

static int choose_list(struct selector *s, const char *const *names,
		       int (*choose_one)(struct selector *s, const char *name))
{
	int err = 0;

	for (; !err && names && *names; names++)
		err = choose_one(s, *names);
	return err;
}

static int choose_names(struct selector *s, const char *names)
{
	char *rest = arena_string(&s->query->arena, names);
	int err = rest ? 0 : -ENOMEM;

	for (char *name; !err && (name = strsep(&rest, ","));) {
		name += strspn(name, " ");
		err = preset_named(s, name) ? choose_preset(s, name) : choose_metric(s, name);
	}
	return err;
}

static int list_metrics(struct selector *s)
{
	for (size_t i = 0; i < s->catalog->entries.count; i++) {
		const struct entry *entry = &s->catalog->entries.at[i];

		if (entry->kind == PERFCNTR_METRIC_DERIVED &&
		    strcmp(entry->category, INPUTS_CATEGORY) != 0 &&
		    vector_push(&s->metrics, entry->name))
			return -ENOMEM;
	}
	return 0;
}

static int choose_outputs(struct selector *s, const char *names,
			  const struct perfcntr_selection *selection)
{
	bool has_groups = selection->groups && *selection->groups;
	int err = list_metrics(s);

	if (!s->source->chip && (has_groups || (selection->presets && *selection->presets)))
		return perfcntr_fail_hint(ENOENT, PERFCNTR_HINT_CHIP,
					  "groups and presets need the chip that %s is from",
					  s->source->name);
	if (!err && has_groups)
		err = choose_groups(s, selection->groups, selection->all);
	if (!err && names)
		err = choose_names(s, names);
	if (!err)
		err = choose_list(s, selection->counters, choose_counter);
	if (!err)
		err = choose_list(s, selection->presets, choose_preset);
	if (!err && selection->all && !has_groups)
		err = choose_all(s);
	if (!err)
		err = choose_list(s, selection->metrics, choose_metric);
	if (err || s->chosen.list.count)
		return err;
	return s->source->device ? choose_default_for_device(s) : choose_default_for_file(s);
}

static bool may_be_counter(const struct perfcntr_source *source, const char *name)
{
	int entry = perfcntr_names_find(&source->catalog->by_name, name);

	return strcasecmp(name, PERFCNTR_TIME) != 0 &&
	       (entry < 0 || source->catalog->entries.at[entry].kind == PERFCNTR_METRIC_COUNTER);
}

static int add_counters_like(const struct perfcntr_source *source, const char *glob,
			     struct strings *names)
{
	const struct perfcntr_catalog *catalog = source->catalog;
	size_t count = source->device ? catalog->num_chip_counters : source->columns.list.count;
	size_t before = names->count;

	for (size_t i = 0; i < count; i++) {
		const char *name =
			source->device ? catalog->entries.at[i].name : source_column(source, i);

		if (matches(glob, name) && may_be_counter(source, name) && vector_push(names, name))
			return -ENOMEM;
	}
	if (names->count == before)
		return perfcntr_fail(ENOENT, "%s has no counter like %s", source->name, glob);
	return 0;
}

static int add_item(struct perfcntr_query *query, const char *item, bool counters,
		    struct strings *names)
{
	char *rest = arena_string(&query->arena, item);
	int err = rest ? 0 : -ENOMEM;

	if (is_name(query->source, item))
		return vector_push(names, item);
	for (char *name; !err && (name = strsep(&rest, ","));) {
		name += strspn(name, " ");
		if (!*name)
			err = perfcntr_fail(ENOENT, "'%s' holds an empty name", item);
		else if (counters && is_glob(query->source, name))
			err = add_counters_like(query->source, name, names);
		else
			err = vector_push(names, name);
	}
	return err;
}

static int expand_list(struct perfcntr_query *query, const char *const **list, bool counters)
{
	struct strings names = { 0 };
	const char **kept = NULL;
	int err = 0;

	for (size_t i = 0; !err && *list && (*list)[i]; i++)
		err = add_item(query, (*list)[i], counters, &names);
	if (!err && !arena_array(&query->arena, kept, names.count + 1))
		err = -ENOMEM;
	if (!err && names.count)
		*list = memcpy(kept, names.at, names.count * sizeof(*kept));
	free(names.at);
	return err;
}

int perfcntr_query_expand(struct perfcntr_query *query, struct perfcntr_selection *selection)
{
	int err = expand_list(query, &selection->counters, true);

	if (!err)
		err = expand_list(query, &selection->metrics, false);
	if (!err)
		err = expand_list(query, &selection->groups, false);
	return err ? err : expand_list(query, &selection->presets, false);
}

int perfcntr_query_select(struct perfcntr_query *query, const char *names,
			  const struct perfcntr_selection *selection)
{
	struct selector s = {
		.query = query,
		.source = query->source,
		.catalog = query->source->catalog,
	};
	int err = choose_outputs(&s, names, selection);

	perfcntr_names_free(&s.chosen);
	free(s.metrics.at);
	return err;
}

int perfcntr_query_select_exact(struct perfcntr_query *query, const struct strings *names)
{
	const struct selector s = {
		.query = query,
		.source = query->source,
		.catalog = query->source->catalog,
	};

	for (size_t i = 0; i < names->count; i++) {
		const char *name = arena_string(&query->arena, spelling_of(&s, names->at[i]));

		if (!name ||
		    vector_push(&query->outputs, (struct query_output){ .info.name = name }))
			return -ENOMEM;
	}
	return 0;
}
