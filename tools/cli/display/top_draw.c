// SPDX-License-Identifier: MIT
/* top's screen. */
#include <curses.h>
#include <langinfo.h>
#include <math.h>
#include <string.h>

#include "top.h"

#define FIRST_LINE 3
#define MAX_PROCESSES 5
#define VALUE_WIDTH 16
#define MIN_UNIT_WIDTH 9
#define MAX_UNIT_WIDTH 20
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

/* The bytes of @text that fit a line: up to a space, unless one word fills it. */
static size_t line_length(const char *text)
{
	size_t length = 0, space = 0;

	for (int cells = 0; text[length]; length++) {
		if (text[length] == ' ')
			space = length;
		if ((text[length] & 0xc0) != 0x80 && cells++ == COLS)
			return space ? space : length;
	}
	return length;
}

/* Draws from line @y until before line @end. Returns the line after the text, even if it is cut. */
static int add_wrapped(const char *text, int y, int end, attr_t attributes)
{
	for (; *(text += strspn(text, " ")); y++) {
		char *line = xasprintf("%.*s", (int)line_length(text), text);

		if (y < end && move(y, 0) == OK)
			add_text(line, COLS, attributes);
		text += strlen(line);
		free(line);
	}
	return y;
}

/* Returns whether it fitted: half a number or half a word would mislead. */
static bool add_whole(const char *text, attr_t attributes)
{
	bool fits = getcurx(stdscr) + (int)strlen(text) < COLS;

	if (fits)
		add_clipped(text, attributes);
	return fits;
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

static void draw_verdict(const struct perfcntr_verdict *verdict)
{
	bool unclear = verdict->bound == PERFCNTR_BOUND_UNCLEAR;
	char text[80];

	move(2, 0);
	snprintf(text, sizeof(text), "%s%s", verdict->summary,
		 *verdict->doubt && !unclear ? " (in doubt)" : "");
	if (!add_whole(text, unclear ? A_DIM : A_BOLD))
		return;
	if (unclear && verdict->num_missing) {
		add_whole("; overview has more of them", A_DIM);
		return;
	}
	for (size_t i = 0; i < verdict->num_evidence; i++) {
		snprintf(text, sizeof(text), "%s %s %.1f%%", i ? "," : ":",
			 verdict->evidence[i].metric, verdict->evidence[i].value);
		if (!add_whole(text, A_NORMAL))
			return;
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

/* Divides a large @value by the prefix that it returns; "" for a small one. */
static const char *take_prefix(double *value)
{
	static const char *const prefixes[] = { "", "k", "M", "G", "T", "P", "E" };
	size_t i = 0;

	if (fabs(*value) < 1e4 || fabs(*value) >= 1e21)
		return "";
	/* What would be rounded to 1000.00 takes the next one. */
	for (; fabs(*value) >= 999.995 && i + 1 < ARRAY_SIZE(prefixes); i++)
		*value /= 1000;
	return prefixes[i];
}

/* The cells for a unit, with a prefix such as "M " before it and a space after it. */
static int unit_column_width(const struct view *view)
{
	size_t width = MIN_UNIT_WIDTH;

	for (size_t i = 0; i < view->num_lines; i++) {
		const char *unit = view->lines[i].info.unit;
		size_t needed = strlen("M ") + strlen(unit) + 1;

		if (needed > width && needed <= MAX_UNIT_WIDTH && strcmp(unit, "percent") != 0)
			width = needed;
	}
	return (int)width;
}

/* Whole or not at all: "pixels/s" cut to "pixels" would be another unit. */
static void add_unit(const char *unit, bool prefixed, int width)
{
	static const char *const symbols[][2] = {
		{ "Hz", "Hz" },
		{ "bytes", "B" },
		{ "bytes/s", "B/s" },
		{ "1/s", "/s" },
	};

	for (size_t i = 0; prefixed && i < ARRAY_SIZE(symbols); i++) {
		if (!strcmp(unit, symbols[i][0])) {
			addstr(symbols[i][1]);
			return;
		}
	}
	if (prefixed)
		addch(' ');
	if (!strcmp(unit, "percent"))
		unit = "%";
	if ((int)strlen(unit) + 2 * prefixed < width)
		add_text(unit, width, A_DIM);
}

/* A number is shown whole or not at all: a clipped one would be wrong. */
static void draw_value(const struct view *view, const struct line *line, int y, int x,
		       int unit_width)
{
	char number[PERFCNTR_NUMBER_MAX], text[PERFCNTR_NUMBER_MAX + 1];
	double value = past_value(view, line, 0);
	const char *mark = line->status == PERFCNTR_SCALED  ? "~" :
			   line->status == PERFCNTR_PARTIAL ? "*" :
							      "";
	const char *prefix = take_prefix(&value);

	if (!view->num_rows || x + VALUE_WIDTH + 2 > COLS)
		return;
	if (line->status > PERFCNTR_PARTIAL) {
		attron(COLOR_PAIR(PAIR_WARNING));
		mvprintw(y, x, "%*s", VALUE_WIDTH, perfcntr_status_name(line->status));
		attroff(COLOR_PAIR(PAIR_WARNING));
		return;
	}
	if (*prefix)
		snprintf(text, sizeof(text), "%s%.2f", mark, value);
	else if (snprintf(text, sizeof(text), "%s%s", mark, perfcntr_number_text(number, value)) >
		 VALUE_WIDTH)
		snprintf(text, sizeof(text), "%s%.6g", mark, value);
	mvprintw(y, x, "%*s %s", VALUE_WIDTH, text, prefix);
	if (x + VALUE_WIDTH + unit_width < COLS)
		add_unit(line->info.unit, *prefix, unit_width);
}

static void draw_line(const struct view *view, size_t index, int y, int name_width, int unit_width,
		      bool selected)
{
	const struct line *line = &view->lines[index];
	int x = name_width + 2 + VALUE_WIDTH + 1 + unit_width, room = COLS - 2 - x;
	int bar_width = room / 3 < 20 ? room / 3 : 20, history_width = room - bar_width;
	double scale = full_scale(view, line, history_width);

	mvaddch(y, 0, selected ? '>' : ' ');
	add_text(line->info.name, name_width, selected ? A_REVERSE : A_NORMAL);
	draw_value(view, line, y, name_width + 2, unit_width);
	if (room < 6)
		return;
	move(y, x);
	draw_bar(past_value(view, line, 0) / scale, bar_width);
	addch(' ');
	draw_history(view, line, scale, history_width);
}

static void draw_lines(const struct view *view, struct screen *screen, int height)
{
	int name_width = 0, unit_width = unit_column_width(view);
	int most = COLS - VALUE_WIDTH - 4 < COLS / 2 ? COLS - VALUE_WIDTH - 4 : COLS / 2;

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
		draw_line(view, i, FIRST_LINE + (int)(i - screen->scrolled), name_width, unit_width,
			  i == screen->selected);
}

/* Draws nothing from line @end on. Returns the line after it. */
static int draw_help(const struct view *view, const struct perfcntr_metric_info *info, int y,
		     int end)
{
	char *formula = *info->absent ?
				xasprintf("%s has no value: %s.", info->name, info->absent) :
			*info->formula ? xasprintf("%s = %s", info->name, info->formula) :
					 xasprintf("%s is a counter.", info->name);

	if (y < end)
		mvhline(y, 0, terminal_has_unicode() ? ACS_HLINE : '-', COLS);
	y = add_wrapped(formula, y + 1, end, A_BOLD);
	free(formula);
	y = add_wrapped(info->description, y, end, A_NORMAL);
	if (info->unverified)
		y = add_wrapped("This formula is unverified on this GPU.", y, end, A_NORMAL);
	if (!view->verdict || view->verdict->bound == PERFCNTR_BOUND_UNCLEAR)
		return y;
	y = add_wrapped(view->verdict->summary, y + 1, end, A_BOLD);
	y = add_wrapped(view->verdict->doubt, y, end, COLOR_PAIR(PAIR_WARNING));
	return add_wrapped(view->verdict->advice, y, end, A_NORMAL);
}

static void draw_process(const struct perfcntr_process *process, int y)
{
	char busy[32] = "-", seconds[32] = "-", text[96];

	if (!isnan(process->busy))
		snprintf(busy, sizeof(busy), "%.1f", 100 * process->busy);
	if (process->has_gpu_time)
		snprintf(seconds, sizeof(seconds), "%.3f", (double)process->gpu_ns / 1e9);
	snprintf(text, sizeof(text), "%8d %7s %12s  ", process->pid, busy, seconds);
	move(y, 0);
	if (!add_whole(text, A_NORMAL))
		return;
	add_clipped(process->name, A_NORMAL);
	if (process->shared)
		add_whole(" (shares a file)", A_DIM);
}

/* Draws nothing from line @end on. Returns the line after the list. */
static int draw_processes(const struct perfcntr_processes *processes, int y, int end)
{
	const struct perfcntr_process *process;

	if (y < end && move(y, 0) == OK) {
		add_clipped("     PID   GPU %  GPU seconds  Process", A_REVERSE);
		if (perfcntr_processes_num_hidden(processes))
			add_whole("  (only yours)", A_DIM);
	}
	y++;
	for (size_t i = 0; i < MAX_PROCESSES && (process = perfcntr_processes_at(processes, i));
	     i++, y++)
		if (y < end)
			draw_process(process, y);
	return y;
}

/* The help, or else the processes. */
static int draw_pane(const struct view *view, const struct screen *screen, int y, int end)
{
	if (screen->help && view->num_lines)
		return draw_help(view, &view->lines[screen->selected].info, y, end);
	if (view->processes && !view->hide_processes)
		return draw_processes(view->processes, y, end);
	return y;
}

static void draw_keys(const struct view *view)
{
	const char *const keys[] = {
		"left/right group", "  up/down select", "  ? help",
		"  p pause",	    "  q quit",		view->processes ? "  u users" : "",
		"  (* is partial)",
	};

	move(LINES - 1, 0);
	for (size_t i = 0; i < ARRAY_SIZE(keys) && add_whole(keys[i], A_DIM);)
		i++;
}

void draw(const struct view *view, struct screen *screen)
{
	int room = LINES - FIRST_LINE - 1;
	int pane = draw_pane(view, screen, 0, 0); /* with no lines to draw on, this only measures */
	/* The selected line stays in view, and the processes take no more than half. */
	int most = screen->help ? room - 1 : room / 2;
	int height = room - (pane < most ? pane : most);

	erase();
	draw_title(view);
	if (room > 0) {
		draw_tabs(view);
		if (view->verdict)
			draw_verdict(view->verdict);
		if (view->error)
			add_wrapped(view->error, FIRST_LINE, FIRST_LINE + height,
				    COLOR_PAIR(PAIR_WARNING));
		draw_lines(view, screen, height);
		draw_pane(view, screen, FIRST_LINE + height, LINES - 1);
		draw_keys(view);
	}
	refresh();
}
