// SPDX-License-Identifier: MIT
/* Thresholds: which changes fail a CI job. What cannot be shown to pass, fails. */
#include "diff.h"

static bool exceeds(const struct perfcntr_threshold *threshold,
		    const struct perfcntr_change *change)
{
	bool rise = change->better != PERFCNTR_BETTER_HIGHER;
	bool fall = change->better != PERFCNTR_BETTER_LOWER;

	if (threshold->direction) {
		rise = threshold->direction > 0;
		fall = !rise;
	}
	return (rise && change->percent > threshold->percent) ||
	       (fall && change->percent < -threshold->percent);
}

static int apply(struct arena *arena, const struct perfcntr_threshold *threshold,
		 struct compared *compared)
{
	struct perfcntr_change *change = &compared->change;
	double missing = 100 * compared->shortfall;

	if (change->failure || (compared->never_had_value && !threshold->name))
		return 0;
	if (change->reason)
		change->failure =
			perfcntr_arena_printf(arena, "cannot be compared: %s", change->reason);
	else if (exceeds(threshold, change) && isinf(change->percent))
		change->failure = "is no longer 0, which is past any threshold";
	else if (exceeds(threshold, change))
		change->failure = perfcntr_arena_printf(
			arena, "changed by %+.1f%%, past its threshold of %g%%", change->percent,
			threshold->percent);
	/* An amount is short by what it does not cover, which could hide the change. */
	else if (missing > threshold->percent)
		change->failure = perfcntr_arena_printf(
			arena, "cannot be compared: %.1f%% of a run is missing from it", missing);
	else
		return 0;
	return change->failure ? 0 : -ENOMEM;
}

static bool is_named_by(const struct compared *compared, const struct perfcntr_threshold *threshold)
{
	return threshold->name && !strcasecmp(threshold->name, compared->change.name);
}

/* A metric's own thresholds take the place of the general ones. */
static int gate(struct perfcntr_diff *diff, struct compared *compared)
{
	const struct perfcntr_threshold *thresholds = diff->opts.thresholds;
	bool has_own = false;
	int err = 0;

	for (size_t i = 0; i < diff->opts.num_thresholds; i++)
		has_own |= is_named_by(compared, &thresholds[i]);
	for (size_t i = 0; !err && i < diff->opts.num_thresholds; i++)
		if (has_own ? is_named_by(compared, &thresholds[i]) :
			      !thresholds[i].name && compared->selected)
			err = apply(&diff->arena, &thresholds[i], compared);
	return err;
}

int diff_apply_thresholds(struct perfcntr_diff *diff)
{
	int err = 0;

	for (size_t i = 0; i < diff->opts.num_thresholds; i++) {
		const struct perfcntr_threshold *threshold = &diff->opts.thresholds[i];
		bool found = !threshold->name;

		/* No change is past NaN, so it would pass anything. */
		if (isnan(threshold->percent))
			return perfcntr_fail(EINVAL, "a threshold is not a number");
		for (size_t m = 0; !found && m < diff->changes.count; m++)
			found = is_named_by(&diff->changes.at[m], threshold);
		if (!found)
			return perfcntr_fail(ESRCH, "a threshold names %s, which is not compared",
					     threshold->name);
	}
	for (size_t m = 0; !err && m < diff->changes.count; m++)
		err = gate(diff, &diff->changes.at[m]);
	return err;
}
