# SPDX-License-Identifier: MIT
"""The output of perf stat, in each of its forms. tests/vm/test_module.py reads the real perf's."""

import json

import pytest

from support import cli, cli_json

IPC = ("--expr", "ipc=instructions/cycles")

TEXT = """\
the program says 12 things

 Performance counter stats for './game':

          1,500.25 msec task-clock                #    0.750 CPUs utilized
         4,000,000      cycles                    #    0.003 GHz            ( +-  0.20% )
         5,000,000      instructions              #    1.25  insn per cycle
                                                  #    0.10  stalled cycles per insn  (40.00%)
     <not counted>      branches                                            (0.00%)
   <not supported>      cache-misses
             7,000      cpu/event=0x3c,umask=1/                             (59.99%)

       2.000000000 seconds time elapsed

       1.400000000 seconds user
"""
COUNTS = [("1500.25", "msec", "task-clock", 100), ("4000000", "", "cycles", 100),
          ("5000000", "", "instructions", 40), ("<not counted>", "", "branches", 0),
          ("<not supported>", "", "cache-misses", 100),
          ("7000", "", "cpu/event=0x3c,umask=1/", 59.99)]


def delimited(counts, end=None, mark=",", extra=()):
    start = [] if end is None else [f"{end:16.9f}"]
    return "".join(mark.join([*start, value, unit, event, *extra, "250000000", f"{share:.2f}", "",
                              ""]) + "\n" for value, unit, event, share in counts)


def as_json(counts, end=None, **extra):
    start = {} if end is None else {"interval": end}
    return "".join(json.dumps({**start, **extra, "counter-value": value, "unit": unit,
                               "event": event, "event-runtime": 250000000, "pcnt-running": share})
                   + "\n" for value, unit, event, share in counts)


def as_text(counts, end=None):
    if end is None:
        return " Performance counter stats for 'x':\n" + "".join(
            f"{value:>18} {unit:4} {event}\n" for value, unit, event, _ in counts)
    return "#           time             counts unit events\n" + "".join(
        f"{end:16.9f} {value:>18} {unit:4} {event}\n" for value, unit, event, _ in counts)


def read(text, *args):
    return cli_json("eval", "-", *args, input=text)


@pytest.mark.parametrize("text", [
    TEXT, TEXT.translate(str.maketrans(",.", ".,")).replace("0x3c.", "0x3c,"),
    TEXT.replace(",000", "\u202f000").replace("1,5", "1\u202f5"),
    TEXT.replace("4,000,000", "40,00,000"),
    delimited(COUNTS), delimited(COUNTS, mark=";").replace(".", ","),
    delimited(COUNTS, extra=["0.20%"]) + ",,,,,0.10,stalled cycles per insn\n", as_json(COUNTS),
], ids=["text", "german", "french", "indian", "csv", "semicolons", "repeated", "json"])
def test_each_form_gives_the_same_counts(text):
    [row] = read(text)
    assert row["values"] == {"task-clock": 1500.25, "cycles": 4e6, "instructions": 5e6,
                             "branches": None, "cache-misses": None,
                             "cpu/event=0x3c,umask=1/": 7000}
    assert row["status"] == {"instructions": "scaled", "branches": "missing_input",
                             "cache-misses": "missing_input", "cpu/event=0x3c,umask=1/": "scaled"}
    [row] = read(text, *IPC)
    assert (row["values"], row["status"]) == ({"ipc": 1.25}, {"ipc": "scaled"})


def test_time_is_the_elapsed_time_and_never_a_tasks_running_time():
    rate = ("--expr", "hz=cycles/time")
    assert read(TEXT, *rate)[0]["values"] == {"hz": 2e6}
    assert "time" in cli("eval", "-", *rate, input=delimited(COUNTS), status=1).stderr
    timed = delimited([*COUNTS, ("500000000", "ns", "duration_time", 100)])
    assert read(timed, *rate)[0]["values"] == {"hz": 8e6}


@pytest.mark.parametrize("form", [delimited, as_json, as_text])
def test_intervals_are_rows_and_their_summary_is_not(form):
    text = "".join(form([(count, "", "cycles", 100)], end)
                   for count, end in [("100", 0.5), ("900", 2.0), ("1000", None)])
    rows = read(text, "--expr", "hz=cycles/time")
    assert [(row["time_ns"], row["values"]["hz"]) for row in rows] == [(5e8, 200), (2e9, 600)]
    assert [line["total"] for line in read(text, "--summary")] == [1000]


def test_no_interval_is_lost_to_the_programs_output():
    text = "".join(as_text([("5", "", "cycles", 100)], end) for end in (1, 2))
    rows = read(text.replace("events\n", "events\nloading...", 1), "--expr", "hz=cycles/time")
    assert [row["values"]["hz"] for row in rows] == [5, 5]


@pytest.mark.parametrize("first, hz", [(1.25, 4), (2, None), (61, None)])
def test_a_log_without_its_start_has_no_time_in_its_first_row(first, hz):
    text = "".join(delimited([("5", "", "cycles", 100)], first + row) for row in range(3))
    assert [row["values"]["hz"] for row in read(text, "--expr", "hz=cycles/time")] == [hz, 5, 5]


def test_appended_runs_are_rows_and_a_repeated_event_is_a_column():
    run = "# started on Sat Jan  2 10:00:00 2027\n\n" + delimited(
        [("5", "", "cycles", 100), ("6", "", "cycles", 100)])
    assert [row["values"] for row in read(run * 2)] == [{"cycles": 5, "cycles#2": 6}] * 2


def test_adreno_events_get_the_built_in_metrics():
    text = delimited([("1000", "", "adreno/CP_ALWAYS_COUNT/", 100),
                      ("400", "", "adreno/cp_busy_cycles/", 75)])
    [row] = read(text, "--arch", "a630", "--metric", "gpu_busy", "--metric", "gpu_frequency")
    assert row["values"] == {"gpu_busy": 40, "gpu_frequency": 4000}
    assert row["status"] == {"gpu_busy": "scaled"}
    twins = delimited([("1", "", "adreno/SP_BUSY_CYCLES/", 100),
                       ("2", "", "adreno/BV_SP_BUSY_CYCLES/", 100)])
    [row] = read(twins, "--arch", "a740", "--expr", "x=10*SP_BUSY_CYCLES+BV_SP.SP_BUSY_CYCLES")
    assert row["values"] == {"x": 12}


@pytest.mark.parametrize("text, message", [
    ("CPU0," + delimited(COUNTS[1:2]), "without -A"),
    ("S0-D0-C0,2," + delimited(COUNTS[1:2]), "without -A"),
    (delimited(COUNTS[1:2], extra=["games"]), "without -A"),
    (as_json(COUNTS, cpu="0"), "without -A"),
    (TEXT.replace("         4,000,000", "CPU0     4,000,000"), "without -A"),
    (delimited(COUNTS) + "12,,branch", ":7: expected a count"),
    ("# started on Sat\n" + delimited(COUNTS).replace("1500.25", "n/a"), ":2: expected a count"),
    (as_json(COUNTS)[:-20], ":6: this is not a whole JSON object"),
    (delimited(COUNTS, 2) + delimited(COUNTS, 1), ":7: this interval does not follow"),
])
def test_what_cannot_be_read_is_refused(text, message):
    assert message in cli("eval", "-", input=text, status=1).stderr


def test_a_table_whose_rows_look_like_perfs_stays_a_table():
    rows = read("id,note,stage,draws,share\n1,,shadow,100,50.00\n", "--metric", "draws")
    assert [row["values"] for row in rows] == [{"draws": 100}]


@pytest.mark.parametrize("group", ["TopdownL1", "TopdownL1 (cpu_core)"])
@pytest.mark.parametrize("head, stamp", [(" Performance counter stats for 'ls':", ""),
                                         ("#  time  counts unit events", "  1.000000000 ")])
def test_a_group_of_metrics_is_left_out_with_its_shares(group, head, stamp):
    lines = ["6,000  cycles", f"      {group}   #  20.1 %  tma_backend_bound",
             "                #  40.5 %  tma_retiring   (88.90%)", "9,000  instructions"]
    content = head + "\n" + "".join(f"{stamp}  {line}\n" for line in lines)
    [row] = cli_json("eval", "-", *IPC, input=content)
    assert (row["values"], row["status"]) == ({"ipc": 1.5}, {})


def test_the_table_of_repeated_runs_is_left_out():
    [row] = cli_json("eval", "-", "--expr=hz=cycles/time", input="""\
 Performance counter stats for 'ls' (2 runs):

     9,000      cycles    ( +-  1.00% )

     # Table of individual measurements:
     1.250 (-0.250) #
     1.750 (+0.250) ####

     # Final result:
     1.500 +- 0.250 seconds time elapsed  ( +- 16.67% )
""")
    assert row["values"] == {"hz": 6000}


def multiplexed(*percents):
    """A second for each of @percents, the share of instructions. None was not counted."""
    return "".join(delimited([("1000", "", "cycles", 80), (
        str(100 * end) if percent is not None else "<not counted>", "", "instructions",
        percent or 0)], end) for end, percent in enumerate(percents, 1))


@pytest.mark.parametrize("text", [TEXT, delimited(COUNTS), as_json(COUNTS)],
                         ids=["text", "x", "json"])
def test_a_counts_share_is_how_long_it_ran(text):
    assert read(text)[0]["shares"] == {"instructions": 0.4, "cpu/event=0x3c,umask=1/": 0.5999}


@pytest.mark.parametrize("form", [None, "csv", "json"])
@pytest.mark.parametrize("options", [[], ["--interval=2s"]])
def test_scaled_counts_add_up_as_printed_and_a_formula_has_the_least_share(form, options):
    text = multiplexed(10, 100, 40)
    if form:
        text = cli("eval", "-", "--format", form, *options, input=text).stdout
    lines = read(text, "--summary", "--counter=instructions", "--expr=x=2*instructions-cycles")
    assert [(line["total"], line["status"]) for line in lines] == [
        (600, "scaled"), (-1800, "scaled")]
    assert lines[0]["share"] == pytest.approx((0.1 + 1 + 0.4) / 3)
    if not options:
        assert lines[1]["share"] == pytest.approx((0.1 + 0.8 + 0.4) / 3)


@pytest.mark.parametrize("percents, passes", [
    ([60, 60, 60], True), ([1, 1, 1], False), ([0, 0, 0], False), ([1, 1, None], False)])
def test_a_count_that_hardly_ran_passes_no_gate(tmp_path, percents, passes):
    (path := tmp_path / "perf.csv").write_text(multiplexed(*percents))
    gate = cli("diff", path, path, *IPC, "--threshold=5%", status=int(not passes))
    assert passes or "less than half" in gate.stderr
    for budget in ("ipc<=9", "total:ipc<=9"):
        cli("eval", path, *IPC, "--budget", budget, status=int(not passes))


def test_a_scaled_count_lacks_nothing_of_a_whole_run(tmp_path):
    (path := tmp_path / "perf.csv").write_text(delimited([("5", "", "cycles:u", 60)]))
    [change] = cli_json("diff", path, path, "--threshold=5%")
    assert (change["per"], change["status"], change["share"]) == ("run", "scaled", 0.6)
    cli("eval", path, "--budget=cycles:u<=5", "--budget=total:cycles:u>=5")
