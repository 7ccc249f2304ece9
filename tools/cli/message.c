// SPDX-License-Identifier: MIT
#include <errno.h>
#include <signal.h>
#include <stdarg.h>

#include "display/progress.h"

#define EXIT_CLOSED_PIPE (128 + SIGPIPE)

void note(const char *format, ...)
{
	char text[4096];
	va_list args;

	va_start(args, format);
	vsnprintf(text, sizeof(text), format, args);
	va_end(args);
	flockfile(stderr);
	progress_clear();
	fputs("perfcntr-cli: ", stderr);
	perfcntr_put_printable(stderr, text, "\n\t");
	putc('\n', stderr);
	funlockfile(stderr);
}

void note_with_hint(const char *text, enum perfcntr_hint hint)
{
	static const char *const remedies[] = {
		[PERFCNTR_HINT_NONE] = "",
		[PERFCNTR_HINT_SECTION] = "; choose with --arch",
		[PERFCNTR_HINT_FORMULAS] = "; give --defs or --expr",
		[PERFCNTR_HINT_CHIP] = "; name it, as in --arch a740",
		[PERFCNTR_HINT_DECIMAL] = "; give --decimal point or --decimal comma",
		[PERFCNTR_HINT_DECLARE] =
			"; declare counts with --sum GLOB, and levels with --mean GLOB",
		[PERFCNTR_HINT_LENGTHS] = "; if it does hold lengths, give --sum time",
		[PERFCNTR_HINT_OVERWRITE] = "; give --force to overwrite it",
		[PERFCNTR_HINT_SCOPE] = "; give that column to --scope",
		[PERFCNTR_HINT_NUM_SP] = "; give it with --set NUM_SP=N",
	};

	note("%s%s", text, (size_t)hint < ARRAY_SIZE(remedies) ? remedies[hint] : "");
}

int fail_with(int err)
{
	if (err == -EPIPE)
		return EXIT_CLOSED_PIPE;
	note_with_hint(perfcntr_last_error(), perfcntr_last_hint());
	return err == -EMEDIUMTYPE ? EXIT_USAGE : EXIT_FAILURE;
}
