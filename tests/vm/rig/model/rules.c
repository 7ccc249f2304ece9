// SPDX-License-Identifier: MIT
/* What would harm a real GPU. Each report fails the run. */
#include <stdarg.h>
#include <stdio.h>

#include "model.h"

#define MAX_REPORTS 20
#define GBIF_FIRST 0x3c00
#define GBIF_LAST 0x3cff

/*
 * Work can always arrive between a module's look at the status and its write, so new work does not
 * outdate the look at once, but when the module next reads a counter.
 */
static enum {
	NOT_SEEN_IDLE,
	SEEN_IDLE,
	SEEN_IDLE_BEFORE_WORK
} last_look;

void report(const char *format, ...)
{
	static int count;
	va_list args;

	if (count == MAX_REPORTS)
		return;
	count++;
	va_start(args, format);
	vdprintf(model.report_fd, format, args);
	va_end(args);
	dprintf(model.report_fd, "\n");
}

void rules_note_work(void)
{
	if (last_look == SEEN_IDLE)
		last_look = SEEN_IDLE_BEFORE_WORK;
}

void rules_note_reset(void)
{
	last_look = NOT_SEEN_IDLE;
}

void rules_check_reserved(uint32_t offset, const char *writer)
{
	const struct slot *slot = slot_by_select(offset);

	if (slot->index == 0 && slot->group->flags & FIRST_RESERVED)
		report("%s wrote the select of reserved slot %s 0", writer,
		       group_names[slot->group_number]);
}

static void check_store(uint32_t offset)
{
	const struct slot *slot = slot_by_select(offset);

	if (!slot) {
		if (offset != model.layout->aperture || model.generation != 7)
			report("a module wrote register %#x, which is not a select", offset);
		return;
	}
	rules_check_reserved(offset, "a module");
	if (slot->group->flags & UNSAFE_WHEN_BUSY && last_look == NOT_SEEN_IDLE)
		report("a module wrote the select of %s %u without having seen the GPU idle",
		       group_names[slot->group_number], slot->index);
}

static void note_load(uint32_t offset)
{
	if (offset == model.layout->status)
		last_look = model.gpu[offset] ? NOT_SEEN_IDLE : SEEN_IDLE;
	else if (last_look == SEEN_IDLE_BEFORE_WORK && slot_by_counter(offset))
		last_look = NOT_SEEN_IDLE;
}

static bool is_reachable(uint32_t offset)
{
	/* The bus interface is in CX, and on a8xx msm sets it up before it starts the GMU. */
	if (model.generation == 8 && offset >= GBIF_FIRST && offset <= GBIF_LAST)
		return model.board->powered[BOARD_CX];
	return model.powered && (model.generation > 5 || model.board->clocked);
}

void rules_check_access(uint32_t offset, bool store, bool by_msm)
{
	/* The model's interrupts travel through a socket, and can arrive after the power has gone. */
	bool late_interrupt =
		by_msm && (offset == model.layout->int_status || offset == model.layout->int_clear);

	if (!is_reachable(offset) && !late_interrupt)
		report("%s %s register %#x while the GPU was off", by_msm ? "msm" : "a module",
		       store ? "wrote" : "read", offset);
	else if (!by_msm)
		(store ? check_store : note_load)(offset);
}
