"""One file: a path or an upload, read within the limits, or a path written atomically."""

import bz2
import gzip
import io
import lzma
import os
import re
import secrets
import shutil
import zlib
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import IO, TypeAlias

from ledcore.base import limits
from ledcore.base.errors import InputError
from ledcore.base.messages import Message
from ledcore.base.wording import quoted


@dataclass(frozen=True)
class Upload:
    """A file held in memory. In a folder upload, `name` is its relative path."""

    name: str
    data: bytes = field(repr=False)
    notes: tuple[str, ...] = ()  # on how it was chosen


File: TypeAlias = str | os.PathLike[str] | Upload
Source: TypeAlias = File | Sequence[Upload]

_COMPRESSIONS = {rb"\x1f\x8b": gzip.open, rb"BZh\d1AY&SY": bz2.open, rb"\xfd7zXZ\0": lzma.open}
# Those that programs write today, the likeliest first. A user chooses among them.
# Kept work 1 was guessed among the same, and its upgrade needs just these.
ENCODINGS = [
    *("UTF-8", "Windows-1252", "UTF-16", "Windows-1250", "Windows-1251", "Windows-1253"),
    *("Windows-1254", "Windows-1255", "Windows-1256", "KOI8-R", "CP874", "CP932", "EUC-JP"),
    *("GB18030", "Big5", "CP949"),
]
# Baltic would make Zoë Zoė. Thai scores best on digits, so it would take most tables of numbers.
_NEVER_GUESSED = ("cp1257", "iso-8859-13", "cp874", "tis-620")


def is_folder(source: Source) -> bool:
    if isinstance(source, str | os.PathLike):
        return Path(source).is_dir()
    return not isinstance(source, Upload)


def source_name(source: Source) -> str:
    """What to call `source` in a message."""
    if isinstance(source, Upload):
        return source.name
    if isinstance(source, str | os.PathLike):
        return os.fsencode(Path(source).absolute().name).decode(errors="replace")
    return source[0].name.split("/")[0] if source and "/" in source[0].name else "The folder"


def open_file(source: Source) -> IO[bytes]:
    """One file, to be read in binary; always seekable."""
    if isinstance(source, Upload):
        return io.BytesIO(source.data)
    if not isinstance(source, str | os.PathLike) or is_folder(source):
        raise InputError(f"{source_name(source)} is a folder, but one file is needed here.")
    try:
        return Path(source).open("rb")
    except OSError as error:
        raise InputError(f"Cannot open {source}: {error.strerror}.") from error


@contextmanager
def open_unzipped(source: Source) -> Iterator[IO[bytes]]:
    """One file, unpacked as it is read if it is gzip, bzip2 or xz."""
    name = source_name(source)
    with open_file(source) as file:
        if not file.seekable():
            raise InputError(f"{name} is a pipe. Save it as a file first.")
        start = file.read(10)
        file.seek(0)
        unpack = next((f for magic, f in _COMPRESSIONS.items() if re.match(magic, start)), None)
        if unpack is None:
            yield file
            return
        try:
            yield unpack(file)  # type: ignore[operator]
        except (OSError, EOFError, zlib.error, lzma.LZMAError) as error:
            message = f"{name} is a damaged or incomplete compressed file. Pack it again."
            raise InputError(message) from error


def read_file(source: Source) -> Upload:
    """The whole of one file, unpacked."""
    name = source_name(source)
    with open_unzipped(source) as file:
        # Seeking measures a compressed stream without keeping it.
        if isinstance(file, gzip.GzipFile | bz2.BZ2File | lzma.LZMAFile):
            size = file.seek(limits.MAX_FILE_BYTES + 1)
        else:
            size = file.seek(0, os.SEEK_END)
        limits.check_limit(name, size, limits.MAX_FILE_BYTES, "bytes")
        file.seek(0)
        return Upload(name, file.read(size), source.notes if isinstance(source, Upload) else ())


def decoded(
    data: bytes,
    encoding: str | None = None,
    among: Sequence[str] | None = None,
    code_page: str | None = None,
) -> tuple[str, str]:
    """The text in `data`, with U+FFFD for bytes that do not fit, and its encoding.

    `code_page` is the encoding of the data that this goes with, as a batch goes with a model's.
    One computer writes Unicode or its one code page, so no other is guessed.
    """
    if not encoding and not data.isascii():  # ASCII needs no guess, and chardet is not loaded
        import chardet

        # With the encodings of the past to choose from, twice as many short files are misread.
        era = chardet.EncodingEra.ALL if among else chardet.EncodingEra.MODERN_WEB
        encoding = chardet.detect(
            data,
            encoding_era=era,
            include_encodings=among,
            exclude_encodings=_NEVER_GUESSED,
            max_bytes=len(data) + 1,  # the first accent may come late
        )["encoding"]
        if encoding and code_page and not (is_unicode(encoding) or is_unicode(code_page)):
            encoding = code_page
    encoding = encoding or "utf-8"
    try:
        return data.decode(encoding, "replace").removeprefix("\ufeff"), encoding
    except (LookupError, UnicodeError) as error:
        text = f"There is no encoding {quoted(encoding)}. Try utf-8, cp1252, cp1251 or gbk."
        raise InputError(text, options=("encoding",)) from error


def decode(data: bytes, encoding: str | None = None) -> str:
    return decoded(data, encoding)[0]


def noted_text(
    data: bytes, what: str, chosen: str | None, code_page: str | None = None
) -> tuple[str, str, list[str]]:
    """`decoded`, with a note on `what` if its encoding was a guess."""
    text, encoding = decoded(data, chosen, code_page=code_page)
    return text, encoding, [] if chosen else encoding_notes(what, encoding, text)


def is_unicode(encoding: str) -> bool:
    return encoding.upper().startswith("UTF")


def encoding_notes(what: str, encoding: str, text: str) -> list[str]:
    """Name a guessed encoding, with a stretch of `text` by which to judge it. Unicode is sure."""
    if is_unicode(encoding):
        return []
    example = re.search(r"[^\0-\x7f][^\r\n]{0,20}", text)
    shown = ""
    if example:
        word = re.split(r"\W", text[max(example.start() - 20, 0) : example.start()])[-1]
        shown = f", as in {quoted(word + example[0])}"
    text = f"Read {what} as {encoding}{shown}. If that looks wrong, choose the encoding."
    return [Message(text, options=("encoding",))]


def with_plain_line_ends(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def is_binary(text: str) -> bool:
    """Whether decoded bytes were no text at all. A stray control character does not count."""
    start = text[:2000]
    return sum(c < "\t" or "\x0e" <= c < "\x1b" for c in start) > 2 + len(start) // 50


@contextmanager
def write_atomically(path: str | os.PathLike[str]) -> Iterator[IO[bytes]]:
    """A binary file that takes the place of `path` only once it is complete and on disk."""
    if Path(path).is_char_device() or Path(path).is_fifo():  # such as /dev/stdout
        with Path(path).open("wb") as stream:
            yield stream
        return
    target = Path(path).resolve()
    draft = target.parent / f".{secrets.token_hex(8)}.part"
    try:
        with draft.open("xb") as file:
            if target.is_file():
                shutil.copymode(target, draft)
            yield file
            file.flush()
            os.fsync(file.fileno())
        draft.replace(target)
    except OSError as error:
        raise InputError(f"Cannot write {path}: {error.strerror or error}.") from error
    finally:
        if draft.exists():
            draft.unlink()
