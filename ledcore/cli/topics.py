"""`ledlab topics`."""

from pathlib import Path
from typing import Any

import click
import pandas as pd

from ledcore.base.messages import flag
from ledcore.base.wording import counted
from ledcore.cli.learning import feature_options, read_reported
from ledcore.cli.options import dataset_options
from ledcore.cli.progress_bar import progress_bar
from ledcore.cli.writing import aligned, check_output, output_option, print_notes, write_output
from ledcore.dataset import Dataset
from ledcore.features.registry import CHOSEN_BY
from ledcore.features.settings import FeatureSettings
from ledcore.files.writing.write_back import write_back
from ledcore.model.topics.named_topics import Topics
from ledcore.model.topics.survey import Survey, pretrained_advice

count_option = click.option(
    "--count", type=click.IntRange(min=1), metavar="K", help="Of topics. Default: chosen."
)


def find_topics(dataset: Dataset, features: FeatureSettings, count: int | None) -> Topics:
    if advice := pretrained_advice(dataset, features):
        print_notes([f"{advice} Add {flag(CHOSEN_BY[dataset.kind])} pretrained."])
    with progress_bar() as monitor:
        topics = Topics(Survey.of_dataset(dataset, features, monitor), count)
    print_notes([topics.note])
    return topics


@click.command()
@click.argument("data", type=Path)
@output_option("The file for DATA's own rows and columns, with `topic` added.")
@count_option
@feature_options
@dataset_options
def command(
    data: Path, output: Path, count: int | None, reading: dict[str, Any], **chosen: Any
) -> None:
    """Give each item of DATA a topic. No labels are needed.

    DATA is a table of texts, counts or vectors, or a folder or ZIP of texts or photos.
    """
    check_output(output)
    features = FeatureSettings(**chosen)
    dataset = read_reported(data, reading, features)
    topics = find_topics(dataset, features, count)
    added = pd.DataFrame({"topic": topics.names})
    write_output(output, write_back(dataset, added=added, suffix=output.suffix, ending="topics"))
    rows = [[f"{size:,}", name] for name, size in topics.table[["name", "size"]].to_numpy()]
    click.echo(
        f"{aligned([['Items', 'Topic'], *rows])}\n\n"
        f"Wrote {counted(len(dataset), 'item')} in {counted(len(topics), 'topic')} to {output}.",
        err=not output.is_file(),
    )
