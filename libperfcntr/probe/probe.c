// SPDX-License-Identifier: MIT
/* Finding the GPU, and choosing the back end for it. */
#include <glob.h>
#include <limits.h>
#include <stdlib.h>
#include <unistd.h>

#include "chip/unknown.h"
#include "probe.h"

#define MAX_CANDIDATES 32
#define MODULE_NODES "/dev/perfcntr[0-9]*"

struct entry {
	struct perfcntr_candidate candidate;
	enum perfcntr_node_kind kind;
	struct perfcntr_device *device;
	bool hidden;
	char path[PATH_MAX];
	char message[1024];
};

struct perfcntr_probe {
	struct perfcntr_open_opts opts;
	struct entry *real; /* the first real GPU that opened, and the first simulated one */
	struct entry *simulated;
	struct entry *end;
	struct entry entries[MAX_CANDIDATES];
};

static int open_entry(struct entry *entry, const struct perfcntr_open_opts *opts)
{
	if (entry->kind == PERFCNTR_NODE_MSM)
		return perfcntr_msm_open(entry->path, &entry->candidate.chip_id, &entry->device);
	if (entry->kind == PERFCNTR_NODE_KGSL)
		return perfcntr_kgsl_open(entry->path, &entry->candidate.chip_id, &entry->device);
	return perfcntr_module_open(entry->path, opts, &entry->device);
}

static struct entry *add_entry(struct perfcntr_probe *probe, const char *path, int kind)
{
	static const char *const backends[] = {
		[PERFCNTR_NODE_MODULE] = "module",
		[PERFCNTR_NODE_MSM] = "msm",
		[PERFCNTR_NODE_KGSL] = "kgsl",
	};
	struct entry *entry;

	if (kind < 0 || probe->end == probe->entries + MAX_CANDIDATES)
		return NULL;
	entry = probe->end++;
	snprintf(entry->path, sizeof(entry->path), "%s", path);
	entry->kind = kind;
	entry->candidate = (struct perfcntr_candidate){
		.path = entry->path,
		.backend = backends[kind],
		.driver = kind == PERFCNTR_NODE_KGSL ? "kgsl" : "msm",
		.message = entry->message,
	};
	return entry;
}

static void add_node(struct perfcntr_probe *probe, const char *path)
{
	add_entry(probe, path, perfcntr_node_identify(path));
}

static void add_nodeless(struct perfcntr_probe *probe, const char *path)
{
	struct entry *entry =
		perfcntr_node_is_adreno(path) ? add_entry(probe, path, PERFCNTR_NODE_MSM) : NULL;

	if (!entry)
		return;
	entry->candidate.driver = "none";
	entry->candidate.error = -ENODEV;
	entry->candidate.obstacles = PERFCNTR_NEEDS_DRIVER;
	snprintf(entry->message, sizeof(entry->message),
		 "%s is an Adreno, but no driver has given it a node", path);
}

static void add_matches(struct perfcntr_probe *probe, const char *pattern,
			void (*add)(struct perfcntr_probe *probe, const char *path))
{
	glob_t matches = { 0 };

	if (!glob(pattern, 0, NULL, &matches))
		for (size_t i = 0; i < matches.gl_pathc; i++)
			add(probe, matches.gl_pathv[i]);
	globfree(&matches);
}

/* In order of preference. */
static void add_all(struct perfcntr_probe *probe)
{
	const struct entry *after_module;

	add_matches(probe, MODULE_NODES, add_node);
	after_module = probe->end;
	/* Where KGSL runs the GPU, a render node is only the display's. */
	add_node(probe, "/dev/kgsl-3d0");
	if (probe->end > after_module)
		return;
	if (probe->opts.render_node)
		add_node(probe, probe->opts.render_node);
	else
		add_matches(probe, "/dev/dri/renderD*", add_node);
	if (probe->end == after_module)
		add_matches(probe, "/sys/bus/platform/devices/*", add_nodeless);
}

/* A render node names a GPU, which the module may be the one to serve. */
static void add_named(struct perfcntr_probe *probe, const char *path, enum perfcntr_node_kind kind)
{
	if (kind == PERFCNTR_NODE_MSM) {
		probe->opts.render_node = path;
		add_matches(probe, MODULE_NODES, add_node);
	}
	add_entry(probe, path, kind);
}

static void try_entry(struct perfcntr_probe *probe, struct entry *entry)
{
	struct perfcntr_candidate *candidate = &entry->candidate;
	struct entry **first;

	if (candidate->error)
		return;
	candidate->error = open_entry(entry, &probe->opts);
	if (candidate->error) {
		candidate->chip = entry->kind == PERFCNTR_NODE_KGSL ?
					  perfcntr_chip_or_unknown(candidate->chip_id) :
					  perfcntr_table_chip_by_id(candidate->chip_id);
		snprintf(entry->message, sizeof(entry->message), "%s", perfcntr_last_error());
		return;
	}
	candidate->chip = entry->device->chip;
	candidate->simulated = entry->device->simulated;
	if (!candidate->chip_id)
		candidate->chip_id = candidate->chip->id;
	first = candidate->simulated ? &probe->simulated : &probe->real;
	if (!*first)
		*first = entry;
}

/* The module never takes a GPU whose driver has a stream, even one that we may not open. */
static struct entry *render_node_for_module(struct perfcntr_probe *probe)
{
	for (struct entry *entry = probe->entries; entry < probe->end; entry++)
		if (entry->kind == PERFCNTR_NODE_MSM && !entry->hidden &&
		    (entry->candidate.error == -EOPNOTSUPP || entry->candidate.error == -EACCES))
			return entry;
	return NULL;
}

/* A real module node stands for its render node, which names the chip if it refuses to. */
static void pair_with_render_node(struct perfcntr_probe *probe, struct perfcntr_candidate *module)
{
	struct entry *render = render_node_for_module(probe);

	if (!render) {
		module->simulated = module->error && !access("/sys/module/perfcntr_sim", F_OK);
		return;
	}
	render->hidden = render->candidate.error == -EOPNOTSUPP;
	if (render->candidate.chip) {
		module->chip = render->candidate.chip;
		module->chip_id = render->candidate.chip_id;
	}
}

static void explain(struct perfcntr_probe *probe)
{
	for (struct entry *entry = probe->entries; entry < probe->end; entry++)
		if (entry->kind == PERFCNTR_NODE_MODULE && !entry->candidate.simulated)
			pair_with_render_node(probe, &entry->candidate);
	for (struct entry *entry = probe->entries; entry < probe->end; entry++) {
		if (entry->candidate.simulated)
			entry->candidate.driver = "perfcntr-sim";
		if (entry->candidate.error)
			entry->candidate.obstacles |=
				perfcntr_obstacles(entry->kind, &entry->candidate);
	}
}

static struct entry *first_refusal(struct perfcntr_probe *probe, bool simulated)
{
	for (struct entry *entry = probe->entries; entry < probe->end; entry++)
		if (entry->candidate.error && !entry->hidden &&
		    entry->candidate.simulated == simulated)
			return entry;
	return NULL;
}

/* If there is a real GPU, report its error rather than fall back to a simulated one. */
static struct entry *choose(struct perfcntr_probe *probe)
{
	if (probe->real)
		return probe->real;
	return first_refusal(probe, false) ? NULL : probe->simulated;
}

static void close_devices(struct perfcntr_probe *probe, const struct entry *keep)
{
	for (struct entry *entry = probe->entries; entry < probe->end; entry++) {
		if (entry != keep && entry->device)
			entry->device->backend->close(entry->device);
		entry->device = NULL;
	}
}

static int report_refusal(struct perfcntr_probe *probe)
{
	struct entry *entry = first_refusal(probe, false);
	int error;

	if (!entry)
		entry = first_refusal(probe, true);
	if (!entry)
		return perfcntr_fail(ENODEV,
				     "no Adreno GPU found: tried /dev/perfcntrN, the msm driver's "
				     "render nodes and /dev/kgsl-3d0.\nFor a simulated one, use "
				     "--device sim, or insmod perfcntr.ko and then insmod "
				     "perfcntr-sim.ko.");
	perfcntr_set_error("%s\n'perfcntr-cli doctor' says what to do.", entry->message);
	if (probe->simulated)
		perfcntr_set_error("%s For the simulated GPU, use --device %s.",
				   perfcntr_last_error(), probe->simulated->path);
	error = entry->candidate.error;
	return error == -EPERM || error == -EACCES || error == -ENOMEM ? error : -ENODEV;
}

/* Tries the candidates for @path, or for any GPU: all of them, or until a real GPU opens. */
static int survey(const char *path, const struct perfcntr_open_opts *opts, bool all,
		  struct perfcntr_probe **result)
{
	int kind = path ? perfcntr_node_identify(path) : 0;
	struct perfcntr_probe *probe;

	if (kind < 0)
		return kind;
	probe = calloc(1, sizeof(*probe));
	if (!probe)
		return perfcntr_no_memory();
	probe->end = probe->entries;
	probe->opts = *opts;
	if (path)
		add_named(probe, path, kind);
	else
		add_all(probe);
	for (struct entry *entry = probe->entries; entry < probe->end; entry++)
		if (all || !probe->real)
			try_entry(probe, entry);
	explain(probe);
	*result = probe;
	return 0;
}

int perfcntr_open_node(const char *path, const struct perfcntr_open_opts *opts,
		       struct perfcntr_device **device)
{
	struct perfcntr_probe *probe;
	struct entry *chosen;
	int err = survey(path, opts, false, &probe);

	if (err)
		return err;
	chosen = choose(probe);
	if (chosen)
		*device = chosen->device;
	close_devices(probe, chosen);
	if (!chosen)
		err = report_refusal(probe);
	free(probe);
	return err;
}

int perfcntr_probe_new(const char *path, struct perfcntr_probe **result)
{
	const struct perfcntr_open_opts defaults = { .size = sizeof(defaults) };
	struct entry *chosen;
	int err = survey(path, &defaults, true, result);

	if (err)
		return err;
	chosen = choose(*result);
	if (chosen)
		chosen->candidate.chosen = true;
	close_devices(*result, NULL);
	return 0;
}

void perfcntr_probe_free(struct perfcntr_probe *probe)
{
	free(probe);
}

const struct perfcntr_candidate *perfcntr_probe_at(const struct perfcntr_probe *probe,
						   unsigned int index)
{
	for (const struct entry *entry = probe->entries; entry < probe->end; entry++)
		if (!entry->hidden && !index--)
			return &entry->candidate;
	return NULL;
}
