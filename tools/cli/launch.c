// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <grp.h>
#include <limits.h>
#include <paths.h>
#include <poll.h>
#include <pwd.h>
#include <signal.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#include "launch.h"

#define EXIT_CANNOT_RUN 126
#define EXIT_NOT_FOUND 127
#define KEEP_AWAKE_MS 10

static const int caught[] = { SIGINT, SIGTERM, SIGHUP, SIGCHLD };
static struct sigaction inherited[ARRAY_SIZE(caught)];
static sigset_t inherited_mask;
static volatile sig_atomic_t end_wanted, child;
static bool stdout_has_data;

/* Ctrl-C goes to the whole foreground group, but a hang-up may go to the session's leader alone. */
static bool reached_child(int signal, const siginfo_t *info)
{
	if (info->si_code == SI_KERNEL)
		return signal == SIGINT && getpgid(child) == getpgrp();
	return info->si_pid == child;
}

static void on_signal(int signal, siginfo_t *info, void *context)
{
	int error = errno;

	/* This one only cuts a wait short. */
	if (signal == SIGCHLD)
		return;
	end_wanted = signal;
	if (child && !reached_child(signal, info))
		kill(child, signal);
	errno = error;
}

void signals_catch(void)
{
	/* Writes carry on after a signal. Waits for the device never do. */
	const struct sigaction action = { .sa_sigaction = on_signal,
					  .sa_flags = SA_SIGINFO | SA_RESTART | SA_NOCLDSTOP };
	static bool done;
	sigset_t wanted;

	if (done)
		return;
	done = true;
	sigemptyset(&wanted);
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++) {
		sigaddset(&wanted, caught[i]);
		sigaction(caught[i], NULL, &inherited[i]);
		if (caught[i] != SIGHUP || inherited[i].sa_handler != SIG_IGN) /* nohup */
			sigaction(caught[i], &action, NULL);
	}
	sigprocmask(SIG_UNBLOCK, &wanted, &inherited_mask);
}

bool signals_want_end(void)
{
	return end_wanted;
}

static int refuse_command(const char *name, int error)
{
	bool absent = error == ENOENT || error == ENOTDIR;

	note("cannot run %s: %s", name, absent ? "command not found" : strerror(error));
	return absent ? EXIT_NOT_FOUND : EXIT_CANNOT_RUN;
}

static int why_not_executable(const char *path)
{
	struct stat file;

	if (stat(path, &file) || access(path, X_OK))
		return errno;
	return S_ISREG(file.st_mode) ? 0 : EACCES;
}

int command_check(char **argv)
{
	const char *folders = getenv("PATH"), *name = argv[0];
	int error = ENOENT;

	if (!*name || strchr(name, '/')) {
		error = why_not_executable(name);
		return error ? refuse_command(name, error) : 0;
	}
	for (const char *folder = folders ? folders : _PATH_DEFPATH;; folder++) {
		int length = (int)strcspn(folder, ":");
		char *path = xasprintf("%.*s%s%s", length, folder, length ? "/" : "", name);
		int why_not = why_not_executable(path);

		if (why_not == EACCES && !access(path, F_OK))
			error = EACCES;
		free(path);
		if (!why_not)
			return 0;
		folder += length;
		if (!*folder)
			return refuse_command(name, error);
	}
}

static bool parse_id(const char *variable, unsigned int *id)
{
	const char *text = getenv(variable);
	unsigned long long number;
	char *end;

	if (!text || *text < '0' || *text > '9')
		return false;
	number = strtoull(text, &end, 10);
	*id = number;
	return !*end && number < UINT_MAX;
}

uid_t command_user(void)
{
	unsigned int uid;

	return !geteuid() && parse_id("SUDO_UID", &uid) ? uid : geteuid();
}

static void set_user_environment(const struct passwd *user, uid_t uid)
{
	char *runtime = xasprintf("/run/user/%u", uid);

	setenv("HOME", user ? user->pw_dir : "/", true);
	if (user) {
		setenv("USER", user->pw_name, true);
		setenv("LOGNAME", user->pw_name, true);
	}
	/* sudo drops this, and Wayland and sound need it. */
	if (!access(runtime, W_OK))
		setenv("XDG_RUNTIME_DIR", runtime, false);
	free(runtime);
}

int sudo_user(uint32_t *uid, uint32_t *gid)
{
	const struct passwd *user;

	if (geteuid() || !getenv("SUDO_UID"))
		return 0;
	if (!parse_id("SUDO_UID", uid) || !parse_id("SUDO_GID", gid))
		return -fail("SUDO_UID and SUDO_GID do not name a user to act as");
	if (!*uid)
		return 0;
	user = getpwuid(*uid);
	if (user ? initgroups(user->pw_name, *gid) : setgroups(0, NULL))
		return -fail("cannot take the groups of user %u: %s", *uid, strerror(errno));
	return 1;
}

static int leave_sudo(void)
{
	uint32_t uid, gid;
	int under_sudo = sudo_user(&uid, &gid);

	if (under_sudo <= 0)
		return under_sudo;
	if (setresgid(gid, gid, gid) || setresuid(uid, uid, uid))
		return fail("cannot run the command as user %u: %s", uid, strerror(errno));
	set_user_environment(getpwuid(uid), uid);
	return 0;
}

/* In the child. Returns only on failure, with the exit status. */
static int become_command(char **argv, const char *const *settings)
{
	for (size_t i = 0; i < ARRAY_SIZE(caught); i++)
		sigaction(caught[i], &inherited[i], NULL);
	sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
	if (leave_sudo() || (stdout_has_data && dup2(STDERR_FILENO, STDOUT_FILENO) < 0))
		return EXIT_CANNOT_RUN;
	for (; *settings; settings++)
		putenv((char *)*settings);
	execvp(argv[0], argv);
	if (errno != ENOENT)
		return refuse_command(argv[0], errno);
	/* The file itself was found by command_check(). */
	note("cannot run %s: its interpreter or its loader is missing", argv[0]);
	return EXIT_NOT_FOUND;
}

/* An exec from a slow disk can take longer than msm lets a GPU idle, which would leave a gap. */
static void await_exec(int report, struct perfcntr_device *device)
{
	struct pollfd done = { .fd = report, .events = POLLIN };

	while (device) {
		int ready = poll(&done, 1, KEEP_AWAKE_MS);

		if (ready > 0 || (ready < 0 && errno != EINTR))
			return;
		perfcntr_device_sleep_until(device, 0);
	}
}

int command_start(char **argv, const char *const *settings, struct perfcntr_device *device)
{
	unsigned char status = 0;
	sigset_t all, mask;
	int report[2];
	pid_t pid;

	signals_catch();
	if (pipe2(report, O_CLOEXEC))
		return refuse_command(argv[0], errno);
	/* The handler must not run before it knows the child, or in the child. */
	sigfillset(&all);
	sigprocmask(SIG_BLOCK, &all, &mask);
	if (end_wanted) {
		sigprocmask(SIG_SETMASK, &mask, NULL);
		close(report[0]);
		close(report[1]);
		return 128 + end_wanted;
	}
	pid = fork();
	if (!pid) {
		status = become_command(argv, settings);
		_exit(write(report[1], &status, 1) == 1 ? status : EXIT_CANNOT_RUN);
	}
	if (pid < 0)
		status = refuse_command(argv[0], errno);
	child = pid > 0 ? pid : 0;
	sigprocmask(SIG_SETMASK, &mask, NULL);

	close(report[1]);
	await_exec(report[0], device);
	if (read(report[0], &status, 1) == 1)
		command_wait();
	close(report[0]);
	return status;
}

void command_avoid(const struct perfcntr_output *output, enum perfcntr_format format)
{
	stdout_has_data =
		perfcntr_output_stream(output) == stdout && format != PERFCNTR_FORMAT_TABLE;
}

bool command_has_ended(void)
{
	siginfo_t info = { 0 };

	return child && !waitid(P_PID, child, &info, WEXITED | WNOHANG | WNOWAIT) && info.si_pid;
}

void command_adopt_orphans(void)
{
	prctl(PR_SET_CHILD_SUBREAPER, 1);
}

bool command_reap(int *status)
{
	for (;;) {
		siginfo_t info = { 0 };

		if (waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT))
			return false;
		if (!info.si_pid)
			return true;
		if (info.si_pid == child)
			*status = command_wait();
		else
			waitpid(info.si_pid, NULL, 0);
	}
}

bool command_is_running(void)
{
	return child;
}

int command_wait(void)
{
	pid_t pid = child;
	siginfo_t info;

	if (!pid)
		return 0;
	/* It is reaped only once the handler has forgotten it, so that its id cannot be reused. */
	if (waitid(P_PID, pid, &info, WEXITED | WNOWAIT))
		return fail("cannot wait for the command: %s", strerror(errno));
	child = 0;
	waitpid(pid, NULL, 0);
	if (info.si_code == CLD_EXITED)
		return info.si_status;
	/* A shell would say this, but it sees only our status. */
	if (info.si_status != end_wanted && info.si_status != SIGPIPE)
		note("the command was killed: %s", strsignal(info.si_status));
	return 128 + info.si_status;
}
