# SPDX-License-Identifier: MIT
"""How many events a second run keeps up with.

With brackets the program never waits, so the limit is the reader's: its instructions for each
submit, in the guest. Without them each event is a round trip, timed on the host with the simulator.
"""

import os
import shutil
from functools import partial

from bench_brackets import run_in_guest
from benchlib import BUILD, CLI, Command, best_of, quiet, report, skip, wall_time

SELECTIONS = {"one counter": "--counter SP_BUSY_CYCLES", "the overview": "--preset overview"}
OUTPUTS = {"totals": "--by process", "CSV rows": "--by submit --format csv"}
GL = BUILD / "tests/vm/mesa/gles-client"


def with_brackets() -> None:
    cases = {f"{name} as {form}": f"{selection} {options}"
             for name, selection in SELECTIONS.items() for form, options in OUTPUTS.items()}
    # Few enough rounds at real-time priority that a reader which is starved meanwhile loses none.
    commands = [f"perfcntr-cli run {options} -o /dev/null --force -- submit-cost 100"
                for options in cases.values()]
    for name, run in zip(cases, run_in_guest(commands)):
        report(f"run, reading brackets of {name}", f"{run.reader:,.0f} instructions a submit: "
               f"{1e9 / run.reader:,.0f} a second at 1 ns each")


def without_brackets(frames: int) -> None:
    program: Command = [GL, "draw", "1", str(frames)]
    commands = [program]
    for selection in SELECTIONS.values():
        commands.append([CLI, "run", "--device", "sim:a740", "--by", "frame", "--format", "csv",
                         *selection.split(), "--", *program])
    alone, *others = best_of(5, *(partial(wall_time, quiet(command)) for command in commands))
    for name, seconds in zip(SELECTIONS, others):
        report(f"run without brackets, {frames:,} frames of {name}",
               f"{frames / seconds:,.0f} a second; the program alone {frames / alone:,.0f}")


def main() -> None:
    if shutil.which("qemu-system-aarch64"):
        with_brackets()
    else:
        skip("run with brackets", "needs qemu-system-aarch64")
    if not GL.exists():
        skip("run without brackets", "needs EGL")
        return
    os.environ["EGL_PLATFORM"] = "surfaceless"
    for frames in (1000, 10_000):
        without_brackets(frames)


if __name__ == "__main__":
    main()
