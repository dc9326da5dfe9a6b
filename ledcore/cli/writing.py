"""What the commands write: output files, notes and tables."""

import os
import re
from collections.abc import Callable, Container, Iterable, Iterator
from pathlib import Path
from typing import Any

import click
from tqdm import tqdm

from ledcore.base.errors import InputError
from ledcore.base.messages import as_message
from ledcore.cli import Command
from ledcore.dataset import Findings, Skipped
from ledcore.files.points import Points
from ledcore.files.sources import Upload, write_atomically
from ledcore.files.writing.outputs import is_among

_MOST_LISTED = 50


def output_option(help: str) -> Callable[..., Command]:
    kind = click.Path(dir_okay=False, readable=False, path_type=Path)
    return click.option("-o", "--output", required=True, type=kind, help=help)


def check_output(output: Path) -> None:
    """Refuse, before the work starts, a file that cannot be written or that the command reads."""
    folder = output.absolute().parent
    if not folder.is_dir():
        raise InputError(f"Cannot write {output}: there is no folder {output.parent}.")
    if output.exists() and not output.is_file():  # such as /dev/stdout
        return
    if not os.access(folder, os.W_OK):
        raise InputError(f"Cannot write {output}: the folder {output.parent} is read-only.")
    if is_among(output, input_paths()):
        raise InputError(
            f"{output} is the data itself, or another of the inputs. Choose another name for the "
            "output."
        )


def input_paths() -> list[Path]:
    """What the running command reads: its paths, and its options that take a FILE or FOLDER."""
    context, paths = click.get_current_context(), []
    for parameter in context.command.params:
        given: Any = context.params.get(parameter.name or "")
        takes_path = re.search("FILE|FOLDER", parameter.metavar or "")
        for value in given if isinstance(given, tuple) else [given]:
            is_path = isinstance(value, Path) or (takes_path and isinstance(value, str) and value)
            if is_path and parameter.name != "output":
                paths.append(Path(value))
    return paths


def write_output(output: Path, file: Upload) -> None:
    with write_atomically(output) as target:
        target.write(file.data)
    print_notes(file.notes)


def print_notes(notes: Iterable[str | None], shown: Container[str] = ()) -> None:
    """Print to standard error those of `notes` that say something, and were not `shown` already."""
    for note in notes:
        if note and note not in shown:
            heading = "Warning" if as_message(note).kind == "warning" else "Note"
            click.echo(f"{heading}: {note}", err=True)


def report_reading(result: Findings) -> None:
    """Print the notes and the skipped items of a dataset or of tracks."""
    print_notes(result.notes)
    _print_skipped(result.skipped[:_MOST_LISTED])
    if (more := len(result.skipped) - _MOST_LISTED) > 0:
        click.echo(f"Skipped {more:,} more; the app lists them all.", err=True)


def reported(chunks: Iterable[Points]) -> Iterator[Points]:
    """The chunks that hold points. After the last, their notes and skipped rows are printed."""
    notes: list[str] = []
    skipped: list[Skipped] = []
    n_skipped = 0
    with tqdm(unit=" points", unit_scale=True, disable=None, leave=False, delay=1) as bar:
        for chunk in chunks:
            notes = list(dict.fromkeys([*notes, *chunk.notes]))[:_MOST_LISTED]
            skipped += chunk.skipped[: _MOST_LISTED - len(skipped)]
            n_skipped += len(chunk.skipped)
            bar.update(len(chunk))
            if len(chunk):  # the reader itself refuses a file with none
                yield chunk
    print_notes(notes)
    _print_skipped(skipped)
    if more := n_skipped - len(skipped):
        click.echo(f"Skipped {more:,} more rows.", err=True)


def _print_skipped(skipped: Iterable[Skipped]) -> None:
    for entry in skipped:
        where = entry.where if entry.where.isprintable() else repr(entry.where)
        click.echo(f"Skipped {where}: {entry.reason}", err=True)


def aligned(rows: list[list[str]]) -> str:
    """A table as lines of text."""
    # A model file may come from anyone, and a terminal obeys control characters.
    rows = [["".join(c if c.isprintable() else " " for c in cell) for cell in row] for row in rows]
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in rows)
