// SPDX-License-Identifier: MIT
/* perfcntr-cli expose: starts a debugger with the settings that offer it our metrics. */
#include <string.h>

#include "../expose/settings.h"
#include "launch.h"
#include "preload.h"

#define OWN_SETTINGS 4

/* A setting that is being written. */
struct setting {
	FILE *stream;
	char *text;
	size_t size;
};

static void setting_open(struct setting *setting, const char *variable)
{
	setting->stream = open_memstream(&setting->text, &setting->size);
	if (!setting->stream)
		exit(fail("out of memory"));
	fprintf(setting->stream, "%s=", variable);
}

static char *setting_close(struct setting *setting)
{
	if (fclose(setting->stream))
		exit(fail("out of memory"));
	return setting->text;
}

static void put_field(FILE *stream, const char *text, char separator)
{
	for (; *text; text++)
		fputc(strchr("\t\r\n", *text) ? ' ' : *text, stream);
	fputc(separator, stream);
}

static void put_name(FILE *stream, const char *name)
{
	if (!strpbrk(name, "=\"")) {
		put_field(stream, name, '=');
		return;
	}
	fputc('"', stream);
	put_field(stream, name, '"');
	fputc('=', stream);
}

/* The definitions travel whole, since the debugger's library reads no files. */
static char *list_metrics(const struct perfcntr_catalog *catalog)
{
	struct setting setting;

	setting_open(&setting, EXPOSE_METRICS_ENV);
	for (size_t i = 0; i < perfcntr_catalog_count(catalog); i++) {
		struct perfcntr_metric_info info = catalog_entry(catalog, (int)i);

		if (info.kind != PERFCNTR_METRIC_DERIVED || !strcmp(info.file, PERFCNTR_BUILT_IN))
			continue;
		put_name(setting.stream, info.name);
		put_field(setting.stream, *info.absent ? "" : info.formula, '\t');
		put_field(setting.stream, info.unit, '\t');
		put_field(setting.stream, info.category, '\t');
		fputs(info.unverified ? EXPOSE_UNVERIFIED : "", setting.stream);
		put_field(setting.stream, info.description, '\n');
	}
	return setting_close(&setting);
}

static char *list_constants(const struct perfcntr_catalog *catalog)
{
	struct setting setting;

	setting_open(&setting, EXPOSE_CONSTANTS_ENV);
	for (size_t i = 0; i < perfcntr_catalog_count(catalog); i++) {
		struct perfcntr_metric_info info = catalog_entry(catalog, (int)i);

		if (info.kind == PERFCNTR_METRIC_CONSTANT && !*info.absent)
			fprintf(setting.stream, "%s=%.17g\n", info.name, info.value);
	}
	return setting_close(&setting);
}

/* Definitions add to what is offered. Only these narrow it. */
static bool narrows(const struct options *options)
{
	return options->all || options->groups.count || options->counters.count ||
	       options->metrics.count || options->presets.count;
}

static int list_selection(const struct options *options, struct perfcntr_source *source,
			  char **text)
{
	const struct perfcntr_query_opts opts = { .size = sizeof(opts),
						  .selection = selection_of(options) };
	const struct perfcntr_metric_info *metric;
	struct perfcntr_query *query = NULL;
	struct setting setting;

	if ((narrows(options) || options->exprs.count) &&
	    perfcntr_query_new(source, NULL, &opts, &query))
		return fail_library();
	setting_open(&setting, EXPOSE_ENV);
	if (!narrows(options))
		fputs(EXPOSE_EVERYTHING, setting.stream);
	for (size_t i = 0; narrows(options) && (metric = perfcntr_query_metric(query, i)); i++)
		put_field(setting.stream, metric->name, '\n');
	*text = setting_close(&setting);
	perfcntr_query_free(query);
	return 0;
}

/* Mistakes in the options are found here, and not in a debugger's log. */
static int describe_offer(const struct options *options, char **settings)
{
	const struct perfcntr_capture_opts opts = { .size = sizeof(opts),
						    .device = options->device };
	struct perfcntr_catalog *catalog;
	struct perfcntr_source *source;
	int status;

	if (perfcntr_source_open_program(&opts, &source))
		return fail_library();
	catalog = perfcntr_source_catalog(source);
	status = apply_definitions(options, options->arch, catalog);
	if (!status)
		status = list_selection(options, source, settings++);
	if (!status) {
		*settings++ = list_metrics(catalog);
		*settings++ = list_constants(catalog);
		if (options->device)
			*settings = xasprintf("PERFCNTR_DEVICE=%s", options->device);
	}
	perfcntr_source_close(source);
	return status;
}

static int run_expose(const struct options *options)
{
	char *settings[PRELOAD_SETTINGS + OWN_SETTINGS + 1] = { 0 }, **next = settings;
	int status;

	if (!options->command)
		return fail_usage("expose needs a debugger: add -- DEBUGGER");
	status = command_check(options->command);
	if (!status)
		status = preload_expose_settings(settings);
	while (*next)
		next++;
	if (!status)
		status = describe_offer(options, next);
	if (!status)
		status = command_start(options->command, (const char *const *)settings, NULL);
	for (next = settings; *next; next++)
		free(*next);
	return status ? status : command_wait();
}

const struct command expose_command = {
	.name = "expose",
	.synopsis = "[SELECTION] -- DEBUGGER...",
	.summary = "Offer the metrics to RenderDoc or apitrace, as if the driver had them",
	.takes = TAKES_SELECTION | TAKES_DEFINITIONS | TAKES_DEVICE | TAKES_COMMAND,
	.run = run_expose,
};
