# SPDX-License-Identifier: MIT
"""check, --defs, --set and --expr on files of our own."""

import pytest

from support import ROOT, cli, cli_json, json_lines

XML = """\
<gfx1>
  <metric name="A" block=SQ event=1 descr="a count"></metric>
  <metric name="Ratio" expr=K*A/B descr="A & B"></metric>
</gfx1>
<gfx2 base="gfx1">
  <metric name="Ratio" expr=B/A></metric>
  <metric name="Twice" expr=2*Ratio></metric>
</gfx2>
"""
OLD_YAML = """\
# A comment
A:
  architectures:
    gfx1/gfx2: {block: SQ, event: 1}
Ratio:
  architectures:
    gfx1:
      expression: K * A / B
    gfx2:
      expression: B/A
  description: 'With "quotes", <tags> and a \\'
Twice:
  architectures:
    gfx2:
      expression: 2*Ratio
"""
NEW_YAML = """\
rocprofiler-sdk:
  counters:
  - name: A
    definitions:
    - {architectures: &both [gfx1, gfx2], block: SQ, event: 1}
  - name: Ratio
    definitions:
    - {architectures: [gfx1], expression: K*A/B}
    - architectures: [gfx2]
      expression: B/A
  - name: Twice
    definitions:
    - architectures: *both
      expression: 2*Ratio
"""
GROUP = """\
SHORT A title

EVENTSET
PMC0 A
PMC1 B

METRICS
Ratio PMC1/PMC0
Twice 2*PMC1/PMC0
Also [%] 100*PMC0

LONG
Ratio = B/A
"""
FORMS = {"xml": XML, "old-yaml": OLD_YAML, "new-yaml": NEW_YAML, "likwid": GROUP}
SAVED = {
    "clean": str,
    "windows": lambda text: "\ufeff" + text.replace("\n", "\r\n"),
    "old-mac": lambda text: text.replace("\n", "\r"),
    "spaced": lambda text: text.replace("\n", "\n\n"),
    "ragged": lambda text: "\n" + text.replace("\n", "  \n").rstrip(),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("counts.csv", "A,B\n2,10\n")


def write(name, text):
    with open(name, "w", encoding="utf-8", newline="") as file:
        file.write(text)
    return name


def values(*args, **options):
    return cli_json("eval", "counts.csv", *args, **options)[0]["values"]


def check(*args, status=0):
    return json_lines(cli("check", *args, "--format", "json", status=status).stdout)


@pytest.mark.parametrize("saved", SAVED)
@pytest.mark.parametrize("form", FORMS)
def test_each_format_is_told_by_its_content(form, saved):
    write("defs", SAVED[saved](FORMS[form]))
    assert values("--defs", "defs", "--arch", "gfx2", "--metric", "Twice") == {"Twice": 10}
    assert check("defs") == [{"file": "defs", "metrics": 3, "events": 0, "errors": []}]


@pytest.mark.parametrize("path", ["-", "/dev/stdin"])
@pytest.mark.parametrize("form", FORMS)
def test_definitions_come_from_a_pipe(form, path):
    assert values("--defs", path, "--arch", "gfx2", input=FORMS[form])["Ratio"] == 5


@pytest.mark.parametrize("form", ["xml", "old-yaml", "new-yaml"])
def test_section_must_be_chosen(form):
    write("defs", FORMS[form])
    for arch in ([], ["--arch", "gfx3"]):
        error = cli("eval", "counts.csv", "--defs", "defs", *arch, status=1).stderr
        assert "gfx1, gfx2; choose with --arch" in error
    assert values("--defs", "defs", "--arch", "gfx1", "--set", "K=5")["Ratio"] == 1


@pytest.mark.parametrize("form, line", [("xml", 7), ("old-yaml", 15), ("new-yaml", 14),
                                        ("likwid", 9)])
def test_broken_formula_costs_only_its_metric(form, line):
    write("defs", FORMS[form].replace("2*", "2**"))
    [report] = check("defs", status=1)
    [error] = report["errors"]
    assert report["metrics"] == 2
    assert error.startswith(f"defs:{line}: Twice: expected") and error.endswith("\n    ^")

    options = ["--defs", "defs", "--arch", "gfx2"]
    assert values(*options)["Ratio"] == 5
    assert error in cli("eval", "counts.csv", *options, "--metric", "Twice", status=1).stderr


@pytest.mark.parametrize("entry, message", [
    ("definitions:", "defs:15: Odd: expected its definitions"),
    ("definitions: [{expression: A}]", "defs:16: Odd: expected the name of an architecture"),
])
def test_misshapen_yaml_entry_costs_only_itself(entry, message):
    write("defs", NEW_YAML + f"  - name: Odd\n    {entry}\n")
    [report] = check("defs", status=1)
    assert report["metrics"] == 3 and [message in error for error in report["errors"]] == [True]
    assert values("--defs", "defs", "--arch", "gfx2")["Twice"] == 10


@pytest.mark.parametrize("between", ["", "---\n"])
def test_joined_yaml_files_keep_every_metric(between):
    write("defs", NEW_YAML + between + NEW_YAML.replace("Twice", "Again").replace("both", "two"))
    assert values("--defs", "defs", "--arch", "gfx2") == {"Ratio": 5, "Twice": 10, "Again": 10}


def test_broken_metrics_are_not_listed():
    write("defs", "<s><metric name=p expr=q/><metric name=q expr=p/><metric name=r expr=A/></s>")
    assert [row["name"] for row in cli_json("list", "metrics", "--defs", "defs")] == ["r"]


def test_includes_are_relative_to_their_file(tmp_path):
    (tmp_path / "sub").mkdir()
    write("sub/base.xml", XML)
    write("sub/top.xml", '#include "base.xml"\n<gfx3 base=gfx2><metric name=X expr=Twice/></gfx3>')
    assert values("--defs", "sub/top.xml", "--arch", "gfx3")["X"] == 10


@pytest.mark.parametrize("text, message", [
    ('\n#include "defs"\n', "defs:2: including defs makes a loop"),
    ('#include "./defs"\n', "makes a loop"),
    ('#include "absent.xml"\n', "defs:1: cannot open absent.xml"),
    ("\n<a base=b></a>", "defs:2: unknown base 'b'"),
    (XML[:100], "defs:3: the "),
    (XML[:-9], "defs:5: the file ends before </gfx2>"),
    ("<a>\n<metric name=m expr=A + B></metric></a>", "defs:2: expected KEY=VALUE"),
    ("<html>\n<body></body></html>", "defs:2: expected </html>"),
    ("A,B\n1,2\n", "defs:1: neither ROCm"),
    ("", "defs:1: neither ROCm"),
    ("\0\1\2", "defs:1: not UTF-8 text"),
    ("EVENTSET\nPMC0\n", "defs:2: expected a counter and an event"),
    (GROUP[:31], "defs:4: the group ends without a metric"),
    ("name: tests\non: push\n", "defs:1: the YAML defines no ROCm metric"),
    (OLD_YAML.replace("  ", "\t"), "defs:3: bad YAML; it must be indented with spaces"),
    (NEW_YAML[:90], "defs:"),
    ("a: " + "[" * 100000, "defs:1: more than 64 levels"),
    ("".join(f"<s{i}></s{i}>" for i in range(300)), "more than 256 sections"),
    ("#" * (17 << 20), "at most 16 MiB"),
], ids=range(19))
def test_unusable_file_is_refused_with_its_line(text, message):
    [report] = check(write("defs", text), status=1)
    assert message in report["errors"][0]
    assert message in cli("eval", "counts.csv", "--defs", "defs", status=1).stderr


def test_check_goes_on_after_a_bad_file():
    events = next((ROOT / "tests/data/oprofile").rglob("events"))
    absent, table, folder = check("absent", events, events.parent, status=1)
    assert "cannot open absent" in absent["errors"][0]
    assert table["events"] == folder["events"] > 0 and not table["errors"]


def test_check_knows_the_names_on_an_adreno():
    write("defs", "<a6xx>\n<metric name=ok expr=gpu_busy*MAX_FREQ/time/>\n"
                  "<metric name=typo expr=SP_BUSY_CYCLS/></a6xx>")
    [report] = check("defs", status=1)
    assert report["metrics"] == 1
    assert report["errors"][0].startswith("defs:3: typo needs SP_BUSY_CYCLS")
    assert report["errors"][0].endswith("did you mean SP_BUSY_CYCLES?")

    write("group", GROUP.replace(" A\n", " SP_BUSY_CYCLES\n"))
    assert check("group", "--arch", "a630", status=1)[0]["metrics"] == 1


def test_check_knows_a_generation_in_any_case():
    write("defs", "<A6XX><metric name=typo expr=SP_BUSY_CYCLS/></A6XX>")
    assert "did you mean SP_BUSY_CYCLES?" in check("defs", status=1)[0]["errors"][0]


def test_check_reports_every_unknown_name_and_suggests_for_the_first():
    write("defs", "<a6xx>\n" + "".join(f"<metric name=m{i} expr=SP_BUSY_CYCL{'E' * (i % 2)}S/>\n"
                                       for i in range(3000)) + "</a6xx>")
    [report] = check("defs", status=1)
    assert report["metrics"] == 1500
    assert [error.split(" needs ")[0] for error in report["errors"]] == [
        f"defs:{i + 2}: m{i}" for i in range(0, 3000, 2)]
    assert ["did you mean" in error for error in report["errors"]] == [True] * 50 + [False] * 1450


def test_check_takes_a_chip_for_its_generations_section():
    write("defs", "<a6xx></a6xx><a7xx><metric name=m expr=SP_PIXELS/></a7xx>")
    assert check("defs", "--arch", "a740")[0]["metrics"] == 1


@pytest.mark.parametrize("section, suits", [("mine", True), ("a730", True), ("a6xx", False),
                                            ("a630", False), ("gfx90a", False), ("A6XX", False),
                                            ("A630", False), ("GFX90A", False), ("A730", True)])
def test_only_section_is_not_used_on_another_gpu(section, suits):
    write("defs", f"<{section}><metric name=m expr=NUM_SP/></{section}>")
    options = ["--device", "sim:a740,clock=virtual", "--defs", "defs", "--metric", "m"]
    assert ("has no section a7xx" in cli(*options, status=int(not suits)).stderr) != suits
    assert cli_json(*options, "--arch", section)[0]["values"] == {"m": 6}


def test_shipped_definitions_are_sound():
    files = [*ROOT.glob("registers/metrics/*.xml"), *ROOT.glob("registers/groups/*")]
    assert all(report["metrics"] for report in check(*files))


def test_set_beats_a_definition_and_expr_does_not_beat_set():
    options = ["--defs", write("defs", XML), "--arch", "gfx2", "--set", "ratio = 1e1"]
    assert values(*options, "--expr", " x = Twice + 1") == {"x": 21}
    assert "--set" in cli("eval", "counts.csv", *options, "--expr", "Ratio=1", status=2).stderr


def test_constants_that_differ_in_case_are_two():
    assert values("--set", "N=100", "--set", "n=3", "--expr", "x=N+n") == {"x": 103}


def test_a_metric_in_the_wrong_case_is_a_misspelling():
    error = cli("eval", "counts.csv", "--expr", "half=A/2", "--expr", "x=HALF", status=1).stderr
    assert "did you mean half?" in error


def test_a_name_that_only_the_chip_lacks_is_named():
    write("group", "EVENTSET\nPMC0 SP_BUSY_CYCLES\nPMC1 TP_BUSY_CYCLE\nMETRICS\nx PMC0\ny PMC1\n")
    note = cli("--device", "sim:a630,clock=virtual", "--defs", "group").stderr
    assert "group:6: y: " in note and "did you mean TP_BUSY_CYCLES?" in note


def test_an_unclosed_comment_cannot_hide_definitions():
    write("defs", "<a><metric name=x expr=1/></a>\n<!-- more\n<a><metric name=y expr=2/></a>")
    assert check("defs", status=1)[0]["errors"] == ["defs:2: the comment is not closed"]


def test_a_spaced_remainder_is_not_taken_for_a_name():
    write("group", "EVENTSET\nPMC0 A\nMETRICS\nRest PMC0 % 7\nBusy % 100*PMC0\n")
    [report] = check("group", status=1)
    assert report["metrics"] == 1
    assert report["errors"] == ["group:4: Rest PMC0 %: a formula cannot hold spaces"]


@pytest.mark.parametrize("option, text", [("--set", "K"), ("--set", "K=1,5"), ("--set", "K=nan"),
                                          ("--set", "=1"), ("--expr", "A/B")])
def test_malformed_assignment_is_a_usage_error(option, text):
    assert option in cli("eval", "counts.csv", option, text, status=2).stderr


def test_groups_that_reuse_a_counter_run_live_together():
    for name, event in (("Shader", "SP_BUSY_CYCLES"), ("Texture", "TP_BUSY_CYCLES")):
        write(name, f"EVENTSET\nPMC0\t{event}\n\nMETRICS\n{name}\tPMC0*2\n")
    found = cli_json("--device", "sim:a630,clock=virtual", "--defs", "Shader", "--defs", "Texture",
                     "--metric", "Shader", "--metric", "Texture",
                     "--counter", "SP_BUSY_CYCLES", "--counter", "TP_BUSY_CYCLES")[0]["values"]
    assert found["Shader"] == 2 * found["SP_BUSY_CYCLES"] != found["Texture"]
    assert found["Texture"] == 2 * found["TP_BUSY_CYCLES"]
