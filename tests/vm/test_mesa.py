# SPDX-License-Identifier: MIT
"""Real Turnip and freedreno GL on the real msm: programs of known size, and rivals for slots."""

from functools import cache
from typing import NamedTuple

import pytest

from support import json_lines
from vm.backends.steps import PATIENT_GPU, Steps
from vm.msm import mesa
from vm.msm.scenarios import weight

pytestmark = pytest.mark.guest


class System(NamedTuple):
    kernel: str
    chip: str

    @property
    def busy_weight(self) -> int:
        return int(weight("SP", 1 if self.chip == "x2-85" else 0))

    @property
    def programs(self) -> dict[str, int]:
        """Gives the ticks of each command. Turnip has no a5xx, and Mesa 22 no headless surface."""
        ticks = {"gles-client draw 100 7": 700}
        if self.chip != "a530":
            ticks["vk-client submit 1000 5"] = 5000
            ticks["vk-client draw 11 4"] = 44
        if self.chip != "a530" and self.kernel != "6.1":
            ticks["vk-client present 30 6"] = 180
        return ticks


QUICK = System("6.12", "a740")
# Through the module on 6.12, and through msm's stream on 7.3.
WITH_TURNIP_QUERIES = [QUICK, System("6.12", "a630"), System("7.3", "a630"), System("7.3", "a740")]
SYSTEMS = [*WITH_TURNIP_QUERIES, System("6.12", "a530"), System("6.1", "a630"),
           System("7.3", "x2-85")]

STAT = "perfcntr-cli --format json --counter SP_BUSY_CYCLES --counter TP_BUSY_CYCLES"
QUERY_TICKS = 1000
# Mesa takes the lowest slots and we the highest, so it must fill a group to reach ours.
FEW, ALL = "PERF_SP_WAVE_CONTEXT", "PERF_SP_"


def on(systems: list[System]) -> pytest.MarkDecorator:
    return pytest.mark.parametrize("system", [
        pytest.param(system, id="-".join(system), marks=[] if system == QUICK else pytest.mark.deep)
        for system in systems])


def beside_queries(prefix: str, options: str = "", then: str = "true") -> str:
    return f"""
        gpu-model stats > /tmp/stats
        {STAT} {options} -- sh -c '
            {mesa.TURNIP_QUERY} {QUERY_TICKS} {prefix} > /tmp/rival 2> /tmp/refusal; {then}'
        gpu-model stats >> /tmp/stats"""


@cache
def boot(system: System) -> Steps:
    steps = {"programs": "\n".join(f"{STAT} -- su nobody -c 'with-mesa {command}'"
                                   for command in system.programs)}
    if system in WITH_TURNIP_QUERIES:
        for name, script in {
            "neighbour": beside_queries(FEW),
            "thief": beside_queries(ALL, then="gpu-model burst 7"),
            # The bursts go on until a row shows that the slot has been won back.
            "intervals": beside_queries(ALL, "--interval 20ms -o /tmp/rows", then="""
                for _ in $(seq 100); do
                    gpu-model burst 7; sleep 0.3
                    ! grep -q ":$((7 * 3240))," /tmp/rows || break
                done""") + "; cat /tmp/rows",
        }.items():
            steps |= {name: script, f"{name}_rival": "cat /tmp/rival",
                      f"{name}_refusal": "cat /tmp/refusal",
                      f"{name}_ticks": "sed -n 's/^ticks //p' /tmp/stats"}
    load = "" if system.kernel == "7.3" else "[ -e /sys/module/perfcntr ] || insmod perfcntr.ko"
    return Steps(steps, before_each=f"{PATIENT_GPU}\ngpu-model freeze\n{load}",
                 kernel=system.kernel, msm=system.chip, options=["--mesa"])


def ticks_of(system: System, step: str) -> int:
    before, after = map(int, boot(system)(f"{step}_ticks").split())
    assert after > before
    return after - before


def was_refused(system: System, step: str) -> bool:
    """From Mesa 26.2, Turnip asks msm for its slots, and so cannot take those of msm's stream."""
    refusal = boot(system)(f"{step}_refusal")
    if refusal:
        assert system.kernel == "7.3" and step != "neighbour" and "vkCreateQueryPool" in refusal
    return bool(refusal)


@on(SYSTEMS)
def test_any_users_workgroups_and_vertices_are_counted_exactly(system: System) -> None:
    rows = json_lines(boot(system)("programs"))
    assert [(row["values"]["SP_BUSY_CYCLES"], row["status"]) for row in rows] == [
        (ticks * system.busy_weight, {}) for ticks in system.programs.values()]


@on(WITH_TURNIP_QUERIES)
def test_a_query_in_other_slots_spoils_nothing(system: System) -> None:
    row, = json_lines(boot(system)("neighbour"))
    assert row["status"] == {}
    assert row["values"]["SP_BUSY_CYCLES"] == ticks_of(system, "neighbour") * system.busy_weight


@on(WITH_TURNIP_QUERIES)
def test_a_query_for_our_slot_is_refused_or_marks_that_total_alone(system: System) -> None:
    row, = json_lines(boot(system)("thief"))
    ticks = ticks_of(system, "thief")
    assert row["values"]["TP_BUSY_CYCLES"] == ticks * weight("TP", 0)
    if was_refused(system, "thief"):
        assert (row["values"]["SP_BUSY_CYCLES"], row["status"]) == (ticks * system.busy_weight, {})
    else:
        assert row["status"].keys() == {"SP_BUSY_CYCLES"}


@on(WITH_TURNIP_QUERIES)
def test_each_interval_beside_a_thief_is_exact_or_marked(system: System) -> None:
    rows = json_lines(boot(system)("intervals"))
    has_theft = any(row["status"] == {"SP_BUSY_CYCLES": "stolen"} for row in rows)
    assert has_theft != was_refused(system, "intervals")
    counts = [row["values"] for row in rows if not row["status"]]
    assert any(count["SP_BUSY_CYCLES"] == 7 * system.busy_weight for count in counts)
    assert all(count["SP_BUSY_CYCLES"] % system.busy_weight == 0 for count in counts)


@on(WITH_TURNIP_QUERIES)
@pytest.mark.parametrize("step", ["neighbour", "thief", "intervals"])
def test_mesas_own_results_are_unharmed(system: System, step: str) -> None:
    measured = mesa.results(boot(system)(f"{step}_rival"))
    expected = mesa.expected(f"{system.chip[:2]}xx", QUERY_TICKS)
    assert bool(measured) != was_refused(system, step)
    assert measured == {key: expected[key] for key in measured}
