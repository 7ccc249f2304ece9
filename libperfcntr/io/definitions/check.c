// SPDX-License-Identifier: MIT
/* What a definitions file holds, and what is wrong with it. */
#include <limits.h>
#include <sys/stat.h>

#include "metrics/program.h"
#include "definitions.h"

/* Sections share metrics, so each name and each error is kept once. */
struct check {
	struct perfcntr_findings findings;
	const char *path;
	struct names metrics, errors;
	bool out_of_memory;
};

static void add_to(struct check *check, struct names *list, const char *text)
{
	check->out_of_memory |= perfcntr_names_add(list, text) < 0;
}

static void add_last_error(struct check *check)
{
	add_to(check, &check->errors, perfcntr_last_error());
}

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

/* The chip that a section is named for, or the last of the generation that it is named for. */
static const struct perfcntr_chip *chip_of(const char *section)
{
	struct perfcntr_chip_info info = { .size = sizeof(info) };
	const struct perfcntr_chip *chip, *found = NULL;

	for (unsigned int i = 0; section && (chip = perfcntr_chip_at(i)); i++) {
		perfcntr_chip_describe(chip, &info);
		if (!strcasecmp(section, info.name) || !strcasecmp(section, info.generation))
			found = chip;
	}
	return found;
}

/* Metrics that are compiled together. */
struct batch {
	struct check *check;
	const struct perfcntr_catalog *catalog;
	const char *const *names;
	bool *is_rejected;
	size_t count;
};

static void reject_metric(void *context, size_t index)
{
	const struct batch *batch = context;
	const struct perfcntr_catalog *catalog = batch->catalog;
	const struct entry *entry =
		&catalog->entries.at[perfcntr_names_find(&catalog->by_name, batch->names[index])];

	if (batch->is_rejected[index]) /* in a larger batch */
		return;
	perfcntr_set_error("%s:%u: %s", entry->file, entry->line, perfcntr_last_error());
	add_last_error(batch->check);
	batch->is_rejected[index] = true;
}

/* A batch that is too large to compile is halved, until the culprits stand alone. */
static void compile_batch(struct batch batch)
{
	const struct program_spec spec = {
		.outputs = batch.names,
		.num_outputs = batch.count,
		.allow_missing = true,
		.on_missing = reject_metric,
		.context = &batch,
	};
	struct perfcntr_program *program;
	size_t half = batch.count / 2;

	if (!perfcntr_program_build(batch.catalog, &spec, &program)) {
		perfcntr_program_free(program);
	} else if (half) {
		compile_batch((struct batch){ batch.check, batch.catalog, batch.names,
					      batch.is_rejected, half });
		compile_batch((struct batch){ batch.check, batch.catalog, batch.names + half,
					      batch.is_rejected + half, batch.count - half });
	} else {
		reject_metric(&batch, 0);
	}
}

/* Only on an Adreno is every input known: ROCm's formulas take theirs from other files. */
static void add_metrics(struct check *check, const struct perfcntr_catalog *catalog,
			const char *const *names, size_t count)
{
	bool *is_rejected = perfcntr_alloc(count, sizeof(*is_rejected));

	check->out_of_memory |= !is_rejected;
	if (is_rejected && catalog->chip)
		compile_batch((struct batch){ check, catalog, names, is_rejected, count });
	for (size_t i = 0; is_rejected && i < count; i++)
		if (!is_rejected[i])
			add_to(check, &check->metrics, names[i]);
	free(is_rejected);
}

static void collect(struct check *check, const struct perfcntr_catalog *catalog)
{
	struct strings names = { 0 };

	for (size_t i = 0; i < catalog->problems.count; i++)
		add_to(check, &check->errors, catalog->problems.at[i]);
	for (size_t i = 0; i < catalog->entries.count; i++) {
		const struct entry *entry = &catalog->entries.at[i];

		if (*entry->file && strcmp(entry->file, PERFCNTR_BUILT_IN) != 0 &&
		    perfcntr_catalog_match(catalog, entry->name) >= 0 &&
		    vector_push(&names, entry->name))
			check->out_of_memory = true;
	}
	if (names.count)
		add_metrics(check, catalog, names.at, names.count);
	free(names.at);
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

static void check_section(struct check *check, const char *text, const char *section)
{
	struct perfcntr_catalog *catalog;

	if (load(check->path, text, section, &catalog))
		add_last_error(check);
	else
		collect(check, catalog);
	perfcntr_catalog_free(catalog);
}

static void check_events(struct check *check, const char *path)
{
	struct perfcntr_events *events;

	if (perfcntr_events_load(path, &events)) {
		add_last_error(check);
		return;
	}
	check->findings.num_events = perfcntr_events_count(events);
	perfcntr_events_free(events);
}

static bool has_field(const char *text, const char *tag)
{
	const char *field = strstr(text, tag);

	return field && !strchr(" \t\r\n", field[strlen(tag)]);
}

/* OProfile's unit_masks and event_mappings mean nothing alone, so their folder is checked. */
static void check_other_text(struct check *check, const char *text)
{
	const char *path = check->path, *slash = strrchr(path, '/');
	const char *name = slash ? slash + 1 : path;
	char folder[PATH_MAX];

	snprintf(folder, sizeof(folder), "%.*s.", (int)(name - path), path);
	if (!strcmp(name, "unit_masks") || !strcmp(name, "event_mappings"))
		check_events(check, folder);
	else if (has_field(text, "event:") || has_field(text, "include:"))
		check_events(check, path);
	else
		add_last_error(check);
}

static void check_text(struct check *check, const char *text, const char *wanted)
{
	struct perfcntr_catalog *catalog;
	int err = load(check->path, text, wanted, &catalog);

	if (err == -ENOEXEC)
		check_other_text(check, text);
	else if (catalog && !wanted && catalog->sections.count)
		for (size_t i = 0; i < catalog->sections.count; i++)
			check_section(check, text, catalog->sections.at[i]);
	else if (err || !catalog)
		add_last_error(check);
	else
		collect(check, catalog);
	perfcntr_catalog_free(catalog);
}

static void check_file(struct check *check, const char *section)
{
	struct stat status;
	char *text = NULL;

	if (!stat(check->path, &status) && S_ISDIR(status.st_mode))
		check_events(check, check->path);
	else if (definitions_read(check->path, &text))
		add_last_error(check);
	else
		check_text(check, text, section);
	free(text);
}

int perfcntr_definitions_check(const char *path, const struct perfcntr_load_opts *opts,
			       struct perfcntr_findings **findings)
{
	struct perfcntr_load_opts ours;
	int err = perfcntr_copy_in(&ours, sizeof(ours), opts);
	struct check *check = err ? NULL : perfcntr_alloc(1, sizeof(*check));
	struct strings *errors;

	if (!check)
		return err ? err : -ENOMEM;
	check->path = path;
	check_file(check, ours.arch);
	if (check->out_of_memory) {
		perfcntr_findings_free(&check->findings);
		return perfcntr_no_memory();
	}
	/* Sorting spoils the set's index, which is no longer needed. */
	errors = &check->errors.list;
	if (errors->count)
		qsort(errors->at, errors->count, sizeof(*errors->at), compare_texts);
	check->findings.num_metrics = check->metrics.list.count;
	check->findings.num_errors = errors->count;
	check->findings.errors = errors->at;
	*findings = &check->findings;
	return 0;
}

void perfcntr_findings_free(struct perfcntr_findings *findings)
{
	struct check *check = (struct check *)findings;

	if (!check)
		return;
	perfcntr_names_free(&check->metrics);
	perfcntr_names_free(&check->errors);
	free(check);
}
