// SPDX-License-Identifier: MIT
/* Telling the formats of results apart, and making a source of one. */
#include "read/likwid.h"
#include "read/perf.h"
#include "read/rocm.h"
#include "read/rocpd.h"
#include "read/unread.h"
#include "record/recording.h"

#define HAS_SCOPES "%s has scopes of its own, and no column to name them by"

/* Whether a line is as wide as those of perf stat -x, and has more than a title. */
static bool is_wide_row(const char *line)
{
	int cells = 0, filled = 0;

	for (; line && (cells < 5 || filled < 3); cells++) {
		line += cells > 0;
		filled += strcspn(line, ",;\t|") > 0;
		line = strpbrk(line, ",;\t|");
	}
	return cells >= 5 && filled >= 3;
}

static const struct reader_format *format_of_line(const struct input *input, bool after_table)
{
	const char *line = input->line + strspn(input->line, " \t");

	if (gem5_recognises(line))
		return &gem5_format;
	if (timeline_recognises(line))
		return &timeline_format;
	if (likwid_recognises(line))
		return &likwid_format;
	if (json_recognises(line))
		return &json_format;
	if (perf_recognises(input, after_table))
		return &perf_format;
	if (ovr_recognises(line))
		return &ovr_format;
	return NULL;
}

/* Whatever a program printed may come first. Without a sign of another format, it is a table. */
static const struct reader_format *find_format(struct input *input)
{
	const struct reader_format *found = &csv_format;
	struct lookahead seen = { 0 };
	bool after_table = false, may_be_perf = false;
	char delimiter;
	int more;

	if (unread_check_start(input))
		return NULL;
	while ((more = input_next(input)) > 0) {
		const struct reader_format *format = format_of_line(input, after_table);

		if (unread_check_line(input))
			return NULL;
		/* LIKWID describes the CPU above its tables, and above a timeline too. */
		if (format == &likwid_format && !likwid_heading(input->line, &delimiter))
			found = format;
		else if (format && (found == &csv_format || format == &timeline_format ||
				    format == &likwid_format))
			return format;
		may_be_perf |= starts_with(input->line, PERF_STARTED);
		after_table = !may_be_perf && (after_table || is_wide_row(input->line));
		if (!look_further(&seen, input, LOOKAHEAD_BYTES))
			break;
	}
	return more < 0 ? NULL : found;
}

static bool has_several(const struct perfcntr_file_opts *opts)
{
	return *opts->more_paths;
}

/* Closing a file drops every lock that the process has on it, so that comes before SQLite. */
static int open_database(const char *path, struct input *input,
			 const struct perfcntr_file_opts *opts, struct perfcntr_source **source)
{
	int result = 0;

	if (input->standard || !input->size)
		result = perfcntr_fail(ESPIPE,
				       "%s is a recording or another database, which can only be "
				       "read by its file name",
				       input->name);
	input_close(input);
	if (result)
		return result;
	result = rocpd_export_counters(path, &input);
	if (result)
		return result < 0 ? perfcntr_last_failure() :
				    reader_open(&csv_format, input, opts, source);
	if (has_several(opts))
		return perfcntr_fail(EINVAL, "%s: " ROCM_ONLY, path);
	return opts->scope_column ? perfcntr_fail(EINVAL, HAS_SCOPES, path) :
				    recording_open(path, source);
}

static int open_any(const char *path, const struct perfcntr_file_opts *opts,
		    struct perfcntr_source **source)
{
	struct input *input = input_open(path);
	const struct reader_format *format;

	if (!input)
		return perfcntr_last_failure();
	if (input_starts_with(input, SQLITE_MAGIC))
		return open_database(path, input, opts, source);
	format = find_format(input);
	if (format && format != &csv_format && has_several(opts))
		(void)perfcntr_fail(EINVAL, "%s: " ROCM_ONLY, input->name);
	else if (format && opts->scope_column && format != &csv_format && format != &likwid_format)
		(void)perfcntr_fail(EINVAL, HAS_SCOPES, input->name);
	else if (format)
		return reader_open(format, input, opts, source);
	input_close(input);
	return perfcntr_last_failure();
}

/* Leaves a NULL after the last path. */
static int list_files(const char *path, const char *const *more, struct names *files)
{
	int err = rocm_list_files(path, files);

	for (; !err && more && *more; more++)
		err = rocm_list_files(*more, files);
	if (!err)
		err = vector_reserve(&files->list, files->list.count + 1);
	if (!err)
		files->list.at[files->list.count] = NULL;
	return err;
}

/* Several files go by the name of their folder, or of the first. */
static int name_files(struct perfcntr_source *source, const char *path, const struct strings *files)
{
	for (size_t i = 0; i < files->count; i++)
		if (perfcntr_names_add(&source->catalog->files, files->at[i]) < 0)
			return -ENOMEM;
	if (files->count > 1)
		source->name =
			perfcntr_arena_printf(&source->arena, "%s%s", path,
					      strcmp(path, files->at[0]) ? "" : " (and others)");
	return source->name ? 0 : -ENOMEM;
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

static int complete(struct perfcntr_source *source, const char *path, const struct strings *files,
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
	    perfcntr_catalog_new(source->chip, &source->catalog) || name_files(source, path, files))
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
	struct names files = { 0 };
	int err = perfcntr_copy_in(&ours, sizeof(ours), opts);

	if (!err)
		err = list_files(path, ours.more_paths, &files);
	if (!err) {
		ours.more_paths = files.list.at + 1;
		err = open_any(files.list.at[0], &ours, &made);
	}
	if (made)
		err = complete(made, path, &files.list, &ours);
	perfcntr_names_free(&files);
	if (err)
		perfcntr_source_close(made);
	else
		*source = made;
	return err;
}
