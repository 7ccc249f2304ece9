// SPDX-License-Identifier: MIT
/*
 * A layer that gives lavapipe one group of Turnip's raw counters, for one instance, device and pool
 * at a time. A count is the query's vertices and workgroups, times the counter's weight, times the
 * number of its pass from 1. So a ratio of counts from two passes comes out wrong.
 */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include <vulkan/vk_layer.h>

#define SLOTS 2
#define COUNTERS 4
#define MAX_CHOSEN 64
#define MAX_QUERIES 4096

static const struct {
	const char *name;
	int64_t weight;
} raw[COUNTERS] = {
	{ "PERF_VSC_BUSY_CYCLES", 1000 },
	{ "PERF_VSC_WORKING_CYCLES", 250 },
	{ "PERF_VSC_STALL_CYCLES_UCHE", 100 },
	{ "PERF_VSC_EOT_NUM", -1 }, /* as if it had been zeroed during the query */
};

static PFN_vkGetInstanceProcAddr next_instance_proc;
static PFN_vkGetDeviceProcAddr next_device_proc;
static PFN_vkGetPhysicalDeviceProperties next_properties;
static PFN_vkGetPhysicalDeviceFeatures2 next_features;
static PFN_vkEnumerateDeviceExtensionProperties next_extensions;
static VkInstance the_instance;
static VkDevice the_device;
static VkQueryPool the_pool;
static uint32_t chosen[MAX_CHOSEN], num_chosen;
static int64_t work[MAX_QUERIES], running;

#define NEXT(name) ((PFN_##name)next_device_proc(the_device, #name))

static void *in_chain(const void *info, VkStructureType type)
{
	VkBaseOutStructure *item = ((const VkBaseOutStructure *)info)->pNext;

	return !item || item->sType == type ? item : in_chain(item, type);
}

static VkResult create_instance(const VkInstanceCreateInfo *info, const VkAllocationCallbacks *heap,
				VkInstance *instance)
{
	VkLayerInstanceCreateInfo *link =
		in_chain(info, VK_STRUCTURE_TYPE_LOADER_INSTANCE_CREATE_INFO);
	VkResult result;

	while (link->function != VK_LAYER_LINK_INFO)
		link = in_chain(link, link->sType);
	next_instance_proc = link->u.pLayerInfo->pfnNextGetInstanceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;
	result = ((PFN_vkCreateInstance)next_instance_proc(NULL, "vkCreateInstance"))(info, heap,
										      instance);
	if (result)
		return result;
	the_instance = *instance;
	next_properties = (void *)next_instance_proc(*instance, "vkGetPhysicalDeviceProperties");
	next_features = (void *)next_instance_proc(*instance, "vkGetPhysicalDeviceFeatures2");
	next_extensions =
		(void *)next_instance_proc(*instance, "vkEnumerateDeviceExtensionProperties");
	return result;
}

static VkResult create_device(VkPhysicalDevice gpu, const VkDeviceCreateInfo *info,
			      const VkAllocationCallbacks *heap, VkDevice *device)
{
	VkLayerDeviceCreateInfo *link = in_chain(info, VK_STRUCTURE_TYPE_LOADER_DEVICE_CREATE_INFO);
	VkPhysicalDevicePerformanceQueryFeaturesKHR *queries =
		in_chain(info, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);
	PFN_vkCreateDevice next;
	VkResult result;

	while (link->function != VK_LAYER_LINK_INFO)
		link = in_chain(link, link->sType);
	next = (void *)link->u.pLayerInfo->pfnNextGetInstanceProcAddr(the_instance,
								      "vkCreateDevice");
	next_device_proc = link->u.pLayerInfo->pfnNextGetDeviceProcAddr;
	link->u.pLayerInfo = link->u.pLayerInfo->pNext;
	/* lavapipe would refuse the feature. */
	if (queries)
		queries->performanceCounterQueryPools = VK_FALSE;
	result = next(gpu, info, heap, device);
	if (queries)
		queries->performanceCounterQueryPools = VK_TRUE;
	the_device = *device;
	return result;
}

static void get_properties(VkPhysicalDevice gpu, VkPhysicalDeviceProperties *properties)
{
	next_properties(gpu, properties);
	strcpy(properties->deviceName, "Stand-in Adreno 740");
	properties->driverVersion = VK_MAKE_API_VERSION(0, getenv("OLD_TURNIP") ? 22 : 26, 3, 0);
}

static void get_features(VkPhysicalDevice gpu, VkPhysicalDeviceFeatures2 *features)
{
	VkPhysicalDevicePerformanceQueryFeaturesKHR *queries = in_chain(
		features, VK_STRUCTURE_TYPE_PHYSICAL_DEVICE_PERFORMANCE_QUERY_FEATURES_KHR);

	next_features(gpu, features);
	if (queries) {
		queries->performanceCounterQueryPools = VK_TRUE;
		queries->performanceCounterMultipleQueryPools = VK_FALSE;
	}
}

static VkResult list_extensions(VkPhysicalDevice gpu, const char *layer, uint32_t *count,
				VkExtensionProperties *extensions)
{
	uint32_t room = *count;
	VkResult result = next_extensions(gpu, layer, count, extensions);

	if (result || layer)
		return result;
	if (extensions && *count == room)
		return VK_INCOMPLETE;
	if (extensions)
		extensions[*count] = (VkExtensionProperties){ "VK_KHR_performance_query", 1 };
	++*count;
	return result;
}

static VkResult list_counters(VkPhysicalDevice gpu, uint32_t family, uint32_t *count,
			      VkPerformanceCounterKHR *counters,
			      VkPerformanceCounterDescriptionKHR *texts)
{
	*count = COUNTERS;
	for (uint32_t i = 0; counters && i < COUNTERS; i++) {
		counters[i].scope = VK_PERFORMANCE_COUNTER_SCOPE_COMMAND_BUFFER_KHR;
		counters[i].storage = VK_PERFORMANCE_COUNTER_STORAGE_UINT64_KHR;
		snprintf(texts[i].name, sizeof(texts[i].name), "%s", raw[i].name);
		strcpy(texts[i].category, "VSC");
	}
	return VK_SUCCESS;
}

static void count_passes(VkPhysicalDevice gpu, const VkQueryPoolPerformanceCreateInfoKHR *info,
			 uint32_t *passes)
{
	*passes = (info->counterIndexCount + SLOTS - 1) / SLOTS;
}

static VkResult create_pool(VkDevice device, const VkQueryPoolCreateInfo *info,
			    const VkAllocationCallbacks *heap, VkQueryPool *pool)
{
	const VkQueryPoolPerformanceCreateInfoKHR *wanted =
		in_chain(info, VK_STRUCTURE_TYPE_QUERY_POOL_PERFORMANCE_CREATE_INFO_KHR);
	VkQueryPoolCreateInfo plain = { info->sType, .queryCount = info->queryCount };
	VkResult result;

	if (!wanted)
		return NEXT(vkCreateQueryPool)(device, info, heap, pool);
	if (wanted->counterIndexCount > MAX_CHOSEN || info->queryCount > MAX_QUERIES)
		abort();
	num_chosen = wanted->counterIndexCount;
	memcpy(chosen, wanted->pCounterIndices, num_chosen * sizeof(*chosen));
	result = NEXT(vkCreateQueryPool)(device, &plain, heap, pool);
	the_pool = *pool;
	return result;
}

static void destroy_pool(VkDevice device, VkQueryPool pool, const VkAllocationCallbacks *heap)
{
	if (pool == the_pool)
		the_pool = VK_NULL_HANDLE;
	NEXT(vkDestroyQueryPool)(device, pool, heap);
}

static void begin_query(VkCommandBuffer commands, VkQueryPool pool, uint32_t query, VkFlags flags)
{
	if (pool == the_pool)
		running = 0;
	else
		NEXT(vkCmdBeginQuery)(commands, pool, query, flags);
}

static void end_query(VkCommandBuffer commands, VkQueryPool pool, uint32_t query)
{
	if (pool == the_pool)
		work[query] = running;
	else
		NEXT(vkCmdEndQuery)(commands, pool, query);
}

static void draw(VkCommandBuffer commands, uint32_t vertices, uint32_t instances, uint32_t first,
		 uint32_t first_instance)
{
	running += vertices;
	NEXT(vkCmdDraw)(commands, vertices, instances, first, first_instance);
}

static void dispatch(VkCommandBuffer commands, uint32_t x, uint32_t y, uint32_t z)
{
	running += (int64_t)x * y * z;
	NEXT(vkCmdDispatch)(commands, x, y, z);
}

static VkResult get_results(VkDevice device, VkQueryPool pool, uint32_t first, uint32_t count,
			    size_t size, void *data, VkDeviceSize stride, VkFlags flags)
{
	if (pool != the_pool)
		return NEXT(vkGetQueryPoolResults)(device, pool, first, count, size, data, stride,
						   flags);
	for (uint32_t query = 0; query < count; query++) {
		int64_t *results = (void *)((char *)data + query * stride);

		for (uint32_t i = 0; i < num_chosen; i++)
			results[i] = work[first + query] * raw[chosen[i]].weight * (i / SLOTS + 1);
	}
	return VK_SUCCESS;
}

static VkResult acquire_lock(VkDevice device, const VkAcquireProfilingLockInfoKHR *info)
{
	return VK_SUCCESS;
}

static void release_lock(VkDevice device)
{
}

PFN_vkVoidFunction stand_in_instance_proc(VkInstance instance, const char *name);
PFN_vkVoidFunction stand_in_device_proc(VkDevice device, const char *name);

static PFN_vkVoidFunction own_function(const char *name)
{
	static const struct {
		const char *name;
		void *address;
	} functions[] = {
		{ "vkGetInstanceProcAddr", stand_in_instance_proc },
		{ "vkGetDeviceProcAddr", stand_in_device_proc },
		{ "vkCreateInstance", create_instance },
		{ "vkCreateDevice", create_device },
		{ "vkGetPhysicalDeviceProperties", get_properties },
		{ "vkGetPhysicalDeviceFeatures2", get_features },
		{ "vkGetPhysicalDeviceFeatures2KHR", get_features },
		{ "vkEnumerateDeviceExtensionProperties", list_extensions },
		{ "vkEnumeratePhysicalDeviceQueueFamilyPerformanceQueryCountersKHR",
		  list_counters },
		{ "vkGetPhysicalDeviceQueueFamilyPerformanceQueryPassesKHR", count_passes },
		{ "vkCreateQueryPool", create_pool },
		{ "vkDestroyQueryPool", destroy_pool },
		{ "vkCmdBeginQuery", begin_query },
		{ "vkCmdEndQuery", end_query },
		{ "vkCmdDraw", draw },
		{ "vkCmdDispatch", dispatch },
		{ "vkGetQueryPoolResults", get_results },
		{ "vkAcquireProfilingLockKHR", acquire_lock },
		{ "vkReleaseProfilingLockKHR", release_lock },
	};

	for (size_t i = 0; i < sizeof(functions) / sizeof(*functions); i++)
		if (!strcmp(name, functions[i].name))
			return functions[i].address;
	return NULL;
}

PFN_vkVoidFunction stand_in_instance_proc(VkInstance instance, const char *name)
{
	return own_function(name) ?: next_instance_proc(instance, name);
}

PFN_vkVoidFunction stand_in_device_proc(VkDevice device, const char *name)
{
	return own_function(name) ?: next_device_proc(device, name);
}
