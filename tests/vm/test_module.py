# SPDX-License-Identifier: MIT
"""The modules on x86-64 kernels: the main job, the ioctls and perf. One boot for each kernel."""

import re

import pytest

from support import STRICT_KERNELS, guest_steps, json_lines

pytestmark = pytest.mark.guest

# The rest of the kernel may log at any moment, so the last line need not be ours.
PRELUDE = """
    P=/sys/module/perfcntr_sim/parameters
    last_message() { dmesg | grep -E '] perfcntr(_sim)?: ' | tail -n 1; }
"""

STEPS = {
    "no_gpu": "insmod perfcntr.ko; last_message; perfcntr-cli --group SP || echo status $?",
    "bad_chip": "insmod perfcntr-sim.ko chip=a999 || last_message",
    "main_job": "insmod perfcntr-sim.ko; perfcntr-cli --group SP; rmmod perfcntr_sim",
    "every_generation": """
        for chip in a530 a630 a740 a830; do
            insmod perfcntr-sim.ko chip=$chip
            echo $chip $(cd /sys/bus/event_source/devices/adreno/events; echo *)
            rmmod perfcntr_sim
        done""",
    "load": "insmod perfcntr-sim.ko chip=a630 workload=none",
    "unprivileged": 'su nobody -c "perfcntr-cli --group SP" || echo status $?',
    "perf_list": "perf list pmu | grep -i adreno/SP_ALU_WORKING",
    # Each of the three marks the moment from which it counts, and runs until told to stop.
    "three_clients": """
        touch /tmp/counting; mkfifo /tmp/stop; exec 4<>/tmp/stop
        trap 'for _ in 1 2 3; do echo >&4; done' EXIT
        hold="echo >> /tmp/counting; read _ <&4"
        for period in 1ms 7ms; do
            perfcntr-cli --counter SP_ALU_WORKING_CYCLES --interval $period --format json \\
                -o /tmp/$period -- sh -c "$hold" &
        done
        perf stat -a -x, -o /tmp/perf -e adreno/SP_ALU_WORKING_CYCLES/,adreno/GAPS/ \\
            -- sh -c "$hold" &
        await '[ $(wc -l < /tmp/counting) = 3 ]'
        perfcntr-cli list slots --group SP --format json
        echo count SP 1 5000000123 > $P/inject
        sleep 0.5; for _ in 1 2 3; do echo >&4; done; wait
        for file in 1ms 7ms perf; do echo ---; cat /tmp/$file; done""",
    "perf_group": """
        perf stat -a -x, -I 200 -e "{adreno/SP_BUSY_CYCLES/,adreno/TP_BUSY_CYCLES/}" -- sh -c \\
            "echo count SP 0 70 > $P/inject; sleep 0.5; echo count TP 0 9 > $P/inject; sleep 0.5"
    """,
    "perf_gap": """
        perf stat -a -x, -e adreno/SP_BUSY_CYCLES/,adreno/GAPS/ -- \\
            sh -c "echo reset > $P/inject; sleep 0.5"
        last_message""",
    "perf_gap_from_the_start": """
        echo busy > $P/inject
        perf stat -a -x, -e adreno/SP_BUSY_CYCLES/,adreno/GAPS/ -- sleep 0.1
        echo idle > $P/inject""",
    "perf_gap_in_one_event": """
        events=adreno/SP_BUSY_CYCLES/,adreno/CP_BUSY_CYCLES/
        count="echo count CP 2 40 > $P/inject; sleep 0.5"
        echo busy > $P/inject
        perf stat -a -x, -e $events -- sh -c "$count"; echo ---
        perf stat -a -x, -e "{adreno/CP_BUSY_CYCLES/,adreno/SP_BUSY_CYCLES/}" -- sh -c "$count"
        echo idle > $P/inject""",
    "perf_gap_at_intervals": """
        echo sleep > $P/inject
        perf stat -a -x, -I 100 -o /tmp/intervals -e adreno/CP_ALWAYS_COUNT/ -- timeout 60 sh -c "
            until grep -q 'not counted' /tmp/intervals; do sleep 0.1; done
            echo wake > $P/inject
            until grep -q '[0-9],,adreno.*,100.00,' /tmp/intervals; do sleep 0.1; done"
        cat /tmp/intervals""",
    "perf_read_back": """
        count="echo count SP 0 800 > $P/inject; echo count SP 1 200 > $P/inject; sleep 0.15"
        events=adreno/SP_BUSY_CYCLES/,adreno/SP_ALU_WORKING_CYCLES/
        for form in "" -x, -j "-I 100" "-I 100 -x," "-I 100 -j"; do
            perf stat -a $form -e $events -o /tmp/counts -- sh -c "$count"
            perfcntr-cli eval /tmp/counts --arch a630 --summary --format json \\
                --counter SP_BUSY_CYCLES --counter SP_ALU_WORKING_CYCLES --metric time
        done""",
    "perf_full_group": """
        perf stat -a -x, -e adreno/VSC_BUSY_CYCLES/,adreno/VSC_WORKING_CYCLES/ \\
            -e adreno/VSC_EOT_NUM/ -- true || true
        last_message""",
    "perf_refusals": """
        echo -1 > /proc/sys/kernel/perf_event_paranoid
        guest-perf-refusals""",
    "streams": """
        if grep -q cgroup2 /proc/filesystems; then
            mkdir /tmp/cgroups; mount -t cgroup2 none /tmp/cgroups; mkdir /tmp/cgroups/owner
            echo +memory > /tmp/cgroups/cgroup.subtree_control
            echo 0 > /tmp/cgroups/owner/cgroup.procs
            export MEMORY_CURRENT=/tmp/cgroups/owner/memory.current
        else
            echo no cgroups
        fi
        guest-streams""",
    "claims": "guest-claims",
    "second_gpu": """
        insmod perfcntr-sim.ko chip=a740; insmod bare-read.ko
        perf stat -a -x, -e adreno/BV_CP_ALWAYS_COUNT/ -- \\
            sh -c "sleep 0.3; rmmod perfcntr_sim; sleep 0.3"
        perf stat -a -x, -e adreno/SP_BUSY_CYCLES/ -- \\
            perfcntr-cli list slots --group SP --device /dev/perfcntr1
        echo events $(ls /sys/bus/event_source/devices/adreno/events | grep SP_BUSY_CYCLES)
        rmmod bare_read""",
    "unload": "rmmod perfcntr; ls /dev /sys/module /sys/bus/event_source/devices",
}


@pytest.fixture(scope="module", params=["6.1", "6.12", *STRICT_KERNELS])
def step(request):
    return guest_steps(PRELUDE, STEPS, kernel=request.param)


def perf_counts(text):
    """Adds up perf's CSV lines by event."""
    counts = {}
    for count, event in re.findall(r"(\d+),,adreno/(\w+)/", text):
        counts[event] = counts.get(event, 0) + int(count)
    return counts


def perf_shares(text, event):
    """The share of the time for which each of an event's lines ran; None if it was not counted."""
    lines = re.findall(rf"([^,\n]*),,adreno/{event}/,\d+,([\d.]+)", text)
    return [None if count == "<not counted>" else float(share) for count, share in lines]


def test_without_a_gpu_both_module_and_cli_name_the_next_step(step):
    log, cli = step("no_gpu").split("\n", 1)
    assert "insmod perfcntr-sim.ko" in log
    assert "insmod perfcntr-sim.ko" in cli and "--device sim" in cli and "status 1" in cli


def test_unknown_chip_is_refused(step):
    assert "unknown chip 'a999'" in step("bad_chip")


def test_group_sp_prints_counters_and_metrics(step):
    table = step("main_job")
    assert re.search(r"SP_BUSY_CYCLES +[1-9][\d,]+", table)
    assert "%" in table and "simulated" in table.lower()


def test_perf_has_an_upper_case_name_for_each_countable(step):
    events = {chip: names for chip, *names in map(str.split, step("every_generation").splitlines())}
    assert all("SP_BUSY_CYCLES" in names and "GAPS" in names for names in events.values())
    assert all(name.isupper() for names in events.values() for name in names)
    assert "BV_SP_BUSY_CYCLES" in set(events["a740"]) & set(events["a830"]) - set(events["a630"])
    assert "adreno/SP_ALU_WORKING_CYCLES/".lower() in step("perf_list").lower()


def test_unprivileged_user_is_told_what_is_needed(step):
    assert "CAP_PERFMON" in step("unprivileged") and "status 1" in step("unprivileged")


def test_two_streams_and_perf_share_one_slot_and_agree_on_a_burst(step):
    slots, *streams, perf = step("three_clients").split("---\n")
    [held] = [slot for slot in json_lines(re.sub(r"(?m)^[^{].*\n", "", slots)) if slot["used"]]
    assert sorted(re.findall(r"([\w-]+) \(", held["holders"])) == [
        "perf", "perfcntr-cli", "perfcntr-cli"]
    for stream in streams:
        rows = json_lines(stream)
        assert sum(row["values"]["SP_ALU_WORKING_CYCLES"] for row in rows) == 5000000123
    assert perf_counts(perf) == {"SP_ALU_WORKING_CYCLES": 5000000123, "GAPS": 0}
    assert perf_shares(perf, "SP_ALU_WORKING_CYCLES") == [100]


def test_perf_counts_groups_at_intervals(step):
    assert step("perf_group").count("SP_BUSY_CYCLES") >= 3
    assert perf_counts(step("perf_group")) == {"SP_BUSY_CYCLES": 70, "TP_BUSY_CYCLES": 9}


def test_eval_reads_each_form_of_perfs_output(step):
    lines = json_lines(step("perf_read_back"))
    busy, working, seconds = ([line["total"] for line in lines[first::3]] for first in range(3))
    assert (busy, working) == ([800] * 6, [200] * 6)
    assert all(0.15 <= length < 30 for length in seconds[:3])
    # A first interval that ran late has no length.
    assert all(0.1 <= length < 30 for length in seconds[3:])


def test_perf_gaps_are_counted_and_logged(step):
    assert perf_counts(step("perf_gap"))["GAPS"] == 1
    assert "gap: the counters were reset" in step("perf_gap")
    assert perf_counts(step("perf_gap_from_the_start"))["GAPS"] == 1


def test_perf_shows_a_reset_as_a_share_under_100(step):
    [share] = perf_shares(step("perf_gap"), "SP_BUSY_CYCLES")
    assert 0 < share < 100
    assert perf_shares(step("perf_gap"), "GAPS") == [100]


def test_perf_on_a_busy_gpu_says_not_counted(step):
    assert perf_shares(step("perf_gap_from_the_start"), "SP_BUSY_CYCLES") == [None]


def test_perf_gap_stops_the_events_of_its_group_and_no_others(step):
    apart, grouped = step("perf_gap_in_one_event").split("---")
    assert perf_shares(apart, "SP_BUSY_CYCLES") == [None]
    assert perf_shares(apart, "CP_BUSY_CYCLES") == [100]
    assert perf_counts(apart) == {"CP_BUSY_CYCLES": 40}
    assert perf_shares(grouped, r"\w+") == [None, None]


def test_perf_marks_only_the_intervals_of_a_gap(step):
    shares = perf_shares(step("perf_gap_at_intervals"), "CP_ALWAYS_COUNT")
    assert shares[0] is None and shares[-1] == 100
    assert all(share is None or 0 <= share <= 100 for share in shares)


def test_pmu_moves_to_the_gpu_that_remains(step):
    [share] = perf_shares(step("second_gpu"), "BV_CP_ALWAYS_COUNT")
    assert 0 < share < 100
    assert perf_shares(step("second_gpu"), "SP_BUSY_CYCLES") == [100]
    assert "perf (" in step("second_gpu")
    assert "events SP_BUSY_CYCLES\n" in step("second_gpu")


def test_perf_is_refused_a_full_group(step):
    assert "VSC_EOT_NUM" not in perf_counts(step("perf_full_group"))
    assert "group VSC is full" in step("perf_full_group")


@pytest.mark.parametrize("program", ["perf_refusals", "streams", "claims"])
def test_guest_program(step, program):
    assert "[  PASSED  ]" in step(program)


def test_ring_is_charged_to_its_owner_where_the_kernel_has_cgroups(step, request):
    lacks_them = "debug" in request.node.callspec.id
    expected = "no cgroups" if lacks_them else "OK ] a_ring_is_charged_to_its_owner"
    assert expected in step("streams")


def test_modules_unload_cleanly(step):
    assert not re.search("perfcntr|adreno", step("unload"))
