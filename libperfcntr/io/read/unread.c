// SPDX-License-Identifier: MIT
#include <perfcntr-io.h>

#include "base/text.h"
#include "unread.h"

struct sign {
	const char *text, *format, *remedy;
};

#define ROCPROFV3_JSON "rocprofv3's JSON", "run rocprofv3 with --output-format csv or rocpd"
#define HTML "an HTML page", "if it is a report, read the file that it was made from"
#define LIKWID_JSON \
	"likwid-perfctr's JSON", "run it with -O, or with -o and a name that ends in .csv"

static const struct sign starts[] = {
	{ "\x1f\x8b", "compressed with gzip", "unpack it with gunzip, or pipe it in from zcat" },
	{ "\xfd\x37zXZ", "compressed with xz", "unpack it with unxz, or pipe it in from xzcat" },
	{ "\x28\xb5\x2f\xfd", "compressed with zstd", "unpack it with unzstd" },
	{ "BZh91AY", "compressed with bzip2", "unpack it with bunzip2" },
	{ "PK\x03\x04", "a zip archive or a spreadsheet", "unpack it, or save it as CSV" },
	{ "PERFILE2", "a perf.data file",
	  "if it is from perf stat record, perf stat report prints what can be read" },
	{ "\x89HDF", "HDF5", "if it is from gem5, run that with --stats-file=stats.txt" },
	{ "<!doctype html", HTML },
	{ "<!DOCTYPE html", HTML },
	/* It is one line, which may be past the limit. */
	{ "{\"rocprofiler-s", ROCPROFV3_JSON },
};

static const struct sign lines[] = {
	{ "\"rocprofiler-sdk-tool\":", ROCPROFV3_JSON },
	{ "Dispatch_ID(", "rocprofv2's terminal output",
	  "run rocprofv2 with --plugin file -o NAME, which writes CSV" },
	{ "dispatch[0], gpu-id(", "rocprof's text output", "run rocprof with -o NAME.csv" },
	{ "\"CPU clock:\":", LIKWID_JSON },
	{ "\"Info\": {\"CPU ", LIKWID_JSON },
};

static int refuse(const struct input *input, const struct sign *sign)
{
	(void)perfcntr_fail(EINVAL, "%s is %s, which is not read; %s", input->name, sign->format,
			    sign->remedy);
	return -1;
}

int unread_check_start(const struct input *input)
{
	static const struct sign trace = { "\n", "a Perfetto trace",
					   "read the recording or CSV that it was made from" };

	/* Its only magic is one byte, which a text may start with too. */
	if (perfcntr_format_for_path(input->name) == PERFCNTR_FORMAT_PERFETTO &&
	    input_starts_with(input, trace.text))
		return refuse(input, &trace);
	for (size_t i = 0; i < ARRAY_SIZE(starts); i++)
		if (input_starts_with(input, starts[i].text))
			return refuse(input, &starts[i]);
	return 0;
}

int unread_check_line(const struct input *input)
{
	const char *line = input->line + strspn(input->line, " \t{");

	for (size_t i = 0; i < ARRAY_SIZE(lines); i++)
		if (starts_with(line, lines[i].text))
			return refuse(input, &lines[i]);
	return 0;
}
