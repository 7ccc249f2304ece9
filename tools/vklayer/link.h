/* SPDX-License-Identifier: MIT */
/* The layer's end of the connection to the CLI. Callers serialise. */
#ifndef VKLAYER_LINK_H
#define VKLAYER_LINK_H

#include <stdbool.h>

/* Begins the first frame. Only the first call does anything. */
void link_open(void);
bool link_wants_drain(void);
void link_end_frame(bool drained);

#endif
