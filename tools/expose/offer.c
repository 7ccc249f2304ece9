// SPDX-License-Identifier: MIT
#include <locale.h>

#include "capture/slots.h"
#include "chip/bus.h"
#include "query/source.h"
#include "offer.h"
#include "settings.h"

static struct debugger_offer offer;

bool offer_is_wanted(void)
{
	/* RenderDoc sets RENDERDOC_CAPOPTS for a program that it captures, which is left alone. */
	return getenv(EXPOSE_ENV) && !getenv("RENDERDOC_CAPOPTS");
}

static void print_note(const char *text, enum perfcntr_hint hint)
{
	fprintf(stderr, "perfcntr: %s\n", text);
}

static int open_source(struct perfcntr_source **source)
{
	struct perfcntr_capture_opts opts = { .size = sizeof(opts) };
	int err = perfcntr_source_open_program(&opts, source);

	if (err)
		return err;
	offer.device = perfcntr_source_device(*source);
	offer.own_work = perfcntr_slots_is_device(offer.device);
	/* Where only the kernel selects counters, a bracket cannot follow a debugger's passes. */
	if (offer.own_work && perfcntr_slots_are_fixed(offer.device)) {
		perfcntr_source_close(*source);
		opts.whole_gpu = true;
		offer.own_work = false;
		err = perfcntr_source_open_program(&opts, source);
	}
	if (err)
		return err;
	offer.device = perfcntr_source_device(*source);
	offer.catalog = perfcntr_source_catalog(*source);
	return 0;
}

static int define_metric(const char *name, char *fields)
{
	struct perfcntr_metric_info info = {
		.size = sizeof(info),
		.name = name,
		.kind = PERFCNTR_METRIC_DERIVED,
	};

	info.formula = strsep(&fields, "\t");
	info.unit = strsep(&fields, "\t");
	info.category = strsep(&fields, "\t");
	info.description = fields;
	info.absent = *info.formula ? NULL : "it has no formula";
	return perfcntr_catalog_define(offer.catalog, &info);
}

static int set_constant(const char *name, char *text)
{
	/* A debugger may have set a locale with a decimal comma. */
	locale_t plain = newlocale(LC_ALL_MASK, "C", (locale_t)0);
	double value;
	char *end;

	if (!plain)
		return perfcntr_no_memory();
	value = strtod_l(text, &end, plain);
	freelocale(plain);
	if (end == text || *end)
		return perfcntr_fail(EINVAL, "constant %s takes a number, not '%s'", name, text);
	return perfcntr_catalog_set_constant(offer.catalog, name, value);
}

/* Takes "NAME=" off a line. A name that itself holds '=' is in quotes. */
static const char *take_name(char **line)
{
	char *name = *line, *end = *name == '"' ? strstr(name + 1, "\"=") : NULL;

	if (!end)
		return strsep(line, "=");
	*end = '\0';
	*line = end + 2;
	return name + 1;
}

static int assign_each(struct arena *arena, const char *variable,
		       int (*assign)(const char *name, char *text))
{
	const char *setting = getenv(variable);
	char *rest = arena_string(arena, setting ? setting : "");
	int err = rest ? 0 : -ENOMEM;

	for (char *line; !err && (line = strsep(&rest, "\n"));) {
		const char *name = take_name(&line);

		if (line)
			err = assign(name, line);
		else if (*name)
			err = perfcntr_fail(EINVAL, "%s has a line with no '=': %s", variable,
					    name);
	}
	return err;
}

bool plan_needs(const struct perfcntr_plan *plan, const char *input)
{
	for (size_t i = 0; i < plan->program->num_inputs; i++)
		if (!strcmp(plan->program->input_names[i], input))
			return true;
	return false;
}

int offer_group_of(const struct perfcntr_metric_info *metric)
{
	struct perfcntr_counter_info info = { .size = sizeof(info) };
	const struct perfcntr_chip *chip = offer.device->chip;
	int counter = perfcntr_chip_match_counter(chip, metric->name);

	if (metric->kind != PERFCNTR_METRIC_COUNTER || counter < 0 ||
	    perfcntr_chip_describe_counter(chip, counter, &info) ||
	    &chip->gen->groups[info.group] == perfcntr_bus_group(chip))
		return -1;
	return (int)info.group;
}

static bool can_measure(const struct perfcntr_metric_info *info)
{
	static bool has_slot[PERFCNTR_MAX_GROUPS];
	struct perfcntr_plan *plan = NULL;
	int group = offer_group_of(info);
	bool can;

	if (*info->absent)
		return false;
	if (group >= 0 && has_slot[group])
		return true;
	can = !perfcntr_plan_new(offer.device, offer.catalog, &info->name, 1, NULL, &plan) &&
	      (offer.own_work || !plan_needs(plan, PERFCNTR_GPU_TIME_NS));
	perfcntr_plan_free(plan);
	if (group >= 0)
		has_slot[group] = can;
	return can;
}

/* Inserts it after the last metric of its category. One that cannot be measured is left out. */
static int add_metric(int index)
{
	struct perfcntr_metric_info info = { .size = sizeof(info) }, *metrics;
	size_t count = offer.metrics.count, place = count;
	static struct arena texts;

	if (index < 0 || perfcntr_catalog_describe(offer.catalog, index, &info))
		return 0;
	if (!can_measure(&info)) {
		if (offer.selected)
			perfcntr_note("%s is left out, since it cannot be measured here",
				      info.name);
		return 0;
	}
	if (info.unverified)
		info.description =
			perfcntr_arena_printf(&texts, EXPOSE_UNVERIFIED "%s", info.description);
	if (!info.description || vector_reserve(&offer.metrics, count + 1))
		return -ENOMEM;
	metrics = offer.metrics.at;
	info.category = *info.category ? info.category : "custom";
	while (place && strcmp(metrics[place - 1].category, info.category) != 0)
		place--;
	place = place ? place : count;
	memmove(&metrics[place + 1], &metrics[place], (count - place) * sizeof(info));
	metrics[place] = info;
	offer.metrics.count++;
	return 0;
}

static int add_all(enum perfcntr_metric_kind kind)
{
	int err = 0;

	for (size_t i = 0; !err && i < offer.catalog->entries.count; i++) {
		const struct entry *entry = &offer.catalog->entries.at[i];

		if (entry->kind == kind && strcmp(entry->category, INPUTS_CATEGORY) != 0)
			err = add_metric((int)i);
	}
	return err;
}

/* @names are between commas, or one to a line, since a name may itself hold a comma. */
static int add_selected(struct perfcntr_source *source, char *names)
{
	struct perfcntr_selection selection = { .size = sizeof(selection) };
	const struct perfcntr_query_opts opts = { .size = sizeof(opts), .selection = &selection };
	const struct perfcntr_metric_info *metric;
	struct perfcntr_query *query = NULL;
	struct strings lines = { 0 };
	int err = 0;

	if (strchr(names, '\n')) {
		for (char *line; !err && (line = strsep(&names, "\n"));)
			err = *line ? vector_push(&lines, line) : 0;
		err = err ? err : vector_push(&lines, NULL);
		selection.metrics = lines.at;
	}
	if (!err)
		err = perfcntr_query_new(source, names, &opts, &query);
	for (size_t i = 0; !err && (metric = perfcntr_query_metric(query, i)); i++)
		err = add_metric(perfcntr_catalog_match(offer.catalog, metric->name));
	perfcntr_query_free(query);
	free(lines.at);
	return err;
}

static int find_categories(void)
{
	const struct perfcntr_metric_info *metrics = offer.metrics.at;

	if (!offer.metrics.count)
		return perfcntr_fail(ENOENT, "nothing that is selected can be measured");
	for (size_t i = 0; i < offer.metrics.count; i++)
		if ((!i || strcmp(metrics[i].category, metrics[i - 1].category) != 0) &&
		    vector_push(&offer.categories, i))
			return -ENOMEM;
	return vector_push(&offer.categories, offer.metrics.count);
}

static int fill_offer(struct arena *arena)
{
	static struct perfcntr_source *source;
	const char *setting = getenv(EXPOSE_ENV);
	char *names = arena_string(arena, setting ? setting : "");
	int err = names ? open_source(&source) : -ENOMEM;

	if (!err)
		err = assign_each(arena, EXPOSE_CONSTANTS_ENV, set_constant);
	if (!err)
		err = assign_each(arena, EXPOSE_METRICS_ENV, define_metric);
	if (err)
		return err;
	offer.selected = *names && strcmp(names, EXPOSE_EVERYTHING) != 0;
	if (offer.selected)
		err = add_selected(source, names);
	else
		err = add_all(PERFCNTR_METRIC_DERIVED) ?: add_all(PERFCNTR_METRIC_COUNTER);
	return err ? err : find_categories();
}

static void make_offer(void)
{
	struct arena arena = { 0 };

	perfcntr_set_log(print_note);
	if (fill_offer(&arena)) {
		perfcntr_note("no counters are offered: %s", perfcntr_last_error());
		offer.metrics.count = 0;
	} else if (offer.device->simulated) {
		perfcntr_note("the GPU is simulated, so its counts are not those of this work");
	} else if (!offer.own_work) {
		perfcntr_note("GL counts are the whole GPU's, with every other program's work");
	}
	perfcntr_arena_free(&arena);
}

const struct debugger_offer *offer_get(void)
{
	static pthread_once_t once = PTHREAD_ONCE_INIT;

	if (offer_is_wanted())
		pthread_once(&once, make_offer);
	return offer.metrics.count ? &offer : NULL;
}

int offer_plan(struct perfcntr_device *device, const u32 *metrics, size_t count,
	       struct perfcntr_plan **plan)
{
	const char **names = perfcntr_alloc(count, sizeof(*names));
	int err = names ? 0 : -ENOMEM;

	for (size_t i = 0; !err && i < count; i++) {
		if (metrics[i] < offer.metrics.count)
			names[i] = offer.metrics.at[metrics[i]].name;
		else
			err = perfcntr_fail(EINVAL, "no counter has the number %u", metrics[i]);
	}
	if (!err)
		err = perfcntr_plan_new(device, offer.catalog, names, count, NULL, plan);
	free(names);
	return err;
}

double offer_value(const char *name, double value, enum perfcntr_status status)
{
	static bool logged[NUM_STATUSES];

	if (status == PERFCNTR_OK)
		return value;
	if (!__atomic_exchange_n(&logged[status], true, __ATOMIC_RELAXED))
		perfcntr_note("%s has no value: %s. Others with this cause are not logged", name,
			      perfcntr_status_name(status));
	return NAN;
}
