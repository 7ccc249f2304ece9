# SPDX-License-Identifier: MIT
"""plan, for devices and for OProfile tables."""

import itertools
import json
import math
import random
import re

import pytest

from support import ROOT, cli, cli_json, need_shared

CHIPS = {"a530": "a5xx", "a630": "a6xx", "a740": "a7xx", "a830": "a8xx"}


def groups_of(generation):
    """Each group's usable slots, highest first, and how many countables it has."""
    table = json.loads((ROOT / f"registers/{generation}.json").read_text())
    return {group["name"]: ([slot for slot in reversed(range(group["num"]))
                             if slot not in group.get("reserved", [])],
                            len(table["countables"][group["countable_type"]]))
            for group in table["groups"]}


def check_slots(passes, groups):
    assert [entry["pass"] for entry in passes] == list(range(len(passes)))
    for entry in passes:
        for name, (usable, _) in groups.items():
            slots = [counter["slot"] for counter in entry["counters"] if counter["group"] == name]
            assert slots == usable[:len(slots)]


@pytest.mark.parametrize("chip", CHIPS)
def test_every_metric_is_in_one_pass_with_slots_from_the_top(chip):
    result = cli("plan", "--device", f"sim:{chip}", "--all", "--format", "json")
    passes = [json.loads(line) for line in result.stdout.splitlines()]
    metrics = cli_json("list", "metrics", "--device", f"sim:{chip}")
    assert result.stderr == ""
    assert sorted(name for entry in passes for name in entry["metrics"]) == sorted(
        metric["name"] for metric in metrics)
    check_slots(passes, groups_of(CHIPS[chip]))


@pytest.mark.parametrize("chip", CHIPS)
def test_a_group_takes_one_pass_and_all_of_it_no_more_than_it_must(chip):
    groups = groups_of(CHIPS[chip])
    for name, (usable, num_countables) in groups.items():
        selection = ("plan", "--device", f"sim:{chip}", "--group", name)
        assert len(cli_json(*selection)) == 1
        passes = cli_json(*selection, "--all", "--replay")
        assert len(passes) == math.ceil(num_countables / len(usable)), name
        check_slots(passes, groups)


def test_a_plan_that_rotates_leaves_slots_for_others():
    usable, _ = groups_of(CHIPS["a630"])["SP"]
    passes = cli_json("plan", "--device", "sim:a630", "--group", "SP", "--all")
    assert max(len(entry["counters"]) for entry in passes) <= math.ceil(len(usable) / 2)


def test_the_table_shows_counters_and_metrics():
    text = cli("plan", "--device", "sim:a630", "--metric", "time_alus_working").stdout
    assert re.search(r"SP +23 +SP_BUSY_CYCLES", text) and "time_alus_working" in text


@pytest.fixture
def table(tmp_path):
    def write(*events):
        (tmp_path / "unit_masks").write_text("name:zero type:mandatory default:0x0\n\t0x0 None\n")
        (tmp_path / "events").write_text("".join(
            f"event:{code:#x} counters:{slots} um:zero minimum:500 name:{name} : An event\n"
            for code, (name, slots) in enumerate(events)))
        return tmp_path / "events"
    return write


def plan_events(path, *names):
    passes = cli_json("plan", "--events", path, *(f"--counter={name}" for name in names))
    return [{counter["name"]: counter["slot"] for counter in entry["counters"]} for entry in passes]


def test_events_make_way_for_those_with_fewer_slots(table):
    path = table(("ANY", "0,1,2"), ("HIGH", "1,2"), ("TOP", "2"), ("TOP_TOO", "2"))
    assert plan_events(path, "ANY", "HIGH", "TOP", "ANY") == [{"ANY": 0, "HIGH": 1, "TOP": 2}]
    assert len(plan_events(path, "TOP", "TOP_TOO")) == 2


def test_events_take_commas(table):
    path = table(("ANY", "0,1,2"), ("HIGH", "1,2"), ("TOP", "2"))
    assert plan_events(path, "ANY,HIGH:500", "TOP") == [{"ANY": 0, "HIGH:500": 1, "TOP": 2}]


def test_a_bare_name_comes_from_the_group_that_saves_a_pass(table):
    path = table(("A_GRP1", "0"), ("B_GRP1", "1"), ("A_GRP2", "1"), ("C_GRP2", "0"))
    assert plan_events(path, "A", "C") == [{"A_GRP2": 1, "C_GRP2": 0}]
    assert len(plan_events(path, "A_GRP1", "C")) == len(plan_events(path, "B", "C")) == 2
    assert len(plan_events(path, "A:500:0:1:0", "B:500:0:1:0")) == 1
    assert len(plan_events(path, "A:500:0:1:0", "B")) == 2


@pytest.mark.parametrize("words, status, message", [
    (("--counter", "CYCLE"), 1, "did you mean CYCLES"),
    (("--group", "SP"), 2, "--counter"),
    (("--counter", "CYCLES", "--format", "html"), 2, "json"),
])
def test_bad_event_selections_are_refused(table, words, status, message):
    assert message in cli("plan", "--events", table(("CYCLES", "0")), *words, status=status).stderr


def test_power5_takes_the_fewest_groups_that_cover_the_events():
    path = need_shared("corpus/oprofile/ppc64/power5/events")
    groups = {}
    for name, group in re.findall(r"name:(\w+)_GRP(\d+) ", path.read_text()):
        groups.setdefault(group, set()).add(name)
    chance = random.Random(5)
    for _ in range(15):
        pool = set().union(*chance.sample(list(groups.values()), 4))
        wanted = set(chance.sample(sorted(pool), 8))
        useful = {frozenset(group & wanted) for group in groups.values()}
        fewest = next(count for count in range(1, 5) if any(
            wanted == set().union(*choice) for choice in itertools.combinations(useful, count)))
        passes = plan_events(path, *sorted(wanted))
        assert len(passes) == fewest
        assert all(len({name.rpartition("_GRP")[2] for name in entry}) == 1 for entry in passes)


def test_foreign_metrics_are_left_out_and_the_rest_keep_their_order(tmp_path):
    (tmp_path / "mixed.xml").write_text("<a6xx>\n" + "".join(
        f'<metric name="theirs{i}" expr="SQ_WAVES+{i}"></metric>\n'
        f'<metric name="ours{i}" expr="SP_BUSY_CYCLES+{i}"></metric>\n'
        for i in range(200)) + "</a6xx>")
    result = cli("plan", "--device", "sim:a630", "--defs", tmp_path / "mixed.xml", "--format=json")
    assert json.loads(result.stdout)["metrics"] == [f"ours{i}" for i in range(200)]
    assert "left out: 195 more" in result.stderr
