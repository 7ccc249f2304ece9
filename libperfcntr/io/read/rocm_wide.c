// SPDX-License-Identifier: MIT
/* ROCm's results of one pass, with a row for each dispatch. They need no regrouping. */
#include "rocm.h"

struct wide {
	struct rocm rocm;
	int time; /* the source's column, or -1 */
};

/* The first row shows whether the timestamps are real. */
static int open_time(struct csv *csv, struct wide *wide)
{
	uint64_t begin_ns;

	if (wide->rocm.begin < 0 || wide->rocm.end < 0)
		return 0;
	wide->time = reader_add_column(&csv->reader, PERFCNTR_TIME, QUANTITY_COUNT);
	if (wide->time < 0 || rocm_read_times(&wide->rocm, &begin_ns, &csv->end_ns))
		return -1;
	csv->reader.source.shape.timed = csv->end_ns;
	return 0;
}

static int wide_open(struct csv *csv)
{
	struct wide *wide = csv_new_state(csv, sizeof(*wide));
	struct reader *reader = &csv->reader;
	struct strings *fallback = &reader->source.fallback;
	int more = wide ? rocm_open(&wide->rocm, &csv->table, reader) : -1;

	if (more < 0)
		return -1;
	wide->time = -1;
	if (more && open_time(csv, wide))
		return -1;
	if (csv->scope < 0 && reader->opts.name_scopes)
		csv->scope = wide->rocm.kernel;
	for (int i = 0; i < (int)csv->table.width; i++) {
		const struct column *cells = &csv->table.columns[i];
		int column;

		if (!*cells->name ||
		    (column_is_text(cells) && is_one_of(cells->name, PERFCNTR_TIME)))
			continue;
		column = csv_add_column(csv, i, cells->name, rocm_quantity(cells->name));
		if (column < 0)
			return -1;
		/* Text is on offer too, so that a formula that needs it is told what is wrong. */
		if (!column_is_text(cells) && !rocm_describes_dispatch(cells->name) &&
		    reader_list_column(reader, fallback, column))
			return -1;
	}
	return fallback->count || wide->time < 0 ? 0 :
						   reader_list_column(reader, fallback, wide->time);
}

static int wide_next(struct csv *csv)
{
	struct wide *wide = csv->state;
	struct reader *reader = &csv->reader;
	int more = csv_next_row(csv);
	uint64_t id, begin_ns, end_ns;

	if (more <= 0)
		return more;
	input_note_if_cut(reader->input);
	if (table_row_number(&csv->table, wide->rocm.dispatch, &id) ||
	    rocm_check_agent(&wide->rocm) || rocm_read_times(&wide->rocm, &begin_ns, &end_ns))
		return -1;
	if (end_ns)
		reader_set_seconds(reader, wide->time, (double)(end_ns - begin_ns) / 1e9);
	if (end_ns && reader->source.shape.timed)
		csv->end_ns = end_ns;
	reader->block->time_ns[reader->sample] = csv->end_ns;
	reader->block->scopes[reader->sample].pid = rocm_pid(&wide->rocm);
	return 1;
}

static void wide_free(struct csv *csv)
{
	rocm_free_device(csv->state);
}

const struct csv_dialect rocm_wide_dialect = {
	.matches = rocm_is_wide,
	.open = wide_open,
	.define = rocm_define,
	.next = wide_next,
	.free = wide_free,
};
