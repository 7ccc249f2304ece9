// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <stdlib.h>
#include <unistd.h>

#include "text.h"

#define BYTE_ORDER_MARK "\xef\xbb\xbf"

int perfcntr_text_copy(const char *path, const char *bytes, size_t length, char **text)
{
	size_t skip = strlen(BYTE_ORDER_MARK);

	if (memchr(bytes, '\0', length))
		return perfcntr_fail(EINVAL, "%s:1: not UTF-8 text", path);
	if (length > PERFCNTR_TEXT_MAX)
		return perfcntr_fail(EFBIG, "%s: the file may take at most %d MiB", path,
				     PERFCNTR_TEXT_MAX >> 20);
	if (length < skip || !starts_with(bytes, BYTE_ORDER_MARK))
		skip = 0;
	*text = strndup(bytes + skip, length - skip);
	return *text ? 0 : perfcntr_no_memory();
}

static int read_file(const char *path, int fd, char **text)
{
	char *bytes = malloc(PERFCNTR_TEXT_MAX + 1);
	size_t length = 0;
	ssize_t count;
	int err;

	if (!bytes)
		return perfcntr_no_memory();
	while ((count = read(fd, bytes + length, PERFCNTR_TEXT_MAX + 1 - length)) > 0)
		length += count;
	err = count ? perfcntr_fail_errno("cannot read %s", path) :
		      perfcntr_text_copy(path, bytes, length, text);
	free(bytes);
	return err;
}

int perfcntr_text_read(const char *path, char **text)
{
	int fd, err;

	*text = NULL;
	if (!path)
		return read_file("standard input", STDIN_FILENO, text);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	if (fd < 0)
		return perfcntr_fail_errno("cannot open %s", path);
	err = read_file(path, fd, text);
	close(fd);
	return err;
}

char *perfcntr_text_line(char **rest)
{
	char *line = *rest, *end = line + strcspn(line, "\r\n");

	if (!*line)
		return NULL;
	*rest = end + (*end != '\0') + starts_with(end, "\r\n");
	*end = '\0';
	return line;
}
