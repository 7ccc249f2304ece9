# SPDX-License-Identifier: MIT
"""-o: the format that a name stands for, what is never overwritten, and whose rights apply."""

import shutil

import pytest
from cli.outputs import IDLE, SUDO_USER, owner, record, sudo_home
from support import ROOT, cli, cli_json

RUN = ("--device", IDLE, "--counter", "CP_ALWAYS_COUNT")
EXAMPLES = ROOT / "docs/examples"


@pytest.mark.parametrize("name, start", [
    ("a.csv", b"row,scope,"), ("a.CSV", b"row,scope,"), ("a.json", b'{"row":0'),
    ("a.jsonl", b'{"row":0'), ("a.html", b"<!"), ("a.db", b"SQLite format 3"),
    ("a.pftrace", b"\x0a"), ("a.txt", IDLE.encode()), ("csv", IDLE.encode())])
def test_the_extension_chooses_the_format_unless_one_is_given(tmp_path, name, start):
    cli(*RUN, "-o", tmp_path / name)
    assert (tmp_path / name).read_bytes().startswith(start)
    cli(*RUN, "-o", tmp_path / name, "--force", "--format=json")
    assert (tmp_path / name).read_bytes().startswith(b'{"row":0')


def test_a_stretch_of_a_recording_can_be_saved_as_one(tmp_path):
    whole = record(tmp_path / "whole.db", *RUN[2:], "--count=10")
    cli("eval", whole, "--from=20ms", "--to=50ms", "-o", tmp_path / "part.db")
    [total] = cli_json("eval", tmp_path / "part.db", "--summary", *RUN[2:])
    assert (total["rows"], total["total"]) == (3, 600e6 * 0.03)


def assert_kept(victim, *args):
    before = victim.read_bytes()
    assert "also an input" in cli(*args, "-o", victim, "--force", status=1).stderr
    assert victim.read_bytes() == before


def test_an_included_file_is_not_overwritten(tmp_path):
    (tmp_path / "top.xml").write_text('#include "inner.xml"\n')
    (tmp_path / "inner.xml").write_text('<global><metric name="x" expr="2*time"/></global>\n')
    defs = ("--defs", tmp_path / "top.xml")
    assert_kept(tmp_path / "inner.xml", *RUN, *defs)
    assert_kept(tmp_path / "inner.xml", "list", "metrics", *defs)
    assert_kept(tmp_path / "inner.xml", "eval", EXAMPLES / "adreno-log.txt", *defs)


def test_a_companion_file_is_not_overwritten(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path, dirs_exist_ok=True)
    [agents] = tmp_path.rglob("*agent_info.csv")
    [counts] = tmp_path.rglob("*counter_collection.csv")
    assert_kept(agents, "eval", counts)
    assert_kept(agents, "diff", counts, counts)
    (tmp_path / "events").write_text("event:0x1 counters:0 um:zero minimum:500 name:A : An event\n")
    (tmp_path / "unit_masks").write_text("name:zero type:mandatory default:0x0\n\t0x0 None\n")
    assert_kept(tmp_path / "unit_masks", "list", "counters", "--events", tmp_path / "events")


def test_under_sudo_files_belong_to_the_invoking_user():
    with sudo_home() as (home, env):
        record(home / "run.db", *RUN[2:], "--count=1", env=env)
        cli("eval", home / "run.db", "-o", home / "table", env=env)
        assert [owner(path) for path in home.iterdir()] == [SUDO_USER] * 2


@pytest.mark.parametrize("command", ["stat", "record"])
@pytest.mark.parametrize("exists", [True, False])
def test_under_sudo_a_link_reaches_no_file_of_roots(command, exists):
    with sudo_home() as (home, env):
        secret = home / "roots/secret"
        secret.parent.mkdir(mode=0o755)
        if exists:
            secret.write_text("root's")
        (home / "out").symlink_to(secret)
        cli(command, *RUN, "--count=1", "-o", home / "out", "--force", env=env, status=1)
        assert [(owner(path), path.read_text()) for path in secret.parent.iterdir()] == [
            ((0, 0), "root's")] * exists


def test_a_link_that_leads_nowhere_is_named_as_the_cause(tmp_path):
    (link := tmp_path / "link.csv").symlink_to(tmp_path / "gone.csv")
    assert "link that leads nowhere" in cli("--device", IDLE, "-o", link, status=1).stderr
    assert not (tmp_path / "gone.csv").exists()
