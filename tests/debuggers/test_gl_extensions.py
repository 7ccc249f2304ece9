# SPDX-License-Identifier: MIT
"""The states and errors of the two GL extensions, as an engine meets them."""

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
