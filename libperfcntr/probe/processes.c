// SPDX-License-Identifier: MIT
/* Who uses the GPU, from what msm says of each open file in /proc/PID/fdinfo. */
#include <dirent.h>
#include <fcntl.h>
#include <limits.h>
#include <math.h>
#include <unistd.h>

#include "backend/backend.h"
#include "backend/drm/drm.h"
#include "base/containers.h"
#include "base/text.h"

#define DRM_FOLDER "/dev/dri/"
#define FIRST_TIMED_GENERATION 6

/* One open of a node. Several descriptors, in several processes, may refer to it. */
struct client {
	uint64_t id, gpu_ns;
	size_t owner;
};

struct clients {
	struct client *at;
	size_t count, room;
};

struct perfcntr_processes {
	struct arena names;
	VECTOR(struct perfcntr_process) list;
	struct clients clients, previous;
	uint64_t time_ns;
	size_t num_hidden;
	bool timed; /* before a6xx, msm reports 0 for everyone */
};

static bool read_text(int folder, const char *path, char *text, size_t size)
{
	int fd = openat(folder, path, O_RDONLY | O_CLOEXEC);
	ssize_t length = fd < 0 ? -1 : read(fd, text, size - 1);

	if (fd >= 0)
		close(fd);
	text[max(length, 0)] = '\0';
	return length > 0;
}

/* @key begins with a newline: no DRM key is on the first line. */
static const char *value_of(const char *text, const char *key)
{
	const char *found = strstr(text, key);

	return found ? found + strlen(key) + strspn(found + strlen(key), " \t") : "";
}

static bool read_client(int process, const char *fd, struct client *client)
{
	char path[NAME_MAX + sizeof("fdinfo/")], text[4096];
	const char *id;

	/* Unlike stat(), this cannot hang on a file of a server that is gone. */
	snprintf(path, sizeof(path), "fd/%s", fd);
	if (readlinkat(process, path, text, strlen(DRM_FOLDER)) != (ssize_t)strlen(DRM_FOLDER) ||
	    memcmp(text, DRM_FOLDER, strlen(DRM_FOLDER)) != 0)
		return false;
	snprintf(path, sizeof(path), "fdinfo/%s", fd);
	if (!read_text(process, path, text, sizeof(text)) ||
	    !starts_with(value_of(text, "\ndrm-driver:"), "msm\n"))
		return false;
	id = value_of(text, "\ndrm-client-id:");
	client->id = strtoull(id, NULL, 10);
	client->gpu_ns = strtoull(value_of(text, "\ndrm-engine-gpu:"), NULL, 10);
	return is_digit(*id);
}

static struct client *find_client(const struct clients *clients, uint64_t id)
{
	for (size_t i = 0; i < clients->count; i++)
		if (clients->at[i].id == id)
			return &clients->at[i];
	return NULL;
}

static int add_process(struct perfcntr_processes *processes, int folder, int32_t pid)
{
	struct perfcntr_process process = { .pid = pid };
	char name[64];

	if (read_text(folder, "comm", name, sizeof(name)))
		name[strlen(name) - 1] = '\0';
	process.name = arena_string(&processes->names, name);
	return process.name ? vector_push(&processes->list, process) : -ENOMEM;
}

/*
 * The kernel does not say which holder of a shared file submitted. It goes to the later process, as
 * from logind to a compositor, unless that has the same name and so is only a fork.
 */
static int add_client(struct perfcntr_processes *processes, struct client client)
{
	struct client *known = find_client(&processes->clients, client.id);
	struct perfcntr_process *list = processes->list.at;

	client.owner = processes->list.count - 1;
	if (!known)
		return vector_push(&processes->clients, client);
	if (known->owner == client.owner)
		return 0;
	list[known->owner].shared = list[client.owner].shared = true;
	if (strcmp(list[known->owner].name, list[client.owner].name) != 0)
		known->owner = client.owner;
	return 0;
}

/* A process may end at any moment, which is no error. */
static int scan_process(struct perfcntr_processes *processes, int folder, int32_t pid)
{
	int fd = openat(folder, "fd", O_RDONLY | O_DIRECTORY | O_CLOEXEC), err = 0;
	DIR *files = fd < 0 ? NULL : fdopendir(fd);
	size_t count = processes->list.count;
	const struct dirent *file;
	struct client client;

	if (!files) {
		processes->num_hidden += errno == EACCES || errno == EPERM;
		if (fd >= 0)
			close(fd);
		return 0;
	}
	while (!err && (file = readdir(files))) {
		if (!read_client(folder, file->d_name, &client))
			continue;
		if (processes->list.count == count)
			err = add_process(processes, folder, pid);
		if (!err)
			err = add_client(processes, client);
	}
	closedir(files);
	return err;
}

static int scan(struct perfcntr_processes *processes)
{
	DIR *proc = opendir("/proc");
	const struct dirent *entry;
	int err = 0;

	if (!proc)
		return perfcntr_fail_errno("cannot read /proc");
	while (!err && (entry = readdir(proc))) {
		int folder = is_digit(entry->d_name[0]) ? openat(dirfd(proc), entry->d_name,
								 O_PATH | O_DIRECTORY | O_CLOEXEC) :
							  -1;

		if (folder < 0)
			continue;
		err = scan_process(processes, folder, (int32_t)strtol(entry->d_name, NULL, 10));
		close(folder);
	}
	closedir(proc);
	return err;
}

static void add_up(struct perfcntr_processes *processes, uint64_t elapsed_ns)
{
	for (size_t i = 0; i < processes->clients.count; i++) {
		const struct client *client = &processes->clients.at[i];
		const struct client *before = find_client(&processes->previous, client->id);
		struct perfcntr_process *owner = &processes->list.at[client->owner];

		owner->gpu_ns += client->gpu_ns;
		/* A client that the last scan missed need not be new, so its time may be of any age. */
		if (before)
			owner->busy +=
				(double)(client->gpu_ns - min(before->gpu_ns, client->gpu_ns));
		else if (client->gpu_ns)
			owner->busy = NAN;
		processes->timed |= client->gpu_ns != 0;
	}
	for (size_t i = 0; i < processes->list.count; i++) {
		struct perfcntr_process *process = &processes->list.at[i];

		process->has_gpu_time = processes->timed;
		process->busy =
			processes->timed && elapsed_ns ? process->busy / (double)elapsed_ns : NAN;
	}
}

static int compare_processes(const void *first, const void *second)
{
	const struct perfcntr_process *a = first, *b = second;

	if (!isnan(a->busy) != !isnan(b->busy))
		return isnan(a->busy) ? 1 : -1;
	if (islessgreater(a->busy, b->busy))
		return a->busy > b->busy ? -1 : 1;
	if (a->gpu_ns != b->gpu_ns)
		return a->gpu_ns > b->gpu_ns ? -1 : 1;
	return (a->pid > b->pid) - (a->pid < b->pid);
}

int perfcntr_processes_update(struct perfcntr_processes *processes)
{
	struct clients spare = processes->previous;
	uint64_t now = perfcntr_boottime();
	int err;

	processes->previous = processes->clients;
	processes->clients = spare;
	processes->clients.count = processes->list.count = processes->num_hidden = 0;
	perfcntr_arena_free(&processes->names);
	err = scan(processes);
	if (err)
		processes->clients.count = processes->list.count = 0;
	add_up(processes, processes->time_ns ? now - processes->time_ns : 0);
	processes->time_ns = err ? 0 : now;
	if (processes->list.count)
		qsort(processes->list.at, processes->list.count, sizeof(*processes->list.at),
		      compare_processes);
	return err;
}

int perfcntr_processes_new(struct perfcntr_processes **processes)
{
	const struct perfcntr_chip *chip = NULL;
	struct perfcntr_processes *made;
	struct perfcntr_drm drm;
	int err = perfcntr_drm_open(&drm, NULL);

	if (err == -ENODEV || err == -ENXIO)
		return perfcntr_fail(ENODEV, "only the msm driver says who uses the GPU, and it "
					     "runs none here");
	if (!err) {
		chip = perfcntr_table_chip_by_id(drm.chip_id);
		perfcntr_drm_close(&drm);
	}
	made = perfcntr_alloc(1, sizeof(*made));
	if (!made)
		return -ENOMEM;
	made->timed = chip && chip->gen->number >= FIRST_TIMED_GENERATION;
	err = perfcntr_processes_update(made);
	if (err)
		perfcntr_processes_free(made);
	else
		*processes = made;
	return err;
}

void perfcntr_processes_free(struct perfcntr_processes *processes)
{
	if (!processes)
		return;
	perfcntr_arena_free(&processes->names);
	free(processes->list.at);
	free(processes->clients.at);
	free(processes->previous.at);
	free(processes);
}

const struct perfcntr_process *perfcntr_processes_at(const struct perfcntr_processes *processes,
						     size_t index)
{
	return index < processes->list.count ? &processes->list.at[index] : NULL;
}

size_t perfcntr_processes_num_hidden(const struct perfcntr_processes *processes)
{
	return processes->num_hidden;
}
