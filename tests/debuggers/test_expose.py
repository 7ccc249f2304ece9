# SPDX-License-Identifier: MIT
"""perfcntr-cli expose under Debian's own apitrace and RenderDoc, with the simulator."""

import json
import math
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

from support import BUILD, IN_CI, cli, cli_json, need_program, run

SIM = ("--device", "sim:a740,clock=virtual")
# On the virtual clock a query lasts 10 ms, and the simulator's GPU runs at 600 MHz.
CYCLES = 6_000_000
VSC = ["VSC_BUSY_CYCLES", "VSC_WORKING_CYCLES", "VSC_STALL_CYCLES_UCHE"]  # the group has two slots
RENDERDOC = ("/usr/bin/python3", Path(__file__).with_name("renderdoc_client.py"))
GLES_CLIENT, VK_METRICS = BUILD / "tests/vm/mesa/gles-client", BUILD / "tests/vm/mesa/vk-metrics"
OURS, VALIDATION = "VK_LAYER_PERFCNTR_expose", "VK_LAYER_KHRONOS_validation"
STAND_IN = "VK_LAYER_PERFCNTR_turnip_stand_in"
# The stand-in's weights are 1000 for busy, 250 for working and 100 for stalled.
RATIOS = ("--expr", "working=VSC_WORKING_CYCLES/VSC_BUSY_CYCLES",
          "--expr", "stalled=VSC_STALL_CYCLES_UCHE/VSC_BUSY_CYCLES")


@pytest.fixture(scope="module")
def env(tmp_path_factory):
    with subprocess.Popen([need_program("Xvfb"), "-displayfd", "1", "-nolisten", "tcp", "-noreset"],
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        yield {**os.environ, "DISPLAY": f":{server.stdout.readline().strip()}",
               "HOME": str(tmp_path_factory.mktemp("home")),
               "VK_ICD_FILENAMES": f"/usr/share/vulkan/icd.d/lvp_icd.{os.uname().machine}.json"}
        server.terminate()


@pytest.fixture(scope="module")
def turnip(env):
    return {**env, "VK_ADD_LAYER_PATH": str(BUILD / "tests/debuggers"),
            "VK_INSTANCE_LAYERS": STAND_IN}


@pytest.fixture(scope="module")
def gl_trace(env, tmp_path_factory):
    path = tmp_path_factory.mktemp("apitrace") / "draws.trace"
    run(need_program("apitrace"), "trace", "--api", "egl", "-o", path, GLES_CLIENT, "draw", 9, 3,
        env=env)
    return path


def retrace(env, trace, boundary, names, *options, device=SIM):
    """Gives the rows that have values, and the log."""
    result = cli("expose", *device, *options, "--", "eglretrace", "--headless",
                 f"--{boundary}=GL_AMD_performance_monitor:{','.join(names)}", trace, env=env)
    header, *rows = [line.split("\t") for line in result.stdout.splitlines() if "\t" in line]
    return [{name: float(cell) for name, cell in zip(header, row) if name in names}
            for row in rows if "-" not in row], result.stderr


def assert_follow_stat(rows, name, **tolerance):
    """The simulator's work varies with time, so these are some run of stat's rows of 10 ms."""
    found = [row[name] for row in rows]
    known = [row["values"][name] for row in cli_json("stat", *SIM, "--interval", "10ms", "--count",
                                                     "60", "--metric", name)]
    assert len(set(found)) == len(found) > 1
    assert any(found == pytest.approx(known[start:start + len(found)], **tolerance)
               for start in range(len(known) - len(found))), (found, known)


@pytest.mark.parametrize("boundary", ["pframes", "pdrawcalls"])
def test_apitrace_gets_metrics_and_formulas_and_replays_for_passes(env, gl_trace, boundary):
    rows, _ = retrace(env, gl_trace, boundary, ["CP_ALWAYS_COUNT", "gpu_busy", "third", *VSC],
                      "--set", "PARTS=3", "--expr", "third=CP_ALWAYS_COUNT/PARTS")
    assert [(row["CP_ALWAYS_COUNT"], row["third"]) for row in rows] == [(CYCLES, CYCLES / 3)] * 3
    assert_follow_stat(rows, "gpu_busy", rel=1e-5)
    for name in VSC:
        assert_follow_stat(rows, name, abs=1)


@pytest.mark.parametrize("command", ["frames", "expose"])
def test_a_program_that_finds_our_function_and_so_loads_no_gl_still_works(command):
    probe = "import ctypes; exit(not ctypes.CDLL(None).eglGetProcAddress(b'eglGetDisplay'))"
    cli(command, *SIM, "--", "/usr/bin/python3", "-c", probe)


@pytest.mark.parametrize("command", ["frames", "expose"])
def test_a_gl_library_may_be_closed_and_opened_again(command):
    cli(command, *SIM, "--", "/usr/bin/python3", "-c", """
import ctypes, _ctypes, mmap
fillers = []
for _ in range(6):
    egl = ctypes.CDLL("libEGL.so.1")
    assert egl.eglGetProcAddress(b"glClear")
    _ctypes.dlclose(egl._handle)
    fillers += [mmap.mmap(-1, 1 << 16) for _ in range(200)]  # so that it would move""")


def test_what_a_reset_spoils_never_looks_like_a_value(env, gl_trace):
    rows, log = retrace(env, gl_trace, "pdrawcalls", ["CP_ALWAYS_COUNT", "gpu_busy"], "--preset",
                        "overview", "--counter", "CP_ALWAYS_COUNT",
                        device=("--device", "sim:a740,clock=virtual,at=35ms:reset"))
    assert [row["CP_ALWAYS_COUNT"] for row in rows] == [CYCLES, float(2**64 - 1), CYCLES]
    assert [math.isnan(row["gpu_busy"]) for row in rows] == [False, True, False]
    assert log.count("has no value: reset") == 1


def listed(env, trace, *options):
    result = cli("expose", *SIM, *options, "--", "eglretrace", "--headless", "--list-metrics",
                 trace, env=env)
    amd, intel = result.stdout.split("Backend GL_INTEL")[:2]
    names = [set(re.findall(r"Metric #\d+: (.*?) \(type", text))
             for text in (amd, intel.split("Backend")[0])]
    assert names[0] == names[1]
    return names[0]


def test_definitions_add_to_the_list_and_a_selection_narrows_it(env, gl_trace, tmp_path):
    (tmp_path / "own.xml").write_text('<a7xx><metric name="Twice" expr="2*SP_BUSY_CYCLES"></metric>'
                                      '</a7xx>')
    counters = {row["name"] for row in cli_json("list", "counters", *SIM)}
    assert listed(env, gl_trace, "--defs", tmp_path / "own.xml") > {"Twice", "gpu_busy", *counters}
    few = listed(env, gl_trace, "--metric", "gpu_busy", "--counter", VSC[0])
    assert few == {"gpu_busy", VSC[0]}


def test_the_environment_alone_is_enough(env, gl_trace):
    result = run("eglretrace", "--headless", "--pdrawcalls=GL_INTEL_performance_query:half",
                 gl_trace, env={**env, "LD_PRELOAD": BUILD / "tools/expose/libperfcntr-expose.so",
                                "PERFCNTR_DEVICE": SIM[1], "PERFCNTR_EXPOSE": "overview,half",
                                "PERFCNTR_EXPOSE_METRICS": "half=CP_ALWAYS_COUNT/2"})
    assert [float(line.split()[-1]) for line in result.stdout.splitlines()
            if line.startswith("call")] == [CYCLES / 2] * 3


def test_mistakes_are_found_first_and_the_status_is_the_debuggers():
    assert "gpu_busy" in cli("expose", *SIM, "--metric", "gpu_bsuy", "--", "true", status=1).stderr
    cli("expose", *SIM, status=2)
    cli("expose", *SIM, "--", "sh", "-c", "exit 7", status=7)


def test_vulkan_formulas_keep_their_inputs_in_one_pass(turnip):
    result = cli("expose", *SIM, *RATIOS, "--", VK_METRICS, 3, env=turnip)
    passes, *lines = map(str.split, result.stdout.splitlines())
    values = {name: list(map(float, cells)) for _, name, *cells in lines}
    assert passes == ["passes", "3"]
    assert (values["working"], values["stalled"]) == ([0.25] * 4, [0.1] * 4)
    assert values["VSC_BUSY_CYCLES"] == [3000, 6000, 9000, 12000]
    assert all(map(math.isnan, values["VSC_EOT_NUM"]))
    assert result.stderr.count("has no value: reset") == 1


@pytest.mark.parametrize("order, complaints", [
    pytest.param((VALIDATION, OURS, STAND_IN), set(), id="above"),
    # There it sees the command buffer scope that Turnip declares.
    pytest.param((OURS, VALIDATION, STAND_IN), {"03224", "03227"}, id="below")])
def test_what_the_validation_layer_says(env, tmp_path, order, complaints):
    # Some loaders stack layers in the order in which they find them.
    shutil.copy("/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json", tmp_path)
    folders = {OURS: BUILD / "tools/expose", VALIDATION: tmp_path,
               STAND_IN: BUILD / "tests/debuggers"}
    result = cli("expose", *SIM, *RATIOS, "--metric", "binner_stall", "--", "env",
                 "VK_LAYER_PATH=" + ":".join(str(folders[layer]) for layer in order),
                 "VK_INSTANCE_LAYERS=" + ":".join(order), VK_METRICS, 3,
                 env={**env, "VK_LOADER_DEBUG": "layer"})
    assert tuple(re.findall(r'Inserted device layer "(\w+)"', result.stderr)) == order[::-1]
    assert set(re.findall(r"\[ VUID-\S+-(\w+) \]", result.stdout + result.stderr)) == complaints
    assert "working 0.25 0.25 0.25 0.25" in result.stdout


@pytest.mark.parametrize("device, settings, reason", [
    ("sim:a630", {}, "is not an a630"), ("sim:a740", {"OLD_TURNIP": "1"}, "26.1 or later")])
def test_a_driver_that_cannot_be_trusted_is_left_alone(turnip, device, settings, reason):
    result = cli("expose", "--device", device, "--counter", VSC[0], "--", VK_METRICS, 3,
                 env={**turnip, **settings}, status=1)
    assert reason in result.stderr and "PERF_VSC_BUSY_CYCLES is not a double" in result.stderr


def renderdoc(env, folder, program, names, *options):
    if run(RENDERDOC[0], "-c", "import renderdoc", status=None).returncode:
        (pytest.fail if IN_CI else pytest.skip)("python3-renderdoc is not installed")
    plain = {name: value for name, value in env.items() if name != "VK_INSTANCE_LAYERS"}
    run(*RENDERDOC, "capture", folder / "frame.rdc", need_program(program), env=plain)
    return json.loads(cli("expose", *SIM, *options, "--", *RENDERDOC, "replay",
                          folder / "frame.rdc", *names, env=env).stdout)


@pytest.mark.deep
def test_renderdoc_gets_a_value_for_each_gles_draw(env, tmp_path):
    found = renderdoc(env, tmp_path, "es2gears_x11", ["CP_ALWAYS_COUNT", "gpu_busy"])
    assert [draw["CP_ALWAYS_COUNT"] for draw in found["draws"]] == [CYCLES] * 3
    assert_follow_stat(found["draws"], "gpu_busy")
    busy = found["counters"]["gpu_busy"]
    assert (busy["category"], busy["unit"]) == ("GPU", "Percentage")
    assert busy["description"].startswith("The share of the time")


@pytest.mark.deep
def test_renderdoc_gets_a_value_for_each_vulkan_draw(turnip, tmp_path):
    found = renderdoc(turnip, tmp_path, "vkcube", [VSC[0], "working", "stalled"], *RATIOS)
    # A cube has 12 triangles. The count is from the first or the second pass.
    assert found["draws"] in [[{"vertices": 36, VSC[0]: 36 * 1000 * number, "working": 0.25,
                                "stalled": 0.1}] for number in (1, 2)]
    assert found["counters"][VSC[0]]["unit"] == "Cycles"
