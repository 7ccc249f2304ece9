// SPDX-License-Identifier: MIT
/* rocprof's columns about a dispatch. */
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
