"""A dataset's file is parsed once for each reading, and the result is kept in its entry.

Each model stays with the parse that it was trained on, whatever the user or a later release makes
of the file afterwards. A parse goes when nothing names it any more.
"""

import io
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING
from weakref import WeakKeyDictionary

import msgspec
from msgspec.structs import replace

import ledcore
from ledcore.base.errors import InputError
from ledcore.base.progress import silent
from pages.state.heavy import with_room
from pages.state.store import Entry

if TYPE_CHECKING:  # Home lists the user's work, and must not wait for NumPy and pandas
    from ledcore import Dataset

READING, _STATE = "reading", "parsed"
IN_MEMORY = 3


class _Parse(msgspec.Struct):
    reading: str  # the stamp of the corrections that it was read with
    file: str


class _Parses(msgspec.Struct):
    latest: _Parse | None = None
    models: dict[str, _Parse] = {}


_saved: "WeakKeyDictionary[Dataset, _Parse]" = WeakKeyDictionary()


def kept_dataset(entry: Entry) -> "Dataset | None":
    """The kept parse, if it is of the present corrections. It never reads the user's file."""
    latest = entry.read(_STATE, _Parses).latest
    with suppress(InputError):  # a damaged parse is made again
        return _load(entry, latest) if latest and latest.reading == entry.stamp(READING) else None
    return None


def dataset_of(entry: Entry) -> "Dataset":
    """As it is read at present. InputError if the reader refuses it or has a question."""
    if (dataset := kept_dataset(entry)) is not None:
        return dataset
    with entry.store.lock:
        stamp, options = entry.stamp(READING), entry.read(READING, dict)
    read = partial(ledcore.read_dataset, entry.source, **options)
    dataset = with_room("Reading", lambda _: read(), entry.source)(silent)
    _keep(entry, dataset, stamp)
    return dataset


def keep_dataset(entry: Entry, dataset: "Dataset") -> None:
    """Keep what a page has just read, unless another tab has changed the corrections since."""
    stamp = entry.stamp(READING)
    if dataset.origin and dataset.origin.options == entry.read(READING, dict):
        _keep(entry, dataset, stamp)


def keep_latest(entry: Entry, dataset: "Dataset") -> None:
    """Let `dataset` stand for the present reading."""
    _keep(entry, dataset, entry.stamp(READING))


def attach(entry: Entry, model: str, dataset: "Dataset", *, is_present: bool = True) -> None:
    """Note that `model` was trained on `dataset`, which if new is of the present reading or not."""
    _keep(entry, dataset, entry.stamp(READING) if is_present else "", model)


def detach(entry: Entry, model: str) -> None:
    def without(kept: _Parses) -> _Parses:
        return replace(kept, models={id: parse for id, parse in kept.models.items() if id != model})

    entry.update(_STATE, _Parses, without)


def trained_on(entry: Entry, model: str) -> "Dataset | None":
    parse = entry.read(_STATE, _Parses).models.get(model)
    return _load(entry, parse) if parse else None


def outdated(entry: Entry) -> set[str]:
    """The models that were trained before the file's reading was changed."""
    stamp = entry.stamp(READING)
    return {
        id for id, parse in entry.read(_STATE, _Parses).models.items() if parse.reading != stamp
    }


def _keep(entry: Entry, dataset: "Dataset", stamp: str, model: str = "") -> None:
    """As the parse of `model`, or else as the latest."""
    from ledcore.files.datasets.saved import save_dataset

    def packed() -> bytes:
        save_dataset(dataset, file := io.BytesIO())
        return file.getvalue()

    known = _saved.get(dataset)
    data = b"" if known else packed()  # which is slow, so other tabs must not wait for it
    with entry.store.lock:
        if not entry.exists():
            return
        is_kept = known is not None and entry.has_file(known.file)
        file = known.file if known and is_kept else entry.add_file(data or packed())
        parse = _saved[dataset] = _Parse(known.reading if known and model else stamp, file)
        kept = entry.read(_STATE, _Parses)
        change = {"models": kept.models | {model: parse}} if model else {"latest": parse}
        entry.write(_STATE, replace(kept, **change))
    entry.store.cache.get(_STATE, (entry.id, file), lambda: dataset, keep=IN_MEMORY)


def _load(entry: Entry, parse: _Parse) -> "Dataset":
    from ledcore.files.datasets.saved import load_dataset

    def load() -> "Dataset":
        return load_dataset(entry.file(parse.file, entry.name), entry.source)

    dataset = entry.store.cache.get(_STATE, (entry.id, parse.file), load, keep=IN_MEMORY)
    _saved[dataset] = parse
    return dataset
