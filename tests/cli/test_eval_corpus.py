# SPDX-License-Identifier: MIT
"""Real files of other tools, against the values that those tools printed."""

import csv
import math
import re
import shutil

import pytest

from support import SHARED, cli, cli_json, need_shared


def expectations(tool):
    found = sorted((SHARED / "corpus" / tool).rglob("*.expected.tsv"))
    return [str(path.relative_to(SHARED)) for path in found] or [f"corpus/{tool}"]


def read_expected(path):
    """Returns the comments, and the text of each value by row, scope and metric."""
    lines = path.read_text().splitlines()
    cells = [line.split("\t") for line in lines if not line.startswith("#")][1:]
    assert cells
    return ("\n".join(line for line in lines if line.startswith("#")),
            {(int(row), "" if scope == "-" else scope, metric): value
             for row, scope, metric, value in cells})


def beside(expected, *suffixes):
    stem = expected.name.removesuffix(".expected.tsv")
    return [path for suffix in suffixes if (path := expected.with_name(stem + suffix)).exists()]


def results(*args):
    return {(row["row"], row["scope"], name): (value, row["status"].get(name))
            for row in cli_json("eval", *args) for name, value in row["values"].items()}


@pytest.mark.parametrize("name", expectations("gem5"))
def test_gem5_formulas_are_reproduced(name, tmp_path):
    path = need_shared(name)
    _, expected = read_expected(path)
    answers = {f"{scope}.{metric}" for _, scope, metric in expected}
    lines = beside(path, ".txt")[0].read_text().splitlines(keepends=True)
    kept = [line for line in lines if line.split(" ", 1)[0] not in answers]
    assert len(lines) - len(kept) >= len(expected)
    (tmp_path / "stats.txt").write_text("".join(kept))

    found = results(tmp_path / "stats.txt")
    for key, text in expected.items():
        if text == "nan":
            assert found[key] == (None, "divide_by_zero"), key
        elif float(text) < 0:  # gem5 subtracts a request's start before it adds its end
            assert found[key] == (None, "reset"), key
        else:
            assert found[key] == (pytest.approx(float(text), abs=1e-6, rel=1e-12), None), key


def without_metrics(text):
    """Drops the rows of LIKWID's metric tables, but for a run time that is found nowhere else."""
    kept, inside = [], False
    for line in text.splitlines():
        if re.match(r"[| ]*Metric\b", line):
            inside = True
        elif re.match(r"[| ]*(Event|Region|TABLE|STRUCT|Group)\b", line):
            inside = False
        elif inside and not line.startswith("+"):
            if "Runtime (RDTSC)" not in line or "RDTSC Runtime" in text:
                continue
        kept.append(line)
    return "\n".join(kept) + "\n"


@pytest.mark.parametrize("name", expectations("likwid"))
def test_likwid_metrics_are_reproduced(name, tmp_path):
    path = need_shared(name)
    _, expected = read_expected(path)
    text = without_metrics(beside(path, ".txt", ".csv")[0].read_text())
    assert "CPI" not in text
    (tmp_path / "run").write_text(text)

    found = {}
    for group in beside(path, ".group.txt", ".gpu.group.txt"):
        for key, result in results(tmp_path / "run", "--defs", group).items():
            if key[1].startswith("GPU") == group.name.endswith(".gpu.group.txt"):
                found[key] = result
    for key, text in expected.items():
        if "unmeasured" in name:
            # LIKWID takes an absent count for 0, and prints 0 or inf.
            assert text in ("0", "inf") and found[key] == (None, "missing_input"), key
            continue
        slack = 1e-4 * abs(float(text)) + (5e-5 if re.search(r"\.\d{4}$", text) else 0)
        assert found[key] == (pytest.approx(float(text), abs=slack), None), key


def copy_without(source, target, unwanted):
    with source.open(newline="") as file:
        header, *rows = csv.reader(file)
    if "Counter_Name" in header:
        table = [header, *(row for row in rows if not unwanted(row[header.index("Counter_Name")]))]
    else:
        wanted = [i for i, name in enumerate(header) if not unwanted(name)]
        table = [[row[i] for i in wanted] for row in (header, *rows)]
    with target.open("w", newline="") as file:
        csv.writer(file).writerows(table)


@pytest.mark.parametrize("name", expectations("rocprof"))
def test_rocm_sums_are_reproduced_from_each_definitions_file(name, tmp_path):
    path = need_shared(name)
    comments, expected = read_expected(path)
    copy_without(beside(path, ".csv")[0], tmp_path / "pmc.csv", lambda name: name.endswith("_sum"))
    assert all(metric.endswith("_sum") for _, _, metric in expected)

    sources = re.findall(r"(rocprof/\S+) (?:section|architecture) (\w+)(?: \(except (\w+))?",
                         comments)
    assert sources
    for definitions, arch, undefined in sources:
        found = results(tmp_path / "pmc.csv", "--defs", SHARED / "corpus" / definitions,
                        "--arch", arch)
        for key, text in expected.items():
            if key[2] != undefined:
                assert found[key] == (float(text), None), (definitions, key)


def test_rocm_ratios_agree_with_formulas_written_out_here(tmp_path):
    run = need_shared("corpus/rocprof/runs/vcopy-MI200")
    copy_without(run / "pmc_perf.csv", tmp_path / "pmc.csv",
                 lambda name: name in ("TCC_HIT_sum", "TCC_MISS_sum"))
    shutil.copy(run / "sysinfo.csv", tmp_path)
    rows = cli_json("eval", tmp_path / "pmc.csv", "--defs",
                    SHARED / "corpus/rocprof/defs/sdk/derived_counters.xml")

    with (run / "pmc_perf.csv").open() as file:
        dispatches = list(csv.DictReader(file))
    assert len(rows) == len(dispatches) == 3
    for row, dispatch in zip(rows, dispatches):
        def count(name):
            return math.fsum(float(text) for column, text in dispatch.items()
                             if column.split("[")[0] == name)

        written_out = {
            "GPUBusy": 100 * count("GRBM_GUI_ACTIVE") / count("GRBM_COUNT"),
            "VALUInsts": count("SQ_INSTS_VALU") / count("SQ_WAVES"),
            "SALUInsts": count("SQ_INSTS_SALU") / count("SQ_WAVES"),
            "VALUUtilization":
                100 * count("SQ_THREAD_CYCLES_VALU") / (64 * count("SQ_ACTIVE_INST_VALU")),
            "VALUBusy": 400 * count("SQ_ACTIVE_INST_VALU") / (104 * 4) / count("GRBM_GUI_ACTIVE"),
            "L2CacheHit": 100 * count("TCC_HIT") / (count("TCC_HIT") + count("TCC_MISS")),
        }
        assert {name: row["values"][name] for name in written_out} == pytest.approx(written_out)


def test_every_result_file_gives_rows_without_definitions():
    corpus = need_shared("corpus")
    paths = [path for path in corpus.glob("rocprof/runs/*/*.csv") if "info" not in path.name]
    paths += [path for path in corpus.glob("likwid/runs/*") if len(path.suffixes) == 1]
    assert len(paths) > 20
    for path in paths:
        rows = cli_json("eval", path)
        assert any(value is not None for value in rows[0]["values"].values()), path


@pytest.mark.parametrize("name", ["alu-chain-128", "mem-stride-16"])
def test_adreno_logs_give_each_interval(name):
    path = need_shared(f"corpus/adreno/a8xx-kgsl-{name}.txt")
    lines = [line.split(",") for line in path.read_text().splitlines() if line[:1].isdigit()]
    rows = cli_json("eval", path, "--counter", "SP_BUSY_CYCLES")
    ends = [round(float(line[0]) * 1e9) for line in lines]
    assert [row["values"]["SP_BUSY_CYCLES"] for row in rows] == [int(line[1]) for line in lines]
    assert [row["duration_ns"] for row in rows] == [b - a for a, b in zip([0] + ends, ends)]


def test_files_without_counts_are_refused():
    corpus = need_shared("corpus")
    for path in corpus.glob("likwid/timeline/*"):
        assert "save both of its streams" in cli("eval", path, status=1).stderr
    for name in ("adreno/a8xx-kgsl-read-denied.txt", "rocprof/defs/v1/metrics.xml",
                 "rocprof/defs/sdk/counter_defs.yaml", "likwid/groups/CLX/L2.txt",
                 "rocprof/runs/vcopy-MI200/pmc_perf_0.txt", "oprofile/i386/atom/events"):
        assert re.search(r":\d+: no counts", cli("eval", corpus / name, status=1).stderr)
