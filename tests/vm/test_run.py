# SPDX-License-Identifier: MIT
"""perfcntr-cli run with brackets: real Mesa on the real msm, as a user with no privilege."""

import re
from collections import defaultdict
from functools import cache

import pytest

from support import json_lines
from vm.backends.steps import PATIENT_GPU, Steps
from vm.msm.scenarios import weight
from vm.test_mesa import System

pytestmark = pytest.mark.guest

QUICK = System("6.12", "a740")
A6XX, STREAM, A8XX = System("6.12", "a630"), System("7.3", "a740"), System("7.3", "x2-85")
MARKS = {QUICK: [], STREAM: [pytest.mark.deep], A8XX: [pytest.mark.deep],
         **{System(*system): [pytest.mark.exhaustive]
            for system in [("6.12", "a630"), ("6.1", "a630"), ("6.12", "a530")]}}

BUSY = "--counter SP_BUSY_CYCLES"
# The group has two slots, of which a plan of several passes leaves one to others.
VSC = ["VSC_BUSY_CYCLES", "VSC_WORKING_CYCLES", "VSC_STALL_CYCLES_UCHE", "VSC_EOT_NUM"]
PASSES = " ".join(f"--counter {name}" for name in VSC)
SUBMITS = 150
# These steps have a boot of their own, which is left to the deep tests.
FURTHER = {"vk_labels", "held", "unloaded", "budget", "queries", "screen", "stopped", "killed",
           "beside", "reserved", "duration"}
# Says when it is being measured, and then waits to be let go.
HELD = "sh -c 'touch /tmp/held; until [ -e /tmp/go ]; do sleep 0.1; done; $0 $@'"
AWAIT = "await '[ -e /tmp/held ]'"


def on(*systems):
    return pytest.mark.parametrize("system", [
        pytest.param(system, id="-".join(system), marks=MARKS[system]) for system in systems])


def user(perfmon=False):
    caps = "--inh-caps +perfmon --ambient-caps +perfmon" if perfmon else ""
    return f"setpriv --reuid 65534 --regid 65534 --clear-groups {caps} with-mesa"


def crowd(system):
    """Programs to run at once, by the ticks of each of their submits."""
    programs = {100: f"gles-client draw 100 {SUBMITS // 5}"}
    if system.chip != "a530":
        programs |= {ticks: f"vk-client submit {ticks} {SUBMITS}" for ticks in (1000, 37)}
    return programs


def has_presents(system):
    return system.chip != "a530" and system.kernel != "6.1"


@cache
def boot(system, further):
    run = f"{user(system == A8XX)} perfcntr-cli run --format json"
    together = " & ".join([*crowd(system).values(), "wait"])
    present = "vk-client present 30 20 &" if has_presents(system) else ""
    steps = {
        "submits": f"{run} --by submit {BUSY} --counter TP_BUSY_CYCLES -- sh -c '{together}'",
        "frames": f"""{user()} odd-client 9 9 300 &
                      {run} --by frame {BUSY} -- sh -c '{present} gles-client label 25 20; wait'
                      wait $!""",
        "gl_labels": f"{run} --by label {BUSY} -- gles-client label 25 3",
        "odd": f"{run} --by submit {BUSY} -- odd-client",
    }
    if system == QUICK:
        steps |= {
            "vk_labels": f"""{run} --by label {BUSY} --record -o /tmp/labels.db -- \
                                 vk-client label 25 3 2> /dev/null
                             perfcntr-cli eval /tmp/labels.db --format json
                             perfcntr-cli eval /tmp/labels.db --format json --summary {BUSY}""",
            "held": f"{run} --by label {BUSY} -- vk-odd held",
            "unloaded": f"{run} --by label {BUSY} -- env -u LD_PRELOAD vk-client label 25 1",
            "reopened": f"{run} --by submit {BUSY} -- vk-client reopen 4 2",
            "other_driver": f"""LD_PRELOAD=$(which libother-driver.so) {run} --by submit {BUSY} -- \
                                    odd-client other-driver""",
            "passes": f"{run} --by submit {PASSES} -- odd-client 1 100 400",
            "replay": f"{run} --replay {PASSES} -- odd-client 1 100 20",
            "pipes": f"""{run} --counter LRZ_BUSY_CYCLES --counter BV_LRZ.LRZ_STALL_CYCLES_VPC \
                             --counter BV_SP.SP_BUSY_CYCLES -- odd-client 5 5 2""",
            "preempted": f"""gpu-model preempt; {run} --by submit {BUSY} -- odd-client 5 6 3
                             gpu-model preempt; {run} {BUSY} -- odd-client 5 5 4""",
            "budget": f"""for limit in p50:SP_BUSY_CYCLES'<=1e9' p99:SP_BUSY_CYCLES'<=1e9'; do
                              gpu-model preempt
                              {run} --by submit {BUSY} --summary --budget $limit -- \
                                  odd-client 5 5 50 || echo status $?
                          done""",
            "queries": f"""TU_DEBUG=perfcraw {run} {BUSY} -- \
                               vk-client query 10 PERF_SP_WAVE_CONTEXTS""",
            "screen": f"""{user()} perfcntr-cli run -- \
                              sh -c 'vk-client present 3 5; vk-client label 3 2'""",
            "duration": f"""{run} --by frame {BUSY} --duration 1s -- sh -c \
                                'gles-client draw 1 1000 & gles-client draw 1 1000; wait'""",
            "stopped": f"""{run} {BUSY} -- sh -c \
                               'kill -STOP $PPID; odd-client 1 1 1100; kill -CONT $PPID'""",
            "killed": f"""{run} {BUSY} -- sh -c '(sleep 0.3; kill -9 $PPID) & odd-client 1 1 2500;
                                                 echo survived $?' 2>&1 | cat""",
            "hung": f"gpu-model hang; {run} --by submit {BUSY} -- odd-client 5 6 3",
        }
    if system == A6XX:
        steps["clock"] = f"""{run} --metric gpu_frequency --metric gpu_busy --metric gpu_time \
                                 --counter CP_ALWAYS_COUNT -- odd-client 5 5 4"""
    if system == A8XX:
        steps["times"] = f"""{user()} perfcntr-cli run --format json --by submit {BUSY} \
                                 --metric gpu_time -- vk-client submit 10 2"""
        # The client fails unless Mesa has counters of its own to fall back on.
        steps["exposed"] = f"{user()} perfcntr-cli expose -- gles-client query 7 SP_ || true"
    if system in (QUICK, STREAM):
        # The first comes as root, which can reserve through the module too.
        steps["beside"] = f"""
            {"insmod perfcntr.ko" if system == QUICK else ""}
            for run in "perfcntr-cli run --format json" "{run}"; do
                rm -f /tmp/held /tmp/go
                $run {BUSY} -- {HELD} odd-client 7 7 10 > /tmp/own &
                {AWAIT}
                perfcntr-cli stat --format json --counter SP_ALU_WORKING_CYCLES -- \
                    sh -c 'touch /tmp/go; until [ -s /tmp/own ]; do sleep 0.1; done'
                wait $!; cat /tmp/own; rm /tmp/own
            done"""
        steps["reserved"] = f"""
            rm -f /tmp/held /tmp/go
            perfcntr-cli run --counter {VSC[0]} --counter {VSC[1]} -- {HELD} odd-client 1 1 1 \
                > /dev/null &
            {AWAIT}
            perfcntr-cli stat --counter {VSC[2]} --duration 10ms || echo status $?
            touch /tmp/go; wait $!"""
    steps = {name: text for name, text in steps.items() if (name in FURTHER) == further}
    return Steps(steps, before_each=f"gpu-model freeze{PATIENT_GPU}", kernel=system.kernel,
                 msm=system.chip, options=["--mesa"])


def output_of(system, step):
    return boot(system, step in FURTHER)(step)


def rows_of(system, step):
    lines = output_of(system, step).splitlines()
    return json_lines("\n".join(line for line in lines if line.startswith("{")))


def ticks(system, row):
    count = row["values"]["SP_BUSY_CYCLES"]
    return row["status"].get("SP_BUSY_CYCLES") if count is None else count / system.busy_weight


def by_process(system, rows):
    found = defaultdict(list)
    for row in rows:
        found[row["pid"]].append(ticks(system, row))
    return sorted(found.values(), key=str)


@on(*MARKS)
def test_programs_side_by_side_each_get_their_own_submits(system):
    rows = rows_of(system, "submits")
    # GL also makes a few submits that draw nothing.
    assert by_process(system, [row for row in rows if ticks(system, row)]) == sorted(
        ([size] * int(command.split()[-1]) for size, command in crowd(system).items()), key=str)
    for row in rows:
        assert (row["kind"], row["own_work"], row["status"]) == ("submit", True, {})
        assert row["values"]["TP_BUSY_CYCLES"] == ticks(system, row) * weight(
            "TP", int(system == A8XX))


@on(*MARKS)
def test_frames_hold_their_own_work(system):
    assert by_process(system, rows_of(system, "frames")) == [
        [100] * 20, [30] * 20][:1 + has_presents(system)]


LABELS = [("inner", "outer", 50), ("outer", None, 75)] * 3


@on(*MARKS)
def test_gl_debug_groups_land_between_the_right_submits(system):
    assert [(row["scope"], row.get("parent"), ticks(system, row))
            for row in rows_of(system, "gl_labels")] == LABELS


@pytest.mark.deep
def test_vulkan_labels_nest_and_count_once_in_a_recording():
    *rows, summary = rows_of(QUICK, "vk_labels")
    assert [(row["scope"], row.get("parent"), ticks(QUICK, row)) for row in rows] == LABELS
    assert all(row["own_work"] and row["kind"] == "label" for row in rows)
    assert all(row["values"]["gpu_time"] == row["duration_ns"] / 1e6 > 0 for row in rows)
    assert summary["total"] == 3 * 75 * QUICK.busy_weight


@pytest.mark.deep
def test_a_batch_that_turnip_holds_back_marks_its_label_and_the_one_that_it_runs_in():
    assert [(row["scope"], ticks(QUICK, row)) for row in rows_of(QUICK, "held")] == [
        ("waits", "lost"), ("signals", "lost"), ("after", 3), ("empty", 0)] * 2
    assert "Turnip submits late" in output_of(QUICK, "held")


@pytest.mark.deep
def test_labels_whose_submits_go_unseen_are_marked_and_the_cause_is_named():
    assert [ticks(QUICK, row) for row in rows_of(QUICK, "unloaded")] == ["lost"] * 2
    assert "replaced LD_PRELOAD" in output_of(QUICK, "unloaded")


@on(*MARKS)
def test_threads_forks_and_reused_files_pass_through(system):
    assert sorted(by_process(system, rows_of(system, "odd")), key=len) == [
        ["lost", 7], [1] * 100 + [2] * 20 + [3, 5, 8, 9, 10, 11]]


def test_a_new_vulkan_device_is_not_taken_for_the_one_whose_numbers_it_has():
    assert [ticks(QUICK, row) for row in rows_of(QUICK, "reopened")] == [4] * 4


def test_another_drm_driver_gets_only_the_programs_own_requests():
    assert [ticks(QUICK, row) for row in rows_of(QUICK, "other_driver")] == [12, 13]
    assert re.findall("other driver: (.*)", output_of(QUICK, "other_driver")) == [
        "request 0x40", "request 0x46", "1 commands"]


def test_passes_do_not_fall_in_step_with_the_work():
    rows = rows_of(QUICK, "passes")
    for number, name in enumerate(VSC):
        sizes = [row["values"][name] / weight("VSC", number) for row in rows if row["values"][name]]
        assert len(sizes) == 100 and set(sizes) == {1, 100} and 35 < sizes.count(100) < 65


def test_a_replay_scales_nothing():
    [row] = rows_of(QUICK, "replay")
    assert row["values"] == {name: 1010 * weight("VSC", i) for i, name in enumerate(VSC)}
    assert (row["kind"], row["scope"], row["status"]) == ("process", "odd-client", {})


def test_twins_get_their_own_selects():
    [row] = rows_of(QUICK, "pipes")
    assert list(row["values"].values()) == [10 * weight("LRZ", 0), 10 * weight("BV_LRZ", 4),
                                            10 * weight("BV_SP", 0)]


def test_a_preempted_submit_is_marked():
    *submits, process = rows_of(QUICK, "preempted")
    assert [ticks(QUICK, row) for row in submits] == ["lost", 6, 5]
    assert (ticks(QUICK, process), process["status"]) == (15, {"SP_BUSY_CYCLES": "partial"})
    assert process["shares"]["SP_BUSY_CYCLES"] == pytest.approx(0.75)


@pytest.mark.deep
def test_a_budget_fails_where_marked_rows_could_decide_it():
    assert [row["marked"] for row in rows_of(QUICK, "budget")] == [0.02, 0.02]
    assert re.findall(r"is met|FAILS|status \d", output_of(QUICK, "budget")) == [
        "is met", "FAILS", "status 1"]


def test_a_hung_submit_is_marked_and_the_next_is_exact():
    assert [ticks(QUICK, row) for row in rows_of(QUICK, "hung")] == ["reset", 6, 5]


@pytest.mark.deep
def test_mesas_own_queries_are_marked_and_unharmed():
    assert [ticks(QUICK, row) for row in rows_of(QUICK, "queries")] == ["stolen"]
    assert f"PERF_SP_WAVE_CONTEXTS {10 * weight('SP', 8)}\n" in output_of(QUICK, "queries")


@pytest.mark.deep
def test_two_presenters_do_not_halve_the_duration():
    rows = rows_of(QUICK, "duration")
    start = min(row["time_ns"] - row["duration_ns"] for row in rows)
    assert max(row["time_ns"] for row in rows) - start >= 1e9 or len(rows) == 2000


@pytest.mark.deep
def test_a_program_does_not_wait_for_a_stopped_cli():
    [row] = rows_of(QUICK, "stopped")
    assert (ticks(QUICK, row), row["status"]) == (1024, {"SP_BUSY_CYCLES": "partial"})
    assert "76 of 1100 submits are marked" in output_of(QUICK, "stopped")


@pytest.mark.deep
def test_a_program_outlives_a_killed_cli():
    assert "survived 0" in output_of(QUICK, "killed")


@pytest.mark.deep
def test_the_screen_has_frames_labels_and_the_overview():
    screen = output_of(QUICK, "screen")
    for line in [r"5 frames in .* fps", r"frame time( +[\d.]+){4}$", r"GPU time( +[\d.]+){4}$",
                 r" 2 +label +outer\n.* 2 +label +inner$", r"^(gpu_utilization|shaders_busy) "]:
        assert re.search(line, screen, re.M), screen


@pytest.mark.deep
@on(QUICK, STREAM)
def test_stat_and_run_work_side_by_side(system):
    rows = rows_of(system, "beside")
    assert [(list(row["values"].values()), row["status"]) for row in rows] == [
        ([70 * weight("SP", 1)], {}), ([70 * weight("SP", 0)], {})] * 2


@pytest.mark.deep
@on(QUICK, STREAM)
def test_slots_are_reserved(system):
    assert re.search(r"VSC is full.*\nstatus 1", output_of(system, "reserved"))


@on(A6XX)
def test_the_clock_is_not_averaged_over_the_time_between_submits(system):
    [row] = rows_of(system, "clock")
    values, busy_s = row["values"], row["values"]["gpu_time"] / 1e3
    assert values["CP_ALWAYS_COUNT"] == 20 * weight("CP", 0)
    assert values["gpu_frequency"] == pytest.approx(20 * weight("CP", 0) / busy_s)
    # In the model every counter runs for as long as a submit does, but none as fast as the clock.
    assert 0.5 < values["gpu_busy"] / (100 * busy_s / (row["duration_ns"] / 1e9)) <= 1


@on(A8XX)
def test_without_the_privilege_an_a8xx_gives_times(system):
    rows = rows_of(system, "times")
    assert [ticks(system, row) for row in rows] == ["missing_input"] * 2
    assert all(row["values"]["gpu_time"] > 0 for row in rows)
    assert re.search("times only.*CAP_PERFMON", output_of(system, "times"))


@on(A8XX)
def test_without_the_privilege_a_debugger_is_not_promised_times(system):
    output = output_of(system, "exposed")
    assert re.search("no counters are offered.*CAP_PERFMON", output) and "times only" not in output
