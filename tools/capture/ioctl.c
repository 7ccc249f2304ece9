// SPDX-License-Identifier: MIT
/* The front end for msm: it puts a bracket around each submit, whatever API that comes from. */
#include <sys/syscall.h>
#include <unistd.h>

#include "backend/msm/abi.h"
#include "buffer.h"
#include "link.h"
#include "symbols.h"

/* Most submits are copied on the stack. No driver sends as many as the limit. */
#define FEW_ENTRIES 64
#define MAX_ENTRIES (1U << 20)
#define FIRST_PAGE 4096

/* Later kernels know a longer request, whose other members are passed on as they are. */
union request {
	struct msm_submit submit;
	char bytes[256];
};

/* Each ioctl of the program comes through here, so what is rare is kept out of its stack frame. */
#define OUT_OF_LINE __attribute__((noinline))

static int (*real_ioctl)(int fd, unsigned long request, ...);

static OUT_OF_LINE int first_ioctl(int fd, unsigned long request, void *argument)
{
	int (*next)(int fd, unsigned long request, ...) = symbol_next("ioctl");

	WRITE_ONCE(real_ioctl, next);
	return next ? next(fd, request, argument) : (int)syscall(SYS_ioctl, fd, request, argument);
}

int next_ioctl(int fd, unsigned long request, void *argument)
{
	int (*next)(int fd, unsigned long request, ...) = READ_ONCE(real_ioctl);

	return next ? next(fd, request, argument) : first_ioctl(fd, request, argument);
}

static bool is_submit(u32 request)
{
	return (request & ~IOCSIZE_MASK) == (MSM_IOCTL_GEM_SUBMIT & ~IOCSIZE_MASK) &&
	       _IOC_SIZE(request) >= sizeof(struct msm_submit);
}

static bool is_list(u64 address, u32 count)
{
	return !count || (count < MAX_ENTRIES && address >= FIRST_PAGE && address <= UINTPTR_MAX);
}

static const void *list_at(u64 address)
{
	return (void *)(uintptr_t)address; /* NOLINT(performance-no-int-to-ptr): msm's way */
}

static bool can_bracket(u32 request, const struct msm_submit *submit)
{
	return _IOC_SIZE(request) <= sizeof(union request) && !(submit->flags & MSM_SUBMIT_SUDO) &&
	       is_list(submit->cmds, submit->nr_cmds) && is_list(submit->bos, submit->nr_bos);
}

static int submit_copy(int fd, u32 request, struct msm_submit *submit, struct bracket *bracket,
		       struct msm_submit_cmd *commands, struct msm_submit_bo *entries)
{
	union request ours;
	int result;

	memcpy(&ours, submit, _IOC_SIZE(request));
	if (!bracket->vm_bind) {
		if (submit->nr_bos)
			memcpy(entries, list_at(submit->bos), submit->nr_bos * sizeof(*entries));
		entries[ours.submit.nr_bos++] = bracket->entry;
		ours.submit.bos = (uintptr_t)entries;
		bracket->commands[BRACKET_OPENING].submit_idx = submit->nr_bos;
		bracket->commands[BRACKET_CLOSING].submit_idx = submit->nr_bos;
	}
	commands[0] = bracket->commands[BRACKET_OPENING];
	memcpy(commands + 1, list_at(submit->cmds), submit->nr_cmds * sizeof(*commands));
	commands[submit->nr_cmds + 1] = bracket->commands[BRACKET_CLOSING];
	ours.submit.nr_cmds += BRACKET_SIDES;
	ours.submit.cmds = (uintptr_t)commands;

	result = next_ioctl(fd, request, &ours);
	if (!result) {
		submit->fence = ours.submit.fence;
		submit->fence_fd = ours.submit.fence_fd;
	}
	return result;
}

static int submit_bracketed(int fd, u32 request, struct msm_submit *submit, struct bracket *bracket)
{
	struct msm_submit_cmd few_commands[FEW_ENTRIES], *commands = few_commands;
	struct msm_submit_bo few_entries[FEW_ENTRIES], *entries = few_entries;
	int result = -1, error = ENOMEM;

	if (submit->nr_cmds + BRACKET_SIDES > FEW_ENTRIES)
		commands = malloc((submit->nr_cmds + BRACKET_SIDES) * sizeof(*commands));
	if (submit->nr_bos + 1 > FEW_ENTRIES)
		entries = malloc((submit->nr_bos + 1) * sizeof(*entries));
	if (commands && entries) {
		result = submit_copy(fd, request, submit, bracket, commands, entries);
		error = errno;
	}
	if (commands != few_commands)
		free(commands);
	if (entries != few_entries)
		free(entries);
	errno = error;
	return result;
}

/* No lock is held while the kernel has the submit, since it may keep one thread for long. */
static int measure_submit(int fd, u32 request, struct msm_submit *submit)
{
	struct capture_event event;
	struct bracket bracket;
	bool taken, bracketed = false;
	int result = -1, error;

	if (!submit->nr_cmds || !link_lock())
		return next_ioctl(fd, request, submit);
	memset(&event, 0, offsetof(struct capture_event, name));
	event.turn = link_take_turn();
	taken = can_bracket(request, submit) &&
		bracket_take(fd, capture_pass(event.turn, link_setup->num_passes), &bracket);
	link_unlock();

	event.time_ns = link_now();
	if (taken) {
		result = submit_bracketed(fd, request, submit, &bracket);
		bracketed = !result;
	}
	/* The caller restarts an interrupted one. Any other failure may be the bracket's fault. */
	if (!bracketed && (!taken || (errno != EINTR && errno != EAGAIN)))
		result = next_ioctl(fd, request, submit);
	error = errno;

	if (link_lock()) {
		u32 ticket;

		event.type = CAPTURE_SUBMIT;
		event.track = link_thread.track;
		event.queue = submit->queueid;
		event.fence = submit->fence;
		event.buffer = bracketed ? bracket.buffer_index : 0;
		event.bracket = bracketed ? bracket.index : CAPTURE_NO_BRACKET;
		ticket = result ? 0 : link_log_submit(&event);
		if (bracketed)
			bracket_submitted(&bracket, ticket);
		else if (taken)
			bracket_return(&bracket);
		link_unlock();
	}
	errno = error;
	return result;
}

/* Turnip asks for its count of faults at each wait, so that must not cost an fstat. */
static OUT_OF_LINE int get_param(int fd, struct msm_param *param)
{
	int result = next_ioctl(fd, MSM_IOCTL_GET_PARAM, param);

	if (result || (param->param != MSM_PARAM_VA_SIZE && knows_msm()))
		return result;
	if (is_msm(fd) && param->param == MSM_PARAM_VA_SIZE)
		buffer_hide_addresses(param);
	return result;
}

/*
 * Where Mesa can reserve slots, it offers its GL queries without being asked, and only this shows
 * that they are in use. Turnip always reserves its autotuner's, and by pass its queries are ours.
 */
static OUT_OF_LINE int reserve_slots(int fd, struct msm_config *config)
{
	int result = next_ioctl(fd, MSM_IOCTL_PERFCNTR_CONFIG, config);

	if (result || !is_msm(fd) || config->flags || link_setup->row_scope == CAPTURE_PASSES ||
	    config->group_stride < sizeof(struct msm_config_group))
		return result;
	for (u64 i = 0; i < config->num_groups; i++) {
		const struct msm_config_group *group =
			list_at(config->groups_ptr + i * config->group_stride);

		if (group->num_countables > (strcmp(group->name, "CP") ? 0 : AUTOTUNER_SLOTS))
			link_note_queries();
	}
	return result;
}

static bool submits_to_msm(int fd)
{
	static __thread struct {
		u64 device;
		int fd;
	} known __attribute__((tls_model("initial-exec")));

	if (link_thread.device && known.device == link_thread.device && known.fd == fd)
		return true;
	if (!is_msm(fd))
		return false;
	known.device = link_thread.device;
	known.fd = fd;
	return true;
}

/* Turnip makes an empty submit for each vkQueueWaitIdle. It needs no bracket, and so no fstat. */
static OUT_OF_LINE int take_submit(int fd, u32 request, struct msm_submit *submit)
{
	if ((knows_msm() && !submit->nr_cmds) || !submits_to_msm(fd))
		return next_ioctl(fd, request, submit);
	link_thread.submits++;
	return measure_submit(fd, request, submit);
}

/*
 * C libraries differ in the type of the request, so <sys/ioctl.h> is left out. Linux passes a
 * variadic pointer as it does any other, and a variadic function would save every register first.
 */
EXPORTED int ioctl(int fd, unsigned long request, void *argument);

int ioctl(int fd, unsigned long request, void *argument)
{
	if (!link_has_brackets() || (uintptr_t)argument < FIRST_PAGE)
		return next_ioctl(fd, request, argument);
	if ((u32)request == MSM_IOCTL_GET_PARAM)
		return get_param(fd, argument);
	if ((u32)request == MSM_IOCTL_PERFCNTR_CONFIG)
		return reserve_slots(fd, argument);
	return is_submit(request) ? take_submit(fd, request, argument) :
				    next_ioctl(fd, request, argument);
}
