#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Whether ten times the input takes at most twelve times the time. Words choose among the cases."""

import random
import re
import sys
from collections.abc import Callable, Iterable
from functools import cache, partial
from pathlib import Path

from benchlib import CLI, SCRATCH, Command, best_of, cpu_time, output, report

FOLDER = SCRATCH / "growth"
A740 = ("--device", "sim:a740,clock=virtual")


@cache
def counters() -> list[str]:
    listed = output([CLI, "list", "counters", *A740, "--format=json"])
    return sorted(set(re.findall(r'"name":"(\w+)"', listed)))


def write(name: str, lines: Iterable[str]) -> Path:
    path = FOLDER / name
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(f"{line}\n" for line in lines))
    return path


def definitions(name: str, formulas: list[str]) -> Path:
    return write(f"{name}-{len(formulas)}.xml", [
        "<a7xx>", *(f'<metric name="metric_{i}" expr="{formula}"></metric>'
                    for i, formula in enumerate(formulas)), "</a7xx>"])


def ratios(count: int, terms: int = 2) -> Path:
    """Each has counters of different groups, so that it fits a pass."""
    rng, groups = random.Random(1), ("SP_", "TP_", "UCHE_", "RB_")[:terms]
    pools = [[name for name in counters() if name.startswith(group)] for group in groups]
    return definitions(f"ratios-{terms}", ["/".join(map(rng.choice, pools)) for _ in range(count)])


def table(count: int, seed: int = 1, gaps: bool = False) -> Path:
    """The columns column_0 and so on. With gaps, a third of the cells are empty."""
    rng, names = random.Random(seed), [f"column_{i}" for i in range(count)]
    rows = (",".join("" if gaps and rng.random() < 1 / 3 else str(rng.randrange(1, 10**6))
                     for _ in names) for _ in range(24 if gaps else 4))
    return write(f"table-{count}-{seed}-{gaps}.csv", [",".join(names), *rows])


def a740_table() -> Path:
    names = ["time", *counters()]
    return write("a740.csv", [",".join(names), *[",".join("7" for _ in names)] * 8])


def column_ratios(count: int) -> Path:
    return definitions("columns", [f"column_{i}/column_{i % 10}" for i in range(count)])


def check_broken(count: int) -> Command:
    return ["check", definitions("broken", [f"metrik_{i}+1" for i in range(count)])]


def check_cycles(count: int) -> Command:
    return ["check", definitions("cycles", [f"metric_{i ^ 1}+1" for i in range(count)])]


def plan_unfit(count: int) -> Command:
    """Every other metric needs more counters of CP than it has slots."""
    names = [name for name in counters() if name.startswith("CP_")]
    formulas = [f"{i}+" + "+".join(names[:1 + 19 * (i % 2)]) for i in range(count)]
    return ["plan", *A740, "--defs", definitions("unfit", formulas)]


def plan_missing(count: int) -> Command:
    formulas = [f"{i}+" + ("SP_BUSY_CYCLES" if i % 10 else "NO_SUCH_COUNTER")
                for i in range(count)]
    return ["plan", *A740, "--defs", definitions("missing", formulas)]


def plan_events(count: int) -> Command:
    rng = random.Random(1)
    slots = ["0", "1", "0,1", "2,3", "0,1,2,3"]
    write(f"events-{count}/unit_masks", ["name:zero type:mandatory default:0x0", "\t0x0 None"])
    events = write(f"events-{count}/events", (
        f"event:{i:#x} counters:{rng.choice(slots)} um:zero minimum:500 name:EVENT_{i} : An event"
        for i in range(count)))
    return ["plan", "--events", events, *(f"--counter=EVENT_{i}" for i in range(count))]


def eval_columns(count: int, *words: str, gaps: bool = False) -> Command:
    return ["eval", table(count, gaps=gaps), "--defs", column_ratios(count), "--arch=a7xx",
            "--format=csv", *words]


def diff_definitions(count: int) -> Command:
    """Two recordings that define each metric differently."""
    runs = []
    for factor in (2, 3):
        runs.append(FOLDER / f"run-{count}-{factor}.pcr")
        formulas = definitions("run", [f"{factor}*SP_BUSY_CYCLES+{i}*time" for i in range(count)])
        cpu_time([CLI, "record", *A740, "--defs", formulas, "--duration=30ms", "--interval=10ms",
                  "--force", "-o", runs[-1]])
    return ["diff", *runs]


# What grows, its larger size, the exit status, and the arguments for a size.
CASES: list[tuple[str, int, int, Callable[[int], Command]]] = [
    ("check, sound metrics", 50_000, 0, lambda n: ["check", ratios(n)]),
    ("check, broken metrics", 5_000, 1, check_broken),
    ("check, metrics in cycles", 50_000, 1, check_cycles),
    ("list metrics --group, metrics", 50_000, 0,
     lambda n: ["list", "metrics", *A740, "--defs", ratios(n), "--group=TP"]),
    ("plan, formulas", 20_000, 0, lambda n: ["plan", *A740, "--defs", ratios(n, 4)]),
    ("plan, formulas, half in no pass", 10_000, 0, plan_unfit),
    ("plan, formulas, a tenth broken", 10_000, 0, plan_missing),
    ("plan, OProfile events", 20_000, 0, plan_events),
    ("diff, columns", 100_000, 0, lambda n: ["diff", table(n), table(n, 2)]),
    ("diff, metrics whose definitions differ", 50_000, 0, diff_definitions),
    ("eval, columns and metrics", 50_000, 0, eval_columns),
    ("eval --summary, the same with gaps", 50_000, 0,
     lambda n: eval_columns(n, "--summary", "--sum=column_*", gaps=True)),
    ("eval, metrics of the same columns", 50_000, 0,
     lambda n: ["eval", a740_table(), "--arch=a740", "--defs", ratios(n), "--format=csv"]),
    ("explain, metrics", 50_000, 0,
     lambda n: ["explain", a740_table(), "--arch=a740", "--defs", ratios(n)]),
]


def main() -> None:
    for what, size, status, arguments in CASES:
        if all(word in what for word in sys.argv[1:]):
            small, large = best_of(5, *(partial(cpu_time, [CLI, *arguments(count)], status)
                                        for count in (size // 10, size)))
            report(f"{what}: {size // 10:,} and {size:,}",
                   f"{small * 1e3:.1f} and {large * 1e3:.1f} ms: {large / small:.1f}x",
                   "at most 12x", large <= 12 * small)


if __name__ == "__main__":
    main()
