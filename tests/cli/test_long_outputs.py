# SPDX-License-Identifier: MIT
"""Outputs long enough to be formatted on several threads."""

import csv
import io
import json
import os
import random
import subprocess

import pytest

from cli.outputs import SCENE, record
from support import CLI, background, cli, cli_json, run

ONE_CPU = ("taskset", "-c", min(os.sched_getaffinity(0)), CLI)


def write_table(path, num_rows, width, name_length=0):
    """Some cells are empty. Returns each row's name and values."""
    rng = random.Random(num_rows)
    rows = [(f"k{row}" + "x" * rng.randint(0, name_length),
             [rng.random() * 10 ** rng.randint(-8, 12) if rng.random() > 0.02 or row < 3 else None
              for _ in range(width)]) for row in range(num_rows)]
    with path.open("w") as file:
        table = csv.writer(file)
        table.writerow(["kernel", *(f"c{i}" for i in range(width))])
        table.writerows([name, *values] for name, values in rows)
    return rows


@pytest.mark.parametrize("num_rows, width, name_length",
                         [(60001, 1, 0), (3000, 70, 9), (70, 9000, 0), (4000, 20, 3000)])
def test_every_row_comes_once_and_in_order(tmp_path, num_rows, width, name_length):
    path = tmp_path / "in.csv"
    expected = write_table(path, num_rows, width, name_length)

    rows = cli_json("eval", path, "--scope=kernel")
    assert [(row["scope"], list(row["values"].values())) for row in rows] == expected
    assert [row["row"] for row in rows] == list(range(num_rows))
    assert [len(row["status"]) for row in rows] == [values.count(None) for _, values in expected]

    _, *lines = csv.reader(io.StringIO(cli("eval", path, "--scope=kernel", "--format=csv").stdout))
    assert [(line[1], [float(cell) if cell else None for cell in line[2:2 + width]])
            for line in lines] == expected


def test_shares_survive_and_the_run_is_described_once(tmp_path):
    path = record(tmp_path / "run.db", "--group=VSC", "--all", "--interval=10ms", "--count=9000",
                  device=SCENE)
    text = cli("eval", path, "--format=json").stdout
    rows = [json.loads(line) for line in text.splitlines()]
    assert [number for number, row in enumerate(rows) if "run" in row] == [0]
    assert all(0 < share < 1 for row in rows for share in row["shares"].values())
    assert text == run(*ONE_CPU, "eval", path, "--format=json").stdout


@pytest.fixture
def long_table(tmp_path):
    write_table(tmp_path / "in.csv", 20000, 10)
    return tmp_path / "in.csv"


def test_a_late_error_keeps_the_old_file(long_table, tmp_path):
    with long_table.open("a") as file:
        file.write("k,1,2\n")
    old = tmp_path / "out.csv"
    old.write_text("old")
    assert "in.csv:20002: the row has 3 cells" in cli("eval", long_table, "--force", "-o", old,
                                                      status=1).stderr
    assert old.read_text() == "old" and len(list(tmp_path.iterdir())) == 2


@pytest.mark.parametrize("missing_bytes", [1, 1000000])
def test_a_failed_write_is_an_error_however_late(long_table, tmp_path, missing_bytes):
    size = len(cli("eval", long_table, "--format=csv").stdout)
    result = run("sh", "-c", 'trap "" XFSZ; exec "$@"', "sh", "prlimit",
                 f"--fsize={size - missing_bytes}", CLI, "eval", long_table, "-o",
                 tmp_path / "out.csv", status=1)
    assert "File too large" in result.stderr and not (tmp_path / "out.csv").exists()


def test_a_reader_that_leaves_ends_the_command(long_table):
    with background([CLI, "eval", long_table, "--format=csv"], stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE) as process:
        assert len(process.stdout.read(1000000)) == 1000000
        process.stdout.close()
        process.wait(timeout=60)
        assert process.stderr.read() == b""
