# SPDX-License-Identifier: MIT
"""perfcntr-cli top, in a terminal played by tmux."""

import os
import re
import shlex
import time

import pytest

from support import CLI, background, cli, cli_json, need_program, run


class Terminal:
    def __init__(self, socket):
        self.socket = socket

    def tmux(self, *args):
        return run(need_program("tmux"), "-u", "-f", "/dev/null", "-S", self.socket, *args).stdout

    def start(self, *args, locale="C.UTF-8"):
        top = shlex.join([str(CLI), "top", "--interval", "20ms", *args])
        self.tmux("new-session", "-d", "-x", "110", "-y", "30", "sh", "-c",
                  f"trap : INT; echo before; modes=$(stty -g); LC_ALL={locale} {top}; "
                  'echo "exit $?"; [ "$modes" = "$(stty -g)" ] && echo restored; sleep 60')

    def press(self, *keys):
        self.tmux("send-keys", *keys)

    def screen(self):
        return self.tmux("capture-pane", "-p")

    def wait_for(self, pattern):
        for _ in range(600):
            if re.search(pattern, screen := self.screen(), re.M):
                return screen
            time.sleep(0.05)
        pytest.fail(f"no {pattern!r} in:\n{screen}")


@pytest.fixture
def terminal(tmp_path):
    terminal = Terminal(tmp_path / "tmux")
    yield terminal
    terminal.tmux("kill-server")


def test_shows_values_bars_and_history(terminal):
    terminal.start("--device", "sim:a630", "--expr", "mhz=CP_ALWAYS_COUNT/time/1e6",
                   "--metric", "gpu_busy")
    screen = terminal.wait_for(r"mhz +600(\.00)? +█+.* █{5}")
    assert "SIMULATED" in screen and re.search(r"gpu_busy +[\d.]+ %", screen)


def test_switches_between_presets_and_groups(terminal):
    terminal.start("--device", "sim:a630")
    terminal.wait_for(r"\[overview\]")
    terminal.press("Left")
    terminal.wait_for(r"\[VSC\][\s\S]*VSC_BUSY_CYCLES +\d")
    terminal.press("Right")
    assert "VSC_BUSY" not in terminal.wait_for(r"\[overview\][\s\S]*gpu_busy")


def test_pause_holds_the_screen(terminal):
    terminal.start("--device", "sim")
    terminal.wait_for(r"\d %")
    terminal.press("p")
    terminal.wait_for("PAUSED")
    held = terminal.screen()
    time.sleep(0.3)
    assert terminal.screen() == held
    terminal.press("p")
    assert "PAUSED" not in terminal.wait_for(r"GPU  every")


def test_help_gives_the_selected_formula_as_text(terminal, tmp_path):
    (tmp_path / "defs.xml").write_text(
        '<a5xx>\n<metric name="first" expr="time" descr="x"></metric>\n'
        '<metric name="second" expr="2*SP_BUSY_CYCLES" descr="100%s \x1b[2Jsafe"></metric></a5xx>')
    terminal.start("--device", "sim", "--defs", str(tmp_path / "defs.xml"))
    terminal.wait_for("second")
    terminal.press("Down", "?")
    terminal.wait_for(r"second = 2\*SP_BUSY_CYCLES\n100%s \?\[2Jsafe")


def test_help_is_whole_and_breaks_at_spaces(terminal):
    [metric] = cli_json("list", "metrics", "--arch=a740", "shader_starved_by_textur?")
    terminal.start("--device", "sim:a740", "--metric", metric["name"])
    terminal.wait_for(metric["name"])
    terminal.tmux("resize-window", "-x", "37", "-y", "30")
    terminal.press("?")
    screen = terminal.wait_for(r"waves\.\nleft/right group  up/down select$")
    assert metric["description"] in " ".join(screen.split())


def test_large_values_get_si_prefixes(terminal):
    terminal.start("--device", "sim:a630,clock=virtual", "--metric", "gpu_frequency",
                   "--counter", "CP_ALWAYS_COUNT", "--expr", "nearly=999999", "--expr", "few=9999")
    screen = terminal.wait_for(r"gpu_frequency +600\.00 MHz[\s\S]*few +9,999")
    assert re.search(r"CP_ALWAYS_COUNT +12\.00 M cycles", screen)
    assert re.search(r"nearly +1\.00 M ", screen)


def test_a_unit_is_shown_whole_or_not_at_all(terminal, tmp_path):
    (tmp_path / "defs.xml").write_text(
        '<a5xx><metric name="fill" expr="2e6" unit="pixels/s"></metric>'
        '<metric name="cost" expr="3" unit="bytes/s/core"></metric>'
        '<metric name="few" expr="5" unit="pixels/s"></metric></a5xx>')
    terminal.start("--device", "sim", "--defs", str(tmp_path / "defs.xml"))
    screen = terminal.wait_for(r"fill +2\.00 M[\s\S]*cost +3[\s\S]*few +5 pixels/s")
    assert set(re.findall(r"(?:pixels|bytes)[a-z/]*", screen)) <= {"pixels/s", "bytes/s/core"}


def test_shows_the_verdict_on_the_latest_row(terminal):
    terminal.start("--device", "sim:a740,clock=virtual", "--interval", "250ms")
    terminal.wait_for(r"^Limited by vertex work: vertex_fetch_stall 4\d\.\d%")
    terminal.wait_for(r"^Limited by shader arithmetic: time_alus_working 8")
    terminal.press("Right", "Right")
    terminal.wait_for(r"\[memory\].*\nThe counts do not decide")


def test_a_gap_is_shown_as_its_reason(terminal):
    terminal.start("--device", "sim,at=1ms:sleep", "--counter", "SP_BUSY_CYCLES")
    terminal.wait_for("SP_BUSY_CYCLES +asleep")


def test_follows_the_size_of_the_window(terminal):
    terminal.start("--device", "sim:a740", "--all", locale="C")
    terminal.wait_for(r"~\d")
    for columns, lines in (("8", "2"), ("60", "10")):
        terminal.tmux("resize-window", "-x", columns, "-y", lines)
        terminal.wait_for("a740")
    screen = terminal.wait_for(r"\A(.*\n){9}left/right")
    assert screen.isascii()


@pytest.mark.parametrize("key", ["q", "C-c"])
def test_leaving_restores_the_terminal(terminal, key):
    terminal.start("--device", "sim")
    terminal.wait_for("overview")
    terminal.press(key)
    assert terminal.wait_for("restored").split() == ["before", "exit", "0", "restored"]


def test_ends_when_its_terminal_goes_without_a_signal():
    """Only the session that a terminal controls gets SIGHUP, and nohup ignores even that."""
    ours, theirs = os.openpty()
    with background([CLI, "top", "--device", "sim"], stdin=theirs, stdout=theirs,
                    env={**os.environ, "TERM": "xterm"}) as process:
        os.close(theirs)
        with open(ours, "rb", buffering=0) as terminal:
            shown = b""
            while b"overview" not in shown:
                shown += terminal.read(4096)
        assert process.wait(30) in (0, 1)


def test_refuses_a_pipe():
    assert "needs a terminal" in cli("top", "--device", "sim", status=1).stderr


def test_help_says_why_a_metric_has_no_value(terminal):
    terminal.start("--device", "sim:a740", "--metric", "texture_latency,gpu_busy")
    terminal.wait_for("missing_input")
    terminal.press("?")
    terminal.wait_for("^texture_latency has no value: its counters stick on the a740")
