"""Whether and where the server keeps its users' work."""

import os
import secrets
import shutil
import threading
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

import platformdirs
import streamlit as st

from ledcore.base.errors import InputError
from ledcore.files.sources import write_atomically

LOOPBACK = ("localhost", "127.0.0.1", "::1")


def is_personal() -> bool:
    """Whether the server is for this computer alone. One that has other names is behind a proxy."""
    names = st.get_option("server.allowedHosts") or st.get_option("server.corsAllowedOrigins")
    return st.get_option("server.address") in LOOPBACK and not names


def data_folder() -> Path | None:
    """None if work is kept in memory only, as it is for a class unless the teacher chooses."""
    chosen, keep = os.environ.get("LEDLAB_DATA_DIR"), os.environ.get("LEDLAB_KEEP")
    if keep == "0" or not (keep or chosen or is_personal()):
        return None
    if chosen:
        return Path(chosen).expanduser().absolute()
    return platformdirs.user_data_path("ledlab", appauthor=False)


def browser_folder(cookie: str | None) -> "Folder":
    """Named by a hash, so that a listing of the disk gives nobody a browser's cookie."""
    root = data_folder()
    if root is None or not cookie:
        return Folder(None)
    return Folder(root / "browsers" / sha256(cookie.encode()).hexdigest()[:32])


class Folder:
    """Files by relative path. Memory holds those that have no disk, or that the disk refused."""

    def __init__(self, path: Path | None) -> None:
        self.path = path
        self.lock = threading.RLock()  # Windows cannot replace a file that a thread is reading
        self._in_memory: dict[str, bytes] = {}

    @property
    def has_unsaved(self) -> bool:
        return self.path is not None and bool(self._in_memory)

    def read(self, name: str) -> bytes | None:
        """None if there is no such file."""
        with self.lock:
            data = self._in_memory.get(name)
            if data is None and self.path is not None and (self.path / name).is_file():
                return (self.path / name).read_bytes()
            return data

    def write(self, name: str, data: bytes) -> str | None:
        """Write atomically. If the disk refuses, hold the file in memory and return the reason."""
        with self.lock:
            self._in_memory.pop(name, None)
            try:
                if self.path is not None:
                    self.path.mkdir(mode=0o700, parents=True, exist_ok=True)
                    (self.path / name).parent.mkdir(exist_ok=True)
                    with write_atomically(self.path / name) as file:
                        file.write(data)
                    return None
                reason = None
            except (OSError, InputError) as error:
                reason = getattr(error.__cause__ or error, "strerror", None) or str(error)
            self._in_memory[name] = data
            return reason

    def sizes(self, pattern: str) -> dict[str, int]:
        """The bytes in each file whose path matches the glob `pattern`."""
        with self.lock:
            held = self._in_memory.items()
            sizes = {name: len(data) for name, data in held if Path(name).match(pattern)}
        if self.path is not None:
            for file in self.path.glob(pattern):
                name = file.relative_to(self.path).as_posix()
                if "/." not in f"/{name}":  # not one that is half written or half deleted
                    with suppress(OSError):  # a job may have just removed it
                        sizes.setdefault(name, file.stat().st_size)
        return sizes

    def remove(self, name: str) -> None:
        """Delete a file, or a subfolder with all that it holds. InputError if the disk refuses."""
        with self.lock:
            try:
                if self.path is not None and (target := self.path / name).is_dir():
                    # Renamed first, so that a crash leaves no half of it in the list.
                    shutil.rmtree(target.rename(self.path / f".{secrets.token_hex(8)}"))
                elif self.path is not None and target.exists():
                    target.unlink()
            except OSError as error:
                raise InputError(f"A kept file cannot be deleted: {error.strerror}.") from error
            for held in self._in_memory.copy():
                if held == name or held.startswith(f"{name}/"):
                    del self._in_memory[held]
