// SPDX-License-Identifier: MIT
/* The change of each metric between two runs: per second, per row, per frame or in all. */
#include "diff.h"

/* In percent: a smaller change is not called better or worse. */
#define NOTABLE_CHANGE 1.0

const char *perfcntr_per_name(enum perfcntr_per per)
{
	static const char *const names[] = { NULL, "frame", "second", "row", "run" };

	return (size_t)per < ARRAY_SIZE(names) ? names[per] : NULL;
}

enum perfcntr_per diff_default_per(const struct perfcntr_diff *diff)
{
	enum perfcntr_scope_kind a = diff->sides[0].source->shape.kind;
	enum perfcntr_scope_kind b = diff->sides[1].source->shape.kind;

	if (a == PERFCNTR_SCOPE_INTERVAL || b == PERFCNTR_SCOPE_INTERVAL)
		return PERFCNTR_PER_SECOND;
	if (a == PERFCNTR_SCOPE_ROW || b == PERFCNTR_SCOPE_ROW)
		return PERFCNTR_PER_ROW;
	return a == PERFCNTR_SCOPE_FRAME && a == b ? PERFCNTR_PER_FRAME : PERFCNTR_PER_RUN;
}

static int choose_per(struct perfcntr_diff *diff)
{
	bool timed = diff->sides[0].duration_ns && diff->sides[1].duration_ns;
	enum perfcntr_per usual = diff_default_per(diff), wanted = diff->opts.per;

	if ((wanted == PERFCNTR_PER_FRAME && usual != wanted) ||
	    (wanted == PERFCNTR_PER_SECOND && !timed))
		return perfcntr_fail(EINVAL, "comparing per %s needs %s in both inputs",
				     perfcntr_per_name(wanted),
				     wanted == PERFCNTR_PER_FRAME ? "frames" : "durations");
	if (usual == PERFCNTR_PER_SECOND && !timed)
		usual = PERFCNTR_PER_ROW;
	diff->per = wanted ? wanted : usual;
	return 0;
}

static double percent_change(double a, double b)
{
	return a == b ? 0 : 100 * (b - a) / fabs(a);
}

/* Means of rows can be compared only if both runs have the same kind of row. Then this is NULL. */
static const char *why_rows_differ(const struct perfcntr_diff *diff)
{
	const struct side *a = &diff->sides[0], *b = &diff->sides[1];

	if (diff->per == PERFCNTR_PER_RUN && a->num_rows != b->num_rows)
		return "it has no total, and the runs differ in their number of rows";
	if (diff->per == PERFCNTR_PER_SECOND &&
	    fabs(percent_change(a->row_ns, b->row_ns)) >= NOTABLE_CHANGE)
		return "it has no total, and the runs' rows differ in length";
	return NULL;
}

static bool is_length_of_time(const struct side *side, size_t index)
{
	const struct perfcntr_program *program = side->query->program;
	const struct output *output = &program->outputs[index];

	return output->num_needs == 1 && output->needs[0] == program->time_input &&
	       side->figures[index].output->behaviour.grows;
}

static void choose_per_and_direction(const struct perfcntr_diff *diff, size_t index,
				     struct perfcntr_change *change)
{
	const struct figure *a = &diff->sides[0].figures[index],
			    *b = &diff->sides[1].figures[index];
	bool grows = a->output->behaviour.grows, is_time = is_length_of_time(diff->sides, index);

	change->better = a->output->info.better ? a->output->info.better : b->output->info.better;
	if (has_only_mean(a) || has_only_mean(b) || grows != b->output->behaviour.grows) {
		change->per = PERFCNTR_PER_ROW;
		change->reason = why_rows_differ(diff);
	} else if (grows) {
		change->per =
			is_time && diff->per == PERFCNTR_PER_SECOND ? PERFCNTR_PER_ROW : diff->per;
	}
	if (!strcmp(change->name, PERFCNTR_TIME) && diff->per != PERFCNTR_PER_SECOND)
		change->better = PERFCNTR_BETTER_LOWER;
}

static const char *verdict_of(const struct perfcntr_change *change)
{
	if (isnan(change->percent))
		return NULL;
	if (fabs(change->percent) < NOTABLE_CHANGE)
		return "same";
	if (!change->better)
		return change->percent > 0 ? "up" : "down";
	return (change->percent > 0) == (change->better == PERFCNTR_BETTER_HIGHER) ? "better" :
										     "worse";
}

static bool has_one_definition(const struct perfcntr_diff *diff, size_t index)
{
	for (int side = 0; side < 2; side++) {
		const struct figure *figure = &diff->sides[side].figures[index];
		uint64_t wanted = diff->subjects.at[index].definitions[side];

		if (wanted && (!figure->computable || figure->output->definition != wanted))
			return false;
	}
	return true;
}

static bool has_one_unit(const struct perfcntr_diff *diff, size_t index)
{
	const struct perfcntr_program *program = diff->sides[0].query->program;
	const struct perfcntr_source *other = diff->sides[1].source;
	const struct output *output = &program->outputs[index];

	for (size_t i = 0; i < output->num_needs; i++) {
		uint64_t unit = program->declarations[output->needs[i]].unit;
		const char *name = program->input_names[output->needs[i]];
		int column = unit ? perfcntr_names_find_any_case(&other->columns, name) : -1;

		if (column >= 0 && other->declarations.at[column].unit &&
		    other->declarations.at[column].unit != unit)
			return false;
	}
	return true;
}

/* Timed sampling may stop anywhere. Any other run was meant to cover all of some work. */
static bool lacks_an_end(const struct perfcntr_diff *diff)
{
	for (const struct side *side = diff->sides; side < diff->sides + 2; side++)
		if (side->source->shape.cut_short &&
		    side->source->shape.kind != PERFCNTR_SCOPE_INTERVAL)
			return true;
	return false;
}

static const char *why_no_change(const struct perfcntr_diff *diff, size_t index,
				 const struct perfcntr_change *change)
{
	if (!has_one_definition(diff, index))
		return "the runs may define it differently, and one lacks the counts to compute it again";
	if (!diff->sides[1].figures[index].computable)
		return "it has vanished from the second run";
	if (!diff->sides[0].figures[index].computable)
		return "the first run lacks it";
	if (!has_one_unit(diff, index))
		return "the runs state different units";
	if (change->per == PERFCNTR_PER_RUN &&
	    (diff->sides[0].source->shape.cut_short || diff->sides[1].source->shape.cut_short))
		return CUT_SHORT;
	if (isnan(change->a) || isnan(change->b))
		return !isnan(change->a) ? "it has no value in the second run" :
		       !isnan(change->b) ? "it has no value in the first run" :
					   "it has no value in either run";
	return change->reason;
}

/* How much of its run a value stands for. */
static double covered(const struct figure *figure)
{
	return figure->status == PERFCNTR_PARTIAL ? figure->share : has_value(figure->status);
}

/* The same, of the rows that should have it. lack_different_parts() judges a group's own rows. */
static double covered_of_own(const struct figure *figure)
{
	return figure->num_elsewhere ? 1 : covered(figure);
}

/* The same, less what another tool filled in. Our own passes take short and even turns. */
static double counted(const struct figure *figure)
{
	return figure->weight ? covered_of_own(figure) * (1 - figure->estimated / figure->weight) :
				0;
}

static double share_behind(const struct figure *figure)
{
	return figure->status == PERFCNTR_SCALED ? fmin(figure->share, 1) : covered(figure);
}

/* A rate allows for every gap, and a mean for those that took a whole row. */
static double shortfall(const struct figure *figure, enum perfcntr_per per)
{
	if (!figure->output->behaviour.grows || !figure->weight || per == PERFCNTR_PER_SECOND)
		return 0;
	return per == PERFCNTR_PER_RUN ? 1 - covered_of_own(figure) :
					 figure->omitted / figure->weight;
}

/* Both runs may lack the same part, such as a memory channel that the machine does not have. */
static bool lack_different_parts(const struct perfcntr_diff *diff, size_t index)
{
	const struct side *a = &diff->sides[0], *b = &diff->sides[1];

	return a->figures[index].num_lacking * (b->num_rows - b->figures[index].num_elsewhere) !=
	       b->figures[index].num_lacking * (a->num_rows - a->figures[index].num_elsewhere);
}

/* As perf's <not supported>, or gpu_time without brackets. A device's fault is no such thing. */
static bool is_uncounted(const struct side *side, size_t index)
{
	const struct figure *figure = &side->figures[index];

	return figure->computable && !figure->rows.count &&
	       (figure->status == PERFCNTR_MISSING_INPUT || !side->source->from_device);
}

/* A gate may pass over what neither run counted, but not over everything. */
static bool watches_any_value(const struct perfcntr_diff *diff)
{
	for (size_t i = 0; i < diff->subjects.count; i++)
		if (diff->subjects.at[i].selected && !diff->subjects.at[i].added &&
		    diff->sides[0].figures[i].rows.count)
			return true;
	return false;
}

static struct compared compare(const struct perfcntr_diff *diff, size_t index, bool may_skip)
{
	const struct figure *a = &diff->sides[0].figures[index],
			    *b = &diff->sides[1].figures[index];
	struct perfcntr_change change = {
		.name = diff->names.list.at[index],
		.unit = a->output->info.unit,
		.status = max(a->status, b->status),
		.share = fmin(share_behind(a), share_behind(b)),
	};

	choose_per_and_direction(diff, index, &change);
	change.a = figure_value(a, change.per);
	change.b = figure_value(b, change.per);
	change.a_spread = figure_spread(a, change.per);
	change.b_spread = figure_spread(b, change.per);
	change.reason = why_no_change(diff, index, &change);
	change.percent = change.reason ? NAN : percent_change(change.a, change.b);
	change.verdict = verdict_of(&change);
	if (!change.reason && fmin(counted(a), counted(b)) < LEAST_SHARE)
		change.reason = "it was measured for less than half of a run";
	if (!change.reason && lacks_an_end(diff))
		change.reason = CUT_SHORT;
	if (!change.reason && lack_different_parts(diff, index))
		change.reason = "one run lacks more of its threads or instances than the other";
	return (struct compared){
		.change = change,
		.shortfall = fmax(shortfall(a, change.per), shortfall(b, change.per)),
		.selected = diff->subjects.at[index].selected,
		.never_had_value =
			(a->status == PERFCNTR_DIVIDE_BY_ZERO && a->status == b->status) ||
			(may_skip && !diff->subjects.at[index].named &&
			 is_uncounted(&diff->sides[0], index) &&
			 is_uncounted(&diff->sides[1], index)) ||
			(*a->output->info.absent && *b->output->info.absent),
	};
}

/* Logs a note and keeps it too, since a page is read without the log. */
static int note_caveat(struct perfcntr_diff *diff, const char *text)
{
	if (!text || vector_push(&diff->caveats, text))
		return -ENOMEM;
	perfcntr_note("%s", text);
	return 0;
}

#define note_caveatf(diff, ...) \
	note_caveat(diff, perfcntr_arena_printf(&(diff)->arena, __VA_ARGS__))

static int note_lone_names(struct perfcntr_diff *diff, int side)
{
	struct buffer names = { 0 };
	int err = 0;

	for (size_t i = 0; i < diff->subjects.count; i++)
		if (!diff->subjects.at[i].added && !diff->subjects.at[i].hidden &&
		    has_one_definition(diff, i) && diff->sides[side].figures[i].computable &&
		    !diff->sides[!side].figures[i].computable)
			put_format(&names, "%s%s", names.count ? ", " : "", diff->names.list.at[i]);
	if (names.count)
		err = note_caveatf(diff, "only in %s, so not compared: %s",
				   diff->sides[side].source->name, buffer_string(&names, &names));
	free(names.at);
	return names.failed ? -ENOMEM : err;
}

/* What the first run selected is shown even if it has vanished, so that it can fail a gate. */
static int list_changes(struct perfcntr_diff *diff)
{
	bool any_in_both = false, may_skip = watches_any_value(diff);

	for (size_t i = 0; i < diff->subjects.count; i++) {
		const struct subject *subject = &diff->subjects.at[i];
		bool in_a = diff->sides[0].figures[i].computable || subject->definitions[0];
		bool in_b = diff->sides[1].figures[i].computable || subject->definitions[1];
		struct compared compared = compare(diff, i, may_skip);

		if (subject->hidden || !in_a || (!in_b && !subject->selected) ||
		    (subject->added && isnan(compared.change.a)))
			continue;
		any_in_both |= in_b && !subject->added;
		if (vector_push(&diff->changes, compared))
			return -ENOMEM;
	}
	if (note_lone_names(diff, 0) || note_lone_names(diff, 1))
		return -ENOMEM;
	if (!any_in_both)
		return perfcntr_fail(ENOENT, "%s and %s have no metric in common",
				     diff->sides[0].source->name, diff->sides[1].source->name);
	return 0;
}

static double max_frequency(const struct side *side)
{
	const struct perfcntr_catalog *catalog = side->source->catalog;
	int index = perfcntr_names_find(&catalog->by_name, "MAX_FREQ");

	return index >= 0 && catalog->entries.at[index].kind == PERFCNTR_METRIC_CONSTANT ?
		       catalog->entries.at[index].value :
		       NAN;
}

static int compare_clocks(struct perfcntr_diff *diff, const char *what, double a, double b)
{
	if (fabs(percent_change(a, b)) >= NOTABLE_CHANGE)
		return note_caveatf(diff, "the %s differs: %.0f MHz, then %.0f MHz", what, a / 1e6,
				    b / 1e6);
	return 0;
}

static int note_conditions(struct perfcntr_diff *diff)
{
	const struct perfcntr_source *a = diff->sides[0].source, *b = diff->sides[1].source;
	int clock = diff->clock ? perfcntr_names_find(&diff->names, diff->clock) : -1;
	int err = 0;

	if (a->chip && b->chip && a->chip != b->chip)
		err = note_caveatf(diff, "the chip differs: %s, then %s", source_chip_name(a),
				   source_chip_name(b));
	if (!err && a->simulated != b->simulated)
		err = note_caveatf(diff, "only %s is simulated", a->simulated ? a->name : b->name);
	if (!err)
		err = compare_clocks(diff, "highest GPU clock", max_frequency(&diff->sides[0]),
				     max_frequency(&diff->sides[1]));
	if (!err && clock >= 0 && has_one_definition(diff, clock))
		err = compare_clocks(diff, "GPU clock", diff->sides[0].figures[clock].total,
				     diff->sides[1].figures[clock].total);
	return err;
}

int perfcntr_diff_new(struct perfcntr_source *a, struct perfcntr_source *b,
		      const struct perfcntr_diff_opts *opts, struct perfcntr_diff **diff)
{
	struct perfcntr_diff *made;
	int err;

	if (a->device || b->device)
		return perfcntr_fail(EINVAL, "only files can be compared; record the device first");
	made = perfcntr_alloc(1, sizeof(*made));
	if (!made)
		return -ENOMEM;
	made->sides[0].source = a;
	made->sides[1].source = b;
	err = perfcntr_copy_in(&made->opts, sizeof(made->opts), opts);
	if (!err)
		err = diff_choose(made);
	for (int side = 0; !err && made->opts.charts && side < 2; side++)
		err = report_attach(made->sides[side].query, &made->sides[side].report);
	for (int side = 0; !err && side < 2; side++)
		err = side_measure(&made->sides[side]);
	if (!err)
		err = choose_per(made);
	if (!err)
		err = list_changes(made);
	if (!err)
		err = diff_apply_thresholds(made);
	if (!err)
		err = note_conditions(made);
	if (err) {
		perfcntr_diff_free(made);
		return err;
	}
	*diff = made;
	return 0;
}

void perfcntr_diff_free(struct perfcntr_diff *diff)
{
	if (!diff)
		return;
	side_free(&diff->sides[0]);
	side_free(&diff->sides[1]);
	perfcntr_names_free(&diff->names);
	free(diff->subjects.at);
	free(diff->changes.at);
	free(diff->caveats.at);
	perfcntr_arena_free(&diff->arena);
	free(diff);
}

const struct perfcntr_change *perfcntr_diff_change(const struct perfcntr_diff *diff, size_t index)
{
	return index < diff->changes.count ? &diff->changes.at[index].change : NULL;
}
