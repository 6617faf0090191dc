"""Drives a stock Firefox over WebDriver BiDi. Playwright drives only its own build."""

import json
import os
import re
import subprocess
import time
from contextlib import closing, contextmanager
from itertools import count

from tests.browser.page import TIMEOUT_MS

# With no name look-ups and no proxy, Firefox reaches nothing but the address it is sent to.
PREFERENCES = {
    "network.dns.disabled": True,
    "network.trr.mode": 5,
    "network.proxy.type": 0,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "datareporting.policy.dataSubmissionEnabled": False,
    "app.normandy.enabled": False,
}


def wait_until(condition):
    deadline = time.monotonic() + 2 * TIMEOUT_MS / 1000
    while not (value := condition()):
        assert time.monotonic() < deadline, "Firefox never reached the expected state"
        time.sleep(0.05)
    return value


class Firefox:
    def __init__(self, socket):
        self.errors = []
        self._socket, self._ids = socket, count()
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self._top = self.send("browsingContext.create", type="tab")["context"]
        self._frame = None

    def send(self, method, **params):
        number = next(self._ids)
        self._socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self._socket.recv())).get("id") != number:
            entry = message["params"]
            if entry["level"] == "error" and entry["source"].get("context") != self._top:
                self.errors.append(entry["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, url, width=1400, height=850):
        size = {"width": width, "height": height}
        self.send("browsingContext.setViewport", context=self._top, viewport=size)
        self.send("browsingContext.navigate", context=self._top, url=url, wait="complete")

        def frame():
            (top,) = self.send("browsingContext.getTree", root=self._top)["contexts"]
            return next((c["context"] for c in top["children"] if "timeline" in c["url"]), None)

        self._frame = wait_until(frame)

    def evaluate(self, expression):
        """In the plugin's frame."""
        answer = self.send(
            "script.evaluate",
            expression=f"JSON.stringify(({expression}) ?? null)",
            target={"context": self._frame},
            awaitPromise=False,
        )
        assert answer["type"] == "success", answer
        return json.loads(answer["result"]["value"])

    def wait_for(self, expression):
        return wait_until(lambda: self.evaluate(expression))

    def box(self, element):
        return self.wait_for(f"{element}?.getBoundingClientRect()")

    def click(self, x, y):
        move = {"type": "pointerMove", "x": round(x), "y": round(y)}
        presses = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        self._perform("pointer", [move, *presses])

    def press(self, key):
        self._perform("key", [{"type": kind, "value": key} for kind in ("keyDown", "keyUp")])

    def screenshot(self):
        """A PNG in base 64."""
        return self.send("browsingContext.captureScreenshot", context=self._top)["data"]

    def _perform(self, device, actions):
        source = {"type": device, "id": device, "actions": actions}
        self.send("input.performActions", context=self._frame, actions=[source])


@contextmanager
def launch(executable, folder):
    import websocket

    lines = [f"user_pref({json.dumps(k)}, {json.dumps(v)});\n" for k, v in PREFERENCES.items()]
    (folder / "user.js").write_text("".join(lines))
    log = folder / "log"
    flags = ["--headless", "--no-remote", "--profile", folder, "--remote-debugging-port", "0"]
    with log.open("wb") as out:
        env = os.environ | {"HOME": str(folder)}
        process = subprocess.Popen([executable, *flags], stdout=out, stderr=out, env=env)
    try:
        (address,) = wait_until(lambda: re.findall(r"ws://127\.0\.0\.1:\d+", log.read_text()))
        options = {"suppress_origin": True, "http_no_proxy": ["127.0.0.1"], "timeout": 60}
        with closing(websocket.create_connection(f"{address}/session", **options)) as socket:
            yield Firefox(socket)
    finally:
        process.terminate()
        process.wait()
