"""ZIP archives, read in memory and within the limits. No entry is ever written to disk."""

import io
import math
import os
import re
import struct
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from tokenize import TokenError
from typing import IO, Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from ledcore.base import limits
from ledcore.base.errors import InputError
from ledcore.files.sources import Source, Upload, read_file

NPY_MAGIC = b"\x93NUMPY"
ZIP_MAGIC = (b"PK\x03\x04", b"PK\x05\x06")
_DIRECTORY_RECORD = b"PK\x01\x02"
_BLOCK = 1 << 22
# What `zipfile` and NumPy's header parser raise on damaged bytes.
_DAMAGE = (
    *(zipfile.BadZipFile, zlib.error, struct.error, EOFError, OSError, NotImplementedError),
    *(ValueError, OverflowError, KeyError, TypeError, SyntaxError, TokenError),
)


@contextmanager
def damage_reported(name: str, *also: type[Exception]) -> Iterator[None]:
    """Turn the errors of reading a broken archive into one plain message."""
    damage: tuple[type[Exception], ...] = (*_DAMAGE, *also)
    try:
        yield
    except InputError:
        raise
    except damage as error:
        raise InputError(f"{name} is damaged or incomplete. Save or copy it again.") from error


def open_archive(file: IO[bytes], name: str, *, max_bytes: int | None = None) -> zipfile.ZipFile:
    """Open a ZIP whose size, entry count and packing are all acceptable."""
    # macOS adds a hidden twin for each file, and folders have entries too.
    limits.check_limit(name, math.ceil(_count_records(file) / 3), limits.MAX_FILES, "files")
    with damage_reported(name):
        archive = zipfile.ZipFile(file)
    entries = archive.infolist()
    unpacked = sum(entry.file_size for entry in entries)
    limits.check_limit(name, unpacked, max_bytes or limits.MAX_UNPACKED_BYTES, "bytes unpacked")
    if any(entry.flag_bits & 1 for entry in entries):
        raise InputError(f"{name} is protected by a password. Pack it again without one.")
    # Python unpacks the other methods with no bound on the output.
    if {entry.compress_type for entry in entries} - {zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED}:
        raise InputError(f"{name} uses an unusual compression. Pack it again with Deflate.")
    return archive


def as_archive(upload: Upload) -> zipfile.ZipFile | None:
    is_zip = upload.data.startswith(ZIP_MAGIC)
    return open_archive(io.BytesIO(upload.data), upload.name) if is_zip else None


def _count_records(file: IO[bytes]) -> int:
    """About how many entries the directory at the end lists, before `zipfile` builds them all."""
    file.seek(max(0, file.seek(0, os.SEEK_END) - 16 * _BLOCK))
    return sum(block.count(_DIRECTORY_RECORD) for block in iter(lambda: file.read(_BLOCK), b""))


def read_entry(archive: zipfile.ZipFile, entry: zipfile.ZipInfo, name: str) -> bytes:
    """One entry's bytes: never more than it declares."""
    limits.check_limit(name, entry.file_size, limits.MAX_FILE_BYTES, "bytes")
    with damage_reported(name), archive.open(entry) as file:
        return file.read(entry.file_size)


def qiime_entry(archive: zipfile.ZipFile) -> zipfile.ZipInfo | None:
    """The data file of a QIIME 2 artifact (.qza), which otherwise holds its history."""
    if not any(re.fullmatch(r"[^/]+/metadata\.yaml", name) for name in archive.namelist()):
        return None
    data = [e for e in archive.infolist() if re.fullmatch(r"[^/]+/data/[^/]+", e.filename)]
    return data[0] if len(data) == 1 else None


def unwrapped(source: Source) -> Upload:
    """The whole of one file, unpacked, or the data file inside a .qza, under the outer name."""
    upload = read_file(source)
    if (archive := as_archive(upload)) and (entry := qiime_entry(archive)):
        return Upload(upload.name, read_entry(archive, entry, upload.name), upload.notes)
    return upload


def read_array(
    archive: zipfile.ZipFile, entry_name: str, name: str, *, max_cells: int | None = None
) -> NDArray[Any]:
    """A .npy entry of an archive."""
    with damage_reported(name), archive.open(entry_name) as file:
        return read_npy(file, archive.getinfo(entry_name).file_size, name, max_cells=max_cells)


def read_npy(file: IO[bytes], size: int, name: str, *, max_cells: int | None) -> NDArray[Any]:
    """An array whose header must agree with the file's `size` before any memory is set aside."""
    with damage_reported(name):
        is_short = npy.read_magic(file) == (1, 0)
        read_header = npy.read_array_header_1_0 if is_short else npy.read_array_header_2_0
        shape, _, dtype = read_header(file)
        if dtype.hasobject:
            raise InputError(
                f"{name} holds pickled Python objects, which are unsafe to open. "
                "Save numbers as a numeric array, and labels with `.astype(str)`."
            )
        cells = math.prod(shape)
        limits.check_limit(name, cells, max_cells or cells, "cells")
        if cells * dtype.itemsize != size - file.tell() or not dtype.itemsize:
            raise ValueError("the header disagrees with the size")
        file.seek(0)
        array = npy.read_array(file, allow_pickle=False)
    return np.asarray(array, dtype=dtype.newbyteorder("="))
