/* SPDX-License-Identifier: MIT */
/* A file in ROCm's XML-like form, with its includes, as read. */
#ifndef METRICS_XML_H
#define METRICS_XML_H

#include "metrics/catalog.h"

/* A metric, or else the place where a section inherits what @base held until then. */
struct element {
	struct element *next;
	struct section *base;
	size_t num_inherited;
	struct perfcntr_metric_info info; /* strings may be NULL */
	const char *block, *event;
	const char *unverified; /* "1", or the generations on which it is */
	const char *error; /* found while converting it from another form */
};

struct section {
	const char *name;
	struct element *first, *last;
	size_t count;
	size_t taken; /* how many have left the list for the catalog */
};

struct document {
	struct arena *arena;
	struct names *files; /* receives those that are included */
	VECTOR(struct section *) sections;
	struct names by_name;
	unsigned int num_includes;
	size_t size;
};

int perfcntr_xml_read(struct document *document, const char *path, const char *text);
struct section *perfcntr_xml_section(const struct document *document, const char *name);
void perfcntr_xml_free(struct document *document);

#endif
