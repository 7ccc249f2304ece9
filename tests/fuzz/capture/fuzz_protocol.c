// SPDX-License-Identifier: MIT
/*
 * Plays a program that puts any bytes into its socket, its log and its brackets, against a real
 * receiver. The first byte chooses the rows, and the rest are actions.
 */
#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include "capture/receiver.h"

#define MAX_STEPS 32
#define MAX_CONNECTIONS 3
#define MAX_COUNTERS 16
#define MAX_ROWS 128U

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

enum action {
	CONNECT,
	SEND_LOG,
	SEND_BUFFER,
	SEND_JUNK,
	WRITE_HEADER,
	WRITE_TRAILER,
	WRITE_BRACKET,
	ADD_EVENT,
	STEP,
	HANG_UP,
	NUM_ACTIONS
};

struct player {
	const u8 *next, *end;
	struct receiver *receiver;
	struct perfcntr_block *block;
	int socket, log_file, buffer_file, junk_file;
	int connections;
	struct capture_log *log;
	char *buffer;
	struct bracket_layout layout;
};

static void require(bool holds)
{
	if (!holds)
		abort();
}

static u8 take_byte(struct player *player)
{
	return player->next < player->end ? *player->next++ : 0;
}

/* The input gives an offset, a length and that many bytes. */
static void scribble(struct player *player, void *target, size_t size)
{
	size_t offset = take_byte(player) % size, length = take_byte(player);

	for (; length && offset < size; length--)
		((u8 *)target)[offset++] = take_byte(player);
}

static int make_file(size_t size, bool sealed)
{
	int fd = memfd_create("fuzz", MFD_ALLOW_SEALING);

	require(fd >= 0 && !ftruncate(fd, (off_t)size));
	require(!sealed || !fcntl(fd, F_ADD_SEALS, F_SEAL_SHRINK));
	return fd;
}

static void *map(int fd, size_t size)
{
	void *memory = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);

	require(memory != MAP_FAILED);
	return memory;
}

static void send_files(const struct player *player, int fd, size_t copies)
{
	const int fds[] = { fd, fd, fd };
	char control[CMSG_SPACE(sizeof(fds))] __attribute__((aligned(sizeof(size_t)))) = "";
	struct cmsghdr *header = (void *)control;
	struct iovec data = { "", 1 };
	struct msghdr message = { .msg_iov = &data, .msg_iovlen = 1 };

	if (copies) {
		message.msg_control = control;
		message.msg_controllen = CMSG_SPACE(copies * sizeof(fd));
		*header = (struct cmsghdr){
			.cmsg_len = CMSG_LEN(copies * sizeof(fd)),
			.cmsg_level = SOL_SOCKET,
			.cmsg_type = SCM_RIGHTS,
		};
		memcpy(CMSG_DATA(header), fds, copies * sizeof(fd));
	}
	sendmsg(player->socket, &message, MSG_NOSIGNAL);
}

static int make_disk_file(size_t size)
{
	int fd = open(P_tmpdir, O_TMPFILE | O_RDWR, 0600);

	require(fd < 0 || !ftruncate(fd, (off_t)size));
	return fd < 0 ? make_file(size, false) : fd;
}

/* A plain byte, or up to three copies of a file that may be too short. The one before shrinks. */
static void send_junk(struct player *player)
{
	u8 choice = take_byte(player);
	size_t size = choice & 4 ? sizeof(*player->log) : 100;

	if (player->junk_file >= 0) {
		require(!ftruncate(player->junk_file, 0) || errno == EPERM);
		close(player->junk_file);
	}
	player->junk_file = choice & 16 ? make_disk_file(size) : make_file(size, choice & 8);
	send_files(player, player->junk_file, choice & 3);
}

static void hang_up(struct player *player)
{
	if (player->socket >= 0)
		close(player->socket);
	player->socket = -1;
}

static void connect_anew(struct player *player)
{
	struct sockaddr_un address;
	socklen_t length = capture_address(&address, player->receiver->rules.plan.setup);

	hang_up(player);
	player->socket = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_NONBLOCK, 0);
	if (connect(player->socket, (struct sockaddr *)&address, length))
		hang_up(player);
}

/* Each starts as a copy of the one before, so that a few bytes make a plausible next event. */
static void add_event(struct player *player)
{
	struct capture_log *log = player->log;
	struct capture_event *event = &log->events[log->head % CAPTURE_LOG_EVENTS];

	*event = log->events[(log->head - 1) % CAPTURE_LOG_EVENTS];
	event->type = take_byte(player);
	scribble(player, event, sizeof(*event));
	log->head++;
}

static void read_rows(const struct player *player)
{
	struct scope_rules *rules = &player->receiver->rules;

	while (outbox_waiting(&rules->outbox))
		require(perfcntr_outbox_read(&rules->outbox, rules->plan.plan, player->block) > 0);
}

static void step(const struct player *player)
{
	struct receiver *receiver = player->receiver;

	require(!perfcntr_receiver_step(receiver, 0));
	/* The time that the GPU gets after a process's end is over at once. */
	for (size_t i = 0; i < receiver->processes.count; i++) {
		struct peer *peer = &receiver->processes.at[i]->peer;

		peer->gone_ns = min(peer->gone_ns, 1);
		/* Otherwise most of the time would go into reading our own /proc/PID/maps. */
		peer->pid = 0;
	}
	read_rows(player);
}

static u32 few_or_absurd(u32 count)
{
	return count < 2 * CAPTURE_LOG_EVENTS ? count % MAX_ROWS : count;
}

static u32 few_or_negative(u32 count)
{
	return count <= INT32_MAX ? count % MAX_ROWS : max(count, (u32)INT32_MAX + MAX_ROWS);
}

static void act(struct player *player)
{
	struct capture_log *log = player->log;
	size_t stride = player->layout.stride;

	switch (take_byte(player) % NUM_ACTIONS) {
	case CONNECT:
		if (player->connections++ < MAX_CONNECTIONS) {
			connect_anew(player);
			step(player);
		}
		break;
	case SEND_LOG:
		send_files(player, player->log_file, 1);
		break;
	case SEND_BUFFER:
		send_files(player, player->buffer_file, 1);
		break;
	case SEND_JUNK:
		send_junk(player);
		break;
	case WRITE_HEADER:
		scribble(player, log, offsetof(struct capture_log, events));
		break;
	case WRITE_TRAILER:
		scribble(player, &log->render_passes, 2 * sizeof(u32));
		break;
	case WRITE_BRACKET:
		scribble(player, player->buffer + take_byte(player) % 4 * stride, stride);
		break;
	case ADD_EVENT:
		add_event(player);
		break;
	case STEP:
		step(player);
		break;
	default:
		hang_up(player);
	}
	/* Counts that are absurd stay so. Those of thousands of real rows would only take time. */
	log->head = few_or_absurd(log->head);
	log->render_passes = few_or_negative(log->render_passes);
	log->dropped_passes = few_or_negative(log->dropped_passes);
}

/* The simulator has no brackets, so this sets them up as the slots of an a740 would. */
static void pretend_brackets(struct work_plan *plan)
{
	struct capture_setup *setup = plan->setup;

	setup->generation = 7;
	for (u32 pass = 0; pass < setup->num_passes; pass++) {
		for (u32 i = 0; i < plan->plan->passes[pass].count; i++) {
			plan->inputs[setup->num_counters] =
				plan->plan->passes[pass].counters[i].input;
			setup->counters[setup->num_counters++] =
				(struct capture_counter){ pass, .select = i, .lo = 2 * i };
		}
	}
}

/* A sink may read all of these. */
static int check_span(void *context, const struct span *span)
{
	require(strlen(span->scope.name) < CAPTURE_NAME_MAX);
	require(strlen(span->scope.parent) < CAPTURE_NAME_MAX);
	require(strlen(span->process) < CAPTURE_NAME_MAX);
	return 0;
}

static struct perfcntr_plan *make_plan(void)
{
	static const char *const names[] = { "VSC_BUSY_CYCLES", "VSC_WORKING_CYCLES", "VSC_EOT_NUM",
					     "SP_BUSY_CYCLES" };
	struct perfcntr_device *device;
	struct perfcntr_plan *plan;

	require(!perfcntr_device_open("sim:a740,clock=virtual", NULL, &device));
	require(!perfcntr_plan_new(device, NULL, names, ARRAY_SIZE(names), NULL, &plan));
	return plan;
}

static void open_receiver(struct receiver *receiver, u8 choice)
{
	static const struct {
		enum perfcntr_scope_kind kind;
		u32 scope;
	} rows[] = {
		{ PERFCNTR_SCOPE_PROCESS, CAPTURE_SUBMITS },
		{ PERFCNTR_SCOPE_FRAME, CAPTURE_FRAMES },
		{ PERFCNTR_SCOPE_LABEL, CAPTURE_LABELS },
		{ PERFCNTR_SCOPE_SUBMIT, CAPTURE_SUBMITS },
		{ PERFCNTR_SCOPE_KERNEL, CAPTURE_KERNELS },
		{ PERFCNTR_SCOPE_PASS, CAPTURE_PASSES },
	};
	size_t row = (choice & 0x7f) / 2 % ARRAY_SIZE(rows);
	bool brackets = choice & 1 || rows[row].scope == CAPTURE_PASSES;
	static struct work_plan plan;
	static size_t inputs[MAX_COUNTERS];

	if (!plan.plan) {
		plan = (struct work_plan){ .plan = make_plan(), .inputs = inputs };
		plan.setup =
			malloc(sizeof(*plan.setup) + MAX_COUNTERS * sizeof(*plan.setup->counters));
		require(plan.setup);
	}
	*plan.setup = (struct capture_setup){ .row_scope = rows[row].scope,
					      .num_passes = plan.plan->num_passes };
	*receiver = (struct receiver){
		.rules = { plan, rows[row].kind, .on_span = check_span },
		.listener = -1,
	};
	receiver->rules.outbox = (struct outbox){ .brackets = brackets, .holding = choice & 0x80 };
	require(!perfcntr_receiver_open(receiver));
	if (brackets)
		pretend_brackets(&receiver->rules.plan);
}

static void play(struct player *player)
{
	player->layout = perfcntr_bracket_layout(player->receiver->rules.plan.setup);
	player->log_file = make_file(sizeof(*player->log), true);
	player->buffer_file = make_file(player->layout.buffer_size, true);
	player->log = map(player->log_file, sizeof(*player->log));
	player->buffer = map(player->buffer_file, player->layout.buffer_size);
	player->log->version = CAPTURE_VERSION;
	while (player->next < player->end)
		act(player);
	hang_up(player);
	perfcntr_receiver_stop(player->receiver);
	/* Whatever they sent, all processes end. */
	for (int i = 0; player->receiver->processes.count; i++) {
		require(i < MAX_STEPS);
		step(player);
	}
	perfcntr_outbox_release(&player->receiver->rules.outbox);
	read_rows(player);
	munmap(player->log, sizeof(*player->log));
	munmap(player->buffer, player->layout.buffer_size);
	close(player->log_file);
	close(player->buffer_file);
	if (player->junk_file >= 0)
		close(player->junk_file);
}

static int lowest_free_file(void)
{
	int fd = open("/dev/null", O_RDONLY);

	close(fd);
	return fd;
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
	struct receiver receiver;
	struct player player = { data, data + size, &receiver, .socket = -1, .junk_file = -1 };

	open_receiver(&receiver, take_byte(&player));
	require(!perfcntr_block_new(receiver.work->num_inputs, 8, &player.block));
	play(&player);
	perfcntr_receiver_close(&receiver);
	perfcntr_outbox_free(&receiver.rules.outbox);
	free(receiver.processes.at);
	perfcntr_block_free(player.block);
	/* A file that was received and never closed would, in time, push this up. */
	require(lowest_free_file() < 32);
	return 0;
}
