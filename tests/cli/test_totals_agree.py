# SPDX-License-Identifier: MIT
"""One run gives the same totals, or none, however it was saved and at whatever interval."""

import itertools
import random

import pytest
from support import cli, cli_json

SELECTIONS = [
    ["--group=SP"], ["--preset=overview"], ["--preset=texture", "--counter=TP_BUSY_CYCLES"],
    ["--group=VSC", "--all"], ["--group=SP", "--all"], ["--all"],
    ["--counter=SP_BUSY_CYCLES", "--expr=hz=CP_ALWAYS_COUNT/time", "--expr=each=1/time",
     "--expr=idle=2*CP_ALWAYS_COUNT-SP_BUSY_CYCLES", "--expr=ms=1000*time",
     "--expr=share=SP_BUSY_CYCLES/CP_ALWAYS_COUNT"],
]


def random_run(seed):
    rng = random.Random(seed)
    first, second = sorted(rng.sample(range(20, 980), 2))
    faults = rng.choice(["", f",at={first}ms:reset", f",at={first}ms:sleep,at={second}ms:wake",
                         f",at={first}ms:reset,at={second}ms:reset"])
    device = f"sim:{rng.choice(['a530', 'a630', 'a740', 'a830'])},clock=virtual,seed={seed}{faults}"
    rows = rng.choice([["--replay", "--", "true"],
                       *(["--duration=1s", f"--interval={ms}ms"] for ms in (50, 125, 300))])
    return ["--device", device, *SELECTIONS[seed % len(SELECTIONS)], *rows], rng


def summary(path, *args):
    return {row["name"]: row for row in cli_json("eval", path, "--summary", *args)}


@pytest.mark.parametrize("seed", range(42))
def test_totals_agree(tmp_path, seed):
    run, rng = random_run(seed)
    live = cli_json(*run)
    names = list(live[0]["values"])
    paths = [tmp_path / f"run.{extension}" for extension in ("db", "csv", "json")]
    for path in paths:
        cli("-o", path, *run)
    recorded = summary(paths[0])
    assert any(recorded[name]["total"] for name in names)

    # Where nothing is missing, a counter's total is known without the code under test.
    for name in names:
        if name.isupper() and not any(name in row["status"] for row in live):
            assert recorded[name]["total"] == sum(row["values"][name] for row in live)
        if len(live) == 1:
            assert recorded[name]["total"] == live[0]["values"][name]

    for path in paths:
        again = cli_json("eval", path)
        assert [[row["values"][name] for name in names] for row in again] == [
            list(row["values"].values()) for row in live]
        coarser = f"--interval={rng.choice([100, 250, 400, 5000])}ms"
        cli("eval", path, coarser, "-o", tmp_path / "coarse.csv", "--force")
        for found in (summary(path), summary(path, coarser), summary(tmp_path / "coarse.csv")):
            for name in names:
                if found[name]["total"] is not None:
                    assert found[name]["total"] == pytest.approx(recorded[name]["total"],
                                                                 rel=1e-9), (path.name, name)


@pytest.mark.parametrize("chip", ["a530", "a630", "a740", "a830"])
def test_every_built_in_metric_has_a_total(tmp_path, chip):
    cli("--device", f"sim:{chip},clock=virtual", "--all", "--interval=250ms", "-o",
        tmp_path / "run.db", "--count=4")
    rows = summary(tmp_path / "run.db").values()
    assert len(rows) > 50
    assert [row["name"] for row in rows if row["rows"] and row["total"] is None] == []


@pytest.mark.parametrize("seed", range(6))
def test_a_cut_inside_a_row_of_several_passes_goes_by_the_rows_middle(tmp_path, seed):
    """The rows have so many samples that some lie across two of the reader's blocks."""
    rng = random.Random(seed)
    run = ["--device=sim:a630,clock=virtual", "--group=SP", "--all", "--interval=100ms",
           "--count=60"]
    counts = [row["values"]["SP_BUSY_CYCLES"] for row in cli_json(*run)]
    start, end = sorted(rng.sample(range(1, 6000, 60), 2))
    kept = [row for row in range(60) if start <= 100 * row + 50 < end + 100]
    for extension in ("db", "csv", "json"):
        cli("-o", path := tmp_path / f"run.{extension}", *run)
        cut = (f"--from={start}ms", f"--to={end + 100}ms", "--counter=SP_BUSY_CYCLES")
        assert [row["row"] for row in cli_json("eval", path, *cut)] == kept
        assert summary(path, *cut)["SP_BUSY_CYCLES"]["total"] == pytest.approx(
            sum(counts[row] for row in kept))
        assert [row["duration_ns"] for row in cli_json("eval", path, "--interval=140ms")] == [
            10 ** 8 * len(list(rows))
            for _, rows in itertools.groupby(range(60), lambda row: (100 * row + 50) // 140)]


def test_no_ratio_is_made_of_saved_counts_whose_gaps_may_differ():
    text = "duration_ns,A,B\n1e9,,90\n1e9,1,2\n1e9,70,\n"
    saved = cli("eval", "-", "--sum=*", "--interval=3s", "--format=csv", input=text).stdout
    [row] = cli_json("eval", "-", "--expr=q=A/B", "--expr=rate=A/time", input=saved)
    assert row["values"] == {"q": None, "rate": pytest.approx(35.5)}


def test_no_row_of_json_is_lost_to_other_output():
    text = '{"values":{"A":1}}\nloading\nloading...{"values":{"A":5}}\n{"values":{"A":7}}\n'
    assert ":3: the row does not start" in cli("eval", "-", input=text, status=1).stderr


@pytest.mark.parametrize("rows", [",\n1e9,1\n", "1e9,1\n,\n"], ids=["first", "last"])
def test_a_gap_of_unknown_length_is_an_average_row_wherever_it_is(rows):
    text = "B,duration_ns,A\n" + "".join("1," + row for row in rows.splitlines(keepends=True))
    [line] = cli_json("eval", "-", "--summary", "--counter=A", input=text)
    assert (line["total"], line["status"], line["share"]) == (1, "partial", pytest.approx(0.5))
