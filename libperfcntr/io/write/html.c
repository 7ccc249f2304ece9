// SPDX-License-Identifier: MIT
/* The HTML report of one run. */
#include "report/report.h"

struct html {
	struct writer writer;
	struct report *report;
};

/* The query begins the sinks that are added meanwhile, too. */
static int html_begin(struct sink *sink)
{
	return report_attach(sink->query, &container_of(sink, struct html, writer.sink)->report);
}

static int html_end(struct sink *sink)
{
	struct html *html = container_of(sink, struct html, writer.sink);

	page_begin(&html->writer.out, &html->report, 1);
	page_end(&html->writer.out);
	return writer_end(sink);
}

const struct writer_format html_writer = {
	.ops = { .begin = html_begin, .end = html_end, .free = writer_free },
	.size = sizeof(struct html),
	.wants_totals = writer_always,
};
