/* SPDX-License-Identifier: MIT */
/* The adviser: a sink that divides a run into parts, and says what limits each. */
#ifndef ADVICE_ADVISER_H
#define ADVICE_ADVISER_H

#include "query/query.h"
#include "rules.h"

/* The metrics that the rules read. One that they may not use is NaN, and its status says why. */
struct figures {
	double values[NUM_FIGURES];
	double covered[NUM_FIGURES]; /* the share of the part's time that is not in a gap */
	uint8_t status[NUM_FIGURES];
	uint32_t seen; /* a bit for each of those statuses, and for each known cause of a gap */
};

enum division {
	INTO_PHASES,
	INTO_ROWS,
	BY_NAME,
};

/* A phase, a row, or all the rows of one name. Its times are on the source's clock. */
struct part {
	uint64_t from_ns, to_ns, duration_ns, gpu_ns, gpu_clocks;
	bool has_gpu_time, gpu_time_is_partial;
	uint64_t first_row, num_rows;
	uint64_t order; /* in which it was found */
	struct perfcntr_scope scope;
	struct figures figures;
};

/* A part whose samples are still coming. */
struct open_part {
	struct perfcntr_totals *totals;
	uint64_t from_ns, to_ns, first_row;
	struct perfcntr_scope scope;
	bool has_samples;
};

/*
 * The state of phases.c. Each size_t is an index into the adviser's waiting samples, and
 * first <= agreed <= window <= next.
 */
struct phases {
	struct perfcntr_totals *scratch;
	enum perfcntr_bound bound; /* of the open phase */
	bool settled; /* a phase is open */
	size_t first; /* the first sample that the open phase has not been given */
	size_t agreed; /* the end of the last window that had the phase's bound */
	size_t second; /* the start of the second window after that */
	size_t window; /* the start of the window that is being filled */
	size_t next; /* the first sample that is in no window */
	uint64_t window_ns; /* the length of the window at @window, so far */
	uint64_t disagreed_ns; /* the length of the full windows after @agreed */
};

struct perfcntr_adviser {
	struct sink sink;
	struct arena arena;
	struct perfcntr_program *program; /* an output for each figure */
	size_t *columns; /* for each input, its column in the query's samples */
	size_t clocks_column; /* likewise for the source's, or NO_INPUT */
	bool *levels; /* for each input: it is a stored ratio, which can only be averaged */
	double *sums; /* room for one of each input */
	bool averaged[NUM_FIGURES]; /* it comes from such a ratio */
	bool absent[NUM_FIGURES]; /* this GPU or back end has no sound formula for it */
	bool lacking[NUM_FIGURES]; /* the overview would give it, but this query cannot */
	int outputs[NUM_FIGURES]; /* each figure's place among the query's outputs, or -1 */
	struct strings missing;

	struct perfcntr_block *waiting; /* samples of @program's inputs that are in no part yet */
	enum division division;
	uint64_t origin_ns; /* the run's start: the earliest that any row began */
	uint64_t latest_ns; /* that any row ended */
	bool rows_overlap; /* or come out of order */
	struct open_part whole; /* the run */
	struct open_part open; /* the phase or row that is being read */
	struct open_part nameless; /* the rows with no name, in case names follow */
	struct phases phases;
	struct names names;
	VECTOR(struct open_part) named;
	VECTOR(struct part) parts;
	uint64_t num_parts; /* those that were dropped included */
	bool continued; /* the last sample's row may have more */
	uint64_t last_row;
	bool begun, too_many_names, ended;

	struct perfcntr_verdict verdict;
	struct perfcntr_evidence evidence[PERFCNTR_MAX_EVIDENCE];
	char doubt[512];
};

/* figures.c: whether the source has a column, or its user a formula, with a figure's name. */
bool perfcntr_source_has_figures(const struct perfcntr_source *source);

int perfcntr_figures_compile(struct perfcntr_adviser *adviser, struct perfcntr_query *query);
void perfcntr_figures_note_undeclared(const struct perfcntr_adviser *adviser);
int perfcntr_figures_totals_new(const struct perfcntr_adviser *adviser,
				struct perfcntr_totals **totals);
struct extent perfcntr_figures_total(const struct perfcntr_adviser *adviser,
				     struct perfcntr_totals *totals, struct figures *figures);
void perfcntr_figures_of_row(const struct perfcntr_adviser *adviser, const struct perfcntr_row *row,
			     struct figures *figures);

/* judge.c */
enum perfcntr_bound perfcntr_judge(const struct figures *figures);
void perfcntr_part_set_gpu_time(struct part *part);
const struct perfcntr_verdict *perfcntr_verdict_of(struct perfcntr_adviser *adviser,
						   const struct part *part);
void perfcntr_add_doubt(struct perfcntr_adviser *adviser, const char *sentence);

/* adviser.c: adds waiting samples to a part. Closing a part ranks it, and leaves @open empty. */
int perfcntr_part_add(struct perfcntr_adviser *adviser, struct open_part *part, size_t first,
		      size_t end);
int perfcntr_part_close(struct perfcntr_adviser *adviser, struct open_part *open);

/* phases.c: advancing moves the samples that are decided into phases, and flushing moves all. */
int perfcntr_phases_advance(struct perfcntr_adviser *adviser);
int perfcntr_phases_flush(struct perfcntr_adviser *adviser, bool at_end);

#endif
