// SPDX-License-Identifier: MIT
/* The front end for OpenCL: a layer that runs each kernel by itself, between two marks. */
#define CL_TARGET_OPENCL_VERSION 300
#include <semaphore.h>
#include <time.h>

#include <CL/cl_layer.h>

#include "link.h"

/* After this long, a queue or a callback is taken to be waiting for the thread that we hold up. */
#define QUEUE_PATIENCE_NS (10ULL * NSEC_PER_SEC)
#define CALLBACK_PATIENCE_NS NSEC_PER_SEC
#define POLL_NS NSEC_PER_MSEC

static struct _cl_icd_dispatch next, ours;
static int unset_user_events, unfinished_callbacks, running_callbacks;
static bool queue_has_stalled, callback_has_stalled;
static sem_t marker_reached;

static __thread unsigned int callback_depth __attribute__((tls_model("initial-exec")));

/*
 * A queue may need a user event, which the program cannot set while it waits for us; and a callback
 * runs on the very thread that the driver needs to make progress. Other stalls cannot be foreseen.
 */
static bool may_wait(void)
{
	return READ_ONCE(unset_user_events) <= 0 && !callback_depth &&
	       !READ_ONCE(queue_has_stalled) &&
	       !(READ_ONCE(callback_has_stalled) && READ_ONCE(unfinished_callbacks));
}

static void CL_CALLBACK wake_waiter(cl_event event, cl_int status, void *data)
{
	sem_post(&marker_reached);
}

/* The wake-up may go to another thread, or be queued behind a callback of the program's. */
static void doze(void)
{
	struct timespec until;

	clock_gettime(CLOCK_REALTIME, &until);
	until.tv_nsec += POLL_NS;
	until.tv_sec += until.tv_nsec / (long)NSEC_PER_SEC;
	until.tv_nsec %= (long)NSEC_PER_SEC;
	sem_timedwait(&marker_reached, &until);
}

static bool await_marker(cl_event marker)
{
	u64 callback_ns = 0;
	cl_int status;

	for (u64 waited_ns = 0; waited_ns < QUEUE_PATIENCE_NS;) {
		u64 step_ns = link_now();

		if (next.clGetEventInfo(marker, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof(status),
					&status, NULL) != CL_SUCCESS)
			return false;
		if (status <= CL_COMPLETE)
			return status == CL_COMPLETE;
		if (callback_ns >= CALLBACK_PATIENCE_NS) {
			SAY_ONCE(
				"an OpenCL callback has not returned after 1 s, so kernels are not "
				"measured while a callback is pending");
			WRITE_ONCE(callback_has_stalled, true);
			return false;
		}
		doze();
		/* Time for which the process was stopped, as by a debugger, is no stall. */
		step_ns = min(link_now() - step_ns, 10ULL * POLL_NS);
		waited_ns += step_ns;
		callback_ns = READ_ONCE(running_callbacks) ? callback_ns + step_ns : 0;
	}
	SAY_ONCE("an OpenCL queue has not emptied after 10 s, so later kernels are not measured");
	WRITE_ONCE(queue_has_stalled, true);
	return false;
}

/* Like clFinish, which could wait for ever. */
static bool finish(cl_command_queue queue)
{
	cl_event marker;
	bool finished;

	if (!may_wait() || next.clEnqueueMarker(queue, &marker) != CL_SUCCESS)
		return false;
	next.clSetEventCallback(marker, CL_COMPLETE, wake_waiter, NULL);
	finished = next.clFlush(queue) == CL_SUCCESS && await_marker(marker);
	next.clReleaseEvent(marker);
	return finished;
}

struct callback {
	void(CL_CALLBACK *function)(cl_event, cl_int, void *);
	void *data;
};

/* The driver calls each callback exactly once. */
static void CL_CALLBACK run_callback(cl_event event, cl_int status, void *data)
{
	struct callback callback = *(struct callback *)data;

	free(data);
	callback_depth++;
	__atomic_add_fetch(&running_callbacks, 1, __ATOMIC_RELAXED);
	callback.function(event, status, callback.data);
	__atomic_sub_fetch(&running_callbacks, 1, __ATOMIC_RELAXED);
	__atomic_sub_fetch(&unfinished_callbacks, 1, __ATOMIC_RELAXED);
	callback_depth--;
}

static cl_int CL_API_CALL set_callback(cl_event event, cl_int status,
				       void(CL_CALLBACK *function)(cl_event, cl_int, void *),
				       void *data)
{
	struct callback *callback;
	cl_int result;

	if (!function || !link_wants_costly(CAPTURE_KERNELS))
		return next.clSetEventCallback(event, status, function, data);
	callback = malloc(sizeof(*callback));
	if (!callback)
		return CL_OUT_OF_HOST_MEMORY;
	*callback = (struct callback){ function, data };
	__atomic_add_fetch(&unfinished_callbacks, 1, __ATOMIC_RELAXED);
	result = next.clSetEventCallback(event, status, run_callback, callback);
	if (result != CL_SUCCESS) {
		__atomic_sub_fetch(&unfinished_callbacks, 1, __ATOMIC_RELAXED);
		free(callback);
	}
	return result;
}

static cl_event CL_API_CALL create_user_event(cl_context context, cl_int *error)
{
	cl_event event = next.clCreateUserEvent(context, error);

	if (event)
		__atomic_add_fetch(&unset_user_events, 1, __ATOMIC_RELAXED);
	return event;
}

static cl_int CL_API_CALL set_user_event(cl_event event, cl_int status)
{
	cl_int result = next.clSetUserEventStatus(event, status);

	if (result == CL_SUCCESS)
		__atomic_sub_fetch(&unset_user_events, 1, __ATOMIC_RELAXED);
	return result;
}

/*
 * Kernels that overlap must be on different tracks, or one would be taken to enclose the other. So
 * each thread has its own, even where they share a queue, and another for its callbacks.
 */
static u64 own_track(void)
{
	return ((uintptr_t)&callback_depth + (callback_depth ? 2 : 0)) | CAPTURE_ANY_QUEUE;
}

/* Returns whether it made a mark. */
static bool begin_kernel(cl_command_queue queue, cl_kernel kernel)
{
	size_t size = 0;
	char *name = NULL;

	if (!link_wants_costly(CAPTURE_KERNELS))
		return false;
	if (next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size) == CL_SUCCESS)
		name = calloc(size + 1, 1);
	if (name)
		next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
	link_mark(CAPTURE_BEGIN, CAPTURE_KERNELS, own_track(), name, finish(queue));
	free(name);
	return true;
}

static cl_int end_kernel(cl_command_queue queue, bool marked, cl_int result)
{
	if (marked && result == CL_SUCCESS)
		link_mark(CAPTURE_END, CAPTURE_KERNELS, own_track(), NULL, finish(queue));
	else if (marked)
		link_mark(CAPTURE_CANCEL, CAPTURE_KERNELS, own_track(), NULL, false);
	return result;
}

static cl_int CL_API_CALL enqueue_kernel(cl_command_queue queue, cl_kernel kernel,
					 cl_uint dimensions, const size_t *offset,
					 const size_t *global_size, const size_t *local_size,
					 cl_uint num_waits, const cl_event *waits, cl_event *event)
{
	bool marked = begin_kernel(queue, kernel);

	return end_kernel(queue, marked,
			  next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset,
						      global_size, local_size, num_waits, waits,
						      event));
}

static cl_int CL_API_CALL enqueue_task(cl_command_queue queue, cl_kernel kernel, cl_uint num_waits,
				       const cl_event *waits, cl_event *event)
{
	bool marked = begin_kernel(queue, kernel);

	return end_kernel(queue, marked,
			  next.clEnqueueTask(queue, kernel, num_waits, waits, event));
}

static cl_context CL_API_CALL create_context(const cl_context_properties *properties,
					     cl_uint num_devices, const cl_device_id *devices,
					     void(CL_CALLBACK *notify)(const char *, const void *,
								       size_t, void *),
					     void *data, cl_int *error)
{
	link_start_work();
	return next.clCreateContext(properties, num_devices, devices, notify, data, error);
}

static cl_context CL_API_CALL
create_context_from_type(const cl_context_properties *properties, cl_device_type type,
			 void(CL_CALLBACK *notify)(const char *, const void *, size_t, void *),
			 void *data, cl_int *error)
{
	link_start_work();
	return next.clCreateContextFromType(properties, type, notify, data, error);
}

EXPORTED cl_int CL_API_CALL clGetLayerInfo(cl_layer_info param_name, size_t param_value_size,
					   void *param_value, size_t *param_value_size_ret)
{
	const cl_layer_api_version version = CL_LAYER_API_VERSION_100;

	if (param_name != CL_LAYER_API_VERSION ||
	    (param_value && param_value_size < sizeof(version)))
		return CL_INVALID_VALUE;
	if (param_value)
		memcpy(param_value, &version, sizeof(version));
	if (param_value_size_ret)
		*param_value_size_ret = sizeof(version);
	return CL_SUCCESS;
}

/* The loader fills the entries that we leave empty from the next layer's. */
EXPORTED cl_int CL_API_CALL clInitLayer(cl_uint num_entries, const cl_icd_dispatch *target_dispatch,
					cl_uint *num_entries_ret,
					const cl_icd_dispatch **layer_dispatch_ret)
{
	size_t size = min(num_entries * sizeof(void *), sizeof(next));

	if (next.clFinish || size <= offsetof(struct _cl_icd_dispatch, clSetUserEventStatus))
		return CL_INVALID_VALUE;
	memcpy(&next, target_dispatch, size);
	sem_init(&marker_reached, 0, 0);
	ours.clCreateContext = create_context;
	ours.clCreateContextFromType = create_context_from_type;
	ours.clSetEventCallback = set_callback;
	ours.clCreateUserEvent = create_user_event;
	ours.clSetUserEventStatus = set_user_event;
	ours.clEnqueueNDRangeKernel = enqueue_kernel;
	ours.clEnqueueTask = enqueue_task;
	*num_entries_ret = size / sizeof(void *);
	*layer_dispatch_ret = &ours;
	return CL_SUCCESS;
}
