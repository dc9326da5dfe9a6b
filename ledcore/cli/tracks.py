"""`ledlab tracks`: what a file of tracks holds, as it is read."""

from pathlib import Path
from typing import Any

import click
import pandas as pd

from ledcore.cli.options import table_options
from ledcore.cli.writing import report_reading
from ledcore.files.exports import csv_bytes
from ledcore.files.tracks.track_files import read_tracks

_GUESSED: dict[str, Any] = {"metavar": "NAME", "help": "Default: guessed."}


@click.command()
@click.argument("source", type=Path)
@click.option("--id-column", **_GUESSED)
@click.option("--order-column", **_GUESSED)
@click.option("--label-column", **_GUESSED)
@click.option("--x-column", **_GUESSED)
@click.option("--y-column", **_GUESSED)
@click.option("--geographic/--planar", default=None, help="Degrees or not. Default: guessed.")
@click.option("--keep-strays", is_flag=True, help="Keep lost fixes and impossible jumps.")
@click.option("--keep-label", "keep_labels", multiple=True, metavar="LABEL", help="As written.")
@table_options
def command(source: Path, reading: dict[str, Any], **options: Any) -> None:
    """List the tracks of SOURCE as CSV: each one's id, label, points and length.

    SOURCE is a table, GPX, GeoJSON or .plt file, or a folder or ZIP of them.
    """
    tracks = read_tracks(source, **reading, **options)
    report_reading(tracks)
    length = "length (m)" if tracks.projection else "length"
    columns = {"id": tracks.ids, "label": tracks.labels, "points": tracks.paths.sizes}
    table = pd.DataFrame(columns | {length: [float(f"{n:.7g}") for n in tracks.paths.lengths]})
    click.echo(csv_bytes(table).decode("utf-8-sig"), nl=False)
