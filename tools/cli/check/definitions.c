// SPDX-License-Identifier: MIT
/* --defs, --set and --expr. */
#include <math.h>
#include <string.h>

#include "definitions.h"

/* The first line that counts is "---" or "KEY:", which no other format starts with. */
static bool looks_like_yaml(const char *text)
{
	size_t key;

	while (text += strspn(text, " \t\r\n"), *text == '#')
		text += strcspn(text, "\r\n");
	key = strcspn(text, ": <\t\r\n");
	return !strncmp(text, "---", 3) || !strncmp(text, "%YAML", 5) ||
	       (key && text[key] == ':' && strchr(" \t\r\n", text[key + 1]));
}

char *definitions_read(const char *path, char **text)
{
	if (perfcntr_text_read(strcmp(path, "-") ? path : NULL, text))
		return xstrdup(perfcntr_last_error());
	if (!looks_like_yaml(*text))
		return NULL;
#if HAVE_YAML
	return yaml_to_xml(path, text);
#else
	return xasprintf("%s is YAML, and this perfcntr-cli was built without libyaml", path);
#endif
}

int definitions_load(const char *path, const char *arch, struct perfcntr_catalog *catalog)
{
	struct perfcntr_load_opts opts = { .size = sizeof(opts), .arch = arch };
	size_t known = 0;
	char *text;
	char *error = definitions_read(path, &text);
	int status = error ? fail("%s", error) : 0;

	while (perfcntr_catalog_problem(catalog, known))
		known++;
	if (!status && perfcntr_catalog_load_text(catalog, path, text, strlen(text), &opts))
		status = fail_library();
	if (!status && perfcntr_catalog_problem(catalog, known))
		note("%s has broken definitions, which are left out; see 'perfcntr-cli check %s'",
		     path, path);
	free(error);
	free(text);
	return status;
}

static char *assignment_name(const char *assignment)
{
	const char *end = strchr(assignment, '=');

	assignment += strspn(assignment, " \t");
	while (end && end > assignment && strchr(" \t", end[-1]))
		end--;
	return end && end > assignment ? xasprintf("%.*s", (int)(end - assignment), assignment) :
					 NULL;
}

static int set_constant(struct perfcntr_catalog *catalog, const char *name, const char *text)
{
	int known = perfcntr_catalog_match(catalog, name);
	char *end;
	double value = strtod(text, &end);

	if (end == text || end[strspn(end, " \t")] || !isfinite(value))
		return fail_usage("--set %s takes a number, not '%s'", name, text);
	if (perfcntr_catalog_set_constant(
		    catalog, known < 0 ? name : catalog_entry(catalog, known).name, value))
		return fail_library();
	return 0;
}

static int define_metric(struct perfcntr_catalog *catalog, const char *name, const char *text)
{
	struct perfcntr_metric_info info = {
		.size = sizeof(info),
		.name = name,
		.formula = text + strspn(text, " \t"),
		.kind = PERFCNTR_METRIC_DERIVED,
	};

	if (perfcntr_catalog_define(catalog, &info))
		return fail_library();
	if (catalog_entry(catalog, perfcntr_catalog_match(catalog, name)).kind ==
	    PERFCNTR_METRIC_CONSTANT)
		return fail_usage("%s is a constant; change it with --set", name);
	return 0;
}

static int assign_each(const struct strings *assignments, const char *usage,
		       int (*assign)(struct perfcntr_catalog *, const char *, const char *),
		       struct perfcntr_catalog *catalog)
{
	int status = 0;

	for (size_t i = 0; !status && i < assignments->count; i++) {
		const char *assignment = assignments->items[i];
		char *name = assignment_name(assignment);

		status = name ? assign(catalog, name, strchr(assignment, '=') + 1) :
				fail_usage("%s, not '%s'", usage, assignment);
		free(name);
	}
	return status;
}

int definitions_apply(const struct options *options, const char *arch,
		      struct perfcntr_catalog *catalog)
{
	int status = 0;

	for (size_t i = 0; !status && i < options->defs.count; i++)
		status = definitions_load(options->defs.items[i],
					  options->arch ? options->arch : arch, catalog);
	if (!status)
		status = assign_each(&options->sets, "--set takes NAME=VALUE", set_constant,
				     catalog);
	if (!status)
		status = assign_each(&options->exprs, "--expr takes NAME=FORMULA", define_metric,
				     catalog);
	return status;
}
