perfcntr-cli(1)

# NAME

perfcntr-cli - profile an Adreno GPU, and evaluate counter files

# SYNOPSIS

*perfcntr-cli* [_COMMAND_] [_OPTION_...] [-- _PROGRAM_...]

# COMMANDS

*run* -- _PROGRAM_
	Measure one program's own work, and end with a summary. *--by* _KIND_ gives
	a row for each process, frame, submit, label, pass or kernel instead. A pass
	is a Vulkan render pass or dispatch, and needs Turnip. *--from* _T_
	leaves out the warm-up, as it does in *diff*. *--budget* _LIMIT_, such as
	'p95:frame_time<=16.7', fails the run unless it holds; *eval* takes it too.
	*--whole-gpu* drains the GPU at each mark and counts everyone's work, as is
	done wherever the driver is not msm. *--summary* gives statistics for each
	name in place of rows. *--replay* and *--share* are as for *stat*. With
	*--by* frame, *--no-drain* does not wait for the GPU after each frame.
	*--record* makes _FILE_ a recording, whatever its name.

*frames* -- _PROGRAM_
	The same as *run --by frame*, but measuring nothing is no failure.

*expose* -- _DEBUGGER_
	Start RenderDoc or apitrace, which then list and fetch the metrics as if
	the driver had them. All are offered, unless a selection narrows the list.

*stat*
	Measure the whole GPU: for one second, or while _PROGRAM_ runs.
	This is the default. *--replay* runs _PROGRAM_ once for each counter pass, so
	that nothing is scaled. *--share* hands it the open device.

*list* devices|groups|slots|counters|metrics|presets|processes [_WORD_...]
	Show what there is to measure, who holds each slot, and who uses the GPU.
	Each _WORD_ narrows the metrics or counters.

*plan*
	Show the passes and slots that a selection takes, or would with *--replay*.
	With *--events* _FILE_, this and *list* use an OProfile table in place of a GPU.

*record* *-o* _FILE_
	Keep raw counts in an SQLite file, for *eval* and *diff*.

*top*
	Watch the GPU live.

*eval* _FILE_OR_FOLDER_...
	Compute metrics from a recording, CSV, JSON, or the results of perf stat,
	Snapdragon Profiler, ovrgpuprofiler, ROCm, LIKWID or gem5. Several files,
	or a folder, are the passes and processes of one ROCm run.
	*--from* _T_ and *--to* _T_ choose a window, *--summary* gives
	statistics in place of rows, *--scope* _COLUMN_ labels the rows, and
	*--decimal* point|comma settles ambiguous numbers. *--by* _KIND_ names the
	rows by kernel, thread, region, unit or frame. *--sum* _GLOB_ declares
	columns to be counts, and *--mean* _GLOB_ levels; others have no total.

*explain* [_FILE_]
	Say what limits the GPU in each phase, frame or kernel of _FILE_, or of
	four seconds measured now. *--from* _T_ and *--to* _T_ choose a window, and
	*--top* _N_ how many to show. *--scope*, *--by*, *--sum*, *--mean* and
	*--decimal* are as for *eval*.

*diff* _A_ _B_
	Show how each metric changed. *--per* frame|second|row|run sets the basis,
	and *--threshold* [_NAME_=]_P_% the change that makes it fail.
	*--decimal*, *--sum* and *--mean* are as for *eval*.

*check* _FILE_...
	Report what is wrong in definition files.

*doctor*
	Say which GPU is here and how to remove each obstacle. *--self-test* also
	checks that it counts.

# SELECTION

Each may repeat. With none, the preset *overview* is measured.

*--group* _G_
	A group's most useful counters, and the metrics that they give.

*--counter* _NAME_, *--metric* _NAME_, *--expr* _NAME_=_FORMULA_
	Counters or metrics, with commas or as a glob; or a metric of your own.

*--preset* overview|compute|memory|texture|geometry|shaders|fragments
	Metrics that go together.

*--all*
	Every metric; with *--group*, every counter of the group.

*--defs* _FILE_, *--arch* _SECTION_, *--set* _NAME_=_VALUE_
	Metrics from ROCm XML or YAML or a LIKWID group; the section to use; and a
	constant for formulas.

# OPTIONS

*--device* _D_
	A node's path, or sim[:_CHIP_][,seed=_N_][,clock=virtual] for the simulator.
	The default is *$PERFCNTR_DEVICE*, else the real GPU.

*--interval* _T_, *--count* _N_, *--duration* _T_
	A row for every _T_, such as 100us, 20ms or 2s; and when to stop.

*--format* table|csv|json|perfetto|html|recording, *-o*, *--output* _FILE_, *--force*
	How and where to write. The default format follows the file's extension.
	Only *--force* overwrites a file.

*--help*, *--version*

# NOTES

A value that is not plainly right has a reason. *scaled* and *partial* keep
their number; *asleep*, *reset*, *stolen*, *lost*, *divide_by_zero*,
*out_of_range* and *missing_input* have none.

Under the msm driver, *run* and *expose* need no privilege up to a7xx. Measuring
the whole GPU there needs *CAP_PERFMON*, and on a6xx and later before Linux 7.2
*CAP_SYS_ADMIN*. Under *sudo*(8), _PROGRAM_ runs as the invoking user.

# ENVIRONMENT

*PERFCNTR_DEVICE*
	The default for *--device*.

*PERFCNTR_VECTOR_BITS*
	128 or 256 keeps the evaluator from wider vectors on x86-64.

*TMPDIR*
	Where temporary files go while some inputs are read.

# FILES

These are loaded into _PROGRAM_. The libraries are in the folder _perfcntr_ among
the installed libraries, and their Vulkan manifests in
_share/vulkan/explicit\_layer.d_.

_libperfcntr-capture.so_, _VkLayer\_perfcntr\_frames.json_
	For *run* and *frames*: a preloaded library that is also a Vulkan layer and
	an OpenCL layer.

_libperfcntr-passes.so_, _VkLayer\_perfcntr\_passes.json_
	In its place, for *run --by pass*.

_libperfcntr-expose.so_, _VkLayer\_perfcntr\_expose.json_
	For *expose*.

_share/perfcntr_ has the definitions of the built-in metrics, and LIKWID groups
for *--defs*.

# EXIT STATUS

0 on success, 1 on failure, 2 for wrong usage. With a _PROGRAM_, its status.
*doctor* fails if no GPU can be measured, *check* if a definition is broken, and
*diff* if a threshold is passed. *run* fails if it measured nothing, and *run*,
*frames* and *eval* if a budget is not met.

# EXAMPLES

Profile a program, and then write a report on its frames:

```
perfcntr-cli run -- ./game
perfcntr-cli run --by frame -o report.html -- ./game
```

Find what limits a simulated GPU:

```
perfcntr-cli explain --device sim:a740,clock=virtual
```

# SEE ALSO

*libperfcntr*(3), *perfcntr*(4), and _command-line.md_ in the manual.
