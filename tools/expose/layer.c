// SPDX-License-Identifier: MIT
/*
 * VK_LAYER_PERFCNTR_expose: VK_KHR_performance_query lists our metrics in place of Turnip's raw
 * counters. The driver's own queries do the measuring, so only lists, pools and results change.
 */
#include "pass_fences.h"
#include "turnip.h"

/*
 * How long results wait for counter passes. A poll waits too, or it would never succeed in a program
 * that keeps later frames in flight. A wait gives up, since a later frame may be waiting for it.
 */
#define POLL_PATIENCE_NS (100ULL * NSEC_PER_MSEC)
#define WAIT_PATIENCE_NS (10ULL * NSEC_PER_SEC)

struct gpu {
	VkPhysicalDevice handle;
	struct turnip *turnip; /* NULL where the driver is left alone */
};

struct instance {
	struct layer_object base;
	PFN_vkEnumerateDeviceExtensionProperties list_extensions;
	struct turnip_driver driver;
	VECTOR(struct gpu) gpus; /* those that have been asked about */
};

struct pool {
	struct pool *next;
	VkQueryPool handle;
	struct turnip_request request;
	pthread_mutex_t evaluating;
};

struct device {
	struct layer_object base;
	PFN_vkGetQueryPoolResults get_results;
	PFN_vkQueueSubmit2 submit2;
	struct turnip *turnip; /* its GPU's */
	struct pool *pools;
	bool has_passes; /* it has had a pool of several */
	struct pass_fences fences;
};

/* For the lists of GPUs and of pools. */
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

static bool has_queries(const struct instance *instance, VkPhysicalDevice gpu)
{
	PFN_vkEnumerateDeviceExtensionProperties list = instance->list_extensions;
	VkExtensionProperties *extensions;
	bool found = false;
	u32 count = 0;

	list(gpu, NULL, &count, NULL);
	extensions = perfcntr_alloc(count, sizeof(*extensions));
	if (!extensions || list(gpu, NULL, &count, extensions) < 0)
		count = 0;
	for (u32 i = 0; i < count; i++)
		found |= !strcmp(extensions[i].extensionName,
				 VK_KHR_PERFORMANCE_QUERY_EXTENSION_NAME);
	free(extensions);
	return found;
}

static struct turnip *survey(const struct instance *instance, VkPhysicalDevice gpu)
{
	struct turnip_driver driver = instance->driver;

	driver.gpu = gpu;
	if (has_queries(instance, gpu))
		return turnip_new(&driver);
	if (offer_get())
		perfcntr_note("no counters are offered to Vulkan: the driver has none");
	return NULL;
}

static struct turnip *turnip_of(VkPhysicalDevice gpu)
{
	struct instance *instance = layer_record(gpu);
	struct turnip *turnip = NULL;
	size_t i = 0;

	pthread_mutex_lock(&lock);
	while (i < instance->gpus.count && instance->gpus.at[i].handle != gpu)
		i++;
	if (i < instance->gpus.count)
		turnip = instance->gpus.at[i].turnip;
	else if (!vector_push(&instance->gpus, (struct gpu){ .handle = gpu }))
		turnip = instance->gpus.at[i].turnip = survey(instance, gpu);
	pthread_mutex_unlock(&lock);
	return turnip;
}

static const struct turnip_driver *driver_of(VkPhysicalDevice gpu)
{
	const struct instance *instance = layer_record(gpu);

	return &instance->driver;
}

static void init_instance(void *record, const VkInstanceCreateInfo *info)
{
	struct instance *instance = record;

	instance->driver = turnip_driver_below(&instance->base);
	instance->list_extensions = NEXT_INSTANCE(instance, vkEnumerateDeviceExtensionProperties);
}

static void release_instance(void *record)
{
	struct instance *instance = record;

	for (size_t i = 0; i < instance->gpus.count; i++)
		turnip_free(instance->gpus.at[i].turnip);
	free(instance->gpus.at);
}

static VkResult create_device(void *record, const struct device_request *request)
{
	struct device *device = record;
	VkResult result;

	device->turnip = turnip_of(request->gpu);
	result = layer_create_device(request, request->info);
	if (result != VK_SUCCESS)
		return result;
	device->get_results = NEXT_DEVICE(device, vkGetQueryPoolResults);
	device->submit2 =
		NEXT_DEVICE(device, vkQueueSubmit2) ?: NEXT_DEVICE(device, vkQueueSubmit2KHR);
	pass_fences_init(&device->fences, &device->base);
	return result;
}

/* NULL for a pool that is the driver's alone. */
static struct pool *find_pool(struct device *device, VkQueryPool handle, bool forget)
{
	struct pool **link = &device->pools, *found;

	pthread_mutex_lock(&lock);
	while (*link && (*link)->handle != handle)
		link = &(*link)->next;
	found = *link;
	if (found && forget)
		*link = found->next;
	pthread_mutex_unlock(&lock);
	return found;
}

static void free_pool(struct pool *pool)
{
	if (pool)
		turnip_request_release(&pool->request);
	free(pool);
}

static void release_device(void *record)
{
	struct device *device = record;

	while (device->pools)
		free_pool(find_pool(device, device->pools->handle, true));
	pass_fences_release(&device->fences);
}

static VkPerformanceCounterUnitKHR unit_of(const struct perfcntr_metric_info *metric)
{
	if (!strcmp(metric->unit, "percent"))
		return VK_PERFORMANCE_COUNTER_UNIT_PERCENTAGE_KHR;
	if (!strcmp(metric->unit, "bytes"))
		return VK_PERFORMANCE_COUNTER_UNIT_BYTES_KHR;
	if (!strcmp(metric->unit, "cycles"))
		return VK_PERFORMANCE_COUNTER_UNIT_CYCLES_KHR;
	return VK_PERFORMANCE_COUNTER_UNIT_GENERIC_KHR;
}

/* Counts are doubles too, so that one that is absent can be NaN. */
static void describe(const struct perfcntr_metric_info *metric, VkPerformanceCounterKHR *counter,
		     VkPerformanceCounterDescriptionKHR *text)
{
	if (counter) {
		counter->unit = unit_of(metric);
		counter->scope = VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_KHR;
		counter->storage = VK_PERFORMANCE_COUNTER_STORAGE_FLOAT64_KHR;
		memcpy(counter->uuid, metric->uuid, sizeof(counter->uuid));
	}
	if (text) {
		text->flags = VK_PERFORMANCE_COUNTER_DESCRIPTION_PERFORMANCE_IMPACTING_BIT_KHR;
		snprintf(text->name, sizeof(text->name), "%s", metric->name);
		snprintf(text->category, sizeof(text->category), "%s", metric->category);
		snprintf(text->description, sizeof(text->description), "%s", metric->description);
	}
}

static VKAPI_ATTR VkResult VKAPI_CALL list_counters(VkPhysicalDevice gpu, uint32_t family,
						    uint32_t *count,
						    VkPerformanceCounterKHR *counters,
						    VkPerformanceCounterDescriptionKHR *texts)
{
	const struct turnip_driver *driver = driver_of(gpu);
	const struct turnip *turnip = turnip_of(gpu);
	u32 total = 0;

	if (!turnip)
		return driver->list_counters(gpu, family, count, counters, texts);
	driver->list_counters(gpu, family, &total, NULL, NULL);
	total = total ? turnip->metrics.count : 0;
	*count = counters || texts ? min(*count, total) : total;
	for (u32 i = 0; i < *count; i++)
		describe(&offer_get()->metrics.at[turnip->metrics.at[i]],
			 counters ? &counters[i] : NULL, texts ? &texts[i] : NULL);
	return *count < total ? VK_INCOMPLETE : VK_SUCCESS;
}

static int make_request(struct turnip_request *request, struct turnip *turnip,
			const VkQueryPoolPerformanceCreateInfoKHR *info)
{
	int err = turnip_request_init(request, turnip, info->queueFamilyIndex,
				      info->pCounterIndices, info->counterIndexCount);

	if (err)
		perfcntr_note("cannot plan a query: %s", perfcntr_last_error());
	return err;
}

static VKAPI_ATTR void VKAPI_CALL count_passes(VkPhysicalDevice gpu,
					       const VkQueryPoolPerformanceCreateInfoKHR *info,
					       uint32_t *passes)
{
	struct turnip *turnip = turnip_of(gpu);
	struct turnip_request request = { 0 };

	if (turnip)
		*passes = make_request(&request, turnip, info) ? 0 : request.plan->num_passes;
	else
		driver_of(gpu)->count_passes(gpu, info, passes);
	turnip_request_release(&request);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pool(VkDevice owner, const VkQueryPoolCreateInfo *info,
						  const VkAllocationCallbacks *allocator,
						  VkQueryPool *handle)
{
	const VkQueryPoolPerformanceCreateInfoKHR *chosen = layer_find_struct(
		info->pNext, VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR);
	struct device *device = layer_record(owner);
	PFN_vkCreateQueryPool create = NEXT_DEVICE(device, vkCreateQueryPool);
	VkResult result = VK_ERROR_OUT_OF_HOST_MEMORY;
	struct pool *pool;

	if (!device->turnip || !chosen || info->queryType != VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR)
		return create(owner, info, allocator, handle);
	pool = perfcntr_alloc(1, sizeof(*pool));
	if (pool && !make_request(&pool->request, device->turnip, chosen)) {
		VkQueryPoolPerformanceCreateInfoKHR raw = *chosen;
		VkQueryPoolCreateInfo ours = *info;

		raw.counterIndexCount = pool->request.raw.count;
		raw.pCounterIndices = pool->request.raw.at;
		ours.pNext = &raw;
		result = create(owner, &ours, allocator, handle);
	}
	if (result == VK_ERROR_FEATURE_NOT_PRESENT)
		perfcntr_note("Turnip has too few free slots for this query pool: another pool, or "
			      "another program's counter stream, holds them");
	if (!pool || result != VK_SUCCESS) {
		free_pool(pool);
		return result;
	}
	pool->handle = *handle;
	if (pool->request.plan->num_passes > 1)
		WRITE_ONCE(device->has_passes, true);
	pthread_mutex_init(&pool->evaluating, NULL);
	pthread_mutex_lock(&lock);
	pool->next = device->pools;
	device->pools = pool;
	pthread_mutex_unlock(&lock);
	return result;
}

static VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice owner, VkQueryPool handle,
					       const VkAllocationCallbacks *allocator)
{
	struct device *device = layer_record(owner);

	free_pool(find_pool(device, handle, true));
	NEXT_DEVICE(device, vkDestroyQueryPool)(owner, handle, allocator);
}

static bool names_pass(const struct device *device, const void *chain)
{
	return READ_ONCE(device->has_passes) &&
	       layer_find_struct(chain, VK_STRUCTURE_TYPE_PERFORMANCE_QUERY_SUBMIT_INFO_KHR);
}

static VKAPI_ATTR VkResult VKAPI_CALL submit(VkQueue queue, uint32_t count,
					     const VkSubmitInfo *submits, VkFence fence)
{
	struct device *device = layer_record(queue);
	VkResult result = device->fences.submit(queue, count, submits, fence);

	while (count && !names_pass(device, submits[count - 1].pNext))
		count--;
	if (count && result == VK_SUCCESS)
		pass_fences_add(&device->fences, queue);
	return result;
}

static VKAPI_ATTR VkResult VKAPI_CALL submit2(VkQueue queue, uint32_t count,
					      const VkSubmitInfo2 *submits, VkFence fence)
{
	struct device *device = layer_record(queue);
	VkResult result = device->submit2(queue, count, submits, fence);

	while (count && !names_pass(device, submits[count - 1].pNext))
		count--;
	if (count && result == VK_SUCCESS)
		pass_fences_add(&device->fences, queue);
	return result;
}

/* One query at a time, since one that is not ready must leave its place untouched. */
static VKAPI_ATTR VkResult VKAPI_CALL get_results(VkDevice owner, VkQueryPool handle,
						  uint32_t first, uint32_t count, size_t size,
						  void *data, VkDeviceSize stride,
						  VkQueryResultFlags flags)
{
	struct device *device = layer_record(owner);
	struct pool *pool = find_pool(device, handle, false);
	VkPerformanceCounterResultKHR *raw;
	bool waits = flags & VK_QUERY_RESULT_WAIT_BIT, whole;
	VkResult worst = VK_SUCCESS;

	if (!pool)
		return device->get_results(owner, handle, first, count, size, data, stride, flags);
	whole = pool->request.plan->num_passes == 1 ||
		pass_fences_await(&device->fences, waits ? WAIT_PATIENCE_NS : POLL_PATIENCE_NS);
	if (!whole && !waits)
		return VK_NOT_READY;
	size = pool->request.raw.count * sizeof(*raw);
	raw = perfcntr_alloc(1, size);
	if (!raw)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	for (u32 i = 0; worst >= 0 && i < count; i++) {
		VkResult result = device->get_results(owner, handle, first + i, 1, size, raw, size,
						      flags & VK_QUERY_RESULT_WAIT_BIT);

		if (result != VK_SUCCESS) {
			worst = result;
			continue;
		}
		pthread_mutex_lock(&pool->evaluating);
		turnip_request_evaluate(&pool->request, whole ? raw : NULL,
					(char *)data + i * stride);
		pthread_mutex_unlock(&pool->evaluating);
	}
	free(raw);
	return worst;
}

static const struct layer_wrapper instance_wrappers[] = {
	WRAPPER(vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR, list_counters),
	WRAPPER(vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR, count_passes),
	{ 0 },
};

static const struct layer_wrapper device_wrappers[] = {
	WRAPPER(vkCreateQueryPool, create_pool),
	WRAPPER(vkDestroyQueryPool, destroy_pool),
	WRAPPER(vkGetQueryPoolResults, get_results),
	WRAPPER(vkQueueSubmit, submit),
	WRAPPER(vkQueueSubmit2, submit2),
	WRAPPER(vkQueueSubmit2KHR, submit2),
	{ 0 },
};

const struct layer this_layer = {
	.instance_size = sizeof(struct instance),
	.device_size = sizeof(struct device),
	.init_instance = init_instance,
	.release_instance = release_instance,
	.create_device = create_device,
	.release_device = release_device,
	.instance_wrappers = instance_wrappers,
	.device_wrappers = device_wrappers,
};
