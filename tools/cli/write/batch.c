// SPDX-License-Identifier: MIT
#include "write.h"

int batch_alloc(struct batch *batch, size_t num_columns, size_t capacity, bool frames)
{
	if (perfcntr_block_new(num_columns, capacity, &batch->block))
		return fail_library();
	batch->scopes = xcalloc(capacity, sizeof(*batch->scopes));
	for (size_t i = 0; i < capacity; i++)
		batch->scopes[i] = "";
	batch->drained = frames ? xcalloc(capacity, sizeof(*batch->drained)) : NULL;
	return 0;
}

void batch_release(struct batch *batch)
{
	perfcntr_block_free(batch->block);
	free(batch->scopes);
	free(batch->drained);
}
