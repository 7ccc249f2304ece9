# SPDX-License-Identifier: MIT
"""What a recording survives: kills, full disks, queries, copies and other users."""

import contextlib
import csv
import os
import re
import resource
import shutil
import signal
import sqlite3
import subprocess
import tempfile
import time
from pathlib import Path

import pytest
from cli.outputs import IDLE, SCENE, SUDO_USER, owner, record, sql, sudo_home
from cli.test_frames import cube, env  # noqa: F401
from support import CLI, background, cli, cli_json, need_program, run

CYCLES = ("--counter", "CP_ALWAYS_COUNT")
CYCLES_PER_ROW = 6_000_000  # 600 MHz for 10 ms
NOBODY = 65534
TRACEABLE = {**os.environ, "ASAN_OPTIONS": "detect_leaks=0"}


def names(folder):
    return sorted(os.listdir(folder))


def rows_in(result):
    """How many rows eval wrote as CSV, with none missing and each one right."""
    rows = list(csv.DictReader(result.stdout.splitlines()))
    assert [int(row["row"]) for row in rows] == list(range(len(rows)))
    assert all(abs(int(row[CYCLES[1]]) - int(row["duration_ns"]) * 0.6) <= 1
               for row in rows if row[CYCLES[1]])
    return len(rows)


def evaluate(path, **options):
    return cli("eval", path, *CYCLES, "--format=csv", **options)


def count_sound(path):
    """Returns how many samples a recording holds, on which eval and SQL agree."""
    count = rows_in(evaluate(path))
    assert sql(path, "PRAGMA integrity_check", mode="ro") == [("ok",)]
    assert sql(path, "SELECT count(DISTINCT row) FROM samples", mode="ro") == [(count,)]
    return count


def wait_until_saved(path, expression, least):
    """Waits for an SQL expression over the samples to reach a value, and returns what it was."""
    deadline = time.monotonic() + 60
    while time.monotonic() < deadline:
        with contextlib.suppress(sqlite3.OperationalError):
            [(value,)] = sql(path, f"SELECT {expression} FROM samples", mode="ro")
            if (value or 0) >= least:
                return value
        time.sleep(0.02)
    pytest.fail("the recording did not grow")


def wait_for_samples(path, count):
    wait_until_saved(path, "max(id)", count)


@contextlib.contextmanager
def recorder(path, device="sim:a630", **options):
    with subprocess.Popen([CLI, "record", "--device", device, "-o", path, *CYCLES],
                          stderr=subprocess.PIPE, text=True, **options) as process:
        try:
            wait_for_samples(path, 1)
            yield process
        finally:
            process.kill()


def interrupt(process):
    process.send_signal(signal.SIGINT)
    return process.communicate(timeout=60)[1]


@contextlib.contextmanager
def long_query(path):
    """Holds the file from another process, and gives how many samples that one sees."""
    with subprocess.Popen([need_program("sqlite3"), "-readonly", "-cmd", ".timeout 60000", path],
                          text=True, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as shell:
        print("BEGIN; SELECT max(id) FROM samples;", file=shell.stdin, flush=True)
        yield int(shell.stdout.readline())


@pytest.fixture(scope="module")
def killed_once(tmp_path_factory):
    path = tmp_path_factory.mktemp("killed") / "run.db"
    with recorder(path) as process, long_query(path) as seen:
        wait_for_samples(path, seen + 60)
        process.kill()
        process.wait()
    return path, seen


@pytest.fixture
def killed(killed_once):
    """A recording killed during a long query, so that its last samples are only in the log."""
    with tempfile.TemporaryDirectory() as folder:
        shutil.copytree(killed_once[0].parent, Path(folder) / "killed")
        os.chmod(folder, 0o755)
        yield Path(folder) / "killed/run.db"


@pytest.mark.parametrize("device", ["sim:a630", SCENE])
def test_a_killed_recording_opens_and_is_not_changed_by_reading(tmp_path, device):
    path = tmp_path / "run.db"
    with recorder(path, device):
        wait_for_samples(path, 50)
    before = path.read_bytes()
    assert count_sound(path) >= 50 and "cut short" in evaluate(path).stderr
    assert path.read_bytes() == before


def wait_for_a_short_commit(path):
    """Load can delay a commit or hide one, but cannot make two seem closer than they are."""
    saved_ns = wait_until_saved(path, "sum(duration_ns)", 1e9)
    for _ in range(30):
        before_ns, saved_ns = saved_ns, wait_until_saved(path, "sum(duration_ns)", saved_ns + 1)
        if saved_ns - before_ns < 1e9:
            return saved_ns
    pytest.fail("every commit added a second or more")


@pytest.mark.parametrize("selection", [CYCLES, ("--group", "VSC", "--all")])
def test_a_kill_loses_under_a_second_of_a_long_interval(tmp_path, selection):
    path = tmp_path / "run.db"
    with background([CLI, "record", "--device", "sim:a630", *selection, "--interval=1h",
                     "-o", path]) as process:
        saved_ns = wait_for_a_short_commit(path)
        process.kill()
    [row] = cli_json("eval", path)
    assert row["duration_ns"] >= saved_ns and None not in row["values"].values()


def test_a_long_query_holds_up_no_commit(killed, killed_once):
    assert count_sound(killed) >= killed_once[1] + 60


@pytest.mark.parametrize("removed", [[], ["-shm"], ["-shm", "-wal"]])
def test_another_user_reads_a_killed_recording_from_a_read_only_folder(killed, removed):
    whole = count_sound(killed)
    for suffix in removed:
        os.unlink(f"{killed}{suffix}")
    for path in killed.parent.iterdir():
        path.chmod(0o444)
    killed.parent.chmod(0o555)
    result = run(shutil.copy(CLI, killed.parent.parent), "eval", killed, "--format=csv", *CYCLES,
                 user=None if os.geteuid() else NOBODY, status=None)
    if "-wal" not in removed:
        assert rows_in(result) == whole
    else:
        assert rows_in(result) < whole and "run.db-wal" in result.stderr


def test_the_file_alone_keeps_up(tmp_path):
    path, copy = tmp_path / "run.db", tmp_path / "copy/run.db"
    copy.parent.mkdir()
    with recorder(path):
        for _ in range(600):
            shutil.copy(path, copy)
            if rows_in(result := evaluate(copy, status=None)) >= 50:
                break
            time.sleep(0.1)
    assert rows_in(result) >= 50 and "run.db-wal may have held more" in result.stderr
    assert names(copy.parent) == ["run.db"]


def test_half_a_checkpoint_without_its_log_is_refused(tmp_path):
    path = record(tmp_path / "run.db", *CYCLES, "--count=1000")
    sql(path, "PRAGMA journal_mode = WAL")
    assert rows_in(evaluate(path)) == 1000
    path.write_bytes(path.read_bytes()[:-4096] + bytes(4096))
    assert "not whole without" in evaluate(path, status=1).stderr


@pytest.mark.parametrize("how", ["force", "delete", "move"])
def test_a_killed_recordings_log_does_not_reach_the_next_file(killed, how):
    if how == "delete":
        killed.unlink()
    new = killed.with_name("new.db") if how == "move" else killed
    record(new, *CYCLES, "--count=7", "--force", device=IDLE).rename(killed)
    assert [row["values"]["CP_ALWAYS_COUNT"] for row in cli_json("eval", killed)] == [
        CYCLES_PER_ROW] * 7
    assert how == "move" or names(killed.parent) == ["run.db"]


def test_only_a_successful_start_with_force_replaces_a_file(killed):
    count, before = count_sound(killed), names(killed.parent)
    assert "--force" in cli("record", "--device", IDLE, "-o", killed, status=1).stderr
    assert cli("record", "--device=sim", "-o", killed, "--force", "--", killed.with_name("absent"),
               status=None).returncode
    assert names(killed.parent) == before and count_sound(killed) == count
    record(killed, *CYCLES, "--count=3000", "--force")
    assert names(killed.parent) == ["run.db"] and count_sound(killed) == 3000


def test_a_recorder_whose_file_was_replaced_leaves_the_new_one_alone(tmp_path):
    path = tmp_path / "run.db"
    with recorder(path) as first:
        path.rename(tmp_path / "first.db")
        with recorder(path) as second:
            assert "was moved" in interrupt(first)
            assert names(tmp_path) == ["first.db", "run.db", "run.db-shm", "run.db-wal"]
            interrupt(second)
    assert count_sound(path) and count_sound(tmp_path / "first.db")


def test_a_clean_end_leaves_one_plain_file(tmp_path):
    path = tmp_path / "run.db"
    with recorder(path) as process:
        with long_query(path) as seen:
            wait_for_samples(path, seen + 1)
        interrupt(process)
    assert names(tmp_path) == ["run.db"] and sql(path, "PRAGMA journal_mode") == [("delete",)]
    assert sql(path, "SELECT complete FROM recording") == [(1,)]
    assert sql(path, "SELECT max(time_ns) - min(time_ns - duration_ns) - sum(duration_ns) "
                     "FROM samples") == [(0,)]


def test_a_query_that_outlasts_the_recorder_loses_nothing(tmp_path):
    path = tmp_path / "run.db"
    with recorder(path) as process, long_query(path):
        said = interrupt(process)
    assert process.returncode == 0 and "run.db-wal" in said
    assert f"recorded {count_sound(path):,} sample" in said and evaluate(path).stderr == ""


def test_the_thread_that_measures_never_waits_for_the_disk(tmp_path):
    log = tmp_path / "log"
    run(need_program("strace"), "-fo", log, "-e", "trace=fsync,fdatasync,/^clone,exit", CLI,
        "record", "--device=sim", "--count=30", "-o", tmp_path / "run.db", env=TRACEABLE)
    first, during = re.search(r"^(\d+) +clone(.*?) exit\(", log.read_text(), re.S | re.M).groups()
    waiting = set(re.findall(r"^(\d+) +f\w*sync", during, re.M))
    assert waiting and first not in waiting


def test_the_last_frames_before_a_hang_are_saved(tmp_path, env):  # noqa: F811
    with subprocess.Popen([CLI, "frames", "--device", IDLE, "-o", tmp_path / "run.db", "--", "sh",
                           "-c", f"{' '.join(cube(3))}; read never"], stdin=subprocess.PIPE,
                          env=env):
        wait_for_samples(tmp_path / "run.db", 3)


def assert_stopped_cleanly(path, result):
    assert names(path.parent) == ["run.db"] and "cut short" in evaluate(path).stderr
    assert f"the first {count_sound(path)} samples" in result.stderr


def test_a_size_limit_keeps_what_came_before(tmp_path):
    result = cli("record", "--device", SCENE, *CYCLES, "-o", tmp_path / "run.db", status=1,
                 preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (500_000, 500_000)))
    assert_stopped_cleanly(tmp_path / "run.db", result)


@pytest.mark.parametrize("kilobytes", [350, 420, 600, 1000])
def test_a_full_disk_keeps_what_came_before(tmp_path, kilobytes):
    disk, saved = tmp_path / "disk", tmp_path / "saved"
    disk.mkdir()
    mount = f"mount -t tmpfs -o size={kilobytes}k tmpfs {disk}"
    if run("unshare", "-rm", "sh", "-c", mount, status=None).returncode:
        pytest.skip("cannot mount a small file system")
    result = run("unshare", "-rm", "sh", "-c", f'{mount} && ! "$@" && cp -r {disk} {saved}', "sh",
                 CLI, "record", "--device", SCENE, *CYCLES, "-o", disk / "run.db")
    assert re.search("No space left|disk is full", result.stderr)
    assert_stopped_cleanly(saved / "run.db", result)


def test_a_file_system_without_shared_mappings(killed):
    def without_mmap(*args):
        log = killed.parent.with_name("log")
        result = run(need_program("strace"), "-fo", log, "-P", f"{killed}-shm", "-e",
                     "inject=mmap,?mmap2:error=ENODEV", CLI, *args, env=TRACEABLE)
        assert "INJECTED" in log.read_text()
        return result

    assert rows_in(without_mmap("eval", killed, *CYCLES, "--format=csv")) == count_sound(killed)
    for force in (["--force"], []):
        without_mmap("record", "--device", IDLE, *CYCLES, "--count=999", "-o", killed, *force)
        assert names(killed.parent) == ["run.db"] and count_sound(killed) == 999
        killed.unlink()


def test_under_sudo_the_log_belongs_to_the_invoking_user():
    with sudo_home() as (home, sudo):
        with recorder(home / "run.db", env=sudo):
            pass
        assert [owner(path) for path in home.iterdir()] == [SUDO_USER] * 3


def test_messages_for_a_closed_stream_do_not_go_into_the_file(tmp_path):
    run("sh", "-c", '"$@" 2>&-', "sh", CLI, "record", "--device", IDLE, *CYCLES, "--count=9", "-o",
        tmp_path / "run.db")
    assert count_sound(tmp_path / "run.db") == 9


def test_a_page_that_is_linked_twice_is_read_once(tmp_path):
    """A recorder that kept no log could leave that behind. See SQLite's fileformat2.html."""
    path = record(tmp_path / "run.db", *CYCLES, "--count=1000")
    (root,), = sql(path, "SELECT rootpage FROM sqlite_master WHERE name = 'samples'")
    (rows,), = sql(path, "SELECT count(*) FROM samples")
    data, page = bytearray(path.read_bytes()), (root - 1) * 4096
    cells = int.from_bytes(data[page + 3:page + 5], "big")
    data[page + 3:page + 5] = (cells + 1).to_bytes(2, "big")
    last = page + 12 + 2 * (cells - 1)
    data[last + 2:last + 4] = data[last:last + 2]
    path.write_bytes(data)
    assert sql(path, "SELECT count(*) FROM samples")[0][0] > rows == rows_in(evaluate(path))


@pytest.mark.deep
@pytest.mark.parametrize("force", [False, True])
@pytest.mark.parametrize("call", ["pwrite64", "ftruncate", "fallocate", "/^unlink", "/^rename"])
def test_a_kill_at_any_write_leaves_a_sound_recording(killed, call, force):
    path, alone = killed.parent.with_name("out") / "run.db", killed.parent.with_name("alone.db")
    old, counts = count_sound(killed), []
    for nth in range(1, 2000):
        shutil.rmtree(path.parent, ignore_errors=True)
        shutil.copytree(killed.parent, path.parent) if force else path.parent.mkdir()
        result = run(need_program("strace"), "-fo", os.devnull, "-e", f"trace={call}", "-e",
                     f"inject={call}:signal=KILL:when={nth}", CLI, "record", "--device", IDLE,
                     *CYCLES, "--count=600", "--force", "-o", path, status=None, env=TRACEABLE)
        assert sql(path, "PRAGMA integrity_check", mode="ro") == [("ok",)]
        begun = sql(path, "SELECT name FROM sqlite_master", mode="ro")
        count = count_sound(path) if begun else 0
        if not force or begun and sql(path, "SELECT device FROM recording", mode="ro") == [(IDLE,)]:
            counts.append(count)
        else:
            assert count == old
        copied = evaluate(shutil.copy(path, alone), status=None)
        assert rows_in(copied) <= count and (copied.stderr or rows_in(copied) == 600)
        if result.returncode == 0:
            break
    # What the second thread commits at once varies from run to run.
    assert counts[-1] == 600 and (min(counts) > 0 or not force)
