// SPDX-License-Identifier: MIT
#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

#include "link.h"
#include "protocol.h"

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
	if (TEMP_FAILURE_RETRY(recv(cli, &order, 1, 0)) != 1)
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
	cli = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0);
	if (connect(cli, (struct sockaddr *)&address, frames_address(&address, name))) {
		fprintf(stderr, FRAMES_LAYER ": cannot reach perfcntr-cli: %s\n", strerror(errno));
		hang_up();
		return;
	}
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
	if (TEMP_FAILURE_RETRY(send(cli, &message, 1, MSG_NOSIGNAL)) == 1)
		await_order();
	else
		hang_up();
}
