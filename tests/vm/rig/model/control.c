// SPDX-License-Identifier: MIT
/* The controls that a guest sends with gpu-model. They are listed in docs/testing.md. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "model.h"

#define MAX_WORDS 5

static void print(FILE *reply, const char *name, uint64_t value)
{
	fprintf(reply, "%s %" PRIu64 "\n", name, value);
}

static void print_stats(FILE *reply)
{
	print(reply, "powered", model.powered);
	print(reply, "enabled", model.gpu[model.layout->perfctr_cntl] & 1);
	print(reply, "hung", model.hung);
	print(reply, "ticks", model.ticks);
	print(reply, "reads", model.reads);
	print(reply, "writes", model.writes);
	print(reply, "cpu_selects", model.cpu_selects);
	print(reply, "ring_selects", model.ring_selects);
	print(reply, "submits", model.submits);
	print(reply, "resets", model.resets);
	print(reply, "zeroings", model.zeroings);
	print(reply, "buffer_words", model.buffer_words);
}

static bool parse_number(const char *word, uint64_t *number)
{
	char *end;

	*number = strtoull(word, &end, 0);
	return !*end;
}

static bool run_word(const char *word, FILE *reply)
{
	if (!strcmp(word, "freeze") || !strcmp(word, "thaw")) {
		model.frozen = !strcmp(word, "freeze");
	} else if (!strcmp(word, "busy")) {
		model.busy = true;
		rules_note_work();
	} else if (!strcmp(word, "idle")) {
		model.busy = false;
	} else if (!strcmp(word, "hang")) {
		model.hang_next = true;
	} else if (!strcmp(word, "preempt")) {
		model.preempt_next = true;
	} else if (!strcmp(word, "collapse")) {
		gmu_show_collapse();
	} else if (!strcmp(word, "stats")) {
		print_stats(reply);
	} else {
		return false;
	}
	return true;
}

static bool run_words(char **words, int count, FILE *reply)
{
	const struct slot *slot = NULL;
	uint64_t number;

	if (count == 1)
		return run_word(words[0], reply);
	if (count > 2 && parse_number(words[2], &number))
		slot = slot_by_name(words[1], number);

	if (count == 2 && !strcmp(words[0], "burst") && parse_number(words[1], &number)) {
		counters_tick(number);
	} else if (count == 3 && slot && !strcmp(words[0], "slot")) {
		print(reply, "select", slot->select);
		print(reply, "count", slot->count);
	} else if (count == 4 && slot && !strcmp(words[0], "steal") && model.powered &&
		   parse_number(words[3], &number)) {
		counters_select(select_offset(slot), slot->group->pipe, number);
	} else {
		return false;
	}
	return true;
}

void control_run(void)
{
	char line[BOARD_TEXT_SIZE], *words[MAX_WORDS], *rest = line;
	int count = 0;
	FILE *reply;

	snprintf(line, sizeof(line), "%.*s", BOARD_TEXT_SIZE - 1, model.board->text);
	while (count < MAX_WORDS && (words[count] = strtok_r(rest, " \n", &rest)))
		count++;

	model.board->text[0] = '\0';
	reply = fmemopen(model.board->text, BOARD_TEXT_SIZE, "w");
	if (!reply)
		abort();
	counters_catch_up();
	model.board->refused = !run_words(words, count, reply);
	if (model.board->refused)
		fprintf(reply, "gpu-model: no such control or slot%s\n",
			model.powered ? "" : ", or it needs the GPU to be on");
	fclose(reply);
}
