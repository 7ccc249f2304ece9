// SPDX-License-Identifier: MIT
#include <errno.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#include "link.h"
#include "protocol.h"

/* The CLI may be stopped, or its output blocked. A slow GPU holds it up for less than this. */
#define PATIENCE_S 5

static int cli = -1;
static char order;

/* The CLI hangs up when it has enough frames. The program then runs on undisturbed. */
static void hang_up(void)
{
	if (cli >= 0)
		close(cli);
	cli = -1;
	order = 0;
}

static void await_order(void)
{
	const struct timespec patience = { .tv_sec = PATIENCE_S };
	struct pollfd file = { .fd = cli, .events = POLLIN };
	sigset_t all;
	int ready;

	/* The program's own timers would otherwise restart the wait for ever. */
	sigfillset(&all);
	do
		ready = ppoll(&file, 1, &patience, &all);
	while (ready < 0 && errno == EINTR);
	if (!ready)
		fputs(FRAMES_LAYER ": perfcntr-cli does not answer; going on unmeasured\n", stderr);
	if (recv(cli, &order, 1, 0) != 1)
		hang_up();
}

void link_open(void)
{
	const char *name = getenv(FRAMES_SOCKET_ENV);
	struct sockaddr_un address;
	static bool tried;

	if (tried)
		return;
	tried = true;
	if (!name) {
		fputs(FRAMES_LAYER
		      ": nothing is measured; start the program with perfcntr-cli frames\n",
		      stderr);
		return;
	}
	cli = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (connect(cli, (struct sockaddr *)&address, frames_address(&address, name))) {
		fprintf(stderr, FRAMES_LAYER ": cannot reach perfcntr-cli: %s\n", strerror(errno));
		hang_up();
		return;
	}
	/* The CLI waits for as long as any process has the connection. */
	pthread_atfork(NULL, NULL, hang_up);
	await_order();
}

bool link_wants_drain(void)
{
	return order == FRAMES_GO_AND_DRAIN;
}

void link_end_frame(bool drained)
{
	char message = drained ? FRAMES_ENDED_DRAINED : FRAMES_ENDED;

	if (cli < 0)
		return;
	if (send(cli, &message, 1, MSG_NOSIGNAL) == 1)
		await_order();
	else
		hang_up();
}
