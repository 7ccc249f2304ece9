# SPDX-License-Identifier: MIT
"""ROCm's runs of several passes and processes: joined files, folders, and rocpd."""

import contextlib
import json
import re
import sqlite3
import subprocess
from pathlib import Path

import pytest

from support import CLI, cli, cli_json

HEADER = ("Dispatch_Id,Agent_Id,Process_Id,Grid_Size,Kernel_Name,Counter_Name,Counter_Value,"
          "Start_Timestamp,End_Timestamp\n")
PER_SECOND = ("--expr", "per_us=FETCH_SIZE/time/1e6")
PER_WAVE = ("--expr", "per_wave=FETCH_SIZE/SQ_WAVES")


def table(pid, *dispatches, agent=2):
    """Each dispatch is its kernel, its start and length in microseconds, and its counts."""
    return HEADER + "".join(
        f'{number},Agent {agent},{pid},64,"{kernel}(int, int)",{name},{value},'
        f"{start * 1000},{(start + length) * 1000}\n"
        for number, (kernel, start, length, counts) in enumerate(dispatches, 1)
        for name, value in counts.items())


WAVES = table(70, ("add", 100, 10, {"SQ_WAVES": 20}), ("mul", 200, 30, {"SQ_WAVES": 60}))
FETCH = table(71, ("add", 900, 2, {"FETCH_SIZE": 80}), ("mul", 950, 8, {"FETCH_SIZE": 120}))


def values(rows, name):
    return [(row["values"][name], row["status"].get(name)) for row in rows]


def totals(*args, **options):
    return {line["name"]: (line["total"], line["status"])
            for line in cli_json("eval", *args, "--summary", **options)}


def save(path, text):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(text)
    return path


@pytest.fixture(params=["joined", "sorted", "files", "folder"])
def two_passes(request, tmp_path):
    first = save(tmp_path / "out/pmc_1/host/70_counter_collection.csv", WAVES)
    second = save(tmp_path / "out/pmc_2/host/71_counter_collection.csv", FETCH)
    save(tmp_path / "out/pmc_1/host/70_kernel_trace.csv", "not,read\n")
    lines = sorted((WAVES + FETCH).replace(HEADER, "").splitlines(keepends=True))
    return {"joined": [save(tmp_path / "joined.csv", WAVES + FETCH)],
            "sorted": [save(tmp_path / "sorted.csv", HEADER + "".join(lines))],
            "files": [first, second], "folder": [tmp_path / "out"]}[request.param]


def test_each_counter_has_the_time_of_its_own_pass(two_passes):
    rows = cli_json("eval", *two_passes, *PER_SECOND, "--counter", "SQ_WAVES")
    assert values(rows, "per_us") == [(pytest.approx(40), None), (pytest.approx(15), None)]
    assert values(rows, "SQ_WAVES") == [(20, None), (60, None)]
    assert [(row["time_ns"], row["duration_ns"]) for row in rows] == [
        (110000, 10000), (230000, 30000)]
    assert totals(*two_passes, *PER_SECOND, "--metric", "Grid_Size", "--metric", "rows") == {
        "per_us": (pytest.approx(20), "ok"), "Grid_Size": (128, "ok"), "rows": (2, "ok")}


def test_a_formula_across_passes_is_marked(two_passes):
    assert values(cli_json("eval", *two_passes, *PER_WAVE), "per_wave") == [
        (4, "scaled"), (2, "scaled")]
    assert totals(*two_passes, *PER_WAVE) == {"per_wave": (2.5, "scaled")}


def test_saved_results_keep_their_passes():
    saved = cli("eval", "-", "--format", "csv", input=WAVES + FETCH).stdout
    assert totals("-", *PER_SECOND, input=saved) == {"per_us": (pytest.approx(20), "ok")}
    assert "two passes" in cli("eval", "-", *PER_WAVE, input=saved, status=1).stderr


def test_a_counter_in_both_passes_goes_with_each_and_counts_once():
    text = (table(70, ("add", 1, 1, {"SQ_WAVES": 10, "SQ_INSTS_VALU": 50}))
            + table(71, ("add", 5, 1, {"SQ_WAVES": 20, "FETCH_SIZE": 60})))
    assert totals("-", *PER_WAVE, "--expr", "valu=SQ_INSTS_VALU/SQ_WAVES", "--counter", "SQ_WAVES",
                  input=text) == {"per_wave": (3, "ok"), "valu": (5, "ok"), "SQ_WAVES": (10, "ok")}


def test_a_stored_ratio_of_one_pass_is_shown_but_has_no_total():
    text = WAVES + FETCH.replace("FETCH_SIZE", "VALUBusy")
    assert values(cli_json("eval", "-", input=text), "VALUBusy") == [(80, None), (120, None)]
    assert totals("-", input=text)["VALUBusy"] == (None, "missing_input")


@pytest.mark.parametrize("lost, left", [(1, 120), (2, 80)])
def test_a_dispatch_that_one_pass_lacks_makes_its_total_partial(lost, left):
    lines = FETCH.splitlines(keepends=True)
    del lines[lost]
    assert totals("-", input=WAVES + "".join(lines)) == {
        "SQ_WAVES": (80, "ok"), "FETCH_SIZE": (left, "partial")}


@pytest.mark.parametrize("text", [
    "Dispatch_ID,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp\n"
    "1,SQ_WAVES,20,5000,6000\n1,FETCH_SIZE,80,8000,8500\n",
    "Dispatch_ID,Counter_Name,Counter_Value\n1,SQ_WAVES,20\n"
    "Dispatch_ID,Counter_Name,Counter_Value\n1,FETCH_SIZE,80\n",
], ids=["times", "header"])
def test_passes_are_told_apart_without_pids(text):
    assert values(cli_json("eval", "-", *PER_WAVE, input=text), "per_wave") == [(4, "scaled")]


def test_a_merged_wide_file_has_passes_and_only_a_mean_time(tmp_path):
    save(tmp_path / "pmc_perf.csv",
         "Dispatch_ID,Kernel_Name,wave_size,SQ_WAVES,SQ_INSTS_VALU,wave_size_1,obj_1,FETCH_SIZE,"
         "Start_Timestamp,End_Timestamp\n0,add,64,20,140,64,0x7f,80,5000,7000\n")
    [row] = cli_json("eval", tmp_path, *PER_WAVE, *PER_SECOND, "--counter", "FETCH_SIZE",
                     "--expr", "valu=SQ_INSTS_VALU/SQ_WAVES")
    assert row["values"] == pytest.approx(
        {"FETCH_SIZE": 80, "per_wave": 4, "per_us": 40, "valu": 7})
    assert row["status"] == {"per_wave": "scaled", "per_us": "scaled"}


def test_wide_files_are_passes_too(tmp_path):
    for number, (name, count) in enumerate([("SQ_WAVES", 20), ("FETCH_SIZE", 80)]):
        save(tmp_path / f"pmc_{number}/results_a.csv", f"Index,KernelName,{name}\n0,add,{count}\n")
    assert values(cli_json("eval", tmp_path, *PER_WAVE), "per_wave") == [(4, "scaled")]


def test_processes_add_up_and_are_paired_by_agent():
    text = "".join(table(pid, (f"on{agent}", 1, 1, {name: count}), agent=agent)
                   for pid, agent, name, count in [
                       (5, 2, "SQ_WAVES", 3), (6, 3, "SQ_WAVES", 4),
                       (8, 3, "FETCH_SIZE", 40), (9, 2, "FETCH_SIZE", 30)])
    assert [(row["pid"], row["values"]) for row in cli_json("eval", "-", input=text)] == [
        (5, {"SQ_WAVES": 3, "FETCH_SIZE": 30}), (6, {"SQ_WAVES": 4, "FETCH_SIZE": 40})]
    assert totals("-", input=text) == {"SQ_WAVES": (7, "ok"), "FETCH_SIZE": (70, "ok")}


@pytest.mark.parametrize("second, message", [
    (FETCH.replace("mul", "div"), "dispatch 2 was another kernel on line 3"),
    (table(71, ("add", 1, 1, {"SQ_WAVES": 1, "FETCH_SIZE": 2})), "only some of the counters"),
    ("a,b\n1,2\n", "only ROCm's counter results"),
])
def test_files_that_do_not_belong_together_are_refused(second, message, tmp_path):
    files = save(tmp_path / "a.csv", WAVES), save(tmp_path / "b.csv", second)
    assert message in cli("eval", *files, status=1).stderr


def test_a_second_run_of_one_process_is_not_dropped():
    again = table(70, ("add", 700, 10, {"SQ_WAVES": 21}))
    assert "has SQ_WAVES twice" in cli("eval", "-", input=WAVES + again, status=1).stderr


def test_no_file_is_read_twice_or_overwritten(tmp_path):
    first = save(tmp_path / "1_counter_collection.csv", WAVES)
    second = save(tmp_path / "2_counter_collection.csv", FETCH)
    assert "given twice" in cli("eval", tmp_path, first, status=1).stderr
    assert cli("eval", tmp_path, "-o", second, "--force", status=None).returncode
    assert second.read_text() == FETCH


def test_passes_on_two_kinds_of_gpu_are_refused(tmp_path):
    for folder, text, arch in [("a", WAVES, "gfx90a"), ("b", FETCH, "gfx942")]:
        save(tmp_path / folder / "counter_collection.csv", text)
        save(tmp_path / folder / "agent_info.csv", f"Logical_Node_Id,Name,Cu_Count\n2,{arch},8\n")
    assert "another kind of GPU" in cli("eval", tmp_path, status=1).stderr


@pytest.mark.parametrize("text", [
    WAVES, 'Index,KernelName,SQ_WAVES,BeginNs,EndNs\n0,"add(int, int)",20,100000,110000\n'
           '1,"mul(int, int)",60,200000,230000\n'], ids=["long", "wide"])
def test_traces_and_reports_have_the_kernels(text):
    trace = cli("eval", "-", "--format", "perfetto", input=text.encode(), text=False).stdout
    # A packet's timestamp is its field 8, and these are 100,000 and 230,000 as varints.
    assert b"\x40\xa0\x8d\x06" in trace and b"\x40\xf0\x84\x0e" in trace
    assert b"add(int, int)" in trace and b"mul(int, int)" in trace
    assert "mul(int, int)" in cli("eval", "-", "--format", "html", input=text).stdout
    assert "cannot be cut by time" in cli("eval", "-", "--to", "1s", input=text, status=1).stderr


UNUSED = ", ".join(f"NULL AS {name}" for name in (
    "guid tid queue_id kernel_id agent_abs_index workgroup_size lds_block_size scratch_size "
    "vgpr_count accum_vgpr_count sgpr_count").split())


def rocpd(path, pid, events, source="events"):
    """As in rocpd, a view adds up each counter's instances."""
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        db.executescript(f"""
            CREATE TABLE events (dispatch_id, kernel_name, counter_name, value, start, "end");
            CREATE TABLE rocpd_info_agent (logical_index, absolute_index, type, name, extdata);
            CREATE VIEW counters_collection AS SELECT dispatch_id, kernel_name, counter_name,
                sum(value) AS value, start, "end", {pid} AS pid, 2 AS agent_log_index,
                64 AS grid_size, {UNUSED} FROM {source} GROUP BY dispatch_id, counter_name""")
        db.executemany("INSERT INTO events VALUES (?, ?, ?, ?, ?, ?)", events)
        db.executemany("INSERT INTO rocpd_info_agent VALUES (?1, ?1, ?2, ?3, ?4)", [
            (0, "CPU", "host", json.dumps({"cu_count": 96})),
            (2, "GPU", "gfx942", json.dumps({"cu_count": 5}))])
    return path


def test_rocpd_gives_counts_kernels_and_constants(tmp_path):
    kernel = 'add<"a", b>'
    rocpd(tmp_path / "70_results.db", 70, [(1, kernel, "SQ_WAVES", 8.0, 5000, 9000),
                                           (1, kernel, "SQ_WAVES", 12.0, 5000, 9000)])
    rocpd(tmp_path / "71_results.db", 71, [(1, kernel, "FETCH_SIZE", 2.0**53 - 1, 20000, 21000)])
    [row] = cli_json("eval", tmp_path, "--by", "kernel", "--expr", "per_cu=SQ_WAVES/CU_NUM",
                     "--counter", "FETCH_SIZE")
    assert (row["scope"], row["duration_ns"], row["status"]) == (kernel, 4000, {})
    assert row["values"] == {"FETCH_SIZE": 2**53 - 1, "per_cu": 4}


def test_rocpd_dispatches_are_in_order_whatever_the_views_is(tmp_path):
    path = rocpd(tmp_path / "a.db", 1, [(i, "add", "SQ_WAVES", 10 * i, 1, 2) for i in (1, 2, 3)])
    with contextlib.closing(sqlite3.connect(path)) as db, db:
        [view] = db.execute("SELECT sql FROM sqlite_master WHERE type = 'view'").fetchone()
        db.executescript(f"DROP VIEW counters_collection; {view} ORDER BY dispatch_id DESC")
    assert values(cli_json("eval", path), "SQ_WAVES") == [(10, None), (20, None), (30, None)]


def test_rocpd_without_counters_or_without_end_is_refused(tmp_path):
    assert "rocprofv3 --pmc" in cli("eval", rocpd(tmp_path / "a.db", 1, []), status=1).stderr
    endless = rocpd(tmp_path / "b.db", 1, [(1, "add", "SQ_WAVES", 1, 1, 2)], source=(
        "events, (WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i FROM n) SELECT i FROM n)"))
    assert "far larger than its file" in cli("eval", endless, status=1, timeout=20).stderr


FREES_AT_ONCE = {"ASAN_OPTIONS": "quarantine_size_mb=0:thread_local_quarantine_size_kb=0"}


def test_memory_does_not_grow_with_the_dispatches(tmp_path):
    def peak_kib(count):
        files = [save(tmp_path / name, table(pid, *[("add", 1, 1, {name: 1})] * count))
                 for pid, name in [(1, "SQ_WAVES"), (2, "FETCH_SIZE")]]
        with subprocess.Popen([CLI, "eval", *files, "--format", "json"], stdout=subprocess.PIPE,
                              stderr=subprocess.DEVNULL, env=FREES_AT_ONCE) as process:
            # The last rows do not fit in the pipe, so it is still there to be asked.
            assert all(process.stdout.readline() for _ in range(count - 3000))
            status = Path(f"/proc/{process.pid}/status").read_text()
            assert len(process.stdout.readlines()) == 3000
        return int(re.search(r"VmHWM:\s*(\d+)", status)[1])

    assert peak_kib(150000) < peak_kib(40000) + 1024


def test_a_counter_goes_with_the_grid_of_its_own_pass():
    rows = cli_json("eval", "-", "--expr=waves=SQ_WAVES/Grid_Size",
                    "--expr=fetch=FETCH_SIZE/Grid_Size", input=WAVES + FETCH.replace(",64,", ",8,"))
    assert [row["values"] for row in rows] == [{"waves": 20 / 64, "fetch": 10},
                                               {"waves": 60 / 64, "fetch": 15}]


@pytest.mark.parametrize("joined", ["wave_size", "wave_size_1"])
def test_an_instance_that_is_all_text_does_not_drop_out_of_a_sum(joined):
    content = f"Index,KernelName,TCC_HIT[0],TCC_HIT[1],{joined}\n0,add,5,error,64\n"
    assert "'error' in column TCC_HIT[1] is not a number" in cli(
        "eval", "-", "--expr=hits=reduce(TCC_HIT,sum)", input=content, status=1).stderr


@pytest.mark.parametrize("lost, microseconds", [(1, 2 + 30), (2, 10 + 8)])
def test_the_time_includes_dispatches_that_the_first_pass_lacks(tmp_path, lost, microseconds):
    lines = WAVES.splitlines(keepends=True)
    del lines[lost]
    save(tmp_path / "pmc_1/70_counter_collection.csv", "".join(lines))
    save(tmp_path / "pmc_2/71_counter_collection.csv", FETCH)
    expected = {"time": (pytest.approx(microseconds / 1e6), "ok")}
    assert totals(tmp_path, "--metric=time") == expected
    for form in ("csv", "json"):
        saved = cli("eval", tmp_path, "--format", form).stdout
        assert totals("-", "--metric=time", input=saved) == expected


def test_a_row_is_as_long_as_its_first_pass_whatever_the_order_of_the_lines():
    waves, fetch = WAVES.splitlines(keepends=True), FETCH.splitlines(keepends=True)
    rows = cli_json("eval", "-", input=HEADER + waves[1] + fetch[1] + fetch[2] + waves[2])
    assert [(row["time_ns"], row["duration_ns"]) for row in rows] == [
        (110000, 10000), (230000, 30000)]
