/* SPDX-License-Identifier: MIT */
/* rocprofv3's SQLite database, as the tables that it would have written in its place. */
#ifndef READ_ROCPD_H
#define READ_ROCPD_H

#include "input.h"

#define SQLITE_MAGIC "SQLite format 3"

/* Each returns 1; or 0, with the last error left alone, if the database has no such thing. */
int rocpd_export_counters(const char *path, struct input **input);
int rocpd_export_agents(const char *path, struct input **input);

#endif
