// SPDX-License-Identifier: MIT
/*
 * Any line without numbers might be the header. Each scores for the numbers in the later lines
 * that are as wide as it is, under each delimiter in turn, and the best one wins.
 */
#include <string.h>

#include "table.h"

#define DELIMITERS ",\t;"

/* A row of the wrong width scores 1, so that a broken table is found and its fault reported. */
#define SCORE_PER_NUMBER 16

struct candidate {
	unsigned long line; /* 0 if there is none */
	uint64_t hash; /* of its names */
	size_t num_names;
	size_t score;
	bool starts_with_numbers; /* unlike "Rows,3" among the details of an export */
	bool has_rival; /* the line right above it has as many names */
};

struct search {
	struct cells cells;
	VECTOR(struct candidate) by_width;
	struct candidate replaced; /* the best that gave way to a later line as wide */
	size_t widest;
	size_t previous_width; /* of the last line that was not blank, if it had no numbers */
	unsigned long first_numbers;
	bool after_blank;
};

static enum cell_kind kind_of(const struct cell *cell)
{
	struct decimal any = { .stated = DECIMAL_POINT };
	double value;

	return cell_parse(cell, &any, &value);
}

static size_t count_numbers(const struct cells *cells)
{
	size_t count = 0;

	for (size_t i = 0; i < cells->used; i++)
		count += kind_of(&cells->at[i]) == CELL_NUMBER;
	return count;
}

static int count_names(const struct cells *cells)
{
	struct names names = { 0 };
	int count = 0;

	for (size_t i = 0; count >= 0 && i < cells->used; i++)
		if (kind_of(&cells->at[i]) == CELL_TEXT)
			count = perfcntr_names_set(&names, cells->at[i].text, 0) ?
					-1 :
					(int)names.list.count;
	perfcntr_names_free(&names);
	return count;
}

static uint64_t hash_names(const struct cells *cells)
{
	uint64_t hash = 0;

	for (size_t i = 0; i < cells->used; i++)
		hash = hash_mix(hash, perfcntr_hash_text(cells->at[i].text, cells->at[i].length));
	return hash;
}

/* Of two lines as wide, the later gets the rows unless it has fewer names, or the other has rows. */
static bool replaces(const struct search *search, const struct candidate *old, size_t num_names)
{
	if (!num_names || num_names < old->num_names || old->starts_with_numbers)
		return false;
	return !old->score || search->after_blank || num_names > old->num_names;
}

static int consider_header(struct search *search, unsigned long line)
{
	size_t width = search->cells.used;
	uint64_t hash = hash_names(&search->cells);
	struct candidate *old;
	int num_names;

	/* This is a wider header, under the wrong delimiter. */
	if (width == 1 && strpbrk(search->cells.at[0].text, DELIMITERS)) {
		search->previous_width = 0;
		return 0;
	}
	num_names = count_names(&search->cells);
	if (num_names < 0 || vector_reserve(&search->by_width, width + 1))
		return -1;
	while (search->widest < width)
		search->by_width.at[++search->widest] = (struct candidate){ 0 };
	old = &search->by_width.at[width];
	search->previous_width = width;
	if (hash == old->hash || !replaces(search, old, num_names))
		return 0;
	if (old->score > search->replaced.score)
		search->replaced = *old;
	*old = (struct candidate){
		.line = line,
		.hash = hash,
		.num_names = num_names,
		.has_rival =
			width > 1 && old->line == line - 1 && old->num_names == (size_t)num_names,
	};
	return 0;
}

static void consider_row(struct search *search, size_t num_numbers)
{
	const struct cells *cells = &search->cells;

	for (size_t width = cells->used; width <= cells->count && width <= search->widest;
	     width++) {
		struct candidate *header = &search->by_width.at[width];

		/* Any line of a log fits one column, so there the number must follow at once. */
		if (!header->line ||
		    (width == 1 &&
		     (cells->count > 1 || (!header->score && search->previous_width != 1))))
			continue;
		header->score += SCORE_PER_NUMBER * num_numbers;
		header->starts_with_numbers |= kind_of(&cells->at[0]) == CELL_NUMBER;
	}
	if (search->previous_width > 1 && search->by_width.at[search->previous_width].line)
		search->by_width.at[search->previous_width].score++;
	search->previous_width = 0;
}

static int consider_line(struct search *search, const struct input *input, char delimiter)
{
	size_t num_numbers;

	if (cells_split(&search->cells, input, delimiter))
		return -1;
	num_numbers = count_numbers(&search->cells);
	if (num_numbers > 1 && !search->first_numbers)
		search->first_numbers = input->number;
	if (num_numbers)
		consider_row(search, num_numbers);
	else if (search->cells.used && consider_header(search, input->number))
		return -1;
	search->after_blank = !search->cells.used;
	return 0;
}

/* A width of 0 gives the one that was replaced. */
static const struct candidate *candidate_of(const struct search *search, size_t width)
{
	return width ? &search->by_width.at[width] : &search->replaced;
}

/* A single number may be a detail of the export, but more are a table or a log. */
static bool has_numbers_above(const struct search *search, unsigned long line)
{
	for (size_t width = 0; width <= search->widest; width++) {
		const struct candidate *other = candidate_of(search, width);

		if (other->line < line && other->score >= 2 * (size_t)SCORE_PER_NUMBER)
			return true;
	}
	return search->first_numbers && search->first_numbers < line;
}

static int try_delimiter(struct input *input, char delimiter, struct layout *layout, size_t *best)
{
	const struct candidate *header = NULL;
	struct search search = { 0 };
	struct lookahead seen = { 0 };
	int more;

	input_rewind(input, false);
	while ((more = input_next(input)) > 0) {
		more = consider_line(&search, input, delimiter);
		if (more < 0 || !look_further(&seen, input, LOOKAHEAD_BYTES))
			break;
	}
	for (size_t width = search.widest + 1; width--;) {
		if (candidate_of(&search, width)->score > *best) {
			header = candidate_of(&search, width);
			*best = header->score;
		}
	}
	if (header)
		*layout = (struct layout){
			.delimiter = delimiter,
			.header_line = header->line,
			.skips_numbers = has_numbers_above(&search, header->line),
			.has_rival = header->has_rival,
		};
	free(search.by_width.at);
	cells_free(&search.cells);
	return more < 0 ? -1 : 0;
}

int layout_find(struct input *input, struct layout *layout)
{
	size_t best = 0;

	for (const char *delimiter = DELIMITERS; *delimiter; delimiter++)
		if (try_delimiter(input, *delimiter, layout, &best))
			return -1;
	if (best)
		return 0;
	if (!input->number)
		return input_fail(input, "the file is empty");
	return input_fail(
		input,
		"no counts up to here. Expected a row of names with rows of numbers below "
		"it (split by commas, semicolons or tabs), perfcntr's rows as JSON, a "
		"recording, or the output of perf stat, ovrgpuprofiler -r, likwid-perfctr or "
		"gem5");
}
