# SPDX-License-Identifier: MIT
"""perfcntr-cli explain.

The thresholds were chosen with the simulator and these published runs in view. So the tests show
that the rules keep to them, and not that the rules are right for other work.
"""

import csv
import json
import re
import shlex
import sqlite3

import pytest
from pytest import approx

from cli.test_labels import saved
from support import CLI, ROOT, cli, cli_json, json_lines, need_shared, run

CHIPS = ["a530", "a630", "a740", "a830"]
# From the table in kernel/sim/workload.c. The name of the last phase, compute, is no bound: it
# is memory here because a quarter of its time is stalled on that, with the ALUs at 64%.
SCENE = [(0, 500, "idle"), (500, 1250, "vertex"), (1250, 2000, "alu"), (2000, 3250, "texture"),
         (3250, 4000, "memory")]


def device(chip="a740", more=""):
    return ["--device", f"sim:{chip},clock=virtual{more}"]


def record(path, *options, chip="a740", more="", duration="4s"):
    cli("record", *device(chip, more), "--duration", duration, "-o", path, *options)
    return path


def phases(*arguments):
    return sorted((row["from_ns"] / 1e6, row["to_ns"] / 1e6, row["bound"])
                  for row in cli_json("explain", *arguments))


def near(scene, ms):
    return [(approx(start, abs=ms), approx(end, abs=ms), bound) for start, end, bound in scene]


def table(path, rows):
    with path.open("w") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return path


@pytest.fixture(scope="module")
def scene(tmp_path_factory):
    return record(tmp_path_factory.mktemp("explain") / "it's $a scene.db")


@pytest.mark.parametrize("chip", CHIPS)
def test_names_the_simulators_phases_and_their_edges(chip):
    twice = SCENE + [(start + 4000, end + 4000, bound) for start, end, bound in SCENE]
    for seed in (0, 1, 7, 4242, 2**40):
        assert phases(*device(chip, f",seed={seed}"), "--duration", "8s") == near(twice, 10)


@pytest.mark.parametrize("options, ms", [
    ("--interval 100us", 1), ("--interval 7ms", 7), ("--interval 100ms", 100),
    ("--interval 250ms", 0), ("--all --interval 50ms", 50),
])
def test_edges_are_right_to_a_row(tmp_path, options, ms):
    assert phases(record(tmp_path / "run.db", *options.split())) == near(SCENE, ms)


@pytest.mark.parametrize("chip", CHIPS)
def test_overview_has_all_it_needs_in_one_pass(chip):
    assert len(cli_json("plan", *device(chip))) == 1
    assert {(row["doubt"], *row["missing"]) for row in cli_json("explain", *device(chip))} == {
        (None,)}


def test_a_gpu_that_dozes_or_does_nothing_is_not_the_limit():
    for workload in ("dozing", "none"):
        assert phases(*device(more=f",workload={workload}")) == [(0, 4000, "idle")]


def test_evidence_is_the_total_that_the_suggested_command_gives(scene):
    rows = cli_json("explain", scene)
    for row in rows:
        command = row["command"].replace("perfcntr-cli", shlex.quote(str(CLI)), 1)
        totals = {line["name"]: line["total"]
                  for line in json_lines(run("sh", "-c", command + " --format json").stdout)}
        assert len(row["evidence"]) == 3
        assert row["evidence"] == {name: approx(totals[name]) for name in row["evidence"]}
        assert row["gpu_ns"] == approx(totals["gpu_busy_cycles"] / 0.6, rel=1e-4)  # at 600 MHz
    assert [row["gpu_ns"] for row in rows] == sorted((row["gpu_ns"] for row in rows), reverse=True)


def test_a_stretch_keeps_the_runs_own_times(scene):
    assert phases(scene, "--from", "1s", "--to", "2150ms") == [
        (1000, 1250, "vertex"), (1250, 2000, "alu"), (2000, 2150, "texture")]


def test_table_opens_with_the_costliest_phase(scene):
    text = cli("explain", scene, "--top", "2").stdout
    assert text.startswith("SIMULATED, not a real GPU\n\n1. 2.00 s to 3.25 s: ")
    assert "Limited by texture reads" in text and "And 3 more" in text and "not validated" in text


@pytest.mark.parametrize("selection, lacks", [
    ("--counter CP_ALWAYS_COUNT", "SP_BUSY_CYCLES"),
    ("--metric time_alus_working", "RBBM_STATUS_MASKED"),
    ("--metric texture_pipes_busy", "SP_ALU_WORKING_CYCLES"),
    ("--preset memory", "SP_LOW_EFFICIENCY_STARVED_BY_TP"),
])
def test_too_few_counters_are_unclear(tmp_path, selection, lacks):
    [row] = cli_json("explain", record(tmp_path / "few.db", *selection.split()))
    assert row["bound"] == "unclear" and lacks in row["missing"]


def test_the_missing_counters_settle_it(tmp_path):
    few = record(tmp_path / "few.db", "--metric", "gpu_busy")
    assert phases(few) == near([SCENE[0], (500, 4000, "unclear")], 10)
    missing = ",".join(cli_json("explain", few)[0]["missing"])
    assert phases(record(tmp_path / "more.db", "--metric=gpu_busy", "--counter", missing)) == SCENE


def test_lost_counts_get_no_verdict():
    rows = cli_json("explain", *device("a630", ",at=2400ms:sleep,at=3s:wake"))
    [gap] = [row for row in rows if row["from_ns"] < 2.6e9 < row["to_ns"]]
    assert (gap["from_ns"], gap["to_ns"]) == (approx(2.4e9, abs=2e7), approx(3e9, abs=2e7))
    assert gap["bound"] == "unclear" and "powered off" in gap["doubt"] and gap["gpu_ns"] is None


def test_time_with_the_power_off_is_not_gpu_time(tmp_path):
    path = record(tmp_path / "nap.db", more=",at=2500ms:sleep,at=2580ms:wake")
    row = cli_json("explain", path)[0]
    [cycles] = cli_json("eval", path, "--from=2s", "--to=3250ms", "--summary",
                        "--metric=gpu_busy_cycles")
    assert (row["from_ns"], row["to_ns"], row["bound"]) == (2e9, 3.25e9, "texture")
    assert row["gpu_ns"] == approx(cycles["total"] / 0.6, rel=1e-4)  # at 600 MHz
    assert "powered off" in row["doubt"] and "not in the GPU time" in row["doubt"]
    assert "3.25 s: at least " in cli("explain", path).stdout


@pytest.mark.parametrize("busy, bound", [
    (0.25, "idle"), (0.5625, "unclear"), (0.6875, "unclear"), (0.875, "alu")])
def test_a_verdict_holds_whatever_the_gpu_did_in_a_gap(tmp_path, busy, bound):
    """A fifth of the time is a gap, so the GPU was busy for 0.8 * busy, or up to 0.2 more."""
    gap = dict.fromkeys(counts(1), "") | {"time": 1}
    path = table(tmp_path / "t.csv", [{"pass": "p"} | row for row in (counts(4, busy, 0.9), gap)])
    [row] = cli_json("explain", path, "--arch=a630", "--scope=pass")
    assert (row["bound"], row["gpu_ns"]) == (bound, approx(4e9 * busy))
    assert ("may not be the limit" in row["doubt"]) == (bound == "unclear")


def test_a_gpu_that_is_off_is_not_told_to_measure_the_same_counters():
    [off] = [row for row in cli_json("explain", *device(more=",at=500ms:sleep"))
             if row["to_ns"] == 4e9]
    assert off["bound"] == "unclear" and not off["missing"]
    assert "powers off" in off["advice"] and "counters" not in off["advice"]


def test_a_recordings_own_formulas_are_not_judged(tmp_path):
    path = record(tmp_path / "old.db")
    with sqlite3.connect(path) as db:
        assert db.execute("UPDATE definitions SET formula = '100 * time / time' "
                          "WHERE name = 'time_alus_working'").rowcount == 1
    db.close()
    assert cli_json("eval", path, "--summary", "--metric=time_alus_working")[0]["total"] == 100
    assert phases(path) == SCENE


@pytest.mark.parametrize("extension", ["csv", "json"])
def test_saved_rows_without_counts_give_means_and_say_so(tmp_path, extension):
    path = tmp_path / f"rows.{extension}"
    cli("stat", *device(), "--interval", "50ms", "--duration", "4s", "-o", path)
    assert phases(path) == SCENE
    rows = cli_json("explain", path)
    assert all("means of rows" in row["doubt"] for row in rows)
    assert any("vertex_fetch_stall" in row["evidence"] for row in rows)


def counts(seconds, busy=1.0, alus=0.1, starved=0.0):
    """An a630 at 1 MHz, whose two shader units work whenever it does."""
    cycles = 1e6 * seconds * busy
    return {"time": seconds, "CP_ALWAYS_COUNT": 1e6 * seconds, "CP_BUSY_CYCLES": cycles,
            "SP_BUSY_CYCLES": 2 * cycles, "SP_ALU_WORKING_CYCLES": 4 * cycles * alus,
            "SP_LOW_EFFICIENCY_STARVED_BY_TP": 2 * cycles * starved}


def test_the_passes_of_a_frame_are_not_phases(tmp_path):
    frame = [counts(0.01, alus=0.95)] * 4 + [counts(0.01, starved=0.9), counts(0.01, busy=0)]
    assert phases(table(tmp_path / "t.csv", frame * 50), "--arch=a630") == [(0, 3000, "alu")]


def test_names_are_added_up_and_ranked_by_gpu_time(tmp_path):
    name = "blur \x1b[2J'$(x)'"
    path = table(tmp_path / "passes.csv", [
        {"pass": "wait"} | counts(1, busy=0.125), {"pass": name} | counts(0.25, starved=0.5),
        {"pass": "light"} | counts(0.375, alus=0.875), {"pass": name} | counts(0.25, starved=0.75)])
    rows = cli_json("explain", path, "--arch=a630", "--scope=pass")
    assert [(row["scope"], row["bound"], row["gpu_ns"]) for row in rows] == [
        (name, "texture", 5e8), ("light", "alu", 3.75e8), ("wait", "idle", 1.25e8)]
    assert rows[0]["evidence"]["shader_starved_by_texture"] == 62.5
    assert "1. blur ?[2J'$(x)': 500.0 ms of GPU time (50%)" in cli(
        "explain", path, "--arch=a630", "--scope=pass").stdout


def test_a_programs_own_gpu_time_says_how_busy_it_kept_the_gpu(tmp_path):
    """Counted inside its submits, the GPU is always busy."""
    path = table(tmp_path / "own.csv", [counts(1, alus=0.9) | {"gpu_time_ns": ns}
                                        for ns in (2.5e8, 2.5e8, 7.5e8)])
    rows = cli_json("explain", path, "--arch=a630", "--sum=gpu_time_ns")
    assert [(row["bound"], row["gpu_ns"]) for row in rows] == [("alu", 7.5e8), ("idle", 5e8)]


def test_each_frame_is_a_part(tmp_path):
    path = tmp_path / "frames.json"
    cli("stat", *device(), "--interval=250ms", "--count=6", "-o", path)
    path.write_text(path.read_text().replace('"interval"', '"frame"'))
    assert {row["scope"]: row["bound"] for row in cli_json("explain", path)} == {
        f"frame {i}": bound for i, bound in enumerate(["idle"] * 2 + ["vertex"] * 3 + ["alu"])}


def test_a_long_run_keeps_its_costliest_parts(tmp_path):
    lengths = [1 + (i * 7919) % 25000 for i in range(25000)]
    path = table(tmp_path / "long.csv", [counts(ms / 1e3 + 1, alus=0.9 * (i % 2), starved=0.5)
                                         for i, ms in enumerate(lengths)])
    result = cli("explain", path, "--arch=a630", "--format=json")
    assert [round(row["gpu_ns"] / 1e6) - 1000 for row in json_lines(result.stdout)] == list(
        range(25000, 15000, -1))
    assert "10000 with the most GPU time are explained, of 25000" in result.stderr


def test_another_tools_kernels_are_unclear():
    rows = cli_json("explain", ROOT / "docs/examples/rocm/7_counter_collection.csv", "--by=kernel")
    assert rows and all(row["bound"] == "unclear" and row["scope"] for row in rows)


def published(tmp_path, columns, *rows):
    path = table(tmp_path / "published.csv", [dict(zip(["name", *columns], row)) for row in rows])
    return {row["scope"]: row for row in cli_json("explain", path, "--arch=a750", "--scope=name")}


def test_agrees_with_the_a750_tables_author(tmp_path):
    """Qualcomm's figures for Steel Nomad Light on a OnePlus 12, and their author's verdicts."""
    rows = published(
        tmp_path,
        ["stalled_on_system_memory", "shader_alu_capacity_utilized", "texture_pipes_busy"],
        ("alu", 0.02, 73.3, 81.5), ("texture", 0.18, 46.4, 89.7), ("memory", 10.6, 17.0, 86.3))
    assert [row["bound"] for row in rows.values()] == list(rows) == ["alu", "texture", "memory"]
    assert all("how busy" in row["doubt"] for row in rows.values())


def test_full_alus_in_shaders_that_hardly_run_are_not_the_limit(tmp_path):
    """The first is a kernel on a Quest that is 92% launch overhead."""
    rows = published(tmp_path, ["shaders_busy", "time_alus_working", "stalled_on_system_memory"],
                     ("launch", 5.6, 71.0, 0.1), ("busy", 95, 71.0, 0.1), ("wrong", 95, 710, 0.1))
    assert [row["bound"] for row in rows.values()] == ["unclear", "alu", "unclear"]


def test_the_a740s_loading_screen_is_not_limited_by_the_gpu(tmp_path):
    runs = json.loads((ROOT / "tests/cli/data/silicon.json").read_text())["runs"]
    for name in ("loading", "idle"):
        assert phases(table(tmp_path / "t.csv", runs[name]["rows"]), "--arch=a740") == [
            (0, 1000, "idle")]


@pytest.mark.parametrize("stand_in", [[], ["--expr=RBBM_STATUS_MASKED=CP_BUSY_CYCLES"]])
def test_every_window_of_the_a740(stand_in):
    bounds = {path.stem: cli_json("explain", path, "--arch=a740", *stand_in)[0]
              for path in need_shared("silicon/a740").glob("*.csv")}
    assert [bounds.pop(name)["bound"] for name in ("idle", "re4-loading", "probe-1-varying")] == [
        "idle", "idle", "pixel"]
    assert len(bounds) == 6
    for game in bounds.values():
        assert {game["bound"], *game["also"]} <= {"texture", "memory", "vertex"}
        assert ("gpu_busy" in game["evidence"]) == bool(stand_in)


@pytest.mark.parametrize("arguments, status, message", [
    ("absent.db", 1, "absent.db"),
    ("FILE --device sim", 2, "not a file"),
    ("--device sim --from 1s", 2, "need a file"),
    ("FILE --from 2s --to 1s", 2, "later than"),
    ("FILE --from 9s", 1, "no sample between"),
    ("FILE --format html", 2, "table, csv or json"),
])
def test_bad_requests_get_a_message_and_no_output(scene, arguments, status, message):
    words = [scene if word == "FILE" else word for word in arguments.split()]
    result = cli("explain", *words, status=status)
    assert message in result.stderr and not result.stdout


def test_a_nested_label_is_counted_once_in_the_whole(tmp_path):
    path = tmp_path / "labels.json"
    path.write_text("".join(json.dumps({
        "row": row, "kind": "label", "scope": name, "parent": parent, "time_ns": end * 10**9,
        "duration_ns": seconds * 10**9, "values": {"gpu_busy": 100}, "status": {},
        **({} if row else {"run": {"kind": "label", "columns": {}}})}) + "\n"
        for row, (name, parent, end, seconds) in enumerate([("inner", "outer", 2, 1),
                                                            ("outer", "", 4, 4)])))
    text = cli("explain", path, "--mean", "gpu_busy").stdout
    assert re.findall(r"(\w+): .* of GPU time \((\d+)%\)", text) == [("outer", "100"),
                                                                     ("inner", "25")], text


def test_names_are_parts_even_if_the_first_row_has_none(tmp_path):
    path = table(tmp_path / "passes.csv", [
        {"pass": name} | counts(seconds) for name, seconds in
        [("", 1), ("blur", 8), ("light", 4), ("blur", 2), ("", 16)]])
    rows = cli_json("explain", path, "--arch=a630", "--scope=pass")
    assert [(row["scope"], row["gpu_ns"]) for row in rows] == [
        ("(no name)", 17e9), ("blur", 10e9), ("light", 4e9)]


def test_times_count_from_the_row_that_began_first(tmp_path):
    """Rows come as they end, so the first is an inner label, or the shorter process's."""
    labels = saved(tmp_path, "label", ("o/a", 1, 2, 3, 0), ("o", 1, 0, 4, 0), ("b", 1, 5, 6, 0),
                   ("b", 2, 4, 7, 0))
    assert {row["scope"]: (row["from_ns"], row["to_ns"]) for row in cli_json("explain", labels)
            } == {"o": (0, 4e9), "a": (2e9, 3e9), "b": (4e9, 7e9)}
    assert [(row["scope"], row["from_ns"], row["to_ns"])
            for row in cli_json("explain", labels, "--from=5s")] == [("b", 4e9, 7e9)]


def test_no_stretch_is_suggested_that_fails_or_holds_other_rows(tmp_path):
    frames = saved(tmp_path, "frame", ("frame", 1, 1, 2, 0), ("frame", 2, 0, 3, 0))
    for path in frames, ROOT / "docs/examples/rocm/wide.csv":
        assert {row["command"] for row in cli_json("explain", path)} == {
            shlex.join(["perfcntr-cli", "eval", str(path)])}


def test_a_gpu_that_is_seldom_busy_while_awake_is_not_the_limit(tmp_path):
    """An a830 in a softmax window that its source calls 98% idle. It lacks the timer."""
    path = table(tmp_path / "t.csv", [{"time": 0.062102, "CP_ALWAYS_COUNT": 17456465,
                                       "RBBM_US_STATUS_MASKED": 232841}])
    [row] = cli_json("explain", path, "--arch=a830")
    assert (row["bound"], row["gpu_ns"]) == ("idle", None)
    assert row["evidence"] == {"busy_while_awake": approx(100 * 232841 / 17456465)}


def test_an_a6xx_under_kgsl_can_still_be_idle(tmp_path):
    """There the recording says that gpu_busy has no value."""
    path = record(tmp_path / "phone.db", chip="a630")
    with sqlite3.connect(path) as db:
        assert db.execute("UPDATE definitions SET formula = '', absent = 'KGSL hides sleep' "
                          "WHERE name = 'gpu_busy'").rowcount == 1
    db.close()
    assert phases(path) == SCENE
    assert not any("gpu_busy" in row["evidence"] for row in cli_json("explain", path))


def test_the_vendors_vertex_stall_does_not_blame_vertices(tmp_path):
    """The Bistro scene on a Quest 3, which shades fragments for 95% of the time."""
    path = tmp_path / "ovr.txt"
    path.write_text("% Time Shading Vertices : 4.514\n% Shader ALU Capacity Utilized : 45\n"
                    "% Vertex Fetch Stall : 44.21\n\n" * 2)
    for chip in [], ["--arch=a740"]:
        result = cli("explain", path, *chip, "--format=json")
        [row] = json_lines(result.stdout)
        assert row["bound"] == "unclear" and "vertex_fetch_stall is not judged" in result.stderr
        assert row["evidence"] == {"shader_alu_capacity_utilized": 45,
                                   "time_shading_vertices": 4.514}
        assert ("SP_BUSY_CYCLES" if chip else "shaders_busy") in row["missing"]


def test_a_verdict_names_the_limits_that_it_could_not_check(tmp_path):
    """The scene is limited by textures here, and their misses keep memory busy."""
    few = record(tmp_path / "few.db",
                 "--metric=gpu_busy,time_alus_working,stalled_on_system_memory")
    [row] = cli_json("explain", few, "--from=2s", "--to=3s")
    assert row["bound"] == "memory" and "the limit is texture or vertex." in row["doubt"]


def test_a_column_that_does_not_add_up_is_named(tmp_path):
    path = table(tmp_path / "t.csv", [{"time": 1, "gpu_busy": busy} for busy in (10, 20)])
    assert "how gpu_busy adds up" in cli("explain", path).stderr
    [row] = cli_json("explain", path, "--mean=gpu_busy")
    assert row["evidence"] == {"gpu_busy": 15}


def test_short_phases_are_found_in_rows_just_short_of_a_window(tmp_path):
    rows = [counts(0.09)] * 7 + [counts(0.09, starved=0.7)] * 4 + [counts(0.09, alus=0.9)] * 4
    assert phases(table(tmp_path / "t.csv", rows), "--arch=a630") == near(
        [(0, 630, "unclear"), (630, 990, "texture"), (990, 1350, "alu")], 1)


def test_the_table_rounds_nothing_into_a_contradiction(tmp_path):
    path = table(tmp_path / "t.csv", [{"pass": name} | counts(seconds, busy=0.5999)
                                      for name, seconds in [("a", 9946), ("b", 50), ("c", 4)]])
    text = cli("explain", path, "--arch=a630", "--scope=pass").stdout
    assert re.findall(r"GPU time \((.*)\)", text) == ["99%", "0.5%", "under 0.1%"]
    assert "59.9%  under 60" in text
    assert "1. 0.000000 s to 0.003000 s" in cli("explain", *device(), "--duration=3ms").stdout


def test_the_live_command_keeps_the_users_constants():
    [row] = cli_json("explain", *device("a710"), "--set=NUM_SP=1", "--duration=10ms")
    assert " --set NUM_SP=1 " in row["command"]


def test_a_file_with_other_names_is_told_how_to_map_them(tmp_path):
    path = table(tmp_path / "t.csv", [{"% load": 20}])
    hint = re.search(r"give (--expr .*)\.", cli("explain", path, "--arch=a740").stdout)[1]
    result = cli("explain", path,
                 *shlex.split(hint.replace("NAME", "gpu_busy").replace("COLUMN", "% load")))
    assert "(idle)" in result.stdout and not result.stderr


def test_a_snapshots_calls_are_named_and_weighed_by_their_clocks(tmp_path):
    path = tmp_path / "snapshot.csv"
    path.write_text("ID,Name,Parameters,Context,Thread,Clocks,% Shaders Busy,% Time ALUs Working\n"
                    "17,glClear,,1,2,200,90,80\n30,glDrawElements,,1,2,100,90,10\n"
                    "42,glDrawElements,,1,2,700,90,90\n")
    rows = cli_json("explain", path)
    assert [(row["scope"], row["gpu_ns"]) for row in rows] == [
        ("glDrawElements (ID 42)", None), ("glClear (ID 17)", None),
        ("glDrawElements (ID 30)", None)]
    assert rows[0]["command"] == shlex.join(["perfcntr-cli", "eval", str(path)])
    assert "1. glDrawElements (ID 42): 700 clocks (70%)\n" in cli("explain", path).stdout
    draws, clear = cli_json("explain", path, "--by=kernel")
    assert (draws["scope"], draws["bound"], clear["scope"]) == ("glDrawElements", "alu", "glClear")
    assert draws["evidence"]["time_alus_working"] == (100 * 10 + 700 * 90) / 800


VENDORS = {"% Shaders Busy": 95, "% Time ALUs Working": 71, "% Vertex Fetch Stall": 44,
           "% Texture L1 Miss": 10}


@pytest.mark.parametrize("chip", [[], ["--arch=a740"]])
def test_a_plain_table_with_the_vendors_headings_is_judged(tmp_path, chip):
    path = table(tmp_path / "t.csv", [{"kernel": "walk"} | VENDORS] * 2)
    result = cli("explain", path, *chip, "--scope=kernel", "--format=json")
    [row] = json_lines(result.stdout)
    assert (row["bound"], row["also"]) == ("alu", [])
    assert row["evidence"] == {"time_alus_working": 71, "shaders_busy": 95}
    assert "vertex_fetch_stall is not judged" in result.stderr


@pytest.mark.parametrize("chip", [[], ["--arch=a740"]])
def test_a_plain_table_keeps_the_vendors_headings(tmp_path, chip):
    path = table(tmp_path / "t.csv", [VENDORS])
    for selection in [], ["--counter=*"]:
        assert cli_json("eval", path, *chip, *selection)[0]["values"] == VENDORS
    [row] = cli_json("eval", path, *chip, "--metric=shaders_busy", "--metric=% Shaders Busy")
    assert row["values"] == {"shaders_busy": 95, "% Shaders Busy": 95}


def test_our_name_is_not_given_to_one_of_two_columns(tmp_path):
    path = table(tmp_path / "t.csv", [{"% Shaders Busy [1]": 10, "% Shaders Busy [2]": 90,
                                       "% Time ALUs Working": 71, "time_alus_working": 5}])
    assert cli_json("explain", path)[0]["evidence"] == {"time_alus_working": 5}


def test_an_unknown_number_of_sps_is_named_once():
    [line] = cli("explain", *device("a710"), "--duration=10ms").stderr.splitlines()
    assert line.endswith("number of SPs is unknown; give it with --set NUM_SP=N")
    assert not cli("explain", *device("a710"), "--duration=10ms", "--set=NUM_SP=1").stderr
    refusal = cli(*device("a710"), "--metric=shaders_busy", "--count=1", status=1).stderr
    assert refusal.endswith("number of SPs is unknown; give it with --set NUM_SP=N\n")


def test_a_vendors_export_is_asked_for_metrics_and_not_for_its_chip(tmp_path):
    path = tmp_path / "snapshot.csv"
    path.write_text("ID,Name,Parameters,Context,Thread,Clocks\n1,glClear,,1,2,100\n")
    result = cli("explain", path, "--format=json")
    assert "shaders_busy" in json_lines(result.stdout)[0]["missing"] and not result.stderr


def test_one_sample_is_singular(tmp_path):
    assert "recorded 1 sample over" in cli("record", *device(), "--count=1", "-o",
                                           tmp_path / "one.db").stderr
    assert "(1 sample was lost;" in cli("stat", *device(more=",at=25ms:sleep,at=55ms:wake"),
                                        "--interval=10ms", "--count=8").stdout
