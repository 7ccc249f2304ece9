# SPDX-License-Identifier: MIT
"""The doctor, and its self-test on the library's simulator."""

import os
import re

import pytest

from support import CLI, cli


def self_test(spec, status):
    """Returns the lines of the checks that failed, by name."""
    text = cli("doctor", "--self-test", "--device", f"{spec},clock=virtual", status=status).stdout
    failures = dict(re.findall(r"^  FAIL  (group \w+|\w+) +(.*)", text, re.M))
    assert f" {len(failures)} failed, 0 skipped" in text
    assert "simulated, so the result says nothing about hardware" in text
    return failures


@pytest.mark.parametrize("chip", ["a530", "a630", "a740", "a840"])
def test_a_sound_gpu_passes(chip):
    assert self_test(f"sim:{chip}", 0) == {}


def test_under_share_it_examines_the_device_that_other_commands_would_use():
    text = cli("--device", "sim:a740", "--share", "-o", os.devnull, "--", CLI, "doctor",
               env={**os.environ, "PERFCNTR_DEVICE": "sim:a630"}).stdout
    assert "Using sim:a740" in text


# On a virtual clock, the clock check takes 250 ms, each of a530's 15 groups 20 ms, and sharing 40.
@pytest.mark.parametrize("fault, check, cause", [
    ("100ms:count:CP:0:1000000000", "clock", "4600.0 MHz"),
    ("105ms:reset", "clock", "reset"),
    ("255ms:steal:CP:7:9", "group CP", "stolen"),
    ("535ms:zero", "group VSC", "reset"),
    ("555ms:reset", "sharing", "reset"),
    ("705ms:reset", "stream", "reset"),
])
def test_each_check_catches_a_fault(fault, check, cause):
    failures = self_test(f"sim:a530,at={fault}", 1)
    assert list(failures) == [check] and cause in failures[check]


def slots_of_cp(fault, status):
    """Returns what the report says was read, by slot: a counter, and its count or status."""
    spec = f"sim:a530,clock=virtual,at=255ms:{fault}"
    text = cli("doctor", "--self-test", "--device", spec, status=status).stdout
    lines = re.search(r"group CP .*\n((?: +slot .*\n)+)", text)[1]
    return {int(slot): (name, value) for _, slot, name, value in map(str.split, lines.splitlines())}


def test_the_report_has_each_slots_count_or_why_it_has_none():
    less, more = (dict(slots_of_cp(f"count:CP:2:{events}", 0).values()) for events in (0, 4242))
    assert int(more.pop("CP_BUSY_CYCLES")) - int(less.pop("CP_BUSY_CYCLES")) == 4242
    assert len(more) == 6 and more == less
    read = slots_of_cp("steal:CP:7:9", 1)
    assert read.pop(7)[1] == "stolen" and all(value.isdigit() for _, value in read.values())


@pytest.mark.parametrize("spec, groups", [
    ("a530", {"HLSQ", "SP", "TP"}), ("a630", set()), ("a630,at=1ms:mute:VSC:0", {"VSC"})])
def test_the_report_names_selects_that_do_not_read_back(spec, groups):
    text = cli("doctor", "--self-test", "--device", f"sim:{spec},clock=virtual").stdout
    reports = re.findall(r"group (\w+) .*\n((?: +slot .*\n)+)", text)
    assert {group for group, slots in reports if "select not read back" in slots} == groups


def test_the_device_may_come_from_the_environment():
    text = cli("doctor", env=os.environ | {"PERFCNTR_DEVICE": "sim:a740"}).stdout
    assert "simulated a740 GPU" in text and "Self-test" not in text


@pytest.mark.parametrize("device, cause", [
    ("/dev/null", "not an Adreno's node"),
    ("/", "not a device node"),
    ("/no/such\033[2Jnode", "/no/such?[2Jnode: No such file"),
    ("sim:a999", "a999"),
])
def test_a_bad_device_is_named(device, cause):
    assert cause in cli("doctor", "--device", device, status=1).stderr
