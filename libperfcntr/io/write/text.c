// SPDX-License-Identifier: MIT
#include <utf8proc.h>

#include "buffer.h"

#define REPLACEMENT_CHARACTER 0xfffd

static uint32_t next_character(const char **text)
{
	utf8proc_int32_t c;
	utf8proc_ssize_t length = utf8proc_iterate((const utf8proc_uint8_t *)*text, -1, &c);

	*text += max(length, 1);
	return length < 0 ? REPLACEMENT_CHARACTER : c;
}

static void put_character(struct buffer *out, uint32_t c)
{
	utf8proc_uint8_t bytes[4];

	put_bytes(out, bytes, utf8proc_encode_char((utf8proc_int32_t)c, bytes));
}

/* Those that move the cursor, start an escape sequence or reverse the direction of a line. */
static bool is_control(uint32_t c)
{
	return c < ' ' || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069);
}

/* Copies the printable ASCII at the start of @text, less the @special. Returns what follows it. */
static inline const char *put_ascii(struct buffer *out, const char *text,
				    const char special[static 3])
{
	const char *end = text;

	while (*end >= ' ' && *end <= '~' && *end != special[0] && *end != special[1] &&
	       *end != special[2])
		end++;
	put_bytes(out, text, end - text);
	return end;
}

void put_utf8(struct buffer *out, const char *text)
{
	while (*text)
		put_character(out, next_character(&text));
}

void put_json_string(struct buffer *out, const char *text)
{
	put_char(out, '"');
	while (*(text = put_ascii(out, text, "\"\\<"))) {
		uint32_t c = next_character(&text);

		if (c == '"' || c == '\\')
			put_char(out, '\\');
		if (is_control(c) || c == '<')
			put_format(out, "\\u%04x", c);
		else
			put_character(out, c);
	}
	put_char(out, '"');
}

void put_json_key(struct buffer *out, const char *key)
{
	if (out->count && out->at[out->count - 1] != '{')
		put_char(out, ',');
	put_json_string(out, key);
	put_char(out, ':');
}

void put_json_text(struct buffer *out, const char *key, const char *text)
{
	put_json_key(out, key);
	put_json_string(out, text);
}

void put_json_number(struct buffer *out, const char *key, double value)
{
	put_json_key(out, key);
	put_number(out, value, "null");
}

/* A spreadsheet takes a cell that starts with an apostrophe as text. Our reader drops one. */
void put_csv_text(struct buffer *out, const char *text, bool terminal)
{
	char first = text[strspn(text, " ")];
	bool quoted = *text == ' ' || strpbrk(text, ",;\"\t\r\n");

	if (quoted)
		put_char(out, '"');
	if (first && strchr("=+-@'\t\r\n", first))
		put_char(out, '\'');
	while (*(text = put_ascii(out, text, (char[3]){ '"' }))) {
		uint32_t c = next_character(&text);

		if (c == '"')
			put_char(out, '"');
		put_character(out, terminal && is_control(c) ? '?' : c);
	}
	if (quoted)
		put_char(out, '"');
}

size_t put_terminal_text(struct buffer *out, const char *text)
{
	const char *start = text;
	size_t width;

	text = put_ascii(out, text, (char[3]){ 0 });
	for (width = text - start; *text;) {
		uint32_t c = next_character(&text);

		if (is_control(c))
			c = c == '\n' || c == '\t' ? ' ' : '?';
		width += utf8proc_charwidth((utf8proc_int32_t)c);
		put_character(out, c);
	}
	return width;
}

/* Allocates nothing, since it also reports that memory ran out. */
void perfcntr_put_printable(FILE *stream, const char *text, const char *keep)
{
	const char *unsent = text;

	while (*text) {
		const char *start = text;
		uint32_t c = next_character(&text);

		/* To an 8-bit terminal, a stray byte may be a control character. */
		if (c != REPLACEMENT_CHARACTER && (!is_control(c) || strchr(keep, *start)))
			continue;
		fprintf(stream, "%.*s?", (int)(start - unsent), unsent);
		unsent = text;
	}
	fputs(unsent, stream);
}
