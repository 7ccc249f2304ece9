# SPDX-License-Identifier: MIT
"""The library's examples run, and its rules on threads hold under ThreadSanitizer."""

import os

import pytest

from support import BUILD, ROOT, cli_json, need_program, run

BURST = "sim:a630,clock=virtual,workload=none,at=50ms:count:SP:0:1234"


def example(name, *args, device=BURST, **options):
    return run(BUILD / f"libperfcntr/examples/example-{name}", *args,
               env=os.environ | {"PERFCNTR_DEVICE": device}, **options)


def test_read_counter():
    assert example("read-counter").stdout == "SP_BUSY_CYCLES 1234\n"
    assert example("read-counter", device=BURST + ",at=60ms:reset").stdout.split()[1] == "reset"
    assert "did you mean" in example("read-counter", "SP_BUSY_CYCLE", status=1).stderr


def test_query():
    assert example("query", "SP_BUSY_CYCLES").stdout.splitlines() == [
        f"{row} SP_BUSY_CYCLES {1234 if row == 2 else 0} ok" for row in range(10)]


def test_stream():
    assert example("stream").stdout.splitlines() == [
        f"{ms}000000 {1234 if ms == 60 else 0} ok" for ms in range(20, 201, 20)]


def test_debugger():
    device = "sim:a740,clock=virtual"
    cells = [line.split() for line in example("debugger", device=device).stdout.splitlines()]
    metrics = [metric["name"] for metric in cli_json("list", "metrics", "--device", device)
               if not metric["absent"]]
    assert sorted((key, name) for key, name, _, _ in cells) == sorted(
        (key, name) for key in "0123" for name in metrics)
    assert {status for _, _, _, status in cells} - {"divide_by_zero"} == {"ok"}


def test_dlopen():
    library = BUILD / "libperfcntr/libperfcntr.so.0"
    assert example("dlopen", library).stdout == "SP_BUSY_CYCLES 1234\n"
    assert example("dlopen", "absent.so").stdout.startswith("no GPU counters")


@pytest.mark.parametrize("program", [
    "tests/unit/plan/test_plan_threads",
    pytest.param("tests/unit/query/test_files", marks=pytest.mark.deep)])
def test_thread_rules_hold_under_thread_sanitizer(program):
    build = ROOT / "build/tsan"
    if not (build / "build.ninja").exists():
        run(need_program("meson"), "setup", build, ROOT, "-Db_sanitize=thread", "-Dtools=false",
            "-Doptimization=0")
    run("ninja", "-C", build, program, timeout=600)
    # GCC 12's runtime cannot cope with the address randomisation of newer kernels.
    assert "ThreadSanitizer" not in run("setarch", "-R", build / program).stderr
