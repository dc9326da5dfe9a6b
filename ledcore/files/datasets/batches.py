"""New items for a model, read as its own items were and laid out in its own bins."""

import re
from collections.abc import Mapping
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse

from ledcore.base.errors import InputError
from ledcore.base.messages import Answer, Message
from ledcore.base.wording import counted, listed, quoted
from ledcore.dataset import Dataset, Kind, Schema, with_schema
from ledcore.files.tables import names
from ledcore.files.tables.roles import NO_COLUMN, holds_ids
from ledcore.files.tables.table import Table

_NUMBERED = re.compile(r"(bin |column )?\d+")
_DIGEST = re.compile(r"[0-9a-f]{32,}|[ACGT]{40,}")  # such an id means one taxon in every run
_FEW_BINS = 50  # so few are a fixed list, unless they are taxa; more are a vocabulary


class Expected(NamedTuple):
    """What a model wants of a batch."""

    kind: Kind
    schema: Schema
    bins: list[str]  # of a model of counts
    needs_vectors: bool


def batch_choices(table: Table, expected: Expected, chosen: Mapping[str, Any]) -> dict[str, Any]:
    """The options that give the columns of `table` the roles that they had in training."""
    schema, options = expected.schema, dict[str, Any]()
    wanted = expected.bins or (schema.vector_names if expected.needs_vectors else ())
    folded = {name.casefold() for name in wanted}
    present = table.counts.bin_names if table.counts else table.columns
    if numbers := [name for name in present if name.casefold() in folded]:
        options["keep_columns"] = numbers
    if expected.kind == "histograms" or numbers:
        options["values"] = "counts" if expected.kind == "histograms" else "vectors"
    for role in ("id_column", "label_column"):
        if column := table.match(getattr(schema, role)):
            options[role] = column
    if expected.kind != "texts" and (numbers or table.counts):
        options["text_column"] = NO_COLUMN
    elif expected.kind == "texts" and "text_column" not in chosen:
        options["text_column"] = table.match(schema.text_column) or _other_text(table, schema)

    if expected.kind == "texts" and not expected.needs_vectors:
        unused = [schema.vector_column, *schema.vector_names]  # a gap there must cost no item
    else:
        unused = [*schema.other_columns, schema.group_column, schema.split_column]
    given = {value for option, value in chosen.items() if option.endswith("_column") and value}
    options = {k: v for k, v in options.items() if isinstance(v, list) or v not in given}
    ignored = [name for name in unused if name in table.cells and name.casefold() not in folded]
    return {**options, **chosen, "ignore_columns": [*ignored, *chosen.get("ignore_columns", ())]}


def _other_text(table: Table, schema: Schema) -> str | None:
    """The texts of a batch that lacks the model's column. None leaves them to be guessed."""
    taken = {table.match(schema.label_column), table.match(schema.id_column)}
    worded = [c for c in table.columns if c not in taken and table.kind(c) == "text"]
    worded = [c for c in worded if not holds_ids(table, c) and 2 * table.distinct(c) > len(table)]
    new = [column for column in worded if column not in schema.other_columns]
    named = [column for column in new if column.casefold() in names.TEXT_NAMES]
    if len(fitting := named or new) == 1:
        return fitting[0]
    if not worded or not schema.text_column:
        return None
    raise InputError(
        f"The model reads the column {quoted(schema.text_column)}, which {table.name} lacks. "
        "Which column holds the texts?",
        options=("text_column",),
        choices=[Answer(column, column) for column in worded[:4]],
    )


def fitted(batch: Dataset, expected: Expected) -> Dataset:
    """`batch` with the model's texts, bins or coordinates. Doing it twice changes nothing."""
    # A model of her own vectors needs no texts. Vectors with no sign may pass for counts.
    serves = batch.kind == "vectors" or (batch.kind, expected.kind) == ("histograms", "vectors")
    if batch.kind != expected.kind and not (serves and expected.needs_vectors):
        raise InputError(
            f"{batch.name} holds {batch.kind}, but the model compares {expected.kind}."
        )
    wanted, options = expected.schema.text_column, batch.origin.options if batch.origin else {}
    if batch.texts and wanted and "text_column" not in options:
        # Read without the model, its column may have been given any role.
        own = batch.schema
        columns: dict[str, Any] = {**batch.columns, own.group_column: batch.groups}
        columns |= {own.id_column: batch.ids, own.label_column: batch.labels}
        if (texts := columns.get(wanted)) is not None:
            batch = with_schema(replace(batch, texts=list(texts)), text_column=wanted)
    if expected.kind == "histograms":
        has_bins = batch.bin_names == expected.bins and not _other_taxa(batch, expected)
        return batch if has_bins else _in_model_bins(batch, expected)
    return _in_model_order(batch, expected.schema.vector_names) if expected.needs_vectors else batch


def _in_model_order(batch: Dataset, wanted: tuple[str, ...]) -> Dataset:
    """Coordinates are matched by name, or by place where no name is shared."""
    own = batch.schema.vector_names or tuple(batch.bin_names or ())
    if own == wanted:
        return batch
    place = {name.casefold(): at for at, name in enumerate(own)}
    places = [place.get(name.casefold()) for name in wanted]
    missing = [name for name, at in zip(wanted, places, strict=True) if at is None]
    if len(missing) == len(wanted):
        numbers = [int(found[0]) for name in own if (found := re.search(r"\d{1,9}$", name))]
        text = f"The columns of {batch.name} were matched by place, though not in numerical order."
        if numbers == sorted(numbers) or text in batch.notes:
            return batch
        return replace(batch, notes=[*batch.notes, Message(text, "warning")])
    if missing:
        raise InputError(f"{batch.name} lacks columns of the model: {listed(missing, 5)}.")
    matrix: Any = batch.counts if batch.vectors is None else batch.vectors
    vectors = matrix.toarray() if sparse.issparse(matrix) else matrix
    kind = "vectors" if batch.kind == "histograms" else batch.kind
    batch = replace(batch, kind=kind, vectors=vectors[:, places], counts=None, bin_names=None)
    return with_schema(batch, vector_names=wanted)


def _in_model_bins(batch: Dataset, expected: Expected) -> Dataset:
    bins, notes = expected.bins, list(batch.notes)
    own, counts = list(batch.bin_names or []), sparse.csr_array(batch.counts)
    for name in set(bins).intersection(batch.columns):  # read without the model, and left out
        column = pd.to_numeric(pd.Series(batch.columns[name]), errors="coerce").fillna(0)
        own, counts = [*own, name], sparse.hstack([counts, column.to_numpy()[:, None]], "csr")
    places = _places(batch, own, expected, notes)

    known = np.flatnonzero(places >= 0)
    mapping = sparse.csr_array((np.ones(len(known)), (known, places[known])), (len(own), len(bins)))
    kept = sparse.csr_array(counts @ mapping)
    if extra := [own[at] for at in np.flatnonzero(places < 0)]:
        lost = float(np.mean(1 - kept.sum(axis=1) / counts.sum(axis=1)))
        text = (
            f"{lost:.{0 if lost >= 0.01 else 2}%} of the counts of {batch.name} are in "
            f"{counted(len(extra), 'bin')} that the model lacks: {listed(extra, 5)}."
        )
        if lost > 0.5:
            advice = "Train on data that has those bins, or leave out columns that are no bins."
            raise InputError(f"{text} {advice}", options=("ignore_columns",))
        notes.append(Message(f"{text} They were left out.", "warning" if lost > 0.1 else "info"))
    if missing := [bins[at] for at in np.setdiff1d(np.arange(len(bins)), places)]:
        lists_used_bins = batch.origin is not None and batch.origin.form != "rows"
        if len(bins) <= _FEW_BINS and not lists_used_bins and not names.are_taxa(bins):
            raise InputError(f"{batch.name} lacks bins of the model: {listed(missing, 5)}.")
        notes.append(f"Counted as 0, as the file lacks them: {listed(missing, 5)}.")
    kept.sort_indices()
    batch = replace(batch, counts=kept, bin_names=bins, bin_labels=None, notes=notes)
    return with_schema(batch, lineages=expected.schema.lineages)


def _places(batch: Dataset, own: list[str], expected: Expected, notes: list[str]) -> Any:
    """The model's bin for each of the batch's, or −1: by lineage, by name or by place."""
    bins = expected.bins
    if changed := _other_taxa(batch, expected):
        example = f"Its {quoted(changed[0])} is {quoted(batch.schema.lineages[changed[0]], 120)}"
        text = f"The bins' ids in {batch.name} do not mean the same taxa as the model's. {example}."
        theirs = {
            _taxon(expected.schema.lineages.get(name, name)): at for at, name in enumerate(bins)
        }
        if len(theirs) < len(bins):
            raise InputError(
                f"{text} Several of the model's bins share a lineage, so they cannot be matched. "
                "Cluster both runs together, or add up each table by lineage."
            )
        notes.append(f"{text} They were matched by lineage.")
        return np.array([theirs.get(_taxon(batch.schema.lineages.get(n, "")), -1) for n in own])

    place = {name.casefold(): at for at, name in enumerate(bins)}
    place |= {name: at for at, name in enumerate(bins)}
    places = np.array([place.get(name, place.get(name.casefold(), -1)) for name in own])
    form = batch.origin.form if batch.origin else "rows"
    if form == "lines" and all(map(str.isdecimal, bins)):  # svmlight lists only the bins it uses
        if bins[0] == "0" and "0" not in own:
            notes.append(
                "The model counts its bins from 0. If this file counts from 1, renumber it."
            )
        return places
    is_listed = form in ("long", "biom", "columns") and places.max() >= 0
    is_numbered = any(all(map(_NUMBERED.fullmatch, each)) for each in (own, bins))
    if is_listed or not is_numbered or set(own) == set(bins):
        return places
    if len(own) != len(bins):
        raise InputError(
            f"{batch.name} has {len(own):,} columns of counts, and the model {len(bins):,}."
        )
    return np.arange(len(bins))


def _other_taxa(batch: Dataset, expected: Expected) -> list[str]:
    """The batch's bins, if it numbers its taxa afresh, as each run of a clustering does."""
    ours, theirs = expected.schema.lineages, batch.schema.lineages
    if ours == theirs or not ours or not theirs:
        return []
    shared = [name for name in theirs if name in ours]
    known = set(map(_taxon, ours.values()))
    changed = [
        name
        for name in shared
        if not _DIGEST.fullmatch(name) and _taxon(ours[name]) != _taxon(theirs[name])
    ]
    # A newer taxonomy renames a few. A taxon that has moved to another id is no renaming.
    has_moved = sum(_taxon(theirs[name]) in known for name in changed) > max(1, len(shared) // 50)
    return (changed if has_moved or 2 * len(changed) > len(shared) else []) if shared else [*theirs]


def _taxon(lineage: str) -> tuple[str, ...]:
    return tuple(rank.casefold() for rank in names.named_ranks(lineage))
