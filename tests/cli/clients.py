# SPDX-License-Identifier: MIT
"""Programs to be measured, which look up their functions as engines do.

clients.py gl ROUNDS [GROUP...]
clients.py glx ROUNDS [GROUP...]
clients.py cl ROUNDS
clients.py script CODE     runs Python code that uses the classes here
"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p

EGL_NONE = 0x3038


def call(library, name, *arguments):
    function = getattr(library, name)
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def ints(*values):
    return (c_int * len(values))(*values)


class Gl:
    """A GLES context on a pbuffer, which starts out current."""

    def __init__(self):
        self.egl, self.gles = ctypes.CDLL("libEGL.so.1"), ctypes.CDLL("libGLESv2.so.2")
        surfaceless, config = 0x31dd, c_void_p()
        self.display = call(self.egl, "eglGetPlatformDisplay", surfaceless, None, None)
        assert self.egl.eglInitialize(self.display, None, None)
        assert self.egl.eglChooseConfig(self.display, ints(0x3033, 1, 0x3040, 4, EGL_NONE),
                                        byref(config), 1, ints(0))
        self.surface = call(self.egl, "eglCreatePbufferSurface", self.display, config,
                            ints(0x3056, 8, 0x3057, 8, EGL_NONE))
        self.context = call(self.egl, "eglCreateContext", self.display, config, None,
                            ints(0x3098, 3, EGL_NONE))
        self.bind()

    def bind(self):
        assert self.egl.eglMakeCurrent(self.display, self.surface, self.surface, self.context)

    def unbind(self):
        assert self.egl.eglMakeCurrent(self.display, None, None, None)

    def destroy(self):
        assert self.egl.eglDestroyContext(self.display, self.context)

    def push(self, name):
        self.gles.glPushDebugGroup(0x824a, 0, -1, name.encode())

    def pop(self):
        self.gles.glPopDebugGroup()

    def swap(self):
        assert self.egl.eglSwapBuffers(self.display, self.surface)


class Cl:
    """A queue, and empty kernels of these names."""

    def __init__(self, *names, from_type=False):
        self.api = api = ctypes.CDLL("libOpenCL.so.1")
        platform, device, any_type = c_void_p(), c_void_p(), c_size_t(0xffffffff)
        assert not api.clGetPlatformIDs(1, byref(platform), None)
        assert not api.clGetDeviceIDs(platform, any_type, 1, byref(device), None)
        if from_type:
            self.context = call(api, "clCreateContextFromType", None, any_type, None, None, None)
        else:
            self.context = call(api, "clCreateContext", None, 1, byref(device), None, None, None)
        self.queue = call(api, "clCreateCommandQueue", self.context, device, c_size_t(0), None)
        source = c_char_p("".join(f"kernel void {name}() {{}} " for name in names).encode())
        program = call(api, "clCreateProgramWithSource", self.context, 1, byref(source), None, None)
        assert not api.clBuildProgram(program, 0, None, None, None, None)
        self.kernels = {name: call(api, "clCreateKernel", program, name.encode(), None)
                        for name in names}

    def enqueue(self, name, *waits):
        event = c_void_p()
        assert not self.api.clEnqueueNDRangeKernel(
            self.queue, self.kernels[name], 1, None, byref(c_size_t(1)), None, len(waits),
            byref(*waits) if waits else None, byref(event))
        return event

    def enqueue_native(self, function):
        """The caller keeps the function, a CFUNCTYPE, alive."""
        event = c_void_p()
        assert not self.api.clEnqueueNativeKernel(self.queue, function, None, c_size_t(0), 0, None,
                                                  None, 0, None, byref(event))
        return event

    def finish(self):
        assert not self.api.clFinish(self.queue)


def gl(rounds, *groups):
    """Frames that each hold these groups, each inside the last."""
    groups, context = groups or ("scene", "shadöws"), Gl()
    for _ in range(int(rounds)):
        for name in groups:
            context.push(name)
            context.gles.glClear(0x4000)
        for _ in groups:
            context.pop()
        context.swap()
    assert not context.gles.glGetError()


def glx(rounds, *groups):
    """Frames in a window, inside groups that never end."""
    x, api = ctypes.CDLL("libX11.so.6"), ctypes.CDLL("libGL.so.1")
    display, rgba, double_buffer = call(x, "XOpenDisplay", None), 4, 5
    window = call(x, "XCreateSimpleWindow", display, call(x, "XDefaultRootWindow", display),
                  0, 0, 32, 32, 0, None, None)
    x.XMapWindow(display, window)
    visual = call(api, "glXChooseVisual", display, 0, ints(rgba, double_buffer, 0))
    context = call(api, "glXCreateContext", display, visual, None, True)
    assert api.glXMakeCurrent(display, window, context)
    print(ctypes.string_at(call(api, "glGetString", 0x1f01)).decode(), file=sys.stderr)
    for name in groups:
        api.glPushDebugGroup(0x824a, 0, -1, name.encode())
    for _ in range(int(rounds)):
        api.glClear(0x4000)
        api.glXSwapBuffers(display, window)
    api.glXMakeCurrent(display, None, None)
    api.glXDestroyContext(display, context)
    x.XCloseDisplay(display)


def cl(rounds):
    """The kernels "first" and "second" in turn, and "first" again behind a user event."""
    queue = Cl("first", "second")
    for name in ["first", "second"] * int(rounds):
        queue.enqueue(name)
    event = call(queue.api, "clCreateUserEvent", queue.context, None)
    queue.enqueue("first", event)
    assert not queue.api.clSetUserEventStatus(event, 0)
    queue.finish()


def script(code):
    exec(code, globals())


if __name__ == "__main__":
    {"gl": gl, "glx": glx, "cl": cl, "script": script}[sys.argv[1]](*sys.argv[2:])
