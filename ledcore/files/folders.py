"""The files in a folder, a folder upload or a ZIP, all listed the same way."""

import os
import re
import struct
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice
from pathlib import Path, PurePosixPath

from ledcore.base import limits
from ledcore.base.errors import InputError
from ledcore.base.wording import listed, quoted
from ledcore.files import sources
from ledcore.files.archives import open_archive, read_entry
from ledcore.files.sources import Source, Upload, is_folder, open_file, read_file, source_name

_CLUTTER = {"__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r", "@eadir"}
_PAPERWORK = re.compile(r"(?i)(readme|licen[cs]e|credits|copying)(\.\w+)?")
_NAME_IS_UTF8, _UNICODE_NAME = 0x800, 0x7075  # a flag and an extra field of a ZIP's entry
# Without saying so, macOS writes names in UTF-8, and Windows in its DOS or East Asian code page.
# With Big5 to choose from, Western names such as “Bután” are taken for Chinese.
_NAME_ENCODINGS = ("utf-8", "cp850", "cp932", "gb2312", "euc-kr")


@dataclass(frozen=True)
class Member:
    """A file in a collection. `path` is only ever a name: nothing is written by it."""

    path: str
    size: int
    read: Callable[[], bytes]
    notes: tuple[str, ...] = ()  # on how its name was read

    @property
    def suffix(self) -> str:
        return PurePosixPath(self.path).suffix.lower()

    @property
    def is_paperwork(self) -> bool:
        return bool(_PAPERWORK.fullmatch(PurePosixPath(self.path).name))

    def taken_from(self, members: list["Member"]) -> Upload:
        """This file on its own, with a note on the other `members`."""
        others = [other.path for other in members if other is not self and not other.is_paperwork]
        notes = (f"Read {quoted(self.path)}, not {listed(others)}.",) if others else ()
        return Upload(PurePosixPath(self.path).name, self.read(), self.notes + notes)


@contextmanager
def open_folder(source: Source, encoding: str | None = None) -> Iterator[list[Member]]:
    """The files of a folder or ZIP, sorted by path, without hidden and system files."""
    name = source_name(source)
    if not is_folder(source):
        with open_file(source) as file, open_archive(file, name) as archive:
            yield _tidied(_in_archive(archive, encoding), name)
    elif isinstance(source, str | os.PathLike):
        yield _tidied(_on_disk(Path(source)), name)
    elif not isinstance(source, Upload):
        members = (Member(up.name, len(up.data), partial(bytes, up.data)) for up in source)
        yield _tidied(members, name)


def only_file(source: Source) -> Upload:
    """The one file that a ZIP wraps."""
    with open_folder(source) as members:
        files = [member for member in members if not member.is_paperwork]
        if len(files) != 1:
            held = listed([member.path for member in members], 3) or "nothing"
            raise InputError(f"{source_name(source)} holds {held}. Give one table.")
        return read_file(Upload(PurePosixPath(files[0].path).name, files[0].read()))


def _is_clutter(part: str) -> bool:
    return part.startswith((".", "~$")) or part.lower() in _CLUTTER


def _tidied(members: Iterable[Member], name: str) -> list[Member]:
    def visible() -> Iterator[Member]:
        for member in members:
            path = unicodedata.normalize("NFC", member.path)
            parts = [part for part in re.split(r"[/\\]", path) if part not in ("", ".", "..")]
            if parts and not any(map(_is_clutter, parts)):
                yield replace(member, path="/".join(parts))

    kept = list(islice(visible(), limits.MAX_FILES + 1))
    limits.check_limit(name, len(kept), limits.MAX_FILES, "files")
    return sorted(kept, key=lambda member: member.path.split("/"))


def _in_archive(archive: zipfile.ZipFile, encoding: str | None) -> Iterator[Member]:
    declared = {entry: _declared_name(entry) for entry in archive.infolist()}
    raw = {e: e.orig_filename.encode("cp437") for e, name in declared.items() if name is None}
    parts = b" ".join(dict.fromkeys(part for name in raw.values() for part in name.split(b"/")))
    text, used = sources.decoded(parts, among=_NAME_ENCODINGS, code_page=encoding)
    notes = (
        () if used == encoding else tuple(sources.encoding_notes("the files' names", used, text))
    )
    for entry, path in declared.items():
        if path is None:
            path = sources.decode(raw[entry], used)
            if "/" in path:  # then a backslash is half of a character in another encoding
                path = path.replace("\\", "_")
        if not path.endswith(("/", "\\")):
            read = partial(read_entry, archive, entry, "The file")
            yield Member(path, entry.file_size, read, notes)


def _declared_name(entry: zipfile.ZipInfo) -> str | None:
    """An entry's name, unless it is in an encoding that the archive does not state."""
    name, extra = entry.orig_filename, entry.extra
    if entry.flag_bits & _NAME_IS_UTF8:
        return name
    while len(extra) >= 4:
        kind, size = struct.unpack_from("<HH", extra)
        content, extra = extra[4 : 4 + size], extra[4 + size :]
        checksum = struct.pack("<I", zlib.crc32(name.encode("cp437")))
        if kind == _UNICODE_NAME and content[1:5] == checksum:
            return content[5:].decode(errors="replace")
    return name if name.isascii() else None


def _on_disk(root: Path) -> Iterator[Member]:
    def refuse(error: OSError) -> None:
        raise InputError(f"Cannot open {error.filename}: {error.strerror}.") from error

    for folder, subfolders, names in os.walk(root, onerror=refuse, followlinks=True):
        here = Path(folder)
        above = {here.resolve(), *(parent.resolve() for parent in here.parents)}
        subfolders[:] = [
            name
            for name in subfolders
            if not _is_clutter(name) and (here / name).resolve() not in above  # a link may loop
        ]
        for file in (here / name for name in names):
            path = os.fsencode(file.relative_to(root)).decode(errors="replace")
            yield Member(path, file.stat().st_size if file.is_file() else 0, partial(_read, file))


def _read(file: Path) -> bytes:
    if not file.is_file():
        raise InputError("It is a broken link, or not a regular file.")
    return read_file(file).data
