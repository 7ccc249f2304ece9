// SPDX-License-Identifier: MIT
/* GL_INTEL_performance_query, for RenderDoc. A query type is a pass, and every value is a double. */
#include "gl.h"

struct query_type {
	char name[GL_NAME_SIZE];
	struct perfcntr_plan *plan;
	unsigned int pass;
	VECTOR(const struct perfcntr_metric_info *) metrics;
};

static VECTOR(struct query_type) types;
static struct gl_names instances;

static int add_type(const struct perfcntr_metric_info *metrics, const char *name,
		    struct perfcntr_plan *plan, unsigned int pass)
{
	struct query_type type = { .plan = plan, .pass = pass };
	int err = 0;

	snprintf(type.name, sizeof(type.name), pass ? "%s, pass %u" : "%s", name, pass + 1);
	for (size_t i = 0; !err && i < plan->num_outputs; i++)
		if (plan->output_passes[i] == pass)
			err = vector_push(&type.metrics, &metrics[i]);
	if (!err)
		err = vector_push(&types, type);
	if (err)
		free(type.metrics.at);
	return err;
}

static void add_types(const struct debugger_offer *offer, const char *name, size_t first,
		      size_t end)
{
	u32 *metrics = perfcntr_alloc(end - first, sizeof(*metrics));
	struct perfcntr_plan *plan = NULL;
	int err;

	for (size_t i = first; metrics && i < end; i++)
		metrics[i - first] = i;
	err = metrics ? offer_plan(offer->device, metrics, end - first, &plan) : -ENOMEM;
	for (unsigned int pass = 0; !err && pass < plan->num_passes; pass++)
		err = add_type(&offer->metrics.at[first], name, plan, pass);
	if (err)
		perfcntr_note("%s is left out: %s", name, perfcntr_last_error());
	free(metrics);
}

/* RenderDoc shows a type's name as a category. A selection is short, and packed as a whole. */
static GLuint num_types(const struct debugger_offer *offer)
{
	const size_t *starts = offer->categories.at;
	static bool listed;

	if (!listed && offer->selected)
		add_types(offer, "perfcntr", 0, offer->metrics.count);
	for (size_t i = 0; !listed && !offer->selected && i + 1 < offer->categories.count; i++)
		add_types(offer, offer->metrics.at[starts[i]].category, starts[i], starts[i + 1]);
	listed = true;
	return types.count;
}

static const struct query_type *find_type(const struct debugger_offer *offer, GLuint id)
{
	if (id && id <= num_types(offer))
		return &types.at[id - 1];
	gl_raise(GL_INVALID_VALUE);
	return NULL;
}

static void give(GLuint *to, size_t value)
{
	if (to)
		*to = value;
}

static void get_first(GLuint *id)
{
	GL_ENTER(offer);

	give(id, !!num_types(offer));
	if (!id || !*id)
		gl_raise(id ? GL_INVALID_OPERATION : GL_INVALID_VALUE);
}

static void get_next(GLuint id, GLuint *next)
{
	GL_ENTER(offer);

	give(next, find_type(offer, id) && id < types.count ? id + 1 : 0);
	if (!next)
		gl_raise(GL_INVALID_VALUE);
}

static void get_by_name(GLchar *name, GLuint *id)
{
	GL_ENTER(offer);

	for (GLuint i = 0; name && id && i < num_types(offer); i++) {
		if (!strcmp(name, types.at[i].name)) {
			*id = i + 1;
			return;
		}
	}
	gl_raise(GL_INVALID_VALUE);
}

/* Other contexts of the process are counted too, even by brackets. */
static void get_type_info(GLuint id, GLuint room, GLchar *name, GLuint *data_size,
			  GLuint *num_counters, GLuint *num_instances, GLuint *capabilities)
{
	GL_ENTER(offer);
	const struct query_type *type = find_type(offer, id);
	size_t made = 0;

	if (!type)
		return;
	if (name)
		snprintf(name, room, "%s", type->name);
	for (size_t i = 0; i < instances.objects.count; i++) {
		const struct gl_query *query = instances.objects.at[i];

		made += query && query->plan == type->plan && query->pass == type->pass;
	}
	give(data_size, type->metrics.count * sizeof(double));
	give(num_counters, type->metrics.count);
	give(num_instances, made);
	give(capabilities, GL_PERFQUERY_GLOBAL_CONTEXT_INTEL);
}

/* RenderDoc takes the unit from these words. */
static void describe(const struct perfcntr_metric_info *metric, GLuint room, GLchar *text)
{
	size_t length = strlen(metric->description);
	const char *stop = !length ? "" : metric->description[length - 1] == '.' ? " " : ". ";

	room = min(room, (GLuint)GL_DESCRIPTION_SIZE);
	if (*metric->unit)
		snprintf(text, room, "%s%sUnit: %s.", metric->description, stop, metric->unit);
	else
		snprintf(text, room, "%s", metric->description);
}

static void get_counter_info(GLuint id, GLuint counter, GLuint name_room, GLchar *name,
			     GLuint description_room, GLchar *description, GLuint *offset,
			     GLuint *size, GLuint *kind, GLuint *data_type, GLuint64 *max_rate)
{
	GL_ENTER(offer);
	const struct query_type *type = find_type(offer, id);
	const struct perfcntr_metric_info *metric;

	if (!type || !counter || counter > type->metrics.count) {
		gl_raise(GL_INVALID_VALUE);
		return;
	}
	metric = type->metrics.at[counter - 1];
	if (name)
		snprintf(name, min(name_room, (GLuint)GL_NAME_SIZE), "%s", metric->name);
	if (description)
		describe(metric, description_room, description);
	give(offset, (counter - 1) * sizeof(double));
	give(size, sizeof(double));
	give(kind, metric->kind == PERFCNTR_METRIC_COUNTER ? GL_PERFQUERY_COUNTER_EVENT_INTEL :
							     GL_PERFQUERY_COUNTER_RAW_INTEL);
	give(data_type, GL_PERFQUERY_COUNTER_DATA_DOUBLE_INTEL);
	if (max_rate)
		*max_rate = 0;
}

static void create(GLuint id, GLuint *name)
{
	GL_ENTER(offer);
	const struct query_type *type = find_type(offer, id);
	struct gl_query *query;

	if (!type || !name) {
		gl_raise(GL_INVALID_VALUE);
		return;
	}
	*name = gl_names_add(&instances, sizeof(*query));
	query = gl_names_find(&instances, *name);
	if (query)
		*query = (struct gl_query){ .plan = type->plan, .pass = type->pass };
}

static void apply(GLuint name, void (*action)(struct gl_query *query), bool then_delete)
{
	GL_ENTER(offer);
	struct gl_query *query = gl_names_find(&instances, name);

	if (query)
		action(query);
	if (query && then_delete)
		gl_names_delete(&instances, name);
}

static void delete_instance(GLuint name)
{
	apply(name, gl_query_reset, true);
}

static void begin(GLuint name)
{
	apply(name, gl_query_begin, false);
}

static void end(GLuint name)
{
	apply(name, gl_query_end, false);
}

/* Ending a query waits for it, so the flags have nothing left to choose. */
static void get_data(GLuint name, GLuint flags, GLsizei room, void *data, GLuint *written)
{
	GL_ENTER(offer);
	const struct gl_query *query = gl_names_find(&instances, name);

	give(written, 0);
	if (query && !query->values) {
		gl_raise(GL_INVALID_OPERATION);
	} else if (!query || !data || !written || room < (GLsizei)(query->count * sizeof(double))) {
		gl_raise(GL_INVALID_VALUE);
	} else {
		*written = query->count * sizeof(double);
		memcpy(data, query->values, *written);
	}
}

const struct gl_function intel_functions[] = {
	{ "glGetFirstPerfQueryIdINTEL", get_first },
	{ "glGetNextPerfQueryIdINTEL", get_next },
	{ "glGetPerfQueryIdByNameINTEL", get_by_name },
	{ "glGetPerfQueryInfoINTEL", get_type_info },
	{ "glGetPerfCounterInfoINTEL", get_counter_info },
	{ "glCreatePerfQueryINTEL", create },
	{ "glDeletePerfQueryINTEL", delete_instance },
	{ "glBeginPerfQueryINTEL", begin },
	{ "glEndPerfQueryINTEL", end },
	{ "glGetPerfQueryDataINTEL", get_data },
	{ 0 },
};
