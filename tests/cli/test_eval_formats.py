# SPDX-License-Identifier: MIT
"""ROCm's, LIKWID's, gem5's and our own results, on the small files that the docs use."""

import json
import shutil

import pytest

from support import ROOT, cli, cli_json, json_lines

EXAMPLES = ROOT / "docs/examples"
LONG = EXAMPLES / "rocm/7_counter_collection.csv"
ROCM_DEFS = ("--defs", EXAMPLES / "rocm/metrics.xml")
LIKWID = (EXAMPLES / "likwid/run.txt").read_text()
GROUP = ("--defs", EXAMPLES / "likwid/MEM.txt")
GEM5 = (EXAMPLES / "gem5-stats.txt").read_text()


def column(rows, name):
    return [row["values"][name] for row in rows]


def refusal(content, *args):
    return cli("eval", "-", *args, input=content, status=1).stderr


def test_rocm_constants_and_section_are_those_of_the_dispatchs_agent():
    rows = cli_json("eval", LONG, *ROCM_DEFS)
    assert [(row["row"], row["scope"], row["values"]) for row in rows] == [
        (0, "", {"VALUInsts": 12, "WavesPerCU": 16}), (1, "", {"VALUInsts": 40, "WavesPerCU": 4})]
    rows = cli_json("eval", LONG, *ROCM_DEFS, "--set", "CU_NUM=8")
    assert column(rows, "WavesPerCU") == [128, 32]


@pytest.mark.parametrize("agent", ["Agent 1", "GPU 0", "1"])
def test_rocm_agent_is_found_in_each_spelling(agent, tmp_path):
    shutil.copy(EXAMPLES / "rocm/7_agent_info.csv", tmp_path / "agent_info.csv")
    (tmp_path / "run.csv").write_text(LONG.read_text().replace("Agent 2", agent))
    assert column(cli_json("eval", tmp_path / "run.csv", *ROCM_DEFS), "WavesPerWGP") == [1024, 256]


def test_rocm_agents_of_two_kinds_are_refused(tmp_path):
    shutil.copy(EXAMPLES / "rocm/7_agent_info.csv", tmp_path / "agent_info.csv")
    (tmp_path / "run.csv").write_text(LONG.read_text().replace('2,"Agent 2', '2,"Agent 1'))
    assert "run.csv:4: agent 'Agent 1'" in cli("eval", tmp_path / "run.csv", status=1).stderr


def test_rocm_sysinfo_gives_constants(tmp_path):
    shutil.copy(EXAMPLES / "rocm/wide.csv", tmp_path)
    (tmp_path / "sysinfo.csv").write_text(
        "gpu_arch,cu_per_gpu,simd_per_cu,se_per_gpu,wave_size,num_xcd\ngfx90a,104,4,8,64,2\n")
    names = ["CU_NUM", "SIMD_NUM", "SE_NUM", "MAX_WAVE_SIZE", "XCC_NUM", "simd_count"]
    rows = cli_json("eval", tmp_path / "wide.csv", *(f"--expr=_{name}={name}" for name in names))
    assert list(rows[0]["values"].values()) == [104, 416, 8, 64, 2, 416]


def test_rocm_wide_file_has_instances_times_and_dispatch_columns():
    wide = EXAMPLES / "rocm/wide.csv"
    assert column(cli_json("eval", wide, *ROCM_DEFS, "--arch", "gfx90a"), "L2CacheHit") == [75, 90]
    assert list(cli_json("eval", wide)[0]["values"]) == [
        "TCC_HIT[0]", "TCC_HIT[1]", "TCC_MISS[0]", "TCC_MISS[1]"]
    rows = cli_json("eval", wide, "--expr", "rate=grd/time", "--scope", "KernelName")
    assert column(rows, "rate") == pytest.approx([65536 / 4e-6, 16384 / 2e-6])
    assert rows[1]["scope"] == "reduce(float*, int)"


def test_rocm_long_rows_are_gathered_from_anywhere_in_order_of_appearance():
    ids = [(i * 7919) % 1000 for i in range(1000)]
    content = "Dispatch_ID,Kernel_Name,Counter_Name,Counter_Value\n"
    content += "".join(f"{i},k{i},A,{i}\n" for i in ids)
    content += "".join(f"{i},k{i},B,{2 * i}\n" for i in range(1, 1000))
    rows = cli_json("eval", "-", "--scope", "Kernel_Name", input=content)
    assert [(row["scope"], row["values"]) for row in rows] == [
        (f"k{i}", {"A": i, "B": 2 * i or None}) for i in ids]
    assert ":2001: dispatch 5 has A twice" in refusal(content + "5,k5,A,1\n")


def test_rocm_passes_are_joined_only_if_their_dispatches_are_the_same_kernels():
    first = "Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value\n1,f,A,1\n2,g,A,2\n"
    rows = cli_json("eval", "-", "--expr", "x=B/A", input=first + "1,f,B,10\n2,g,B,40\n")
    assert column(rows, "x") == [10, 20]
    assert ":4: dispatch 1 was another kernel" in refusal(first + "1,g,B,40\n2,f,B,10\n")


@pytest.mark.parametrize("begin, end, seconds", [
    ("493341164651173", "493341164653173", 2e-6), ("1.4115517676e+15", "1.4115517677e+15", None),
    ("1.411551767635712e+15", "1411551767637712.0", 2e-6), ("4.93341E+14", "4.93342E+14", None),
    ("7", "30064771072", None), ("0", "140469300947216", None)])
def test_rocm_time_comes_only_from_sound_timestamps(begin, end, seconds):
    rows = cli_json("eval", "-", input="Dispatch_Id,Kernel_Name,Grid_Size_X,Start_Timestamp,"
                                       f"End_Timestamp\n1,f,64,{begin},{end}\n")
    assert rows[0]["values"] == {"time": seconds}


def test_rocm_size_of_zero_is_unknown(tmp_path):
    shutil.copy(EXAMPLES / "rocm/wide.csv", tmp_path)
    (tmp_path / "sysinfo.csv").write_text("gpu_arch,cu_per_gpu,max_sclk\ngfx950,128,0\n")
    result = cli("eval", tmp_path / "wide.csv", "--expr=x=grd*max_engine_clk_fcompute", status=1)
    assert "needs max_engine_clk_fcompute" in result.stderr


LIKWID_CSV = """STRUCT,Info,3
CPU clock:,2.0 GHz,
TABLE,Region solve,Group 1 Raw,MEM,4
Region Info,HWThread 0,HWThread 1,
RDTSC Runtime [s],2.000000,0.500000,
Event,Counter,HWThread 0,HWThread 1
INSTR_RETIRED_ANY,FIXC0,6000000000,400000000
CPU_CLK_UNHALTED_CORE,FIXC1,3000000000,800000000
CAS_COUNT_RD,MBOX0C0,20000000,5000000
CAS_COUNT_RD,MBOX1C0,3.000000e+07,-
TABLE,Region solve,Group 1 Raw STAT,MEM,1
Event,Counter,Sum,Min,Max,Avg
INSTR_RETIRED_ANY STAT,FIXC0,1,1,1,1
TABLE,Region solve,Group 1 Metric,MEM,2
Metric,HWThread 0,HWThread 1,
Runtime (RDTSC) [s],7,7,
CPI,7,7,
"""


@pytest.mark.parametrize("content", [
    LIKWID, LIKWID.replace("\n", "\r\n"), LIKWID_CSV,
    LIKWID_CSV.replace(",", ";").replace(".", ",")], ids=["table", "crlf", "csv", "semicolons"])
def test_likwid_takes_clock_and_time_from_the_file(content):
    rows = cli_json("eval", "-", *GROUP, input=content)
    assert [(row["row"], row["scope"]) for row in rows] == [(0, "HWThread 0"), (0, "HWThread 1")]
    assert column(rows, "Runtime unhalted [s]") == pytest.approx([1.5, 0.4])
    assert column(rows, "CPI") == [0.5, 2]
    assert column(rows, "Read [MBytes/s]") == pytest.approx([1600, 640])
    assert [row["status"] for row in rows] == [{}, {"Read [MBytes/s]": "partial"}]
    rows = cli_json("eval", "-", "--scope", "region", input=content)
    assert rows[1]["scope"] == "solve, HWThread 1"


def test_likwid_mpirun_names_its_regions_and_ranks():
    content = ("Region: halo\nGroup: 1\n| Event | Counter | n1:0:0 | n2:1:0 |\n"
               "| Runtime (RDTSC) [s] | TSC | 0.5 | 2 |\n| LOADS | PMC0 | 10 | 30 |\n+---+\n")
    rows = cli_json("eval", "-", "--scope", "region", "--expr", "x=LOADS/time", input=content)
    assert [(row["scope"], row["values"]["x"]) for row in rows] == [
        ("halo, n1:0:0", 20), ("halo, n2:1:0", 15)]
    assert "over 2 s" in cli("eval", "-", "--summary", input=content).stdout


@pytest.mark.parametrize("content", [
    "Index,KernelName,A\n0,k,123\n", "Index,Counter_Name,Counter_Value\n0,A,123\n",
    "elapsed_s,A\n1,123\n", "Event,Counter,Core 0\nA,PMC0,1.3\n",
    "row,scope,A,status\n0,,1,B=scaled\n"])
def test_number_that_may_be_cut_short_is_pointed_out(content):
    assert "cut short" not in cli("eval", "-", input=content).stderr
    assert cli("eval", "-", input=content[:-2]).stderr.count(":2: the last line has no end") == 1


def test_likwid_region_that_lost_its_title_is_pointed_out_once():
    pasted = LIKWID.replace("Region solve", "Region\xa0solve")
    [line] = cli("eval", "-", input=pasted * 2).stderr.splitlines()
    assert "input:10: this region has no name" in line
    assert not cli("eval", "-", input=LIKWID * 2).stderr


def test_likwid_group_is_not_applied_to_another_groups_events():
    rows = cli_json("eval", "-", *GROUP, input=LIKWID + LIKWID.replace("CAS_COUNT_RD", "OTHER"))
    assert [row["row"] for row in rows] == [0, 0, 1, 1]
    assert column(rows, "CPI") == [0.5, 2, 0.5, 2]
    assert column(rows, "Read [MBytes/s]")[2:] == [None, None]


def test_likwid_event_in_two_registers_has_no_value_under_its_bare_name():
    rows = cli_json("eval", "-", "--counter", "CAS_COUNT_RD", "--counter", "MBOX0C0",
                    "--counter", "INSTR_RETIRED_ANY", input=LIKWID)
    assert list(rows[0]["values"].values()) == [None, 20000000, 6000000000]


@pytest.mark.parametrize("content, message", [
    (LIKWID[:LIKWID.index("30000000 |      -") + 4], ":22: the row does not fit"),
    (LIKWID[:LIKWID.index("|      CAS")], ":20: the table of events is not whole"),
    (LIKWID[:LIKWID.index("|         Event")], "the region has no events"),
    (LIKWID[:LIKWID.index("Region")], "no table of events"),
    (LIKWID_CSV[:LIKWID_CSV.index("CAS")], ":8: the table of events is not whole"),
    (LIKWID_CSV[:LIKWID_CSV.index(" GHz")], "no table of events"),
    ("1 2 1 0.5 10.5 3\n", "timeline lacks the heading"),
    (GEM5[:GEM5.index("system.ruby")], ":24: the dump that begins on line 2 has no end"),
    (GEM5.replace("28800", "lots"), ":9: expected a name and a number"),
    ('{"values":{"A":1}}\n{"values":{"A":', ":2: this is not a whole JSON object"),
    ('{"values":{"A":"1"}}\n', ":1: A is neither a number nor null"),
    ('{"values":{"A":1},"status":{"A":"odd"}}\n', ":1: 'odd' is not a status"),
    ('{"simulated":false,"values":{"A":1}}\n{"simulated":true,"values":{"A":1}}\n',
     ":2: simulated and measured rows are mixed"),
    ("Index,KernelName,A\n0,k,1\n,,-\n", ":3: the row has no number in column Index"),
    ("row,scope,simulated,A,status\n0,,false,1,\n1,,true,1,\n", ":3: simulated and measured"),
    ("row,scope,chip,simulated,A\n0,,a630,true,1\n0,,a740,true,1\n", ":3: rows of two chips"),
    ('{"chip":"a630","simulated":true,"values":{"A":1}}\n'
     '{"chip":"a740","simulated":true,"values":{"A":1}}\n', ":2: rows of two chips"),
    ("Kernel_Name,Counter_Name,Counter_Value\nk,A,1\n", ":1: a row for each counter needs"),
], ids=lambda value: ascii(value[-24:]))
def test_damaged_file_is_refused_with_its_line(content, message):
    assert message in refusal(content)


def test_gem5_gives_its_own_and_rocms_metrics_for_each_unit():
    busy, idle = cli_json("eval", "-", input=GEM5)
    assert (busy["scope"], idle["scope"]) == ("system.cpu1.CUs0", "system.cpu1.CUs1")
    assert busy["values"] == {"ipc": 0.5, "vALUUtilization": 75, "vALUInstsPerWF": 30,
                              "Wavefronts": 20, "VALUInsts": 30, "VALUUtilization": 75}
    assert idle["status"]["vALUInstsPerWF"] == "divide_by_zero"


def test_gem5_metrics_follow_the_files_spelling():
    old = GEM5.replace("vALUInsts", "valu_insts").replace("completedWfs", "num_completed_wfs")
    old = old.replace("numInstrExecuted", "num_instr_executed")
    old = old.replace("totalCycles", "num_total_cycles")
    assert cli_json("eval", "-", input=old)[0]["values"] == {
        "ipc": 0.5, "valu_insts_per_wf": 30, "Wavefronts": 20, "VALUInsts": 30}


def test_gem5_parts_histograms_and_time_are_inputs():
    rows = cli_json("eval", "-", "--counter", "ldsBankConflictDist::mean", "--counter", "time",
                    "--expr", 'low="ldsBankConflictDist::0-1"',
                    "--expr", "all=reduce(system.ruby.latency_hist,sum)", input=GEM5)
    assert list(rows[0]["values"].values()) == [1.5, 2.4e-6, 3, 40]
    assert rows[1]["status"] == {"ldsBankConflictDist::mean": "divide_by_zero",
                                 "low": "missing_input"}


def test_gem5_mapping_survives_rocms_own_definitions(tmp_path):
    (tmp_path / "rocm.xml").write_text("""<gfx90a>
        <metric name="SQ_WAVES" block=SQ event=4 descr="Waves"></metric>
        <metric name="SQ_INSTS_VALU" block=SQ event=26 descr="Instructions"></metric>
        <metric name="VALUInsts" expr=2*SQ_INSTS_VALU/SQ_WAVES descr="Twice"></metric>
        </gfx90a>""")
    rows = cli_json("eval", "-", "--defs", tmp_path / "rocm.xml", "--metric", "VALUInsts",
                    input=GEM5)
    assert column(rows, "VALUInsts") == [60, None]


@pytest.mark.parametrize("ticks, total", [(2400000, 40), (4800000, 20)], ids=["reset", "running"])
def test_gem5_totals_count_each_event_once(ticks, total):
    second = GEM5.replace("2400000", str(ticks), 1).replace("finalTick ", "finalTick 4800000 #")
    assert [row["row"] for row in cli_json("eval", "-", input=GEM5 + second)] == [0, 0, 1, 1]
    [summary] = cli_json("eval", "-", "--metric", "Wavefronts", "--summary", input=GEM5 + second)
    assert summary["total"] == total


def test_units_that_ran_side_by_side_count_their_time_once():
    assert "over 2.4e-06 s" in cli("eval", "-", "--summary", input=GEM5).stdout


def spread(text):
    return "".join(json.dumps(row, indent=2) + "\n" for row in json_lines(text))


def array(text):
    return json.dumps(json_lines(text), indent=2)


def header_in_other_case(text):
    header, rows = text.split("\n", 1)
    return header.swapcase() + "\n" + rows


@pytest.mark.parametrize("form, change", [("csv", str), ("csv", header_in_other_case),
                                          ("json", str), ("json", spread), ("json", array)])
def test_own_output_reads_back_whole(form, change):
    run = ("--device", "sim:a630,clock=virtual,at=25ms:reset", "--interval", "10ms", "--count", 5,
           "--counter", "SP_BUSY_CYCLES", "--counter", "SP_ALU_WORKING_CYCLES")
    live = cli_json(*run)
    assert any(row["status"] for row in live)
    saved = change(cli(*run, "--format", form).stdout)
    rows = cli_json("eval", "-", *run[-4:], input=saved)
    for key in ("row", "scope", "duration_ns", "simulated", "values", "status"):
        assert [row[key] for row in rows] == [row[key] for row in live]
    assert "time_alus_working" in cli_json("eval", "-", input=saved)[0]["values"]


@pytest.mark.parametrize("form", ["csv", "json"])
def test_passes_are_noticed_when_a_fault_spoils_the_first_row(form):
    content = ("row,scope,chip,simulated,A,B,status\n0,,a630,true,1,,A=partial;B=reset\n"
               "1,,a630,true,1,2,A=scaled;B=scaled\n")
    saved = cli("eval", "-", "--format", form, input=content).stdout
    assert "from two passes" in refusal(saved, "--expr", "x=A/B")


def test_own_rows_keep_their_order_in_time_after_a_spreadsheet_has_rounded_it():
    content = "row,scope,time_ns,duration_ns,A_B\n"
    content += "".join(f"{i},,1.23457E+14,1000,1\n" for i in range(4))
    assert column(cli_json("eval", "-", "--interval=2us", "--sum=A_B", input=content),
                  "A_B") == [2, 2]


def test_stored_metric_is_found_in_any_case():
    [row] = cli_json("eval", "-", input="ROW,SCOPE,CHIP,SIMULATED,TIME_ALUS_WORKING,STATUS\n"
                                        "0,,a630,TRUE,21.5,time_alus_working=scaled\n")
    assert row["values"] == {"time_alus_working": 21.5}
    assert row["status"] == {"time_alus_working": "scaled"} and row["simulated"]


def test_awkward_names_and_scopes_survive_own_csv():
    row = {"row": 7, "scope": '=a,"b"', "time_ns": 2 ** 60 + 1, "duration_ns": 5,
           "values": {"-x=1;y": 1.5, "y": None, "status": 2, "Row": 3},
           "status": {"-x=1;y": "scaled", "y": "stolen"}}
    saved = cli("eval", "-", "--format", "csv", input=json.dumps(row)).stdout
    assert cli_json("eval", "-", input=saved) == [row]
