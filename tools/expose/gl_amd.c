// SPDX-License-Identifier: MIT
/* GL_AMD_performance_monitor, for apitrace. A group is a category; a counter, an offered metric. */
#include <float.h>

#include "gl.h"

/* For an absent count. An integer cannot be NaN, and apitrace would misread a shorter list. */
#define NO_COUNT UINT64_MAX

struct monitor {
	struct gl_query query; /* its plan is NULL until it begins */
	VECTOR(u32) metrics;
	bool idle; /* it has begun, but has no metric, or others hold the slots of its only one */
};

static struct gl_names monitors;

static GLuint num_groups(const struct debugger_offer *offer)
{
	return offer->categories.count - 1;
}

static GLuint group_size(const struct debugger_offer *offer, GLuint group)
{
	if (group < num_groups(offer))
		return offer->categories.at[group + 1] - offer->categories.at[group];
	gl_raise(GL_INVALID_VALUE);
	return 0;
}

static const struct perfcntr_metric_info *find_metric(const struct debugger_offer *offer,
						      GLuint group, GLuint counter)
{
	if (counter < group_size(offer, group))
		return &offer->metrics.at[offer->categories.at[group] + counter];
	gl_raise(GL_INVALID_VALUE);
	return NULL;
}

static GLenum type_of(const struct perfcntr_metric_info *metric)
{
	if (metric->kind == PERFCNTR_METRIC_COUNTER)
		return GL_UNSIGNED_INT64_AMD;
	return strcmp(metric->unit, "percent") ? GL_FLOAT : GL_PERCENTAGE_AMD;
}

static void list_numbers(GLuint count, GLint *total, GLsizei room, GLuint *numbers)
{
	if (total)
		*total = (GLint)count;
	for (GLsizei i = 0; numbers && i < room && (GLuint)i < count; i++)
		numbers[i] = i;
}

/* apitrace leaves no room for a terminator, which Mesa then leaves out too. */
static void give_string(const char *text, GLsizei room, GLsizei *length, GLchar *to)
{
	GLsizei size = (GLsizei)strlen(text);

	if (to && room > 0) {
		memcpy(to, text, min(size + 1, room));
		size = min(size, room);
	}
	if (length)
		*length = size;
}

static void get_groups(GLint *total, GLsizei room, GLuint *groups)
{
	GL_ENTER(offer);

	list_numbers(num_groups(offer), total, room, groups);
}

static GLuint count_free_slots(const struct debugger_offer *offer, const char *name)
{
	const struct perfcntr_chip *chip = perfcntr_catalog_chip(offer->catalog);
	struct perfcntr_group_info info = { .size = sizeof(info) };
	int group = perfcntr_chip_find_group(chip, name);
	GLuint count = 0;

	if (group < 0 || perfcntr_chip_describe_group(chip, group, &info))
		return UINT32_MAX;
	for (unsigned int i = 0; i < info.num_slots; i++) {
		struct perfcntr_slot_info slot = { .size = sizeof(slot) };

		count += !perfcntr_device_describe_slot(offer->device, group, i, &slot) &&
			 !slot.reserved && !slot.used;
	}
	return count;
}

/* Formulas share their inputs, so only beginning a monitor tells how many of those fit. */
static void get_counters(GLuint group, GLint *total, GLint *max_active, GLsizei room,
			 GLuint *counters)
{
	GL_ENTER(offer);
	const struct perfcntr_metric_info *first = find_metric(offer, group, 0);
	GLuint count = group_size(offer, group);

	if (!first)
		return;
	list_numbers(count, total, room, counters);
	if (max_active && first->kind == PERFCNTR_METRIC_COUNTER)
		count = min(count, count_free_slots(offer, first->category));
	if (max_active)
		*max_active = (GLint)count;
}

static void get_group_string(GLuint group, GLsizei room, GLsizei *length, GLchar *text)
{
	GL_ENTER(offer);
	const struct perfcntr_metric_info *first = find_metric(offer, group, 0);

	if (first)
		give_string(first->category, room, length, text);
}

static void get_counter_string(GLuint group, GLuint counter, GLsizei room, GLsizei *length,
			       GLchar *text)
{
	GL_ENTER(offer);
	const struct perfcntr_metric_info *metric = find_metric(offer, group, counter);

	if (metric)
		give_string(metric->name, room, length, text);
}

static void get_counter_info(GLuint group, GLuint counter, GLenum what, void *data)
{
	static const u64 counts[] = { 0, NO_COUNT - 1 };
	static const float floats[] = { -FLT_MAX, FLT_MAX }, percentages[] = { 0, 100 };
	GL_ENTER(offer);
	const struct perfcntr_metric_info *metric = find_metric(offer, group, counter);

	if (!metric)
		return;
	if (what == GL_COUNTER_TYPE_AMD)
		*(GLenum *)data = type_of(metric);
	else if (what != GL_COUNTER_RANGE_AMD)
		gl_raise(GL_INVALID_ENUM);
	else if (type_of(metric) == GL_UNSIGNED_INT64_AMD)
		memcpy(data, counts, sizeof(counts));
	else
		memcpy(data, type_of(metric) == GL_FLOAT ? floats : percentages, sizeof(floats));
}

static void forget_plan(struct monitor *monitor)
{
	gl_query_reset(&monitor->query);
	perfcntr_plan_free(monitor->query.plan);
	monitor->query.plan = NULL;
	monitor->idle = false;
}

static void generate(GLsizei count, GLuint *names)
{
	GL_ENTER(offer);

	if (count < 0)
		gl_raise(GL_INVALID_VALUE);
	for (GLsizei i = 0; i < count; i++)
		names[i] = gl_names_add(&monitors, sizeof(struct monitor));
}

static void delete_monitors(GLsizei count, GLuint *names)
{
	GL_ENTER(offer);

	if (count < 0)
		gl_raise(GL_INVALID_VALUE);
	for (GLsizei i = 0; i < count; i++) {
		struct monitor *monitor = gl_names_find(&monitors, names[i]);

		if (!monitor)
			continue;
		forget_plan(monitor);
		free(monitor->metrics.at);
		gl_names_delete(&monitors, names[i]);
	}
}

static void select_metric(struct monitor *monitor, u32 metric, bool enable)
{
	size_t i = 0;

	while (i < monitor->metrics.count && monitor->metrics.at[i] != metric)
		i++;
	if (i < monitor->metrics.count && !enable)
		monitor->metrics.at[i] = monitor->metrics.at[--monitor->metrics.count];
	else if (i == monitor->metrics.count && enable && vector_push(&monitor->metrics, metric))
		gl_raise(GL_OUT_OF_MEMORY);
}

static bool is_active(const struct monitor *monitor)
{
	return monitor->idle || gl_query_is_active(&monitor->query);
}

/* Refusing what takes two passes is how apitrace learns to replay. */
static void start(const struct debugger_offer *offer, struct monitor *monitor)
{
	struct gl_query *query = &monitor->query;

	if (!query->plan && monitor->metrics.count &&
	    offer_plan(offer->device, monitor->metrics.at, monitor->metrics.count, &query->plan))
		gl_log_blocked();
	if (query->plan && query->plan->num_passes == 1) {
		gl_query_begin(query);
		return;
	}
	forget_plan(monitor);
	/* apitrace would add passes for ever if a lone metric were refused. */
	monitor->idle = monitor->metrics.count <= 1;
	if (!monitor->idle)
		gl_raise(GL_INVALID_OPERATION);
}

/* This drops the results so far. It does not end an active monitor, which counts afresh. */
static void select_counters(GLuint name, GLboolean enable, GLuint group, GLint count,
			    GLuint *counters)
{
	GL_ENTER(offer);
	struct monitor *monitor = gl_names_find(&monitors, name);
	bool was_active = monitor && is_active(monitor);

	if (!monitor || !group_size(offer, group) || count < 0) {
		gl_raise(GL_INVALID_VALUE);
		return;
	}
	for (GLint i = 0; i < count; i++)
		if (!find_metric(offer, group, counters[i]))
			return;
	forget_plan(monitor);
	for (GLint i = 0; i < count; i++)
		select_metric(monitor, offer->categories.at[group] + counters[i], enable);
	if (was_active)
		start(offer, monitor);
}

static void begin(GLuint name)
{
	GL_ENTER(offer);
	struct monitor *monitor = gl_names_find(&monitors, name);

	if (monitor && is_active(monitor))
		gl_raise(GL_INVALID_OPERATION);
	else if (monitor)
		start(offer, monitor);
}

static void end(GLuint name)
{
	GL_ENTER(offer);
	struct monitor *monitor = gl_names_find(&monitors, name);

	if (monitor && !monitor->idle) {
		gl_query_end(&monitor->query);
	} else if (monitor) {
		monitor->idle = false;
		monitor->query.values = perfcntr_alloc(1, sizeof(double));
		if (monitor->query.values && monitor->metrics.count)
			monitor->query.values[monitor->query.count++] = NAN;
	}
}

/* Group, counter and value. Returns how many words that is. */
static size_t encode_result(const struct debugger_offer *offer, u32 metric, double value,
			    GLuint words[4])
{
	GLuint group = 0;
	float single = (float)value;
	u64 count;

	while (offer->categories.at[group + 1] <= metric)
		group++;
	words[0] = group;
	words[1] = metric - offer->categories.at[group];
	if (type_of(&offer->metrics.at[metric]) != GL_UNSIGNED_INT64_AMD) {
		memcpy(&words[2], &single, sizeof(single));
		return 3;
	}
	count = value >= 0 && value < 0x1p64 ? (u64)value : NO_COUNT;
	memcpy(&words[2], &count, sizeof(count));
	return 4;
}

/* Returns the bytes of the results that fit. With no @data it only counts them. */
static size_t encode_results(const struct debugger_offer *offer, const struct monitor *monitor,
			     size_t room, char *data)
{
	size_t used = 0;

	for (size_t i = 0; i < monitor->query.count; i++) {
		GLuint words[4];
		size_t size = sizeof(*words) * encode_result(offer, monitor->metrics.at[i],
							     monitor->query.values[i], words);

		if (size > room - used)
			break;
		if (data)
			memcpy(data + used, words, size);
		used += size;
	}
	return used;
}

static void get_data(GLuint name, GLenum what, GLsizei room, GLuint *data, GLint *written)
{
	GL_ENTER(offer);
	const struct monitor *monitor = gl_names_find(&monitors, name);
	size_t size = sizeof(*data);

	if (!monitor)
		return;
	if (what < GL_PERFMON_RESULT_AVAILABLE_AMD || what > GL_PERFMON_RESULT_AMD || !data) {
		gl_raise(data ? GL_INVALID_ENUM : GL_INVALID_OPERATION);
		return;
	}
	if (room < (GLsizei)size)
		size = 0;
	else if (what == GL_PERFMON_RESULT_AVAILABLE_AMD)
		*data = !!monitor->query.values;
	else if (what == GL_PERFMON_RESULT_SIZE_AMD)
		*data = encode_results(offer, monitor, SIZE_MAX, NULL);
	else
		size = encode_results(offer, monitor, room, (char *)data);
	if (written)
		*written = (GLint)size;
}

const struct gl_function amd_functions[] = {
	{ "glGetPerfMonitorGroupsAMD", get_groups },
	{ "glGetPerfMonitorCountersAMD", get_counters },
	{ "glGetPerfMonitorGroupStringAMD", get_group_string },
	{ "glGetPerfMonitorCounterStringAMD", get_counter_string },
	{ "glGetPerfMonitorCounterInfoAMD", get_counter_info },
	{ "glGenPerfMonitorsAMD", generate },
	{ "glDeletePerfMonitorsAMD", delete_monitors },
	{ "glSelectPerfMonitorCountersAMD", select_counters },
	{ "glBeginPerfMonitorAMD", begin },
	{ "glEndPerfMonitorAMD", end },
	{ "glGetPerfMonitorCounterDataAMD", get_data },
	{ 0 },
};
