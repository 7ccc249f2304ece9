# SPDX-License-Identifier: MIT
"""Runs the commands and programs that the manual shows, and follows its links."""

import os
import re

import pytest

from support import BUILD, CLI, ROOT, cli, run

PAGES = sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```$", page.read_text(), re.S | re.M)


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
    for block in blocks(page, "console"):
        for command, shown in re.findall(r"^\$ ((?:.*\\\n)*.*)\n((?:(?!\$ ).*\n)*)", block, re.M):
            result = run("bash", "-o", "pipefail", "-c", command, **workplace)
            printed = {" ".join(line.split()) for line in
                       (result.stdout + result.stderr).splitlines()}
            lines = [" ".join(line.split()) for line in shown.splitlines()]
            assert [line for line in lines if line and "..." not in line
                    and line not in printed] == [], f"{command}\n{result.stdout}"


@pytest.mark.parametrize("page", pages_with("c"))
def test_programs_build_and_run(page, workplace):
    library = BUILD / "libperfcntr"
    for source in blocks(page, "c"):
        assert "main(" in source, "show whole programs, so that they can be tested"
        run("gcc", "-Wall", "-Werror", "-xc", "-", f"-I{ROOT}/libperfcntr/include", f"-L{library}",
            "-lperfcntr", f"-Wl,-rpath,{library}", input=source, **workplace)
        assert run("./a.out", **workplace).stdout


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
    assert len(commands) == 10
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
