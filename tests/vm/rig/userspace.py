# SPDX-License-Identifier: MIT
"""The guest's userspace: the host's own on x86-64, and a cross build on arm64."""

import json
import os
from pathlib import Path

from .debian import Archive
from .host import BUILD, CACHE, JOBS, ROOT, cached, fingerprint, locked, program, progress, run

SYSROOT_PACKAGES = [
    "busybox-static", "dash", "kmod", "util-linux",
    "libc6-dev", "libstdc++6", "libcmocka-dev", "libcsv-dev", "libdragonbox-dev", "libdrm-dev",
    "libfast-float-dev", "libjansson-dev", "libsqlite3-dev", "libutf8proc-dev", "libyaml-dev",
]
# Enough to link a graphics program. What these depend on includes all of Mesa, so it is left out.
LINK_ONLY_PACKAGES = ["libvulkan-dev", "libvulkan1", "libegl-dev", "libegl1", "libgles-dev",
                      "libgles2", "libgl-dev", "libglvnd0"]
PROGRAM_FOLDERS = ["tools", "tests/vm", "tests/bench/formulas", "libperfcntr/examples"]

CROSS_FILE = """\
[binaries]
c = '{gcc}'
cpp = '{gxx}'
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkg-config'

[properties]
sys_root = '{root}'
pkg_config_libdir = ['{root}/usr/lib/aarch64-linux-gnu/pkgconfig', '{root}/usr/share/pkgconfig']

[built-in options]
c_args = ['--sysroot={root}']
cpp_args = ['--sysroot={root}']
c_link_args = ['--sysroot={root}']
cpp_link_args = ['--sysroot={root}']

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'cortex-a53'
endian = 'little'
"""


def fetch_sysroot(root: Path) -> None:
    archive = Archive("bookworm", "arm64")
    archive.unpack(archive.with_dependencies(SYSROOT_PACKAGES) + LINK_ONLY_PACKAGES, root)
    for link in (root / "usr/lib/aarch64-linux-gnu").glob("*.so"):
        if link.is_symlink() and link.readlink().is_absolute():
            target = link.readlink().name
            link.unlink()
            link.symlink_to(target)


def system_root(arch: str) -> Path:
    """Returns the tree whose /usr the guest uses."""
    if arch == "amd64":
        return Path("/")
    version = fingerprint([], SYSROOT_PACKAGES, LINK_ONLY_PACKAGES)
    return cached(CACHE / f"sysroot-{version}", fetch_sysroot)


def build_folder(arch: str) -> Path:
    if arch == "amd64":
        return Path(os.environ.get("PERFCNTR_BUILD", ROOT / "build/host")).resolve()
    return BUILD / f"cross-{system_root(arch).name}"


def configure(arch: str, build: Path) -> None:
    options = ["-Dwerror=true"] if os.environ.get("CI") else []
    if arch == "arm64":
        cross_file = build.with_suffix(".ini")
        cross_file.write_text(CROSS_FILE.format(root=system_root(arch),
                                                gcc=program("aarch64-linux-gnu-gcc"),
                                                gxx=program("aarch64-linux-gnu-g++")))
        options += [f"--cross-file={cross_file}", "-Ddebug=false", "-Dncurses=disabled"]
    run("meson", "setup", *options, build, ROOT)


def programs(arch: str) -> list[Path]:
    """Builds the programs that go on the guest's PATH, and returns them."""
    build = build_folder(arch)
    with locked(build):
        progress(f"building {build}")
        if not (build / "build.ninja").exists():
            configure(arch, build)
        run("ninja", "-C", build, "build.ninja")  # or the list may lack a new program
        targets = json.loads((build / "meson-info/intro-targets.json").read_text())
        files = [Path(target["filename"][0]) for target in targets
                 if target["type"] in ("executable", "shared module")]
        wanted = [file for file in files
                  if any(file.is_relative_to(build / folder) for folder in PROGRAM_FOLDERS)]
        run("ninja", JOBS, "-C", build, *(file.relative_to(build) for file in wanted))
    return wanted
