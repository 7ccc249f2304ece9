// SPDX-License-Identifier: MIT
/* The formats that a query can be written in. */
#include "record/recording.h"
#include "write/writer.h"

static const struct {
	const char *name;
	const char *extensions; /* each between spaces */
	const struct writer_format *writer;
} formats[] = {
	[PERFCNTR_FORMAT_TABLE] = { "table", "", &table_writer },
	[PERFCNTR_FORMAT_CSV] = { "csv", " .csv ", &csv_writer },
	[PERFCNTR_FORMAT_JSON] = { "json", " .json .jsonl .ndjson ", &json_writer },
	[PERFCNTR_FORMAT_PERFETTO] = { "perfetto", " .pftrace .perfetto .perfetto-trace ",
				       &perfetto_writer },
	[PERFCNTR_FORMAT_HTML] = { "html", " .html .htm ", &html_writer },
	[PERFCNTR_FORMAT_RECORDING] = { "recording", " .db .sqlite ", NULL },
};

int perfcntr_format_find(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (!strcmp(name, formats[i].name))
			return (int)i;
	return perfcntr_fail(ENOENT, "there is no format '%s'", name);
}

enum perfcntr_format perfcntr_format_for_path(const char *path)
{
	const char *dot = strrchr(path, '.');
	char word[32];

	snprintf(word, sizeof(word), " %s ", dot ? dot : "-");
	for (size_t i = 0; i < ARRAY_SIZE(formats); i++)
		if (strcasestr(formats[i].extensions, word))
			return i;
	return PERFCNTR_FORMAT_TABLE;
}

int perfcntr_query_write(struct perfcntr_query *query, struct perfcntr_output *output,
			 enum perfcntr_format format)
{
	if ((size_t)format >= ARRAY_SIZE(formats))
		return perfcntr_fail(EINVAL, "there is no format %d", format);
	if (format == PERFCNTR_FORMAT_RECORDING)
		return recording_add(query, output);
	return writer_add(query, output, formats[format].writer) ? 0 : perfcntr_last_failure();
}
