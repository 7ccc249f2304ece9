# SPDX-License-Identifier: MIT
"""Globs and commas in a selection."""

import pytest

from support import cli, cli_json

DEVICE = ["--device", "sim:a630,clock=virtual"]


def selected(*arguments):
    return list(cli_json(*arguments)[0]["values"])


@pytest.fixture
def log(tmp_path):
    path = tmp_path / "log.csv"
    path.write_text('time,hit_a,hit_b,"x,y",x,y,a*\n1,1,10,5,6,7,8\n1,2,20,5,6,7,8\n')
    return path


def test_on_a_device():
    assert selected(*DEVICE, "--counter", "sp_icl1_*, CP_ALWAYS_COUNT", "--metric",
                    "texture_l?_miss,gpu_busy") == [
        "SP_ICL1_REQUESTS", "SP_ICL1_MISSES", "CP_ALWAYS_COUNT", "texture_l1_miss",
        "texture_l2_miss", "gpu_busy"]


def test_a_glob_leaves_out_what_the_chip_cannot_give():
    assert selected(*DEVICE, "--metric", "gpu_[ab]*") == ["gpu_busy", "gpu_busy_cycles"]


def test_a_glob_declares_a_files_columns_to_be_counts(log):
    rows = cli_json("eval", log, "--counter", "hit_*", "--summary")
    assert {row["name"]: row["total"] for row in rows} == {"hit_a": 3, "hit_b": 30}


def test_a_columns_own_name_comes_first(log):
    assert selected("eval", log, "--counter", "x,y", "--metric", "a*") == ["x,y", "a*"]
    assert selected("eval", log, "--metric", "y,x,hit_?") == ["y", "x", "hit_a", "hit_b"]


@pytest.mark.parametrize("option, message", [
    ("--counter=NO_*", "no counter like NO_*"), ("--metric=TP_*", "no metric like TP_*"),
    ("--metric=gpu_busy,", "empty name"), ("--metric=gpu_busy,gpu_bsy", "did you mean gpu_busy?"),
])
def test_what_matches_nothing_is_an_error(option, message):
    assert message in cli(*DEVICE, option, status=1).stderr
