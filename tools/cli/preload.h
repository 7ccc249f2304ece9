/* SPDX-License-Identifier: MIT */
/* The environment that makes a program load the capture library. */
#ifndef CLI_PRELOAD_H
#define CLI_PRELOAD_H

#include "cli.h"

#define PRELOAD_SETTINGS 5

/* Fills in NAME=VALUE for each, to be freed. */
int preload_settings(char *settings[PRELOAD_SETTINGS]);

/* The same for the library that measures render passes. */
int preload_pass_settings(char *settings[PRELOAD_SETTINGS]);

/* The same for the library that serves debuggers. */
int preload_expose_settings(char *settings[PRELOAD_SETTINGS]);

#endif
