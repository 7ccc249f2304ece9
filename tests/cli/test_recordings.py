# SPDX-License-Identifier: MIT
"""What recordings hold. test_recording_safety.py has what they survive."""

import os

import pytest
from cli.outputs import HOSTILE, IDLE, SCENE, on_terminal, record, sql
from support import ROOT, cli, cli_json, json_lines, only

CYCLES = ("--counter", "CP_ALWAYS_COUNT")


@pytest.mark.parametrize("faults", ["", ",at=120ms:reset,at=330ms:sleep,at=450ms:wake"])
@pytest.mark.parametrize("selection", [["--group", "SP"], ["--all"],
                                       ["--set", "K=0.1", "--expr", "x=K*SP_BUSY_CYCLES/MAX_FREQ"]])
def test_eval_gives_the_numbers_of_the_live_run(tmp_path, selection, faults):
    args = (*selection, "--interval", "100ms", "--count", 8)
    path = record(tmp_path / "run.db", *args, device=SCENE + faults)
    live = cli_json("--device", SCENE + faults, *args)
    assert only(live[0]["values"], cli_json("eval", path)) == only(live[0]["values"], live)


def test_plain_sql_reads_counts_statuses_and_definitions(tmp_path):
    path = record(tmp_path / "run.db", "--expr", "twice=2*SP_BUSY_CYCLES", "--interval=1s",
                  "--count=4", device=IDLE + ",at=5ms:count SP 0 42,at=1500ms:reset")
    assert sql(path, "SELECT row, duration_ns, SP_BUSY_CYCLES FROM samples LIMIT 2") == [
        (0, 10 ** 9, 42), (1, 10 ** 9, None)]
    assert sql(path, "SELECT value, status FROM counts WHERE counter = 'SP_BUSY_CYCLES' "
                     "ORDER BY sample LIMIT 2") == [(42, "ok"), (None, "reset")]
    assert sql(path, "SELECT chip, simulated, complete FROM recording") == [("a630", 1, 1)]
    assert sql(path, "SELECT formula, value FROM definitions WHERE name IN ('twice', 'MAX_FREQ') "
                     "ORDER BY name") == [("", 600e6), ("2*SP_BUSY_CYCLES", None)]
    assert sql(path, "PRAGMA user_version") == [(2,)]
    assert sql(path, "PRAGMA integrity_check") == [("ok",)]


def test_the_definitions_in_force_beat_those_of_this_release(tmp_path):
    path = record(tmp_path / "run.db", "--metric", "gpu_frequency", "--count=1")
    sql(path, "UPDATE definitions SET formula = 'CP_ALWAYS_COUNT' WHERE name = 'gpu_frequency'")
    for chip in ("a630", "a9999"):
        sql(path, "UPDATE recording SET chip = ?", [chip])
        assert cli_json("eval", path)[0]["values"] == {"gpu_frequency": 6_000_000}


def test_losses_scopes_and_frames_are_read(tmp_path):
    path = record(tmp_path / "run.db", *CYCLES, "--count=2")
    sql(path, "UPDATE recording SET frames = 1")
    sql(path, "UPDATE samples SET lost = 3 * row, drained = row, scope = 'pass ' || row")
    assert [(row.get("lost"), row["drained"], row["scope"]) for row in cli_json("eval", path)] == [
        (None, False, "pass 0"), (3, True, "pass 1")]
    assert all(words in cli("eval", path).stdout for words in ("3 lost", "not drained"))


@pytest.mark.parametrize("name", ["version-1-passes", "version-1-replay"])
def test_version_1_gives_what_its_own_release_gave(name):
    path = ROOT / "tests/cli/data" / name
    released = json_lines(path.with_suffix(".jsonl").read_text())
    rows = only(released[0]["values"], cli_json("eval", path.with_suffix(".db")))
    assert [(row["values"], row["status"]) for row in rows] == [
        (row["values"], row["status"]) for row in released]


@pytest.mark.parametrize("form", ["json", "csv"])
def test_the_first_releases_replayed_rows_give_no_rate_over_the_time_of_all_runs(tmp_path, form):
    path = ROOT / "tests/cli/data/version-1-replay.jsonl"
    [released] = json_lines(path.read_text())
    if form == "csv":
        path = tmp_path / "replay.csv"
        path.write_text("row,scope,time_ns,duration_ns,chip,simulated,{},status\n"
                        "0,,3000000000,3000000000,a740,true,{},\n".format(
                            ",".join(released["values"]),
                            ",".join(map(str, released["values"].values()))))
    assert cli_json("eval", path)[0]["values"] == released["values"]
    assert "time" in cli("eval", path, "--expr=rate=VSC_BUSY_CYCLES/time", status=1).stderr
    [change] = cli_json("diff", ROOT / "tests/cli/data/version-1-replay.db", path,
                        "--counter=VSC_BUSY_CYCLES")
    assert change["a"] == change["b"] == released["values"]["VSC_BUSY_CYCLES"]


def test_version_1_still_opens():
    rows = only(["SP_BUSY_CYCLES", "busy"], cli_json("eval", ROOT / "tests/cli/data/version-1.db"))
    assert [(row["values"], row["status"]) for row in rows] == [
        ({"SP_BUSY_CYCLES": 15000000, "busy": 25}, {}),
        ({"SP_BUSY_CYCLES": None, "busy": None}, {"SP_BUSY_CYCLES": "reset", "busy": "reset"})]


def test_version_2_still_opens():
    """Made with 42 cycles injected, then a reset, then 8; its scopes were set with SQL."""
    rows = cli_json("eval", ROOT / "tests/cli/data/version-2.db")
    assert [(row["scope"], row.get("parent"), row["values"]["twice"]) for row in rows] == [
        ("pass 0", None, 84), ("pass 1", None, None), ("pass 2", "pass 0", 16)]
    assert {(row["kind"], row["pid"], row["own_work"]) for row in rows} == {("label", 7, True)}
    assert rows[1]["status"]["twice"] == "reset"


@pytest.mark.parametrize("damage, message", [
    ("PRAGMA user_version = 7", "format version 7"),
    ("PRAGMA application_id = 0", "not a perfcntr recording"),
    ("DROP TABLE counters", "no such table"),
    ("DELETE FROM recording", "malformed"),
    ("DELETE FROM counters WHERE name = 'time'", "malformed"),
    ("UPDATE samples SET CP_ALWAYS_COUNT = 'many' WHERE id = 2", "sample 2 is damaged"),
    ("UPDATE samples SET status = 'zz'", "sample 1 is damaged"),
    ("UPDATE samples SET status = '0'", "sample 1 is damaged"),
    ("UPDATE samples SET duration_ns = -1", "sample 1 is damaged"),
    ("ALTER TABLE samples RENAME CP_ALWAYS_COUNT TO other", "no such column"),
])
def test_a_file_that_cannot_be_trusted_is_refused(tmp_path, damage, message):
    path = record(tmp_path / "run.db", *CYCLES, "--count=2")
    sql(path, damage)
    assert message in cli("eval", path, status=1).stderr


def test_a_truncated_copy_is_an_error(tmp_path):
    path = record(tmp_path / "run.db", *CYCLES, "--count=5000")
    os.truncate(path, path.stat().st_size // 2)
    assert "malformed" in cli("eval", path, status=1).stderr


def test_hostile_text_stays_text_in_sql(tmp_path):
    for index, text in enumerate(HOSTILE):
        defs = tmp_path / (text.replace("/", "") + ".xml")
        defs.write_text('<a630><metric name="x" expr="time" descr="it\'s); --%Q"/></a630>')
        path = record(tmp_path / f"{index}.db", "--defs", defs, "--metric=x", *CYCLES, "--count=1")
        assert sql(path, "SELECT description, file FROM definitions WHERE name = 'x'") == [
            ("it's); --%Q", str(defs))]


@pytest.mark.parametrize("name", [":memory:", "file:x?mode=memory", "a%20b#c é"])
def test_a_name_that_is_special_to_sqlite_is_just_a_file(tmp_path, name):
    record(name, *CYCLES, "--count=3", cwd=tmp_path)
    assert len(cli_json("eval", name, cwd=tmp_path)) == 3


def test_the_status_line_is_only_for_terminals(tmp_path):
    args = ("record", "--device", IDLE, *CYCLES, "--count=100", "--force", "-o", tmp_path / "a")
    assert "samples, 0 lost\x1b[K\r" in on_terminal(*args)
    assert cli(*args).stderr.count("\n") == 1
