// SPDX-License-Identifier: MIT
/* Resolves the names in formulas, and expands them into a graph. */
#include "chip/bus.h"
#include "program.h"

#define MAX_CHAIN 200
#define MAX_DEPTH 500 /* metrics and reductions together */
#define MAX_WORK (1 << 22)

/* A search for a like name is slow, so these keep many errors from taking quadratic time. */
#define MAX_SUGGESTIONS 50 /* in one compilation */
#define SUGGESTION_REACH 1024 /* entries on each side of the metric that has the error */

#define WHOLE UINT32_MAX /* not one instance, but their sum */

/* The instances among the names that a reduction's body uses. */
struct shape {
	uint32_t width; /* the most instances of any name */
	const char *sum; /* a column that is already a sum of instances */
};

/* A metric's compiled node, kept for reuse. Each has two: for WHOLE, and for the latest instance. */
struct memo {
	int entry;
	uint32_t instance, node;
	struct shape shape;
};

/* Why a node is absent. */
struct absence {
	const char *name;
	enum {
		NOT_OFFERED,
		BROKEN,
		SUMMED,
		NOT_ACCUMULATED,
		BY_DIMENSION,
		NO_FORMULA,
		REFUSED,
		JOINS_PASSES,
	} why;
};

struct compiler {
	const struct perfcntr_catalog *catalog;
	const struct columns *columns;
	struct graph *graph;
	VECTOR(struct memo) memos;
	struct hash_table memo_table;
	bool *named; /* for each column: a formula reads it as an input, so it is no stored metric */
	VECTOR(uint32_t) stack;
	VECTOR(struct absence) absences;
	int chain[MAX_CHAIN];
	unsigned int chain_length, depth, num_suggestions;
	size_t work;
	bool seeks_cycles; /* so metrics that are known to be broken are still followed */
	bool recomputes; /* stored ratios, from their counts */
	uint32_t instance;
	struct shape shape;
};

static uint32_t compile_tokens(struct compiler *c, const struct token *tokens, size_t count);
static uint32_t compile_name(struct compiler *c, const char *name);

static uint32_t absent(struct compiler *c, const char *name, int why)
{
	if (!c->graph->err)
		c->graph->err = vector_push(&c->absences, (struct absence){ name, why });
	return perfcntr_graph_absent(c->graph, c->absences.count - 1);
}

static void push(struct compiler *c, uint32_t node)
{
	if (!c->graph->err)
		c->graph->err = vector_push(&c->stack, node);
}

static uint32_t call(struct compiler *c, enum op op, size_t count)
{
	if (c->graph->err)
		return 0;
	c->stack.count -= count;
	return perfcntr_graph_call(c->graph, op, &c->stack.at[c->stack.count], count);
}

static uint32_t leaf(struct compiler *c, int column)
{
	struct declaration declaration = perfcntr_columns_declaration(c->columns, column);

	if (declaration.refusal)
		return absent(c, c->columns->names[column], REFUSED);
	return perfcntr_graph_input(c->graph, column, declaration.pass);
}

static uint32_t input(struct compiler *c, int column)
{
	if (c->columns->summed[column])
		c->shape.sum = c->columns->names[column];
	return leaf(c, column);
}

/* Applies @op to the instances of a body: the first @wanted, or with 0 all that there are. */
static uint32_t reduce(struct compiler *c, enum op op, const struct token *body, size_t length,
		       uint32_t wanted)
{
	uint32_t outer_instance = c->instance, width = 1, present = 0, node = 0;
	struct shape outer = c->shape;

	c->shape = (struct shape){ 0 };
	for (c->instance = 0; c->instance < width && !c->graph->err; c->instance++) {
		node = compile_tokens(c, body, length);
		if (c->shape.width)
			width = wanted ? wanted : c->shape.width;
		if (!is_absent(c->graph, node)) {
			push(c, node);
			present++;
		}
	}
	if (present)
		node = call(c, op, present);
	if (present < width)
		node = perfcntr_graph_apply(c->graph, OP_PARTIAL, node, node);
	if (present && c->shape.sum &&
	    (op != OP_ADD || width > 1 || !c->graph->nodes.at[node].linear))
		node = absent(c, c->shape.sum, SUMMED);
	c->instance = outer_instance;
	c->shape = outer;
	return node;
}

static uint32_t reduce_name(struct compiler *c, enum op op, const char *name, uint32_t wanted)
{
	return reduce(c, op, &(struct token){ .kind = TOKEN_NAME, .name = name }, 1, wanted);
}

static uint32_t compile_column(struct compiler *c, const char *name)
{
	const struct family *family = perfcntr_columns_family(c->columns, name);
	int column = perfcntr_columns_find(c->columns, name);

	if (family && c->instance != WHOLE) {
		c->shape.width = max(c->shape.width, family->width);
		column = perfcntr_columns_instance(c->columns, family, c->instance);
		if (column >= 0)
			return leaf(c, column);
	} else if (column >= 0) {
		c->named[column] = true;
		return input(c, column);
	} else if (family) {
		return reduce_name(c, OP_ADD, name, 0);
	}
	return absent(c, name, NOT_OFFERED);
}

static int fail_cycle(const struct compiler *c, unsigned int start)
{
	const struct entry *entries = c->catalog->entries.at;
	char chain[1024];
	size_t length = 0;

	for (unsigned int i = start; i < c->chain_length && length < sizeof(chain); i++)
		length += snprintf(chain + length, sizeof(chain) - length, "%s -> ",
				   entries[c->chain[i]].name);
	return perfcntr_fail(ELOOP, "a cycle of metrics: %s%s", chain,
			     length < sizeof(chain) ? entries[c->chain[start]].name : "...");
}

static int enter_metric(struct compiler *c, int index)
{
	for (unsigned int i = 0; i < c->chain_length; i++)
		if (c->chain[i] == index)
			return fail_cycle(c, i);
	if (c->chain_length == MAX_CHAIN)
		return perfcntr_fail(E2BIG, "%s goes through a chain of more than %d metrics",
				     c->catalog->entries.at[c->chain[0]].name, MAX_CHAIN);
	c->chain[c->chain_length++] = index;
	return 0;
}

static uint32_t within_one_pass(struct compiler *c, const char *name, uint32_t node)
{
	return !c->graph->err && c->graph->nodes.at[node].pass == TWO_PASSES ?
		       absent(c, name, JOINS_PASSES) :
		       node;
}

static bool keeps_stored(const struct compiler *c, int column)
{
	struct declaration declaration;

	if (column < 0)
		return false;
	declaration = perfcntr_columns_declaration(c->columns, column);
	return declaration.stored && !(c->recomputes && declaration.recomputable);
}

static uint32_t compile_formula(struct compiler *c, int index)
{
	const struct entry *entry = &c->catalog->entries.at[index];
	int stored = perfcntr_names_find(&c->columns->by_name, entry->name);
	uint32_t node;

	if (keeps_stored(c, stored))
		return input(c, stored);
	if (!c->graph->err)
		c->graph->err = enter_metric(c, index);
	if (c->graph->err)
		return 0;
	node = *entry->absent ? absent(c, entry->name, NO_FORMULA) :
				compile_tokens(c, entry->formula.tokens, entry->formula.count);
	node = within_one_pass(c, entry->name, node);
	c->chain_length--;
	if (!is_absent(c->graph, node) && !c->graph->nodes.at[node].partial)
		return node;
	stored = c->shape.width ? -1 : perfcntr_columns_find(c->columns, entry->name);
	if (stored < 0 || perfcntr_columns_declaration(c->columns, stored).refusal ||
	    (c->named[stored] && strcmp(c->columns->names[stored], entry->name) != 0))
		return node;
	return input(c, stored);
}

static uint32_t hash_of_memo(const struct compiler *c, int entry)
{
	return hash_mix(c->instance == WHOLE, (uint64_t)entry << 1);
}

static int find_memo(const struct compiler *c, int entry)
{
	size_t step = 0;
	int at;

	if (!c->memos.count)
		return -1;
	while ((at = perfcntr_hash_next(&c->memo_table, hash_of_memo(c, entry), &step)) >= 0)
		if (c->memos.at[at].entry == entry &&
		    (c->memos.at[at].instance == WHOLE) == (c->instance == WHOLE))
			break;
	return at;
}

/* Replaces the memo @at, or with -1 adds one. */
static int keep_memo(struct compiler *c, int at, const struct memo *memo)
{
	if (at >= 0) {
		c->memos.at[at] = *memo;
		return 0;
	}
	if (vector_push(&c->memos, *memo))
		return -ENOMEM;
	return perfcntr_hash_add(&c->memo_table, hash_of_memo(c, memo->entry), c->memos.count - 1);
}

static void forget_memos(struct compiler *c)
{
	free(c->memo_table.slots);
	c->memo_table = (struct hash_table){ 0 };
	c->memos.count = 0;
}

static uint32_t compile_metric(struct compiler *c, int index)
{
	int at = find_memo(c, index);
	struct memo memo;

	if (at >= 0 && c->memos.at[at].instance == c->instance) {
		memo = c->memos.at[at];
	} else {
		struct shape outer = c->shape;
		uint32_t node;

		c->shape = (struct shape){ 0 };
		node = compile_formula(c, index);
		memo = (struct memo){ index, c->instance, node, c->shape };
		c->shape = outer;
		if (!c->graph->err)
			c->graph->err = keep_memo(c, at, &memo);
	}
	c->shape.width = max(c->shape.width, memo.shape.width);
	if (memo.shape.sum)
		c->shape.sum = memo.shape.sum;
	return memo.node;
}

/* Formulas must spell a metric exactly: in another case it may be a count that the metric uses. */
static int find_entry(const struct compiler *c, const char *name)
{
	int index = perfcntr_names_find(&c->catalog->by_name, name);

	if (index >= 0)
		return index;
	index = perfcntr_catalog_match(c->catalog, name);
	if (index < 0 || c->catalog->entries.at[index].kind != PERFCNTR_METRIC_DERIVED)
		return index;
	return c->depth || perfcntr_names_find(&c->columns->by_name, name) >= 0 ? -1 : index;
}

static uint32_t compile_name(struct compiler *c, const char *name)
{
	const struct entry *entry;
	int index;

	if (!c->seeks_cycles && perfcntr_catalog_broken(c->catalog, name))
		return absent(c, name, BROKEN);
	index = find_entry(c, name);
	if (index < 0)
		return compile_column(c, name);
	entry = &c->catalog->entries.at[index];
	if (entry->kind == PERFCNTR_METRIC_CONSTANT)
		return perfcntr_graph_number(c->graph, entry->value);
	if (entry->kind == PERFCNTR_METRIC_DERIVED)
		return compile_metric(c, index);
	if (perfcntr_names_find(&c->columns->by_name, name) >= 0)
		return compile_column(c, name);
	return compile_column(c, entry->name);
}

/* max(X,16) is the largest of 16 instances only if X is a counter that has them. */
static uint32_t compile_instances(struct compiler *c, const struct token *token)
{
	int index = find_entry(c, token->name);
	const struct entry *entry = index < 0 ? NULL : &c->catalog->entries.at[index];
	/* Only a chip's table can tell that a counter has none. */
	bool has_instances = entry && entry->kind == PERFCNTR_METRIC_COUNTER && *entry->file &&
			     !c->catalog->chip;

	if (token->op == OP_ADD || perfcntr_columns_family(c->columns, token->name))
		return reduce_name(c, token->op, token->name, token->count);
	if (token->op == OP_MEAN || has_instances) {
		bool offered = perfcntr_columns_find(c->columns, token->name) >= 0;

		if (token->count == 1)
			return compile_name(c, token->name);
		return absent(c, token->name, offered ? SUMMED : NOT_OFFERED);
	}
	push(c, compile_name(c, token->name));
	push(c, perfcntr_graph_number(c->graph, token->count));
	return call(c, token->op, 2);
}

static uint32_t compile_token(struct compiler *c, const struct token *token)
{
	int column;

	switch (token->kind) {
	case TOKEN_NUMBER:
		return perfcntr_graph_number(c->graph, token->number);
	case TOKEN_NAME:
		return compile_name(c, token->name);
	case TOKEN_APPLY:
		return call(c, token->op, token->count);
	case TOKEN_REDUCE:
		return reduce(c, token->op, token + 1, token->count, 0);
	case TOKEN_INSTANCES:
		return compile_instances(c, token);
	case TOKEN_DIMENSIONS:
		return absent(c, NULL, BY_DIMENSION);
	default:
		column = perfcntr_columns_accumulated(c->columns, token->name, token->count);
		return column < 0 ? absent(c, token->name, NOT_ACCUMULATED) : input(c, column);
	}
}

static uint32_t compile_tokens(struct compiler *c, const struct token *tokens, size_t count)
{
	c->work += count;
	if (!c->graph->err && (c->work > MAX_WORK || c->depth == MAX_DEPTH))
		c->graph->err =
			perfcntr_fail(E2BIG, "the formulas expand past %d terms or %d levels",
				      MAX_WORK, MAX_DEPTH);
	c->depth++;
	for (size_t i = 0; i < count && !c->graph->err; i++) {
		push(c, compile_token(c, &tokens[i]));
		if (tokens[i].kind == TOKEN_REDUCE)
			i += tokens[i].count;
	}
	c->depth--;
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): a formula is never empty */
	return c->graph->err ? 0 : c->stack.at[--c->stack.count];
}

static void suggest_name(const struct compiler *c, const char *output,
			 struct perfcntr_suggestion *suggestion)
{
	const struct perfcntr_catalog *catalog = c->catalog;
	int own = perfcntr_names_find(&catalog->by_name, output);

	for (size_t i = 0; i < c->columns->count; i++)
		perfcntr_suggest(suggestion, c->columns->names[i]);
	for (int i = 0; i < (int)catalog->entries.count; i++) {
		if (own >= 0 && i >= (int)catalog->num_chip_counters)
			i = max(i, own - SUGGESTION_REACH);
		if (own >= 0 && i > own + SUGGESTION_REACH)
			break;
		if (i != own)
			perfcntr_suggest(suggestion, catalog->entries.at[i].name);
	}
}

static int fail_not_offered(struct compiler *c, const char *output, const char *name)
{
	struct perfcntr_suggestion suggestion = { .wanted = name };
	const char *verdict = "is not among the inputs";
	int index = find_entry(c, name);

	if (c->catalog->chip && !strcmp(name, "NUM_SP"))
		return perfcntr_fail_hint(
			ENOENT, PERFCNTR_HINT_NUM_SP,
			"%s needs NUM_SP, but this GPU's number of SPs is unknown", output);
	/* Inside a formula, a metric's name in the wrong case is a misspelling. */
	if (index < 0 || (c->catalog->entries.at[index].kind == PERFCNTR_METRIC_DERIVED &&
			  strcmp(c->catalog->entries.at[index].name, name) != 0)) {
		verdict = "is not a metric, an input or a constant";
		if (c->num_suggestions++ < MAX_SUGGESTIONS)
			suggest_name(c, output, &suggestion);
		if (c->catalog->chip)
			perfcntr_bus_hint(&suggestion);
	}
	if (!strcmp(output, name))
		return perfcntr_fail(ENOENT, "%s %s%s", name, verdict, suggestion.hint);
	return perfcntr_fail(ENOENT, "%s needs %s, which %s%s", output, name, verdict,
			     suggestion.hint);
}

static int fail_refused(const struct compiler *c, const char *output, const char *name)
{
	struct declaration column = perfcntr_columns_declaration(
		c->columns, perfcntr_names_find(&c->columns->by_name, name));

	return perfcntr_fail_hint(ENOENT, column.hint, "%s needs the column %s, which %s", output,
				  name, column.refusal);
}

static int fail_absent(struct compiler *c, const char *output, uint32_t node)
{
	/* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): an absent node has its reason */
	struct absence absence = c->absences.at[c->graph->nodes.at[node].a];

	switch (absence.why) {
	case BROKEN:
		return perfcntr_fail(ENOENT, "%s",
				     perfcntr_catalog_broken(c->catalog, absence.name));
	case NO_FORMULA: /* the name is right, and other chips have a value for it */
		return 0;
	case REFUSED:
		return fail_refused(c, output, absence.name);
	case JOINS_PASSES:
		return perfcntr_fail(ENOENT,
				     "%s would join counts from two passes; ask for it in the run",
				     output);
	case SUMMED:
		return perfcntr_fail(ENOENT, "%s needs each instance of %s, but has only their sum",
				     output, absence.name);
	case NOT_ACCUMULATED:
		return perfcntr_fail(ENOENT, "%s needs %s accumulated, which was not measured",
				     output, absence.name);
	case BY_DIMENSION:
		return perfcntr_fail(ENOENT,
				     "%s selects or reduces by dimension, and inputs have none; "
				     "write NAME[i] for an instance",
				     output);
	default:
		return fail_not_offered(c, output, absence.name);
	}
}

static void compiler_init(struct compiler *c, const struct columns *columns, struct graph *graph)
{
	*c = (struct compiler){
		.catalog = columns->catalog,
		.columns = columns,
		.graph = graph,
		.named = calloc(columns->count + 1, sizeof(*c->named)),
		.instance = WHOLE,
	};
	if (!c->named)
		graph->err = perfcntr_no_memory();
	perfcntr_graph_number(graph, 0); /* makes node 0 */
}

static void compiler_free(struct compiler *c)
{
	free(c->memos.at);
	free(c->memo_table.slots);
	free(c->named);
	free(c->stack.at);
	free(c->absences.at);
}

int perfcntr_compile(const struct columns *columns, const struct program_spec *spec,
		     struct graph *graph, uint32_t *nodes)
{
	size_t count = spec->num_outputs;
	struct compiler c;

	compiler_init(&c, columns, graph);
	for (size_t i = 0; i < count && !graph->err; i++) {
		nodes[i] =
			within_one_pass(&c, spec->outputs[i], compile_name(&c, spec->outputs[i]));
		if (graph->err || !is_absent(graph, nodes[i]))
			continue;
		if (!spec->allow_missing)
			graph->err = fail_absent(&c, spec->outputs[i], nodes[i]);
		else if (spec->on_missing && fail_absent(&c, spec->outputs[i], nodes[i]))
			spec->on_missing(spec->context, i);
	}
	if (spec->with_recomputed && !graph->err) {
		c.recomputes = true;
		forget_memos(&c);
		for (size_t i = 0; i < count && !graph->err; i++)
			nodes[count + i] = within_one_pass(&c, spec->outputs[i],
							   compile_name(&c, spec->outputs[i]));
	}
	compiler_free(&c);
	return graph->err;
}

int perfcntr_catalog_reject_cycles(struct perfcntr_catalog *catalog)
{
	static const char *const no_names[1];
	static bool no_sums[1];
	struct columns none = { .catalog = catalog, .names = no_names, .summed = no_sums };
	struct graph graph = { 0 };
	struct compiler c;
	int err;

	compiler_init(&c, &none, &graph);
	c.seeks_cycles = true;
	for (size_t i = 0; i < catalog->entries.count && !graph.err; i++) {
		const struct entry *entry = &catalog->entries.at[i];

		if (entry->kind == PERFCNTR_METRIC_DERIVED &&
		    !perfcntr_catalog_broken(catalog, entry->name))
			compile_name(&c, entry->name);
		if (graph.err == -ELOOP ||
		    (graph.err == -E2BIG && c.work <= MAX_WORK && graph.nodes.count < MAX_NODES))
			graph.err = perfcntr_catalog_reject(catalog, entry->name, entry->file,
							    entry->line);
	}
	/* The catalog as a whole may be past the limits, so long as no one program is. */
	err = graph.err == -E2BIG ? 0 : graph.err;
	compiler_free(&c);
	perfcntr_graph_free(&graph);
	return err;
}
