// SPDX-License-Identifier: MIT
/* The built-in metrics, and those of definition files. */
#include <string.h>

#include "list.h"

#define TEXT_WIDTH 96

static bool reads_wanted_group(const struct list_context *context,
			       const struct perfcntr_catalog *catalog, const char *name)
{
	const struct perfcntr_program_opts opts = { .size = sizeof(opts), .allow_missing = true };
	struct perfcntr_counter_info info = { .size = sizeof(info) };
	struct perfcntr_program *program;
	bool found = false;

	if (perfcntr_program_new(catalog, &name, 1, &opts, &program))
		return false;
	for (size_t i = 0; i < perfcntr_program_num_inputs(program); i++) {
		int counter = perfcntr_chip_match_counter(context->chip,
							  perfcntr_program_input_name(program, i));

		if (counter >= 0 && !perfcntr_chip_describe_counter(context->chip, counter, &info))
			found |= context->groups >> info.group & 1;
	}
	perfcntr_program_free(program);
	return found;
}

static bool is_wanted_metric(const struct list_context *context, size_t index)
{
	const struct perfcntr_catalog *catalog = context->catalog;
	struct perfcntr_metric_info info = catalog_entry(catalog, (int)index);
	const char *const texts[] = { info.name, info.description, info.formula, info.category };

	/* A broken definition has an entry, but cannot be found. */
	return info.kind == PERFCNTR_METRIC_DERIVED &&
	       perfcntr_catalog_match(catalog, info.name) >= 0 &&
	       search_finds(context, texts, ARRAY_SIZE(texts)) &&
	       (!context->group_names->count || reads_wanted_group(context, catalog, info.name));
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
	int status = search_check(context, perfcntr_catalog_count(catalog), is_wanted_metric);

	if (!status && context->options->format != PERFCNTR_FORMAT_TABLE)
		status = list_open(context, keys, &listing);
	for (size_t i = 0; i < perfcntr_catalog_count(catalog) && !status; i++) {
		struct perfcntr_metric_info info = catalog_entry(catalog, i);

		if (!is_wanted_metric(context, i))
			continue;
		if (listing)
			metric_row(listing, &info);
		else
			put_entry(perfcntr_output_stream(context->output), &info, &category);
	}
	if (listing)
		perfcntr_listing_end(listing);
	return status;
}
