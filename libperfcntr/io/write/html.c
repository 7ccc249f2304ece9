// SPDX-License-Identifier: MIT
/* The HTML report of one run. */
#include "report/report.h"

struct html {
	struct writer writer;
	struct report *report;
};

static int html_add_helpers(struct writer *writer, struct perfcntr_query *query)
{
	return report_attach(query, &container_of(writer, struct html, writer)->report);
}

static int html_end(struct sink *sink)
{
	struct html *html = container_of(sink, struct html, writer.sink);

	page_begin(&html->writer.out, &html->report, 1);
	page_end(&html->writer.out);
	return writer_end(sink);
}

const struct writer_format html_writer = {
	.ops = { .end = html_end, .free = writer_free },
	.size = sizeof(struct html),
	.wants_totals = writer_always,
	.add_helpers = html_add_helpers,
};
