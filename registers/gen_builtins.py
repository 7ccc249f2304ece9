#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Writes the library's copy of the built-in metrics and the presets."""

import json
from typing import Iterator

import model
from definitions import Builtins, Metric, describe_counters
from model import c_array, c_struct


def definitions_text(builtins: Builtins) -> Iterator[str]:
    """One section with inheritance resolved, so that the library parses no more than it uses."""
    yield f"<{builtins.gen.name}>\n"
    for metric in [*builtins.metrics.values(), *describe_counters(builtins.gen)]:
        attributes = " ".join(f'{key}="{value}"' for key, value in metric.items())
        yield f"  <metric {attributes}></metric>\n"
    yield f"</{builtins.gen.name}>\n"


def preset(name: str, description: str, members: list[str]) -> str:
    return c_struct(name=json.dumps(name), description=json.dumps(description),
                    members="(const char *const[]){ " + ", ".join(map(json.dumps, members)) + " }",
                    num_members=len(members))


def bracket_formula(metric: Metric) -> str:
    reason = metric.get("absent_by_pass")
    return c_struct(name=json.dumps(metric["name"]), formula=json.dumps(metric["expr"]),
                    absent_by_pass=json.dumps(reason) if reason else "NULL")


def generation_tables(builtins: Builtins) -> Iterator[str]:
    name = builtins.gen.name
    yield c_array(f"static const struct perfcntr_preset {name}_presets",
                  (preset(key, description, builtins.selections[key])
                   for key, description in builtins.descriptions.items()))
    yield c_array(f"static const struct perfcntr_preset {name}_groups",
                  (preset(group.name, f"The most useful counters of {group.name}",
                          builtins.defaults(group)) for group in builtins.gen.groups))
    yield c_array(f"static const struct bracket_formula {name}_in_brackets",
                  [*map(bracket_formula, builtins.in_brackets()), "{ 0 }"])
    lines = (json.dumps(line, ensure_ascii=False) for line in definitions_text(builtins))
    yield f"static const char {name}_definitions[] =\n\t" + "\n\t".join(lines) + ";\n"


def tables() -> Iterator[str]:
    generations = model.load_generations()
    for gen in generations:
        yield from generation_tables(Builtins(gen))
    yield c_array("const struct perfcntr_builtins perfcntr_builtins",
                  (f"[{gen.number}] = " + c_struct(definitions=f"{gen.name}_definitions",
                                                   in_brackets=f"{gen.name}_in_brackets",
                                                   groups=f"{gen.name}_groups",
                                                   presets=f"{gen.name}_presets",
                                                   num_presets=f"ARRAY_SIZE({gen.name}_presets)")
                   for gen in generations))


if __name__ == "__main__":
    model.generate("libperfcntr/chip/builtins.h", tables)
