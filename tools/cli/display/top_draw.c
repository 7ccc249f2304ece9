// SPDX-License-Identifier: MIT
/* top's screen. */
#include <curses.h>
#include <langinfo.h>
#include <math.h>
#include <string.h>

#include "top.h"

#define FIRST_LINE 3
#define HELP_LINES 7
#define VALUE_WIDTH 16
#define UNIT_WIDTH 9
#define LEVELS 8

enum {
	PAIR_BAR = 1,
	PAIR_HISTORY,
	PAIR_WARNING
};

void draw_init(void)
{
	if (!has_colors())
		return;
	start_color();
	use_default_colors();
	init_pair(PAIR_BAR, COLOR_GREEN, -1);
	init_pair(PAIR_HISTORY, COLOR_CYAN, -1);
	init_pair(PAIR_WARNING, COLOR_YELLOW, -1);
}

static bool terminal_has_unicode(void)
{
	return !strcmp(nl_langinfo(CODESET), "UTF-8");
}

/* Adds users' text at the cursor, cut off after @width cells. */
static void add_text(const char *text, int width, attr_t attributes)
{
	size_t size, length = 0;
	char *safe;
	FILE *stream = open_memstream(&safe, &size);

	if (!stream)
		return;
	perfcntr_put_printable(stream, text, "");
	fclose(stream);
	/* Counts characters, not bytes. */
	for (; length < size; length++)
		if ((safe[length] & 0xc0) != 0x80 && width-- <= 0)
			break;
	attron(attributes);
	addnstr(safe, (int)length);
	attroff(attributes);
	free(safe);
}

static void add_clipped(const char *text, attr_t attributes)
{
	add_text(text, COLS - 1 - getcurx(stdscr), attributes);
}

/* Breaks at spaces. Leaves the cursor at the start of the next line. */
static void add_wrapped(const char *text, int lines, attr_t attributes)
{
	for (; *text && lines > 0; lines--) {
		size_t length = strnlen(text, COLS);
		const char *space = length == (size_t)COLS ? memrchr(text, ' ', length) : NULL;
		char *line =
			xasprintf("%.*s", (int)(space ? (size_t)(space - text) : length), text);
		int y = getcury(stdscr);

		add_text(line, COLS, attributes);
		move(y + 1, 0);
		text += strlen(line) + (space != NULL);
		free(line);
	}
}

static void draw_title(const struct view *view)
{
	const struct perfcntr_device_info *device = &view->device;
	struct perfcntr_chip_info chip = { .size = sizeof(chip) };
	unsigned int passes = view->query ? perfcntr_plan_num_passes(view->info.plan) : 1;
	char text[80];

	perfcntr_chip_describe(device->chip, &chip);
	move(0, 0);
	add_clipped(chip.name, A_BOLD);
	if (device->simulated)
		add_clipped("  SIMULATED, not a real GPU", A_BOLD | COLOR_PAIR(PAIR_WARNING));
	if (view->paused)
		add_clipped("  PAUSED", A_BOLD);
	snprintf(text, sizeof(text), "  every %g ms", (double)view->info.interval_ns / 1e6);
	if (view->query)
		add_clipped(text, A_NORMAL);
	snprintf(text, sizeof(text), ", in %u passes (~ is scaled)", passes);
	if (passes > 1)
		add_clipped(text, A_NORMAL);
}

static void draw_tabs(const struct view *view)
{
	size_t first = view->tab, width = 0;

	while (first && (width += strlen(view->tabs[first - 1]) + 2) < (size_t)COLS / 2)
		first--;
	move(1, 0);
	for (size_t i = first; i < view->num_tabs; i++) {
		bool current = i == view->tab;

		add_clipped(current ? "[" : " ", current ? A_REVERSE : A_NORMAL);
		add_clipped(view->tabs[i], current ? A_REVERSE : A_DIM);
		add_clipped(current ? "]" : " ", current ? A_REVERSE : A_NORMAL);
	}
}

static double past_value(const struct view *view, const struct line *line, uint64_t age)
{
	if (age >= view->num_rows || age >= TOP_HISTORY)
		return NAN;
	return line->history[(view->num_rows - 1 - age) % TOP_HISTORY];
}

/* What a full bar stands for: 100%, or else the peak that is on the screen. */
static double full_scale(const struct view *view, const struct line *line, int width)
{
	double peak = strcmp(line->info.unit, "percent") ? 0 : 100;

	for (int age = 0; age < width; age++)
		peak = fmax(peak, past_value(view, line, age));
	return peak > 0 ? peak : 1;
}

static void draw_bar(double share, int width)
{
	for (int i = 0; i < width; i++) {
		const char *cell = perfcntr_bar_cell(share * width - i);

		attrset(strcmp(cell, perfcntr_bar_cell(0)) ? COLOR_PAIR(PAIR_BAR) : A_DIM);
		addstr(cell);
	}
	attrset(A_NORMAL);
}

static void draw_history(const struct view *view, const struct line *line, double scale, int width)
{
	static const char *const heights[] = { "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█" };

	attron(COLOR_PAIR(PAIR_HISTORY));
	for (int age = width - 1; age >= 0; age--) {
		double value = past_value(view, line, age);
		int level = (int)fmin(fmax(value / scale * LEVELS, 0), LEVELS - 1);

		if (isnan(value))
			addch(' ');
		else if (terminal_has_unicode())
			addstr(heights[level]);
		else
			addch("_.-:=+*#"[level]);
	}
	attroff(COLOR_PAIR(PAIR_HISTORY));
}

/* A number is shown whole or not at all: a clipped one would be wrong. */
static void draw_value(const struct view *view, const struct line *line, int y, int x)
{
	char number[PERFCNTR_NUMBER_MAX], text[PERFCNTR_NUMBER_MAX + 1];
	double value = past_value(view, line, 0);
	const char *mark = line->status == PERFCNTR_SCALED  ? "~" :
			   line->status == PERFCNTR_PARTIAL ? "*" :
							      "";

	if (!view->num_rows || x + VALUE_WIDTH >= COLS)
		return;
	if (line->status > PERFCNTR_PARTIAL) {
		attron(COLOR_PAIR(PAIR_WARNING));
		mvprintw(y, x, "%*s", VALUE_WIDTH, perfcntr_status_name(line->status));
		attroff(COLOR_PAIR(PAIR_WARNING));
		return;
	}
	if (snprintf(text, sizeof(text), "%s%s", mark, perfcntr_number_text(number, value)) >
	    VALUE_WIDTH)
		snprintf(text, sizeof(text), "%s%.6g", mark, value);
	mvprintw(y, x, "%*s ", VALUE_WIDTH, text);
	if (x + VALUE_WIDTH + UNIT_WIDTH < COLS)
		add_text(strcmp(line->info.unit, "percent") ? line->info.unit : "%", UNIT_WIDTH - 1,
			 A_DIM);
}

static void draw_line(const struct view *view, size_t index, int y, int name_width, bool selected)
{
	const struct line *line = &view->lines[index];
	int x = name_width + 2 + VALUE_WIDTH + 1 + UNIT_WIDTH, room = COLS - 2 - x;
	int bar_width = room / 3 < 20 ? room / 3 : 20, history_width = room - bar_width;
	double scale = full_scale(view, line, history_width);

	mvaddch(y, 0, selected ? '>' : ' ');
	add_text(line->info.name, name_width, selected ? A_REVERSE : A_NORMAL);
	draw_value(view, line, y, name_width + 2);
	if (room < 6)
		return;
	move(y, x);
	draw_bar(past_value(view, line, 0) / scale, bar_width);
	addch(' ');
	draw_history(view, line, scale, history_width);
}

static void draw_lines(const struct view *view, struct screen *screen, int height)
{
	int name_width = 0,
	    most = COLS - VALUE_WIDTH - 4 < COLS / 2 ? COLS - VALUE_WIDTH - 4 : COLS / 2;

	for (size_t i = 0; i < view->num_lines; i++)
		if ((int)strlen(view->lines[i].info.name) > name_width)
			name_width = (int)strlen(view->lines[i].info.name);
	if (name_width > most)
		name_width = most > 0 ? most : 0;

	if (screen->scrolled > screen->selected)
		screen->scrolled = screen->selected;
	if (screen->selected >= screen->scrolled + height)
		screen->scrolled = screen->selected + 1 - height;
	for (size_t i = screen->scrolled; i < view->num_lines && i < screen->scrolled + height; i++)
		draw_line(view, i, FIRST_LINE + (int)(i - screen->scrolled), name_width,
			  i == screen->selected);
}

static void draw_help(const struct perfcntr_metric_info *info, int y)
{
	char *formula =
		xasprintf("%s = %s", info->name, *info->formula ? info->formula : "a counter");

	mvhline(y, 0, terminal_has_unicode() ? ACS_HLINE : '-', COLS);
	move(y + 1, 0);
	add_wrapped(formula, 2, A_BOLD);
	add_wrapped(info->description, 3, A_NORMAL);
	if (info->unverified)
		mvaddstr(y + HELP_LINES - 1, 0, "The source of this formula calls it unverified.");
	free(formula);
}

void draw(const struct view *view, struct screen *screen)
{
	bool help = screen->help && view->num_lines && LINES > FIRST_LINE + HELP_LINES + 1;
	int height = LINES - FIRST_LINE - 1 - (help ? HELP_LINES : 0);

	erase();
	draw_title(view);
	if (height > 0) {
		draw_tabs(view);
		move(FIRST_LINE, 0);
		if (view->error)
			add_wrapped(view->error, height, COLOR_PAIR(PAIR_WARNING));
		draw_lines(view, screen, height);
		if (help)
			draw_help(&view->lines[screen->selected].info, FIRST_LINE + height);
		move(LINES - 1, 0);
		add_clipped(
			"left/right group   up/down select   ? help   p pause   q quit   (* is partial)",
			A_DIM);
	}
	refresh();
}
