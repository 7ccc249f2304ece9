# SPDX-License-Identifier: MIT
"""The host's tests again under ASan and UBSan, and each fuzzer for a short, seeded run."""

import os
import re

import pytest

from support import ROOT, need_program, run

pytestmark = pytest.mark.deep

FUZZERS = sorted(ROOT.glob("tests/fuzz/*/fuzz_*.c"))
SANITIZE = ["-Db_sanitize=address,undefined", "-Db_lundef=false"]
STRICT = {"UBSAN_OPTIONS": "halt_on_error=1:exitcode=99:print_stacktrace=1",
          "ASAN_OPTIONS": "exitcode=99"}


def build(name, *options, targets=(), **environment):
    folder = ROOT / "build" / name
    again = ["--reconfigure"] if (folder / "build.ninja").exists() else []
    run("meson", "setup", *again, folder, ROOT, *options, env={**os.environ, **environment})
    run("ninja", "-C", folder, *targets, timeout=1200)
    return folder


def test_host_tests_pass_under_sanitizers():
    folder = build("asan", *SANITIZE)
    # The interposers are never sanitized, and ASan cannot start behind what their tests preload.
    result = run("pytest-3", "-q", "-m", "not deep and not guest", "tests/unit", "tests/cli",
                 "--ignore=tests/cli/test_interposing.py", cwd=ROOT, timeout=1800,
                 env={**os.environ, **STRICT, "PERFCNTR_BUILD": str(folder)})
    assert re.search(r"^[1-9]\d* passed, 0 failed", result.stdout, re.M)


@pytest.fixture(scope="module")
def fuzz_build():
    targets = [source.relative_to(ROOT).with_suffix("") for source in FUZZERS]
    return build("fuzz", *SANITIZE, "-Dfuzz=true", "-Dc_args=-fsanitize=fuzzer-no-link",
                 targets=targets, CC=need_program("clang"), CXX=need_program("clang++"))


@pytest.mark.parametrize("source", FUZZERS, ids=lambda source: source.stem)
def test_fuzzer_finds_nothing(source, fuzz_build, tmp_path):
    seeds = source.parent / "seeds" / source.stem.removeprefix("fuzz_")
    result = run(fuzz_build / source.relative_to(ROOT).with_suffix(""), "-seed=1", "-runs=10000",
                 tmp_path, seeds, cwd=tmp_path, env={**os.environ, **STRICT}, timeout=600,
                 errors="replace")
    assert "Done 10000 runs" in result.stderr
