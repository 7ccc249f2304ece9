# SPDX-License-Identifier: MIT
"""The modules under abuse, on the debug kernel. The checks themselves are in tests/vm/stress."""

from concurrent.futures import ThreadPoolExecutor

import pytest

from support import BUILD, ROOT, guest, need_program, run

pytestmark = [pytest.mark.guest, pytest.mark.deep]

SECRET = 0x7E57C0DE5EC
CLIENT_32 = BUILD / "stress-32"

# With --icount, a loaded host cannot drown the slow debug kernel in timer ticks.
DEBUG = ["--kernel", "debug", "--icount"]

# The options and the script of each guest, longest first.
GUESTS = {
    "fuzzed": (DEBUG, "stress fuzz 1000000"),
    "cycled": (DEBUG, "stress cycles 200"),
    "failures": (DEBUG, "stress faults 29"),
    "crowded": (["--kernel", "debug"], "stress crowd 150"),
    "clients": (DEBUG, f"""
        stress outputs
        for scenario in outputs "fuzz 10000 2" "cycles 1"; do "{CLIENT_32}" $scenario; done"""),
    "snoopers": (DEBUG, f'SECRET={SECRET} sh "{ROOT}/tests/vm/stress/snoop.sh"'),
}


def run_guest(options, script):
    """Runs a script that prints figures as "NAME NUMBER" lines."""
    text = guest(f"set -e\n{script}", options=[*options, "--timeout", 2400]).stdout
    return {name: int(number) for name, number in map(str.split, text.splitlines())}


@pytest.fixture(scope="module")
def figures():
    """Gives a guest's figures by name. Most guests keep one core busy, so two run at a time."""
    BUILD.mkdir(parents=True, exist_ok=True)
    run(need_program("i686-linux-gnu-gcc"), "-static", "-O2", "-Wall", "-Werror", "-Wno-psabi",
        "-D_GNU_SOURCE", "-o", CLIENT_32, *ROOT.glob("tests/vm/stress/*.c"))
    with ThreadPoolExecutor(2) as pool:
        runs = {name: pool.submit(run_guest, *how) for name, how in GUESTS.items()}
        yield lambda name: runs[name].result()
        pool.shutdown(cancel_futures=True)


def test_a_million_random_ioctls_leave_a_bystander_exact(figures):
    seen = figures("fuzzed")
    assert len(seen) == 11 and min(seen.values()) > 100, seen


def test_200_loads_and_unloads(figures):
    assert figures("cycled") == {"cycles": 200}


def test_each_allocation_and_user_copy_may_fail(figures):
    failures = figures("failures")
    assert len(failures) == 8 and min(failures.values()) >= 2, failures


@pytest.mark.exhaustive
def test_each_allocation_of_loading_may_fail_too():
    assert run_guest(DEBUG, "stress faults 1")["load"] > 100


def test_crowd_of_64_gets_right_totals_through_kills_sleep_resets_and_removal(figures):
    seen = figures("crowded")
    assert all(seen[name] for name in ("exact", "gaps", "records", "refusals", "removals_seen"))


def test_no_uninitialised_byte_reaches_a_64_bit_or_32_bit_client(figures):
    clients = figures("clients")
    assert clients["outputs_as_64_bit"] == clients["outputs_as_32_bit"] == 1
    assert clients["successes_of_0x10"] and clients["scribbles"] and clients["cycles"] == 1


@pytest.mark.parametrize("who", ["nobody", "root_without_capabilities", "root_of_a_namespace"])
def test_no_count_reaches_a_process_without_the_capability(figures, who):
    seen = figures("snoopers")
    ways = ("device", "perf", "holder_files", "holder_memory", "sysfs_or_debugfs", "log")
    assert {way: seen[f"{who}_{way}"] for way in ways} == dict.fromkeys(ways, 0)


def test_the_same_attempts_succeed_with_the_capability(figures):
    seen = figures("snoopers")
    assert seen["nobody_with_perfmon_device"] == seen["nobody_with_perfmon_perf"] == 1
    assert seen["root_holder_files"] == seen["root_holder_memory"] == 1
    assert seen["planted_sysfs_or_debugfs"] == seen["planted_log"] == 1
