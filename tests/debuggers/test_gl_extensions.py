# SPDX-License-Identifier: MIT
"""The states and errors of the two GL extensions, as an engine meets them."""

import json
import textwrap

from cli.test_run import client
from debuggers.test_expose import CYCLES, SIM
from support import cli

PRELUDE = """
VALUE, OPERATION = 0x501, 0x502
a = Gl()

def gl(name, *arguments):
    address = call(a.egl, "eglGetProcAddress", f"gl{name}".encode()).value
    ctypes.CFUNCTYPE(None)(address)(*arguments)
    return a.gles.glGetError()

def monitor(*counters):
    names = ints(0)
    assert not gl("GenPerfMonitorsAMD", 1, names) and not select(names[0], *counters)
    return names[0]

def select(name, *counters):
    return gl("SelectPerfMonitorCountersAMD", name, 1, 0, len(counters), ints(*counters))

def begin(name):
    return gl("BeginPerfMonitorAMD", name)

def end(name):
    return gl("EndPerfMonitorAMD", name)

def results(name, room=64):
    available, words, size = ints(9), ints(*[9] * 16), ints(9)
    assert not gl("GetPerfMonitorCounterDataAMD", name, 0x8bc4, 4, available, None)
    assert not gl("GetPerfMonitorCounterDataAMD", name, 0x8bc6, room, words, size)
    return words[:size[0] // 4] if available[0] else None

def descriptions():
    name, text, found = ctypes.create_string_buffer(256), ctypes.create_string_buffer(1024), {}
    while not gl("GetPerfCounterInfoINTEL", 1, len(found) + 1, 256, name, 1024, text, *[None] * 5):
        found[name.value.decode()] = text.value.decode()
    return found
"""


def check(code):
    cli("expose", *SIM, "--counter", "CP_ALWAYS_COUNT", "--", *client(
        "script", f"{PRELUDE}COUNTED = [0, 0, {CYCLES}, 0]{textwrap.dedent(code)}"))


def test_a_monitor_is_reused_and_refuses_calls_out_of_order():
    check("""
        m, other = monitor(0), monitor(0)
        for _ in range(2):
            assert (end(m), begin(m), begin(m), begin(other)) == (OPERATION, 0, *[OPERATION] * 2)
            assert (results(m), end(m), results(m), results(m, 15)) == (None, 0, COUNTED, [])
        assert (select(m, 1), results(m)) == (VALUE, COUNTED)""")


def test_deleting_an_active_monitor_makes_way_for_the_next():
    check("""
        m, other = monitor(0), monitor(0)
        assert (begin(m), gl("DeletePerfMonitorsAMD", 1, ints(m)), end(m)) == (0, 0, VALUE)
        assert (begin(other), end(other), results(other)) == (0, 0, COUNTED)""")


def test_an_active_monitor_ends_with_its_own_context():
    check("""
        bystander, a = a, Gl()
        assert not begin(monitor(0))
        bystander.destroy()
        assert begin(monitor(0)) == OPERATION
        a.unbind(); a.destroy()
        a = Gl(); m = monitor(0)
        assert (begin(m), end(m), results(m)) == (0, 0, COUNTED)""")


def test_selecting_drops_results_but_leaves_a_monitor_active():
    check("""
        m = monitor(0)
        assert (begin(m), select(m, 0), end(m), results(m)) == (0, 0, 0, COUNTED)
        assert (select(m, 0), results(m), end(m)) == (0, None, OPERATION)""")


def test_a_monitor_may_have_no_counters():
    check("""
        m = monitor()
        assert (begin(m), begin(m), end(m), results(m)) == (0, OPERATION, 0, [])
        assert (begin(m), select(m, 0), end(m), results(m)) == (0, 0, 0, COUNTED)""")


def test_intels_boolean_is_known():
    check("""
        value = ctypes.c_ubyte(9)
        assert (gl("GetBooleanv", 0x9500, byref(value)), value.value) == (0, 0)
        assert (gl("GetBooleanv", 0x0bd0, byref(value)), value.value) == (0, 1)  # GL_DITHER""")


def offered(*options, device=SIM):
    """Gives the description of each metric in Intel's first query, and the log."""
    result = cli("expose", *device, *options, "--",
                 *client("script", f"{PRELUDE}import json; print(json.dumps(descriptions()))"))
    return json.loads(result.stdout), result.stderr


def test_an_absent_formula_or_an_odd_name_costs_no_other_metric(tmp_path):
    (tmp_path / "own.xml").write_text("""<a7xx>
        <metric name="gone" absent="not on this chip"></metric>
        <metric name="state=3" expr="2*SP_BUSY_CYCLES" descr="Twice." unverified="1"></metric>
        </a7xx>""")
    assert offered("--defs", tmp_path / "own.xml", "--metric", "state?3")[0] == {
        "state=3": "Unverified formula. Twice."}


def test_a_doubtful_formula_is_marked_and_one_left_out_is_named():
    found, log = offered("--metric", "gpu_busy,gpu_time", device=("--device", "sim:a530"))
    assert list(found) == ["gpu_busy"] and found["gpu_busy"].startswith("Unverified formula. ")
    assert "gpu_time is left out" in log
