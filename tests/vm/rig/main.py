# SPDX-License-Identifier: MIT
"""Runs a shell command as root in a fresh guest, beside the freshly built modules."""

import argparse
import contextlib
import re
import signal
import sys
import tempfile
from pathlib import Path

from . import kernels, mesa, modules, msm
from .guest import Guest, pc
from .host import RigError

EXIT_TIMEOUT = 124
EXIT_FAILURE = 125

# Poison fresh memory.
DEBUG_ARGUMENTS = ["slub_debug=P", "page_poison=1"]

# QEMU's x86 can run a stale copy of code that the kernel is patching on another CPU.
BOOT_RACE = re.compile(r"int3: 0000.*Modules linked in:\s*\n", re.S)


class BootRace(RigError):
    """The guest died of the emulator before it had loaded any module."""


def parse_arguments() -> argparse.Namespace:
    parser = argparse.ArgumentParser(
        prog="tests/vm/run", description=__doc__,
        epilog=f"The exit status is the command's, {EXIT_TIMEOUT} after a timeout, or "
        f"{EXIT_FAILURE} after a kernel report, harm to the GPU or a failure of the rig.")
    parser.add_argument("--kernel", choices=kernels.NAMES, default="6.12",
                        help="default: %(default)s")
    parser.add_argument("--msm", choices=msm.COMPATIBLES,
                        help="boot arm64, with the msm driver bound to a model of this GPU")
    parser.add_argument("--no-driver", action="store_true",
                        help="with --msm, leave `modprobe msm` to the command")
    parser.add_argument("--mesa", action="store_true",
                        help="with --msm, add Turnip and freedreno GL, for `with-mesa PROGRAM`")
    parser.add_argument("--cpus", type=int, choices=range(1, 9), default=2, metavar="N",
                        help="default: %(default)s")
    parser.add_argument("--icount", action="store_true",
                        help="use one CPU, on which each instruction takes a nanosecond")
    parser.add_argument("--timeout", type=float, default=600, metavar="SECONDS",
                        help="how long the guest may run (default: %(default)s)")
    parser.add_argument("--lint", action="store_true",
                        help="boot nothing; check the modules with W=1, sparse and -Werror")
    parser.add_argument("command", nargs="*", help="a shell command, after --")
    args = parser.parse_args()
    if bool(args.command) == args.lint:
        parser.error("give either a command or --lint")
    if args.mesa and (not args.msm or args.no_driver):
        parser.error("--mesa needs --msm, with the driver loaded")
    if args.msm and not msm.can_drive(args.kernel, args.msm):
        parser.error(f"the msm of --kernel {args.kernel} cannot drive an {args.msm}")
    return args


def boot(args: argparse.Namespace, kernel: kernels.Kernel, scratch: Path) -> int:
    guest = Guest(kernel, scratch)
    cpus = ["-icount", "shift=0,sleep=off"] if args.icount else ["-smp", str(args.cpus)]
    carveout_mb = msm.MESA_CARVEOUT_MB if args.mesa else msm.CARVEOUT_MB
    machine = (msm.board(args.msm, guest, cpus, not args.no_driver, carveout_mb) if args.msm
               else pc(cpus))
    if args.mesa:
        mesa.install(guest)
        machine.boot_commands.append("chmod 666 /dev/dri/renderD*")
    if kernel.name == "debug":
        machine.kernel_arguments += DEBUG_ARGUMENTS
    in_time = guest.run(" ".join(args.command), machine, args.timeout)

    if BOOT_RACE.search(guest.kernel_log()):
        raise BootRace("the guest's kernel hit a stale int3 while it booted")
    problems = guest.problems()
    if not in_time:
        problems.append(f"the guest was still running after {args.timeout:g} s")
    elif not guest.result("status"):
        problems.append("the guest stopped before the command had finished")
    if not problems:
        return int(guest.result("status"))
    print(guest.kernel_log(), file=sys.stderr)
    for problem in problems:
        print(f"tests/vm/run: {problem}", file=sys.stderr)
    return EXIT_FAILURE if in_time else EXIT_TIMEOUT


def boot_afresh(args: argparse.Namespace, kernel: kernels.Kernel) -> int:
    with tempfile.TemporaryDirectory(prefix="perfcntr-vm-") as scratch:
        return boot(args, kernel, Path(scratch))


def main() -> int:
    args = parse_arguments()
    signal.signal(signal.SIGTERM, signal.default_int_handler)
    try:
        kernel = kernels.get(args.kernel, "arm64" if args.msm else "amd64")
        if args.lint:
            modules.lint(kernel)
            return 0
        with contextlib.suppress(BootRace):
            return boot_afresh(args, kernel)
        return boot_afresh(args, kernel)
    except (RigError, OSError) as error:
        print(f"tests/vm/run: {error}", file=sys.stderr)
        return EXIT_FAILURE
    except KeyboardInterrupt:
        return 128 + signal.SIGINT
