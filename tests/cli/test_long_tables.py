# SPDX-License-Identifier: MIT
"""Tables long enough to be parsed on several threads, each of which starts at an arbitrary byte."""

import random

import pytest

from support import cli, cli_json

NUM_ROWS = 12000
HEADER = "A,kernel,B,unused"
FILLER = "x" * 100


def name_of(rng):
    """Some hold lines that look like rows, and a few are longer than a thread's part."""
    if rng.random() < 0.0005:
        return "long" + "\n7,fake,7,x" * 15000
    return rng.choice(["plain", "f(a, b)", 'say "so"', "two\n1,fake,2,x\nlines", 'a\n1,"b,2,x\nc'])


def make_table(seed):
    """Returns its lines, and each row's A, kernel and B."""
    rng = random.Random(seed)
    rows = [(rng.randrange(10 ** rng.randint(1, 15)), name_of(rng),
             rng.choice([None, rng.random(), rng.randrange(99), -1.5e-7])) for _ in range(NUM_ROWS)]
    lines = [HEADER]
    for count, name, level in rows:
        quoted = name if name == "plain" else '"' + name.replace('"', '""') + '"'
        cell = rng.choice(["", "n/a"]) if level is None else rng.choice(["", " "]) + str(level)
        lines += f"{count},{quoted},{cell},{FILLER}".split("\n")
        if rng.random() < 0.01:
            lines.append(rng.choice(["", "# a remark", "\ufeff" + HEADER]))
    return lines, rows


def save(tmp_path, lines, end="\n", last_end=True):
    (tmp_path / "in.csv").write_bytes((end.join(lines) + end * last_end).encode())
    return tmp_path / "in.csv", "--scope=kernel", "--mean=B", "--counter=A,B"


@pytest.mark.parametrize("seed, end", enumerate(["\n", "\r\n", "\r", "\n"]))
def test_each_row_is_read_once_whatever_it_holds(tmp_path, seed, end):
    lines, expected = make_table(seed)
    rows = cli_json("eval", *save(tmp_path, lines, end, last_end=seed < 3))
    assert [(row["values"]["A"], row["scope"], row["values"]["B"]) for row in rows] == expected


@pytest.mark.parametrize("line, message", [
    ("1,k,oops,x", "'oops' in column B is not a number"),
    ("1,k", "the row has 2 cells"),
    ("1,k\0,2,x", "this is not text"),
    ('1,"k,2,x', "a quote is not closed")])
def test_a_late_error_names_its_line(tmp_path, line, message):
    lines, _ = make_table(0)
    path, *options = save(tmp_path, [*lines, line, *[f"1,k,2,{FILLER}"] * 3000], "\r\n")
    assert f"in.csv:{len(lines) + 1}: {message}" in cli("eval", path, *options, "--format=csv",
                                                        status=1).stderr


def test_a_point_is_not_taken_for_a_decimal_mark_where_commas_are(tmp_path):
    lines = ["A;kernel;B;unused", "1;k;0,5;x", *[f"1;k;2.500;{FILLER}"] * NUM_ROWS]
    rows = cli_json("eval", *save(tmp_path, lines))
    assert [row["values"]["B"] for row in rows] == [0.5] + [2500] * NUM_ROWS
