/* SPDX-License-Identifier: MIT */
/* Formats that are known but not read. Each is refused by name, with a way to one that is. */
#ifndef READ_UNREAD_H
#define READ_UNREAD_H

#include "input.h"

/* By the first bytes of an input that has not been read yet, and by its current line. */
int unread_check_start(const struct input *input);
int unread_check_line(const struct input *input);

#endif
