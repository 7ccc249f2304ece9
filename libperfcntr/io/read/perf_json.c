// SPDX-License-Identifier: MIT
/* A line of "perf stat -j". */
#include <math.h>

#include "perf.h"

enum {
	INTERVAL,
	VALUE,
	UNIT,
	EVENT,
	RUNNING,
	PERCENT,
	METRIC,
	METRIC_UNIT,
	TIMESTAMP,
	PLACES
};

/* In perf's order, and with the metric, which is not used, so that each key is found at once. */
static const struct key keys[] = {
	[INTERVAL] = KEY("interval"),
	[VALUE] = KEY("counter-value"),
	[UNIT] = KEY("unit"),
	[EVENT] = KEY("event"),
	[RUNNING] = KEY("event-runtime"),
	[PERCENT] = KEY("pcnt-running"),
	[METRIC] = KEY("metric-value"),
	[METRIC_UNIT] = KEY("metric-unit"),
	[TIMESTAMP] = KEY("timestamp"),
	[PLACES] = KEY("cpu"),
	KEY("core"),
	KEY("socket"),
	KEY("die"),
	KEY("cluster"),
	KEY("cache"),
	KEY("node"),
	KEY("thread"),
	KEY("cgroup"),
};

/* Whether the member is a number, or absent; then @value stays as it is. */
static bool take_optional(const struct member *member, double *value)
{
	if (member)
		*value = member_number(member);
	return !member || !isnan(*value);
}

static bool take_json_count(const struct member *const *found, struct perf_line *line)
{
	const struct member *value = found[VALUE];

	if (!member_is(value, JSON_STRING) || !member_is(found[EVENT], JSON_STRING) ||
	    (found[UNIT] && found[UNIT]->type != JSON_STRING))
		return false;
	if (found[UNIT])
		perf_set_unit(line, found[UNIT]->text, found[UNIT]->length);
	perf_set_event(line, found[EVENT]->text, found[EVENT]->length);
	return take_optional(found[INTERVAL], &line->end) &&
	       take_optional(found[TIMESTAMP], &line->end) &&
	       take_optional(found[RUNNING], &line->running_ns) &&
	       take_optional(found[PERCENT], &line->percent) &&
	       (perf_absence_length(value->text) ||
		(float_parse(value->text, value->length, &line->value) && isfinite(line->value)));
}

int perf_parse_json(struct perf_parser *parser, const struct input *input, const char *text,
		    struct perf_line *line)
{
	const struct member *found[ARRAY_SIZE(keys)];
	int err = object_parse(&parser->object, text, input->line + input->length - text,
			       JSON_DECODE_INT_AS_REAL);

	if (err == -ENOMEM)
		return -1;
	object_pick(&parser->object, keys, ARRAY_SIZE(keys), found);
	if (!found[VALUE] && !strstr(text, PERF_JSON_VALUE))
		return 0;
	if (!take_json_count(found, line))
		return input_fail(input, "this is not a whole JSON object with a count and an "
					 "event; is the file cut short, or did perf run without "
					 "LC_ALL=C?");
	for (size_t i = PLACES; i < ARRAY_SIZE(keys); i++)
		if (found[i])
			return perf_refuse_split(input);
	line->kind = PERF_COUNT;
	return 0;
}
