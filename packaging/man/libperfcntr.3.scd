libperfcntr(3)

# NAME

libperfcntr - read Adreno GPU counters and evaluate derived metrics

# SYNOPSIS

*#include <perfcntr.h>*

Compile and link with *pkg-config --cflags --libs perfcntr*. For files, include
*<perfcntr-io.h>* and ask for *perfcntr-io*.

# DESCRIPTION

*perfcntr_source_open*() opens a GPU or the simulator, *perfcntr_query_new*()
selects metrics, and *perfcntr_query_read*() gives their rows.
*perfcntr_source_open_program*() measures another program's own work, and
*perfcntr_query_advise*() says what limits the GPU. All that is in
_libperfcntr.so_, which needs only libc, libm and libdrm.

_libperfcntr-io.so_ adds files. *perfcntr_source_open_file*() opens a recording or
another tool's results, *perfcntr_query_write*() saves the rows, and
*perfcntr_diff_new*() compares two runs.

Below those, *perfcntr_counters_new*() reserves counters by name, to be read or streamed.
A catalog (*perfcntr_catalog_new*()) holds metric definitions, and
*perfcntr_program_new*() compiles some of them. *perfcntr_plan_new*() spreads
metrics over passes, for a live session or a debugger's replays.

Every value comes with a status that says whether it is exact. The header
documents each function, and the rules for ownership and threads.

# RETURN VALUE

A function that fails returns a negative _errno_ value, and
*perfcntr_last_error*() gives the cause.

# ENVIRONMENT

*PERFCNTR_DEVICE*
	The device to open when the caller names none.

# SEE ALSO

*perfcntr-cli*(1), *perfcntr*(4), and _library.md_ in the manual.
