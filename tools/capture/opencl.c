// SPDX-License-Identifier: MIT
/* The front end for OpenCL: a layer that runs each kernel by itself, between two marks. */
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include "link.h"

static struct _cl_icd_dispatch next, ours;
static int unset_user_events;

/* A queue may wait for a user event, which the program cannot set while it waits for us. */
static bool finish(cl_command_queue queue)
{
	return READ_ONCE(unset_user_events) <= 0 && next.clFinish(queue) == CL_SUCCESS;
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

static u64 track_of(cl_command_queue queue)
{
	return (uintptr_t)queue | CAPTURE_ANY_QUEUE;
}

static void begin_kernel(cl_command_queue queue, cl_kernel kernel)
{
	size_t size = 0;
	char *name = NULL;

	if (next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, 0, NULL, &size) == CL_SUCCESS)
		name = calloc(size + 1, 1);
	if (name)
		next.clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, size, name, NULL);
	link_mark(CAPTURE_BEGIN, CAPTURE_KERNELS, track_of(queue), name, finish(queue));
	free(name);
}

static cl_int CL_API_CALL enqueue_kernel(cl_command_queue queue, cl_kernel kernel,
					 cl_uint dimensions, const size_t *offset,
					 const size_t *global_size, const size_t *local_size,
					 cl_uint num_waits, const cl_event *waits, cl_event *event)
{
	/* With brackets, the program is made to wait only if kernels are what was asked for. */
	bool marked = link_wants(CAPTURE_KERNELS) &&
		      (!link_has_brackets() || link_setup->row_scope == CAPTURE_KERNELS);
	cl_int result;

	if (marked)
		begin_kernel(queue, kernel);
	result = next.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global_size,
					     local_size, num_waits, waits, event);
	if (marked)
		link_mark(CAPTURE_END, CAPTURE_KERNELS, track_of(queue), NULL,
			  result == CL_SUCCESS && finish(queue));
	return result;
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
	ours.clCreateUserEvent = create_user_event;
	ours.clSetUserEventStatus = set_user_event;
	ours.clEnqueueNDRangeKernel = enqueue_kernel;
	*num_entries_ret = size / sizeof(void *);
	*layer_dispatch_ret = &ours;
	return CL_SUCCESS;
}
