/* SPDX-License-Identifier: MIT */
/* Stand-ins, such as "unknown-a7xx", for chips of a known generation. Their constants are all 0. */
#ifndef PERFCNTR_UNKNOWN_H
#define PERFCNTR_UNKNOWN_H

#include "registers/tables.h"

/* Return: the chip in the tables, else the stand-in for the id's generation, else NULL. */
const struct perfcntr_chip *perfcntr_chip_or_unknown(u32 chip_id);

/* Return: the stand-in of that name, in any case, or NULL. */
const struct perfcntr_chip *perfcntr_unknown_chip_by_name(const char *name);

#endif
