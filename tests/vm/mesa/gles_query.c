// SPDX-License-Identifier: MIT
/* freedreno's own counters, which it offers with FD_MESA_DEBUG=perfcntrs, each around one draw. */
#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>

#include "gles_client.h"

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

static void measure(GLsizei vertices, GLuint group, GLuint *counters, GLint count)
{
	char group_name[NAME_SIZE], name[NAME_SIZE];
	struct result results[MAX_SLOTS];
	GLuint monitor;
	GLint bytes = 0;

	monitors.create(1, &monitor);
	monitors.select(monitor, GL_TRUE, group, count, counters);
	monitors.begin(monitor);
	glDrawArrays(GL_POINTS, 0, vertices);
	monitors.end(monitor);
	glFinish();
	monitors.results(monitor, GL_PERFMON_RESULT_AMD, sizeof(results), (GLuint *)results,
			 &bytes);
	monitors.destroy(1, &monitor);

	monitors.group_name(group, NAME_SIZE, NULL, group_name);
	if ((size_t)bytes != count * sizeof(*results))
		errx(1, "%d counters of %s gave %d bytes", count, group_name, bytes);
	for (GLint i = 0; i < count; i++) {
		monitors.counter_name(group, results[i].counter, NAME_SIZE, NULL, name);
		printf("%s %s %" PRIu64 "\n", group_name, name, results[i].value);
	}
}

static void query_group(GLsizei vertices, GLuint group, const char *prefix)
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
			measure(vertices, group, batch, count);
			count = 0;
		}
	}
}

void query_counters(GLsizei vertices, const char *prefix)
{
	GLuint groups[MAX_GROUPS];
	GLint count;

	look_up_extension();
	monitors.groups(&count, MAX_GROUPS, groups);
	for (GLint i = 0; i < count && i < MAX_GROUPS; i++)
		query_group(vertices, groups[i], prefix);
}
