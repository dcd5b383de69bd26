"""Drives headless Chromium through chromedriver, with the WebDriver commands that tests need."""

import base64
import contextlib
import http.client
import json
import re
import subprocess

_ARGUMENTS = [
    "--headless",
    "--no-sandbox",  # Chromium's own sandbox cannot start inside Bazel's, or as root.
    "--disable-dev-shm-usage",
    "--disable-background-networking",
    "--no-proxy-server",
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]


class Browser:
    def __init__(self, port, profile):
        self._connection = http.client.HTTPConnection("127.0.0.1", port, timeout=120)
        self._session = "/session"
        capabilities = {
            "goog:chromeOptions": {"args": [*_ARGUMENTS, f"--user-data-dir={profile}"]},
            "goog:loggingPrefs": {"performance": "ALL"},
            "timeouts": {"implicit": 30_000},
        }
        session = self._send("POST", "", capabilities={"alwaysMatch": capabilities})
        self._session += f"/{session['sessionId']}"

    def _send(self, method, path, **body):
        self._connection.request(
            method, self._session + path, json.dumps(body) if method == "POST" else None
        )
        response = self._connection.getresponse()
        value = json.load(response)["value"]
        assert response.status == 200, value["message"]
        return value

    def _element(self, selector):
        """Waits until there is one."""
        (element,) = self._send("POST", "/element", using="css selector", value=selector).values()
        return f"/element/{element}"

    def open(self, url, width):
        metrics = {"width": width, "height": 1400, "deviceScaleFactor": 1, "mobile": False}
        self._send(
            "POST", "/goog/cdp/execute", cmd="Emulation.setDeviceMetricsOverride", params=metrics
        )
        self._send("POST", "/url", url=url)

    def click(self, selector):
        self._send("POST", f"{self._element(selector)}/click")

    def type(self, selector, text):
        self._send("POST", f"{self._element(selector)}/value", text=text)

    def text(self, selector):
        return self._send("GET", f"{self._element(selector)}/text")

    def evaluate(self, expression):
        return self._send("POST", "/execute/sync", script=f"return {expression}", args=[])

    def screenshot(self):
        return base64.b64decode(self._send("GET", "/screenshot"))

    def take_requests(self):
        """The addresses that pages have asked for since the last call."""
        log = self._send("POST", "/se/log", type="performance")
        events = (json.loads(entry["message"])["message"] for entry in log)
        sent = (event for event in events if event["method"] == "Network.requestWillBeSent")
        return [event["params"]["request"]["url"] for event in sent]

    def quit(self):
        self._send("DELETE", "")


@contextlib.contextmanager
def start(profile):
    with subprocess.Popen(
        ["chromedriver", "--port=0"], stdout=subprocess.PIPE, text=True
    ) as driver:
        try:
            ports = (re.search(r"successfully on port (\d+)", line) for line in driver.stdout)
            browser = Browser(int(next(filter(None, ports))[1]), profile)
            try:
                yield browser
            finally:
                browser.quit()
        finally:
            driver.terminate()
