# SPDX-License-Identifier: MIT
"""Probing, the doctor and the KGSL back end, through real ioctls on a strict fake driver."""

import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from support import BUILD, ROOT, STRICT_KERNELS, cli_json, json_lines, need_program, run
from vm.backends.steps import Steps

pytestmark = pytest.mark.guest

KGSL = "/sys/class/kgsl/kgsl-3d0"
SETUP = f"""
    export C={KGSL}/control P=/sys/module/fake_kgsl/parameters
    if [ -e $C ]; then
        echo reset > $C; echo 1 > {KGSL}/perfcounter
        echo 0x43050a01 > $P/chip_id; echo 0 > $P/ticking; echo 0x37 > $P/known_groups
        echo 500 > $P/mhz; echo 0 > $P/idle_ms
    fi"""
# KGSL's id and a number of slots, for enough groups to pass the 100 entries of one read.
WIDE_GROUPS = {"SP": (0xa, 24), "TP": (0x9, 12), "UCHE": (0x8, 12), "BV_SP": (0x31, 12),
               "PC": (0x2, 8), "VFD": (0x3, 8), "RB": (0xb, 8), "BV_PC": (0x2d, 8),
               "BV_VFD": (0x2e, 8), "BV_TP": (0x30, 6), "BV_HLSQ": (0x36, 6)}
SP = "SP_BUSY_CYCLES SP_ALU_WORKING_CYCLES"
READS = "GBIF_AXI0_READ_DATA_TOTAL_BEATS"
# Beats read and written on each port, UCHE's stalls, and RBBM's busy cycles, by KGSL's ids.
TRAFFIC = "; ".join(f"echo count {words} > $C" for words in [
    "13 34 1000", "13 35 3000", "13 46 200", "13 47 300", "8 1 500", "1 6 5000"])
BYTES = "--expr read=read_total*time --expr written=write_total*time --format json"
# Android's own shell, and adb as far as the doctor's commands use it: its user has the id 2000.
ANDROID = f"""
    mkdir -p /system/bin /tmp/android; touch /system/bin/sh; trap 'rm -r /system' EXIT
    cp $(command -v perfcntr-cli) /tmp/android/cli; chmod 666 /dev/kgsl-3d0
    cat > /tmp/android/adb << 'END'
#!/bin/sh
shift; exec setpriv --reuid 2000 --regid 2000 --clear-groups sh -c "$*"
END
    chmod +x /tmp/android/adb; PATH=$PATH:/tmp/android
    echo 0 > {KGSL}/perfcounter; chmod 660 {KGSL}/perfcounter"""

STEPS = {
    "nothing": "fails perfcntr-cli --group SP; fails perfcntr-cli doctor",
    "simulated": """
        insmod perfcntr.ko; insmod perfcntr-sim.ko
        perfcntr-cli doctor --self-test""",
    "simulated_unprivileged": """
        cp $(command -v perfcntr-cli) /tmp/cli; chmod 600 /dev/perfcntr0
        remedy Fix as_user /tmp/cli doctor
        remedy Fix as_user /tmp/cli doctor
        as_user /tmp/cli doctor
        remedy Undo; fails as_user /tmp/cli doctor > /dev/null""",
    "refused_beside_simulated": """
        insmod fake-kgsl.ko
        fails perfcntr-cli --group SP
        perfcntr-cli --device /dev/perfcntr0 --counter SP_BUSY_CYCLES --duration 10ms""",
    "real_beside_simulated": "perfcntr-cli doctor; rmmod perfcntr_sim",
    "other_nodes": """
        mknod /dev/perfcntr7 c $(stat -c "%Hr %Lr" /dev/bystander)
        mkdir -p /tmp/named /dev/dri; ln -s /dev/bystander /tmp/named/kgsl-3d0
        ln -s /dev/bystander /dev/dri/renderD128
        for path in /dev/bystander /dev/perfcntr7 /tmp/named/kgsl-3d0 /tmp /dev/absent; do
            fails perfcntr-cli --device $path --group SP
        done
        ln -s /dev/kgsl-3d0 /tmp/gpu; perfcntr-cli doctor --device /tmp/gpu; perfcntr-cli doctor
        rm /dev/perfcntr7 /dev/dri/renderD128""",
    "without_sysfs": 'unshare -m sh -c "mount -t tmpfs none /sys; perfcntr-cli doctor"',
    "unknown_frequency": """
        stat="perfcntr-cli --expr top=MAX_FREQ+0*SP_BUSY_CYCLES --duration 10ms --format json"
        unshare -m sh -fc "mount -t tmpfs none /sys; $stat --set MAX_FREQ=5; $stat || true" """,
    "switch": f"""
        echo 0 > {KGSL}/perfcounter
        remedy Fix perfcntr-cli doctor; perfcntr-cli doctor > /dev/null
        remedy Undo; fails perfcntr-cli doctor > /dev/null""",
    "switch_while_measuring": f'fails backend-measure "echo 0 > {KGSL}/perfcounter" {SP}',
    "unknown_chip": "echo 0x04030002 > $P/chip_id; fails perfcntr-cli doctor",
    "new_chip": f"""
        echo 0x43059901 > $P/chip_id
        perfcntr-cli doctor --self-test
        backend-measure "echo count 10 1 22 > $C" {SP}
        echo 0 > {KGSL}/perfcounter; fails perfcntr-cli doctor""",
    "new_chips": """
        for id in 05090000 06070000 07000900 07090000 43990000 44990031; do
            echo 0x$id > $P/chip_id; perfcntr-cli list devices --format json | head -n 1
        done""",
    "new_chip_metrics": """
        echo 0x43059901 > $P/chip_id
        fails perfcntr-cli --metric shaders_busy; fails perfcntr-cli --metric read_total
        perfcntr-cli --duration 10ms > /dev/null
        perfcntr-cli --metric shaders_busy --set NUM_SP=5 --format json -- \\
            sh -c "echo count 10 0 300 > $C; echo count 1 6 100 > $C" """,
    "stock_phone": f"""{ANDROID}
        chgrp 2000 {KGSL}/perfcounter
        fails as_user /tmp/android/cli doctor
        remedy Fix adb shell /tmp/android/cli doctor
        adb shell /tmp/android/cli --group SP --duration 10ms
        remedy Undo; fails adb shell /tmp/android/cli doctor > /dev/null""",
    "strict_phone": f"""{ANDROID}
        chgrp 0 {KGSL}/perfcounter; fails adb shell /tmp/android/cli doctor""",
    "self_test": "perfcntr-cli doctor --self-test",
    "self_test_mostly_asleep": "echo 1 > $P/mhz; perfcntr-cli doctor --self-test",
    "self_test_asleep": "echo 0 > $P/mhz; perfcntr-cli doctor --self-test",
    "self_test_dead_clock": """
        echo 0 > $P/mhz; echo 1 > $P/ticking; fails perfcntr-cli doctor --self-test""",
    "bus": f"""
        perfcntr-cli --group GBIF --metric bus_busy {BYTES} -- sh -c "{TRAFFIC}"
        echo 0x07000200 > $P/chip_id; perfcntr-cli {BYTES} -- sh -c "{TRAFFIC}" """,
    "bus_in_files": f"""
        for output in "record -o /tmp/bus.db" "--format csv -o /tmp/bus.csv"; do
            perfcntr-cli $output --force --group GBIF --interval 10ms -- \\
                sh -c "sleep 0.1; {TRAFFIC}; sleep 0.1" > /dev/null 2>&1
        done
        for file in /tmp/bus.db /tmp/bus.csv; do
            perfcntr-cli eval $file --interval 1000s {BYTES}
        done""",
    "old_bus": """
        echo 0x06030001 > $P/chip_id; perfcntr-cli list counters --group VBIF --format json
        fails perfcntr-cli --metric read_total""",
    "bus_restarted": f"""
        echo restart > $C
        backend-measure "echo restart > $C; {TRAFFIC}; echo count 10 1 7 > $C" {SP} {READS}""",
    "bus_cleared": f'backend-measure "echo restart > $C; echo count 10 1 7 > $C" {SP} {READS}',
    "bus_after_pause": f'backend-measure "sleep 0.2; {TRAFFIC}" {READS}',
    "bus_after_pause_unseen": f"""
        unshare -m sh -c "mount --bind /dev/null {KGSL}/reset_count
            backend-measure 'sleep 0.2; echo count 10 1 7 > $C' {SP} {READS}" """,
    "bus_kept_awake": f"""
        echo 2000 > $P/idle_ms
        perfcntr-cli --counter {READS} --interval 100s --format json -- \\
            sh -c "{TRAFFIC}; sleep 2.5; {TRAFFIC}" """,
    "main_job": "echo 1 > $P/ticking; perfcntr-cli --group SP --duration 100ms --format json",
    "stream": """
        perfcntr-cli --counter SP_ALU_WORKING_CYCLES --interval 10ms --format json -- \\
            sh -c "for n in 1 2 3; do echo count 10 1 5000000001 > $C; sleep 0.05; done" """,
    "a8xx": f"""
        echo 0x44050a31 > $P/chip_id
        backend-measure "echo count 10 1 11 > $C; echo count 10 2 22 > $C" {SP}""",
    "repeated": f'backend-measure "echo count 10 1 7 > $C" {SP} {SP}',
    "zeroed": f'backend-measure "echo zero > $C; echo count 10 1 9000000000 > $C" {SP}',
    "unselected": f"""
        echo zero > $C
        backend-measure "echo break 10 22 > $C" {SP}""",
    "shared": f"""
        backend-measure "echo count 10 1 5 > $C
            backend-measure 'echo count 10 1 30 > $C' sp_alu_working_cycles
            echo count 10 1 200 > $C" {SP}""",
    "held": """
        echo hold 0x17 1 > $C; echo break 0x17 0 > $C
        perfcntr-cli list slots --group VSC --format json
        fails backend-measure true SP_BUSY_CYCLES VSC_BUSY_CYCLES""",
    "planned_around_others": """
        echo 1 > $P/ticking; echo hold 0x17 9 > $C
        perfcntr-cli --counter VSC_BUSY_CYCLES --counter VSC_WORKING_CYCLES --duration 500ms \\
            --format json""",
    "vpc": """
        echo 1 > $P/ticking
        perfcntr-cli --group VPC --all --duration 2s --format json > /dev/null
        for id in 20 21 22; do echo hold 5 $id > $C; done
        fails backend-measure true VPC_BUSY_CYCLES""",
    "old_driver": """
        echo 0x2b > $P/known_groups
        fails backend-measure true BV_SP.SP_BUSY_CYCLES; perfcntr-cli doctor --self-test""",
}


@pytest.fixture(scope="module")
def measure_32_bit(tmp_path_factory):
    """backend-measure for i386, from the same sources as the library."""
    folder = tmp_path_factory.mktemp("i386")
    commands = json.loads((BUILD / "compile_commands.json").read_text())
    sources = {(BUILD / entry["file"]).resolve() for entry in commands
               if re.match(r"libperfcntr/libperfcntr\..*?\.p/(?!metrics_|events_|plan_)",
                           entry["output"])}
    compiler = [need_program("i686-linux-gnu-gcc"), "-D_GNU_SOURCE", "-D_FILE_OFFSET_BITS=64",
                "-DHAVE_LIBDRM=0", '-DPERFCNTR_VERSION=""', f"-I{ROOT}", f"-I{ROOT}/registers",
                f"-I{ROOT}/libperfcntr/include", f"-I{ROOT}/libperfcntr",
                f"-I{BUILD}/libperfcntr", "-ffunction-sections"]
    objects = {folder / f"{index}.o": source for index, source in enumerate(sources)}
    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda name: run(*compiler, "-c", objects[name], "-o", name), objects))
    run(*compiler, ROOT / "tests/vm/backends/measure.c", *objects, "-static", "-Wl,--gc-sections",
        "-lm", "-o", folder / "measure")
    return folder / "measure"


@pytest.fixture(scope="module")
def wide():
    """Over a hundred counters, with the control that gives each a count of its own."""
    counters = {}
    for group, (kgsl_id, slots) in WIDE_GROUPS.items():
        listed = cli_json("list", "counters", "--device", "sim:a740", "--group", group)
        for counter in listed[:slots]:
            count = 2**32 + len(counters)
            name = f"{group}.{counter['name'].split('.')[-1]}"
            counters[name] = (count, f"echo count {kgsl_id} {counter['id']} {count} > $C")
    return counters


@pytest.fixture(scope="module", params=["6.12", *STRICT_KERNELS])
def step(request, wide, measure_32_bit):
    arguments = f'"{"; ".join(control for _, control in wide.values())}" {" ".join(wide)}'
    return Steps(STEPS | {"wide": f"backend-measure {arguments}",
                          "wide_32_bit": f"/host{measure_32_bit} {arguments}"},
                 before_each=SETUP, kernel=request.param)


def test_without_a_gpu_the_error_says_what_was_tried(step):
    for text in step("nothing").split("perfcntr 0", 1):
        for words in ("/dev/perfcntrN", "msm", "/dev/kgsl-3d0", "perfcntr-sim.ko", "--device sim"):
            assert words in text


def test_simulated_node_is_used_when_it_is_alone(step):
    assert "Using /dev/perfcntr0 through the module back end: simulated" in step("simulated")
    assert " 0 failed, 0 skipped" in step("simulated")


def test_doctors_commands_let_a_user_in_and_shut_them_out_again(step):
    text = step("simulated_unprivileged")
    assert "sudo chown 1000 /dev/perfcntr0" in text
    assert "sudo setcap cap_perfmon+ep /tmp/cli" in text
    assert "SYSPROF" not in text


def test_simulated_node_never_stands_in_for_a_real_gpu_that_refuses(step):
    error, table = step("refused_beside_simulated").split("--device /dev/perfcntr0")
    assert f"{KGSL}/perfcounter" in error and "SP_BUSY_CYCLES" not in error
    assert "SP_BUSY_CYCLES" in table


def test_real_gpu_is_preferred(step):
    assert "/dev/perfcntr0: simulated" in step("real_beside_simulated")
    assert "Using /dev/kgsl-3d0 through the kgsl back end: a740 GPU of up to 680 MHz" in \
        step("real_beside_simulated")


def test_nodes_are_known_by_what_they_are_and_not_by_name(step):
    text = step("other_nodes")
    assert text.count("is not an Adreno's node") == 3
    assert "/tmp is not a device node" in text and "/dev/absent: No such file" in text
    assert "Using /tmp/gpu" in text and "Using /dev/kgsl-3d0" in text


def test_kgsl_works_with_sysfs_hidden_as_on_android(step):
    assert "Using /dev/kgsl-3d0" in step("without_sysfs")
    assert "frequency is unknown" in step("without_sysfs")


def test_an_unknown_top_frequency_is_not_taken_as_zero(step):
    given, unknown = step("unknown_frequency").split("\n", 1)
    assert json.loads(given)["values"]["top"] == 5
    assert "MAX_FREQ" in unknown or json.loads(unknown)["status"] == {"top": "missing_input"}


def test_doctors_commands_turn_the_switch_on_and_off(step):
    assert "typed on screen" in step("switch")
    assert f"{KGSL}/perfcounter" in step("switch_while_measuring")


def test_unknown_chip_is_named_by_its_id(step):
    assert "no counter tables" in step("unknown_chip") and "0x04030002" in step("unknown_chip")


def test_a_stock_phone_needs_only_adbs_shell(step):
    fixes = re.findall(r"Fix: +(.*)", step("stock_phone"))
    assert fixes == 2 * [f"adb shell 'echo 1 > {KGSL}/perfcounter'"]
    assert "SP_BUSY_CYCLES" in step("stock_phone")


def test_a_phone_that_keeps_the_switch_from_adb_needs_su(step):
    assert re.findall(r"Fix: +(.*)", step("strict_phone")) == [
        f"echo 'echo 1 > {KGSL}/perfcounter' | su"]


def test_a_new_chip_of_a_known_generation_is_measured(step):
    text = step("new_chip")
    assert text.count("unknown-a7xx GPU (id 0x43059901)") == 2 and "--set NUM_SP" in text
    assert "32 passed, 0 failed, 0 skipped" in text and "switch is off" in text
    assert step.counts("new_chip")["SP_ALU_WORKING_CYCLES"] == 22


def test_the_generation_of_a_new_chip_comes_from_its_id(step):
    assert [device["chip"] for device in json_lines(step("new_chips"))] == [
        f"unknown-a{number}xx" for number in (5, 6, 6, 7, 7, 8)]


def test_a_new_chips_constants_are_not_guessed(step):
    cores, width, *_, given = step("new_chip_metrics").splitlines()
    assert "shaders_busy needs NUM_SP" in cores and "read_total needs BUS_BEAT_BYTES" in width
    assert json.loads(given)["values"] == {"shaders_busy": 100 * 300 / (2 * 5 * 100)}


def test_self_test_passes(step):
    assert "32 passed, 0 failed, 0 skipped" in step("self_test")
    assert re.search(r"group GBIF +4 of 4 slots shared and read", step("self_test"))


def test_self_test_does_not_fail_a_sleeping_gpu_for_its_clock(step):
    assert "32 passed, 0 failed, 0 skipped" in step("self_test_mostly_asleep")
    assert "as of a GPU that sleeps" in step("self_test_mostly_asleep")
    assert re.findall(r"^  skip  (\w+)", step("self_test_asleep"), re.M) == [
        "clock", "sharing", "stream"]
    assert "again while something draws" in step("self_test_asleep")


def test_self_test_fails_a_clock_that_stands_still_during_work(step):
    assert re.search(r"FAIL  clock +0 cycles \([1-9]\d* busy\)", step("self_test_dead_clock"))


def test_bus_metrics_share_the_slots_that_kgsl_holds(step):
    a740, a702 = (row["values"] for row in json_lines(step("bus")))
    assert (a740[READS], a740["bus_busy"]) == (1000, 25)
    assert (a740["read"], a740["written"]) == pytest.approx((32 * 4000, 32 * 500))
    assert a740["read_total"] == pytest.approx(8 * a740["write_total"])
    assert (a702["read"], a702["written"]) == pytest.approx((16 * 4000, 16 * 500))


def test_bus_counts_add_up_when_read_from_a_file(step):
    assert [row["values"] for row in json_lines(step("bus_in_files"))] == 2 * [
        pytest.approx({"read": 32 * 4000, "written": 32 * 500}, rel=1e-3)]


def test_the_a630_has_the_older_bus_and_no_metrics_for_it(step):
    *counters, error = step("old_bus").splitlines()
    assert [counter["id"] for counter in json_lines("\n".join(counters))] == [63, 84, 85]
    assert "the a630 lack" in error


@pytest.mark.parametrize("name", ["bus_restarted", "bus_cleared", "bus_after_pause_unseen"])
def test_a_restart_of_the_gpu_marks_the_bus_counters_alone(step, name):
    assert (step.counts(name)[READS], step.counts(name)["SP_ALU_WORKING_CYCLES"]) == ("reset", 7)


def test_a_pause_with_no_restart_leaves_bus_counts_exact(step):
    assert step.counts("bus_after_pause") == {READS: 1000}


def test_the_gpu_is_kept_from_stopping_between_rows_of_bus_counts(step):
    row, = json_lines(step("bus_kept_awake"))
    assert (row["values"], row["status"]) == ({READS: 2000}, {})


def test_group_sp_gives_each_counter_its_own_count(step):
    row, = json_lines(step("main_job"))
    assert row["values"]["SP_ALU_WORKING_CYCLES"] == 2 * row["values"]["SP_BUSY_CYCLES"] > 0
    # The fake's counts are not those of any real work, so a share may be out of range.
    assert not row["simulated"] and not [name for name in row["status"] if name.isupper()]


def test_samples_add_up_to_the_events(step):
    rows = json_lines(step("stream"))
    assert len(rows) > 1
    assert sum(row["values"]["SP_ALU_WORKING_CYCLES"] for row in rows) == 15000000003


@pytest.mark.parametrize("name, busy, alu", [
    ("a8xx", 11, 22),
    ("repeated", 0, 7),
    ("zeroed", "reset", "reset"),
    ("unselected", 0, "stolen"),
    ("shared", 0, 235),
])
def test_counts_are_exact_or_say_why_not(step, name, busy, alu):
    counts = step.counts(name)
    assert (counts["SP_BUSY_CYCLES"], counts["SP_ALU_WORKING_CYCLES"]) == (busy, alu)


def test_a_second_process_counts_from_its_own_start(step):
    assert step.counts("shared")["sp_alu_working_cycles"] == 30


@pytest.mark.parametrize("name", ["wide", "wide_32_bit"])
def test_more_counters_than_one_read_takes(step, wide, name):
    assert len(wide) > 100
    assert step.counts(name) == {counter: count for counter, (count, _) in wide.items()}


def test_slots_of_others_are_listed_and_planned_around(step):
    *slots, error = step("held").splitlines()
    assert [slot["used"] for slot in json_lines("\n".join(slots))] == [True, True]
    assert "group VSC is full" in error
    row, = json_lines(step("planned_around_others"))
    assert row["status"] == {"VSC_BUSY_CYCLES": "scaled", "VSC_WORKING_CYCLES": "scaled"}


def test_colliding_vpc_slots_are_never_programmed(step):
    assert "group VPC is full" in step("vpc") and "unusable under KGSL" in step("vpc")


def test_groups_that_an_old_driver_lacks_are_refused_or_skipped(step):
    assert "absent under KGSL" in step("old_driver")
    assert "20 passed, 0 failed, 12 skipped" in step("old_driver")
