// SPDX-License-Identifier: MIT
/* For a build without SQLite. */
#include "source.h"

#define REASON "this perfcntr-cli was built without SQLite (meson option sqlite)"

int recording_open(const char *path, struct source **source)
{
	return fail("cannot read %s: " REASON, path);
}

int recording_write(struct source *source, const struct perfcntr_catalog *catalog,
		    const struct strings *outputs, const struct options *options)
{
	return fail("cannot record: " REASON "; 'stat --format csv' needs none");
}
