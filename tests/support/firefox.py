"""Mozilla's own Firefox, through WebDriver. Playwright drives only a build that it has patched."""

import base64
import shutil
import subprocess
from contextlib import contextmanager
from threading import Thread

import httpx

from support.airflow import wait_for
from support.needs import missing

ENTER, ESCAPE = "\ue007", "\ue00c"


class Firefox:
    """Elements are named by XPath, and are waited for."""

    def __init__(self, client):
        self._client = client

    def get(self, command):
        return self._client.get(command).json()["value"]

    def do(self, command, **body):
        reply = self._client.post(command, json=body)
        assert reply.is_success, reply.text[:500]
        return reply.json()["value"]

    def element(self, path):
        (found,) = self.do("element", using="xpath", value=path).values()
        return found

    def enter_frame(self):
        self.do("frame", id=None)
        self.do("frame", id=self.do("element", using="xpath", value="//iframe"))

    def click(self, path):
        self.do(f"element/{self.element(path)}/click")

    def type(self, path, keys):
        self.do(f"element/{self.element(path)}/value", text=keys)

    def run(self, script):
        return self.do("execute/sync", script=script, args=[])

    def says(self, id, words):
        wait_for(lambda: words in self.run(f"return document.getElementById('{id}')?.innerText ?? ''"), words, 60)

    def drag(self, *points):
        first, *others = ({"type": "pointerMove", "x": int(x), "y": int(y)} for x, y in points)
        steps = [first, {"type": "pointerDown", "button": 0}, *others, {"type": "pointerUp", "button": 0}]
        self.do("actions", actions=[{"type": "pointer", "id": "mouse", "actions": steps}])

    def screenshot(self, path):
        path.write_bytes(base64.b64decode(self.get("screenshot")))


@contextmanager
def firefox():
    if not ((program := shutil.which("firefox") or shutil.which("firefox-esr")) and shutil.which("geckodriver")):
        missing("needs Firefox and geckodriver")
    wanted = {"timeouts": {"implicit": 60_000}, "moz:firefoxOptions": {"binary": program, "args": ["-headless"]}}
    command = ["geckodriver", "--host", "127.0.0.1", "--port", "0"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as driver:
        try:
            url = "http://" + next(line for line in driver.stdout if "Listening on" in line).split()[-1]
            Thread(target=driver.stdout.read, daemon=True).start()
            with httpx.Client(trust_env=False, timeout=120) as client:
                opened = client.post(f"{url}/session", json={"capabilities": {"alwaysMatch": wanted}})
                assert opened.is_success, opened.text
                client.base_url = session = f"{url}/session/{opened.json()['value']['sessionId']}"
                try:
                    yield Firefox(client)
                finally:
                    client.delete(session)
        finally:
            driver.terminate()
