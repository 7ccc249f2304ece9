# SPDX-License-Identifier: MIT
"""The doctor leads from a board with nothing loaded to a passing self-test, beside the real msm."""

import json
import re

import pytest

from vm.backends.steps import PATIENT_GPU, Steps

pytestmark = pytest.mark.guest

STEPS = {
    "no_driver": "remedy Fix perfcntr-cli doctor; await '[ -e /dev/dri/renderD128 ]'",
    "unprivileged": """
        cp $(command -v perfcntr-cli) /tmp/cli; chmod 666 /dev/dri/renderD128
        fails as_user /tmp/cli doctor""",
    "no_module": "fails perfcntr-cli --group SP",
    "fixed": "remedy Fix perfcntr-cli doctor; perfcntr-cli doctor --self-test",
    "by_render_node": """
        perfcntr-cli doctor --device /dev/dri/renderD128
        perfcntr-cli --device /dev/dri/renderD128 --counter CP_ALWAYS_COUNT --format json""",
    "no_sysprof": """
        insmod perfcntr-sim.ko
        perfmon="setpriv --reuid 1000 --inh-caps +perfmon --ambient-caps +perfmon"
        fails $perfmon /tmp/cli doctor; fails $perfmon /tmp/cli --group SP
        rmmod perfcntr_sim""",
    "closed_render_node": "chmod 600 /dev/dri/renderD128; fails as_user /tmp/cli doctor",
    "undone": "remedy Undo; fails perfcntr-cli doctor",
    "no_tracepoints": """
        grep -v tracefs /proc/filesystems > /tmp/filesystems
        unshare -m sh -c "mount --bind /tmp/filesystems /proc/filesystems
            ! perfcntr-cli doctor" """,
    "beside_kgsl": "insmod fake-kgsl.ko; fails perfcntr-cli --group SP; fails perfcntr-cli doctor",
    # Neither of these two can be undone. Outside its own mounts, the first does not show.
    "locked_down": """
        unshare -m sh -ec "mount -t securityfs none /sys/kernel/security
            perfcntr-cli doctor --device /dev/dri/renderD128 || echo LOCKING
            echo integrity > /sys/kernel/security/lockdown
            ! perfcntr-cli doctor --device /dev/dri/renderD128" """,
    "signatures_enforced": """
        perfcntr-cli doctor --device /dev/dri/renderD128 || echo LOCKING
        echo 1 > /sys/module/module/parameters/sig_enforce
        fails perfcntr-cli doctor --device /dev/dri/renderD128""",
}


@pytest.fixture(scope="module")
def step():
    return Steps(STEPS, before_each=PATIENT_GPU, msm="a630", options=["--no-driver"])


def fixes(text):
    return re.findall(r"Fix: +(.*)", text)


def test_an_adreno_without_its_driver_is_found(step):
    assert re.search(r"/sys/bus/platform/devices/\w+\.gpu: .* driver none", step("no_driver"))
    assert fixes(step("no_driver")) == ["modprobe msm"]


def test_all_obstacles_are_given_at_once(step):
    assert "/dev/dri/renderD128: a630 GPU (id 0x06030002), driver msm" in step("unprivileged")
    assert fixes(step("unprivileged")) == [
        "sudo insmod perfcntr.ko", "sudo setcap cap_perfmon+ep /tmp/cli",
        "sudo /tmp/cli --group SP"]


def test_measuring_without_the_module_names_it(step):
    assert "needs perfcntr.ko" in step("no_module") and "doctor" in step("no_module")


def test_the_fix_leads_to_a_passing_self_test_and_can_be_undone(step):
    assert "Using /dev/perfcntr0 through the module back end: a630 GPU" in step("fixed")
    assert "18 passed, 0 failed, 0 skipped" in step("fixed")
    assert fixes(step("undone")) == ["insmod perfcntr.ko"]


def test_a_kernel_without_tracepoints_is_named(step):
    assert "no tracepoints" in step("no_tracepoints") and "CONFIG_FTRACE" in step("no_tracepoints")
    assert "tracepoints" not in step("undone")


@pytest.mark.parametrize("name", ["locked_down", "signatures_enforced"])
def test_a_kernel_that_wants_signed_modules_is_named(step, name):
    before, after = step(name).split("LOCKING")
    assert "signed" not in before
    assert "only signed modules" in after and "sign-file" in after


def test_the_render_node_leads_to_the_module(step):
    assert "Using /dev/perfcntr0" in step("by_render_node")
    assert json.loads(step("by_render_node").splitlines()[-1])["values"]["CP_ALWAYS_COUNT"] > 0


def test_beside_kgsl_the_render_node_is_not_blamed(step):
    assert fixes(step("beside_kgsl")) == ["echo 1 > /sys/class/kgsl/kgsl-3d0/perfcounter"]
    assert "renderD128" not in step("beside_kgsl")


def test_a_closed_render_node_is_named_rather_than_the_modules(step):
    assert "sudo chown 1000 /dev/dri/renderD128" in fixes(step("closed_render_node"))
    assert "security policy" not in step("closed_render_node")


def test_sysprof_refused_is_explained_and_the_simulator_is_not_used_instead(step):
    assert fixes(step("no_sysprof")) == ["sudo /tmp/cli --group SP"]
    assert "--device /dev/perfcntr1" in step("no_sysprof") and "Using" not in step("no_sysprof")
