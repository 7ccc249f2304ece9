/* SPDX-License-Identifier: MIT */
/* A sample between each two marks. Passes change only at a mark, while the work stands still. */
#ifndef PERFCNTR_MARKS_H
#define PERFCNTR_MARKS_H

#include "meter.h"

struct perfcntr_marks {
	struct perfcntr_meter meter;
	u64 count; /* of the samples so far */
	bool begun;
};

/* Begins anew, without a sample. */
int perfcntr_marks_begin(struct perfcntr_marks *marks);

/* Appends the sample since the last mark, if there was one, and begins the next. */
int perfcntr_marks_add(struct perfcntr_marks *marks, const struct perfcntr_scope *scope,
		       uint32_t flags, struct perfcntr_block *block);

#endif
