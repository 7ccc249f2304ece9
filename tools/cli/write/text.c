// SPDX-License-Identifier: MIT
#include <wchar.h>

#include "write.h"

/* Takes one character from @text, whatever the locale. */
static uint32_t next_character(const char **text)
{
	static const uint32_t smallest[] = { 0, 0x80, 0x800, 0x10000 };
	const unsigned char *bytes = (const unsigned char *)(*text)++;
	unsigned int more = (bytes[0] >= 0xc0) + (bytes[0] >= 0xe0) + (bytes[0] >= 0xf0);
	uint32_t c = bytes[0] & (0x7f >> more);

	for (unsigned int i = 1; i <= more; i++) {
		if ((bytes[i] & 0xc0) != 0x80)
			return bytes[0];
		c = c << 6 | (bytes[i] & 0x3f);
	}
	if (!more || c < smallest[more] || c > 0x10ffff || (c >= 0xd800 && c < 0xe000))
		return bytes[0];
	*text += more;
	return c;
}

static void put_character(struct buffer *out, uint32_t c)
{
	static const uint8_t leads[] = { 0, 0xc0, 0xe0, 0xf0 };
	unsigned int more = (c >= 0x80) + (c >= 0x800) + (c >= 0x10000);

	put_char(out, (char)(leads[more] | c >> 6 * more));
	while (more--)
		put_char(out, (char)(0x80 | (c >> 6 * more & 0x3f)));
}

/* Those that move the cursor, start an escape sequence or reverse the direction of a line. */
static bool is_control(uint32_t c)
{
	return c < ' ' || (c >= 0x7f && c < 0xa0) || (c >= 0x2028 && c <= 0x202e) ||
	       (c >= 0x2066 && c <= 0x2069);
}

void put_utf8(struct buffer *out, const char *text)
{
	while (*text)
		put_character(out, next_character(&text));
}

void put_json_string(struct buffer *out, const char *text)
{
	put_char(out, '"');
	while (*text) {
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

/* A spreadsheet takes a cell that starts with an apostrophe as text. Our reader drops one. */
void put_csv_text(struct buffer *out, const char *text, bool terminal)
{
	char first = text[strspn(text, " ")];
	bool quoted = *text == ' ' || strpbrk(text, ",;\"\t\r\n");

	if (quoted)
		put_char(out, '"');
	if (first && strchr("=+-@'\t\r\n", first))
		put_char(out, '\'');
	while (*text) {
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
	size_t width = 0;

	while (*text) {
		uint32_t c = next_character(&text);
		int cells;

		if (is_control(c))
			c = c == '\n' || c == '\t' ? ' ' : '?';
		cells = c < 0x80 ? 1 : wcwidth((wchar_t)c);
		width += cells < 0 ? 1 : cells;
		put_character(out, c);
	}
	return width;
}

/* Allocates nothing, since it also reports that memory ran out. */
void put_printable(FILE *file, const char *text, const char *keep)
{
	const char *unsent = text;

	while (*text) {
		const char *start = text;

		if (!is_control(next_character(&text)) || strchr(keep, *start))
			continue;
		fprintf(file, "%.*s?", (int)(start - unsent), unsent);
		unsent = text;
	}
	fputs(unsent, file);
}
