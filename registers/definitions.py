# SPDX-License-Identifier: MIT
"""Loads and checks the built-in metrics and the presets."""

import re
from collections import Counter
from typing import Iterable, Iterator

import model
from model import Generation, Group, require, require_unique

Metric = dict[str, str]  # the attributes of a <metric>

NOT_COUNTERS = {"time", "NUM_SP", "MAX_FREQ", "min", "max"}
ATTRIBUTES = {"name", "category", "unit", "better", "unverified", "expr", "absent", "descr"}
CATEGORIES = ["GPU", "Shaders", "Stalls", "Instructions", "Geometry", "Binning", "Fragments",
              "Textures", "Memory", "Compute", "Ray tracing"]
BASES = ["silicon", "vendor", "mesa", "names"]  # what a formula rests on, the strongest first


def load_section(name: str) -> dict[str, Metric]:
    """Reads the narrow form that our files keep to: one section each, and every value quoted."""
    text = re.sub(r"(?m)^#.*", "", (model.FOLDER / "metrics" / f"{name}.xml").read_text())
    section = re.fullmatch(rf'\s*<{name}(?: base="(\w+)")?>(.*)</{name}>\s*', text, re.DOTALL)
    if not section:
        raise ValueError(f"{name}.xml must hold one section, <{name}>")
    element = re.compile(r'<metric((?:\s+\w+="[^"\\\n]*")+)\s*></metric>')
    stray = element.sub("", section[2]).strip()
    require(not stray, f"{name}.xml: cannot read '{stray[:60]}'")

    own = [dict(re.findall(r'(\w+)="([^"]*)"', body)) for body in element.findall(section[2])]
    require_unique((metric["name"] for metric in own), f"{name}.xml: metric")
    for metric in own:
        require(set(metric) <= ATTRIBUTES and metric.get("category") in CATEGORIES,
                f"{name}.xml: {metric['name']} has an unknown attribute or category")
        require(("expr" in metric) != ("absent" in metric),
                f"{name}.xml: {metric['name']} needs a formula, or the reason why it has none")
    inherited = load_section(section[1]) if section[1] else {}
    return inherited | {metric["name"]: metric for metric in own}


def load_selections(presets: dict[str, dict[str, list[str]]], name: str) -> dict[str, list[str]]:
    own = dict(presets[name])
    base = own.pop("base", None)
    return (load_selections(presets, str(base)) if base else {}) | own


def load_bases(generation: str) -> dict[str, str]:
    """The strongest basis that lists each metric. A list's key names its generations."""
    lists = model.load_json(model.FOLDER / "metrics/basis.json")
    return {name: basis for basis in sorted(lists, key=BASES.index, reverse=True)
            for generations, names in lists[basis].items() if generation in generations.split()
            for name in names}


def describe_counters(gen: Generation) -> Iterator[Metric]:
    """A <metric> for each counter in counters.json, whose names lack a8xx's slice infixes."""
    known = model.load_json(model.FOLDER / "metrics/counters.json")
    for group in (group for group in gen.groups if not group.twin):
        for name, number in group.countables.items():
            if entry := known.get(re.sub("_(US|S|FE|BE)_", "_", name)):
                yield {"name": name, "block": group.name, "event": str(number), "unit": entry[0],
                       "descr": entry[1]}


class Builtins:
    """One generation's metrics, presets and default counters."""

    def __init__(self, gen: Generation):
        self.gen = gen
        self.groups = {group.counter_name(countable): group
                       for group in gen.groups for countable in group.countables}
        self.metrics = dict(sorted(load_section(gen.name).items(),
                                   key=lambda item: CATEGORIES.index(item[1]["category"])))
        for metric in self.metrics.values():
            if {"1", gen.name} & set(metric.pop("unverified", "").split()):
                metric["unverified"] = "1"
        self.add_bases()
        presets = model.load_json(model.FOLDER / "presets.json")
        self.descriptions: dict[str, str] = presets["descriptions"]
        self.selections = load_selections(presets, gen.name)

        require_unique((name.upper() for name in [*self.groups, *self.metrics, *NOT_COUNTERS]),
                       f"{gen.name}: name")
        for name in self.with_formulas:
            self.require_one_pass(name, [name])
        for name in self.descriptions:
            self.require_one_pass(name, self.selections[name])
        for group in gen.groups:
            self.require_one_pass(group.name, self.defaults(group))

    @property
    def with_formulas(self) -> list[str]:
        return [name for name, metric in self.metrics.items() if "expr" in metric]

    def add_bases(self) -> None:
        bases = load_bases(self.gen.name)
        for name in self.with_formulas:
            metric = self.metrics[name]
            metric["basis"] = bases.pop(name, "names")
            require(metric["basis"] != "silicon" or "unverified" not in metric,
                    f"{self.gen.name}: {name} is both measured and unverified")
        require(not bases, f"{self.gen.name}: {', '.join(bases)} has a basis but no formula")

    def in_brackets(self) -> list[Metric]:
        """The metrics that need another formula where only a program's own submits are counted."""
        lists = model.load_json(model.FOLDER / "metrics/brackets.json")
        replaced = {name: entry for generations, entries in lists["metrics"].items()
                    if self.gen.name in generations.split() for name, entry in entries.items()}
        unchanged = {name for generations, names in lists["unchanged"].items()
                     if self.gen.name in generations.split() for name in names}
        clocked = {name for name in self.with_formulas
                   if "CP_ALWAYS_COUNT" in self.metrics[name]["expr"]}
        stray = clocked ^ {*replaced, *unchanged}
        require(not stray, f"{self.gen.name}: brackets.json must list exactly the metrics that use "
                f"CP_ALWAYS_COUNT; check {', '.join(sorted(stray))}")
        return [{**entry, "name": name,
                 "expr": entry["expr"].format(formula=self.metrics[name]["expr"])}
                for name, entry in replaced.items()]

    def defaults(self, group: Group) -> list[str]:
        """A twin with no list of its own takes as much of its base's as fits."""
        countables = (self.selections.get(group.name)
                      or self.selections[group.base][:group.usable_slots])
        require(set(countables) <= set(group.countables),
                f"{self.gen.name}: a default of {group.name} is not one of its countables")
        return [group.counter_name(countable) for countable in countables]

    def counters(self, names: Iterable[str], chain: tuple[str, ...] = ()) -> set[str]:
        found = set()
        for name in set(names) - NOT_COUNTERS:
            path = f"{self.gen.name}: " + " -> ".join((*chain, name))
            require(name not in chain, f"{path} is a cycle")
            if name in self.metrics:
                require("expr" in self.metrics[name], f"{path} has no formula")
                inputs = re.findall(r"\b[A-Za-z][\w.]*", self.metrics[name]["expr"])
                found |= self.counters(inputs, (*chain, name))
            else:
                require(name in self.groups, f"{path} is not a counter or a metric")
                found.add(name)
        return found

    def require_one_pass(self, what: str, names: list[str]) -> None:
        needed = Counter(self.groups[counter].name for counter in self.counters(names))
        for group in self.gen.groups:
            require(needed[group.name] <= group.usable_slots,
                    f"{self.gen.name}: {what} needs {needed[group.name]} slots of {group.name}, "
                    f"which has {group.usable_slots}")
