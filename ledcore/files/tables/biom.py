"""BIOM count tables: version 1 is JSON, and version 2 is HDF5. Each sample becomes a row."""

import io
import json
import re
from dataclasses import replace
from typing import Any

import numpy as np
from scipy import sparse

from ledcore.base import limits
from ledcore.base.arrays import Matrix
from ledcore.base.errors import InputError
from ledcore.dataset import as_name, check_shape
from ledcore.files.archives import damage_reported
from ledcore.files.sources import Upload
from ledcore.files.tables.names import LINEAGE_NAMES, RANKS
from ledcore.files.tables.records import record_table
from ledcore.files.tables.table import Counts, Table

HDF5_MAGIC = b"\x89HDF"
_RANK = re.compile(rf"(metadata |taxonomy|rank)\d+|{'|'.join(RANKS)}")


def is_biom(document: Any) -> bool:
    return isinstance(document, dict) and {"rows", "columns", "matrix_type"} <= document.keys()


def json_biom(document: dict[str, Any], name: str) -> Table:
    with damage_reported(name, AttributeError, IndexError):
        taxa, samples = (
            [(_unboxed(each["id"]), each.get("metadata")) for each in document[axis]]
            for axis in ("rows", "columns")
        )
        check_shape(name, len(samples), len(taxa))
        rows = [list(row.values()) if isinstance(row, dict) else row for row in document["data"]]
        data: Any = np.array(rows, dtype=np.float64)
        if _unboxed(document["matrix_type"]) == "sparse":
            taxon, sample, values = data.reshape(-1, 3).T
            data = (values, (taxon.astype(np.int64), sample.astype(np.int64)))
        else:
            data = data.reshape(len(taxa), len(samples))
        return _table(name, samples, taxa, sparse.coo_array(data, (len(taxa), len(samples))).T)


def _unboxed(value: Any) -> Any:
    """R has no single values, and may write one as a list."""
    return value[0] if isinstance(value, list) and len(value) == 1 else value


def hdf5_biom(upload: Upload) -> Table:
    import h5py

    name = upload.name
    with (
        damage_reported(name, RuntimeError, AttributeError, IndexError),
        h5py.File(io.BytesIO(upload.data)) as file,
    ):
        if "sample" not in file or "observation" not in file:
            raise InputError(
                f"{name} is an HDF5 file, but not a BIOM table. Save it as CSV or .npz."
            )

        def load(path: str) -> Any:
            stored = file[path]
            if stored.external or stored.is_virtual or stored.file != file:
                raise InputError(f"{name} keeps its data in other files. Save it as one file.")
            limits.check_limit(name, stored.size, limits.MAX_CELLS, "cells")
            limits.check_limit(name, stored.nbytes, limits.MAX_UNPACKED_BYTES, "bytes unpacked")
            return stored.asstr("utf-8", "replace")[()] if stored.dtype.kind in "OS" else stored[()]

        def described(axis: str) -> list[tuple[Any, Any]]:
            ids, about = load(f"{axis}/ids"), file.get(f"{axis}/metadata", {})
            if isinstance(about, h5py.Dataset):  # version 2.0 keeps it as JSON
                records = json.loads(load(about.name).item()) or [None] * len(ids)
            else:
                limits.check_limit(name, len(about) * len(ids), limits.MAX_CELLS, "cells")
                columns = {key: load(f"{about.name}/{key}").tolist() for key in about}
                records = [{k: v[at] for k, v in columns.items()} for at in range(len(ids))]
            return list(zip(ids.tolist(), records, strict=True))

        shape = len(file["sample/ids"]), len(file["observation/ids"])
        check_shape(name, *shape)
        data, indices, starts = (load(f"sample/matrix/{k}") for k in ("data", "indices", "indptr"))
        counts = sparse.csr_array((data.astype(np.float64), indices, starts), shape)
        counts.check_format(full_check=True)
        if (np.diff(counts.indptr) < 0).any():  # SciPy skips this for an empty matrix
            raise ValueError("row starts must not fall")
        return _table(name, described("sample"), described("observation"), counts)


def _table(
    name: str, samples: list[tuple[Any, Any]], taxa: list[tuple[Any, Any]], counts: Matrix
) -> Table:
    """Samples and taxa each come as an id and its metadata."""
    records = [{"id": ""} | _fields(about) | {"id": as_name(sample)} for sample, about in samples]
    table = record_table(name, "biom", records)
    bins = [as_name(taxon) for taxon, _ in taxa]
    lineages = {taxon: _lineage(about) for taxon, (_, about) in zip(bins, taxa, strict=True)}
    by_taxon = Counts(sparse.csr_array(counts), bins, lineages, "taxon")
    return replace(table, form="biom", declared={"id_column": "id"}, counts=by_taxon)


def _fields(about: Any) -> dict[str, Any]:
    """Metadata by name. R drops the names, and then the values are numbered."""
    if isinstance(about, dict):
        return {key: _unboxed(value) for key, value in about.items()}
    values = about if isinstance(about, list) else [about] * (about not in (None, "NA"))
    return {f"metadata {place}": _unboxed(value) for place, value in enumerate(values, 1)}


def _lineage(about: Any) -> str:
    """One field that holds it, or else a field for each rank."""
    fields = {key.casefold(): value for key, value in _fields(about).items()}
    whole = [value for key, value in fields.items() if key in LINEAGE_NAMES]
    ranks = whole[0] if whole else [value for key, value in fields.items() if _RANK.fullmatch(key)]
    ranks = _unboxed(ranks)
    return ";".join(map(as_name, ranks)) if isinstance(ranks, list) else as_name(ranks)
