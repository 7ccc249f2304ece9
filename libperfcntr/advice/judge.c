// SPDX-License-Identifier: MIT
/* From a part's figures, through the rules, to a verdict with its evidence and doubts. */
#include "adviser.h"

#define GAP_STATUSES                                                             \
	(1U << PERFCNTR_PARTIAL | 1U << PERFCNTR_ASLEEP | 1U << PERFCNTR_RESET | \
	 1U << PERFCNTR_STOLEN | 1U << PERFCNTR_LOST)

struct range {
	double least, most;
};

const char *perfcntr_bound_name(enum perfcntr_bound bound)
{
	return (unsigned int)bound < NUM_BOUNDS ? perfcntr_bound_texts[bound].name : NULL;
}

static const struct level *deciding_level(const struct condition *condition,
					  const struct figures *figures)
{
	for (size_t i = 0; i < condition->num_levels; i++)
		if (!isnan(figures->values[condition->levels[i].figure]))
			return &condition->levels[i];
	return NULL;
}

static bool is_known_true(const struct condition *condition, const struct figures *figures)
{
	const struct level *level = deciding_level(condition, figures);

	return level && (figures->values[level->figure] >= level->at_least) != condition->negated;
}

static bool is_excepted(const struct rule *rule, const struct figures *figures)
{
	for (size_t i = 0; i < rule->num_unless; i++)
		if (is_known_true(&rule->unless[i], figures))
			return true;
	return false;
}

static bool holds(const struct rule *rule, const struct figures *figures)
{
	for (size_t i = 0; i < rule->num_when; i++)
		if (!is_known_true(&rule->when[i], figures))
			return false;
	return !is_excepted(rule, figures);
}

/*
 * What a percentage of time may be over the whole part. Even PERFCNTR_ASLEEP bounds it no better:
 * the GPU may have worked for all but an instant of such a sample.
 */
static struct range range_with_gaps(const struct figures *figures, size_t figure)
{
	double least = figures->values[figure] * figures->covered[figure];

	return (struct range){ least, least + 100 * (1 - figures->covered[figure]) };
}

/* For a rule that finds an idle GPU: the level that the gaps could tip either way, or NULL. */
static const struct level *level_left_open(const struct rule *rule, const struct figures *figures)
{
	if (rule->bound != PERFCNTR_BOUND_IDLE || is_excepted(rule, figures))
		return NULL;
	for (size_t i = 0; i < rule->num_when; i++) {
		const struct level *level = deciding_level(&rule->when[i], figures);
		struct range range;

		if (!level)
			continue;
		range = range_with_gaps(figures, level->figure);
		if (range.least < level->at_least && range.most >= level->at_least)
			return level;
	}
	return NULL;
}

/* No unit is the limit of a GPU that may have been idle. */
static const struct rule *first_rule(const struct figures *figures)
{
	bool may_be_idle = false;

	for (size_t i = 0; i < perfcntr_num_rules; i++) {
		const struct rule *rule = &perfcntr_rules[i];

		if (level_left_open(rule, figures))
			may_be_idle = true;
		else if (holds(rule, figures))
			return may_be_idle && rule->bound != PERFCNTR_BOUND_IDLE ? NULL : rule;
	}
	return NULL;
}

enum perfcntr_bound perfcntr_judge(const struct figures *figures)
{
	const struct rule *rule = first_rule(figures);

	return rule ? rule->bound : PERFCNTR_BOUND_UNCLEAR;
}

/* Only what was counted: the GPU may have been off in a gap. */
void perfcntr_part_set_gpu_time(struct part *part)
{
	const struct figures *figures = &part->figures;
	const struct level *level = deciding_level(&perfcntr_gpu_is_busy, figures);
	double share;

	if (!level || !part->duration_ns)
		return;
	share = fmin(fmax(figures->values[level->figure] / 100, 0), 1) *
		figures->covered[level->figure];
	part->gpu_ns = (uint64_t)fmin((double)part->duration_ns * share, 0x1p63);
	part->has_gpu_time = true;
	part->gpu_time_is_partial = figures->status[level->figure] == PERFCNTR_PARTIAL;
}

static uint32_t other_bounds(const struct figures *figures, enum perfcntr_bound bound)
{
	uint32_t bounds = 0;

	for (size_t i = 0; bound != PERFCNTR_BOUND_IDLE && i < perfcntr_num_rules; i++)
		if (perfcntr_rules[i].bound != bound && holds(&perfcntr_rules[i], figures))
			bounds |= 1U << perfcntr_rules[i].bound;
	return bounds;
}

/* Returns whether it added a mean of rows in place of a total. */
static bool add_evidence(struct perfcntr_adviser *adviser, const struct part *part, size_t figure,
			 double threshold)
{
	size_t *count = &adviser->verdict.num_evidence;

	if (*count == PERFCNTR_MAX_EVIDENCE || isnan(part->figures.values[figure]))
		return false;
	for (size_t i = 0; i < *count; i++)
		if (adviser->evidence[i].metric == perfcntr_figure_names[figure])
			return false;
	adviser->evidence[(*count)++] = (struct perfcntr_evidence){
		.metric = perfcntr_figure_names[figure],
		.value = part->figures.values[figure],
		.threshold = threshold,
		.status = part->figures.status[figure],
	};
	return adviser->averaged[figure] && part->num_rows > 1;
}

void perfcntr_add_doubt(struct perfcntr_adviser *adviser, const char *sentence)
{
	size_t length = strlen(adviser->doubt);

	snprintf(adviser->doubt + length, sizeof(adviser->doubt) - length, "%s%s",
		 length ? " " : "", sentence);
}

static bool needs_lacking_figure(const struct perfcntr_adviser *adviser,
				 const struct condition *condition)
{
	for (size_t i = 0; i < condition->num_levels; i++)
		if (adviser->lacking[condition->levels[i].figure])
			return true;
	return false;
}

/* Whether the rule fails only for want of figures that could have been measured. */
static bool might_hold(const struct perfcntr_adviser *adviser, const struct rule *rule,
		       const struct figures *figures)
{
	for (size_t i = 0; i < rule->num_when; i++) {
		const struct condition *condition = &rule->when[i];

		if (deciding_level(condition, figures) ? !is_known_true(condition, figures) :
							 !needs_lacking_figure(adviser, condition))
			return false;
	}
	return !is_excepted(rule, figures);
}

/* An earlier rule would have won: a wait for textures also shows as a wait for memory. */
static void doubt_earlier_rules(struct perfcntr_adviser *adviser, const struct rule *chosen,
				const struct figures *figures)
{
	uint32_t named = 1U << chosen->bound | 1U << PERFCNTR_BOUND_IDLE;
	char sentence[128];
	int length = 0;

	for (const struct rule *rule = perfcntr_rules; rule < chosen; rule++) {
		if (named >> rule->bound & 1 || !might_hold(adviser, rule, figures))
			continue;
		named |= 1U << rule->bound;
		length += snprintf(sentence + length, sizeof(sentence) - length, "%s %s",
				   length ? " or" : "More counters could show that the limit is",
				   perfcntr_bound_name(rule->bound));
	}
	if (!length)
		return;
	snprintf(sentence + length, sizeof(sentence) - length, ".");
	perfcntr_add_doubt(adviser, sentence);
}

static void doubt_idleness(struct perfcntr_adviser *adviser, const struct figures *figures)
{
	const struct level *level = NULL;
	struct range range;
	char sentence[128];

	for (size_t i = 0; !level && i < perfcntr_num_rules; i++)
		level = level_left_open(&perfcntr_rules[i], figures);
	if (!level)
		return;
	range = range_with_gaps(figures, level->figure);
	snprintf(sentence, sizeof(sentence),
		 "With the gaps, %s is between %.0f and %.0f%%, so the GPU may not be the limit.",
		 perfcntr_figure_names[level->figure], floor(range.least), ceil(range.most));
	perfcntr_add_doubt(adviser, sentence);
}

static void doubt_gaps(struct perfcntr_adviser *adviser, const struct figures *figures)
{
	static const char *const causes[NUM_STATUSES] = {
		[PERFCNTR_PARTIAL] = "Some counts have gaps.",
		[PERFCNTR_ASLEEP] = "Counts were lost when the GPU powered off.",
		[PERFCNTR_RESET] = "Counters were reset.",
		[PERFCNTR_STOLEN] = "Something else took counters.",
		[PERFCNTR_LOST] = "Counts were not collected.",
		[PERFCNTR_OUT_OF_RANGE] = "A figure was out of range, and was not used.",
	};

	for (size_t status = 0; status < NUM_STATUSES; status++)
		if (causes[status] && figures->seen >> status & 1)
			perfcntr_add_doubt(adviser, causes[status]);
}

/* More counters are no remedy for gaps, nor for a run that has them all. */
static const char *advice_if_unclear(const struct perfcntr_adviser *adviser,
				     const struct figures *figures)
{
	if (figures->seen >> PERFCNTR_ASLEEP & 1)
		return "A GPU powers off when it has no work, but what it did around then was not "
		       "counted. Measure a stretch in which it has steady work.";
	if (adviser->missing.count)
		return perfcntr_bound_texts[PERFCNTR_BOUND_UNCLEAR].advice;
	return figures->seen & GAP_STATUSES ? "Measure a stretch without gaps." :
					      "Measure a stretch with one kind of work.";
}

static uint64_t since_start(const struct perfcntr_adviser *adviser, uint64_t time_ns)
{
	return adviser->sink.query->shape.timed ? time_ns - min(time_ns, adviser->origin_ns) : 0;
}

const struct perfcntr_verdict *perfcntr_verdict_of(struct perfcntr_adviser *adviser,
						   const struct part *part)
{
	const struct perfcntr_query *query = adviser->sink.query;
	const struct rule *rule = first_rule(&part->figures);
	enum perfcntr_bound bound = rule ? rule->bound : PERFCNTR_BOUND_UNCLEAR;
	const struct bound_text *text = &perfcntr_bound_texts[bound];
	bool idle = bound == PERFCNTR_BOUND_IDLE, has_means = false;

	adviser->verdict = (struct perfcntr_verdict){
		.bound = bound,
		.also = other_bounds(&part->figures, bound),
		.from_ns = since_start(adviser, part->from_ns),
		.to_ns = since_start(adviser, part->to_ns),
		.duration_ns = part->duration_ns,
		.gpu_ns = part->gpu_ns,
		.gpu_clocks = part->gpu_clocks,
		.has_gpu_time = part->has_gpu_time,
		.gpu_time_is_partial = part->gpu_time_is_partial,
		.is_phase = adviser->division == INTO_PHASES,
		.can_cut = can_cut_by_time(&query->shape) && !adviser->rows_overlap &&
			   adviser->division != BY_NAME && part->duration_ns,
		.simulated = query->source->simulated,
		.first_row = part->first_row,
		.num_rows = part->num_rows,
		.scope = part->scope,
		.summary = text->summary,
		.advice = rule ? text->advice : advice_if_unclear(adviser, &part->figures),
		.preset = text->preset,
		.doubt = adviser->doubt,
		.evidence = adviser->evidence,
		.missing = adviser->missing.at,
		.num_missing = idle ? 0 : adviser->missing.count,
	};
	for (size_t i = 0; rule && i < rule->num_when; i++) {
		const struct level *level = deciding_level(&rule->when[i], &part->figures);

		has_means |= add_evidence(adviser, part, level->figure, level->at_least);
	}
	for (size_t i = 0; i < text->num_beside; i++)
		has_means |= add_evidence(adviser, part, text->beside[i], NAN);
	for (size_t figure = 0; !rule && figure < NUM_FIGURES; figure++)
		has_means |= add_evidence(adviser, part, figure, NAN);

	adviser->doubt[0] = '\0';
	if (rule && !idle && !deciding_level(&perfcntr_gpu_is_busy, &part->figures))
		perfcntr_add_doubt(
			adviser, "Nothing shows how busy the GPU was, so it may not be the limit.");
	if (rule)
		doubt_earlier_rules(adviser, rule, &part->figures);
	else
		doubt_idleness(adviser, &part->figures);
	if (has_means)
		perfcntr_add_doubt(adviser,
				   "The figures are means of rows, for want of their counts.");
	doubt_gaps(adviser, &part->figures);
	if (part->gpu_time_is_partial)
		perfcntr_add_doubt(adviser, "Work in the gaps is not in the GPU time.");
	return &adviser->verdict;
}
