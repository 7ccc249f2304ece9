/* SPDX-License-Identifier: MIT */
/* Finding what a call of a function that we export would have reached without us. */
#ifndef CAPTURE_BINDING_H
#define CAPTURE_BINDING_H

/* Remembers it in @target. Returns NULL if no library has the function. */
void *binding_find(void **target, const char *name);

#endif
