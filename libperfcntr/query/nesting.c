// SPDX-License-Identifier: MIT
/*
 * Totals take a nested label's work from the row of the label around it, which comes later. It
 * never comes if the run stops first or a cut leaves it out, and the totals then lack that work.
 */
#include "query.h"

/* Far more than a program has open. Beyond it, totals are called partial. */
#define MAX_AWAITED 4096

static struct awaited_label *find(const struct nesting *nesting, int32_t pid, const char *name)
{
	for (size_t i = 0; i < nesting->awaited.count; i++)
		if (nesting->awaited.at[i].pid == pid && !strcmp(nesting->awaited.at[i].name, name))
			return &nesting->awaited.at[i];
	return NULL;
}

static int await_parent(struct nesting *nesting, const struct perfcntr_scope *scope, uint64_t ns)
{
	struct awaited_label *known = find(nesting, scope->pid, scope->parent);
	char *name;

	nesting->uncounted_ns += ns;
	if (known)
		known->inner_ns += ns;
	if (known || nesting->awaited.count == MAX_AWAITED)
		return 0;
	name = strdup(scope->parent);
	if (name && !vector_push(&nesting->awaited, (struct awaited_label){ name, scope->pid, ns }))
		return 0;
	free(name);
	return perfcntr_no_memory();
}

int perfcntr_nesting_add(struct perfcntr_query *query, size_t i, bool kept)
{
	const struct perfcntr_scope *scope = &query->samples->scopes[i];
	struct nesting *nesting = &query->nesting;
	struct awaited_label *label;
	uint64_t inner_ns = 0;

	/* A replay is as long as its first run. */
	if (scope->kind != PERFCNTR_SCOPE_LABEL ||
	    (query->shape.replayed && query->samples->pass[i]))
		return 0;
	label = find(nesting, scope->pid, scope->name);
	if (label) {
		inner_ns = label->inner_ns;
		free(label->name);
		*label = nesting->awaited.at[--nesting->awaited.count];
	}
	if (kept || *scope->parent)
		nesting->uncounted_ns -= inner_ns;
	if (!*scope->parent)
		return 0;
	return await_parent(nesting, scope, kept ? query->samples->duration_ns[i] : inner_ns);
}

void perfcntr_nesting_mark(const struct perfcntr_query *query, struct perfcntr_block *totals)
{
	double counted_ns = (double)totals->duration_ns[0];

	if (!query->nesting.uncounted_ns)
		return;
	totals->duration_ns[0] += query->nesting.uncounted_ns;
	totals->flags[0] |= PERFCNTR_HAS_SHARES;
	for (size_t m = 0; m < query->outputs.count; m++) {
		if (!has_value(totals->status[m]))
			continue;
		if (totals->status[m] != PERFCNTR_PARTIAL)
			totals->shares[m] = 1;
		totals->shares[m] *= counted_ns / (double)totals->duration_ns[0];
		totals->status[m] = PERFCNTR_PARTIAL;
	}
}

void perfcntr_nesting_free(struct nesting *nesting)
{
	for (size_t i = 0; i < nesting->awaited.count; i++)
		free(nesting->awaited.at[i].name);
	free(nesting->awaited.at);
}
