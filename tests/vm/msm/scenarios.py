# SPDX-License-Identifier: MIT
"""Lets each test carry its own shell script, while all of a file's scripts share one boot."""

import json
import re
from collections import defaultdict

from support import guest_steps

# The model's counting rule, from docs/testing.md. The ids are those of msm's register XML.
GROUPS = """CP RBBM PC VFD HLSQ VPC CCU TSE RAS UCHE TP SP RB VSC LRZ CMP UFC BV_CP BV_PC BV_VFD
BV_HLSQ BV_VPC BV_TSE BV_RAS BV_TP BV_SP BV_LRZ BV_UFC""".split()
COUNTERS = {
    "SP_BUSY_CYCLES": ("SP", 0),
    "SP_ALU_WORKING_CYCLES": ("SP", 1),
    "TP_STALL_CYCLES_UCHE": ("TP", 1),
    "HLSQ_STALL_CYCLES_UCHE": ("HLSQ", 1),
    "LRZ_STARVE_CYCLES_RAS": ("LRZ", 1),
    "CP_BUSY_CYCLES": ("CP", 2),
}

PRELUDE = f"""
COUNTERS={",".join(COUNTERS)}
SELECTION="{" ".join(f"--counter {name}" for name in COUNTERS)} --format json"
GPU=$(echo /sys/bus/platform/devices/*.gpu)
export GPU

# The second job is run only once msm has recovered from the first.
HANG="gpu-model hang; msm-client submit; msm-client submit"

autosuspend_ms() {{ echo "$1" >"$GPU/power/autosuspend_delay_ms"; }}

power_off() {{
    autosuspend_ms 1
    await 'grep -q suspended "$GPU/power/runtime_status"'
}}

# A guest on a loaded host can stall for longer than msm's usual delay.
calm() {{ autosuspend_ms 20000; gpu-model freeze; gpu-model idle; }}
"""


def weight(group, countable):
    return 5000 - 160 * GROUPS.index(group) - countable


def after(ticks, counters=COUNTERS):
    """The counts that the model gives in so many ticks."""
    return {name: ticks * weight(*counter) for name, counter in counters.items()}


class Output:
    """What a script printed: lines of JSON as rows, and lines of NAME NUMBER as figures."""

    def __init__(self, text):
        self.text = text
        self.rows = [json.loads(line) for line in text.splitlines() if line.startswith("{")]
        self.figures = defaultdict(list)
        for name, number in re.findall(r"^(\w+) (\d+)$", text, re.MULTILINE):
            self.figures[name].append(int(number))

    def gain(self, name):
        first, *_, last = self.figures[name]
        return last - first

    def counts(self, index, names=COUNTERS):
        return {name: self.rows[index]["values"][name] for name in names}

    def reasons(self, index):
        return set(self.rows[index]["status"].values())


class Scenarios:
    def __init__(self):
        self.scripts = {}

    def __call__(self, script):
        """Decorates a test with the script whose output it checks."""
        def register(test):
            self.scripts[test.__name__] = script
            return test
        return register

    def boot(self, setup="", before_each="", **options):
        """Runs every script, in order. Returns a function that gives a test its output."""
        output_of = guest_steps(PRELUDE + setup, self.scripts, before_each, **options)
        return lambda request: Output(output_of(request.function.__name__))
