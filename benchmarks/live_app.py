"""The real app and a real browser, for the browser tests and the benchmarks."""

import os
import re
import shutil
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from urllib.request import Request, urlopen

import psutil
from playwright.sync_api import Browser, Error, Page, Playwright, sync_playwright
from websockets.sync.client import ClientConnection, connect

from ledcore.base.locations import APP_ROOT
from pages.server.internals import BackMsg, ForwardMsg

PATIENCE_MS = 120_000  # the first use of a kernel compiles it

# Chromium draws its address bar as a web page, even headless, which costs seconds a window. This
# list replaces Playwright's, so it also names the features that would go to the network.
_UNWANTED = (
    "WebUIOmniboxPopup,WebUIOmniboxAimPopup,WebUIOmniboxFullPopup,InitialWebUI,"
    "PreloadTopChromeWebUI,PaintHolding,HttpsUpgrades,MediaRouter,OptimizationHints,"
    "NetworkTimeServiceQuerying,AimEnabled,PreconnectToSearch"
)


@dataclass(frozen=True)
class Server:
    url: str
    pid: int
    printed: str  # the address that it printed, with its key

    def processes(self) -> list[psutil.Process]:
        """The server and its workers."""
        server = psutil.Process(self.pid)
        return [server, *server.children(recursive=True)]

    def megabytes(self) -> float:
        total = 0
        for process in self.processes():
            with suppress(psutil.Error):
                total += process.memory_info().rss
        return total / 1e6

    @contextmanager
    def watched(self) -> Iterator[list[float]]:
        """The resident MB at the start of the block, and then ten times a second."""
        readings, stop = [self.megabytes()], threading.Event()

        def watch() -> None:
            while not stop.wait(0.1):
                readings.append(self.megabytes())

        threading.Thread(target=watch, daemon=True).start()
        try:
            yield readings
        finally:
            stop.set()


class SocketUser:
    """A user with no browser, who works the pages over the WebSocket and draws nothing.

    Browsers on the same computer would crowd the server that is being measured.
    """

    def __init__(
        self, url: str, read: Callable[[bytes], object] = len, cookies: Sequence[str] = ()
    ) -> None:
        self.url, self._read, self.route, self.session = url, read, "", ""
        self.elements: list[Any] = []  # of the last run
        self._states: list[dict[str, Any]] = []
        given = []
        for path in ("", "/_stcore/health"):  # our cookie, then Streamlit's against forgery
            with urlopen(Request(url + path, headers={"Accept": "text/html"})) as page:
                given.append(page.headers["set-cookie"].partition(";")[0])
        self._headers = {
            "Cookie": "; ".join([*(cookies or given[:1]), given[1]]),
            "X-Xsrftoken": given[1].partition("=")[2],
        }
        self.socket = self._connect()

    def open(self, route: str | None = None, **widget: Any) -> float:
        """Run a page, by default the same again, with a `widget`'s new state. Returns seconds."""
        parts = (getattr(element, element.WhichOneof("type")) for element in self.elements)
        on_page = {getattr(part, "id", None) for part in parts}
        # A browser sends the state of every widget on the page again, except a button's press.
        self._states = [
            state
            for state in self._states
            if state["id"] in on_page - {widget.get("id")} and "trigger_value" not in state
        ] + ([widget] if widget else [])
        self.route, self.elements = self.route if route is None else route, []
        start, request = time.perf_counter(), BackMsg()
        request.rerun_script.page_name = self.route
        for state in self._states:
            request.rerun_script.widget_states.widgets.add(**state)
        self.socket.send(request.SerializeToString())
        while self._next("script_finished") == ForwardMsg.FINISHED_EARLY_FOR_RERUN:
            self.elements = []
        return time.perf_counter() - start

    def reload(self) -> None:
        self.socket.close()
        self.socket, self._states = self._connect(), []
        self.open()

    def shown(self, kind: str) -> list[Any]:
        return [getattr(element, kind) for element in self.elements if element.HasField(kind)]

    def button(self, label: str) -> str | None:
        return next((each.id for each in self.shown("button") if each.label == label), None)

    def press(self, label: str) -> None:
        self.open(id=self.button(label), trigger_value=True)

    def upload(self, name: str, data: bytes) -> None:
        """Give Data a dataset."""
        self.open("data")
        request = BackMsg()
        request.file_urls_request.file_names.append(name)
        request.file_urls_request.session_id = self.session
        self.socket.send(request.SerializeToString())
        (urls,) = self._next("file_urls_response").file_urls
        head = f'--ledlab\r\nContent-Disposition: form-data; name="f"; filename="{name}"\r\n\r\n'
        body = head.encode() + data + b"\r\n--ledlab--\r\n"
        headers = self._headers | {"Content-Type": "multipart/form-data; boundary=ledlab"}
        urlopen(Request(self.url + urls.upload_url, body, headers, method="PUT")).close()
        file = {"name": name, "size": len(data), "file_id": urls.file_id, "file_urls": urls}
        box = self.shown("file_uploader")[0].id
        self.open(id=box, file_uploader_state_value={"uploaded_file_info": [file]})

    def _connect(self) -> ClientConnection:
        address = self.url.replace("http", "ws", 1) + "/_stcore/stream"
        limits: dict[str, Any] = dict.fromkeys(["max_size", "max_queue", "ping_interval"])
        opening = connect(address, additional_headers=self._headers, open_timeout=120, **limits)
        return opening.__enter__()  # it outlives this call, and its user closes it

    def _next(self, kind: str) -> Any:
        while True:
            self._read(frame := self.socket.recv(5 * PATIENCE_MS / 1000, decode=False))
            reply = ForwardMsg.FromString(frame)
            self.session = reply.new_session.initialize.session_id or self.session
            if reply.delta.HasField("new_element"):
                self.elements.append(reply.delta.new_element)
            if reply.WhichOneof("type") == kind:
                return getattr(reply, kind)


def free_port() -> int:
    with socket.create_server(("127.0.0.1", 0)) as probe:
        return int(probe.getsockname()[1])


@contextmanager
def serve(
    script: Path = APP_ROOT / "app.py", port: int | None = None, **environment: str
) -> Iterator[Server]:
    """Run a Streamlit script on a loopback port, and kill it at the end.

    Users' work goes to a temporary folder, unless `environment` names another.
    """
    port = port or free_port()
    flags = [f"--server.port={port}", "--server.headless=true", "--server.address=127.0.0.1"]
    command = [sys.executable, "-m", "streamlit", "run", str(script), *flags]
    with TemporaryDirectory() as work:
        env = os.environ | {"LEDLAB_DATA_DIR": work, "PYTHONPATH": str(APP_ROOT)} | environment
        log = Path(work, "printed")
        with (
            log.open("wb") as output,
            subprocess.Popen(command, cwd=script.parent, env=env, stdout=output) as process,
        ):
            try:
                yield Server(f"http://127.0.0.1:{port}", process.pid, _printed(log, process))
            finally:
                process.kill()
                print(log.read_text().partition("URL: ")[2].partition("\n\n")[2], end="")


def _printed(log: Path, process: subprocess.Popen[bytes]) -> str:
    """Wait for the address, which is printed once the port is open."""
    deadline = time.monotonic() + PATIENCE_MS / 1000
    while process.poll() is None and time.monotonic() < deadline:
        if found := re.search(r"URL: (\S+)\n", log.read_text()):
            return found[1]
        time.sleep(0.05)
    raise RuntimeError("The server did not come up.")


@contextmanager
def chromium() -> Iterator[Browser]:
    with sync_playwright() as playwright, launch_chromium(playwright) as browser:
        yield browser


def launch_chromium(playwright: Playwright) -> Browser:
    """The `chromium` on the PATH, or else Playwright's own."""
    return playwright.chromium.launch(
        executable_path=shutil.which("chromium"),
        args=["--disable-gpu", "--disable-quic", f"--disable-features={_UNWANTED}"],
    )


def launch_firefox(playwright: Playwright) -> Browser | None:
    """Playwright's own Firefox, or else the one on the PATH, if there is one that it can drive."""
    if Path(playwright.firefox.executable_path).exists():
        return playwright.firefox.launch()
    if path := shutil.which("firefox") or shutil.which("firefox-esr"):
        with suppress(Error):  # each version of Playwright drives only some versions of Firefox
            browser = playwright.firefox.launch(channel="moz-firefox", executable_path=path)
            browser.new_context().close()
            return browser
    return None


def settle(page: Page) -> None:
    """Wait until Streamlit has run the script and drawn all of it."""
    page.wait_for_timeout(200)  # a rerun starts a moment after the event that asks for it
    page.wait_for_function(
        """() => document.querySelector(
                   '[data-test-connection-state=CONNECTED][data-test-script-state=notRunning]')
              && document.querySelector('[data-testid=stElementContainer]')
              && !document.querySelector('[data-testid=stSkeleton]')""",
        timeout=PATIENCE_MS,
    )
