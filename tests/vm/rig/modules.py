# SPDX-License-Identifier: MIT
"""Builds the project's modules, and those of the tests, in a copy of their sources."""

import shutil
from collections.abc import Iterator
from pathlib import Path

from .host import BUILD, ROOT, RigError, fingerprint, locked, program, progress
from .kernels import Kernel


def test_module_folders() -> list[Path]:
    return sorted(kbuild.parent for kbuild in ROOT.glob("tests/vm/*/kmod/Kbuild"))


def sources() -> Iterator[Path]:
    """Yields what the build reads, without the leftovers of a build in the checkout."""
    ignored = (ROOT / ".gitignore").read_text().split()
    leftovers = [f"{ROOT}{line}" if line.startswith("/") else line for line in ignored] + ["*.pyc"]
    yield ROOT / "Kbuild"
    for folder in [ROOT / "common", ROOT / "kernel", ROOT / "registers", *test_module_folders()]:
        for file in sorted(folder.rglob("*")):
            if file.is_file() and not any(map(file.match, leftovers)):
                yield file


def copy_sources(tree: Path) -> None:
    """Writes only the files that changed, so that make rebuilds only what it must."""
    for file in sources():
        copy = tree / "src" / file.relative_to(ROOT)
        if not copy.exists() or copy.read_bytes() != file.read_bytes():
            copy.parent.mkdir(parents=True, exist_ok=True)
            shutil.copy(file, copy)
    folders = [f"src/{folder.relative_to(ROOT)}/" for folder in test_module_folders()]
    (tree / "Kbuild").write_text(f"obj-m := src/ {' '.join(folders)}\n")


def install(kernel: Kernel, destination: Path) -> None:
    """Builds the modules if they are stale, and copies them into a folder."""
    tree = BUILD / f"modules-{kernel.folder.name}"
    stamp = tree / "fingerprint"
    with locked(tree):
        current = fingerprint(sources(), kernel.folder, kernel.release)
        if not stamp.exists() or stamp.read_text() != current:
            progress(f"building the modules for {kernel.release}")
            stamp.unlink(missing_ok=True)
            copy_sources(tree)
            kernel.make(f"M={tree}", "modules")
            stamp.write_text(current)
        for name in (tree / "modules.order").read_text().splitlines():
            shutil.copy((tree / name).with_suffix(".ko"), destination)


def lint(kernel: Kernel) -> None:
    """Builds from scratch with W=1 and sparse. Only the kernel's own headers may warn."""
    tree = BUILD / f"lint-{kernel.folder.name}"
    with locked(tree):
        shutil.rmtree(tree, ignore_errors=True)
        copy_sources(tree)
        output = kernel.make(f"M={tree}", "W=1", "C=2", f"CHECK={program('sparse')}",
                             "KCFLAGS=-Werror", "modules")
    findings = [line.replace(f"{tree}/", "").removeprefix("src/") for line in output.splitlines()
                if ("warning:" in line.lower() or "error:" in line.lower())
                and not line.startswith((str(kernel.folder), "./include", "./arch"))]
    if findings:
        raise RigError("the modules have warnings:\n" + "\n".join(findings))
