"""`ledlab diff`."""

from pathlib import Path
from typing import Any

import click

from ledcore.cli.learning import feature_options, read_reported
from ledcore.cli.options import dataset_options
from ledcore.cli.progress_bar import progress_bar
from ledcore.cli.topics import count_option, find_topics
from ledcore.cli.writing import aligned, check_output, output_option, report_reading, write_output
from ledcore.features.settings import FeatureSettings
from ledcore.files.datasets.assembly import read_items
from ledcore.files.tables.table import table_options
from ledcore.model.changes import TwoFiles, expected_after


@click.command()
@click.argument("old", type=Path)
@click.argument("new", type=Path)
@output_option("The file for NEW's own rows, with `topic`, `unfamiliar` and `copy_of` added.")
@count_option
@feature_options
@click.option("--new-vectors", metavar="FILE", help="As --vectors, for NEW.")
@dataset_options
def command(
    old: Path,
    new: Path,
    output: Path,
    count: int | None,
    new_vectors: str | None,
    reading: dict[str, Any],
    **chosen: Any,
) -> None:
    """Say what is new in NEW: topics of OLD that grew or shrank, new topics, and copies.

    No labels are needed. The flags on columns are for OLD, and NEW is read as OLD was.
    """
    check_output(output)
    features = FeatureSettings(**chosen)
    first = read_reported(old, reading, features)
    own = table_options(reading) | ({"vectors": new_vectors} if new_vectors else {})
    second = read_items(new, own, expected=expected_after(first))
    report_reading(second)
    topics = find_topics(first, features, count)
    with progress_bar() as monitor:
        changes = TwoFiles(first, second, features, monitor).changes(topics)
    write_output(output, changes.file(output.suffix))
    rows = [
        [line.change, f"{line.before:.1%}", f"{line.after:.1%}", line.name]
        for line in changes.shares().itertuples()
        if line.change
    ]
    table = aligned([["Change", "Before", "After", "Topic"], *rows]) + "\n\n" if rows else ""
    click.echo(f"{table}{changes.summary()}\nWrote {output}.", err=not output.is_file())
