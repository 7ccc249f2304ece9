#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Rewrites the tables at the end of docs/metrics.md, or of the copy named, from the definitions."""

import sys
from pathlib import Path
from typing import Iterator

import model
from definitions import CATEGORIES, Builtins, Metric

MARKER = "<!-- registers/gen_docs.py writes everything below this line. -->\n"


def by_generation(texts: dict[str, str], total: int) -> str:
    """One table cell, in which generations that agree share a line."""
    sharing: dict[str, list[str]] = {}
    for generation, text in texts.items():
        sharing.setdefault(text, []).append(generation)
    return "<br>".join(text if len(names) == total else f"{', '.join(names)}: {text}"
                       for text, names in sharing.items())


def preset_table(generations: list[Builtins]) -> Iterator[str]:
    yield "\n## Presets\n\n| Preset | Purpose | Metrics |\n|---|---|---|"
    for name, description in generations[0].descriptions.items():
        members = {each.gen.name: ", ".join(f"`{member}`" for member in each.selections[name])
                   for each in generations}
        yield f"| `{name}` | {description} | {by_generation(members, len(generations))} |"


def formula(metric: Metric) -> str:
    if "absent" in metric:
        return f"No value: {metric['absent']}"
    return f"`{metric['expr']}`" + " (?)" * ("unverified" in metric)


def category_table(generations: list[Builtins], category: str) -> Iterator[str]:
    yield f"\n## {category}\n"
    yield "| Metric | Unit | How to read it | Formula | Basis |\n|---|---|---|---|---|"
    metrics = {name: metric for each in reversed(generations)
               for name, metric in each.metrics.items() if metric["category"] == category}
    for name, metric in metrics.items():
        own = {each.gen.name: each.metrics[name] for each in generations if name in each.metrics}
        formulas = {generation: formula(each) for generation, each in own.items()}
        bases = {generation: each["basis"] for generation, each in own.items() if "basis" in each}
        yield (f"| `{name}` | {metric.get('unit', '')} | {metric['descr']} "
               f"| {by_generation(formulas, len(generations))} "
               f"| {by_generation(bases, len(generations))} |")


def main() -> None:
    page = Path(sys.argv[1]) if sys.argv[1:] else model.FOLDER.parent / "docs/metrics.md"
    generations = [Builtins(gen) for gen in model.load_generations()]
    lines = [*preset_table(generations),
             *(line for category in CATEGORIES for line in category_table(generations, category))]
    page.write_text(page.read_text().partition(MARKER)[0] + MARKER + "\n".join(lines) + "\n")


if __name__ == "__main__":
    main()
