// SPDX-License-Identifier: MIT
/* The outputs of a query that names none: all that there are, or a default for its source. */
#include "selector.h"

#define DEFAULT_PRESET "overview"

/* Gives one missing input as an example, since mostly the definitions are for other hardware. */
static int refuse_no_metric(const struct selector *s)
{
	struct perfcntr_program *program = NULL;

	for (size_t i = s->metrics.count; i--; program = NULL) {
		if (compile_some(s, &s->query->offer, &s->metrics.at[i], 1, false, &program))
			return perfcntr_fail(ENOENT,
					     "%s has the inputs of no metric; for example: %s",
					     s->source->name, perfcntr_last_error());
		perfcntr_program_free(program);
	}
	return perfcntr_fail_hint(ENOENT, PERFCNTR_HINT_FORMULAS, "no metric is defined for %s",
				  s->source->name);
}

int perfcntr_choose_all(struct selector *s)
{
	int err;

	if (s->source->device)
		return perfcntr_choose_each(s, s->metrics.at, s->metrics.count, NEED_OPTIONAL);
	err = perfcntr_choose_given(s, &s->query->offer, 0, NEED_OPTIONAL);
	return err || s->chosen.list.count ? err : refuse_no_metric(s);
}

bool perfcntr_source_has_adreno_counters(const struct perfcntr_source *source)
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
		return perfcntr_choose_preset(s, DEFAULT_PRESET);
	for (size_t i = 0; !err && i < s->metrics.count; i++) {
		const struct entry *entry = entry_named(s, s->metrics.at[i]);

		if (!entry || entry->by_user)
			err = perfcntr_choose(s, s->metrics.at[i], NEED_OPTIONAL);
	}
	if (!err && !s->chosen.list.count)
		return perfcntr_fail(ENOENT, "the definitions gave no metric to measure");
	return err;
}

/* A file that has aliases is still reported under its own headings. */
static int drop_metrics_of_aliases(struct selector *s)
{
	struct offer own = s->query->offer;
	struct perfcntr_program *program = NULL;
	struct declaration *columns;
	size_t kept = 0;
	int err;

	if (!s->source->num_aliases)
		return 0;
	if (!arena_array(&s->query->arena, columns, own.count))
		return -ENOMEM;
	own.declarations = memcpy(columns, own.declarations, own.count * sizeof(*columns));
	for (size_t i = num_own_columns(s->source); i < s->source->columns.list.count; i++)
		columns[i].refusal = "is an alias";
	err = compile_some(s, &own, s->metrics.at, s->metrics.count, true, &program);
	for (size_t i = 0; !err && i < s->metrics.count; i++) {
		const struct entry *entry = entry_named(s, s->metrics.at[i]);

		if (!entry || entry->by_user || perfcntr_program_can_compute(program, i))
			s->metrics.at[kept++] = s->metrics.at[i];
	}
	s->metrics.count = kept;
	perfcntr_program_free(program);
	return err;
}

static int choose_default_for_file(struct selector *s)
{
	const struct perfcntr_source *source = s->source;
	int err = perfcntr_choose_each(s, source->outputs.at, source->outputs.count, NEED_OPTIONAL);

	if (!err)
		err = drop_metrics_of_aliases(s);
	if (!err)
		err = perfcntr_choose_given(s, &s->query->offer, 0,
					    source->outputs.count ? NEED_IMPLIED : NEED_OPTIONAL);
	if (err || s->chosen.list.count)
		return err;
	if (!source->fallback.count)
		return refuse_no_metric(s);
	if (has_user_metrics(s->catalog) && refuse_no_metric(s))
		perfcntr_log(perfcntr_last_hint(), "%s", perfcntr_last_error());
	else if (!source->chip && perfcntr_source_has_adreno_counters(source))
		perfcntr_log(PERFCNTR_HINT_CHIP,
			     "metrics need the chip that these counters are from");
	return perfcntr_choose_each(s, source->fallback.at, source->fallback.count, NEED_OPTIONAL);
}

int perfcntr_choose_default(struct selector *s)
{
	return s->source->device ? choose_default_for_device(s) : choose_default_for_file(s);
}
