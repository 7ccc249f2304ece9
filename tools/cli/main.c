// SPDX-License-Identifier: MIT
#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <string.h>
#include <unistd.h>

#include "cli.h"

extern const struct command stat_command, list_command, plan_command, record_command,
	frames_command, top_command, eval_command, diff_command, check_command, doctor_command;
extern const struct command explain_command, expose_command, run_command;

static const struct command *const commands[] = {
	&stat_command,	 &list_command,	   &plan_command,   &record_command, &run_command,
	&frames_command, &top_command,	   &eval_command,   &diff_command,   &check_command,
	&doctor_command, &explain_command, &expose_command,
};

static const struct command *find_command(const char *name)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		if (!strcmp(name, commands[i]->name))
			return commands[i];
	return NULL;
}

static bool has_option(char **argv, const char *option)
{
	for (; *argv && strcmp(*argv, "--") != 0; argv++)
		if (!strcmp(*argv, option))
			return true;
	return false;
}

static void help(const struct command *command)
{
	if (!command) {
		puts("Measure an Adreno GPU, and evaluate counter files.\n\n"
		     "Commands (stat is the default; each takes --help):");
		for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
			printf("  %-8s %s\n", commands[i]->name, commands[i]->summary);
		putchar('\n');
	}
	options_help(command ? command : &stat_command);
}

static int run(int argc, char **argv)
{
	const struct command *named = NULL;
	struct options *options;
	int status;

	if (argc > 1 && argv[1][0] != '-') {
		named = find_command(argv[1]);
		if (!named)
			return fail_usage("no command '%s'; see 'perfcntr-cli --help'", argv[1]);
		argc--;
		argv++;
	}
	if (has_option(argv, "--version")) {
		printf("perfcntr-cli %s\n", perfcntr_version());
		return 0;
	}
	if (has_option(argv, "--help") || has_option(argv, "-h")) {
		help(named);
		return 0;
	}
	if (!named)
		named = &stat_command;
	status = options_parse(named, argc, argv, &options);
	return status ? status : named->run(options);
}

/* Otherwise a file would take the number of a closed stream, and receive its messages. */
static void occupy_standard_streams(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0)
			open("/dev/null", O_RDONLY | O_CLOEXEC);
}

int main(int argc, char **argv)
{
	int status;

	occupy_standard_streams();
	/* For the width of characters only: numbers are the same in every locale. */
	setlocale(LC_CTYPE, "");
	perfcntr_set_log(note_with_hint);
	status = run(argc, argv);
	if ((fflush(stdout) || ferror(stdout)) && !status && errno != EPIPE)
		return fail("cannot write to standard output: %s", strerror(errno));
	return status;
}
