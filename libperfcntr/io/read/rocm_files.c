// SPDX-License-Identifier: MIT
/* The files of results in a folder that ROCm's profilers have filled. */
#include <dirent.h>
#include <fnmatch.h>
#include <sys/stat.h>

#include "passes.h"
#include "rocm.h"

/* A folder may hold the same counts in several forms, so only the first kind found is read. */
static const struct {
	const char *pattern;
	int depth; /* of folders to look in, as in pmc_1/HOST/ */
} kinds[] = {
	{ "pmc_perf.csv", 0 }, /* rocprofiler-compute */
	{ "*counter_collection.csv", 3 }, /* rocprofv3 */
	{ "*results.db", 3 },
	{ "results_*.csv", 1 }, /* rocprofv2 */
};

static bool is_folder(const char *path)
{
	struct stat info;

	return strcmp(path, "-") != 0 && !stat(path, &info) && S_ISDIR(info.st_mode);
}

/* A file that was read twice would count as two processes. */
static int add_file(const char *path, struct names *paths)
{
	size_t count = paths->list.count;
	struct stat own, other;

	if (count == MAX_PROCESSES)
		return perfcntr_fail(E2BIG, "%s: more than the limit of %d files", path,
				     MAX_PROCESSES);
	for (size_t i = 0; i < count && (i || !stat(path, &own)); i++)
		if (!stat(paths->list.at[i], &other) && own.st_dev == other.st_dev &&
		    own.st_ino == other.st_ino)
			return perfcntr_fail(EINVAL, "%s is given twice", path);
	return min(perfcntr_names_add(paths, path), 0);
}

static int is_visible(const struct dirent *entry)
{
	return *entry->d_name != '.';
}

static int add_matches(const char *folder, const char *pattern, int depth, struct names *paths)
{
	const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
	struct dirent **entries;
	int count = scandir(folder, &entries, is_visible, alphasort), err = 0;

	if (count < 0)
		return perfcntr_fail_errno("cannot read %s", folder);
	for (int i = 0; i < count; i++) {
		char path[PATH_MAX];

		snprintf(path, sizeof(path), "%s%s%s", folder, slash, entries[i]->d_name);
		if (!err && is_folder(path))
			err = depth ? add_matches(path, pattern, depth - 1, paths) : 0;
		else if (!err && !fnmatch(pattern, entries[i]->d_name, 0))
			err = add_file(path, paths);
		free(entries[i]);
	}
	free(entries);
	return err;
}

int rocm_list_files(const char *path, struct names *paths)
{
	size_t known = paths->list.count;

	if (!is_folder(path))
		return add_file(path, paths);
	for (size_t i = 0; i < ARRAY_SIZE(kinds); i++) {
		int err = add_matches(path, kinds[i].pattern, kinds[i].depth, paths);

		if (err || paths->list.count > known)
			return err;
	}
	return perfcntr_fail(EISDIR,
			     "%s is a directory with none of ROCm's results, such as "
			     "*counter_collection.csv, *results.db or pmc_perf.csv; name a file",
			     path);
}
