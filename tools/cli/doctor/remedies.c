// SPDX-License-Identifier: MIT
/* Commands are printed to be pasted, so they suit the user, the system and the node at hand. */
#include <limits.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#include "doctor.h"

#define KGSL_SWITCH "/sys/class/kgsl/kgsl-3d0/perfcounter"
#define ANDROID_SHELL_UID 2000
#define WHY_GUARDED "\n           GPU counters can give away what is typed on screen."

static char *quote_path(const char *path)
{
	char resolved[PATH_MAX];

	return shell_word(realpath(path, resolved) ? resolved : path);
}

static bool on_android(void)
{
	return !access("/system/bin/sh", F_OK);
}

/* Prints @command, which it frees, in the form that runs it as root. */
static void print_command(const char *label, char *command)
{
	char *quoted = shell_word(command);

	say("    %-6s ", label);
	if (!geteuid())
		say("%s\n", command);
	else if (on_android()) /* Android's su programs share no options */
		say("echo %s | su\n", quoted);
	else if (strchr(command, '>'))
		say("sudo sh -c %s\n", quoted);
	else
		say("sudo %s\n", command);
	free(quoted);
	free(command);
}

/* Takes over @fix and @undo. Without @undo, the fix lasts for one run. */
static void remedy(const char *obstacle, char *fix, const char *lifts, char *undo)
{
	say("\n  %s\n", obstacle);
	print_command("Fix:", fix);
	say("    Lifts: %s\n", lifts);
	if (undo)
		print_command("Undo:", undo);
	else
		say("    Undo:  nothing; it ends with that run.\n");
}

/* Android gives the switch to adb's user, unless the phone's maker has taken it back. */
static void print_switch_command(const char *label, int value)
{
	bool writable = !access(KGSL_SWITCH, W_OK);

	if (on_android() && geteuid() && (writable || geteuid() != ANDROID_SHELL_UID))
		say("    %-6s adb shell 'echo %d > " KGSL_SWITCH "'\n", label, value);
	else if (writable)
		say("    %-6s echo %d > " KGSL_SWITCH "\n", label, value);
	else
		print_command(label, xasprintf("echo %d > " KGSL_SWITCH, value));
}

static void remedy_switch(void)
{
	say("\n  KGSL's counter switch is off. Changing it power-cycles the GPU.\n");
	if (on_android() && geteuid() == ANDROID_SHELL_UID && access(KGSL_SWITCH, W_OK))
		say("  Stock phones let adb's shell change it. This one does not, so it takes root.\n");
	else if (on_android() && geteuid())
		say("  A stock phone needs no root for that. Inside adb's shell, type the quoted part.\n");
	print_switch_command("Fix:", 1);
	say("    Lifts: the ban on reading counters, for every app until the next boot." WHY_GUARDED
	    "\n");
	print_switch_command("Undo:", 0);
}

static void remedy_signature(void)
{
	say("\n  This kernel loads only signed modules. Sign perfcntr.ko with a key that it trusts:\n"
	    "    /lib/modules/$(uname -r)/build/scripts/sign-file sha256 KEY CERT perfcntr.ko\n"
	    "  DKMS signs with a key of its own. Under Secure Boot, enrol that once, and reboot:\n");
	print_command("Enrol:", xstrdup("mokutil --import /var/lib/dkms/mok.pub"));
}

static void remedy_module(void)
{
	bool built_here = !access("perfcntr.ko", R_OK);

	remedy(built_here ?
		       "perfcntr.ko is not loaded." :
		       "perfcntr.ko is not loaded. If it is not installed either, run 'make module'\n"
		       "  in the source tree, and then this doctor from there.",
	       xstrdup(built_here ? "insmod perfcntr.ko" : "modprobe perfcntr"),
	       "nothing for ordinary users; whoever has CAP_PERFMON can read the counters.\n"
	       "           A module from outside its tree taints the kernel until the next boot.",
	       xstrdup("rmmod perfcntr"));
}

static void remedy_access(const char *path, const char *program)
{
	struct stat node;
	char *quoted;

	if (stat(path, &node) || node.st_uid == geteuid() || !access(path, R_OK | W_OK)) {
		remedy("A security policy, such as SELinux's, refuses this process.",
		       xasprintf("%s --group SP", program), "that policy, for the one process.",
		       NULL);
		return;
	}
	quoted = quote_path(path);
	remedy("This user may not open the node.", xasprintf("chown %u %s", geteuid(), quoted),
	       "the node's permissions, for all of this user's programs until the next boot.",
	       xasprintf("chown %u %s", node.st_uid, quoted));
	free(quoted);
}

static void remedy_privileges(const struct perfcntr_candidate *candidate)
{
	char *program = quote_path("/proc/self/exe");

	if (candidate->obstacles & PERFCNTR_NEEDS_ACCESS)
		remedy_access(candidate->path, program);
	if (candidate->obstacles & PERFCNTR_NEEDS_PERFMON)
		remedy("This process lacks CAP_PERFMON. Running it as root is enough; or, to last:",
		       xasprintf("setcap cap_perfmon+ep %s", program),
		       "the ban on reading counters, for everyone who can run that file." WHY_GUARDED,
		       xasprintf("setcap -r %s", program));
	if (candidate->obstacles & PERFCNTR_NEEDS_SYSPROF)
		remedy("msm zeroes the counters at each context switch, unless SYSPROF is set. That\n"
		       "  takes CAP_SYS_ADMIN, which is too much to give to a file.",
		       xasprintf("%s --group SP", program),
		       "that zeroing, for every program on the GPU while this one measures." WHY_GUARDED,
		       NULL);
	free(program);
}

void print_remedies(const struct perfcntr_candidate *candidate)
{
	if (candidate->obstacles & PERFCNTR_NEEDS_TABLES)
		say("\n  No command helps here. To add this chip, see docs/adding-a-gpu.md.\n");
	if (candidate->obstacles & PERFCNTR_NEEDS_DRIVER)
		remedy("msm is not loaded, or has failed to start; if so, dmesg says why.",
		       xstrdup("modprobe msm"), "nothing.", xstrdup("reboot"));
	if (candidate->obstacles & PERFCNTR_NEEDS_TRACEPOINTS)
		say("\n  This kernel has no tracepoints, and only they tell perfcntr.ko when the GPU is on.\n"
		    "  Boot one that has CONFIG_FTRACE and CONFIG_ENABLE_DEFAULT_TRACERS. From a6xx on,\n"
		    "  Linux 7.2 or later will also do, with no module.\n");
	if (candidate->obstacles & PERFCNTR_NEEDS_SIGNATURE)
		remedy_signature();
	if (candidate->obstacles & PERFCNTR_NEEDS_MODULE)
		remedy_module();
	if (candidate->obstacles & PERFCNTR_NEEDS_ATTACH) {
		say("\n  perfcntr.ko is loaded, but has not taken this GPU. It logs why, and what to "
		    "use:\n");
		print_command("See:", xstrdup("dmesg | grep perfcntr"));
	}
	remedy_privileges(candidate);
	if (candidate->obstacles & PERFCNTR_NEEDS_SWITCH)
		remedy_switch();
}
