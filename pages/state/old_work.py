"""Kept work 1 held a model's settings beside it, and parsed each file again at each opening."""

import re
from contextlib import suppress
from typing import Any

import chardet
import msgspec

from ledcore import Dataset
from ledcore.base.errors import InputError
from ledcore.dataset import origin_of
from ledcore.files.sources import ENCODINGS, Upload, decode, is_binary
from ledcore.files.tables.reading import table_file
from ledcore.files.tracks.gpx import is_gpx
from ledcore.files.tracks.track_files import track_files
from ledcore.model.as_trained import read_as_trained
from ledcore.model.train_settings import TrainSettings
from ledcore.model.trained import TrainedModel
from pages.state import parsed
from pages.state.store import Entry


class _Recipe(msgspec.Struct):
    features: dict[str, Any] = {}
    led: dict[str, Any] = {}
    options: dict[str, Any] = {}
    reading: dict[str, Any] = {}
    pairs: Upload | None = None
    relabelled: dict[str, str] = {}
    removed: tuple[str, ...] = ()


def is_needed(entry: Entry) -> bool:
    """Whether it is a model that was trained in the app of that version."""
    return entry.manifest.version == 1 and bool(entry.manifest.dataset)


def settings_of(entry: Entry, state: str = "recipe") -> TrainSettings:
    """A model's settings, or with the state "settings" those that a dataset was left with."""
    recipe = entry.read(state, _Recipe)
    values = recipe.features | recipe.led | recipe.options
    values.pop("random_state", None)  # it was always the seed
    if state == "settings":
        values.pop("use_labels", None)  # it was set for her while the file had no labels
    flat = {name: tuple(v) if isinstance(v, list) else v for name, v in values.items()}
    return TrainSettings().replace(**flat, pairs=recipe.pairs)


def data_of(entry: Entry, model: TrainedModel, source: Entry) -> Dataset:
    """The dataset as it was read for `model`, which is parsed one last time. Raises InputError."""
    if (dataset := parsed.trained_on(source, entry.id)) is None:
        recipe = entry.read("recipe", _Recipe)
        files = source.source
        try:
            dataset = read_as_trained(
                files, recipe.reading, model, recipe.relabelled, recipe.removed
            )
        except InputError as error:
            text = "An earlier version misread its file, so train on that file again."
            raise InputError(text) from error
        is_present = _keep_encoding(source, recipe.reading, dataset)
        parsed.attach(source, entry.id, dataset, is_present=is_present)
        if is_present and origin_of(dataset).form == "folder":  # each text may have its encoding
            parsed.keep_latest(source, dataset)
    model.schema = dataset.schema
    return dataset


def _keep_encoding(source: Entry, then: dict[str, Any], dataset: Dataset) -> bool:
    """Returns whether the file's corrections are still those of `then`.

    If so, an encoding that today's guess misses joins them. Otherwise her pages would spell the ids
    and classes in another way than her model and her decisions do.
    """
    encoding = origin_of(dataset).options.get("encoding")
    needed = then | {"encoding": encoding} if encoding else then
    with source.store.lock:
        if (present := source.read(parsed.READING, dict)) == then != needed:
            source.write(parsed.READING, needed)
    return present in (then, needed)


def keep_guessed_encoding(entry: Entry) -> None:
    """For a file with no model to go by, whose scenes and corrections name its columns or tracks.

    The guess of version 1 becomes a correction, if today's would spell those names otherwise.
    """
    with suppress(InputError):  # its page says what is wrong
        source = entry.source
        files = track_files(source) if entry.kind == "tracks" else [table_file(source)]
        tables = [f.data for f in files if isinstance(f, Upload) and not is_gpx(f)]
        tables = [data for data in tables if not data.isascii()]
        if len(guesses := set(map(_guess_of_version_1, tables))) == 1:
            texts = ((decode(data, *guesses), decode(data)) for data in tables)
            if any(then != now and not is_binary(then) for then, now in texts):
                entry.update(parsed.READING, dict, lambda own: {"encoding": min(guesses)} | own)


def _guess_of_version_1(data: bytes) -> str:
    start = next(re.finditer(rb"[\x80-\xff]", data)).start()
    sample, choices = data[max(start - 40, 0) : start + 600], [*ENCODINGS, "UTF-8-SIG", "UTF-32"]
    found = chardet.detect(sample, prefer_superset=True, include_encodings=choices)
    return (found["confidence"] >= 0.12 and found["encoding"]) or "Windows-1252"
