// SPDX-License-Identifier: GPL-2.0 OR MIT
/* The PMU's events folder in sysfs, which is what "perf list" shows. */
#include <linux/device.h>
#include <linux/overflow.h>
#include <linux/slab.h>
#include <linux/string_helpers.h>

#include "pmu.h"

struct event_attr {
	struct device_attribute attr;
	u32 config;
	char name[68];
};

struct perfcntr_pmu_events {
	struct attribute_group group;
	u32 count;
	struct event_attr attrs[];
};

static ssize_t event_show(struct device *dev, struct device_attribute *attr, char *buffer)
{
	u32 config = container_of(attr, struct event_attr, attr)->config;

	if (config == PERFCNTR_PMU_GAPS)
		return sysfs_emit(buffer, "gap=1\n");
	return sysfs_emit(buffer, "group=%u,countable=%u\n", config >> PERFCNTR_PMU_GROUP_SHIFT,
			  (u16)config);
}

static void add_event(struct perfcntr_pmu_events *events, const char *prefix, const char *name,
		      u32 config)
{
	struct event_attr *event = &events->attrs[events->count];

	snprintf(event->name, sizeof(event->name), "%s%s", prefix, name);
	string_upper(event->name, event->name);
	event->config = config;
	sysfs_attr_init(&event->attr.attr);
	event->attr.attr.name = event->name;
	event->attr.attr.mode = 0444;
	event->attr.show = event_show;
	events->group.attrs[events->count++] = &event->attr.attr;
}

static void events_free(struct perfcntr_pmu_events *events)
{
	kvfree(events->group.attrs);
	kvfree(events);
}

struct perfcntr_pmu_events *perfcntr_pmu_events_add(struct kobject *parent,
						    const struct perfcntr_generation *gen)
{
	u32 i, j, count = gen->num_counters + 1;
	struct perfcntr_pmu_events *events;
	int err = -ENOMEM;

	events = kvzalloc(struct_size(events, attrs, count), GFP_KERNEL);
	if (!events)
		return ERR_PTR(err);
	events->group.name = "events";
	events->group.attrs = kvcalloc(count + 1, sizeof(*events->group.attrs), GFP_KERNEL);
	if (!events->group.attrs)
		goto free;

	add_event(events, "", "GAPS", PERFCNTR_PMU_GAPS);
	for (i = 0; i < gen->num_groups; i++) {
		const struct perfcntr_group_table *group = &gen->groups[i];

		for (j = 0; j < group->num_countables; j++)
			add_event(events, group->twin ? "BV_" : "", group->countables[j].name,
				  i << PERFCNTR_PMU_GROUP_SHIFT | group->countables[j].id);
	}
	err = sysfs_create_group(parent, &events->group);
	if (!err)
		return events;
free:
	events_free(events);
	return ERR_PTR(err);
}

void perfcntr_pmu_events_remove(struct kobject *parent, struct perfcntr_pmu_events *events)
{
	sysfs_remove_group(parent, &events->group);
	events_free(events);
}
