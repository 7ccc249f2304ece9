# SPDX-License-Identifier: MIT
"""perfcntr-cli list."""

import os

import pytest

from support import ROOT, cli, cli_json

TOY = ROOT / "tests/data/oprofile/toy/chip"


def listed(subject, chip, *options):
    return cli_json("list", subject, "--device", f"sim:{chip}", *options)


@pytest.mark.parametrize("chip, groups, slots, reserved, largest_id, last_register", [
    ("a530", 15, 94, {"CP", "RBBM", "SP"}, 64, 0xf17),
    ("a630", 15, 121, {"CP", "SP"}, 84, 0xbe15),
    ("a740", 28, 196, {"CP"}, 150, 0xb621),
    ("a840", 28, 210, {"CP"}, 204, 0xb633),
])
def test_tables_have_upstreams_sizes(chip, groups, slots, reserved, largest_id, last_register):
    group_rows, slot_rows = listed("groups", chip), listed("slots", chip)
    counter_rows = listed("counters", chip)
    assert len(group_rows) == groups
    assert len(slot_rows) == sum(row["slots"] for row in group_rows) == slots
    assert len(counter_rows) == sum(row["counters"] for row in group_rows)
    assert {(row["group"], row["slot"]) for row in slot_rows if row["reserved"]} == {
        (group, 0) for group in reserved}
    assert max(row["id"] for row in counter_rows) == largest_id
    assert max(max(row["select"], row["hi"]) for row in slot_rows) == last_register


@pytest.mark.parametrize("chip, group, select, lo", [
    ("a530", "CP", 0xbb1, 0x3a2), ("a630", "CP", 0x8d1, 0x402),
    ("a740", "BV_SP", 0xae99, 0x42c), ("a840", "BV_VPC", 0x9697, 0x34a),
])
def test_slots_give_their_registers(chip, group, select, lo):
    assert listed("slots", chip, "--group", group.lower())[1] == {
        "group": group, "slot": 1, "select": select, "lo": lo, "hi": lo + 1, "reserved": False,
        "used": False, "counter": None, "holders": None, "unverifiable": False}


def test_counters_of_several_groups():
    rows = listed("counters", "a840", "--group", "SP", "--group", "BV_SP")
    assert [(row["group"], row["name"], row["unit"]) for row in rows if row["id"] == 2] == [
        (group, "SP_ALU_WORKING_CYCLES", "cycles") for group in ("SP", "BV_SP")]


def test_metrics_of_a_group_include_those_that_read_it_indirectly():
    names = {row["name"] for row in listed("metrics", "a630", "--group", "HLSQ")}
    assert {"fragments_shaded", "alu_per_fragment"} <= names and "gpu_frequency" not in names


def test_words_search_names_descriptions_and_formulas():
    def found(subject, *words):
        return [row["name"] for row in listed(subject, "a630", *words)]

    assert found("metrics", "ICL1_misses") == ["instruction_cache_miss"]
    assert found("metrics", "mediump") == ["fragment_alu_half_per_second"]
    assert found("metrics", "texture_l?_miss") == ["texture_l1_miss", "texture_l2_miss"]
    assert found("counters", "icl1") == ["SP_ICL1_REQUESTS", "SP_ICL1_MISSES"]
    assert found("counters", "icl1", "MISSES") == ["SP_ICL1_MISSES"]
    assert [row["name"] for row in cli_json("list", "counters", "--events", TOY, "division")] == [
        "DIVIDES"]


def test_metrics_table_explains_each():
    text = cli("list", "metrics", "--device", "sim:a630").stdout
    assert "gpu_frequency [Hz]\n    CP_ALWAYS_COUNT / time\n    The average core clock" in text
    assert "sp_memory_read [bytes/s] (unverified)\n" in text
    assert max(map(len, text.splitlines())) <= 100


def test_metrics_of_a_file_need_no_gpu_and_stay_text(tmp_path):
    path = tmp_path / "own.xml"
    path.write_text('<gfx1><metric name=Hit expr=A/B descr="red \x1b[31m"></metric></gfx1>\n'
                    '<gfx2><metric name=Miss expr=1-A/B ></metric></gfx2>\n')
    rows = cli_json("list", "metrics", "--defs", path, "--arch", "gfx2")
    assert [(row["name"], row["formula"]) for row in rows] == [("Miss", "1-A/B")]
    assert "red ?[31m" in cli("list", "metrics", "--defs", path, "--arch", "gfx1").stdout


def test_arch_names_a_chip_as_it_does_for_eval():
    rows = cli_json("list", "metrics", "--arch", "a740", "--group", "RBBM")
    assert rows == listed("metrics", "a740", "--group", "RBBM")
    assert "gpu_utilization" in [row["name"] for row in rows]


def test_presets_and_a_groups_default():
    assert [row["name"] for row in listed("presets", "a530")] == [
        "overview", "compute", "memory", "texture", "geometry", "shaders", "fragments"]
    assert listed("presets", "a740", "--group", "BV_VFD")[0]["members"][0] == (
        "BV_VFD.VFD_BUSY_CYCLES")


def test_devices_include_each_simulated_chip():
    rows = {row["device"]: row for row in cli_json("list", "devices")}
    assert rows["sim:a702"]["generation"] == "a6xx" and rows["sim:a702"]["simulated"]
    assert not rows["sim:a702"]["default"]
    assert cli_json("list", "devices", "--device", "sim:a702,seed=3") == [rows["sim:a702"]]


def test_device_comes_from_the_environment():
    rows = cli_json("list", "groups", env=os.environ | {"PERFCNTR_DEVICE": "sim:a740"})
    assert rows == listed("groups", "a740")


@pytest.mark.parametrize("arguments, status, message", [
    ("things", 2, "choose from devices|groups|"),
    ("groups --events file", 2, "--events goes with"),
    ("slots --defs file", 2, "go with 'list metrics'"),
    ("devices --group SP", 2, "--group does not go with"),
    ("processes --device sim", 2, "--device does not go with"),
    ("groups SP --device sim", 2, "only metrics and counters can be searched"),
    ("metrics zebra --device sim", 1, "none of the metrics matches 'zebra'"),
    ("counters icl1 --group TP --device sim", 1, "none of the counters matches"),
    ("groups --device sim --format html", 2, "table, csv or json"),
    ("counters --device sim --group UCH", 1, "did you mean UCHE?"),
    ("counters --device sim:a999", 1, "a999"),
    ("counters --events absent", 1, "absent: No such file"),
])
def test_bad_requests_get_a_message_and_no_output(arguments, status, message):
    result = cli("list", *arguments.split(), status=status)
    assert message in result.stderr and not result.stdout


def test_one_argument_may_hold_several_words():
    assert [row["name"] for row in cli_json("list", "counters", "sp_ starved tp", "--group=SP",
                                            "--arch=a740")] == ["SP_LOW_EFFICIENCY_STARVED_BY_TP"]


def test_a_chips_tables_need_no_device():
    for subject in "groups", "counters", "presets":
        assert cli_json("list", subject, "--arch=a830") == cli_json("list", subject,
                                                                    "--device=sim:a830")
    assert "a999" in cli("list", "metrics", "--arch=a999", status=1).stderr
