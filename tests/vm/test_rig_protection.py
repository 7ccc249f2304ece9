# SPDX-License-Identifier: MIT
"""What a job may touch in the model. The ranges are those in the source of msm."""

from subprocess import CompletedProcess

import pytest

from support import guest
from vm.backends.steps import PATIENT_GPU
from vm.msm import tables
from vm.msm.scenarios import weight

pytestmark = [pytest.mark.guest, pytest.mark.deep]

RIG_FAILURE = 125


def violations(result: CompletedProcess[str]) -> list[str]:
    return [line.removeprefix("tests/vm/run: GPU model: an indirect buffer ")
            .removesuffix(", which msm protects")
            for line in result.stderr.splitlines() if line.startswith("tests/vm/run:")]


def values(lines: list[str]) -> list[int]:
    return [int(line.split()[1]) for line in lines]


def test_a5xx_ranges_are_aligned_powers_of_two() -> None:
    result = guest("msm-job 0xe8f=1 0xe90=1 0xcef 0xcf1 0xcf2", msm="a530", status=RIG_FAILURE)
    assert violations(result) == ["wrote register 0xe8f", "read register 0xcf1"]


def test_a6xx_has_read_only_closed_and_endless_ranges() -> None:
    result = guest("msm-job 0x4ff=1 0xae11=5 0x9623=1 0x9624=1 0x4ff 0xae11 0x97ff 0x9800 0x3ffff",
                   msm="a630", status=RIG_FAILURE)
    assert violations(result) == ["wrote register 0x4ff", "wrote register 0x9624",
                                  "read register 0x97ff", "read register 0x3ffff"]
    assert values(result.stdout.splitlines())[:2] == [0, 5]


@pytest.fixture(scope="module")
def a8xx() -> CompletedProcess[str]:
    """Reads every counter in our table around a burst, and then touches selects."""
    counters = " ".join(slot["lo"] for group in tables.load("a8xx")["groups"]
                        for slot in group["slots"])
    # An open stream keeps msm from zeroing the counters between the two jobs.
    return guest(f"""{PATIENT_GPU}
        gpu-model freeze
        perfcntr-cli --counter CP_ALWAYS_COUNT -o /dev/null -- sh -c '
            msm-job {counters}; gpu-model burst 1000; msm-job {counters}'
        msm-job 0xae85=3 0x9f00=3 0xcd8=3 0x8d1""", kernel="7.3", msm="x2-85", status=RIG_FAILURE)


def test_a8xx_selects_are_closed_to_jobs_but_for_vsc(
        a8xx: CompletedProcess[str]) -> None:
    assert violations(a8xx) == ["wrote register 0xae85", "wrote register 0x9f00",
                                "read register 0x8d1"]


def test_a_job_finds_each_a8xx_counter_where_our_table_has_it(
        a8xx: CompletedProcess[str]) -> None:
    slots = [(group["name"], index) for group in tables.load("a8xx")["groups"]
             for index in range(group["num"])]
    read = values(a8xx.stdout.splitlines()[:-1])
    gains = [(after - before) % 2**32 for before, after in zip(read, read[len(slots):])]
    # msm and the stream each keep CP_ALWAYS_COUNT, id 1, in one slot. The rest have id 0.
    assert gains == [1000 * weight(group, int((group, index) in {("CP", 0), ("CP", 13)}))
                     for group, index in slots]
