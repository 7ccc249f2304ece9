// SPDX-License-Identifier: MIT
/* Tells whether two catalogs define a metric alike, and copies definitions from one to another. */
#include "catalog.h"

/* Deeper than any chain that compiles. */
#define MAX_DEPTH 256

static bool has_name(const struct token *token)
{
	return token->kind == TOKEN_NAME || token->kind == TOKEN_INSTANCES ||
	       token->kind == TOKEN_ACCUMULATE;
}

/* As in a formula, a metric's name must be exact, and a counter's need not be. */
static int entry_of(const struct perfcntr_catalog *catalog, const char *name)
{
	int index = perfcntr_names_find(&catalog->by_name, name);

	return index < 0 ? perfcntr_catalog_match_counter(catalog, name) : index;
}

static struct fingerprint walk(const struct perfcntr_catalog *catalog, int index,
			       struct fingerprint *memos, unsigned int round, unsigned int depth)
{
	const struct entry *entry = &catalog->entries.at[index];
	struct fingerprint print = { .hash = hash_name(entry->name) | 1, .round = round };

	print.user_constant = entry->kind == PERFCNTR_METRIC_CONSTANT && entry->by_user;
	if (memos[index].hash && memos[index].round == round)
		return memos[index];
	/* So that a cycle ends here. */
	memos[index] = print;
	if (!entry->formula.count || depth == MAX_DEPTH)
		return print;

	print.hash = 0;
	for (size_t i = 0; i < entry->formula.count; i++) {
		const struct token *token = &entry->formula.tokens[i];
		int used = has_name(token) ? entry_of(catalog, token->name) : -1;
		struct fingerprint part = { 0 };

		if (used >= 0)
			part = walk(catalog, used, memos, round, depth + 1);
		else if (has_name(token))
			part.hash = hash_name(token->name) | 1;
		else if (token->kind == TOKEN_NUMBER)
			part.hash = bits_of(token->number);
		print.hash = hash_mix(print.hash,
				      (uint64_t)token->count << 16 | token->op << 8 | token->kind);
		print.hash = hash_mix(print.hash, part.hash);
		print.user_constant |= part.user_constant;
	}
	print.hash |= 1;
	return memos[index] = print;
}

struct fingerprint perfcntr_catalog_fingerprint(const struct perfcntr_catalog *catalog, int index,
						struct fingerprint *memos)
{
	return walk(catalog, index, memos, 0, 0);
}

struct fingerprint perfcntr_catalog_fingerprint_anew(const struct perfcntr_catalog *catalog,
						     int index, struct fingerprint *memos,
						     unsigned int round)
{
	return walk(catalog, index, memos, round, 0);
}

/* @done is the work list too, so that a long chain takes no stack. */
int perfcntr_catalog_import(struct perfcntr_catalog *to, const struct perfcntr_catalog *from,
			    const char *name, struct names *done)
{
	size_t next = done->list.count;
	int err = perfcntr_names_add(done, name);

	for (; err >= 0 && next < done->list.count; next++) {
		struct perfcntr_metric_info info = { .size = sizeof(info) };
		int index = perfcntr_names_find(&from->by_name, done->list.at[next]);
		const struct formula *formula;

		if (index < 0 || from->entries.at[index].kind != PERFCNTR_METRIC_DERIVED)
			continue;
		formula = &from->entries.at[index].formula;
		perfcntr_catalog_describe(from, index, &info);
		err = perfcntr_catalog_define(to, &info);
		for (size_t i = 0; err >= 0 && i < formula->count; i++)
			if (has_name(&formula->tokens[i]))
				err = perfcntr_names_add(done, formula->tokens[i].name);
	}
	return min(err, 0);
}
