// SPDX-License-Identifier: MIT
/* --budget: limits that decide the exit status. */
#include "cli.h"

int add_budgets(struct perfcntr_query *query, const struct strings *texts,
		struct perfcntr_budgets **budgets)
{
	if (texts->count && perfcntr_query_add_budgets(query, texts->items, budgets))
		return fail_usage("--budget: %s", perfcntr_last_error());
	return 0;
}

int check_budgets(const struct perfcntr_budgets *budgets)
{
	const struct perfcntr_budget_verdict *verdict;
	int status = 0;

	for (size_t i = 0; budgets && (verdict = perfcntr_budgets_verdict(budgets, i)); i++) {
		note("budget %s %s: %s", verdict->budget, verdict->met ? "is met" : "FAILS",
		     verdict->reason);
		if (!verdict->met)
			status = EXIT_FAILURE;
	}
	return status;
}
