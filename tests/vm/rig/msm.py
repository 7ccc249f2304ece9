# SPDX-License-Identifier: MIT
"""The arm64 board on which Debian's msm.ko drives the model of a GPU."""

import os
import shutil
import socket
from pathlib import Path

from .debian import Archive
from .guest import MEMORY_BYTES, Guest, Machine, escape
from .host import BUILD, CACHE, RIG, cached, fingerprint, program, run
from .kernels import MSM_MODULES

COMPATIBLES = {
    "a530": "qcom,adreno-530.2",
    "a630": "qcom,adreno-630.2",
    "a650": "qcom,adreno-650.2",
    "a660": "qcom,adreno-660.1",
    "a730": "qcom,adreno-07030001",
    "a740": "qcom,adreno-43050a01",
    "x2-85": "qcom,adreno-44070001",
}

# Debian 12 has no firmware for a7xx or a8xx. The model runs none, and msm checks nothing in these.
BLANK_FIRMWARE = ["a730_sqe.fw", "gmu_gen70000.bin", "a740_sqe.fw", "gmu_gen70200.bin",
                  "gen80100_sqe.fw", "gen80100_gmu.bin"]

# Without a display, msm takes buffers from a carveout on the older kernels.
CARVEOUT_MB = 32
MESA_CARVEOUT_MB = 256

# The device's driver binds some time after insmod returns, if it had to wait for a supplier.
WAIT_FOR_GPU = "for _ in $(seq 200); do [ -e /dev/dri ] && break; sleep 0.1; done; ls /dev/dri"

# With msm's counter stream it is a process that keeps the GPU awake, and a busy host can stop the
# whole guest for longer than the 66 ms that msm allows.
ALLOW_FOR_STALLS = "echo 500 >/sys/bus/platform/devices/7f000000.gpu/power/autosuspend_delay_ms"


def generation(chip: str) -> int:
    return 8 if chip == "x2-85" else int(chip[1])


def can_drive(kernel: str, chip: str) -> bool:
    return generation(chip) <= {"6.1": 6, "7.3": 8}.get(kernel, 7)


def fetch_firmware(folder: Path) -> None:
    package = folder / "package"
    package.mkdir()
    Archive("bookworm", "arm64").unpack(["firmware-qcom-soc"], package)
    (folder / "qcom").mkdir()
    for file in package.glob("lib/firmware/qcom/a[56]*_*"):
        shutil.copy(file, folder / "qcom")
    shutil.rmtree(package)


def build_model() -> Path:
    sources = sorted(RIG.glob("model/*.c"))
    version = fingerprint([*sources, *sorted(RIG.glob("model/*.h")), RIG / "kmod/board.h"])

    def compile_plugin(folder: Path) -> None:
        run("gcc", "-O2", "-g", "-Wall", "-Werror", "-shared", "-fPIC", "-fvisibility=hidden",
            "-o", folder / "model.so", *sources)

    return cached(BUILD / f"model-{version}", compile_plugin) / "model.so"


def build_device_tree(chip: str, qemu: list[str], guest: Guest) -> Path:
    """Adds the GPU to the tree that QEMU makes for this machine."""
    tree = guest.scratch / "board.dtb"
    run(*qemu, "-M", f"dumpdtb={escape(tree)}")
    source = run("dtc", "-q", "-I", "dtb", "-O", "dts", tree)
    source += run("gcc", "-E", "-P", "-undef", "-nostdinc", "-x", "assembler-with-cpp",
                  f'-DCOMPATIBLE="{COMPATIBLES[chip]}"', f"-DGENERATION={generation(chip)}",
                  f"-DNEEDS_SOC={guest.kernel.name == '7.3':d}", RIG / "board.dts")
    run("dtc", "-q", "-o", tree, stdin=source.encode())
    return tree


def board(chip: str, guest: Guest, cpu_options: list[str], load_msm: bool,
          carveout_mb: int) -> Machine:
    # Firmware calls need EL2, and GICv2 cannot take the model's interrupts with two CPUs.
    qemu = [program("qemu-system-aarch64"), "-M", "virt,gic-version=3,virtualization=on",
            "-cpu", "cortex-a53", *cpu_options]
    tree = build_device_tree(chip, Machine(qemu, []).command(), guest)

    ram = os.memfd_create("ram")
    os.ftruncate(ram, MEMORY_BYTES)
    qtest_server, qtest_client = (end.detach() for end in socket.socketpair())
    report = os.open(guest.results / "model", os.O_WRONLY | os.O_CREAT)
    qemu += [
        "-dtb", str(tree), "-M", "memory-backend=ram",
        "-object", f"memory-backend-file,id=ram,size={MEMORY_BYTES},share=on,"
        f"mem-path=/proc/self/fd/{ram}",
        "-chardev", f"socket,id=qtest,fd={qtest_server}",
        "-object", "qtest,id=interrupts,chardev=qtest,log=none",
        "-plugin", f"{escape(build_model())},generation={generation(chip)},"
        f"legacy_gmu={chip == 'a630':d},ram={ram},qtest={qtest_client},report={report}",
    ]

    shutil.copy(RIG / "gpu-model", guest.root / "rig/programs")
    shutil.copytree(cached(CACHE / "firmware", fetch_firmware), guest.root / "firmware")
    for name in BLANK_FIRMWARE:
        (guest.root / "firmware/qcom" / name).write_bytes(bytes(4096))
    # Only a5xx's preemption is modelled.
    parameters = "enable_preemption=0" if guest.kernel.name == "7.3" else f"vram={carveout_mb}m"
    (guest.root / "etc/modprobe.d").mkdir()
    (guest.root / "etc/modprobe.d/msm.conf").write_text(f"options msm {parameters}\n")
    *boot, insmod_msm = ["insmod /test/gpu_board.ko", *guest.load_commands(MSM_MODULES)]
    if load_msm:
        boot += [f"{insmod_msm} {parameters}", WAIT_FOR_GPU]
        if guest.kernel.name == "7.3":
            boot.append(ALLOW_FOR_STALLS)
    arguments = ["console=ttyAMA0", "firmware_class.path=/firmware", f"cma={carveout_mb + 32}M"]
    return Machine(qemu, arguments, boot, [ram, qtest_server, qtest_client, report])
