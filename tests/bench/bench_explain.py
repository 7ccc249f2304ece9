# SPDX-License-Identifier: MIT
"""explain and --summary --by, against a plain --summary of the same hour."""

from functools import partial
from pathlib import Path

from benchlib import CLI, Command, best_of, peak_megabytes, quiet, report, wall_time
from recordings import HOUR, intervals, relabel

TARGET = 2


def compare(rows: str, path: Path, kind: str = "") -> None:
    plain: Command = [CLI, "eval", path, "--summary"]
    commands: dict[str, Command] = {"explain": [CLI, "explain", path]}
    if kind:
        commands[f"--summary --by {kind}"] = [*plain, "--by", kind]
    base, *others = best_of(3, *(partial(wall_time, quiet(command))
                                 for command in (plain, *commands.values())))
    report(f"--summary, an hour of {rows}", f"{base:.2f} s")
    for (what, command), seconds in zip(commands.items(), others):
        report(f"  {what}", f"{seconds / base:.2f}x, {peak_megabytes(quiet(command)):.0f} MB",
               f"{TARGET}x", seconds <= TARGET * base)


def main() -> None:
    path = intervals(HOUR)
    compare("intervals", path)
    relabel(path, "frame")
    compare("frames", path, "frame")
    for names in (100, 10_000):
        relabel(path, "kernel", names)
        compare(f"kernels with {names:,} names", path, "kernel")
    path.unlink()


if __name__ == "__main__":
    main()
