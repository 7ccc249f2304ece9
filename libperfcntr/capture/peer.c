// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <sys/vfs.h>
#include <unistd.h>

#include "backend/backend.h"
#include "peer.h"

/* How long the GPU gets for the oldest submit, and for all that a process leaves behind. */
#define SUBMIT_PATIENCE_NS (10ULL * NSEC_PER_SEC)
#define LAST_PATIENCE_NS (2ULL * NSEC_PER_SEC)
#define DMA_BUF_FILE_SYSTEM 0x444d4142 /* DMA_BUF_MAGIC, which older headers lack */

int perfcntr_peer_listen(struct capture_setup *setup)
{
	struct sockaddr_un address;
	int fd, err;

	snprintf(setup->socket, sizeof(setup->socket), "perfcntr-%x-%llx", getpid(),
		 perfcntr_boottime());
	fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	if (fd >= 0 && !bind(fd, (struct sockaddr *)&address, capture_address(&address, setup)) &&
	    !listen(fd, SOMAXCONN))
		return fd;
	err = perfcntr_fail_errno("cannot listen for the program");
	if (fd >= 0)
		close(fd);
	return err;
}

/* Anyone can reach an abstract socket, and must not be able to add to our rows. */
bool perfcntr_peer_accept(int listener, u32 uid, const struct capture_setup *setup,
			  struct peer *peer)
{
	int fd;

	while ((fd = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK)) >= 0) {
		struct ucred caller;
		socklen_t size = sizeof(caller);

		if (!getsockopt(fd, SOL_SOCKET, SO_PEERCRED, &caller, &size) &&
		    (caller.uid == getuid() || caller.uid == uid)) {
			*peer = (struct peer){ .socket = fd, .pid = caller.pid };
			peer->layout = perfcntr_bracket_layout(setup);
			return true;
		}
		close(fd);
	}
	return false;
}

/* Returns the file in the next message, or -1. */
static int receive_file(struct peer *peer)
{
	struct capture_parcel parcel;
	struct cmsghdr *control;
	int fds[2] = { -1, -1 };

	capture_parcel_init(&parcel);
	if (recvmsg(peer->socket, &parcel.header, MSG_CMSG_CLOEXEC) <= 0)
		return -1;
	control = CMSG_FIRSTHDR(&parcel.header);
	if (control && control->cmsg_type == SCM_RIGHTS)
		memcpy(fds, CMSG_DATA(control), min(control->cmsg_len - CMSG_LEN(0), sizeof(fds)));
	if (fds[1] >= 0)
		close(fds[1]);
	return fds[0];
}

/* Reading a file that has shrunk would fault. A dma-buf cannot shrink; any other must be sealed. */
static bool keeps_its_size(int fd)
{
	int seals = fcntl(fd, F_GET_SEALS);
	struct statfs system;

	if (seals >= 0)
		return seals & F_SEAL_SHRINK;
	return !fstatfs(fd, &system) && system.f_type == DMA_BUF_FILE_SYSTEM;
}

static void *map_file(int fd, size_t size, int protection)
{
	void *memory = MAP_FAILED;

	if (keeps_its_size(fd) && lseek(fd, 0, SEEK_END) >= (off_t)size)
		memory = mmap(NULL, size, protection, MAP_SHARED, fd, 0);
	return memory == MAP_FAILED ? NULL : memory;
}

void perfcntr_peer_dismiss(struct peer *peer)
{
	if (peer->log)
		WRITE_ONCE(peer->log->closed, true);
	if (!peer->gone_ns)
		peer->gone_ns = perfcntr_boottime();
}

static void receive_log(struct peer *peer)
{
	int fd = receive_file(peer);
	struct stat file;

	if (fd < 0)
		return;
	if (!fstat(fd, &file)) {
		peer->log = map_file(fd, sizeof(*peer->log), PROT_READ | PROT_WRITE);
		peer->log_inode = file.st_ino;
	}
	close(fd);
	if (peer->log && peer->log->version == CAPTURE_VERSION)
		return;
	perfcntr_note("process %d is left out: what it sent is not a log of this release",
		      peer->pid);
	if (peer->log)
		munmap(peer->log, sizeof(*peer->log));
	peer->log = NULL;
	perfcntr_peer_dismiss(peer);
}

/* A program that closes all of its files still writes to its log. */
static bool still_maps_log(const struct peer *peer)
{
	char path[32], line[256], wanted[32];
	bool found = false;
	FILE *maps;

	snprintf(path, sizeof(path), "/proc/%d/maps", peer->pid);
	snprintf(wanted, sizeof(wanted), " %llu ", peer->log_inode);
	maps = fopen(path, "re");
	if (!maps)
		return false;
	while (!found && fgets(line, sizeof(line), maps))
		found = strstr(line, wanted) && strstr(line, "memfd:perfcntr-log");
	fclose(maps);
	return found;
}

void perfcntr_peer_update(struct peer *peer, bool brackets)
{
	struct pollfd file = { .fd = peer->socket };
	bool hung_up = poll(&file, 1, 0) > 0;
	char byte;

	if (!peer->log && !peer->gone_ns)
		receive_log(peer);
	while (peer->log && !brackets && recv(peer->socket, &byte, 1, 0) == 1)
		peer->calls++;
	peer->hung_up = hung_up;
	if (hung_up && !(peer->log && still_maps_log(peer)))
		perfcntr_peer_dismiss(peer);
}

static void receive_buffer(struct peer *peer, u16 index)
{
	int fd = receive_file(peer);

	if (index < CAPTURE_MAX_BUFFERS) {
		if (peer->buffers[index])
			munmap((void *)peer->buffers[index], peer->layout.buffer_size);
		peer->buffers[index] =
			fd < 0 ? NULL : map_file(fd, peer->layout.buffer_size, PROT_READ);
	}
	if (fd >= 0)
		close(fd);
}

static const struct bracket_results *results_of(const struct peer *peer, u16 buffer, u32 bracket)
{
	if (buffer >= CAPTURE_MAX_BUFFERS || !peer->buffers[buffer] ||
	    bracket >= peer->layout.num_brackets)
		return NULL;
	return (const void *)(peer->buffers[buffer] + (size_t)bracket * peer->layout.stride);
}

static u32 num_waiting(const struct peer *peer)
{
	u32 count = peer->log ? smp_load_acquire(&peer->log->head) - peer->tail : 0;

	return count <= CAPTURE_LOG_EVENTS ? count : 0;
}

/* A queue keeps its order, so a submit that a later one has passed will never be done. */
static bool was_passed(const struct peer *peer, const struct capture_event *submit)
{
	for (u32 i = 1, count = num_waiting(peer); i < count; i++) {
		const struct capture_event *later =
			&peer->log->events[(peer->tail + i) % CAPTURE_LOG_EVENTS];
		const struct bracket_results *results;

		if (later->buffer != submit->buffer)
			continue;
		if (later->type == CAPTURE_BUFFER)
			return true;
		if (later->type != CAPTURE_SUBMIT || later->queue != submit->queue ||
		    (int32_t)(later->fence - submit->fence) <= 0)
			continue;
		results = results_of(peer, submit->buffer, READ_ONCE(later->bracket));
		if (results && smp_load_acquire(&results->done))
			return true;
	}
	return false;
}

static bool is_hopeless(struct peer *peer, const struct capture_event *submit, u64 now)
{
	if (!peer->blocked_ns)
		peer->blocked_ns = now;
	return was_passed(peer, submit) || now - peer->blocked_ns > SUBMIT_PATIENCE_NS ||
	       (peer->gone_ns && now - peer->gone_ns > LAST_PATIENCE_NS);
}

/*
 * The GPU's timer has an origin of its own, which a suspend may move. A submit starts after it was
 * made and ends before it is seen to, and the offset moves only as far as that demands.
 */
static void place_in_time(struct peer *peer, const struct capture_event *submit,
			  const struct bracket_results *results, struct work *work)
{
	u64 timer_ns = ticks_to_ns(results->timers[BRACKET_OPENING].always);
	s64 earliest = (s64)(submit->time_ns - timer_ns);
	s64 latest = (s64)(peer->latest_ns - work->busy_ns - timer_ns);

	/* One reading of the clock serves for all the submits that had ended by then. */
	if (peer->clock_offset_ns > latest) {
		peer->latest_ns = perfcntr_boottime();
		latest = (s64)(peer->latest_ns - work->busy_ns - timer_ns);
	}
	if (!peer->clock_offset_ns || peer->clock_offset_ns < earliest ||
	    peer->clock_offset_ns > latest)
		peer->clock_offset_ns = earliest;
	work->start_ns = timer_ns + peer->clock_offset_ns;
	work->end_ns = work->start_ns + work->busy_ns;
}

static bool take_submit(struct peer *peer, const struct work_plan *plan,
			const struct capture_event *submit, struct work *work)
{
	const struct bracket_results *results = results_of(peer, submit->buffer, submit->bracket);

	if (results && !READ_ONCE(results->done) && !is_hopeless(peer, submit, perfcntr_boottime()))
		return false;
	peer->blocked_ns = 0;
	if (results && smp_load_acquire(&results->done)) {
		perfcntr_work_from_bracket(work, plan, submit->turn, results);
		place_in_time(peer, submit, results, work);
		if (submit->flags & CAPTURE_HAS_QUERIES)
			perfcntr_work_invalidate_counts(work, PERFCNTR_STOLEN);
		return true;
	}
	perfcntr_work_clear(work, plan, submit->turn);
	work->weight = 1;
	work->start_ns = work->end_ns = submit->time_ns;
	/* One that began and never ended has hung. All that is known is when we gave up on it. */
	if (results && results->timers[BRACKET_OPENING].always) {
		work->end_ns = max(perfcntr_boottime(), work->start_ns);
		work->busy_ns = work->end_ns - work->start_ns;
	}
	perfcntr_work_invalidate(work, work->busy_ns ? PERFCNTR_RESET : PERFCNTR_LOST);
	return true;
}

bool perfcntr_peer_next(struct peer *peer, const struct work_plan *plan,
			struct capture_event *event, struct work *work)
{
	bool brackets = plan_has_brackets(plan);

	if (!num_waiting(peer) || (!brackets && !peer->calls))
		return false;
	*event = peer->log->events[peer->tail % CAPTURE_LOG_EVENTS];
	event->name[sizeof(event->name) - 1] = '\0';
	if (brackets && event->type == CAPTURE_BUFFER)
		receive_buffer(peer, event->buffer);
	if (brackets && event->type == CAPTURE_SUBMIT && !take_submit(peer, plan, event, work))
		return false;
	smp_store_release(&peer->log->tail, ++peer->tail);
	return true;
}

bool perfcntr_peer_answer(struct peer *peer)
{
	peer->calls--;
	return send(peer->socket, "", 1, MSG_NOSIGNAL) == 1;
}

bool perfcntr_peer_has_ended(const struct peer *peer, bool brackets)
{
	return peer->gone_ns && (!brackets || !num_waiting(peer));
}

void perfcntr_peer_close(struct peer *peer)
{
	perfcntr_peer_dismiss(peer);
	for (size_t i = 0; i < CAPTURE_MAX_BUFFERS; i++)
		if (peer->buffers[i])
			munmap((void *)peer->buffers[i], peer->layout.buffer_size);
	if (peer->log)
		munmap(peer->log, sizeof(*peer->log));
	close(peer->socket);
}
