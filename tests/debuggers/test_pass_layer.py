# SPDX-License-Identifier: MIT
"""The layer of run --by pass beside the validation layer, on lavapipe with a stand-in for Turnip.

The CLI starts that layer only on msm, so these tests give it its setup themselves.
"""

import os
import re
import shutil
import socket
import struct

import pytest

from support import BUILD, cli_json, run

OURS, VALIDATION = "VK_LAYER_PERFCNTR_passes", "VK_LAYER_KHRONOS_validation"
STAND_IN = "VK_LAYER_PERFCNTR_turnip_stand_in"
ABOVE, BELOW = (VALIDATION, OURS, STAND_IN), (OURS, VALIDATION, STAND_IN)
# Turnip declares that a query must span a command buffer, and counts any part of one all the same.
SCOPE = {"03224", "03227"}
# A query is active around secondary buffers, whether or not the program enabled inheritedQueries.
INHERITED = {"00101"}
# From libperfcntr/capture/protocol.h.
VERSION, PASSES, BY_DRIVER = 3, 1 << 4, 0xffff


@pytest.fixture
def setup():
    """A struct capture_setup for one counter, with a socket that is never read."""
    names = [row["name"] for row in cli_json("list", "counters", "--device", "sim:a740")]
    address = f"perfcntr-test-{os.getpid()}".encode()
    with socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET) as listener:
        listener.bind(b"\0" + address)
        listener.listen()
        yield struct.pack("7I36s16s5H", VERSION, 7, PASSES, PASSES, 0, 1, 1, address, b"a740",
                          BY_DRIVER, 0, names.index("VSC_BUSY_CYCLES"), 0, 0).hex()


@pytest.mark.parametrize("order, arguments, complaints", [
    pytest.param(ABOVE, (3, 2), set(), id="above"),
    pytest.param(ABOVE, (3,), set(), id="above, other entry points"),
    pytest.param(BELOW, (3, 2), SCOPE | INHERITED, id="below"),
    pytest.param(BELOW, (3,), SCOPE, id="below, other entry points")])
def test_what_the_validation_layer_says(setup, tmp_path, order, complaints, arguments):
    # Some loaders stack layers in the order in which they find them.
    shutil.copy("/usr/share/vulkan/explicit_layer.d/VkLayer_khronos_validation.json", tmp_path)
    folders = {OURS: BUILD / "tools/passes", VALIDATION: tmp_path,
               STAND_IN: BUILD / "tests/debuggers"}
    result = run(BUILD / "tests/vm/mesa/vk-passes", *arguments, env={
        **os.environ, "PERFCNTR_CAPTURE": setup, "VK_LOADER_DEBUG": "layer",
        "LD_PRELOAD": str(folders[OURS] / "libperfcntr-passes.so"),
        "VK_ICD_FILENAMES": f"/usr/share/vulkan/icd.d/lvp_icd.{os.uname().machine}.json",
        "VK_LAYER_PATH": ":".join(str(folders[layer]) for layer in order),
        "VK_INSTANCE_LAYERS": ":".join(order)})
    log = result.stdout + result.stderr
    assert tuple(re.findall(r'Inserted device layer "(\w+)"', log)) == order[::-1]
    assert not re.search("no raw performance queries|cannot count|refused", log)
    assert set(re.findall(r"\[ VUID-\S+-(\w+) \]", log)) == complaints
