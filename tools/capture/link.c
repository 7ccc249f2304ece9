// SPDX-License-Identifier: MIT
#include <fcntl.h>
#include <poll.h>
#include <pthread.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "link.h"

/* The other end may be stopped, or its output blocked. A slow GPU holds it up for less than this. */
#define PATIENCE_S 5

const struct capture_setup *link_setup;
__thread struct link_thread link_thread;

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static bool has_queries, uses_msm, gl_on_vulkan;
static u32 generation;

/* This process's connection and state. The child of a fork starts afresh. */
static struct process {
	struct capture_log *log;
	int socket;
	ino_t socket_inode;
	u64 start_ns;
	u32 turn, open_scopes;
	bool ended, started_work, started_frames;
} self;

u64 link_now(void)
{
	struct timespec now;

	clock_gettime(CLOCK_BOOTTIME, &now);
	return (u64)now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* The program may have closed our socket, and have a file of its own under that number. */
static bool has_socket(void)
{
	struct stat file;

	return self.socket_inode && !fstat(self.socket, &file) && S_ISSOCK(file.st_mode) &&
	       file.st_ino == self.socket_inode;
}

static void hang_up(void)
{
	if (self.log)
		munmap(self.log, sizeof(*self.log));
	if (has_socket())
		close(self.socket);
	self.log = NULL;
	self.socket_inode = 0;
	WRITE_ONCE(self.ended, true);
}

static bool send_file(int fd)
{
	struct capture_parcel parcel;
	struct cmsghdr *control;

	capture_parcel_init(&parcel);
	control = CMSG_FIRSTHDR(&parcel.header);
	control->cmsg_level = SOL_SOCKET;
	control->cmsg_type = SCM_RIGHTS;
	control->cmsg_len = CMSG_LEN(sizeof(fd));
	memcpy(CMSG_DATA(control), &fd, sizeof(fd));
	return has_socket() && sendmsg(self.socket, &parcel.header, MSG_NOSIGNAL) == 1;
}

static u64 hash_bytes(u64 hash, const void *bytes, size_t length)
{
	for (size_t i = 0; i < length; i++)
		hash = (hash + ((const u8 *)bytes)[i] + 1) * 0x9e3779b97f4a7c15ULL;
	return hash;
}

static u64 hash_command_line(void)
{
	int fd = open("/proc/self/cmdline", O_RDONLY | O_CLOEXEC);
	unsigned char text[512];
	ssize_t length;
	u64 hash = 0;

	if (fd < 0)
		return 0;
	while ((length = read(fd, text, sizeof(text))) > 0)
		hash = hash_bytes(hash, text, length);
	close(fd);
	return hash;
}

/* The limit holds for a file in memory too, and SIGXFSZ kills whoever exceeds it. */
static bool may_create_log(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_FSIZE, &limit) || limit.rlim_cur >= sizeof(struct capture_log))
		return true;
	SAY_ONCE("the limit on file size (ulimit -f) is too low for our log; going on unmeasured");
	return false;
}

/* The seals promise the other end that its mapping stays whole. */
static bool share_log(void)
{
	int fd = memfd_create("perfcntr-log", MFD_CLOEXEC | MFD_ALLOW_SEALING);
	struct capture_log *log = MAP_FAILED;
	bool shared = false;

	if (fd < 0)
		return false;
	if (!ftruncate(fd, sizeof(*log)) && !fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_SEAL))
		log = mmap(NULL, sizeof(*log), PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
	if (log != MAP_FAILED) {
		self.log = log;
		log->version = CAPTURE_VERSION;
		log->start_ns = self.start_ns;
		log->identity = hash_command_line();
		snprintf(log->name, sizeof(log->name), "%s", program_invocation_short_name);
		shared = send_file(fd);
	}
	close(fd);
	return shared;
}

static bool asks_for_queries(const char *variable)
{
	const char *options = getenv(variable);

	return options && strstr(options, "perfc");
}

static bool connect_socket(void)
{
	struct sockaddr_un address;
	socklen_t length = capture_address(&address, link_setup);
	int fd = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
	struct stat file;

	if (fd < 0)
		return false;
	/* If the program's standard output is closed, what it prints must not reach the socket. */
	self.socket = fcntl(fd, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
	close(fd);
	if (self.socket < 0 || fstat(self.socket, &file))
		return false;
	self.socket_inode = file.st_ino;
	return !connect(self.socket, (struct sockaddr *)&address, length);
}

static __thread struct {
	/* A thread that was cancelled in one of our system calls would keep the lock for ever. */
	int cancel_state;
	/* A signal handler that forks, or exits through the driver, would wait for its own thread. */
	volatile bool has_lock;
} thread __attribute__((tls_model("initial-exec")));

bool link_lock(void)
{
	if (!link_setup || READ_ONCE(self.ended) || thread.has_lock)
		return false;
	thread.has_lock = true;
	pthread_setcancelstate(PTHREAD_CANCEL_DISABLE, &thread.cancel_state);
	pthread_mutex_lock(&lock);
	if (!self.log && !self.ended) {
		if (asks_for_queries("TU_DEBUG") || asks_for_queries("FD_MESA_DEBUG"))
			link_note_queries();
		if (!may_create_log() || !connect_socket() || !share_log())
			hang_up();
	}
	if (self.log && READ_ONCE(self.log->closed))
		hang_up();
	if (self.log)
		return true;
	link_unlock();
	return false;
}

void link_unlock(void)
{
	pthread_mutex_unlock(&lock);
	pthread_setcancelstate(thread.cancel_state, NULL);
	thread.has_lock = false;
}

/* Copies all but the name. Returns NULL if the log is full. */
static struct capture_event *begin_event(const struct capture_event *event)
{
	struct capture_log *log = self.log;
	struct capture_event *next = &log->events[log->head % CAPTURE_LOG_EVENTS];

	if (log->head - smp_load_acquire(&log->tail) >= CAPTURE_LOG_EVENTS) {
		WRITE_ONCE(log->dropped, log->dropped + 1);
		return NULL;
	}
	memcpy(next, event, offsetof(struct capture_event, name));
	next->name[0] = '\0';
	next->dropped = log->dropped;
	next->flags |= READ_ONCE(has_queries) ? CAPTURE_HAS_QUERIES : 0;
	WRITE_ONCE(log->uses_msm, READ_ONCE(uses_msm));
	return next;
}

static void publish_event(void)
{
	smp_store_release(&self.log->head, self.log->head + 1);
}

u32 link_log_submit(const struct capture_event *submit)
{
	if (begin_event(submit))
		publish_event();
	return self.log->head;
}

bool link_is_done_with(u32 ticket)
{
	u32 tail = smp_load_acquire(&self.log->tail);

	return ticket - tail - 1 >= self.log->head - tail;
}

bool link_send_buffer(u16 index, int fd)
{
	const struct capture_event event = { .type = CAPTURE_BUFFER, .buffer = index };

	if (!begin_event(&event) || !send_file(fd))
		return false;
	publish_event();
	return true;
}

u32 link_take_turn(void)
{
	return link_setup->row_scope == CAPTURE_SUBMITS ? self.turn++ : self.turn;
}

u32 link_generation(void)
{
	return generation;
}

static bool await_reading(void)
{
	const struct timespec patience = { .tv_sec = PATIENCE_S };
	struct pollfd file = { .fd = self.socket, .events = POLLIN };
	char byte = 0;
	sigset_t all;
	int ready;

	if (!has_socket()) {
		SAY_ONCE("the program has closed the profiler's socket; going on unmeasured");
		return false;
	}
	if (send(self.socket, &byte, 1, MSG_NOSIGNAL) != 1)
		return false;
	/* The program's own timers would otherwise restart the wait for ever. */
	sigfillset(&all);
	do
		ready = ppoll(&file, 1, &patience, &all);
	while (ready < 0 && errno == EINTR);
	if (!ready)
		SAY_ONCE("the profiler does not answer; going on unmeasured");
	return recv(self.socket, &byte, 1, 0) == 1;
}

/* A pass lasts for a whole row, and for all the rows that are nested in it. */
static void advance_turn(enum capture_event_type type, u32 scope)
{
	if (scope != link_setup->row_scope)
		return;
	if (type == CAPTURE_BEGIN)
		self.open_scopes++;
	else if (type == CAPTURE_FRAME)
		self.turn++;
	else if ((type == CAPTURE_END || type == CAPTURE_CANCEL) && self.open_scopes)
		self.turn += !--self.open_scopes;
}

/*
 * The names of C++ kernels may differ only after hundreds of bytes. So a long name is cut between
 * two characters, and ends in a hash of the whole.
 */
void link_copy_name(char to[CAPTURE_NAME_MAX], const char *name, size_t limit)
{
	size_t length = name ? strnlen(name, limit) : 0;
	int kept = CAPTURE_NAME_MAX - sizeof("~12345678");

	if (length < CAPTURE_NAME_MAX) {
		memcpy(to, name ?: "", length);
		to[length] = '\0';
		return;
	}
	while (kept && (name[kept] & 0xc0) == 0x80)
		kept--;
	snprintf(to, CAPTURE_NAME_MAX, "%.*s~%08x", kept, name,
		 (u32)(hash_bytes(0, name, length) >> 32));
}

static void log_mark(struct capture_event *mark, const char *name)
{
	struct capture_event *event;

	advance_turn(mark->type, mark->scope);
	mark->turn = self.turn;
	mark->time_ns = link_now();
	event = begin_event(mark);
	if (!event)
		return;
	link_copy_name(event->name, name, SIZE_MAX);
	publish_event();
	if (!link_has_brackets() && !await_reading()) {
		WRITE_ONCE(self.log->dropped, self.log->dropped + 1);
		hang_up();
	}
}

void link_mark(enum capture_event_type type, u32 scope, u64 track, const char *name, bool settled)
{
	struct capture_event mark = {
		.type = type,
		.scope = scope,
		.track = track,
		.flags = settled ? CAPTURE_SETTLED : 0,
	};
	int error = errno;

	if (link_lock()) {
		log_mark(&mark, name);
		link_unlock();
	}
	errno = error;
}

/* With no row of its own, totals would take a later label of that name to hold what was inside. */
void link_abandon_labels(u64 track, unsigned int open)
{
	for (unsigned int i = 0; i < min(open, CAPTURE_MAX_OPEN); i++)
		link_mark(CAPTURE_END, CAPTURE_LABELS, track, NULL, false);
}

void link_expect_passes(u32 count)
{
	if (!link_lock())
		return;
	WRITE_ONCE(self.log->render_passes, self.log->render_passes + count);
	link_unlock();
}

/*
 * Logs all of a pass's events, or none. The last quarter of the log is kept for submits, since a
 * pass counts only if its submit's event shows that it was not preempted.
 */
void link_log_pass(const char *name, u64 submit_ns, const u64 *values, bool stolen)
{
	size_t count = values ? CAPTURE_PASS_TIMERS + link_setup->num_counters : 0;
	struct capture_event head = { .type = CAPTURE_COUNTS, .time_ns = submit_ns }, *event;

	if (!link_lock())
		return;
	if (self.log->head - smp_load_acquire(&self.log->tail) > CAPTURE_LOG_EVENTS / 4 * 3) {
		WRITE_ONCE(self.log->dropped_passes, self.log->dropped_passes + 1);
		link_unlock();
		return;
	}
	for (size_t i = 0; i < count && (event = begin_event(&head)); i += CAPTURE_EVENT_COUNTS) {
		memcpy(event->name, values + i, min(count - i, CAPTURE_EVENT_COUNTS) * sizeof(u64));
		publish_event();
	}
	head.type = CAPTURE_PASS;
	event = begin_event(&head);
	if (event) {
		event->flags = (values ? CAPTURE_SETTLED : 0) | (stolen ? CAPTURE_HAS_QUERIES : 0);
		link_copy_name(event->name, name, SIZE_MAX);
		publish_event();
	}
	link_unlock();
}

void link_start_work(void)
{
	if (!__atomic_exchange_n(&self.started_work, true, __ATOMIC_RELAXED))
		link_mark(CAPTURE_START, 0, 0, NULL, true);
}

void link_start_frames(void)
{
	if (!__atomic_exchange_n(&self.started_frames, true, __ATOMIC_RELAXED))
		link_mark(CAPTURE_START, CAPTURE_FRAMES, 0, NULL, true);
}

bool link_wants(u32 scope)
{
	return link_setup && link_setup->scopes & scope && !READ_ONCE(self.ended);
}

bool link_wants_costly(u32 scope)
{
	return link_wants(scope) && (!link_has_brackets() || link_setup->row_scope == scope);
}

bool link_wants_drain(void)
{
	return link_setup && link_setup->drain;
}

void link_note_queries(void)
{
	WRITE_ONCE(has_queries, true);
}

void link_note_msm(void)
{
	WRITE_ONCE(uses_msm, true);
}

void link_note_gl_on_vulkan(void)
{
	WRITE_ONCE(gl_on_vulkan, true);
}

bool link_swaps_are_presents(void)
{
	return READ_ONCE(gl_on_vulkan);
}

static void before_fork(void)
{
	if (!thread.has_lock)
		pthread_mutex_lock(&lock);
}

static void in_parent(void)
{
	if (!thread.has_lock)
		pthread_mutex_unlock(&lock);
}

static void in_child(void)
{
	/* The code that a signal interrupted may yet go on, so its log must stay mapped. */
	if (thread.has_lock) {
		if (has_socket())
			close(self.socket);
		self.ended = true;
		return;
	}
	hang_up();
	self = (struct process){ .start_ns = link_now() };
	generation++;
	pthread_mutex_unlock(&lock);
}

static int digit_value(char digit)
{
	return digit <= '9' ? digit - '0' : digit - 'a' + 10;
}

static bool is_sound(const struct capture_setup *setup, size_t size)
{
	return setup->version == CAPTURE_VERSION && setup->num_passes &&
	       setup->num_passes <= CAPTURE_MAX_COUNTERS &&
	       setup->num_counters <= CAPTURE_MAX_COUNTERS &&
	       size == sizeof(*setup) + setup->num_counters * sizeof(*setup->counters);
}

__attribute__((constructor)) static void read_setup(void)
{
	const char *text = getenv(CAPTURE_ENV);
	size_t size = text ? strspn(text, "0123456789abcdef") / 2 : 0;
	u8 *bytes = size >= sizeof(*link_setup) ? malloc(size) : NULL;

	for (size_t i = 0; bytes && i < size; i++)
		bytes[i] = digit_value(text[2 * i]) * 16 + digit_value(text[2 * i + 1]);
	if (!bytes || !is_sound((void *)bytes, size) ||
	    pthread_atfork(before_fork, in_parent, in_child)) {
		free(bytes);
		return;
	}
	self.start_ns = link_now();
	link_setup = (void *)bytes;
}
