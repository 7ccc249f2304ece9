# SPDX-License-Identifier: MIT
"""Guards what other people's binaries depend on: exported symbols and ioctl layouts."""

import re

import pytest

from support import BUILD, ROOT, need_program, run

LIBRARY = BUILD / "libperfcntr/libperfcntr.so"
IO_LIBRARY = BUILD / "libperfcntr/io/libperfcntr-io.so"
INCLUDE = ROOT / "libperfcntr/include"

# Released layouts. A struct may gain members at its end; nothing here may change.
LAYOUTS = {
    "device": (104, "chip_id 0 flags 4 num_groups 8 max_freq_hz 16 chip 24 parent 40"),
    "group": (32, "index 0 num_slots 4 num_countables 8 name 16"),
    "holder": (20, "pid 0 comm 4"),
    "slot": (192, "group 0 slot 4 select 8 lo 12 hi 16 flags 20 countable 24 num_holders 28 "
                  "holders 32"),
    "counter": (16, "group 0 countable 4 slot 8"),
    "claim": (24, "counters_ptr 0 num_counters 8 flags 12 fd 16 failed 20"),
    "value": (16, "total 0 gaps 8 status 12 last_gap 13"),
    "read": (24, "values_ptr 0 time_ns 8 num_values 16 flags 20"),
    "write": (16, "reg 0 value 4 pipe 8"),
    "pending": (24, "writes_ptr 0 token 8 num_writes 16 flags 20"),
    "commit": (16, "token 0 flags 8"),
    "sysprof": (8, "drm_fd 0 flags 4"),
    "stream": (24, "period_ns 0 capacity 8 watermark 12 flags 16 map_size 20"),
    "ring": (128, "head 0 capacity 4 record_size 8 data_offset 12 tail 64"),
    "record": (16, "time_ns 0 lost 8 values 16"),
}
REQUESTS = {
    "GET_DEVICE": 0xc068bb00, "GET_GROUP": 0xc020bb01, "GET_SLOT": 0xc0c0bb02, "CLAIM": 0xc018bb03,
    "HOLD_SYSPROF": 0x4008bb04, "READ": 0xc018bb10, "RELEASE": 0xbb11, "GET_PENDING": 0xc018bb12,
    "COMMIT": 0x4010bb13, "START_STREAM": 0xc018bb14, "STOP_STREAM": 0xbb15,
}

# Add a function only if bionic's libc.map.txt or libm.map.txt has it at API level 28.
ANDROID_HAS = set("""
    abort accept4 access acos aligned_alloc asin asprintf atan bind bsearch calloc cbrt ceil
    clock_gettime clock_nanosleep close closedir cos dirfd dup exp fabs fclose fcntl fdopendir
    ferror fflush fgets fileno floor fmax fmin fmod fnmatch fopen fprintf fputc fputs fread free
    freelocale frexp fscanf fstat fstatfs fwrite getenv getline getpid getsockopt getuid glob
    globfree ioctl listen log log10 log2 lseek malloc memchr memcmp memcpy memmem memmove memrchr
    memset mmap munmap newlocale open open_memstream openat opendir poll posix_memalign pow ppoll
    prctl pthread_mutex_destroy pthread_mutex_init pthread_mutex_lock pthread_mutex_unlock
    pthread_once qsort read readdir readlinkat realloc realpath recv recvmsg round send sin snprintf
    socket sprintf sqrt sscanf stat stpcpy strcasecmp strcasestr strchr strchrnul strcmp strcpy
    strcspn strdup strerror strlen strncasecmp strncmp strncpy strndup strnlen strpbrk strrchr
    strsep strspn strstr strtod strtod_l strtok_r strtol strtoll strtoul strtoull syscall tan
    timerfd_create timerfd_settime tolower toupper trunc uselocale vasprintf vsnprintf write
""".split())


@pytest.mark.parametrize("compiler", ["gcc", "i686-linux-gnu-gcc", "aarch64-linux-gnu-gcc"])
def test_ioctl_layouts_are_fixed_and_have_no_holes(compiler):
    header = (ROOT / "kernel/uapi/perfcntr.h").read_text()
    assert set(re.findall(r"^struct perfcntr_ioc_(\w+) {", header, re.M)) == set(LAYOUTS)
    facts = [f"PERFCNTR_IOC_{name} == {number}u" for name, number in REQUESTS.items()]
    for name, (size, members) in LAYOUTS.items():
        facts.append(f"sizeof(struct perfcntr_ioc_{name}) == {size}")
        facts += [f"__builtin_offsetof(struct perfcntr_ioc_{name}, {member}) == {offset}"
                  for member, offset in re.findall(r"(\w+) (\d+)", members)]
    source = header + "".join(f'_Static_assert({fact}, "{fact}");\n' for fact in facts)
    run(need_program(compiler), "-fsyntax-only", "-Wpadded", "-Werror", "-xc", "-", input=source)


def declared_in(header):
    text = run("gcc", "-E", "-P", f"-I{INCLUDE}", INCLUDE / header).stdout
    return set(re.findall(r"\b(perfcntr_\w+)\(", text))


def exported_by(library, version):
    symbols = run("nm", "--dynamic", "--defined-only", library).stdout
    assert all("PERFCNTR_" in line for line in symbols.splitlines())
    return set(re.findall(rf" [A-Z] ([^@\s]+)@@PERFCNTR_{version}", symbols))


def imported_by(library):
    return set(re.findall(r" U (\w+)", run("nm", "--dynamic", library).stdout))


def test_libraries_export_exactly_what_their_headers_declare():
    core = declared_in("perfcntr.h")
    assert exported_by(LIBRARY, r"\d") == core
    assert exported_by(IO_LIBRARY, "IO") == declared_in("perfcntr-io.h") - core
    assert exported_by(LIBRARY, "PRIVATE") <= imported_by(IO_LIBRARY)


def sources_in(folder):
    return [path for path in (ROOT / folder).rglob("*") if path.suffix in (".c", ".h", ".cpp")]


def test_each_folder_uses_only_those_below_it():
    order = re.findall(r"subdir\('(\w+)'\)", (ROOT / "libperfcntr/meson.build").read_text())
    for level, folder in enumerate(order):
        for path in sources_in(f"libperfcntr/{folder}"):
            used = set(re.findall(r'#include "(?:\.\./)*(\w+)/', path.read_text()))
            assert not used & set(order[level + 1:]), path


def test_the_cli_uses_only_the_public_headers():
    core, io = declared_in("perfcntr.h"), declared_in("perfcntr-io.h")
    objects = list((BUILD / "tools/cli").rglob("*.c.o"))
    used = set(re.findall(r" U (perfcntr_\w+)", run("nm", *objects).stdout))
    assert "perfcntr_query_new" in used and used <= core | io


def test_static_library_keeps_to_its_prefix():
    symbols = run("nm", "--extern-only", "--defined-only", LIBRARY.with_suffix(".a")).stdout
    names = re.findall(r" [A-Z] ([a-zA-Z]\S*)", symbols)
    assert names and [name for name in names if not name.startswith("perfcntr_")] == []


def test_library_never_prints_exits_or_starts_a_thread():
    needed = re.findall(r"NEEDED +lib(\w+)", run("objdump", "-p", LIBRARY).stdout)
    assert set(needed) <= {"c", "m", "drm"}
    imported = imported_by(LIBRARY)
    assert "calloc" in imported
    assert not imported & {"stdout", "stderr", "printf", "puts", "perror", "exit", "_exit", "abort",
                           "pthread_create", "setlocale", "signal", "sigaction"}
    assert not imported_by(IO_LIBRARY) & {"stderr", "printf", "puts", "perror", "exit", "_exit",
                                          "setlocale", "signal", "sigaction"}


def test_the_library_calls_only_what_android_has():
    symbols = run("nm", "--dynamic", "--undefined-only", LIBRARY).stdout
    # Names with an underscore first come from the compiler and from glibc's headers.
    used = {name.removesuffix("64") for name in re.findall(r" ([a-z]\w*)@GLIBC", symbols)}
    assert "ioctl" in used
    assert used - ANDROID_HAS == set()


@pytest.mark.parametrize("language", [["gcc", "-xc", "-std=c99"], ["g++", "-xc++", "-std=c++11"]])
def test_header_is_plain_c_and_cpp(language):
    run(*language, "-pedantic", "-Wall", "-Wextra", "-Werror", "-fsyntax-only",
        f"-I{INCLUDE}", INCLUDE / "perfcntr-io.h")
