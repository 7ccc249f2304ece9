# SPDX-License-Identifier: MIT
"""Debian's Turnip and freedreno GL drivers, for the arm64 guest."""

import json
import shutil
from functools import partial
from pathlib import Path

from .debian import Archive
from .guest import Guest
from .host import CACHE, RIG, cached, fingerprint

PACKAGES = ["mesa-vulkan-drivers", "libegl1", "libegl-mesa0", "libgles2"]
# Debian's release, the suite to prefer, and the packages.
CURRENT = ("trixie", "trixie-backports", PACKAGES)
# Mesa 26 cannot submit to Linux 6.1's msm.
FOR_LINUX_6_1 = ("bookworm", "", [*PACKAGES, "libgl1-mesa-dri"])

LIBRARIES = "usr/lib/aarch64-linux-gnu"
LOADER = "ld-linux-aarch64.so.1"

# Debian's own manifests list every driver, or give paths in /usr.
MANIFESTS = {
    "vulkan.json": {"library_path": "libvulkan_freedreno.so", "api_version": "1.3.0"},
    "egl.json": {"library_path": "libEGL_mesa.so.0"},
}


def fetch(release: str, suite: str, packages: list[str], root: Path) -> None:
    archive = Archive(release, "arm64", suite)
    archive.unpack(archive.with_dependencies(packages), root)


def install(guest: Guest) -> None:
    """
    Mesa may need a later C library than the guest's. The loader searches /lib before /usr/lib, so
    with Mesa's tree there every program gets that library, however it is started.
    """
    source = FOR_LINUX_6_1 if guest.kernel.name == "6.1" else CURRENT
    tree = cached(CACHE / f"mesa-{fingerprint([], source)}", partial(fetch, *source))
    guest.share(tree)
    lib = guest.root / "lib"
    lib.unlink()
    lib.mkdir()
    (lib / "aarch64-linux-gnu").symlink_to(tree / LIBRARIES)
    (lib / LOADER).symlink_to(tree / LIBRARIES / LOADER)

    for name, driver in MANIFESTS.items():
        manifest = {"file_format_version": "1.0.0", "ICD": driver}
        (guest.root / "rig" / name).write_text(json.dumps(manifest))
    shutil.copy(RIG / "with-mesa", guest.root / "rig/programs")
