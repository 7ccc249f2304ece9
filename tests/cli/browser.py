# SPDX-License-Identifier: MIT
"""Headless Chromium, driven over its DevTools pipe. Keys, clicks and touches are real input."""

import base64
import json
import os
import select
import subprocess
import time

DESKTOP, PHONE = (1400, 900), (390, 664)
KEY_CODES = {"Tab": 9, "Enter": 13, "Escape": 27, "PageUp": 33, "PageDown": 34, "End": 35,
             "Home": 36, "ArrowLeft": 37, "ArrowRight": 39}
SHIFT, CONTROL = 8, 2


class Browser:
    def __init__(self, program, profile):
        self.process = subprocess.Popen(
            ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null', "-", program,
             "--headless", "--no-sandbox", "--disable-gpu", "--disable-background-networking",
             "--disable-component-update", "--disable-smooth-scrolling",
             "--host-resolver-rules=MAP * ~NOTFOUND", "--remote-debugging-pipe",
             f"--user-data-dir={profile}", "about:blank"],
            stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, bufsize=0)
        self.unread, self.calls, self.events, self.session = b"", 0, [], {}
        target = self.call("Target.createTarget", url="about:blank")
        self.session = self.call("Target.attachToTarget", **target, flatten=True)
        for domain in "Page", "Runtime", "Log", "Network":
            self.call(f"{domain}.enable")
        self.call("Emulation.setFocusEmulationEnabled", enabled=True)

    def close(self):
        """Chromium ends when its pipe does."""
        with self.process:
            self.process.stdin.close()
            try:
                self.process.wait(20)
            except subprocess.TimeoutExpired:
                self.process.kill()

    def receive(self):
        while b"\0" not in self.unread:
            assert select.select([self.process.stdout], [], [], 90)[0], "Chromium does not answer"
            chunk = os.read(self.process.stdout.fileno(), 1 << 20)
            assert chunk, "Chromium has gone"
            self.unread += chunk
        text, self.unread = self.unread.split(b"\0", 1)
        message = json.loads(text)
        if "method" in message:
            self.events.append(message)
        return message

    def call(self, method, **params):
        self.calls += 1
        request = {"id": self.calls, "method": method, "params": params, **self.session}
        self.process.stdin.write(json.dumps(request).encode() + b"\0")
        while (message := self.receive()).get("id") != self.calls:
            pass
        assert "error" not in message, message
        return message["result"]

    def seen(self, *methods):
        return [event["params"] for event in self.events if event["method"] in methods]

    def open(self, path, size=DESKTOP, scheme="light"):
        phone = size == PHONE
        self.call("Emulation.setDeviceMetricsOverride", width=size[0], height=size[1],
                  deviceScaleFactor=1, mobile=phone)
        self.call("Emulation.setTouchEmulationEnabled", enabled=phone, maxTouchPoints=5)
        self.call("Emulation.setEmulatedMedia",
                  features=[{"name": "prefers-color-scheme", "value": scheme}])
        self.events.clear()
        self.call("Page.navigate", url=path.as_uri())
        while not self.seen("Page.loadEventFired"):
            self.receive()
        self.settle()
        return self

    def ask(self, expression):
        """The value of some JavaScript. It fails if the page has had any error."""
        answer = self.call("Runtime.evaluate", expression=expression, returnByValue=True,
                           awaitPromise=True)
        assert "exceptionDetails" not in answer, answer
        assert not self.seen("Runtime.exceptionThrown", "Log.entryAdded")
        return answer["result"].get("value")

    def settle(self):
        self.ask("new Promise(done => requestAnimationFrame(() => setTimeout(done)))")

    def comes_true(self, expression):
        """For what Chromium makes of a gesture, which reaches the page in its own time."""
        deadline = time.monotonic() + 10
        while not self.ask(expression):
            if time.monotonic() > deadline:
                return False
            self.settle()
        return True

    def each(self, selector, expression):
        """An expression of `e`, for each element that matches and is shown."""
        return self.ask(f"[...document.querySelectorAll({json.dumps(selector)})]"
                        f".filter(e => e.checkVisibility()).map(e => {expression})")

    def texts(self, selector):
        return self.each(selector, "e.textContent")

    def table(self, section):
        return self.each(f"{section} tbody tr", "[...e.cells].map(cell => cell.innerText)")

    def box(self, selector):
        return self.each(selector, "e.getBoundingClientRect().toJSON()")[0]

    def reach(self, selector):
        """Scrolls to an element, and returns its box."""
        self.ask(f"document.querySelector({json.dumps(selector)})"
                 ".scrollIntoView({block: 'nearest', inline: 'nearest'})")
        self.settle()
        return self.box(selector)

    def middle(self, selector):
        box = self.reach(selector)
        return box["x"] + box["width"] / 2, box["y"] + box["height"] / 2

    def press(self, *keys, modifiers=0):
        for key in keys:
            text = {"Enter": "\r"}.get(key, key if len(key) == 1 and modifiers != CONTROL else "")
            code = KEY_CODES.get(key, ord(key.upper()) if key.isalpha() and len(key) == 1 else 0)
            for kind in "keyDown", "keyUp":
                self.call("Input.dispatchKeyEvent", type=kind, key=key, text=text,
                          windowsVirtualKeyCode=code, modifiers=modifiers)

    def tab_to(self, selector):
        for _ in range(200):
            self.press("Tab")
            if self.ask(f"document.activeElement.matches({json.dumps(selector)})"):
                return
        raise AssertionError(f"Tab never reaches {selector}")

    def fill(self, selector, text):
        self.click(selector)
        self.press("a", modifiers=CONTROL)
        self.press(*text)

    def mouse(self, kind, x, y, button="left"):
        self.call("Input.dispatchMouseEvent", type=kind, x=x, y=y, button=button, clickCount=1)

    def hover(self, place):
        self.mouse("mouseMoved", *place, button="none")

    def drag(self, start, end):
        self.mouse("mousePressed", *start)
        self.mouse("mouseMoved", *end)
        self.mouse("mouseReleased", *end)

    def click(self, selector):
        place = self.middle(selector)
        self.mouse("mousePressed", *place)
        self.mouse("mouseReleased", *place)

    def touch(self, *steps):
        """Each step has a place for each finger. They land at the first and lift after the last."""
        for index, fingers in enumerate(steps):
            self.call("Input.dispatchTouchEvent", type="touchMove" if index else "touchStart",
                      touchPoints=[{"id": i, "x": x, "y": y} for i, (x, y) in enumerate(fingers)])
        self.call("Input.dispatchTouchEvent", type="touchEnd", touchPoints=[])
        self.settle()

    def tap(self, selector):
        """On a busy machine a touch may last long enough to be a press, which gives no click."""
        for _ in range(5):
            self.ask("window.clicked = false; addEventListener("
                     "'click', () => { clicked = true }, {once: true, capture: true})")
            self.touch([self.middle(selector)])
            if self.comes_true("clicked"):
                return self.settle()
        raise AssertionError(f"a tap on {selector} gives no click")

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.call("Page.captureScreenshot")["data"]))
