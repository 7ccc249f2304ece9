# SPDX-License-Identifier: MIT
"""The modules under abuse, on the debug kernel. The checks themselves are in tests/vm/stress."""

import pytest

from support import BUILD, ROOT, guest, need_program, run

pytestmark = [pytest.mark.guest, pytest.mark.deep]

SECRET = 0x7E57C0DE5EC2E7


def on_debug_kernel(script):
    """Runs a script that prints figures as "NAME NUMBER" lines."""
    text = guest(f"set -e\n{script}", kernel="debug", options=["--timeout", "1500"],
                 timeout=3000).stdout
    return {name: int(number) for name, number in map(str.split, text.splitlines())}


def test_crowd_of_64_gets_right_totals_through_kills_sleep_resets_and_removal():
    seen = on_debug_kernel("stress crowd 300")
    assert all(seen[name] for name in ("exact", "gaps", "records", "refusals", "removals_seen"))


def test_a_million_random_ioctls_leave_a_bystander_exact():
    seen = on_debug_kernel("stress fuzz 1000000")
    assert len(seen) == 11 and min(seen.values()) > 100, seen


def test_each_allocation_and_user_copy_may_fail():
    failures = on_debug_kernel("stress faults")
    assert len(failures) == 8 and min(failures.values()) >= 2, failures


def test_200_loads_and_unloads():
    assert on_debug_kernel("stress cycles 200") == {"cycles": 200}


@pytest.fixture(scope="module")
def clients():
    """Checks outputs as a 64-bit and a 32-bit client, then looks for a count without the right."""
    client = BUILD / "stress-32"
    BUILD.mkdir(parents=True, exist_ok=True)
    run(need_program("i686-linux-gnu-gcc"), "-static", "-O2", "-Wall", "-Werror", "-Wno-psabi",
        "-D_GNU_SOURCE", "-o", client, *ROOT.glob("tests/vm/stress/*.c"))
    return on_debug_kernel(f"""
        stress outputs; "{client}" outputs; "{client}" fuzz 20000 2; "{client}" cycles 1
        SECRET={SECRET} sh "{ROOT}/tests/vm/stress/snoop.sh" """)


def test_no_uninitialised_byte_reaches_a_64_bit_or_32_bit_client(clients):
    assert clients["outputs_as_64_bit"] == clients["outputs_as_32_bit"] == 1
    assert clients["successes_of_0x10"] and clients["scribbles"] and clients["cycles"] == 1


@pytest.mark.parametrize("who", ["nobody", "root_without_capabilities", "root_of_a_namespace"])
def test_no_count_reaches_a_process_without_the_capability(clients, who):
    ways = ("device", "perf", "holder_files", "holder_memory", "sysfs_or_debugfs", "log")
    assert {way: clients[f"{who}_{way}"] for way in ways} == dict.fromkeys(ways, 0)


def test_the_same_attempts_succeed_with_the_capability(clients):
    assert clients["nobody_with_perfmon_device"] == clients["nobody_with_perfmon_perf"] == 1
    assert clients["root_holder_files"] == clients["root_holder_memory"] == 1
    assert clients["planted_sysfs_or_debugfs"] == clients["planted_log"] == 1
