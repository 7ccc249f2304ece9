# SPDX-License-Identifier: MIT
"""The table, CSV, JSON and summary, and the care taken of output files."""

import csv
import io
import math
import os
import random
import re
import signal
import stat
import statistics
import struct
import subprocess
from decimal import ROUND_HALF_UP, Decimal

import pytest
from cli.outputs import HOSTILE, IDLE, SCENE, on_terminal, record_hostile, write_csv
from support import CLI, background, cli, cli_json, run

CYCLES = ("--device", IDLE, "--counter", "CP_ALWAYS_COUNT")
TWO_PASSES = ("--device", SCENE, "--group", "VSC", "--all")
RESET = ("--device", IDLE + ",at=150ms:reset", "--counter", "CP_ALWAYS_COUNT")


def csv_rows(text):
    return list(csv.reader(io.StringIO(text, newline="")))


def significant_digits(text):
    return re.sub(r"e.*|[-.]", "", text).strip("0")


def test_numbers_are_the_shortest_that_read_back(tmp_path):
    rng = random.Random(1)
    values = [struct.unpack("d", rng.randbytes(8))[0] for _ in range(20000)]
    values += [rng.random() * 10 ** rng.randint(-9, 20) for _ in range(20000)]
    values += [float(10 ** n + d) for n in range(23) for d in (-1, 0, 1)]
    values += [5e-324, 1.7976931348623157e308, 2.0 ** 63, -2.0 ** 63, 2.0 ** 53]
    values = [value for value in values if math.isfinite(value)]
    path = write_csv(tmp_path / "in.csv", x=values)

    texts = [row[2] for row in csv_rows(cli("eval", path, "--expr=y=x", "--format=csv").stdout)[1:]]
    assert [float(text) for text in texts] == values
    for text, value in zip(texts, values):
        if value.is_integer() and abs(value) < 2 ** 63:
            assert text == str(int(value))
        else:
            assert significant_digits(text) == significant_digits(repr(value))
    assert [float(row["values"]["y"]) for row in cli_json("eval", path, "--expr=y=x")] == values


def test_ordinary_numbers_have_no_exponent(tmp_path):
    texts = ["0", "0.5", "-12.25", "0.000001", "1e-7", "123456789012", "1.5e+300"]
    out = cli("eval", write_csv(tmp_path / "in.csv", x=texts), "--expr=y=x", "--format=csv").stdout
    assert [row[2] for row in csv_rows(out)[1:]] == texts


def test_json_rows_follow_the_contract():
    rows = cli_json(*RESET, "--interval", "100ms", "--count", 3)
    assert [row["row"] for row in rows] == [0, 1, 2]
    assert {**rows[0], "time_ns": 0} == {
        "row": 0, "scope": "", "time_ns": 0, "duration_ns": 100_000_000, "chip": "a630",
        "simulated": True, "values": {"CP_ALWAYS_COUNT": 60_000_000}, "status": {},
        "run": {"kind": "interval", "columns": {"CP_ALWAYS_COUNT": {"is": "count"}}}}
    assert rows[1]["values"] == {"CP_ALWAYS_COUNT": None}
    assert rows[1]["status"] == {"CP_ALWAYS_COUNT": "reset"}


def test_scaled_values_are_marked_with_their_share():
    row, = cli_json(*TWO_PASSES)
    scaled = {name for name, reason in row["status"].items() if reason == "scaled"}
    assert scaled and set(row["shares"]) == scaled
    assert all(0 < share < 1 for share in row["shares"].values())
    assert len(re.findall(r"scaled from [\d.]+% of the", cli(*TWO_PASSES).stdout)) == len(scaled)
    assert csv_rows(cli(*TWO_PASSES, "--format=csv").stdout)[1][-2].count("=scaled") == len(scaled)


@pytest.mark.parametrize("format", ["csv", "json"])
@pytest.mark.parametrize("args", [RESET, TWO_PASSES], ids=["reset", "scaled"])
def test_output_reads_back_through_eval(tmp_path, format, args):
    args += ("--expr", "lost=1/0", "--interval", "100ms", "--count", 3)
    cli(*args, "--format", format, "-o", tmp_path / "out")
    for live, again in zip(cli_json(*args), cli_json("eval", tmp_path / "out"), strict=True):
        for key in ("row", "scope", "time_ns", "duration_ns", "simulated"):
            assert again[key] == live[key]
        for key in ("values", "status"):
            assert live[key].items() <= again[key].items()


def test_csv_is_rectangular_and_says_simulated():
    header, *rows = csv_rows(cli(*RESET, "--interval=100ms", "--count=2", "--format=csv").stdout)
    assert header == ["row", "scope", "time_ns", "duration_ns", "lost", "chip", "simulated",
                      "CP_ALWAYS_COUNT", "status", "details"]
    assert [row[4:-1] for row in rows] == [["0", "a630", "true", "60000000", ""],
                                           ["0", "a630", "true", "", "CP_ALWAYS_COUNT=reset"]]


def test_the_table_rounds_as_printf_does():
    rng = random.Random(1)
    numbers = [rng.choice([-1, 1]) * (rng.randrange(1000, 999000) * 2 + 1) / 2000
               for _ in range(2000)] + [1.005, 1.125, 2.675, 9.995, 99.999]
    text = cli("eval", "-", input="x\n" + "".join(f"{number}\n" for number in numbers)).stdout
    assert re.findall(r"^ *\d+ +(\S+)$", text, re.M) == [f"{number:.2f}" for number in numbers]


def test_the_table_shows_three_digits_below_one_and_groups_thousands():
    rng = random.Random(1)
    small = [rng.choice([-1, 1]) * rng.random() * 10 ** -rng.randrange(12) for _ in range(2000)]
    small += [float(f"{digits}e-{power}") for digits in (1, 1235, 1125, 9995, 99951)
              for power in (5, 6, 7, 8, 9, 30, 103, 300, 323)] + [0.9996, 0.1875]
    large = [rng.choice([-1, 1]) * 10 ** rng.uniform(3, 18.9) for _ in range(2000)]
    text = cli("eval", "-", input="x\n" + "".join(f"{x}\n" for x in small + large)).stdout
    shown = re.findall(r"^ *\d+ +(\S+)$", text, re.M)
    assert shown[:len(small)] == [f"{x:#.3g}" for x in small]
    assert shown[len(small):] == [f"{Decimal(x).to_integral_value(ROUND_HALF_UP):,}" for x in large]


def test_rows_side_by_side_fit_the_page_and_lose_no_value(tmp_path):
    rng = random.Random(1)
    columns = {f"column{i}": [rng.randrange(10 ** rng.randint(1, 15)) for _ in range(150)]
               for i in range(12)}
    lines = cli("eval", write_csv(tmp_path / "in.csv", **columns)).stdout.splitlines()[1:]
    shown = {}
    for name, *cells in map(str.split, filter(None, lines)):
        shown.setdefault(name, []).extend(int(cell.replace(",", "")) for cell in cells)
    assert shown == {"row": list(range(150)), **columns}
    assert 110 < max(map(len, lines)) <= 132


def test_one_row_is_counters_then_metrics():
    text = cli("--device", IDLE, "--metric", "gpu_frequency", "--counter", "CP_ALWAYS_COUNT",
               "--expr", "never=1/SP_BUSY_CYCLES").stdout
    assert "simulated" in text.splitlines()[0]
    assert re.search(r"CP_ALWAYS_COUNT +600,000,000.*\n\ngpu_frequency +600,000,000 +Hz\n"
                     r"never +divide_by_zero\n", text)


def test_a_live_table_ends_with_totals():
    text = cli(*RESET, "--interval", "100ms", "--count", 3).stdout
    assert re.search(r"\n +1 +0\.2000 +reset\n", text)
    assert re.search(r"Totals of 3 rows over 0.3 s:\n\nCP_ALWAYS_COUNT +[\d,]+ .*partial", text)


def test_times_in_a_table_are_right_for_short_and_for_resorted_rows(tmp_path):
    args = (*CYCLES, "--interval=130us", "--count=3")
    assert re.findall(r"0\.\d+(?= +78,000)", cli(*args).stdout) == [
        "0.000130", "0.000260", "0.000390"]
    header, *rows = cli(*args, "--format=csv").stdout.splitlines(keepends=True)
    (tmp_path / "sorted.csv").write_text("".join([header, *reversed(rows)]))
    assert re.search(r"\n +0 +-0\.000130 ", cli("eval", tmp_path / "sorted.csv").stdout)


def test_unverified_formulas_are_noted():
    args = ("--device", SCENE, "--metric", "shaders_stalled")
    assert "unverified formula" in cli(*args).stdout
    assert "unverified formula" in cli(*args, "--interval=1s", "--count=2").stdout


def test_many_metrics_fit_the_terminal(tmp_path):
    names = [f"counter_number_{i}" for i in range(30)]
    path = write_csv(tmp_path / "in.csv", **{name: range(1000, 1100) for name in names})
    lines = on_terminal("eval", path, columns=70).splitlines()[1:]
    assert max(map(len, lines)) <= 70
    for name in names:
        cells = [cell for line in lines if line.startswith(name + " ") for cell in line.split()[1:]]
        assert cells == [f"{value:,}" for value in range(1000, 1100)]


def test_bars_are_only_for_terminals():
    args = ("--device", SCENE, "--metric", "gpu_busy")
    busy = cli_json(*args)[0]["values"]["gpu_busy"]
    assert on_terminal(*args).count("█") == round(busy * 1.6) // 8 > 0
    assert "#" in on_terminal(*args, locale="C")
    assert cli(*args).stdout.isascii()


@pytest.fixture(scope="module")
def hostile(tmp_path_factory):
    return record_hostile(tmp_path_factory.mktemp("hostile") / "run.db")


def test_hostile_text_stays_text_in_json(hostile):
    rows = cli_json("eval", hostile)
    assert [row["scope"] for row in rows] == list(rows[0]["values"]) == HOSTILE
    assert [row["unit"] for row in cli_json("eval", hostile, "--summary")] == HOSTILE


@pytest.mark.parametrize("args", [[], ["--summary"]])
def test_hostile_text_is_no_spreadsheet_formula(hostile, args):
    rows = csv_rows(cli("eval", hostile, "--format=csv", *args).stdout)
    cells = {cell for row in rows for cell in row}
    assert len({len(row) for row in rows}) == 1
    assert not [cell for cell in cells if cell.lstrip().startswith(tuple("=+-@"))]
    assert set(HOSTILE) <= {cell.removeprefix("'") for cell in cells}


@pytest.mark.parametrize("format", ["table", "csv", "json"])
def test_hostile_text_cannot_drive_the_terminal(hostile, format):
    for args in (["eval", hostile], ["eval", hostile, "--summary"], ["diff", hostile, hostile]):
        text = on_terminal(*args, "--format", format).replace("\x1b[K", "")
        assert "größe 計" in text
        assert not re.search("[\x00-\x09\x0b\x0c\x0e-\x1f\x7f-\x9f]", text)


def test_hostile_text_cannot_drive_the_terminal_through_a_message():
    said = cli("eval", os.fsdecode(b"a\x9b2J\xc2\x9b\x1b\xe2\x80\xae\xe2\x80\x9c"), status=1,
               text=False).stderr
    assert "a?2J???“:".encode() in said


def test_json_is_valid_when_names_are_not_utf8(hostile, tmp_path):
    path = tmp_path / "run.db"
    broken = b"b\xe4\xed\xa0\x80\xc0\xafsl\xf0"
    path.write_bytes(hostile.read_bytes().replace(b"back\\slash", broken))
    assert "b" + "\ufffd" * 6 + "sl\ufffd" in cli_json("eval", path)[0]["values"]


def test_summary_takes_the_ratio_of_the_sums_and_skips_absent_values(tmp_path):
    path = write_csv(tmp_path / "in.csv", hits=[1, 90, 0, 5], tries=[2, 100, 0, 20])
    ratio, = cli_json("eval", path, "--summary", "--sum=*", "--expr", "ratio=hits/tries")
    assert ratio == {"name": "ratio", "unit": "", "rows": 3, "total": 96 / 122,
                     "mean": pytest.approx(0.55), "min": 0.25, "max": 0.9, "p50": 0.5,
                     "p95": pytest.approx(0.86), "status": "ok", "share": 1, "exact": True,
                     "simulated": False}


@pytest.mark.parametrize("count, exact", [(1000, True), (20000, False)])
def test_percentiles_are_as_exact_as_they_say(tmp_path, count, exact):
    rng = random.Random(2)
    values = [rng.lognormvariate(0, 5) * rng.choice([-1, -1, 1]) for _ in range(count)]
    path = write_csv(tmp_path / "in.csv", x=values)
    many = [f"--expr=y{i}=x" for i in range(64)]
    row = cli_json("eval", path, "--summary", *many)[-1]
    cuts = statistics.quantiles(values, n=100, method="inclusive")
    assert (row["exact"], row["min"], row["max"]) == (exact, min(values), max(values))
    assert [row["p50"], row["p95"]] == pytest.approx([cuts[49], cuts[94]],
                                                     rel=1e-12 if exact else 1e-3)
    assert row["mean"] == pytest.approx(statistics.fmean(values), rel=1e-9)


@pytest.fixture
def old(tmp_path):
    (tmp_path / "out").write_text("precious")
    return tmp_path / "out"


def test_only_force_overwrites(old):
    assert "--force" in cli(*CYCLES, "-o", old, status=1).stderr
    assert old.read_text() == "precious"
    old.chmod(0o640)
    link = old.with_name("link")
    link.symlink_to(old)
    cli(*CYCLES, "-o", link, "--force")
    assert "600,000,000" in old.read_text()
    assert link.is_symlink() and old.stat().st_mode & 0o777 == 0o640


def test_a_failed_run_keeps_the_old_file_and_leaves_no_new_one(old):
    path = old.with_name("in.csv")
    path.write_text("x,y\n" + "1,2\n" * 50000 + '3,"unclosed\n')
    for target in (old, old.with_name("new")):
        cli("eval", path, "--format=csv", "-o", target, "--force", status=1)
    assert old.read_text() == "precious"
    assert sorted(os.listdir(old.parent)) == ["in.csv", "out"]


def test_the_input_is_never_the_output(tmp_path):
    path = write_csv(tmp_path / "in.csv", x=[1])
    os.link(path, tmp_path / "alias")
    result = cli("eval", path, "-o", tmp_path / "alias", "--force", status=1)
    assert "also an input" in result.stderr
    assert path.read_text() == "x\n1\n"


@pytest.mark.parametrize("command, text", [
    (["plan", "--counter=E", "--events"], "event:1 counters:0 um:zero minimum:1 name:E : e\n"),
    (["list", "counters", "--events"], "event:1 counters:0 um:zero minimum:1 name:E : e\n"),
    (["--device", IDLE, "--defs"], '<a630><metric name="x" expr="time"/></a630>')])
def test_a_file_that_an_option_reads_is_never_the_output(tmp_path, command, text):
    (path := tmp_path / "events").write_text(text)
    (tmp_path / "unit_masks").write_text("name:zero type:mandatory default:0x0\n\t0x0 none\n")
    assert "also an input" in cli(*command, path, "-o", path, "--force", status=1).stderr
    assert path.read_text() == text


@pytest.mark.skipif(os.geteuid() != 0, reason="needs root")
def test_a_disk_is_not_overwritten(tmp_path):
    no_such_disk = os.makedev(0, 0)
    os.mknod(tmp_path / "disk", stat.S_IFBLK, no_such_disk)
    assert "not a regular file" in cli(*CYCLES, "-o", tmp_path / "disk", status=1).stderr


@pytest.mark.parametrize("format", ["table", "csv", "json", "perfetto", "html"])
def test_a_failed_write_is_one_error(format):
    for result in (cli(*CYCLES, "--format", format, "-o", "/dev/full", status=1),
                   run("sh", "-c", '"$@" > /dev/full', "-", CLI, *CYCLES, "--format", format,
                       status=1)):
        assert result.stderr.count("No space left") == 1


@pytest.mark.parametrize("handling", [signal.SIG_DFL, signal.SIG_IGN])
def test_a_closed_pipe_ends_quietly(handling):
    with background([CLI, *CYCLES, "--interval=1ms"], stdout=subprocess.PIPE,
                    stderr=subprocess.PIPE,
                    preexec_fn=lambda: signal.signal(signal.SIGPIPE, handling)) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""
        assert process.wait(60) in (0, 128 + signal.SIGPIPE, -signal.SIGPIPE)
