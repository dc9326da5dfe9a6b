"""What every request passes through: checks of its Host and Origin, and our additions to the page.

A proxy that is set up wrongly looks like an attack, so each refusal says what to set.
"""

import logging
import re
from functools import lru_cache
from pathlib import Path
from urllib.parse import urlencode

import streamlit as st
from starlette.datastructures import Headers, MutableHeaders
from starlette.requests import HTTPConnection
from starlette.responses import PlainTextResponse, RedirectResponse, Response
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from starlette.websockets import WebSocketClose

from ledlab.pictures.canvas import WEB
from pages.server import hosting, internals
from pages.server.visitors import COOKIE, new_cookie

COOKIE_SECONDS = 400 * 24 * 3600  # the longest that browsers allow
PAGE_SCRIPT = WEB / "shared" / "page.js"
NGINX = """A proxy must pass on the browser's Host header, with its port, and WebSockets. For nginx:
    proxy_http_version 1.1;
    proxy_set_header Host $http_host;
    proxy_set_header Upgrade $http_upgrade;
    proxy_set_header Connection "upgrade";"""
_NO_WEBSOCKET = f"A proxy has turned LED Lab's WebSocket into a plain request. {NGINX}"
_WRONG_KEY = (
    "The key in this address is not this server's. Open the address that LED Lab printed when it "
    "started, or leave out “?key=…” to come as a visitor."
)
_COOKIE_VALUE = re.compile(r"[A-Za-z0-9_.-]{32,80}")


def allowed_hosts(address: str | None, configured: list[str]) -> list[str]:
    """A server for this machine alone answers only to this machine's names.

    Otherwise any web site could point its own name at 127.0.0.1 and use the app from a script.
    """
    if configured or address not in hosting.LOOPBACK:
        return configured or ["*"]
    return [f"[{name}]" if ":" in name else name for name in hosting.LOOPBACK]


def refusal(headers: Headers, hosts: list[str], origins: list[str]) -> tuple[str, int] | None:
    """Why a request is refused, and the status. `origins` are trusted beside the host's own.

    Streamlit would trust any port of localhost, to which the browser sends our cookie too, and
    would judge other origins by asking a web site for this machine's address.
    """
    host, origin = headers.get("host", ""), headers.get("origin")
    name = re.sub(r":\d+$", "", host).lower()
    if not any(name == h or (h.startswith("*") and name.endswith(h[1:])) for h in hosts):
        return (
            f"LED Lab does not answer to the name {name[:100]!r}. If that is this server's name, "
            "start LED Lab with it in the variable STREAMLIT_SERVER_ALLOWED_HOSTS."
        ), 400
    if origin is not None and origin not in origins and origin.partition("://")[2] != host:
        return (
            f"LED Lab refuses requests from other sites. The page is at {origin[:100]!r}, "
            f"but its request was for {host[:100]!r}. {NGINX}"
        ), 403
    return None


def check_requests(app: ASGIApp) -> ASGIApp:
    hosts = allowed_hosts(st.get_option("server.address"), st.get_option("server.allowedHosts"))
    origins = st.get_option("server.corsAllowedOrigins")
    lost_websocket = None  # the host of the last WebSocket, if it came as a plain request

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        nonlocal lost_websocket
        if scope["type"] == "lifespan":
            await app(scope, receive, send)
            return
        headers, is_http = Headers(scope=scope), scope["type"] == "http"
        refused, answer = refusal(headers, hosts, origins), app
        if not refused and scope["path"].endswith(internals.WEBSOCKET_PATH):
            lost_websocket = headers.get("host") if is_http else None
            if is_http:
                refused = _NO_WEBSOCKET, 426
        elif not refused and scope["path"].endswith("/why-not-connected"):  # page.js asks
            answer = Response(status_code=204)
            if lost_websocket == headers.get("host", ""):
                refused = _NO_WEBSOCKET, 426
        if refused:
            _log_once(refused[0])
            answer = PlainTextResponse(*refused) if is_http else WebSocketClose()
        await answer(scope, receive, send)

    return serve


@lru_cache(maxsize=64)
def _log_once(text: str) -> None:
    logging.getLogger(__name__).warning(text)


def admit_owner(app: ASGIApp) -> ASGIApp:
    """Trade the key in the printed address for a cookie, so that no copied link carries it."""

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        answer = app
        if scope["type"] == "http" and (key := hosting.owner_key()):
            query = HTTPConnection(scope).query_params
            if key.fits(query.get("key")):
                rest = urlencode([pair for pair in query.multi_items() if pair[0] != "key"])
                page = "./" + scope["path"].rpartition("/")[2]
                answer = RedirectResponse(f"{page}?{rest}" if rest else page, 303)
                secure = scope["scheme"] == "https"
                answer.set_cookie(*key, max_age=COOKIE_SECONDS, httponly=True, secure=secure)
            elif "key" in query:
                answer = PlainTextResponse(_WRONG_KEY, 403)
        await answer(scope, receive, send)

    return serve


def print_address() -> None:
    """In place of Streamlit's greeting, whose address lacks the key."""
    address, about = internals.address() + "/", "LED Lab is running. Ctrl+C stops it."
    if key := hosting.owner_key():
        address += f"?key={key.secret}"
        about += " This address leads to all your work, so keep it to yourself."
    print(f"\n  {about}\n\n  URL: {address}\n", flush=True)


def prepare_page(app: ASGIApp) -> ASGIApp:
    """Send the app's HTML page with the browser's cookie and with page.js.

    The cookie lasts as long as the work does: with a data folder, each visit renews it.
    """
    lifetime = f"; Max-Age={COOKIE_SECONDS}" if hosting.data_folder() else ""
    script = f'<script type="module">\n{PAGE_SCRIPT.read_text("utf-8")}</script>\n'.encode()

    async def serve(scope: Scope, receive: Receive, send: Send) -> None:
        if not _is_page(scope):
            await app(scope, receive, send)
            return
        value = HTTPConnection(scope).cookies.get(COOKIE, "")
        # Cookies ignore the port. Sending one again with no lifetime would cut short the one by
        # which another LED Lab on this computer finds the user's work.
        must_send = bool(lifetime) or not _COOKIE_VALUE.fullmatch(value)
        value = value if _COOKIE_VALUE.fullmatch(value) else new_cookie()
        secure = "; Secure" if scope["scheme"] == "https" else ""
        # Lax, not Strict: a teacher's link, opened from another site, must find the cookie.
        cookie = f"{COOKIE}={value}; Path=/; HttpOnly; SameSite=Lax{lifetime}{secure}"
        is_html = False

        async def send_prepared(message: Message) -> None:
            nonlocal is_html
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                if is_html := headers.get("content-type", "").startswith("text/html"):
                    del headers["content-length"]
                    if must_send:
                        headers.append("set-cookie", cookie)
                    headers["cache-control"] = "no-store"  # or a proxy could share one cookie
            elif is_html and not message.get("more_body"):
                message["body"] = message.get("body", b"") + script
            await send(message)

        for name in ("accept-encoding", "if-none-match", "if-modified-since"):
            del MutableHeaders(scope=scope)[name]  # so that the page comes whole and plain
        await app(scope, receive, send_prepared)

    return serve


def _is_page(scope: Scope) -> bool:
    """Not a download, which has a suffix; nor another site's form, which comes with no cookie."""
    if scope["type"] != "http" or scope["method"] != "GET" or Path(scope["path"]).suffix:
        return False
    return "text/html" in Headers(scope=scope).get("accept", "")
