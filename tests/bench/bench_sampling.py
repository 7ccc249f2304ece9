# SPDX-License-Identifier: MIT
"""What sampling costs in the kernel, counted in a guest whose clock is its instruction count."""

from benchlib import ROOT, output, report

CLIENTS = (1, 4)
LOOPS = (0, 45, 145)
SCRIPT = f"""
    insmod perfcntr.ko
    insmod perfcntr-sim.ko chip=a630 workload=none
    for clients in {' '.join(map(str, CLIENTS))}; do guest-sampling-cost $clients; done
    rmmod perfcntr_sim
    insmod bare-read.ko
    for loops in {' '.join(map(str, LOOPS))}; do
        echo $loops > /sys/module/bare_read/parameters/cost
        guest-sampling-cost
    done
"""


def main() -> None:
    text = output([ROOT / "tests/vm/run", "--icount", "--cpus", "1", "--", SCRIPT])
    lines = [[int(word) for word in line.split()] for line in text.splitlines()]
    for clients, (reads, samples) in zip(CLIENTS, lines):
        each = reads / samples / 64
        report(f"register reads, 64 counters at 100 us, {clients} client(s)",
               f"{each:.3f} per counter per sample (upstream: 2)", "1.1 or fewer", each <= 1.1)
    for ours, bare, empty in lines[len(CLIENTS):]:
        report(f"read ioctl, 32 counters, {(bare - empty) / 99:.0f} instructions a register",
               f"{ours} instructions, {ours / bare:.2f}x bare", "within 1.5x", ours <= 1.5 * bare)


if __name__ == "__main__":
    main()
