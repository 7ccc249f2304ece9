// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <math.h>
#include <unistd.h>

#include "write.h"

struct listing {
	FILE *file;
	bool terminal;
	enum format format;
	const char *const *keys;
	size_t num_keys, next;
	struct buffer out, text;
	struct grid *grid;
};

static void start_cell(struct listing *listing)
{
	if (listing->next)
		put_char(&listing->out, ',');
	if (listing->format != FORMAT_JSON)
		return;
	if (!listing->next)
		put_char(&listing->out, '{');
	put_json_string(&listing->out, listing->keys[listing->next]);
	put_char(&listing->out, ':');
}

static void end_cell(struct listing *listing)
{
	listing->next = (listing->next + 1) % listing->num_keys;
	if (!listing->next)
		put_text(&listing->out, listing->format == FORMAT_JSON ? "}\n" : "\n");
}

/* A cell that needs no escaping, as a table shows it and as a program reads it. */
static void add_plain(struct listing *listing, const char *shown, const char *exact,
		      enum align align)
{
	if (listing->grid) {
		grid_add(listing->grid, shown, align);
		return;
	}
	start_cell(listing);
	put_text(&listing->out, exact);
	end_cell(listing);
}

int listing_new(FILE *file, enum format format, const char *const *keys, size_t num_keys,
		struct listing **listing)
{
	if (format == FORMAT_PERFETTO || format == FORMAT_HTML)
		return fail_usage("this can be written as table, csv or json");
	*listing = xcalloc(1, sizeof(**listing));
	**listing = (struct listing){
		.file = file,
		.terminal = isatty(fileno(file)),
		.format = format,
		.keys = keys,
		.num_keys = num_keys,
		.grid = format == FORMAT_TABLE ? grid_new(num_keys) : NULL,
	};
	for (size_t i = 0; i < num_keys && format != FORMAT_JSON; i++)
		listing_text(*listing, keys[i]);
	return 0;
}

void listing_text(struct listing *listing, const char *text)
{
	if (!text || listing->grid) {
		add_plain(listing, text ? text : "", listing->format == FORMAT_JSON ? "null" : "",
			  ALIGN_LEFT);
		return;
	}
	start_cell(listing);
	if (listing->format == FORMAT_JSON)
		put_json_string(&listing->out, text);
	else
		put_csv_text(&listing->out, text, listing->terminal);
	end_cell(listing);
}

void listing_integer(struct listing *listing, uint64_t value)
{
	char text[NUMBER_MAX];

	snprintf(text, sizeof(text), "%" PRIu64, value);
	add_plain(listing, text, text, ALIGN_RIGHT);
}

void listing_hex(struct listing *listing, uint64_t value)
{
	char shown[NUMBER_MAX], exact[NUMBER_MAX];

	snprintf(shown, sizeof(shown), "0x%04" PRIx64, value);
	snprintf(exact, sizeof(exact), "%" PRIu64, value);
	add_plain(listing, shown, exact, ALIGN_RIGHT);
}

void listing_number(struct listing *listing, double value)
{
	char shown[NUMBER_MAX], exact[NUMBER_MAX];

	if (!isfinite(value)) {
		listing_text(listing, listing->grid ? "-" : NULL);
		return;
	}
	*format_number(exact, value) = '\0';
	add_plain(listing, format_readable(shown, value), exact, ALIGN_RIGHT);
}

void listing_change(struct listing *listing, double percent)
{
	char shown[NUMBER_MAX];

	if (!listing->grid || isnan(percent)) {
		listing_number(listing, percent);
		return;
	}
	snprintf(shown, sizeof(shown), fabs(percent) < 1e6 ? "%+.1f%%" : "%+.2g%%", percent);
	grid_add(listing->grid, isinf(percent) ? "from 0" : shown, ALIGN_RIGHT);
}

void listing_bool(struct listing *listing, bool value)
{
	add_plain(listing, value ? "yes" : "no", value ? "true" : "false", ALIGN_LEFT);
}

void listing_texts(struct listing *listing, const char *const *texts, size_t count)
{
	bool json = listing->format == FORMAT_JSON;
	struct buffer *joined = &listing->text;

	joined->length = 0;
	put_text(joined, json ? "[" : "");
	for (size_t i = 0; i < count; i++) {
		put_text(joined, i ? ", " : "");
		(json ? put_json_string : put_text)(joined, texts[i]);
	}
	put_text(joined, json ? "]" : "");
	if (json)
		add_plain(listing, "", buffer_string(joined), ALIGN_LEFT);
	else
		listing_text(listing, buffer_string(joined));
}

void listing_end(struct listing *listing)
{
	if (listing->grid)
		grid_print(listing->grid, &listing->out);
	/* output_close() gives the status. */
	output_send(listing->file, &listing->out);
	output_keep();
	grid_free(listing->grid);
	free(listing->out.data);
	free(listing->text.data);
	free(listing);
}
