"""Drives the Timeline tab inside a real TensorBoard page, as a user would."""

import shutil
import time
from urllib.parse import unquote

from playwright.sync_api import expect

CHROMIUM_NAMES = ["chromium", "chromium-browser", "google-chrome", "google-chrome-stable"]
HEADLESS_SHELL = "chromium-headless-shell"
TIMEOUT_MS = 30_000
LANE_HEIGHT = 19
FIRST_LANE_MIDDLE = 13

COUNT_COLOURED_PIXELS = """canvas => {
  const {data} = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
  let count = 0;
  for (let at = 0; at < data.length; at += 4) {
    const rgb = data.subarray(at, at + 3);
    if (data[at + 3] > 0 && Math.max(...rgb) - Math.min(...rgb) > 30) count++;
  }
  return count;
}"""


def find_chromium() -> str:
    executable = next(filter(None, map(shutil.which, [*CHROMIUM_NAMES, HEADLESS_SHELL])), None)
    assert executable, f"One of {', '.join(CHROMIUM_NAMES)} must be on PATH."
    return executable


class TimelinePage:
    """One browser tab. Times are microseconds from the profile's origin."""

    def __init__(self, page):
        self.page = page
        self.frame = page.frame_locator("iframe[src*='name=timeline']")
        self.root = self.frame.locator(".app")
        self.canvas = self.frame.locator(".track-canvas canvas")
        self.minimap = self.frame.get_by_role("slider", name="Visible time")
        self.details = self.frame.get_by_role("region", name="Selected slice")
        self.title = self.details.get_by_role("heading", level=2)
        self.area = self.frame.get_by_role("region", name="Selected area")
        self.search = self.frame.get_by_role("searchbox", name="Find slices")
        self.hit_count = self.frame.get_by_role("status", name="Hits")
        self.tooltip = self.frame.get_by_role("tooltip")
        self.requests = []
        self.console_problems = []
        page.set_default_timeout(TIMEOUT_MS)
        self._viewport = page.viewport_size
        self._listeners = {
            "request": lambda request: self.requests.append(request.url),
            "pageerror": lambda error: self.console_problems.append(str(error)),
            "console": self._note_console,
        }
        for event, listener in self._listeners.items():
            page.on(event, listener)

    def reset(self):
        """Leave the page blank and free of state, for use by another test."""
        page, context = self.page, self.page.context
        for event, listener in self._listeners.items():
            page.remove_listener(event, listener)
        for other_page in set(context.pages) - {page}:
            other_page.close()
        page.goto("about:blank")
        context.set_storage_state({"cookies": [], "origins": []})
        page.unroute_all()
        context.unroute_all()
        for modifier in ("Shift", "Control", "Alt", "Meta"):
            page.keyboard.up(modifier)
        page.mouse.up()
        page.mouse.move(0, 0)
        page.set_viewport_size(self._viewport)

    def _note_console(self, message):
        # TensorBoard's own page logs things that are not the plugin's to fix.
        source = message.location.get("url", "")
        if message.type in ("warning", "error") and "timeline" in source:
            self.console_problems.append(message.text)

    def open(self, url, state="ready"):
        self.page.goto(url if "#" in url else f"{url}#timeline")
        self.wait_for_state(state)
        return self

    def wait_for_state(self, state):
        expect(self.root).to_have_attribute("data-state", state, timeout=TIMEOUT_MS)

    def wait_until(self, condition):
        """Returns the first true value of `condition()`."""
        deadline = time.monotonic() + TIMEOUT_MS / 1000
        while not (value := condition()):
            assert time.monotonic() < deadline, "the page never reached the expected state"
            self.page.wait_for_timeout(25)
        return value

    def button(self, name):
        return self.frame.get_by_role("button", name=name)

    def open_profile(self, name, state="ready"):
        row = self.frame.get_by_role("treeitem", level=2).filter(has_text=name)
        row.click()
        self.root.evaluate("() => document.activeElement.blur()")
        expect(row).to_have_attribute("aria-selected", "true")
        self.wait_for_state(state)

    def press_reload(self):
        """TensorBoard's button, not the browser's."""
        self.page.locator("app-header-reload button").click()

    def linked(self, key):
        """The value that the address bar holds for `key`, or None."""
        prefix = f"p.timeline.{key}="
        parts = self.page.evaluate("location.hash").split("&")
        values = [unquote(part.removeprefix(prefix)) for part in parts if part.startswith(prefix)]
        return values[0] if values else None

    def window(self):
        """The start and end of the time on show."""
        return tuple(map(float, self.minimap.get_attribute("data-window").split()))

    def span(self):
        start, end = self.window()
        return end - start

    def wait_for_window(self, start, end, tolerance=0.05):
        """Waits until both edges are in place, give or take a share of the length."""
        slack = (end - start) * tolerance

        def arrived():
            now_start, now_end = self.window()
            return abs(now_start - start) <= slack and abs(now_end - end) <= slack

        self.wait_until(arrived)

    def coloured_pixels(self):
        """How much of the tracks' canvas holds colour; guides and text are grey."""
        return self.canvas.evaluate(COUNT_COLOURED_PIXELS)

    def track_name(self, track):
        return self.frame.locator(".track-name").filter(has_text=track)

    def point(self, track, time_us, lane=0):
        """Where a time on a track is in the browser's window."""
        box = self.canvas.bounding_box()
        start, end = self.window()
        x = box["x"] + box["width"] * (time_us - start) / (end - start)
        top = self.track_name(track).bounding_box()["y"]
        return x, top + FIRST_LANE_MIDDLE + lane * LANE_HEIGHT

    def hover(self, track, time_us, lane=0):
        self.page.mouse.move(*self.point(track, time_us, lane))

    def click(self, track, time_us, lane=0):
        self.page.mouse.click(*self.point(track, time_us, lane))

    def drag(self, x, y, dx, dy=0):
        self.page.mouse.move(x, y)
        self.page.mouse.down()
        self.page.mouse.move(x + dx, y + dy, steps=4)
        self.page.mouse.up()

    def drag_area(self, first, last):
        """Between two corners, each a track and a time."""
        (x, y), (last_x, last_y) = self.point(*first), self.point(*last)
        self.drag(x, y, last_x - x, last_y - y)

    def press(self, *keys):
        for key in keys:
            self.page.keyboard.press(key)

    def pixel(self, x, y):
        """Red, green, blue and opacity of the tracks' canvas, at a place in the window."""
        box = self.canvas.bounding_box()
        read = "(canvas, at) => [...canvas.getContext('2d').getImageData(...at, 1, 1).data]"
        return self.canvas.evaluate(read, [x - box["x"], y - box["y"]])

    def track_action(self, action, track):
        self.button(f"{action} {track}").press("Enter")

    def wheel(self, dx, dy, holding=None):
        if holding:
            self.page.keyboard.down(holding)
        self.page.mouse.wheel(dx, dy)
        if holding:
            self.page.keyboard.up(holding)

    def fact(self, name):
        """A value in the details panel, by the name of the fact or argument."""
        return self.details.locator(f"dt:text-is('{name}') + dd")
