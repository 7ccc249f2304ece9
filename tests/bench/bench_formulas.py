#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""The formula engine against ExprTk and muparser, for one sample and in blocks.

It is timed on the host, and its instructions are counted in an arm64 guest. Name `host` or `arm64`
for only one of these. More figures show what the hardware allows: the same formulas compiled as
C, without statuses; their divisions alone; and moving their inputs and results alone.
"""

import ast
import math
import os
import random
import re
import shlex
import shutil
import sys
from dataclasses import dataclass
from pathlib import Path

from benchlib import BUILD, ROOT, SCRATCH, SHARED, conda_peer, output, report, skip

SOURCES = ROOT / "tests/bench/formulas"
BENCH = BUILD / "tests/bench/formulas/bench_formulas"
ROCM = SHARED / "corpus/rocprof/defs/sdk/derived_counters.xml"
ARM64 = "aarch64-linux-gnu-"
PATHS = {"sample": "one sample, with status", "block": "in blocks"}


@dataclass
class Workload:
    title: str
    source: str | Path
    section: str
    counts: str = "random"

    def formulas(self) -> list[str]:
        return output([BENCH, self.source, self.section]).splitlines()

    def arguments(self, rounds: int, peers: list[Path]) -> list[str]:
        return [str(self.source), self.section, self.counts, str(rounds), *map(str, peers)]


def random_formula(rng: random.Random, terms: int) -> str:
    """A tree of + - * / over 300 counters, in which every fourth operation has a constant."""
    if terms == 1:
        return f"C{rng.randrange(300)}"
    operator = rng.choice("+-*/")
    if rng.random() < 0.25:
        return f"({random_formula(rng, terms - 1)}{operator}{rng.randrange(2, 1000)})"
    left = rng.randrange(1, terms)
    return f"({random_formula(rng, left)}{operator}{random_formula(rng, terms - left)})"


def workloads() -> list[Workload]:
    """Their files are in the checkout, which is all that a guest sees."""
    found = []
    if ROCM.exists():
        found.append(Workload("ROCm gfx90a", shutil.copyfile(ROCM, SCRATCH / ROCM.name), "gfx90a"))
    else:
        skip("ROCm gfx90a", "its derived_counters.xml is absent")
    rng, path = random.Random(1), SCRATCH / "random-formulas.xml"
    metrics = (f'<metric name="m{i}" expr="{random_formula(rng, rng.randint(2, 6))}"></metric>\n'
               for i in range(100))
    path.write_text(f"<random>\n{''.join(metrics)}</random>\n")
    return [*found, Workload("a740, simulated counts", "a740", "", "sim:a740,clock=virtual"),
            Workload("a740, random counts", "a740", ""),
            Workload("Random formulas", path, "random")]


def build_peer(prefix: str, source: Path, name: str, *flags: str) -> Path:
    library = SCRATCH / (prefix + "peers") / f"{name}.so"
    if not library.exists() or library.stat().st_mtime < source.stat().st_mtime:
        library.parent.mkdir(exist_ok=True)
        # -Bsymbolic spares the peer the indirect calls of a shared object.
        output([f"{prefix}g++", "-O2", "-DNDEBUG", "-shared", "-fPIC",
                "-fvisibility-inlines-hidden", "-fno-semantic-interposition", "-Wl,-Bsymbolic",
                source, "-o", library, *flags])
    return library


def library_peers(prefix: str) -> list[Path]:
    peers = []
    if exprtk := conda_peer("exprtk"):
        peers.append(build_peer(prefix, SOURCES / "exprtk.cpp", "ExprTk", f"-I{exprtk}/include"))
    else:
        skip("ExprTk", "conda-forge's exprtk is not installed")
    if not Path("/usr/include/muParser.h").exists():
        skip("muparser", "libmuparser-dev is not installed")
    elif not prefix:
        peers.append(build_peer(prefix, SOURCES / "muparser.cpp", "muparser", "-lmuparser"))
    return peers


def compiled_peer(prefix: str, workload: Workload) -> Path:
    """The formulas as straight C: what generating machine code would give."""
    body = ""
    for i, formula in enumerate(workload.formulas()):
        formula = re.sub(r"(?<![\w.])\d+(?![\w.])", r"\g<0>.0", formula)
        body += f"out[{i}] = " + re.sub(r"v(\d+)", r"v[\1]", formula) + ";\n"
    name = re.sub(r"\W+", "-", workload.title)
    source = SCRATCH / f"{name}.cpp"
    source.write_text(f"""#include <algorithm>
        #include "peer.h"
        using std::min, std::max;
        static double *v;
        bool peer_compile(double *variables, size_t, char *const *, size_t)
        {{ v = variables; return true; }}
        void peer_evaluate(double *__restrict out) {{ {body} }}""")
    return build_peer(prefix, source, f"C-{name}", f"-I{SOURCES}", "-ffp-contract=off")


def count_divisions(formulas: list[str]) -> int:
    """The distinct ones, less those by a power of two or of two constants, which need none."""
    def is_needed(node: ast.BinOp) -> bool:
        if "v" in ast.unparse(node.right):
            return True
        divisor = eval(ast.unparse(node.right))
        return "v" in ast.unparse(node.left) and math.frexp(divisor)[0] != 0.5

    return len({ast.unparse(node) for formula in formulas for node in ast.walk(ast.parse(formula))
                if isinstance(node, ast.BinOp) and isinstance(node.op, ast.Div)
                and is_needed(node)})


def division_ns() -> float:
    """In the widest vectors that the library would use."""
    flags = Path("/proc/cpuinfo").read_text().split()
    bits = min(512 if "avx512dq" in flags else 256 if "avx2" in flags else 128,
               int(os.environ.get("PERFCNTR_VECTOR_BITS", 512)))
    program = SCRATCH / "division"
    output(["cc", "-O2", "-march=native", f"-DBITS={bits}", SOURCES / "division.c", "-o", program,
            "-lm"])
    return float(output([program]))


def parse(lines: str) -> dict[str, float]:
    return {re.sub(r"(-.*)?\.so$", "", name): float(figure)
            for name, figure in map(str.split, lines.strip().splitlines())}


def describe(figures: dict[str, float], name: str, unit: str) -> str:
    ratios = [f"{figures[peer] / figures[name]:.1f}x {peer} ({figures[peer]:,.0f})"
              for peer in ("ExprTk", "muparser") if peer in figures]
    return ", ".join([f"{figures[name]:,.0f} {unit}", *ratios])


def compare(title: str, figures: dict[str, float], unit: str, targets: tuple[int, int]) -> None:
    report(title, f"{figures['metrics']:.0f} formulas, {figures['inputs']:.0f} inputs; "
           f"{figures['out_of_range']:.0f}% out_of_range, "
           f"{figures['divide_by_zero']:.0f}% divide_by_zero")
    for (path, what), target in zip(PATHS.items(), targets):
        met = figures["ExprTk"] >= target * figures[path] if "ExprTk" in figures else None
        report(f"  {what}", describe(figures, path, unit), f"{target}x ExprTk", met)
    report("  one sample as compiled C, without status", describe(figures, "C", unit))


def time_on_host(chosen: list[Workload]) -> None:
    peers, division = library_peers(""), division_ns()
    for workload in chosen:
        ns = parse(output([BENCH, *workload.arguments(300, [*peers, compiled_peer("", workload)])]))
        compare(workload.title, ns, "ns", (3, 10))
        count = count_divisions(workload.formulas())
        ns["divisions"] = count * division
        report(f"  its {count} divisions alone, in full vectors", describe(ns, "divisions", "ns"))
        report("  fetching a block and writing its results, alone", describe(ns, "memory", "ns"))
        report("  totals", f"{ns['totals']:.0f} ns a sample")
        report("  set-up", f"load {ns['load'] / 1e6:.2f} ms, compile {ns['compile'] / 1e6:.2f} ms")


def count_on_arm64(chosen: list[Workload]) -> None:
    """Under --icount, each instruction takes a nanosecond."""
    if not shutil.which("qemu-system-aarch64") or not shutil.which(f"{ARM64}g++"):
        skip("arm64", f"needs qemu-system-aarch64 and {ARM64}g++")
        return
    peers = library_peers(ARM64)
    script = "; echo; ".join(
        shlex.join([BENCH.name, *workload.arguments(5, [*peers, compiled_peer(ARM64, workload)])])
        for workload in chosen)
    text = output([ROOT / "tests/vm/run", "--msm", "a740", "--no-driver", "--icount", "--", script])
    for workload, lines in zip(chosen, text.split("\n\n"), strict=True):
        compare(f"{workload.title}, on arm64", parse(lines), "instructions", (3, 6))


def main() -> None:
    machines, chosen = {"host": time_on_host, "arm64": count_on_arm64}, workloads()
    for machine in sys.argv[1:] or machines:
        machines[machine](chosen)


if __name__ == "__main__":
    main()
