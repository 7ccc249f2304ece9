// SPDX-License-Identifier: MIT
/* Making a file without costing the user the one that was there. */
#include <fcntl.h>
#include <limits.h>
#include <sys/fsuid.h>
#include <sys/stat.h>
#include <unistd.h>

#include "output.h"

/* Unlike the effective ids, these belong to one thread, and leave it able to use the GPU. */
struct rights output_take_rights(const struct perfcntr_output *output)
{
	struct rights before = { 0 };

	if (output->opts.as_user) {
		before.gid = setfsgid(output->opts.gid);
		before.uid = setfsuid(output->opts.uid);
	}
	return before;
}

void output_return_rights(const struct perfcntr_output *output, struct rights before)
{
	if (output->opts.as_user) {
		setfsuid(before.uid);
		setfsgid(before.gid);
	}
}

/* The calls report no failure, but an id that is not valid tells what is in force. */
static int check_rights(const struct perfcntr_output *output)
{
	if (output->opts.as_user &&
	    ((uid_t)setfsuid(-1) != output->opts.uid || (gid_t)setfsgid(-1) != output->opts.gid))
		return perfcntr_fail(EPERM, "cannot write to %s as user %u", output->name,
				     output->opts.uid);
	return 0;
}

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* Inputs were read with the caller's own rights, so this comes before the user's are taken. */
static int refuse_inputs(const struct perfcntr_output *output)
{
	struct stat file, input;

	if (stat(output->name, &file) || !S_ISREG(file.st_mode))
		return 0;
	for (const char *const *path = output->opts.inputs; path && *path; path++)
		if (!(strcmp(*path, "-") ? stat(*path, &input) : fstat(STDIN_FILENO, &input)) &&
		    same_file(&file, &input))
			return perfcntr_fail(EEXIST, "%s is also an input; write to another file",
					     output->name);
	return 0;
}

static void copy_permissions(int fd, const struct stat *old)
{
	fchmod(fd, old->st_mode & 0777);
	/* Only root may, and some file systems have no owners. The file is as good without. */
	if (fchown(fd, old->st_uid, old->st_gid))
		return;
}

/* These return a descriptor. */
static int create_draft(struct perfcntr_output *output, const struct stat *old)
{
	char path[PATH_MAX];
	int fd;

	if (!S_ISREG(old->st_mode))
		return perfcntr_fail(EINVAL, "%s is not a regular file", output->name);
	if (!output->opts.overwrite)
		return perfcntr_fail_hint(EEXIST, PERFCNTR_HINT_OVERWRITE, "%s exists",
					  output->name);
	fd = realpath(output->name, path) ? open(path, O_WRONLY | O_NONBLOCK | O_CLOEXEC) : -1;
	if (fd < 0)
		return perfcntr_fail_errno("cannot overwrite %s", output->name);
	close(fd);

	output->path = arena_string(&output->arena, path);
	output->draft = perfcntr_arena_printf(&output->arena, "%s.XXXXXX", path);
	if (!output->path || !output->draft)
		return -ENOMEM;
	fd = mkostemp(output->draft, O_CLOEXEC);
	if (fd < 0)
		return perfcntr_fail_errno("cannot create a file beside %s", output->name);
	copy_permissions(fd, old);
	return fd;
}

static int create(struct perfcntr_output *output)
{
	struct stat old;
	int fd;

	if (stat(output->name, &old)) {
		if (!lstat(output->name, &old))
			return perfcntr_fail(ENOENT, "%s is a symbolic link that leads nowhere",
					     output->name);
		output->path = output->name;
		fd = open(output->name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
		return fd < 0 ? perfcntr_fail_errno("cannot create %s", output->name) : fd;
	}
	/* Only these keep nothing that a write could destroy. */
	if (output->opts.regular || !(S_ISCHR(old.st_mode) || S_ISFIFO(old.st_mode)))
		return create_draft(output, &old);
	fd = open(output->name, O_WRONLY | O_CLOEXEC);
	return fd < 0 ? perfcntr_fail_errno("cannot write to %s", output->name) : fd;
}

static int open_file(struct perfcntr_output *output)
{
	int fd = refuse_inputs(output);
	struct rights before = output_take_rights(output);

	if (!fd)
		fd = check_rights(output);
	if (!fd)
		fd = create(output);
	output->stream = fd < 0 ? NULL : fdopen(fd, "w");
	if (fd >= 0 && !output->stream) {
		close(fd);
		if (output->path)
			unlink(output_location(output));
		fd = perfcntr_no_memory();
	}
	output_return_rights(output, before);
	return min(fd, 0);
}

static bool is_standard_output(const char *path, bool regular)
{
	struct stat file, standard;

	return !path || !strcmp(path, "-") ||
	       (!regular && !stat(path, &file) && !fstat(STDOUT_FILENO, &standard) &&
		same_file(&file, &standard));
}

int perfcntr_output_open(const char *path, const struct perfcntr_output_opts *opts,
			 struct perfcntr_output **output)
{
	struct perfcntr_output *made = perfcntr_alloc(1, sizeof(*made));
	int err = made ? perfcntr_copy_in(&made->opts, sizeof(made->opts), opts) : -ENOMEM;

	if (!err && is_standard_output(path, made->opts.regular)) {
		made->name = "standard output";
		made->stream = stdout;
	} else if (!err) {
		made->name = arena_string(&made->arena, path);
		err = made->name ? open_file(made) : -ENOMEM;
	}
	if (err) {
		if (made)
			perfcntr_arena_free(&made->arena);
		free(made);
		return err;
	}
	made->terminal = isatty(fileno(made->stream));
	*output = made;
	return 0;
}

FILE *perfcntr_output_stream(const struct perfcntr_output *output)
{
	return output->stream;
}

static void note_failure(struct perfcntr_output *output, int error)
{
	if (!output->error)
		output->error = error ? error : EIO;
}

static int outcome(const struct perfcntr_output *output)
{
	if (!output->error)
		return 0;
	return perfcntr_fail(output->error, "cannot write to %s: %s", output->name,
			     strerror(output->error));
}

/* Not through stdio, which would split it into several system calls and give up on a signal. */
int output_send(struct perfcntr_output *output, struct buffer *buffer)
{
	if (buffer->failed || fflush(output->stream))
		note_failure(output, buffer->failed ? ENOMEM : errno);
	for (size_t sent = 0; sent < buffer->count && !output->error;) {
		ssize_t count =
			write(fileno(output->stream), buffer->at + sent, buffer->count - sent);

		if (count >= 0)
			sent += count;
		else if (errno != EINTR)
			note_failure(output, errno);
	}
	buffer->count = 0;
	return outcome(output);
}

int output_keep(struct perfcntr_output *output)
{
	if (!output->error && output->draft) {
		struct rights before = output_take_rights(output);

		if (rename(output->draft, output->path))
			note_failure(output, errno);
		else
			output->draft = NULL;
		output_return_rights(output, before);
	}
	output->kept |= !output->error;
	return outcome(output);
}

int perfcntr_output_close(struct perfcntr_output *output, bool complete)
{
	int err;

	if (!output)
		return 0;
	if (fflush(output->stream) || ferror(output->stream))
		note_failure(output, errno);
	if (output->stream == stdout)
		clearerr(stdout);
	else if (fclose(output->stream))
		note_failure(output, errno);
	if (complete)
		output_keep(output);
	if (output->path && !output->kept) {
		struct rights before = output_take_rights(output);

		unlink(output_location(output));
		output_return_rights(output, before);
	}
	err = outcome(output);
	perfcntr_arena_free(&output->arena);
	free(output);
	return err;
}
