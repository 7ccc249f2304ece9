# SPDX-License-Identifier: MIT
"""Recording, each writer and diff, at the usual size and at ten times that."""

import json
from collections.abc import Callable
from functools import partial

from benchlib import (CLI, SCRATCH, Command, best_of, cpu_time, output, peak_megabytes, quiet,
                      report, wall_time)

DEVICE = "sim:a740,clock=virtual"
COUNTERS = 100
SAMPLES = 20_000
TARGET_RATE = 100_000


def one_pass_of_counters() -> list[str]:
    def listed(what: str) -> list[dict[str, str]]:
        text = output([CLI, "list", what, "--device", DEVICE, "--format", "json"])
        return [json.loads(line) for line in text.splitlines()]

    counters, names = listed("counters"), []
    free = [slot["group"] for slot in listed("slots") if not slot["reserved"]]
    for counter in counters:
        if counter["group"] in free:
            free.remove(counter["group"])
            names.append(counter["name"])
    return names[:COUNTERS]


def seconds(command: Command) -> float:
    return best_of(3, partial(wall_time, command))[0]


def compare_table_with_csv(table: Command, csv: Command) -> None:
    clocks: dict[str, Callable[[Command], float]] = {"CPU time": cpu_time, "wall time": wall_time}
    for what, clock in clocks.items():
        ours, base = best_of(3, partial(clock, table), partial(clock, csv))
        report(f"  the table against CSV, in {what}", f"{ours / base:.1f}x", "2x", ours <= 2 * base)


def main() -> None:
    names = one_pass_of_counters()
    counters = [f"--counter={name}" for name in names]
    fractions = [f"--expr=x{i}={name}/{7 + i}/time" for i, name in enumerate(names)]
    path = SCRATCH / "writers.db"
    for samples in (SAMPLES, 10 * SAMPLES):
        rate = samples / seconds(quiet([CLI, "record", "--device", DEVICE, *counters, "--force",
                                        "--interval=100us", f"--count={samples}", "-o", path]))
        report(f"record, {len(names)} counters, {samples:,} samples", f"{rate:,.0f} samples/s",
               f"{TARGET_RATE:,}", rate >= TARGET_RATE)
        commands: dict[str, Command] = {
            f"eval {option}": [CLI, "eval", path, *fractions, option]
            for option in ("--format=csv", "--format=json", "--format=table", "--format=perfetto",
                           "--format=html", "--summary")}
        commands["diff"] = [CLI, "diff", path, path, *fractions]
        for what, command in commands.items():
            report(f"  {what}, reading included",
                   f"{seconds(command) / samples / len(names) * 1e9:.0f} ns a value, "
                   f"{peak_megabytes(command):.0f} MB")
        compare_table_with_csv(commands["eval --format=table"], commands["eval --format=csv"])
    path.unlink()


if __name__ == "__main__":
    main()
