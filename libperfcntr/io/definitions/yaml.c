// SPDX-License-Identifier: MIT
/*
 * ROCm's counter_defs.yaml, in both of its layouts. It says nothing that the XML form cannot, so it
 * is rewritten in that form, and the core library has one loader and no need of libyaml.
 */
#include <string.h>
#include <yaml.h>

#include "definitions.h"

#define TOP_KEY "rocprofiler-sdk" /* of the new layout */
#define MAX_DEPTH 64
#define MAX_ALIASES 10000
#define MAX_VISITS (1 << 24) /* aliases can make a small file vast */

struct converter {
	yaml_document_t document;
	const char *path;
	FILE *xml;
	int error;
	size_t visits, num_definitions;
};

/* What a metric's definitions have in common. */
struct metric {
	const char *name, *description;
};

static void refuse(struct converter *c, yaml_mark_t mark, const char *why)
{
	if (!c->error)
		c->error = perfcntr_fail(EINVAL, "%s:%zu: %s", c->path, mark.line + 1, why);
}

/* Gives NULL after an error, which ends every loop. */
static yaml_node_t *visit(struct converter *c, int index)
{
	yaml_node_t *node = yaml_document_get_node(&c->document, index);

	if (++c->visits > MAX_VISITS)
		refuse(c, node->start_mark, "its aliases expand too far");
	return c->error ? NULL : node;
}

static const char *text_of(const yaml_node_t *node)
{
	return node && node->type == YAML_SCALAR_NODE ? (const char *)node->data.scalar.value :
							NULL;
}

/* Item @index of a list, or value @index of a mapping and its key. NULL past the end. */
static yaml_node_t *child(struct converter *c, const yaml_node_t *node, ptrdiff_t index,
			  const char **key)
{
	*key = NULL;
	if (node && node->type == YAML_SEQUENCE_NODE &&
	    index < node->data.sequence.items.top - node->data.sequence.items.start)
		return visit(c, node->data.sequence.items.start[index]);
	if (node && node->type == YAML_MAPPING_NODE &&
	    index < node->data.mapping.pairs.top - node->data.mapping.pairs.start) {
		*key = text_of(visit(c, node->data.mapping.pairs.start[index].key));
		return visit(c, node->data.mapping.pairs.start[index].value);
	}
	return NULL;
}

static yaml_node_t *member(struct converter *c, const yaml_node_t *mapping, const char *wanted)
{
	yaml_node_t *value;
	const char *key;

	for (ptrdiff_t i = 0; (value = child(c, mapping, i, &key)); i++)
		if (key && !strcmp(key, wanted))
			break;
	return value;
}

static void put_attribute(struct converter *c, const char *key, const char *value)
{
	if (!value)
		return;
	fprintf(c->xml, " %s=\"", key);
	while (*value) {
		size_t plain = strcspn(value, "\"\\");

		value += fwrite(value, 1, plain, c->xml);
		if (*value)
			fprintf(c->xml, "\\%c", *value++);
	}
	putc('"', c->xml);
}

static void check_size(struct converter *c, const yaml_node_t *node)
{
	if (ftell(c->xml) > PERFCNTR_TEXT_MAX)
		refuse(c, node->start_mark, "the definitions expand past 16 MiB");
}

/* A misshapen metric costs only itself. */
static void put_error(struct converter *c, const struct metric *metric, const yaml_node_t *node,
		      const char *why)
{
	fprintf(c->xml, "<global><metric line=%zu", node->start_mark.line + 1);
	put_attribute(c, "name", metric->name);
	put_attribute(c, "error", why);
	fputs("/></global>\n", c->xml);
	check_size(c, node);
}

/* @archs is one section's name, or several with '/' between them. */
static void put_definition(struct converter *c, const struct metric *metric, const char *archs,
			   const yaml_node_t *definition)
{
	const yaml_node_t *formula = member(c, definition, "expression");

	if (!archs || !*archs || archs[strcspn(archs, " \t\r\n<>!?")]) {
		put_error(c, metric, definition, "expected the name of an architecture");
		return;
	}
	c->num_definitions++;
	while (!c->error && *archs) {
		int length = (int)strcspn(archs, "/");

		fprintf(c->xml, "<%.*s><metric line=%zu", length, archs,
			(formula ? formula : definition)->start_mark.line + 1);
		put_attribute(c, "name", metric->name);
		put_attribute(c, "descr", metric->description);
		put_attribute(c, "expr", text_of(formula));
		put_attribute(c, "block", text_of(member(c, definition, "block")));
		put_attribute(c, "event", text_of(member(c, definition, "event")));
		fprintf(c->xml, "/></%.*s>\n", length, archs);
		archs += length + strspn(archs + length, "/");
		check_size(c, definition);
	}
}

/* The old layout is NAME: {architectures: {A/B: definition}}; the new has lists of both. */
static void put_metric(struct converter *c, const char *name, const yaml_node_t *node)
{
	struct metric metric = { name, text_of(member(c, node, "description")) };
	const yaml_node_t *definitions = member(c, node, name ? "architectures" : "definitions");
	const yaml_node_t *definition, *archs, *arch;
	const char *key;

	if (!name)
		metric.name = text_of(member(c, node, "name"));
	if (!definitions || text_of(definitions))
		put_error(c, &metric, node, "expected its definitions, by architecture");
	for (ptrdiff_t i = 0; (definition = child(c, definitions, i, &key)); i++) {
		archs = member(c, definition, "architectures");
		if (key || !archs || text_of(archs))
			put_definition(c, &metric, key ? key : text_of(archs), definition);
		for (ptrdiff_t j = 0; (arch = child(c, archs, j, &key)); j++)
			put_definition(c, &metric, text_of(arch), definition);
	}
}

static void put_metrics(struct converter *c, const yaml_node_t *metrics)
{
	const yaml_node_t *node;
	const char *name;

	for (ptrdiff_t i = 0; (node = child(c, metrics, i, &name)); i++)
		put_metric(c, name, node);
}

/* Files that were joined have several documents, or repeat their top key. */
static void put_document(struct converter *c, const yaml_node_t *root)
{
	const yaml_node_t *node;
	const char *key;

	if (!member(c, root, TOP_KEY))
		put_metrics(c, root);
	for (ptrdiff_t i = 0; (node = child(c, root, i, &key)); i++)
		if (key && !strcmp(key, TOP_KEY))
			put_metrics(c, member(c, node, "counters"));
}

static void start_parser(yaml_parser_t *parser, const char *text)
{
	yaml_parser_initialize(parser);
	yaml_parser_set_input_string(parser, (const unsigned char *)text, strlen(text));
}

/* libyaml's loader takes quadratic time over deep nesting and many anchors. */
static void check_limits(struct converter *c, const char *text)
{
	int depth = 0, aliases = 0;
	yaml_parser_t parser;
	yaml_token_t token;

	start_parser(&parser, text);
	while (!c->error && yaml_parser_scan(&parser, &token) && token.type != YAML_NO_TOKEN) {
		depth += token.type == YAML_FLOW_SEQUENCE_START_TOKEN ||
			 token.type == YAML_FLOW_MAPPING_START_TOKEN ||
			 token.type == YAML_BLOCK_SEQUENCE_START_TOKEN ||
			 token.type == YAML_BLOCK_MAPPING_START_TOKEN;
		depth -= depth && (token.type == YAML_FLOW_SEQUENCE_END_TOKEN ||
				   token.type == YAML_FLOW_MAPPING_END_TOKEN ||
				   token.type == YAML_BLOCK_END_TOKEN);
		aliases += token.type == YAML_ANCHOR_TOKEN || token.type == YAML_ALIAS_TOKEN;
		if (depth > MAX_DEPTH || aliases > MAX_ALIASES)
			refuse(c, token.start_mark,
			       "more than 64 levels, or 10000 anchors and aliases");
		yaml_token_delete(&token);
	}
	yaml_parser_delete(&parser);
}

static void put_documents(struct converter *c, const char *text)
{
	yaml_parser_t parser;
	bool more = true;

	start_parser(&parser, text);
	while (more && !c->error && yaml_parser_load(&parser, &c->document)) {
		const yaml_node_t *root = yaml_document_get_root_node(&c->document);

		more = root;
		put_document(c, root);
		yaml_document_delete(&c->document);
	}
	if (parser.problem && strstr(parser.problem, "cannot start") && strstr(text, "\n\t"))
		refuse(c, parser.problem_mark,
		       "bad YAML; it must be indented with spaces, not tabs");
	else if (parser.error)
		refuse(c, parser.problem_mark, parser.problem ? parser.problem : "out of memory");
	else if (!c->num_definitions)
		refuse(c, (yaml_mark_t){ 0 }, "the YAML defines no ROCm metric");
	yaml_parser_delete(&parser);
}

int yaml_to_xml(const char *path, char **text)
{
	struct converter c = { .path = path };
	char *xml = NULL;
	size_t length;

	check_limits(&c, *text);
	if (c.error)
		return c.error;
	c.xml = open_memstream(&xml, &length);
	if (!c.xml)
		return perfcntr_no_memory();
	put_documents(&c, *text);
	if (fclose(c.xml) && !c.error)
		c.error = perfcntr_no_memory();
	free(*text);
	*text = xml;
	return c.error;
}
