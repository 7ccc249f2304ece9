// SPDX-License-Identifier: MIT
#include <errno.h>
#include <libgen.h>
#include <poll.h>
#include <sys/random.h>
#include <unistd.h>

#include "presenter.h"

/* Well within the 66 ms after which msm suspends an idle GPU. */
#define QUIET_MS 20

/* Beside the installed program, or in the build folder. NULL if it is in neither. */
static char *find_layer(void)
{
	static const char *const folders[] = { "share/vulkan/explicit_layer.d", "vklayer" };
	char *self = realpath("/proc/self/exe", NULL), *found = NULL;
	const char *prefix = self ? dirname(dirname(self)) : "";

	for (size_t i = 0; !found && i < ARRAY_SIZE(folders); i++) {
		char *manifest =
			xasprintf("%s/%s/VkLayer_perfcntr_frames.json", prefix, folders[i]);

		if (!access(manifest, R_OK))
			found = xstrdup(dirname(manifest));
		free(manifest);
	}
	free(self);
	return found;
}

static char *prepend(const char *variable, const char *item)
{
	const char *old = getenv(variable);

	return old && *old ? xasprintf("%s=%s:%s", variable, item, old) :
			     xasprintf("%s=%s", variable, item);
}

int program_prepare(struct program *program, const char *extra)
{
	char *folder = find_layer(), name[40];
	struct sockaddr_un address;
	unsigned long long nonce = 0;

	*program = (struct program){ .listener = -1, .link = -1 };
	if (!folder)
		return fail(
			"this installation lacks the Vulkan layer; build with -Dvulkan=enabled");
	/* The loader ignores the second where the first is set. */
	program->settings[0] =
		prepend(getenv("VK_LAYER_PATH") ? "VK_LAYER_PATH" : "VK_ADD_LAYER_PATH", folder);
	free(folder);
	program->settings[1] = prepend("VK_INSTANCE_LAYERS", FRAMES_LAYER);

	if (getrandom(&nonce, sizeof(nonce), 0) < 0)
		return fail("cannot name a socket for the layer: %s", strerror(errno));
	snprintf(name, sizeof(name), "perfcntr-frames-%llx", nonce);
	program->settings[2] = xasprintf(FRAMES_SOCKET_ENV "=%s", name);
	program->settings[3] = extra ? xstrdup(extra) : NULL;

	program->listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (bind(program->listener, (struct sockaddr *)&address, frames_address(&address, name)) ||
	    listen(program->listener, 8))
		return fail("cannot listen for the layer: %s", strerror(errno));
	return 0;
}

/* Anyone can reach an abstract socket, and must not be able to cut our frames. */
static bool is_our_user(int fd, pid_t *pid)
{
	struct ucred peer;
	socklen_t size = sizeof(peer);

	if (getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &peer, &size))
		return false;
	*pid = peer.pid;
	return peer.uid == getuid() || peer.uid == command_user();
}

static bool accept_link(struct program *program)
{
	int fd = accept4(program->listener, NULL, NULL, SOCK_CLOEXEC);

	if (fd < 0)
		return false;
	if (program->link < 0 && is_our_user(fd, &program->pid)) {
		program->link = fd;
		return true;
	}
	if (!program->warned)
		note("another process presents too; its frames get no rows, but its work is counted");
	program->warned = true;
	close(fd);
	return false;
}

static void drop_link(struct program *program)
{
	if (program->link >= 0)
		close(program->link);
	program->link = -1;
}

enum program_event program_wait(struct program *program)
{
	struct pollfd fds[] = { { program->link, POLLIN, 0 }, { program->listener, POLLIN, 0 } };
	char message;

	/* A launcher may end and leave the game that it started running. */
	if (signals_want_end() || (program->link < 0 && command_has_ended()))
		return PROGRAM_ENDED;
	if (poll(fds, ARRAY_SIZE(fds), QUIET_MS) <= 0)
		return PROGRAM_QUIET;
	if (!fds[0].revents)
		return accept_link(program) ? PROGRAM_CONNECTED : PROGRAM_QUIET;
	if (recv(program->link, &message, 1, 0) == 1)
		return message == FRAMES_ENDED_DRAINED ? PROGRAM_DRAINED_FRAME : PROGRAM_FRAME;
	drop_link(program);
	return PROGRAM_QUIET;
}

bool program_resume(struct program *program, bool drain)
{
	char order = drain ? FRAMES_GO_AND_DRAIN : FRAMES_GO;

	if (send(program->link, &order, 1, MSG_NOSIGNAL) != 1)
		drop_link(program);
	return program->link >= 0;
}

void program_free(struct program *program)
{
	drop_link(program);
	if (program->listener >= 0)
		close(program->listener);
	for (size_t i = 0; i < ARRAY_SIZE(program->settings); i++)
		free(program->settings[i]);
}
