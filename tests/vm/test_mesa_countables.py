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


def measure(chip: str, query: str) -> mesa.Counts:
    script = f"{PATIENT_GPU}\ngpu-model freeze; {query} {TICKS} ''"
    return mesa.results(guest(script, msm=chip, options=["--mesa"]).stdout)


def groups_of(counts: mesa.Counts) -> set[str]:
    return {group for group, _ in counts}


def without(groups: set[str], counts: mesa.Counts) -> mesa.Counts:
    return {key: count for key, count in counts.items() if key[0] not in groups}


def test_freedreno_has_our_a5xx_countables() -> None:
    counts = measure("a530", mesa.GL_QUERY)
    assert counts == mesa.expected("a5xx", TICKS)


def test_turnip_has_our_a6xx_countables() -> None:
    counts = measure("a630", mesa.TURNIP_QUERY)
    # CMP came with Mesa 26.2.
    assert counts == without({"CMP"} - groups_of(counts), mesa.expected("a6xx", TICKS))


def test_turnip_has_our_a7xx_countables() -> None:
    counts = measure("a740", mesa.TURNIP_QUERY)
    expected = mesa.expected("a7xx", TICKS)
    # From Mesa 26.3, Turnip lists no group of the binning pipe.
    unlisted = groups_of(expected) - groups_of(counts)
    assert all(group.startswith("BV_") for group in unlisted)
    assert counts.keys() == without(unlisted, expected).keys()
    assert without(ONLY_ON_BV, counts) == without(ONLY_ON_BV | unlisted, expected)
