# SPDX-License-Identifier: MIT
"""perfcntr-cli run on the simulator, where marks drain the queue and read the whole GPU."""

import os
import re
import sys
from collections import defaultdict
from pathlib import Path

import pytest

from cli.outputs import write_csv
from cli.test_frames import CYCLES_PER_SECOND, VIRTUAL, cube, env  # noqa: F401
from cli.test_perfetto import decode
from support import cli, cli_json, compile_c, json_lines, need_program

CYCLES = ("--counter", "CP_ALWAYS_COUNT")
# On the virtual clock, a sixtieth of a second passes from each mark to the next.
LAP = CYCLES_PER_SECOND / 60
VSC = ["VSC_BUSY_CYCLES", "VSC_WORKING_CYCLES", "VSC_EOT_NUM"]  # the group has two slots


def client(api, rounds):
    return [sys.executable, str(Path(__file__).with_name("clients.py")), api, str(rounds)]


def laps(row):
    return row["values"]["CP_ALWAYS_COUNT"] and round(row["values"]["CP_ALWAYS_COUNT"] / LAP, 4)


def test_glxgears_gives_frames(env, tmp_path):  # noqa: F811
    script = f"""{need_program("glxgears")} -geometry 32x32 &
                 until [ "$(wc -l < {tmp_path}/rows.json)" -ge 3 ]; do sleep 0.05; done; kill $!"""
    cli("run", "--device", "sim:a740", *CYCLES, "--by", "frame", "--count", "3", "-o",
        tmp_path / "rows.json", "--", "sh", "-c", script, env=env)
    rows = json_lines((tmp_path / "rows.json").read_text())
    assert len(rows) == 3
    for row in rows:
        assert (row["kind"], row["own_work"], row["drained"]) == ("frame", False, True)
        assert laps(row) == pytest.approx(row["duration_ns"] * 60 / 1e9, abs=1e-3)


def test_debug_groups_nest_and_count_once():
    rows = cli_json("run", *VIRTUAL, *CYCLES, "--by", "label", "--", *client("gl", 2))
    assert [(row["scope"], row.get("parent"), laps(row)) for row in rows] == [
        ("shadöws", "scene", 1), ("scene", None, 3)] * 2
    table = cli("run", *VIRTUAL, *CYCLES, "--by", "label", "--", *client("gl", 2)).stdout
    total = re.search(r"Totals.*CP_ALWAYS_COUNT +([\d,]+)", table, re.S)[1]
    assert int(total.replace(",", "")) == pytest.approx(6 * LAP, abs=6)


@pytest.fixture
def pocl(tmp_path):
    if not Path("/etc/OpenCL/vendors/pocl.icd").exists():
        pytest.skip("needs pocl-opencl-icd")
    return {**os.environ, "OCL_ICD_VENDORS": "pocl.icd", "POCL_CACHE_DIR": str(tmp_path)}


def test_kernels_have_their_names_and_a_user_event_blocks_nothing(pocl):
    rows = cli_json("run", *VIRTUAL, *CYCLES, "--by", "kernel", "--", *client("cl", 2), env=pocl)
    assert [(row["kind"], row["scope"], laps(row)) for row in rows] == [
        *[("kernel", "first", 1), ("kernel", "second", 1)] * 2, ("kernel", "first", None)]
    assert rows[-1]["status"] == {"CP_ALWAYS_COUNT": "lost"}


def test_vulkan_submits_are_rows(env):  # noqa: F811
    few, more = (cli_json("run", *VIRTUAL, *CYCLES, "--by", "submit", "--", *cube(frames), env=env)
                 for frames in (2, 5))
    assert len(more) - len(few) == 3
    assert {(row["kind"], laps(row)) for row in more} == {("submit", 1)}


@pytest.mark.parametrize("more", [[], [f"--counter={name}" for name in VSC]])
def test_a_virtual_clock_gives_a_process_the_same_time_in_any_output(tmp_path, more):
    """Each round has two nested debug groups and a swap, so five marks. The exit is one more."""
    options, program = ("run", *VIRTUAL, *CYCLES, *more), ("--", *client("gl", 4))
    assert re.search(r"over 0\.350* s", cli(*options, *program).stdout)
    cli(*options, "-o", tmp_path / "run.db", *program)
    for [row] in cli_json(*options, *program), cli_json("eval", tmp_path / "run.db"):
        assert laps(row) == 21 and None not in row["values"].values()


def test_a_launcher_may_exit_first():
    script = f"(sleep 0.3; exec {' '.join(client('gl', 2))}) & exit 0"
    [row] = cli_json("run", *VIRTUAL, *CYCLES, "--", "sh", "-c", script)
    assert (row["kind"], row["scope"]) == ("process", Path(sys.executable).name)
    assert laps(row) == pytest.approx(row["duration_ns"] * 60 / 1e9) and row["pid"] > 0


def test_a_replay_joins_the_passes_of_each_frame():
    def frames(names, *options):
        selection = [word for name in names for word in ("--counter", name)]
        return cli_json("run", *VIRTUAL, *selection, "--by", "frame", *options, "--",
                        *client("gl", 3))

    rows = frames(VSC, "--replay")
    assert [(row["row"], row["status"]) for row in rows] == [(i, {}) for i in range(3)]
    # The first run is the same stretch of the simulator's workload as a run of its pass alone.
    assert any([row["values"][name] for row in rows] ==
               [row["values"][name] for row in frames([name])] for name in VSC)


def test_the_screen_sums_it_up():
    screen = cli("run", *VIRTUAL, "--", *client("gl", 4)).stdout
    for line in [r"4 frames in 0.333 s, a frame rate of 12.0 fps", r"frame time( +83.333){4}$",
                 r"200.000 +50.000 +4 +label +scene\n +66.667 +16.667 +4 +label +shadöws$",
                 "whole GPU", "simulated", r"^shaders_busy +[\d.]+"]:
        assert re.search(line, screen, re.M), screen
    assert "(idle)" in screen  # the scene opens with the GPU 18% busy


def test_frame_time_is_a_metric_and_the_warm_up_can_be_left_out(tmp_path):
    path = tmp_path / "run.db"
    options = ("run", *VIRTUAL, *CYCLES, "--by", "frame")
    cli(*options, "-o", path, "--", *client("gl", 6))
    [summary] = cli_json("eval", path, "--summary", "--metric", "frame_time")
    assert (summary["rows"], summary["p95"]) == (6, pytest.approx(1000 / 60))
    assert len(cli_json(*options, "--from", "30ms", "--", *client("gl", 6))) == 4


def test_diff_leaves_out_the_warm_up(tmp_path):
    for name, first in (("a.csv", 1), ("b.csv", 900)):
        (tmp_path / name).write_text("row,scope,time_ns,duration_ns,drained,A,status\n" + "".join(
            f"{i},frame,{i + 1}000000,1000000,true,{value},\n"
            for i, value in enumerate([first, 5, 5])))
    options = ("diff", tmp_path / "a.csv", tmp_path / "b.csv", "--counter=A", "--threshold=1%")
    cli(*options, status=1)
    cli(*options, "--from", "1ms")


@pytest.mark.parametrize("budget, met", [
    ("A<=100", True), ("A<=99.5", False), ("A>=0", True), ("A>=1", False), ("p95:A<=95", True),
    ("p95:A<=94.9", False), ("p99.5:A>=99.5", True), ("mean:A<=50", True), ("mean:A>=51", False),
    ("total:A<=5050", True), ("total:A<=5049", False)])
def test_budgets(tmp_path, budget, met):
    path = tmp_path / "rows.csv"
    write_csv(path, A=range(101))
    result = cli("eval", path, "--counter", "A", "--budget", budget, "-o", tmp_path / "out.json",
                 status=int(not met))
    assert ("is met" if met else "FAILS") in result.stderr
    assert len(json_lines((tmp_path / "out.json").read_text())) == 101


@pytest.mark.parametrize("words, message", [
    (["--by", "thread"], "process, frame, submit"), (["--no-drain"], "--by frame"),
    (["--budget", "time<=1"], "needs --by"),
    *[(["--by", "frame", "--budget", text], message) for text, message in [
        ("frame_time<1", "is not like"), ("frame_time<=", "is not like"), (":frame_time<=1", "p95"),
        ("p101:frame_time<=1", "p95"), ("nothing<=1", "not among")]]])
def test_bad_options_start_nothing(tmp_path, words, message):
    assert message in cli("run", *VIRTUAL, *words, "--", "touch", tmp_path / "ran", status=2).stderr
    assert not (tmp_path / "ran").exists()


def test_a_budget_decides_the_status_of_a_run():
    for limit, status in ((17, 0), (16, 1)):
        cli("run", *VIRTUAL, "--by", "frame", "--budget", f"p95:frame_time<={limit}", "--",
            *client("gl", 2), status=status)


def test_a_budget_on_every_frame_is_not_met_by_the_frames_of_one_pass():
    def verdict(what, *options, status):
        return cli("run", *VIRTUAL, "--by=frame", "--group=VSC", "--all", *options,
                   f"--budget={what}VSC_WORKING_CYCLES<=1e9", "--", *client("gl", 12),
                   status=status).stderr

    assert "rows counted another pass" in verdict("", status=1)
    assert "is met" in verdict("p95:", status=0)
    assert "is met" in verdict("", "--replay", status=0)


def test_passes_without_raw_queries_point_to_submits_and_the_program_still_runs(tmp_path):
    result = cli("run", *VIRTUAL, "--by", "pass", "--", "touch", tmp_path / "ran", status=1)
    assert "raw performance queries" in result.stderr and "--by submit" in result.stderr
    assert (tmp_path / "ran").exists()


def test_measuring_nothing_fails(tmp_path):
    result = cli("run", *VIRTUAL, "--by", "kernel", "--", "true", status=1)
    assert "no OpenCL kernel" in result.stderr
    cli("run", "--device", tmp_path / "no-gpu", "--", "touch", tmp_path / "ran", status=1)
    assert (tmp_path / "ran").exists()


def test_a_trace_nests_slices_in_their_process(tmp_path):
    cli("run", *VIRTUAL, "-o", tmp_path / "run.pftrace", "--", *client("gl", 2))
    packets = [decode(packet) for packet in decode((tmp_path / "run.pftrace").read_bytes())[1]]
    tracks = {track[1][0]: track for packet in packets for track in map(decode, packet[60])}
    stacks, paths = defaultdict(list), []
    for packet in sorted(packets, key=lambda packet: packet[8][0]):
        for event in map(decode, packet[11]):
            stack, parent = stacks[event[11][0]], tracks[event[11][0]][5]
            if event[9] == [2]:
                stack.pop()
            else:
                stack.append(event[23][0].decode())
                paths += [(decode(tracks[uuid][3][0])[6][0].decode(), *stack) for uuid in parent]
    name = Path(sys.executable).name
    assert paths == [(name, name), *[(name, name, "frame"), (name, "scene"),
                                     (name, "scene", "shadöws")] * 2]


def test_look_ups_still_start_from_their_caller(tmp_path):
    first = compile_c(tmp_path / "next.so", """
        #include <dlfcn.h>
        int which(void) { return ((int (*)(void))dlsym(RTLD_NEXT, "which"))() + 1; }""")
    last = compile_c(tmp_path / "last.so", "int which(void) { return 41; }")
    program = compile_c(tmp_path / "main", "int which(void); int main(void) { return which(); }",
                        "-fsanitize=address", "-Wl,--no-as-needed", first, last)
    cli("run", *VIRTUAL, "--", program, status=42)


def test_a_count_is_refused_where_the_screen_would_seem_to_count_frames():
    assert "--by frame" in cli("run", *VIRTUAL, "--count", "2", "--", "true", status=2).stderr
