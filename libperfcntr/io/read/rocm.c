// SPDX-License-Identifier: MIT
/* rocprof's columns about a dispatch, and its results of one pass with a row for each. */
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

struct wide {
	struct rocm rocm;
	int time; /* the source's column, or -1 */
};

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

unsigned long rocm_joined_run(const char *column)
{
	const char *suffix = strrchr(column, '_');

	return suffix && is_digit(suffix[1]) && rocm_describes_dispatch(column) ?
		       strtoul(suffix + 1, NULL, 10) :
		       0;
}

int rocm_open(struct rocm *rocm, struct table *table, struct reader *reader)
{
	int more;

	reader->source.shape.kind = PERFCNTR_SCOPE_KERNEL;
	reader->source.shape.unordered = true;
	rocm->table = table;
	rocm->arena = &reader->source.arena;
	rocm->dispatch = table_find(table, ROCM_DISPATCH);
	rocm->kernel = table_find(table, ROCM_KERNEL);
	rocm->agent = table_find(table, AGENT);
	rocm->process = table_find(table, "Process_Id|pid");
	rocm->begin = table_find(table, BEGIN);
	rocm->end = table_find(table, END);
	more = table_rewind(table, false) ? -1 : table_next(table);
	return more > 0 && rocm_load_device(rocm) ? -1 : more;
}

int rocm_read_times(struct rocm *rocm, uint64_t *begin_ns, uint64_t *end_ns)
{
	if (table_timestamp(rocm->table, rocm->begin, begin_ns) < 0 ||
	    table_timestamp(rocm->table, rocm->end, end_ns) < 0)
		return -1;
	/* With counters, rocprofv2 leaves junk in these columns, such as 7 and 30064771072. */
	if (!*begin_ns || *end_ns < *begin_ns || (*begin_ns <= 1000 && *end_ns >= NSEC_PER_SEC))
		*begin_ns = *end_ns = 0;
	return 0;
}

int32_t rocm_pid(const struct rocm *rocm)
{
	const char *text = table_text(rocm->table, rocm->process);
	struct decimal decimal = rocm->table->decimal;
	double pid;

	if (number_parse(text, strlen(text), &decimal, &pid) != CELL_NUMBER)
		return 0;
	return pid > 0 && pid < INT32_MAX ? (int32_t)pid : 0;
}

bool rocm_is_wide(const struct table *table)
{
	return table_find(table, ROCM_KERNEL) >= 0 && table_find(table, ROCM_DISPATCH) >= 0;
}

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

		if (!*cells->name || column_is_text(cells))
			continue;
		column = csv_add_column(csv, i, cells->name, rocm_quantity(cells->name));
		if (column < 0)
			return -1;
		if (!rocm_describes_dispatch(cells->name) &&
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
