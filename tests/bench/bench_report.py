# SPDX-License-Identifier: MIT
"""How long Chromium takes to show the HTML report, and to zoom it."""

import importlib
import shutil
import subprocess
import sys
import time
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

from benchlib import CLI, ROOT, SCRATCH, best_of, report, skip
from recordings import HOUR, intervals, relabel

PAGE = SCRATCH / "report.html"
# A second keeps a reader's train of thought, and a tenth of one feels immediate.
LOAD_MS, ZOOM_MS = 1000, 100

# From a click until the next frame has been drawn.
CLICK = """new Promise(done => {
  const start = performance.now();
  document.getElementById("%s").click();
  requestAnimationFrame(() => setTimeout(() => done(performance.now() - start)));
})"""


def load_ms(browser: Any) -> float:
    start = time.perf_counter()
    browser.open(PAGE)
    return (time.perf_counter() - start) * 1000


def zoom_ms(browser: Any) -> float:
    """To the middle half of the run, with a screenful of charts in view."""
    browser.ask("document.getElementById('charts').scrollIntoView()")
    browser.ask(CLICK % "reset")
    browser.settle()
    return float(browser.ask(CLICK % "zoom-in"))


def measure(browser: Any, what: str, path: Path, *selection: str) -> None:
    subprocess.run([CLI, "eval", path, *selection, "--force", "-o", PAGE], check=True,
                   stderr=subprocess.DEVNULL)
    load, zoom = best_of(5, partial(load_ms, browser), partial(zoom_ms, browser))
    report(f"report, {what}", f"{PAGE.stat().st_size / 1e6:.1f} MB")
    report("  load", f"{load:.0f} ms", f"{LOAD_MS} ms", load <= LOAD_MS)
    report("  zoom", f"{zoom:.0f} ms", f"{ZOOM_MS} ms", zoom <= ZOOM_MS)


def measure_all(browser: Any) -> None:
    measure(browser, "the overview for 4 s", intervals(400))
    path = intervals(HOUR)
    measure(browser, "the overview for an hour", path)
    measure(browser, "500 metrics for an hour", path,
            *(f"--expr=x{i}=SP_BUSY_CYCLES/{7 + i}/time" for i in range(500)))
    path = intervals(100_000)
    relabel(path, "kernel", 100_000)
    measure(browser, "100,000 kernels, each with its own name", path)
    path.unlink()
    PAGE.unlink()


def main() -> None:
    if not shutil.which("chromium"):
        skip("report", "chromium is not installed")
        return
    # The tests' driver has no type annotations, so it is kept out of mypy's sight.
    sys.path.append(str(ROOT / "tests"))
    with TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        browser = importlib.import_module("cli.browser").Browser("chromium", profile)
        try:
            measure_all(browser)
        finally:
            browser.close()


if __name__ == "__main__":
    main()
