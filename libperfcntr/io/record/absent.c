// SPDX-License-Identifier: MIT
/* For a build without SQLite. */
#include "recording.h"

#define REASON "perfcntr was built without SQLite"

int recording_open(const char *path, struct perfcntr_source **source)
{
	return perfcntr_fail(EOPNOTSUPP, "cannot read %s: " REASON, path);
}

int recording_add(struct perfcntr_query *query, struct perfcntr_output *output)
{
	return perfcntr_fail(EOPNOTSUPP, "cannot record: " REASON "; CSV and JSON need none");
}
