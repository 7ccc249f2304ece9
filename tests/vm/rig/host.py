# SPDX-License-Identifier: MIT
"""What every part of the rig needs from the host: folders, programs, locks and a cache."""

import fcntl
import hashlib
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path

RIG = Path(__file__).resolve().parent
ROOT = RIG.parents[2]
BUILD = ROOT / "build/vm"
CACHE = Path(os.environ.get("PERFCNTR_VM_CACHE") or ROOT / "build/vm-cache").resolve()
JOBS = f"-j{len(os.sched_getaffinity(0))}"

# Debian's package for each program that is not named after it.
PACKAGES = {
    "aarch64-linux-gnu-g++": "g++-aarch64-linux-gnu",
    "aarch64-linux-gnu-gcc": "gcc-aarch64-linux-gnu",
    "apt-cache": "apt",
    "apt-get": "apt",
    "busybox": "busybox-static",
    "depmod": "kmod",
    "dpkg-deb": "dpkg",
    "dtc": "device-tree-compiler",
    "modinfo": "kmod",
    "modprobe": "kmod",
    "ninja": "ninja-build",
    "qemu-system-aarch64": "qemu-system-arm",
    "qemu-system-x86_64": "qemu-system-x86",
    "xz": "xz-utils",
}


class RigError(Exception):
    """The rig failed, as opposed to the command in the guest."""


def program(name: str) -> str:
    path = shutil.which(name, path=f"{os.environ.get('PATH', os.defpath)}:/usr/sbin:/sbin")
    if not path:
        raise RigError(f"{name} is missing: apt-get install {PACKAGES.get(name, name)}")
    return path


def run(name: str, *args: str | Path, cwd: Path | None = None, stdin: bytes = b"") -> str:
    """Runs a program and returns all that it printed, which is shown only if it fails."""
    # A make that started the rig must not pass its variables on to the kernel's.
    env = {key: value for key, value in os.environ.items() if not key.startswith("MAKE")}
    result = subprocess.run([program(name), *args], cwd=cwd, input=stdin, stdout=subprocess.PIPE,
                            stderr=subprocess.STDOUT, env=env | {"LC_ALL": "C"})
    output = result.stdout.decode(errors="replace")
    if result.returncode:
        raise RigError(f"{name} {' '.join(map(str, args))} failed:\n{output[-8000:]}")
    return output


def progress(text: str) -> None:
    """Explains a long wait to a person. Scripts get the guest's output and nothing else."""
    if sys.stderr.isatty():
        print(f"tests/vm/run: {text}", file=sys.stderr)


@contextmanager
def locked(folder: Path) -> Iterator[None]:
    """Keeps other runs of the rig out of a folder, which need not exist yet."""
    folder.parent.mkdir(parents=True, exist_ok=True)
    with open(f"{folder}.lock", "w") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        yield


def fingerprint(files: Iterable[Path], *words: object) -> str:
    digest = hashlib.sha256(repr(words).encode())
    for file in files:
        digest.update(file.name.encode() + file.read_bytes())
    return digest.hexdigest()[:12]


def cached(folder: Path, fill: Callable[[Path], None]) -> Path:
    """Returns a folder that fill() has completed, now or in an earlier run."""
    complete = folder / ".complete"
    if not complete.exists():
        with locked(folder):
            if not complete.exists():
                progress(f"preparing {folder}")
                shutil.rmtree(folder, ignore_errors=True)
                folder.mkdir()
                fill(folder)
                complete.touch()
    return folder
