// SPDX-License-Identifier: MIT
/* Lines, includes and fields: what OProfile's three kinds of file have in common. */
#include <sys/stat.h>
#include <unistd.h>

#include "table.h"

#define MAX_FILES 256
#define MAX_DEPTH 16
#define MAX_LINE 65536
#define SPACE " \t"
#define INCLUDE "include:"

struct source {
	struct perfcntr_table_line line;
	const struct source *includer;
	unsigned int depth;
	struct stat identity;
};

static int read_source(struct perfcntr_table_reader *reader, struct source *source);

char *perfcntr_table_word(struct perfcntr_table_line *line)
{
	char *word = line->rest, *end = word + strcspn(word, SPACE);

	line->rest = end + strspn(end, SPACE);
	*end = '\0';
	return *word ? word : NULL;
}

int perfcntr_table_fields(struct perfcntr_table_line *line, const char *const *tags, size_t count,
			  char **values)
{
	memset(values, 0, count * sizeof(*values));
	while (*line->rest && *line->rest != ':') {
		char *value = perfcntr_table_word(line);
		const char *tag = strsep(&value, ":");
		size_t i = 0;

		while (i < count && strcmp(tag, tags[i]) != 0)
			i++;
		if (i == count || !value)
			return perfcntr_bad_line(line, "expected a field such as %s:, not '%.40s'",
						 tags[0], tag);
		if (values[i])
			return perfcntr_bad_line(line, "%s: is given twice", tag);
		if (!*value)
			return perfcntr_bad_line(line, "%s: has no value", tag);
		values[i] = value;
	}
	return 0;
}

bool perfcntr_table_number(const char *text, int base, uint64_t limit, uint64_t *number)
{
	char *end;

	errno = 0;
	*number = strtoull(text, &end, base);
	return *text >= '0' && !*end && !errno && *number <= limit;
}

static int include(struct perfcntr_table_reader *reader, const struct source *includer,
		   const char *cpu)
{
	const struct perfcntr_table_line *line = &includer->line;
	struct source source = { .includer = includer, .depth = includer->depth + 1 };
	char *path;
	int err;

	cpu += strspn(cpu, SPACE);
	if (!*cpu || *cpu == '/' || strstr(cpu, ".."))
		return perfcntr_bad_line(line, "include: takes ARCH/CPU, not '%.80s'", cpu);
	if (source.depth > MAX_DEPTH)
		return perfcntr_bad_line(line, "includes nest more than %d deep", MAX_DEPTH);
	if (reader->table->texts.count >= MAX_FILES)
		return perfcntr_bad_line(line, "a table may have at most %d files", MAX_FILES);
	if (asprintf(&path, "%s/../../%s/%s", reader->folder, cpu, reader->kind) < 0)
		return perfcntr_no_memory();
	source.line.path = path;
	err = read_source(reader, &source);
	if (err && !source.line.number)
		perfcntr_set_error("%s:%u: %s", line->path, line->number, perfcntr_last_error());
	free(path);
	return err;
}

static int read_line(struct perfcntr_table_reader *reader, struct source *source, char *text)
{
	struct perfcntr_table_line *line = &source->line;
	size_t length = strlen(text);

	if (length > MAX_LINE)
		return perfcntr_bad_line(line, "a line may have at most %d bytes", MAX_LINE);
	while (length && strchr(SPACE, text[length - 1]))
		length--;
	text[length] = '\0';
	line->rest = text + strspn(text, SPACE);
	if (!*line->rest || *line->rest == '#')
		return 0;
	if (starts_with(line->rest, INCLUDE))
		return include(reader, source, line->rest + strlen(INCLUDE));
	return reader->parse(reader, line);
}

static int read_lines(struct perfcntr_table_reader *reader, struct source *source, char *text)
{
	int err = 0;

	for (char *line; !err && (line = perfcntr_text_line(&text));) {
		source->line.number++;
		source->line.unterminated = line + strlen(line) == text;
		err = read_line(reader, source, line);
	}
	return err || !reader->end_of_file ? err : reader->end_of_file(reader);
}

/* The table keeps the text. */
static int read_text(struct perfcntr_events *table, const char *path, char **text)
{
	int err = perfcntr_names_add(&table->files, path) < 0 ? -ENOMEM :
								perfcntr_text_read(path, text);

	if (err)
		return err;
	if (vector_push(&table->texts, *text)) {
		free(*text);
		return -ENOMEM;
	}
	table->bytes_read += strlen(*text);
	if (table->bytes_read > PERFCNTR_TEXT_MAX)
		return perfcntr_fail(EFBIG, "%s: a table may take at most %d MiB", path,
				     PERFCNTR_TEXT_MAX >> 20);
	return 0;
}

static int check_for_loop(struct source *source)
{
	if (stat(source->line.path, &source->identity))
		return perfcntr_fail_errno("cannot open %s", source->line.path);
	for (const struct source *above = source->includer; above; above = above->includer)
		if (above->identity.st_dev == source->identity.st_dev &&
		    above->identity.st_ino == source->identity.st_ino)
			return perfcntr_fail(ELOOP, "include loop: %s is already being read",
					     above->line.path);
	return 0;
}

static int read_source(struct perfcntr_table_reader *reader, struct source *source)
{
	int err = check_for_loop(source);
	char *text;

	if (!err)
		err = read_text(reader->table, source->line.path, &text);
	return err ? err : read_lines(reader, source, text);
}

int perfcntr_table_read(struct perfcntr_table_reader *reader, const char *path)
{
	struct source source = { .line.path = path };
	char *own;
	int err = 0;

	if (path)
		return read_source(reader, &source);
	if (asprintf(&own, "%s/%s", reader->folder, reader->kind) < 0)
		return perfcntr_no_memory();
	source.line.path = own;
	if (!access(own, F_OK))
		err = read_source(reader, &source);
	free(own);
	return err;
}
