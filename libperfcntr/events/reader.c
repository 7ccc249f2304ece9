// SPDX-License-Identifier: MIT
/* Lines, includes and fields: what OProfile's three kinds of file have in common. */
#include <limits.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#include "table.h"

#define MAX_MEBIBYTES 16 /* of all files together */
#define MAX_FILES 256
#define MAX_DEPTH 16
#define MAX_LINE 65536
#define SPACE " \t"
#define INCLUDE "include:"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

struct source {
	struct perfcntr_table_line line;
	const struct source *includer;
	unsigned int depth;
	struct stat identity;
};

static int read_source(struct perfcntr_table_reader *reader, struct source *source);

void *perfcntr_table_grow(void *items, size_t count, size_t size)
{
	bool full = !(count & (count - 1));

	return full ? realloc(items, max(2 * count, 1) * size) : items;
}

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
	if (reader->table->num_texts >= MAX_FILES)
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

static int read_line(struct perfcntr_table_reader *reader, struct source *source, char *text,
		     size_t length)
{
	struct perfcntr_table_line *line = &source->line;

	if (length > MAX_LINE)
		return perfcntr_bad_line(line, "a line may have at most %d bytes", MAX_LINE);
	while (length && strchr(SPACE, text[length - 1]))
		length--;
	text[length] = '\0';
	line->rest = text + strspn(text, SPACE);
	if (!*line->rest || *line->rest == '#')
		return 0;
	if (!strncmp(line->rest, INCLUDE, strlen(INCLUDE)))
		return include(reader, source, line->rest + strlen(INCLUDE));
	return reader->parse(reader, line);
}

static int read_lines(struct perfcntr_table_reader *reader, struct source *source, char *text)
{
	int err = 0;

	if (!strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)))
		text += strlen(BYTE_ORDER_MARK);
	while (*text && !err) {
		size_t length = strcspn(text, "\r\n");
		char *next = text + length;

		source->line.number++;
		source->line.unterminated = !*next;
		next += *next == '\r';
		next += *next == '\n';
		err = read_line(reader, source, text, length);
		text = next;
	}
	return err || !reader->end_of_file ? err : reader->end_of_file(reader);
}

/* Adds the file's text to the table's. */
static int read_text(struct perfcntr_events *table, FILE *file, const char *path)
{
	size_t room = ((size_t)MAX_MEBIBYTES << 20) - table->bytes_read, length = 0, capacity = 0;
	char **texts = perfcntr_table_grow(table->texts, table->num_texts, sizeof(*texts));
	char *text = NULL;

	if (!texts)
		return perfcntr_no_memory();
	table->texts = texts;
	texts[table->num_texts++] = NULL;
	while (length == capacity && length <= room) {
		capacity = 2 * capacity + BUFSIZ;
		text = realloc(text, capacity + 1);
		if (!text)
			return perfcntr_no_memory();
		texts[table->num_texts - 1] = text;
		length += fread(text + length, 1, capacity - length, file);
	}
	if (ferror(file))
		return perfcntr_fail_errno("%s", path);
	if (memchr(text, '\0', length))
		return perfcntr_fail(EINVAL, "%s:1: not ASCII or UTF-8 text", path);
	if (length > room)
		return perfcntr_fail(EFBIG, "%s: a table may take at most %d MiB", path,
				     MAX_MEBIBYTES);
	text[length] = '\0';
	table->bytes_read += length;
	return 0;
}

static int check_for_loop(struct source *source, FILE *file)
{
	if (fstat(fileno(file), &source->identity))
		return perfcntr_fail_errno("%s", source->line.path);
	for (const struct source *above = source->includer; above; above = above->includer)
		if (above->identity.st_dev == source->identity.st_dev &&
		    above->identity.st_ino == source->identity.st_ino)
			return perfcntr_fail(ELOOP, "include loop: %s is already being read",
					     above->line.path);
	return 0;
}

static int read_source(struct perfcntr_table_reader *reader, struct source *source)
{
	struct perfcntr_events *table = reader->table;
	FILE *file = fopen(source->line.path, "re");
	int err;

	if (!file)
		return perfcntr_fail_errno("%s", source->line.path);
	err = check_for_loop(source, file);
	if (!err)
		err = read_text(table, file, source->line.path);
	fclose(file);
	return err ? err : read_lines(reader, source, table->texts[table->num_texts - 1]);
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
