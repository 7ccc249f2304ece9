// SPDX-License-Identifier: MIT
/* The built-in metrics, and those of definition files. */
#include <stdlib.h>
#include <string.h>

#include "list.h"

#define TEXT_WIDTH 96

static bool is_in_wanted_group(const struct list_context *context, const char *name)
{
	struct perfcntr_counter_info info = { .size = sizeof(info) };
	int counter = perfcntr_chip_match_counter(context->chip, name);

	return counter >= 0 && !perfcntr_chip_describe_counter(context->chip, counter, &info) &&
	       context->groups >> info.group & 1;
}

static bool reads_wanted_group(const struct list_context *context,
			       const struct perfcntr_program *program, size_t output)
{
	const size_t *needs;
	size_t count = perfcntr_program_needs(program, output, &needs);

	for (size_t i = 0; i < count; i++)
		if (is_in_wanted_group(context, perfcntr_program_input_name(program, needs[i])))
			return true;
	return false;
}

/*
 * Puts NULL in place of each metric that reads none of the wanted groups. They are compiled
 * together, and in halves if that is too large.
 */
static void drop_other_groups(const struct list_context *context, const char **names, size_t count)
{
	const struct perfcntr_program_opts opts = { .size = sizeof(opts), .allow_missing = true };
	struct perfcntr_program *program = NULL;

	if (perfcntr_program_new(context->catalog, names, count, &opts, &program) && count > 1) {
		drop_other_groups(context, names, count / 2);
		drop_other_groups(context, names + count / 2, count - count / 2);
		return;
	}
	for (size_t i = 0; i < count; i++)
		if (!program || !reads_wanted_group(context, program, i))
			names[i] = NULL;
	perfcntr_program_free(program);
}

static bool is_found(const struct list_context *context, const struct perfcntr_metric_info *info)
{
	const char *const texts[] = { info->name, info->description, info->formula,
				      info->category };

	/* A broken definition has an entry, but cannot be found. */
	return info->kind == PERFCNTR_METRIC_DERIVED &&
	       perfcntr_catalog_match(context->catalog, info->name) >= 0 &&
	       search_finds(context, texts, ARRAY_SIZE(texts));
}

/* @names has room for the whole catalog. Returns how many it receives. */
static size_t choose_metrics(const struct list_context *context, const char **names)
{
	size_t count = 0, kept = 0;

	for (size_t i = 0; i < perfcntr_catalog_count(context->catalog); i++) {
		struct perfcntr_metric_info info = catalog_entry(context->catalog, (int)i);

		if (is_found(context, &info))
			names[count++] = info.name;
	}
	if (context->group_names->count)
		drop_other_groups(context, names, count);
	for (size_t i = 0; i < count; i++)
		if (names[i])
			names[kept++] = names[i];
	return kept;
}

/* Indented, and broken at spaces. */
static void put_paragraph(FILE *file, const char *text)
{
	while (*(text += strspn(text, " \t\r\n"))) {
		size_t length = strcspn(text, "\r\n");
		char *line;

		if (length > TEXT_WIDTH) {
			const char *space = memrchr(text, ' ', TEXT_WIDTH + 1);

			length = space ? (size_t)(space - text) : strcspn(text, " \r\n");
		}
		line = xasprintf("%.*s", (int)length, text);
		fputs("    ", file);
		perfcntr_put_printable(file, line, "");
		fputc('\n', file);
		free(line);
		text += length;
	}
}

static void put_basis(FILE *file, const char *basis)
{
	static const char *const words[][2] = {
		{ "silicon", "measured on silicon" },
		{ "vendor", "agrees with the vendor's tool" },
		{ "mesa", "from Mesa" },
		{ "names", "from the counters' names" },
	};

	for (size_t i = 0; i < ARRAY_SIZE(words); i++)
		if (!strcmp(basis, words[i][0]))
			fprintf(file, "    Basis: %s.\n", words[i][1]);
}

/* Formulas and descriptions are too long for columns. */
static void put_entry(FILE *file, const struct perfcntr_metric_info *info, const char **category)
{
	if (strcmp(*category, info->category) != 0 && info->category[0]) {
		fputs("== ", file);
		perfcntr_put_printable(file, info->category, "");
		fputs(" ==\n\n", file);
	}
	*category = info->category;
	perfcntr_put_printable(file, info->name, "");
	if (info->unit[0]) {
		fputs(" [", file);
		perfcntr_put_printable(file, info->unit, "");
		fputc(']', file);
	}
	fputs(info->unverified ? " (unverified)\n" : "\n", file);
	put_paragraph(file, info->formula);
	put_paragraph(file, info->description);
	put_basis(file, info->basis);
	if (info->absent[0]) {
		char *reason = xasprintf("No value: %s.", info->absent);

		put_paragraph(file, reason);
		free(reason);
	}
	fputc('\n', file);
}

static void metric_row(struct perfcntr_listing *listing, const struct perfcntr_metric_info *info)
{
	static const char *const better[] = {
		[PERFCNTR_BETTER_HIGHER] = "higher",
		[PERFCNTR_BETTER_LOWER] = "lower",
	};

	perfcntr_listing_text(listing, info->name);
	perfcntr_listing_text(listing, info->unit);
	perfcntr_listing_text(listing, info->category);
	perfcntr_listing_text(listing, better[info->better]);
	perfcntr_listing_bool(listing, info->unverified);
	perfcntr_listing_text(listing, info->formula);
	perfcntr_listing_text(listing, info->description);
	perfcntr_listing_text(listing, info->basis[0] ? info->basis : NULL);
	perfcntr_listing_text(listing, info->absent[0] ? info->absent : NULL);
}

int list_metrics(const struct list_context *context)
{
	static const char *const keys[] = { "name",	   "unit",	 "category",
					    "better",	   "unverified", "formula",
					    "description", "basis",	 "absent" };
	const struct perfcntr_catalog *catalog = context->catalog;
	struct perfcntr_listing *listing = NULL;
	const char *category = "";
	const char **names = xcalloc(perfcntr_catalog_count(catalog) + 1, sizeof(*names));
	size_t count = choose_metrics(context, names);
	int status = count ? 0 : search_fail(context);

	if (!status && context->options->format != PERFCNTR_FORMAT_TABLE)
		status = list_open(context, keys, &listing);
	for (size_t i = 0; i < count && !status; i++) {
		struct perfcntr_metric_info info =
			catalog_entry(catalog, perfcntr_catalog_match(catalog, names[i]));

		if (listing)
			metric_row(listing, &info);
		else
			put_entry(perfcntr_output_stream(context->output), &info, &category);
	}
	if (listing)
		perfcntr_listing_end(listing);
	free(names);
	return status;
}
