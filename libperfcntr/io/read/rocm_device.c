// SPDX-License-Identifier: MIT
/* The device's constants, from the agent_info.csv or sysinfo.csv beside results, or from rocpd. */
#include <ctype.h>
#include <string.h>
#include <unistd.h>

#include "rocm.h"
#include "rocm-counts.h"
#include "rocpd.h"

#define MAX_AGENTS 4096

/* A constant that formulas use, under the names that the two files have for it. */
static const struct {
	const char *name;
	const char *column;
} synonyms[] = {
	{ "CU_NUM", "cu_count|cu_per_gpu" },
	{ "cu_count", "cu_per_gpu" },
	{ "SIMD_NUM", "simd_count" },
	{ "SE_NUM", "num_shader_banks|se_per_gpu" },
	{ "MAX_WAVE_SIZE", "wave_front_size|wave_size" },
	{ "wave_front_size", "wave_size" },
	{ "XCC_NUM", "num_xcc|num_xcd" },
	{ "num_xcc", "num_xcd" },
	{ "LDS_BANKS", "lds_banks_per_cu" },
	{ "max_engine_clk_fcompute", "max_sclk" },
};

/* @name must last as long as the source. */
static int add_property(struct rocm *rocm, const char *name, double value)
{
	return isnan(value) ? 0 : vector_push(&rocm->properties, (struct property){ name, value });
}

/* A size of 0 means that the tool could not find it out. */
static int add_size(struct rocm *rocm, const char *name, double value)
{
	return value > 0 ? add_property(rocm, name, value) : 0;
}

/* NaN unless the cell holds a number. */
static double number_in(const struct table *info, int column)
{
	struct decimal decimal = { .stated = DECIMAL_POINT };
	const char *text = table_text(info, column);
	double value;

	return number_parse(text, strlen(text), &decimal, &value) == CELL_NUMBER ? value : NAN;
}

static double number_named(const struct table *info, const char *names)
{
	return number_in(info, table_find(info, names));
}

static int take_properties(struct rocm *rocm, const struct table *info)
{
	double num_simds = number_named(info, "cu_per_gpu") * number_named(info, "simd_per_cu");

	for (size_t i = 0; i < info->width; i++) {
		char *name = arena_string(rocm->arena, info->columns[i].name);

		if (!name)
			return -1;
		for (char *c = name; *c; c++)
			*c = (char)tolower((unsigned char)*c);
		if (*name && !rocm_describes_dispatch(name) &&
		    add_property(rocm, name, number_in(info, (int)i)))
			return -1;
	}
	for (size_t i = 0; i < ARRAY_SIZE(synonyms); i++)
		if (add_size(rocm, synonyms[i].name, number_named(info, synonyms[i].column)))
			return -1;
	return add_size(rocm, "SIMD_NUM", num_simds) || add_size(rocm, "simd_count", num_simds) ?
		       -1 :
		       0;
}

static bool is_gpu(const struct table *info)
{
	int type = table_find(info, "Agent_Type");

	return type < 0 || is_one_of(table_text(info, type), "GPU");
}

static int list_agents(struct rocm *rocm, struct table *info)
{
	int more = table_rewind(info, false) ? -1 : 1;

	while (more > 0 && (more = table_next(info)) > 0) {
		struct agent agent;

		if (!is_gpu(info))
			continue;
		if (rocm->agents.count == MAX_AGENTS)
			return input_fail(info->input, "more than the limit of %d GPUs",
					  MAX_AGENTS);
		agent = (struct agent){
			.id = number_named(info, "Logical_Node_Id"),
			.node = number_named(info, "Node_Id"),
			.arch = arena_string(rocm->arena,
					     table_text(info, table_find(info, "gpu_arch|name"))),
			.num_cus = number_named(info, "cu_count|cu_per_gpu"),
		};
		if (!agent.arch || vector_push(&rocm->agents, agent))
			return -1;
	}
	if (!more && !rocm->agents.count)
		return input_fail(info->input, "the file lists no GPU");
	return more;
}

static bool are_alike(const struct agent *a, const struct agent *b)
{
	return !strcmp(a->arch, b->arch) && !islessgreater(a->num_cus, b->num_cus);
}

/* rocprofv3 writes "Agent 2", "GPU 0" for the first GPU, or in early releases a bare number. */
static const struct agent *find_agent(const struct rocm *rocm, const char *text)
{
	const char *digits = strpbrk(text, "0123456789");
	double number = digits ? strtod(digits, NULL) : NAN;

	if (!strncasecmp(text, "GPU", 3))
		return number < (double)rocm->agents.count ? &rocm->agents.at[(size_t)number] :
							     NULL;
	for (size_t i = 0; i < rocm->agents.count; i++)
		if (rocm->agents.at[i].id == number)
			return &rocm->agents.at[i];
	for (size_t i = 0; i < rocm->agents.count; i++)
		if (rocm->agents.at[i].node == number)
			return &rocm->agents.at[i];
	return NULL;
}

/* Where all GPUs are alike, it does not matter which one ran a dispatch. */
static int choose_agent(struct rocm *rocm)
{
	const char *text = table_text(rocm->table, rocm->agent);

	rocm->first = rocm->agents.at;
	for (size_t i = 1; i < rocm->agents.count; i++)
		rocm->agents_differ |= !are_alike(rocm->agents.at, &rocm->agents.at[i]);
	if (rocm->agents_differ)
		rocm->first = find_agent(rocm, text);
	if (!rocm->first)
		return input_fail(rocm->table->input, "agent '%s' is none of the GPUs in %s", text,
				  rocm->info_path);
	return 0;
}

int rocm_check_agent(const struct rocm *rocm)
{
	const char *text = table_text(rocm->table, rocm->agent);
	const struct agent *agent;

	if (!rocm->agents_differ)
		return 0;
	agent = find_agent(rocm, text);
	if (agent && are_alike(agent, rocm->first))
		return 0;
	return input_fail(
		rocm->table->input,
		"agent '%s' is not the kind of GPU that ran the first dispatch, and needs "
		"other constants; split the file by agent",
		text);
}

bool rocm_devices_differ(const struct rocm *a, const struct rocm *b)
{
	return a->first && b->first && !are_alike(a->first, b->first);
}

static int read_info(struct rocm *rocm, struct table *info)
{
	if (list_agents(rocm, info) || choose_agent(rocm) || table_rewind(info, true))
		return -1;
	for (const struct agent *agent = rocm->agents.at; agent <= rocm->first;) {
		if (table_next(info) <= 0)
			return -1;
		agent += is_gpu(info);
	}
	return take_properties(rocm, info);
}

/* rocprofv3 gives the files of one run the same prefix, such as the process number. */
static bool find_info(const char *path, char found[PATH_MAX])
{
	static const char *const names[] = { "agent_info.csv", "sysinfo.csv" };
	const char *slash = strrchr(path, '/');
	size_t folder = slash ? slash + 1 - path : 0;

	for (size_t length = strlen(path) + 1; length-- > folder;) {
		if (length > folder && path[length - 1] != '_')
			continue;
		for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
			snprintf(found, PATH_MAX, "%.*s%s", (int)length, path, names[i]);
			if (!access(found, F_OK))
				return true;
		}
	}
	*found = '\0';
	return false;
}

/* Returns 1, or 0 if nothing describes the device. */
static int open_info(struct rocm *rocm, struct input **info)
{
	const struct input *results = rocm->table->input;

	if (results->exported) {
		snprintf(rocm->info_path, sizeof(rocm->info_path), "%s", results->name);
		return rocpd_export_agents(results->name, info);
	}
	if (results->standard || !find_info(results->name, rocm->info_path))
		return 0;
	*info = input_open(rocm->info_path);
	return *info ? 1 : -1;
}

int rocm_load_device(struct rocm *rocm)
{
	struct input *input = NULL;
	struct table info;
	int found = open_info(rocm, &input), failed;

	if (found <= 0)
		return found;
	failed = table_open(&info, input, 0) || read_info(rocm, &info);
	table_close(&info);
	input_close(input);
	return failed ? -1 : 0;
}

static int declare_counts(struct perfcntr_catalog *catalog)
{
	static const char *const rocm_counts[] = { ROCM_COUNTS };

	for (size_t i = 0; i < ARRAY_SIZE(rocm_counts); i++)
		if (perfcntr_names_set(&catalog->counts, rocm_counts[i], 0))
			return -1;
	return 0;
}

int rocm_define(struct csv *csv, struct perfcntr_catalog *catalog)
{
	const struct rocm *rocm = csv->state;

	/* rocprof adds up a counter's instances, so their least or greatest cannot be had. */
	if (perfcntr_catalog_set_constant(catalog, "summed_columns", 1) ||
	    declare_counts(catalog) ||
	    (*rocm->info_path && perfcntr_names_add(&catalog->files, rocm->info_path) < 0))
		return -1;
	if (rocm->first && *rocm->first->arch)
		catalog->default_section = rocm->first->arch;
	for (size_t i = 0; i < rocm->properties.count; i++) {
		const struct property *property = &rocm->properties.at[i];

		if (perfcntr_catalog_set_constant(catalog, property->name, property->value)) {
			perfcntr_set_error("%s: %s", rocm->info_path, perfcntr_last_error());
			return -1;
		}
	}
	return 0;
}

void rocm_free_device(struct rocm *rocm)
{
	free(rocm->properties.at);
	free(rocm->agents.at);
}
