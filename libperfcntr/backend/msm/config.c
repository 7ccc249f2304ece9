// SPDX-License-Identifier: MIT
/* Asking msm for the one stream that serves all of a device's counter sets. */
#include <fcntl.h>
#include <unistd.h>

#include "msm.h"

/* The buffer is one kmalloc, so it is kept small enough to be had on a busy system. */
#define MIN_BUFFER_SHIFT 16
#define MAX_BUFFER_SHIFT 21
#define BUFFER_NS (10ULL * NSEC_PER_SEC)
/* A child that was forked while our last stream was open holds it until it executes. */
#define LINGER_NS (200ULL * NSEC_PER_MSEC)

static int request(struct msm_device *msm, struct msm_config *config)
{
	return perfcntr_ioctl(msm->drm.fd, MSM_IOCTL_PERFCNTR_CONFIG, config);
}

int perfcntr_msm_check_support(struct msm_device *msm)
{
	struct msm_config nothing = { 0 }, empty_stream = { .flags = MSM_CONFIG_STREAM };

	if (request(msm, &nothing))
		return perfcntr_fail(
			EOPNOTSUPP,
			"this kernel's msm driver has no counter stream for the %s at %s, "
			"so it needs perfcntr.ko",
			msm->base.chip->name, msm->drm.path);
	/* msm checks the privilege before it refuses a stream of no groups. */
	if (request(msm, &empty_stream) == -EPERM)
		return perfcntr_fail(EPERM, "the counters of %s need CAP_PERFMON; run with sudo",
				     msm->drm.path);
	return 0;
}

static int stream_taken(void)
{
	return perfcntr_fail(EBUSY, "another program is measuring this GPU, and the msm driver "
				    "allows one counter stream at a time");
}

static u32 usable_slots(const struct perfcntr_group_table *group)
{
	return group->num_slots - __builtin_popcount(group->reserved);
}

/* Return: the stream's file, or -errno. With E2BIG, the counts are cut to what would fit. */
static int request_stream(struct msm_device *msm, struct msm_layout *layout, u32 buffer_shift)
{
	const struct perfcntr_generation *gen = msm->base.chip->gen;
	struct msm_config_group groups[PERFCNTR_MAX_GROUPS] = { 0 }, *group = groups;
	struct msm_config config = {
		.flags = MSM_CONFIG_STREAM | MSM_CONFIG_UPDATE,
		.groups_ptr = (uintptr_t)groups,
		.period_ns = layout->period_ns,
		.buffer_shift = buffer_shift,
		.group_stride = sizeof(*groups),
	};
	int result;

	for (u32 g = 0; g < gen->num_groups; g++) {
		if (!layout->counts[g])
			continue;
		snprintf(group->name, sizeof(group->name), "%s", gen->groups[g].name);
		group->num_countables = layout->counts[g];
		group->countables_ptr = (uintptr_t)layout->countables[g];
		group++;
	}
	config.num_groups = group - groups;
	while ((result = request(msm, &config)) == -EBUSY &&
	       perfcntr_boottime() < msm->lingers_until)
		perfcntr_sleep_boottime(perfcntr_boottime() + NSEC_PER_MSEC);

	group = groups;
	for (u32 g = 0; g < gen->num_groups; g++)
		if (layout->counts[g])
			layout->counts[g] = group++->num_countables;
	return result;
}

/* Asks for every slot, with a buffer too small for the request to succeed. */
int perfcntr_msm_update_room(struct msm_device *msm)
{
	const struct perfcntr_generation *gen = msm->base.chip->gen;
	struct msm_layout all = { .period_ns = MSM_BASE_PERIOD_NS };

	if (msm->stream >= 0)
		return 0;
	for (u32 g = 0; g < gen->num_groups; g++)
		all.counts[g] = usable_slots(&gen->groups[g]);
	if (request_stream(msm, &all, 0) == -EBUSY)
		return stream_taken();
	memcpy(msm->room, all.counts, sizeof(msm->room));
	return 0;
}

/* Return: the counter's place in a record, or -1. */
static int find_column(const struct msm_layout *layout, const struct perfcntr_ioc_counter *counter)
{
	u32 before = 0;

	for (u32 g = 0; g < counter->group; g++)
		before += layout->counts[g];
	for (u32 i = 0; i < layout->counts[counter->group]; i++)
		if (layout->countables[counter->group][i] == counter->countable)
			return before + i;
	return -1;
}

/* Fast streams get a whole number of records to a sample. Slow ones take the nearest record. */
static u64 period_for(const struct msm_set *set)
{
	u64 wanted = set->queue.period_ns;

	if (!wanted || wanted >= 10 * MSM_BASE_PERIOD_NS)
		return MSM_BASE_PERIOD_NS;
	return wanted / ((wanted + MSM_BASE_PERIOD_NS - 1) / MSM_BASE_PERIOD_NS);
}

/* Adds as much of the set as there is room for. */
static void add_set(const struct msm_device *msm, struct msm_layout *layout,
		    const struct msm_set *set)
{
	layout->period_ns = min(layout->period_ns, period_for(set));
	for (u32 i = 0; i < set->counters->count; i++) {
		const struct perfcntr_ioc_counter *counter = &set->counters->counters[i];
		u32 *count = &layout->counts[counter->group];

		if (find_column(layout, counter) < 0 && *count < msm->room[counter->group])
			layout->countables[counter->group][(*count)++] = counter->countable;
	}
}

/* When an a7xx wakes between frames it gets the stream's selects back, which would hide a theft. */
static bool must_stay_powered(const struct msm_device *msm)
{
	return msm->base.chip->power_collapse && msm->base.chip->gen->number == 7;
}

static void release_stream(struct msm_device *msm, int fd)
{
	close(fd);
	perfcntr_decoder_destroy(&msm->decoder);
	perfcntr_check_destroy(&msm->check);
	if (must_stay_powered(msm))
		perfcntr_drm_clear_sysprof(&msm->drm);
}

void perfcntr_msm_close_stream(struct msm_device *msm)
{
	if (msm->stream < 0)
		return;
	release_stream(msm, msm->stream);
	msm->stream = -1;
	msm->lingers_until = perfcntr_boottime() + LINGER_NS;
	for (struct msm_set *set = msm->sets; set; set = set->next)
		perfcntr_tally_stop_all(&set->tally, PERFCNTR_LOST);
}

static int adopt_stream(struct msm_device *msm, int fd, u32 num_values, u32 shift)
{
	int err = perfcntr_decoder_init(&msm->decoder, num_values, BIT(shift), perfcntr_boottime());

	if (!err && fcntl(fd, F_SETFL, O_NONBLOCK))
		err = perfcntr_fail_errno("cannot set up msm's counter stream");
	if (!err)
		err = perfcntr_check_init(&msm->check, &msm->drm, msm->base.chip->gen,
					  msm->layout.counts, msm->layout.countables);
	if (!err && must_stay_powered(msm))
		err = perfcntr_drm_set_sysprof(&msm->drm);
	if (err) {
		release_stream(msm, fd);
		return err;
	}
	msm->stream = fd;
	msm->woken_ns = 0;
	msm->silent_since = 0;
	return 0;
}

static int open_stream(struct msm_device *msm, struct msm_layout *layout)
{
	u32 shift = MIN_BUFFER_SHIFT, num_values = 0;
	u64 bytes;
	int fd;

	for (u32 g = 0; g < PERFCNTR_MAX_GROUPS; g++)
		num_values += layout->counts[g];
	bytes = BUFFER_NS / layout->period_ns *
		(sizeof(struct msm_record) + num_values * sizeof(u64));
	while (shift < MAX_BUFFER_SHIFT && BIT(shift) < bytes)
		shift++;

	perfcntr_msm_close_stream(msm);
	while ((fd = request_stream(msm, layout, shift)) == -ENOMEM && shift > MIN_BUFFER_SHIFT)
		shift--;
	if (fd == -EBUSY)
		return stream_taken();
	if (fd < 0)
		return perfcntr_fail(-fd, "msm refuses a counter stream on %s: %s", msm->drm.path,
				     strerror(-fd));
	msm->layout = *layout;
	return adopt_stream(msm, fd, num_values, shift);
}

/* Return: the first set that @layout leaves short, with the counter's index in @missing. */
static struct msm_set *find_unserved(struct msm_device *msm, const struct msm_layout *layout,
				     u32 *missing)
{
	for (struct msm_set *set = msm->sets; set; set = set->next)
		for (*missing = 0; *missing < set->counters->count; ++*missing)
			if (find_column(layout, &set->counters->counters[*missing]) < 0)
				return set;
	return NULL;
}

static int check_fit(struct msm_device *msm, const struct msm_layout *layout, u32 *failed)
{
	u32 missing;
	const struct msm_set *set = find_unserved(msm, layout, &missing);

	if (!set)
		return 0;
	if (set == msm->sets)
		*failed = missing;
	return perfcntr_fail(EBUSY, "another program has reserved the counter slots");
}

static bool stream_serves(struct msm_device *msm, u64 period_ns)
{
	u32 missing;

	return msm->stream >= 0 && msm->layout.period_ns <= period_ns &&
	       !find_unserved(msm, &msm->layout, &missing);
}

int perfcntr_msm_configure(struct msm_device *msm, u32 *failed)
{
	struct msm_layout layout = { .period_ns = MSM_BASE_PERIOD_NS };
	int err = perfcntr_msm_update_room(msm);

	if (err)
		return err;
	/* The newest set comes last, so that it is the one to go short. */
	for (const struct msm_set *set = msm->sets->next; set; set = set->next)
		add_set(msm, &layout, set);
	add_set(msm, &layout, msm->sets);

	err = check_fit(msm, &layout, failed);
	if (!err && !stream_serves(msm, layout.period_ns))
		err = open_stream(msm, &layout);
	if (err == -E2BIG)
		return check_fit(msm, &layout, failed) ?: err;
	if (err)
		return err;

	for (struct msm_set *set = msm->sets; set; set = set->next)
		for (u32 i = 0; i < set->counters->count; i++)
			set->columns[i] = find_column(&msm->layout, &set->counters->counters[i]);
	return 0;
}
