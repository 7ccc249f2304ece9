# SPDX-License-Identifier: MIT
"""Fetches Debian packages of any suite and architecture, without root and without installing."""

import re
import subprocess
import tempfile
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from .host import CACHE, RigError, locked, program, run

KEYRING = "/usr/share/keyrings/debian-archive-keyring.gpg"
SUITES = {
    "bookworm": ["bookworm", "bookworm-security"],
    "trixie": ["trixie", "trixie-backports"],
}
LIST_LIFETIME_S = 3600


def mirror(suite: str) -> str:
    """Returns the mirror that this system uses for Debian's main or security archive."""
    security = suite.endswith("-security")
    release = "bookworm-security" if security else "bookworm"
    used = run("apt-get", "indextargets", "--no-release-info", "--format", "$(REPO_URI)",
               f"Release: {release}", "Component: main").split()
    found = next((uri for uri in used if "debian" in uri), None)
    if found:
        return found
    if security:
        return mirror("bookworm").rstrip("/") + "-security"
    raise RigError("guests are made from Debian 12's packages, and apt has no source for bookworm")


@dataclass(frozen=True)
class Archive:
    """An apt with state of its own, which believes that nothing is installed."""

    release: str
    arch: str
    preferred_suite: str = ""

    @property
    def state(self) -> Path:
        return CACHE / f"apt-{self.release}-{self.arch}"

    def apt(self, tool: str, *args: str, cwd: Path | None = None) -> str:
        settings = {
            "APT::Architecture": self.arch,
            "APT::Architectures": self.arch,
            "APT::Default-Release": self.preferred_suite,
            "APT::Install-Recommends": "false",
            "Acquire::Languages": "none",
            "Acquire::Retries": "3",
            "Dir::Cache": self.state,
            "Dir::Cache::pkgcache": "pkgcache.bin",
            "Dir::Etc::SourceList": self.state / "sources.list",
            "Dir::Etc::SourceParts": "-",
            "Dir::State": self.state,
            "Dir::State::status": "/dev/null",
        }
        return run(tool, *(f"-o{key}={value}" for key, value in settings.items()), *args, cwd=cwd)

    @contextmanager
    def current(self) -> Iterator[None]:
        """Holds package lists that are recent enough to name files which the mirror still has."""
        updated = self.state / "updated"
        with locked(self.state):
            if not updated.exists() or time.time() - updated.stat().st_mtime > LIST_LIFETIME_S:
                (self.state / "lists/partial").mkdir(parents=True, exist_ok=True)
                (self.state / "sources.list").write_text("".join(
                    f"deb [signed-by={KEYRING}] {mirror(suite)} {suite} main non-free-firmware\n"
                    for suite in SUITES[self.release]))
                self.apt("apt-get", "update", "--error-on=any")
                updated.touch()
            yield

    def dependency(self, package: str, pattern: str) -> str:
        """Returns the package matching a pattern that another one depends on."""
        with self.current():
            record = self.apt("apt-cache", "show", "--no-all-versions", package)
        found = re.search(rf"^Depends:.*? ({pattern})(?=[ ,:]|$)", record, re.MULTILINE)
        if not found:
            raise RigError(f"Debian's {package} no longer depends on {pattern}")
        return found[1]

    def with_dependencies(self, packages: Iterable[str]) -> list[str]:
        with self.current():
            plan = self.apt("apt-get", "install", "--simulate", *packages)
        return re.findall(r"^Inst (\S+)", plan, re.MULTILINE)

    def unpack(self, packages: Iterable[str], root: Path) -> None:
        """Unpacks packages into a tree whose /bin, /lib and /sbin lead into /usr."""
        for name in ("bin", "lib", "sbin"):
            if not (root / name).exists():
                (root / "usr" / name).mkdir(parents=True)
                (root / name).symlink_to(f"usr/{name}")
        with tempfile.TemporaryDirectory(dir=root) as downloads:
            with self.current():
                self.apt("apt-get", "download", *packages, cwd=Path(downloads))
            for deb in Path(downloads).glob("*.deb"):
                extract(deb, root)


def extract(deb: Path, root: Path) -> None:
    # dpkg-deb --extract would replace the links into /usr with folders.
    with subprocess.Popen([program("dpkg-deb"), "--fsys-tarfile", deb],
                          stdout=subprocess.PIPE) as reader:
        tar = subprocess.run([program("tar"), "-x", "--keep-directory-symlink", "--no-same-owner",
                              "--exclude=./usr/share/doc", "--exclude=./usr/share/locale",
                              "-C", root], stdin=reader.stdout)
    if tar.returncode or reader.returncode:
        raise RigError(f"cannot unpack {deb.name} into {root}")
