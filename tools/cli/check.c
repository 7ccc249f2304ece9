// SPDX-License-Identifier: MIT
#include "cli.h"

static const char *section;

/* A table only counts the errors: with their carets, they need lines of their own. */
static int check_file(const char *path, struct perfcntr_listing *listing, bool table)
{
	const struct perfcntr_load_opts opts = { .size = sizeof(opts), .arch = section };
	struct perfcntr_findings *findings;
	int status = 0;

	if (perfcntr_definitions_check(path, &opts, &findings))
		return fail_library();
	perfcntr_listing_text(listing, path);
	perfcntr_listing_integer(listing, findings->num_metrics);
	perfcntr_listing_integer(listing, findings->num_events);
	if (table)
		perfcntr_listing_integer(listing, findings->num_errors);
	else
		perfcntr_listing_texts(listing, findings->errors, findings->num_errors);
	for (size_t i = 0; i < findings->num_errors; i++)
		status = fail("%s", findings->errors[i]);
	perfcntr_findings_free(findings);
	return status;
}

static int run_check(const struct options *options)
{
	static const char *const keys[] = { "file", "metrics", "events", "errors" };
	struct list list;
	int status = open_list(options, keys, ARRAY_SIZE(keys), &list);

	if (status)
		return status;
	for (size_t i = 0; i < options->operands.count; i++)
		status |= check_file(options->operands.items[i], list.cells,
				     options->format == PERFCNTR_FORMAT_TABLE);
	return close_list(&list, status);
}

static const struct option_spec own_options[] = {
	{ "arch", "SECTION", OPTION_STRING, &section,
	  "only this section; or the Adreno that the file is for, such as a6xx" },
	{ 0 },
};

const struct command check_command = {
	.name = "check",
	.synopsis = "FILE... [--arch SECTION]",
	.summary = "Find the errors in ROCm, LIKWID or OProfile definitions",
	.takes = TAKES_LIST_FORMAT,
	.min_operands = 1,
	.max_operands = SIZE_MAX,
	.options = own_options,
	.run = run_check,
};
