// SPDX-License-Identifier: MIT
/* Tells the formats of definition files apart. */
#include "columns.h"

const struct dialect *const perfcntr_dialects[] = {
	&perfcntr_rocm_dialect,
	&perfcntr_likwid_dialect,
	NULL,
};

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
	int err = perfcntr_names_add(&catalog->files, path ? path : "-") < 0 ?
			  -ENOMEM :
			  perfcntr_text_read(path, &text);

	return err ? err : load(catalog, path, text, opts);
}

int perfcntr_catalog_load_text(struct perfcntr_catalog *catalog, const char *path, const char *text,
			       size_t length, const struct perfcntr_load_opts *opts)
{
	char *copy;
	int err = perfcntr_text_copy(path, text, length, &copy);

	return err ? err : load(catalog, path, copy, opts);
}
