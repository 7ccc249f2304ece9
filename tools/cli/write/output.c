// SPDX-License-Identifier: MIT
/* Making a file without costing the user the one that was there. */
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <sys/stat.h>
#include <unistd.h>

#include "write.h"

#define EXIT_CLOSED_PIPE (128 + SIGPIPE)

/* A run has one output. */
static struct {
	const char *name;
	struct target target;
	bool kept, spoiled;
	int status;
} output = { .name = "standard output" };

static bool same_file(const struct stat *a, const struct stat *b)
{
	return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool is_among(const struct stat *file, const struct strings *paths)
{
	for (size_t i = 0; i < paths->count; i++) {
		const char *path = paths->items[i];
		struct stat other;

		if (!(strcmp(path, "-") ? stat(path, &other) : fstat(STDIN_FILENO, &other)) &&
		    same_file(file, &other))
			return true;
	}
	return false;
}

static void set_owner(int fd, uid_t user, gid_t group)
{
	/* Some file systems have no owners, and the file is as good without. */
	if (!geteuid() && fchown(fd, user, group))
		return;
}

static void give_to_invoking_user(int fd)
{
	const char *user = getenv("SUDO_UID"), *group = getenv("SUDO_GID");

	if (user && group)
		set_owner(fd, strtoul(user, NULL, 10), strtoul(group, NULL, 10));
}

static void do_nothing(int number)
{
}

static int create_draft(const struct options *options, const struct stat *old,
			struct target *target, int *fd)
{
	const char *name = options->output;

	if (!S_ISREG(old->st_mode))
		return fail("%s is not a regular file", name);
	if (is_among(old, &options->operands) || is_among(old, &options->input_files))
		return fail("%s is also an input; write to another file", name);
	if (!options->force)
		return fail("%s exists; give --force to overwrite it", name);
	target->path = realpath(name, NULL);
	if (!target->path || access(name, W_OK))
		return fail("cannot overwrite %s: %s", name, strerror(errno));
	target->draft = xasprintf("%s.XXXXXX", target->path);
	*fd = mkostemp(target->draft, O_CLOEXEC);
	if (*fd < 0)
		return fail("cannot create a file beside %s: %s", name, strerror(errno));
	fchmod(*fd, old->st_mode & 0777);
	set_owner(*fd, old->st_uid, old->st_gid);
	return 0;
}

static int create_new(const char *name, struct target *target, int *fd)
{
	*fd = open(name, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
	if (*fd < 0)
		return fail("cannot create %s: %s", name, strerror(errno));
	target->path = xstrdup(name);
	return 0;
}

int target_create(const struct options *options, struct target *target, int *fd)
{
	struct stat old;
	int status;

	/* Past the size limit a write is to fail. Unlike SIG_IGN, a handler ends at exec. */
	signal(SIGXFSZ, do_nothing);
	*target = (struct target){ 0 };
	status = stat(options->output, &old) ? create_new(options->output, target, fd) :
					       create_draft(options, &old, target, fd);
	if (status)
		target_free(target);
	else
		give_to_invoking_user(*fd);
	return status;
}

int target_keep(struct target *target)
{
	if (target->draft && rename(target->draft, target->path))
		return fail("cannot replace %s: %s", target->path, strerror(errno));
	free(target->draft);
	target->draft = NULL;
	return 0;
}

void target_remove(struct target *target)
{
	if (target->path)
		unlink(target_location(target));
}

void target_free(struct target *target)
{
	free(target->path);
	free(target->draft);
	*target = (struct target){ 0 };
}

int output_open(const struct options *options, FILE **file)
{
	const char *name = options->output;
	struct stat old, standard;
	bool exists;
	int fd;

	*file = stdout;
	if (!name || !strcmp(name, "-"))
		return 0;
	exists = !stat(name, &old);
	if (exists && !fstat(STDOUT_FILENO, &standard) && same_file(&old, &standard))
		return 0;
	/* Only these keep nothing that a write could destroy. */
	if (exists && (S_ISCHR(old.st_mode) || S_ISFIFO(old.st_mode)))
		fd = open(name, O_WRONLY | O_CLOEXEC);
	else if (target_create(options, &output.target, &fd))
		return EXIT_FAILURE;
	output.name = name;
	*file = fd < 0 ? NULL : fdopen(fd, "w");
	return *file ? 0 : fail("cannot write to %s: %s", name, strerror(errno));
}

static void write_failed(void)
{
	if (!output.status)
		output.status = errno == EPIPE ? EXIT_CLOSED_PIPE :
						 fail("cannot write to %s: %s", output.name,
						      strerror(errno));
}

/* Not through stdio, which would split it into several system calls and give up on a signal. */
int output_send(FILE *file, struct buffer *buffer)
{
	if (fflush(file))
		write_failed();
	for (size_t sent = 0; sent < buffer->length && !output.status;) {
		ssize_t count = write(fileno(file), buffer->data + sent, buffer->length - sent);

		if (count >= 0)
			sent += count;
		else if (errno != EINTR)
			write_failed();
	}
	buffer->length = 0;
	return output.status;
}

int output_keep(void)
{
	if (!output.status)
		output.status = target_keep(&output.target);
	output.kept |= !output.status;
	return output.status;
}

void output_spoil(void)
{
	output.spoiled = true;
}

int output_close(const struct options *options, FILE *file)
{
	bool empty = ftello(file) == 0;

	if (fflush(file) || ferror(file))
		write_failed();
	if (file == stdout)
		clearerr(file);
	else if (fclose(file))
		write_failed();
	if (!empty && !output.spoiled)
		output_keep();
	if (!output.kept)
		target_remove(&output.target);
	target_free(&output.target);
	return output.status;
}
