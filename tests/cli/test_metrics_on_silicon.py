# SPDX-License-Identifier: MIT
"""The built-in metrics on counts from a real a740 and a830, against the workloads' known sizes.

data/silicon.json holds the counts, and credits those who measured them.
"""

import csv
import json
import re
from functools import cache
from pathlib import Path

import pytest
from pytest import approx

from support import cli_json, need_shared

RUNS = json.loads((Path(__file__).parent / "data/silicon.json").read_text())["runs"]
TOP_CLOCKS = {"a740": 680e6, "a830": 1100e6}
WIDTHS = [128, 512, 2048]


@cache
def metrics_of(chip):
    return {row["name"]: row for row in cli_json("list", "metrics", "--arch", chip)}


def with_stand_ins(chip, counts):
    """Adds what the runs did not record. None of them used the binning pipe."""
    twins = {name: 0 for metric in metrics_of(chip).values()
             for name in re.findall(r"BV_[\w.]+", metric["formula"])}
    if chip == "a740" and "CP_BUSY_CYCLES" in counts:
        twins["RBBM_STATUS_MASKED"] = counts["CP_BUSY_CYCLES"]
    return twins | {"SP_CS_INVOCATIONS": 0} | counts


def evaluate(chip, rows, folder):
    path = folder / "counts.csv"
    with path.open("w") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)
    return cli_json("eval", path, "--arch", chip, f"--set=MAX_FREQ={TOP_CLOCKS[chip]}")


def softmax(row):
    """4 dispatches of 128 rows, with 256 invocations to a row, each over the same input.

    An element is loaded and stored once as 4 bytes, and takes one exp. An invocation that stores
    also takes one reciprocal. Only the widest input is too large to stay in the L2 cache.
    """
    width, seconds = WIDTHS[row], RUNS["softmax"]["rows"][row]["time"]
    elements = 4 * 128 * width
    missed = 1 if width == 2048 else 1 / 4
    return {
        "compute_invocations_per_second": approx(4 * 128 * 256 / seconds),
        "fragments_shaded": 0,
        "fragments_shaded_per_second": 0,
        "time_compute": approx(100, abs=0.01),
        "time_shading_fragments": 0,
        "time_shading_vertices": approx(0, abs=0.01),
        "fragment_efu_per_second": approx((elements + 4 * 128 * min(width, 256)) / seconds),
        "global_load_instructions": elements,
        "global_store_instructions": elements,
        "bytes_write_requested": 4 * elements,
        "bytes_actually_written": 4 * elements,
        "total_bytes_written": 4 * elements,
        "total_memory_write": approx(4 * elements / seconds),
        "total_bytes_read": 4 * elements * missed,
        "total_memory_read": approx(4 * elements * missed / seconds),
        "global_image_uncompressed_read": approx(4 * elements * missed / seconds),
        "global_image_read_requested": approx(4 * elements / seconds, rel=0.06),
        "texture_l2_miss": approx(100 * missed, abs=1.5),
        "image_read_l2_hit": approx(100 - 100 * missed, abs=1.5),
    }


def probe():
    """10.87 frames a second of 196,608 vertices, each of 8 attributes and 128 bytes, at 680 MHz.

    Its triangles are random in 768 x 768 pixels, so their mean area is 11/144 of that. Filling
    them keeps the GPU and all 12 shader units busy, and the vertices wait their turn.
    """
    vertices, area = 196608 * 10.87, 768 * 768 * 11 / 144
    return {name: approx(value, rel=0.002) for name, value in {
        "gpu_frequency": 680e6,
        "gpu_awake": 100,
        "gpu_busy": 100,
        "command_processor_busy": 100,
        "shaders_busy": 100,
        "shader_core_utilization": 100,
        "shader_unit_cycles": 12 * 680e6,
        "vertices_shaded": vertices,
        "vertices_shaded_per_second": vertices,
        "pre_clipped_polygons_per_second": vertices / 3,
        "average_vertices_per_polygon": 3,
        "attributes_per_vertex": 8,
        "average_bytes_per_vertex": 128,
        "vertex_memory_read": 128 * vertices,
    }.items()} | {
        "average_polygon_area": approx(area, rel=0.01),
        "fragments_shaded": approx(area * vertices / 3, rel=0.01),
        "fragments_shaded_per_second": approx(area * vertices / 3, rel=0.01),
        "vertex_fetch_stall": approx(0, abs=1),
        "vertex_decoder_stall": approx(0, abs=1),
    }


def game():
    """Every index of a draw is either shaded or reused."""
    counts, = RUNS["game"]["rows"]
    return {"reused_vertices_per_second":
            approx(counts["PC_IA_VERTICES"] - counts["PC_VS_INVOCATIONS"], rel=0.001)}


KNOWN = [
    *(("a830", "softmax", row, softmax(row)) for row in range(len(WIDTHS))),
    ("a830", "stride", 0, {"shader_core_utilization": approx(100, abs=1)}),
    ("a740", "probe", 0, probe()),
    ("a740", "game", 0, game()),
    ("a740", "idle", 0, {"gpu_awake": 0, "gpu_busy": 0, "command_processor_busy": 0,
                         "gpu_frequency": None}),
]
SHARED_MEMORY = ["local_load_instructions", "local_store_instructions"]


def values_of(chip, run, folder):
    rows = [with_stand_ins(chip, counts) for counts in RUNS[run]["rows"]]
    return [row["values"] for row in evaluate(chip, rows, folder)]


@pytest.mark.parametrize("chip, run, row, expected", KNOWN,
                         ids=[f"{run}{row}" for _, run, row, _ in KNOWN])
def test_metrics_give_the_known_size_of_the_workload(chip, run, row, expected, tmp_path):
    values = values_of(chip, run, tmp_path)[row]
    assert {name: values[name] for name in expected} == expected


@pytest.mark.parametrize("name", SHARED_MEMORY)
def test_each_further_element_takes_two_accesses_to_shared_memory(name, tmp_path):
    _, middle, wide = values_of("a830", "softmax", tmp_path)
    assert wide[name] - middle[name] == 2 * 4 * 128 * (2048 - 512)


def test_a_gpu_that_sleeps_has_the_clock_that_devfreq_showed(tmp_path):
    values, = values_of("a740", "loading", tmp_path)
    assert 348e6 <= values["gpu_frequency"] <= 680e6
    # Its busy cycles took no less time than at the fastest of those clocks.
    busy = RUNS["loading"]["rows"][0]["CP_BUSY_CYCLES"]
    assert 100 * busy / 680e6 <= values["gpu_busy"] <= values["gpu_awake"] <= 100 * busy / 348e6


def test_counters_read_a_moment_apart_give_no_negative_fragments(tmp_path):
    row, = evaluate("a830", [{"SP_PIXELS": 131072, "SP_CS_INVOCATIONS": 131200}], tmp_path)
    assert row["values"]["fragments_shaded"] == 0


@pytest.mark.parametrize("chip", ["a530", "a630", "a740", "a830"])
def test_exactly_the_metrics_checked_here_claim_to_be_measured(chip):
    checked = {name for owner, _, _, expected in KNOWN if owner == chip for name in expected}
    assert {name for name, metric in metrics_of(chip).items() if metric["basis"] == "silicon"} == (
        checked | set(SHARED_MEMORY if chip == "a830" else []))


def read(path):
    with path.open() as file:
        return list(csv.DictReader(file))


@pytest.mark.parametrize("run", RUNS)
def test_the_copied_counts_are_the_sources(run):
    source = read(need_shared(f"silicon/{RUNS[run]['file']}"))
    for counts in RUNS[run]["rows"]:
        assert counts in [{name: float(row[name]) for name in counts} for row in source]


def assert_possible(chip, rows, where):
    """Returns how many values of built-in metrics there were."""
    values = [(name, value) for row in rows for name, value in row["values"].items()
              if name in metrics_of(chip) and value is not None]
    clock = TOP_CLOCKS.get(chip, 1100e6) * 1.01
    # No phone's memory gives 100 GB/s, or takes 10 us to answer.
    ranges = {"percent": (-1, 101), "Hz": (100e6, clock), "bytes/s": (0, 100e9)}
    for name, value in values:
        low, high = ranges.get(metrics_of(chip)[name]["unit"], (0, 1e13))
        assert low <= value <= (1e-5 * clock if "latency" in name else high), (where, name)
    return len(values)


def test_no_file_of_real_counts_gives_an_impossible_value(tmp_path):
    paths = sorted(need_shared("silicon").rglob("*.csv"))
    assert len(paths) >= 15
    for path in paths:
        chip = next((chip for chip in ("a830", "a750") if chip in path.name),
                    "a650" if "a6xx" in path.name else "a740")
        seen = assert_possible(chip, cli_json("eval", path, "--arch", chip,
                                              f"--set=MAX_FREQ={TOP_CLOCKS.get(chip, 1e9)}"), path)
        assert seen or "vendor" in path.name, path
        if chip in TOP_CLOCKS and "vendor" not in path.name:
            rows = [with_stand_ins(chip, counts) for counts in read(path)]
            assert assert_possible(chip, evaluate(chip, rows, tmp_path), path) >= seen


@pytest.mark.parametrize("ticks, status", [(19211520, None), (19500000, "out_of_range")])
def test_a_share_may_pass_100_as_on_a_healthy_chip_but_not_by_more_than_1(ticks, status, tmp_path):
    row, = evaluate("a740", [{"time": 1, "RBBM_ALWAYS_ON": ticks}], tmp_path)
    assert row["status"].get("gpu_awake") == status
    assert row["values"]["gpu_awake"] == (None if status else approx(100.06))
