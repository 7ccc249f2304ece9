// SPDX-License-Identifier: MIT
/* freedreno's own counters, which it offers with FD_MESA_DEBUG=perfcntrs, each around one draw. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "gles_client.h"
#include "stopwatch.h"

#include <GLES2/gl2ext.h>

#define MAX_GROUPS 64
#define MAX_COUNTERS 256
#define MAX_SLOTS 32
#define NAME_SIZE 128

struct result {
	GLuint group, counter;
	uint64_t value;
};

/* GL_AMD_performance_monitor */
static struct {
	PFNGLGETPERFMONITORGROUPSAMDPROC groups;
	PFNGLGETPERFMONITORGROUPSTRINGAMDPROC group_name;
	PFNGLGETPERFMONITORCOUNTERSAMDPROC counters;
	PFNGLGETPERFMONITORCOUNTERSTRINGAMDPROC counter_name;
	PFNGLGENPERFMONITORSAMDPROC create;
	PFNGLSELECTPERFMONITORCOUNTERSAMDPROC select;
	PFNGLBEGINPERFMONITORAMDPROC begin;
	PFNGLENDPERFMONITORAMDPROC end;
	PFNGLGETPERFMONITORCOUNTERDATAAMDPROC results;
	PFNGLDELETEPERFMONITORSAMDPROC destroy;
} monitors;

#define LOOK_UP(member, name) (monitors.member = (typeof(monitors.member))eglGetProcAddress(name))

static void look_up_extension(void)
{
	if (!strstr((const char *)glGetString(GL_EXTENSIONS), "GL_AMD_performance_monitor"))
		errx(1, "the driver offers no counters");
	LOOK_UP(groups, "glGetPerfMonitorGroupsAMD");
	LOOK_UP(group_name, "glGetPerfMonitorGroupStringAMD");
	LOOK_UP(counters, "glGetPerfMonitorCountersAMD");
	LOOK_UP(counter_name, "glGetPerfMonitorCounterStringAMD");
	LOOK_UP(create, "glGenPerfMonitorsAMD");
	LOOK_UP(select, "glSelectPerfMonitorCountersAMD");
	LOOK_UP(begin, "glBeginPerfMonitorAMD");
	LOOK_UP(end, "glEndPerfMonitorAMD");
	LOOK_UP(results, "glGetPerfMonitorCounterDataAMD");
	LOOK_UP(destroy, "glDeletePerfMonitorsAMD");
}

/* Returns how many bytes of results there are. */
static GLint count_draw(GLuint monitor, GLsizei vertices, struct result results[MAX_SLOTS])
{
	GLint bytes = 0;

	monitors.begin(monitor);
	glDrawArrays(GL_POINTS, 0, vertices);
	monitors.end(monitor);
	glFinish();
	monitors.results(monitor, GL_PERFMON_RESULT_AMD, MAX_SLOTS * sizeof(*results),
			 (GLuint *)results, &bytes);
	return bytes;
}

static void measure(GLsizei vertices, GLuint group, GLuint *counters, GLint count)
{
	char group_name[NAME_SIZE], name[NAME_SIZE];
	struct result results[MAX_SLOTS];
	GLuint monitor;
	GLint bytes;

	monitors.create(1, &monitor);
	monitors.select(monitor, GL_TRUE, group, count, counters);
	bytes = count_draw(monitor, vertices, results);
	monitors.destroy(1, &monitor);

	monitors.group_name(group, NAME_SIZE, NULL, group_name);
	if ((size_t)bytes != count * sizeof(*results))
		errx(1, "%d counters of %s gave %d bytes", count, group_name, bytes);
	for (GLint i = 0; i < count; i++) {
		monitors.counter_name(group, results[i].counter, NAME_SIZE, NULL, name);
		printf("%s %s %" PRIu64 "\n", group_name, name, results[i].value);
	}
}

/* Times the first batch, and ignores the others. */
static void time_batch(GLsizei queries, GLuint group, GLuint *counters, GLint count)
{
	struct result results[MAX_SLOTS];
	static GLuint monitor;
	double start_ns;

	if (monitor)
		return;
	monitors.create(1, &monitor);
	monitors.select(monitor, GL_TRUE, group, count, counters);
	start_ns = now_ns();
	for (GLsizei i = 0; i < queries; i++)
		if ((size_t)count_draw(monitor, 1, results) != count * sizeof(*results))
			errx(1, "a query has too few results");
	print_time_of_each(start_ns, queries);
}

/* Takes as many counters of a group as it has slots. */
typedef void (*batch_fn)(GLsizei size, GLuint group, GLuint *counters, GLint count);

static void query_group(GLsizei size, GLuint group, const char *prefix, batch_fn take)
{
	GLuint counters[MAX_COUNTERS], batch[MAX_SLOTS];
	GLint total, slots, count = 0;
	char name[NAME_SIZE];

	monitors.counters(group, &total, &slots, MAX_COUNTERS, counters);
	if (total > MAX_COUNTERS || slots > MAX_SLOTS)
		errx(1, "a group has %d counters in %d slots", total, slots);
	for (GLint i = 0; i < total; i++) {
		monitors.counter_name(group, counters[i], NAME_SIZE, NULL, name);
		if (!strncmp(name, prefix, strlen(prefix)))
			batch[count++] = counters[i];
		if (count && (count == slots || i + 1 == total)) {
			take(size, group, batch, count);
			count = 0;
		}
	}
}

static void query_groups(GLsizei size, const char *prefix, batch_fn take)
{
	GLuint groups[MAX_GROUPS];
	GLint count;

	look_up_extension();
	monitors.groups(&count, MAX_GROUPS, groups);
	for (GLint i = 0; i < count && i < MAX_GROUPS; i++)
		query_group(size, groups[i], prefix, take);
}

void query_counters(GLsizei vertices, const char *prefix)
{
	query_groups(vertices, prefix, measure);
}

static void draw_and_finish(uint32_t times)
{
	for (uint32_t i = 0; i < times; i++) {
		glDrawArrays(GL_POINTS, 0, 1);
		glFinish();
	}
}

void time_queries(uint32_t queries, const char *prefix)
{
	double start_ns;

	/* The first draw compiles the shaders. */
	draw_and_finish(1);
	if (strcmp(prefix, "-") != 0) {
		query_groups((GLsizei)queries, prefix, time_batch);
		return;
	}
	start_ns = now_ns();
	draw_and_finish(queries);
	print_time_of_each(start_ns, queries);
}
