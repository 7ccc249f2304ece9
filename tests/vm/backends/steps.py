# SPDX-License-Identifier: MIT
"""Shell helpers for the back ends' tests, and a reader for what they print."""

import re

from support import guest_steps

# `remedy Fix COMMAND...` runs the first fix that a doctor prints, and `remedy Undo` its undoing.
PRELUDE = """
    as_user() { su user -c "$*"; }
    remedy() {
        [ $1 = Undo ] || { shift; "$@" > /tmp/doctor || true; cat /tmp/doctor; set -- Fix; }
        sh -c "$(sed -n "s/^ *$1: *\\(sudo \\)*//p" /tmp/doctor | head -n 1)"
    }
"""
# A guest on a loaded host can stall for longer than msm lets a GPU idle.
PATIENT_GPU = """
    DELAY=$(echo /sys/bus/platform/devices/*.gpu/power/autosuspend_delay_ms)
    [ ! -e /dev/dri/renderD128 ] || echo 20000 > $DELAY"""


class Steps:
    """Gives the output of a step by name, after checking that the step succeeded."""

    def __init__(self, steps, before_each="", **options):
        self.output_of = guest_steps(PRELUDE, steps, before_each, **options)

    def __call__(self, name):
        return self.output_of(name)

    def counts(self, name):
        """Gives what backend-measure printed: for each counter, a number or a reason."""
        return {key: int(value) if value.isdigit() else value
                for key, value in re.findall(r"^([\w.]+)=(\w+)$", self(name), re.M)}
