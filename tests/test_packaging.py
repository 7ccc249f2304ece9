# SPDX-License-Identifier: MIT
"""Installs perfcntr in each way that users can, and uses it from outside the checkout."""

import os
import re
import shutil

import pytest

from support import BUILD, ROOT, guest, json_lines, need_program, run
from vm.rig.debian import mirror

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


# Uses what is installed under $PREFIX, in a folder that holds main.c.
USE = r"""
set -e
"$PREFIX/bin/perfcntr-cli" --device sim,clock=virtual --group SP
gcc main.c $(pkg-config --cflags --libs perfcntr) && echo shared $(./a.out)
gcc main.c $(pkg-config --cflags --libs --static perfcntr | sed s/-lperfcntr/-l:libperfcntr.a/)
echo static $(./a.out)
echo 'int main(void) { return perfcntr_format_find("csv") != PERFCNTR_FORMAT_CSV; }' |
    gcc -include perfcntr-io.h -xc - $(pkg-config --cflags --libs perfcntr-io)
./a.out
cd "$PREFIX"
ls share/man/man1/perfcntr-cli.1* share/man/man3/libperfcntr.3* share/man/man4/perfcntr.4* \
    share/bash-completion/completions/perfcntr-cli include/linux/perfcntr.h
cd share/vulkan/explicit_layer.d
for layer in frames expose passes; do
    ls "$(grep -o '[^"]*\.so' VkLayer_perfcntr_$layer.json)"
done
# These show that the libraries load with no more than the packages depend on.
LOADED='grep -o "libperfcntr-[a-z]*.so" /proc/$$/maps'
"$PREFIX/bin/perfcntr-cli" frames --device sim -- sh -c "$LOADED"
"$PREFIX/bin/perfcntr-cli" expose --device sim -- sh -c "$LOADED"
"""

# Runs inside a minimal Debian, so that apt has to bring all that the packages depend on.
LIFE_OF_THE_PACKAGES = """
set -e
cd /tmp/work
export DEBIAN_FRONTEND=noninteractive
install() { apt-get -qq install --no-install-recommends "$@"; }

install ./libperfcntr0_*.deb ./perfcntr-tools_*.deb
perfcntr-cli --device sim,clock=virtual --group SP > tools-alone.txt
install "linux-headers-$RELEASE" gcc libc6-dev pkgconf
install ./libperfcntr-io0_*.deb ./libperfcntr-dev_*.deb ./perfcntr-dkms_*.deb
PREFIX=/usr sh use.sh > use.txt
cp /usr/bin/perfcntr-cli "/lib/modules/$RELEASE"/updates/dkms/*.ko .
cat /lib/udev/rules.d/*perfcntr* > udev.txt

apt-get -qq purge '*perfcntr*'
find /etc /usr /var/lib/dkms -iname '*perfcntr*' > left.txt
"""


def make(*args):
    run("make", "-C", ROOT, *args, timeout=1200)


def assert_usable(text):
    assert re.search(r"SP_BUSY_CYCLES +[1-9]", text)
    assert f"shared {CYCLES_IN_A_MILLISECOND}static {CYCLES_IN_A_MILLISECOND}" in text
    assert "libperfcntr-capture.so\n" in text and "libperfcntr-expose.so\n" in text


def assert_measures_programs(prefix):
    """Runs Vulkan and GL programs under the copy at prefix. The guests' tests try --by pass."""
    env = {**os.environ, "EGL_PLATFORM": "surfaceless",
           "VK_ICD_FILENAMES": f"/usr/share/vulkan/icd.d/lvp_icd.{os.uname().machine}.json"}
    clients = BUILD / "tests/vm/mesa"

    def cli(verb, *words, **settings):
        return run(prefix / "bin/perfcntr-cli", verb, "--device", "sim:a740,clock=virtual", *words,
                   cwd=prefix, env={**env, **settings}).stdout

    for kind, *program in [("submit", "vk-client", "submit"), ("frame", "gles-client", "draw")]:
        rows = json_lines(cli("run", "--by", kind, "--format", "json", "--",
                              clients / program[0], program[1], 1, 3))
        assert [row["kind"] for row in rows] == [kind] * 3
    # On the virtual clock a GL query lasts 10 ms. The stand-in counts 1000 for each workgroup.
    assert cli("expose", "--counter", "CP_ALWAYS_COUNT", "--", clients / "gles-client", "query", 1,
               "CP_") == f"CP CP_ALWAYS_COUNT {10 * int(CYCLES_IN_A_MILLISECOND)}\n"
    assert "VSC_BUSY_CYCLES 1000 2000 3000 4000" in cli(
        "expose", "--counter", "VSC_BUSY_CYCLES", "--", clients / "vk-metrics", 1,
        VK_ADD_LAYER_PATH=str(BUILD / "tests/debuggers"),
        VK_INSTANCE_LAYERS="VK_LAYER_PERFCNTR_turnip_stand_in")
    log = run(clients / "vk-passes", 1, env={
        **env, "VK_ADD_LAYER_PATH": str(prefix / "share/vulkan/explicit_layer.d"),
        "LD_PRELOAD": str(next(prefix.rglob("libperfcntr-passes.so"))),
        "VK_INSTANCE_LAYERS": "VK_LAYER_PERFCNTR_passes", "VK_LOADER_DEBUG": "layer"}).stderr
    assert 'Inserted device layer "VK_LAYER_PERFCNTR_passes"' in log


def test_make_install_with_prefix_and_destdir(tmp_path):
    prefix = tmp_path / "prefix"
    make("install", f"PREFIX={prefix}", f"DESTDIR={tmp_path}/stage")
    assert not prefix.exists()
    shutil.move(f"{tmp_path}/stage{prefix}", prefix)
    (tmp_path / "main.c").write_text(PROGRAM)
    env = {**os.environ, "PREFIX": str(prefix), "PKG_CONFIG_PATH": f"{prefix}/lib/pkgconfig",
           "LD_LIBRARY_PATH": f"{prefix}/lib"}
    assert_usable(run("sh", "-c", USE, cwd=tmp_path, env=env).stdout)
    assert_measures_programs(prefix)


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
def packages():
    make("deb")
    return list(ROOT.glob("build/deb/*.deb"))


def test_the_package_of_the_tools_measures_programs(packages, tmp_path):
    """Unpacked on the host, since the minimal system has no graphics drivers."""
    [tools] = [package for package in packages if package.name.startswith("perfcntr-tools_")]
    run("dpkg-deb", "--extract", tools, tmp_path)
    assert_measures_programs(tmp_path / "usr")


@pytest.fixture(scope="module")
def installed(packages, tmp_path_factory):
    """A folder with what LIFE_OF_THE_PACKAGES left, in a system that is then thrown away."""
    work, results = tmp_path_factory.mktemp("work"), tmp_path_factory.mktemp("results")
    for package in packages:
        shutil.copy(package, work)
    for name, text in {"main.c": PROGRAM, "use.sh": USE, "life.sh": LIFE_OF_THE_PACKAGES}.items():
        (work / name).write_text(text)

    release = guest("uname -r", kernel="6.1").stdout.strip()
    apt_settings = run("apt-config", "dump", "Acquire").stdout
    sources = [f"deb {mirror(suite)} {suite} main" for suite in ("bookworm", "bookworm-security")]
    hooks = ['mkdir "$1/tmp/work"', f"sync-in {work} /tmp/work",
             f'chroot "$1" env RELEASE={release} sh /tmp/work/life.sh',
             f"sync-out /tmp/work {results}"]
    run(need_program("mmdebstrap"), "--variant=apt", f"--aptopt={apt_settings}",
        "--dpkgopt=force-unsafe-io", *(f"--customize-hook={hook}" for hook in hooks),
        "bookworm", "/dev/null", *sources, timeout=1800)
    return results


def test_debian_packages_bring_what_they_need(installed):
    assert "SP_BUSY_CYCLES" in (installed / "tools-alone.txt").read_text()
    assert_usable((installed / "use.txt").read_text())
    assert 'KERNEL=="perfcntr' in (installed / "udev.txt").read_text()


def test_purging_the_packages_leaves_nothing(installed):
    assert (installed / "left.txt").read_text() == ""


@pytest.mark.guest
def test_modules_from_dkms_do_the_main_job(installed):
    table = guest(f"cd /host{installed} && insmod perfcntr.ko && insmod perfcntr-sim.ko && "
                  "./perfcntr-cli --group SP", kernel="6.1").stdout
    assert re.search(r"SP_BUSY_CYCLES +[1-9]", table)
