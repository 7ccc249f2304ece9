# SPDX-License-Identifier: MIT
"""The kernels that guests boot: Debian's own, and one built with every checker.

Each is a folder of the cache holding `image`, `headers` and lib/modules/RELEASE.
"""

import re
import shutil
import struct
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from .debian import Archive
from .host import CACHE, JOBS, RIG, RigError, cached, fingerprint, program, run

# Debian's release, and the metapackage that leads to the current version.
DEBIAN_KERNELS = {
    "6.1": ("bookworm", "linux-headers-{arch}"),
    "6.12": ("bookworm", "linux-headers-6.12-{arch}"),
    "rt": ("bookworm", "linux-headers-6.12-rt-{arch}"),
    "7.3": ("trixie", "linux-headers-{arch}/trixie-backports"),
}
NAMES = [*DEBIAN_KERNELS, "debug"]
BUILT_IMAGES = {"amd64": "arch/x86/boot/bzImage", "arm64": "arch/arm64/boot/Image"}

FILE_SHARING_MODULES = ["virtio_pci", "9pnet_virtio", "9p"]
MSM_MODULES = ["qcom_hwspinlock", "llcc_qcom", "governor_simpleondemand", "msm"]
KEPT_MODULES = [*FILE_SHARING_MODULES, *MSM_MODULES, "cuse"]

# Debian's configurations assume tools that modules do not need: pahole, and for 7.3, GCC 14.
UNSET_OPTIONS = ["CONFIG_DEBUG_INFO_BTF_MODULES=", "CONFIG_CC_HAS_MIN_FUNCTION_ALIGNMENT=",
                 "CONFIG_PAHOLE_VERSION=0", "PAHOLE=false"]

MODPOST_WRAPPER = """\
#!/bin/sh
lib=$(dirname "$0")/../../../x86_64-linux-gnu
exec "$lib/ld-linux-x86-64.so.2" --library-path "$lib" "$0.real-lsb-64" "$@"
"""


@dataclass(frozen=True)
class Kernel:
    name: str
    arch: str
    folder: Path

    @property
    def release(self) -> str:
        return next((self.folder / "lib/modules").iterdir()).name

    def make(self, *args: str) -> str:
        """Runs the kernel's build system, to build modules outside its tree."""
        prefix = "aarch64-linux-gnu-" if self.arch == "arm64" else ""
        return run("make", "-s", JOBS, "-C", (self.folder / "headers").resolve(),
                   f"ARCH={'arm64' if prefix else 'x86'}", f"CROSS_COMPILE={prefix}",
                   f"CC={program(prefix + 'gcc')}", *UNSET_OPTIONS, *args)

    def module_files(self, names: list[str]) -> list[Path]:
        """Returns the files to load, in order. Modules that are built in need none."""
        return with_dependencies(find_modules(self.folder), names)


def find_modules(folder: Path) -> dict[str, Path]:
    return {file.name.split(".")[0].replace("-", "_"): file
            for file in (folder / "lib/modules").rglob("*.ko*")}


def with_dependencies(files: dict[str, Path], names: list[str]) -> list[Path]:
    ordered: list[Path] = []

    def visit(name: str) -> None:
        file = files.get(name.replace("-", "_"))
        if file and file not in ordered:
            for needed in run("modinfo", "-F", "depends", file).strip().split(","):
                visit(needed)
            ordered.append(file)

    for name in names:
        visit(name)
    return ordered


def keep_needed_modules(folder: Path, release: str) -> None:
    """Drops the thousands of modules that no guest loads, and decompresses the rest."""
    modules = folder / "lib/modules" / release
    for file in with_dependencies(find_modules(folder), KEPT_MODULES):
        kept = file.rename(modules / file.name)
        if kept.suffix == ".xz":
            run("xz", "-d", kept)
    shutil.rmtree(modules / "kernel")
    run("depmod", "-b", folder, release)


def unpack_vmlinux(bzimage: Path, vmlinux: Path) -> None:
    """Takes the ELF kernel out of a bzImage: the host decompresses far faster than a guest."""
    data = bzimage.read_bytes()
    setup_sectors = data[0x1F1] + 1
    offset, length = struct.unpack_from("<II", data, 0x248)
    payload = data[setup_sectors * 512 + offset:][:length - 4]
    tool, suffix = ("xz", ".xz") if payload.startswith(b"\xfd7zXZ") else ("zstd", ".zst")
    packed = vmlinux.with_suffix(suffix)
    packed.write_bytes(payload)
    run(tool, "-d", packed)
    packed.unlink(missing_ok=True)


def run_modpost_with_own_libc(suite: str, folder: Path) -> None:
    """Of a later Debian's kernel build tools, only modpost needs that release's C library."""
    Archive(suite, "amd64").unpack(["libc6"], folder)
    modpost = next(folder.glob("usr/lib/linux-kbuild-*/scripts/mod/modpost"))
    modpost.write_text(MODPOST_WRAPPER)


def keep_functions_aligned(headers: Path) -> None:
    """
    GCC 12 does not align cold functions, and arm64's ftrace panics on them. The headers work round
    that, unless they were configured with a later GCC.
    """
    config = headers / "include/generated/autoconf.h"
    config.write_text(config.read_text().replace(
        "#define CONFIG_CC_HAS_SANE_FUNCTION_ALIGNMENT 1\n", ""))


def fetch_debian(name: str, arch: str, folder: Path) -> None:
    suite, metapackage = DEBIAN_KERNELS[name]
    archive = Archive(suite, arch)
    headers = archive.dependency(metapackage.format(arch=arch), r"linux-headers-\d[^\s,]*")
    release = headers.removeprefix("linux-headers-")
    common = archive.dependency(headers, r"linux-headers-[^\s,]*-common[^\s,]*")
    images = ["image"] if suite == "bookworm" else ["binary", "modules"]
    archive.unpack([*(f"linux-{part}-{release}" for part in images), headers, common], folder)
    Archive(suite, "amd64").unpack([archive.dependency(headers, r"linux-kbuild-[^\s,:]*")], folder)
    if suite != "bookworm":
        run_modpost_with_own_libc(suite, folder)

    (folder / "headers").symlink_to(f"usr/src/{headers}")
    keep_functions_aligned(folder / "headers")
    makefile = folder / "headers/Makefile"
    makefile.write_text("packages := $(realpath $(dir $(lastword $(MAKEFILE_LIST)))..)\n"
                        + makefile.read_text().replace("/usr/src/", "$(packages)/"))
    keep_needed_modules(folder, release)
    image = next(folder.rglob("vmlinuz*"))
    if arch == "amd64":
        unpack_vmlinux(image, folder / "image")
    else:
        (folder / "image").symlink_to(image.relative_to(folder))


def build_debug(arch: str, configs: list[Path], folder: Path) -> None:
    for tool in ("bc", "bison", "flex"):
        program(tool)
    Archive("bookworm", "amd64").unpack(["linux-source-6.12"], folder)
    source = folder / "headers"
    source.mkdir()
    run("tar", "-xf", folder / "usr/src/linux-source-6.12.tar.xz", "--strip-components=1",
        "--exclude=Documentation/devicetree", "--exclude=drivers/gpu/drm/amd/include", "-C", source)
    shutil.rmtree(folder / "usr/src")

    make = Kernel("debug", arch, folder).make
    make("tinyconfig")
    wanted = "".join(config.read_text() for config in configs)
    with open(source / ".config", "a") as config:
        config.write(wanted)
    make("olddefconfig")
    lost = set(re.findall(r"^CONFIG_\w+=[^n]$", wanted, re.MULTILINE))
    lost -= set((source / ".config").read_text().splitlines())
    if lost:
        raise RigError(f"the debug kernel did not accept {', '.join(sorted(lost))}")

    image = Path(BUILT_IMAGES[arch])
    make(image.name, "modules")
    make(f"INSTALL_MOD_PATH={folder}", f"DEPMOD={program('depmod')}", "modules_install")
    (folder / "image").symlink_to("headers" / image)


def get(name: str, arch: str) -> Kernel:
    """Returns a kernel, after fetching or building it if it is not in the cache."""
    if name == "debug":
        configs = [RIG / f"debug/{part}.config" for part in ("common", arch)]
        folder = cached(CACHE / f"linux-debug-{arch}-{fingerprint(configs)}",
                        partial(build_debug, arch, configs))
    else:
        folder = cached(CACHE / f"linux-{name}-{arch}", partial(fetch_debian, name, arch))
    return Kernel(name, arch, folder)
