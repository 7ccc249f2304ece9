# SPDX-License-Identifier: MIT
"""How the columns of a file add up: rightly, or not at all."""

import json

import pytest

from support import ROOT, cli, cli_json

EXAMPLES = ROOT / "docs/examples"
GEM5 = (EXAMPLES / "gem5-stats.txt").read_text()
RUN = ("--device", "sim:a630,clock=virtual", "--duration", "2300ms")


def totals(content, *args):
    rows = cli_json("eval", "-", "--summary", *args, input=content)
    assert all((row["total"] is None) == (row["status"] == "missing_input") for row in rows)
    return {row["name"]: row["total"] for row in rows}


def test_a_column_adds_up_only_as_it_is_declared():
    content = "time,hits,score,gpu_mhz\n3,3,0.5,400\n1,4,0.25,800\n"
    assert totals(content) == {"hits": None, "score": None, "gpu_mhz": None}
    assert totals(content, "--sum=*", "--mean=gpu_*") == {"hits": 7, "score": 0.75, "gpu_mhz": 500}
    assert totals(content, "--sum=hits", "--expr=x=100*score", "--expr=y=hits/time") == {
        "x": None, "y": 1.75}
    result = cli("eval", "-", "--interval=9s", "--sum=hits", "--format=csv", input=content)
    assert ",7,,," in result.stdout and "--sum GLOB" in result.stderr


def test_only_amounts_and_ratios_have_totals():
    content = "time,busy_ms,frame_ms\n3,0.5,2\n1,7.5,8\n"
    expected = {"100*busy_ms/frame_ms": 80, "busy_ms/time": 2, "frame_ms-busy_ms": 2,
                "rows/time": 0.5, "time/rows": 2, "sqrt(busy_ms*time*2)": 8, "min(busy_ms,1)": None,
                "1/busy_ms": None, "1/time": None, "busy_ms+1": None, "busy_ms*frame_ms": None}
    found = totals(content, "--sum=*_ms",
                   *(f"--expr=x{i}={formula}" for i, formula in enumerate(expected)))
    assert dict(zip(expected, found.values())) == expected


def test_a_column_named_rows_is_that_column():
    assert totals("rows,hits\n10,1\n30,1\n", "--sum=*", "--expr=x=rows/hits") == {"x": 20}


def test_a_level_that_changes_gives_no_total_of_a_product_with_a_count():
    content = "time,clock,work\n3,1,10\n1,{},30\n"
    args = ("--sum=work", "--mean=clock", "--expr=x=work*clock", "--expr=ticks=clock*time")
    assert totals(content.format(1), *args) == {"x": 40, "ticks": 4}
    assert totals(content.format(5), *args) == {"x": None, "ticks": 8}


def test_column_named_as_a_counter_is_summed():
    assert totals("time,joules\n1,0.5\n3,1.5\n", "--counter", "Joules",
                  "--expr", "watts=joules/time") == {"Joules": 2, "watts": 0.5}


def test_one_row_is_its_own_total():
    assert totals("hits,score\n3,0.5\n") == {"hits": 3, "score": 0.5}


@pytest.mark.parametrize("form", ["csv", "json"])
def test_own_output_totals_as_the_run_did_or_not_at_all(form):
    exact = ["SP_BUSY_CYCLES", "gpu_busy_cycles", "gpu_frequency", "gpu_utilization",
             "texture_memory_read", "Own"]
    lost = ["texture_l1_miss"]
    selection = ["--expr", "Own=TP_BUSY_CYCLES/time", "--counter", exact[0],
                 *(f"--metric={name}" for name in exact[1:-1] + lost)]
    [live] = cli_json(*RUN, *selection)
    saved = cli(*RUN, *selection, "--interval", "1s", "--format", form).stdout
    [joined] = cli_json("eval", "-", "--interval", "1h", input=saved)
    for found in (totals(saved), joined["values"]):
        assert [found[name] for name in exact] == pytest.approx(
            [live["values"][name] for name in exact], rel=1e-12)
        assert [found[name] for name in lost] == [None]
    assert totals(saved, *selection[:2]) == {"Own": pytest.approx(live["values"]["Own"])}


def test_rocms_whole_percentages_and_settings_are_not_summed():
    content = ("Index,KernelName,grd,wgr,wave_size,SQ_WAVES,TCC_HIT_sum,GPUBusy,GPU_UTIL\n"
               "0,a,640,64,64,10,1,100,100\n1,b,1280,128,64,20,2,100,100\n")
    assert totals(content) == {"SQ_WAVES": 30, "TCC_HIT_sum": 3, "GPUBusy": None, "GPU_UTIL": None}
    assert totals(content, "--expr=lanes=SQ_WAVES*wave_size/grd", "--expr=groups=grd/wgr") == {
        "lanes": 1, "groups": None}


def test_rocms_stored_results_add_up_as_their_definitions_say(tmp_path):
    (tmp_path / "defs.xml").write_text("""<gfx90a>
        <metric name="TA_BUSY" block=TA event=1></metric>
        <metric name="BusyKB" expr=sum(TA_BUSY,16)/1024></metric>
        <metric name="Busiest" expr=max(TA_BUSY,16)></metric>
        </gfx90a>""")
    content = "Index,KernelName,BusyKB,Busiest\n0,a,0.5,7\n1,b,2,9\n"
    for table in (content, content.replace("KernelName", "label")):
        assert totals(table, "--defs", tmp_path / "defs.xml") == {"BusyKB": 2.5, "Busiest": None}


def test_rate_over_threads_is_that_of_all_together():
    found = totals((EXAMPLES / "likwid/run.txt").read_text(), "--defs", EXAMPLES / "likwid/MEM.txt")
    assert found["Read [MBytes/s]"] == pytest.approx((20 + 30 + 5) * 64 / 2)
    assert found["CPI"] == pytest.approx(3.8 / 6.4)
    [row] = cli_json("diff", *[EXAMPLES / "likwid/run.txt"] * 2, "--counter", "INSTR_RETIRED_ANY")
    assert (row["per"], row["a"]) == ("run", 6.4e9)


def test_gem5_counts_what_the_units_share_once_in_each_dump():
    second = GEM5.replace("finalTick ", "finalTick 4800000 #")
    names = ["simTicks", "simFreq", "time", "completedWfs", "finalTick"]
    assert list(totals(GEM5 + second, *(f"--metric={name}" for name in names)).values()) == [
        4800000, 1e12, 4.8e-6, 40, None]


def test_diff_calls_a_mean_of_rows_that(tmp_path):
    (tmp_path / "a").write_text("time,score\n1,0.5\n3,1.5\n")
    (tmp_path / "b").write_text("time,score\n1,2.5\n")
    [row] = cli_json("diff", tmp_path / "a", tmp_path / "b")
    assert [row[key] for key in ("per", "a", "b", "status")] == ["row", 1, 2.5, "ok"]


def test_diff_does_not_divide_a_lone_result_by_its_time(tmp_path):
    (tmp_path / "a").write_text("time,score\n2,0.5\n")
    (tmp_path / "b").write_text("time,score\n1,0.5\n")
    [row] = cli_json("diff", tmp_path / "a", tmp_path / "b")
    assert [row[key] for key in ("per", "a", "b")] == ["row", 0.5, 0.5]


def test_a_saved_count_with_no_total_is_not_called_a_ratio(tmp_path):
    path = tmp_path / "passes.csv"
    cli("stat", "--device=sim:a630,clock=virtual,at=1500ms:reset", "--group=VSC", "--all",
        "--interval=1s", "--count=2", "-o", path)
    note = cli("eval", path, "--summary").stderr
    assert "VSC_BUSY_CYCLES" in note and "gap" in note and "ratio" not in note


@pytest.mark.parametrize("details", [True, False])
def test_text_in_place_of_a_stored_result_is_an_error(details):
    run = {"kind": "interval", "columns": {"gpu_busy": {"is": "ratio"}}}
    cell = '"' + json.dumps({"run": run}).replace('"', '""') + '"' if details else ""
    content = ("row,scope,time_ns,duration_ns,chip,simulated,gpu_busy,CP_BUSY_CYCLES,"
               "CP_ALWAYS_COUNT,remark,Time,details\n"
               f"0,,5000,5000,a630,true,70%,1,4,warm,12:00,{cell}\n")
    for selection in ([], ["--metric=gpu_busy"]):
        assert "'70%' in column gpu_busy is not a number" in cli(
            "eval", "-", *selection, input=content, status=1).stderr
    [row] = cli_json("eval", "-", input=content.replace("70%", "70"))
    assert (row["values"]["gpu_busy"], row["values"]["gpu_frequency"]) == (70, 4 / 5e-6)


def test_what_a_log_counted_before_its_clock_began_is_in_no_rate():
    [line] = cli_json("eval", "-", "--sum=bytes", "--expr=rate=bytes/time", "--summary",
                      input="elapsed_s,bytes\n0,9000\n1,4\n2,8\n")
    assert (line["total"], line["status"]) == (6, "partial")


def test_a_gem5_dump_without_its_first_line_is_not_dropped():
    content = GEM5.replace("Begin", "") + GEM5
    assert "the dump that ends here has no line" in cli("eval", "-", input=content, status=1).stderr
