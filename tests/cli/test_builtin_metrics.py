# SPDX-License-Identifier: MIT
"""The built-in metrics, presets and group files, on every chip."""

import json
import random
import re
from functools import cache

import pytest

from support import ROOT, cli, cli_json

CHIPS = {chip["name"]: chip
         for chip in json.loads((ROOT / "registers/chips.json").read_text())["chips"]}
ONE_OF_EACH = ["a530", "a630", "a740", "a840"]
# Chips of one generation differ only in their number of SPs, and in having BV groups.
DISTINCT = sorted({(chip["generation"], chip["num_sp"], chip.get("bv_groups")): name
                   for name, chip in CHIPS.items() if "num_sp" in chip}.values())
CONSTANTS = {"NUM_SP": 3, "MAX_FREQ": 7e8}
WHOLES = dict.fromkeys([
    "SP_BUSY_CYCLES", "SP_ICL1_REQUESTS", "SP_ANY_EU_WORKING_FS_STAGE", "SP_PIXELS",
    "TP_L1_CACHELINE_REQUESTS", "TP_OUTPUT_PIXELS", "UCHE_READ_REQUESTS_TP", "LRZ_TOTAL_PIXEL",
    "UCHE_READ_REQUESTS_SP", "TSE_INPUT_PRIM", "BV_TSE.TSE_INPUT_PRIM", "VFD_BUSY_CYCLES",
    "VPC_BUSY_CYCLES", "VSC_BUSY_CYCLES", "RB_BUSY_CYCLES", "RAS_8X4_TILES", "CCU_COLOR_BLOCKS",
    "CCU_DEPTH_BLOCKS", "RBBM_ALWAYS_ON"], 5) | {
    "CP_BUSY_CYCLES": 20, "RBBM_STATUS_MASKED": 20, "CP_ALWAYS_COUNT": 50}


def unsliced(name):
    return re.sub("_(US|S|FE|BE)_", "_", name)


def device(chip, *options):
    return "--device", ",".join([f"sim:{chip}", "clock=virtual", *options])


@cache
def listed(chip):
    return {row["name"]: row for row in cli_json("list", "metrics", *device(chip))}


@cache
def metrics_of(chip):
    return {name: row for name, row in listed(chip).items() if not row["absent"]}


def definitions(chip):
    generation = CHIPS[chip]["generation"]
    return "--defs", ROOT / f"registers/metrics/{generation}.xml", "--arch", generation


def expanded(chip, name):
    """A metric's formula over counters and constants alone."""
    def replace(match):
        return f"({expanded(chip, match[0])})" if match[0] in metrics_of(chip) else match[0]

    return re.sub(r"[A-Za-z][\w.]*", replace, metrics_of(chip)[name]["formula"])


def evaluate(chip, folder, scale=1):
    """Returns random counts, and what the CLI makes of them."""
    generator = random.Random(chip)
    names = {name for metric in metrics_of(chip)
             for name in re.findall(r"[A-Z][\w.]*", expanded(chip, metric))} - set(CONSTANTS)
    # Within a tenth of each other, and too small beside their wholes to put a share out of range.
    counts = {name: generator.randrange(9 * 10**5, 10**6) * WHOLES.get(unsliced(name), 1) * scale
              for name in sorted(names)} | {"time": 0.37 * scale}
    path = folder / "counts.csv"
    path.write_text(",".join(counts) + "\n" + ",".join(map(str, counts.values())) + "\n")
    constants = [f"--set={name}={value}" for name, value in CONSTANTS.items()]
    return counts, cli_json("eval", path, *definitions(chip), *constants)[0]["values"]


def mesa(counts, a7xx):
    """Mesa's metrics, mended where it or real chips show a fault; not from the definitions."""
    def n(name):
        return counts[name]

    def both(name):
        return n(name) + (n(f"BV_{name.split('_')[0]}.{name}") if a7xx else 0)

    t, cores = n("time"), CONSTANTS["NUM_SP"]
    top = t * CONSTANTS["MAX_FREQ"]
    units = 2 * cores if a7xx else cores
    clk, spb, prim = n("CP_ALWAYS_COUNT"), n("SP_BUSY_CYCLES"), n("TSE_INPUT_PRIM")
    busy = n("RBBM_STATUS_MASKED" if a7xx else "CP_BUSY_CYCLES")
    awake = n("RBBM_ALWAYS_ON") / 19.2e6 if a7xx else t
    vert, tex = both("PC_VS_INVOCATIONS"), n("TP_OUTPUT_PIXELS")
    frag = n("SP_PIXELS") - n("SP_CS_INVOCATIONS") if a7xx else 4 * n("HLSQ_QUADS")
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
    accesses["global_load_instructions"] += 4 * n("TP_QUADS_BUFFER")

    shares = {
        "gpu_utilization": busy / top,
        "shader_core_utilization": spb / (top * units),
        "shaders_busy": spb / (units * busy),
        "shaders_stalled": n("SP_NON_EXECUTION_CYCLES") / (units * busy),
        "texture_pipes_busy": n("TP_BUSY_CYCLES") / (units * busy),
        "texture_fetch_stall": both("SP_STALL_CYCLES_TP") / (units * busy),
        "stalled_on_system_memory": n("UCHE_STALL_CYCLES_ARBITER") / (4 * busy if a7xx else busy),
        "instruction_cache_miss": both("SP_ICL1_MISSES") / both("SP_ICL1_REQUESTS"),
        "texture_l1_miss": n("TP_L1_CACHELINE_MISSES") / n("TP_L1_CACHELINE_REQUESTS"),
        "texture_l1_hit": 1 - n("TP_L1_CACHELINE_MISSES") / n("TP_L1_CACHELINE_REQUESTS"),
        "texture_l2_miss": bt / rt,
        "image_read_l2_hit": 1 - bt / rt,
        "global_buffer_read_l2_hit": 1 - bs / rs,
        "prims_trivially_rejected": n("TSE_TRIVAL_REJ_PRIM") / prim,
        "prims_clipped": n("TSE_CLIPPED_PRIM") / prim,
        "time_shading_vertices": wv / (wv + wf),
        "time_shading_fragments": (wf - wc) / (wv + wf),
        "time_compute": wc / (wv + wf),
        "shader_alu_capacity_utilized": (vf + ff + fh / 2) / ((128 if a7xx else 256) * spb),
        "time_alus_working": n("SP_ALU_WORKING_CYCLES") / (2 * spb),
        "time_efus_working": n("SP_EFU_WORKING_CYCLES") / (spb if a7xx else 2 * spb),
        "anisotropic_filtered": n("TP_OUTPUT_PIXELS_ANISO") / tex,
        "linear_filtered": n("TP_OUTPUT_PIXELS_BILINEAR") / tex,
        "nearest_filtered": n("TP_OUTPUT_PIXELS_POINT") / tex,
        "non_base_level_textures": 1 - n("TP_OUTPUT_PIXELS_ZERO_LOD") / tex,
        "lrz_pixels_killed": 1 - n("LRZ_VISIBLE_PIXEL_AFTER_LRZ") / n("LRZ_TOTAL_PIXEL"),
        "kernel_load_cycles": (busy - spb / units) / clk * awake / t,
        "load_store_utilization": n("SP_LOAD_CONTROL_WORKING_CYCLES") / spb,
        "wave_context_occupancy": n("SP_WAVE_CONTEXTS") / (16 * n("SP_WAVE_CONTEXT_CYCLES")),
    }
    per_second = {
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
        "global_buffer_read_requested": rs,
        "global_image_compressed_read": compressed,
        "global_image_uncompressed_read": bt,
        "global_image_read_requested": rt,
    }
    plain = accesses | {
        "gpu_frequency": clk / awake,
        "texture_l1_misses_per_pixel": n("TP_L1_CACHELINE_MISSES") / frag,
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
            n("CP_PREEMPTION_REACTION_DELAY") / preemptions / (clk / awake) * 1e6,
        "lrz_primitives_killed": n("LRZ_PRIM_KILLED_BY_LRZ"),
        "lrz_tiles_killed": n("LRZ_TILE_KILLED"),
        "bytes_write_requested": 16 * n("UCHE_WRITE_REQUESTS_SP"),
        "load_stores_per_cycle":
            sum(count for name, count in accesses.items() if "atomic" not in name) / spb,
    }
    if a7xx:
        rays = n("SP_RAY_QUERY_INSTRUCTIONS")
        shares["rtu_busy"] = n("SP_RTU_BUSY_CYCLES") / spb
        shares["bvh_fetch_stall"] = n("SP_SCH_STALL_CYCLES_RTU") / (units * busy)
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
    expected = mesa({unsliced(name): count for name, count in counts.items()}, a7xx=chip != "a630")
    assert {name: values[name] for name in expected} == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("chip", ONE_OF_EACH)
def test_values_agree_with_pythons_arithmetic(chip, tmp_path):
    counts, values = evaluate(chip, tmp_path)
    known = counts | CONSTANTS
    expected = {name: eval(re.sub(r"[A-Z][\w.]*|time", lambda word: repr(float(known[word[0]])),
                                  expanded(chip, name))) for name in metrics_of(chip)}
    assert {name: values[name] for name in expected} == pytest.approx(expected, rel=1e-12)


@pytest.mark.parametrize("chip", ONE_OF_EACH)
def test_built_in_copy_is_the_shipped_file_and_explains_each_metric(chip):
    shipped = {row["name"]: row for row in cli_json("list", "metrics", *definitions(chip))}
    # Only the built-in copy has a basis, since a file's formula may have been changed.
    assert shipped == {name: row | {"basis": None} for name, row in listed(chip).items()}
    assert len(shipped) >= 30
    for name, metric in shipped.items():
        assert metric["category"] and metric["description"].endswith("."), name
    for name, metric in metrics_of(chip).items():
        assert (metric["unit"] == "percent") == metric["formula"].startswith(("100 ", "gpu_awake"))
        assert metric["basis"] in ("silicon", "vendor", "mesa", "names"), name


@pytest.mark.parametrize("chip", ONE_OF_EACH)
def test_twice_the_counts_in_twice_the_time_double_an_amount_and_keep_a_ratio(chip, tmp_path):
    (_, once), (_, twice) = evaluate(chip, tmp_path), evaluate(chip, tmp_path, scale=2)
    for name, metric in metrics_of(chip).items():
        growths = [1] if metric["unit"] in ("percent", "Hz", "1/s", "bytes/s") else [1, 2]
        assert round(twice[name] / once[name], 9) in growths, name


@pytest.mark.parametrize("chip", ONE_OF_EACH)
def test_neither_a_busier_unit_nor_a_slower_run_is_better(chip):
    for name, metric in listed(chip).items():
        if re.search("busy|working|utiliz|occupancy|awake", name):
            assert metric["better"] != "higher", name
        if metric["unit"].endswith("/s"):
            assert metric["better"] != "lower", name


def test_a_name_has_one_description_on_every_generation():
    meanings = {(name, row["description"], row["unit"], row["better"])
                for chip in ONE_OF_EACH for name, row in listed(chip).items()}
    assert len(meanings) == len({name for name, *_ in meanings})


@pytest.mark.parametrize("chip", ["a530", "a690", "a740", "a840"])
def test_a_scene_stalls_alike_on_every_generation_whatever_the_top_clock(chip):
    def stalls(chip, top):
        names = ["texture_fetch_stall", "vertex_fetch_stall", "stalled_on_system_memory",
                 "vertex_decoder_stall", "visibility_stream_stall", "gpu_busy"]
        row, = cli_json(*(f"--metric={name}" for name in names), f"--set=MAX_FREQ={top}",
                        *device(chip))
        return row["values"]

    # Where there is a binning pipe, it adds 12% to the texture stalls.
    assert stalls(chip, 6e8) == pytest.approx(stalls("a630", 2e9), rel=0.14)


@pytest.mark.parametrize("chip", ["a530", "a740", "a840"])
def test_sleep_halves_the_shares_of_time_and_leaves_the_clock(chip):
    names = ["gpu_busy", "command_processor_busy", "gpu_awake", "gpu_frequency",
             "average_preemption_delay", *["kernel_load_cycles"] * (chip != "a530")]
    selection = [f"--metric={name}" for name in names]
    # A GPU that dozes takes two seconds over the same work.
    awake, = cli_json(*selection, "--duration=1s", *device(chip))
    dozing, = cli_json(*selection, "--duration=2s", *device(chip, "workload=dozing"))
    assert (dozing["values"]["gpu_awake"], dozing["values"]["gpu_frequency"]) == (50, 600e6)
    assert dozing["values"] == pytest.approx({
        name: value / 2 if listed(chip)[name]["unit"] == "percent" else value
        for name, value in awake["values"].items()})


def test_a_sample_that_is_all_sleep_is_idle_and_has_no_clock():
    _, row = cli_json("--metric=gpu_busy", "--metric=gpu_frequency", "--interval=2ms", "--count=2",
                      *device("a740", "workload=dozing"))
    assert row["values"] == {"gpu_busy": 0, "gpu_frequency": None}


@pytest.mark.parametrize("chip, name, reason", [
    ("a740", "texture_latency", "counters stick"), ("a630", "bytes_actually_written", "only a7xx"),
    ("a840", "global_buffer_write_l2_hit", "whose data"), ("a630", "gpu_awake", "no counter"),
    ("a722", "binning_vertices_per_second", "no binning pipe"),
])
def test_a_metric_without_a_sound_formula_has_no_value_and_says_why(chip, name, reason, tmp_path):
    run = tmp_path / "run.db"
    cli("record", "--metric", name, "--metric=gpu_busy", "--count=2", "-o", run, *device(chip))
    assert "left out" not in cli("eval", run).stderr
    for row in cli_json("--metric", name, *device(chip)) + cli_json("eval", run):
        assert row["values"][name] is None and row["status"][name] == "missing_input"
    assert reason in listed(chip)[name]["absent"] and not listed(chip)[name]["basis"]
    assert re.search(f"\n{name} .*\n(    .*\n)+    No value: .*{reason}",
                     cli("list", "metrics", *device(chip)).stdout)


def test_a_chip_without_bv_groups_loses_only_the_bv_terms(tmp_path):
    counts, _ = evaluate("a740", tmp_path)

    def values(chip, counts):
        path = tmp_path / f"{chip}.csv"
        path.write_text(",".join(counts) + "\n" + ",".join(map(str, counts.values())) + "\n")
        constants = [f"--set={name}={value}" for name, value in CONSTANTS.items()]
        row, = cli_json("eval", path, "--arch", chip, *constants)
        return {name: value for name, value in row["values"].items() if name in metrics_of(chip)}

    full = values("a740", {name: 0 if "BV_" in name else count for name, count in counts.items()})
    reduced = values("a722", {name: count for name, count in counts.items() if "BV_" not in name})
    assert reduced == {name: value for name, value in full.items()
                       if listed("a740")[name]["category"] != "Binning"}
    assert reduced["vertices_shaded"] == counts["PC_VS_INVOCATIONS"]


@pytest.mark.parametrize("chip", ONE_OF_EACH)
def test_the_counters_that_metrics_use_say_what_one_count_is(chip):
    used = {name.split(".")[-1] for metric in metrics_of(chip)
            for name in re.findall(r"[A-Z][\w.]*", expanded(chip, metric))} - set(CONSTANTS)
    rows = [row for row in cli_json("list", "counters", *device(chip)) if row["name"] in used]
    assert {row["name"] for row in rows if not (row["unit"] and row["description"])} == (
        {"SP_RAY_QUERY_INSTRUCTIONS"} if "rtu_busy" in listed(chip) else {"HLSQ_CS_INVOCATIONS"})
    assert {row["unit"] for row in rows if "_BEATS_" in row["name"]} == {"beats"}


def test_the_table_names_each_basis():
    entries = cli("list", "metrics", *device("a740")).stdout.split("\n\n")
    last_lines = {entry.split()[0]: entry.splitlines()[-1].strip() for entry in entries if entry}
    assert [last_lines[name] for name in ("gpu_frequency", "alu_per_fragment", "prims_clipped",
                                          "depth_test_failed")] == [
        "Basis: measured on silicon.", "Basis: agrees with the vendor's tool.",
        "Basis: from Mesa.", "Basis: from the counters' names."]


@pytest.mark.parametrize("chip", ONE_OF_EACH)
def test_what_builds_on_an_unverified_metric_is_unverified(chip):
    doubted = {name for name, metric in metrics_of(chip).items() if metric["unverified"]}
    assert "sp_memory_read" in doubted
    assert {name for name, metric in metrics_of(chip).items()
            if doubted & set(re.findall(r"\w+", metric["formula"]))} <= doubted


@pytest.mark.parametrize("name", ["preemptions_per_second", "alu_per_vertex", "texture_l2_miss",
                                  "global_store_instructions"])
def test_a_scale_from_mesas_a7xx_set_is_unverified_before_a7xx(name):
    assert [metrics_of(chip)[name]["unverified"] for chip in ONE_OF_EACH] == [
        True, True, False, False]


def test_a_replaced_metric_is_replaced_inside_others():
    row, = cli_json("--expr=gpu_busy_cycles=CP_ALWAYS_COUNT/4", "--metric=gpu_busy",
                    *device("a630"))
    assert row["values"]["gpu_busy"] == 25


def test_a_formula_called_time_cannot_change_the_built_in_rates(tmp_path):
    run, table = tmp_path / "run.db", tmp_path / "table.csv"
    cli("record", "--count=2", "-o", run, *device("a740"))
    for source in (device("a740"), ("eval", run)):
        refusal = cli(*source, "--expr=time=2", "--metric=gpu_busy", status=1).stderr
        assert "use 'time' as it was measured" in refusal
    assert "use 'rows'" in cli("frames", *device("a740"), "--expr=rows=2", "--", "true",
                               status=1).stderr
    table.write_text("ms,hits\n500,7\n")
    row, = cli_json("eval", table, "--expr=time=ms/1000", "--expr=rate=hits/time")
    assert row["values"]["rate"] == 14


@pytest.mark.parametrize("name", ["time", "TIME"])
def test_a_constant_called_time_cannot_change_the_built_in_rates(name):
    refusal = cli(*device("a740"), f"--set={name}=2", "--metric=gpu_frequency", status=1).stderr
    assert f"rename the constant '{name}'" in refusal
    row, = cli_json(*device("a740"), "--expr=Time=2", "--metric=gpu_frequency")
    assert row["values"] == {"gpu_frequency": 600e6, "Time": 2}


def test_a8xx_has_all_of_a7xxs_metrics():
    assert set(listed("a840")) == set(listed("a740"))


def assert_plausible(chip, rows):
    for row in rows:
        for name, value in row["values"].items():
            metric = listed(chip).get(name, {})
            if metric.get("absent"):
                assert value is None, (name, row)
            else:
                # A sample can hold one tick of the timer more than its length is worth.
                full = 100.1 if name == "gpu_awake" else 100
                limit = full if metric.get("unit") == "percent" else 1e12
                assert value is not None and 0 <= value <= limit, (name, row)


@pytest.mark.parametrize("chip", DISTINCT)
@pytest.mark.parametrize("workload", ["scene", "tuned"])
def test_every_metric_is_plausible_in_every_phase(chip, workload):
    rows = cli_json("--all", "--interval=250ms", "--count=16",
                    *device(chip, f"workload={workload}"))
    assert len(rows) == 16
    assert set(rows[0]["values"]) == set(listed(chip))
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
    name = "shader_stall_on_texture" if chip == "a530" else "shader_starved_by_texture"

    def bound(workload):
        rows = cli_json(f"--metric={name}", "--interval=250ms", "--count=16",
                        *device(chip, f"workload={workload}"))
        return [row["row"] for row in rows if row["values"][name] > 40]

    assert (bound("scene"), bound("tuned")) == ([8, 9, 10, 11, 12], [])


@pytest.mark.parametrize("chip", ONE_OF_EACH)
@pytest.mark.parametrize("file, name, builtin, scale", [
    ("STALLS", "Stalled on textures [%]", "shader_stall_on_texture", 1),
    ("MEMORY", "Vertex read bandwidth [MBytes/s]", "vertex_memory_read", 1e6),
    ("MEMORY", "Total read bandwidth [MBytes/s]", "total_memory_read", 1e6),
    ("TEXTURES", "L2 miss ratio [%]", "texture_l2_miss", 1),
])
def test_likwid_groups_run_live_and_agree_with_the_built_ins(chip, file, name, builtin, scale):
    row, = cli_json("--defs", ROOT / f"registers/groups/{file}.txt", *device(chip))
    expected, = cli_json("--metric", builtin, *device(chip))
    assert len(row["values"]) == 5 and not row["status"]
    assert row["values"][name] * scale == pytest.approx(expected["values"][builtin])
