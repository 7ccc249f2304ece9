/* SPDX-License-Identifier: MIT */
/* Rows such as "Average" that a spreadsheet's user has put below a plain table. */
#ifndef READ_SUMMARY_ROWS_H
#define READ_SUMMARY_ROWS_H

#include "csv.h"

struct summary_rows {
	struct above *above; /* for each slot */
	int label; /* the table's first column of text, or -1 */
	unsigned long last_line; /* of the last row that was kept */
	unsigned long last_plain_line; /* among the first rows, with a label that no summary has */
};

/* Looks at the first rows. @rows must be zeroed. */
int summary_rows_open(struct table *table, struct summary_rows *rows);

/* As csv_next_row(), but leaves those rows out. */
int next_row_of_data(struct csv *csv, struct summary_rows *rows);

#endif
