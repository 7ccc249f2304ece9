/* SPDX-License-Identifier: MIT */
/* Threads that turn a long file's rows into text, while the caller's thread reads and writes. */
#ifndef WRITE_WORKERS_H
#define WRITE_WORKERS_H

#include "writer.h"

/* On a single CPU, or if no thread can be started, the caller's thread does all of the work. */
int workers_start(const struct writer *writer, struct workers **workers);

/* Copies the rows. The text of earlier ones is sent to the writer's output, in order. */
int workers_add(struct workers *workers, const struct perfcntr_block *rows);

/* Sends the text of all that were added. */
int workers_flush(struct workers *workers);

/* Drops what has not been sent. */
void workers_free(struct workers *workers);

#endif
