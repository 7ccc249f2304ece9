# SPDX-License-Identifier: MIT
"""The metrics that need the time awake, on drivers that do and do not hide the GPU's sleep."""

import pytest
from pytest import approx

from support import guest_steps, json_lines

pytestmark = pytest.mark.guest

NEED_TIME_AWAKE = ["gpu_frequency", "gpu_busy", "average_preemption_delay", "kernel_load_cycles"]
SELECTION = " ".join(f"--metric {name}" for name in [*NEED_TIME_AWAKE, "gpu_busy_cycles"])
STEPS = {
    "dozing": """
        insmod perfcntr.ko; insmod perfcntr-sim.ko chip=a740 workload=dozing
        perfcntr-cli --device /dev/perfcntr0 --metric gpu_frequency --metric gpu_awake \\
            --format json 2> /dev/null
        rmmod perfcntr_sim""",
    "kgsl_a6xx": f"""
        insmod fake-kgsl.ko; P=/sys/module/fake_kgsl/parameters
        echo 1 > /sys/class/kgsl/kgsl-3d0/perfcounter
        echo 0x06030000 > $P/chip_id; echo 1 > $P/ticking
        perfcntr-cli {SELECTION} --duration 100ms --format json 2> /dev/null
        perfcntr-cli record {SELECTION} --counter CP_ALWAYS_COUNT --count 1 -o /tmp/run.db \\
            2> /dev/null
        perfcntr-cli eval /tmp/run.db --format json 2> /dev/null""",
    "listed_a6xx": "perfcntr-cli list metrics --format json",
    "listed_a7xx": """
        echo 0x43050a01 > /sys/module/fake_kgsl/parameters/chip_id
        perfcntr-cli list metrics --format json""",
}


@pytest.fixture(scope="module")
def rows():
    output_of = guest_steps("", STEPS)
    return lambda name: json_lines(output_of(name))


def test_a_gpu_that_sleeps_half_of_the_time_keeps_its_clock(rows):
    row, = rows("dozing")
    assert row["values"] == {"gpu_frequency": approx(600e6, rel=1e-4),
                             "gpu_awake": approx(50, abs=1)}


def test_an_a6xx_under_kgsl_gives_no_value_that_a_sleep_would_falsify(rows):
    live, recorded = rows("kgsl_a6xx")
    for row in live, recorded:
        assert row["status"] == dict.fromkeys(NEED_TIME_AWAKE, "missing_input")
        assert row["values"]["gpu_busy_cycles"] > 0


def test_the_list_says_why_and_only_on_a6xx(rows):
    def hidden(name):
        return {row["name"] for row in rows(name) if "KGSL hides" in (row["absent"] or "")}

    assert (hidden("listed_a6xx"), hidden("listed_a7xx")) == (set(NEED_TIME_AWAKE), set())
