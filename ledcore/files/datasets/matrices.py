"""Histograms or vectors from the files that programs write: .npy, .npz and svmlight."""

import io
import re
import zipfile
from collections.abc import Callable
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from ledcore.base import limits
from ledcore.base.arrays import Matrix
from ledcore.base.errors import InputError
from ledcore.base.messages import Message
from ledcore.base.wording import listed, quoted
from ledcore.dataset import UNLABELLED, Dataset, Origin, as_groups, as_name, check_shape, origin_of
from ledcore.files.archives import damage_reported, read_array, read_npy
from ledcore.files.datasets.item_values import Values, finished, look_like_vectors, with_numbers
from ledcore.files.sources import Upload, decode, noted_text
from ledcore.files.tables.cells import PLAIN_NUMBER

SVMLIGHT_SUFFIXES = (".svm", ".svmlight", ".libsvm")
_SVMLIGHT_ROW = re.compile(rf"[^\s:;]+(?:[ \t]+qid:\d+)?(?:[ \t]+\d+:{PLAIN_NUMBER})++\s*(?:#.*)?")
ARRAY_NAMES = {
    "counts": ["x", "counts", "data", "features", "arr_0"],
    "vectors": ["vectors", "embeddings", "embedding"],
    "texts": ["texts", "text"],
    "groups": ["groups"],
    "labels": ["y", "labels", "label", "target", "arr_1"],
    "ids": ["ids", "filenames", "paths"],
    "bin names": ["bin_names", "feature_names", "vocabulary"],
}


def is_npz(archive: zipfile.ZipFile) -> bool:
    entries = archive.namelist()
    return bool(entries) and all(name.endswith(".npy") for name in entries)


def read_npz(
    archive: zipfile.ZipFile, name: str, values: Values | None, chosen: str | None
) -> Dataset:
    """Arrays `X` and `y`, or what `scipy.sparse.save_npz` writes, with or without a `y`."""
    entries = {entry.removesuffix(".npy").lower(): entry for entry in archive.namelist()}
    unused, notes = dict(entries), list[str]()

    def load(key: str) -> NDArray[Any]:
        unused.pop(key, None)
        return read_array(archive, entries[key], name, max_cells=limits.MAX_CELLS)

    def find(role: str) -> str | None:
        return next((key for key in ARRAY_NAMES[role] if key in entries), None)

    def texts(role: str, length: int) -> list[str] | None:
        if (key := find(role)) is None:
            return None
        array = load(key)
        if array.dtype.kind == "S":
            distinct = b"\n".join(dict.fromkeys(array.ravel().tolist()))
            _, encoding, guessed = noted_text(distinct, f"the {role}", chosen)
            notes.extend(guessed)
            array = np.char.decode(array, encoding, "replace")
        return _as_texts(array, length, f"The {role} in {name}")

    if {"data", "shape"} <= entries.keys():
        counts = _sparse(load, set(entries), name)
    elif not find("counts") and (key := find("vectors")):
        counts, values = load(key), values or "vectors"
    elif key := find("counts") or (min(entries) if len(entries) == 1 else None):
        counts = load(key)
    else:
        found = listed([entry.removesuffix(".npy") for entry in entries.values()])
        raise InputError(f"{name} has {found}, but no X. Save it with np.savez(file, X=X, y=y).")
    dataset = _numbered(name, counts)
    rows, bins = counts.shape
    ids, labels, groups = (texts(role, rows) for role in ("ids", "labels", "groups"))
    dataset = replace(
        dataset,
        ids=ids or dataset.ids,
        labels=np.array(labels, dtype=object) if labels else dataset.labels,
        groups=as_groups(groups) if groups else None,
        bin_names=texts("bin names", bins) or dataset.bin_names,
        origin=replace(origin_of(dataset), has_ids=bool(ids)),
    )
    if values == "vectors" or (not values and look_like_vectors(counts)):
        dataset = replace(dataset, texts=texts("texts", rows))
    if arrays := [entry.removesuffix(".npy") for key, entry in unused.items() if key[:1] != "_"]:
        notes.append(f"Arrays not used: {listed(arrays)}.")
    dataset.notes.extend(notes)
    return finished(*with_numbers(dataset, counts, values, lambda row: f"row {row + 1:,}"))


def read_bare_array(upload: Upload, values: Values | None) -> Dataset:
    """A .npy file: vectors, unless it holds whole counts or rows that add up to one."""
    size, name = len(upload.data), upload.name
    matrix = read_npy(io.BytesIO(upload.data), size, name, max_cells=limits.MAX_CELLS)
    dataset = _numbered(name, matrix)
    if not values and matrix.dtype.kind == "f":
        head = np.nan_to_num(matrix[:1000].astype(np.float64), posinf=0, neginf=0)
        if (head % 1).any() and not np.allclose(np.abs(head).sum(axis=1), 1, atol=1e-3):
            values = "vectors"
            text = "The numbers were read as vectors, not counts."
            dataset.notes.append(Message(text, options=("values",)))
    return finished(*with_numbers(dataset, matrix, values, lambda row: f"row {row + 1:,}"))


def _numbered(name: str, matrix: Matrix) -> Dataset:
    """A dataset with numbered items and bins and no labels, to be filled in."""
    if matrix.ndim != 2 or matrix.dtype.kind not in "fiub":
        raise InputError(f"{name} must hold a table of numbers, with one row per item.")
    rows, bins = matrix.shape
    _check_shape(name, rows, bins)
    numbers = list(range(1, rows + 1))
    return Dataset(
        name,
        "histograms",
        list(map(str, numbers)),
        np.full(rows, UNLABELLED, dtype=object),
        bin_names=list(map(str, range(bins))),
        origin=Origin("arrays", numbers, list(range(rows)), rows),
    )


def _check_shape(name: str, rows: int, bins: int) -> None:
    check_shape(name, rows, bins)
    if bins < 2:
        raise InputError(f"{name} has fewer than two bins. A histogram needs at least two.")


def _sparse(load: Callable[[str], NDArray[Any]], keys: set[str], name: str) -> Matrix:
    """Not `load_npz`, which neither bounds the shape nor checks the indices."""
    with damage_reported(name):
        rows, bins = map(int, load("shape"))
        _check_shape(name, rows, bins)
        layout = load("format").astype(str).item() if "format" in keys else "csr"
        data = load("data")
        if layout not in ("csr", "csc", "coo") or data.dtype.kind not in "fiub":
            raise InputError(
                f"{name} must hold real numbers in CSR, CSC or COO form. Use .tocsr()."
            )
        if rows > 1000 + 10 * data.size:  # listing them all would take far more than the file
            raise InputError(f"Nearly all of the {rows:,} rows in {name} are empty. Delete those.")
        data = data.astype(np.float64, copy=False)
        if layout == "coo":
            places = load("coords") if "coords" in keys else (load("row"), load("col"))
            return sparse.coo_array((data, tuple(places)), (rows, bins)).tocsr()
        build = sparse.csr_array if layout == "csr" else sparse.csc_array
        starts = load("indptr")
        matrix = build((data, load("indices"), starts), (rows, bins))
        matrix.check_format(full_check=True)
        if (np.diff(starts.astype(np.int64)) < 0).any():  # SciPy skips this for an empty matrix
            raise ValueError("row starts must not fall")
        return matrix.tocsr()


def _as_texts(array: NDArray[Any], length: int, what: str) -> list[str]:
    if array.shape not in ((length,), (length, 1)) or array.dtype.kind not in "fiubU":
        raise InputError(f"{what} must be {length:,} texts or numbers, not of shape {array.shape}.")
    if array.dtype.kind == "U" and (array.ravel().view(np.uint32) > 0x10FFFF).any():
        raise InputError(f"{what} are damaged. Save the file again.")
    return [as_name(value).encode(errors="replace").decode() for value in array.ravel().tolist()]


def is_svmlight(upload: Upload) -> bool:
    """By its name, or by rows such as `+1 3:2 17:1`."""
    if upload.name.lower().removesuffix(".gz").endswith(SVMLIGHT_SUFFIXES):
        return True
    lines = decode(upload.data[:200_000]).splitlines()
    rows = [line for line in lines if line.strip() and not line.startswith("#")][:20]
    fitting = [row for row in rows if _SVMLIGHT_ROW.fullmatch(row)]
    # With one colon a row, it is more likely a table that ends in a time of day.
    return 2 * len(fitting) > len(rows) and any(row.count(":") > 1 for row in fitting)


def read_svmlight(upload: Upload, values: Values | None, chosen: str | None) -> Dataset:
    """Rows of `label bin:count …`. Labels stay as spelled, and bins keep the file's numbers."""
    name = upload.name
    limits.check_limit(name, upload.data.count(b"\n") - 1, limits.MAX_ROWS, "rows")
    limits.check_limit(name, upload.data.count(b":"), limits.MAX_CELLS, "counts")
    labels, rows, numbers = [], [], []
    text, encoding, notes = noted_text(upload.data, name, chosen)
    for number, line in enumerate(io.StringIO(text, newline=None), 1):
        if fields := line.partition("#")[0].split(None, 1):
            has_label = ":" not in fields[0]
            labels.append(fields[0] if has_label else UNLABELLED)
            rows.append(f"0 {' '.join(fields[has_label:]).strip()}\n".encode())
            numbers.append(number)
    if not rows:
        raise InputError(f"{name} is empty. Export or save it again.")
    counts = _parse_svmlight(rows, numbers, name)
    first_bin = int(counts.indices.min(initial=1) > 0)
    _check_shape(name, len(rows), counts.shape[1] - first_bin)
    matrix = sparse.csr_array(counts[:, first_bin:])
    dataset = _numbered(name, matrix)
    dataset = replace(
        dataset,
        labels=np.array(labels, dtype=object),
        bin_names=[str(number) for number in range(first_bin, counts.shape[1])],
        notes=notes,
        origin=replace(
            origin_of(dataset), form="lines", places=numbers, layout={"encoding": encoding}
        ),
    )
    return finished(*with_numbers(dataset, matrix, values, lambda row: f"line {numbers[row]:,}"))


def _parse_svmlight(rows: list[bytes], numbers: list[int], name: str) -> Matrix:
    from sklearn.datasets import load_svmlight_file

    try:
        return load_svmlight_file(io.BytesIO(b"".join(rows)), zero_based=True)[0]
    except (ValueError, OverflowError) as error:
        if len(rows) == 1:
            raise InputError(
                f"Line {numbers[0]:,} of {name}, {quoted(rows[0][2:].decode().strip())}, is not "
                "svmlight. Write the label, then bin:count for each bin, in rising order."
            ) from error
    # scikit-learn does not say which line is at fault, so halve until it is found.
    half = len(rows) // 2
    _parse_svmlight(rows[:half], numbers[:half], name)
    return _parse_svmlight(rows[half:], numbers[half:], name)
