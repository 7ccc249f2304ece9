# SPDX-License-Identifier: MIT
"""Assembles a guest, runs it under QEMU, and judges what happened."""

import os
import re
import shlex
import shutil
import subprocess
import sys
import time
from dataclasses import dataclass, field
from pathlib import Path

from . import modules, userspace
from .host import RIG, ROOT, RigError, program, run
from .kernels import FILE_SHARING_MODULES, Kernel

MEMORY_BYTES = 1 << 30
HANG_REPORT_SHARE = 0.9
KERNEL_ARGUMENTS = ["loglevel=5", "panic=-1", "oops=panic", "nokaslr", "mitigations=off",
                    "cryptomgr.notests", "printk.time=1"]
KERNEL_REPORT = re.compile(r"^\[[ \d.]+\] (WARNING:|(\[ )?BUG[: ]|Oops|Internal error|Kernel panic"
                           r"|INFO: task|UBSAN:|ODEBUG:).*", re.MULTILINE)
TAINTS = {4: "a machine check", 5: "a bad page", 7: "an oops", 9: "a warning"}

PASSWD = """\
root:x:0:0::/tmp:/bin/sh
user:x:1000:1000::/tmp:/bin/sh
nobody:x:65534:65534::/tmp:/bin/sh
"""
GROUP = "root:x:0:\nuser:x:1000:\nnogroup:x:65534:\n"


@dataclass
class Machine:
    """What differs between the x86-64 PC and the arm64 board."""

    qemu: list[str]
    kernel_arguments: list[str]
    boot_commands: list[str] = field(default_factory=list)
    descriptors: list[int] = field(default_factory=list)

    def command(self) -> list[str]:
        return [*self.qemu, "-accel", "tcg", "-m", f"{MEMORY_BYTES}B", "-nodefaults",
                "-nic", "none", "-display", "none", "-no-reboot"]


def pc(cpu_options: list[str]) -> Machine:
    # On a loaded host the kernel's checks of its timers fail, and it can misjudge the TSC's rate
    # severalfold. The HPET's rate is fixed.
    clock = "tsc=reliable" if "-icount" in cpu_options else "clocksource=hpet"
    return Machine([program("qemu-system-x86_64"), "-M", "q35,sata=off,smbus=off", *cpu_options],
                   ["console=ttyS0", "reboot=t", "no_timer_check", clock])


def escape(path: Path) -> str:
    """Quotes a path for one of QEMU's option lists."""
    return str(path).replace(",", ",,")


class Guest:
    """One boot. `root` becomes the initramfs, and the guest writes into `results`."""

    def __init__(self, kernel: Kernel, scratch: Path) -> None:
        self.kernel = kernel
        self.scratch = scratch
        self.root = scratch / "root"
        self.results = scratch / "results"
        self.results.mkdir()
        for name in ("dev", "etc", "host", "proc", "results", "rig/bin", "rig/programs", "run",
                     "sys", "test", "tmp", "usr"):
            (self.root / name).mkdir(parents=True)
        self.add_system()
        modules.install(kernel, self.root / "test")
        for file in userspace.programs(kernel.arch):
            (self.root / "rig/programs" / file.name).symlink_to(file)

    def add_system(self) -> None:
        system = userspace.system_root(self.kernel.arch)
        if not (system / "bin/busybox").exists():
            raise RigError("busybox is missing: apt-get install busybox-static")
        shutil.copy(system / "bin/busybox", self.root / "rig/bin")
        shutil.copy(RIG / "init", self.root)
        links = {name: f"usr/{name}" for name in ("bin", "lib", "lib64", "sbin")}
        links |= {name: f"/host{system}/{name}" for name in ("etc/alternatives", "etc/ld.so.cache")}
        # Debian's su would need PAM.
        links |= {"kernel": f"/host{self.kernel.folder}", "rig/programs/su": "/rig/bin/busybox"}
        for name, target in links.items():
            (self.root / name).symlink_to(target)
        (self.root / "etc/passwd").write_text(PASSWD)
        (self.root / "etc/group").write_text(GROUP)
        self.share(ROOT)
        self.share(userspace.build_folder(self.kernel.arch))

    def share(self, folder: Path) -> None:
        """Shows a folder of the host at its own path, to every user."""
        with open(self.root / "rig/shared-folders", "a") as folders:
            folders.write(f"{folder}\n")

    def load_commands(self, names: list[str]) -> list[str]:
        """Puts some of the kernel's modules into the initramfs, and returns how to load them."""
        files = self.kernel.module_files(names)
        for file in files:
            shutil.copy(file, self.root / "rig")
        return [f"insmod /rig/{file.name}" for file in files]

    def pack(self, command: str, machine: Machine, timeout: float) -> Path:
        # Under -icount the guest's clock is not the host's.
        hang_report_s = 0 if "-icount" in machine.qemu else int(HANG_REPORT_SHARE * timeout)
        system = userspace.system_root(self.kernel.arch)
        boot = [f"SYSTEM_ROOT={shlex.quote(str(system))}", f"HANG_REPORT_S={hang_report_s}",
                *self.load_commands(FILE_SHARING_MODULES), *machine.boot_commands]
        (self.root / "rig/boot").write_text("\n".join(boot) + "\n")
        (self.root / "rig/command").write_bytes(os.fsencode(command) + b"\n")
        run("chmod", "-R", "a+rX", self.root)
        for name in ("test", "tmp"):
            (self.root / name).chmod(0o1777)
        names = "".join(f"{file.relative_to(self.root)}\n" for file in self.root.rglob("*"))
        initramfs = self.scratch / "initramfs"
        run("cpio", "-o", "-H", "newc", "-R", "0:0", "-O", initramfs, cwd=self.root,
            stdin=names.encode())
        return initramfs

    def run(self, command: str, machine: Machine, timeout: float) -> bool:
        """Relays the command's output as it comes. Returns false if time ran out."""
        share = "local,security_model=none,multidevs=remap"
        qemu = [*machine.command(), "-serial", f"file:{self.results}/console",
                "-virtfs", f"{share},mount_tag=host,path=/,readonly=on",
                "-virtfs", f"{share},mount_tag=results,path={escape(self.results)}",
                "-kernel", str(self.kernel.folder / "image"),
                "-initrd", str(self.pack(command, machine, timeout)),
                "-append", " ".join(KERNEL_ARGUMENTS + machine.kernel_arguments)]
        deadline = time.monotonic() + timeout
        with (open(self.results / "stdout", "w+b") as stdout,
              open(self.results / "stderr", "w+b") as stderr,
              open(self.results / "qemu", "wb") as log,
              subprocess.Popen([program("setpriv"), "--pdeathsig=KILL", *qemu],
                               stdin=subprocess.DEVNULL, stdout=log, stderr=log,
                               pass_fds=machine.descriptors) as process):
            try:
                while time.monotonic() < deadline:
                    time.sleep(0.05)
                    stopped = process.poll() is not None
                    for source, sink in ((stdout, sys.stdout), (stderr, sys.stderr)):
                        sink.buffer.write(source.read())
                        sink.flush()
                    if stopped:
                        return True
                return False
            finally:
                process.kill()

    def result(self, name: str) -> str:
        file = self.results / name
        return file.read_text(errors="replace") if file.exists() else ""

    def kernel_log(self) -> str:
        return (self.result("dmesg") or self.result("console")) + self.result("qemu")

    def problems(self) -> list[str]:
        """Returns each reason to fail the run whatever the command's status."""
        found = [f"the kernel reported: {report[0].strip()}"
                 for report in KERNEL_REPORT.finditer(self.result("console"))]
        taint = int(self.result("taint") or 0)
        found += [f"the kernel is tainted by {why}" for bit, why in TAINTS.items()
                  if taint >> bit & 1]
        found += [f"GPU model: {line}" for line in self.result("model").splitlines()]
        if int(self.result("violations") or 0):
            found.append(f"the simulator counted {int(self.result('violations'))} harmful accesses")
        if self.result("leaks"):
            found.append(f"kmemleak found leaks:\n{self.result('leaks')}")
        return found
