# SPDX-License-Identifier: MIT
"""The planner, ranges and sessions, and what streaming costs in system calls and allocations."""

import random
import re
import shutil
from functools import partial

from benchlib import BUILD, CLI, SCRATCH, SHARED, Command, best_of, output, report, skip, wall_time

STREAM: Command = [CLI, "--device", "sim:a740", "--group", "SP", "--interval", "100us"]


def time_plan(what: str, *words: str, limit_ms: int | None = None) -> None:
    command: Command = [CLI, "plan", "--format", "json", *words]
    [seconds] = best_of(5, partial(wall_time, command))
    result = f"{len(output(command).splitlines())} passes in {seconds * 1e3:.1f} ms"
    if limit_ms:
        report(what, result, f"under {limit_ms} ms", seconds * 1e3 < limit_ms)
    else:
        report(what, result)


def planner() -> None:
    a740 = ("--device", "sim:a740")
    time_plan("plan, a740, one group", *a740, "--group", "SP")
    time_plan("plan, a740, every metric", *a740, "--all", limit_ms=50)
    names = re.findall(r'"name":"(\w+)"', output([CLI, "list", "counters", *a740, "--group", "SP",
                                                  "--format", "json"]))
    chance = random.Random(1)
    for count in (100, 1000):
        time_plan(f"plan, a740, {count} formulas of 4 random SP counters", *a740, *(
            f"--expr=m{i}={'+'.join(chance.sample(names, 4))}" for i in range(count)))

    table = SHARED / "corpus/oprofile/ppc64/power6/events"
    if not table.exists():
        skip("plan, POWER6", "OProfile's table is absent")
        return
    events = sorted(set(re.findall(r"name:(\w+)_GRP\d+ ", table.read_text())))
    for count in (10, 50, 500):
        time_plan(f"plan, POWER6, {count} events", "--events", str(table),
                  *(f"--counter={name}" for name in chance.sample(events, count)))


def library() -> None:
    for task, unit, raw in [("ranges", "range", "two reads"), ("session", "sample", "raw stream")]:
        for count in (10_000, 100_000, 1_000_000):
            runs = [output([BUILD / "tests/bench/live/bench-live", task, str(count)]).split()
                    for _ in range(3)]
            ours, bare = (min(float(run[i]) for run in runs) for i in (0, 1))
            report(f"{count:,} {unit}s of group SP on the simulator",
                   f"{ours / count * 1e9:.0f} ns each, {ours / bare:.2f}x {raw}")


def growth(tool: Command, pattern: str, words: Command) -> float:
    """How much of something a sample costs: a long run less a short one."""
    log, totals = SCRATCH / "live.log", []
    for samples in (2000, 12000):
        wall_time([*tool, *STREAM, *words, "--count", str(samples)])
        totals.append(int(re.findall(pattern, log.read_text())[0].replace(",", "")))
    return (totals[1] - totals[0]) / 10000


def streaming() -> None:
    log = SCRATCH / "live.log"
    for form in ("table", "csv", "json"):
        what = f"stat at 10 kHz as {form}"
        if shutil.which("strace"):
            calls = 100 * growth(["strace", "-cU", "calls", "-o", log], r"(\d+) total",
                                 ["--format", form])
            report(what, f"{calls:.2f} system calls in 100 samples", "1 or fewer", calls <= 1)
        else:
            skip(what, "strace is not installed")
        if shutil.which("valgrind"):
            each = growth(["valgrind", f"--log-file={log}"], r"([\d,]+) allocs",
                          ["--format", form, "--device", "sim:a740,clock=virtual"])
            report(what, f"{each:.4f} allocations a sample", "none", each < 0.001)
        else:
            skip(what, "valgrind is not installed")


if __name__ == "__main__":
    planner()
    library()
    streaming()
