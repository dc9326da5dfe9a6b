"""`ledlab topics`."""

from pathlib import Path
from typing import Any

import click
import pandas as pd

from ledcore.base.wording import counted
from ledcore.cli.options import Command, dataset_options, report_reading
from ledcore.cli.progress_bar import progress_bar
from ledcore.cli.writing import aligned, check_output, output_option, print_notes
from ledcore.dataset import Dataset
from ledcore.features.encoders.catalogue import download_notice
from ledcore.features.extraction import chosen_feature
from ledcore.features.registry import CHOSEN_BY, titles
from ledcore.features.settings import FeatureSettings
from ledcore.files.datasets.assembly import read_dataset
from ledcore.files.sources import write_atomically
from ledcore.files.writing.write_back import write_back
from ledcore.model.topics.named_topics import Topics
from ledcore.model.topics.survey import Survey, pretrained_advice


def topic_options(command: Command) -> Command:
    """Add `count`, and the flags that are fields of `FeatureSettings`."""
    flags = [
        click.option(
            "--count", type=click.IntRange(min=1), metavar="K", help="Of topics. Default: chosen."
        ),
        *(
            click.option(
                f"--{field.replace('_', '-')}",
                type=click.Choice(["auto", *titles(kind)]),
                default="auto",
                help=f"What to compare in {kind}.",
            )
            for kind, field in CHOSEN_BY.items()
        ),
        click.option(
            "--encoder",
            metavar="NAME|FOLDER",
            help="A pretrained model, by its name on the hub or its folder.",
        ),
    ]
    for flag in reversed(flags):
        command = flag(command)
    return command


def read_reported(data: Path, reading: dict[str, Any]) -> Dataset:
    with progress_bar() as monitor:
        dataset = read_dataset(data, **reading, monitor=monitor)
    report_reading(dataset)
    return dataset


def find_topics(dataset: Dataset, features: FeatureSettings, count: int | None) -> Topics:
    is_pretrained = "encoder" in chosen_feature(dataset, features).options
    if is_pretrained and (notice := download_notice(dataset.kind, features.encoder)):
        print_notes([notice])
    if advice := pretrained_advice(dataset, features):
        print_notes([f"{advice} Add --{CHOSEN_BY[dataset.kind].replace('_', '-')} pretrained."])
    with progress_bar() as monitor:
        topics = Topics(Survey.of_dataset(dataset, features, monitor), count)
    print_notes(filter(None, [topics.note]))
    return topics


@click.command()
@click.argument("data", type=Path)
@output_option("The file for DATA's own rows and columns, with `topic` added.")
@topic_options
@dataset_options
def command(
    data: Path, output: Path, count: int | None, reading: dict[str, Any], **features: Any
) -> None:
    """Give each item of DATA a topic. No labels are needed.

    DATA is a table of texts, counts or vectors, or a folder or ZIP of texts or photos.
    """
    check_output(output)
    dataset = read_reported(data, reading)
    topics = find_topics(dataset, FeatureSettings(**features), count)
    added = pd.DataFrame({"topic": topics.names})
    written = write_back(dataset, added=added, suffix=output.suffix, ending="topics")
    with write_atomically(output) as file:
        file.write(written.data)
    print_notes(written.notes)
    rows = [[f"{size:,}", name] for name, size in topics.table[["name", "size"]].to_numpy()]
    click.echo(
        f"{aligned([['Items', 'Topic'], *rows])}\n\n"
        f"Wrote {counted(len(dataset), 'item')} in {counted(len(topics), 'topic')} to {output}.",
        err=not output.is_file(),
    )
