"""Texts or photos from a folder or ZIP with one subfolder per class."""

import re
import unicodedata
from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from itertools import compress
from pathlib import PurePosixPath
from typing import Any, NamedTuple

import numpy as np

from ledcore.base import limits
from ledcore.base.arrays import Bools, Labels
from ledcore.base.errors import InputError
from ledcore.base.messages import Message
from ledcore.base.parallel import map_chunks
from ledcore.base.progress import Monitor, Step
from ledcore.base.wording import counted, listed
from ledcore.dataset import UNLABELLED, Dataset, Kind, Origin, Skipped, with_schema
from ledcore.files import images, sources
from ledcore.files.datasets.item_values import finished
from ledcore.files.folders import Member
from ledcore.files.tables import names

TEXT_SUFFIXES = (".txt", ".text", ".md", ".rst", ".eml")
_TO_PREDICT = re.compile(r"(?i)pred|unlabel|infer|new|query|sample")
_UNREADABLE_PHOTOS = (".dng", ".cr2", ".nef", ".arw")


class _Place(NamedTuple):
    member: Member
    parts: list[str]  # its path below any wrapping folders


def _kind_of(member: Member) -> Kind | None:
    if member.suffix in (*images.SUFFIXES, *_UNREADABLE_PHOTOS):
        return "photos"
    is_bare = not member.suffix[1:2].isalpha()  # corpora often have numbers for file names
    return "texts" if member.suffix in TEXT_SUFFIXES or is_bare else None


def folder_dataset(
    members: list[Member], name: str, monitor: Monitor, encoding: str | None, code_page: str | None
) -> Dataset:
    """The photos or the texts among `members`, whichever are more. See `decoded` for the rest."""
    kinds = Counter(_kind_of(member) for member in members if not member.is_paperwork)
    kind: Kind = "photos" if kinds["photos"] >= kinds["texts"] else "texts"
    if not kinds[kind]:
        held = listed([member.path for member in members], 3) or "no files"
        raise InputError(
            f"{name} has no photos and no .txt files: it holds {held}. Put photos or plain "
            "texts in one subfolder per class, or give one table."
        )
    places, skipped = [], []
    for member in members:
        if _kind_of(member) == kind and not member.is_paperwork:
            places.append(_Place(member, member.path.split("/")))
        else:
            skipped.append(Skipped(member.path, f"It is not one of the {kind}."))
    if kind == "texts":
        size = sum(place.member.size for place in places)
        limits.check_limit(name, size, limits.MAX_UNPACKED_BYTES, "bytes of text")
    places = _unwrapped(places, name, skipped)
    files, size = [place.member for place in places], len(places)
    origin = Origin("folder", [file.path for file in files], list(range(size)), size, has_ids=True)
    ids, notes = ["/".join(place.parts) for place in places], list(members[0].notes)
    labels, is_test = _labels_and_split([place.parts[:-1] for place in places], notes)
    dataset = Dataset(name, kind, ids, labels, is_test=is_test, skipped=skipped, notes=notes)
    if kind == "photos":
        contents = read_photos(files, dataset, monitor)
    else:
        contents, code_page = _texts(files, dataset, monitor, encoding, code_page)
        dataset = with_schema(dataset, code_page=code_page)
    keep = np.array([content is not None for content in contents])
    return finished(replace(dataset, origin=origin, **{kind: contents}), keep)  # type: ignore[arg-type]


def _unwrapped(places: list[_Place], name: str, skipped: list[Skipped]) -> list[_Place]:
    """Drop the folders that wrap everything, and the few files that lie beside the classes."""
    own_name = PurePosixPath(name).stem if name.lower().endswith(".zip") else name
    while True:
        inner = [place for place in places if len(place.parts) > 1]
        if 2 * len(inner) < len(places):
            return places
        reason = "It is outside the class folders. Move it into one."
        skipped += [Skipped(p.member.path, reason) for p in places if len(p.parts) == 1]
        tops = {place.parts[0] for place in inner}
        is_one_class = all(len(place.parts) == 2 for place in inner) and tops != {own_name}
        if len(tops) > 1 or is_one_class:
            return inner
        places, own_name = [_Place(place.member, place.parts[1:]) for place in inner], ""


def _labels_and_split(folders: list[list[str]], notes: list[str]) -> tuple[Labels, Bools | None]:
    """The first folder is the class. A level of train and test folders is the split instead."""
    is_test = None
    for level in (0, 1):
        found = [path[level] if level < len(path) else "" for path in folders]
        parts = {folder: names.split_part(folder) for folder in set(found)}
        training = compress(folders, [parts[folder] == "train" for folder in found])
        classes = {inner[0] for path in training if (inner := _below_split(path, level))}
        others = {folder for folder, part in parts.items() if part is None}
        # Beside a train folder with classes in it, a further folder holds items to be labelled.
        has_more = level == 0 and len(classes) > 1
        held_out = names.held_out_part(set(parts.values()) - ({None} if has_more else set()))
        if held_out or (has_more and others and all(map(_TO_PREDICT.search, others))):
            is_test = (
                np.array([parts[folder] == held_out for folder in found]) if held_out else None
            )
            folders = [_below_split(path, level) for path in folders]
            folders = [
                [] if folder in others and not classes & set(path[:1]) else path
                for path, folder in zip(folders, found, strict=True)
            ]
            break
    labels = [path[0].strip() if path else UNLABELLED for path in folders]
    nesting = {(path[0], path[-1]) for path in folders if path[1:]}
    below = Counter(innermost for _, innermost in nesting)
    if repeated := sorted(folder for folder, classes in below.items() if classes > 1):
        notes.append(
            f"The classes are {listed(sorted(set(labels) - {UNLABELLED}))}. If you meant the "
            f"folders inside them, {listed(repeated)}, give one folder that holds those, or just "
            "a train and a test folder."
        )
    return np.array(labels, dtype=object), is_test


def _below_split(path: list[str], level: int) -> list[str]:
    """Without the split's folder, which unpacking often doubles: train/train/cats."""
    is_doubled = path[level + 1 : level + 2] == path[level : level + 1]
    is_class = path[level + 1 :] == ["train"]  # a class of vehicles
    return path[:level] + path[level + (2 if is_doubled and not is_class else 1) :]


def _texts(
    members: list[Member],
    dataset: Dataset,
    monitor: Monitor,
    chosen: str | None,
    code_page: str | None,
) -> tuple[list[Any], str]:
    """The texts, and the code page that they share, if they do."""
    by_encoding: dict[str, list[str]] = {}
    damaged = []

    def read(member: Member) -> str:
        text, encoding = sources.decoded(member.read(), chosen, code_page=code_page)
        if sources.is_binary(text):
            raise InputError("It is not plain text. Save it as UTF-8 text.")
        text = sources.with_plain_line_ends(text).replace("\0", "").strip()
        if not text:
            raise InputError("It is empty.")
        if not text.isascii():
            by_encoding.setdefault(encoding, []).append(text)
        if "\ufffd" in text:
            damaged.append(member.path)
        return unicodedata.normalize("NFC", text)

    sources.decode(b" ", chosen)  # refuses an unknown name once, rather than each file
    texts = _read_all(members, read, 500, dataset, monitor)
    for encoding, found in [] if chosen else sorted(by_encoding.items()):
        what = counted(len(found), "text")
        dataset.notes.extend(sources.encoding_notes(what, encoding, min(found)))
    if damaged:
        text = (
            f"Damaged characters: {listed(sorted(damaged))}. Correct them, or choose the encoding."
        )
        dataset.notes.append(Message(text, "warning", place=min(damaged), options=("encoding",)))
    shared = next(iter(by_encoding)) if len(by_encoding) == 1 else chosen or ""
    return texts, "" if sources.is_unicode(shared) else shared


def read_photos(members: list[Member], dataset: Dataset, monitor: Monitor) -> list[Any]:
    """Photos deeper than 8 bits are read twice, so that all of them share one scale."""

    def read(member: Member) -> bytes | images.Levels:
        data = member.read()
        return images.deep_levels(data) or images.working_copy(data)

    photos = _read_all(members, read, 8, dataset, monitor)
    deep = [at for at, found in enumerate(photos) if isinstance(found, images.Levels)]
    if deep:
        scale = images.shared_scale([photos[at] for at in deep])
        again = [members[at] for at in deep]
        copies = _read_all(
            again, lambda m: images.working_copy(m.read(), scale=scale), 8, dataset, monitor
        )
        for at, copy in zip(deep, copies, strict=True):
            photos[at] = copy
        dataset.notes.append(
            f"Deeper than 8 bits: {counted(len(deep), 'photo')}. In all of them, "
            f"{scale.low:g} was read as black and {scale.high:g} as white."
        )
    return photos


def _read_all(
    members: list[Member],
    read: Callable[[Member], Any],
    chunk: int,
    dataset: Dataset,
    monitor: Monitor,
) -> list[Any]:
    """What `read` makes of each member; None, and an entry in `skipped`, where that fails."""

    def attempt(member: Member) -> Any:
        try:
            return read(member)
        except InputError as error:
            return Skipped(member.path, error.message)

    contents: list[Any] = []
    size = 0
    for results in map_chunks(lambda rows: list(map(attempt, members[rows])), len(members), chunk):
        dataset.skipped.extend(result for result in results if isinstance(result, Skipped))
        contents += [None if isinstance(result, Skipped) else result for result in results]
        size += sum(len(result) for result in results if not isinstance(result, Skipped))
        limits.check_limit(dataset.name, size, limits.MAX_UNPACKED_BYTES, "bytes once read")
        monitor(Step(f"Reading the {dataset.kind}", len(contents) / len(members)))
    return contents
