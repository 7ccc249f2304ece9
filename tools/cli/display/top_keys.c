// SPDX-License-Identifier: MIT
/* top's main loop. */
#include <curses.h>
#include <poll.h>
#include <unistd.h>

#include "top.h"

#define KEY_LATENCY_MS 40
#define KEY_ESCAPE 27

static void move_selection(const struct view *view, struct screen *screen, long lines)
{
	long target = (long)screen->selected + lines;

	if (target >= (long)view->num_lines)
		target = (long)view->num_lines - 1;
	screen->selected = target < 0 ? 0 : target;
}

static void switch_tab(struct view *view, struct screen *screen, int step)
{
	view_switch(view, (view->tab + view->num_tabs + step) % view->num_tabs);
	*screen = (struct screen){ .help = screen->help };
	/* Selecting may have written a note over the screen. */
	clearok(curscr, TRUE);
}

static void handle_key(struct view *view, struct screen *screen, int key)
{
	switch (key) {
	case KEY_RIGHT:
	case '\t':
		switch_tab(view, screen, 1);
		break;
	case KEY_LEFT:
	case KEY_BTAB:
		switch_tab(view, screen, -1);
		break;
	case KEY_DOWN:
	case 'j':
		move_selection(view, screen, 1);
		break;
	case KEY_UP:
	case 'k':
		move_selection(view, screen, -1);
		break;
	case KEY_NPAGE:
		move_selection(view, screen, LINES / 2);
		break;
	case KEY_PPAGE:
		move_selection(view, screen, -LINES / 2);
		break;
	case 'p':
	case ' ':
		view->paused = !view->paused;
		break;
	case 'u':
		view->hide_processes = !view->hide_processes;
		break;
	case '?':
	case 'h':
	case '\n':
		screen->help = !screen->help;
		break;
	case KEY_ESCAPE:
		screen->help = false;
		break;
	default:
		break;
	}
}

/*
 * Passes take turns only while a query is read, so wait in the read. But a read on a virtual clock
 * never waits, so there the wait is for a key.
 */
static int next_key(struct view *view, bool *changed)
{
	bool paced_by_device = view->query && !view->device.virtual_clock;

	timeout(paced_by_device ? 0 : KEY_LATENCY_MS);
	*changed = view_update(view, KEY_LATENCY_MS * 1000000L);
	return getch();
}

/* SIGHUP may never come, as under nohup, and getch() takes a hang-up for "no key". */
static bool terminal_is_gone(void)
{
	struct pollfd terminal = { .fd = STDIN_FILENO };

	return poll(&terminal, 1, 0) > 0;
}

int top_interact(struct view *view)
{
	struct screen screen = { 0 };
	bool changed = true;
	SCREEN *terminal;
	int key = ERR;

	signals_catch();
	terminal = newterm(NULL, stdout, stdin);
	if (!terminal)
		return fail("top cannot use this terminal; check TERM");
	cbreak();
	noecho();
	keypad(stdscr, TRUE);
	set_escdelay(KEY_LATENCY_MS);
	curs_set(0);
	draw_init();

	while (key != 'q' && !signals_want_end() && !terminal_is_gone()) {
		handle_key(view, &screen, key);
		if (changed || key != ERR)
			draw(view, &screen);
		key = next_key(view, &changed);
	}
	endwin();
	delscreen(terminal);
	return 0;
}
