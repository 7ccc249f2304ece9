// SPDX-License-Identifier: GPL-2.0 OR MIT
/* msm exports no symbols, so its tracepoints are found by name: in the kernel, or in msm.ko. */
#include <linux/module.h>
#include <linux/tracepoint.h>

#include "msm.h"

struct msm_gem_submit;

/* The probes have the tracepoints' exact types, which control-flow integrity checks. */
static void probe_suspend(void *data, int unused)
{
	perfcntr_gate_suspending();
}

static void probe_resume(void *data, int unused)
{
	perfcntr_gate_resuming();
}

static void probe_retired(void *data, struct msm_gem_submit *submit, u64 elapsed, u64 clock,
			  u64 start, u64 end)
{
	perfcntr_gate_retired();
}

static struct hook {
	const char *name;
	void *probe;
	struct tracepoint *tracepoint; /* while connected */
} hooks[] = {
	{ "msm_gpu_suspend", probe_suspend },
	{ "msm_gpu_resume", probe_resume },
	{ "msm_gpu_submit_retired", probe_retired },
};

static void connect_hook(struct tracepoint *tracepoint, void *unused)
{
	struct hook *hook;

	for (hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++)
		if (!hook->tracepoint && !strcmp(tracepoint->name, hook->name) &&
		    !tracepoint_probe_register(tracepoint, hook->probe, NULL))
			hook->tracepoint = tracepoint;
}

static void disconnect_hooks(void)
{
	struct hook *hook;

	for (hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++) {
		if (hook->tracepoint)
			tracepoint_probe_unregister(hook->tracepoint, hook->probe, NULL);
		hook->tracepoint = NULL;
	}
}

/* The hooks change only while msm has no driver registered, or while we watch for none. */
bool perfcntr_trace_connected(void)
{
	const struct hook *hook;

	for (hook = hooks; hook < hooks + ARRAY_SIZE(hooks); hook++)
		if (!hook->tracepoint)
			return false;
	return true;
}

static int on_module(struct notifier_block *block, unsigned long state, void *data)
{
	const struct module *module = ((struct tp_module *)data)->mod;
	unsigned int i;

	if (strcmp(module->name, "msm"))
		return NOTIFY_DONE;
	if (state == MODULE_STATE_GOING)
		disconnect_hooks();
	else if (state == MODULE_STATE_COMING)
		for (i = 0; i < module->num_tracepoints; i++)
			connect_hook(tracepoint_ptr_deref(&module->tracepoints_ptrs[i]), NULL);
	return NOTIFY_OK;
}

static struct notifier_block module_notifier = { .notifier_call = on_module };

int perfcntr_trace_init(void)
{
	/* This also reports the modules that are loaded already. */
	int err = register_tracepoint_module_notifier(&module_notifier);

	if (!err)
		for_each_kernel_tracepoint(connect_hook, NULL);
	return err;
}

void perfcntr_trace_exit(void)
{
	unregister_tracepoint_module_notifier(&module_notifier);
	disconnect_hooks();
	tracepoint_synchronize_unregister();
}
