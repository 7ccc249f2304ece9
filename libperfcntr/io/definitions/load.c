// SPDX-License-Identifier: MIT
/* Definitions in any format, YAML included. */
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

int definitions_read(const char *path, char **text)
{
	int err = perfcntr_text_read(strcmp(path, "-") ? path : NULL, text);

	if (err || !looks_like_yaml(*text))
		return err;
#if HAVE_YAML
	return yaml_to_xml(path, text);
#else
	return perfcntr_fail(EOPNOTSUPP, "%s is YAML, and perfcntr was built without libyaml",
			     path);
#endif
}

int perfcntr_definitions_load(struct perfcntr_catalog *catalog, const char *path,
			      const struct perfcntr_load_opts *opts)
{
	char *text = NULL;
	int err = perfcntr_names_add(&catalog->files, path) < 0 ? -ENOMEM :
								  definitions_read(path, &text);

	if (!err)
		err = perfcntr_catalog_load_text(catalog, path, text, strlen(text), opts);
	free(text);
	return err;
}
