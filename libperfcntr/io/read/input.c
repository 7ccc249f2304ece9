// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdarg.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "input.h"

#define UTF8_MARK "\xef\xbb\xbf"
#define MAGIC_MAX 16

void input_note(const struct input *input, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	perfcntr_note("%s:%lu: %s", input->name, max(input->number, 1), text);
}

void input_set_error(const struct input *input, enum perfcntr_hint hint, const char *format, ...)
{
	char text[1024];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	(void)perfcntr_fail_hint(EINVAL, hint, "%s:%lu: %s", input->name, max(input->number, 1),
				 text);
}

void input_note_if_cut(struct input *input)
{
	if (input->ended || input->noted_cut || !input->length ||
	    strchr("\"|", input->line[input->length - 1]))
		return;
	input_note(input,
		   "the last line has no end; if the file was cut short, so is its last cell");
	input->noted_cut = true;
}

FILE *scratch_open(void)
{
	const char *folder = getenv("TMPDIR");
	char path[PATH_MAX];
	FILE *file;
	int fd;

	snprintf(path, sizeof(path), "%s/perfcntr-XXXXXX", folder && *folder ? folder : P_tmpdir);
	fd = mkostemp(path, O_CLOEXEC);
	file = fd < 0 ? NULL : fdopen(fd, "w+");
	if (!file)
		perfcntr_fail_errno("TMPDIR has no room for the temporary file %s", path);
	if (fd >= 0)
		unlink(path);
	if (fd >= 0 && !file)
		close(fd);
	return file;
}

static ssize_t read_pipe(struct input *input, char *bytes, size_t room)
{
	ssize_t count = read(input->fd, bytes, room);

	if (count <= 0 || input->last_pass)
		return count;
	errno = ENOSPC;
	if (pwrite(fileno(input->copy), bytes, count, input->copied) != count)
		return -1;
	input->copied += count;
	return count;
}

static ssize_t read_bytes(struct input *input, char *bytes, size_t room)
{
	ssize_t count;

	if (!input->copy)
		count = pread(input->fd, bytes, room, input->start + input->offset);
	else if (input->offset < input->copied)
		count = pread(fileno(input->copy), bytes, room, input->offset);
	else
		count = read_pipe(input, bytes, room);
	if (count < 0)
		perfcntr_fail_errno("cannot read %s", input->name);
	else
		input->offset += count;
	return count;
}

static ssize_t read_utf16(struct input *input)
{
	char *out = input->chunk;
	size_t room = INPUT_CHUNK;

	while (out == input->chunk) {
		char *in = input->undecoded;
		ssize_t count = read_bytes(input, in + input->num_undecoded,
					   sizeof(input->undecoded) - input->num_undecoded);

		if (!count && input->num_undecoded)
			return input_fail(input, "the file ends in the middle of a character");
		if (count <= 0)
			return count;
		input->num_undecoded += count;
		if (iconv(input->decoder, &in, &input->num_undecoded, &out, &room) == (size_t)-1 &&
		    errno == EILSEQ && out == input->chunk)
			return input_fail(input, "this is not valid UTF-16");
		memmove(input->undecoded, in, input->num_undecoded);
	}
	return out - input->chunk;
}

static int refill(struct input *input)
{
	ssize_t count =
		input->utf16 ? read_utf16(input) : read_bytes(input, input->chunk, INPUT_CHUNK);

	input->next = input->chunk;
	input->end = input->chunk + (count > 0 ? count : 0);
	*input->end = '\0';
	return count < 0 ? -1 : count > 0;
}

static int append(struct input *input, size_t count)
{
	size_t length = input->length + count;

	if (length > MAX_LINE_BYTES)
		return input_fail(input, "the line is longer than the limit of %d MiB",
				  MAX_LINE_BYTES >> 20);
	if (vector_reserve(&input->text, length + 1))
		return -1;
	input->line = input->text.at;
	memcpy(input->line + input->length, input->next, count);
	input->line[length] = '\0';
	input->length = length;
	input->next += count;
	return 0;
}

/* Takes what the chunk has of the line. */
static int take(struct input *input)
{
	if (input->after_cr && *input->next == '\n')
		input->next++;
	input->after_cr = false;
	if (append(input, strcspn(input->next, "\r\n")))
		return -1;
	if (input->next == input->end)
		return 0;
	if (!*input->next)
		return input_fail(input, "this is not text: unpack an archive first, and save a "
					 "spreadsheet as CSV in UTF-8");
	input->after_cr = *input->next++ == '\r';
	input->ended = true;
	return 0;
}

int input_next(struct input *input)
{
	if (input->again) {
		input->again = false;
		return 1;
	}
	input->length = 0;
	input->ended = false;
	input->number++;
	while (!input->ended) {
		int more = input->next < input->end ? 1 : refill(input);

		if (more < 0 || (more && take(input)))
			return -1;
		if (!more)
			break;
	}
	if (!input->ended && !input->length) {
		input->number--;
		return 0;
	}
	/* On any line, because files get joined. */
	if (!strncmp(input->line, UTF8_MARK, strlen(UTF8_MARK))) {
		input->length -= strlen(UTF8_MARK);
		memmove(input->line, input->line + strlen(UTF8_MARK), input->length + 1);
	}
	return 1;
}

void input_unread(struct input *input)
{
	input->again = true;
}

void input_rewind(struct input *input, bool last_pass)
{
	input_seek(input, (struct position){ 0 });
	input->number = 0;
	input->num_undecoded = 0;
	input->again = false;
	input->last_pass = last_pass;
}

double input_progress(const struct input *input)
{
	return input->size > 0 ? (double)input->offset / (double)input->size : 0;
}

bool input_starts_with(const struct input *input, const char *magic)
{
	return !strncmp(input->chunk, magic, strlen(magic));
}

/* Leaves the first bytes in the chunk, unread. */
static int peek(struct input *input)
{
	ssize_t count = 1;

	while (count > 0 && input->offset < MAGIC_MAX)
		count = read_bytes(input, input->chunk + input->offset, MAGIC_MAX - input->offset);
	input_rewind(input, false);
	return count < 0 ? -1 : 0;
}

static int choose_decoder(struct input *input)
{
	bool little = input_starts_with(input, "\xff\xfe");

	if (!little && !input_starts_with(input, "\xfe\xff"))
		return 0;
	input->decoder = iconv_open("UTF-8", little ? "UTF-16LE" : "UTF-16BE");
	input->utf16 = (intptr_t)input->decoder != -1;
	return input->utf16 ? 0 : input_fail(input, "this system cannot decode UTF-16");
}

static int attach(struct input *input)
{
	struct stat info;

	if (input->fd < 0 || fstat(input->fd, &info)) {
		perfcntr_fail_errno("cannot open %s", input->name);
		return -1;
	}
	if (S_ISREG(info.st_mode)) {
		input->start = lseek(input->fd, 0, SEEK_CUR);
		input->size = info.st_size - input->start;
		return 0;
	}
	input->copy = scratch_open();
	return input->copy ? 0 : -1;
}

/* Reads a copy of @fd, or without one, the file of that name. */
static struct input *input_new(const char *name, int fd)
{
	struct input *input = perfcntr_alloc(1, sizeof(*input));

	if (!input)
		return NULL;
	input->name = strdup(name);
	input->fd = fd < 0 ? open(name, O_RDONLY | O_CLOEXEC) : fcntl(fd, F_DUPFD_CLOEXEC, 0);
	if ((input->name ? attach(input) : perfcntr_no_memory()) || peek(input) ||
	    choose_decoder(input)) {
		input_close(input);
		return NULL;
	}
	return input;
}

struct input *input_open(const char *path)
{
	bool standard = !strcmp(path, "-");
	struct input *input =
		standard ? input_new("standard input", STDIN_FILENO) : input_new(path, -1);

	if (input)
		input->standard = standard;
	return input;
}

struct input *input_open_export(FILE *text, const char *name)
{
	struct input *input;

	if (fflush(text) || ferror(text) || lseek(fileno(text), 0, SEEK_SET)) {
		perfcntr_fail_errno("cannot write to a temporary file in TMPDIR");
		return NULL;
	}
	input = input_new(name, fileno(text));
	if (input)
		input->exported = true;
	return input;
}

struct input *input_open_again(const struct input *input)
{
	struct input *again = input_new(input->name, input->fd);

	if (again)
		again->start = input->start;
	return again;
}

void input_close(struct input *input)
{
	if (!input)
		return;
	if (input->utf16)
		iconv_close(input->decoder);
	if (input->copy)
		fclose(input->copy);
	if (input->fd >= 0)
		close(input->fd);
	free(input->text.at);
	free(input->name);
	free(input);
}
