# SPDX-License-Identifier: MIT
"""Runs each cmocka program that the build made under tests/unit."""

import os

import pytest

from support import BUILD, ROOT, run

PROGRAMS = sorted(path for path in (BUILD / "tests/unit").glob("*/test_*")
                  if path.is_file() and os.access(path, os.X_OK))


def test_every_source_was_built():
    sources = {path.stem for path in (ROOT / "tests/unit").glob("*/test_*.c")}
    assert sources == {path.name for path in PROGRAMS}


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: f"{path.parent.name}/{path.name}")
def test_program(program):
    run(program, cwd=ROOT, timeout=300)
