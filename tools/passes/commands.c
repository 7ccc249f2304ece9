// SPDX-License-Identifier: MIT
#include <pthread.h>

#include "commands.h"

#define BUCKETS 1021
#define MAX_STEPS (1 << 18) /* in all of a device's buffers */
#define MAX_QUEUES 16
#define MAX_LABELS 64U
#define MAX_LEVELS 8

/* What a command buffer holds, as far as it bears on the passes and their names. */
struct step {
	enum {
		PASS,
		LABEL,
		LABEL_END,
		SECONDARY
	} type;
	u32 query;
	const char *kind;
	char *label;
	VkCommandBuffer secondary;
};

struct recording {
	struct recording *next;
	VkCommandBuffer buffer;
	VkCommandPool pool;
	VECTOR(struct step) steps;
	u32 open_query;
	bool cut_short; /* there was no room for some of its steps */
};

/* A ring of the innermost labels that are open, since a program may leave one open in each frame. */
struct labels {
	VkQueue queue;
	u32 top, count;
	char names[MAX_LABELS][CAPTURE_NAME_MAX];
};

struct commands {
	pthread_mutex_t lock;
	struct queries *queries;
	size_t num_steps;
	struct recording *buckets[BUCKETS];
	struct labels labels[MAX_QUEUES];
};

static bool lock(struct commands *commands)
{
	return commands && !pthread_mutex_lock(&commands->lock);
}

static void unlock(struct commands *commands)
{
	pthread_mutex_unlock(&commands->lock);
}

static struct recording **find(struct commands *commands, VkCommandBuffer buffer)
{
	struct recording **at = &commands->buckets[(uintptr_t)buffer % BUCKETS];

	while (*at && (*at)->buffer != buffer)
		at = &(*at)->next;
	return at;
}

struct commands *commands_new(struct queries *queries)
{
	struct commands *commands = queries ? calloc(1, sizeof(*commands)) : NULL;

	if (commands) {
		pthread_mutex_init(&commands->lock, NULL);
		commands->queries = queries;
	} else if (queries) {
		queries_free(queries);
	}
	return commands;
}

void commands_add(struct commands *commands, VkCommandPool pool, VkCommandBuffer buffer)
{
	struct recording *recording;

	if (!lock(commands))
		return;
	recording = malloc(sizeof(*recording));
	if (recording) {
		*recording = (struct recording){ .buffer = buffer,
						 .pool = pool,
						 .open_query = NO_QUERY };
		*find(commands, buffer) = recording;
	}
	unlock(commands);
}

static void forget(struct commands *commands, struct recording **at, bool freed)
{
	struct recording *recording = *at;

	for (size_t i = 0; i < recording->steps.count; i++) {
		if (recording->steps.at[i].type == PASS)
			queries_give_back(commands->queries, recording->steps.at[i].query);
		free(recording->steps.at[i].label);
	}
	commands->num_steps -= recording->steps.count;
	free(recording->steps.at);
	memset(&recording->steps, 0, sizeof(recording->steps));
	recording->cut_short = false;
	recording->open_query = NO_QUERY;
	if (freed) {
		*at = recording->next;
		free(recording);
	}
}

void commands_reset(struct commands *commands, VkCommandBuffer buffer, bool freed)
{
	struct recording **at;

	if (!lock(commands))
		return;
	at = find(commands, buffer);
	if (*at && (*at)->steps.count)
		queries_collect(commands->queries);
	if (*at)
		forget(commands, at, freed);
	unlock(commands);
}

/* VK_NULL_HANDLE stands for every pool. */
static void forget_pool(struct commands *commands, VkCommandPool pool, bool freed)
{
	queries_collect(commands->queries);
	for (size_t i = 0; i < BUCKETS; i++) {
		for (struct recording **at = &commands->buckets[i]; *at;) {
			bool matches = !pool || (*at)->pool == pool;

			if (matches)
				forget(commands, at, freed);
			if (!matches || !freed)
				at = &(*at)->next;
		}
	}
}

void commands_reset_pool(struct commands *commands, VkCommandPool pool, bool freed)
{
	if (!pool || !lock(commands))
		return;
	forget_pool(commands, pool, freed);
	unlock(commands);
}

void commands_free(struct commands *commands)
{
	if (!commands)
		return;
	forget_pool(commands, VK_NULL_HANDLE, true);
	queries_collect(commands->queries);
	queries_free(commands->queries);
	pthread_mutex_destroy(&commands->lock);
	free(commands);
}

/* Returns NULL if there is no room, and then for the rest of the buffer. */
static struct step *add_step(struct commands *commands, struct recording *recording,
			     struct step step)
{
	if (!recording)
		return NULL;
	if (recording->cut_short || commands->num_steps == MAX_STEPS ||
	    vector_push(&recording->steps, step)) {
		recording->cut_short = true;
		return NULL;
	}
	commands->num_steps++;
	return &recording->steps.at[recording->steps.count - 1];
}

void commands_begin_pass(struct commands *commands, VkCommandBuffer buffer, const char *kind,
			 VkRenderingFlags flags)
{
	struct recording *recording;
	u32 query = NO_QUERY;
	struct step *step;

	if (flags & VK_RENDERING_RESUMING_BIT || !link_wants(CAPTURE_PASSES) || !lock(commands))
		return;
	recording = *find(commands, buffer);
	step = add_step(commands, recording, (struct step){ PASS, NO_QUERY, .kind = kind });
	/* Vulkan allows no command between the parts of a suspended pass, so a query cannot end. */
	if (flags & VK_RENDERING_SUSPENDING_BIT)
		EXPLAIN("it is suspended and resumed");
	else if (step)
		query = step->query = recording->open_query = queries_take(commands->queries);
	unlock(commands);
	queries_begin(commands->queries, buffer, query);
}

void commands_end_pass(struct commands *commands, VkCommandBuffer buffer)
{
	struct recording *recording;
	u32 query = NO_QUERY;

	if (!lock(commands))
		return;
	recording = *find(commands, buffer);
	if (recording) {
		query = recording->open_query;
		recording->open_query = NO_QUERY;
	}
	unlock(commands);
	queries_end(commands->queries, buffer, query);
}

void commands_label(struct commands *commands, VkCommandBuffer buffer, const char *name)
{
	char copy[CAPTURE_NAME_MAX];
	struct step *step;

	if (!lock(commands))
		return;
	link_copy_name(copy, name, SIZE_MAX);
	step = add_step(commands, *find(commands, buffer),
			(struct step){ .type = name ? LABEL : LABEL_END });
	if (step && name)
		step->label = strdup(copy);
	unlock(commands);
}

void commands_execute(struct commands *commands, VkCommandBuffer buffer, VkCommandBuffer secondary)
{
	if (!lock(commands))
		return;
	add_step(commands, *find(commands, buffer),
		 (struct step){ SECONDARY, .secondary = secondary });
	unlock(commands);
}

static struct labels *labels_of(struct commands *commands, VkQueue queue)
{
	for (struct labels *labels = commands->labels; labels < commands->labels + MAX_QUEUES;
	     labels++) {
		if (!labels->queue)
			labels->queue = queue;
		if (labels->queue == queue)
			return labels;
	}
	return NULL;
}

static void follow_label(struct labels *labels, const struct step *step)
{
	if (step->type == LABEL) {
		labels->top = (labels->top + 1) % MAX_LABELS;
		labels->count = min(labels->count + 1, MAX_LABELS);
		link_copy_name(labels->names[labels->top], step->label, SIZE_MAX);
	} else if (labels->count) {
		labels->top = (labels->top + MAX_LABELS - 1) % MAX_LABELS;
		labels->count--;
	}
}

static const char *name_of(const struct labels *labels, const struct step *pass)
{
	bool named = labels && labels->count && *labels->names[labels->top];

	return named ? labels->names[labels->top] : pass->kind;
}

/* Returns how many rows it will give. */
static u32 follow(struct commands *commands, VkQueue queue, VkCommandBuffer buffer, u32 nesting)
{
	const struct recording *recording = nesting < MAX_LEVELS ? *find(commands, buffer) : NULL;
	struct labels *labels = labels_of(commands, queue);
	u32 count = 0;

	for (size_t i = 0; recording && i < recording->steps.count; i++) {
		const struct step *step = &recording->steps.at[i];

		if (step->type == SECONDARY) {
			count += follow(commands, queue, step->secondary, nesting + 1);
		} else if (step->type == PASS) {
			queries_expect(commands->queries, queue, step->query,
				       name_of(labels, step));
			count++;
		} else if (labels) {
			follow_label(labels, step);
		}
	}
	if (recording && !recording->cut_short)
		return count;
	EXPLAIN("there was no room to follow its command buffer");
	queries_expect(commands->queries, queue, NO_QUERY, "unread");
	if (labels)
		labels->count = 0;
	return count + 1;
}

void commands_submit(struct commands *commands, VkQueue queue, VkCommandBuffer buffer)
{
	if (!lock(commands))
		return;
	link_expect_passes(follow(commands, queue, buffer, 0));
	unlock(commands);
}

void commands_submitted(struct commands *commands, VkQueue queue)
{
	if (!lock(commands))
		return;
	queries_submitted(commands->queries, queue);
	unlock(commands);
}

void commands_collect(struct commands *commands)
{
	if (!lock(commands))
		return;
	queries_collect(commands->queries);
	unlock(commands);
}
