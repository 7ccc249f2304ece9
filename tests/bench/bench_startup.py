#!/usr/bin/env python3
# SPDX-License-Identifier: MIT
"""What tables and built-in metrics add to start-up, and how reading an event table scales."""

from functools import partial
from pathlib import Path

from benchlib import CLI, SCRATCH, best_of, report, wall_time

ROUNDS = 40
BUDGET_MS = 5


def extra_ms(*args: str | Path) -> float:
    bare, full = best_of(ROUNDS, partial(wall_time, [CLI, "--version"]),
                         partial(wall_time, [CLI, *args]))
    return (full - bare) * 1e3


def event_table(count: int) -> Path:
    """Shaped like POWER5's, which has about 900 events."""
    folder = SCRATCH / f"events{count}"
    folder.mkdir(exist_ok=True)
    places = [divmod(index, 6) for index in range(6, count + 6)]
    (folder / "unit_masks").write_text("name:zero type:mandatory default:0x0\n\t0x0 None\n")
    (folder / "events").write_text("".join(
        f"event:{group * 16 + slot:#x} counters:{slot} um:zero name:PM_{slot}_GRP{group} : Text\n"
        for group, slot in places))
    (folder / "event_mappings").write_text("".join(
        f"event:{group * 16 + slot:#x} mmcr0:0x0 mmcr1:{group:#x} mmcra:0x0\n"
        for group, slot in places))
    return folder / "events"


def main() -> None:
    extra = extra_ms("list", "metrics", "--device", "sim:a740")
    report("list metrics on a740, over --version", f"{extra:+.2f} ms", f"within {BUDGET_MS} ms",
           extra <= BUDGET_MS)
    extra = extra_ms("list", "counters", "--device", "sim:a840")
    report("list counters on a840, over --version", f"{extra:+.2f} ms")
    for count in (100, 1000, 10000):
        extra = extra_ms("list", "counters", "--events", event_table(count))
        report(f"list {count} OProfile events, over --version", f"{extra:+.2f} ms")


if __name__ == "__main__":
    main()
