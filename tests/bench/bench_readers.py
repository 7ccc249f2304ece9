#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Each reader against plain CSV and DuckDB, on the same values and on one core.

Arguments name the formats to time; the default is all. A cost is the CPU time that the large file
takes beyond the small one, for each further value, so no program is charged for starting up.
`wc -l` shows what it costs merely to find the lines.
"""

import contextlib
import json
import math
import os
import random
import sqlite3
import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from benchlib import (CLI, SCRATCH, Command, best_of, conda_peer, cpu_time, output, peak_megabytes,
                      quiet, report)

ROWS = 4_000
NAMES = [f"{block}_{event}" for block in ("SQ", "TCP", "TCC", "GRBM")
         for event in ("BUSY", "WAVE_CYCLES", "INSTS_VALU", "READ_REQ", "WRITE_REQ", "HIT",
                       "STALL_CYCLES", "BANK_CONFLICT")]
THREADS = 4
KERNELS = ["void gemm_kernel<float, 128, 64>(float const*, float const*, float*, int)",
           "vecCopy(double*, double*, double*, int, int) [clone .kd]", "__amd_rocclr_fillBuffer"]

Rows = list[list[int]]


def random_counts(rows: int) -> Rows:
    """Counts from 1 to a billion, as many of each length."""
    rng = random.Random(1)
    return [[int(10 ** rng.uniform(0, 9)) for _ in NAMES] for _ in range(rows)]


def joined(*cells: object, delimiter: str = ",") -> str:
    return delimiter.join(map(str, cells))


def times_of(row: int) -> tuple[int, int]:
    begin = 493_341_164_651_173 + 40_000 * row
    return begin, begin + 2_000 + row % 977


def in_threads(rows: Rows) -> Iterator[tuple[int, Rows]]:
    return enumerate(rows[first:first + THREADS] for first in range(0, len(rows), THREADS))


def plain_csv(rows: Rows) -> Iterator[str]:
    yield joined(*NAMES)
    yield from (joined(*counts) for counts in rows)


def quoted_csv(rows: Rows) -> Iterator[str]:
    yield from ('"' + line.replace(",", '";"') + '"' for line in plain_csv(rows))


def own_csv(rows: Rows) -> Iterator[str]:
    yield joined("row,scope,time_ns,duration_ns,lost,chip,simulated", *NAMES, "status")
    for row, counts in enumerate(rows):
        yield joined(row, "", (row + 1) * 10**7, 10**7, "0,a740,true", *counts, "")


def own_json(rows: Rows) -> Iterator[str]:
    for row, counts in enumerate(rows):
        yield json.dumps({"row": row, "scope": "", "time_ns": (row + 1) * 10**7,
                          "duration_ns": 10**7, "chip": "a740", "simulated": True,
                          "values": dict(zip(NAMES, counts)), "status": {}}, separators=(",", ":"))


def rocm_wide(rows: Rows, passes: int = 1) -> Iterator[str]:
    """rocprofiler-compute puts a copy of wave_size before the counters of each further pass."""
    def spread(cells: list[str], mark: Callable[[int], object]) -> Iterator[object]:
        size = len(cells) // passes
        for run in range(passes):
            yield from (mark(run), *cells[run * size:(run + 1) * size])

    yield joined("Index,KernelName,gpu-id,queue-id,pid,tid,grd,wgr,lds,scr,sgpr",
                 *spread(NAMES, lambda run: f"wave_size_{run}" if run else "wave_size"),
                 "BeginNs,EndNs")
    for row, counts in enumerate(rows):
        yield joined(row, f'"{KERNELS[row % 3]}",2,0,12931,12931,1048576,256,0,0,16',
                     *spread(list(map(str, counts)), lambda _: 64), *times_of(row))


def rocm_long(rows: Rows) -> Iterator[str]:
    yield ('"Correlation_Id","Dispatch_Id","Agent_Id","Queue_Id","Process_Id","Thread_Id",'
           '"Grid_Size","Kernel_Id","Kernel_Name","Workgroup_Size","LDS_Block_Size",'
           '"Scratch_Size","VGPR_Count","Accum_VGPR_Count","SGPR_Count","Counter_Name",'
           '"Counter_Value","Start_Timestamp","End_Timestamp"')
    for row, counts in enumerate(rows, 1):
        for name, count in zip(NAMES, counts):
            yield joined(row, row, '"Agent 2",1,12931,12931,1048576', row % 3,
                         f'"{KERNELS[row % 3]}",256,0,0,4,0,16,"{name}",{count}.000000',
                         *times_of(row))


def likwid(rows: Rows) -> Iterator[str]:
    rule = "+" + "-" * 22 + "+---------" + "+------------" * THREADS + "+"
    heads = "".join(f" HWThread {thread} |" for thread in range(THREADS))
    for region, threads in in_threads(rows):
        yield f"Region r{region}, Group 1: G\n{rule}\n| {'Event':^20} | Counter |{heads}\n{rule}"
        for i, name in enumerate(NAMES):
            yield (f"| {name:^20} | {f'PMC{i}':^7} |" +
                   "".join(f" {counts[i]:10} |" for counts in threads))
        yield rule + "\n"


def likwid_timeline(rows: Rows) -> Iterator[str]:
    yield "# HWThreads: " + joined(*range(THREADS), delimiter="|")
    yield "# GID|EventCount|CpuCount|Total runtime [s]|" + "|".join(NAMES)
    for row, threads in in_threads(rows):
        yield joined(1, len(NAMES), THREADS, f"{(row + 1) * 0.50003628618377:.14g}",
                     *(count for event in zip(*threads) for count in event), delimiter=" ")


def gem5(rows: Rows) -> Iterator[str]:
    for dump, units in in_threads(rows):
        yield "\n---------- Begin Simulation Statistics ----------"
        yield f"simTicks 1000000\nfinalTick {dump + 1}000000\nsimFreq 1000000000000"
        for unit, counts in enumerate(units):
            for name, count in zip(NAMES, counts):
                yield (f"{f'system.cpu3.CUs{unit}.{name}':<40} {count:12}{'':23}"
                       "# Number of vector ALU insts issued. (Unspecified)")
        yield "\n---------- End Simulation Statistics   ----------"


def perf(line: str, rows: Rows) -> Iterator[str]:
    if "{count:18,}" in line:
        yield "#           time             counts unit events"
    for row, counts in enumerate(rows):
        for i, (name, count) in enumerate(zip(NAMES, counts)):
            yield line.format(end=(row + 1) * 0.100137251, count=count, name=name,
                              ns=100_137_251 + (row * i) % 9973)


PERF_TEXT = "{end:16.9f} {count:18,}      {name:<32} #    0.003 GHz                    "
PERF_CSV = "{end:16.9f},{count},,{name},{ns},100.00,0.003,GHz"
PERF_JSON = ('{{"interval" : {end:.9f}, "counter-value" : "{count}.000000", "unit" : "", '
             '"event" : "{name}", "event-runtime" : {ns}, "pcnt-running" : 100.00, '
             '"metric-value" : 0.003000, "metric-unit" : "GHz"}}')


def snapdragon_series(rows: Rows) -> Iterator[str]:
    yield "Process,Category,Metric,Timestamp,TimestampRaw,Value"
    for row, counts in enumerate(rows):
        for name, count in zip(NAMES, counts):
            yield joined("com.example.game,GPU General", name, row * 500, row * 500 + 70, count)


def ovr(rows: Rows) -> Iterator[str]:
    for counts in rows:
        yield f"{'Clocks / Second':<43}: {4e8:15.3f}"
        yield from (f"{name:<43}: {count:15.3f}" for name, count in zip(NAMES, counts))
        yield ""


def write_text(lines: Callable[[Rows], Iterator[str]], rows: Rows, path: Path) -> None:
    with path.open("w") as file:
        file.writelines(line + "\n" for line in lines(rows))


ROCPD_VIEW = """
    SELECT d.id AS dispatch_id, 'a-b' AS guid, 12931 AS pid, 12931 AS tid, 1 AS queue_id,
        d.kernel_id, 2 AS agent_log_index, 2 AS agent_abs_index, k.name AS kernel_name,
        1048576 AS grid_size, 256 AS workgroup_size, 0 AS lds_block_size, 0 AS scratch_size,
        4 AS vgpr_count, 0 AS accum_vgpr_count, 16 AS sgpr_count, c.name AS counter_name,
        sum(e.value) AS value, d.start, d.[end]
    FROM events e JOIN dispatches d ON d.id = e.dispatch JOIN counters c ON c.id = e.counter
        JOIN kernels k ON k.id = d.kernel_id
    GROUP BY d.id, c.name"""


def write_rocpd(rows: Rows, path: Path) -> None:
    """As in rocpd, a view joins the tables and adds up each counter's instances."""
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.executescript(f"""
            CREATE TABLE kernels (id INTEGER PRIMARY KEY, name);
            CREATE TABLE counters (id INTEGER PRIMARY KEY, name);
            CREATE TABLE dispatches (id INTEGER PRIMARY KEY, kernel_id, start, [end]);
            CREATE TABLE events (dispatch, counter, value REAL);
            CREATE VIEW counters_collection AS {ROCPD_VIEW}""")
        db.executemany("INSERT INTO kernels VALUES (?, ?)", enumerate(KERNELS))
        db.executemany("INSERT INTO counters VALUES (?, ?)", enumerate(NAMES))
        db.executemany("INSERT INTO dispatches VALUES (?, ?, ?, ?)",
                       ((row, row % 3, *times_of(row)) for row in range(len(rows))))
        db.executemany("INSERT INTO events VALUES (?, ?, ?)",
                       ((row, i, count) for row, counts in enumerate(rows)
                        for i, count in enumerate(counts)))


def write_recording(rows: Rows, path: Path) -> None:
    """A recording of the simulator, whose samples are then replaced."""
    subprocess.run([CLI, "record", "--device=sim:a740,clock=virtual", "--count=1", "-o", path,
                    "--counter=CP_ALWAYS_COUNT"], check=True, stderr=subprocess.DEVNULL)
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.execute("DELETE FROM samples")
        for name in NAMES:
            db.execute(f"ALTER TABLE samples ADD COLUMN {name} NUMERIC")
            db.execute("INSERT INTO counters (name, level) VALUES (?, 0)", [name])
        db.executemany(
            f"INSERT INTO samples (row, time_ns, scope, pass, duration_ns, lost, {joined(*NAMES)}) "
            f"VALUES (?, ?, '', 0, 1000, 0{', ?' * len(NAMES)})",
            ((row, (row + 1) * 1000, *counts) for row, counts in enumerate(rows)))


@dataclass
class Format:
    name: str
    write: Callable[[Rows, Path], None]
    duckdb: str = ""  # a query that adds up all of the values in the file {}
    floor: Callable[[Path], Command] = lambda path: ["wc", "-l", path]
    floor_name: str = "wc -l"


def text(name: str, lines: Callable[[Rows], Iterator[str]], duckdb: str = "") -> Format:
    return Format(name, partial(write_text, lines), duckdb)


def sqlite_scan(query: str, path: Path) -> Command:
    return [sys.executable, "-c", "import sqlite3, sys; "
            "sqlite3.connect(sys.argv[1]).execute(sys.argv[2]).fetchall()", path, query]


TOTAL = "+".join(NAMES)
WIDE = f"SELECT sum({TOTAL}) FROM read_csv('{{}}')"
FORMATS = [
    text("quoted_csv", quoted_csv, WIDE),
    text("own_csv", own_csv, WIDE),
    text("own_json", own_json,
         f"SELECT sum({TOTAL}) FROM (SELECT unnest(\"values\") FROM read_ndjson('{{}}'))"),
    text("rocm_wide", rocm_wide, WIDE),
    text("rocm_passes", partial(rocm_wide, passes=4), WIDE),
    text("rocm_long", rocm_long, "SELECT sum(x) FROM (SELECT sum(Counter_Value) AS x "
         "FROM read_csv('{}') GROUP BY Dispatch_Id, Counter_Name)"),
    Format("rocpd", write_rocpd, floor_name="SQLite's own scan",
           floor=partial(sqlite_scan, "SELECT sum(value) FROM counters_collection")),
    text("likwid", likwid),
    text("likwid_timeline", likwid_timeline),
    text("gem5", gem5),
    text("perf_text", partial(perf, PERF_TEXT)),
    text("perf_csv", partial(perf, PERF_CSV), "SELECT sum(x) FROM (SELECT sum(column1) AS x "
         "FROM read_csv('{}', header=false) GROUP BY column0, column3)"),
    text("perf_json", partial(perf, PERF_JSON), "SELECT sum(x) FROM (SELECT "
         "sum(\"counter-value\"::DOUBLE) AS x FROM read_ndjson('{}') "
         "GROUP BY \"interval\", event)"),
    text("snapdragon_series", snapdragon_series, "SELECT sum(x) FROM (SELECT sum(Value) AS x "
         "FROM read_csv('{}') GROUP BY Timestamp, Metric)"),
    text("ovr", ovr),
    Format("recording", write_recording, floor_name="SQLite's own scan",
           floor=partial(sqlite_scan, f"SELECT sum({TOTAL}) FROM samples")),
]


def evaluate(path: Path) -> Command:
    return [CLI, "eval", path, "--format=csv", f"--expr=x={TOTAL}"]


def ask_duckdb(prefix: Path, query: str, path: Path) -> Command:
    return [prefix / "bin/duckdb", "-csv", "-noheader", "-c",
            f"SET threads=1; {query.format(path)}"]


def check_total(path: Path, rows: Rows) -> None:
    lines = subprocess.run([*evaluate(path), "--format=json"], check=True, text=True,
                           capture_output=True).stdout.splitlines()
    totals = [json.loads(line)["values"]["x"] for line in lines]
    assert totals == [sum(counts) for counts in rows], path


def write_pair(form: Format, rows: Rows) -> list[Path]:
    paths = [SCRATCH / f"readers-{form.name}-{size}" for size in ("small", "large")]
    for path, some in zip(paths, (rows[:ROWS], rows)):
        path.unlink(missing_ok=True)
        form.write(some, path)
        check_total(path, some)
    return paths


def compare(form: Format, rows: Rows, plain: list[Path], duckdb: Path | None) -> None:
    paths = write_pair(form, rows)
    commands = [*map(evaluate, paths + plain), *map(form.floor, paths)]
    if duckdb and form.duckdb:
        commands += [ask_duckdb(duckdb, form.duckdb, path) for path in paths]
        assert math.isclose(float(output(commands[-1])), sum(sum(counts) for counts in rows))
    seconds = best_of(3, *(partial(cpu_time, quiet(command)) for command in commands))
    ours, baseline, floor, *peer = ((large - small) * 1e9 / (9 * ROWS * len(NAMES))
                                    for small, large in zip(seconds[::2], seconds[1::2]))
    size = paths[1].stat().st_size / (len(rows) * len(NAMES))
    report(f"{form.name}, a value of {size:.0f} bytes",
           f"{ours:.0f} ns: {ours / baseline:.1f}x plain CSV's {baseline:.0f}; " +
           "".join(f"{cost / ours:.1f}x as fast as DuckDB's {cost:.0f}; " for cost in peer) +
           f"{form.floor_name} {floor:.0f}", "within 2x plain CSV, or 2x DuckDB",
           ours <= 2 * baseline or any(cost >= 2 * ours for cost in peer))
    small_peak, large_peak = (peak_megabytes(quiet(evaluate(path))) for path in paths)
    report(f"{form.name}, {ROWS} rows and ten times that",
           f"{seconds[0]:.3f} and {seconds[1]:.3f} s ({seconds[1] / seconds[0]:.1f}x), "
           f"{small_peak:.1f} and {large_peak:.1f} MB", "linear and flat",
           seconds[1] <= 12 * seconds[0] and large_peak < small_peak + 2)
    for path in paths:
        path.unlink()


def main() -> None:
    duckdb = conda_peer("duckdb-cli")
    os.sched_setaffinity(0, {max(os.sched_getaffinity(0))})
    rows = random_counts(10 * ROWS)
    plain = write_pair(text("plain_csv", plain_csv), rows)
    for form in FORMATS:
        if form.name in sys.argv[1:] or not sys.argv[1:]:
            compare(form, rows, plain, duckdb)
    for path in plain:
        path.unlink()


if __name__ == "__main__":
    main()
