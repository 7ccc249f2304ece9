/* SPDX-License-Identifier: MIT */
#ifndef CLI_FRAMES_H
#define CLI_FRAMES_H

#include "../../vklayer/protocol.h"
#include "live/live.h"

/* program.c: a command that runs with the layer, and the connection that the layer makes. */
struct program {
	int listener;
	int link; /* -1 while no process is presenting */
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

/* source.c */
struct frames_opts {
	uint64_t count, duration_ns; /* 0 for no limit */
	char **command;
	bool drain;
	bool share;
};

/* Reserves the first pass's counters. The command begins when the source starts. */
int frames_source_open(const struct selection *selection, const struct frames_opts *opts,
		       struct source **source);

#endif
