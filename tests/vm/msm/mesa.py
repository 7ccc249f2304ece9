# SPDX-License-Identifier: MIT
"""Mesa's own counter queries, as vk-client and gles-client make and print them."""

from vm.msm.scenarios import weight
from vm.msm.tables import countable_ids

TURNIP_QUERY = "with-mesa env TU_DEBUG=perfcraw vk-client query"
GL_QUERY = "with-mesa env FD_MESA_DEBUG=perfcntrs gles-client query"

Counts = dict[tuple[str, str], int]


def results(output: str) -> Counts:
    return {(group, name.removeprefix("PERF_")): int(count)
            for group, name, count in map(str.split, output.splitlines())}


def expected(generation: str, ticks: int) -> Counts:
    """What Mesa measures if its id for each name is the same as ours."""
    return {(group, name): ticks * weight(group, number)
            for (group, name), number in countable_ids(generation).items()}
