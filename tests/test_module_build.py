# SPDX-License-Identifier: MIT
"""Which tools `make module` asks the kernel's build system for. DKMS finds them by itself."""

import os

import pytest

from support import ROOT, run

CLANG_AND_LLD = "CONFIG_CC_IS_CLANG=y\nCONFIG_LD_IS_LLD=y\n"

# Like the kernel's, this takes CC only from the command line.
KERNEL_MAKEFILE = """
CC = $(if $(LLVM),clang$(LLVM:1=),gcc)
LD = $(if $(LLVM),ld.lld$(LLVM:1=),ld)
modules:
\t@echo tools $(CC) $(LD) for $(M)
"""

# The caller's choices must not leak in.
ENVIRONMENT = {"PATH": os.environ["PATH"]}


def kernel_tree(folder, config, file=".config"):
    (folder / "include/config").mkdir(parents=True)
    (folder / file).write_text(config)
    (folder / "Makefile").write_text(KERNEL_MAKEFILE)
    return folder


def make_module(kernel, *args):
    return run("make", "-s", "module", f"KDIR={kernel}", *args, cwd=ROOT, env=ENVIRONMENT).stdout


@pytest.mark.parametrize("config, file, tools", [
    ("CONFIG_CC_IS_GCC=y\n# CONFIG_CC_IS_CLANG is not set\n", ".config", "gcc ld"),
    (CLANG_AND_LLD, ".config", "clang ld.lld"),
    (CLANG_AND_LLD, "include/config/auto.conf", "clang ld.lld"),
    ("CONFIG_CC_IS_CLANG=y\nCONFIG_LD_IS_BFD=y\n", ".config", "clang ld"),
])
def test_module_is_built_with_the_kernels_tools(tmp_path, config, file, tools):
    assert make_module(kernel_tree(tmp_path, config, file)) == f"tools {tools} for {ROOT}\n"


@pytest.mark.parametrize("choice, tools", [("LLVM=-17", "clang-17 ld.lld-17"), ("CC=cc", "cc ld")])
def test_the_users_choice_wins(tmp_path, choice, tools):
    assert f"tools {tools} for" in make_module(kernel_tree(tmp_path, CLANG_AND_LLD), choice)
