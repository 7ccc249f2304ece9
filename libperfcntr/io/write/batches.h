/* SPDX-License-Identifier: MIT */
/* A long file's rows become text in batches, on other threads. The caller's thread writes it. */
#ifndef WRITE_BATCHES_H
#define WRITE_BATCHES_H

#include "writer.h"

int batches_new(const struct writer *writer, struct batches **batches);

/* Copies the rows. The text of earlier ones is sent to the writer's output, in order. */
int batches_add(struct batches *batches, const struct perfcntr_block *rows);

/* Sends the text of all that were added. */
int batches_flush(struct batches *batches);

/* Drops what has not been sent. */
void batches_free(struct batches *batches);

#endif
