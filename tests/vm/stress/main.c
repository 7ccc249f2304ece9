// SPDX-License-Identifier: MIT
/* stress SCENARIO [COUNT [SEED]], in the folder of the modules, with neither loaded. */
#include "stress.h"

/* Each time, the simulator goes while a stream runs, and its ring outlives both the files. */
static void cycles(unsigned long count)
{
	for (unsigned long i = 0; i < count; i++) {
		int device = open_gpu(), claim = reserve_sp(device, 1, 0);
		struct perfcntr_ioc_value value;
		struct stream stream;

		require(!stream_start(claim, MILLISECOND, 16, &stream));
		require_exact_count(claim, 1);
		require(!unload_module("perfcntr_sim"));
		require(read_claim(claim, &value, 1) == -ENODEV);
		close(claim);
		close(device);
		require(unload_module("perfcntr") == -EWOULDBLOCK);
		require(stream.ring->head > 0);
		munmap(stream.ring, stream.size);

		require(!unload_module("perfcntr"));
		require(!load_module("perfcntr.ko", ""));
		require(!load_simulator());
	}
	printf("cycles %lu\n", count);
}

static const struct {
	const char *name;
	void (*run)(unsigned long count);
} scenarios[] = {
	{ "crowd", crowd }, { "cycles", cycles },   { "faults", faults },
	{ "fuzz", fuzz },   { "outputs", outputs },
};

int main(int argc, char **argv)
{
	size_t i = 0;
	int device;

	require(argc > 1);
	while (strcmp(argv[1], scenarios[i].name) != 0)
		require(++i < ARRAY_SIZE(scenarios));
	setlinebuf(stdout);
	srandom(argc > 3 ? strtoul(argv[3], NULL, 0) : 1);
	require(!load_module("perfcntr.ko", ""));
	require(!load_simulator());

	scenarios[i].run(argc > 2 ? strtoul(argv[2], NULL, 0) : 1);

	device = open_gpu();
	require(device >= 0 && count_holders(device) == 0);
	close(device);
	/* The simulator warns of harmful accesses as it goes. A leaked file would pin the module. */
	require(!unload_module("perfcntr_sim"));
	require(!unload_module("perfcntr"));
	return 0;
}
