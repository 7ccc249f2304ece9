// SPDX-License-Identifier: MIT
/* From samples to rows, and to the totals of all rows and of each scope. */
#include "query.h"

/* A block holds about this many values, so that it stays in the cache however wide it is. */
#define BLOCK_CELLS 65536
#define MIN_BLOCK_SAMPLES 16
/* With a power of two, the values of one sample would all compete for the same cache lines. */
#define MAX_BLOCK_SAMPLES 240
/* For the row that was open before a block's samples came. More than one keeps columns aligned. */
#define SPARE_ROWS 8
#define MAX_SCOPE_TOTALS 1000000

static int new_totals(const struct perfcntr_query *query, struct perfcntr_totals **totals)
{
	const struct perfcntr_totals_opts opts = {
		.size = sizeof(opts),
		.replayed = query->shape.replayed,
	};
	int err = perfcntr_totals_new(query->program, &opts, totals);

	if (!err && is_foreign(query))
		perfcntr_totals_set_foreign(*totals);
	return err;
}

int perfcntr_rows_prepare(struct perfcntr_query *query)
{
	size_t num_inputs = query->program->num_inputs, num_outputs = query->program->num_outputs;
	size_t capacity = BLOCK_CELLS / (num_inputs + num_outputs + 1);

	capacity = min(max(capacity, MIN_BLOCK_SAMPLES), MAX_BLOCK_SAMPLES);
	if (perfcntr_block_new(num_inputs, capacity, &query->samples) ||
	    perfcntr_block_new(num_outputs, capacity + SPARE_ROWS, &query->rows) ||
	    perfcntr_block_new(num_outputs, 1, &query->result) ||
	    perfcntr_block_new(0, 1, &query->previous) ||
	    perfcntr_block_new(0, 1, &query->open_labels) ||
	    !arena_array(&query->arena, query->numbers, capacity))
		return -ENOMEM;
	return query->opts.totals || query->opts.totals_by_scope ?
		       new_totals(query, &query->totals) :
		       0;
}

void perfcntr_rows_free(struct perfcntr_query *query)
{
	for (size_t i = 0; i < query->scope_totals.count; i++)
		perfcntr_totals_free(query->scope_totals.at[i]);
	free(query->scope_totals.at);
	perfcntr_names_free(&query->scope_names);
	perfcntr_nesting_free(&query->nesting);
	perfcntr_totals_free(query->totals);
	perfcntr_totals_free(query->open_row);
	perfcntr_block_free(query->samples);
	perfcntr_block_free(query->rows);
	perfcntr_block_free(query->result);
	perfcntr_block_free(query->previous);
	perfcntr_block_free(query->open_labels);
}

/* The source's names last only until its next read. */
static int keep_labels(struct perfcntr_block *kept, const struct perfcntr_block *samples, size_t i,
		       const struct perfcntr_scope *scope)
{
	perfcntr_block_copy_labels(kept, 0, samples, i, 1);
	kept->num_samples = 1;
	return perfcntr_block_set_scope(kept, 0, scope);
}

/* Whether sample @i is of the same row of the source as sample @last of @before. */
static bool follows(const struct perfcntr_block *samples, size_t i,
		    const struct perfcntr_block *before, size_t last)
{
	return samples->row[i] == before->row[last] &&
	       (runs_side_by_side(samples->scopes[i].kind) ||
		(before->flags[last] & PERFCNTR_CONTINUED &&
		 !strcmp(samples->scopes[i].name, before->scopes[last].name)));
}

/* A file's own row numbers may repeat, as in two that were joined. */
int perfcntr_rows_number(struct perfcntr_query *query)
{
	struct perfcntr_block *samples = query->samples, *previous = query->previous;
	size_t count = samples->num_samples;
	int err;

	for (size_t i = 0; i < count; i++) {
		query->ordinal += i ? !follows(samples, i, samples, i - 1) :
				      !previous->num_samples || !follows(samples, 0, previous, 0);
		query->numbers[i] = query->ordinal;
	}
	err = keep_labels(previous, samples, count - 1, &samples->scopes[count - 1]);
	for (size_t i = 0; i < count; i++) {
		uint64_t ordinal = query->numbers[i];

		query->numbers[i] = samples->row[i];
		samples->row[i] = ordinal;
	}
	return err;
}

static bool joins_threads(const struct perfcntr_query *query)
{
	return query->opts.by == PERFCNTR_SCOPE_REGION &&
	       query->source->shape.kind == PERFCNTR_SCOPE_THREAD;
}

/* The scope of the row that a sample goes into. */
static struct perfcntr_scope scope_of(const struct perfcntr_query *query, size_t i)
{
	const struct perfcntr_scope *scope = &query->samples->scopes[i];

	if (joins_threads(query))
		return (struct perfcntr_scope){ PERFCNTR_SCOPE_REGION, scope->pid, scope->parent,
						"" };
	return *scope;
}

static int add_to_scope(struct perfcntr_query *query, size_t i)
{
	int scope = perfcntr_names_add(&query->scope_names, scope_of(query, i).name);
	size_t count = query->scope_totals.count;
	struct perfcntr_totals *totals = NULL;

	if (scope < 0)
		return scope;
	if ((size_t)scope == count) {
		if ((count + 1) * query->outputs.count > MAX_SCOPE_TOTALS)
			return perfcntr_fail(
				E2BIG, "%s has more scopes times metrics than the limit of %d",
				query->source->name, MAX_SCOPE_TOTALS);
		if (perfcntr_totals_new_like(query->totals, &totals) ||
		    vector_push(&query->scope_totals, totals)) {
			perfcntr_totals_free(totals);
			return -ENOMEM;
		}
	}
	if (query->samples->flags[i] & PERFCNTR_SUPERSEDED)
		return 0;
	return perfcntr_totals_add(query->scope_totals.at[scope], query->samples, i, 1);
}

static int add_to_totals(struct perfcntr_query *query)
{
	const struct perfcntr_block *samples = query->samples;
	size_t count = samples->num_samples;
	int err = 0;

	for (size_t first = 0, end; !err && first < count; first = end + 1) {
		end = next_counted_elsewhere(samples, first);
		err = perfcntr_totals_add(query->totals, samples, first, end - first);
	}
	for (size_t i = 0; !err && query->opts.totals_by_scope && i < count; i++)
		err = add_to_scope(query, i);
	return err;
}

/* A stored ratio does not add up, but the counts beside it may. */
static const struct total *pick(const struct perfcntr_query *query, const struct total *totals,
				size_t output)
{
	size_t recomputed = query->outputs.count + output;

	if (totals[output].withheld && recomputed < query->program->num_outputs &&
	    has_value(totals[recomputed].status))
		return &totals[recomputed];
	return &totals[output];
}

/* Puts what @totals come to in a sample, with their length and losses. */
static struct extent put_totals(struct perfcntr_query *query, struct perfcntr_totals *totals,
				struct perfcntr_block *rows, size_t i)
{
	struct extent extent;
	const struct total *results = perfcntr_totals_evaluate(totals, &extent);

	for (size_t m = 0, at = i; m < query->outputs.count; m++, at += rows->capacity) {
		const struct total *total = pick(query, results, m);
		struct query_output *output = &query->outputs.at[m];

		rows->values[at] = total->value;
		rows->status[at] = total->status;
		rows->shares[at] = total->share;
		if (has_value(total->status) && total->share != 1)
			rows->flags[i] |= PERFCNTR_HAS_SHARES;
		output->withheld |= total->withheld;
		if (!query->num_rows && !i && has_value(total->status) &&
		    !query->program->nodes[query->program->outputs[m].node].pass)
			output->pass = total->pass;
	}
	rows->duration_ns[i] = extent.duration_ns;
	rows->lost[i] = extent.lost;
	return extent;
}

int perfcntr_rows_finish(struct perfcntr_query *query)
{
	struct perfcntr_block *rows = query->rows, *labels = query->open_labels;
	size_t i = rows->num_samples;

	if (!labels->num_samples)
		return 0;
	perfcntr_block_copy_labels(rows, i, labels, 0, 1);
	rows->flags[i] &= ~PERFCNTR_CONTINUED;
	if (put_totals(query, query->open_row, rows, i).num_samples > 1)
		rows->pass[i] = 0;
	perfcntr_totals_clear(query->open_row);
	labels->num_samples = 0;
	rows->num_samples++;
	return perfcntr_block_set_scope(rows, i, &labels->scopes[0]);
}

static bool is_part_of(const struct perfcntr_query *query, size_t i, uint64_t number,
		       const char *scope)
{
	return query->numbers[i] == number && !strcmp(scope_of(query, i).name, scope);
}

static bool is_continued(const struct perfcntr_query *query, size_t i)
{
	return query->samples->flags[i] & PERFCNTR_CONTINUED || joins_threads(query);
}

static int merge(struct perfcntr_query *query)
{
	struct perfcntr_block *samples = query->samples, *labels = query->open_labels;
	int err = query->open_row ? 0 : new_totals(query, &query->open_row);

	for (size_t first = 0, last; !err && first < samples->num_samples; first = last + 1) {
		struct perfcntr_scope scope = scope_of(query, first);

		for (last = first; last + 1 < samples->num_samples && is_continued(query, last) &&
				   is_part_of(query, last + 1, query->numbers[first], scope.name);)
			last++;
		if (!is_part_of(query, first, labels->row[0], labels->scopes[0].name))
			err = perfcntr_rows_finish(query);
		if (!err)
			err = perfcntr_totals_add(query->open_row, samples, first,
						  last + 1 - first);
		if (!err)
			err = keep_labels(labels, samples, last, &scope);
		labels->row[0] = query->numbers[first];
		if (!err && !is_continued(query, last))
			err = perfcntr_rows_finish(query);
	}
	return err;
}

/* Whether each sample is a row, and a plain evaluation gives its values. */
static bool are_whole(const struct perfcntr_query *query)
{
	uint8_t flags = 0;

	for (size_t i = 0; i < query->samples->num_samples; i++)
		flags |= query->samples->flags[i];
	return !(flags & (PERFCNTR_CONTINUED | PERFCNTR_HAS_SHARES)) &&
	       !query->open_labels->num_samples && !joins_threads(query);
}

int perfcntr_rows_add(struct perfcntr_query *query)
{
	int err = query->totals ? add_to_totals(query) : 0;

	if (err || !are_whole(query))
		return err ? err : merge(query);
	err = perfcntr_program_eval_block(query->program, query->samples, query->rows);
	memcpy(query->rows->row, query->numbers,
	       query->rows->num_samples * sizeof(*query->numbers));
	return err;
}

const struct perfcntr_row *perfcntr_rows_view(struct perfcntr_query *query,
					      const struct perfcntr_block *rows, size_t index)
{
	struct perfcntr_block *result = query->result;

	for (size_t m = 0; m < query->outputs.count; m++) {
		result->values[m] = rows->values[m * rows->capacity + index];
		result->status[m] = rows->status[m * rows->capacity + index];
		result->shares[m] = has_value(result->status[m]) ? share_of(rows, m, index) : 0;
	}
	query->row = (struct perfcntr_row){
		.number = rows->row[index],
		.start_ns = sample_start_ns(rows, index),
		.end_ns = rows->time_ns[index],
		.duration_ns = rows->duration_ns[index],
		.lost = rows->lost[index],
		.scope = rows->scopes[index],
		.flags = rows->flags[index],
		.num_values = query->outputs.count,
		.values = result->values,
		.status = result->status,
		.shares = result->shares,
	};
	return &query->row;
}

const struct perfcntr_row *perfcntr_rows_totals(struct perfcntr_query *query, size_t index)
{
	struct perfcntr_totals *totals = index ? query->scope_totals.at[index - 1] : query->totals;
	struct perfcntr_block *result = query->result;

	result->flags[0] = 0;
	result->row[0] = put_totals(query, totals, result, 0).num_rows;
	if (!index)
		perfcntr_nesting_mark(query, result);
	result->scopes[0] = (struct perfcntr_scope){
		.kind = query->shape.kind,
		.name = index ? query->scope_names.list.at[index - 1] : "",
		.parent = "",
	};
	return perfcntr_rows_view(query, result, 0);
}

const struct perfcntr_row *perfcntr_rows_view_totals(struct perfcntr_query *query,
						     struct perfcntr_totals *totals)
{
	query->result->flags[0] = 0;
	query->result->row[0] = put_totals(query, totals, query->result, 0).num_rows;
	return perfcntr_rows_view(query, query->result, 0);
}

size_t perfcntr_rows_total_output(struct perfcntr_query *query, size_t metric)
{
	struct extent extent;
	const struct total *results = perfcntr_totals_evaluate(query->totals, &extent);

	return pick(query, results, metric) - results;
}

const char *perfcntr_rows_scope_name(const struct perfcntr_query *query, size_t i)
{
	return scope_of(query, i).name;
}

static const char *why_withheld(const struct perfcntr_query *query,
				const struct query_output *output)
{
	if (query->source->shape.joins_passes && !query->source->device && !*output->info.formula &&
	    is_summed(output->behaviour.quantity))
		return "a saved row does not say how a gap fell among its counter passes, "
		       "as a recording does";
	if (is_summed(output->behaviour.quantity) && !output->behaviour.needs_steady_levels &&
	    query->source->declarations.count && query->source->declarations.at->from_perfcntr)
		return "a saved row has a gap, and does not say what is missing, as its source does";
	return "only amounts and ratios have one, and a ratio needs its counts, "
	       "which a recording keeps";
}

void perfcntr_rows_explain(struct perfcntr_query *query)
{
	const struct query_output *first[2] = { 0 };
	size_t count[2] = { 0 };

	for (size_t m = query->outputs.count; !query->explained && m--;) {
		const struct query_output *output = &query->outputs.at[m];
		bool undeclared = output->behaviour.quantity == QUANTITY_UNDECLARED;

		if (output->withheld) {
			first[undeclared] = output;
			count[undeclared]++;
		}
	}
	if (first[true])
		perfcntr_log(PERFCNTR_HINT_DECLARE,
			     "no total for %s%s: nothing says what the columns of %s are",
			     first[true]->info.name, count[true] > 1 ? " and others" : "",
			     query->source->name);
	if (first[false])
		perfcntr_note("no total for %s%s: %s", first[false]->info.name,
			      count[false] > 1 ? " and others" : "",
			      why_withheld(query, first[false]));
	query->explained |= first[true] || first[false];
}

int perfcntr_query_totals(struct perfcntr_query *query, size_t index,
			  const struct perfcntr_row **row)
{
	if (!query->totals)
		return perfcntr_fail(EINVAL, "the query keeps no totals, or has not started");
	if (index > query->scope_totals.count)
		return 0;
	*row = perfcntr_rows_totals(query, index);
	perfcntr_rows_explain(query);
	return 1;
}
