#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""The formula engine against ExprTk and muparser, for one sample and in blocks."""

from pathlib import Path

from benchlib import BUILD, ROOT, SCRATCH, SHARED, conda_peer, output, report, skip

SOURCES = ROOT / "tests/bench/formulas"
ROCM = SHARED / "corpus/rocprof/defs/sdk/derived_counters.xml"


def build_peer(name: str, *flags: str) -> Path:
    source, library = SOURCES / f"{name.lower()}.cpp", SCRATCH / f"{name}.so"
    if not library.exists() or library.stat().st_mtime < source.stat().st_mtime:
        # -Bsymbolic spares the peer the indirect calls of a shared object.
        output(["c++", "-O2", "-DNDEBUG", "-shared", "-fPIC", "-fvisibility-inlines-hidden",
                "-fno-semantic-interposition", "-Wl,-Bsymbolic", source, "-o", library, *flags])
    return library


def build_peers() -> list[Path]:
    peers = []
    if exprtk := conda_peer("exprtk"):
        peers.append(build_peer("ExprTk", f"-I{exprtk}/include"))
    else:
        skip("ExprTk", "conda-forge's exprtk is not installed")
    if Path("/usr/include/muParser.h").exists():
        peers.append(build_peer("muparser", "-lmuparser"))
    else:
        skip("muparser", "libmuparser-dev is not installed")
    return peers


def compare(title: str, source: str | Path, section: str, peers: list[Path]) -> None:
    lines = output([BUILD / "tests/bench/formulas/bench_formulas", source, section, *peers])
    ns = {name: float(figure) for name, figure in map(str.split, lines.splitlines())}
    report(f"{title}: {ns['metrics']:.0f} formulas, {ns['inputs']:.0f} inputs",
           f"load {ns['load'] / 1e6:.2f} ms, compile {ns['compile'] / 1e6:.2f} ms")
    for path, what, target in (("sample", "one sample, with status", 3),
                               ("block", "in blocks", 10)):
        ratios = [f"{ns[peer.name] / ns[path]:.1f}x {peer.stem} ({ns[peer.name]:.0f} ns)"
                  for peer in peers]
        met = ns["ExprTk.so"] >= target * ns[path] if "ExprTk.so" in ns else None
        report(f"  {what}", ", ".join([f"{ns[path]:.0f} ns", *ratios]), f"{target}x ExprTk", met)
    report("  totals", f"{ns['totals']:.0f} ns a sample")


def main() -> None:
    peers = build_peers()
    if ROCM.exists():
        compare("ROCm gfx90a", ROCM, "gfx90a", peers)
    else:
        skip("ROCm gfx90a", "its derived_counters.xml is absent")
    compare("Built-in a740", "a740", "", peers)


if __name__ == "__main__":
    main()
