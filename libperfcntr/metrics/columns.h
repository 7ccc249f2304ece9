/* SPDX-License-Identifier: MIT */
/* The columns on offer to a program. A search gives -1 where there is none. */
#ifndef METRICS_COLUMNS_H
#define METRICS_COLUMNS_H

#include "catalog.h"

/* The columns NAME[0], NAME[1] and so on. */
struct family {
	const char *name;
	uint32_t width; /* how many instances there should be */
};

struct columns {
	const struct perfcntr_catalog *catalog;
	struct arena arena;
	const char *const *names;
	size_t count;
	struct names by_name, by_counter, by_family;
	VECTOR(struct family) families;
	bool has_events; /* some are named EVENT@COUNTER */
	bool summed, one_die;
};

/* NULL @names offers the catalog's counters and the time. */
int perfcntr_columns_init(struct columns *columns, const struct perfcntr_catalog *catalog,
			  const char *const *names, size_t count);
void perfcntr_columns_free(struct columns *columns);

int perfcntr_columns_find(const struct columns *columns, const char *name);
const struct family *perfcntr_columns_family(const struct columns *columns, const char *name);
int perfcntr_columns_instance(const struct columns *columns, const struct family *family,
			      uint32_t instance);

/* The column that holds @name integrated every @cycles. */
int perfcntr_columns_accumulated(const struct columns *columns, const char *name,
				 unsigned int cycles);

/* Whether a column may be a sum over several instances. */
bool perfcntr_columns_is_sum(const struct columns *columns, const char *name);

#endif
