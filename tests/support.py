# SPDX-License-Identifier: MIT
"""What the Python tests share: where things are, and how to run the CLI and a guest."""

import contextlib
import importlib.util
import json
import os
import re
import shlex
import shutil
import subprocess
import threading
from pathlib import Path

import pytest

ROOT = Path(__file__).resolve().parent.parent
BUILD = Path(os.environ.get("PERFCNTR_BUILD", ROOT / "build/host")).resolve()
CLI = BUILD / "tools/cli/perfcntr-cli"
SHARED = ROOT.parent / "shared"
IN_CI = os.environ.get("CI") == "true"

EXHAUSTIVE = [pytest.mark.deep, pytest.mark.exhaustive]

# The guest suites also run on these. CI has the time to build only one debug kernel, x86-64's.
STRICT_KERNELS = [pytest.param(name, marks=pytest.mark.deep) for name in ("rt", "debug")]
STRICT_MSM_KERNELS = [STRICT_KERNELS[0], pytest.param("debug", marks=EXHAUSTIVE)]

GUEST_FUNCTIONS = """
fails() {
    "$@" && status=0 || status=$?
    [ $status = 1 ] || { echo "status $status, not 1: $*"; exit 1; }
}
await() {
    for _ in $(seq 600); do
        if eval "$1"; then return; fi
        sleep 0.1
    done
    echo "never happened: $1"
    return 1
}
"""


def run(*command, status=0, timeout=120, text=True, **options):
    """Runs a program and checks its exit status; None accepts any."""
    if "input" not in options:
        options.setdefault("stdin", subprocess.DEVNULL)
    result = subprocess.run([str(word) for word in command], capture_output=True, text=text,
                            timeout=timeout, **options)
    assert status is None or result.returncode == status, f"{result.stdout}\n{result.stderr}"
    return result


@contextlib.contextmanager
def background(command, **options):
    """Popen, but the process is killed if the test fails or takes too long, which ends any read."""
    with subprocess.Popen(command, **options) as process:
        watchdog = threading.Timer(180, process.kill)
        watchdog.start()
        try:
            yield process
            process.wait()
        finally:
            watchdog.cancel()
            process.kill()


def compile_c(path, source, *options):
    """Builds a program, or a library if `path` ends in .so."""
    path.with_suffix(".c").write_text(source)
    run("gcc", "-D_GNU_SOURCE", "-O2", *(["-shared", "-fPIC"] if path.suffix == ".so" else []),
        "-o", path, path.with_suffix(".c"), *options)
    return path


def cli(*args, **options):
    return run(CLI, *args, **options)


def json_lines(text):
    return [json.loads(line) for line in text.splitlines()]


def cli_json(*args, **options):
    """Runs the CLI with --format json, and returns the objects that it printed."""
    end = args.index("--") if "--" in args else len(args)
    return json_lines(cli(*args[:end], "--format", "json", *args[end:], **options).stdout)


def only(names, rows):
    """Rows of JSON output, without the declarations, and what they say of other names."""
    return [{key: {name: item for name, item in field.items() if name in names}
             if isinstance(field, dict) else field for key, field in row.items() if key != "run"}
            for row in rows]


def need_shared(path):
    """Returns a path under ../shared, or skips: the project does not ship that data."""
    if not (SHARED / path).exists():
        pytest.skip(f"../shared/{path} is absent")
    return SHARED / path


def need_program(name):
    """Returns a program's path, or skips. CI installs them all, so there it fails."""
    path = shutil.which(name)
    if not path:
        (pytest.fail if IN_CI else pytest.skip)(f"{name} is not installed")
    return path


def need_module(name):
    """The same for a Python module."""
    if not importlib.util.find_spec(name):
        (pytest.fail if IN_CI else pytest.skip)(f"python3-{name} is not installed")


def guest(script, kernel=None, msm=None, options=(), **run_options):
    """Runs a shell script as root in a fresh guest. The rig has a time limit of its own."""
    need_program("qemu-system-aarch64" if msm else "qemu-system-x86_64")
    flags = (["--kernel", kernel] if kernel else []) + (["--msm", msm] if msm else [])
    return run(ROOT / "tests/vm/run", *flags, *options, "--", GUEST_FUNCTIONS + script,
               timeout=None, **run_options)


def guest_steps(prelude, steps, before_each="", **options):
    """Runs named scripts in one boot. The result gives one's output, after checking its status."""
    script = prelude + "".join(
        f"\necho @@ {name}; (set -e\n{before_each}\neval {shlex.quote(text)}) 2>&1; echo @@ exit $?"
        for name, text in steps.items())
    found = re.findall(r"^@@ (\w+)\n(.*?)@@ exit (\d+)$", guest(script, **options).stdout,
                       re.S | re.M)
    results = {name: (status, output) for name, output, status in found}

    def output_of(name):
        status, output = results[name]
        assert status == "0", output
        return output

    return output_of
