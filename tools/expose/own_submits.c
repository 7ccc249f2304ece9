// SPDX-License-Identifier: MIT
/* This takes the place of the capture library's link.c: its front end for msm reports here. */
#include <sys/mman.h>
#include <unistd.h>

#include "capture/slots.h"
#include "capture/work.h"
#include "offer.h"
#include "own_submits.h"
#include "tools/capture/buffer.h"
#include "tools/capture/link.h"

/* The work has been waited for, so only a closing bracket can still be running. */
#define PATIENCE_NS (2ULL * NSEC_PER_SEC)
#define POLL_US 100

struct pending {
	const struct bracket_results *results; /* NULL if it got no bracket */
	u32 ticket;
};

const struct capture_setup *link_setup;
__thread struct link_thread link_thread;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static __thread bool submitting; /* between the two locks of a submit */
static size_t inputs[PERFCNTR_IOC_MAX_COUNTERS];
static struct work_plan counted = { .inputs = inputs };
static struct bracket_layout layout;
static const char *buffers[CAPTURE_MAX_BUFFERS];
static VECTOR(struct pending) pending;
static struct work *sum; /* NULL outside a query */
static struct work *latest;
static u32 tickets, in_kernel, forks;
static bool uses_msm;

/*
 * ioctl.c locks before a submit and again after it. Outside a query the first is refused, so the
 * submit gets no bracket. The second is always granted, even if the query has ended meanwhile.
 */
bool link_lock(void)
{
	pthread_mutex_lock(&lock);
	if (submitting) {
		submitting = false;
		in_kernel--;
		return true;
	}
	if (sum)
		return true;
	link_unlock();
	return false;
}

void link_unlock(void)
{
	pthread_mutex_unlock(&lock);
}

u32 link_take_turn(void)
{
	submitting = true;
	in_kernel++;
	return 0;
}

u32 link_generation(void)
{
	return forks;
}

u64 link_now(void)
{
	return perfcntr_boottime();
}

/* A debugger's queries are ours. Any of the driver's own show as a changed select. */
void link_note_queries(void)
{
}

void link_note_msm(void)
{
	WRITE_ONCE(uses_msm, true);
}

bool link_send_buffer(u16 index, int fd)
{
	void *memory = mmap(NULL, layout.buffer_size, PROT_READ, MAP_SHARED, fd, 0);

	/* Pending submits point into the old one. */
	if (buffers[index] && !pending.count)
		munmap((void *)buffers[index], layout.buffer_size);
	buffers[index] = memory == MAP_FAILED ? NULL : memory;
	return buffers[index];
}

static void add_finished(void)
{
	size_t kept = 0;

	for (size_t i = 0; i < pending.count; i++) {
		const struct bracket_results *results = pending.at[i].results;

		if (!results) {
			perfcntr_work_invalidate(sum, PERFCNTR_LOST);
		} else if (smp_load_acquire(&results->done)) {
			perfcntr_work_from_bracket(latest, &counted, 0, results);
			perfcntr_work_add(sum, latest);
		} else {
			pending.at[kept++] = pending.at[i];
		}
	}
	pending.count = kept;
}

u32 link_log_submit(const struct capture_event *submit)
{
	struct pending entry = { .ticket = ++tickets };

	if (!sum)
		return entry.ticket;
	if (submit->bracket != CAPTURE_NO_BRACKET)
		entry.results = (const void *)(buffers[submit->buffer] +
					       (size_t)submit->bracket * layout.stride);
	add_finished();
	if (vector_push(&pending, entry))
		perfcntr_work_invalidate(sum, PERFCNTR_LOST);
	return entry.ticket;
}

bool link_is_done_with(u32 ticket)
{
	for (size_t i = 0; i < pending.count; i++)
		if (pending.at[i].ticket == ticket)
			return false;
	return true;
}

/* The buffers must hold any pass. The longest has every slot, with no two in one packet. */
static void choose_layout(const struct perfcntr_generation *gen, struct capture_setup *setup)
{
	setup->generation = gen->number;
	setup->num_counters = 0;
	for (u32 group = 0; group < gen->num_groups; group++)
		for (u32 slot = 0; slot < gen->groups[group].num_slots &&
				   setup->num_counters < PERFCNTR_IOC_MAX_COUNTERS;
		     slot++)
			setup->counters[setup->num_counters++] =
				(struct capture_counter){ .select = 1,
							  .pipe = gen->groups[group].pipe };
	layout = perfcntr_bracket_layout(setup);
}

/* Slots are taken and released without the lock: the library's own submits come through us too. */
int own_submits_begin(const struct perfcntr_plan *plan, unsigned int pass)
{
	struct work *total;
	int err;

	if (!counted.setup)
		return perfcntr_fail(ENOMEM, "brackets were not set up when the process started");
	if (!layout.stride)
		choose_layout(plan->device->chip->gen, counted.setup);
	counted.plan = plan;
	counted.first_pass = pass;
	counted.setup->num_counters = 0;
	total = perfcntr_work_new(&counted);
	latest = perfcntr_work_new(&counted);
	err = total && latest ? perfcntr_slots_assign(plan, pass, counted.setup, inputs) : -ENOMEM;
	if (err) {
		free(total);
		free(latest);
		return err;
	}
	perfcntr_work_clear(total, &counted, 0);
	pthread_mutex_lock(&lock);
	buffer_change_setup(layout);
	sum = total;
	pthread_mutex_unlock(&lock);
	return 0;
}

static void await_submits(void)
{
	u64 deadline = link_now() + PATIENCE_NS;

	for (add_finished(); (in_kernel || pending.count) && link_now() < deadline;
	     add_finished()) {
		pthread_mutex_unlock(&lock);
		usleep(POLL_US);
		pthread_mutex_lock(&lock);
	}
	/* A driver that never came through us did not do nothing. */
	if (in_kernel || pending.count || !READ_ONCE(uses_msm))
		perfcntr_work_invalidate(sum, PERFCNTR_LOST);
}

void own_submits_end(double *values, u8 *status)
{
	struct perfcntr_program *program = counted.plan->program;
	struct perfcntr_block *block = NULL;

	pthread_mutex_lock(&lock);
	await_submits();
	if (perfcntr_block_new(program->num_inputs, 1, &block)) {
		memset(status, PERFCNTR_LOST, counted.plan->num_outputs);
	} else {
		for (size_t i = 0; i < program->num_inputs; i++) {
			struct work_cell cell = perfcntr_work_input(sum, program, i);

			block->values[i] = cell.value;
			block->status[i] = cell.status;
		}
		perfcntr_program_eval(program, block->values, block->status, values, status);
	}
	perfcntr_block_free(block);
	free(sum);
	free(latest);
	sum = NULL;
	pending.count = 0;
	pthread_mutex_unlock(&lock);
	perfcntr_slots_release(counted.plan->device);
}

static void hold_for_fork(void)
{
	pthread_mutex_lock(&lock);
}

static void start_child(void)
{
	forks++;
	sum = NULL;
	link_unlock();
}

/* A driver asks for its addresses before any query, and must be kept out of ours from then. */
__attribute__((constructor)) static void prepare_brackets(void)
{
	struct capture_setup *setup;

	if (!offer_is_wanted() || pthread_atfork(hold_for_fork, link_unlock, start_child))
		return;
	setup = calloc(1, sizeof(*setup) + PERFCNTR_IOC_MAX_COUNTERS * sizeof(*setup->counters));
	if (!setup)
		return;
	setup->generation = UINT32_MAX;
	setup->num_passes = 1;
	link_setup = counted.setup = setup;
}
