// SPDX-License-Identifier: MIT
#include "scopes.h"

static bool has_brackets(const struct scopes *scopes)
{
	return plan_has_brackets(&scopes->rules->plan);
}

static size_t num_totals(const struct scopes *scopes)
{
	return 2 * (size_t)scopes->rules->plan.plan->num_passes;
}

int perfcntr_scopes_init(struct scopes *scopes, struct scope_rules *rules,
			 const struct capture_log *log, int32_t pid, u64 start_ns)
{
	char identity[24];
	s64 twins = 0;

	*scopes = (struct scopes){
		.rules = rules,
		.pid = pid,
		.identity = log->identity,
		.start_ns = start_ns,
		.frame = { .kind = PERFCNTR_SCOPE_FRAME, .name = "frame" },
	};
	memcpy(scopes->name, log->name, sizeof(scopes->name) - 1);
	snprintf(identity, sizeof(identity), "%llx", scopes->identity);
	if (rules->outbox.holding)
		twins = perfcntr_outbox_count(&rules->outbox, identity);
	/* Processes with one command line are told apart, in a replay, by their order. */
	scopes->identity = hash_mix(scopes->identity, twins);
	scopes->frame.sum = perfcntr_work_new(&rules->plan);
	scopes->totals = perfcntr_alloc(num_totals(scopes), sizeof(struct work *));
	return twins >= 0 && scopes->frame.sum && scopes->totals ? 0 : -ENOMEM;
}

void perfcntr_scopes_break(struct scopes *scopes)
{
	while (scopes->open.count)
		free(scopes->open.at[--scopes->open.count].sum);
	scopes->in_frame = false;
}

void perfcntr_scopes_free(struct scopes *scopes)
{
	perfcntr_scopes_break(scopes);
	for (size_t i = 0; scopes->totals && i < num_totals(scopes); i++)
		free(scopes->totals[i]);
	free(scopes->totals);
	free(scopes->open.at);
	free(scopes->frame.sum);
}

static bool is_left_out(const struct scopes *scopes, const char *name, u64 start_ns)
{
	const struct scope_rules *rules = scopes->rules;

	return rules->follows ? !perfcntr_outbox_has_row(&rules->outbox, scopes->identity, name) :
				start_ns < rules->from_ns;
}

/* Time in which several processes present counts once. */
static void add_frame_time(struct scope_rules *rules, const struct span *span)
{
	if (span->end_ns <= rules->frames_end_ns)
		return;
	rules->frames_ns += span->end_ns - max(span->start_ns, rules->frames_end_ns);
	rules->frames_end_ns = span->end_ns;
}

static int report(struct scopes *scopes, struct span *span, const struct work *work, u8 flags)
{
	struct scope_rules *rules = scopes->rules;
	struct sample sample = { span->scope, span->end_ns, work->busy_ns, 0, flags, work };
	s64 row;
	int err;

	if (has_enough_rows(rules))
		return 0;
	if (is_left_out(scopes, span->scope.name, span->start_ns))
		return span->scope.kind != rules->kind ?
			       0 :
			       perfcntr_outbox_skip(&rules->outbox, scopes->identity,
						    span->scope.name);
	span->process = scopes->name;
	span->busy_ns = work->busy_ns;
	span->status = work->time_status;
	err = rules->on_span(rules->context, span);
	if (err || span->scope.kind != rules->kind)
		return err;
	if (rules->kind == PERFCNTR_SCOPE_FRAME) {
		sample.duration_ns = span->end_ns - span->start_ns;
		add_frame_time(rules, span);
	}
	if (rules->kind == PERFCNTR_SCOPE_LABEL) {
		scopes->nested_rows = span->depth ? scopes->nested_rows + 1 : 0;
		rules->most_nested_rows = max(rules->most_nested_rows, scopes->nested_rows);
	}
	row = perfcntr_outbox_row(&rules->outbox, scopes->identity, span->scope.name);
	sample.row = row;
	rules->rows++;
	return row < 0 ? (int)row : perfcntr_outbox_add(&rules->outbox, &sample);
}

/* Work from an unknown queue may be that of any scope. */
static bool may_belong(u64 track, const struct open_scope *scope)
{
	return !track || track == scope->track || scope->track & CAPTURE_ANY_QUEUE;
}

/* Sets a span's parent and depth from those of the first @count open scopes that enclose it. */
static void nest(const struct scopes *scopes, size_t count, struct span *span)
{
	u64 track = span->track;

	span->scope.parent = "";
	for (size_t i = 0; i < count; i++) {
		const struct open_scope *outer = &scopes->open.at[i];
		bool is_submit = span->scope.kind == PERFCNTR_SCOPE_SUBMIT;

		if (outer->kind == PERFCNTR_SCOPE_SUBMIT ||
		    (is_submit ? !may_belong(track, outer) : track != outer->track))
			continue;
		/* Totals would look for this work in the parent's row, which the warm-up lacks. */
		if (span->scope.kind != PERFCNTR_SCOPE_LABEL || !outer->sum->weight ||
		    !is_left_out(scopes, outer->name, outer->sum->start_ns))
			span->scope.parent = outer->name;
		span->track = outer->track;
		span->depth++;
	}
}

/* Whether work from @track could equally belong to an open scope on another track. */
static bool has_rival(const struct scopes *scopes, const struct open_scope *scope, u64 track)
{
	for (size_t i = 0; i < scopes->open.count; i++) {
		const struct open_scope *other = &scopes->open.at[i];

		if (other->kind == scope->kind && other->track != scope->track &&
		    may_belong(track, other))
			return true;
	}
	return false;
}

static void invalidate_open(struct scopes *scopes)
{
	perfcntr_work_invalidate(scopes->frame.sum, PERFCNTR_LOST);
	for (size_t i = 0; i < scopes->open.count; i++)
		perfcntr_work_invalidate(scopes->open.at[i].sum, PERFCNTR_LOST);
}

static int add_to_totals(struct scopes *scopes, const struct work *work)
{
	struct work **total = &scopes->totals[2 * work->pass + work->invalid];

	if (work->end_ns < scopes->rules->from_ns)
		return 0;
	if (*total) {
		perfcntr_work_add(*total, work);
		return 0;
	}
	*total = perfcntr_work_copy(work);
	return *total ? 0 : -ENOMEM;
}

int perfcntr_scopes_add(struct scopes *scopes, const struct work *work, u64 track)
{
	struct span span = {
		.scope = { PERFCNTR_SCOPE_SUBMIT, scopes->pid, "submit", "" },
		.track = track,
		.start_ns = work->start_ns,
		.end_ns = work->end_ns,
	};
	int err = add_to_totals(scopes, work);

	if (scopes->in_frame)
		perfcntr_work_add(scopes->frame.sum, work);
	for (size_t i = 0; i < scopes->open.count; i++) {
		struct open_scope *scope = &scopes->open.at[i];

		if (!may_belong(track, scope))
			continue;
		perfcntr_work_add(scope->sum, work);
		if (has_rival(scopes, scope, track))
			perfcntr_work_invalidate(scope->sum, PERFCNTR_LOST);
	}
	if (err || !has_brackets(scopes))
		return err;
	/* A submit that was held back has come at last, in scopes that it may not belong to. */
	if (scopes->deferred && !track) {
		scopes->deferred--;
		invalidate_open(scopes);
	}
	nest(scopes, scopes->open.count, &span);
	return report(scopes, &span, work, 0);
}

int perfcntr_scopes_add_pass(struct scopes *scopes, const struct work *work, const char *name)
{
	struct span span = {
		.scope = { PERFCNTR_SCOPE_PASS, scopes->pid, name, "" },
		.depth = 1,
		.start_ns = work->start_ns,
		.end_ns = work->end_ns,
	};

	return report(scopes, &span, work, 0);
}

static void begin_scope(struct scopes *scopes, struct open_scope *scope, u64 start_ns, bool settled)
{
	scope->start_ns = start_ns;
	perfcntr_work_clear(scope->sum, &scopes->rules->plan, scopes->turn);
	if (!settled)
		perfcntr_work_invalidate(scope->sum, PERFCNTR_LOST);
}

/* Without brackets a frame that was not drained keeps its counts, and says so. */
static int end_frame(struct scopes *scopes, const struct capture_event *mark, u64 next_ns)
{
	bool settled = mark->flags & CAPTURE_SETTLED, sound = settled || !has_brackets(scopes);
	struct open_scope *frame = &scopes->frame;
	struct span span = {
		.scope = { PERFCNTR_SCOPE_FRAME, scopes->pid, frame->name, "" },
		.start_ns = frame->start_ns,
		.end_ns = max(mark->time_ns, frame->start_ns),
	};
	int err = 0;

	if (!sound || scopes->blind)
		perfcntr_work_invalidate(frame->sum, PERFCNTR_LOST);
	if (scopes->in_frame)
		err = report(scopes, &span, frame->sum, settled ? PERFCNTR_DRAINED : 0);
	begin_scope(scopes, frame, next_ns, sound);
	scopes->in_frame = true;
	return err;
}

static enum perfcntr_scope_kind kind_of(const struct capture_event *mark)
{
	if (mark->scope == CAPTURE_KERNELS)
		return PERFCNTR_SCOPE_KERNEL;
	return mark->scope == CAPTURE_SUBMITS ? PERFCNTR_SCOPE_SUBMIT : PERFCNTR_SCOPE_LABEL;
}

/* "draw" inside "draw" is "draw'2", as in Callgrind. Under one name, its work would count twice. */
static void name_recursion(const struct scopes *scopes, struct open_scope *label)
{
	for (size_t i = 0; i < scopes->open.count; i++) {
		const struct open_scope *outer = &scopes->open.at[i];

		if (outer->kind == label->kind && outer->track == label->track &&
		    outer->length == label->length &&
		    !memcmp(outer->name, label->name, label->length))
			label->namesakes = outer->namesakes + 1;
	}
	if (label->namesakes)
		snprintf(label->name + label->length, sizeof(label->name) - label->length, "'%u",
			 label->namesakes + 1);
}

static void remove_scope(struct scopes *scopes, size_t index)
{
	struct open_scope *scope = &scopes->open.at[index];

	free(scope->sum);
	memmove(scope, scope + 1, (--scopes->open.count - index) * sizeof(*scope));
}

/* A program may leave a label open in each frame, so the oldest gives way to new ones. */
static void make_room(struct scopes *scopes)
{
	if (!scopes->overflowed)
		perfcntr_note("%s has more than %u labels open; the oldest get no rows",
			      scopes->name, CAPTURE_MAX_OPEN);
	scopes->overflowed = true;
	remove_scope(scopes, 0);
}

static int open_scope(struct scopes *scopes, const struct capture_event *mark, u64 next_ns)
{
	struct open_scope scope = { .kind = kind_of(mark), .track = mark->track };

	if (scopes->open.count == CAPTURE_MAX_OPEN)
		make_room(scopes);
	/* A label's parent tells that it is nested, so none may be nameless. */
	snprintf(scope.name, sizeof(scope.name), "%s", *mark->name ? mark->name : "unnamed");
	scope.length = strlen(scope.name);
	if (scope.kind == PERFCNTR_SCOPE_LABEL)
		name_recursion(scopes, &scope);
	scope.sum = perfcntr_work_new(&scopes->rules->plan);
	if (!scope.sum)
		return -ENOMEM;
	begin_scope(scopes, &scope, next_ns, mark->flags & CAPTURE_SETTLED);
	if (!vector_push(&scopes->open, scope))
		return 0;
	free(scope.sum);
	return -ENOMEM;
}

static int close_scope(struct scopes *scopes, const struct capture_event *mark)
{
	struct open_scope *scope;
	size_t i = scopes->open.count;
	struct span span;
	int err;

	while (i && (scopes->open.at[i - 1].track != mark->track ||
		     scopes->open.at[i - 1].kind != kind_of(mark)))
		i--;
	if (!i--)
		return 0;
	scope = &scopes->open.at[i];
	if (!(mark->flags & CAPTURE_SETTLED) || scopes->blind)
		perfcntr_work_invalidate(scope->sum, PERFCNTR_LOST);
	span = (struct span){
		.scope = { scope->kind, scopes->pid, scope->name, "" },
		.track = scope->track,
		.start_ns = scope->sum->weight ? scope->sum->start_ns : mark->time_ns,
		.end_ns = scope->sum->weight ? scope->sum->end_ns : mark->time_ns,
	};
	nest(scopes, i, &span);
	err = mark->type == CAPTURE_END ? report(scopes, &span, scope->sum, 0) : 0;
	remove_scope(scopes, i);
	return err;
}

void perfcntr_scopes_note_unended(const struct scopes *scopes)
{
	size_t count = 0;

	for (size_t i = 0; i < scopes->open.count; i++)
		count += scopes->open.at[i].kind == PERFCNTR_SCOPE_LABEL;
	if (count && scopes->rules->kind == PERFCNTR_SCOPE_LABEL && !has_enough_rows(scopes->rules))
		perfcntr_note("%s never ended %zu of its labels, which get no rows", scopes->name,
			      count);
}

int perfcntr_scopes_mark(struct scopes *scopes, const struct capture_event *mark, u64 next_ns)
{
	scopes->turn = mark->turn;
	scopes->deferred += mark->type == CAPTURE_DEFERRED;
	scopes->ever_deferred |= mark->type == CAPTURE_DEFERRED;
	if (mark->type == CAPTURE_START && mark->scope == CAPTURE_FRAMES && !scopes->in_frame) {
		begin_scope(scopes, &scopes->frame, next_ns, true);
		scopes->in_frame = true;
	}
	if (scopes->deferred)
		invalidate_open(scopes);
	if (mark->type == CAPTURE_FRAME)
		return end_frame(scopes, mark, next_ns);
	if (mark->type == CAPTURE_BEGIN)
		return open_scope(scopes, mark, next_ns);
	if (mark->type == CAPTURE_END || mark->type == CAPTURE_CANCEL)
		return close_scope(scopes, mark);
	return 0;
}

/*
 * A process's row has a sample for each pass. They divide its time as they divided its submits, not
 * as they happened to fall: otherwise the pass of the first submit would get all of the loading.
 */
static int add_process_row(struct scopes *scopes, const struct span *span, u64 weight)
{
	struct scope_rules *rules = scopes->rules;
	s64 row = perfcntr_outbox_row(&rules->outbox, scopes->identity, scopes->name);
	struct sample sample = { .scope = span->scope, .end_ns = span->start_ns, .row = row };
	double length_ns = (double)(span->end_ns - span->start_ns);
	int err = row < 0 ? (int)row : 0;
	u64 covered = 0;

	rules->rows++;
	for (size_t i = 0; !err && i < num_totals(scopes); i++) {
		u64 start_ns = sample.end_ns;

		sample.work = scopes->totals[i];
		if (!sample.work)
			continue;
		covered += sample.work->weight;
		sample.end_ns =
			span->start_ns + (u64)(length_ns * ((double)covered / (double)weight));
		sample.duration_ns = sample.end_ns - start_ns;
		sample.flags = covered < weight ? PERFCNTR_CONTINUED : 0;
		err = perfcntr_outbox_add(&rules->outbox, &sample);
	}
	return err;
}

int perfcntr_scopes_end(struct scopes *scopes, u64 end_ns)
{
	struct scope_rules *rules = scopes->rules;
	struct span span = {
		.scope = { PERFCNTR_SCOPE_PROCESS, scopes->pid, scopes->name, "" },
		.process = scopes->name,
		.start_ns = max(scopes->start_ns, rules->from_ns),
	};
	u64 weight = 0;
	int err;

	span.end_ns = max(end_ns, span.start_ns);
	for (size_t i = 0; i < num_totals(scopes); i++) {
		const struct work *total = scopes->totals[i];

		if (!total)
			continue;
		weight += total->weight;
		span.busy_ns += total->busy_ns;
		span.status = max(span.status, total->time_status);
	}
	if (!weight)
		return 0;
	err = rules->on_span(rules->context, &span);
	if (err || rules->kind != PERFCNTR_SCOPE_PROCESS || has_enough_rows(rules))
		return err;
	return add_process_row(scopes, &span, weight);
}
