#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Writes the tables that rates.h describes, from workload.json.

A countable takes the first pattern that matches its name, and from it a product that gives its
events per clock cycle. A term of a product is a number, NUM_SP, "spread" (0.8 to 1, fixed by the
countable's name) or one of the "factors". A factor is a value for each kind of work, a product, or
a product for each generation. A twin group does the share of the work that "twin" gives.
"""

import re
import sys
import zlib
from pathlib import Path
from typing import Any, Iterator

HERE = Path(__file__).resolve().parent
sys.path.insert(0, str(HERE.parents[1] / "registers"))

import model  # noqa: E402

# Whatever counts at all does so in the shortest sample, 100 us, so that no divisor is ever zero.
MIN_PER_NS = 1.05 / 100_000


class Rates:
    """The distinct rows of rates, as C initializers."""

    def __init__(self) -> None:
        self.workload = model.load_json(HERE / "workload.json")
        self.patterns = [(re.compile(pattern), product)
                         for pattern, product in self.workload["countables"].items()]
        self.cycles_per_ns = model.header_value(HERE / "workload.h", "PERFCNTR_SIM_FREQ_HZ") / 1e9
        self.rows = {model.c_struct(per_sp=False): 0}  # PERFCNTR_CLOCK_ROW

    def terms(self, product: str, generation: str) -> Iterator[Any]:
        for term in product.split(" * "):
            factor = self.workload["factors"].get(term)
            if isinstance(factor, dict):
                factor = factor.get(generation, factor["default"])
            if isinstance(factor, str):
                yield from self.terms(factor, generation)
            else:
                yield factor or term

    def row(self, generation: str, countable: str, twin: bool) -> int:
        product = next(product for pattern, product in self.patterns
                       if pattern.fullmatch(countable))
        if product == "CLOCK":
            return 0
        terms = list(self.terms(product + " * twin" * twin, generation))
        model.require(terms.count("NUM_SP") <= 1, f"{countable}: NUM_SP is a factor twice")
        named = {"NUM_SP": 1, "spread": 0.8 + zlib.crc32(countable.encode()) % 5 * 0.05}
        per_ns = []
        for index, kind in enumerate(self.workload["kinds"]):
            rate = self.cycles_per_ns
            for term in terms:
                rate *= term[index] if isinstance(term, list) else float(named.get(term, term))
            fixed_point = int(max(rate, MIN_PER_NS) * 2**32) if rate else 0
            per_ns.append(f"[PERFCNTR_WORK_{kind.upper()}] = {fixed_point}ULL")
        text = model.c_struct(per_ns="{ " + ", ".join(per_ns) + " }", per_sp="NUM_SP" in terms)
        return self.rows.setdefault(text, len(self.rows))


def tables() -> Iterator[str]:
    rates = Rates()
    generations = model.load_generations()
    for gen in generations:
        yield model.c_array(f"static const u16 {gen.name}_rows",
                            (str(rates.row(gen.name, countable, group.twin))
                             for group in gen.groups for countable in group.countables))
    yield model.c_array("const u16 *const perfcntr_rate_rows",
                        (f"[{gen.number}] = {gen.name}_rows" for gen in generations))
    yield model.c_array("const struct perfcntr_rates perfcntr_rates", rates.rows)


if __name__ == "__main__":
    model.generate("kernel/sim/rates.h", tables)
