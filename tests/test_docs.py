# SPDX-License-Identifier: MIT
"""Runs the commands and programs that the manual shows, and follows its links."""

import contextlib
import os
import re
import time
from types import SimpleNamespace

import pytest

from cli.test_perfetto import imported, sized, varint
from support import BUILD, CLI, ROOT, need_module, run

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])
RELEASED = "cb0808c"


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.S | re.M)


def commands(page):
    """Each command of the console blocks, with what is shown below it."""
    return [pair for block in blocks(page, "console") for pair in
            re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M)]


def pages_with(language):
    return [pytest.param(page, id=page.name) for page in PAGES if blocks(page, language)]


@pytest.fixture(scope="module")
def demo_build(tmp_path_factory):
    """Stands for build/, with the program that `make demo` leaves there."""
    folder = tmp_path_factory.mktemp("build")
    (folder / "demo").mkdir()
    run("gcc", "-Wall", "-Werror", "-o", folder / "demo/triangle",
        ROOT / "docs/examples/triangle.c", "-lEGL", "-lGLESv2")
    return folder


@pytest.fixture
def workplace(tmp_path, demo_build):
    """Options that run a program in a scratch folder from which the tree's files can be named."""
    (tmp_path / "build").symlink_to(demo_build)
    (tmp_path / "perfcntr-cli").symlink_to(CLI)
    for folder in ("docs", "libperfcntr", "registers", "tests", "tools"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    path = f"{CLI.parent}:{os.environ['PATH']}"
    return {"cwd": tmp_path, "env": {**os.environ, "PATH": path, "PERFCNTR_DEVICE": "sim"}}


def lines_not_printed(shown, output):
    """Spacing does not matter, and three dots stand for any text."""
    printed = "\n".join(" ".join(line.split()) for line in output.splitlines())
    lines = [" ".join(line.split()) for line in shown.splitlines() if line.strip()]
    patterns = {line: ".*".join(re.escape(part.strip()) for part in line.split("..."))
                for line in lines}
    return [line for line in lines if not re.search(f"^{patterns[line]}$", printed, re.M)]


@pytest.mark.parametrize("page", pages_with("console"))
def test_commands_succeed_and_print_what_is_shown(page, workplace):
    for command, shown in commands(page):
        result = run("bash", "-o", "pipefail", "-c", command, **workplace)
        assert lines_not_printed(shown, result.stdout + result.stderr) == [], \
            f"{command}\n{result.stdout}"


def assert_builds_and_runs(source, tree, workplace):
    library = BUILD / "libperfcntr"
    assert "main(" in source, "show whole programs, so that they can be tested"
    run("gcc", "-Wall", "-Werror", "-xc", "-", f"-I{tree}/libperfcntr/include", f"-L{library}",
        "-lperfcntr", f"-Wl,-rpath,{library}", input=source, **workplace)
    assert run("./a.out", **workplace).stdout


@pytest.mark.parametrize("page", pages_with("c"))
def test_programs_build_and_run(page, workplace):
    for source in blocks(page, "c"):
        assert_builds_and_runs(source, ROOT, workplace)


@pytest.fixture(scope="module")
def released(tmp_path_factory):
    archive = run("git", "-C", ROOT, "archive", RELEASED, status=None, text=False)
    if archive.returncode:
        pytest.skip(f"this checkout's history lacks {RELEASED}")
    tree = tmp_path_factory.mktemp("released")
    run("tar", "x", input=archive.stdout, cwd=tree, text=False)
    return tree


def test_the_released_manuals_commands_still_run(released, workplace):
    pages = [page for page in [released / "README.md", *released.glob("docs/*.md")]
             if commands(page)]
    assert pages
    for page in pages:
        for command, _ in commands(page):
            run("bash", "-o", "pipefail", "-c", command, **workplace)
        for made in workplace["cwd"].iterdir():
            if made.is_file() and not made.is_symlink():
                made.unlink()


def test_released_programs_run_with_either_header(released, workplace):
    examples = [path.read_text() for path in released.glob("libperfcntr/examples/*.c")]
    for source in examples + blocks(released / "docs/library.md", "c"):
        for tree in (released, ROOT):
            assert_builds_and_runs(source, tree, workplace)


def anchors(page):
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-")
            for heading in re.findall(r"^#+ (.*)", page.read_text(), re.M)}


def test_links_lead_somewhere():
    links = [(page.parent / path if path else page, anchor) for page in PAGES for path, anchor in
             re.findall(r"\]\((?!https?:)([^)#]*)#?([^)]*)\)", page.read_text())]
    assert links and [(target, anchor) for target, anchor in links
                      if not target.exists() or anchor and anchor not in anchors(target)] == []


def test_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text()))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}


def test_the_demo_shows_what_the_readme_does(tmp_path):
    settings = {name: value for name, value in os.environ.items()
                if name not in ("DISPLAY", "WAYLAND_DISPLAY", "MAKEFLAGS")}
    # NEED is what installs packages.
    shown = run("make", "demo", f"DEMO={tmp_path}", "NEED=@:", cwd=ROOT, env=settings,
                timeout=900).stdout
    assert lines_not_printed(commands(ROOT / "README.md")[0][1], shown) == []
    assert f"{tmp_path}/report.html\n" in shown and "Limited by" in (
        tmp_path / "report.html").read_text()
    assert not (tmp_path / "tests").exists()


def load_in_pandas(recipe, workplace, *changes):
    """Follows the page, with these changes to its commands. Returns its two tables."""
    page, names = ROOT / "docs/pandas.md", {}
    for command, _ in commands(page):
        for old, new in changes:
            command = command.replace(old, new)
        run("bash", "-c", command + " --force", **workplace)
    with contextlib.chdir(workplace["cwd"]):
        exec(blocks(page, "python")[recipe], names)
    return names["values"], names["status"]


@pytest.mark.parametrize("recipe", range(3), ids=["json", "csv", "recording"])
def test_pandas_keeps_counts_and_statuses(recipe, workplace):
    need_module("pandas")
    values, status = load_in_pandas(recipe, workplace)
    assert list(status["CP_ALWAYS_COUNT"]) == ["ok", "reset", "ok"]
    assert list(values["CP_ALWAYS_COUNT"].fillna(-1)) == [60_000_000, -1, 60_000_000]
    assert list(values.columns) == list(status.columns)

    # A double holds each of these, but not their sum.
    first, last = 2**53 - 1, 2**53 - 2
    bursts = f"a630,workload=none,at=5ms:count:SP:0:{first},at=250ms:count:SP:0:{last}"
    values, _ = load_in_pandas(recipe, workplace, ("a740", bursts),
                               ("CP_ALWAYS_COUNT", "SP_BUSY_CYCLES"))
    assert int(values["SP_BUSY_CYCLES"].sum()) == first + last


def system_trace(switches):
    """A thread runs for 1 us from each of these times. Each is flushed, as in a long trace."""
    def number(field, value):
        return varint(field << 3) + varint(value)

    def packet(*fields):
        return sized(1, number(10, 1) + b"".join(fields))

    def switch(ns, old, new):
        return sized(2, number(1, ns) + number(2, old) + sized(4, number(2, old) + number(6, new)))

    # Fields of Perfetto's TracePacket: 1 is ftrace's events, 6 a snapshot of the clocks (of which 6
    # is BOOTTIME), 8 the time, and 69 the service's events, of which 3 is "flushed" and 4 "read".
    data = packet(sized(6, sized(1, number(1, 6) + number(2, switches[0]))))
    for ns in switches:
        data += packet(sized(1, number(1, 0) + switch(ns, 0, 42) + switch(ns + 1000, 42, 0)))
        data += b"".join(packet(number(8, ns + 1000), sized(69, number(event, 1)))
                         for event in (3, 4))
    return data


def test_a_trace_lines_up_with_a_system_trace(workplace):
    page, folder = ROOT / "docs/perfetto.md", workplace["cwd"]
    before = time.clock_gettime_ns(time.CLOCK_BOOTTIME)
    run("bash", "-c", commands(page)[0][0], **workplace)
    after = time.clock_gettime_ns(time.CLOCK_BOOTTIME)
    switches = [before + (after - before) * i // 9 for i in range(10)]
    (folder / "system.pftrace").write_bytes(system_trace(switches))
    run("bash", "-c", blocks(page, "sh")[0].splitlines()[-1], **workplace)
    problems, runs, frames, counters = imported(
        SimpleNamespace(data=(folder / "both.pftrace").read_bytes()),
        "SELECT json_array(name) FROM stats WHERE value > 0 AND severity != 'info'",
        "SELECT json(ts) FROM sched JOIN thread USING (utid) WHERE tid = 42 ORDER BY ts",
        "SELECT json(ts) FROM slice WHERE name = 'frame'", "SELECT json(ts) FROM counter")
    assert (problems, runs, len(frames)) == ([], switches, 240)
    assert counters and all(before < stamp < after for stamp in frames + counters)
