#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""eval from CSV to CSV against DuckDB, and each reader at two sizes.

The comparison takes ROCm's derived_counters.xml as its argument, or looks where ROCm installs it.
"""

import csv
import json
import math
import os
import random
import re
import sys
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path

from benchlib import (CLI, SCRATCH, SHARED, Command, best_of, conda_peer, output, peak_megabytes,
                      report, skip, wall_time)

ROWS = 100_000
NAME = r"[A-Za-z_]\w*"
DEFINITIONS = [*map(Path, sys.argv[1:]), SHARED / "corpus/rocprof/defs/sdk/derived_counters.xml",
               Path("/opt/rocm/share/rocprofiler-sdk/derived_counters.xml")]


def read_section(text: str, name: str) -> dict[str, str]:
    section = re.search(rf'^<{name}(?: base="(\w+)")?>(.*?)^</{name}>', text, re.M | re.S)
    assert section, name
    own = re.findall(r'<metric\s+name="(\w+)"[^<]*?expr=(\S+)', section[2])
    return {**(read_section(text, section[1]) if section[1] else {}), **dict(reversed(own))}


def flat_formulas(path: Path) -> dict[str, str]:
    """The gfx90a metrics that have arithmetic, in terms of counters with one instance each."""
    section = read_section(path.read_text(), "gfx90a")

    def expand(formula: str) -> str:
        formula = re.sub(r"reduce\((\w+),\w+\)", r"\1", formula)
        return re.sub(NAME, lambda m: f"({expand(section[m[0]])})" if m[0] in section else m[0],
                      formula)

    flat = {name: expand(formula) for name, formula in section.items()}
    return {name: formula for name, formula in flat.items() if re.search(r"[-+*/]", formula)}


def write_counts(path: Path, counters: list[str], repeats: int) -> None:
    """Counts from 1 to a billion, as many of each length."""
    rng = random.Random(1)
    rows = "".join(",".join(str(int(10 ** rng.uniform(0, 9))) for _ in counters) + "\n"
                   for _ in range(ROWS))
    with path.open("w") as file:
        file.write(",".join(counters) + "\n")
        for _ in range(repeats):
            file.write(rows)


def duckdb_command(program: Path, counts: Path, counters: list[str], formulas: dict[str, str],
                   threads: int, result: Path) -> Command:
    types = ", ".join(f"'{name}': 'DOUBLE'" for name in counters)
    select = ", ".join(f"{formula} AS m{i}" for i, formula in enumerate(formulas.values()))
    return [program, "-c", f"SET threads={threads}; COPY (SELECT {select} FROM read_csv("
            f"'{counts}', header=true, auto_detect=false, columns={{{types}}})) TO '{result}'"]


def check_agreement(ours: Path, theirs: Path, names: list[str]) -> None:
    with ours.open() as left, theirs.open() as right:
        for _, mine, peer in zip(range(2000), csv.DictReader(left), csv.DictReader(right)):
            for i, name in enumerate(names):
                if mine[name]:
                    assert math.isclose(float(mine[name]), float(peer[f"m{i}"]),
                                        rel_tol=1e-12), name
                else:
                    assert f"{name}=divide_by_zero" in mine["status"], name


def compare_with_duckdb(definitions: Path) -> None:
    formulas = flat_formulas(definitions)
    counters = sorted({name for text in formulas.values() for name in re.findall(NAME, text)})
    counts, ours, theirs = (SCRATCH / f"eval-{name}.csv" for name in ("counts", "ours", "duckdb"))
    evaluate: Command = [CLI, "eval", counts, "--defs", definitions, "--arch", "gfx90a",
                         "--format", "csv", *(f"--metric={name}" for name in formulas)]
    to_file: Command = [*evaluate, "--force", "-o", ours]
    write_counts(counts, counters, 1)
    print(f"{ROWS} rows of {len(counters)} counters ({counts.stat().st_size / 1e6:.0f} MB) "
          f"through {len(formulas)} formulas")

    prefix = conda_peer("duckdb-cli")
    cores = sorted(os.sched_getaffinity(0))
    for threads in (1, 2):
        what = f"eval, CSV to CSV on {threads} core{'s' * (threads > 1)}"
        if not prefix or len(cores) < threads:
            skip(what, "too few cores" if prefix else "no DuckDB")
            continue
        pin = ["taskset", "-c", ",".join(map(str, cores[:threads]))]
        peer = duckdb_command(prefix / "bin/duckdb", counts, counters, formulas, threads, theirs)
        us, them = best_of(3, partial(wall_time, [*pin, *to_file]),
                           partial(wall_time, [*pin, *peer]))
        check_agreement(ours, theirs, list(formulas))
        report(what, f"{us:.2f} s, DuckDB {them:.2f} s: {them / us:.1f}x", "5x", them >= 5 * us)

    peak = peak_megabytes(evaluate)
    write_counts(counts, counters, 10)
    tenfold = peak_megabytes(evaluate)
    report("eval, peak memory", f"{peak:.1f} MB; at ten times the rows {tenfold:.1f} MB",
           "under 32 MB and flat", tenfold < min(32, peak + 1))
    for path in (counts, ours, theirs):
        path.unlink(missing_ok=True)


COUNTERS = [f"C{i}" for i in range(20)]


def counts_of(row: int) -> list[int]:
    return [(row * 7919 + i * 104729) % 1000003 + 1 for i in range(len(COUNTERS))]


def quoted_csv(rows: int) -> Iterator[str]:
    yield ";".join(f'"{name}"' for name in COUNTERS)
    for row in range(rows):
        yield ";".join(f'"{count},5"' for count in counts_of(row))


def own_csv(rows: int) -> Iterator[str]:
    yield f"row,scope,time_ns,duration_ns,{','.join(COUNTERS)},status"
    for row in range(rows):
        yield f"{row},,{row + 1}000,1000,{','.join(map(str, counts_of(row)))},C3=partial"


def own_json(rows: int) -> Iterator[str]:
    for row in range(rows):
        yield json.dumps({"row": row, "values": dict(zip(COUNTERS, counts_of(row)))})


def rocm_wide(rows: int) -> Iterator[str]:
    yield f"Index,KernelName,{','.join(COUNTERS)},BeginNs,EndNs"
    for row in range(rows):
        yield f'{row},"copy(float*, int)",{",".join(map(str, counts_of(row)))},1,9'


def rocm_long(rows: int) -> Iterator[str]:
    yield "Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value"
    for half in (slice(0, 10), slice(10, None)):
        for row in range(rows):
            for name, count in zip(COUNTERS[half], counts_of(row)[half]):
                yield f'{row},"copy(float*, int)","{name}",{count:.8e}'


def likwid(rows: int) -> Iterator[str]:
    for row in range(rows):
        yield f"Region r{row}, Group 1: G\n| Event | Counter | Core 0 |"
        for i, count in enumerate(counts_of(row)):
            yield f"| C{i} | PMC{i} | {count} |"
        yield "+---+"


def gem5(rows: int) -> Iterator[str]:
    for row in range(rows):
        yield "---------- Begin Simulation Statistics ----------"
        for name, count in zip(COUNTERS, counts_of(row)):
            yield f"system.cpu1.CUs0.{name}    {count}    # A count"
        yield "---------- End Simulation Statistics   ----------"


def time_reader(lines: Callable[[int], Iterator[str]]) -> None:
    path = SCRATCH / "eval-reader.txt"
    command: Command = [CLI, "eval", path, "--format", "csv", "--expr", f"x={'+'.join(COUNTERS)}"]
    results = []
    for rows in (10_000, 100_000):
        with path.open("w") as file:
            file.writelines(line + "\n" for line in lines(rows))
        assert output(command).count("\n") == rows + 1
        results.append((best_of(3, partial(wall_time, command))[0], peak_megabytes(command)))
    (small, small_peak), (large, large_peak) = results
    report(f"eval, {lines.__name__}, 10,000 and 100,000 rows",
           f"{small:.3f} s and {large:.3f} s ({path.stat().st_size / 1e6 / large:.0f} MB/s), "
           f"{small_peak:.1f} and {large_peak:.1f} MB",
           "linear and flat", large < 13 * small and large_peak < small_peak + 1)
    path.unlink()


def main() -> None:
    definitions = next((path for path in DEFINITIONS if path.exists()), None)
    if definitions:
        compare_with_duckdb(definitions)
    else:
        skip("eval, CSV to CSV", "ROCm's derived_counters.xml was not found")
    for lines in (quoted_csv, own_csv, own_json, rocm_wide, rocm_long, likwid, gem5):
        time_reader(lines)


if __name__ == "__main__":
    main()
