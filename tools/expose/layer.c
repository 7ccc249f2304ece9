// SPDX-License-Identifier: MIT
/*
 * VK_LAYER_PERFCNTR_expose: VK_KHR_performance_query lists our metrics in place of Turnip's raw
 * counters. The driver's own queries do the measuring, so only lists, pools and results change.
 */
#include "tools/capture/link.h"
#include "tools/capture/vk_chain.h"
#include "turnip.h"

#define DISPATCH_KEY(handle) (*(void **)(handle))

/* What the layer knows of an instance, a GPU, a device or a pool. */
struct record {
	const void *key; /* a dispatch table, which an object shares with its children; or a GPU */
	VkQueryPool pool; /* for a pool, the key is its device's */
	VkInstance instance;
	PFN_vkGetInstanceProcAddr instance_proc;
	PFN_vkDestroyInstance destroy_instance;
	PFN_vkEnumerateDeviceExtensionProperties list_extensions;
	PFN_vkGetDeviceProcAddr device_proc;
	struct turnip_driver driver;
	struct turnip *turnip; /* a GPU's own; NULL where the driver is left alone */
	struct turnip_request request;
	pthread_mutex_t evaluating;
};

#define BELOW(record, name) ((PFN_##name)(record)->instance_proc((record)->instance, #name))
#define BELOW_DEVICE(device, name) ((PFN_##name)record_of(device)->device_proc(device, #name))

static pthread_mutex_t lock;
static VECTOR(struct record *) records;

/* A GPU's record is made, and an instance's are freed, with the lock already held. */
__attribute__((constructor)) static void make_lock(void)
{
	pthread_mutexattr_t attributes;

	pthread_mutexattr_init(&attributes);
	pthread_mutexattr_settype(&attributes, PTHREAD_MUTEX_RECURSIVE);
	pthread_mutex_init(&lock, &attributes);
	pthread_mutexattr_destroy(&attributes);
}

static struct record *find(const void *key, VkQueryPool pool)
{
	struct record *found = NULL;

	pthread_mutex_lock(&lock);
	for (size_t i = 0; !found && i < records.count; i++)
		if (records.at[i]->key == key && records.at[i]->pool == pool)
			found = records.at[i];
	pthread_mutex_unlock(&lock);
	return found;
}

static struct record *record_of(void *handle)
{
	return find(DISPATCH_KEY(handle), VK_NULL_HANDLE);
}

/* It is made before its object, which then need never be undone. No key matches until one is set. */
static struct record *record_new(const struct record *parent)
{
	struct record *record = perfcntr_alloc(1, sizeof(*record));

	if (!record)
		return NULL;
	if (parent) {
		record->instance = parent->instance;
		record->instance_proc = parent->instance_proc;
		record->turnip = parent->turnip;
	}
	pthread_mutex_init(&record->evaluating, NULL);
	pthread_mutex_lock(&lock);
	if (vector_push(&records, record)) {
		free(record);
		record = NULL;
	}
	pthread_mutex_unlock(&lock);
	return record;
}

static void record_free(struct record *record)
{
	pthread_mutex_lock(&lock);
	for (size_t i = 0; i < records.count; i++)
		if (records.at[i] == record)
			records.at[i] = records.at[--records.count];
	pthread_mutex_unlock(&lock);
	if (record->driver.gpu)
		turnip_free(record->turnip);
	turnip_request_release(&record->request);
	free(record);
}

static VkResult record_finish(struct record *record, VkResult result, const void *key,
			      VkQueryPool pool)
{
	if (result != VK_SUCCESS) {
		record_free(record);
		return result;
	}
	pthread_mutex_lock(&lock);
	record->key = key;
	record->pool = pool;
	pthread_mutex_unlock(&lock);
	return result;
}

static bool has_queries(const struct record *instance, VkPhysicalDevice gpu)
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

static struct turnip *turnip_of(VkPhysicalDevice gpu)
{
	const struct record *instance = record_of(gpu);
	struct record *record;

	pthread_mutex_lock(&lock);
	record = find(gpu, VK_NULL_HANDLE);
	if (!record) {
		record = record_new(instance);
		if (record) {
			record->key = gpu;
			record->driver = instance->driver;
			record->driver.gpu = gpu;
			if (has_queries(instance, gpu))
				record->turnip = turnip_new(&record->driver);
			else if (offer_get())
				perfcntr_note(
					"no counters are offered to Vulkan: the driver has none");
		}
	}
	pthread_mutex_unlock(&lock);
	return record ? record->turnip : NULL;
}

static VKAPI_ATTR VkResult VKAPI_CALL create_instance(const VkInstanceCreateInfo *info,
						      const VkAllocationCallbacks *allocator,
						      VkInstance *instance)
{
	struct record *record = record_new(NULL);
	VkLayerInstanceCreateInfo *link =
		chain_find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
	VkResult result;

	if (!record)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	record->instance_proc = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;
	result = BELOW(record, vkCreateInstance)(info, allocator, instance);
	if (result != VK_SUCCESS)
		return record_finish(record, result, NULL, VK_NULL_HANDLE);
	/* Later, the loader would answer with the top of the chain, which is us. */
	record->instance = *instance;
	record->driver = (struct turnip_driver){
		NULL,
		BELOW(record, vkGetPhysicalDeviceProperties),
		BELOW(record, vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR),
		BELOW(record, vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR),
	};
	record->destroy_instance = BELOW(record, vkDestroyInstance);
	record->list_extensions = BELOW(record, vkEnumerateDeviceExtensionProperties);
	return record_finish(record, result, DISPATCH_KEY(*instance), VK_NULL_HANDLE);
}

static VKAPI_ATTR void VKAPI_CALL destroy_instance(VkInstance instance,
						   const VkAllocationCallbacks *allocator)
{
	PFN_vkDestroyInstance destroy;

	if (!instance)
		return;
	destroy = record_of(instance)->destroy_instance;
	pthread_mutex_lock(&lock);
	for (size_t i = records.count; i--;)
		if (records.at[i]->instance == instance)
			record_free(records.at[i]);
	pthread_mutex_unlock(&lock);
	destroy(instance, allocator);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_device(VkPhysicalDevice gpu,
						    const VkDeviceCreateInfo *info,
						    const VkAllocationCallbacks *allocator,
						    VkDevice *device)
{
	struct record *record = record_new(record_of(gpu));
	VkLayerDeviceCreateInfo *link =
		chain_find_link(info->pNext, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
	VkResult result;

	if (!record)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	record->turnip = turnip_of(gpu);
	record->instance_proc = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
	record->device_proc = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;
	result = BELOW(record, vkCreateDevice)(gpu, info, allocator, device);
	return record_finish(record, result, result ? NULL : DISPATCH_KEY(*device), VK_NULL_HANDLE);
}

static VKAPI_ATTR void VKAPI_CALL destroy_device(VkDevice device,
						 const VkAllocationCallbacks *allocator)
{
	PFN_vkDestroyDevice destroy;

	if (!device)
		return;
	destroy = BELOW_DEVICE(device, vkDestroyDevice);
	record_free(record_of(device));
	destroy(device, allocator);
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
	const struct turnip_driver *driver = &record_of(gpu)->driver;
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
		record_of(gpu)->driver.count_passes(gpu, info, passes);
	turnip_request_release(&request);
}

static VKAPI_ATTR VkResult VKAPI_CALL create_pool(VkDevice device,
						  const VkQueryPoolCreateInfo *info,
						  const VkAllocationCallbacks *allocator,
						  VkQueryPool *pool)
{
	const VkQueryPoolPerformanceCreateInfoKHR *chosen =
		chain_find(info->pNext, VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR);
	VkQueryPoolPerformanceCreateInfoKHR raw;
	VkQueryPoolCreateInfo ours = *info;
	struct record *record;
	VkResult result;

	if (!chosen || info->queryType != VK_QUERY_TYPE_PERFORMANCE_QUERY_KHR)
		return BELOW_DEVICE(device, vkCreateQueryPool)(device, info, allocator, pool);
	record = record_new(record_of(device));
	if (!record)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	if (make_request(&record->request, record->turnip, chosen))
		return record_finish(record, VK_ERROR_OUT_OF_HOST_MEMORY, NULL, VK_NULL_HANDLE);
	raw = *chosen;
	raw.counterIndexCount = record->request.raw.count;
	raw.pCounterIndices = record->request.raw.at;
	ours.pNext = &raw;
	result = BELOW_DEVICE(device, vkCreateQueryPool)(device, &ours, allocator, pool);
	return record_finish(record, result, DISPATCH_KEY(device), result ? VK_NULL_HANDLE : *pool);
}

static VKAPI_ATTR void VKAPI_CALL destroy_pool(VkDevice device, VkQueryPool pool,
					       const VkAllocationCallbacks *allocator)
{
	struct record *record = pool ? find(DISPATCH_KEY(device), pool) : NULL;

	if (record)
		record_free(record);
	BELOW_DEVICE(device, vkDestroyQueryPool)(device, pool, allocator);
}

/* One query at a time, since one that is not ready must leave its place untouched. */
static VKAPI_ATTR VkResult VKAPI_CALL get_results(VkDevice device, VkQueryPool pool, uint32_t first,
						  uint32_t count, size_t size, void *data,
						  VkDeviceSize stride, VkQueryResultFlags flags)
{
	PFN_vkGetQueryPoolResults get = BELOW_DEVICE(device, vkGetQueryPoolResults);
	struct record *record = find(DISPATCH_KEY(device), pool);
	VkPerformanceCounterResultKHR *raw;
	VkResult worst = VK_SUCCESS;

	if (!record)
		return get(device, pool, first, count, size, data, stride, flags);
	size = record->request.raw.count * sizeof(*raw);
	raw = perfcntr_alloc(1, size);
	if (!raw)
		return VK_ERROR_OUT_OF_HOST_MEMORY;
	for (u32 i = 0; worst >= 0 && i < count; i++) {
		VkResult result = get(device, pool, first + i, 1, size, raw, size,
				      flags & VK_QUERY_RESULT_WAIT_BIT);

		if (result != VK_SUCCESS) {
			worst = result;
			continue;
		}
		pthread_mutex_lock(&record->evaluating);
		turnip_request_evaluate(&record->request, raw, (char *)data + i * stride);
		pthread_mutex_unlock(&record->evaluating);
	}
	free(raw);
	return worst;
}

#define IF_NAMED(wanted, function)                        \
	if (!strcmp(name, #wanted))                       \
		return (PFN_vkVoidFunction)(PFN_##wanted) \
		{                                         \
			function                          \
		}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL device_proc(VkDevice device, const char *name)
{
	const struct record *record = record_of(device);

	IF_NAMED(vkGetDeviceProcAddr, device_proc);
	IF_NAMED(vkDestroyDevice, destroy_device);
	if (record->turnip) {
		IF_NAMED(vkCreateQueryPool, create_pool);
		IF_NAMED(vkDestroyQueryPool, destroy_pool);
		IF_NAMED(vkGetQueryPoolResults, get_results);
	}
	return record->device_proc(device, name);
}

static VKAPI_ATTR PFN_vkVoidFunction VKAPI_CALL instance_proc(VkInstance instance, const char *name)
{
	IF_NAMED(vkGetInstanceProcAddr, instance_proc);
	IF_NAMED(vkGetDeviceProcAddr, device_proc);
	IF_NAMED(vkCreateInstance, create_instance);
	IF_NAMED(vkDestroyInstance, destroy_instance);
	IF_NAMED(vkCreateDevice, create_device);
	IF_NAMED(vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR, list_counters);
	IF_NAMED(vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR, count_passes);
	return instance ? record_of(instance)->instance_proc(instance, name) : NULL;
}

EXPORTED VKAPI_ATTR VkResult VKAPI_CALL
vkNegotiateLoaderLayerInterfaceVersion(VkNegotiateLayerInterface *pVersionStruct)
{
	if (pVersionStruct->loaderLayerInterfaceVersion < 2)
		return VK_ERROR_INITIALIZATION_FAILED;
	*pVersionStruct =
		(VkNegotiateLayerInterface){ pVersionStruct->sType, pVersionStruct->pNext, 2,
					     instance_proc,	    device_proc,	   NULL };
	return VK_SUCCESS;
}
