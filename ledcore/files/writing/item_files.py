"""Items that are not in a table: lines of svmlight or fastText, arrays, and a folder's files.

Each function takes the items' places in the file. A new label is copied from the item `donors`
names, so that it keeps the file's spelling and type.
"""

import io
import re
import zipfile
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any

import numpy as np
from scipy import sparse

from ledcore.base.errors import InputError
from ledcore.dataset import Dataset, origin_of
from ledcore.files.archives import as_archive, read_array
from ledcore.files.datasets.matrices import ARRAY_NAMES
from ledcore.files.folders import open_folder
from ledcore.files.sources import Upload
from ledcore.files.writing.edits import NoRoom
from ledcore.files.writing.text_files import SourceText

_PREFIXED_LABELS = re.compile(r"(?<!\S)__label__\S+(?:[ \t]+__label__\S+)*")
_SVMLIGHT_LABEL = re.compile(r"^[^\s:]+(?=[ \t])")
_NO_FOLDER_NAME = re.compile(r'[\\/:*?"<>|\x00-\x1f]|^[.\s]|[.\s]$|^$')


def edited_lines(source: SourceText, donors: Mapping[int, int], gone: Collection[int]) -> Upload:
    lines = dict(enumerate(source.lines(), 1))
    pattern = _PREFIXED_LABELS if _PREFIXED_LABELS.search(source.text) else _SVMLIGHT_LABEL
    labels = {n: pattern.findall(lines[donor].lstrip())[0] for n, donor in donors.items()}
    for number, label in labels.items():
        before, *after = pattern.split(lines[number].lstrip())
        lines[number] = before + label + "".join(after) if after else f"{label} {before}"
    return source.replaced("".join(line for n, line in lines.items() if n not in gone))


def edited_arrays(
    file: Upload, size: int, donors: Mapping[int, int], gone: Collection[int]
) -> Upload:
    """A .npy or .npz file of `size` items, by their rows from 0."""
    kept, output = [row for row in range(size) if row not in gone], io.BytesIO()
    if (archive := as_archive(file)) is None:
        np.save(output, np.load(io.BytesIO(file.data), allow_pickle=False)[kept])
        return Upload(file.name, output.getvalue())
    arrays: dict[str, Any] = {}
    for entry in archive.namelist():
        arrays[entry.removesuffix(".npy")] = read_array(archive, entry, file.name)
    matrix_parts = {}
    if {"data", "shape"} <= arrays.keys():
        arrays.setdefault("format", np.array("csr"))  # as the reader takes it
        np.savez(whole := io.BytesIO(), **arrays)
        matrix = sparse.load_npz(io.BytesIO(whole.getvalue()))
        sparse.save_npz(packed := io.BytesIO(), matrix.tocsr()[kept].asformat(matrix.format))
        matrix_parts = dict(np.load(io.BytesIO(packed.getvalue())))
    for key, array in arrays.items():
        if array.shape[:1] == (size,) and key.lower() not in ARRAY_NAMES["bin names"]:
            is_labels = key.lower() in ARRAY_NAMES["labels"]
            arrays[key] = array[[donors.get(row, row) for row in kept] if is_labels else kept]
    np.savez_compressed(output, **arrays | matrix_parts)
    return Upload(file.name, output.getvalue())


def moved_files(
    dataset: Dataset, labels: Mapping[int, str], gone: Collection[str], *, items_only: bool
) -> Iterator[Upload]:
    """The folder's files but those `gone`, each relabelled one in the folder of its new class."""
    origin, moves = origin_of(dataset), {}
    donors = {label: row for row, label in enumerate(dataset.labels) if label}
    for row, label in labels.items():
        if label in donors:
            label = origin.places[donors[label]].split("/")[_class_level(dataset, donors[label])]
        elif _NO_FOLDER_NAME.search(label):
            raise NoRoom
        parts, level = origin.places[row].split("/"), _class_level(dataset, row)
        below = parts[level + 1 :] if dataset.labels[row] else parts[level:]
        moves[origin.places[row]] = [*parts[:level], label, *below]
    items = set(origin.places)
    with open_folder(origin.source, origin.options.get("encoding")) as members:
        taken = {member.path.casefold() for member in members}
        for member in members:
            path = PurePosixPath(*moves.get(member.path, [member.path]))
            wanted, number = path, 1
            while member.path in moves and str(path).casefold() in taken:
                path = wanted.with_stem(f"{wanted.stem} ({(number := number + 1)})")
            taken.add(str(path).casefold())
            if member.path not in gone and (member.path in items or not items_only):
                with suppress(InputError):  # it could not be read before either, and was listed
                    yield Upload(str(path), member.read())


def _class_level(dataset: Dataset, row: int) -> int:
    """Which part of an item's path is its class; with no label, that of its file name."""
    parts = [part.strip().casefold() for part in origin_of(dataset).places[row].split("/")]
    wrapping, label = len(parts) - len(dataset.ids[row].split("/")), dataset.labels[row].casefold()
    levels = [at for at in range(wrapping, len(parts) - 1) if parts[at] == label]
    is_under_split = dataset.is_test is not None and len(levels) > 1  # train/train/bus.jpg
    return levels[is_under_split] if levels else len(parts) - 1


def zipped(files: Iterable[Upload]) -> bytes:
    output = io.BytesIO()
    with zipfile.ZipFile(output, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for file in files:
            archive.writestr(file.name, file.data)
    return output.getvalue()
