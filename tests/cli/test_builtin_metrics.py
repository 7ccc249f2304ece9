# SPDX-License-Identifier: MIT
"""The built-in metrics, presets and group files, on every chip."""

import json
import random
import re
from functools import cache

import pytest

from support import ROOT, cli_json

CHIPS = {chip["name"]: chip
         for chip in json.loads((ROOT / "registers/chips.json").read_text())["chips"]}
ONE_OF_EACH = ["a530", "a630", "a740", "a840"]
# Chips of one generation differ only in their number of SPs.
DISTINCT = sorted({(chip["generation"], chip["num_sp"]): name
                   for name, chip in CHIPS.items() if "num_sp" in chip}.values())
CONSTANTS = {"NUM_SP": 3, "MAX_FREQ": 7e8}


def device(chip, *options):
    return "--device", ",".join([f"sim:{chip}", "clock=virtual", *options])


@cache
def metrics_of(chip):
    return {row["name"]: row for row in cli_json("list", "metrics", *device(chip))}


def definitions(chip):
    generation = CHIPS[chip]["generation"]
    return "--defs", ROOT / f"registers/metrics/{generation}.xml", "--arch", generation


def expanded(chip, name):
    """A metric's formula over counters and constants alone."""
    def replace(match):
        return f"({expanded(chip, match[0])})" if match[0] in metrics_of(chip) else match[0]

    return re.sub(r"[A-Za-z][\w.]*", replace, metrics_of(chip)[name]["formula"])


def evaluate(chip, folder):
    """Returns random counts, and what the CLI makes of them."""
    generator = random.Random(chip)
    names = {name for metric in metrics_of(chip)
             for name in re.findall(r"[A-Z][\w.]*", expanded(chip, metric))} - set(CONSTANTS)
    counts = {name: generator.randrange(1, 10**9) for name in sorted(names)} | {"time": 0.37}
    path = folder / "counts.csv"
    path.write_text(",".join(counts) + "\n" + ",".join(map(str, counts.values())) + "\n")
    constants = [f"--set={name}={value}" for name, value in CONSTANTS.items()]
    return counts, cli_json("eval", path, *definitions(chip), *constants)[0]["values"]


def mesa(counts, a7xx):
    """Mesa's metrics with their faults mended, written apart from the definitions."""
    def n(name):
        return counts[name]

    def both(name):
        return n(name) + (n(f"BV_{name.split('_')[0]}.{name}") if a7xx else 0)

    t, cores = n("time"), CONSTANTS["NUM_SP"]
    top = t * CONSTANTS["MAX_FREQ"]
    units = 2 * cores if a7xx else cores
    clk, spb, prim = n("CP_ALWAYS_COUNT"), n("SP_BUSY_CYCLES"), n("TSE_INPUT_PRIM")
    busy = n("RBBM_STATUS_MASKED" if a7xx else "CP_BUSY_CYCLES")
    vert, tex = both("PC_VS_INVOCATIONS"), both("TP_OUTPUT_PIXELS")
    frag = n("SP_PIXELS") if a7xx else 4 * n("HLSQ_QUADS")
    ff, fh, fe = (4 * n(f"SP_FS_STAGE_{kind}_INSTRUCTIONS")
                  for kind in ("FULL_ALU", "HALF_ALU", "EFU"))
    vf, ve, vt = (4 * both(f"SP_VS_STAGE_{kind}_INSTRUCTIONS")
                  for kind in ("FULL_ALU", "EFU", "TEX"))
    wv = both("SP_ANY_EU_WORKING_VS_STAGE")
    wf, wc = n("SP_ANY_EU_WORKING_FS_STAGE"), n("SP_ANY_EU_WORKING_CS_STAGE")
    bt, bs, bx = (32 * n(f"UCHE_VBIF_READ_BEATS_{unit}") for unit in ("TP", "SP", "VFD"))
    rt, rs = 16 * n("UCHE_READ_REQUESTS_TP"), 16 * n("UCHE_READ_REQUESTS_SP")
    compressed = 32 * n("CMPDECMP_VBIF_READ_DATA")
    preemptions = n("CP_NUM_PREEMPTIONS") / 2
    accesses = {f"{space}_{kind}_instructions": 4 * n(f"SP_{prefix}_{suffix}")
                for space, prefix in (("global", "GM"), ("local", "LM"))
                for kind, suffix in (("load", "LOAD_INSTRUCTIONS"), ("atomic", "ATOMICS"),
                                     ("store", "STORE_INSTRUCTIONS"))}

    shares = {
        "gpu_utilization": busy / top,
        "shader_core_utilization": spb / (top * units),
        "shaders_busy": spb / (units * busy),
        "shaders_stalled": n("SP_NON_EXECUTION_CYCLES") / (units * busy),
        "texture_pipes_busy": n("TP_BUSY_CYCLES") / (units * busy),
        "texture_fetch_stall": both("SP_STALL_CYCLES_TP") / (units * (busy if a7xx else top)),
        "vertex_fetch_stall": both("PC_STALL_CYCLES_VFD") / (busy if a7xx else top * cores),
        "stalled_on_system_memory":
            n("UCHE_STALL_CYCLES_ARBITER") / (4 * busy if a7xx else top * cores),
        "instruction_cache_miss": both("SP_ICL1_MISSES") / both("SP_ICL1_REQUESTS"),
        "texture_l1_miss": both("TP_L1_CACHELINE_MISSES") / both("TP_L1_CACHELINE_REQUESTS"),
        "texture_l1_hit": 1 - n("TP_L1_CACHELINE_MISSES") / n("TP_L1_CACHELINE_REQUESTS"),
        "texture_l2_miss": bt / rt,
        "image_read_l2_hit": 1 - bt / rt,
        "global_buffer_read_l2_hit": 1 - bs / rs,
        "global_buffer_write_l2_hit": 1 - n("UCHE_EVICTS") / n("UCHE_WRITE_REQUESTS_SP"),
        "prims_trivially_rejected": n("TSE_TRIVAL_REJ_PRIM") / prim,
        "prims_clipped": n("TSE_CLIPPED_PRIM") / prim,
        "time_shading_vertices": wv / (wv + wf),
        "time_shading_fragments": (wf - wc) / (wv + wf),
        "time_compute": wc / (wv + wf),
        "shader_alu_capacity_utilized": (vf + ff + fh / 2) / ((128 if a7xx else 256) * spb),
        "time_alus_working": n("SP_ALU_WORKING_CYCLES") / (2 * spb),
        "time_efus_working": n("SP_EFU_WORKING_CYCLES") / (spb if a7xx else 2 * spb),
        "anisotropic_filtered": both("TP_OUTPUT_PIXELS_ANISO") / tex,
        "linear_filtered": both("TP_OUTPUT_PIXELS_BILINEAR") / tex,
        "nearest_filtered": both("TP_OUTPUT_PIXELS_POINT") / tex,
        "non_base_level_textures": 1 - both("TP_OUTPUT_PIXELS_ZERO_LOD") / tex,
        "lrz_pixels_killed": 1 - n("LRZ_VISIBLE_PIXEL_AFTER_LRZ") / n("LRZ_TOTAL_PIXEL"),
        "kernel_load_cycles": (busy - spb / units) / clk,
        "load_store_utilization": n("SP_LOAD_CONTROL_WORKING_CYCLES") / spb,
        "wave_context_occupancy": n("SP_WAVE_CONTEXTS") / (16 * n("SP_WAVE_CONTEXT_CYCLES")),
    }
    per_second = {
        "gpu_frequency": clk,
        "texture_l1_misses_per_second": n("TP_L1_CACHELINE_MISSES"),
        "pre_clipped_polygons_per_second": prim,
        "vertices_shaded_per_second": vert,
        "fragments_shaded_per_second": frag,
        "reused_vertices_per_second": both("PC_VERTEX_HITS"),
        "vertex_instructions_per_second": vf + ve,
        "fragment_instructions_per_second": ff + fh / 2 + fe,
        "fragment_alu_full_per_second": ff,
        "fragment_alu_half_per_second": fh,
        "fragment_efu_per_second": fe,
        "vertex_memory_read": bx,
        "sp_memory_read": bs,
        "texture_memory_read": bt + compressed,
        "preemptions_per_second": preemptions,
        "global_buffer_read": bs,
        "global_buffer_read_requested": rs,
        "global_image_compressed_read": compressed,
        "global_image_uncompressed_read": bt,
        "global_image_read_requested": rt,
    }
    plain = accesses | {
        "texture_l1_misses_per_pixel": both("TP_L1_CACHELINE_MISSES") / frag,
        "average_vertices_per_polygon": vert / prim,
        "average_polygon_area": frag / n("TSE_OUTPUT_VISIBLE_PRIM"),
        "alu_per_vertex": vf / vert,
        "efu_per_vertex": ve / vert,
        "alu_per_fragment": (ff + fh / 2) / frag,
        "efu_per_fragment": fe / frag,
        "textures_per_vertex": vt / vert,
        "textures_per_fragment": n("TP_OUTPUT_PIXELS") / frag,
        "average_bytes_per_fragment": bt / frag,
        "average_bytes_per_vertex": bx / vert,
        "average_preemption_delay":
            n("CP_PREEMPTION_REACTION_DELAY") / preemptions / (clk / t) * 1e6,
        "lrz_primitives_killed": n("LRZ_PRIM_KILLED_BY_LRZ"),
        "lrz_tiles_killed": n("LRZ_TILE_KILLED"),
        "bytes_actually_written": 64 * n("UCHE_EVICTS"),
        "bytes_write_requested": 16 * n("UCHE_WRITE_REQUESTS_SP"),
        "load_stores_per_cycle":
            sum(count for name, count in accesses.items() if "atomic" not in name) / spb,
    }
    if a7xx:
        rays = n("SP_RAY_QUERY_INSTRUCTIONS")
        shares["rtu_busy"] = n("SP_RTU_BUSY_CYCLES") / spb
        shares["bvh_fetch_stall"] = n("SP_SCH_STALL_CYCLES_RTU") / busy
        plain |= {
            "average_bvh_fetch_latency":
                n("SP_RTU_BVH_FETCH_LATENCY_CYCLES") / n("SP_RTU_BVH_FETCH_LATENCY_SAMPLES"),
            "ray_box_intersections_per_instruction": n("SP_RTU_RAY_BOX_INTERSECTIONS") / rays,
            "ray_triangle_intersections_per_instruction":
                n("SP_RTU_RAY_TRIANGLE_INTERSECTIONS") / rays,
        }
    return (plain | {name: 100 * share for name, share in shares.items()}
            | {name: count / t for name, count in per_second.items()})


@pytest.mark.parametrize("chip", ["a630", "a740", "a840"])
def test_values_agree_with_mesas_mended_formulas(chip, tmp_path):
    counts, values = evaluate(chip, tmp_path)
    unsliced = {re.sub("_(US|S|BE)_", "_", name): count for name, count in counts.items()}
    expected = mesa(unsliced, a7xx=chip != "a630")
    assert {name: values[name] for name in expected} == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("chip", ONE_OF_EACH)
def test_values_agree_with_pythons_arithmetic(chip, tmp_path):
    counts, values = evaluate(chip, tmp_path)
    known = counts | CONSTANTS
    expected = {name: eval(re.sub(r"[A-Za-z][\w.]*", lambda word: repr(float(known[word[0]])),
                                  expanded(chip, name))) for name in metrics_of(chip)}
    assert {name: values[name] for name in expected} == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("chip", ONE_OF_EACH)
def test_built_in_copy_is_the_shipped_file_and_explains_each_metric(chip):
    shipped = {row["name"]: row for row in cli_json("list", "metrics", *definitions(chip))}
    assert shipped == metrics_of(chip) and len(shipped) >= 30
    for name, metric in shipped.items():
        assert metric["category"] and metric["description"].endswith("."), name
        assert (metric["unit"] == "percent") == metric["formula"].startswith("100 "), name


@pytest.mark.parametrize("chip", ONE_OF_EACH)
def test_what_builds_on_an_unverified_metric_is_unverified(chip):
    doubted = {name for name, metric in metrics_of(chip).items() if metric["unverified"]}
    assert "sp_memory_read" in doubted
    assert {name for name, metric in metrics_of(chip).items()
            if doubted & set(re.findall(r"\w+", metric["formula"]))} <= doubted


@pytest.mark.parametrize("name", ["preemptions_per_second", "alu_per_vertex", "texture_l2_miss",
                                  "global_load_instructions"])
def test_a_scale_from_mesas_a7xx_set_is_unverified_before_a7xx(name):
    assert [metrics_of(chip)[name]["unverified"] for chip in ONE_OF_EACH] == [
        True, True, False, False]


def test_a_replaced_metric_is_replaced_inside_others():
    row, = cli_json("--expr=gpu_busy_cycles=CP_ALWAYS_COUNT/4", "--metric=gpu_busy",
                    *device("a630"))
    assert row["values"]["gpu_busy"] == 25


def test_a8xx_has_all_of_a7xxs_metrics():
    assert set(metrics_of("a840")) == set(metrics_of("a740"))


def assert_plausible(chip, rows):
    for row in rows:
        for name, value in row["values"].items():
            percent = metrics_of(chip).get(name, {}).get("unit") == "percent"
            assert value is not None and 0 <= value <= (100 if percent else 1e12), (name, row)


@pytest.mark.parametrize("chip", DISTINCT)
@pytest.mark.parametrize("workload", ["scene", "tuned"])
def test_every_metric_is_plausible_in_every_phase(chip, workload):
    rows = cli_json("--all", "--interval=250ms", "--count=16",
                    *device(chip, f"workload={workload}"))
    assert len(rows) == 16
    assert set(rows[0]["values"]) == set(metrics_of(chip))
    assert_plausible(chip, rows)


@pytest.mark.parametrize("chip", ["a505", "a610", "a735", "a810"])
def test_every_metric_is_plausible_in_the_shortest_and_emptiest_samples(chip):
    for plan in cli_json("plan", "--all", *device(chip)):
        selection = [f"--metric={name}" for name in plan["metrics"]]
        rows = cli_json(*selection, "--interval=100us", "--count=200", *device(chip))
        assert len(rows) == 200
        assert_plausible(chip, rows)


@pytest.mark.parametrize("chip", [
    pytest.param(chip, marks=[] if chip in ONE_OF_EACH else pytest.mark.deep) for chip in CHIPS])
def test_every_group_measures_in_one_pass_and_gives_metrics(chip):
    for group in (row["group"] for row in cli_json("list", "groups", *device(chip))):
        row, = cli_json("--group", group, "--duration=100ms", *device(chip))
        assert row["values"] and not row["status"], group
        assert_plausible(chip, [row])
        wanted = 5 if group == "SP" else 0 if group.startswith("BV_") else 1
        assert len(set(row["values"]) & set(metrics_of(chip))) >= wanted, group


@pytest.mark.parametrize("chip", ONE_OF_EACH)
def test_every_preset_measures_in_one_pass(chip):
    for preset in cli_json("list", "presets", *device(chip)):
        row, = cli_json("--preset", preset["name"], *device(chip))
        assert list(row["values"]) == preset["members"] and not row["status"]


@pytest.mark.parametrize("chip", ONE_OF_EACH)
def test_scene_is_texture_bound_in_one_phase_until_tuned(chip):
    def bound(workload):
        rows = cli_json("--metric=shader_stall_on_texture", "--interval=250ms", "--count=16",
                        *device(chip, f"workload={workload}"))
        return [row["row"] for row in rows if row["values"]["shader_stall_on_texture"] > 40]

    assert (bound("scene"), bound("tuned")) == ([8, 9, 10, 11, 12], [])


@pytest.mark.parametrize("chip", ONE_OF_EACH)
@pytest.mark.parametrize("file, name, builtin, scale", [
    ("STALLS", "Stalled on textures [%]", "shader_stall_on_texture", 1),
    ("MEMORY", "Vertex read bandwidth [MBytes/s]", "vertex_memory_read", 1e6),
    ("TEXTURES", "L2 miss ratio [%]", "texture_l2_miss", 1),
])
def test_likwid_groups_run_live_and_agree_with_the_built_ins(chip, file, name, builtin, scale):
    row, = cli_json("--defs", ROOT / f"registers/groups/{file}.txt", *device(chip))
    expected, = cli_json("--metric", builtin, *device(chip))
    assert len(row["values"]) == 5 and not row["status"]
    assert row["values"][name] * scale == pytest.approx(expected["values"][builtin])
