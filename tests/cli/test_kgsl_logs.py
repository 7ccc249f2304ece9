# SPDX-License-Identifier: MIT
"""Our a8xx tables against what KGSL reported on a real phone."""

import json
import re

import pytest

from support import ROOT, cli_json, need_shared


@pytest.fixture(scope="module")
def logs():
    return "\n".join(path.read_text() for path in sorted(need_shared("corpus/adreno").iterdir()))


def listing(what, group):
    return cli_json("list", what, "--device", "sim:a830", "--group", group)


def test_names_have_the_same_group_and_id(logs):
    kgsl_ids = json.loads((ROOT / "registers/chips.json").read_text())["kgsl_groups"]
    selected = set(re.findall(r"(\w+) +gid=(\w+) selector=(\d+) +(\w+)", logs))
    assert len(selected) == 6
    for group, kgsl_id, selector, name in selected:
        ids = {counter["name"]: counter["id"] for counter in listing("counters", group)}
        assert (kgsl_ids[group], ids[name]) == (int(kgsl_id, 16), int(selector))


def test_kgsl_hands_out_our_registers_from_the_top(logs):
    granted = {"SP": set(), "UCHE": set()}
    for group, lo, hi in re.findall(r"\[GET\] ([A-Z]+)_.* reg_low=(\w+) reg_high=(\w+)", logs):
        granted[group].add((int(lo, 16), int(hi, 16)))
    for group, registers in granted.items():
        ours = [(slot["lo"], slot["hi"]) for slot in listing("slots", group)]
        assert len(registers) == 3 and registers <= set(ours)
        assert max(registers) == ours[-1]


def test_sp_has_as_many_slots(logs):
    assert len(listing("slots", "SP")) == int(re.search(r"max_counters=(\d+)", logs)[1])
