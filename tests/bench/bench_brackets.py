# SPDX-License-Identifier: MIT
"""What a bracket adds to a submit, beside what Turnip's own query adds for the same counters.

Each frame records one dispatch, submits it and waits, on the modelled a740. Both sides then have
its counts added to totals: Turnip's resets, records and fetches a query, and ours has perfcntr-cli
read the bracket. tests/vm/capture/cost.h says how the instructions are counted.
"""

import os
import re
import shutil
from typing import NamedTuple

from benchlib import CLI, ROOT, output, report, skip

ROUNDS = 1000
SELECTIONS = {"SP_BUSY_CYCLES": "--counter SP_BUSY_CYCLES", "--group SP": "--group SP",
              "the overview": "--preset overview"}
RUN = "perfcntr-cli run --by process -o /dev/null --force"


class Cost(NamedTuple):
    """What is added to one submit. The guest's figure includes the thread and the reader."""
    thread: float
    reader: float
    guest: float
    words: float


class Run(NamedTuple):
    """What one command printed. Its costs are (calls, instructions), by their task switches."""
    thread: dict[int, tuple[int, int]]
    guest: dict[int, tuple[int, int]]
    reader: int
    words: float

    def beyond(self, base: "Run") -> Cost:
        reader = self.reader - base.reader
        return Cost(difference(self.thread, base.thread), reader,
                    difference(self.guest, base.guest) + reader, self.words - base.words)


def difference(costs: dict[int, tuple[int, int]], base: dict[int, tuple[int, int]]) -> int:
    """At the number of switches that both runs had most often."""
    switches = max(costs.keys() & base.keys(), key=lambda key: min(costs[key][0], base[key][0]))
    return costs[switches][1] - base[switches][1]


def counters_of(selection: str) -> list[str]:
    """Turnip has no names for the binning pipe's, and for CP's it takes the kernel's slot."""
    plan = output([CLI, "plan", "--device", "sim:a740", *selection.split()])
    return re.findall(r"^ +0 +counter +(?!BV_|CP )\w+ +\d+ +(\w+)$", plan, re.M)


def parse_run(text: str, words: int) -> Run:
    thread, guest = ({int(switches): (int(calls), int(cost)) for switches, calls, cost
                      in re.findall(rf"^cost {key} (\d+) (\d+) (\d+)$", text, re.M)}
                     for key in ("thread", "guest"))
    [parent], [rounds] = (re.findall(rf"^cost {key} (\d+)$", text, re.M)
                          for key in ("parent", "rounds"))
    assert "marked" not in text, text
    return Run(thread, guest, int(parent), words / int(rounds))


def run_in_guest(commands: list[str]) -> list[Run]:
    words = "gpu-model stats | grep buffer_words"
    script = f"{words}\n" + "".join(f"{command} 2>&1\n{words}\n" for command in commands)
    # On one core, and with no preemption among its threads, QEMU delivers the model's interrupt at
    # the same point of nearly every round.
    one_core = ["taskset", "-c", str(min(os.sched_getaffinity(0))), "chrt", "--batch", "0"]
    text = output([*one_core, ROOT / "tests/vm/run", "--msm", "a740", "--mesa", "--icount", "--",
                   script])
    parts = re.split(r"^buffer_words (\d+)$", text, flags=re.M)
    totals = [int(total) for total in parts[1::2]]
    return [parse_run(printed, after - before)
            for printed, before, after in zip(parts[2::2], totals, totals[1:])]


def compare(what: str, ours: float, theirs: float, note: str = "") -> None:
    report(what, f"{ours:+,.0f}{note}; Turnip's query {theirs:+,.0f}", "at most half",
           ours <= theirs / 2)


def main() -> None:
    if not shutil.which("qemu-system-aarch64"):
        skip("brackets", "needs qemu-system-aarch64")
        return
    client, raw = f"with-mesa vk-cost {ROUNDS}", f"submit-cost {ROUNDS}"
    chosen = {name: counters_of(selection) for name, selection in SELECTIONS.items()}
    commands = [client, raw, f"{raw} padded", f"{RUN} --counter SP_BUSY_CYCLES -- {raw}"]
    for names in chosen.values():
        options = " ".join(f"--counter {name}" for name in names)
        commands += [f"{RUN} {options} -- {client}",
                     f"TU_DEBUG=perfcraw {client} {' '.join(f'PERF_{name}' for name in names)}"]
    plain, bare, padded, outside, *others = run_in_guest(commands)
    report("a bare frame", f"{max(plain.guest.values())[1]:,} instructions, "
           f"{max(plain.thread.values())[1]:,} on its thread; {plain.words:,.0f} command words")
    for what, cost in [("the floor: two more empty commands and a buffer", padded.beyond(bare)),
                       ("a bracket for one counter outside Vulkan", outside.beyond(bare))]:
        report(what, f"{cost.guest:+,.0f} instructions, {cost.thread:+,.0f} on its thread")
    for (name, names), bracket, query in zip(chosen.items(), others[::2], others[1::2]):
        ours, theirs, what = bracket.beyond(plain), query.beyond(plain), f"{name} ({len(names)})"
        compare(f"{what}: instructions of the program's thread", ours.thread, theirs.thread)
        compare(f"{what}: instructions of the whole guest", ours.guest, theirs.guest,
                f", of which {ours.reader:,.0f} in perfcntr-cli")
        compare(f"{what}: command words", ours.words, theirs.words)


if __name__ == "__main__":
    main()
