// SPDX-License-Identifier: MIT
/* The GPUs that are here, then the chips that the library can simulate. */
#include <string.h>

#include "list.h"

#define SIMULATOR "sim"

static void device_row(struct perfcntr_listing *listing, const struct perfcntr_candidate *device)
{
	struct perfcntr_chip_info chip = { .size = sizeof(chip) };

	if (device->chip)
		perfcntr_chip_describe(device->chip, &chip);
	perfcntr_listing_text(listing, device->path);
	perfcntr_listing_text(listing, chip.name);
	perfcntr_listing_text(listing, chip.generation);
	perfcntr_listing_text(listing, device->backend);
	perfcntr_listing_bool(listing, device->simulated);
	perfcntr_listing_bool(listing, device->chosen);
	perfcntr_listing_text(listing, device->error ? device->message : NULL);
}

static void simulator_row(struct perfcntr_listing *listing, const struct perfcntr_chip *chip)
{
	struct perfcntr_candidate device = { .backend = SIMULATOR,
					     .chip = chip,
					     .simulated = true };
	struct perfcntr_chip_info info = { .size = sizeof(info) };
	char path[64];

	perfcntr_chip_describe(chip, &info);
	snprintf(path, sizeof(path), SIMULATOR ":%s", info.name);
	device.path = path;
	device_row(listing, &device);
}

static int simulated_chip(const char *spec, const struct perfcntr_chip **chip)
{
	struct perfcntr_device_info info = { .size = sizeof(info) };
	struct perfcntr_device *device;

	if (perfcntr_device_open(spec, NULL, &device))
		return fail_library();
	perfcntr_device_describe(device, &info);
	*chip = info.chip;
	perfcntr_device_close(device);
	return 0;
}

static bool is_simulator(const char *spec)
{
	return spec && strcspn(spec, ":,") == strlen(SIMULATOR) &&
	       !strncmp(spec, SIMULATOR, strlen(SIMULATOR));
}

int list_devices(const struct list_context *context)
{
	static const char *const keys[] = { "device",	 "chip",    "generation", "backend",
					    "simulated", "default", "problem" };
	const char *spec = context->options->device;
	const struct perfcntr_candidate *device;
	const struct perfcntr_chip *chip = NULL;
	struct perfcntr_probe *probe = NULL;
	struct perfcntr_listing *listing;
	bool usable = is_simulator(spec);
	int status = 0;

	if (usable)
		status = simulated_chip(spec, &chip);
	else if (perfcntr_probe_new(spec, &probe))
		status = fail_library();
	if (!status)
		status = list_open(context, keys, &listing);
	if (status)
		goto out;

	for (unsigned int i = 0; probe && (device = perfcntr_probe_at(probe, i)); i++) {
		device_row(listing, device);
		usable |= !device->error;
	}
	if (chip)
		simulator_row(listing, chip);
	for (unsigned int i = 0; !spec && (chip = perfcntr_chip_at(i)); i++)
		simulator_row(listing, chip);
	perfcntr_listing_end(listing);
	if (!usable)
		note("no GPU here can be opened; 'perfcntr-cli doctor' says why");
out:
	perfcntr_probe_free(probe);
	return status;
}
