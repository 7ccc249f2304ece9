// SPDX-License-Identifier: MIT
// Use the library from C++ if it is installed, and carry on if it is not.
#include <cstdio>
#include <dlfcn.h>
#include <memory>

#include <perfcntr.h>

// The header gives each function's type, and nothing is linked.
#define LOAD(name)        \
	const auto name = \
		reinterpret_cast<decltype(&perfcntr_##name)>(dlsym(library, "perfcntr_" #name))

static int count(void *library)
{
	LOAD(last_error);
	LOAD(device_open);
	LOAD(device_close);
	LOAD(device_sleep_until);
	LOAD(counters_new);
	LOAD(counters_free);
	LOAD(counters_read);
	LOAD(reading_delta);

	const char *name = "SP_BUSY_CYCLES";
	perfcntr_device *device = nullptr;
	perfcntr_counters *counters = nullptr;
	perfcntr_reading before, after;
	uint64_t start_ns, cycles;
	const bool failed = device_open(nullptr, nullptr, &device) ||
			    counters_new(device, &name, 1, &counters) ||
			    counters_read(counters, &before, &start_ns) ||
			    device_sleep_until(device, start_ns + 100'000'000) ||
			    counters_read(counters, &after, nullptr);

	if (failed)
		std::fprintf(stderr, "%s\n", last_error());
	else if (reading_delta(&before, &after, &cycles) == PERFCNTR_OK)
		std::printf("%s %llu\n", name, static_cast<unsigned long long>(cycles));
	else
		std::printf("%s was interrupted\n", name);
	counters_free(counters);
	device_close(device);
	return failed;
}

int main(int argc, char **argv)
{
	const std::unique_ptr<void, int (*)(void *)> library(
		dlopen(argc > 1 ? argv[1] : "libperfcntr.so.0", RTLD_NOW | RTLD_LOCAL), dlclose);

	if (library)
		return count(library.get());
	std::printf("no GPU counters: %s\n", dlerror());
	return 0;
}
