/* SPDX-License-Identifier: MIT */
/* Rows such as "Average" that a spreadsheet's user has put below a plain table. */
#ifndef READ_SUMMARY_ROWS_H
#define READ_SUMMARY_ROWS_H

#include "csv.h"

/* A zeroed one is ready for the first row. */
struct summary_rows {
	struct above *above; /* for each slot */
	int label; /* the table's first column of text, or -1 */
	unsigned long last_line; /* of the last row that was kept */
};

/* As csv_next_row(), but leaves those rows out. */
int next_row_of_data(struct csv *csv, struct summary_rows *rows);

#endif
