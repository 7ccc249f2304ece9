/* SPDX-License-Identifier: MIT */
/* The columns on offer to a program. A search gives -1 where there is none. */
#ifndef METRICS_COLUMNS_H
#define METRICS_COLUMNS_H

#include "catalog.h"
#include "quantity.h"

struct offer {
	const char *const *names; /* NULL for the catalog's counters, the time and the rows */
	const struct declaration *declarations; /* NULL if all are counts */
	size_t count;
};

/* The columns NAME[0], NAME[1] and so on. */
struct family {
	const char *name;
	uint32_t width; /* how many instances there should be */
};

struct columns {
	const struct perfcntr_catalog *catalog;
	struct arena arena;
	const char *const *names;
	const struct declaration *declarations;
	size_t count;
	size_t rows; /* the column that was added for PERFCNTR_ROWS, or SIZE_MAX */
	struct names by_name, by_counter, by_family;
	VECTOR(struct family) families;
	bool *summed; /* for each, whether it may be a sum over several instances */
	bool qualified; /* names carry what a dialect would otherwise leave out to find them */
};

/**
 * struct dialect - Another tool's rules for naming columns. Its loader has them.
 * @describe: Complete what is known about the columns.
 * @find: Optional. The column for a name that none has as it stands.
 * @accumulated: Optional. The column that holds @name integrated every @cycles.
 */
struct dialect {
	void (*describe)(struct columns *columns);
	int (*find)(const struct columns *columns, const char *name);
	int (*accumulated)(const struct columns *columns, const char *name, unsigned int cycles);
};

extern const struct dialect perfcntr_rocm_dialect, perfcntr_likwid_dialect;
extern const struct dialect *const perfcntr_dialects[]; /* load.c; ends with NULL */

int perfcntr_columns_init(struct columns *columns, const struct perfcntr_catalog *catalog,
			  const struct offer *offer);
void perfcntr_columns_free(struct columns *columns);
struct declaration perfcntr_columns_declaration(const struct columns *columns, size_t column);

/* Exactly, else as the same counter of the chip, else in any case. */
int perfcntr_columns_match(const struct columns *columns, const char *name);

/* These ask the dialects too. */
int perfcntr_columns_find(const struct columns *columns, const char *name);
int perfcntr_columns_accumulated(const struct columns *columns, const char *name,
				 unsigned int cycles);

const struct family *perfcntr_columns_family(const struct columns *columns, const char *name);
int perfcntr_columns_instance(const struct columns *columns, const struct family *family,
			      uint32_t instance);

#endif
