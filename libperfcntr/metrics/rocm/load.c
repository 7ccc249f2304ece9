// SPDX-License-Identifier: MIT
/* Chooses a section of a ROCm file, and defines its metrics. */
#include "registers/tables.h"
#include "xml.h"

struct loader {
	struct perfcntr_catalog *catalog;
	struct document document;
	struct names defined;
	const char *generation; /* the chip's, else the name of the section; or NULL */
};

/* The chip's counter that block= and event= name, or an error. */
static int counter_of_event(const struct perfcntr_chip *chip, const struct element *element)
{
	struct perfcntr_counter_info counter = { .size = sizeof(counter) };
	struct perfcntr_group_info group = { .size = sizeof(group) };
	int index = perfcntr_chip_find_group(chip, element->block);
	char *end;
	unsigned long id =
		strtoul(element->event, &end, starts_with(element->event, "0x") ? 16 : 10);

	if (index < 0)
		return index;
	perfcntr_chip_describe_group(chip, index, &group);
	for (unsigned int i = 0; *element->event && !*end && i < group.num_counters; i++) {
		perfcntr_chip_describe_counter(chip, group.first_counter + i, &counter);
		if (counter.id == id)
			return (int)(group.first_counter + i);
	}
	return perfcntr_fail(ENOENT, "group %s has no countable with id '%.40s'", group.name,
			     element->event);
}

/* On a chip, a counter under a name of the file's own is a formula that reads the chip's. */
static int describe_counter(const struct perfcntr_catalog *catalog, const struct element *element,
			    struct perfcntr_metric_info *info)
{
	int counter;

	if (!info->category)
		info->category = element->block;
	if (!catalog->chip)
		return 0;
	counter = counter_of_event(catalog->chip, element);
	if (counter < 0)
		return counter;
	if (strcmp(info->name, catalog->entries.at[counter].name) != 0)
		info->formula = catalog->entries.at[counter].name;
	return 0;
}

/* In a formula, a comment runs from "//" to the end of the line. */
static int drop_comments(struct arena *arena, const char **formula)
{
	char *text = perfcntr_arena_text(arena, *formula, strlen(*formula)), *to = text;

	if (!text)
		return -ENOMEM;
	for (const char *from = *formula; *from;) {
		if (starts_with(from, "//"))
			from += strcspn(from, "\r\n");
		else
			*to++ = *from++;
	}
	*to = '\0';
	*formula = text;
	return 0;
}

static int describe_element(struct loader *loader, const struct element *element,
			    struct perfcntr_metric_info *info)
{
	if (element->error)
		return perfcntr_fail(EINVAL, "%s", element->error);
	if (info->name && info->absent)
		return 0;
	if (!info->name || (!info->formula && (!element->block || !element->event)))
		return perfcntr_fail(
			EINVAL, "a metric needs a name, and a formula or a block and an event");
	if (!info->formula)
		return describe_counter(loader->catalog, element, info);
	return strstr(info->formula, "//") ? drop_comments(loader->document.arena, &info->formula) :
					     0;
}

/* The names of sections match in any case. */
static bool has_prefix(const char *section, const char *prefix)
{
	return !strncasecmp(section, prefix, strlen(prefix));
}

/* Whether @text starts like "a6xx". */
static bool names_generation(const char *text)
{
	return has_prefix(text, "a") && is_digit(text[1]) && has_prefix(text + 2, "xx");
}

static bool is_unverified(const struct loader *loader, const char *where)
{
	if (!where || !names_generation(where))
		return where && strcmp(where, "0") != 0;
	return !loader->generation || strstr(where, loader->generation);
}

static int define_metric(struct loader *loader, const struct element *element)
{
	struct perfcntr_metric_info info = element->info;
	int err = describe_element(loader, element, &info);

	if (err == -ENOMEM)
		return err;
	if (err)
		return perfcntr_catalog_reject(loader->catalog, info.name ? info.name : "",
					       info.file, info.line);
	info.unverified = is_unverified(loader, element->unverified);
	info.kind = info.formula ? PERFCNTR_METRIC_DERIVED : PERFCNTR_METRIC_COUNTER;
	return perfcntr_catalog_offer(loader->catalog, &info);
}

/*
 * Defines the first @count elements of a section. The first of a name wins, so none needs a second
 * visit, and no section is entered twice on the way down.
 */
static int take(struct loader *loader, struct section *section, size_t count)
{
	int err = 0;

	while (!err && section->taken < count) {
		const struct element *element = section->first;
		const char *name = element->info.name;

		section->first = element->next;
		section->taken++;
		if (element->base) {
			err = take(loader, element->base, element->num_inherited);
		} else if (!name || perfcntr_names_find(&loader->defined, name) < 0) {
			err = define_metric(loader, element);
			if (!err && name)
				err = perfcntr_names_set(&loader->defined, name, 0);
		}
	}
	return err;
}

static int list_sections(struct loader *loader, const struct section *global)
{
	struct perfcntr_catalog *catalog = loader->catalog;

	catalog->sections.count = 0;
	for (size_t i = 0; i < loader->document.sections.count; i++) {
		const struct section *section = loader->document.sections.at[i];
		const char *name;

		if (section == global)
			continue;
		name = perfcntr_arena_text(&catalog->arena, section->name, strlen(section->name));
		if (!name || vector_push(&catalog->sections, name))
			return -ENOMEM;
	}
	return 0;
}

static int fail_to_choose(const struct perfcntr_catalog *catalog, const char *path,
			  const char *arch)
{
	if (arch)
		perfcntr_set_error("%s has no section %s; it has", path, arch);
	else
		perfcntr_set_error("%s has several sections:", path);
	for (size_t i = 0; i < catalog->sections.count; i++)
		perfcntr_set_error("%s%s %s", perfcntr_last_error(), i ? "," : "",
				   catalog->sections.at[i]);
	return perfcntr_fail_hint(ENOENT, PERFCNTR_HINT_SECTION, "%s", perfcntr_last_error());
}

/* One GPU's formulas would be wrong on another. @arch is the one in hand, or NULL. */
static bool is_for_another_gpu(const char *section, const char *arch)
{
	const struct perfcntr_chip *chip;

	if (!arch || has_prefix(section, "gfx"))
		return arch;
	if (!perfcntr_chip_find(section, &chip))
		section = chip->gen->name;
	return names_generation(section) && strcasecmp(section, arch) != 0;
}

/* Gives NULL for a file that is all <global>. */
static int choose(struct loader *loader, const char *path, const char *arch,
		  struct section **section)
{
	const struct perfcntr_catalog *catalog = loader->catalog;
	const struct perfcntr_chip *chip = catalog->chip;
	const char *lone = catalog->sections.count == 1 ? catalog->sections.at[0] : NULL;

	if (chip && (!arch || !strcmp(arch, chip->name)))
		arch = perfcntr_xml_section(&loader->document, chip->name) ? chip->name :
									     chip->gen->name;
	*section = arch ? perfcntr_xml_section(&loader->document, arch) : NULL;
	if (!*section && lone && !is_for_another_gpu(lone, arch))
		*section = perfcntr_xml_section(&loader->document, lone);
	if (!*section && catalog->sections.count)
		return fail_to_choose(catalog, path, arch);
	loader->generation = chip ? chip->gen->name : *section ? (*section)->name : NULL;
	return 0;
}

/* Before gfx940 a GPU was a single die, and gfx10 to gfx12 still are. */
static bool has_one_die(const char *arch)
{
	return has_prefix(arch, "gfx") && !has_prefix(arch, "gfx94") &&
	       !has_prefix(arch, "gfx95") && !has_prefix(arch, "gfx125");
}

static int load(struct loader *loader, const char *path, const char *arch)
{
	struct section *global = perfcntr_xml_section(&loader->document, "global"), *section;
	int err = list_sections(loader, global);

	if (!err)
		err = choose(loader, path, arch, &section);
	if (err)
		return err;
	if (section)
		err = take(loader, section, section->count);
	if (!err && global)
		err = take(loader, global, global->count);
	if (!err && section && has_one_die(section->name) &&
	    perfcntr_catalog_match(loader->catalog, "XCC_NUM") < 0)
		err = perfcntr_catalog_set_constant(loader->catalog, "XCC_NUM", 1);
	return err;
}

int perfcntr_load_rocm(struct perfcntr_catalog *catalog, const char *path, const char *text,
		       const char *arch, struct arena *scratch)
{
	struct loader loader = {
		.catalog = catalog,
		.document = { .arena = scratch, .files = &catalog->files },
	};
	int err = perfcntr_xml_read(&loader.document, path, text);

	if (!err)
		err = load(&loader, path, arch);
	perfcntr_xml_free(&loader.document);
	perfcntr_names_free(&loader.defined);
	return err;
}
