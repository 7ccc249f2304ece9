// SPDX-License-Identifier: MIT
/* sim[:CHIP][,seed=N][,clock=virtual][,workload=W][,at=TIME:FAULT]... */
#include "sim.h"

struct spec {
	const char *chip;
	const char *workload;
	u64 seed;
	bool virtual_clock;
	const char *faults[PERFCNTR_SIM_MAX_SCHEDULED];
	u32 num_faults;
};

static int read_option(struct spec *spec, char *option)
{
	char *value = option;
	const char *key = strsep(&value, "=");

	if (!value)
		return perfcntr_fail(EINVAL, "simulator option '%s' needs a value", key);
	if (!strcmp(key, "seed") && !kstrtou64(value, 10, &spec->seed))
		return 0;
	if (!strcmp(key, "clock") && (!strcmp(value, "virtual") || !strcmp(value, "real")))
		spec->virtual_clock = !strcmp(value, "virtual");
	else if (!strcmp(key, "workload"))
		spec->workload = value;
	else if (!strcmp(key, "at") && spec->num_faults < PERFCNTR_SIM_MAX_SCHEDULED)
		spec->faults[spec->num_faults++] = value;
	else
		return perfcntr_fail(
			EINVAL,
			"bad simulator option '%s=%s'; it takes seed=N, clock=virtual, workload=W and at=TIME:FAULT",
			key, value);
	return 0;
}

int perfcntr_sim_read_fault(const struct perfcntr_sim_device *sim, const char *text,
			    struct perfcntr_sim_fault *fault)
{
	if (!perfcntr_sim_parse_fault(&sim->gpu, text, fault))
		return 0;
	return perfcntr_fail(
		EINVAL,
		"bad fault '%s'; there are reset, zero, sleep, wake, busy, idle, count:GROUP:ID:N, steal:GROUP:SLOT:ID, mute:GROUP:N, creep:N and latch:N",
		text);
}

static int schedule(struct perfcntr_sim_device *sim, const char *text)
{
	static const struct {
		const char *suffix;
		u64 ns;
	} units[] = { { "us:", NSEC_PER_USEC }, { "ms:", NSEC_PER_MSEC }, { "s:", NSEC_PER_SEC } };
	struct perfcntr_sim_event event;
	char *suffix;
	u64 number = strtoull(text, &suffix, 10);
	u32 unit = 0, place;
	int err;

	while (unit < ARRAY_SIZE(units) &&
	       strncmp(suffix, units[unit].suffix, strlen(units[unit].suffix)) != 0)
		unit++;
	if (suffix == text || unit == ARRAY_SIZE(units) || number > UINT32_MAX)
		return perfcntr_fail(
			EINVAL, "at= takes a time and a fault, like 500ms:reset, not '%s'", text);
	event.time_ns = sim->now + number * units[unit].ns;
	err = perfcntr_sim_read_fault(sim, strchr(suffix, ':') + 1, &event.fault);
	if (err)
		return err;

	for (place = sim->num_scheduled++;
	     place && sim->scheduled[place - 1].time_ns <= event.time_ns; place--)
		sim->scheduled[place] = sim->scheduled[place - 1];
	sim->scheduled[place] = event;
	return 0;
}

int perfcntr_sim_apply_spec(struct perfcntr_sim_device *sim, const char *text)
{
	struct spec spec = { .chip = "a530", .workload = "scene", .seed = 1 };
	char copy[sizeof(sim->base.path)], *rest = copy;
	const char *head;
	int err = 0;

	if (snprintf(copy, sizeof(copy), "%s", text) >= (int)sizeof(copy))
		return perfcntr_fail(EINVAL, "a device may be %zu characters long",
				     sizeof(copy) - 1);
	memcpy(sim->base.path, copy, strlen(copy) + 1);

	head = strsep(&rest, ",");
	if (strchr(head, ':'))
		spec.chip = strchr(head, ':') + 1;
	while (rest && !err)
		err = read_option(&spec, strsep(&rest, ","));
	if (err)
		return err;
	if (perfcntr_chip_find(spec.chip, &sim->base.chip))
		return -EINVAL;

	sim->base.virtual_clock = spec.virtual_clock;
	sim->now = spec.virtual_clock ? 0 : perfcntr_boottime();
	if (perfcntr_sim_init(&sim->gpu, sim->base.chip, spec.workload, spec.seed, sim->now))
		return perfcntr_fail(
			EINVAL,
			"unknown workload '%s'; there are scene, tuned, none and, except on a6xx, dozing",
			spec.workload);
	/*
	 * Clearing is noticed when the driver's cycle counter goes down, which it cannot do from 0.
	 * So the GPU has been on for a second already.
	 */
	sim->gpu.counters[0].offset += PERFCNTR_SIM_FREQ_HZ;
	for (u32 i = 0; i < spec.num_faults && !err; i++)
		err = schedule(sim, spec.faults[i]);
	return err;
}
