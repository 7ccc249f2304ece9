/* SPDX-License-Identifier: MIT */
/* The names of Qualcomm's metrics, which qualcomm-names.txt declares and maps to ours. */
#ifndef READ_QUALCOMM_H
#define READ_QUALCOMM_H

#include "reader.h"

bool qualcomm_knows(const char *name);

/* Finds or adds the column for any name of a file. @spellings keeps each with its column. */
int qualcomm_column(struct reader *reader, struct names *spellings, const char *name);

/* Describes the columns that have our names, and lets formulas use the file's too. */
int qualcomm_define(struct reader *reader, const struct names *spellings,
		    struct perfcntr_catalog *catalog);

#endif
