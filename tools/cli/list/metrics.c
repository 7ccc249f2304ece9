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
		put_printable(file, line, "");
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
		put_printable(file, info->category, "");
		fputs(" ==\n\n", file);
	}
	*category = info->category;
	put_printable(file, info->name, "");
	if (info->unit[0]) {
		fputs(" [", file);
		put_printable(file, info->unit, "");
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

static void metric_row(struct listing *listing, const struct perfcntr_metric_info *info)
{
	static const char *const better[] = {
		[PERFCNTR_BETTER_HIGHER] = "higher",
		[PERFCNTR_BETTER_LOWER] = "lower",
	};

	listing_text(listing, info->name);
	listing_text(listing, info->unit);
	listing_text(listing, info->category);
	listing_text(listing, better[info->better]);
	listing_bool(listing, info->unverified);
	listing_text(listing, info->formula);
	listing_text(listing, info->description);
	listing_text(listing, info->basis[0] ? info->basis : NULL);
	listing_text(listing, info->absent[0] ? info->absent : NULL);
}

static int list_catalog(const struct list_context *context, const struct perfcntr_catalog *catalog)
{
	static const char *const keys[] = { "name",	   "unit",	 "category",
					    "better",	   "unverified", "formula",
					    "description", "basis",	 "absent" };
	struct listing *listing = NULL;
	const char *category = "";
	int status =
		context->options->format == FORMAT_TABLE ? 0 : list_open(context, keys, &listing);

	for (size_t i = 0; i < perfcntr_catalog_count(catalog) && !status; i++) {
		struct perfcntr_metric_info info = catalog_entry(catalog, i);
		bool broken = perfcntr_catalog_match(catalog, info.name) < 0;

		if (info.kind != PERFCNTR_METRIC_DERIVED || broken ||
		    (context->group_names->count &&
		     !reads_wanted_group(context, catalog, info.name)))
			continue;
		if (listing)
			metric_row(listing, &info);
		else
			put_entry(context->file, &info, &category);
	}
	if (listing)
		listing_end(listing);
	return status;
}

int list_metrics(const struct list_context *context)
{
	struct perfcntr_catalog *catalog;
	int status;

	if (context->device ? perfcntr_catalog_new_for_device(context->device, &catalog) :
			      perfcntr_catalog_new(context->chip, &catalog))
		return fail_library();
	/* Its value does not matter here, but a metric that lacks it would read no group. */
	status = context->chip && perfcntr_catalog_set_constant(catalog, "MAX_FREQ", 1) ?
			 fail_library() :
			 definitions_apply(context->options, NULL, catalog);
	if (!status)
		status = list_catalog(context, catalog);
	perfcntr_catalog_free(catalog);
	return status;
}
