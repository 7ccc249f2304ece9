// SPDX-License-Identifier: MIT
#include "chip/builtins.h"
#include "chip/bus.h"
#include "catalog.h"

static int put_entry(struct perfcntr_catalog *catalog, const struct entry *entry)
{
	int index = perfcntr_names_find(&catalog->by_name, entry->name);

	if (perfcntr_catalog_broken(catalog, entry->name) &&
	    perfcntr_names_set(&catalog->broken, entry->name, -1))
		return -ENOMEM;
	if (index < 0 && vector_push(&catalog->entries, *entry))
		return -ENOMEM;
	if (entry->kind == PERFCNTR_METRIC_COUNTER)
		catalog->counters_end = catalog->entries.count;
	if (index < 0)
		return perfcntr_names_set(&catalog->by_name, entry->name,
					  (int)catalog->entries.count - 1);
	if (entry->kind == PERFCNTR_METRIC_CONSTANT ||
	    catalog->entries.at[index].kind != PERFCNTR_METRIC_CONSTANT)
		catalog->entries.at[index] = *entry;
	return 0;
}

static int add_counters(struct perfcntr_catalog *catalog)
{
	struct perfcntr_counter_info counter = { .size = sizeof(counter) };
	struct perfcntr_group_info group = { .size = sizeof(group) };
	int err = 0;

	for (unsigned int i = 0; !err && i < catalog->num_chip_counters; i++) {
		struct entry entry = { .kind = PERFCNTR_METRIC_COUNTER };

		perfcntr_chip_describe_counter(catalog->chip, i, &counter);
		if (i >= group.first_counter + group.num_counters)
			perfcntr_chip_describe_group(catalog->chip, counter.group, &group);
		entry.text = entry.description = entry.unit = entry.file = "";
		entry.basis = entry.absent = "";
		entry.category = group.name;
		entry.name =
			perfcntr_arena_text(&catalog->arena, counter.name, strlen(counter.name));
		err = entry.name ? put_entry(catalog, &entry) : -ENOMEM;
	}
	return err;
}

static int add_chip(struct perfcntr_catalog *catalog, const struct perfcntr_chip *chip)
{
	struct perfcntr_chip_info info = { .size = sizeof(info) };
	struct arena scratch = { 0 };
	int err;

	perfcntr_chip_describe(chip, &info);
	catalog->chip = chip;
	catalog->num_chip_counters = info.num_counters;
	err = add_counters(catalog);
	if (!err && info.num_sp)
		err = perfcntr_catalog_set_constant(catalog, "NUM_SP", info.num_sp);
	if (!err)
		err = perfcntr_load_rocm(catalog, PERFCNTR_BUILT_IN,
					 perfcntr_chip_definitions(chip), NULL, &scratch);
	perfcntr_arena_free(&scratch);
	return err ? err : perfcntr_catalog_fit_chip(catalog);
}

static int add_bus_metrics(struct perfcntr_catalog *catalog)
{
	const char *definitions = perfcntr_bus_definitions(catalog->chip);
	u32 beat_bytes = perfcntr_bus_beat_bytes(catalog->chip);
	struct arena scratch = { 0 };
	int err = 0;

	if (definitions && beat_bytes)
		err = perfcntr_catalog_set_constant(catalog, "BUS_BEAT_BYTES", beat_bytes);
	if (definitions && !err)
		err = perfcntr_load_rocm(catalog, PERFCNTR_BUILT_IN, definitions, NULL, &scratch);
	perfcntr_arena_free(&scratch);
	return err;
}

static int hand_over(struct perfcntr_catalog *made, int err, struct perfcntr_catalog **catalog)
{
	if (err)
		perfcntr_catalog_free(made);
	else
		*catalog = made;
	return err;
}

static int new_catalog(const struct perfcntr_chip *chip, bool bus,
		       struct perfcntr_catalog **catalog)
{
	struct perfcntr_catalog *made = calloc(1, sizeof(*made));
	int err;

	if (!made)
		return perfcntr_no_memory();
	err = chip ? add_chip(made, chip) : 0;
	return hand_over(made, !err && bus ? add_bus_metrics(made) : err, catalog);
}

/* A file may come from any driver, so a chip alone has the bus metrics too. */
int perfcntr_catalog_new(const struct perfcntr_chip *chip, struct perfcntr_catalog **catalog)
{
	return new_catalog(chip, chip, catalog);
}

int perfcntr_catalog_new_for_device(const struct perfcntr_device *device,
				    struct perfcntr_catalog **catalog)
{
	struct perfcntr_device_info info = { .size = sizeof(info) };
	struct perfcntr_catalog *made;
	int err = perfcntr_device_describe(device, &info);

	if (!err)
		err = new_catalog(info.chip, perfcntr_bus_group(info.chip), &made);
	if (err)
		return err;
	perfcntr_catalog_fit_backend(made, info.backend);
	if (info.max_freq_hz)
		err = perfcntr_catalog_set_constant(made, "MAX_FREQ", (double)info.max_freq_hz);
	return hand_over(made, err, catalog);
}

void perfcntr_catalog_free(struct perfcntr_catalog *catalog)
{
	if (!catalog)
		return;
	perfcntr_arena_free(&catalog->arena);
	perfcntr_names_free(&catalog->by_name);
	perfcntr_names_free(&catalog->broken);
	perfcntr_names_free(&catalog->categories);
	perfcntr_names_free(&catalog->files);
	perfcntr_names_free(&catalog->counts);
	free(catalog->entries.at);
	free(catalog->problems.at);
	free(catalog->sections.at);
	free(catalog);
}

const struct perfcntr_chip *perfcntr_catalog_chip(const struct perfcntr_catalog *catalog)
{
	return catalog->chip;
}

static bool keep(struct perfcntr_catalog *catalog, const char **copy, const char *text)
{
	*copy = text && *text ? perfcntr_arena_text(&catalog->arena, text, strlen(text)) : "";
	return *copy;
}

/* Its messages do not name the metric, since each caller adds the name in its own way. */
static int define(struct perfcntr_catalog *catalog, const struct perfcntr_metric_info *info)
{
	struct entry entry = {
		.kind = info->kind,
		.better = info->better,
		.unverified = info->unverified,
		.value = info->value,
		.line = info->line,
		.by_user = catalog->with_user,
	};
	int err = 0;

	if (!info->name || !*info->name || strlen(info->name) > MAX_NAME_LENGTH)
		return perfcntr_fail(EINVAL, "a name takes 1 to %d bytes", MAX_NAME_LENGTH);
	if (info->kind > PERFCNTR_METRIC_CONSTANT || info->better > PERFCNTR_BETTER_LOWER)
		return perfcntr_fail(EINVAL, "its kind or its better direction is unknown");
	if (info->kind == PERFCNTR_METRIC_CONSTANT && !isfinite(info->value))
		return perfcntr_fail(EINVAL, "a constant must be a finite number");
	if (!keep(catalog, &entry.name, info->name) || !keep(catalog, &entry.text, info->formula) ||
	    !keep(catalog, &entry.description, info->description) ||
	    !keep(catalog, &entry.unit, info->unit) ||
	    !keep(catalog, &entry.category, info->category) ||
	    !keep(catalog, &entry.file, info->file) || !keep(catalog, &entry.basis, info->basis) ||
	    !keep(catalog, &entry.absent, info->absent))
		return -ENOMEM;
	/* So that a name and a formula are enough, with the rest zeroed. */
	if (entry.kind == PERFCNTR_METRIC_COUNTER && (*entry.text || *entry.absent))
		entry.kind = PERFCNTR_METRIC_DERIVED;
	if (entry.kind == PERFCNTR_METRIC_DERIVED && !*entry.absent)
		err = perfcntr_formula_parse(entry.text, &catalog->arena, &entry.formula);
	if (!err && entry.kind == PERFCNTR_METRIC_DERIVED && *entry.category &&
	    perfcntr_names_add(&catalog->categories, entry.category) < 0)
		err = -ENOMEM;
	return err ? err : put_entry(catalog, &entry);
}

int perfcntr_catalog_define(struct perfcntr_catalog *catalog,
			    const struct perfcntr_metric_info *info)
{
	struct perfcntr_metric_info ours;
	int err = perfcntr_copy_in(&ours, sizeof(ours), info);

	if (!err)
		err = define(catalog, &ours);
	if (err && ours.name && *ours.name)
		perfcntr_set_error("%.200s: %s", ours.name, perfcntr_last_error());
	return err;
}

int perfcntr_catalog_set_constant(struct perfcntr_catalog *catalog, const char *name, double value)
{
	struct perfcntr_metric_info info = {
		.size = sizeof(info),
		.name = name,
		.kind = PERFCNTR_METRIC_CONSTANT,
		.value = value,
	};

	return perfcntr_catalog_define(catalog, &info);
}

int perfcntr_catalog_reject(struct perfcntr_catalog *catalog, const char *name, const char *file,
			    unsigned int line)
{
	int index = perfcntr_names_find(&catalog->by_name, name);
	const char *problem =
		perfcntr_arena_printf(&catalog->arena, "%s:%u: %.100s%s%s", file, line, name,
				      *name ? ": " : "", perfcntr_last_error());

	if (!problem || vector_push(&catalog->problems, problem) || !keep(catalog, &name, name))
		return -ENOMEM;
	if (index >= 0 && catalog->entries.at[index].kind == PERFCNTR_METRIC_CONSTANT)
		return 0;
	return perfcntr_names_set(&catalog->broken, name, (int)catalog->problems.count - 1);
}

int perfcntr_catalog_offer(struct perfcntr_catalog *catalog, struct perfcntr_metric_info *info)
{
	int err = define(catalog, info);

	if (!err || err == -ENOMEM)
		return err;
	return perfcntr_catalog_reject(catalog, info->name, info->file, info->line);
}

const char *perfcntr_catalog_problem(const struct perfcntr_catalog *catalog, size_t index)
{
	return index < catalog->problems.count ? catalog->problems.at[index] : NULL;
}

const char *perfcntr_catalog_section(const struct perfcntr_catalog *catalog, size_t index)
{
	return index < catalog->sections.count ? catalog->sections.at[index] : NULL;
}

const char *perfcntr_catalog_file(const struct perfcntr_catalog *catalog, size_t index)
{
	return index < catalog->files.list.count ? catalog->files.list.at[index] : NULL;
}

const char *perfcntr_catalog_category(const struct perfcntr_catalog *catalog, size_t index)
{
	return index < catalog->categories.list.count ? catalog->categories.list.at[index] : NULL;
}

const char *perfcntr_catalog_broken(const struct perfcntr_catalog *catalog, const char *name)
{
	int index = perfcntr_names_find(&catalog->broken, name);

	return index < 0 ? NULL : catalog->problems.at[index];
}

size_t perfcntr_catalog_count(const struct perfcntr_catalog *catalog)
{
	return catalog->entries.count;
}

int perfcntr_catalog_match_counter(const struct perfcntr_catalog *catalog, const char *name)
{
	int index = catalog->chip ? perfcntr_chip_match_counter(catalog->chip, name) : -1;

	return max(index, -1);
}

int perfcntr_catalog_match(const struct perfcntr_catalog *catalog, const char *name)
{
	int index = perfcntr_names_find_any_case(&catalog->by_name, name);

	if (index < 0)
		index = perfcntr_catalog_match_counter(catalog, name);
	return index < 0 || perfcntr_catalog_broken(catalog, catalog->entries.at[index].name) ?
		       -ENOENT :
		       index;
}

int perfcntr_catalog_find(const struct perfcntr_catalog *catalog, const char *name)
{
	struct perfcntr_suggestion suggestion = { .wanted = name };
	const char *problem = perfcntr_catalog_broken(catalog, name);
	int index = perfcntr_catalog_match(catalog, name);

	if (problem)
		return perfcntr_fail(ENOENT, "%s", problem);
	if (index >= 0)
		return index;
	for (size_t i = 0; i < catalog->entries.count; i++)
		perfcntr_suggest(&suggestion, catalog->entries.at[i].name);
	if (catalog->chip)
		perfcntr_bus_hint(&suggestion);
	return perfcntr_fail(ENOENT, "no metric or counter '%s'%s", name, suggestion.hint);
}

/* A version 8 UUID: two FNV-1a hashes of the name, each stirred as in SplitMix64. */
static void make_uuid(const char *name, uint8_t *uuid)
{
	for (int half = 0; half < 2; half++) {
		uint64_t hash = 0xcbf29ce484222325ULL + half;

		for (const char *c = name; *c; c++)
			hash = (hash ^ (unsigned char)*c) * 0x100000001b3ULL;
		hash = (hash ^ hash >> 30) * 0xbf58476d1ce4e5b9ULL;
		hash = (hash ^ hash >> 27) * 0x94d049bb133111ebULL;
		hash ^= hash >> 31;
		for (int i = 0; i < 8; i++)
			uuid[8 * half + i] = (uint8_t)(hash >> 8 * i);
	}
	uuid[6] = (uuid[6] & 0x0f) | 0x80;
	uuid[8] = (uuid[8] & 0x3f) | 0x80;
}

int perfcntr_catalog_describe(const struct perfcntr_catalog *catalog, size_t index,
			      struct perfcntr_metric_info *info)
{
	struct perfcntr_metric_info ours;
	const struct entry *entry;

	if (index >= catalog->entries.count)
		return perfcntr_fail(EINVAL, "the catalog has no entry %zu", index);
	entry = &catalog->entries.at[index];
	memset(&ours, 0, sizeof(ours));
	ours.name = entry->name;
	ours.formula = entry->text;
	ours.description = entry->description;
	ours.unit = entry->unit;
	ours.category = entry->category;
	ours.file = entry->file;
	ours.basis = entry->basis;
	ours.absent = entry->absent;
	ours.line = entry->line;
	ours.kind = entry->kind;
	ours.better = entry->better;
	ours.unverified = entry->unverified;
	ours.value = entry->value;
	make_uuid(entry->name, ours.uuid);
	return perfcntr_copy_out(info, &ours, sizeof(ours));
}
