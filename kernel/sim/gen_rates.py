#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""Writes the tables that rates.h describes, from workload.json.

A countable takes the first pattern that matches its name, and from it a sum of products that gives
its events per clock cycle. A term of a product is a number, NUM_SP, "spread" (0.8 to 1, fixed by
the countable's name) or one of the "factors". A factor is a value for each kind of work, a product,
or a product for each generation. A twin group does the share of the work that "twin" gives, but the
counters that match "mirrors" repeat their base's, as on the a740.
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

CLOCKS = ["CLOCK", "TIMER"]  # PERFCNTR_CLOCK_ROW and PERFCNTR_TIMER_ROW


class Rates:
    """The distinct rows of rates, as C initializers."""

    def __init__(self) -> None:
        self.workload = model.load_json(HERE / "workload.json")
        self.patterns = [(re.compile(pattern), product)
                         for pattern, product in self.workload["countables"].items()]
        self.cycles_per_ns = model.header_value(HERE / "workload.h", "PERFCNTR_SIM_FREQ_HZ") / 1e9
        self.rows = {f"{{ .per_sp = false }} /* {name} */": row for row, name in enumerate(CLOCKS)}

    def terms(self, product: str, generation: str) -> Iterator[Any]:
        for term in product.split(" * "):
            factor = self.workload["factors"].get(term)
            if isinstance(factor, dict):
                factor = factor.get(generation, factor["default"])
            if isinstance(factor, str):
                yield from self.terms(factor, generation)
            else:
                yield factor or term

    def per_ns(self, terms: list[Any], countable: str, kind: int) -> float:
        named = {"NUM_SP": 1, "spread": 0.8 + zlib.crc32(countable.encode()) % 5 * 0.05}
        rate = self.cycles_per_ns
        for term in terms:
            rate *= term[kind] if isinstance(term, list) else float(named.get(term, term))
        return rate

    def row(self, generation: str, group: model.Group, countable: str) -> int:
        formula = next(formula for pattern, formula in self.patterns
                       if pattern.fullmatch(countable))
        if formula in CLOCKS:
            return CLOCKS.index(formula)
        share = group.twin and not re.fullmatch(self.workload["mirrors"],
                                                group.counter_name(countable))
        products = [list(self.terms(product + " * twin" * share, generation))
                    for product in formula.split(" + ")]
        per_sp = {terms.count("NUM_SP") for terms in products}
        model.require(per_sp in ({0}, {1}),
                      f"{countable}: NUM_SP must be in every product once, or in none")
        per_ns = []
        for index, kind in enumerate(self.workload["kinds"]):
            rate = sum(self.per_ns(terms, countable, index) for terms in products)
            fixed_point = int(max(rate, MIN_PER_NS) * 2**32) if rate else 0
            per_ns.append(f"[PERFCNTR_WORK_{kind.upper()}] = {fixed_point}ULL")
        text = model.c_struct(per_ns="{ " + ", ".join(per_ns) + " }", per_sp=per_sp == {1})
        return self.rows.setdefault(text, len(self.rows))


def tables() -> Iterator[str]:
    rates = Rates()
    generations = model.load_generations()
    for gen in generations:
        yield model.c_array(f"static const u16 {gen.name}_rows",
                            (str(rates.row(gen.name, group, countable))
                             for group in gen.groups for countable in group.countables))
    yield model.c_array("const u16 *const perfcntr_rate_rows",
                        (f"[{gen.number}] = {gen.name}_rows" for gen in generations))
    yield model.c_array("const struct perfcntr_rates perfcntr_rates", rates.rows)


if __name__ == "__main__":
    model.generate("kernel/sim/rates.h", tables)
