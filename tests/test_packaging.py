# SPDX-License-Identifier: MIT
"""Installs perfcntr in each way that users can, and uses it from outside the checkout."""

import json
import os
import re
import shutil

import pytest

from support import ROOT, guest, need_program, run

pytestmark = pytest.mark.deep

PROGRAM = r"""
#include <perfcntr.h>
#include <stdio.h>

int main(void)
{
    const char *name = "CP_ALWAYS_COUNT";
    struct perfcntr_counters *counters;
    struct perfcntr_device *device;
    struct perfcntr_reading reading;

    if (perfcntr_device_open("sim,clock=virtual", NULL, &device) ||
        perfcntr_counters_new(device, &name, 1, &counters) ||
        perfcntr_device_sleep_until(device, 1000000) ||
        perfcntr_counters_read(counters, &reading, NULL))
        return 1;
    printf("%llu\n", (unsigned long long)reading.total);
    return 0;
}
"""
CYCLES_IN_A_MILLISECOND = "600000\n"


def make(*args):
    run("make", "-C", ROOT, *args, timeout=1200)


def check_installation(prefix, libdir, folder, **environment):
    env = {**os.environ, "PKG_CONFIG_PATH": str(libdir / "pkgconfig"),
           "LD_LIBRARY_PATH": str(libdir), **environment}
    table = run(prefix / "bin/perfcntr-cli", "--device", "sim,clock=virtual", "--group", "SP",
                cwd=folder).stdout
    assert "SP_BUSY_CYCLES" in table

    (folder / "main.c").write_text(PROGRAM)
    for link in ("", "--static"):
        flags = run("pkg-config", "--cflags", "--libs", *link.split(), "perfcntr", env=env).stdout
        if link:
            flags = flags.replace("-lperfcntr", "-l:libperfcntr.a")
        run("gcc", "main.c", *flags.split(), cwd=folder)
        assert run("./a.out", cwd=folder, env=env).stdout == CYCLES_IN_A_MILLISECOND

    for pattern in ("share/man/man1/perfcntr-cli.1*", "share/man/man3/libperfcntr.3*",
                    "share/man/man4/perfcntr.4*", "share/bash-completion/completions/perfcntr-cli",
                    "include/linux/perfcntr.h"):
        assert list(prefix.glob(pattern)), pattern
    [manifest] = prefix.glob("share/vulkan/explicit_layer.d/*.json")
    layer = json.loads(manifest.read_text())["layer"]
    assert (libdir / os.path.basename(layer["library_path"])).exists()


def test_make_install_with_prefix_and_destdir(tmp_path):
    prefix = tmp_path / "prefix"
    make("install", f"PREFIX={prefix}", f"DESTDIR={tmp_path}/stage")
    assert not prefix.exists()
    shutil.move(f"{tmp_path}/stage{prefix}", prefix)
    check_installation(prefix, prefix / "lib", tmp_path)


def test_meson_subproject_from_a_git_url(tmp_path):
    (tmp_path / "subprojects").mkdir()
    (tmp_path / "subprojects/perfcntr.wrap").write_text(
        f"[wrap-git]\nurl = file://{ROOT}\nrevision = HEAD\n"
        "[provide]\ndependency_names = perfcntr\n")
    (tmp_path / "meson.build").write_text(
        "project('user', 'c')\n"
        "executable('user', 'main.c', dependencies: dependency('perfcntr'))\n")
    (tmp_path / "main.c").write_text(PROGRAM)
    run("meson", "setup", "--wrap-mode=forcefallback", "build", cwd=tmp_path)
    run("ninja", "-C", "build", cwd=tmp_path, timeout=600)
    assert run(tmp_path / "build/user").stdout == CYCLES_IN_A_MILLISECOND


@pytest.fixture(scope="module")
def deb_root():
    """The packages, unpacked into a root of their own: the host's is not ours to change."""
    make("deb")
    packages = sorted(path for path in ROOT.glob("build/deb/*.deb") if "dbgsym" not in path.name)
    assert [path.name.split("_")[0] for path in packages] == [
        "libperfcntr-dev", "libperfcntr0", "perfcntr-dkms", "perfcntr-tools"]
    for package in packages:
        run("dpkg", "--extract", package, ROOT / "build/deb/root")
    return ROOT / "build/deb/root"


def test_debian_packages_work(deb_root, tmp_path):
    [libdir] = deb_root.glob("usr/lib/*-linux-*")
    check_installation(deb_root / "usr", libdir, tmp_path, PKG_CONFIG_SYSROOT_DIR=str(deb_root),
                       PKG_CONFIG_ALLOW_SYSTEM_CFLAGS="1", PKG_CONFIG_ALLOW_SYSTEM_LIBS="1")
    [rule] = deb_root.glob("**/udev/rules.d/*perfcntr*")
    assert 'KERNEL=="perfcntr' in rule.read_text()


@pytest.mark.guest
def test_dkms_builds_modules_that_do_the_main_job(deb_root):
    release = guest("uname -r", kernel="6.1").stdout.strip()
    cache = ROOT / os.environ.get("PERFCNTR_VM_CACHE", "build/vm-cache")
    [headers] = cache.glob(f"linux-6.1-amd64/usr/src/linux-headers-{release}")
    [source] = deb_root.glob("usr/src/perfcntr-*")
    tree = deb_root / "var/lib/dkms"
    tree.mkdir(parents=True)
    run("fakeroot", need_program("/usr/sbin/dkms"), "build", source.name.replace("-", "/"),
        "--sourcetree", source.parent, "--dkmstree", tree, "-k", release,
        "--kernelsourcedir", headers, timeout=600,
        env={**os.environ, "MAKEFLAGS": "CONFIG_DEBUG_INFO_BTF_MODULES="})  # that needs pahole

    [modules] = tree.glob(f"perfcntr/*/{release}/*/module")
    table = guest(f"cd {modules} && insmod perfcntr.ko && insmod perfcntr-sim.ko && "
                  f"{deb_root}/usr/bin/perfcntr-cli --group SP", kernel="6.1").stdout
    assert re.search(r"SP_BUSY_CYCLES +[1-9]", table)
