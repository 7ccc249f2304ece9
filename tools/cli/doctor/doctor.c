// SPDX-License-Identifier: MIT
/* perfcntr-cli doctor: what is here, what would be used, and what is in the way. */
#include <stdarg.h>
#include <string.h>
#include <sys/utsname.h>
#include <unistd.h>

#include "doctor.h"

static bool wants_self_test;

void say(const char *format, ...)
{
	char text[8192];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	perfcntr_put_printable(stdout, text, "\n");
}

static void print_system(void)
{
	FILE *file = fopen("/sys/firmware/devicetree/base/model", "re");
	struct utsname system;
	char model[128];

	say("perfcntr %s", perfcntr_version());
	if (!uname(&system))
		say(" on %s %s (%s)", system.sysname, system.release, system.machine);
	say(", as user %u\n", geteuid());
	if (!file)
		return;
	if (fgets(model, sizeof(model), file))
		say("Board: %s\n", model);
	fclose(file);
}

static void print_chip(const struct perfcntr_chip *chip, bool simulated)
{
	struct perfcntr_chip_info info = { .size = sizeof(info), .name = "unidentified" };

	if (chip)
		perfcntr_chip_describe(chip, &info);
	say("%s%s GPU", simulated ? "simulated " : "", info.name);
}

static void print_candidate(const struct perfcntr_candidate *candidate)
{
	say("\n%s: ", candidate->path);
	print_chip(candidate->chip, candidate->simulated);
	if (candidate->chip_id)
		say(" (id 0x%08x)", candidate->chip_id);
	say(", driver %s, back end %s\n", candidate->driver, candidate->backend);
	if (candidate->error)
		say("  Cannot be used: %s\n", candidate->message);
	else
		say("  Ready.\n");
	print_remedies(candidate);
}

/* Return: an exit status. @usable says whether a device would open. */
static int print_candidates(const char *path, bool *usable)
{
	const struct perfcntr_candidate *candidate;
	struct perfcntr_probe *probe;
	unsigned int count = 0;

	if (perfcntr_probe_new(path, &probe))
		return fail_library();
	*usable = false;
	while ((candidate = perfcntr_probe_at(probe, count))) {
		print_candidate(candidate);
		*usable |= candidate->chosen;
		count++;
	}
	if (!count)
		say("\nNo Adreno GPU was found: there is no /dev/perfcntrN, no render node of the msm\n"
		    "driver, no /dev/kgsl-3d0, and none in the device tree.\n"
		    "For a simulated GPU, use --device sim, or in a source tree:\n"
		    "  make module && sudo insmod perfcntr.ko && sudo insmod perfcntr-sim.ko\n");
	else if (!*usable)
		say("\nNo real GPU can be measured as things are.\n");
	perfcntr_probe_free(probe);
	return 0;
}

static void print_choice(const struct perfcntr_device_info *info)
{
	static const struct {
		uint32_t capability;
		const char *without;
	} limits[] = {
		{ PERFCNTR_CAN_READ_NOW, "A read waits for the driver's next sample." },
		{ PERFCNTR_CAN_SHARE, "No other process can measure this GPU at the same time." },
		{ PERFCNTR_CAN_STREAM, "Samples are taken only while a reader waits for them." },
		{ PERFCNTR_CAN_NAME_HOLDERS, "The programs that hold slots cannot be named." },
	};
	struct perfcntr_chip_info chip = { .size = sizeof(chip) };

	say("\nUsing %s through the %s back end: ", info->path, info->backend);
	print_chip(info->chip, info->simulated);
	if (info->max_freq_hz)
		say(" of up to %.0f MHz.\n", (double)info->max_freq_hz / 1e6);
	else
		say(".\n  Its top frequency is unknown: metrics that use it need --set MAX_FREQ=HZ.\n");
	perfcntr_chip_describe(info->chip, &chip);
	if (!chip.id)
		say("  The tables lack this chip, so it is taken to count what any %s does.\n",
		    chip.generation);
	if (!chip.num_sp)
		say("  Its number of SPs is unknown: metrics that use it need --set NUM_SP=N.\n");
	for (size_t i = 0; i < ARRAY_SIZE(limits); i++)
		if (!(info->capabilities & limits[i].capability))
			say("  %s\n", limits[i].without);
}

static bool is_simulator(const char *spec)
{
	return spec && !strncmp(spec, "sim", 3) && strchr(":,", spec[3]);
}

static const char *unless_empty(const char *text)
{
	return text && *text ? text : NULL;
}

static int run_doctor(const struct options *options)
{
	/* The library prefers a device that a parent shares, which has no node to examine. */
	bool shared = !options->device && unless_empty(getenv("PERFCNTR_SHARED"));
	const char *spec =
		shared ? NULL : unless_empty(options->device ?: getenv("PERFCNTR_DEVICE"));
	struct perfcntr_device_info info = { .size = sizeof(info) };
	struct perfcntr_device *device;
	bool usable = true;
	int status;

	print_system();
	status = shared || is_simulator(spec) ? 0 : print_candidates(spec, &usable);
	if (status || !usable)
		return EXIT_FAILURE;
	if (perfcntr_device_open(spec, NULL, &device))
		return fail_library();
	perfcntr_device_describe(device, &info);
	print_choice(&info);
	if (wants_self_test)
		status = self_test(device, &info, shared ? NULL : info.path);
	perfcntr_device_close(device);
	return status;
}

static const struct option_spec doctor_options[] = {
	{ "self-test", NULL, OPTION_FLAG, &wants_self_test,
	  "also check that the GPU counts, and print a report to send" },
	{ 0 },
};

const struct command doctor_command = {
	.name = "doctor",
	.synopsis = "[--self-test] [--device D]",
	.summary = "Say which GPU is here, and how to remove what stops it being measured",
	.takes = TAKES_DEVICE,
	.options = doctor_options,
	.run = run_doctor,
};
