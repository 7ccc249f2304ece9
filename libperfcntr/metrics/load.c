// SPDX-License-Identifier: MIT
/* Reads definition files, and tells their formats apart. */
#include "catalog.h"

static int copy_text(const char *path, const char *text, size_t length, struct arena *arena,
		     char **copy)
{
	static const char bom[] = "\xef\xbb\xbf";
	size_t skip = length >= strlen(bom) && starts_with(text, bom) ? strlen(bom) : 0;

	if (length > MAX_FILE_SIZE)
		return perfcntr_fail(EFBIG, "%s: definitions may take at most %d MiB", path,
				     MAX_FILE_SIZE >> 20);
	if (memchr(text, '\0', length))
		return perfcntr_fail(EINVAL, "%s:1: not UTF-8 text, so not a definitions file",
				     path);
	*copy = perfcntr_arena_text(arena, text + skip, length - skip);
	return *copy ? 0 : -ENOMEM;
}

static int read_file(const char *path, FILE *file, struct arena *arena, char **text)
{
	char *bytes = malloc(MAX_FILE_SIZE + 1);
	size_t length;
	int err;

	if (!bytes)
		return perfcntr_no_memory();
	length = fread(bytes, 1, MAX_FILE_SIZE + 1, file);
	err = ferror(file) ? perfcntr_fail_errno("cannot read %s", path) :
			     copy_text(path, bytes, length, arena, text);
	free(bytes);
	return err;
}

int perfcntr_read_definitions(const char *path, struct arena *arena, char **text)
{
	FILE *file = fopen(path, "re");
	int err;

	if (!file)
		return perfcntr_fail_errno("cannot open %s", path);
	err = read_file(path, file, arena, text);
	fclose(file);
	return err;
}

static bool looks_like_xml(const char *text)
{
	for (;;) {
		while (is_space(*text))
			text++;
		if (*text != '#' || starts_with(text, "#include"))
			return *text == '<' || *text == '#';
		text += strcspn(text, "\r\n");
	}
}

static int load(struct perfcntr_catalog *catalog, const char *path, char *text,
		const struct perfcntr_load_opts *opts, struct arena *scratch)
{
	struct perfcntr_load_opts ours;
	int err = perfcntr_copy_in(&ours, sizeof(ours), opts);

	if (err)
		return err;
	catalog->sections.count = 0;
	err = looks_like_xml(text) ? perfcntr_load_rocm(catalog, path, text, ours.arch, scratch) :
				     perfcntr_load_likwid(catalog, path, text, scratch);
	return err ? err : perfcntr_catalog_reject_cycles(catalog);
}

int perfcntr_catalog_load(struct perfcntr_catalog *catalog, const char *path,
			  const struct perfcntr_load_opts *opts)
{
	struct arena scratch = { 0 };
	char *text = NULL;
	int err = perfcntr_read_definitions(path, &scratch, &text);

	if (text)
		err = load(catalog, path, text, opts, &scratch);
	perfcntr_arena_free(&scratch);
	return err;
}

int perfcntr_catalog_load_text(struct perfcntr_catalog *catalog, const char *path, const char *text,
			       size_t length, const struct perfcntr_load_opts *opts)
{
	struct arena scratch = { 0 };
	char *copy;
	int err = copy_text(path, text, length, &scratch, &copy);

	if (!err)
		err = load(catalog, path, copy, opts, &scratch);
	perfcntr_arena_free(&scratch);
	return err;
}
