# SPDX-License-Identifier: MIT
"""The man pages and bash completion carry all that --help shows and that is installed."""

import json
import os
import re

import pytest

from support import BUILD, CLI, ROOT, cli, cli_json, run

MAN = ROOT / "packaging/man"


@pytest.fixture(scope="module")
def options():
    """Those of each command."""
    commands = re.findall(r"^  ([a-z]+) ", cli("--help").stdout, re.M)
    assert {"stat", "run", "expose"} < set(commands)
    return {command: set(re.findall(r"^  (--[a-z-]+)", cli(command, "--help").stdout, re.M))
            for command in commands}


def complete(line):
    """What Tab offers at the end of the line."""
    script = f"""
        . {ROOT}/packaging/perfcntr-cli.bash
        COMP_LINE='perfcntr-cli {line}' COMP_WORDS=(perfcntr-cli {line}{"''" * line.endswith(" ")})
        COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
        _perfcntr_cli {CLI} "${{COMP_WORDS[-1]}}" "${{COMP_WORDS[-2]}}"
        echo "${{COMPREPLY[@]}}"
    """
    settings = {**os.environ, "PERFCNTR_DEVICE": "sim"}
    return set(run("bash", "-c", script, env=settings).stdout.split())


def test_the_man_page_has_exactly_the_commands_and_options(options):
    page = (MAN / "perfcntr-cli.1.scd").read_text()
    section = page[page.index("# COMMANDS"):page.index("# SELECTION")]
    assert set(re.findall(r"^\*([a-z]+)\*", section, re.M)) == set(options)
    assert set(re.findall(r"\*(--[a-z-]+)\*", page)) == set().union(*options.values())


def test_the_man_page_has_every_preset():
    presets = {preset["name"] for preset in cli_json("list", "presets", "--device", "sim:a740")}
    listed = re.search(r"^\*--preset\* (.*)", (MAN / "perfcntr-cli.1.scd").read_text(), re.M)[1]
    assert set(listed.split("|")) == presets


def test_the_man_pages_name_every_installed_library_and_layer():
    installed = json.loads((BUILD / "meson-info/intro-installed.json").read_text()).values()
    names = {name for path in installed
             for name in re.findall(r"/(libperfcntr[\w-]*\.so|VkLayer\w+\.json)", path)}
    pages = "".join(page.read_text() for page in MAN.iterdir()).replace("\\_", "_")
    assert "libperfcntr-capture.so" in names
    assert [name for name in names if name not in pages] == []


def test_bash_completes_every_command_and_option(options):
    assert complete(" ") == set(options)
    assert {command: complete(f"{command} --") for command in options} == options


@pytest.mark.parametrize("line, pattern", [
    ("run --by ", r"--by ([a-z|]+)\]"), ("list ", r"list ([a-z|]+) "),
    ("eval --by ", r"name rows by (kernel.*)"), ("explain --by ", r"name rows by (kernel.*)"),
    ("stat --format ", r"--format F +(.*)"), ("plan --format ", r"--format F +(.*)"),
    ("diff --per ", r"amounts per (.*)")])
def test_bash_completes_the_choices_that_help_lists(line, pattern):
    choices = re.search(pattern, cli(line.split()[0], "--help").stdout)[1]
    assert complete(line) == set(re.split(r"\||, | or ", choices))


@pytest.mark.parametrize("line, expected", [
    ("do", {"doctor"}),
    ("stat --inter", {"--interval"}),
    ("list sl", {"slots"}),
    ("--device sim:a740 --group BV_S", {"BV_SP"}),
    ("--counter SP_ALU_WORKING_C", {"SP_ALU_WORKING_CYCLES"}),
    ("eval --decimal ", {"point", "comma"}),
    ("run -- sha256su", {"sha256sum"}),
    ("run -- sha256sum --b", set()),
])
def test_bash_completes(line, expected):
    assert complete(line) == expected
