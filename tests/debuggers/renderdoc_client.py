# SPDX-License-Identifier: MIT
"""Drives RenderDoc: `capture FILE PROGRAM ARGUMENTS`, or `replay FILE NAME...` for JSON."""

import json
import os
import signal
import sys
import time

import renderdoc as rd

PATIENCE_S = 60


def capture(path, program, arguments=""):
    started = rd.ExecuteAndInject(program, "", arguments, [], path, rd.GetDefaultCaptureOptions(),
                                  False)
    target = rd.CreateTargetControl("", started.ident, "test", True)
    deadline = time.monotonic() + PATIENCE_S
    try:
        target.TriggerCapture(1)
        while time.monotonic() < deadline:
            message = target.ReceiveMessage(None)
            if message.type == rd.TargetControlMessageType.NewCapture:
                return os.rename(message.newCapture.path, path)
        sys.exit("nothing was captured")
    finally:
        os.kill(target.GetPID(), signal.SIGKILL)
        target.Shutdown()


def draws_in(actions):
    for action in actions:
        if action.flags & rd.ActionFlags.Drawcall:
            yield action
        yield from draws_in(action.children)


def replay(path, *names):
    file = rd.OpenCaptureFile()
    file.OpenFile(path, "", None)
    result, controller = file.OpenCapture(rd.ReplayOptions(), None)
    assert controller, result.Message()
    listed = {counter.name: counter
              for counter in map(controller.DescribeCounter, controller.EnumerateCounters())}
    wanted = {listed[name].counter: name for name in names}
    draws = {draw.eventId: {"vertices": draw.numIndices}
             for draw in draws_in(controller.GetRootActions())}
    for value in controller.FetchCounters(list(wanted)):
        if value.eventId in draws:
            draws[value.eventId][wanted[value.counter]] = value.value.d
    print(json.dumps({"draws": list(draws.values()), "counters": {
        name: {"category": counter.category, "description": counter.description,
               "unit": rd.CounterUnit(counter.unit).name} for name, counter in listed.items()}}))
    controller.Shutdown()
    file.Shutdown()


rd.InitialiseReplay(rd.GlobalEnvironment(), [])
{"capture": capture, "replay": replay}[sys.argv[1]](*sys.argv[2:])
rd.ShutdownReplay()
