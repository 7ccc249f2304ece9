// SPDX-License-Identifier: MIT
/* Planning for an OProfile table: one bank, with a mode for each fixed group of events. */
#include <stdlib.h>

#include "plan.h"

/* POWER counts one group at a time, and has one pair of kernel and user flags for all of it. */
struct mode {
	int group;
	unsigned int flags;
};

struct planner {
	const struct perfcntr_events *events;
	const char *const *names;
	struct perfcntr_request request;
	size_t *matches; /* room for the whole table */
	size_t *firsts; /* for each name, the first that is the same */
	struct names by_name;
	struct mode *modes;
};

/* From NAME:count:mask:kernel:user, a bit for each flag that is turned off. */
static unsigned int flags_of(const char *name)
{
	unsigned int flags = 0;

	for (unsigned int field = 1; (name = strchr(name, ':')); field++) {
		name++;
		if ((field == 3 || field == 4) && *name == '0')
			flags |= 1U << field;
	}
	return flags;
}

static int match(const struct planner *planner, size_t input)
{
	return perfcntr_events_match(planner->events, planner->names[input], planner->matches,
				     perfcntr_events_count(planner->events));
}

static struct perfcntr_event_info matched(const struct planner *planner, int index)
{
	struct perfcntr_event_info info = { .size = sizeof(info) };

	perfcntr_events_describe(planner->events, planner->matches[index], &info);
	return info;
}

static bool in_mode(const struct mode *mode, int group, unsigned int flags)
{
	return group < 0 || (mode->group == group && mode->flags == flags);
}

static int find_modes(struct planner *planner, size_t input)
{
	size_t *num_modes = &planner->request.problem.num_modes;
	unsigned int flags = flags_of(planner->names[input]);
	int count = match(planner, input);

	for (int i = 0; i < count; i++) {
		int group = matched(planner, i).group;
		size_t mode = 0;

		while (mode < *num_modes && !in_mode(&planner->modes[mode], group, flags))
			mode++;
		if (group >= 0 && mode == *num_modes)
			planner->modes[(*num_modes)++] = (struct mode){ group, flags };
	}
	return min(count, 0);
}

static int describe_input(struct planner *planner, size_t input)
{
	struct perfcntr_problem *problem = &planner->request.problem;
	unsigned int flags = flags_of(planner->names[input]);
	int first = perfcntr_names_find(&planner->by_name, planner->names[input]);
	int count = match(planner, input);

	if (count < 0)
		return count;
	planner->firsts[input] = first < 0 ? input : (size_t)first;
	problem->demands[input] = (struct perfcntr_demand){ &planner->firsts[input], 1 };
	for (int i = 0; i < count; i++) {
		struct perfcntr_event_info event = matched(planner, i);

		for (size_t mode = 0; mode < problem->num_modes; mode++)
			if (in_mode(&planner->modes[mode], event.group, flags))
				problem->slots[input * problem->num_modes + mode] |= event.slots;
	}
	return first < 0 ?
		       perfcntr_names_set(&planner->by_name, planner->names[input], (int)input) :
		       0;
}

static int label(const void *context, struct perfcntr_placement *placement)
{
	const struct planner *planner = context;
	const char *asked = planner->names[placement->input];
	int count = match(planner, placement->input);

	for (int i = 0; i < count; i++) {
		struct perfcntr_event_info event = matched(planner, i);

		if (!(event.slots >> placement->slot & 1) ||
		    !in_mode(&planner->modes[placement->mode], event.group, flags_of(asked)))
			continue;
		if (event.group >= 0)
			snprintf(placement->group, sizeof(placement->group), "GRP%d", event.group);
		if (asprintf(&placement->name, "%s%s", event.name, asked + strcspn(asked, ":")) >=
		    0)
			return 0;
		placement->name = NULL;
		break;
	}
	return perfcntr_no_memory();
}

static int plan_events(struct planner *planner, struct perfcntr_plan *plan)
{
	struct perfcntr_problem *problem = &planner->request.problem;
	int err = 0;

	for (size_t i = 0; i < plan->num_outputs && !err; i++)
		err = find_modes(planner, i);
	problem->num_modes = max(problem->num_modes, 1);
	if (!err)
		err = perfcntr_problem_alloc(problem);
	for (size_t i = 0; i < plan->num_outputs && !err; i++)
		err = describe_input(planner, i);
	if (err)
		return err;
	err = perfcntr_plan_solve(plan, &planner->request);
	if (err == -E2BIG)
		return perfcntr_fail(E2BIG, "the table lists no counter that can take %s",
				     planner->names[planner->request.misfit.demand]);
	return err;
}

int perfcntr_plan_new_for_events(const struct perfcntr_events *events, const char *const *names,
				 size_t count, struct perfcntr_plan **plan)
{
	size_t room = perfcntr_events_count(events) + 1;
	struct planner planner = {
		.events = events,
		.names = names,
		.request = { .problem = { .num_banks = 1,
					  .num_counters = count,
					  .num_demands = count },
			     .label = label,
			     .context = &planner },
		.matches = calloc(room, sizeof(*planner.matches)),
		.firsts = calloc(count + 1, sizeof(*planner.firsts)),
		.modes = calloc(room, 4 * sizeof(*planner.modes)), /* for each pair of flags */
	};
	struct perfcntr_plan *made = NULL;
	int err = perfcntr_plan_alloc(count, &made);

	if (!planner.matches || !planner.firsts || !planner.modes)
		err = perfcntr_no_memory();
	if (!err)
		err = plan_events(&planner, made);
	perfcntr_problem_release(&planner.request.problem);
	free(planner.matches);
	free(planner.firsts);
	free(planner.modes);
	perfcntr_names_free(&planner.by_name);
	if (err)
		perfcntr_plan_free(made);
	else
		*plan = made;
	return err;
}
