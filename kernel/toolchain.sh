#!/bin/sh
# SPDX-License-Identifier: MIT
# toolchain.sh KDIR: prints what make needs to build a module with the tools that built that kernel.
is_set() {
	grep -qsx "CONFIG_$1=y" "$kdir/include/config/auto.conf" "$kdir/.config"
}

kdir=$1
if is_set CC_IS_CLANG && is_set LD_IS_LLD; then
	echo LLVM=1
elif is_set CC_IS_CLANG; then
	echo CC=clang
fi
