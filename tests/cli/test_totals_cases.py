# SPDX-License-Identifier: MIT
"""Totals and comparisons that are easy to get wrong, each with a value worked out by hand."""

import pytest
from cli.outputs import IDLE, SCENE, record, sql
from support import cli, cli_json

DISPATCH_HEADER = ("Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,"
                   "End_Timestamp\n")


@pytest.fixture(autouse=True)
def scratch(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def save(name, content):
    with open(name, "w") as file:
        file.write(content)
    return name


def dispatches(*rows):
    """Each row is a kernel's name, its length in nanoseconds, and its counts."""
    return DISPATCH_HEADER + "".join(
        f"{i},{kernel},{name},{value},{i * 10**6},{i * 10**6 + length}\n"
        for i, (kernel, length, counts) in enumerate(rows, 1) for name, value in counts.items())


def gem5_dump(tick, ticks, **stats):
    lines = {"simSeconds": ticks / 1e12, "simTicks": ticks, "finalTick": tick, "simFreq": 10**12,
             **{f"system.cpu1.CUs0.{name}": value for name, value in stats.items()}}
    return ("\n---------- Begin Simulation Statistics ----------\n" +
            "".join(f"{name} {value}\n" for name, value in lines.items()) +
            "\n---------- End Simulation Statistics   ----------\n")


def totals(path, *args):
    return {row["name"]: row["total"] for row in cli_json("eval", path, "--summary", *args)}


def changes(*args, **options):
    return {row["name"]: row for row in cli_json("diff", *args, **options)}


def test_a_clock_rate_is_not_added_up():
    path = save("a", "time,cycles,hz\n" + "2,800,1000\n" * 3)
    formula = "--expr=load=100*cycles/(hz*time)"
    assert totals(path, formula) == {"load": None}
    assert totals(path, formula, "--sum=cycles", "--mean=hz") == {"load": 40}


@pytest.mark.parametrize("content", [
    "frame,triangles,heap_mb,height\n1,70,512,1080\n2,70,512,1080\n",
    "os,gpu\nLinux,Adreno\nfps,gpu_load,gpu_core_clock,elapsed\n30,99,450,1000\n60,70,587,2000\n",
    "EID,GPU Duration (µs),Samples Passed\n5,1.5,10\n9,2.25,20\n"])
def test_loads_clocks_and_ids_have_no_totals(content):
    assert set(totals(save("a", content)).values()) == {None}


def test_a_glob_declares_only_what_it_matches():
    path = save("a", "EID,GPU Duration (µs)\n5,1.5\n9,2.25\n")
    assert totals(path, "--sum", "GPU Duration*") == {"EID": None, "GPU Duration (µs)": 3.75}


def test_rocms_amounts_add_up_and_its_shares_and_constants_do_not():
    same = {"VALU_BUSY": 70, "GPU_UTIL": 100, "CU_NUM": 60}
    path = save("a", dispatches(("k", 10, {"FETCH_SIZE": 0.5, "Wavefronts": 3, **same}),
                                ("k", 10, {"FETCH_SIZE": 4.25, "Wavefronts": 5, **same})))
    assert totals(path) == {"FETCH_SIZE": 4.75, "Wavefronts": 8, **dict.fromkeys(same)}


def test_a_time_that_may_be_a_clock_is_refused():
    path = save("a", "time,bytes\n1,50\n2,50\n3,50\n4,50\n")
    assert "may be a clock" in cli("eval", path, "--summary", "--sum=bytes",
                                   "--expr=rate=bytes/time", status=1).stderr


def test_a_first_row_long_after_the_start_has_no_length():
    path = save("a", "elapsed_s,bytes\n500.5,10\n501,10\n501.5,10\n")
    rows = cli_json("eval", path, "--expr=rate=bytes/time")
    assert [row["values"]["rate"] for row in rows] == [None, 20, 20]


@pytest.mark.parametrize("last", ["Total:,9", "Sum,9", "Average,4.5"])
def test_a_spreadsheets_last_line_is_not_a_row(last):
    path = save("a", f"pass,draws\nshadow,2\nmain,7\n{last}\n")
    assert totals(path, "--sum=*") == {"draws": 9}
    assert "a:4:" in cli("eval", path).stderr


def test_a_count_across_a_reset_has_no_value():
    path = save("a", f"SP_BUSY_CYCLES\n7\n-12\n{2**64 - 12}\n")
    rows = cli_json("eval", path, "--arch=a630", "--counter=SP_BUSY_CYCLES")
    assert [(row["values"]["SP_BUSY_CYCLES"], row["status"].get("SP_BUSY_CYCLES"))
            for row in rows] == [(7, None), (None, "reset"), (None, "reset")]
    save("group", "EVENTSET\nPMC0 LINES\n\nMETRICS\nBytes 64*PMC0\n")
    save("run", f"TABLE,Group 1 Raw,G,1\nEvent,Counter,HWThread 0\nLINES,PMC0,{2**64 - 12}\n")
    assert cli_json("eval", "run", "--defs=group")[0]["status"] == {"Bytes": "reset"}


def test_a_stored_result_is_not_recomputed():
    path = save("a", "row,scope,chip,simulated,SP_BUSY_CYCLES,SP_ALU_WORKING_CYCLES,"
                     "time_alus_working,status\n0,,a740,true,1000,500,12.345678901234,\n")
    assert cli_json("eval", path)[0]["values"]["time_alus_working"] == 12.345678901234


def test_cumulative_dumps_are_counted_once_also_when_read_back():
    save("stats", "".join(gem5_dump(n * 10**9, n * 10**9, numInstrExecuted=n * 40)
                          for n in (1, 2, 3)))
    metric = "--metric=numInstrExecuted"
    for form in ("csv", "json"):
        cli("eval", "stats", metric, "-o", f"a.{form}")
    for path in ("stats", "a.csv", "a.json"):
        line, = cli_json("eval", path, metric, "--summary")
        assert (line["rows"], line["total"], line["mean"], line["min"]) == (1, 120, 120, 120)


@pytest.mark.parametrize("scopes", ["--scope=Kernel_Name", "--by=kernel"])
def test_each_kernel_has_its_own_totals(scopes):
    path = save("a", dispatches(("blur", 10, {"SQ_WAVES": 1, "SQ_INSTS_VALU": 2}),
                                ("scan", 10, {"SQ_WAVES": 2, "SQ_INSTS_VALU": 90}),
                                ("blur", 10, {"SQ_WAVES": 4, "SQ_INSTS_VALU": 28})))
    rows = cli_json("eval", path, scopes, "--summary", "--expr=x=SQ_INSTS_VALU/SQ_WAVES")
    assert [(row["scope"], row["rows"], row["total"]) for row in rows] == [
        ("blur", 2, 6), ("scan", 1, 45)]


def test_a_kernel_that_takes_twice_as_long_fails_the_gate():
    for name, scale in (("a", 1), ("b", 2)):
        save(name, dispatches(("k", 500 * scale, {"GRBM_GUI_ACTIVE": 900 * scale})))
    rows = changes("a", "b", "--threshold=5%", status=1)
    assert {name: (row["per"], row["change_percent"], row["exceeded"])
            for name, row in rows.items()} == {
                "GRBM_GUI_ACTIVE": ("run", 100, True), "time": ("run", 100, True)}


def test_a_simulation_that_takes_twice_as_long_fails_the_gate():
    for name, ticks in (("a", 10**9), ("b", 2 * 10**9)):
        save(name, gem5_dump(ticks, ticks))
    row = changes("a", "b", "--metric=simSeconds", "--threshold=5%", status=1)["simSeconds"]
    assert row["change_percent"] == 100


def test_a_metric_that_vanished_fails_the_gate():
    save("a", "loads,stores\n4,5\n")
    save("b", "loads\n4\n")
    assert "stores" in cli("diff", "a", "b").stderr
    assert "vanished" in changes("a", "b", "--threshold=5%", status=1)["stores"]["reason"]


def test_a_metric_that_was_hardly_measured_fails_the_gate():
    args = ("--counter=CP_ALWAYS_COUNT", "--duration=1s")
    record("a", *args, device=IDLE)
    record("b", *args, device=IDLE + ",at=101ms:sleep")
    row = changes("a", "b", args[0], "--threshold=5%", status=1)["CP_ALWAYS_COUNT"]
    assert (row["status"], row["exceeded"]) == ("partial", True)
    assert row["share"] == pytest.approx(0.1)


def test_only_what_is_selected_is_gated():
    save("a", "loads,stores\n4,5\n")
    save("b", "loads,stores\n4,50\n")
    cli("diff", "a", "b", "--counter=loads", "--threshold=5%")
    cli("diff", "a", "b", "--counter=stores", "--threshold=5%", status=1)


def test_runs_that_define_a_metric_differently_are_compared_by_one_formula():
    for name in "ab":
        record(name, "--metric=time_alus_working", "--duration=1s")
    sql("a", "UPDATE definitions SET formula = '2 * (' || formula || ')' "
             "WHERE name = 'time_alus_working'")
    old, new = (totals(name)["time_alus_working"] for name in "ab")
    row = changes("a", "b", "--threshold=1%")["time_alus_working"]
    assert old == 2 * new and row["a"] == row["b"] == new


def test_more_utilisation_alone_is_not_better():
    header = "elapsed_s,SP_BUSY_CYCLES,SP_ALU_WORKING_CYCLES\n"
    save("a", header + "1,1000,100\n")
    save("b", header + "1,1000,900\n")
    assert changes("a", "b", "--arch=a630")["time_alus_working"]["verdict"] == "up"


REPLAY = ("--group=SP", "--all", "--replay")


def test_a_replays_rates_are_not_divided_by_its_passes():
    name = "fragment_alu_full_per_second"
    [alone] = cli_json("--device", SCENE, "--metric", name)
    cli("--device", SCENE, *REPLAY, "-o", "a.csv", "--", "true")
    [row] = cli_json("eval", "a.csv", "--metric", name)
    assert row["values"] == pytest.approx(alone["values"], rel=1e-3)


def test_a_replay_compares_equal_to_one_run():
    record("a", "--group=SP", "--duration=1s")
    record("b", *REPLAY, "--", "true")
    assert changes("a", "b", "--counter=SP_BUSY_CYCLES")["SP_BUSY_CYCLES"]["verdict"] == "same"


def test_a_replays_passes_are_not_joined_by_a_later_formula():
    cli("--device", SCENE, "--group=VSC", "--all", "--replay", "-o", "a.csv", "--", "true")
    assert "two passes" in cli("eval", "a.csv", "--expr=x=VSC_INPUT_TILES/VSC_BUSY_CYCLES",
                               status=1).stderr


def test_results_of_many_passes_read_back_unchanged():
    run = ("--device", "sim:a740,clock=virtual", "--all")
    cli(*run, "-o", "a.csv")
    assert cli_json("eval", "a.csv")[0]["values"] == cli_json(*run)[0]["values"]


def test_a_rate_of_ones_own_is_not_added_up():
    cli("--device", IDLE, "--expr=HZ=CP_ALWAYS_COUNT/time", "--interval=1s", "--count=4",
        "-o", "a.csv")
    assert totals("a.csv") == {"HZ": 600e6}


def test_ratios_without_their_counts_are_not_compared_across_intervals():
    for interval in ("10ms", "1s"):
        cli("--device", SCENE, "--metric=texture_l1_miss", "--duration=4s", "--interval", interval,
            "-o", f"{interval}.csv")
    row = changes("10ms.csv", "1s.csv", "--threshold=5%", status=1)["texture_l1_miss"]
    assert (row["change_percent"], row["verdict"]) == (None, None) and row["reason"]


def test_the_frame_rate_is_rows_over_time():
    path = save("a", "time,draws\n" + "0.01,1\n0.03,1\n" * 50)
    assert totals(path, "--expr=each=1/time", "--expr=fps=rows/time") == {
        "each": None, "fps": pytest.approx(50)}
