// SPDX-License-Identifier: MIT
/* Telling the formats of results apart, and making a source of one. */
#include "read/reader.h"
#include "read/table.h"
#include "record/recording.h"

#define SQLITE_MAGIC "SQLite format 3"
#define HAS_SCOPES "%s has scopes of its own, and no column to name them by"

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
static int open_recording(const char *path, struct input *input,
			  const struct perfcntr_file_opts *opts, struct perfcntr_source **source)
{
	int err = opts->scope_column ? perfcntr_fail(EINVAL, HAS_SCOPES, input->name) : 0;

	if (input->standard || !input->size)
		err = perfcntr_fail(ESPIPE,
				    "%s is a recording, which can only be read by its file name",
				    input->name);
	input_close(input);
	return err ? err : recording_open(path, source);
}

static int open_any(const char *path, const struct perfcntr_file_opts *opts,
		    struct perfcntr_source **source)
{
	struct input *input = input_open(path);
	const struct reader_format *format;

	if (!input)
		return perfcntr_last_failure();
	if (input_starts_with(input, SQLITE_MAGIC))
		return open_recording(path, input, opts, source);
	format = find_format(input);
	if (opts->scope_column && (format == &json_format || format == &gem5_format))
		(void)perfcntr_fail(EINVAL, HAS_SCOPES, input->name);
	else if (format)
		return reader_open(format, input, opts, source);
	input_close(input);
	return perfcntr_last_failure();
}

static int keep_patterns(struct perfcntr_source *source, const char *const *patterns,
			 struct strings *kept)
{
	for (; patterns && *patterns; patterns++) {
		const char *copy = arena_string(&source->arena, *patterns);

		if (!copy || vector_push(kept, copy))
			return -ENOMEM;
	}
	return 0;
}

static int complete(struct perfcntr_source *source, const char *path,
		    const struct perfcntr_file_opts *opts)
{
	int err;

	if (opts->chip && source->chip && opts->chip != source->chip)
		return perfcntr_fail(EINVAL, "%s is from another chip than the one given: %s",
				     source->name, source_chip_name(source));
	if (opts->chip)
		source->chip = opts->chip;
	if (keep_patterns(source, opts->counts, &source->counts) ||
	    keep_patterns(source, opts->levels, &source->levels) ||
	    perfcntr_catalog_new(source->chip, &source->catalog) ||
	    perfcntr_names_add(&source->catalog->files, path) < 0)
		return -ENOMEM;
	err = source->ops->define(source);
	source->catalog->with_user = true;
	return err;
}

int perfcntr_source_open_file(const char *path, const struct perfcntr_file_opts *opts,
			      struct perfcntr_source **source)
{
	struct perfcntr_source *made = NULL;
	struct perfcntr_file_opts ours;
	int err = perfcntr_copy_in(&ours, sizeof(ours), opts);

	if (!err)
		err = open_any(path, &ours, &made);
	if (!err)
		err = complete(made, path, &ours);
	if (err)
		perfcntr_source_close(made);
	else
		*source = made;
	return err;
}
