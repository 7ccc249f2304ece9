# SPDX-License-Identifier: MIT
"""Which GPU the module sees in a device tree, and on which kernels it accepts it."""

import pytest

from support import BUILD, run


def decide(compatible, linux="6.12"):
    output = run(BUILD / "tests/vm/msm/msm-support", compatible, *linux.split(".")).stdout
    chip_id, verdict = output.strip().split(" ", 1)
    return int(chip_id, 16), verdict


@pytest.mark.parametrize("compatible, chip_id", [
    ("qcom,adreno-630.2", 0x06030002),
    ("qcom,adreno-512.0", 0x05010200),
    ("qcom,adreno-306.32", 0x03000620),
    ("amd,imageon-200.1", 0x02000001),
    ("qcom,adreno-43050a01", 0x43050a01),
    ("qcom,adreno-07000200", 0x07000200),
    ("qcom,adreno", 0),
    ("qcom,adreno-3xx", 0),
    ("qcom,adreno-630", 0),
    ("qcom,adreno-gmu-630.2", 0),
    ("qcom,kgsl-3d0", 0),
])
def test_chip_id_comes_from_the_compatible_string(compatible, chip_id):
    assert decide(compatible)[0] == chip_id


@pytest.mark.parametrize("chip, linux, verdict", [
    ("530.2", "6.1", "attaches"),
    ("530.2", "7.3", "attaches"),
    ("630.2", "7.1", "attaches"),
    ("630.2", "7.2", "msm hands out the counters itself"),
    ("43050a01", "6.18", "attaches"),
    ("43051401", "6.17", "attaches"),
    ("43051401", "6.18", "powers off between frames"),
    ("43050c01", "7.1", "powers off between frames"),
    ("43050c01", "7.2", "msm hands out the counters itself"),
    ("44050a01", "7.1", "use Linux 7.2"),
    ("44050a01", "7.2", "msm hands out the counters itself"),
    ("420.0", "6.12", "no tables"),
])
def test_module_declines_where_it_cannot_be_safe(chip, linux, verdict):
    assert verdict in decide(f"qcom,adreno-{chip}", linux)[1]
