# SPDX-License-Identifier: MIT
"""What a phone needs: a static arm64 CLI."""

import pytest

from support import ROOT, cli_json, json_lines, need_program, run


@pytest.mark.deep
def test_the_static_arm64_cli_runs_alone_and_agrees_with_the_hosts():
    need_program("aarch64-linux-gnu-g++")
    qemu = need_program("qemu-aarch64")
    program = run(ROOT / "cross/build", timeout=3600).stdout.strip()
    headers = run(need_program("readelf"), "--file-header", "--segments", program).stdout
    assert "AArch64" in headers and "INTERP" not in headers

    device = ["--device", "sim:a740,clock=virtual"]
    measured = json_lines(run(qemu, program, *device, "--group", "SP", "--format", "json").stdout)
    assert measured[0]["values"]["SP_BUSY_CYCLES"] > 0
    assert measured[0]["values"] == cli_json(*device, "--group", "SP")[0]["values"]
    assert " 0 failed" in run(qemu, program, "doctor", "--self-test", *device).stdout
