# SPDX-License-Identifier: MIT
"""Plain tables as people save them, and as they get damaged."""

import csv
import gzip
import io
import random

import pytest

from support import cli, cli_json, json_lines

CLEAN = 'kernel,A,B\n"f(a, b)",1234567,0.5\ng,2000,1234.25\nh,3,8\n'
VALUES = [{"A": 1234567, "B": 0.5}, {"A": 2000, "B": 1234.25}, {"A": 3, "B": 8}]
SAVED = {
    "clean": CLEAN,
    "crlf": CLEAN.replace("\n", "\r\n"),
    "cr": CLEAN.replace("\n", "\r"),
    "no last line end": CLEAN[:-1],
    "byte order mark": "\ufeff" + CLEAN,
    "utf-16le": ("\ufeff" + CLEAN).encode("utf-16le"),
    "utf-16be": ("\ufeff" + CLEAN).encode("utf-16be"),
    "latin-1": b"kernel;A;B\n\xe9;1\xa0234\xa0567;0,5\ng;2\xa0000;1\xa0234,25\nh;3;8\n",
    "semicolons": "kernel;A;B\nf(a, b);1234567;0,5\ng;2000;1234,25\nh;3;8\n",
    "thousands points": "kernel;A;B\nf;1.234.567;0,5\ng;2.000;1.234,25\nh;3;8\n",
    "thousands commas": 'kernel,A,B\nf,"1,234,567",0.5\ng,"2,000","1,234.25"\nh,3,8\n',
    "quoted decimal commas": 'kernel,A,B\nf,1234567,"0,5"\ng,2000,"1234,25"\nh,3,8\n',
    "tabs": 'kernel\tA\tB\n"f"\t1234567\t0.5\n\t2000\t1234.25\nh\t3\t8\n',
    "spaces": "kernel , A , B \nf , 1234567 , 0.5 \ng, +2e3, 1234.25\nh, 0x3, 8.0\n",
    "cell of two lines": CLEAN.replace("a, b", "a,\nb"),
    "blank rows": "\n" + CLEAN.replace("\n", "\n \n,,\n"),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "title": "Run 3, with 2 \"caches\n\nExported by,perfcntr,\nRows,3,\n,,\n" + CLEAN,
    "group names above": "about,counts,counts\n" + CLEAN,
    "underlined": CLEAN.replace("B\n", "B\n------,-,---\n"),
    "row without units": CLEAN.replace("B\n", "B\n,-,-\n"),
    "header as a comment": "# A,B\n1234567,0.5\n# paused\n#1,2\n2000,1234.25\n3,8\n",
    "log below": CLEAN + "[done] wrote 3 rows\nSaved, with no errors\n",
    "total below": CLEAN + "Total,1236570,1242.75\n",
    "header repeated": CLEAN.replace("h,", "\ufeffkernel,A,B\nh,"),
    "header repeated after a blank row": CLEAN.replace("g,", "\nkernel,A,B\ng,"),
    "separator line": "sep=,\n" + CLEAN,
    "code fence": f"```csv\n{CLEAN}```\n",
}


def as_bytes(content):
    return content if isinstance(content, bytes) else content.encode()


def values(content, *args):
    return [row["values"] for row in cli_json("eval", "-", *args, input=as_bytes(content),
                                              text=False)]


def refusal(content, *args):
    return cli("eval", "-", *args, input=as_bytes(content), text=False, status=1).stderr.decode()


@pytest.mark.parametrize("name", SAVED)
def test_saved_form_gives_the_same_values(name, tmp_path):
    (tmp_path / "saved").write_bytes(as_bytes(SAVED[name]))
    assert [row["values"] for row in cli_json("eval", tmp_path / "saved")] == VALUES
    assert values(SAVED[name]) == VALUES


def test_names_match_in_any_case():
    assert values("hits,MISSES\n3,1\n", "--expr", "r=HITS/misses") == [{"r": 3}]


def test_dashes_are_an_underline_only_right_below_the_header():
    done = cli("eval", "-", "--format=json", input="A,B\n-,-\n1,2\n-,-\n")
    assert [row["values"] for row in json_lines(done.stdout)] == [
        {"A": 1, "B": 2}, {"A": None, "B": None}]
    assert "input:2: this line of dashes is left out" in done.stderr
    assert values("kernel,A\nf,-\ng,1\n") == [{"A": None}, {"A": 1}]


def test_one_column_is_a_table():
    assert values("Title\nA\n1,5\n2\n") == [{"A": 1.5}, {"A": 2}]


@pytest.mark.parametrize("absent", ["", "-", "n/a", "NaN", "inf", "#DIV/0!"])
def test_absent_cell_costs_only_the_metrics_that_need_it(absent):
    rows = cli_json("eval", "-", "--expr", "x=A*2", "--expr", "y=4/B",
                    input=f"A,B\n{absent},2\n3,0\n")
    assert [(row["values"], row["status"]) for row in rows] == [
        ({"x": None, "y": 2}, {"x": "missing_input"}),
        ({"x": 6, "y": None}, {"y": "divide_by_zero"})]


@pytest.mark.parametrize("content, point, comma", [
    ("A;B\n1,234;5\n", 1234, 1.234), ("A;B\n1.234;5\n", 1.234, 1234),
    ("A\tB\n1,234\t5\n", 1234, 1.234)])
def test_ambiguous_number_needs_the_decimal_mark(content, point, comma):
    assert "standard input:2: '1" in refusal(content) and "--decimal" in refusal(content)
    assert values(content, "--decimal", "point")[0]["A"] == point
    assert values(content, "--decimal", "comma")[0]["A"] == comma


def test_diff_takes_the_decimal_mark_that_it_asks_for(tmp_path):
    (tmp_path / "a").write_text("A;B\n1,234;5\n")
    assert "--decimal" in cli("diff", tmp_path / "a", tmp_path / "a", status=1).stderr
    assert cli_json("diff", tmp_path / "a", tmp_path / "a", "--decimal=comma")[0]["a"] == 1.234
    cli("eval", tmp_path / "a", "--decimal=dot", status=2)


def test_late_decimal_comma_does_not_leave_earlier_numbers_misread():
    assert "--decimal" in refusal("A,B\n" + '"1,234",5\n' * 40000 + '"0,5",5\n')


@pytest.mark.parametrize("content, message", [
    ("", ":1: the file is empty"),
    ("A,B\n", ":1: no counts"),
    ("1,2\n3,4\n", ":2: no counts"),
    ("A,B,C\n1,2,3\n4,5", ":3: the row has 2 cells, but the header on line 1 has 3"),
    ("A,B,C\n1,2\n", ":2: the row has 2 cells"),
    ("A,B\n1,2\n3,4,5\n", ":3: the row has 3 cells"),
    ('A,B\n1,2\n3,"4\n5,6\n', ":3: a quote is not closed"),
    ("A,B\n1,2\n3,about 4\n", ":3: 'about 4' in column B is not a number"),
    ("A,B\n1,2\n3,1e999\n", ":3: '1e999' in column B is not a number"),
    ("A,B\n1,2\noops,what\n3,4\n", ":3: this line of text is among the rows"),
    ("k,ms\na,10\nb,20\nc,timeout\n", ":4: 'timeout' in column ms is not a number"),
    ("k,ms\na,10\nb,20\n\nstat,ms\nmedian,15\n", "If it heads another table, split the file"),
    ("A,A\n1,2\n", ":1: two columns are named A"),
    ("elapsed_s,A\n2,1\n1,1\n", ":3: elapsed_s is 1 after 2"),
    (gzip.compress(CLEAN.encode(), mtime=0), "compressed with gzip"),
    (b"A,B\0\n1,2\n", ":1: this is not text"),
    ("\ufeffA\n1\n".encode("utf-16le")[:-1], "in the middle of a character"),
    ("A" * (5 << 20), ":1: the line is longer than the limit of 4 MiB"),
    ("A," * 200000, ":1: the row has more than the limit of 100000 cells"),
], ids=lambda value: ascii(value[:24]))
def test_bad_file_is_refused_with_its_line(content, message):
    assert message in refusal(content)


def test_needed_column_of_text_is_named_with_its_value():
    assert ":2: '45%' in column B is not a number" in refusal("A,B\n1,45%\n", "--expr", "x=B")


def test_missing_file_and_folder_are_named(tmp_path):
    assert "absent.csv: No such file" in cli("eval", tmp_path / "absent.csv", status=1).stderr
    assert "is a directory with none of" in cli("eval", tmp_path, status=1).stderr


def test_elapsed_time_gives_each_rows_length():
    rows = cli_json("eval", "-", "--expr", "rate=A/time",
                    input="elapsed_s,A\n0.5,10\n2.5,10\n,10\n4,10\n5,10\n")
    assert [row["values"]["rate"] for row in rows] == [20, 5, None, None, 10]
    assert (rows[1]["time_ns"], rows[1]["duration_ns"]) == (2500000000, 2000000000)


def test_time_column_that_only_rises_holds_lengths_if_the_user_says_so():
    content = "time,A\n1,6\n2,6\n3,6\n"
    assert "--sum time" in refusal(content, "--expr", "rate=A/time")
    rows = cli_json("eval", "-", "--expr=rate=A/time", "--sum=time", input=content)
    assert [row["values"]["rate"] for row in rows] == [6, 3, 2]


@pytest.mark.parametrize("start", [0, 1700000000])
def test_time_column_that_is_plainly_a_clock_is_refused(start):
    content = "time,A\n" + "".join(f"{start + i / 2},5\n" for i in range(3))
    assert "name it elapsed_s" in refusal(content, "--expr", "rate=A/time")
    assert values(content) == [{"A": 5}] * 3


def test_scope_comes_from_the_named_column():
    rows = cli_json("eval", "-", "--scope", "Kernel", input=CLEAN)
    assert [row["scope"] for row in rows] == ["f(a, b)", "g", "h"]
    assert "no column 'shader'" in refusal(CLEAN, "--scope", "shader")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
def test_long_pipe_gives_every_number_exactly(encoding):
    rng = random.Random(5)
    numbers = [(rng.randrange(10 ** rng.randrange(1, 21)), rng.uniform(-1, 1) * 10 ** (i % 40 - 20))
               for i in range(40000)]
    content = "name,A,B\r\n" + "".join(f"\U0001f600,{a},{b!r}\r\n" for a, b in numbers)
    assert [(float(row["A"]), float(row["B"])) for row in values(content.encode(encoding))] == [
        (float(a), b) for a, b in numbers]


@pytest.mark.parametrize("delimiter, padding", [(",", ""), ("\t", ""), (";", " "), (",", " \t")])
def test_whole_numbers_of_any_length_at_any_place_in_a_line(delimiter, padding):
    rng = random.Random(1)
    names = [f"c{i}" for i in range(40)]
    rows = [[rng.randrange(10 ** rng.randint(1, 22)) for _ in names] for _ in range(300)]
    text = "".join(delimiter.join(f"{cell}{padding * (rng.random() < 0.02)}" for cell in row) + "\n"
                   for row in [names, *rows])
    assert [list(map(float, row["values"].values())) for row in cli_json("eval", "-", input=text)
            ] == [list(map(float, row)) for row in rows]


def test_quotes_at_any_place_in_a_line():
    rng = random.Random(1)
    names = ["k" + "".join(rng.choices(rng.choice(["a,", 'a,"', "a,\n"]), k=rng.randrange(150)))
             + "z" for _ in range(400)]
    text = io.StringIO()
    csv.writer(text).writerow(["A", "kernel", "B"])
    for number, name in enumerate(names):
        csv.writer(text, quoting=rng.choice([csv.QUOTE_ALL, csv.QUOTE_MINIMAL])).writerow(
            [number, name, number + 0.5])
    text.write('400,5" by 7,1\n401,a"b"c,2\n')
    rows = cli_json("eval", "-", "--scope=kernel", input=text.getvalue())
    assert [row["scope"] for row in rows] == names + ['5" by 7', 'a"b"c']
    assert [row["values"]["B"] for row in rows] == [n + 0.5 for n in range(400)] + [1, 2]


@pytest.mark.parametrize("second", ["ms,bytes", "fill,about 12"])
def test_a_doubtful_header_gets_a_note(second):
    assert ":2: this line is taken as the header" in cli(
        "eval", "-", input=f"A,B\n{second}\n1,2\n").stderr


def test_a_smaller_table_above_gets_a_note():
    result = cli("eval", "-", input="k,ms\na,1\nb,2\n\nk,us\na,3\nb,4\nc,5\n")
    assert ":5: the table starts here" in result.stderr
