// SPDX-License-Identifier: MIT
/* Tells the formats of definition files apart. */
#include "columns.h"

const struct dialect *const perfcntr_dialects[] = {
	&perfcntr_rocm_dialect,
	&perfcntr_likwid_dialect,
	NULL,
};

/* What stands for the path of standard input, or of a text that was given none. */
#define NO_PATH "-"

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

/* Frees @text. */
static int load(struct perfcntr_catalog *catalog, const char *path, char *text,
		const struct perfcntr_load_opts *opts)
{
	struct perfcntr_load_opts ours;
	struct arena scratch = { 0 };
	int err = perfcntr_copy_in(&ours, sizeof(ours), opts);

	catalog->sections.count = 0;
	if (!ours.arch)
		ours.arch = catalog->default_section;
	if (!err && looks_like_xml(text))
		err = perfcntr_load_rocm(catalog, path, text, ours.arch, &scratch);
	else if (!err)
		err = perfcntr_load_likwid(catalog, path, text, &scratch);
	perfcntr_arena_free(&scratch);
	free(text);
	return err ? err : perfcntr_catalog_reject_cycles(catalog);
}

int perfcntr_catalog_load(struct perfcntr_catalog *catalog, const char *path,
			  const struct perfcntr_load_opts *opts)
{
	char *text;
	int err = perfcntr_names_add(&catalog->files, path ?: NO_PATH) < 0 ?
			  -ENOMEM :
			  perfcntr_text_read(path, &text);

	return err ? err : load(catalog, path ?: NO_PATH, text, opts);
}

int perfcntr_catalog_load_text(struct perfcntr_catalog *catalog, const char *path, const char *text,
			       size_t length, const struct perfcntr_load_opts *opts)
{
	char *copy;
	int err = perfcntr_text_copy(path ?: NO_PATH, text, length, &copy);

	return err ? err : load(catalog, path ?: NO_PATH, copy, opts);
}
