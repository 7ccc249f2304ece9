# SPDX-License-Identifier: MIT
"""What the Vulkan layer costs a frame: vkcube on lavapipe, in a window too small to take time."""

import os
import shutil
import subprocess
from functools import partial

from benchlib import CLI, Command, best_of, report, skip, wall_time

FRAMES = 3000
CUBE = ["vkcube", "--c", str(FRAMES), "--width", "16", "--height", "16", "--present_mode", "0"]
SELECTIONS = {
    "--group SP": ["--group", "SP"],
    "--group SP --no-drain": ["--group", "SP", "--no-drain"],
    "--all, a new pass each frame": ["--all"],
}


def measure() -> None:
    commands: list[Command] = [CUBE]
    commands += [[CLI, "frames", "--device", "sim:a740", "--format", "csv", *words, "--", *CUBE]
                 for words in SELECTIONS.values()]
    alone, *others = best_of(5, *(partial(wall_time, command) for command in commands))
    for name, seconds in zip(SELECTIONS, others):
        report(f"frames {name}", f"{(seconds - alone) / FRAMES * 1e6:+.0f} us on a frame of "
               f"{alone / FRAMES * 1e6:.0f} us")


def main() -> None:
    if not shutil.which("vkcube") or not shutil.which("Xvfb"):
        skip("frames", "needs vkcube and Xvfb")
        return
    with subprocess.Popen(["Xvfb", "-displayfd", "1", "-nolisten", "tcp"], text=True,
                          stdout=subprocess.PIPE, stderr=subprocess.DEVNULL) as server:
        assert server.stdout
        os.environ["DISPLAY"] = f":{server.stdout.readline().strip()}"
        try:
            measure()
        finally:
            server.terminate()


if __name__ == "__main__":
    main()
