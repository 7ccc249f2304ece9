// SPDX-License-Identifier: MIT
/* Request numbers and offsets are written out, so that the library's definitions are checked. */
#include <fcntl.h>
#include <time.h>
#include <unistd.h>

#include "../check.h"
#include "fake_jobs.h"

#define AUTOSUSPEND_NS (66 * MS)
#define MAX_SHIFT 22

struct fake_msm fake;

struct column {
	const struct perfcntr_group_table *group;
	u32 slot;
	u32 asked, selected;
	u64 adjustment; /* keeps the count continuous when the select changes */
};

static struct {
	u64 powered_at;
	u64 busy_at;
	u64 due;
	int fd;
	u32 seqno;
	u32 num_values;
	struct column columns[PERFCNTR_MAX_SLOTS];
	size_t size, head, tail;
	char fifo[1 << MAX_SHIFT];
} gpu;

int __real_close(int fd);
ssize_t __real_read(int fd, void *buffer, size_t size);
int __wrap_close(int fd);
ssize_t __wrap_read(int fd, void *buffer, size_t size);
int __wrap_ioctl(int fd, unsigned long request, void *arg);
int __wrap_clock_gettime(clockid_t clock, struct timespec *time);
int __wrap_clock_nanosleep(clockid_t clock, int flags, const struct timespec *until,
			   struct timespec *left);

void fake_reset(u32 chip_id)
{
	fake = (struct fake_msm){ .chip_id = chip_id,
				  .max_buffer_shift = MAX_SHIFT,
				  .now = 5000 * MS };
	gpu.fd = -1;
	fake_jobs_reset();
}

static const struct perfcntr_generation *generation(void)
{
	return perfcntr_table_chip_by_id(fake.chip_id)->gen;
}

static u64 count_of(const struct column *column)
{
	u64 weight = 1000 * (column->group - generation()->groups) + column->selected + 1;

	return weight * ((fake.now - gpu.powered_at) / 1000) + column->adjustment;
}

static struct column *find_column(u32 offset, u32 pipe)
{
	for (struct column *column = gpu.columns; column < gpu.columns + gpu.num_values; column++)
		if (column->group->slots[column->slot].select == offset &&
		    (!column->group->pipe || column->group->pipe == pipe))
			return column;
	return NULL;
}

u32 fake_read_select(u32 offset, u32 pipe)
{
	assert_true(generation()->number < 8);
	assert_non_null(find_column(offset, pipe));
	return find_column(offset, pipe)->selected;
}

static void select_countable(struct column *column, u32 id)
{
	u64 before = count_of(column);

	column->selected = id;
	column->adjustment += before - count_of(column);
}

void fake_write_select(u32 offset, u32 pipe, u32 id)
{
	assert_true(generation()->number < 8);
	assert_non_null(find_column(offset, pipe));
	select_countable(find_column(offset, pipe), id);
}

void fake_steal(const char *group, u32 slot, u32 id)
{
	const struct perfcntr_group_table *table = perfcntr_table_group(generation(), group);
	struct column *column = find_column(table->slots[slot].select, table->pipe);

	if (column)
		select_countable(column, id);
}

/* The GPU's clock restarts at each power-up. */
static u64 ticks(void)
{
	return (fake.now - gpu.powered_at) * 12 / 625;
}

static void store(u64 word)
{
	memcpy(gpu.fifo + gpu.head % gpu.size, &word, sizeof(word));
	gpu.head += sizeof(word);
}

static void sample(void)
{
	if (gpu.size - 1 - (gpu.head - gpu.tail) < 16 + 8 * gpu.num_values) {
		gpu.seqno = 0;
		return;
	}
	store(ticks());
	store(gpu.seqno++);
	/* The offsets differ from stream to stream, as the slots do. */
	for (u32 i = 0; i < gpu.num_values; i++)
		store(count_of(&gpu.columns[i]) + ((u64)fake.streams_opened << 40));
}

void fake_use_gpu(void)
{
	if (!fake.awake) {
		gpu.powered_at = fake.now;
		gpu.due = fake.now + fake.period_ns;
		for (u32 i = 0; i < gpu.num_values; i++) {
			gpu.columns[i].selected = gpu.columns[i].asked;
			gpu.columns[i].adjustment = 0;
		}
	}
	fake.awake = true;
	gpu.busy_at = fake.now;
}

void fake_pass(u64 ns, bool busy)
{
	u64 end = fake.now + ns, sleeps_at = busy ? U64_MAX : gpu.busy_at + AUTOSUSPEND_NS;

	if (busy)
		fake_use_gpu();
	fake_jobs_run();
	for (; fake.period_ns && fake.awake && gpu.due <= min(end, sleeps_at);
	     gpu.due += fake.period_ns) {
		fake.now = gpu.due;
		if (!fake.stuck)
			sample();
	}
	fake.now = end;
	fake_jobs_run();
	if (busy)
		fake_use_gpu();
	if (fake.awake && end >= sleeps_at) {
		fake.awake = false;
		fake.suspends++;
		gpu.seqno = 0;
	}
}

int __wrap_clock_gettime(clockid_t clock, struct timespec *time)
{
	*time = (struct timespec){ fake.now / NSEC_PER_SEC, fake.now % NSEC_PER_SEC };
	return 0;
}

int __wrap_clock_nanosleep(clockid_t clock, int flags, const struct timespec *until,
			   struct timespec *left)
{
	u64 end = (u64)until->tv_sec * NSEC_PER_SEC + until->tv_nsec;

	assert_true(clock == CLOCK_BOOTTIME && flags == TIMER_ABSTIME);
	fake_pass(max(end, fake.now + 1000) - fake.now, false);
	return 0;
}

ssize_t __wrap_read(int fd, void *buffer, size_t size)
{
	size_t at;

	if (fd != gpu.fd)
		return __real_read(fd, buffer, size);
	assert_true(fcntl(fd, F_GETFL) & O_NONBLOCK);
	at = gpu.tail % gpu.size;
	size = min(size, min(gpu.head - gpu.tail, gpu.size - at));
	memcpy(buffer, gpu.fifo + at, size);
	gpu.tail += size;
	errno = EAGAIN;
	return size ? (ssize_t)size : -1;
}

int __wrap_close(int fd)
{
	if (fd == gpu.fd) {
		gpu.fd = -1;
		fake.period_ns = 0;
		fake.foreign_stream_until = fake.now + fake.close_delay_ns;
	}
	return __real_close(fd);
}

struct group_request {
	char name[16];
	u32 count, pad;
	const u32 *ids;
};

static int take_group(struct group_request *request, bool update, u64 *seen)
{
	const struct perfcntr_generation *gen = generation();
	const struct perfcntr_group_table *group = perfcntr_table_group(gen, request->name);
	u32 index, slots;

	assert_non_null(group);
	assert_string_equal(group->name, request->name);
	index = group - gen->groups;
	slots = group->num_slots - __builtin_popcount(group->reserved);
	assert_false(request->pad || *seen >> index & 1 || request->count > slots);
	*seen |= 1ULL << index;
	for (u32 i = 0; i < request->count; i++)
		gpu.columns[gpu.num_values++] = (struct column){
			.group = group,
			.slot = group->num_slots - request->count + i,
			.asked = request->ids[i],
			.selected = request->ids[i],
		};
	if (request->count <= slots - fake.reserved[index])
		return 0;
	if (update)
		request->count = slots - fake.reserved[index];
	return -E2BIG;
}

static int configure(const u32 *words)
{
	u32 flags = words[0], num_groups = words[1], shift = words[6], stride = words[7];
	u64 period, seen = 0;
	char *groups;
	int err = 0;

	memcpy(&groups, words + 2, sizeof(groups));
	memcpy(&period, words + 4, sizeof(period));
	if (fake.unsupported)
		return -fake.unsupported;
	if (!flags && !num_groups && !period && !shift)
		return 0;
	assert_true(flags == 1 || flags == 3);
	if (fake.unprivileged)
		return -EPERM;
	if (!num_groups)
		return -EINVAL;
	assert_true(period && shift <= 27 && stride == 32);
	if (gpu.fd >= 0 || fake.now < fake.foreign_stream_until)
		return -EBUSY;

	gpu.num_values = 0;
	for (u32 i = 0; i < num_groups; i++)
		err = take_group((void *)(groups + i * stride), flags & 2, &seen) ?: err;
	if (err)
		return err;
	if (1U << shift <= 16 + 8 * gpu.num_values)
		return -EINVAL;
	if (shift > fake.max_buffer_shift)
		return -ENOMEM;
	gpu.size = 1U << shift;
	gpu.head = gpu.tail = gpu.seqno = 0;
	gpu.due = fake.now + period;
	gpu.fd = open("/dev/null", O_RDONLY | O_CLOEXEC);
	fake.period_ns = period;
	fake.streams_opened++;
	return gpu.fd;
}

static int get_param(u32 *words)
{
	u64 value = words[1] == 3 ? fake.chip_id | 7ULL << 32 : 900000000;

	assert_true(words[0] == 0x10 && words[1] >= 3 && words[1] <= 10);
	if (words[1] == 10)
		value = fake.suspends;
	if (words[1] == 7)
		value = 3 * fake.rings;
	if (words[1] == 5) {
		fake_use_gpu();
		value = ticks();
	}
	memcpy(words + 2, &value, sizeof(value));
	return 0;
}

static int set_param(const u32 *words)
{
	assert_true(words[0] == 0x10 && words[1] == 11);
	fake.sysprof = words[2];
	return 0;
}

static int get_version(void *arg)
{
	struct {
		int numbers[3];
		size_t length;
		char *name;
	} *version = arg;

	memcpy(version->name, "msm", min(version->length, 3));
	return 0;
}

int __wrap_ioctl(int fd, unsigned long request, void *arg)
{
	int result;

	if (fake.unplugged)
		result = -ENODEV;
	else if ((request & 0xffff) == 0x6400)
		result = get_version(arg);
	else if (request == 0xc0186440)
		result = get_param(arg);
	else if (request == 0x4020644e)
		result = configure(arg);
	else if (request == 0x40186441)
		result = set_param(arg);
	else
		result = fake_jobs_ioctl(request, arg);
	errno = -result;
	return result < 0 ? -1 : result;
}
