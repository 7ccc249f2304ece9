// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/sysmacros.h>
#include <unistd.h>

#include "buffer.h"
#include "link.h"

#define DRM_MAJOR 226
/* The kernel maps a buffer by itself, without the GPU. */
#define BIND_TIMEOUT_MS 1000
/* A bracket whose submit hung never becomes free, so this many in a row are tried. */
#define TRIES 8

enum state {
	FREE,
	TAKEN,
	SUBMITTED,
};

/* The state of one bracket in a buffer. */
struct place {
	u32 ticket;
	u16 encoded; /* the pass that its commands are for, from 1 */
	u16 words[BRACKET_SIDES];
	u8 state;
};

struct buffer {
	int fd; /* where it was last seen */
	u32 handle; /* 0 if this entry is vacant */
	u64 device; /* the link_thread.device that it was last seen with */
	u64 mmap_offset; /* which no other buffer of the device has, while this one is mapped */
	u64 iova;
	char *memory;
	struct place *places; /* NULL if it cannot be used */
	u32 generation;
	u32 next;
	bool vm_bind;
};

static struct buffer buffers[CAPTURE_MAX_BUFFERS];
static struct bracket_layout layout;
static u32 known_minor = UINT32_MAX;

bool knows_msm(void)
{
	return READ_ONCE(known_minor) != UINT32_MAX;
}

/* Other drivers give their own meanings to the numbers of msm's requests. */
bool is_msm(int fd)
{
	char name[8] = "";
	struct msm_version version = { .name = name, .name_len = sizeof(name) - 1 };
	struct stat file;

	if (fstat(fd, &file) || !S_ISCHR(file.st_mode) || major(file.st_rdev) != DRM_MAJOR)
		return false;
	if (minor(file.st_rdev) == READ_ONCE(known_minor))
		return true;
	if (next_ioctl(fd, MSM_IOCTL_VERSION, &version) || strcmp(name, "msm") != 0)
		return false;
	WRITE_ONCE(known_minor, minor(file.st_rdev));
	link_note_msm();
	return true;
}

/* Turnip places its buffers anywhere in the range that it is told of. Ours goes above that. */
void buffer_hide_addresses(struct msm_param *reply)
{
	if (reply->value > BRACKET_BUFFER_MAX)
		reply->value -= BRACKET_BUFFER_MAX;
}

static bool get_param(int fd, u32 param, u64 *value)
{
	struct msm_param request = { .pipe = MSM_PIPE_3D0, .param = param };
	bool known = !next_ioctl(fd, MSM_IOCTL_GET_PARAM, &request);

	*value = request.value;
	return known;
}

static bool ask(int fd, u32 handle, u32 info, u64 *value)
{
	struct msm_gem_info request = { .handle = handle, .info = info, .value = *value };
	bool answered = !next_ioctl(fd, MSM_IOCTL_GEM_INFO, &request);

	*value = request.value;
	return answered;
}

/*
 * Whether @fd is the file that owns the buffer. Its number cannot tell: that may have been closed
 * and opened again, or duplicated. The buffer's handle gives the same offset only in that file.
 */
static bool belongs_to(const struct buffer *buffer, int fd)
{
	u64 offset = 0;

	return buffer->handle && ask(fd, buffer->handle, MSM_INFO_GET_OFFSET, &offset) &&
	       offset == buffer->mmap_offset;
}

static bool bind_buffer(const struct buffer *buffer, u32 queue)
{
	struct msm_vm_bind request = {
		.flags = MSM_VM_BIND_FENCE_FD_OUT,
		.nr_ops = 1,
		.queue_id = queue,
		.op_stride = sizeof(request.op),
		.op = { .op = MSM_VM_BIND_OP_MAP,
			.handle = buffer->handle,
			.iova = buffer->iova,
			.range = layout.buffer_size },
	};
	struct pollfd fence = { .events = POLLIN };
	int ready;

	if (next_ioctl(buffer->fd, MSM_IOCTL_VM_BIND, &request))
		return false;
	fence.fd = request.fence_fd;
	do
		ready = poll(&fence, 1, BIND_TIMEOUT_MS);
	while (ready < 0 && errno == EINTR);
	close(fence.fd);
	return ready == 1;
}

static bool place_buffer(struct buffer *buffer)
{
	struct msm_submitqueue queue = { .flags = MSM_SUBMITQUEUE_VM_BIND };
	u64 start, size;
	bool placed;

	/* Where programs share one address space, the kernel places every buffer. */
	if (!get_param(buffer->fd, MSM_PARAM_VA_START, &start) ||
	    !get_param(buffer->fd, MSM_PARAM_VA_SIZE, &size))
		return ask(buffer->fd, buffer->handle, MSM_INFO_GET_IOVA, &buffer->iova);
	buffer->iova = start + size - BRACKET_BUFFER_MAX;
	/* Only a file that uses VM_BIND may have such a queue. */
	buffer->vm_bind = !next_ioctl(buffer->fd, MSM_IOCTL_SUBMITQUEUE_NEW, &queue);
	if (!buffer->vm_bind)
		return ask(buffer->fd, buffer->handle, MSM_INFO_SET_IOVA, &buffer->iova);
	placed = bind_buffer(buffer, queue.id);
	next_ioctl(buffer->fd, MSM_IOCTL_SUBMITQUEUE_CLOSE, &queue.id);
	return placed;
}

/* A mapping through the program's own file would keep that open after the program closed it. */
static void share_buffer(struct buffer *buffer)
{
	struct msm_prime_handle prime = { .handle = buffer->handle, .flags = O_CLOEXEC | O_RDWR };
	void *memory;

	if (next_ioctl(buffer->fd, MSM_IOCTL_PRIME_HANDLE_TO_FD, &prime))
		return;
	memory = mmap(NULL, layout.buffer_size, PROT_READ | PROT_WRITE, MAP_SHARED, prime.fd, 0);
	buffer->memory = memory == MAP_FAILED ? NULL : memory;
	if (buffer->memory && place_buffer(buffer) && link_send_buffer(buffer - buffers, prime.fd))
		buffer->places = calloc(layout.num_brackets, sizeof(*buffer->places));
	close(prime.fd);
}

static volatile struct bracket_results *results_of(const struct buffer *buffer, u32 index)
{
	return (void *)(buffer->memory + (size_t)index * layout.stride);
}

/* Whether its file has been closed, so that its entry can serve another. */
static bool is_abandoned(const struct buffer *buffer)
{
	for (u32 i = 0; buffer->places && i < layout.num_brackets; i++)
		if (buffer->places[i].state == TAKEN && buffer->generation == link_generation())
			return false;
	return !is_msm(buffer->fd) || !belongs_to(buffer, buffer->fd);
}

static struct buffer *find_vacancy(void)
{
	struct buffer *buffer, *end = buffers + CAPTURE_MAX_BUFFERS;

	for (buffer = buffers; buffer < end; buffer++)
		if (!buffer->handle)
			return buffer;
	for (buffer = buffers; buffer < end && !is_abandoned(buffer);)
		buffer++;
	if (buffer == end)
		return NULL;
	if (buffer->memory)
		munmap(buffer->memory, layout.buffer_size);
	free(buffer->places);
	*buffer = (struct buffer){ 0 };
	return buffer;
}

/* A buffer that cannot be shared or placed keeps its entry, so that it is tried only once. */
static struct buffer *make_buffer(int fd)
{
	struct msm_gem_new request = { .flags = MSM_BO_WC };
	struct buffer *buffer = find_vacancy();

	if (!layout.stride)
		layout = perfcntr_bracket_layout(link_setup);
	request.size = layout.buffer_size;
	if (!buffer || next_ioctl(fd, MSM_IOCTL_GEM_NEW, &request))
		return NULL;
	*buffer = (struct buffer){
		.fd = fd,
		.handle = request.handle,
		.generation = link_generation(),
	};
	if (ask(fd, buffer->handle, MSM_INFO_GET_OFFSET, &buffer->mmap_offset))
		share_buffer(buffer);
	return buffer;
}

static struct buffer *buffer_of(int fd)
{
	static struct buffer *latest = buffers;

	/* This spares a system call on each submit. */
	if (link_thread.device && latest->device == link_thread.device && latest->fd == fd)
		return latest;
	if (belongs_to(latest, fd))
		return latest;
	for (struct buffer *buffer = buffers; buffer < buffers + CAPTURE_MAX_BUFFERS; buffer++)
		if (buffer != latest && belongs_to(buffer, fd))
			return latest = buffer;
	return make_buffer(fd);
}

/* A bracket is reused only after the GPU has run it, even if the reader has given up on it. */
static bool is_free(const struct buffer *buffer, u32 index)
{
	const struct place *place = &buffer->places[index];

	return place->state == FREE ||
	       (place->state == SUBMITTED && link_is_done_with(place->ticket) &&
		results_of(buffer, index)->done);
}

static void prepare(struct buffer *buffer, u32 index, u32 pass, struct bracket *bracket)
{
	struct place *place = &buffer->places[index];
	u32 start = index * layout.stride;

	/* Not MSM_SUBMIT_BO_WRITE, or the program's queues would wait for each other. */
	bracket->entry = (struct msm_submit_bo){ MSM_SUBMIT_BO_READ, buffer->handle, buffer->iova };
	for (int side = 0; side < BRACKET_SIDES; side++) {
		u32 offset = start + layout.commands[side];

		if (place->encoded != pass + 1)
			place->words[side] = perfcntr_bracket_encode(
				link_setup, pass, side, buffer->iova + start,
				(void *)(buffer->memory + offset));
		bracket->commands[side] = (struct msm_submit_cmd){
			.type = MSM_SUBMIT_CMD_BUF,
			.submit_offset = buffer->vm_bind ? 0 : offset,
			.size = place->words[side] * sizeof(u32),
			.iova = buffer->vm_bind ? buffer->iova + offset : 0,
		};
	}
	results_of(buffer, index)->done = 0;
	results_of(buffer, index)->timers[BRACKET_OPENING].always = 0;
	place->encoded = pass + 1;
	place->state = TAKEN;
	bracket->buffer = buffer;
	bracket->index = index;
	bracket->buffer_index = buffer - buffers;
	bracket->vm_bind = buffer->vm_bind;
}

void buffer_change_setup(struct bracket_layout widest)
{
	layout = widest;
	for (struct buffer *buffer = buffers; buffer < buffers + CAPTURE_MAX_BUFFERS; buffer++)
		for (u32 i = 0; buffer->places && i < layout.num_brackets; i++)
			buffer->places[i].encoded = 0;
}

bool bracket_take(int fd, u32 pass, struct bracket *bracket)
{
	struct buffer *buffer = buffer_of(fd);

	/* A file that came through a fork has the parent's buffer, which the parent goes on using. */
	if (!buffer || !buffer->places || buffer->generation != link_generation())
		return false;
	buffer->fd = fd;
	buffer->device = link_thread.device;
	for (int i = 0; i < TRIES; i++) {
		u32 index = buffer->next;

		buffer->next = (index + 1) % layout.num_brackets;
		if (is_free(buffer, index)) {
			prepare(buffer, index, pass, bracket);
			return true;
		}
	}
	return false;
}

void bracket_submitted(const struct bracket *bracket, u32 ticket)
{
	bracket->buffer->places[bracket->index].ticket = ticket;
	bracket->buffer->places[bracket->index].state = SUBMITTED;
}

void bracket_return(const struct bracket *bracket)
{
	bracket->buffer->places[bracket->index].state = FREE;
}
