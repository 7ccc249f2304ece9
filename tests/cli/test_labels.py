# SPDX-License-Identifier: MIT
"""A program's rows, which nest and overlap: cutting them by time, and adding them up."""

import json
import re

import pytest

from cli.test_frames import VIRTUAL
from cli.test_run import CYCLES, LAP, client
from support import cli, cli_json


def saved(tmp_path, kind, *rows):
    """Each row is its name after its parent's, its process, its start and end in s, and its A."""
    run = {"kind": kind, "own_work": True,
           "columns": {"A": {"is": "count"}, "gpu_busy": {"is": "level"}}}
    path = tmp_path / "rows.json"
    path.write_text("".join(json.dumps({
        "row": row, "kind": kind, "scope": name.rpartition("/")[2],
        "parent": name.rpartition("/")[0], "pid": pid, "chip": "a630", "simulated": True,
        "time_ns": (10 + end) * 10**9, "duration_ns": (end - start) * 10**9,
        "values": {"A": count, "gpu_busy": 100}, "status": {}, **({} if row else {"run": run})
    }) + "\n" for row, (name, pid, start, end, count) in enumerate(rows)))
    return path


def counts(*arguments):
    return [row["values"]["A"] for row in cli_json("eval", *arguments)]


def test_a_cut_keeps_a_long_row_that_ends_after_a_later_one(tmp_path):
    frames = saved(tmp_path, "frame", ("frame", 1, 0, 2, 1), ("frame", 1, 2, 5, 2),
                   ("frame", 2, 0, 5, 4))
    assert (counts(frames, "--to=3s"), counts(frames, "--from=3s")) == ([1, 4], [2])
    labels = saved(tmp_path, "label", ("o/a", 1, 0, 1, 1), ("o/b", 1, 3, 4, 2), ("o", 1, 0, 4, 4))
    assert (counts(labels, "--to=3s"), counts(labels, "--from=3s")) == ([1, 4], [2])


def test_labels_that_differ_only_in_blanks_stay_apart_in_csv(tmp_path):
    totals = {"a": 1, " a": 2, "a ": 4, "a\t": 8, " ": 16, " =a": 32}
    labels = saved(tmp_path, "label",
                   *((name, 1, i, i + 1, count) for i, (name, count) in enumerate(totals.items())))
    cli("eval", labels, "-o", tmp_path / "rows.csv")
    lines = cli_json("eval", tmp_path / "rows.csv", "--summary", "--by=label", "--metric=A")
    assert {line["scope"]: line["total"] for line in lines} == totals


def test_a_label_inside_its_namesake_counts_once_under_that_name():
    """The virtual clock moves a lap from each mark to the next, and there are eight marks."""
    lines = cli_json("run", *VIRTUAL, *CYCLES, "--by=label", "--summary", "--", *client("gl", 1),
                     "a", "b", "a", "a")
    assert {line["scope"]: round(line["total"] / LAP) for line in lines
            if line["name"] == "CP_ALWAYS_COUNT"} == {"a": 7, "b": 5, "a'2": 3, "a'3": 1}


@pytest.mark.parametrize("cut, total, status, share", [
    ([], 4 + 16, "partial", 8 / 10), (["--to=10s"], 4 + 16, "ok", 1),
    (["--from=3s", "--to=10s"], 16, "partial", 4 / 5)])
def test_a_total_says_that_an_outer_label_has_no_row(tmp_path, cut, total, status, share):
    path = saved(tmp_path, "label", ("m/a", 1, 0, 1, 1), ("m/b", 1, 3, 4, 2), ("o/m", 1, 0, 4, 3),
                 ("o", 1, 0, 4, 4), ("o/a", 2, 10, 12, 32), ("o/a", 1, 5, 6, 8), ("o", 1, 5, 9, 16))
    [line] = cli_json("eval", path, "--summary", "--metric=A", *cut)
    assert (line["total"], line["status"], line["share"]) == (total, status, pytest.approx(share))
    assert ("of GPU time (" in cli("explain", path, *cut).stdout) == (status == "ok")


def test_a_run_that_stops_inside_a_label_has_a_partial_total():
    table = cli("run", *VIRTUAL, *CYCLES, "--by=label", "--count=3", "--", *client("gl", 2)).stdout
    total, share = re.search(r"([\d,]+) +cycles +partial: covers (\d+)%", table).groups()
    assert (int(total.replace(",", "")), share) == (pytest.approx(3 * LAP, abs=6), "75")


def test_a_label_whose_parent_began_in_the_warm_up_is_in_the_total(tmp_path):
    """The first scene begins at 0 ms, and the group inside it one lap later."""
    path = tmp_path / "run.json"
    cli("run", *VIRTUAL, *CYCLES, "--by=label", "--from=10ms", "-o", path, "--", *client("gl", 2))
    [line] = cli_json("eval", path, "--summary", *CYCLES)
    assert (line["rows"], line["total"]) == (3, pytest.approx(4 * LAP, abs=6))
