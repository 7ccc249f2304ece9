# SPDX-License-Identifier: MIT
"""The bus metrics away from KGSL: in files, and on devices that lack their counters."""

import pytest

from support import cli, cli_json

METRICS = {"read_total", "write_total", "bus_busy"}
READS = "GBIF_AXI0_READ_DATA_TOTAL_BEATS"


# Qualcomm's figures for phases of 3DMark Steel Nomad Light on an a750 at 903 MHz, from a public
# report on a OnePlus 12: GB/s read and written, % Stalled on System Memory, and GPU % Bus Busy.
@pytest.mark.parametrize("traffic, stalled, busy", [
    (8.78, 1.08, 8.7), (20.85, 0.18, 18.2), (26.95, 9.53, 32.9), (49.37, 10.60, 53.3)])
def test_bus_busy_agrees_with_qualcomms_tool(tmp_path, traffic, stalled, busy):
    seconds, beats = 2, traffic * 1e9 / 32
    counts = {"time": seconds, "RBBM_STATUS_MASKED": 903e6 * seconds,
              "UCHE_STALL_CYCLES_ARBITER": stalled / 100 * 4 * 903e6 * seconds,
              READS: 0.4 * beats * seconds,
              "GBIF_AXI1_READ_DATA_TOTAL_BEATS": 0.3 * beats * seconds,
              "GBIF_AXI0_WRITE_DATA_TOTAL_BEATS": 0.2 * beats * seconds,
              "GBIF_AXI1_WRITE_DATA_TOTAL_BEATS": 0.1 * beats * seconds}
    path = tmp_path / "counts.csv"
    path.write_text(",".join(counts) + "\n" + ",".join(f"{n:.0f}" for n in counts.values()) + "\n")
    values = cli_json("eval", path, "--arch", "a750")[0]["values"]
    assert values["bus_busy"] == pytest.approx(busy, abs=0.1)
    assert (values["read_total"], values["write_total"]) == pytest.approx(
        (0.7e9 * traffic, 0.3e9 * traffic))


@pytest.mark.parametrize("chip, listed", [
    ("a530", set()), ("a630", set()), ("a660", METRICS), ("a710", METRICS), ("a830", METRICS)])
def test_a_chip_with_gbif_has_the_metrics_but_its_simulator_does_not(chip, listed):
    def names(*options):
        return {metric["name"] for metric in cli_json("list", "metrics", *options)}

    assert names("--arch", chip) & METRICS == listed
    assert not names("--device", f"sim:{chip}") & METRICS
    groups = {group["group"] for group in cli_json("list", "groups", "--device", f"sim:{chip}")}
    assert "SP" in groups and not groups & {"GBIF", "VBIF"}


@pytest.mark.parametrize("selection", [
    ["--metric", "bus_busy"], ["--group", "gbif"], ["--group", "VBIF"], ["--counter", READS],
    ["--expr", "twice=2*read_total"], ["--expr", f"beats={READS}"]])
def test_without_kgsl_the_bus_is_refused_with_the_reason(selection):
    assert "only KGSL offers" in cli("--device", "sim:a740", *selection, status=1).stderr


def test_a_file_from_an_unknown_chip_has_no_bus_width_until_it_is_given(tmp_path):
    path = tmp_path / "counts.csv"
    path.write_text(f"time,{READS},GBIF_AXI1_READ_DATA_TOTAL_BEATS\n2,100,300\n")
    options = ["eval", path, "--arch", "unknown-a8xx", "--metric", "read_total"]
    assert "needs BUS_BEAT_BYTES" in cli(*options, status=1).stderr
    assert cli_json(*options, "--set", "BUS_BEAT_BYTES=64")[0]["values"] == {"read_total": 12800}
