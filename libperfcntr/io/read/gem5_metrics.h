/* SPDX-License-Identifier: MIT */
/* The metrics of gem5.xml. @camel_case says how the file's release spells its statistics. */
#ifndef READ_GEM5_METRICS_H
#define READ_GEM5_METRICS_H

#include "query/source.h"

/* Also declares the columns that the formulas read to be counts. */
int gem5_define_metrics(struct perfcntr_source *source, struct perfcntr_catalog *catalog,
			bool camel_case);

/* Call it once the user's definitions are loaded. */
int gem5_restore_metrics(struct perfcntr_source *source, struct perfcntr_catalog *catalog,
			 bool camel_case);

#endif
