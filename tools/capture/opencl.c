// SPDX-License-Identifier: MIT
/* The front end for OpenCL: a layer that runs each kernel by itself, between two marks. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include "link.h"

static struct _cl_icd_dispatch next, ours;
static int unset_user_events;

static __thread unsigned int callback_depth __attribute__((tls_model("initial-exec")));

/*
 * Waiting could hang the program. A queue may need a user event, which the program cannot set while
 * it waits for us; and a callback runs on the very thread that the driver needs to make progress.
 */
static bool finish(cl_command_queue queue)
{
	return READ_ONCE(unset_user_events) <= 0 && !callback_depth &&
	       next.clFinish(queue) == CL_SUCCESS;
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
	callback.function(event, status, callback.data);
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
	result = next.clSetEventCallback(event, status, run_callback, callback);
	if (result != CL_SUCCESS)
		free(callback);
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
