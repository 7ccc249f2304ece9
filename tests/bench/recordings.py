# SPDX-License-Identifier: MIT
"""Recordings of the simulator's overview at 100 rows a second, for the benchmarks to read."""

import sqlite3
import subprocess
from contextlib import closing
from pathlib import Path

from benchlib import CLI, SCRATCH

HOUR = 360_000  # rows


def intervals(rows: int) -> Path:
    path = SCRATCH / "overview.db"
    subprocess.run([CLI, "record", "--device=sim:a740,clock=virtual", f"--count={rows}", "--force",
                    "-o", path], check=True, stderr=subprocess.DEVNULL)
    return path


def relabel(path: Path, kind: str, names: int = 0) -> None:
    """Makes the rows frames or kernels, say. With `names`, that many names take turns."""
    with closing(sqlite3.connect(path)) as database, database:
        database.execute("UPDATE recording SET kind = ?, frames = ?", [kind, kind == "frame"])
        database.execute("UPDATE samples SET scope = coalesce(? || '_' || (row % ?), ?)",
                         [kind, names, kind])
