# SPDX-License-Identifier: MIT
"""perfcntr-cli frames, with Debian's vkcube on lavapipe under Xvfb."""

import itertools
import os
import subprocess
import sys
from pathlib import Path

import pytest

from support import CLI, ROOT, cli, cli_json, json_lines, need_program, only

VIRTUAL = ("--device", "sim:a740,clock=virtual")
CYCLES_PER_SECOND = 600e6


@pytest.fixture(scope="module")
def env():
    need_program("vkcube")
    with subprocess.Popen([need_program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp",
                           "-noreset"],
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        [lavapipe] = Path("/usr/share/vulkan/icd.d").glob(f"lvp_icd.{os.uname().machine}.json")
        settings = {"DISPLAY": f":{server.stdout.readline().strip()}",
                    "VK_ICD_FILENAMES": str(lavapipe), "MESA_SHADER_CACHE_DISABLE": "true"}
        yield {**os.environ, **settings}
        server.terminate()


def cube(frames):
    return ["vkcube", "--c", str(frames), "--width", "64", "--height", "64"]


def test_each_presented_frame_is_a_row(env):
    rows = cli_json("frames", "--device", "sim", "--group", "SP", "--counter", "CP_ALWAYS_COUNT",
                    "--", *cube(12), env=env)
    assert [(row["row"], row["scope"], row["drained"], row["simulated"]) for row in rows] == [
        (number, "frame", True, True) for number in range(12)]
    for before, row in zip(rows, rows[1:]):
        assert row["time_ns"] - before["time_ns"] == row["duration_ns"] > 0
        assert row["values"]["CP_ALWAYS_COUNT"] == pytest.approx(
            row["duration_ns"] * CYCLES_PER_SECOND / 1e9, abs=2)
        assert row["values"]["SP_BUSY_CYCLES"] > 0


def test_draining_can_be_turned_off(env):
    rows = cli_json("frames", *VIRTUAL, "--no-drain", "--", *cube(3), env=env)
    assert [row["drained"] for row in rows] == [False] * 3


def test_passes_change_only_between_frames(env):
    names = ["VSC_BUSY_CYCLES", "VSC_WORKING_CYCLES", "VSC_EOT_NUM"]  # a pass for each
    selection = [word for name in names for word in ("--counter", name)]
    rows = cli_json("frames", *VIRTUAL, *selection, "--", *cube(6), env=env)
    measured = [{name for name in names if row["values"][name] is not None} for row in rows]
    for cycle in (measured[:3], measured[3:]):
        assert sorted(map(list, cycle)) == [[name] for name in sorted(names)]
    assert {reason for row in rows for reason in row["status"].values()} == {"missing_input"}


def test_a_reset_marks_only_its_frame(env):
    rows = cli_json("frames", "--device", "sim,clock=virtual,at=25ms:reset", "--counter",
                    "SP_BUSY_CYCLES", "--", *cube(3), env=env)
    assert [row["status"] for row in rows] == [{}, {"SP_BUSY_CYCLES": "reset"}, {}]


def test_the_validation_layer_has_no_complaint(env):
    below_ours = {**env, "VK_INSTANCE_LAYERS": "VK_LAYER_KHRONOS_validation",
                  "VK_LOADER_DEBUG": "layer"}
    result = cli("frames", *VIRTUAL, "--format", "json", "--", *cube(5), env=below_ours)
    assert 'Inserted device layer "VK_LAYER_KHRONOS_validation"' in result.stderr
    assert "VUID" not in result.stdout + result.stderr
    assert len(json_lines(result.stdout)) == 5


def test_a_recording_gives_the_same_frames(env, tmp_path):
    live = cli_json("frames", *VIRTUAL, "--", *cube(4), env=env)
    cli("frames", *VIRTUAL, "-o", tmp_path / "run.db", "--", *cube(4), env=env)
    saved, live = (only(live[0]["values"], rows)
                   for rows in (cli_json("eval", tmp_path / "run.db"), live))
    assert [{**row, "pid": 0} for row in saved] == [{**row, "pid": 0} for row in live]


def test_a_launcher_and_its_exit_status_pass_through(env):
    script = f"{' '.join(cube(2))}; {' '.join(cube(3))}; exit 7"
    assert len(cli_json("frames", *VIRTUAL, "--", "sh", "-c", script, env=env, status=7)) == 5


def test_count_ends_the_rows_but_not_the_program(env, tmp_path):
    script = f"{' '.join(cube(20))} && touch {tmp_path}/finished"
    assert len(cli_json("frames", *VIRTUAL, "--count", "3", "--", "sh", "-c", script, env=env)) == 3
    assert (tmp_path / "finished").exists()


def test_a_program_goes_on_when_the_rows_are_not_read(env):
    command = [CLI, "frames", "--device", "sim:a740", "--all", "--format", "json", "--",
               "sh", "-c", f"timeout 60 {' '.join(cube(20))}; set $?; echo finished >&2; exit $1"]
    with subprocess.Popen(command, env=env, text=True, pipesize=4096, stdin=subprocess.DEVNULL,
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE) as process:
        said = "".join(itertools.takewhile("finished\n".__ne__, process.stderr))
        rows = json_lines(process.stdout.read())
    assert "does not answer" in said and process.returncode == 0
    # The frame that the program gave up on would hold the five seconds that it waited.
    assert 0 < len(rows) < 20 and all(row["duration_ns"] < 5e9 for row in rows[1:])


def test_a_child_that_the_program_forked_does_not_keep_the_cli_waiting():
    program = f"""if True:
        import os, runpy, select
        cli = os.pidfd_open(os.getppid())
        runpy.run_path("{ROOT}/tests/cli/clients.py")["gl"](1)
        if not os.fork():
            assert select.select([cli], [], [], 30)[0], "the CLI is still there"
            os._exit(0)
        """
    result = cli("frames", *VIRTUAL, "--format", "json", "--", sys.executable, "-c", program)
    assert len(json_lines(result.stdout)) == 1 and "still there" not in result.stderr


def test_without_counters_the_program_still_runs(env, tmp_path):
    script = f"{' '.join(cube(3))} && touch {tmp_path}/finished"
    result = cli("frames", "--device", tmp_path / "no-gpu", "--", "sh", "-c", script, env=env)
    assert result.stderr.count("no-gpu") == 1 and not result.stdout
    assert (tmp_path / "finished").exists()


def test_a_program_without_frames_is_pointed_out():
    assert "presented no frame" in cli("frames", *VIRTUAL, "--", "true").stderr


def test_a_bad_selection_starts_nothing(tmp_path):
    cli("frames", *VIRTUAL, "--group", "XY", "--", "touch", tmp_path / "ran", status=1)
    assert not (tmp_path / "ran").exists()
