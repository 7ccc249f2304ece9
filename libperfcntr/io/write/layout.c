// SPDX-License-Identifier: MIT
/*
 * A single row is a tall list. Several get a line each if the metrics fit across the page;
 * otherwise the metrics run down it, with as many rows side by side as there is room for.
 */
#include <inttypes.h>
#include <math.h>

#include "table.h"

#define BAR_WIDTH 20

static void add_value(struct table *table, struct grid *grid, const struct row *row, size_t m)
{
	double value = row->values[m];
	char *text = grid_start_cell(grid);

	if (row->status[m] == PERFCNTR_SCALED && fabs(value) >= 1 &&
	    table->writer.sink.query->outputs.at[m].behaviour.quantity == QUANTITY_COUNT)
		value = round(value);
	if (!has_value(row->status[m]))
		text = stpcpy(text, perfcntr_status_name(row->status[m]));
	else if (table->is_percent[m] && fabs(value) >= 0.01 && fabs(value) < 1000)
		text = format_fixed(text, value, 2);
	else
		text = format_readable(text, value);
	grid_end_cell(grid, text, ALIGN_RIGHT);
}

/* A @percent below 0 is left out. */
static void add_mark(struct grid *grid, const char *mark, double percent)
{
	char *text = stpcpy(grid_start_cell(grid), mark);

	if (percent >= 0)
		text = stpcpy(format_number(text, percent), "%");
	grid_end_cell(grid, text, ALIGN_ATTACHED);
}

/* Two cells: the value, and a mark that the legend explains. */
static void add_marked_value(struct table *table, struct grid *grid, const struct row *row,
			     size_t m)
{
	double share = row->shares[m];

	add_value(table, grid, row, m);
	if (row->status[m] == PERFCNTR_SCALED) {
		add_mark(grid, " ~", share < 1 ? rint(100 * share) : -1);
		table->scaled = true;
	} else if (row->status[m] == PERFCNTR_PARTIAL) {
		add_mark(grid, share < 1 ? " *" : "*", share < 1 ? floor(100 * share) : -1);
		table->partial = true;
	} else {
		grid_add(grid, "", ALIGN_ATTACHED);
	}
}

static void add_name(struct table *table, struct grid *grid, size_t m, enum align align)
{
	const struct perfcntr_metric_info *metric = metric_of(&table->writer, m);

	table->text.count = 0;
	put_text(&table->text, metric->name);
	put_text(&table->text, metric->unverified ? " (?)" : "");
	table->unverified |= metric->unverified;
	grid_add(grid, buffer_string(&table->text, &table->writer.out), align);
}

static void add_bar(struct grid *grid, double percent)
{
	char bar[BAR_WIDTH * sizeof("█")], *end = bar;

	for (int i = 0; i < BAR_WIDTH; i++)
		end = stpcpy(end, perfcntr_bar_cell(percent * BAR_WIDTH / 100 - i));
	grid_add(grid, bar, ALIGN_LEFT);
}

static void add_remarks(struct table *table, const struct row *row, size_t m)
{
	struct buffer *text = &table->text;
	uint8_t status = row->status[m];

	text->count = 0;
	if (status == PERFCNTR_SCALED || status == PERFCNTR_PARTIAL)
		put_text(text, perfcntr_status_name(status));
	if (status == PERFCNTR_SCALED && row->shares[m] < 1)
		put_format(text, " from %.3g%% of the time", 100 * row->shares[m]);
	if (status == PERFCNTR_PARTIAL && row->shares[m] < 1)
		put_format(text, ": covers %.3g%%", floor(1000 * row->shares[m]) / 10);
	if (metric_of(&table->writer, m)->unverified)
		put_text(text, text->count ? ", unverified formula" : "unverified formula");
	grid_add(table->tall, buffer_string(text, &table->writer.out), ALIGN_LEFT);
}

static void separate_metrics(const struct table *table, struct grid *grid, size_t place)
{
	if (place && place == table->num_counters) {
		grid_add(grid, "", ALIGN_LEFT);
		grid_end_row(grid);
	}
}

void layout_tall(struct table *table, const struct row *row)
{
	struct grid *grid = table->tall;

	for (size_t place = 0; place < num_metrics(&table->writer); place++) {
		size_t m = table->order[place];
		const struct perfcntr_metric_info *metric = metric_of(&table->writer, m);

		separate_metrics(table, grid, place);
		grid_add(grid, metric->name, ALIGN_LEFT);
		add_value(table, grid, row, m);
		grid_add(grid, has_value(row->status[m]) ? unit_symbol(metric->unit) : "",
			 ALIGN_LEFT);
		if (table->writer.output->terminal && has_value(row->status[m]) &&
		    table->is_percent[m])
			add_bar(grid, row->values[m]);
		else
			grid_add(grid, "", ALIGN_LEFT);
		add_remarks(table, row, m);
	}
	grid_print(grid, &table->writer.out);
}

static const char *format_seconds(const struct table *table, char *text, int64_t ns)
{
	*format_fixed(text, (double)ns / NSEC_PER_SEC, table->time_decimals) = '\0';
	return text;
}

static const char *format_warnings(char *text, const struct row *row)
{
	char *end = text;

	*end = '\0';
	if (row->lost)
		end += sprintf(end, "%" PRIu64 " lost%s", row->lost, row->undrained ? ", " : "");
	if (row->undrained)
		stpcpy(end, "not drained");
	return text;
}

void layout_tall_row(struct table *table, const struct row *row, bool alone)
{
	struct buffer *out = &table->writer.out;
	char text[NUMBER_MAX];
	size_t start;

	put_text(out, alone ? "" : "\n");
	start = out->count;
	if (!alone)
		put_format(out, "Row %" PRIu64 ", ", row->number);
	if (put_terminal_text(out, row->scope))
		put_text(out, ", ");
	if (shape_of(&table->writer)->timed && alone)
		put_format(out, "%s %s s, ", out->count > start ? "over" : "Over",
			   format_seconds(table, text, (int64_t)row->duration_ns));
	else if (shape_of(&table->writer)->timed)
		put_format(out, "at %s s, ", format_seconds(table, text, row->end_ns));
	if (*format_warnings(text, row))
		put_format(out, "%s, ", text);
	if (out->count > start) {
		out->count -= strlen(", ");
		put_text(out, ":\n");
	}
	put_text(out, alone ? "\n" : "");
	layout_tall(table, row);
}

/* The cells that tell rows apart. */
enum label {
	LABEL_ROW,
	LABEL_TIME,
	LABEL_SCOPE,
	LABEL_WARNINGS,
	NUM_LABELS
};

static const char *const label_names[] = { "row", "time (s)", "scope", "warning" };

static const char *label_of(const struct table *table, const struct row *row, enum label label,
			    char *text)
{
	switch (label) {
	case LABEL_ROW:
		*format_integer(text, row->number) = '\0';
		return text;
	case LABEL_TIME:
		return shape_of(&table->writer)->timed ? format_seconds(table, text, row->end_ns) :
							 "";
	case LABEL_SCOPE:
		return row->scope;
	default:
		return format_warnings(text, row);
	}
}

static bool any_has_label(const struct table *table, const struct row *rows, size_t count,
			  enum label label)
{
	char text[NUMBER_MAX];

	for (size_t i = 0; i < count; i++)
		if (*label_of(table, &rows[i], label, text))
			return true;
	return false;
}

static void print_side_by_side(struct table *table)
{
	const struct row *rows = table->held;
	size_t count = table->num_held;
	struct grid *grid = grid_new(2 * count + 2);
	char text[NUMBER_MAX];

	table->writer.out.failed |= !grid;
	if (!grid)
		return;
	for (enum label label = 0; label < NUM_LABELS; label++) {
		if (!any_has_label(table, rows, count, label))
			continue;
		grid_add(grid, label_names[label], ALIGN_LEFT);
		for (size_t i = 0; i < count; i++) {
			grid_add(grid, label_of(table, &rows[i], label, text), ALIGN_RIGHT);
			grid_add(grid, "", ALIGN_ATTACHED);
		}
		grid_end_row(grid);
	}
	for (size_t place = 0; place < num_metrics(&table->writer); place++) {
		size_t m = table->order[place];

		separate_metrics(table, grid, place);
		add_name(table, grid, m, ALIGN_LEFT);
		for (size_t i = 0; i < count; i++)
			add_marked_value(table, grid, &rows[i], m);
		grid_add(grid, unit_symbol(metric_of(&table->writer, m)->unit), ALIGN_LEFT);
	}
	grid_print_folded(grid, table->width, &table->writer.out);
	grid_free(grid);
}

static void add_headings(struct table *table)
{
	bool any_unit = false;

	for (enum label label = 0; label < LABEL_WARNINGS; label++) {
		bool used = any_has_label(table, table->held, table->num_held, label);

		grid_add(table->lines, used ? label_names[label] : "", ALIGN_LEFT);
	}
	for (size_t m = 0; m < num_metrics(&table->writer); m++) {
		add_name(table, table->lines, m, ALIGN_RIGHT);
		grid_add(table->lines, "", ALIGN_ATTACHED);
		any_unit |= *metric_of(&table->writer, m)->unit;
	}
	grid_end_row(table->lines);
	if (!any_unit)
		return;
	for (enum label label = 0; label < LABEL_WARNINGS; label++)
		grid_add(table->lines, "", ALIGN_LEFT);
	for (size_t m = 0; m < num_metrics(&table->writer); m++) {
		grid_add(table->lines, unit_symbol(metric_of(&table->writer, m)->unit),
			 ALIGN_RIGHT);
		grid_add(table->lines, "", ALIGN_ATTACHED);
	}
	grid_end_row(table->lines);
}

static void add_lines(struct table *table)
{
	char text[NUMBER_MAX];

	for (const struct row *row = table->held; row < table->held + table->num_held; row++) {
		for (enum label label = 0; label < LABEL_WARNINGS; label++)
			grid_add(table->lines, label_of(table, row, label, text),
				 label == LABEL_SCOPE ? ALIGN_LEFT : ALIGN_RIGHT);
		for (size_t m = 0; m < num_metrics(&table->writer); m++)
			add_marked_value(table, table->lines, row, m);
		grid_add(table->lines, format_warnings(text, row), ALIGN_LEFT);
	}
}

/* The headings come again whenever a column had to widen. */
static void print_lines(struct table *table)
{
	add_lines(table);
	if (grid_width(table->lines) != table->heading_width) {
		grid_clear(table->lines);
		add_headings(table);
		add_lines(table);
		table->heading_width = grid_width(table->lines);
		put_char(&table->writer.out, '\n');
	}
	grid_print(table->lines, &table->writer.out);
}

static void choose_layout(struct table *table)
{
	table->started = true;
	table->lines = grid_new(NUM_LABELS + 2 * num_metrics(&table->writer));
	table->writer.out.failed |= !table->lines;
	if (!table->lines)
		return;
	add_headings(table);
	add_lines(table);
	grid_clear(table->lines);
	if (grid_width(table->lines) <= table->width)
		return;
	grid_free(table->lines);
	table->lines = NULL;
	table->scaled = table->partial = table->unverified = false;
}

void layout_held(struct table *table)
{
	if (!table->num_held)
		return;
	if (!table->started)
		choose_layout(table);
	if (table->lines)
		print_lines(table);
	else if (query_is_live(table->writer.sink.query))
		for (size_t i = 0; i < table->num_held; i++)
			layout_tall_row(table, &table->held[i], false);
	else
		print_side_by_side(table);
	table->num_held = 0;
}

void layout_legend(struct table *table)
{
	struct buffer *out = &table->writer.out;

	if (table->scaled || table->partial || table->unverified)
		put_char(out, '\n');
	if (table->scaled)
		put_text(out, "~   scaled up from the share of the time that it was measured\n");
	if (table->partial)
		put_text(out,
			 "*   partial: it covers only that share, or leaves something else out\n");
	if (table->unverified)
		put_text(out, "(?) unverified formula\n");
}
