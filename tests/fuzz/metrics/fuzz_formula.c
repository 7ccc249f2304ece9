// SPDX-License-Identifier: MIT
/* Each line is the formula of a metric: P, then Q, R and S. */
#include "exercise.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	char *text = strndup((const char *)data, size), *rest = text, name[] = "P";
	struct perfcntr_metric_info info = { .size = sizeof(info), .name = name };
	struct perfcntr_catalog *catalog;

	if (perfcntr_catalog_new(NULL, &catalog))
		abort();
	for (; rest && name[0] <= 'S'; name[0]++) {
		info.formula = strsep(&rest, "\n");
		perfcntr_catalog_define(catalog, &info);
	}
	exercise_catalog(catalog);
	perfcntr_catalog_free(catalog);
	free(text);
	return 0;
}
