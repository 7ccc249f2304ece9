/* SPDX-License-Identifier: MIT */
/* Running the user's command, one at a time, and the signals that end a measurement. */
#ifndef CLI_LAUNCH_H
#define CLI_LAUNCH_H

#include <sys/types.h>

#include "cli.h"

/* From now on SIGINT, SIGTERM and SIGHUP only ask for an end. */
void signals_catch(void);
bool signals_want_end(void);

/*
 * Returns 1 if another user started us through sudo, whose supplementary groups we then take; 0 if
 * not; or -1 after saying what is wrong.
 */
int sudo_user(uint32_t *uid, uint32_t *gid);

/* Returns 0, or says why not and returns 127 or 126, as a shell does. */
int command_check(char **argv);

/*
 * Starts a command, under sudo as the invoking user. @settings are NAME=VALUE for its environment,
 * ended by NULL. Returns as command_check(). Signals that it did not get too are passed on.
 * @device, unless NULL, is kept awake until the command has been executed.
 */
int command_start(char **argv, const char *const *settings, struct perfcntr_device *device);

/* Where our standard output carries data, that of a command goes to standard error. */
void command_avoid(const struct perfcntr_output *output, enum perfcntr_format format);

bool command_has_ended(void);

/* From now on, processes that a command leaves behind become our children. */
void command_adopt_orphans(void);

/* Reaps those that have ended, and the command too, setting @status. Returns whether any is left. */
bool command_reap(int *status);
bool command_is_running(void); /* until it is reaped or waited for */

uid_t command_user(void);

/* Returns its exit status, 128 plus the signal that killed it, or 0 if none was started. */
int command_wait(void);

#endif
