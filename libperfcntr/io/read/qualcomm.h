/* SPDX-License-Identifier: MIT */
/* The names of Qualcomm's metrics, which qualcomm-names.txt declares and maps to ours. */
#ifndef READ_QUALCOMM_H
#define READ_QUALCOMM_H

#include "name_cache.h"
#include "reader.h"

/* Each name as a file spells it, with its column. */
struct spellings {
	struct names names;
	struct name_cache cache;
};

bool qualcomm_knows(const char *name);
bool qualcomm_is_clocks(const char *name);

/* Our metric for a name of theirs, and what its values are; or NULL if we have none. */
const char *qualcomm_our_name(const char *name, enum quantity *quantity);

/* Finds or adds the column for any name of a file. */
int qualcomm_column(struct reader *reader, struct spellings *spellings, const char *name);

/* Describes the columns that have our names, and lets formulas use the file's too. */
int qualcomm_define(struct reader *reader, const struct spellings *spellings,
		    struct perfcntr_catalog *catalog);

void spellings_free(struct spellings *spellings);

#endif
