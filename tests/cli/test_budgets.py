# SPDX-License-Identifier: MIT
"""A budget is met only if the rows show it. test_run.py has the limits themselves."""

import pytest
from support import cli


def verdict(text, budget, *options, met):
    return cli("eval", "-", "--budget", budget, *options, input=text, status=int(not met)).stderr


@pytest.mark.parametrize("budget", ["A<=5", "p95:A<=5", "mean:A<=5", "total:A<=5"])
def test_an_empty_cell_cannot_be_checked(budget):
    assert "50% of the rows" in verdict("A,B\n1,1\n,1\n", budget, "--sum=A", met=False)


def test_a_percentage_that_is_out_of_range_cannot_be_checked():
    text = "CP_ALWAYS_COUNT,CP_BUSY_CYCLES\n100,50\n100,150\n"
    assert "50% of the rows" in verdict(text, "gpu_busy<=90", "--arch=a630", met=False)


def test_one_long_row_with_a_gap_fails_a_total():
    text = "duration_ns,A\n" + "1,1\n" * 40 + "60,\n"
    assert "60% of the run is missing" in verdict(text, "total:A<=50", "--sum=A", met=False)


def test_a_ratio_of_nothing_is_no_gap():
    assert "is met" in verdict("A,B\n1,2\n0,0\n", "x<=0.5", "--expr=x=A/B", met=True)


def test_a_name_in_its_own_case_wins():
    text = '{"values":{"a":1,"A":9}}\n'
    assert "it is 9" in verdict(text, "A<=5", met=False)
