# SPDX-License-Identifier: MIT
"""expose and run --by pass on real Mesa and msm, with no privilege, beside a busy program."""

import json
import shutil
from functools import cache
from pathlib import Path

import pytest

from support import EXHAUSTIVE, json_lines, run
from vm.backends.steps import PATIENT_GPU, Steps
from vm.msm import mesa
from vm.msm.scenarios import weight
from vm.msm.tables import countable_ids
from vm.rig import userspace
from vm.rig.host import locked
from vm.test_mesa import System

pytestmark = pytest.mark.guest

A740, A630, A530 = System("6.12", "a740"), System("7.3", "a630"), System("6.12", "a530")
MARKS = {A740: [pytest.mark.deep], A630: EXHAUSTIVE, A530: EXHAUSTIVE}
USER = "setpriv --reuid 65534 --regid 65534 --clear-groups with-mesa"
RATIO = "--expr ratio=VSC_STALL_CYCLES_UCHE/VSC_BUSY_CYCLES"
GL_GROUPS = ["CP", "SP"]
SIZE = 7
BY_PASS = "run --by pass --format json"
# What vk-passes submits: each pass's name, and its multiple of SIZE.
FRAME = [("dispatch", 1), ("cull", 2), ("scene", 3), ("render pass", 4), ("post", 5), ("blur", 6),
         ("post", 7)]
ODDITIES = [("twice", None), ("twice", None), ("render pass", None), ("dispatch", 8)]
FRAMES = 20
PASS_COUNTERS = {"CP_BUSY_CYCLES": ("CP", 2), "RBBM_ALWAYS_ON": ("RBBM", 1),
                 "SP_BUSY_CYCLES": ("SP", 0), "SP_ALU_WORKING_CYCLES": ("SP", 1)}
VSC = ["VSC_BUSY_CYCLES", "VSC_WORKING_CYCLES", "VSC_STALL_CYCLES_UCHE"]  # the group has two slots


def on(*systems):
    return pytest.mark.parametrize("system", [
        pytest.param(system, id="-".join(system), marks=MARKS[system]) for system in systems])


def groups_of(system):
    """The kernel has a slot of CP, and on a7xx one of RBBM."""
    return ["CP", "SP", "VSC"] + (["RBBM"] if system == A740 else [])


def pass_counters(system):
    return {name: counter for name, counter in PASS_COUNTERS.items()
            if counter[0] in groups_of(system)}


def cp_counters():
    """As many as the group has slots beside the kernel's, so more than Turnip allows."""
    return dict([(name, number) for (group, name), number in countable_ids("a7xx").items()
                 if group == "CP"][:13])


def counters(names):
    return " ".join(f"--counter {name}" for name in names)


def beside_rival(command, verb="expose"):
    """Fails unless the rival submitted meanwhile, which the model's clock shows."""
    return f"""
        ticks() {{ gpu-model stats | sed -n 's/^ticks //p'; }}
        before=$(ticks)
        with-mesa gles-client draw 100000 1000000 &
        await '[ $(ticks) -gt $before ]'
        before=$(ticks)
        {USER} perfcntr-cli {verb} {command} 2> /tmp/log || {{ cat /tmp/log; false; }}
        [ $(($(ticks) - before)) -gt 1000000 ]
        kill $!"""


def install_for_the_guest():
    """Returns the prefix of an installed copy of the guest's build."""
    userspace.programs("arm64")
    build = userspace.build_folder("arm64")
    stage = build.with_name("installed")
    with locked(build):
        files = map(Path, json.loads((build / "meson-info/intro-installed.json").read_text()))
        run("ninja", "-C", build, *(file.relative_to(build) for file in files
                                    if file.is_relative_to(build) and not file.exists()),
            "tools/cli/perfcntr-cli", timeout=600)
        shutil.rmtree(stage, ignore_errors=True)
        run("meson", "install", "-C", build, "--no-rebuild", "--destdir", stage)
    return stage / "usr/local"


@cache
def boot(system):
    every = "--all " + " ".join(f"--group {group}" for group in groups_of(system))
    draws = "; ".join(f"gles-client query {SIZE} {group}_" for group in GL_GROUPS)
    steps = {"gl": beside_rival(f"{every} -- sh -ec '{draws}'")}
    if system != A530:
        steps["vulkan"] = beside_rival(f"{every} {RATIO} -- vk-metrics {SIZE}")
        steps["passes"] = beside_rival(
            f"{counters(pass_counters(system))} --metric gpu_time -- vk-passes {SIZE} {FRAMES}",
            BY_PASS)
    if system == A630:
        steps["no_room"] = f"""! perfcntr-cli --counter {VSC[0]} -- \
                                   {USER} perfcntr-cli expose {counters(VSC)} -- vk-metrics 1"""
        steps["mesas_own"] = f"""{USER} perfcntr-cli run --format json -o /tmp/own \
                                     --counter SP_BUSY_CYCLES -- \
                                     gles-client query {SIZE} PERF_SP_BUSY_CYCLES; cat /tmp/own"""
    if system == A740:
        by_pass, busy = f"{USER} perfcntr-cli {BY_PASS}", "--counter SP_BUSY_CYCLES"
        steps |= {
            "pass_preempted": f"gpu-model preempt; {by_pass} {busy} -- vk-passes {SIZE} 2",
            "pass_replay": f"""{by_pass} --replay {counters(VSC)} \
                                   --counter BV_LRZ.LRZ_BUSY_CYCLES -- vk-passes {SIZE} 1""",
            "pass_full_group": f"""{by_pass} --replay {counters(cp_counters())} -- \
                                       vk-client submit {SIZE} 1""",
            "pass_entry_points": f"{by_pass} {busy} -- vk-passes {SIZE}",
            "pass_installed": f"""
                mkdir /tmp/prefix; cp -r {install_for_the_guest()}/* /tmp/prefix
                {USER} /tmp/prefix/bin/perfcntr-cli {BY_PASS} {busy} -- \
                    sh -c 'echo "preloaded $LD_PRELOAD"; vk-client submit {SIZE} 2'""",
            "pass_leak": f"{by_pass} {busy} -- vk-odd leak",
            "pass_no_raw": f"! {by_pass} {busy} -- env TU_DEBUG= vk-client submit {SIZE} 1",
            "pass_count": f"{by_pass} {busy} --count 3 -- vk-passes {SIZE} 300",
            "pass_queries": f"{by_pass} {busy} -- vk-client query {SIZE} PERF_SP_BUSY_CYCLES",
            "pass_recording": f"""{USER} perfcntr-cli run --by pass -o /tmp/passes.db -- \
                                      vk-passes {SIZE} 1
                                  perfcntr-cli eval /tmp/passes.db --format json {busy}""",
        }
        twins = " ".join(f"--group BV_{group}" for group in ("SP", "UFC", "LRZ", "PC"))
        steps["pipes"] = f"""{USER} perfcntr-cli expose {twins} {busy} --metric gpu_awake -- \
                                 vk-metrics {SIZE} 2> /dev/null"""
        steps["held"] = f"{USER} perfcntr-cli expose {counters(VSC)} -- vk-odd pass"
        one = f"perfcntr-cli expose --counter SP_BUSY_CYCLES -- gles-client query {SIZE} SP_"
        steps["preempted"] = f"gpu-model preempt; {USER} {one}"
        steps["module"] = f"insmod perfcntr.ko; timeout 60 with-mesa {one}"
    return Steps(steps, before_each=f"gpu-model freeze{PATIENT_GPU}", kernel=system.kernel,
                 msm=system.chip, options=["--mesa"])


def expected(system, groups):
    counts = mesa.expected(f"a{system.chip[1]}xx", SIZE)
    return {key: count for key, count in counts.items() if key[0] in groups}


def vulkan_values(output):
    _, *lines = map(str.split, output.splitlines())
    return {(words[0], words[-5].split(".")[-1]): list(map(float, words[-4:])) for words in lines}


@on(A740, A630, A530)
def test_each_gl_draw_has_exactly_its_own_counts(system):
    assert mesa.results(boot(system)("gl")) == {
        (group, name): count for (group, name), count in expected(system, GL_GROUPS).items()
        if name.startswith(f"{group}_")}


@on(A740, A630)
def test_each_vulkan_query_has_exactly_its_own_counts_in_every_pass(system):
    values = vulkan_values(boot(system)("vulkan"))
    assert values["custom", "ratio"] == [weight("VSC", 2) / weight("VSC", 0)] * 4
    assert {key: cells for key, cells in values.items() if key[0] in groups_of(system)} == {
        key: [count * times for times in (1, 2, 3, 4)]
        for key, count in expected(system, groups_of(system)).items()}


@on(A740)
def test_vulkan_is_not_offered_what_turnip_would_get_wrong(system):
    values = vulkan_values(boot(system)("pipes"))
    known = expected(system, {"SP", "BV_SP", "BV_UFC"})
    assert ("SP", "SP_BUSY_CYCLES") in values
    # Mesa 26.1 lists every BV group, and 26.3 none.
    assert {group for group, _ in values if group.startswith("BV_")} in ({"BV_SP", "BV_UFC"}, set())
    assert all(cells[0] == known[key] for key, cells in values.items() if key in known)
    assert "gpu_awake" not in {name for _, name in values}


@on(A630)
def test_a_pool_that_a_stream_leaves_no_room_for_is_explained(system):
    assert "Turnip has too few free slots" in boot(system)("no_room")


@on(A630)
def test_gl_queries_that_mesa_offers_unasked_mark_a_run(system):
    """This one selects what we do in the same slot, so the select alone would not show it."""
    output = boot(system)("mesas_own")
    assert f"SP_BUSY_CYCLES {SIZE * weight('SP', 0)}\n" in output
    assert [row["status"] for row in pass_rows(output)] == [{"SP_BUSY_CYCLES": "stolen"}]


@on(A740)
def test_vulkan_results_wait_for_every_pass(system):
    assert boot(system)("held").split() == [str(5 * weight("VSC", n)) for n in range(3)]


@on(A740)
def test_a_preempted_gl_query_has_no_count(system):
    output = boot(system)("preempted")
    assert f"SP SP_BUSY_CYCLES {2**64 - 1}" in output and "has no value: lost" in output


@on(A740)
def test_gl_queries_work_where_the_module_keeps_their_slots(system):
    assert boot(system)("module") == f"SP SP_BUSY_CYCLES {SIZE * weight('SP', 0)}\n"


def pass_rows(output):
    return json_lines("\n".join(line for line in output.splitlines() if line.startswith("{")))


def assert_passes(rows, passes, name="SP_BUSY_CYCLES", counter=("SP", 0)):
    assert [(row["scope"], row["values"][name]) for row in rows] == [
        (scope, times and times * SIZE * weight(*counter)) for scope, times in passes]


@on(A740, A630)
def test_each_pass_and_dispatch_has_exactly_its_own_counts(system):
    rows = pass_rows(boot(system)("passes"))
    for name, counter in pass_counters(system).items():
        assert_passes(rows, FRAME * FRAMES + ODDITIES, name, counter)
    assert {(row["kind"], row["own_work"]) for row in rows} == {("pass", True)}
    assert all(row["values"]["gpu_time"] > 0 for row in rows[:len(FRAME) * FRAMES])


@on(A740)
def test_the_passes_of_a_preempted_submit_have_no_counts(system):
    assert_passes(pass_rows(boot(system)("pass_preempted")),
                  [(scope, None) for scope, _ in FRAME] + FRAME + ODDITIES)


@on(A740)
def test_a_replay_gives_passes_every_counter_that_turnip_can_select(system):
    rows = pass_rows(boot(system)("pass_replay"))
    for number, name in enumerate(VSC):
        assert_passes(rows, FRAME + ODDITIES, name, ("VSC", number))
    assert {row["values"]["BV_LRZ.LRZ_BUSY_CYCLES"] for row in rows} == {None}
    assert "Turnip cannot count BV_LRZ.LRZ_BUSY_CYCLES\n" in boot(system)("pass_replay")


@on(A740)
def test_a_replay_leaves_turnip_its_slots_of_cp(system):
    [row] = pass_rows(boot(system)("pass_full_group"))
    assert row["values"] == {name: SIZE * weight("CP", number)
                             for name, number in cp_counters().items()}


@on(A740)
def test_a_program_keeps_its_own_queries_and_its_passes_are_marked(system):
    output = boot(system)("pass_queries")
    assert f"SP_BUSY_CYCLES {SIZE * weight('SP', 0)}\n" in output
    assert {row["status"]["SP_BUSY_CYCLES"] for row in pass_rows(output)} == {"stolen"}


@on(A740)
def test_passes_are_found_through_vulkans_other_entry_points(system):
    # The model counts nothing for an indirect dispatch.
    assert_passes(pass_rows(boot(system)("pass_entry_points")),
                  [("render pass", 1), ("indirect", 0), ("dispatch", 2)])


@on(A740)
def test_an_installed_copy_measures_passes(system):
    output = boot(system)("pass_installed")
    assert "preloaded /tmp/prefix/lib/" in output
    assert_passes(pass_rows(output), [("dispatch", 1)] * 2)


@on(A740)
def test_a_recording_keeps_passes(system):
    assert_passes(pass_rows(boot(system)("pass_recording")), FRAME + ODDITIES)


@on(A740)
def test_the_program_runs_on_after_enough_passes(system):
    output = boot(system)("pass_count")
    assert_passes(pass_rows(output), FRAME[:3])
    assert "marked" not in output


@on(A740)
def test_passes_keep_their_names_among_labels_left_open_and_a_poll_collects_them(system):
    assert [(row["scope"], row["values"]["SP_BUSY_CYCLES"])
            for row in pass_rows(boot(system)("pass_leak"))] == [("work", 3 * weight("SP", 0))] * 70


@on(A740)
def test_a_launcher_that_turns_the_raw_counters_off_is_told_so(system):
    assert "TU_DEBUG must hold perfcraw" in boot(system)("pass_no_raw")
