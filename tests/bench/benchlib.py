# SPDX-License-Identifier: MIT
"""What the benchmarks share: paths, timing side by side, peers and the form of a result."""

import os
import resource
import shutil
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
BUILD = Path(os.environ.get("PERFCNTR_BUILD", ROOT / "build/host")).resolve()
CLI = BUILD / "tools/cli/perfcntr-cli"
SHARED = ROOT.parent / "shared"
SCRATCH = ROOT / "build/bench"
SCRATCH.mkdir(parents=True, exist_ok=True)

Command = Sequence[str | Path]


def output(command: Command) -> str:
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True).stdout


def wall_time(command: Command) -> float:
    """Seconds that a command takes, with its output discarded."""
    start = time.perf_counter()
    subprocess.run(command, check=True, stdout=subprocess.DEVNULL)
    return time.perf_counter() - start


def cpu_time(command: Command, status: int = 0) -> float:
    """Seconds of CPU that it takes, in all of its threads and children, to end with `status`."""
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = subprocess.run(command, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    if result.returncode != status:
        raise RuntimeError(f"status {result.returncode}: {result.stderr[-1000:]!r}")
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def quiet(command: Command) -> Command:
    """Without its remarks, such as that the GPU is simulated."""
    return ["sh", "-c", 'exec "$@" 2> /dev/null', "sh", *command]


def peak_megabytes(command: Command) -> float:
    """By GNU time: a child of this process would be charged Python's memory too."""
    log = SCRATCH / "peak.txt"
    wall_time(["/usr/bin/time", "-f", "%M", "-o", log, *command])
    return int(log.read_text()) / 1024


def best_of(rounds: int, *measurements: Callable[[], float]) -> list[float]:
    """The least of each measurement. They take turns, so that noise hits all alike."""
    results = [[measure() for measure in measurements] for _ in range(rounds)]
    return [min(column) for column in zip(*results)]


def conda_peer(package: str) -> Path | None:
    """The prefix that holds a conda-forge package, installed on first use; None if it cannot be."""
    prefix = ROOT / "build/peers" / package.split("=")[0]
    if not prefix.exists() and shutil.which("micromamba"):
        subprocess.run(["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge", package],
                       stdout=sys.stderr, check=False)
    return prefix if prefix.exists() else None


def report(what: str, result: str, target: str = "", met: bool | None = None) -> None:
    verdict = "" if met is None else f"  [{target}: {'met' if met else 'MISSED'}]"
    print(f"{what:<58} {result}{verdict}", flush=True)


def skip(what: str, reason: str) -> None:
    report(what, f"skipped: {reason}")
