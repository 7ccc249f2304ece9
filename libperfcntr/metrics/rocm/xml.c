// SPDX-License-Identifier: MIT
/*
 * ROCm's files only look like XML: values need no quotes, '#' starts a comment, and there are no
 * entities. No XML library reads them. What people write as XML is accepted too: prologs, <!-- -->,
 * "/>", single quotes and spaces around '='.
 */
#include "xml.h"

#define MAX_SECTIONS 256
#define MAX_INCLUDES 64
#define MAX_INCLUDE_DEPTH 16

#define fail_at(r, line, format, ...) \
	perfcntr_fail(EINVAL, "%s:%u: " format, (r)->path, line, ##__VA_ARGS__)

struct reader {
	struct document *document;
	const struct reader *includer;
	const char *path, *at;
	unsigned int line;
};

struct tag {
	const char *name, *base;
	unsigned int line;
	bool closes, empty;
	struct element metric;
};

static void advance(struct reader *r, size_t length)
{
	for (; length--; r->at++)
		r->line += *r->at == '\n' || (*r->at == '\r' && r->at[1] != '\n');
}

static bool accept(struct reader *r, const char *text)
{
	if (!starts_with(r->at, text))
		return false;
	r->at += strlen(text);
	return true;
}

/* A comment with no end is not skipped, or it would hide the rest of the file with no error. */
static bool skip_comment(struct reader *r, const char *start, const char *end)
{
	const char *last = starts_with(r->at, start) ? strstr(r->at + strlen(start), end) : NULL;

	if (last)
		advance(r, last + strlen(end) - r->at);
	return last;
}

static void skip_blanks(struct reader *r)
{
	for (;;) {
		if (is_space(*r->at))
			advance(r, 1);
		else if (*r->at == '#' && !starts_with(r->at, "#include"))
			r->at += strcspn(r->at, "\r\n");
		else if (!skip_comment(r, "<!--", "-->") && !skip_comment(r, "<?", "?>"))
			return;
	}
}

static int read_until(struct reader *r, const char *ends, const char **text)
{
	size_t length = strcspn(r->at, ends);

	/* An unquoted formula may hold '/', but not the one of "/>". */
	length -= length && starts_with(r->at + length - 1, "/>");
	*text = perfcntr_arena_text(r->document->arena, r->at, length);
	r->at += length;
	return *text ? 0 : -ENOMEM;
}

static bool is_quote(char c)
{
	return c == '"' || c == '\'';
}

static bool escapes(const char *text, char quote)
{
	return text[0] == '\\' && (text[1] == quote || text[1] == '\\');
}

static int read_value(struct reader *r, const char **value)
{
	const char *end;
	char *to, quote = r->at[strspn(r->at, " \t")];

	if (!is_quote(quote))
		return read_until(r, " \t\r\n>#", value);
	r->at = strchr(r->at, quote);
	for (end = r->at + 1; *end != quote; end += 1 + escapes(end, quote))
		if (!*end)
			return fail_at(r, r->line, "the quote is not closed");
	*value = arena_array(r->document->arena, to, end - r->at);
	if (!to)
		return -ENOMEM;
	for (const char *from = r->at + 1; from < end; from++) {
		from += escapes(from, quote);
		if (*from != '\r' || from[1] != '\n')
			*to++ = *from;
	}
	advance(r, end + 1 - r->at);
	return 0;
}

static void set_attribute(struct tag *tag, const char *key, const char *value)
{
	struct perfcntr_metric_info *info = &tag->metric.info;
	const struct {
		const char *key, **target;
	} texts[] = {
		{ "name", &info->name },	 { "expr", &info->formula },
		{ "descr", &info->description }, { "unit", &info->unit },
		{ "category", &info->category }, { "block", &tag->metric.block },
		{ "event", &tag->metric.event }, { "base", &tag->base },
		{ "basis", &info->basis },	 { "absent", &info->absent },
		{ "error", &tag->metric.error }, { "unverified", &tag->metric.unverified },
	};

	for (size_t i = 0; i < ARRAY_SIZE(texts); i++)
		if (!strcmp(key, texts[i].key))
			*texts[i].target = value;
	if (!strcmp(key, "better") && !strcmp(value, "higher"))
		info->better = PERFCNTR_BETTER_HIGHER;
	else if (!strcmp(key, "better") && !strcmp(value, "lower"))
		info->better = PERFCNTR_BETTER_LOWER;
	else if (!strcmp(key, "line")) /* in text that was converted from another form */
		info->line = (unsigned int)strtoul(value, NULL, 10);
}

static int read_attribute(struct reader *r, struct tag *tag)
{
	const char *key, *value;
	int err = read_until(r, " \t\r\n<>=", &key);

	if (err)
		return err;
	r->at += strspn(r->at, " \t");
	if (!*r->at)
		return fail_at(r, r->line, "the file ends inside <%.80s>", tag->name);
	if (!accept(r, "="))
		return fail_at(
			r, r->line,
			"expected KEY=VALUE or '>' at '%.40s'; a value with spaces needs quotes",
			*key ? key : "<");
	err = read_value(r, &value);
	if (!err)
		set_attribute(tag, key, value);
	return err;
}

static int read_tag(struct reader *r, struct tag *tag)
{
	int err;

	*tag = (struct tag){ .line = r->line, .metric.info = { .file = r->path, .line = r->line } };
	if (starts_with(r->at, "<!--"))
		return fail_at(r, r->line, "the comment is not closed");
	if (!accept(r, "<"))
		return fail_at(r, r->line, "expected a tag, not '%.*s'",
			       (int)min(strcspn(r->at, " \t\r\n"), 40), r->at);
	tag->closes = accept(r, "/");
	err = read_until(r, " \t\r\n<>", &tag->name);
	if (!err && !*tag->name)
		return fail_at(r, r->line, "a tag has no name");
	while (!err) {
		skip_blanks(r);
		tag->empty = accept(r, "/>");
		if (tag->empty || accept(r, ">"))
			break;
		err = read_attribute(r, tag);
	}
	return err;
}

/* Reads the next tag inside @outer. Returns 1, or 0 for the one that closes it. */
static int read_inner_tag(struct reader *r, const struct tag *outer, struct tag *tag)
{
	int err;

	if (outer->empty)
		return 0;
	skip_blanks(r);
	if (!*r->at)
		return fail_at(r, outer->line, "the file ends before </%.80s>", outer->name);
	err = read_tag(r, tag);
	if (err)
		return err;
	if (tag->closes && !strcmp(tag->name, outer->name))
		return 0;
	if (tag->closes || strcmp(tag->name, "metric") != 0 || !strcmp(outer->name, "metric"))
		return fail_at(r, tag->line, "expected </%.80s>, not <%s%.80s>", outer->name,
			       tag->closes ? "/" : "", tag->name);
	return 1;
}

struct section *perfcntr_xml_section(const struct document *document, const char *name)
{
	int index = perfcntr_names_find_any_case(&document->by_name, name);

	return index < 0 ? NULL : document->sections.at[index];
}

static int open_section(struct reader *r, const struct tag *tag, struct section **section)
{
	struct document *document = r->document;

	*section = perfcntr_xml_section(document, tag->name);
	if (*section)
		return 0;
	if (document->sections.count == MAX_SECTIONS)
		return fail_at(r, tag->line, "more than %d sections", MAX_SECTIONS);
	if (!arena_array(document->arena, *section, 1) ||
	    vector_push(&document->sections, *section))
		return -ENOMEM;
	(*section)->name = tag->name;
	return perfcntr_names_set(&document->by_name, tag->name, (int)document->sections.count - 1);
}

static int append(struct reader *r, struct section *section, const struct element *element)
{
	struct element *copy;

	if (!arena_array(r->document->arena, copy, 1))
		return -ENOMEM;
	*copy = *element;
	*(section->last ? &section->last->next : &section->first) = copy;
	section->last = copy;
	section->count++;
	return 0;
}

static int read_section(struct reader *r)
{
	struct tag opening, metric, closing;
	struct section *section, *base;
	int err = read_tag(r, &opening);

	if (err)
		return err;
	if (opening.closes || !strcmp(opening.name, "metric"))
		return fail_at(r, opening.line, "<%s%.80s> is outside a section such as <global>",
			       opening.closes ? "/" : "", opening.name);
	err = open_section(r, &opening, &section);
	while (!err && (err = read_inner_tag(r, &opening, &metric)) > 0) {
		err = read_inner_tag(r, &metric, &closing);
		if (!err)
			err = append(r, section, &metric.metric);
	}
	if (err || !opening.base)
		return err;
	base = perfcntr_xml_section(r->document, opening.base);
	if (!base)
		return fail_at(r, opening.line, "unknown base '%.80s'", opening.base);
	return append(r, section, &(struct element){ .base = base, .num_inherited = base->count });
}

static int read_file(struct reader *r);

static int read_include(struct reader *r)
{
	struct reader inner = { .document = r->document, .includer = r, .line = 1 };
	const char *slash = strrchr(r->path, '/'), *name;
	unsigned int depth = 0;
	char *text;
	int err;

	r->at += strspn(r->at, " \t");
	err = read_value(r, &name);
	if (err)
		return err;
	inner.path = perfcntr_arena_printf(r->document->arena, "%.*s%s",
					   slash && *name != '/' ? (int)(slash + 1 - r->path) : 0,
					   r->path, name);
	if (!inner.path || perfcntr_names_add(r->document->files, inner.path) < 0)
		return -ENOMEM;
	for (const struct reader *outer = r; outer; outer = outer->includer)
		if (!strcmp(outer->path, inner.path) || ++depth > MAX_INCLUDE_DEPTH)
			return fail_at(r, r->line, "including %s makes a loop", name);
	if (++r->document->num_includes > MAX_INCLUDES || r->document->size > PERFCNTR_TEXT_MAX)
		return fail_at(r, r->line, "more than %d includes, or %d MiB of them", MAX_INCLUDES,
			       PERFCNTR_TEXT_MAX >> 20);
	if (perfcntr_text_read(inner.path, &text))
		return fail_at(r, r->line, "%s", perfcntr_last_error());
	r->document->size += strlen(text);
	inner.at = text;
	err = read_file(&inner);
	free(text);
	return err;
}

static int read_file(struct reader *r)
{
	int err = 0;

	while (!err && (skip_blanks(r), *r->at))
		err = accept(r, "#include") ? read_include(r) : read_section(r);
	return err;
}

int perfcntr_xml_read(struct document *document, const char *path, const char *text)
{
	struct reader reader = { .document = document, .path = path, .at = text, .line = 1 };
	int err = read_file(&reader);

	if (!err && !document->sections.count)
		return fail_at(&reader, reader.line, "the file has no section");
	return err;
}

void perfcntr_xml_free(struct document *document)
{
	free(document->sections.at);
	perfcntr_names_free(&document->by_name);
}
