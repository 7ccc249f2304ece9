// SPDX-License-Identifier: MIT
#include <inttypes.h>
#include <math.h>

#include "grid.h"
#include "writer.h"

/* CSV and JSON go out in pieces of about this size. A table waits, to know its columns' widths. */
#define SEND_BYTES 65536

struct perfcntr_listing {
	struct perfcntr_output *output;
	enum perfcntr_format format;
	const char *const *keys;
	size_t num_keys, next;
	struct buffer out, text;
	struct grid *grid;
};

static void start_cell(struct perfcntr_listing *listing)
{
	if (listing->next)
		put_char(&listing->out, ',');
	if (listing->format != PERFCNTR_FORMAT_JSON)
		return;
	if (!listing->next)
		put_char(&listing->out, '{');
	put_json_string(&listing->out, listing->keys[listing->next]);
	put_char(&listing->out, ':');
}

static void end_cell(struct perfcntr_listing *listing)
{
	listing->next = (listing->next + 1) % listing->num_keys;
	if (listing->next)
		return;
	put_text(&listing->out, listing->format == PERFCNTR_FORMAT_JSON ? "}\n" : "\n");
	/* The output remembers a failure. */
	if (listing->out.count >= SEND_BYTES)
		output_send(listing->output, &listing->out);
}

/* A cell that needs no escaping, as a table shows it and as a program reads it. */
static void add_plain(struct perfcntr_listing *listing, const char *shown, const char *exact,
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

int listing_check_format(enum perfcntr_format format)
{
	if (format > PERFCNTR_FORMAT_JSON)
		return perfcntr_fail(EMEDIUMTYPE, "this can be written as a table, csv or json");
	return 0;
}

int perfcntr_listing_new(struct perfcntr_output *output, enum perfcntr_format format,
			 const char *const *keys, size_t num_keys,
			 struct perfcntr_listing **listing)
{
	struct perfcntr_listing *made;
	int err = listing_check_format(format);

	if (err)
		return err;
	made = perfcntr_alloc(1, sizeof(*made));
	if (!made)
		return -ENOMEM;
	*made = (struct perfcntr_listing){
		.output = output,
		.format = format,
		.keys = keys,
		.num_keys = num_keys,
		.grid = format == PERFCNTR_FORMAT_TABLE ? grid_new(num_keys) : NULL,
	};
	if (format == PERFCNTR_FORMAT_TABLE && !made->grid) {
		free(made);
		return -ENOMEM;
	}
	for (size_t i = 0; i < num_keys && format != PERFCNTR_FORMAT_JSON; i++)
		perfcntr_listing_text(made, keys[i]);
	*listing = made;
	return 0;
}

void perfcntr_listing_text(struct perfcntr_listing *listing, const char *text)
{
	if (!text || listing->grid) {
		add_plain(listing, text ? text : "",
			  listing->format == PERFCNTR_FORMAT_JSON ? "null" : "", ALIGN_LEFT);
		return;
	}
	start_cell(listing);
	if (listing->format == PERFCNTR_FORMAT_JSON)
		put_json_string(&listing->out, text);
	else
		put_csv_text(&listing->out, text, listing->output->terminal);
	end_cell(listing);
}

void perfcntr_listing_integer(struct perfcntr_listing *listing, uint64_t value)
{
	char text[NUMBER_MAX];

	*format_integer(text, value) = '\0';
	add_plain(listing, text, text, ALIGN_RIGHT);
}

void perfcntr_listing_hex(struct perfcntr_listing *listing, uint64_t value)
{
	char shown[NUMBER_MAX];

	if (!listing->grid) {
		perfcntr_listing_integer(listing, value);
		return;
	}
	snprintf(shown, sizeof(shown), "0x%04" PRIx64, value);
	grid_add(listing->grid, shown, ALIGN_RIGHT);
}

void perfcntr_listing_number(struct perfcntr_listing *listing, double value)
{
	struct grid *grid = listing->grid;

	if (!isfinite(value)) {
		perfcntr_listing_text(listing, grid ? "-" : NULL);
	} else if (grid) {
		grid_end_cell(grid, format_readable(grid_start_cell(grid), value), ALIGN_RIGHT);
	} else {
		start_cell(listing);
		put_number(&listing->out, value, "");
		end_cell(listing);
	}
}

void listing_change(struct perfcntr_listing *listing, double percent)
{
	char shown[NUMBER_MAX];

	if (!listing->grid || isnan(percent)) {
		perfcntr_listing_number(listing, percent);
		return;
	}
	snprintf(shown, sizeof(shown), fabs(percent) < 1e6 ? "%+.1f%%" : "%+.2g%%", percent);
	grid_add(listing->grid, isinf(percent) ? "from 0" : shown, ALIGN_RIGHT);
}

void perfcntr_listing_bool(struct perfcntr_listing *listing, bool value)
{
	add_plain(listing, value ? "yes" : "no", value ? "true" : "false", ALIGN_LEFT);
}

/* One cell of @names, each with its number if there are @values. */
static void add_list(struct perfcntr_listing *listing, const char *const *names,
		     const double *values, size_t count, const char brackets[2])
{
	bool json = listing->format == PERFCNTR_FORMAT_JSON;
	struct buffer *joined = &listing->text;

	joined->count = 0;
	if (json)
		put_char(joined, brackets[0]);
	for (size_t i = 0; i < count; i++) {
		put_text(joined, i ? ", " : "");
		(json ? put_json_string : put_text)(joined, names[i]);
		if (values) {
			put_char(joined, json ? ':' : '=');
			put_number(joined, values[i], json ? "null" : "");
		}
	}
	if (json) {
		put_char(joined, brackets[1]);
		add_plain(listing, "", buffer_string(joined, &listing->out), ALIGN_LEFT);
	} else {
		perfcntr_listing_text(listing, buffer_string(joined, &listing->out));
	}
}

void perfcntr_listing_texts(struct perfcntr_listing *listing, const char *const *texts,
			    size_t count)
{
	add_list(listing, texts, NULL, count, "[]");
}

void perfcntr_listing_named_numbers(struct perfcntr_listing *listing, const char *const *names,
				    const double *values, size_t count)
{
	add_list(listing, names, values, count, "{}");
}

int perfcntr_listing_end(struct perfcntr_listing *listing)
{
	int err;

	if (listing->grid)
		grid_print(listing->grid, &listing->out);
	err = output_send(listing->output, &listing->out);
	grid_free(listing->grid);
	free(listing->out.at);
	free(listing->text.at);
	free(listing);
	return err;
}
