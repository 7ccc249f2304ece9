# SPDX-License-Identifier: MIT
"""Rows of totals and averages that a spreadsheet's user has added to a plain table."""

import pytest

from support import cli, json_lines

NAMED = "name,hits\nfill,11\nsort,32\nscan,7\n"


def total(content, name="hits"):
    result = cli("eval", "-", "--sum=*", "--summary", "--format=json", input=content)
    return {line["name"]: line["total"] for line in json_lines(result.stdout)}[name], result.stderr


@pytest.mark.parametrize("content", [
    "id,name,hits\n1,fill,11\n2,sort,32\n3,scan,7\n,Total,50\n",
    "id,name,hits\n1,fill,11\n2,sort,32\n3,scan,7\n,,50\n",
    "hits,name\n11,fill\n32,sort\n7,scan\n50,Total\n",
    NAMED + "Total hits,50\n", NAMED + "TOTAL (3 rows),50\n", NAMED + "Average,17\n",
    NAMED + "Max,32\nMin,7\n", NAMED + "Mean,16.67\nStdDev,13.4\nCount,3\n"])
def test_a_summary_is_left_out_wherever_its_label_is(content):
    value, notes = total(content)
    assert value == 50 and ":5: this row sums up those above it, and is left out" in notes


@pytest.mark.parametrize("content", [NAMED + "Gesamt,50\n", "id,hits\n1,11\n2,32\n3,7\n,50\n"])
def test_a_sum_without_a_known_label_is_counted_with_a_note(content):
    value, notes = total(content)
    assert value == 100 and ":5: this row has the sum of those above it" in notes


@pytest.mark.parametrize("content, expected", [
    ("name,hits,size\nmul,11,64\nsum,32,64\n", 43),
    ("name,hits,size\nmul,11,64\nsum,32,64\ndiv,1,64\n", 44),
    ("name,hits,size\nmul,11,64\nadd,12,64\nmax,5,64\n", 28),
    (NAMED + "total energy,9\n", 59)])
def test_a_kernel_that_is_named_like_a_summary_is_kept(content, expected):
    assert total(content) == (expected, "")


def test_a_total_above_other_rows_is_named_as_the_cause():
    content = NAMED.replace("fill", "Total")
    assert ":2: this line is named like a total" in cli("eval", "-", input=content, status=1).stderr


@pytest.mark.parametrize("rows, expected", [
    ("add,4\nmul,4\ndiv,20\nmin,4\nmax,4\nsqrt,9\n", 45), ("add,4\nmul,4\nmax,4\n", 12)])
def test_an_instruction_called_min_or_max_may_cost_what_another_does(rows, expected):
    assert total("op,hits\n" + rows) == (expected, "")
