"""All that LED Lab takes from Streamlit's private modules. Check it when Streamlit is upgraded.

Only style.css and page.js know more of it: the names that it gives to the parts of its page.
"""

from collections.abc import Iterable
from pathlib import Path
from typing import cast

from streamlit import get_option, runtime
from streamlit.components.v1 import declare_component
from streamlit.delta_generator import DeltaGenerator as DeltaGenerator
from streamlit.proto.BackMsg_pb2 import BackMsg as BackMsg  # the benchmarks play a browser
from streamlit.proto.ForwardMsg_pb2 import ForwardMsg as ForwardMsg
from streamlit.runtime.memory_uploaded_file_manager import MemoryUploadedFileManager
from streamlit.runtime.scriptrunner import get_script_run_ctx
from streamlit.web.server import server_util

WEBSOCKET_PATH = "/_stcore/stream"


def address() -> str:
    """The app's URL, with the port that the server has found free."""
    return server_util.get_url(get_option("browser.serverAddress"))


def serve_folder(name: str, folder: Path) -> str:
    """Serve its files, as Streamlit does a v1 component's. Returns their relative address."""
    return f"component/{declare_component(name, path=folder).name}"


def session_id() -> str | None:
    """The session whose page is running on this thread."""
    context = get_script_run_ctx(suppress_warning=True)
    return context.session_id if context else None


def is_connected(session: str) -> bool:
    return runtime.get_instance().is_active_session(session)


def close_session(session: str) -> None:
    """Call this on the server's event loop only."""
    runtime.get_instance().close_session(session)


def drop_uploads(file_ids: Iterable[str]) -> None:
    """Free these files. Streamlit keeps even those of an uploader that has left the page."""
    if context := get_script_run_ctx():
        files = cast(MemoryUploadedFileManager, context.uploaded_file_mgr)
        for file_id in file_ids:
            files.remove_file(context.session_id, file_id)


def drop_finished_downloads() -> None:
    runtime.get_instance().media_file_mgr.remove_orphaned_files()
