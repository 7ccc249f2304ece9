// SPDX-License-Identifier: MIT
/* From a selection to a query's outputs, for a device and a file alike. */
#include "selector.h"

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

int perfcntr_choose(struct selector *s, const char *name, enum need need)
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

int perfcntr_choose_each(struct selector *s, const char *const *names, size_t count, enum need need)
{
	int err = 0;

	for (size_t i = 0; i < count && !err; i++)
		err = perfcntr_choose(s, names[i], need);
	return err;
}

static int group_of(const struct perfcntr_chip *chip, const char *column)
{
	struct perfcntr_counter_info info = { .size = sizeof(info) };
	int counter = perfcntr_chip_match_counter(chip, column);

	return counter < 0 || perfcntr_chip_describe_counter(chip, counter, &info) ?
		       -1 :
		       (int)info.group;
}

/* Whether an output reads a column of @groups, or with 0 any column: a constant is no metric. */
static bool reads_groups(const struct selector *s, const struct perfcntr_program *program,
			 size_t index, u64 groups)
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

int perfcntr_choose_given(struct selector *s, const struct offer *offer, u64 groups, enum need need)
{
	struct perfcntr_program *program = NULL;
	int err = compile_some(s, offer, s->metrics.at, s->metrics.count, true, &program);

	for (size_t i = 0; !err && i < s->metrics.count; i++)
		if (reads_groups(s, program, i, groups))
			err = perfcntr_choose(s, s->metrics.at[i], need);
	perfcntr_program_free(program);
	return err;
}

/* Returns how many of @names the file has the inputs for, or an error. */
static int choose_computable(struct selector *s, const char *const *names, size_t count)
{
	struct perfcntr_program *program = NULL;
	int err = compile_some(s, &s->query->offer, names, count, true, &program), found = 0;

	for (size_t i = 0; !err && i < count; i++) {
		if (perfcntr_program_can_compute(program, i)) {
			err = perfcntr_choose(s, names[i], NEED_OPTIONAL);
			found++;
		}
	}
	perfcntr_program_free(program);
	return err ? err : found;
}

/* Returns how many there are, or an error. */
static int choose_columns_like(struct selector *s, const char *glob)
{
	int err = 0, found = 0;

	for (size_t i = 0; !err && i < num_own_columns(s->source); i++) {
		if (glob_matches(glob, source_column(s->source, i))) {
			err = perfcntr_choose(s, source_column(s->source, i), NEED_OPTIONAL);
			found++;
		}
	}
	return err ? err : found;
}

static int choose_metrics_like(struct selector *s, const char *glob)
{
	struct strings names = { 0 };
	int found = 0;

	for (size_t i = 0; !found && i < s->metrics.count; i++)
		if (glob_matches(glob, s->metrics.at[i]))
			found = vector_push(&names, s->metrics.at[i]);
	/* Another tool's results are columns that nothing defines. */
	if (!found)
		found = names.count ? choose_computable(s, names.at, names.count) :
				      choose_columns_like(s, glob);
	free(names.at);
	if (!found)
		return perfcntr_fail(ENOENT, "%s gives no metric like %s", s->source->name, glob);
	return min(found, 0);
}

/* On a device every name must be in the catalog, so a misspelt one can be refused at once. */
static int choose_metric(struct selector *s, const char *name)
{
	bool built_in = !strcmp(name, PERFCNTR_TIME) || !strcmp(name, PERFCNTR_ROWS);
	int err;

	if (is_glob(s->source, name))
		return choose_metrics_like(s, name);
	err = s->source->device && !built_in ? perfcntr_catalog_find(s->catalog, name) : 0;
	return err < 0 ? err : perfcntr_choose(s, name, NEED_REQUIRED);
}

static int choose_counter(struct selector *s, const char *name)
{
	int err = s->source->device ? perfcntr_chip_find_counter(s->source->chip, name) : 0;

	return err < 0 ? err : perfcntr_choose(s, name, NEED_REQUIRED);
}

static int choose_group_counters(struct selector *s, int group, bool all)
{
	const struct perfcntr_source *source = s->source;
	struct perfcntr_group_info info = { .size = sizeof(info) };
	const struct perfcntr_preset *useful = perfcntr_chip_group_preset(source->chip, group);
	bool found = source->device;
	int err = perfcntr_chip_describe_group(source->chip, group, &info);

	if (source->device && !all)
		return perfcntr_choose_each(s, useful->members, useful->num_members, NEED_REQUIRED);
	for (unsigned int i = 0; source->device && !err && i < info.num_counters; i++)
		err = perfcntr_choose(s, s->catalog->entries.at[info.first_counter + i].name,
				      NEED_REQUIRED);
	for (size_t i = 0; !err && i < source->columns.list.count; i++) {
		if (group_of(source->chip, source_column(source, i)) == group) {
			err = perfcntr_choose(s, source_column(source, i), NEED_REQUIRED);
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
		return err ? err :
			     perfcntr_choose_given(s, &s->query->offer, groups, NEED_OPTIONAL);

	err = vector_push(&measured, PERFCNTR_TIME);
	for (size_t i = 0; !err && i < s->chosen.list.count; i++)
		err = vector_push(&measured, s->chosen.list.at[i]);
	if (!err)
		err = perfcntr_choose_given(
			s, &(struct offer){ .names = measured.at, .count = measured.count }, groups,
			NEED_OPTIONAL);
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

int perfcntr_choose_preset(struct selector *s, const char *name)
{
	const struct perfcntr_preset *preset = preset_named(s, name);
	int found;

	if (!preset)
		return refuse_preset(s, name);
	/* Planning finds out what a device cannot give. */
	if (s->source->device)
		return perfcntr_choose_each(s, preset->members, preset->num_members, NEED_OPTIONAL);
	found = choose_computable(s, preset->members, preset->num_members);
	if (!found)
		return perfcntr_fail(ENOENT, "%s lacks the counters of preset %s", s->source->name,
				     name);
	if (found > 0 && (size_t)found < preset->num_members)
		perfcntr_note("%s has the counters for %d of the %zu in preset %s", s->source->name,
			      found, preset->num_members, name);
	return min(found, 0);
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
		err = preset_named(s, name) ? perfcntr_choose_preset(s, name) :
					      choose_metric(s, name);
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
		err = choose_list(s, selection->presets, perfcntr_choose_preset);
	if (!err && selection->all && !has_groups)
		err = perfcntr_choose_all(s);
	if (!err)
		err = choose_list(s, selection->metrics, choose_metric);
	if (err || s->chosen.list.count)
		return err;
	return perfcntr_choose_default(s);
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
