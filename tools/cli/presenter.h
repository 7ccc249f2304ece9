/* SPDX-License-Identifier: MIT */
#ifndef CLI_PRESENTER_H
#define CLI_PRESENTER_H

#include "../vklayer/protocol.h"
#include "launch.h"

/* A command that runs with the layer, and the connection that the layer makes. */
struct program {
	int listener;
	int link; /* -1 while no process is presenting */
	pid_t pid; /* of that process */
	char *settings[5];
	bool warned;
};

enum program_event {
	PROGRAM_QUIET, /* nothing happened for a while */
	PROGRAM_CONNECTED,
	PROGRAM_FRAME,
	PROGRAM_DRAINED_FRAME,
	PROGRAM_ENDED,
};

/* Fills in the settings that the command needs. @extra is one more, or NULL. */
int program_prepare(struct program *program, const char *extra);

/* After it connects or ends a frame, the program stands still until program_resume(). */
enum program_event program_wait(struct program *program);

/* Returns false if the program was no longer waiting. */
bool program_resume(struct program *program, bool drain);
void program_free(struct program *program);

#endif
