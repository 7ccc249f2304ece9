// SPDX-License-Identifier: MIT
/* The file that -o names. */
#include <signal.h>

#include "launch.h"

static char **inputs;
static size_t num_inputs;

void protect_input(const char *path)
{
	inputs = xreallocarray(inputs, num_inputs + 2, sizeof(*inputs));
	inputs[num_inputs++] = xstrdup(path);
	inputs[num_inputs] = NULL;
}

void protect_inputs(const struct perfcntr_catalog *catalog)
{
	for (size_t i = 0; perfcntr_catalog_file(catalog, i); i++)
		protect_input(perfcntr_catalog_file(catalog, i));
}

static void do_nothing(int number)
{
}

int open_output(const struct options *options, struct perfcntr_output **output)
{
	struct perfcntr_output_opts opts = {
		.size = sizeof(opts),
		.inputs = (const char *const *)inputs,
		.overwrite = options->force,
		.regular = options->format == PERFCNTR_FORMAT_RECORDING,
	};
	int err;

	*output = NULL;
	if (options->output) {
		int under_sudo = sudo_user(&opts.uid, &opts.gid);

		if (under_sudo < 0)
			return EXIT_FAILURE;
		opts.as_user = under_sudo;
		/* Past the size limit a write is to fail. Unlike SIG_IGN, a handler ends at exec. */
		signal(SIGXFSZ, do_nothing);
	}
	err = perfcntr_output_open(options->output, &opts, output);
	return err ? fail_library() : 0;
}

int close_output(struct perfcntr_output *output, int status)
{
	int err = perfcntr_output_close(output, !status);

	return status || !err ? status : fail_with(err);
}

int open_list(const struct options *options, const char *const *keys, size_t num_keys,
	      struct list *list)
{
	int status = open_output(options, &list->output), err;

	if (status)
		return status;
	err = perfcntr_listing_new(list->output, options->format, keys, num_keys, &list->cells);
	return err ? close_output(list->output, fail_with(err)) : 0;
}

int close_list(struct list *list, int status)
{
	/* Closing reports a failed write. */
	perfcntr_listing_end(list->cells);
	return close_output(list->output, status);
}
