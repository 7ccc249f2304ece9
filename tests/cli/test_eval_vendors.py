# SPDX-License-Identifier: MIT
"""Qualcomm's and Meta's exports, tables of names and values, LIKWID's timeline, and refusals."""

import gzip

import pytest

from support import ROOT, cli, cli_json, need_shared

REALTIME = """\
Process,Category,Metric,Timestamp,TimestampRaw,Value
game,GPU General,Clocks / Second,0,70,300000000
game,GPU Shader Processing,% Shaders Busy [12],0,70,20
game,GPU General,Clocks / Second,500,570,500000000
game,GPU Shader Processing,% Shaders Busy [12],500,570,70
"""
SNAPSHOT = """\
 ID, Name, Parameters, Context, Thread, Clocks, Fragments Shaded, ALU / Fragment
,Opaque,,,0x7,750,60,3
0,glUseProgram,"( program = 3 )",1,0x7,,,
1,glDrawArrays,"( first = 0, count = 3 )",1,0x7,500,60,3
2,glDrawElements,"( count = 6 )",1,0x7,250,0,∞
"""
OVR = "".join(f"{'Clocks / Second':43}: {clocks:15.3f}\n{'% Texture L1 Miss':43}: {miss:15.3f}\n\n"
              for clocks, miss in [(4e8, 12.5), (5e8, 25.125)])
TIMELINE = """\
CPU type:\tSome processor
# HWThreads: 4|6
# GID|EventCount|CpuCount|Total runtime [s]|INSTR|CYCLES
1 2 2 0.25 100 200 50 800
the program says 3 things
1 2 2 1.0 300 400 600 -
"""


def read(text, *args):
    return cli_json("eval", "-", *args, input=text)


def values(text, *args):
    return [row["values"] for row in read(text, *args)]


def summary(text, *args):
    return {line["name"]: (line["total"], line["mean"]) for line in read(text, "--summary", *args)}


def test_realtime_export_is_a_series_for_each_metric():
    assert summary(REALTIME) == {"Clocks / Second": (None, 4e8), "shaders_busy": (None, 45)}
    assert values(REALTIME, "--arch", "a740") == values(REALTIME) == [
        {"Clocks / Second": 3e8, "shaders_busy": 20}, {"Clocks / Second": 5e8, "shaders_busy": 70}]
    assert values(REALTIME, "--expr", 'idle=100-"% Shaders Busy [12]"') == [
        {"idle": 80}, {"idle": 30}]


def test_two_processes_are_never_one_series():
    text = REALTIME + "shell,GPU General,Clocks / Second,900,970,1\n"
    assert "give that column to --scope" in cli("eval", "-", input=text, status=1).stderr
    lines = read(text, "--summary", "--scope", "Process", "--metric", "Clocks / Second")
    assert {line["scope"]: line["mean"] for line in lines} == {"game": 4e8, "shell": 1}


@pytest.mark.parametrize("text", [
    "name,value\nhits,1\nmisses,10\nhits,2\nmisses,20\n",
    "Sensor;Value\nhits;1\nhits;2\nmisses;10\nmisses;20\n",
    "Frame,Metric Name,Unit,Metric Value\n0,hits,n,1\n0,misses,n,10\n1,misses,n,20\n1,hits,n,2\n",
])
def test_any_names_and_values_are_series(text):
    assert summary(text, "--sum", "*") == {"hits": (3, 1.5), "misses": (30, 15)}


def test_values_of_two_moments_are_not_one_row():
    text = "frame,counter,value\n0,hits,1\n1,misses,10\n1,hits,2\n"
    assert values(text) == [{"hits": 1, "misses": None}, {"hits": 2, "misses": 10}]


def test_any_label_parts_the_rows_but_a_description_does_not():
    text = "scene,counter,about,value\nx,hits,found,90\ny,misses,lost,3\ny,hits,found,6\n"
    assert values(text, "--expr=r=hits/misses") == [{"r": None}, {"r": 2}]


def test_snapshot_counts_each_draw_once():
    assert values(SNAPSHOT) == [{"Clocks": 500, "fragments_shaded": 60, "alu_per_fragment": 3},
                                {"Clocks": 250, "fragments_shaded": 0, "alu_per_fragment": None}]
    [line] = read(SNAPSHOT, "--summary", "--counter", "Clocks")
    assert (line["total"], line["status"]) == (750, "ok")


@pytest.mark.parametrize("text", [
    OVR, OVR.replace("\n\n", "\n"), OVR.replace("\n", "\r\r\n"), "error: no app yet\n" + OVR])
def test_ovrgpuprofiler_gives_a_row_a_second(text):
    assert [(row["time_ns"], row["values"]) for row in read(text)] == [
        (1e9, {"Clocks / Second": 4e8, "texture_l1_miss": 12.5}),
        (2e9, {"Clocks / Second": 5e8, "texture_l1_miss": 25.125})]


def test_ovrgpuprofiler_may_begin_within_a_sample():
    assert values(OVR.split("\n", 1)[1]) == [{"texture_l1_miss": 12.5, "Clocks / Second": None},
                                             {"texture_l1_miss": 25.125, "Clocks / Second": 5e8}]


def test_a_real_ovrgpuprofiler_log():
    text = need_shared("silicon/ovrgpuprofiler-realtime.txt").read_text()
    printed = [float(line.split(":")[1]) for line in text.splitlines() if line]
    assert [value for row in values(text) for value in row.values()] == printed
    assert len(values(text)) == 5


def test_vendor_metrics_compare_with_each_other_and_with_ours(tmp_path):
    (tmp_path / "a").write_text(OVR)
    (tmp_path / "b").write_text(OVR.replace("12.500", "50.125"))
    (tmp_path / "ours").write_text(
        "time,TP_L1_CACHELINE_MISSES,TP_L1_CACHELINE_REQUESTS\n1,301,800\n1,301,800\n")
    for other in ("b", "ours"):
        [change] = cli_json("diff", tmp_path / "a", tmp_path / other, "--metric", "texture_l1_miss",
                            *(["--arch", "a740"] if other == "ours" else []))
        assert (change["change_percent"], change["verdict"]) == (100, "worse")


@pytest.mark.parametrize("chip", [(), ("--arch", "a740")])
def test_explain_reads_vendor_metrics(chip):
    text = "% Shaders Busy : 97.000\n% Time ALUs Working : 88.000\n\n" * 3
    [phase] = cli_json("explain", "-", *chip, input=text)
    assert (phase["bound"], phase["evidence"]["time_alus_working"]) == ("alu", 88)


def test_each_mapped_name_is_a_built_in_metric():
    lines = (ROOT / "libperfcntr/io/read/qualcomm-names.txt").read_text().splitlines()
    mapped = {line.split("|")[1].strip() for line in lines if "|" in line} - {""}
    definitions = "".join(path.read_text() for path in ROOT.glob("registers/metrics/*.xml"))
    assert mapped and [name for name in mapped if f'name="{name}"' not in definitions] == []


@pytest.mark.parametrize("text", [
    TIMELINE, TIMELINE.replace("|", ",").replace("1 2 2 0.25 100 200 50 800",
                                                 "1,2,2,0.25,100,200,50,800"),
    "".join(sorted(TIMELINE.splitlines(keepends=True), key=lambda line: line[0] != "1")),
], ids=["terminal", "csv", "rows first"])
def test_likwid_timeline_has_each_thread_in_each_interval(text):
    rows = read(text, "--expr", "cpi=CYCLES/INSTR", "--expr", "ips=INSTR/time")
    assert [(row["row"], row["scope"], *row["values"].values()) for row in rows] == [
        (0, "HWThread 4", 0.5, 400), (0, "HWThread 6", 4, 800),
        (1, "HWThread 4", 2, 400), (1, "HWThread 6", None, pytest.approx(400 / 0.75))]
    assert summary(text, "--expr", "ips=INSTR/time")["ips"][0] == 1000


def test_likwid_timeline_makes_longer_rows_of_all_threads():
    longer = ("--interval", "1s", "--metric", "INSTR")
    assert values(TIMELINE, *longer, "--by", "region") == [{"INSTR": 1000}]
    assert "joined by region" in cli("eval", "-", *longer, input=TIMELINE, status=1).stderr
    assert "does not fit" in cli("eval", "-", input=TIMELINE[:-7] + "\n", status=1).stderr


def test_likwid_timeline_loses_no_row_to_the_programs_output():
    text = TIMELINE.replace("1 2 2 0.25", "loading...1 2 2 0.25")
    assert ":4: the row does not start" in cli("eval", "-", input=text, status=1).stderr


@pytest.mark.parametrize("run", ["haswellEP-L3", "zen2-MEM"])
def test_a_real_likwid_timeline(run):
    rows, headings = (need_shared(f"corpus/likwid/timeline/{run}.{stream}.txt").read_text()
                      for stream in ("stderr", "stdout"))
    printed = [float(line.split()[7]) for line in rows.splitlines() if line.startswith("1 10 1 ")]
    assert printed and [row["CPI"] for row in values(headings + rows)] == printed


def region(coarse, fine, stored="1"):
    return ("TABLE,Region r,Group 1 Raw,G,2\nRegion Info,HWThread 0\n"
            f"RDTSC Runtime [s],{coarse}\nEvent,Counter,HWThread 0\nLOADS,PMC0,6\n"
            "STORES,PMC1,18446744073709550000\nTABLE,Region r,Group 1 Metric,G,2\n"
            f"Metric,HWThread 0\nRuntime (RDTSC) [s],{fine}\nRate,{stored}\n")


@pytest.mark.parametrize("in_region, in_metrics, seconds", [
    ("0.000002", "1.500000e-06", 1.5e-6), ("0.000250", "0.0003", 0.00025), ("3.000000", "nil", 3)])
def test_likwid_time_is_the_one_with_the_most_digits(in_region, in_metrics, seconds):
    result = values(region(in_region, in_metrics), "--expr", "rate=LOADS/time")
    assert result == [{"rate": pytest.approx(6 / seconds)}]


def test_likwid_time_with_too_few_digits_gets_a_note():
    rate = ("eval", "-", "--expr", "rate=LOADS/time")
    assert "may be 25% off" in cli(*rate, input=region("0.000002", "-")).stderr
    assert not cli(*rate, input=region("0.000002", "2.000000e-06")).stderr


def test_likwid_nil_and_wrapped_count_cost_only_what_needs_them():
    [row] = read(region("1", "1", stored="nil"), "--metric", "LOADS", "--metric", "STORES",
                 "--metric", "Rate")
    assert row["values"]["LOADS"] == 6
    assert row["status"] == {"STORES": "reset", "Rate": "missing_input"}


def test_gem5_statistics_have_their_full_names_too():
    text = ("---------- Begin Simulation Statistics ----------\nsimSeconds 0.5\n"
            "system.gpu.CUs0.totalCycles 30\nsystem.gpu.CUs1.totalCycles 70\n"
            "---------- End Simulation Statistics   ----------\n")
    name = "system.gpu.CUs1.totalCycles"
    lines = summary(text * 2, "--metric", name, "--metric", "totalCycles", "--metric", "simSeconds",
                    "--expr", f"hz={name}/time")
    assert {name: total for name, (total, _) in lines.items()} == {
        name: 140, "totalCycles": 200, "simSeconds": 1, "hz": 140}


@pytest.mark.parametrize("content, name, remedy", [
    (b'{"rocprofiler-sdk-tool":[{"metadata":{}}]}', "rocprofv3's JSON", "--output-format csv"),
    (b'{\n  "rocprofiler-sdk-tool": [\n', "rocprofv3's JSON", "--output-format csv"),
    (b"hello\nDispatch_ID(0), GPU_ID(1), SQ_WAVES(4.0)\n", "rocprofv2's terminal", "--plugin file"),
    (b'{\n "Info": {\n  "CPU clock:": "2 GHz"\n }\n}\n', "likwid-perfctr's JSON", "-O"),
    (gzip.compress(b"a,b\n1,2\n"), "gzip", "zcat"),
    (b"PERFILE2\x68\0\0\0", "perf.data", "perf stat report"),
], ids=["v3", "v3 indented", "v2", "likwid", "gzip", "perf.data"])
def test_known_formats_are_refused_by_name(content, name, remedy):
    message = cli("eval", "-", input=content, text=False, status=1).stderr.decode()
    assert name in message and remedy in message


@pytest.mark.parametrize("header", ["Counter Name,Counter Value", "event,count", "Metric,reading"])
def test_names_and_values_are_series_under_other_headings_too(header):
    rows = cli_json("eval", "-", input=f"{header}\nhits,1\nbytes,700\nhits,3\nbytes,900\n")
    assert [row["values"] for row in rows] == [{"hits": 1, "bytes": 700}, {"hits": 3, "bytes": 900}]


def test_a_table_sorted_by_name_joins_no_values_of_different_rows():
    content = "shader,metric,value\nsky,hits,10\nsea,hits,90\nsky,tries,20\nsea,tries,100\n"
    rows = cli_json("eval", "-", "--expr=rate=hits/tries", input=content)
    assert [row["values"]["rate"] for row in rows] == [None] * 4


@pytest.mark.parametrize("heading, plural", [("Unit", "units"), ("Category", "categories")])
def test_one_name_for_two_things_is_not_one_series(heading, plural):
    content = f"Metric,{heading},Value\nread,MB,900\nwaves,n,5\nread,GB,1.5\nwaves,n,7\n"
    assert f":4: read comes with two {plural}" in cli("eval", "-", input=content, status=1).stderr
    rows = cli_json("eval", "-", "--counter=waves", input=content)
    assert [row["values"]["waves"] for row in rows] == [5, 7]
    rows = cli_json("eval", "-", f"--scope={heading}", "--counter=read", input=content)
    assert [(row["scope"], row["values"]["read"]) for row in rows if row["scope"] != "n"] == [
        ("MB", 900), ("GB", 1.5)]


def gem5_total(name, *dumps, options=()):
    """Each dump is its ticks, its final tick, and its instructions. It has a cycle a tick."""
    content = "".join(
        "---------- Begin Simulation Statistics ----------\n"
        f"simTicks {ticks}\nfinalTick {final}\nsimFreq 1000\nsimInsts {instructions}\n"
        f"system.cpu.numCycles {ticks}\n---------- End Simulation Statistics ----------\n"
        for ticks, final, instructions in dumps)
    [line] = cli_json("eval", "-", "--summary", f"--expr=x={name}", *options, input=content)
    return line["total"]


def test_gem5_instructions_that_may_never_have_been_reset_have_no_total():
    rising = (10, 10, 300), (20, 30, 700)
    assert gem5_total("simInsts", *rising) is None
    assert gem5_total("system.cpu.numCycles", *rising) == 30
    assert gem5_total("simInsts", *rising, options=["--sum=simInsts"]) == 1000
    assert gem5_total("simInsts", (10, 10, 700), (20, 30, 300)) == 1000
    assert gem5_total("simInsts", (10, 10, 300), (30, 30, 700)) == 700


def test_a_shorter_gem5_run_does_not_replace_the_one_joined_before_it():
    assert gem5_total("system.cpu.numCycles", (50, 50, 1), (20, 20, 1)) == 70


def test_a_trace_is_refused_by_name(tmp_path):
    cli("--device=sim:a630,clock=virtual", "-o", tmp_path / "run.pftrace")
    assert "is a Perfetto trace" in cli("eval", tmp_path / "run.pftrace", status=1).stderr


def test_a_report_is_refused_by_name():
    page = cli("eval", "-", "--format=html", input="hits\n1\n2\n").stdout
    assert "is an HTML page" in cli("eval", "-", input=page, status=1).stderr


def two_threads(*rows):
    """A second for each row, which has the threads' counts of A and then of B."""
    return "# HWThreads: 0,1\n# GID,EventCount,CpuCount,Total runtime [s],A,B\n" + "".join(
        f"1,2,2,{end}.0,{row}\n" for end, row in enumerate(rows, 1))


@pytest.mark.parametrize("cut, rates", [("--to=2s", [30, 70]), ("--from=1s", [70, 110]),
                                        ("--interval=2s", [50, 110])])
def test_the_time_of_threads_counts_once_in_a_cut_timeline(cut, rates):
    text = two_threads("10,20,1,1", "30,40,1,1", "50,60,1,1")
    assert values(text, "--by=region", "--expr=r=A/time", cut) == [{"r": rate} for rate in rates]


def test_a_timeline_without_its_first_row_has_no_time_in_the_next():
    lines = two_threads(*["10,20,1,1"] * 4).splitlines(keepends=True)
    assert values("".join(lines[:2] + lines[3:]), "--by=region", "--expr=r=A/time") == [
        {"r": None}, {"r": 30}, {"r": 30}]


def test_saved_regions_keep_their_names():
    saved = cli("eval", "-", "--by=region", "--format=csv", input=region("1", "1")).stdout
    [line] = read(saved, "--by=region", "--summary", "--metric=LOADS@PMC0")
    assert (line["scope"], line["total"]) == ("r", 6)


def test_a_saved_result_that_a_thread_lacks_has_no_total():
    text, both = two_threads("1,-,10,20"), "--expr=both=A+B"
    assert read(text, "--summary", both)[0]["total"] == 31
    saved = cli("eval", "-", both, "--format=csv", input=text).stdout
    assert read(saved, "--summary")[0]["total"] is None
    assert "a saved row has a gap" in cli("eval", "-", "--summary", input=saved).stderr


@pytest.mark.parametrize("before, passes", [("50,900,1,1", False), ("50,-,1,1", True)])
def test_a_thread_that_only_one_run_lacks_fails_a_gate(tmp_path, before, passes):
    (tmp_path / "a").write_text(two_threads(before))
    (tmp_path / "b").write_text(two_threads("50,-,1,1"))
    gate = cli("diff", tmp_path / "a", tmp_path / "b", "--threshold=A=+5%", status=int(not passes))
    assert passes or "lacks more of its threads" in gate.stderr


def test_a_known_metric_of_a_snapshot_is_not_dropped_for_being_text():
    text = "ID,Name,Parameters,Context,Thread,Clocks,% Shaders Busy\n1,glDraw,,1,2,100,40%\n"
    assert "'40%'" in cli("eval", "-", input=text, status=1).stderr


@pytest.mark.parametrize("second, total", [("A", 110), ("B", None)])
def test_a_likwid_counter_adds_up_only_while_it_has_one_event(second, total):
    text = f"Event,Counter,HWThread 0\nA,PMC0,10\nEvent,Counter,HWThread 0\n{second},PMC0,100\n"
    assert values(text, "--expr=x=PMC0") == [{"x": 10}, {"x": 100}]
    assert read(text, "--summary", "--expr=x=PMC0")[0]["total"] == total


def groups_as_tables(*turns):
    """Each turn is a second of one group, given as its event and the count."""
    return "".join("Event,Counter,HWThread 0\nRuntime (RDTSC) [s],TSC,1.0\n"
                   f"{event},PMC0,{count}\n" for event, count in turns)


def groups_as_timeline(*turns):
    return "# HWThreads: 0\n" + "".join(
        f"# GID,EventCount,CpuCount,Total runtime [s],{event}\n" for event in "ABC") + "".join(
        f"{'ABC'.index(event) + 1},1,1,{end}.0,{count}\n"
        for end, (event, count) in enumerate(turns, 1))


@pytest.mark.parametrize("form", [groups_as_tables, groups_as_timeline])
@pytest.mark.parametrize("by", [[], ["--by=region"]])
@pytest.mark.parametrize("count, failure", [(10, ""), (30, "+100.0%"), ("-", "")])
def test_likwids_other_groups_are_no_gaps_but_its_own_are(tmp_path, form, by, count, failure):
    others = [("B", 1), ("C", 1)]
    (tmp_path / "a").write_text(form(("A", 10), *others, ("A", 10), *others))
    (tmp_path / "b").write_text(form(("A", 10), *others, ("A", count), *others, *others))
    selection = ["--counter=A", "--expr=rate=A/time"]
    gate = cli("diff", tmp_path / "a", tmp_path / "b", *selection, "--threshold=5%",
               status=int(count != 10))
    assert failure in gate.stderr
    for budget in ("rate<=10", "mean:rate<=10", "total:A<=20"):
        cli("eval", tmp_path / "b", *selection, *by, "--budget", budget, status=int(count != 10))
