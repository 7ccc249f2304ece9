# SPDX-License-Identifier: MIT
"""What a bracket adds to a submit, beside what Turnip's own query adds for the same counters.

Both run on the modelled a740, in a guest where each instruction takes a nanosecond.
"""

import re
import shutil

from benchlib import CLI, ROOT, output, report, skip

ROUNDS = 1000
SELECTIONS = {"SP_BUSY_CYCLES": "--counter SP_BUSY_CYCLES", "--group SP": "--group SP",
              "the overview": "--preset overview"}


def counters_of(selection: str) -> list[str]:
    """Turnip has no names for the binning pipe's, and for CP's it takes the kernel's slot."""
    plan = output([CLI, "plan", "--device", "sim:a740", *selection.split()])
    return re.findall(r"^ +0 +counter +(?!BV_|CP )\w+ +\d+ +(\w+)$", plan, re.M)


def costs(commands: list[str]) -> list[tuple[float, float]]:
    """Instructions and command words for each submit."""
    words = "gpu-model stats | grep buffer_words"
    script = f"{words}\n" + "".join(f"{command} 2>&1\n{words}\n" for command in commands)
    text = output([ROOT / "tests/vm/run", "--msm", "a740", "--mesa", "--icount", "--", script])
    ns, rounds, totals = ([int(number) for number in re.findall(rf"^{key} (\d+)$", text, re.M)]
                          for key in ("ns", "rounds", "buffer_words"))
    assert len(ns) == len(commands), text
    return [(ns[i], (totals[i + 1] - totals[i]) / rounds[i]) for i in range(len(commands))]


def main() -> None:
    if not shutil.which("qemu-system-aarch64"):
        skip("brackets", "needs qemu-system-aarch64")
        return
    client = f"with-mesa vk-cost {ROUNDS}"
    chosen = {name: counters_of(selection) for name, selection in SELECTIONS.items()}
    commands = [client]
    for names in chosen.values():
        options = " ".join(f"--counter {name}" for name in names)
        commands += [f"perfcntr-cli run --by process -o /dev/null --force {options} -- {client}",
                     f"TU_DEBUG=perfcraw {client} {' '.join(f'PERF_{name}' for name in names)}"]
    plain, *others = costs(commands)
    for (name, names), bracket, query in zip(chosen.items(), others[::2], others[1::2]):
        for i, unit in enumerate(("instructions", "command words")):
            ours, theirs = bracket[i] - plain[i], query[i] - plain[i]
            report(f"a bracket for {name} ({len(names)}), in {unit}",
                   f"{ours:+,.0f}; Turnip's query {theirs:+,.0f}; a bare submit {plain[i]:,.0f}",
                   "at most half", ours <= theirs / 2)


if __name__ == "__main__":
    main()
