# SPDX-License-Identifier: MIT
"""What expose adds to a debugger's start and to each query, with the simulator and software Mesa.

Vulkan's queries are answered by the tests' stand-in for Turnip, with and without our layer.
All times are CPU time on one core, since the drivers' threads make wall time too noisy.
"""

import os
import re
from collections.abc import Callable
from functools import partial
from pathlib import Path

from benchlib import BUILD, CLI, Command, best_of, cpu_time, output, quiet, report, skip

GL, VULKAN = BUILD / "tests/vm/mesa/gles-client", BUILD / "tests/vm/mesa/vk-client"
LAVAPIPE = Path(f"/usr/share/vulkan/icd.d/lvp_icd.{os.uname().machine}.json")
SELECTIONS: dict[str, list[str]] = {
    "one counter": ["--counter", "VSC_BUSY_CYCLES"], "everything": []}
QUERIES = 2000


def exposed(options: list[str], command: Command) -> Command:
    return [CLI, "expose", "--device", "sim:a740,clock=virtual", *options, "--", *command]


def start_up(api: str, plain: Command, with_queries: Command) -> None:
    """The program lists what is offered, and makes one query."""
    commands = [plain, *(exposed(options, with_queries) for options in SELECTIONS.values())]
    alone, *others = best_of(15, *(partial(cpu_time, quiet(each)) for each in commands))
    for name, seconds in zip(SELECTIONS, others):
        report(f"expose, start of a {api} program, offering {name}",
               f"{(seconds - alone) * 1e3:+.1f} ms on {alone * 1e3:.0f} ms")


def nanoseconds(command: Command) -> Callable[[], float]:
    return lambda: float(re.findall(r"^ns (\d+)$", output(quiet(command)), re.M)[0])


def each_query(what: str, plain: Command, with_queries: Command) -> None:
    alone, ours = best_of(7, nanoseconds(plain), nanoseconds(with_queries))
    report(f"expose, each {what}", f"{(ours - alone) / 1e3:+.1f} us on {alone / 1e3:.1f} us")


def main() -> None:
    if not (GL.exists() and VULKAN.exists() and LAVAPIPE.exists()):
        skip("expose", "needs EGL, Vulkan and Mesa's software drivers")
        return
    os.sched_setaffinity(0, {min(os.sched_getaffinity(0))})
    os.environ.update(EGL_PLATFORM="surfaceless", VK_ICD_FILENAMES=str(LAVAPIPE),
                      VK_ADD_LAYER_PATH=str(BUILD / "tests/debuggers"),
                      VK_INSTANCE_LAYERS="VK_LAYER_PERFCNTR_turnip_stand_in")
    start_up("GL", [GL, "time", "1", "-"], [GL, "time", "1", "VSC_BUSY"])
    start_up("Vulkan", [VULKAN, "time", "1", "PERF_VSC_BUSY"], [VULKAN, "time", "1", "VSC_BUSY"])
    for name, prefix in [("one counter", "SP_BUSY_CYCLES"), ("a full group", "SP_")]:
        each_query(f"GL query of {name}", [GL, "time", str(QUERIES), "-"],
                   exposed([], [GL, "time", str(QUERIES), prefix]))
    each_query("Vulkan query of one counter", [VULKAN, "time", str(QUERIES), "PERF_VSC_BUSY"],
               exposed(SELECTIONS["one counter"], [VULKAN, "time", str(QUERIES), "VSC_BUSY"]))


if __name__ == "__main__":
    main()
