// SPDX-License-Identifier: MIT
/* Budgets: limits on a metric's total, mean, extremes or percentiles. */
#include <math.h>
#include <perfcntr-io.h>

#include "diff.h"

/* Long rows are the likeliest to have a status, so the rest look better than the run was. */
#define MAX_MARKED_PERCENT 5.0

enum measure {
	BY_PERCENTILE,
	BY_MEAN,
	BY_TOTAL,
};

struct budget {
	struct perfcntr_budget_verdict verdict;
	size_t output;
	enum measure measure;
	double percentile, limit;
	bool is_floor;
	uint64_t num_rows, num_marked; /* that should have had a whole value, and did not */
	uint64_t num_other_pass; /* rows of a device in which it was not counted */
	bool has_other_groups;
};

struct perfcntr_budgets {
	struct sink sink;
	struct arena arena;
	VECTOR(struct budget) all;
	struct distribution *distributions;
};

static int parse_measure(struct budget *budget, const char *word)
{
	char *end;

	if (!strcmp(word, "mean") || !strcmp(word, "total")) {
		budget->measure = *word == 'm' ? BY_MEAN : BY_TOTAL;
		return 0;
	}
	budget->percentile = strtod(word + !!*word, &end);
	if (*word != 'p' || end == word + 1 || *end ||
	    !(budget->percentile >= 0 && budget->percentile <= 100))
		return perfcntr_fail(EINVAL, "'%s' is not total, mean or a percentile such as p95",
				     word);
	return 0;
}

static bool find_output(struct budget *budget, const struct perfcntr_query *query, const char *name)
{
	/* Names that differ only in case may be two things. */
	for (int any_case = 0; any_case < 2; any_case++)
		for (budget->output = 0; budget->output < query->outputs.count; budget->output++)
			if (!(any_case ? strcasecmp :
					 strcmp)(query->outputs.at[budget->output].info.name, name))
				return true;
	return false;
}

static int parse(struct perfcntr_budgets *budgets, const struct perfcntr_query *query,
		 const char *text, struct budget *budget)
{
	char *name = arena_string(&budgets->arena, text), *sign, *colon, *end = NULL;

	budget->verdict.budget = arena_string(&budgets->arena, text);
	budget->verdict.reason = "the rows were not read to their end";
	if (!name || !budget->verdict.budget)
		return -ENOMEM;
	sign = strpbrk(name, "<>");
	if (sign && sign[1] == '=')
		budget->limit = strtod(sign + 2, &end);
	if (!end || end == sign + 2 || *end || !isfinite(budget->limit))
		return perfcntr_fail(EINVAL, "'%s' is not like gpu_time<=8 or p95:frame_time<=16.7",
				     text);
	budget->is_floor = *sign == '>';
	budget->percentile = budget->is_floor ? 0 : 100;
	*sign = '\0';
	/* A name may have a colon of its own, as perf's cycles:u does. */
	colon = find_output(budget, query, name) ? NULL : strchr(name, ':');
	if (colon) {
		*colon = '\0';
		if (parse_measure(budget, name))
			return -EINVAL;
		name = colon + 1;
	}
	if (find_output(budget, query, name))
		return 0;
	return perfcntr_fail(ESRCH, "%s is not among the metrics that are selected", name);
}

static void count_marked(struct budget *budget, const struct perfcntr_query *query,
			 const struct perfcntr_block *rows)
{
	for (size_t i = 0; i < rows->num_samples; i++) {
		uint8_t status = rows->status[budget->output * rows->capacity + i];

		if (is_of_another_group(query, rows, budget->output, i)) {
			budget->has_other_groups = true;
			continue;
		}
		if (status == PERFCNTR_MISSING_INPUT && query->source->from_device) {
			budget->num_other_pass++;
			continue;
		}
		/* A ratio of nothing is no gap. */
		if (status == PERFCNTR_DIVIDE_BY_ZERO)
			continue;
		budget->num_rows++;
		budget->num_marked += status >= PERFCNTR_PARTIAL ||
				      (is_estimate(query, status) &&
				       share_of(rows, budget->output, i) < LEAST_SHARE);
	}
}

static int budgets_rows(struct sink *sink, const struct perfcntr_block *rows)
{
	struct perfcntr_budgets *budgets = container_of(sink, struct perfcntr_budgets, sink);

	for (size_t i = 0; i < budgets->all.count; i++)
		count_marked(&budgets->all.at[i], sink->query, rows);
	return distributions_add(budgets->distributions, sink->query->outputs.count, rows, 0,
				 rows->num_samples, 1);
}

/* If more rows have a status than lie beyond the percentile, they alone could decide it. */
static double marked_limit(const struct budget *budget)
{
	if (budget->measure != BY_PERCENTILE)
		return MAX_MARKED_PERCENT;
	return fmin(budget->is_floor ? budget->percentile : 100 - budget->percentile,
		    MAX_MARKED_PERCENT);
}

static int judge(struct perfcntr_budgets *budgets, struct budget *budget)
{
	const struct perfcntr_row *totals = perfcntr_rows_totals(budgets->sink.query, 0);
	struct distribution *distribution = &budgets->distributions[budget->output];
	double marked = 100 * (double)budget->num_marked / (double)max(budget->num_rows, 1);
	double statistics[NUM_STATS], missing = 0;
	struct perfcntr_budget_verdict *verdict = &budget->verdict;
	char text[PERFCNTR_NUMBER_MAX];
	/* Passes take fair turns, so their rows do for a mean or a percentile, but not for the worst. */
	bool may_miss_worst = budget->num_other_pass && !marked_limit(budget);
	bool cut_short = budgets->sink.query->shape.cut_short, within;

	distribution_describe(distribution, statistics);
	if (budget->measure == BY_TOTAL)
		verdict->value = totals->values[budget->output];
	else if (budget->measure == BY_MEAN)
		verdict->value = statistics[STAT_MEAN];
	else
		verdict->value = distribution_percentile(distribution, budget->percentile);
	within = budget->is_floor ? verdict->value >= budget->limit :
				    verdict->value <= budget->limit;
	/* One row with a gap may be most of the run. */
	if (budget->measure == BY_TOTAL && totals->status[budget->output] == PERFCNTR_PARTIAL &&
	    !budget->has_other_groups)
		missing = 100 - 100 * totals->shares[budget->output];
	verdict->met = within && marked <= marked_limit(budget) && missing <= MAX_MARKED_PERCENT &&
		       !may_miss_worst && !cut_short;
	perfcntr_number_text(text, verdict->value);
	if (isnan(verdict->value))
		verdict->reason = "it has no value";
	else if (within && cut_short)
		verdict->reason =
			perfcntr_arena_printf(&budgets->arena, "it is %s, but " CUT_SHORT, text);
	else if (within && may_miss_worst)
		verdict->reason = perfcntr_arena_printf(
			&budgets->arena,
			"it is %s, but %llu rows counted another pass in its place", text,
			(u64)budget->num_other_pass);
	else if (missing > MAX_MARKED_PERCENT && marked <= MAX_MARKED_PERCENT)
		verdict->reason = perfcntr_arena_printf(&budgets->arena,
							"it is %s, %s %.3g%% of the run is missing",
							text, within ? "but" : "and", missing);
	else if (marked)
		verdict->reason = perfcntr_arena_printf(
			&budgets->arena, "it is %s, %s %.3g%% of the rows are marked", text,
			within && !verdict->met ? "but" : "and", marked);
	else
		verdict->reason = perfcntr_arena_printf(&budgets->arena, "it is %s", text);
	return verdict->reason ? 0 : -ENOMEM;
}

static int budgets_end(struct sink *sink)
{
	struct perfcntr_budgets *budgets = container_of(sink, struct perfcntr_budgets, sink);
	int err = 0;

	for (size_t i = 0; !err && i < budgets->all.count; i++)
		err = judge(budgets, &budgets->all.at[i]);
	return err;
}

static void budgets_free(struct sink *sink)
{
	struct perfcntr_budgets *budgets = container_of(sink, struct perfcntr_budgets, sink);

	distributions_free(budgets->distributions, sink->query->outputs.count);
	perfcntr_arena_free(&budgets->arena);
	free(budgets->all.at);
	free(budgets);
}

int perfcntr_query_add_budgets(struct perfcntr_query *query, const char *const *texts,
			       struct perfcntr_budgets **budgets)
{
	static const struct sink_ops ops = {
		.rows = budgets_rows,
		.end = budgets_end,
		.free = budgets_free,
	};
	struct perfcntr_budgets *made = perfcntr_alloc(1, sizeof(*made));
	int err;

	if (!made)
		return -ENOMEM;
	made->sink = (struct sink){ &ops, query };
	made->distributions = perfcntr_alloc(query->outputs.count, sizeof(*made->distributions));
	err = made->distributions ? 0 : -ENOMEM;
	for (; !err && *texts; texts++) {
		struct budget budget = { .verdict.value = NAN };

		err = parse(made, query, *texts, &budget);
		if (!err)
			err = vector_push(&made->all, budget);
	}
	if (err) {
		budgets_free(&made->sink);
		return err;
	}
	query->opts.totals = true;
	err = perfcntr_query_add_sink(query, &made->sink);
	if (!err)
		*budgets = made;
	return err;
}

const struct perfcntr_budget_verdict *
perfcntr_budgets_verdict(const struct perfcntr_budgets *budgets, size_t index)
{
	return index < budgets->all.count ? &budgets->all.at[index].verdict : NULL;
}
