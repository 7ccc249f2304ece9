# SPDX-License-Identifier: MIT
"""stat through the module: sharing, streams, sudo, and a device that goes away."""

import pytest

from support import STRICT_KERNELS, guest_steps, json_lines

pytestmark = pytest.mark.guest

PRELUDE = """
insmod perfcntr.ko
insmod perfcntr-sim.ko chip=a630 workload=none
export FAULTS=/sys/module/perfcntr_sim/parameters/inject
measure() { perfcntr-cli --format json "$@"; }
plan() { perfcntr-cli plan --format json "$@"; }
sudo() { env SUDO_UID=1000 SUDO_GID=1000 "$@"; }
status_of() { "$@" || echo "status $?"; }

# Streams into a file until it is killed. $! is its process.
stream() {
    file=$1; shift
    perfcntr-cli --format json "$@" > $file 2>&1 &
    await "[ -s $file ]"
}
"""

# VSC has two slots.
STEPS = {
    "command": "measure --counter VSC_EOT_NUM -- sh -c 'echo count VSC 3 77 > $FAULTS'",
    "replay": """
        measure --group VSC --all --replay -- sh -c \\
            'for id in 0 1 2 3 4; do echo count VSC $id 1$id > $FAULTS; done'""",
    "two_streams": """
        stream fast --counter VSC_EOT_NUM --interval 5ms; fast=$!
        stream slow --counter VSC_EOT_NUM --interval 30ms
        plan --counter VSC_EOT_NUM --counter VSC_BUSY_CYCLES
        echo count VSC 3 123456789012 > $FAULTS
        kill -INT $fast; kill -TERM $!; wait $fast; wait $!
        for file in fast slow; do echo ---; cat $file; done""",
    "crowded": """
        stream held --counter VSC_EOT_NUM --interval 50ms
        measure --group VSC --counter VSC_INPUT_TILES --duration 1s
        kill $!; wait""",
    "full": """
        holders=
        for counter in VSC_EOT_NUM VSC_EOT_NUM VSC_INPUT_TILES; do
            stream $(mktemp) --counter $counter --interval 50ms; holders="$holders $!"
        done
        status_of measure --counter VSC_BUSY_CYCLES -o refused
        kill $holders; wait
        test ! -e refused""",
    "released": "plan --counter VSC_BUSY_CYCLES",
    "stopped": """
        stream stopped --counter VSC_EOT_NUM --interval 20ms
        kill -STOP $!; sleep 3.5; echo count VSC 3 555 > $FAULTS; sleep 0.2; kill -CONT $!
        await 'grep -Eq "lost.: *[0-9]{2}" stopped'; kill $!; wait
        cat stopped""",
    "sudo": """
        { cat /etc/group; echo render:x:105:user; } > group; mount --bind group /etc/group
        sudo perfcntr-cli -o sudo.txt -- sh -c 'id -u; id -G; echo $USER $HOME; ls /proc/$$/fd'""",
    "bad_sudo": "status_of env SUDO_UID=x SUDO_GID=1000 perfcntr-cli -- touch ran; test ! -e ran",
    "unshared": "status_of sudo perfcntr-cli -o unshared.txt -- example-read-counter",
    "shared": "sudo perfcntr-cli -o share.txt --share -- example-read-counter CP_ALWAYS_COUNT",
    "removed": """
        stream one --counter CP_ALWAYS_COUNT --interval 10ms
        status_of measure --counter CP_ALWAYS_COUNT --group LRZ --all -- \\
            sh -c 'sleep 0.5; rmmod perfcntr_sim; sleep 0.5'
        status_of wait $! > ending
        echo ---; cat one ending""",
}


@pytest.fixture(scope="module", params=["6.12", *STRICT_KERNELS])
def step(request):
    return guest_steps(PRELUDE, STEPS, kernel=request.param)


def total(text):
    return sum(row["values"]["VSC_EOT_NUM"] for row in json_lines(text))


def test_counting_starts_before_the_command(step):
    assert total(step("command")) == 77


def test_replay_is_exact(step):
    [row] = json_lines(step("replay"))
    counts = [value for name, value in row["values"].items() if name.isupper()]
    assert counts == [10, 11, 12, 13, 14]


def test_two_streams_hold_one_slot_and_agree(step):
    plan, fast, slow = step("two_streams").split("---\n")
    [only_pass] = json_lines(plan)
    assert {counter["name"]: (counter["slot"], counter["shared"])
            for counter in only_pass["counters"]
            } == {"VSC_EOT_NUM": (1, True), "VSC_BUSY_CYCLES": (0, False)}
    assert total(fast) == total(slow) == 123456789012


def test_held_slots_cost_passes(step):
    [row] = json_lines(step("crowded").splitlines()[-1])
    assert row["status"]["VSC_INPUT_TILES"] == "scaled"


def test_a_full_group_names_its_holders_and_leaves_nothing(step):
    text = step("full")
    assert "group VSC is full" in text and text.count("perfcntr-cli (") == 3
    assert text.endswith("status 1\n")
    assert json_lines(step("released"))[0]["counters"][0]["slot"] == 1


def test_a_stopped_reader_loses_samples_and_no_counts(step):
    assert total(step("stopped")) == 555
    assert max(row.get("lost", 0) for row in json_lines(step("stopped"))) >= 10


def test_under_sudo_the_command_is_the_users(step):
    assert step("sudo") == "1000\n1000 105\nuser /tmp\n0\n1\n2\n"
    assert "SUDO_UID" in step("bad_sudo") and step("bad_sudo").endswith("status 126\n")


def test_only_share_lets_the_command_measure(step):
    assert step("unshared").endswith("status 1\n")
    assert int(step("shared").removeprefix("CP_ALWAYS_COUNT ")) > 0


def test_what_was_measured_is_printed_when_the_device_goes(step):
    rotating, streaming = step("removed").split("---\n")
    for text in (rotating, streaming):
        first_row, *_, error, ending = text.splitlines()
        assert json_lines(first_row)[0]["values"]["CP_ALWAYS_COUNT"] > 0
        assert error.startswith("perfcntr-cli: ") and ending == "status 1"
