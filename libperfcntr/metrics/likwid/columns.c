// SPDX-License-Identifier: MIT
/* A LIKWID group's formulas name a count "EVENT|COUNTER", and LIKWID's results "EVENT@COUNTER". */
#include "metrics/columns.h"

static void describe(struct columns *columns)
{
	for (size_t i = 0; i < columns->count && !columns->qualified; i++)
		columns->qualified = strchr(columns->names[i], '@');
}

/* The counter will do only where columns do not name events. */
static int find(const struct columns *columns, const char *name)
{
	const char *bar = strchr(name, '|');
	char event[MAX_NAME_LENGTH + 1];
	int column;

	if (!bar)
		return -1;
	snprintf(event, sizeof(event), "%.*s", (int)(bar - name), name);
	column = perfcntr_columns_match(columns, event);
	return column >= 0 || columns->qualified ? column :
						   perfcntr_columns_match(columns, bar + 1);
}

const struct dialect perfcntr_likwid_dialect = { .describe = describe, .find = find };
