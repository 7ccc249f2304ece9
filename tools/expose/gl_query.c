// SPDX-License-Identifier: MIT
/* Measuring the GL commands between two calls: by brackets, or else on the whole GPU. */
#include "backend/backend.h"
#include "gl.h"
#include "measure/meter.h"
#include "own_submits.h"
#include "tools/capture/gl_context.h"
#include "tools/capture/gl_settle.h"

/* On a virtual clock, how long a query lasts. */
#define VIRTUAL_QUERY_NS (NSEC_PER_SEC / 100)

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct gl_query *active;
static const struct gl_context *active_context; /* in which it began */
static struct perfcntr_ranges *ranges; /* of the active one, without brackets */
static bool began_settled;

const struct debugger_offer *gl_enter(void)
{
	const struct debugger_offer *offer = offer_get();

	if (offer)
		pthread_mutex_lock(&lock);
	else
		gl_raise(GL_INVALID_OPERATION);
	return offer;
}

void gl_leave(const struct debugger_offer *const *offer)
{
	if (*offer)
		pthread_mutex_unlock(&lock);
}

static int whole_gpu_begin(const struct gl_query *query)
{
	int err = perfcntr_ranges_new(query->plan, &ranges);

	if (err)
		return err;
	err = perfcntr_ranges_begin_pass(ranges, query->pass);
	if (!err)
		err = perfcntr_ranges_begin(ranges, 0);
	if (err)
		perfcntr_ranges_free(ranges);
	return err;
}

static void whole_gpu_end(const struct perfcntr_plan *plan, double *values, u8 *status)
{
	struct perfcntr_device *device = plan->device;

	perfcntr_pass_virtual_time(device, perfcntr_device_now(device), VIRTUAL_QUERY_NS);
	if (perfcntr_ranges_end(ranges) || perfcntr_ranges_get(ranges, 0, values, status))
		memset(status, PERFCNTR_LOST, plan->num_outputs);
	perfcntr_ranges_free(ranges);
}

void gl_log_blocked(void)
{
	static bool logged;

	if (!logged)
		perfcntr_note("a query cannot count: %s", perfcntr_last_error());
	logged = true;
}

/* What the active query will give, for each output of its plan. */
static struct {
	double *values;
	u8 *status;
	bool counting;
} outcome;

/* Neither debugger looks for an error here, so one whose slots are taken runs and has no values. */
void gl_query_begin(struct gl_query *query)
{
	size_t count = query->plan->num_outputs;

	if (active) {
		gl_raise(GL_INVALID_OPERATION);
		return;
	}
	gl_query_reset(query);
	outcome.values = perfcntr_alloc(count, sizeof(double) + 1);
	if (!outcome.values) {
		gl_raise(GL_OUT_OF_MEMORY);
		return;
	}
	outcome.status = memset(outcome.values + count, PERFCNTR_LOST, count);
	began_settled = gl_finish();
	outcome.counting = !(offer_get()->own_work ? own_submits_begin(query->plan, query->pass) :
						     whole_gpu_begin(query));
	if (!outcome.counting)
		gl_log_blocked();
	active = query;
	WRITE_ONCE(active_context, gl_thread.context);
}

static void stop_counting(void)
{
	bool settled = gl_finish() && began_settled;

	if (outcome.counting && offer_get()->own_work)
		own_submits_end(outcome.values, outcome.status);
	else if (outcome.counting)
		whole_gpu_end(active->plan, outcome.values, outcome.status);
	if (!settled)
		memset(outcome.status, PERFCNTR_LOST, active->plan->num_outputs);
	active = NULL;
	WRITE_ONCE(active_context, NULL);
}

void gl_query_end(struct gl_query *query)
{
	const struct perfcntr_plan *plan = query->plan;

	if (query != active) {
		gl_raise(GL_INVALID_OPERATION);
		return;
	}
	stop_counting();
	query->values = outcome.values;
	for (size_t i = 0; i < plan->num_outputs; i++)
		if (plan->output_passes[i] == query->pass)
			query->values[query->count++] =
				offer_value(plan->outputs[i], outcome.values[i], outcome.status[i]);
}

bool gl_query_is_active(const struct gl_query *query)
{
	return query == active;
}

void gl_query_reset(struct gl_query *query)
{
	if (query == active) {
		stop_counting();
		free(outcome.values);
	}
	free(query->values);
	query->values = NULL;
	query->count = 0;
}

void gl_context_is_current(void)
{
}

/* Nobody can end its query now, which would block all others and keep its slots. */
void gl_context_is_gone(const struct gl_context *context)
{
	if (context != READ_ONCE(active_context))
		return;
	pthread_mutex_lock(&lock);
	if (context == active_context)
		gl_query_reset(active);
	pthread_mutex_unlock(&lock);
}

GLuint gl_names_add(struct gl_names *names, size_t object_size)
{
	void *object = perfcntr_alloc(1, object_size);
	size_t index = names->first_vacant;

	while (index < names->objects.count && names->objects.at[index])
		index++;
	if (!object || (index == names->objects.count && vector_push(&names->objects, NULL))) {
		free(object);
		gl_raise(GL_OUT_OF_MEMORY);
		return 0;
	}
	names->objects.at[index] = object;
	names->first_vacant = index + 1;
	return index + 1;
}

void *gl_names_find(const struct gl_names *names, GLuint name)
{
	void *object = name && name <= names->objects.count ? names->objects.at[name - 1] : NULL;

	if (!object)
		gl_raise(GL_INVALID_VALUE);
	return object;
}

void gl_names_delete(struct gl_names *names, GLuint name)
{
	free(names->objects.at[name - 1]);
	names->objects.at[name - 1] = NULL;
	names->first_vacant = min(names->first_vacant, (size_t)name - 1);
}
