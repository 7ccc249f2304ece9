// SPDX-License-Identifier: MIT
/* rocprof's results with a row for each dispatch. */
#include <string.h>

#include "rocm.h"

#define AGENT "Agent_Id|gpu-id|GPU_ID"
#define BEGIN "Start_Timestamp|BeginNs"
#define END "End_Timestamp|EndNs"

/* The names of rocprof v1, then the later ones. */
#define ABOUT_DISPATCH                                                                          \
	ROCM_DISPATCH "|" ROCM_KERNEL "|" AGENT "|" BEGIN "|" END                               \
		      "|queue-id|queue-index|pid|tid|grd|wgr|lds|scr|vgpr|arch_vgpr|accum_vgpr" \
		      "|sgpr|fbar|sig|obj|wave_size|DispatchNs|CompleteNs|DurationNs|Queue_Id"  \
		      "|Process_Id|Thread_Id|Correlation_Id|Kernel_Id|Grid_Size|Workgroup_Size" \
		      "|LDS_Per_Workgroup|LDS_Block_Size|Scratch_Per_Workitem|Scratch_Size"     \
		      "|VGPR_Count|Accum_VGPR_Count|SGPR_Count|XCC_Index|Stream_Id|Guid"        \
		      "|Private_Segment_Size|Group_Segment_Size"

bool rocm_describes_dispatch(const char *column)
{
	char name[64], *suffix;

	snprintf(name, sizeof(name), "%s", column);
	suffix = strrchr(name, '_');
	/* Joining the results of several runs leaves columns such as wave_size_1. */
	if (suffix &&
	    (!suffix[1 + strspn(suffix + 1, "0123456789")] || is_one_of(suffix, "_X|_Y|_Z")))
		*suffix = '\0';
	return is_one_of(name, ABOUT_DISPATCH);
}

/* Counters are declared by the catalog: see rocm_define(). */
enum quantity rocm_quantity(const char *column)
{
	if (is_one_of(column, "grd|Grid_Size|DurationNs"))
		return QUANTITY_COUNT;
	return rocm_describes_dispatch(column) ? QUANTITY_SETTING : QUANTITY_UNDECLARED;
}

int rocm_open(struct csv *csv)
{
	struct rocm *rocm = csv->state;
	struct table *table = &csv->table;
	int more;

	rocm->arena = &csv->reader.source.arena;
	csv->reader.source.shape.kind = PERFCNTR_SCOPE_KERNEL;
	if (csv->scope < 0 && csv->reader.opts.name_scopes)
		csv->scope = table_find(table, ROCM_KERNEL);
	rocm->dispatch = table_find(table, ROCM_DISPATCH);
	rocm->agent = table_find(table, AGENT);
	rocm->begin = table_find(table, BEGIN);
	rocm->end = table_find(table, END);
	rocm->time = -1;
	if (rocm->begin >= 0 && rocm->end >= 0) {
		rocm->time = reader_add_column(&csv->reader, PERFCNTR_TIME, QUANTITY_COUNT);
		if (rocm->time < 0)
			return -1;
	}
	more = table_rewind(table, false) ? -1 : table_next(table);
	return more <= 0 ? more : rocm_load_device(csv);
}

int rocm_read_dispatch(struct csv *csv, double *seconds)
{
	const struct rocm *rocm = csv->state;
	uint64_t begin_ns, end_ns;

	*seconds = NAN;
	if (rocm_check_agent(csv) || table_timestamp(&csv->table, rocm->begin, &begin_ns) < 0 ||
	    table_timestamp(&csv->table, rocm->end, &end_ns) < 0)
		return -1;
	/* With counters, rocprofv2 leaves junk in these columns, such as 7 and 30064771072. */
	if (begin_ns && end_ns >= begin_ns && (begin_ns > 1000 || end_ns < NSEC_PER_SEC))
		*seconds = (double)(end_ns - begin_ns) / 1e9;
	return 0;
}

static bool wide_matches(const struct table *table)
{
	return table_find(table, ROCM_KERNEL) >= 0 && table_find(table, ROCM_DISPATCH) >= 0;
}

static int wide_open(struct csv *csv)
{
	const struct rocm *rocm = csv_new_state(csv, sizeof(*rocm));
	struct reader *reader = &csv->reader;
	struct strings *fallback = &reader->source.fallback;

	if (!rocm || rocm_open(csv))
		return -1;
	for (int i = 0; i < (int)csv->table.width; i++) {
		const struct column *cells = &csv->table.columns[i];
		int column;

		if (!*cells->name || column_is_text(cells))
			continue;
		column = csv_add_column(csv, i, cells->name, rocm_quantity(cells->name));
		if (column < 0)
			return -1;
		if (!rocm_describes_dispatch(cells->name) &&
		    reader_list_column(reader, fallback, column))
			return -1;
	}
	return fallback->count || rocm->time < 0 ? 0 :
						   reader_list_column(reader, fallback, rocm->time);
}

static int wide_next(struct csv *csv)
{
	const struct rocm *rocm = csv->state;
	int more = csv_next_row(csv);
	double seconds;
	uint64_t id;

	if (more <= 0)
		return more;
	input_note_if_cut(csv->reader.input);
	if (csv_row_number(csv, rocm->dispatch, &id) || rocm_read_dispatch(csv, &seconds))
		return -1;
	reader_set_seconds(&csv->reader, rocm->time, seconds);
	return 1;
}

const struct csv_dialect rocm_wide_dialect = {
	.matches = wide_matches,
	.open = wide_open,
	.define = rocm_define,
	.next = wide_next,
	.free = rocm_free,
};
