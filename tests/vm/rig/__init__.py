# SPDX-License-Identifier: MIT
"""Boots real kernels under QEMU to test the modules. See docs/testing.md."""
