# SPDX-License-Identifier: MIT
"""Userspace against musl, which postmarketOS and Alpine have in place of glibc.

Debian builds no other library for musl, and no C++ one. So all of the product's C is compiled, but
only libperfcntr, without libdrm, and its C examples are linked and run.
"""

import json
import os
from pathlib import Path

import pytest

from support import BUILD, ROOT, need_program, run

pytestmark = pytest.mark.deep

PRODUCT = [ROOT / "libperfcntr", ROOT / "tools"]
EXAMPLES = ROOT / "libperfcntr/examples"


@pytest.fixture(scope="module")
def headers(tmp_path_factory):
    """A folder with all that /usr/include has but glibc's own, so that none can stand in."""
    listed = run(need_program("dpkg-query"), "--listfiles", "libc6-dev").stdout.split()
    triplet = run("gcc", "-print-multiarch").stdout.strip()
    folder = tmp_path_factory.mktemp("include")
    for parent in (Path("/usr/include", triplet), Path("/usr/include")):
        for path in parent.iterdir():
            if str(path) not in listed and not (folder / path.name).exists():
                (folder / path.name).symlink_to(path)
    assert (folder / "linux/ioctl.h").exists() and not (folder / "features.h").exists()
    return folder


def configure(folder, headers, *options):
    """Returns Meson's targets. An undeclared function is an error, as is any other warning."""
    run("meson", "setup", folder, ROOT, "--buildtype=plain", "-Dwerror=true",
        f"-Dc_args=-idirafter {headers}", *options, timeout=600,
        env=os.environ | {"CC": need_program("musl-gcc")})
    return json.loads((folder / "meson-info/intro-targets.json").read_text())


def c_objects(build):
    """The object file for each of the product's C sources that a build compiles."""
    sources = {(build / entry["file"]).resolve(): entry["output"]
               for entry in json.loads((build / "compile_commands.json").read_text())}
    return {source: output for source, output in sources.items()
            if source.suffix == ".c" and EXAMPLES not in source.parents
            and any(folder in source.parents for folder in PRODUCT)}


def test_all_of_the_c_compiles(tmp_path, headers):
    configure(tmp_path, headers, "-Dtests=disabled")
    objects = c_objects(tmp_path)
    assert objects and set(objects) >= set(c_objects(BUILD))
    run("ninja", "-C", tmp_path, "-k", "0", *objects.values(), timeout=1200)
    included = run("ninja", "-C", tmp_path, "-t", "deps").stdout
    assert "-linux-musl/stdio.h" in included and "/usr/include/features.h" not in included


def test_the_examples_count_as_they_do_with_glibc(tmp_path, headers):
    targets = configure(tmp_path, headers, "-Dtools=false", "-Dlibdrm=disabled")
    programs = [Path(target["filename"][0]).relative_to(tmp_path) for target in targets
                if Path(target["defined_in"]).parent == EXAMPLES
                and {part.get("language", "c") for part in target["target_sources"]} == {"c"}]
    assert programs
    run("ninja", "-C", tmp_path, *programs, timeout=1200)
    simulated = os.environ | {"PERFCNTR_DEVICE": "sim:a740,clock=virtual"}
    for program in programs:
        assert "ld-musl" in run("readelf", "--segments", tmp_path / program).stdout
        printed = run(tmp_path / program, env=simulated).stdout
        assert printed and printed == run(BUILD / program, env=simulated).stdout
