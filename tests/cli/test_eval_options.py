# SPDX-License-Identifier: MIT
"""What eval reports, and over which time."""

import pytest

from support import ROOT, cli, cli_json, only

LOG = ROOT / "docs/examples/adreno-log.txt"
COUNTERS = ["SP_BUSY_CYCLES", "SP_ALU_WORKING_CYCLES", "SP_STALL_CYCLES_TP"]
RATIO = ("--expr", "alu=SP_ALU_WORKING_CYCLES/SP_BUSY_CYCLES")


def names(*args):
    return list(cli_json("eval", LOG, *args)[0]["values"])


def refusal(*args):
    return cli("eval", LOG, *args, status=1).stderr


def test_without_definitions_the_counts_are_shown_with_a_hint():
    assert names() == COUNTERS
    assert "--arch" in cli("eval", LOG).stderr


def test_naming_the_chip_gives_the_metrics_that_the_counters_allow():
    rows = cli_json("eval", LOG, "--arch", "a630")
    assert "time_alus_working" in rows[0]["values"] and not rows[0]["status"]
    assert not set(COUNTERS) & set(rows[0]["values"])
    assert names("--arch", "a630", "--all") == list(rows[0]["values"])
    assert "a63" in refusal("--arch", "a63")


def test_group_and_preset_take_what_the_file_has():
    group = names("--arch", "a630", "--group", "sp")
    assert group[:3] == COUNTERS and "time_alus_working" in group
    assert "time_alus_working" in names("--arch", "a630", "--preset", "compute")
    assert "no counter of group TP" in refusal("--arch", "a630", "--group", "TP")
    assert "--arch" in refusal("--group", "SP")


def test_selection_gives_each_name_once():
    assert names("--arch", "a630", "--counter", "sp_busy_cycles", "--counter",
                 "PERF_SP_BUSY_CYCLES", "--metric", "alu", *RATIO) == ["SP_BUSY_CYCLES", "alu"]


def test_what_the_file_lacks_is_named():
    assert "NO_SUCH" in refusal("--expr", "x=NO_SUCH*2")
    group = ("--defs", ROOT / "docs/examples/likwid/MEM.txt")
    assert "inputs of no metric" in refusal(*group, "--all")
    assert "inputs of no metric" in cli("eval", LOG, *group).stderr and names(*group) == COUNTERS


def test_recording_gives_what_its_run_showed_and_every_metric_that_it_allows(tmp_path):
    run = ("--device", "sim:a630,clock=virtual", "--counter", COUNTERS[0], "--counter", COUNTERS[1],
           "--duration", "40ms")
    cli("record", *run, "-o", tmp_path / "run.db")
    saved, live = (cli_json(*args, "--interval", "20ms")
                   for args in (("eval", tmp_path / "run.db"), run))
    assert len(live) == 2 and only(COUNTERS, saved) == only(COUNTERS, live)
    assert list(saved[0]["values"])[:2] == COUNTERS[:2]
    assert "time_alus_working" in saved[0]["values"]
    assert "another chip" in cli("eval", tmp_path / "run.db", "--arch", "a740", status=1).stderr


def test_scope_option_is_not_ignored_where_it_cannot_apply():
    for path in ("tests/cli/data/version-1.db", "docs/examples/gem5-stats.txt"):
        assert "scopes of its own" in cli("eval", ROOT / path, "--scope", "x", status=1).stderr


def test_coarser_interval_gives_the_ratio_of_the_sums():
    rows = cli_json("eval", LOG, *RATIO, "--arch=a630", "--interval", "10ms")
    assert [(row["row"], row["time_ns"], row["duration_ns"], row["values"]["alu"])
            for row in rows] == [(0, 10 ** 7, 10 ** 7, 5 / 9), (1, 2 * 10 ** 7, 10 ** 7, 0.25),
                                 (2, 25 * 10 ** 6, 5 * 10 ** 6, None)]


def test_window_keeps_the_rows_inside_it():
    rows = cli_json("eval", LOG, *RATIO, "--from", "5ms", "--to", "20ms")
    assert [(row["row"], row["values"]["alu"]) for row in rows] == [(1, 0.4), (2, 0.25)]
    assert len(cli_json("eval", LOG, "--from", "0")) == 4
    assert "no sample" in refusal("--from", "1s")
    cli("eval", LOG, "--from", "2s", "--to", "1s", status=2)
    assert "no time line" in cli("eval", "-", "--to", "1s", input="A\n1\n", status=1).stderr


@pytest.mark.parametrize("step", [7, 256, 1000])
def test_rows_add_up_across_batches(step):
    content = "time,A\n" + "".join(f"0.001,{i}\n" for i in range(5000))
    rows = cli_json("eval", "-", "--sum=A", "--from=300ms", f"--interval={step}ms", input=content)
    assert [row["values"]["A"] for row in rows] == [
        sum(range(first, min(first + step, 5000))) for first in range(300, 5000, step)]


def test_summary_total_is_the_ratio_of_the_sums():
    [summary] = cli_json("eval", LOG, *RATIO, "--arch=a630", "--summary")
    assert (summary["total"], summary["min"], summary["max"]) == (7 / 17, 0.25, 0.75)


def test_failure_leaves_the_old_output(tmp_path):
    (tmp_path / "out.csv").write_text("precious")
    cli("eval", "-", "-o", tmp_path / "out.csv", "--force", input="A,B\n1,2\n3", status=1)
    assert (tmp_path / "out.csv").read_text() == "precious"


@pytest.mark.parametrize("form", ["csv", "json"])
def test_output_of_several_passes_is_never_joined_into_a_ratio(tmp_path, form):
    run = ("--device", "sim:a630,clock=virtual", "--group", "SP", "--all")
    cli(*run, "--format", form, "-o", tmp_path / "run")
    [live], [saved] = cli_json(*run), cli_json("eval", tmp_path / "run")
    assert only(live["values"], [saved])[0]["values"] == live["values"]
    assert cli_json("eval", tmp_path / "run", "--expr", "rate=SP_BUSY_CYCLES/time")
    refused = cli("eval", tmp_path / "run", "--expr", "x=SP_ICL1_MISSES/SP_BUSY_CYCLES", status=1)
    assert "from two passes" in refused.stderr


@pytest.mark.parametrize("option", ["--to=2s", "--from=1s", "--interval=2s"])
def test_rows_that_are_out_of_order_cannot_be_cut_by_time(option):
    content = "time_ns,duration_ns,A\n1e9,1e9,9\n4e9,1e9,7\n2e9,1e9,5\n3e9,1e9,3\n"
    assert "time runs backwards at row 2" in cli("eval", "-", option, input=content,
                                                 status=1).stderr


def test_a_row_that_is_out_of_order_is_noticed_however_far_past_the_end():
    content = "time_ns,duration_ns,A\n" + "".join(
        f"{end}e9,1e9,1\n" for end in [1, *range(3, 5000), 2])
    assert "time runs backwards at row 4998" in cli("eval", "-", "--to=2s", input=content,
                                                    status=1).stderr
