# SPDX-License-Identifier: MIT
"""What the tests of writers, recordings and diff share."""

import contextlib
import fcntl
import os
import pty
import sqlite3
import struct
import subprocess
import tempfile
import termios
from pathlib import Path

import pytest

from support import CLI, cli

# Only what is injected is counted, and no time is spent waiting.
IDLE = "sim:a630,clock=virtual,workload=none"
SCENE = "sim:a630,clock=virtual"
SUDO_USER = (1234, 4321)

HOSTILE = ["</script><script>document.title='broken'</script>", "<!--<script>",
           "<img src=x onerror=\"document.title='broken'\">", "=HYPERLINK(\"x\")", "+1", "-1",
           "@A1", " =1", "'quoted", "a\",\"b;=1", "x'); DROP TABLE samples; --", "%s%n%Q",
           "\x1b]0;title\x07\x1b[2J", "\u009b31m", "back\\slash", "two\nlines", "größe 計"]


def record(path, *args, device=SCENE, **options):
    cli("record", "--device", device, "-o", path, *args, **options)
    return path


def sql(path, statement, parameters=(), mode="rw"):
    with contextlib.closing(sqlite3.connect(f"file:{path}?mode={mode}", uri=True)) as db, db:
        return db.execute(statement, parameters).fetchall()


def forget_builtin_metrics(path):
    """Leaves eval only what the test defines."""
    sql(path, "DELETE FROM definitions WHERE kind = 'derived'")
    sql(path, "UPDATE recording SET chip = 'none'")


def record_hostile(path):
    """A recording with a metric and a scope for each hostile text. Each metric is 7."""
    record(path, "--counter", "CP_ALWAYS_COUNT", "--count", len(HOSTILE))
    sql(path, "DELETE FROM outputs")
    forget_builtin_metrics(path)
    for row, text in enumerate(HOSTILE):
        sql(path, "INSERT INTO definitions (name, kind, formula, unit, category, description) "
                  "VALUES (?1, 'derived', '7 + 0 * CP_ALWAYS_COUNT', ?1, ?1, ?1)", [text])
        sql(path, "INSERT INTO outputs (name) VALUES (?)", [text])
        sql(path, "UPDATE samples SET scope = ? WHERE row = ?", [text, row])
    return path


@contextlib.contextmanager
def sudo_home():
    """A folder of SUDO_USER's, and the environment that sudo would give."""
    if os.geteuid() != 0:
        pytest.skip("needs root")
    with tempfile.TemporaryDirectory() as home:
        os.chown(home, *SUDO_USER)
        yield Path(home), {**os.environ, "SUDO_UID": str(SUDO_USER[0]),
                           "SUDO_GID": str(SUDO_USER[1])}


def owner(path):
    return path.stat().st_uid, path.stat().st_gid


def write_csv(path, **columns):
    rows = zip(*columns.values())
    path.write_text("".join(",".join(map(str, row)) + "\n" for row in [columns, *rows]))
    return path


def on_terminal(*args, columns=100, locale="C.UTF-8"):
    """Runs the CLI on a pseudo-terminal, and returns what that received."""
    ours, theirs = pty.openpty()
    fcntl.ioctl(theirs, termios.TIOCSWINSZ, struct.pack("4H", 40, columns, 0, 0))
    chunks = []
    with subprocess.Popen([CLI, *map(str, args)], stdin=subprocess.DEVNULL, stdout=theirs,
                          stderr=theirs, env={**os.environ, "LC_ALL": locale}):
        os.close(theirs)
        with contextlib.suppress(OSError):
            while chunk := os.read(ours, 65536):
                chunks.append(chunk)
    os.close(ours)
    return b"".join(chunks).decode().replace("\r\n", "\n")
