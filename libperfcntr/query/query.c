// SPDX-License-Identifier: MIT
/* Making a query: what is selected is planned or compiled, and described. */
#include <unistd.h>

#include "query.h"

static bool can_recompute(const struct offer *offer)
{
	for (size_t i = 0; i < offer->count; i++) {
		const struct declaration *column = &offer->declarations[i];

		if (column->stored && column->recomputable && !is_summed(column->quantity))
			return true;
	}
	return false;
}

static int compile_for_file(struct perfcntr_query *query, bool allow_missing)
{
	struct program_spec spec = {
		.offer = query->offer,
		.num_outputs = query->outputs.count,
		.allow_missing = allow_missing,
		.with_recomputed = can_recompute(&query->offer),
	};
	const char **names;
	int err;

	if (!arena_array(&query->arena, names, spec.num_outputs))
		return -ENOMEM;
	for (size_t i = 0; i < spec.num_outputs; i++)
		names[i] = query->outputs.at[i].info.name;
	spec.outputs = names;
	err = perfcntr_program_build(query->source->catalog, &spec, &query->program);
	if (err)
		perfcntr_set_error("%s: %s", query->source->name, perfcntr_last_error());
	return err;
}

/* A column that the catalog does not know is described as a counter. */
static void describe_output(struct perfcntr_query *query, size_t index)
{
	const struct perfcntr_catalog *catalog = query->source->catalog;
	const struct perfcntr_program *program = query->program;
	struct query_output *output = &query->outputs.at[index];
	struct perfcntr_metric_info *info = &output->info;
	uint32_t node = program->outputs[index].node, pass = program->nodes[node].pass;
	int entry = perfcntr_names_find(&catalog->by_name, info->name);

	info->size = sizeof(*info);
	info->formula = info->description = info->category = info->file = "";
	info->basis = info->absent = "";
	info->unit = strcmp(info->name, PERFCNTR_TIME) ? "" : "s";
	if (entry >= 0)
		perfcntr_catalog_describe(catalog, entry, info);
	if (info->kind == PERFCNTR_METRIC_DERIVED)
		output->definition =
			perfcntr_catalog_fingerprint(catalog, entry, query->fingerprints).hash;
	if (node < program->num_inputs && program->declarations[node].from_perfcntr &&
	    !strcasecmp(program->input_names[node], info->name) &&
	    program->declarations[node].definition != output->definition) {
		output->definition = program->declarations[node].definition;
		info->formula = "";
	}
	output->pass = pass && pass < FIRST_UNKNOWN_PASS ? pass - 1 : SEVERAL_PASSES;
	if (output->need == NEED_REQUIRED && *info->absent &&
	    !perfcntr_program_can_compute(program, index))
		perfcntr_note("%s has no value on this GPU: %s", info->name, info->absent);
}

static int describe_outputs(struct perfcntr_query *query)
{
	const struct perfcntr_program *program = query->program;
	struct behaviour *behaviours;

	if (!arena_array(&query->arena, behaviours, program->num_outputs) ||
	    perfcntr_program_analyse(program, program->declarations, behaviours))
		return -ENOMEM;
	for (size_t i = 0; i < query->outputs.count; i++) {
		query->outputs.at[i].behaviour = behaviours[i];
		describe_output(query, i);
	}
	return 0;
}

static int check_kind(struct perfcntr_query *query)
{
	enum perfcntr_scope_kind by = query->opts.by, own = query->shape.kind;

	if (by == PERFCNTR_SCOPE_REGION && own == PERFCNTR_SCOPE_THREAD)
		query->shape.kind = by;
	if (by && by != query->shape.kind)
		return perfcntr_fail(EINVAL,
				     "%s has no scopes of that kind: each of its rows is a%s %s",
				     query->source->name, own == PERFCNTR_SCOPE_INTERVAL ? "n" : "",
				     perfcntr_scope_kind_name(own));
	return 0;
}

/*
 * A user's own "time" would change every built-in rate, with nothing to show it. A constant called
 * "TIME" would too, since formulas find constants in any case.
 */
static int check_not_redefined(const struct perfcntr_source *source, const char *name)
{
	int index = perfcntr_names_find_any_case(&source->catalog->by_name, name);
	const struct entry *entry = index < 0 ? NULL : &source->catalog->entries.at[index];
	const char *what;

	if (!entry || !entry->by_user)
		return 0;
	if (entry->kind == PERFCNTR_METRIC_CONSTANT)
		what = "constant";
	else if (entry->kind == PERFCNTR_METRIC_DERIVED && !strcmp(entry->name, name))
		what = "formula";
	else
		return 0;
	return perfcntr_fail(EINVAL,
			     "built-in metrics use '%s' as it was measured; rename the %s '%s'",
			     name, what, entry->name);
}

static int prepare(struct perfcntr_query *query, const char *names, const struct strings *exact)
{
	struct perfcntr_source *source = query->source;
	struct perfcntr_selection selection;
	int err = perfcntr_copy_in(&selection, sizeof(selection), query->opts.selection);

	query->opts.selection = NULL;
	query->shape = source->shape;
	if (!err && source->ops->settle)
		err = source->ops->settle(source);
	if (!err && source->from_device)
		err = check_not_redefined(source, PERFCNTR_TIME);
	if (!err && source->shape.kind == PERFCNTR_SCOPE_FRAME)
		err = check_not_redefined(source, PERFCNTR_ROWS);
	query->num_fingerprints = source->catalog->entries.count;
	if (!err && !arena_array(&query->arena, query->fingerprints, query->num_fingerprints))
		err = -ENOMEM;
	if (!err && !source->device)
		err = perfcntr_window_check(query);
	if (!err)
		err = perfcntr_query_expand(query, &selection);
	if (!err && !source->device)
		err = perfcntr_query_declare(query, &selection);
	if (!err)
		err = exact ? perfcntr_query_select_exact(query, exact) :
			      perfcntr_query_select(query, names, &selection);
	if (!err)
		err = source->device ? perfcntr_device_feed_plan(query) :
				       compile_for_file(query, exact);
	if (!err)
		err = check_kind(query);
	return err ? err : describe_outputs(query);
}

static int query_new(struct perfcntr_source *source, const char *names,
		     const struct perfcntr_query_opts *opts, const struct strings *exact,
		     struct perfcntr_query **query)
{
	struct perfcntr_query *made = perfcntr_alloc(1, sizeof(*made));
	int err;

	if (!made)
		return -ENOMEM;
	made->source = source;
	made->timer = -1;
	err = perfcntr_copy_in(&made->opts, sizeof(made->opts), opts);
	if (!err)
		err = prepare(made, names, exact);
	if (err)
		perfcntr_query_free(made);
	else
		*query = made;
	return err;
}

int perfcntr_query_new(struct perfcntr_source *source, const char *names,
		       const struct perfcntr_query_opts *opts, struct perfcntr_query **query)
{
	return query_new(source, names, opts, NULL, query);
}

int perfcntr_query_new_exact(struct perfcntr_source *source, const struct strings *names,
			     const struct perfcntr_query_opts *opts, struct perfcntr_query **query)
{
	return query_new(source, NULL, opts, names, query);
}

void perfcntr_query_free(struct perfcntr_query *query)
{
	if (!query)
		return;
	perfcntr_device_feed_release(query);
	for (size_t i = 0; i < query->sinks.count; i++)
		query->sinks.at[i]->ops->free(query->sinks.at[i]);
	perfcntr_rows_free(query);
	if (!query->device.plan)
		perfcntr_program_free(query->program);
	perfcntr_plan_free(query->device.plan);
	if (query->timer >= 0)
		close(query->timer);
	perfcntr_program_feed_free(query);
	free(query->device.marks);
	free(query->extra_columns.at);
	free(query->sinks.at);
	free(query->outputs.at);
	perfcntr_arena_free(&query->arena);
	free(query);
}

int perfcntr_query_add_sink(struct perfcntr_query *query, struct sink *sink)
{
	int err = query->started ? perfcntr_fail(EBUSY, "the query has started") :
				   vector_push(&query->sinks, sink);

	sink->query = query;
	if (err)
		sink->ops->free(sink);
	return err;
}

const struct perfcntr_metric_info *perfcntr_query_metric(const struct perfcntr_query *query,
							 size_t index)
{
	return index < query->outputs.count ? &query->outputs.at[index].info : NULL;
}

int perfcntr_query_describe(const struct perfcntr_query *query, struct perfcntr_query_info *info)
{
	struct perfcntr_query_info ours = query->progress;

	ours.plan = query->device.plan;
	ours.interval_ns = query->opts.interval_ns;
	if (query->source->ops->progress)
		ours.progress = query->source->ops->progress(query->source);
	return perfcntr_copy_out(info, &ours, sizeof(ours));
}
