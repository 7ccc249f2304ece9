// SPDX-License-Identifier: MIT
/* Telling the formats apart. */
#include <string.h>

#include "reader.h"
#include "table.h"

#define SQLITE_MAGIC "SQLite format 3"
#define HAS_SCOPES "%s has scopes of its own; leave out --scope"

static const struct reader_format *format_of_line(const char *line)
{
	line += strspn(line, " \t");
	if (gem5_recognises(line))
		return &gem5_format;
	if (likwid_recognises(line))
		return &likwid_format;
	if (json_recognises(line))
		return &json_format;
	return NULL;
}

/* Whatever a program printed may come first. Without a sign of another format, it is a table. */
static const struct reader_format *find_format(struct input *input)
{
	struct lookahead seen = { 0 };
	int more;

	while ((more = input_next(input)) > 0) {
		const struct reader_format *format = format_of_line(input->line);

		if (format)
			return format;
		if (!look_further(&seen, input, LOOKAHEAD_BYTES))
			break;
	}
	return more < 0 ? NULL : &csv_format;
}

/* Closing a file drops every lock that the process has on it, so that comes before SQLite. */
static int open_recording(const char *path, struct input *input, const struct read_opts *opts,
			  struct source **source)
{
	int status = opts->scope ? fail(HAS_SCOPES, input->name) : 0;

	if (input->standard || !input->size)
		status = fail("%s is a recording, which can only be read by its file name",
			      input->name);
	input_close(input);
	return status ? status : recording_open(path, source);
}

int source_open(const char *path, const struct read_opts *opts, struct source **source)
{
	const struct reader_format *format;
	struct input *input;

	if (opts->decimal && !is_one_of(opts->decimal, "point|comma"))
		return fail_usage("--decimal takes point or comma, not '%s'", opts->decimal);
	input = input_open(path);
	if (!input)
		return EXIT_FAILURE;
	if (input_starts_with(input, SQLITE_MAGIC))
		return open_recording(path, input, opts, source);
	format = find_format(input);
	if (opts->scope && (format == &json_format || format == &gem5_format))
		note(HAS_SCOPES, input->name);
	else if (format)
		return reader_open(format, input, opts, source);
	input_close(input);
	return EXIT_FAILURE;
}
