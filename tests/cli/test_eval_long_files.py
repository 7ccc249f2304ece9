# SPDX-License-Identifier: MIT
"""The short cuts that readers take on long files must give what the slow ways do."""

import json
import os
import random

import pytest

from support import cli, cli_json

NAMES = ["ALPHA", "BETA", "GAMMA"]
ALL = [f"--expr=x{i}={name}" for i, name in enumerate(NAMES)]
ROCM_HEADER = "Dispatch_Id,Kernel_Name,Counter_Name,Counter_Value,Start_Timestamp,End_Timestamp\n"


def values(text, *args, **options):
    return [list(row["values"].values())
            for row in cli_json("eval", "-", *args, input=text, **options)]


def refusal(text, *args, **options):
    return cli("eval", "-", *args, input=text, status=1, **options).stderr


def perf(row, counts):
    return "".join(f"{row + 1}.000000000,{count},,{name},1000,100.00,,\n" for name, count in counts)


def ovr(row, counts):
    return "Clocks / Second : 1\n" + "".join(f"{name} : {count}\n" for name, count in counts) + "\n"


def gem5(row, counts):
    return ("---------- Begin Simulation Statistics ----------\n" +
            "".join(f"system.CUs0.{name} {count} # text\n" for name, count in counts) +
            "---------- End Simulation Statistics ----------\n")


def likwid(row, counts):
    return ("| Event | Counter | Core 0 |\n" +
            "".join(f"| {name} | PMC{NAMES.index(name)} | {count} |\n" for name, count in counts) +
            "+---+\n")


def series(row, counts):
    return ("" if row else "Frame,Metric,Value\n") + "".join(
        f"{row},{name},{count}\n" for name, count in counts)


def rocm(row, counts):
    return ("" if row else ROCM_HEADER) + "".join(
        f'{row},"add(int, int)","{name}",{count},5000,9000\n' for name, count in counts)


def many_rows(form):
    """More than fits in a reader's memory. Names change places, and the last is only at the end."""
    rng = random.Random(1)
    rows = [[rng.randrange(10**9), rng.randrange(100), None] for _ in range(20000)]
    rows[-1][-1] = 7
    named = [[(name, count) for name, count in zip(NAMES, row) if count is not None]
             for row in rows]
    return rows, "".join(form(row, rng.sample(counts, len(counts)))
                         for row, counts in enumerate(named))


@pytest.mark.parametrize("form", [perf, ovr, gem5, likwid, series, rocm])
def test_every_count_of_a_long_file_keeps_its_name_and_row(form):
    rows, text = many_rows(form)
    assert values(text, *ALL) == rows


def test_rocm_lines_may_be_shuffled():
    rows, text = many_rows(rocm)
    lines = text.splitlines(keepends=True)[1:]
    random.Random(2).shuffle(lines)
    order = dict.fromkeys(int(line.split(",")[0]) for line in lines)
    assert values(ROCM_HEADER + "".join(lines), *ALL) == [rows[row] for row in order]


def test_only_a_long_file_needs_a_temporary_folder(tmp_path):
    path, options = tmp_path / "perf.csv", {"env": os.environ | {"TMPDIR": str(tmp_path / "none")}}
    path.write_text(perf(0, [("ALPHA", 5)]))
    assert cli_json("eval", path, **options)[0]["values"] == {"ALPHA": 5}
    path.write_text(many_rows(perf)[1])
    assert "TMPDIR" in cli("eval", path, status=1, **options).stderr


ROCM_START = rocm(0, [("A", 1), ("B", 2), ("C", 3)])


@pytest.mark.parametrize("cells, count", [
    ("D,4", 4), (' "D" , 4 ', 4), ('D,"4"', 4), ('D,"4,500.5"', 4500.5), ("D,4.5e1", 45),
    ("D,", None), ("D,nan", None)])
def test_rocm_line_that_repeats_its_dispatch_may_spell_its_count_otherwise(cells, count):
    text = ROCM_START + f'0,"add(int, int)",{cells},5000,9000\n'
    assert values(text, "--expr=x=D", "--expr=y=C") == [[count, 3]]


@pytest.mark.parametrize("cells, fault", [
    ("D,4x4", "is not a number"), ("D,4,5", "the row has 7 cells"), (",4", "names no counter"),
    ("C,4", "has C twice")])
def test_rocm_line_that_repeats_its_dispatch_is_still_checked(cells, fault):
    assert fault in refusal(ROCM_START + f'0,"add(int, int)",{cells},5000,9000\n')


def test_the_case_of_a_process_in_a_series_does_not_matter():
    assert values("Process,Metric,Value\ncom.zap.Game,A,1\nCOM.ZAP.game,A,2\n") == [[1], [2]]


def test_text_in_a_series_is_an_error_only_if_that_is_needed():
    text = series(0, [("A", 1), ("B", 2)]) + series(1, [("A", 3), ("B", "high")])
    assert values(text, "--expr=x=A") == [[1], [3]]
    assert "standard input:5: 'high' in column Value" in refusal(text, "--expr=x=B")


@pytest.mark.parametrize("number", ["0", "-0", "-7", "0.5", "-0.25", "1E5", "2.5e-3", "1e+300",
                                    "9007199254740992", "123456789012345678901234"])
@pytest.mark.parametrize("scope", ["plain", r"a\"b", r"caf\u00e9", "café"])
def test_json_reads_as_it_does_in_python(number, scope):
    line = f'{{ "scope" : "{scope}", "values":{{"A":{number}}} }}\n'
    [row], expected = cli_json("eval", "-", "--expr=x=A", input=line), json.loads(line)
    assert row["scope"] == expected["scope"]
    assert float(row["values"]["x"]) == float(expected["values"]["A"])


@pytest.mark.parametrize("scope", ["plain", "café"])
def test_json_time_keeps_all_of_its_digits(scope):
    line = f'{{"scope":"{scope}","time_ns":{2**60 + 1},"duration_ns":1,"values":{{"A":1}}}}\n'
    assert cli_json("eval", "-", input=line)[0]["time_ns"] == 2**60 + 1


@pytest.mark.parametrize("rest", ["01}}", "1.}}", ".5}}", "+1}}", "1e}}", "1e999}}", "-}}", "nul}}",
                                  "1,}}", "1}", "1}} 2", '1 "B":2}}', '1},"scope":"a\tb"}'])
def test_broken_json_is_refused(rest):
    text = f'{{"values":{{"A":1}}}}\n{{"values":{{"A":{rest}\n'
    assert "standard input:2: this is not a whole JSON object" in refusal(text)
