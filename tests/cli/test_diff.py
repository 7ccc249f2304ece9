# SPDX-License-Identifier: MIT
"""diff: what is compared, and when it fails a CI job."""

import statistics

import pytest
from cli.outputs import IDLE, SCENE, record, sql, write_csv
from support import cli, cli_json

RATIO = ("--sum=hits", "--sum=tries", "--expr", "ratio=hits/tries")


def changes(*args, **options):
    return {row["name"]: row for row in cli_json("diff", *args, **options)}


@pytest.fixture(scope="module")
def runs(tmp_path_factory):
    folder = tmp_path_factory.mktemp("runs")
    return [record(folder / name, "--preset=texture", "--duration=4s",
                   device=f"{SCENE},workload={name}") for name in ("scene", "tuned")]


@pytest.fixture
def tables(tmp_path):
    return (write_csv(tmp_path / "a.csv", hits=[10, 40], tries=[20, 80]),
            write_csv(tmp_path / "b.csv", hits=[10, 50, 60], tries=[100, 100, 100]))


def test_ratios_are_of_the_sums_and_amounts_are_per_row(tables):
    rows = changes(*tables, *RATIO, "--expr", "misses=tries-hits")
    assert rows["ratio"] == {
        "name": "ratio", "unit": "", "per": None, "a": 0.5, "a_spread": 0, "b": 0.4,
        "b_spread": pytest.approx(statistics.stdev([0.1, 0.5, 0.6])),
        "change_percent": pytest.approx(-20), "better": None, "verdict": "down", "status": "ok",
        "share": 1, "reason": None, "exceeded": False, "simulated": False}
    assert [rows["misses"][key] for key in ("per", "a", "b")] == ["row", 25, 60]
    assert changes(*tables, "--sum=*", "--per=run")["hits"]["b"] == 120


def test_length_interval_and_gaps_do_not_count_as_change(tmp_path):
    counter = "--counter=CP_ALWAYS_COUNT"
    a = record(tmp_path / "a", counter, "--duration=1s", device=IDLE)
    b = record(tmp_path / "b", counter, "--duration=3s", "--interval=500ms",
               device=IDLE + ",at=700ms:reset")
    row = changes(a, b)["CP_ALWAYS_COUNT"]
    assert (row["per"], row["verdict"], row["status"]) == ("second", "same", "partial")
    assert [row["a"], row["b"]] == pytest.approx([600e6, 600e6])


def test_a_longer_runtime_is_a_change(tmp_path):
    paths = [write_csv(tmp_path / f"{time}.csv", time=[time], hits=[60]) for time in (2, 3)]
    rows = changes(*paths, "--expr=ms=1000*time", "--expr=n=hits", "--sum=hits")
    assert [(row["per"], row["a"], row["b"]) for row in rows.values()] == [
        ("row", 2000, 3000), ("row", 60, 60)]


def test_frames_are_compared_per_frame(tmp_path):
    paths = [record(tmp_path / length, "--counter=CP_ALWAYS_COUNT", "--interval", length,
                    "--count", count) for length, count in (("20ms", 3), ("10ms", 7))]
    assert "needs frames" in cli("diff", *paths, "--per=frame", status=1).stderr
    for path in paths:
        sql(path, "UPDATE recording SET frames = 1, kind = 'frame'")
    row = changes(*paths)["CP_ALWAYS_COUNT"]
    assert (row["per"], row["a"], row["b"], row["change_percent"]) == ("frame", 12e6, 6e6, -50)


def test_saved_frames_of_other_passes_are_no_gaps(tmp_path):
    path = tmp_path / "frames.csv"
    path.write_text("row,scope,chip,simulated,drained,q,status\n" + "".join(
        f"{row},frame,a630,true,true," + (",q=missing_input\n" if row % 4 else f"{row},\n")
        for row in range(8)))
    row = changes(path, path, "--threshold=5%")["q"]
    assert (row["a"], row["status"], row["share"]) == (2, "scaled", 0.25)


def test_a_devices_gap_is_not_taken_for_a_missing_thread(tmp_path):
    for name, status in (("a", ""), ("b", "SP_BUSY_CYCLES=partial")):
        (tmp_path / name).write_text("row,scope,time_ns,duration_ns,chip,simulated,SP_BUSY_CYCLES,"
                                     f"status\n0,,1000,1000,a630,true,500,{status}\n")
    row = changes(tmp_path / "a", tmp_path / "b", "--threshold=5%")["SP_BUSY_CYCLES"]
    assert (row["status"], row["reason"]) == ("partial", None)


@pytest.mark.parametrize("a, b, options, passes", [
    ("5,", "5,", [], True), ("5,1", "5,", [], False), ("5,", "5,1", [], False),
    ("-,-", "-,-", [], False), ("5,", "5,", ["--counter=A", "--counter=B"], False),
    ("5,", "5,", ["--threshold=B=5%"], False)])
def test_what_neither_run_counted_fails_only_if_it_is_named_or_all_there_is(
        tmp_path, a, b, options, passes):
    for name, counts in (("a", a), ("b", b)):
        (tmp_path / name).write_text("".join(
            f"{count.strip('-') or '<not supported>'},,{event},1000,100.00,,\n"
            for event, count in zip("AB", counts.split(","))))
    gate = cli("diff", tmp_path / "a", tmp_path / "b", "--threshold=5%", *options,
               status=int(not passes))
    assert passes or "B cannot be compared: it has no value" in gate.stderr


def test_the_fix_is_better_and_undoing_it_fails_the_job(runs):
    scene, tuned = runs
    assert changes(scene, tuned)["texture_l1_miss"]["verdict"] == "better"
    cli("diff", scene, tuned, "--threshold", "texture_l1_miss=5%")
    cli("diff", scene, scene, "--threshold", "0")
    result = cli("diff", tuned, scene, "--threshold", "5%", status=1)
    assert "texture_l1_miss changed by +" in result.stderr
    assert "worse" in result.stdout and "simulated" in result.stdout


def test_a_recording_equals_its_own_export(runs, tmp_path):
    cli("eval", runs[0], "--format=csv", "-o", tmp_path / "out.csv")
    rows = changes(runs[0], tmp_path / "out.csv", "--metric=texture_l1_miss",
                   "--metric=texture_memory_read")
    assert [row["verdict"] for row in rows.values()] == ["same", "same"]


@pytest.mark.parametrize("thresholds, status", [
    (["19%"], 1), (["21%"], 0), (["ratio=+5%"], 0), (["ratio=-5"], 1), (["5%", "RATIO=30%"], 0),
    (["ratio=+5%", "ratio=-5%"], 1), (["-5%", "+5%"], 1), (["ratio=+5%", "ratio=-25%"], 0),
    (["ratoi=5%"], 2), (["five"], 2), (["5%%"], 2), (["=5"], 2), (["nan"], 2)])
def test_thresholds(tables, thresholds, status):
    cli("diff", *tables, *RATIO, *(f"--threshold={text}" for text in thresholds), status=status)


def test_a_value_that_appears_or_vanishes_does_not_pass(tmp_path):
    zero = write_csv(tmp_path / "zero.csv", hits=[0], tries=[0])
    some = write_csv(tmp_path / "some.csv", hits=[1], tries=[2])
    assert "from 0" in cli("diff", zero, some, "--threshold=hits=5", status=1).stdout
    assert "no value" in cli("diff", some, zero, *RATIO, "--threshold=5", status=1).stderr


def test_other_chips_and_clocks_are_noted(tmp_path):
    args = ("--metric=gpu_frequency", "--count=5")
    a = record(tmp_path / "a", *args)
    assert cli("diff", a, a).stderr == ""
    b = record(tmp_path / "b", *args, device="sim:a740,clock=virtual")
    sql(b, "UPDATE samples SET CP_ALWAYS_COUNT = CP_ALWAYS_COUNT / 2")
    notes = cli("diff", a, b).stderr
    assert "a630, then a740" in notes and "600 MHz, then 300 MHz" in notes


def test_what_only_one_side_has_is_named(tables, tmp_path):
    other = write_csv(tmp_path / "c.csv", hits=[1], extra=[2])
    result = cli("diff", tables[0], other)
    assert "compared: tries" in result.stderr and "compared: extra" in result.stderr
    unrelated = write_csv(tmp_path / "d.csv", extra=[2])
    assert "no metric in common" in cli("diff", tables[0], unrelated, status=1).stderr


def test_a_time_that_has_vanished_fails_the_gate(tmp_path):
    counts = {"Index": [0], "KernelName": ["add"], "SQ_WAVES": [5]}
    timed = write_csv(tmp_path / "timed.csv", **counts, BeginNs=[2000], EndNs=[3000])
    untimed = write_csv(tmp_path / "untimed.csv", **counts)
    assert "time cannot be compared: it has vanished" in cli(
        "diff", timed, untimed, "--threshold=5%", status=1).stderr
    assert list(changes(untimed, timed, "--threshold=5%")) == ["SQ_WAVES"]


@pytest.mark.parametrize("per, passes", [("row", False), ("run", False), ("second", True)])
def test_rows_that_cover_only_a_part_of_their_time_hide_no_rise(tmp_path, per, passes):
    for name, counts in (("a", [10, 10, 10]), ("b", [10, "", 10])):
        cli("eval", "-", "--sum=A", "--interval=3s", "-o", tmp_path / f"{name}.csv",
            input="duration_ns,A\n" + "".join(f"1e9,{count}\n" for count in counts))
    gate = cli("diff", tmp_path / "a.csv", tmp_path / "b.csv", "--per", per, "--threshold=A=+5%",
               status=int(not passes))
    assert passes or "33.3% of a run is missing" in gate.stderr


def test_a_saved_ratio_that_covers_little_of_its_rows_fails_a_gate(tmp_path):
    text = "duration_ns,A,B\n" + "1e9,1,2\n3e9,,2\n" * 2
    cli("eval", "-", "--sum=*", "--expr=q=A/B", "--interval=4s", "-o", tmp_path / "a.csv",
        input=text)
    row = changes(tmp_path / "a.csv", tmp_path / "a.csv", "--threshold=5%", status=1)["q"]
    assert (row["a"], row["status"], row["share"]) == (0.5, "partial", 0.25)


def test_what_has_no_value_in_any_row_is_not_partial(tmp_path):
    path = write_csv(tmp_path / "a.csv", A=[0, 0])
    assert changes(path, path, "--expr=x=1/A")["x"]["status"] == "divide_by_zero"


def test_a_space_does_not_hide_the_direction_of_a_threshold(tables):
    assert "not 'hits= +5%'" in cli("diff", *tables, "--threshold=hits= +5%", status=2).stderr


def test_standard_input_is_one_run_at_most():
    assert "only one of the runs" in cli("diff", "-", "-", input="A\n1\n", status=2).stderr


def test_runs_in_one_file_are_compared_one_for_one(tmp_path):
    for name, counts in (("a", [90, 100, 110]), ("b", [150, 150])):
        (tmp_path / name).write_text("".join(
            f"# started on Mon\n\n{count},,cycles,1000,100.00,,\n" for count in counts))
    cli("eval", tmp_path / "b", "-o", tmp_path / "b.csv")
    for second in ("b", "b.csv"):
        change = changes(tmp_path / "a", tmp_path / second)["cycles"]
        assert (change["per"], change["a"], change["b"]) == ("run", 100, 150)


def command_run(tmp_path):
    """A second at the simulator's 600 MHz, in a hundred rows."""
    path = record(tmp_path / "whole.db", "--counter=CP_ALWAYS_COUNT", "--duration=1s", device=IDLE)
    sql(path, "UPDATE recording SET kind = 'command'")
    return path


def test_our_own_joined_runs_are_not_one_long_run(tmp_path):
    whole = command_run(tmp_path)
    (tmp_path / "twice").write_text(cli("eval", whole, "--format=json").stdout * 2)
    change = changes(whole, tmp_path / "twice")["CP_ALWAYS_COUNT"]
    assert (change["per"], change["a"], change["b"]) == ("run", 6e8, 6e8)


@pytest.mark.parametrize("copy", ["cut.db", "copy.db", "copy.csv", "copy.json"])
def test_a_run_that_was_cut_short_passes_no_gate(tmp_path, copy):
    whole, cut = command_run(tmp_path), tmp_path / "cut.db"
    cut.write_bytes(whole.read_bytes())
    sql(cut, "UPDATE recording SET complete = 0")
    if copy != cut.name:
        cli("eval", cut, "--counter=CP_ALWAYS_COUNT", "--metric=gpu_frequency",
            "-o", tmp_path / copy)
    assert changes(whole, tmp_path / copy)["CP_ALWAYS_COUNT"]["verdict"] is None
    for second, status in ((whole, 0), (tmp_path / copy, 1)):
        for gate in (["diff", whole, second, "--metric=gpu_frequency", "--threshold=5%"],
                     ["eval", second, "--budget=total:CP_ALWAYS_COUNT<=1e9"]):
            assert ("a recording was cut" in cli(*gate, status=status).stderr) == bool(status)


@pytest.mark.parametrize("form, unit, other", [
    ("name,value,unit\nwait,900,{}\n", "us", "ms"), ("900,{},wait,1000,100.00,,\n", "", "msec")])
def test_values_in_two_units_are_not_compared(tmp_path, form, unit, other):
    (tmp_path / "a").write_text(form.format(unit))
    (tmp_path / "b").write_text(form.format(other))
    cli("diff", tmp_path / "a", tmp_path / "a", "--threshold=5%")
    assert "different units" in cli("diff", tmp_path / "a", tmp_path / "b", "--threshold=5%",
                                    status=1).stderr
