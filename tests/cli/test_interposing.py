# SPDX-License-Identifier: MIT
"""Under our preloaded libraries, each of a program's calls reaches what it would reach alone."""

import os

import pytest

from cli.test_frames import VIRTUAL
from cli.test_odd_programs import measure
from cli.test_run import client
from support import CLI, cli_json, compile_c, run

EXPOSE = (CLI, "expose", *VIRTUAL, "--")
FRAMES = (CLI, "frames", *VIRTUAL, "-o", "/dev/null", "--")
under_each = pytest.mark.parametrize("launcher", [FRAMES, EXPOSE, FRAMES + EXPOSE, EXPOSE + FRAMES],
                                     ids=["run", "expose", "run-expose", "expose-run"])


def overlay(folder, real_dlsym):
    """An environment with a hook of dlsym() that prints a line at each swap."""
    return {**os.environ, "LD_PRELOAD": str(compile_c(folder / "overlay.so", """
        #include <dlfcn.h>
        #include <string.h>
        #include <unistd.h>
        typedef void *(*lookup)(void *, const char *);
        static int (*real_swap)(void *, void *);
        static int swap(void *display, void *surface)
        {
            return write(1, "overlay\\n", 8) && real_swap(display, surface);
        }
        void *dlsym(void *handle, const char *name)
        {
            lookup libc = dlvsym(RTLD_NEXT, "dlsym", "GLIBC_2.34");
            void *found = ((lookup)REAL)(handle, name);

            return found && !strcmp(name, "eglSwapBuffers") ? real_swap = found, swap : found;
        }""", f"-DREAL={real_dlsym}"))}


@under_each
def test_the_users_own_hook_of_dlsym_keeps_working(tmp_path, launcher):
    result = run(*launcher, *client("gl", 3), env=overlay(tmp_path, "libc"))
    assert result.stdout == "overlay\n" * 3 and "no frame" not in result.stderr


def test_a_hook_that_takes_our_dlsym_for_the_real_one_does_not_recurse(tmp_path):
    first_other = '({ void *first = libc(RTLD_DEFAULT, "dlsym"); Dl_info a, b; dladdr(first, &a);' \
                  'dladdr(swap, &b); a.dli_fbase == b.dli_fbase ? (void *)libc : first; })'
    assert len(measure("frame", client("gl", 3), env=overlay(tmp_path, first_other))[0]) == 3


def test_a_program_under_expose_has_its_frames():
    assert measure("frame", [*EXPOSE, *client("gl", 3)])[0] == [("frame", None, 1)] * 3


def egl(folder, name, extension="0"):
    """A library whose swap prints its name. Its eglGetProcAddress() gives `extension`."""
    return compile_c(folder / f"{name}.so", f"""
        #include <stdio.h>
        #include <string.h>
        #include <unistd.h>
        int eglSwapBuffers(void *display, void *surface) {{ return puts("{name}") > 0; }}
        static int damage(void) {{ return puts("damage") > 0; }}
        int eglSwapBuffersWithDamageKHR(void) __attribute__((weak));
        void *eglGetProcAddress(const char *name)
        {{
            if (!strcmp(name, "glFinish"))
                return getpid;
            return strstr(name, "Damage") ? (void *){extension} : 0;
        }}""")


@pytest.mark.parametrize("suffix", ["KHR", "EXT"])
@pytest.mark.parametrize("extension, reached", [
    ("damage", "damage"), ("0", "whole"), ("eglSwapBuffersWithDamageKHR", "whole")])
def test_a_swap_that_only_we_export_is_not_dropped(tmp_path, suffix, extension, reached):
    program = compile_c(tmp_path / "program", f"""
        #include <dlfcn.h>
        int main(void)
        {{
            int (*swap)() = dlsym(RTLD_DEFAULT, "eglSwapBuffersWithDamage{suffix}");

            return !swap(0, 0, 0, 0);
        }}""", "-Wl,--no-as-needed", egl(tmp_path, "whole", extension))
    assert run(*FRAMES, program).stdout.split() == [reached]


def plugins(folder, names, call="return !eglSwapBuffers(0, 0)"):
    """A command that loads plugins privately and calls each twice. Each has an EGL of its own."""
    host = compile_c(folder / "host", """
        #include <dlfcn.h>
        int main(int count, char **paths)
        {
            for (int round = 0; round < 2; round++)
                for (int i = 1; i < count; i++) {
                    void *plugin = dlopen(paths[i], RTLD_NOW);

                    ((int (*)(void))dlsym(plugin, "draw"))();
                    if (!round)
                        dlclose(plugin);
                }
        }""")
    return [host, *(compile_c(folder / f"plugin-{name}.so",
                              f"int eglSwapBuffers(void *, void *); int draw(void) {{ {call}; }}",
                              egl(folder, name)) for name in names)]


@pytest.mark.parametrize("launcher", [FRAMES, EXPOSE + FRAMES], ids=["run", "expose-run"])
def test_each_plugin_reaches_the_egl_that_it_is_linked_to(tmp_path, launcher):
    assert run(*launcher, *plugins(tmp_path, "ab")).stdout.split() == list("abab")


def test_a_plugin_may_end_in_a_tail_call(tmp_path):
    command = plugins(tmp_path, "a", "return eglSwapBuffers(0, 0)")
    assert run(*FRAMES, *command).stdout.split() == ["a", "a"]


def test_a_plugins_frames_are_drained_through_its_own_egl(tmp_path):
    quiet = ["sh", "-c", 'exec "$@" > /dev/null', "sh"]
    rows = cli_json("frames", *VIRTUAL, "--", *quiet, *plugins(tmp_path, "a"))
    assert [row["drained"] for row in rows] == [True]
