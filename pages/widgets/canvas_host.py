"""A canvas on a page."""

from collections.abc import Callable, Mapping
from functools import cache
from hashlib import sha256
from typing import Any

import msgspec
import streamlit as st

from ledlab.pictures.canvas import WEB, Event, deliver, last_number, stamp_of, styles, to_json
from pages.server import internals

_UNDER_THE_BAR = ":host { --bar-height: 3.75rem }"  # what sticks to the top stays beneath the bar


def show_canvas(
    name: str,
    data: msgspec.Struct,
    *,
    key: str,
    revision: object = None,
    on: Mapping[type[Event], Callable[[Any], object]] | None = None,
) -> None:
    """Draw `data` with `web/<name>/main.js`, and give each event to its handler in `on`.

    `revision` is anything whose `repr` changes when Python replaces what the user edits or points
    at. The canvas then starts afresh from `data`, and events about the old revision are dropped.
    Handlers run before the page's next run, as a widget's callback does.
    """
    stamp = stamp_of(revision)
    counter = f"{key}/delivered"

    def receive() -> None:
        outbox = st.session_state[key].get("outbox")
        deliver(outbox, on or {}, stamp, after=st.session_state.get(counter, 0))

    envelope = {"revision": stamp, "data": msgspec.json.decode(to_json(data))}
    state = _component(name)(key=key, data=envelope, on_outbox_change=receive)
    st.session_state[counter] = last_number(state.get("outbox"))


def _component(name: str) -> Callable[..., Any]:
    folder = internals.serve_folder(f"web{_version()}", WEB)  # an inline script has no imports
    script = f"""
        const load = (path) => import(new URL(`{folder}/${{path}}`, location.href));
        const [shared, main] = await Promise.all(["shared/canvas.js", "{name}/main.js"].map(load));
        export default shared.component("{name}", main.default);
    """
    title = "ledlab_" + name.replace("/", "_")
    return st.components.v2.component(title, js=script, css=styles(name) + _UNDER_THE_BAR)


@cache
def _version() -> str:
    """Part of every module's URL, so that a browser never keeps modules of another release."""
    sources = b"".join(path.read_bytes() for path in sorted(WEB.rglob("*.js")))
    return sha256(sources).hexdigest()[:12]
