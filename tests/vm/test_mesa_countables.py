# SPDX-License-Identifier: MIT
"""Mesa measures each countable by name on the model, and the count tells which id it selected."""

import pytest

from support import guest
from vm.backends.steps import PATIENT_GPU
from vm.msm import mesa

pytestmark = [pytest.mark.guest, pytest.mark.deep]

TICKS = 100
# Mesa writes every select on the BR pipe, which reaches none of these. They have their twins' ids.
ONLY_ON_BV = {"BV_PC", "BV_VPC", "BV_HLSQ", "BV_TSE", "BV_RAS", "BV_LRZ"}


def measure(chip: str, query: str, status: int = 0) -> tuple[mesa.Counts, set[str]]:
    """Returns the counts, and what the rig reported."""
    result = guest(f"{PATIENT_GPU}\ngpu-model freeze; {query} {TICKS} PERF_", msm=chip,
                   options=["--mesa"], status=status)
    return mesa.results(result.stdout), {line for line in result.stderr.splitlines()
                                         if line.startswith("tests/vm/run:")}


def without(groups: set[str], counts: mesa.Counts) -> mesa.Counts:
    return {key: count for key, count in counts.items() if key[0] not in groups}


def test_freedreno_has_our_a5xx_countables() -> None:
    counts, _ = measure("a530", mesa.GL_QUERY)
    assert counts == mesa.expected("a5xx", TICKS)


def test_turnip_has_our_a6xx_countables_but_for_a_group_that_it_lacks() -> None:
    counts, _ = measure("a630", mesa.TURNIP_QUERY)
    assert counts == without({"CMP"}, mesa.expected("a6xx", TICKS))


def test_turnip_has_our_a7xx_countables_and_takes_the_drivers_slot() -> None:
    counts, reports = measure("a740", mesa.TURNIP_QUERY, status=125)
    expected = mesa.expected("a7xx", TICKS)
    assert counts.keys() == expected.keys()
    assert without(ONLY_ON_BV, counts) == without(ONLY_ON_BV, expected)
    assert reports == {
        "tests/vm/run: GPU model: an indirect buffer wrote the select of reserved slot CP 0"}
