# SPDX-License-Identifier: MIT
"""stat on the library's simulator: what is selected, for how long, and how a run ends."""

import json
import signal
import subprocess

import pytest

from support import CLI, ROOT, background, cli, cli_json, json_lines, need_program, run

A630 = ("--device", "sim:a630,clock=virtual")
QUIET = "sim:a630,clock=virtual,workload=none"
VSC = ["VSC_BUSY_CYCLES", "VSC_WORKING_CYCLES", "VSC_STALL_CYCLES_UCHE", "VSC_EOT_NUM",
       "VSC_INPUT_TILES"]
THREE_PASSES = ("--group", "VSC", "--all")
SECOND = 10**9


def countables(generation, group):
    table = json.loads((ROOT / f"registers/{generation}.json").read_text())
    kind = next(entry["countable_type"] for entry in table["groups"] if entry["name"] == group)
    return set(table["countables"][kind])


def names(*selection):
    [row] = cli_json(*A630, *selection, "--duration", "50ms")
    return list(row["values"])


def test_a_group_gives_one_exact_second_of_counters_and_their_metrics():
    [row] = cli_json(*A630, "--group", "sp")
    values = row["values"]
    assert (row["row"], row["duration_ns"], row["simulated"]) == (0, SECOND, True)
    assert row["status"] == {}
    assert values["time_alus_working"] == pytest.approx(
        100 * values["SP_ALU_WORKING_CYCLES"] / (2 * values["SP_BUSY_CYCLES"]))
    assert {name for name in values if name.isupper()} <= countables("a6xx", "SP")
    assert cli_json(*A630, "--group", "SP") == [row]


@pytest.mark.parametrize("chip, generation", [("a530", "a5xx"), ("a630", "a6xx"), ("a740", "a7xx")])
def test_all_of_a_group_is_measured_in_turns(chip, generation):
    [row] = cli_json("--device", f"sim:{chip},clock=virtual", "--group", "SP", "--all")
    assert row["duration_ns"] == SECOND
    for name in countables(generation, "SP"):
        assert row["values"][name] is not None and row["status"][name] == "scaled"


def test_counts_are_exact_and_fall_in_their_row():
    device = QUIET + ",at=15ms:count:VSC:3:41,at=35ms:count:VSC:3:2000000000"
    rows = cli_json("--device", device, "--counter", "perf_vsc_eot_num", "--expr",
                    " rate = VSC_EOT_NUM / time", "--interval", "10ms", "--count", "4")
    assert [row["values"]["VSC_EOT_NUM"] for row in rows] == [0, 41, 0, 2000000000]
    assert rows[1]["values"]["rate"] == pytest.approx(4100)


@pytest.mark.parametrize("selection", [("--counter", VSC[0]), THREE_PASSES])
@pytest.mark.parametrize("limit, lengths", [
    (("--interval", "7ms", "--count", "300"), [7] * 300),
    (("--interval", "40ms", "--duration", "100ms"), [40, 40, 20]),
    (("--count", "2"), [1000, 1000]),
    (("--duration", "1234ms"), [1234]),
])
def test_limits_are_exact(selection, limit, lengths):
    rows = cli_json(*A630, *selection, *limit)
    assert [row["duration_ns"] for row in rows] == [ms * 10**6 for ms in lengths]
    assert [row["row"] for row in rows] == list(range(len(lengths)))
    assert all(row["values"][VSC[0]] is not None for row in rows)


def test_count_is_exact_on_a_real_clock():
    for selection in (("--group", "VSC"), THREE_PASSES):
        assert len(cli_json("--device", "sim:a630", *selection, "--interval", "5ms", "--count",
                            "7")) == 7


def test_a_reset_makes_the_total_partial():
    device = QUIET + ",at=105ms:count:VSC:0:9,at=505ms:reset,at=905ms:count:VSC:0:30"
    [row] = cli_json("--device", device, "--counter", VSC[0])
    assert (row["values"], row["status"]) == ({VSC[0]: 39}, {VSC[0]: "partial"})


def test_the_default_is_the_overview():
    presets = {preset["name"]: preset for preset in cli_json("list", "presets", *A630)}
    assert names() == names("--preset", "overview") == presets["overview"]["members"]


def test_all_is_every_metric():
    assert set(names("--all")) == {row["name"] for row in cli_json("list", "metrics", *A630)}


def test_what_is_selected_twice_is_shown_once():
    assert names("--counter", VSC[0], "--metric", VSC[0].lower(), "--counter", VSC[0]) == VSC[:1]


def test_defs_alone_selects_the_files_metrics(tmp_path):
    defs = tmp_path / "mine.xml"
    defs.write_text(f'<a6xx><metric name="twice" expr="2 * {VSC[0]}"></metric>\n'
                    f'<metric name="wide" expr="{"+".join(VSC)}"></metric></a6xx>\n')
    result = cli(*A630, "--defs", defs, "--format", "json")
    assert list(json.loads(result.stdout)["values"]) == ["twice"]
    assert "left out: wide needs 5 counters at once from group VSC" in result.stderr
    assert names("--defs", defs, "--counter", VSC[1]) == [VSC[1]]
    cli(*A630, "--defs", defs, "--metric", "wide", status=1)


def test_a_likwid_group_runs_live(tmp_path):
    group = tmp_path / "tiles.txt"
    group.write_text("SHORT Tiles\n\nEVENTSET\nPMC0 VSC_INPUT_TILES\n\n"
                     "METRICS\nTile rate PMC0/time\nCycle [ns] 1e9*inverseClock\n\nLONG\nTiles.\n")
    [row] = cli_json("--device", QUIET + ",at=1ms:count:VSC:4:50", "--defs", group, "--duration",
                     "500ms")
    assert row["values"]["Tile rate"] == pytest.approx(100)
    assert row["values"]["Cycle [ns]"] == pytest.approx(1e9 / 600e6)


def test_a_group_for_other_hardware_is_an_error(tmp_path):
    group = tmp_path / "cpu.txt"
    group.write_text("EVENTSET\nPMC0 RETIRED_INSTRUCTIONS\nMETRICS\nRuntime time\nWork PMC0\n")
    assert "RETIRED_INSTRUCTIONS" in cli(*A630, "--defs", group, status=1).stderr


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("selection", [("--group", "VSC"), THREE_PASSES])
def test_a_signal_ends_with_the_totals(number, selection):
    with background([CLI, "--device", "sim:a630", *selection, "--interval", "5ms"],
                    stdout=subprocess.PIPE, text=True) as process:
        for _ in range(30):
            process.stdout.readline()
        process.send_signal(number)
        rest = process.stdout.read()
    assert process.returncode == 0
    assert "total" in rest.lower()


def test_a_recording_holds_what_stat_shows(tmp_path):
    for name, selection in [("one.db", ("--group", "VSC")), ("three.db", THREE_PASSES)]:
        cli("record", *A630, *selection, "--count", "5", "-o", tmp_path / name)
        live = cli_json(*A630, *selection, "--count", "5", "--interval", "10ms")
        assert cli_json("eval", tmp_path / name) == live


def test_records_default_interval_stretches_to_hold_every_pass(tmp_path):
    selection = ("--device", "sim:a740,clock=virtual", "--group", "CCU", "--group", "UFC", "--all")
    passes = len(cli_json("plan", *selection))
    cli("record", *selection, "--count", "2", "-o", tmp_path / "run.db")
    assert passes > 10
    assert [row["duration_ns"] for row in cli_json("eval", tmp_path / "run.db")] == [
        passes * 10**6] * 2


@pytest.mark.parametrize("command", ["stat", "record"])
@pytest.mark.parametrize("words, status, message", [
    (("--group", "SPP"), 1, "SPP"),
    (("--counter", "SP_BUSY_CYCLE"), 1, "did you mean SP_BUSY_CYCLES"),
    (("--metric", "time_alus_workin"), 1, "did you mean time_alus_working"),
    (("--preset", "fast"), 1, "no preset"),
    (("--expr", "x=SP_BUSY_CYCLES +* 2"), None, "^"),
    (("--expr", "x=NO_SUCH + 1"), 1, "NO_SUCH"),
    (("--expr", "a=b", "--expr", "b=a"), 1, "a -> b"),
    (("--expr", "x=" + "+".join(VSC)), 1, "group VSC, which has 2 usable slots"),
    (("--defs", "absent.xml"), 1, "absent.xml"),
    (("--device", "sim:a999"), 1, "a999"),
    (("--interval", "99us"), 2, "from 100us to 1h"),
    (("--interval", "2h"), 2, "from 100us to 1h"),
    ((*THREE_PASSES, "--interval", "2ms"), 2, "3 passes need an interval of at least 3ms"),
    (("--replay",), 2, "needs a command"),
    (("--share",), 2, "needs a command"),
    (("--replay", "--interval", "1s", "--", "true"), 2, "--interval"),
    (("--", "no-such-program"), 127, "no-such-program: command not found"),
    (("--", "/"), 126, "Permission denied"),
])
def test_bad_input_gets_one_message_and_creates_nothing(tmp_path, command, words, status, message):
    result = cli(command, *A630, "-o", "out", *words, status=status, cwd=tmp_path)
    assert result.returncode and not result.stdout and not list(tmp_path.iterdir())
    assert message in result.stderr and result.stderr.count("perfcntr-cli: ") == 1


def test_record_needs_a_file():
    assert "-o FILE" in cli("record", *A630, status=2).stderr


def count_calls(tmp_path, tool, rows):
    log = tmp_path / "log"
    result = run(*tool, log, CLI, *A630, "--group", "SP", "--interval", "100us", "--count", rows,
                 "--format", "json", env={"ASAN_OPTIONS": "detect_leaks=0"})
    assert len(json_lines(result.stdout)) == rows
    return log.read_text()


def test_streaming_makes_under_one_system_call_in_a_hundred_samples(tmp_path):
    tool = (need_program("strace"), "-e", "trace=!%memory", "-o")
    few, many = (count_calls(tmp_path, tool, rows).count("\n") for rows in (1000, 6000))
    assert 0 < many - few < 50
