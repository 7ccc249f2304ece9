# SPDX-License-Identifier: MIT
"""Attaching to msm's GPU and letting go of it, and who may measure it. One a630, step by step."""

import re

import pytest

from support import STRICT_MSM_KERNELS, guest
from vm.msm.scenarios import COUNTERS, PRELUDE, Output, Scenarios, after, weight

pytestmark = pytest.mark.guest
scenario = Scenarios()


@pytest.fixture(scope="module",
                params=["6.12", pytest.param("6.1", marks=pytest.mark.deep), *STRICT_MSM_KERNELS])
def boot(request):
    setup = "insmod sleep-blocker.ko; log() { dmesg | tail -n +$((logged + 1)); }"
    return scenario.boot(setup, "logged=$(dmesg | wc -l)", msm="a630",
                         kernel=request.param, options=["--no-driver"])


@pytest.fixture
def out(boot, request):
    return boot(request)


@scenario("insmod perfcntr.ko; log; test ! -e /dev/perfcntr0")
def test_module_waits_for_msm(out):
    assert "waiting for 7f000000.gpu to get its driver: modprobe msm" in out.text


@scenario("""
    for options in name=kgsl-3d name=vfio compatible=qcom,adreno-420.0 \
            compatible=qcom,adreno-44050a01 window=4096 name=adreno; do
        insmod other-driver.ko $options
        test ! -e /dev/perfcntr0
        rmmod other-driver
    done
    log
""")
def test_each_refusal_says_what_to_use_instead(out):
    kgsl, other, old, new, window, untraced = re.findall("declining 7f000000.gpu (.*)", out.text)
    assert "bound to KGSL; perfcntr-cli uses /dev/kgsl-3d0" in kgsl
    assert "not bound to msm" in other
    assert "chip 04020000" in old and "no tables" in old
    assert "use Linux 7.2" in new
    assert "correct the device tree" in window
    assert "tracepoints are missing" in untraced and "CONFIG_FTRACE" in untraced


@scenario("modprobe msm; calm; msm-client read $COUNTERS 'gpu-model burst 1000'")
def test_msm_may_be_loaded_second(out):
    assert out.counts(0) == after(1000)


@scenario("""
    rmmod perfcntr; msm-client submit; insmod perfcntr.ko
    msm-client read $COUNTERS 'gpu-model burst 1000'
""")
def test_module_may_be_loaded_while_the_gpu_is_on(out):
    assert out.counts(0) == after(1000)


@scenario("""
    RENDER_NODE=/dev/dri/renderD128 msm-client read $COUNTERS 'gpu-model burst 1000'
    export RENDER_NODE=/dev/null
    fails msm-client read $COUNTERS true
""")
def test_caller_may_name_the_render_node(out):
    assert out.counts(0) == after(1000)
    assert "/dev/null is not a render node of the msm driver" in out.text


@scenario("fails su user -c 'perfcntr-cli --device /dev/perfcntr0 --group SP'")
def test_unprivileged_user_is_told_what_it_takes(out):
    assert "need CAP_PERFMON; run with sudo" in out.text


@scenario("fails setpriv --bounding-set -sys_admin perfcntr-cli --group SP --format json")
def test_opening_fails_when_sysprof_is_refused(out):
    assert "zeroes the counters" in out.text and "CAP_SYS_ADMIN; run with sudo" in out.text
    assert not out.rows


@scenario("""
    cat >/tmp/child <<-END
    echo uid \\$(id -u)
    msm-client read $COUNTERS 'echo burst >/tmp/ask; cat /tmp/done' \
        'echo hang >/tmp/ask; cat /tmp/done' settle 'echo burst >/tmp/ask; cat /tmp/done'
END
    mkfifo -m 666 /tmp/ask /tmp/done
    for step in 'gpu-model burst 1000' "$HANG" 'gpu-model burst 1000'; do
        cat /tmp/ask; sh -c "$step" || touch /tmp/step-failed; : >/tmp/done
    done &
    SUDO_UID=1000 SUDO_GID=1000 perfcntr-cli --counter CP_ALWAYS_COUNT --share -- sh /tmp/child
    test ! -e /tmp/step-failed
""")
def test_unprivileged_child_measures_and_repairs_a_shared_device(out):
    assert out.figures["uid"] == [1000]
    assert out.counts(0) == after(1000)
    assert out.reasons(1) == {"reset"}
    assert out.counts(3) == after(1000)


@scenario("""
    fails perfcntr-cli --counter CP_ALWAYS_COUNT --share -- sh -c '
        fd=${PERFCNTR_SHARED#module:}
        eval "exec ${fd%%,*}</dev/null"
        msm-client read CP_BUSY_CYCLES true'
    export PERFCNTR_SHARED=module:3
    fails msm-client read CP_BUSY_CYCLES true
""")
def test_shared_file_that_was_replaced_is_refused(out):
    assert "is no longer the shared device" in out.text
    assert "PERFCNTR_SHARED is malformed" in out.text


@scenario("msm-client submit; fails msm-client perf SP_BUSY_CYCLES true; log")
def test_perf_event_is_refused_without_sysprof(out):
    assert "perf_event_open" in out.text
    assert "hold that with 'perfcntr-cli stat" in out.text


@scenario("""
    perfcntr-cli --counter CP_ALWAYS_COUNT -- msm-client perf SP_ALU_WORKING_CYCLES '
        gpu-model burst 500; msm-client submit; gpu-model burst 500; sleep 0.5'
""")
def test_perf_event_counts_while_sysprof_is_held(out):
    assert out.figures["perf"] == [1000 * weight("SP", 1)]


@scenario("""
    cpu0=/sys/devices/system/cpu/cpu0/online
    perfcntr-cli --counter CP_ALWAYS_COUNT -- msm-client perf SP_ALU_WORKING_CYCLES "
        gpu-model burst 500; sleep 0.5; echo 0 >$cpu0; gpu-model burst 500; sleep 0.5"
    echo 1 >$cpu0
    echo cpumask $(cat /sys/bus/event_source/devices/adreno/cpumask); log
""")
def test_perf_event_outlives_its_cpu(out):
    assert out.figures["perf"] == [1000 * weight("SP", 1)]
    assert out.figures["cpumask"] == [1] and "gap: their CPU went offline" in out.text


@scenario("""
    echo 0 >/sys/power/pm_async
    msm-client read $COUNTERS 'gpu-model stats; echo freeze >/sys/power/state; gpu-model stats' \
        settle 'gpu-model burst 1000'
""")
def test_system_sleep_is_marked_and_counting_resumes(out):
    assert out.gain("resets") > 0
    assert out.counts(0) == dict.fromkeys(COUNTERS) and out.reasons(0) == {"asleep"}
    assert out.counts(2) == after(1000)


@pytest.mark.parametrize("kernel", ["6.12", *STRICT_MSM_KERNELS])
def test_unbinding_and_unloading_msm_end_a_measurement(kernel):
    """
    msm's own teardown warns. It oopses if the last job's hang check is still to come, or if a DRM
    file is open. On a5xx, perf needs none.
    """
    result = guest(PRELUDE + """
        insmod perfcntr.ko; calm; msm-client submit
        msm-client perf SP_BUSY_CYCLES '
            gpu-model burst 1000; sleep 3; echo 7f000000.gpu >$GPU/driver/unbind; sleep 0.1'
        test ! -e /dev/perfcntr0 && rmmod msm && rmmod perfcntr && echo unloaded 1
    """, kernel=kernel, msm="a530", status=None)
    out = Output(result.stdout)
    assert out.figures["perf"] == [1000 * weight("SP", 0)], result.stderr
    assert out.figures["perf_running"] < out.figures["perf_enabled"]
    assert out.figures["unloaded"] == [1], result.stderr
    for warning in re.findall("WARNING: .*", result.stderr):
        assert " at drivers/gpu/drm/" in warning
    assert "[perfcntr]" not in result.stderr
    assert "GPU model:" not in result.stderr


@pytest.mark.deep
def test_module_declines_beside_an_msm_with_its_own_stream():
    log = guest("insmod perfcntr.ko && dmesg && test ! -e /dev/perfcntr0", "7.3", "a630").stdout
    assert "msm hands out the counters itself; perfcntr-cli uses that" in log
