# SPDX-License-Identifier: MIT
"""-- COMMAND: its exit status, its surroundings, signals, and --replay."""

import fcntl
import os
import signal
import subprocess
import termios

import pytest

from support import CLI, cli, cli_json, json_lines, need_program, run

SIM = ("--device", "sim:a630", "--counter", "CP_ALWAYS_COUNT")
THREE_PASSES = ("--device", "sim:a630", "--group", "VSC", "--all")


@pytest.mark.parametrize("script, status", [("true", 0), ("exit 3", 3), ("kill -9 $$", 137)])
def test_the_status_is_the_commands_and_the_totals_are_printed(script, status):
    [row] = cli_json(*SIM, "--", "sh", "-c", script, status=status)
    assert row["values"]["CP_ALWAYS_COUNT"] > 0


def test_a_crash_is_named_but_a_failure_is_the_commands_to_explain():
    assert "killed: Segmentation fault" in cli(*SIM, "--", "sh", "-c", "ulimit -c 0; kill -SEGV $$",
                                               status=139).stderr
    assert "killed" not in cli(*SIM, "--", "sh", "-c", "exit 139", status=139).stderr


@pytest.mark.parametrize("form", ["csv", "json"])
def test_what_the_command_prints_stays_out_of_the_data(form, tmp_path):
    echo = ("--format", form, "--", "echo", "hello")
    result = cli(*SIM, *echo)
    assert "hello" not in result.stdout and result.stderr == "hello\n"
    assert cli(*SIM, "-o", tmp_path / "out", *echo).stdout == "hello\n"


def test_a_program_that_cannot_start_leaves_no_file(tmp_path):
    program = tmp_path / "program"
    program.write_text("#!/no/such/interpreter\n")
    assert "Permission denied" in cli(*SIM, "--", program, status=126).stderr
    program.chmod(0o755)
    for command in ("stat", "record"):
        result = cli(command, *SIM, "-o", tmp_path / "out", "--", program, status=127)
        assert "its interpreter" in result.stderr
        assert list(tmp_path.iterdir()) == [program]


def test_the_command_does_not_run_if_its_results_have_nowhere_to_go(tmp_path):
    (tmp_path / "out").write_text("precious")
    for command in ("stat", "record"):
        cli(command, *SIM, "-o", "out", "--", "touch", "ran", cwd=tmp_path, status=1)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["precious"]


def test_counting_covers_the_whole_command():
    [row] = cli_json(*SIM, "--", "sleep", "0.2")
    assert row["duration_ns"] >= 200_000_000


def test_a_brief_command_still_gets_every_pass():
    [row] = cli_json(*THREE_PASSES, "--", "true")
    assert {row["status"][name] for name in row["values"] if name.isupper()} == {"scaled"}


def test_a_limit_ends_the_counting_and_not_the_command():
    rows = cli_json(*SIM, "--interval", "1ms", "--count", "2", "--", "sh", "-c",
                    "sleep 0.2; exit 5", status=5)
    assert len(rows) == 2


def test_a_virtual_clock_does_not_run_away_during_a_command():
    [row] = cli_json("--device", "sim,clock=virtual", "--", "sleep", "0.05")
    assert row["duration_ns"] == 10**9


@pytest.mark.parametrize("command", ["stat", "record"])
def test_the_command_inherits_nothing_of_ours(tmp_path, command):
    look = ("sh", "-c", "ls /proc/$$/fd; grep -E 'Sig(Blk|Ign)' /proc/self/status; echo "
            "${PERFCNTR_SHARED-unshared}")
    assert cli(command, *SIM, "-o", tmp_path / "out", "--", *look).stdout == run(*look).stdout


def test_share_hands_the_device_to_the_command(tmp_path):
    result = cli("--device", "sim:a740", "--share", "-o", tmp_path / "out", "--", CLI, "plan",
                 "--group", "BV_SP")
    assert "BV_SP" in result.stdout


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize("send", [os.kill, os.killpg])
def test_a_signal_reaches_the_command_and_the_totals_are_printed(number, send):
    with subprocess.Popen([CLI, *SIM, "--format", "json", "--", "sh", "-c", "echo; exec sleep 100"],
                          stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
                          start_new_session=True,
                          preexec_fn=lambda: signal.signal(number, signal.SIG_DFL)) as process:
        process.stderr.readline()
        send(process.pid, number)
        assert len(json_lines(process.stdout.read())) == 1
    assert process.returncode == 128 + number


def with_fault(calls, fault, tmp_path, *command, status=0):
    """Measures a command while strace tampers with the first of some calls. Returns the trace."""
    run(need_program("strace"), "-o", tmp_path / "trace", f"--trace={calls}",
        f"--inject={calls}:{fault}:when=1", CLI, *SIM, "--", *command, status=status,
        env={**os.environ, "ASAN_OPTIONS": "detect_leaks=0"})  # that check needs ptrace itself
    return (tmp_path / "trace").read_text()


def test_a_signal_just_before_the_fork_stops_the_command_from_starting(tmp_path):
    with_fault("pipe2", "signal=TERM", tmp_path, "touch", tmp_path / "ran",
               status=128 + signal.SIGTERM)
    assert not (tmp_path / "ran").exists()


def test_a_signal_does_not_end_the_wait_that_keeps_the_gpu_awake_until_the_exec(tmp_path):
    trace = with_fault("/^p?poll$", "error=EINTR", tmp_path, "true")
    assert "POLLHUP" in trace.partition("(INJECTED)")[2]


def test_replay_runs_the_command_for_each_pass_and_scales_nothing(tmp_path):
    device = "sim:a630,clock=virtual,workload=none," + ",".join(
        f"at={second}500ms:count:VSC:{id}:{id + 10}" for id in (0, 4) for second in range(3))
    [row] = cli_json("--device", device, "--group", "VSC", "--all", "--replay", "--", "sh", "-c",
                     "echo >> runs", cwd=tmp_path)
    assert (tmp_path / "runs").read_text() == "\n" * 3
    assert (row["values"]["VSC_BUSY_CYCLES"], row["values"]["VSC_INPUT_TILES"]) == (10, 14)
    assert "scaled" not in row["status"].values()


def test_replay_stops_when_the_command_fails(tmp_path):
    result = cli(*THREE_PASSES, "--replay", "--format", "json", "--", "sh", "-c",
                 "echo >> runs; exit 4", cwd=tmp_path, status=4)
    assert (tmp_path / "runs").read_text() == "\n"
    assert "stopped after pass 1 of 3" in result.stderr
    assert "missing_input" in json_lines(result.stdout)[0]["status"].values()


def test_the_commands_end_is_seen_under_a_parent_that_blocks_sigchld():
    def block():
        signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGCHLD])

    look = ("grep", "SigBlk", "/proc/self/status")
    assert cli(*SIM, "-o", os.devnull, "--", *look, preexec_fn=block, timeout=30).stdout == \
        run(*look, preexec_fn=block).stdout


def take_terminal():
    fcntl.ioctl(0, termios.TIOCSCTTY, 0)
    for number in (signal.SIGINT, signal.SIGHUP):
        signal.signal(number, signal.SIG_DFL)


@pytest.mark.parametrize("wrapper, number", [
    ((), signal.SIGINT),
    (("timeout", "100"), signal.SIGINT),  # it leaves the terminal's foreground group
    ((), signal.SIGHUP),  # the kernel tells only the session's leader
])
def test_what_the_terminal_sends_reaches_the_command(wrapper, number):
    ours, theirs = os.openpty()
    process = subprocess.Popen(
        [CLI, *SIM, "--format", "json", "--", *wrapper, "sh", "-c", "echo; exec sleep 100"],
        stdin=theirs, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True,
        start_new_session=True, preexec_fn=take_terminal)
    with open(ours, "wb", buffering=0) as terminal, open(theirs, "rb"):
        process.stderr.readline()
        if number == signal.SIGHUP:
            terminal.close()
        else:
            terminal.write(b"\3")
        assert len(json_lines(process.communicate(timeout=30)[0])) == 1
    assert process.returncode == 128 + number
