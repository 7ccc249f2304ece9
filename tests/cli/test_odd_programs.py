# SPDX-License-Identifier: MIT
"""Programs that are correct but unusual: each must run as it does alone, and get the right rows.

On the virtual clock a row lasts one lap for each mark from its beginning to its end.
"""

import os
import re
import textwrap

import pytest

from cli.test_frames import VIRTUAL, cube, env  # noqa: F401
from cli.test_run import CYCLES, VSC, client, laps, pocl  # noqa: F401
from support import cli, cli_json, compile_c, json_lines


def script(code):
    return client("script", textwrap.dedent(code))


def measure(kind, command, **options):
    """Gives each row's name, parent and laps, and the log."""
    result = cli("run", *VIRTUAL, *CYCLES, "--by", kind, "--format", "json", "--", *command,
                 **options)
    return [(row["scope"], row.get("parent"), laps(row))
            for row in json_lines(result.stdout)], result.stderr


def test_a_group_follows_its_context_to_another_thread():
    rows, _ = measure("label", script("""
        import threading
        a = Gl(); a.push("moved"); a.unbind()
        thread = threading.Thread(target=lambda: (a.bind(), a.pop(), a.unbind()))
        thread.start(); thread.join()
        a.bind(); a.push("next"); a.pop()"""))
    assert rows == [("moved", None, 1), ("next", None, 1)]


def test_groups_of_two_contexts_on_one_thread_do_not_nest():
    rows, _ = measure("label", script("""
        a = Gl(); a.push("a")
        b = Gl(); b.push("b")
        a.bind(); a.pop()
        b.bind(); b.pop()"""))
    assert rows == [("a", None, None), ("b", None, None)]


def test_groups_that_are_left_open_cost_no_other_its_row():
    rows, log = measure("label", script("""
        a = Gl(); a.pop()
        for _ in range(300):
            a.push("leak"); a.push("work"); a.pop()"""))
    assert rows == [("work", "leak", 1), *[("work", f"leak'{n}", 1) for n in range(2, 301)]]
    assert "more than 256 labels open" in log and "never ended" in log


@pytest.mark.parametrize("ending", [
    "a.unbind(); a.destroy()", "a.destroy()", "a.destroy(); a.egl.eglReleaseThread()",
    "a.unbind(); a.egl.eglTerminate(a.display)"])
def test_open_groups_end_with_their_context(ending):
    rows, _ = measure("label", script(f"""
        a = Gl(); a.push("frame"); a.push("draw"); {ending}
        b = Gl(); b.push("frame"); b.pop()"""))
    assert rows == [("draw", "frame", None), ("frame", None, None), ("frame", None, 1)]


def test_a_destroyed_context_lasts_while_it_is_current():
    rows, _ = measure("label", script('a = Gl(); a.push("last"); a.destroy(); a.pop()'))
    assert rows == [("last", None, 1)]


def test_open_groups_end_with_their_glx_context(env):  # noqa: F811
    rows, _ = measure("label", [*client("glx", 1), "open"], env=env)
    assert rows == [("open", None, None)]


def test_open_labels_end_with_their_device(env, tmp_path):  # noqa: F811
    program = compile_c(tmp_path / "devices", """
        #include <vulkan/vulkan.h>
        #define CALL(name) ((PFN_##name)vkGetInstanceProcAddr(instance, #name))
        int main(void)
        {
            VkInstanceCreateInfo instance_info = {
                VK_STRUCTURE_TYPE_INSTANCE_CREATE_INFO, .enabledExtensionCount = 1,
                .ppEnabledExtensionNames = &(const char *){ "VK_EXT_debug_utils" } };
            VkDeviceQueueCreateInfo queue_info = { VK_STRUCTURE_TYPE_DEVICE_QUEUE_CREATE_INFO,
                                                   .queueCount = 1,
                                                   .pQueuePriorities = &(float){ 1 } };
            VkDeviceCreateInfo info = { VK_STRUCTURE_TYPE_DEVICE_CREATE_INFO,
                                        .queueCreateInfoCount = 1,
                                        .pQueueCreateInfos = &queue_info };
            VkDebugUtilsLabelEXT label = { VK_STRUCTURE_TYPE_DEBUG_UTILS_LABEL_EXT, 0, "frame" };
            VkInstance instance; VkPhysicalDevice gpu; VkDevice device; VkQueue queue;

            vkCreateInstance(&instance_info, 0, &instance);
            vkEnumeratePhysicalDevices(instance, &(uint32_t){ 1 }, &gpu);
            for (int i = 0; i < 3; i++) {
                vkCreateDevice(gpu, &info, 0, &device);
                vkGetDeviceQueue(device, 0, 0, &queue);
                CALL(vkQueueBeginDebugUtilsLabelEXT)(queue, &label);
                CALL(vkQueueEndDebugUtilsLabelEXT)(queue);
                CALL(vkQueueBeginDebugUtilsLabelEXT)(queue, &label);
                vkDestroyDevice(device, 0);
            }
        }""", "-lvulkan")
    rows, _ = measure("label", [program], env=env)
    assert rows == [("frame", None, 1), ("frame", None, None)] * 3


def test_a_function_is_seen_wherever_it_is_looked_up():
    rows, _ = measure("label", script("""
        a = Gl()
        for name in ("libGLESv2.so.2", "libGL.so.1", "libOpenGL.so.0"):
            a.gles = ctypes.CDLL(name)
            a.push(name); a.pop()
        found = call(a.egl, "eglGetProcAddress", b"glPushDebugGroup").value
        ctypes.CFUNCTYPE(None, c_int, c_int, c_int, c_char_p)(found)(0x824a, 0, -1, b"found")
        a.pop()"""))
    assert [name for name, _, _ in rows] == ["libGLESv2.so.2", "libGL.so.1", "libOpenGL.so.0",
                                             "found"]


def test_long_names_that_differ_only_at_their_end_stay_apart():
    names = ["é" * 300 + end for end in "aba"]
    rows, _ = measure("label", script(f"a = Gl()\nfor name in {names}: a.push(name); a.pop()"))
    first, second, third = (name for name, _, _ in rows)
    assert first == third != second and first.startswith("é" * 100) and "\ufffd" not in first


def test_gl_on_vulkan_has_one_frame_for_each_swap(env, tmp_path):  # noqa: F811
    zink = {**env, "GALLIUM_DRIVER": "zink", "MESA_LOADER_DRIVER_OVERRIDE": "zink",
            "LIBGL_ALWAYS_SOFTWARE": "1", "XDG_RUNTIME_DIR": str(tmp_path)}
    rows, log = measure("frame", client("glx", 5), env=zink)
    assert "zink" in log and rows == [("frame", None, 1)] * 5


def test_vulkan_frames_may_follow_gl_frames(env, tmp_path):  # noqa: F811
    compile_c(tmp_path / "splash.so", """
        #include <dlfcn.h>
        #include <EGL/egl.h>
        int vkCreateInstance(void *info, void *allocator, void *instance)
        {
            int (*next)(void *, void *, void *) = dlsym(RTLD_NEXT, "vkCreateInstance"), count;
            EGLDisplay display = eglGetPlatformDisplay(0x31dd, 0, 0);
            EGLConfig config;

            eglInitialize(display, 0, 0);
            eglChooseConfig(display, (int[]){ EGL_SURFACE_TYPE, EGL_PBUFFER_BIT, EGL_NONE },
                            &config, 1, &count);
            EGLSurface surface = eglCreatePbufferSurface(display, config, 0);
            eglMakeCurrent(display, surface, surface, eglCreateContext(display, config, 0, 0));
            eglSwapBuffers(display, surface);
            eglSwapBuffers(display, surface);
            return next(info, allocator, instance);
        }""", "-lEGL")
    launcher = ["sh", "-c", f'LD_PRELOAD=$LD_PRELOAD:{tmp_path}/splash.so exec "$@"', "sh"]
    rows, _ = measure("frame", [*launcher, *cube(3)], env=env)
    assert len(rows) == 2 + 3


def test_a_signal_handler_may_fork_while_its_thread_waits_for_a_reading():
    measure("frame", script("""
        import os, signal, threading, time
        libc = ctypes.CDLL(None)
        handler = ctypes.CFUNCTYPE(None, c_int)(lambda _: libc.fork() or libc._exit(0))
        libc.signal(signal.SIGUSR1, handler)

        def await_status(pid, lacking):
            while lacking in open(f"/proc/{pid}/status").read():
                time.sleep(0.01)

        def interrupt():
            await_status("self", "SigBlk:\\t" + "0" * 16)  # signals are blocked during the wait
            signal.pthread_kill(threading.main_thread().ident, signal.SIGUSR1)
            os.kill(os.getppid(), signal.SIGCONT)

        a = Gl(); a.swap()
        threading.Thread(target=interrupt).start()
        os.kill(os.getppid(), signal.SIGSTOP)
        for state in "RS":
            await_status(os.getppid(), f"State:\\t{state}")
        a.swap()
        os.wait()"""), timeout=60)


def test_a_closed_standard_output_stays_closed():
    measure("frame", script("""
        import os
        a = Gl()
        if not os.fork():
            os.close(1)
            a.bind()  # a new process connects anew
            os._exit(os.path.exists("/proc/self/fd/1"))
        assert not os.wait()[1]
        a.swap()"""))


def test_a_program_that_closes_every_file_is_told_why_its_rows_end():
    rows, log = measure("frame", script("""
        import os
        a = Gl(); a.swap(); os.closerange(3, 1024); a.swap(); os._exit(0)"""))
    assert len(rows) == 1 and "closed the profiler's socket" in log


def test_a_program_with_a_low_limit_on_file_size_runs_unmeasured():
    result = cli("frames", *VIRTUAL, "--", *script("""
        import resource, signal
        signal.signal(signal.SIGXFSZ, signal.SIG_DFL)  # Python ignores it
        resource.setrlimit(resource.RLIMIT_FSIZE, (1 << 19, 1 << 19))
        Gl().swap()"""), env={**os.environ, "MESA_SHADER_CACHE_DISABLE": "true"})
    assert "ulimit -f" in result.stderr


def test_a_game_that_outlives_a_launcher_with_a_window_gets_a_row(tmp_path):
    game = script("import sys; Gl(); print(flush=True); sys.stdin.read()")
    # The launcher's row is written once it has been seen to end. Only then may the game end.
    result = cli("run", *VIRTUAL, *CYCLES, "-o", tmp_path / "rows.json", "--", *script(f"""
        import os, subprocess
        Gl()
        waiter = subprocess.Popen(["sh", "-c", "until [ -s {tmp_path}/rows.json ]; "
                                               "do sleep 0.05; done"], stdout=subprocess.PIPE)
        game = subprocess.Popen({game}, stdin=waiter.stdout, stdout=subprocess.PIPE)
        game.stdout.readline()
        print(os.getpid(), game.pid)"""))
    rows = json_lines((tmp_path / "rows.json").read_text())
    assert [str(row["pid"]) for row in rows] == result.stdout.split()


def test_a_launcher_that_only_probes_gl_leaves_the_frames_to_its_game():
    rows, _ = measure("frame", script(f"""
        import subprocess
        Gl()
        subprocess.run({client("gl", 3)}, check=True)"""))
    assert rows == [("frame", None, 1)] * 3


def test_a_helper_that_probes_gl_costs_a_loading_game_no_frame():
    rows, _ = measure("frame", script(f"""
        import subprocess
        a = Gl()
        subprocess.run({script("Gl()")}, check=True)
        a.swap(); a.swap()"""))
    assert rows == [("frame", None, 2), ("frame", None, 1)]


def test_a_kernel_may_be_enqueued_from_a_callback(pocl):  # noqa: F811
    rows, _ = measure("kernel", script("""
        import threading
        a, done = Cl("inside", "after"), threading.Event()
        callback = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_void_p)(
            lambda *_: (a.enqueue("inside"), done.set()))
        # The second of these cannot end before the callback of the first has returned.
        opened = threading.Event()
        native = ctypes.CFUNCTYPE(None, c_void_p)(lambda _: opened.wait())
        events = [a.enqueue_native(native) for _ in range(2)]
        assert not a.api.clSetEventCallback(events[0], 0, callback, None)
        a.api.clFlush(a.queue); opened.set(); done.wait()
        a.enqueue("after"); a.finish()"""), env=pocl, timeout=60)
    assert rows == [("inside", None, None), ("after", None, 1)]


def test_a_callback_may_need_a_lock_that_is_held_around_an_enqueue(pocl):  # noqa: F811
    rows, log = measure("kernel", script("""
        import threading
        a, lock, opened = Cl("held", "after"), threading.Lock(), threading.Event()
        callback = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_void_p)(
            lambda *_: (lock.acquire(), lock.release()))
        native = ctypes.CFUNCTYPE(None, c_void_p)(lambda _: opened.wait())
        with lock:
            events = [a.enqueue_native(native) for _ in range(2)]
            assert not a.api.clSetEventCallback(events[0], 0, callback, None)
            opened.set()
            for _ in range(100):  # so many that a stall at each would be too long
                a.enqueue("held")
        a.finish(); a.enqueue("after"); a.finish()"""), env=pocl, timeout=90)
    assert rows == [*[("held", None, None)] * 100, ("after", None, 1)]
    assert "callback has not returned" in log


def test_a_pending_callback_costs_no_kernel_its_counts(pocl):  # noqa: F811
    rows, _ = measure("kernel", script("""
        import threading
        a, opened = Cl("work"), threading.Event()
        callback = ctypes.CFUNCTYPE(None, c_void_p, c_int, c_void_p)(lambda *_: None)
        native = ctypes.CFUNCTYPE(None, c_void_p)(lambda _: opened.wait())
        assert not a.api.clSetEventCallback(a.enqueue_native(native), 0, callback, None)
        threading.Timer(0.1, opened.set).start()
        a.enqueue("work"); a.finish()"""), env=pocl)
    assert rows == [("work", None, 1)]


def test_queued_work_may_wait_for_the_host(pocl):  # noqa: F811
    rows, log = measure("kernel", script("""
        import threading
        a, opened = Cl("behind"), threading.Event()
        native = ctypes.CFUNCTYPE(None, c_void_p)(lambda _: opened.wait())
        a.enqueue_native(native)
        for _ in range(20):
            a.enqueue("behind")
        opened.set(); a.finish()"""), env=pocl)
    assert rows == [("behind", None, None)] * 20 and "has not emptied" in log


def test_a_kernel_that_the_driver_refuses_has_no_row(pocl):  # noqa: F811
    rows, _ = measure("kernel", script("""
        a = Cl("refused", "run")
        for _ in range(2):
            dimensions = 0
            assert a.api.clEnqueueNDRangeKernel(a.queue, a.kernels["refused"], dimensions, None,
                                                None, None, 0, None, None) == -53
            a.enqueue("run")
        a.finish()"""), env=pocl)
    assert rows == [("run", None, 1)] * 2


def test_opencls_other_entry_points_are_seen(pocl):  # noqa: F811
    command = script("""
        a = Cl("task", from_type=True)
        assert not a.api.clEnqueueTask(a.queue, a.kernels["task"], 0, None, None)
        a.finish()""")
    assert measure("kernel", command, env=pocl)[0] == [("task", None, 1)]
    assert len(measure("process", command, env=pocl)[0]) == 1


@pytest.mark.parametrize("limit", [(), ("--count", "3")])
@pytest.mark.parametrize("slow_run", [0, 1])
def test_a_replay_joins_the_same_labels_however_long_each_run_loads(tmp_path, slow_run, limit):
    # The nth "work" lasts 2n + 1 laps. Each metric gives that as its own counter's run saw it.
    command = script(f"""
        import os
        a, again = Gl(), os.path.exists("{tmp_path}/ran")
        open("{tmp_path}/ran", "w")
        for _ in range(5 if again == {slow_run} else 1):
            a.push("load"); a.pop()
        for n in range(8):
            a.push("work")
            for _ in range(n):
                a.push("part"); a.pop()
            a.pop()""")
    rows = cli_json("run", *VIRTUAL, "--by", "label", "--replay", "--from", "210ms", *limit,
                    *(f"--expr=in_{name}=60*time+0*{name}" for name in VSC), "--", *command)
    # Rows begin at the 13th lap of the first run: after "work" 2, or else just inside "work" 1.
    first, known = (3, []) if slow_run else (2, [("part", 1)])
    known += [row for n in range(first, 8) for row in [("part", 1)] * n + [("work", 2 * n + 1)]]
    assert [(row["scope"], *(round(row["values"][f"in_{name}"], 4) for name in VSC))
            for row in rows] == [(name, *[n] * 3) for name, n in known][:3 if limit else None]


@pytest.mark.parametrize("argument, remarks", [("same", []), ("$$", ["4 of 4"])])
def test_a_replay_says_why_its_runs_do_not_match(argument, remarks):
    result = cli("run", *VIRTUAL, "--by", "frame", "--replay", "--counter", ",".join(VSC), "--",
                 "sh", "-c", f'"$@" {argument}', "sh", *client("gl", 2))
    assert re.findall(r"(\d+ of \d+) rows are not in every run.*command line",
                      result.stderr) == remarks


@pytest.mark.parametrize("outer_labels, options, remarks", [
    (1, (), ["12 of 13"]), (1, ("--replay",), []), (6, (), [])])
def test_a_label_that_keeps_passes_from_taking_turns_is_named(outer_labels, options, remarks):
    result = cli("run", *VIRTUAL, "--by", "label", *options, "--counter", ",".join(VSC), "--",
                 *script(f"""
        a = Gl()
        for _ in range({outer_labels}):
            a.push("level")
            for _ in range(12):
                a.push("draw"); a.pop()
            a.pop()"""))
    assert re.findall(r"(\d+ of \d+) rows lie inside one label.*replay", result.stderr) == remarks


def test_a_launcher_that_clears_the_environment_is_named_as_a_cause():
    rows, log = measure("frame", ["env", "-u", "LD_PRELOAD", *client("gl", 1)], status=1)
    assert not rows and "launcher replaces LD_PRELOAD" in log
