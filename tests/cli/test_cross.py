# SPDX-License-Identifier: MIT
"""What a phone needs: a static arm64 CLI, and a library that keeps to Android's libc."""

import re

import pytest

from support import BUILD, ROOT, cli_json, json_lines, need_program, run

# Add a function only if bionic's libc.map.txt or libm.map.txt has it at API level 28.
ANDROID_HAS = set("""
    abort access acos aligned_alloc asin asprintf atan bsearch calloc cbrt ceil clock_gettime
    clock_nanosleep close cos dup exp fabs fclose fcntl ferror fflush fgets fileno floor fmax fmin
    fmod fnmatch fopen fprintf fputc fputs fread free freelocale frexp fscanf fstat fwrite getenv
    getline getpid glob globfree ioctl log log10 log2 malloc memchr memcmp memcpy memmem memmove
    memrchr memset mmap munmap newlocale open open_memstream poll posix_memalign pow ppoll prctl
    pthread_mutex_destroy pthread_mutex_init pthread_mutex_lock pthread_mutex_unlock pthread_once
    qsort read realloc realpath round sin snprintf sprintf sqrt sscanf stat stpcpy strcasecmp
    strcasestr strchr strchrnul strcmp strcpy strcspn strdup strerror strlen strncasecmp strncmp
    strncpy strndup strnlen strpbrk strrchr strsep strspn strstr strtod strtod_l strtok_r strtol
    strtoll strtoul strtoull syscall tan tolower toupper trunc uselocale vasprintf vsnprintf write
""".split())


def test_the_library_calls_only_what_android_has():
    symbols = run(need_program("nm"), "--dynamic", "--undefined-only",
                  BUILD / "libperfcntr/libperfcntr.so").stdout
    # Names with an underscore first come from the compiler and from glibc's headers.
    used = {name.removesuffix("64") for name in re.findall(r" ([a-z]\w*)@GLIBC", symbols)}
    assert "ioctl" in used
    assert used - ANDROID_HAS == set()


@pytest.mark.deep
def test_the_static_arm64_cli_runs_alone_and_agrees_with_the_hosts():
    need_program("aarch64-linux-gnu-g++")
    qemu = need_program("qemu-aarch64")
    program = run(ROOT / "cross/build", timeout=3600).stdout.strip()
    headers = run(need_program("readelf"), "--file-header", "--segments", program).stdout
    assert "AArch64" in headers and "INTERP" not in headers

    device = ["--device", "sim:a740,clock=virtual"]
    measured = json_lines(run(qemu, program, *device, "--group", "SP", "--format", "json").stdout)
    assert measured[0]["values"]["SP_BUSY_CYCLES"] > 0
    assert measured[0]["values"] == cli_json(*device, "--group", "SP")[0]["values"]
    assert " 0 failed" in run(qemu, program, "doctor", "--self-test", *device).stdout
