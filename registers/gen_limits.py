#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Writes the adviser's rules, from metrics/limits.json.

A threshold is passed if the first of its metrics that has a value is at least the number beside it.
A rule holds if all of "when" is known to be true, and none of "unless" is. The first rule that
holds gives the bound, and "beside" fills up its evidence. "formulas" defines percentages that are
not built-in metrics.
"""

import json
from typing import Iterator

import model
from definitions import load_section
from model import c_array, c_struct, require

LIMITS = model.load_json(model.FOLDER / "metrics/limits.json")
THRESHOLDS, RULES, BOUNDS = LIMITS["thresholds"], LIMITS["rules"], LIMITS["bounds"]
FIGURES = list(dict.fromkeys([*(name for item in THRESHOLDS.values() for name in item["at_least"]),
                              *(name for item in BOUNDS.values() for name in item["beside"])]))


def counted(member: str, kind: str, items: list[str]) -> dict[str, object]:
    array = f"(const {kind}[]){{ {', '.join(items)} }}" if items else "NULL"
    return {member: array, f"num_{member}": len(items)}


def condition(text: str) -> str:
    levels = THRESHOLDS[text.removeprefix("not ")]["at_least"]
    return c_struct(negated=text.startswith("not "), **counted("levels", "struct level", [
        c_struct(figure=FIGURES.index(name), at_least=level) for name, level in levels.items()]))


def check() -> None:
    metrics = load_section("a8xx")
    presets = model.load_json(model.FOLDER / "presets.json")["descriptions"]
    for name in FIGURES:
        require(name in LIMITS["formulas"] or metrics.get(name, {}).get("unit") == "percent",
                f"{name} is not a percentage")
    for name, threshold in THRESHOLDS.items():
        require(bool(threshold.get("source")), f"threshold {name} has no source")
    for name, bound in BOUNDS.items():
        require(bound["preset"] in presets, f"{name} names no preset")


def tables() -> Iterator[str]:
    check()
    yield f'_Static_assert({len(FIGURES)} == NUM_FIGURES, "NUM_FIGURES is out of date");\n'
    yield c_array("const char *const perfcntr_figure_names", map(json.dumps, FIGURES))
    yield c_array("const char *const perfcntr_figure_formulas",
                  (json.dumps(LIMITS["formulas"].get(name, "")) for name in FIGURES))
    yield c_array("const struct rule perfcntr_rules", (
        c_struct(bound=f"PERFCNTR_BOUND_{rule['bound'].upper()}",
                 **counted("when", "struct condition", list(map(condition, rule["when"]))),
                 **counted("unless", "struct condition",
                           list(map(condition, rule.get("unless", [])))))
        for rule in RULES))
    yield f"const size_t perfcntr_num_rules = {len(RULES)};\n"
    yield f"const struct condition perfcntr_gpu_is_busy = {condition('gpu_busy')};\n"
    yield c_array("const struct bound_text perfcntr_bound_texts", (
        f"[PERFCNTR_BOUND_{name.upper()}] = " + c_struct(
            name=json.dumps(name),
            **{key: json.dumps(bound[key]) for key in ("summary", "advice", "preset")},
            **counted("beside", "uint8_t", [str(FIGURES.index(each)) for each in bound["beside"]]))
        for name, bound in BOUNDS.items()))


if __name__ == "__main__":
    model.generate("libperfcntr/advice/rules.h", tables)
