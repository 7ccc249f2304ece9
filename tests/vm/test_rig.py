# SPDX-License-Identifier: MIT
"""The rig itself: it relays a command faithfully, and fails for each fault that is planted."""

import pytest

from support import guest

pytestmark = pytest.mark.guest

RIG_FAILURE = 125

POKE = """
    insmod gpu_poke.ko
    access=/sys/module/gpu_poke/parameters/access
    power=$(echo /sys/bus/platform/devices/*.gpu/power)
    poke() { echo $1 $2 > $access; }
    show() { poke $2; read value < $access; echo $1 $value; }
    power_on() { echo on > $power/control; : < /dev/dri/renderD128; }
    power_off() {
        echo auto > $power/control
        until grep -q suspended $power/runtime_status; do sleep 0.1; done
    }
    power_on
"""


def reports(result):
    prefix = "tests/vm/run: "
    return [line.removeprefix(prefix) for line in result.stderr.splitlines()
            if line.startswith(prefix)]


def test_output_and_status_pass_through_unchanged():
    every_byte = "".join(f"\\{byte:03o}" for byte in range(256))
    result = guest(f"""
        sleep 1000 &
        printf '{every_byte}'; seq 100000
        echo one >&2; echo two > /dev/stderr; su nobody -c 'id -u' >&2; ls /sys/class/net >&2
        exit 3""", status=3, text=False)
    assert result.stdout == bytes(range(256)) + b"".join(b"%d\n" % n for n in range(1, 100001))
    assert result.stderr == b"one\ntwo\n65534\nlo\n"


def test_kernel_warning_and_harm_to_the_simulator_fail_a_successful_command():
    result = guest("""
        insmod kernel_bug.ko warn=1; dmesg -C
        insmod perfcntr.ko; insmod perfcntr-sim.ko
        echo 2 > /tmp/two; mount --bind /tmp/two /sys/module/perfcntr_sim/parameters/violations
        echo done""", status=RIG_FAILURE)
    warning, taint, harm = reports(result)
    assert result.stdout == "done\n"
    assert "WARNING" in warning and "bug_init" in warning and "tainted by a warning" in taint
    assert harm == "the simulator counted 2 harmful accesses"


@pytest.mark.deep
def test_panic_fails_the_run_and_shows_the_log():
    result = guest("echo c > /proc/sysrq-trigger", status=RIG_FAILURE)
    assert "sysrq_handle_crash" in result.stderr
    assert reports(result)[-1] == "the guest stopped before the command had finished"


@pytest.mark.parametrize("options, message", [
    (["--mesa"], "--mesa needs --msm"),
    (["--msm", "x2-85"], "--kernel 6.12 cannot drive an x2-85"),
    (["--msm", "a740", "--kernel", "6.1"], "--kernel 6.1 cannot drive an a740"),
])
def test_impossible_guests_are_refused(options, message):
    assert message in guest("true", options=options, status=2).stderr


def test_guest_is_stopped_when_time_is_up():
    result = guest("sleep 1000", options=["--timeout", "1"], status=124)
    assert reports(result) == ["the guest was still running after 1 s"]


@pytest.mark.deep
def test_debug_kernel_catches_bad_nesting_overflow_and_leaks():
    result = guest("insmod kernel_bug.ko nest=1 overflow=1 leak=1", kernel="debug",
                   status=RIG_FAILURE)
    for finding in ("Invalid wait context", "KASAN: slab-out-of-bounds", "kmemleak found"):
        assert any(finding in report for report in reports(result)), result.stderr


@pytest.fixture(scope="module")
def a740():
    """Exercises the model through raw registers, and ends by breaking each of its rules."""
    return guest(POKE + """
        aperture=0xa00 status=0x210 sp_select_5=0xae85
        tse_select_3=0x8613 tse_3=0x36c bv_tse_3=0x492
        gpu-model freeze
        poke $aperture 0x1000; poke $tse_select_3 7
        poke $aperture 0x2000; poke $tse_select_3 9; show bv_select $tse_select_3
        poke $aperture 0x1000; show br_select $tse_select_3
        poke $aperture 0; show no_select $tse_select_3
        for select in 0x9e42 0x960b 0x9e4a 0x9611; do
            for pipe in 0 1 2; do
                poke $aperture $((pipe << 12)); poke $select $((10 + pipe))
            done
            for pipe in 0 1 2; do
                poke $aperture $((pipe << 12)); show ${select}_pipe_$pipe $select
            done
        done

        show br_before $tse_3; show br_before_hi $((tse_3 + 1)); show bv_before $bv_tse_3
        gpu-model burst 100000000
        show br_stale_hi $((tse_3 + 1))
        show br_after $tse_3; show br_after_hi $((tse_3 + 1)); show bv_after $bv_tse_3

        gpu-model steal SP 5 11; show stolen $sp_select_5
        show idle $status; poke $sp_select_5 1
        gpu-model busy; show busy $status; poke $sp_select_5 2; gpu-model idle
        poke 0x8d0 0
        poke 0x500 1

        power_off; poke $tse_3; poke $tse_select_3 1
        power_on; show select_after_sleep $sp_select_5; show hi_after_sleep $((tse_3 + 1))
        gpu-model stats""", msm="a740", status=RIG_FAILURE)


@pytest.fixture
def seen(a740):
    return {name: int(value) for name, value in map(str.split, a740.stdout.splitlines())}


def test_aperture_tells_twin_selects_apart(seen):
    assert (seen["br_select"], seen["bv_select"], seen["no_select"]) == (7, 9, 0)


def test_pc_and_vpc_selects_are_reached_only_through_their_pipe(seen):
    def by_pipe(select):
        return [seen[f"{select}_pipe_{pipe}"] for pipe in range(3)]

    assert by_pipe("0x9e42") == by_pipe("0x960b") == [0, 11, 0]
    assert by_pipe("0x9e4a") == by_pipe("0x9611") == [0, 0, 12]


def test_burst_counts_by_the_documented_weights(seen):
    before, after = (seen[f"br_{when}"] + (seen[f"br_{when}_hi"] << 32)
                     for when in ("before", "after"))
    assert after - before == 100000000 * (5000 - 160 * 7 - 7)
    assert (seen["bv_after"] - seen["bv_before"]) % 2**32 == (
        100000000 * (5000 - 160 * 22 - 9) % 2**32)


def test_hi_changes_only_when_lo_is_read(seen):
    assert seen["br_before_hi"] == seen["br_stale_hi"] < seen["br_after_hi"]


def test_controls_and_power_show_in_the_registers(seen):
    assert seen["stolen"] == 11 and seen["idle"] == 0 and seen["busy"] > 1
    assert seen["select_after_sleep"] == seen["hi_after_sleep"] == 0
    assert (seen["reads"], seen["writes"], seen["cpu_selects"]) == (28, 47, 18)


def test_each_harmful_access_is_reported_and_no_other(a740):
    assert reports(a740) == [f"GPU model: a module {what}" for what in (
        "wrote the select of SP 5 without having seen the GPU idle",
        "wrote the select of reserved slot CP 0",
        "wrote register 0x500, which is not a select",
        "read register 0x36c while the GPU was off",
        "wrote register 0x8613 while the GPU was off")]


def test_a5xx_selects_need_a_look_at_the_status_that_is_not_outdated():
    result = guest(POKE + """
        status=0x4f5 cp_0=0x3a0
        poke 0xc60 1
        poke $status; poke 0xc61 1; poke 0x46b 6
        gpu-model busy; poke 0xbb1 1; poke $cp_0; poke 0xbb2 1""", msm="a530", status=RIG_FAILURE)
    assert reports(result) == [f"GPU model: a module wrote the select of {what}" for what in (
        "VSC 0 without having seen the GPU idle",
        "reserved slot RBBM 0",
        "CP 2 without having seen the GPU idle")]
