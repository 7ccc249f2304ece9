#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""eval from CSV to CSV against DuckDB, on tables of several shapes.

The first takes ROCm's derived_counters.xml as its argument, or looks where ROCm installs it.
"""

import csv
import math
import os
import random
import re
import sys
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path

from benchlib import (CLI, SCRATCH, SHARED, Command, best_of, conda_peer, peak_megabytes, report,
                      skip, wall_time)

NAME = r"[A-Za-z_]\w*"
DEFINITIONS = [*map(Path, sys.argv[1:]), SHARED / "corpus/rocprof/defs/sdk/derived_counters.xml",
               Path("/opt/rocm/share/rocprofiler-sdk/derived_counters.xml")]
COUNTS, OURS, THEIRS = (SCRATCH / f"eval-{name}.csv" for name in ("counts", "ours", "duckdb"))
FEW_FORMULAS = {"share": "100*C0/C1", "misses": "C2/(C2+C3)", "bytes": "32*(C4+C5)"}


@dataclass
class Table:
    what: str
    rows: int
    counters: list[str]
    formulas: dict[str, str]
    cell: str = "{:.0f}"
    kernels: bool = False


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


def write_counts(table: Table) -> None:
    """Counts from 1 to a billion, as many of each length. Rows repeat after a million values."""
    rng = random.Random(1)
    lines = [",".join(table.cell.format(10 ** rng.uniform(0, 9)) for _ in table.counters)
             + f',"copy<{row % 7}>(float*, int)"' * table.kernels + "\n"
             for row in range(10 ** 6 // len(table.counters))]
    with COUNTS.open("w") as file:
        file.write(",".join(table.counters) + ",kernel" * table.kernels + "\n")
        file.writelines(lines[row % len(lines)] for row in range(table.rows))


def our_command(table: Table) -> Command:
    return [CLI, "eval", COUNTS, *["--scope=kernel"] * table.kernels,
            *(f"--expr={name}={text}" for name, text in table.formulas.items()),
            "--force", "-o", OURS]


def duckdb_command(program: Path, table: Table, threads: int) -> Command:
    types = [f"'{name}': 'DOUBLE'" for name in table.counters]
    select = [f"{formula} AS m{i}" for i, formula in enumerate(table.formulas.values())]
    if table.kernels:
        types.append("'kernel': 'VARCHAR'")
        select.append("kernel")
    return [program, "-c", f"SET threads={threads}; COPY (SELECT {', '.join(select)} FROM read_csv("
            f"'{COUNTS}', header=true, auto_detect=false, columns={{{', '.join(types)}}})) "
            f"TO '{THEIRS}'"]


def check_agreement(names: list[str]) -> None:
    with OURS.open() as left, THEIRS.open() as right:
        for _, mine, peer in zip(range(2000), csv.DictReader(left), csv.DictReader(right)):
            for i, name in enumerate(names):
                if mine[name]:
                    assert math.isclose(float(mine[name]), float(peer[f"m{i}"]),
                                        rel_tol=1e-12), name
                else:
                    assert f"{name}=divide_by_zero" in mine["status"], name


def time_afresh(command: Command, result: Path) -> float:
    """Replacing a file would time the disk, since ext4 then flushes the new one."""
    result.unlink(missing_ok=True)
    return wall_time(command)


def compare_with_duckdb(table: Table) -> None:
    write_counts(table)
    print(f"{table.what}: {table.rows:,} rows of {len(table.counters)} counters "
          f"({COUNTS.stat().st_size / 1e6:.1f} MB) through {len(table.formulas)} formulas")
    prefix = conda_peer("duckdb-cli")
    cores = sorted(os.sched_getaffinity(0))
    for threads in (1, 2):
        what = f"  on {threads} core{'s' * (threads > 1)}"
        if not prefix or len(cores) < threads:
            skip(what, "too few cores" if prefix else "no DuckDB")
            continue
        pin = ["taskset", "-c", ",".join(map(str, cores[:threads]))]
        peer = duckdb_command(prefix / "bin/duckdb", table, threads)
        us, them = best_of(5, partial(time_afresh, [*pin, *our_command(table)], OURS),
                           partial(time_afresh, [*pin, *peer], THEIRS))
        check_agreement(list(table.formulas))
        report(what, f"{us:.3f} s, DuckDB {them:.3f} s: {them / us:.1f}x", "5x", them >= 5 * us)


def compare_memory(table: Table) -> None:
    peaks = []
    for rows in (table.rows // 10, table.rows):
        write_counts(replace(table, rows=rows))
        peaks.append(peak_megabytes(our_command(table)))
    report("  peak memory, at a tenth of the rows and at all",
           f"{peaks[0]:.1f} and {peaks[1]:.1f} MB",
           "under 64 MB and flat", peaks[1] < min(64, peaks[0] + 1))


def main() -> None:
    def numbered(count: int) -> list[str]:
        return [f"C{i}" for i in range(count)]

    tables = [Table("Small", 1000, numbered(6), FEW_FORMULAS),
              Table("Narrow", 1_000_000, numbered(6), FEW_FORMULAS),
              Table("Few of many columns", 100_000, numbered(100), FEW_FORMULAS),
              Table("Decimals, and quoted kernel names", 500_000, numbered(12), FEW_FORMULAS,
                    cell="{:.6f}", kernels=True)]
    definitions = next((path for path in DEFINITIONS if path.exists()), None)
    if definitions:
        formulas = flat_formulas(definitions)
        counters = {name for text in formulas.values() for name in re.findall(NAME, text)}
        tables.insert(0, Table("ROCm's gfx90a metrics", 100_000, sorted(counters), formulas))
    else:
        skip("ROCm's gfx90a metrics", "derived_counters.xml was not found")
    for table in tables:
        compare_with_duckdb(table)
        if table is tables[0]:
            compare_memory(table)
    for path in (COUNTS, OURS, THEIRS):
        path.unlink(missing_ok=True)


if __name__ == "__main__":
    main()
