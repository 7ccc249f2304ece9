# SPDX-License-Identifier: MIT
"""Other tools' real definition files, against readers and evaluators written again in Python."""

import csv
import functools
import random
import re

import pytest

from support import cli, cli_json, json_lines, need_shared

CONSTANTS = {"CU_NUM": 104, "SIMD_NUM": 416, "SE_NUM": 8, "MAX_WAVE_SIZE": 64, "XCC_NUM": 1}
LIKWID_VARIABLES = {"time", "inverseClock", "num_sockets", "num_numadomains"}
FOLDS = {"sum": sum, "min": min, "max": max, "avr": lambda values: sum(values) / len(values)}


def read_xml(path, sections):
    text = path.read_text()
    for name in re.findall(r'^#include "(.*)"', text, re.M):
        read_xml(path.with_name(name), sections)
    text = re.sub(r'descr="(\\.|[^"])*"|#.*', "", text)
    for tag, base, body in re.findall(r'<(\w+)(?: base="(\w+)")?>(.*?)</\1>', text, re.S):
        section = sections.setdefault(tag, {})
        for metric in re.findall(r"<metric(.*?)</metric>", body, re.S):
            attributes = dict(re.findall(r'(\w+)="?([^\s"]+)', metric))
            section.setdefault(attributes["name"], attributes.get("expr"))
        for name, formula in list(sections.get(base, {}).items()):
            section.setdefault(name, formula)
    return sections


@functools.cache
def read_yaml(path):
    yaml = pytest.importorskip("yaml")
    document, sections = yaml.load(path.read_text(), yaml.CSafeLoader), {}
    if "rocprofiler-sdk" in document:
        entries = [(counter["name"], each["architectures"], each)
                   for counter in document["rocprofiler-sdk"]["counters"]
                   for each in counter["definitions"]]
    else:
        entries = [(name, archs.split("/"), each) for name, counter in document.items()
                   for archs, each in counter["architectures"].items()]
    for name, archs, definition in entries:
        for arch in archs:
            sections.setdefault(arch, {}).setdefault(name, definition.get("expression"))
    return sections


def evaluate_rocm(name, formulas, instances):
    """Hands each formula to Python, once its reductions and names are numbers."""
    def replace(match):
        if match["reduced"]:
            return repr(FOLDS[match["fold"]](instances(match["reduced"])))
        if match["first"]:
            return repr(FOLDS[match["old"]](instances(match["first"])[:int(match["count"])]))
        return f"({evaluate_rocm(match[0], formulas, instances)!r})"

    if name in CONSTANTS or not formulas.get(name):
        return CONSTANTS.get(name) or sum(instances(name))
    formula = re.sub(r"accumulate\((\w+), ?HIGH_RES\)", r"\1_ACCUM", formulas[name])
    formula = re.sub(r"accumulate\((\w+), ?LOW_RES\)", r"\1_ACCUM_LOW_RES", formula)
    return eval(re.sub(r"reduce\((?P<reduced>\w+), ?(?P<fold>\w+)\)|"
                       r"(?P<old>\w+)\((?P<first>\w+),(?P<count>\d+)\)|[A-Za-z]\w*",
                       replace, formula))


@pytest.mark.parametrize("arch", ["gfx908", "gfx90a", "gfx942", "gfx1100"])
@pytest.mark.parametrize("file", ["v1/metrics.xml", "sdk/derived_counters.xml",
                                  "sdk-2024/counter_defs.yaml", "sdk/counter_defs.yaml"])
def test_every_rocm_metric_agrees_with_python(file, arch, tmp_path):
    path = need_shared(f"corpus/rocprof/defs/{file}")
    sections = read_xml(path, {}) if path.suffix == ".xml" else read_yaml(path)
    formulas = {**sections.get("global", {}), **sections[arch]}
    generator, counters = random.Random(1), {}

    def instances(name):
        if formulas.get(name):
            return [evaluate_rocm(name, formulas, instances)]
        count = 1 if "_ACCUM" in name else 32
        return counters.setdefault(name, [generator.randrange(1, 10**9) for _ in range(count)])

    expected = {name: evaluate_rocm(name, formulas, instances)
                for name, formula in formulas.items() if formula and name not in CONSTANTS}
    cells = {f"{name}[{i}]" if len(values) > 1 else name: value
             for name, values in counters.items() for i, value in enumerate(values)}
    with (tmp_path / "counts.csv").open("w", newline="") as out:
        csv.writer(out).writerows([cells, cells.values()])

    [row] = cli_json("eval", tmp_path / "counts.csv", "--defs", path, "--arch", arch,
                     *(f"--set={name}={value}" for name, value in CONSTANTS.items()))
    assert len(expected) > 20 and not row["status"]
    found = {name: row["values"].get(name) for name in expected}
    assert found == pytest.approx(expected, rel=1e-12)


def test_rocm_and_oprofile_files_have_no_errors():
    corpus = need_shared("corpus")
    for report in cli_json("check", *corpus.glob("rocprof/defs/*/*")):
        assert report["metrics"] > 200, report
    for report in cli_json("check", *corpus.glob("oprofile/**/events")):
        assert report["events"], report


def read_group(path):
    """Returns the lines of the sound metrics and of the broken ones."""
    part, known, lines = None, set(LIKWID_VARIABLES), {True: [], False: []}
    for number, line in enumerate(path.read_text().splitlines(), 1):
        fields = line.split()
        if not fields or fields[0] in ("EVENTSET", "METRICS", "LONG"):
            part = fields and fields[0]
        elif part == "EVENTSET":
            known.add(fields[0])
        elif part == "METRICS" and not line.startswith("#"):
            names = set(re.findall(r"(?<![\w.])(?!max\()[A-Za-z][\w:=]*", fields[-1]))
            lines[names <= known and fields[-1].count("(") == fields[-1].count(")")].append(number)
    return lines[True], lines[False]


def test_likwid_groups_have_only_their_own_mistakes():
    paths = sorted(need_shared("corpus/likwid").glob("groups*/*/*.txt"))
    reports = json_lines(cli("check", *paths, "--format", "json", status=1).stdout)
    assert len(reports) == len(paths) > 500
    for path, report in zip(paths, reports):
        found = [int(error.removeprefix(f"{path}:").split(":")[0]) for error in report["errors"]]
        sound, broken = read_group(path)
        assert (report["metrics"], found) == (len(sound), broken), path
