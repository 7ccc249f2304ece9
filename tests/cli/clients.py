# SPDX-License-Identifier: MIT
"""Programs to be measured, which look up their functions as engines do.

clients.py gl ROUNDS [GROUP...]
clients.py cl ROUNDS
"""

import ctypes
import sys
from ctypes import byref, c_char_p, c_int, c_size_t, c_void_p


def call(library, name, *arguments):
    function = getattr(library, name)
    function.restype = c_void_p
    return c_void_p(function(*arguments))


def ints(*values):
    return (c_int * len(values))(*values)


def gl(rounds, *groups):
    """Frames that each hold these groups, each inside the last."""
    groups = groups or ("scene", "shadöws")
    egl, gles = ctypes.CDLL("libEGL.so.1"), ctypes.CDLL("libGLESv2.so.2")
    surfaceless, none = 0x31dd, 0x3038
    display, config = call(egl, "eglGetPlatformDisplay", surfaceless, None, None), c_void_p()
    assert egl.eglInitialize(display, None, None)
    assert egl.eglChooseConfig(display, ints(0x3033, 1, 0x3040, 4, none), byref(config), 1, ints(0))
    size = ints(0x3056, 8, 0x3057, 8, none)
    surface = call(egl, "eglCreatePbufferSurface", display, config, size)
    context = call(egl, "eglCreateContext", display, config, None, ints(0x3098, 3, none))
    assert egl.eglMakeCurrent(display, surface, surface, context)
    for _ in range(rounds):
        for name in groups:
            gles.glPushDebugGroup(0x824a, 0, -1, name.encode())
            gles.glClear(0x4000)
        for _ in groups:
            gles.glPopDebugGroup()
        assert egl.eglSwapBuffers(display, surface)
    assert not gles.glGetError()


def cl(rounds):
    """The kernels "first" and "second" in turn, and "first" again behind a user event."""
    api, platform, device = ctypes.CDLL("libOpenCL.so.1"), c_void_p(), c_void_p()
    assert not api.clGetPlatformIDs(1, byref(platform), None)
    assert not api.clGetDeviceIDs(platform, c_size_t(0xffffffff), 1, byref(device), None)
    context = call(api, "clCreateContext", None, 1, byref(device), None, None, None)
    queue = call(api, "clCreateCommandQueue", context, device, c_size_t(0), None)
    source = c_char_p(b"kernel void first() {} kernel void second() {}")
    program = call(api, "clCreateProgramWithSource", context, 1, byref(source), None, None)
    assert not api.clBuildProgram(program, 0, None, None, None, None)
    kernels = [call(api, "clCreateKernel", program, name, None) for name in (b"first", b"second")]

    def enqueue(kernel, *waits):
        assert not api.clEnqueueNDRangeKernel(queue, kernel, 1, None, byref(c_size_t(1)), None,
                                              len(waits), byref(*waits) if waits else None, None)

    for kernel in kernels * rounds:
        enqueue(kernel)
    event = call(api, "clCreateUserEvent", context, None)
    enqueue(kernels[0], event)
    assert not api.clSetUserEventStatus(event, 0) and not api.clFinish(queue)


if __name__ == "__main__":
    {"gl": gl, "cl": cl}[sys.argv[1]](int(sys.argv[2]), *sys.argv[3:])
