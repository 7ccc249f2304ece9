# SPDX-License-Identifier: MIT
"""Reading OProfile's event tables, through `list counters --events`."""

import re
import shutil

import pytest

from support import ROOT, cli, cli_json, need_shared

TOY = ROOT / "tests/data/oprofile/toy"
EVENT = "event:0x1 counters:0 um:zero name:A : text\n"
MASK = "name:zero type:mandatory default:0x0\n\t0x0 None\n"


def listed(path, *options, **run_options):
    return cli_json("list", "counters", "--events", path, *options, **run_options)


@pytest.fixture
def toy(tmp_path):
    return shutil.copytree(TOY, tmp_path / "toy")


def test_lists_includes_odd_spacing_and_masks():
    rows = [(row["name"], row["id"], row["slots"], row["description"], row["masks"])
            for row in listed(TOY / "chip/events")]
    assert rows == [
        ("CLOCKS", 0x3c, "any", "Clock cycles", ["0"]),
        ("RETIRED", 0xc0, "any", "Instructions retired", ["0"]),
        ("CACHE", 0x24, "0,1,2", "Cache accesses: hits and misses", ["hit", "miss"]),
        ("DIVIDES", 0x14, "0", "Divisions", ["0"]),
        ("MULTIPLIES", 0x12, "0", "Multiplications", ["0"]),
        ("SNOOPS", 0x29, "1,2", "", ["0x40", "0x80", "0x1", "0x2"]),
        ("CLOCKS", 0x3d, "2", "Hidden by the first of this name", ["0"]),
    ]


def test_includes_are_found_from_inside_the_folder():
    assert listed("events", cwd=TOY / "chip") == listed(TOY / "chip")


def test_lists_one_group():
    assert [row["name"] for row in listed(TOY / "grouped", "--group", "grp2")] == [
        "CYCLES", "PM_LOADS_GRP2", "PM_MISSES_GRP2"]
    assert "no group 'GRP9'" in cli("list", "counters", "--events", TOY / "grouped", "--group",
                                    "GRP9", status=1).stderr


def test_events_file_alone_loads_and_cycles_joins_no_other_group(tmp_path):
    rows = listed(shutil.copy(TOY / "grouped/events", tmp_path))
    assert [row["group"] for row in rows[:2]] == ["GRP0", "GRP1"]


@pytest.mark.parametrize("cpu", ["chip", "grouped"])
@pytest.mark.parametrize("resave", [
    lambda text: b"\xef\xbb\xbf" + text.replace(b"\n", b"\r\n"),
    lambda text: text.replace(b"\n", b"\r"),
    lambda text: text.replace(b"\n", b" \t\n\n  ").expandtabs(),
    lambda text: text.rstrip(),
], ids=["windows", "cr", "spaces", "no_last_newline"])
def test_resaved_files_read_the_same(toy, cpu, resave):
    for path in toy.glob("*/*"):
        path.write_bytes(resave(path.read_bytes()))
    assert listed(toy / cpu) == listed(TOY / cpu)


@pytest.mark.parametrize("file, text, message", [
    ("events", "\n" + EVENT.replace("um:", "mask:"), "events:2: expected a field"),
    ("events", "name:B " + EVENT, "events:1: name: is given twice"),
    ("events", EVENT.replace("0x1", "0x100000000"), "events:1: event: takes"),
    ("events", EVENT.replace("counters:0", "counters:0,64"), "events:1: counters: takes"),
    ("events", EVENT.replace("zero", "one"), "events:1: unit_masks has no mask 'one'"),
    ("events", "event:0x1 : text\n", "events:1: an event needs"),
    ("events", EVENT + "event:0x2 name:CUT_SH", "events:2: the file ends in the middle"),
    ("events", "# nothing\n", "holds no events"),
    ("events", "\x7fELF\0", "events:1: not UTF-8 text"),
    ("events", MASK, "events:1: expected a field such as event:, not 'type'"),
    ("events", "include:toy/absent\n", "chip/events:1: .*toy/absent/events: No such file"),
    ("events", "include:../toy/common\n", "events:1: include: takes ARCH/CPU"),
    ("../common/events", "\ninclude:toy/chip\n", "common/events:2: include loop"),
    ("unit_masks", "include:toy/chip\n", "unit_masks:1: include loop"),
    ("unit_masks", "\t0x1 Early\n", "unit_masks:1: an entry comes before"),
    ("unit_masks", MASK + "\t0x1 Second\n", "unit_masks:1: a mandatory mask takes one"),
    ("unit_masks", MASK.splitlines()[0], "unit_masks:1: mask zero has no entries"),
    ("unit_masks", MASK.replace("mandatory", "any"), "unit_masks:1: type: must be"),
    ("unit_masks", MASK.replace(":0x0", ":none"), "unit_masks:1: the default, none,"),
    ("unit_masks", MASK.replace("None", "extra:x n"), "unit_masks:2: extra: has the unknown"),
    ("event_mappings", "event:0x1 mmcr0:0\n", "event_mappings:1: mmcr1: needs"),
], ids=lambda value: value[-24:])
def test_bad_files_are_refused_with_their_line(toy, file, text, message):
    (toy / "chip" / file).write_text(text)
    result = cli("list", "counters", "--events", toy / "chip/events", status=1)
    assert re.search(message, result.stderr) and not result.stdout


@pytest.mark.parametrize("file, line, count, message", [
    ("events", EVENT, 32769, "at most 32768 events"),
    ("event_mappings", "event:1 mmcr0:0 mmcr1:0 mmcra:0\n", 32769, "at most 32768 events"),
    ("events", "#", 65537, "at most 65536 bytes"),
    ("events", "\n", 17 << 20, "at most 16 MiB"),
    ("events", "include:toy/common\n", 300, "at most 256 files"),
    ("unit_masks", MASK, 4097, "at most 4096 masks"),
], ids=["events", "mappings", "line", "size", "files", "masks"])
def test_limits_are_refused(toy, file, line, count, message):
    (toy / "chip" / file).write_text(line * count)
    assert message in cli("list", "counters", "--events", toy / "chip", status=1).stderr


def test_deep_includes_are_refused(toy):
    for depth in range(18):
        (toy / str(depth)).mkdir()
        (toy / f"{depth}/events").write_text(f"include:toy/{depth + 1}\n")
    assert "more than 16 deep" in cli("list", "counters", "--events", toy / "0", status=1).stderr


def test_the_table_is_not_overwritten_by_its_listing(toy):
    events = toy / "chip/events"
    cli("list", "counters", "--events", events, "-o", events, "--force", status=1)
    assert events.read_text() == (TOY / "chip/events").read_text()


def test_every_real_table_lists_its_events():
    root = need_shared("corpus/oprofile")

    def expected(path):
        for line in path.read_text(errors="replace").splitlines():
            if line.startswith("include:"):
                yield from expected(root / line[len("include:"):].strip() / "events")
            elif line.strip() and not line.startswith("#"):
                fields = dict(re.findall(r"(\w+):(\S+)", re.split(r"\s:", line)[0]))
                slots = fields.get("counters", "cpuid").replace("cpuid", "any")
                yield fields["name"], int(fields["event"], 16), slots

    paths = list(root.glob("*/*/events"))
    assert len(paths) > 30
    for path in paths:
        rows = [(row["name"], row["id"], row["slots"]) for row in listed(path)]
        assert rows == list(expected(path)), path
    assert listed(root / "ppc64/power5")[0]["group"] == "GRP1"
