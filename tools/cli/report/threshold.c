// SPDX-License-Identifier: MIT
#include <math.h>

#include "threshold.h"

static int parse(const char *text, struct threshold *threshold)
{
	const char *equals = strrchr(text, '='), *number = equals ? equals + 1 : text;
	char *end;

	threshold->name = equals ? xasprintf("%.*s", (int)(equals - text), text) : NULL;
	threshold->sign = *number;
	threshold->percent = fabs(strtod(number, &end));
	if (end == number || !isfinite(threshold->percent) || equals == text ||
	    (*end && strcmp(end, "%") != 0))
		return fail_usage(
			"--threshold takes a percentage such as 5%%, or NAME=5%%, not '%s'", text);
	return 0;
}

int thresholds_parse(const struct strings *texts, struct thresholds *thresholds)
{
	thresholds->items = xcalloc(texts->count, sizeof(*thresholds->items));
	thresholds->count = texts->count;
	for (size_t i = 0; i < texts->count; i++)
		if (parse(texts->items[i], &thresholds->items[i]))
			return EXIT_USAGE;
	return 0;
}

int thresholds_check_names(const struct thresholds *thresholds, const struct strings *compared)
{
	for (size_t i = 0; i < thresholds->count; i++) {
		const char *name = thresholds->items[i].name;
		bool found = !name;

		for (size_t m = 0; m < compared->count && !found; m++)
			found = !strcasecmp(name, compared->items[m]);
		if (!found)
			return fail_usage("--threshold names %s, which is not compared", name);
	}
	return 0;
}

static bool exceeds(const struct threshold *threshold, const struct change *change)
{
	bool rise = change->better != PERFCNTR_BETTER_HIGHER;
	bool fall = change->better != PERFCNTR_BETTER_LOWER;

	/* A metric that went missing must not pass as unchanged. */
	if (isnan(change->percent))
		return threshold->name || !isnan(change->a);
	if (threshold->sign == '+' || threshold->sign == '-') {
		rise = threshold->sign == '+';
		fall = !rise;
	}
	return (rise && change->percent > threshold->percent) ||
	       (fall && change->percent < -threshold->percent);
}

/* A metric's own thresholds take the place of the general ones. */
static const struct threshold *find_exceeded(const struct thresholds *thresholds,
					     const struct change *change)
{
	const struct threshold *general = NULL;
	bool has_own = false;

	for (size_t i = 0; i < thresholds->count; i++) {
		const struct threshold *threshold = &thresholds->items[i];
		bool own = threshold->name && !strcasecmp(threshold->name, change->figure->name);

		has_own |= own;
		if (own && exceeds(threshold, change))
			return threshold;
		if (!threshold->name && exceeds(threshold, change))
			general = threshold;
	}
	return !has_own && (change->better || thresholds->watch_undirected) ? general : NULL;
}

bool thresholds_exceeded(const struct thresholds *thresholds, const struct change *change)
{
	return find_exceeded(thresholds, change);
}

int thresholds_enforce(const struct thresholds *thresholds, const struct change *change)
{
	const struct threshold *threshold = find_exceeded(thresholds, change);
	const char *name = change->figure->name;

	if (!threshold)
		return 0;
	if (isnan(change->percent))
		return fail("%s has a threshold, but no value to compare", name);
	if (isinf(change->percent))
		return fail("%s is no longer 0, which is past any threshold", name);
	return fail("%s changed by %+.1f%%, past its threshold of %g%%", name, change->percent,
		    threshold->percent);
}

void thresholds_free(struct thresholds *thresholds)
{
	for (size_t i = 0; i < thresholds->count; i++)
		free(thresholds->items[i].name);
	free(thresholds->items);
}
