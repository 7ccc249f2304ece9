# SPDX-License-Identifier: MIT
"""Runs the commands and programs that the manual shows, and follows its links."""

import os
import re

import pytest

from support import BUILD, CLI, ROOT, cli, run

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


@pytest.fixture
def workplace(tmp_path):
    """Options that run a program in a scratch folder from which the tree's files can be named."""
    for folder in ("docs", "libperfcntr", "registers", "tests", "tools"):
        (tmp_path / folder).symlink_to(ROOT / folder)
    path = f"{CLI.parent}:{os.environ['PATH']}"
    return {"cwd": tmp_path, "env": {**os.environ, "PATH": path, "PERFCNTR_DEVICE": "sim"}}


@pytest.mark.parametrize("page", pages_with("console"))
def test_commands_succeed_and_print_what_is_shown(page, workplace):
    for command, shown in commands(page):
        result = run("bash", "-o", "pipefail", "-c", command, **workplace)
        printed = {" ".join(line.split()) for line in (result.stdout + result.stderr).splitlines()}
        lines = [" ".join(line.split()) for line in shown.splitlines()]
        assert [line for line in lines if line and "..." not in line
                and line not in printed] == [], f"{command}\n{result.stdout}"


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
            if made.is_file():
                made.unlink()


def test_released_programs_run_with_either_header(released, workplace):
    examples = [path.read_text() for path in released.glob("libperfcntr/examples/*.c")]
    for source in examples + blocks(released / "docs/library.md", "c"):
        for tree in (released, ROOT):
            assert_builds_and_runs(source, tree, workplace)


def test_links_lead_somewhere():
    links = [(page, link) for page in PAGES
             for link in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text())]
    assert links and [link for page, link in links if not (page.parent / link).exists()] == []


def test_readme_lists_every_page():
    listed = set(re.findall(r"\(docs/([\w-]+\.md)\)", (ROOT / "README.md").read_text()))
    assert listed == {page.name for page in ROOT.glob("docs/*.md")}


def test_man_page_has_every_command_and_option():
    page = (ROOT / "packaging/man/perfcntr-cli.1.scd").read_text()
    commands = re.findall(r"^  ([a-z]+) ", cli("--help").stdout, re.M)
    options = {option for command in commands
               for option in re.findall(r"^  (--[a-z-]+)", cli(command, "--help").stdout, re.M)}
    assert len(commands) == 13
    assert [word for word in [*commands, *options] if f"*{word}*" not in page] == []


@pytest.mark.parametrize("line, expected", [
    ("do", "doctor"),
    ("stat --inter", "--interval"),
    ("list sl", "slots"),
    ("--device sim:a740 --group BV_S", "BV_SP"),
    ("--counter SP_ALU_WORKING_C", "SP_ALU_WORKING_CYCLES"),
])
def test_bash_completes(line, expected, workplace):
    script = f"""
        . {ROOT}/packaging/perfcntr-cli.bash
        COMP_LINE='perfcntr-cli {line}' COMP_WORDS=(perfcntr-cli {line})
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _perfcntr_cli perfcntr-cli "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        echo "${{COMPREPLY[@]}}"
    """
    assert run("bash", "-c", script, **workplace).stdout.split() == [expected]
