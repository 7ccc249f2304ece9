# SPDX-License-Identifier: MIT
"""The msm back end against Linux 7.3's real DRM_MSM_PERFCNTR_CONFIG, on the modelled GPU."""

import re

import pytest

from support import json_lines
from vm.backends.steps import PATIENT_GPU, Steps
from vm.msm import tables
from vm.msm.scenarios import weight as model_weight

pytestmark = [pytest.mark.guest, pytest.mark.deep]

# What one tick of the model adds: 5000 - 160 * GROUP - id.
WEIGHTS = {"SP_BUSY_CYCLES": 3240, "CP_ALWAYS_COUNT": 5000, "SP_ALU_WORKING_CYCLES": 3239,
           "TP_BUSY_CYCLES": 3400, "HLSQ_BUSY_CYCLES": 4360}
TWINS = {"BV_SP.SP_BUSY_CYCLES": 1000, "BV_HLSQ.HLSQ_BUSY_CYCLES": 1800}
# There id 0 counts nothing, and the others have moved up.
A8XX_WEIGHTS = {"SP_BUSY_CYCLES": 3239, "CP_ALWAYS_COUNT": 4999, "SP_ALU_WORKING_CYCLES": 3238,
                "TP_BUSY_CYCLES": 3399, "BV_SP.SP_BUSY_CYCLES": 999}
STAT = "perfcntr-cli --format json"
GENERATIONS = {"a630": "a6xx", "a740": "a7xx", "x2-85": "a8xx"}
POWER_OFF = "until gpu-model stats | grep -q 'powered 0'; do sleep 0.1; done"


def options(names):
    return " ".join(f"--counter {name}" for name in names)


def all_groups(chip: str) -> str:
    groups = tables.load(GENERATIONS[chip])["groups"]
    return " ".join(f"--group {group['name']}" for group in groups)


def steps(chip, weights):
    return {
        "main_job": f"echo 1500 > $DELAY; {STAT} --group SP --duration 4s",
        "self_test": "perfcntr-cli doctor --self-test",
        "burst": f"""
            gpu-model freeze
            {STAT} {options(weights)} -- sh -c "gpu-model burst 1000000
                msm-client submit; msm-client submit; gpu-model burst 2000000"
            gpu-model thaw""",
        "every_counter": f"""
            gpu-model freeze
            {STAT} {all_groups(chip)} --all --replay -- gpu-model burst 1000
            gpu-model thaw""",
        # Under sudo the user is looked up between the fork and the exec. A FIFO stalls that until
        # it has a writer, which must stay: a second lookup may find the FIFO just before it goes.
        "slow_exec": f"""
            echo 1500 > $DELAY; gpu-model freeze
            mv /etc/passwd /etc/users; mkfifo /etc/passwd
            SUDO_UID=1000 SUDO_GID=1000 {STAT} --counter SP_BUSY_CYCLES -- true &
            await '[ $(pidof perfcntr-cli | wc -w) = 2 ]' && sleep 2.5 && gpu-model burst 1000
            exec 3<> /etc/passwd; mv /etc/users /etc/passwd
            wait $!
            gpu-model thaw""",
        "stream": f"{STAT} {options(weights)} --interval 1ms --duration 1s",
        "passes": f"{STAT} --group VSC --all --duration 3s",
        "second_process": """
            perfcntr-cli --counter SP_BUSY_CYCLES -o /tmp/first -- sh -c \\
                "perfcntr-cli --counter TP_BUSY_CYCLES || echo status \\$?" """,
        "suspend": f"""
            backend-measure "echo 1 > $DELAY; {POWER_OFF}; echo 20000 > $DELAY" SP_BUSY_CYCLES""",
        "hang": f"""
            gpu-model stats > /tmp/stats
            {STAT} {options(weights)} --interval 50ms -- sh -c "sleep 0.5; gpu-model hang
                msm-client submit; msm-client submit; sleep 2; gpu-model stats >> /tmp/stats" """,
        "hang_stats": "cat /tmp/stats",
        "sleeps_afterwards": f"echo 66 > $DELAY; {POWER_OFF}",
        "unprivileged": """
            cp $(command -v perfcntr-cli) /tmp/cli; chmod 666 /dev/dri/renderD128
            fails as_user /tmp/cli doctor; fails as_user /tmp/cli --group SP""",
        "perfmon": """
            setpriv --reuid 1000 --inh-caps +perfmon --ambient-caps +perfmon \\
                /tmp/cli --counter SP_BUSY_CYCLES --duration 100ms --format json""",
        "beside_the_module": """
            insmod perfcntr.ko; insmod perfcntr-sim.ko; perfcntr-cli doctor""",
    }


@pytest.fixture(scope="module", params=["a630", "a740", "x2-85"])
def chip(request):
    return request.param


@pytest.fixture(scope="module")
def weights(chip):
    return {"a630": WEIGHTS, "a740": WEIGHTS | TWINS, "x2-85": A8XX_WEIGHTS}[chip]


@pytest.fixture(scope="module")
def step(chip, weights):
    return Steps(steps(chip, weights), before_each=PATIENT_GPU, kernel="7.3", msm=chip)


def test_group_sp_counts_on_an_idle_gpu_with_no_module(step, weights):
    row, = json_lines(step("main_job"))
    assert row["values"]["SP_BUSY_CYCLES"] > 0 and not row["simulated"]
    assert row["values"]["SP_BUSY_CYCLES"] % weights["SP_BUSY_CYCLES"] == 0


def test_self_test_passes(step, chip):
    # The modelled a8xx has all four slices, which make it an x2-90.
    name = chip.replace("x2-85", "x2-90")
    assert f"through the msm back end: {name} GPU" in step("self_test")
    assert " 0 failed, 0 skipped" in step("self_test")


def test_bursts_are_counted_exactly_across_context_switches(step, weights):
    row, = json_lines(step("burst"))
    assert row["values"] == {name: 3000000 * weight for name, weight in weights.items()}


def test_every_counter_of_every_group_is_exact(step, chip):
    row, = json_lines(step("every_counter"))
    expected = {f"{group}.{name}" if group.startswith("BV_") else name:
                1000 * model_weight(group, number)
                for (group, name), number in tables.countable_ids(GENERATIONS[chip]).items()}
    assert {name: row["values"].get(name) for name in expected} == expected
    assert not row["status"].keys() & expected.keys()


def test_the_gpu_stays_awake_while_a_command_is_slow_to_start(step, weights):
    row, = json_lines(step("slow_exec"))
    assert (row["values"], row["status"]) == (
        {"SP_BUSY_CYCLES": 1000 * weights["SP_BUSY_CYCLES"]}, {})


def test_stream_keeps_each_counter_in_its_column(step, weights):
    rows = json_lines(step("stream"))
    counted = [row for row in rows if not row["status"]]
    assert counted
    assert all(row["values"][name] % weight == 0
               for row in counted for name, weight in weights.items())
    assert all(a["time_ns"] + b["duration_ns"] == b["time_ns"] for a, b in zip(rows, rows[1:]))


def test_passes_take_turns_on_the_one_stream(step):
    row, = json_lines(step("passes"))
    counters = [name for name in row["values"] if name.startswith("VSC_")]
    assert len(counters) > 2
    assert all(row["values"][name] > 0 and row["status"][name] == "scaled" for name in counters)


def test_a_second_process_is_told_why_it_cannot_measure(step):
    assert "one counter stream at a time" in step("second_process")
    assert "status 1" in step("second_process")


def test_a_suspend_between_two_reads_is_reported(step):
    assert step.counts("suspend") == {"SP_BUSY_CYCLES": "asleep"}


def test_a_hang_is_recovered_while_streaming_and_the_interval_marked(step, weights):
    before, after = map(int, re.findall(r"resets (\d+)", step("hang_stats")))
    assert after > before and "hung 1" not in step("hang_stats")
    rows = json_lines(step("hang"))
    assert any(row["status"] for row in rows) and not rows[-1]["status"]
    assert all(row["values"][name] % weight == 0
               for row in rows if not row["status"] for name, weight in weights.items())


def test_the_gpu_sleeps_again_afterwards(step):
    assert step("sleeps_afterwards") == ""


def test_cap_perfmon_is_needed_and_is_enough(step):
    assert re.search(r"Fix: +sudo setcap cap_perfmon\+ep /tmp/cli", step("unprivileged"))
    assert "SYSPROF" not in step("unprivileged")
    assert json_lines(step("perfmon"))[0]["values"]["SP_BUSY_CYCLES"] > 0


def test_the_stream_is_preferred_to_a_simulated_node(step):
    assert "Using /dev/dri/renderD128 through the msm back end" in step("beside_the_module")
