# SPDX-License-Identifier: MIT
"""stat through the module: sharing, streams, sudo, and a device that goes away. One boot."""

import pytest

from support import guest, json_lines

pytestmark = pytest.mark.guest

SCRIPT = r"""
insmod perfcntr.ko
insmod perfcntr-sim.ko chip=a630 workload=none
export FAULTS=/sys/module/perfcntr_sim/parameters/inject
inject() { echo "$*" > $FAULTS; }
measure() { perfcntr-cli --format json "$@"; }
section() { echo "== $1"; shift; "$@" 2>&1; echo "status $?"; }
sudo() { env SUDO_UID=1000 SUDO_GID=1000 "$@"; }
stream() {
    file=$1; shift
    perfcntr-cli --format json "$@" > $file 2>&1 &
    until [ -s $file ]; do sleep 0.1; done
}

section command measure --counter VSC_EOT_NUM -- sh -c 'echo count VSC 3 77 > $FAULTS'
section replay measure --group VSC --all --replay -- sh -c \
    'for id in 0 1 2 3 4; do echo count VSC $id 1$id > $FAULTS; done'

stream fast --counter VSC_EOT_NUM --interval 5ms; fast=$!
stream slow --counter VSC_EOT_NUM --interval 30ms; slow=$!
section shared_plan perfcntr-cli plan --format json --counter VSC_EOT_NUM --counter VSC_BUSY_CYCLES
section crowded measure --group VSC --counter VSC_INPUT_TILES --duration 200ms
inject count VSC 3 123456789012
stream other --counter VSC_INPUT_TILES --interval 50ms; other=$!
section full measure --counter VSC_BUSY_CYCLES -o refused
section refused_file test -e refused
kill -INT $fast; kill -TERM $slow $other; wait
section fast cat fast
section slow cat slow
section released perfcntr-cli plan --format json --counter VSC_BUSY_CYCLES

stream stopped --counter VSC_EOT_NUM --interval 20ms; reader=$!
kill -STOP $reader; sleep 3.5; inject count VSC 3 555; sleep 0.2; kill -CONT $reader
sleep 0.5; kill $reader; wait
section stopped cat stopped

{ cat /etc/group; echo render:x:105:user; } > group; mount --bind group /etc/group
section sudo sudo perfcntr-cli -o sudo.txt -- sh -c 'id -u; id -G; echo $USER $HOME; ls /proc/$$/fd'
section home sh -c 'grep ^user: /etc/passwd | cut -d: -f6'
section bad_sudo env SUDO_UID=x SUDO_GID=1000 perfcntr-cli -- touch ran
section unshared sudo perfcntr-cli -o unshared.txt -- example-read-counter
section share sudo perfcntr-cli -o share.txt --share -- example-read-counter CP_ALWAYS_COUNT

stream one --counter CP_ALWAYS_COUNT --interval 10ms; one=$!
section removed measure --counter CP_ALWAYS_COUNT --group LRZ --all -- \
    sh -c 'sleep 0.5; rmmod perfcntr_sim; sleep 0.5'
section one_status wait $one
section one cat one
"""


@pytest.fixture(scope="module")
def sections():
    """Each section's output and exit status."""
    found = {}
    for part in ("\n" + guest(SCRIPT).stdout).split("\n== ")[1:]:
        name, *lines, status = part.splitlines()
        found[name] = ("\n".join(lines), int(status.removeprefix("status ")))
    return found


def rows(section):
    text, status = section
    assert status == 0, text
    return json_lines(text)


def total(section):
    return sum(row["values"]["VSC_EOT_NUM"] for row in rows(section))


def test_counting_starts_before_the_command(sections):
    assert total(sections["command"]) == 77


def test_replay_is_exact(sections):
    [row] = rows(sections["replay"])
    counts = [value for name, value in row["values"].items() if name.isupper()]
    assert counts == [10, 11, 12, 13, 14]


def test_two_streams_hold_one_slot_and_agree(sections):
    [plan] = rows(sections["shared_plan"])
    assert {counter["name"]: (counter["slot"], counter["shared"]) for counter in plan["counters"]
            } == {"VSC_EOT_NUM": (1, True), "VSC_BUSY_CYCLES": (0, False)}
    assert total(sections["fast"]) == total(sections["slow"]) == 123456789012


def test_held_slots_cost_passes(sections):
    text, status = sections["crowded"]
    [row] = json_lines(text.splitlines()[-1])
    assert status == 0 and row["status"]["VSC_INPUT_TILES"] == "scaled"


def test_a_full_group_names_its_holders_and_leaves_nothing(sections):
    text, status = sections["full"]
    assert status == 1 and "group VSC is full" in text and text.count("perfcntr-cli (") == 3
    assert sections["refused_file"][1] == 1
    assert rows(sections["released"])[0]["counters"][0]["slot"] == 1


def test_a_stopped_reader_loses_samples_and_no_counts(sections):
    assert total(sections["stopped"]) == 555
    assert max(row.get("lost", 0) for row in rows(sections["stopped"])) >= 10


def test_under_sudo_the_command_is_the_users(sections):
    assert sections["sudo"] == (f"1000\n1000 105\nuser {sections['home'][0]}\n0\n1\n2", 0)
    assert sections["bad_sudo"][1] == 126 and "SUDO_UID" in sections["bad_sudo"][0]


def test_only_share_lets_the_command_measure(sections):
    assert sections["unshared"][1] == 1
    text, status = sections["share"]
    assert status == 0 and int(text.removeprefix("CP_ALWAYS_COUNT ")) > 0


@pytest.mark.parametrize("output, ending", [("removed", "removed"), ("one", "one_status")])
def test_what_was_measured_is_printed_when_the_device_goes(sections, output, ending):
    *data, error = sections[output][0].splitlines()
    assert json_lines(data[0])[0]["values"]["CP_ALWAYS_COUNT"] > 0
    assert error.startswith("perfcntr-cli: ") and sections[ending][1] == 1
