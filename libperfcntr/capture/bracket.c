// SPDX-License-Identifier: MIT
#include "backend/drm/packets.h"
#include "bracket.h"
#include "registers/tables.h"

#define MAX_BRACKETS 1024U
#define CACHE_LINE 64U
#define LARGEST_PAGE 65536U

struct encoder {
	u32 *words; /* NULL to count them only */
	u32 count;
	u32 generation;
	struct bracket_pass pass;
	u64 address;
};

static void emit(struct encoder *e, u32 word)
{
	if (e->words)
		e->words[e->count] = word;
	e->count++;
}

static void emit_address(struct encoder *e, size_t offset)
{
	emit(e, (u32)(e->address + offset));
	emit(e, (u32)((e->address + offset) >> 32));
}

static void choose_pipe(struct encoder *e, u32 pipe)
{
	if (e->generation < 7)
		return;
	emit(e, command_packet(CP_THREAD_CONTROL, 1));
	emit(e, pipe);
}

static void wait_for_idle(struct encoder *e)
{
	emit(e, command_packet(CP_WAIT_FOR_IDLE, 0));
	if (e->generation < 8)
		return;
	emit(e, command_packet(CP_BARRIER, 1));
	emit(e, 1);
}

static void copy(struct encoder *e, u32 source, size_t offset)
{
	emit(e, command_packet(CP_REG_TO_MEM, 3));
	emit(e, source);
	emit_address(e, offset);
}

static void copy_timers(struct encoder *e, enum bracket_side side)
{
	u32 always_on = e->generation == 5 ? 0x4d2 : e->generation == 8 ? 0x8e7 : 0x980;

	copy(e, always_on | CP_READ_64_BITS | CP_READ_WORDS(e->generation == 5 ? 2 : 4),
	     offsetof(struct bracket_results, timers) + side * sizeof(struct bracket_timers));
}

static size_t count_offset(size_t index)
{
	return offsetof(struct bracket_results, counts) + index * sizeof(u64);
}

/* Neighbours go in one packet, as Turnip's pipeline statistics do. On a5xx nobody does that. */
static void copy_counters(struct encoder *e, enum bracket_side side)
{
	const struct capture_counter *counters = e->pass.counters;

	for (u32 i = 0, run; i < e->pass.count; i += run) {
		for (run = 1; e->generation > 5 && i + run < e->pass.count &&
			      counters[i + run].lo == counters[i].lo + 2 * run;)
			run++;
		copy(e, counters[i].lo | CP_READ_64_BITS | CP_READ_WORDS(2 * run),
		     count_offset(side * e->pass.count + i));
	}
}

static bool has_select(const struct capture_counter *counter, bool on_bv)
{
	return counter->select && (counter->pipe == PERFCNTR_PIPE_BV) == on_bv;
}

static bool has_selects(const struct encoder *e, bool on_bv)
{
	for (u32 i = 0; i < e->pass.count; i++)
		if (has_select(&e->pass.counters[i], on_bv))
			return true;
	return false;
}

/* The opening writes them. The closing reads them back, which shows a theft in between. */
static void visit_selects(struct encoder *e, enum bracket_side side, bool on_bv)
{
	const struct capture_counter *counters = e->pass.counters;

	for (u32 i = 0, run; i < e->pass.count; i += run) {
		run = 1;
		if (!has_select(&counters[i], on_bv))
			continue;
		while (i + run < e->pass.count && has_select(&counters[i + run], on_bv) &&
		       counters[i + run].select == counters[i].select + run)
			run++;
		if (side == BRACKET_CLOSING) {
			copy(e, counters[i].select | CP_READ_WORDS(run),
			     count_offset(2 * (size_t)e->pass.count) + i * sizeof(u32));
			continue;
		}
		emit(e, write_packet(counters[i].select, run));
		for (u32 j = i; j < i + run; j++)
			emit(e, counters[j].countable);
	}
}

static void visit_both_pipes(struct encoder *e, enum bracket_side side)
{
	visit_selects(e, side, false);
	if (!has_selects(e, true))
		return;
	choose_pipe(e, CP_THREAD_SYNC | CP_THREAD_BV);
	visit_selects(e, side, true);
	emit(e, command_packet(side == BRACKET_OPENING ? CP_WAIT_FOR_IDLE : CP_WAIT_MEM_WRITES, 0));
	choose_pipe(e, CP_THREAD_SYNC | CP_THREAD_BR);
}

static void encode_opening(struct encoder *e)
{
	if (has_selects(e, false) || has_selects(e, true)) {
		visit_both_pipes(e, BRACKET_OPENING);
		wait_for_idle(e);
	}
	copy_counters(e, BRACKET_OPENING);
	copy_timers(e, BRACKET_OPENING);
}

static void encode_closing(struct encoder *e)
{
	copy_timers(e, BRACKET_CLOSING);
	copy_counters(e, BRACKET_CLOSING);
	visit_both_pipes(e, BRACKET_CLOSING);
	emit(e, command_packet(CP_WAIT_MEM_WRITES, 0));
	emit(e, command_packet(CP_MEM_WRITE, 3));
	emit_address(e, offsetof(struct bracket_results, done));
	emit(e, 1);
}

/* By bisection, since the reader needs it for each submit. */
static u32 count_before(const struct capture_setup *setup, u32 pass)
{
	u32 low = 0, high = setup->num_counters;

	if (!pass || (high && setup->counters[high - 1].pass < pass))
		return pass ? high : 0;
	while (low < high) {
		u32 middle = (low + high) / 2;

		if (setup->counters[middle].pass < pass)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

struct bracket_pass perfcntr_bracket_pass(const struct capture_setup *setup, u32 pass)
{
	u32 first = count_before(setup, pass);

	return (struct bracket_pass){ setup->counters + first,
				      count_before(setup, pass + 1) - first };
}

u32 perfcntr_bracket_encode(const struct capture_setup *setup, u32 pass, enum bracket_side side,
			    u64 address, u32 *words)
{
	struct encoder e = {
		.words = words,
		.generation = setup->generation,
		.pass = perfcntr_bracket_pass(setup, pass),
		.address = address,
	};

	/* A submit starts on both pipes and must end there. One of them does the copying. */
	choose_pipe(&e, CP_THREAD_SYNC | CP_THREAD_BR);
	wait_for_idle(&e);
	if (side == BRACKET_OPENING)
		encode_opening(&e);
	else
		encode_closing(&e);
	choose_pipe(&e, CP_THREAD_SYNC | CP_THREAD_BOTH);
	return e.count;
}

static u32 round_up_to(size_t size, u32 unit)
{
	return (size + unit - 1) / unit * unit;
}

struct bracket_layout perfcntr_bracket_layout(const struct capture_setup *setup)
{
	u32 most_counters = 0, most_words[BRACKET_SIDES] = { 0 };
	struct bracket_layout layout;

	for (u32 pass = 0; pass < setup->num_passes; pass++) {
		most_counters = max(most_counters, perfcntr_bracket_pass(setup, pass).count);
		for (int side = 0; side < BRACKET_SIDES; side++) {
			u32 words = perfcntr_bracket_encode(setup, pass, side, 0, NULL);

			most_words[side] = max(most_words[side], words);
		}
	}
	layout.stride = round_up_to(
		count_offset(2 * (size_t)most_counters) + most_counters * sizeof(u32), CACHE_LINE);
	for (int side = 0; side < BRACKET_SIDES; side++) {
		layout.commands[side] = layout.stride;
		layout.stride += round_up_to(most_words[side] * sizeof(u32), CACHE_LINE);
	}
	layout.num_brackets = min(MAX_BRACKETS, BRACKET_BUFFER_MAX / layout.stride);
	layout.buffer_size = round_up_to((size_t)layout.num_brackets * layout.stride, LARGEST_PAGE);
	return layout;
}
