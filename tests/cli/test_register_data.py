# SPDX-License-Identifier: MIT
"""The importer and the generators in registers/."""

import json
import shutil
import sys

import pytest

from support import ROOT, need_shared, run

REGISTERS = ROOT / "registers"

XML = """<database xmlns="http://nouveau.freedesktop.org/">
<import file="adreno/a6xx.xml"/>
<enum name="ids">
  <value value="0x10" name="A7XX_PERF_G_LATE"/>
  <value value="1" name="PERF_G_EARLY"/>
  <value value="2" name="G_GONE" variants="A6XX"/>
</enum>
<domain name="OTHER"><reg32 offset="1" name="G_0_SEL"/></domain>
<domain name="A6XX">
  <array offset="0x100" name="SEL" stride="1" length="2" variants="A6XX"/>
  <array offset="0x200" name="SEL" stride="1" length="4" variants="A7XX-"/>
  <array offset="0x300" name="SEL_1" stride="1" length="4"/>
  <array offset="1024" name="COUNT" stride="2" length="2" variants="A6XX-A7XX"/>
  <reg32 offset="0x10" name="G_0_SEL"/><reg32 offset="0x12" name="G_0_LO"/>
  <reg32 offset="0x11" name="G_0_HI"/>
</domain></database>"""
ARRAYS = {"name": "G", "num": 2, "select": "SEL", "counter": "COUNT", "countable_type": "ids"}


def script(path, *args, **options):
    return run(sys.executable, "-B", path, *args, **options)


def imported(folder, group, chip="A7XX", **options):
    (folder / "a6xx.xml").write_text(XML)
    (folder / "groups.json").write_text(json.dumps({"chip": chip, "groups": [group]}))
    return script(REGISTERS / "import_upstream.py", folder / "groups.json", **options)


def test_importer_resolves_arrays_variants_and_slices(tmp_path):
    group = ARRAYS | {"select_offset": 2, "slice_select": ["SEL_1"], "reserved": [0]}
    table = json.loads(imported(tmp_path, group).stdout)
    assert table["groups"] == [group | {"slots": [
        {"select": "0x202", "lo": "0x400", "hi": "0x401", "slice_select": ["0x302"]},
        {"select": "0x203", "lo": "0x402", "hi": "0x403", "slice_select": ["0x303"]}]}]
    assert list(table["countables"]["ids"].items()) == [("G_EARLY", 1), ("G_LATE", 16)]


def test_importer_does_not_assume_that_hi_follows_lo(tmp_path):
    group = {"name": "G", "num": 1, "select": "G_{}_SEL", "counter_lo": "G_{}_LO",
             "counter_hi": "G_0_HI", "countable_type": "ids"}
    assert json.loads(imported(tmp_path, group).stdout)["groups"][0]["slots"] == [
        {"select": "0x10", "lo": "0x12", "hi": "0x11"}]


@pytest.mark.parametrize("change, chip, message", [
    ({"num": 3}, "A7XX", "array COUNT has no element 2"),
    ({}, "A8XX", "register COUNT has 0 definitions"),
    ({"countable_type": "none"}, "A7XX", "no enum none"),
    ({}, "Adreno", "not a generation"),
])
def test_importer_names_what_does_not_resolve(tmp_path, change, chip, message):
    assert message in imported(tmp_path, ARRAYS | change, chip, status=1).stderr


@pytest.mark.parametrize("generation", ["a5xx", "a6xx", "a7xx", "a8xx"])
def test_tables_are_what_the_importer_gives(generation):
    upstream = need_shared(f"adreno/{generation}_perfcntrs.json")
    result = script(REGISTERS / "import_upstream.py", upstream, "--release", "7.3.8")
    assert result.stdout == (REGISTERS / f"{generation}.json").read_text()


def test_importer_reads_a2xx():
    result = script(REGISTERS / "import_upstream.py", need_shared("adreno/a2xx_perfcntrs.json"))
    groups = json.loads(result.stdout)["groups"]
    assert (len(groups), sum(len(group["slots"]) for group in groups)) == (13, 41)
    assert {group["name"] for group in groups for slot in group["slots"]
            if int(slot["hi"], 16) < int(slot["lo"], 16)} == {"TCR", "TP0", "TCM", "TCF"}


@pytest.mark.parametrize("generator, file, old, new, message", [
    ("tables", "chips.json", "0x05000600", "0x05000500", "chip id 0x5000500 is used twice"),
    ("tables", "chips.json", "0x05000600", "0x05000601", "a506: needs ids with the revision"),
    ("tables", "chips.json", '["HLSQ", "TP"', '["HLSQ", "PT"', "names PT, which is not a group"),
    ("tables", "chips.json", '"LRZ", "BV_HLSQ", "BV_TSE", "BV_RAS", "BV_LRZ"]',
     '"BV_HLSQ", "BV_TSE", "BV_RAS"]', "a7xx: select 0x"),
    ("tables", "a7xx.json", '"a7xx_ufc_perfcounter_select",', '"a7xx_cp_perfcounter_select",',
     "they must be twins and come last"),
    ("tables", "chips.json", '["HLSQ", "SP"', '["HLSQ", "PS"', "write_only_selects names PS"),
    ("tables", "a5xx.json", '"num": 8', '"num": 9', "a5xx CP: num and slots disagree"),
    ("builtins", "metrics/common.xml", "RB_Z_FAIL", "RB_FAIL", "RB_FAIL is not a counter"),
    ("builtins", "metrics/a5xx.xml", "RBBM_STATUS_MASKED", "gpu_busy", "is a cycle"),
    ("builtins", "metrics/common.xml", "lrz_tiles_killed", "lrz_tile_killed", "is used twice"),
    ("builtins", "presets.json", '"VSC": [', '"VSC": ["VSC_EOT_NUM", ', "VSC needs 3 slots"),
])
def test_generators_refuse_inconsistent_data(tmp_path, generator, file, old, new, message):
    folder = shutil.copytree(REGISTERS, tmp_path / "registers")
    (folder / file).write_text((folder / file).read_text().replace(old, new, 1))
    assert message in script(folder / f"gen_{generator}.py", tmp_path / "out.c", status=1).stderr
    assert not (tmp_path / "out.c").exists()


def test_metrics_page_is_current(tmp_path):
    page = ROOT / "docs/metrics.md"
    script(REGISTERS / "gen_docs.py", shutil.copy(page, tmp_path))
    assert (tmp_path / page.name).read_text() == page.read_text(), "run registers/gen_docs.py"
