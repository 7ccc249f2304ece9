// SPDX-License-Identifier: MIT
/* perfcntr-cli check: what a definitions file holds, and what is wrong with it. */
#include <errno.h>
#include <string.h>
#include <sys/stat.h>

#include "definitions.h"

/* The lists own their strings. Sections share metrics, so until the end they hold repeats. */
struct findings {
	const char *path;
	struct strings metrics, errors;
	size_t num_events;
};

static const char *wanted_arch;

static const struct option_spec check_options[] = {
	{ "arch", "SECTION", OPTION_STRING, &wanted_arch,
	  "only this section; or the Adreno that the file is for, such as a6xx" },
	{ 0 },
};

/* Digits compare as numbers, which puts messages in the order of their lines. */
static int compare_texts(const void *left, const void *right)
{
	const char *a = *(const char *const *)left, *b = *(const char *const *)right;
	size_t same = 0, a_digits, b_digits;

	while (a[same] && a[same] == b[same])
		same++;
	a_digits = strspn(a + same, "0123456789");
	b_digits = strspn(b + same, "0123456789");
	return a_digits != b_digits ? (a_digits < b_digits ? -1 : 1) : strcmp(a, b);
}

static void drop_repeats(struct strings *list)
{
	size_t kept = 0;

	if (list->count)
		qsort(list->items, list->count, sizeof(*list->items), compare_texts);
	for (size_t i = 0; i < list->count; i++) {
		if (kept && !strcmp(list->items[i], list->items[kept - 1]))
			free((char *)list->items[i]);
		else
			list->items[kept++] = list->items[i];
	}
	list->count = kept;
}

static void free_strings(struct strings *list)
{
	for (size_t i = 0; i < list->count; i++)
		free((char *)list->items[i]);
	free(list->items);
}

static void add_library_error(struct findings *findings)
{
	strings_add(&findings->errors, xstrdup(perfcntr_last_error()));
}

/* The chip that a section is named for, or the last of the generation that it is named for. */
static const struct perfcntr_chip *chip_of(const char *section)
{
	struct perfcntr_chip_info info = { .size = sizeof(info) };
	const struct perfcntr_chip *chip, *found = NULL;

	for (unsigned int i = 0; section && (chip = perfcntr_chip_at(i)); i++) {
		perfcntr_chip_describe(chip, &info);
		if (!strcmp(section, info.name) || !strcmp(section, info.generation))
			found = chip;
	}
	return found;
}

/*
 * Only on an Adreno is every input known: ROCm's formulas take theirs from other files. There the
 * metrics are compiled together, and a list that fails is halved until the culprits stand alone.
 */
static void add_metrics(struct findings *findings, const struct perfcntr_catalog *catalog,
			const char *const *names, size_t count)
{
	struct perfcntr_program *program = NULL;

	if (!perfcntr_catalog_chip(catalog) ||
	    !perfcntr_program_new(catalog, names, count, NULL, &program)) {
		perfcntr_program_free(program);
		for (size_t i = 0; i < count; i++)
			strings_add(&findings->metrics, xstrdup(names[i]));
	} else if (count > 1) {
		add_metrics(findings, catalog, names, count / 2);
		add_metrics(findings, catalog, names + count / 2, count - count / 2);
	} else {
		struct perfcntr_metric_info info =
			catalog_entry(catalog, perfcntr_catalog_match(catalog, names[0]));

		strings_add(&findings->errors,
			    xasprintf("%s:%u: %s", info.file, info.line, perfcntr_last_error()));
	}
}

static void collect(struct findings *findings, const struct perfcntr_catalog *catalog)
{
	struct strings names = { 0 };
	const char *problem;

	for (size_t i = 0; (problem = perfcntr_catalog_problem(catalog, i)); i++)
		strings_add(&findings->errors, xstrdup(problem));
	for (size_t i = 0; i < perfcntr_catalog_count(catalog); i++) {
		struct perfcntr_metric_info info = catalog_entry(catalog, i);

		if (*info.file && strcmp(info.file, PERFCNTR_BUILT_IN) != 0 &&
		    perfcntr_catalog_match(catalog, info.name) >= 0)
			strings_add(&names, info.name);
	}
	if (names.count)
		add_metrics(findings, catalog, names.items, names.count);
	free(names.items);
	drop_repeats(&findings->metrics);
	drop_repeats(&findings->errors);
}

/* @catalog is to be freed even after a failure. */
static int load(const char *path, const char *text, const char *arch,
		struct perfcntr_catalog **catalog)
{
	struct perfcntr_load_opts opts = { .size = sizeof(opts), .arch = arch };
	const struct perfcntr_chip *chip = chip_of(arch);
	int err;

	*catalog = NULL;
	err = perfcntr_catalog_new(chip, catalog);
	/* A device would give it. Its value does not matter here. */
	if (!err && chip)
		err = perfcntr_catalog_set_constant(*catalog, "MAX_FREQ", 1);
	return err ? err : perfcntr_catalog_load_text(*catalog, path, text, strlen(text), &opts);
}

static void check_section(struct findings *findings, const char *text, const char *section)
{
	struct perfcntr_catalog *catalog;

	if (load(findings->path, text, section, &catalog))
		add_library_error(findings);
	else
		collect(findings, catalog);
	perfcntr_catalog_free(catalog);
}

static void check_events(struct findings *findings, const char *path)
{
	struct perfcntr_events *events;

	if (perfcntr_events_load(path, &events)) {
		add_library_error(findings);
		return;
	}
	findings->num_events = perfcntr_events_count(events);
	perfcntr_events_free(events);
}

static bool has_field(const char *text, const char *tag)
{
	const char *field = strstr(text, tag);

	return field && !strchr(" \t\r\n", field[strlen(tag)]);
}

/* OProfile's files are read together, so the folder stands for those beside the events. */
static void check_other_text(struct findings *findings, const char *text)
{
	const char *path = findings->path, *slash = strrchr(path, '/');
	const char *name = slash ? slash + 1 : path;

	if (!strcmp(name, "unit_masks") || !strcmp(name, "event_mappings")) {
		char *folder = xasprintf("%.*s.", (int)(name - path), path);

		check_events(findings, folder);
		free(folder);
	} else if (has_field(text, "event:") || has_field(text, "include:")) {
		check_events(findings, path);
	} else {
		add_library_error(findings);
	}
}

static void check_text(struct findings *findings, const char *text)
{
	struct perfcntr_catalog *catalog;
	int err = load(findings->path, text, wanted_arch, &catalog);
	const char *section;

	if (err == -ENOEXEC)
		check_other_text(findings, text);
	else if (catalog && !wanted_arch && perfcntr_catalog_section(catalog, 0))
		for (size_t i = 0; (section = perfcntr_catalog_section(catalog, i)); i++)
			check_section(findings, text, section);
	else if (err)
		add_library_error(findings);
	else
		collect(findings, catalog);
	perfcntr_catalog_free(catalog);
}

static void check_file(struct findings *findings)
{
	struct stat status;
	char *text, *error;

	if (!stat(findings->path, &status) && S_ISDIR(status.st_mode)) {
		check_events(findings, findings->path);
		return;
	}
	error = definitions_read(findings->path, &text);
	if (error)
		strings_add(&findings->errors, error);
	else
		check_text(findings, text);
	free(text);
}

/* A table only counts the errors: with their carets, they need lines of their own. */
static void list_findings(struct listing *listing, const struct findings *findings, bool table)
{
	listing_text(listing, findings->path);
	listing_integer(listing, findings->metrics.count);
	listing_integer(listing, findings->num_events);
	if (table)
		listing_integer(listing, findings->errors.count);
	else
		listing_texts(listing, findings->errors.items, findings->errors.count);
}

static int run_check(const struct options *options)
{
	static const char *const keys[] = { "file", "metrics", "events", "errors" };
	bool table = options->format == FORMAT_TABLE;
	struct listing *listing;
	int status = listing_new(stdout, options->format, keys, ARRAY_SIZE(keys), &listing);

	if (status)
		return status;
	for (size_t i = 0; i < options->operands.count; i++) {
		struct findings findings = { .path = options->operands.items[i] };

		check_file(&findings);
		list_findings(listing, &findings, table);
		for (size_t j = 0; j < findings.errors.count; j++)
			status = fail("%s", findings.errors.items[j]);
		free_strings(&findings.metrics);
		free_strings(&findings.errors);
	}
	listing_end(listing);
	return status;
}

const struct command check_command = {
	.name = "check",
	.synopsis = "FILE... [--arch SECTION]",
	.summary = "Find the errors in ROCm, LIKWID or OProfile definitions",
	.takes = TAKES_FORMAT,
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.options = check_options,
	.run = run_check,
};
